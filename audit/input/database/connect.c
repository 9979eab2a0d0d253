#include "audit/input/database/connect.h"

#include <string.h>

enum { CONNECT_TIMEOUT = 20 };

static const struct {
    const char *name;
    enum mysql_option option;
} TEXT_OPTIONS[] = {
    {"ssl-ca", MYSQL_OPT_SSL_CA},
    {"ssl-capath", MYSQL_OPT_SSL_CAPATH},
    {"ssl-cert", MYSQL_OPT_SSL_CERT},
    {"ssl-key", MYSQL_OPT_SSL_KEY},
    {"ssl-cipher", MYSQL_OPT_SSL_CIPHER},
    {"ssl-crl", MYSQL_OPT_SSL_CRL},
    {"ssl-crlpath", MYSQL_OPT_SSL_CRLPATH},
    {"ssl-fp", MARIADB_OPT_SSL_FP},
    {"ssl-fplist", MARIADB_OPT_SSL_FP_LIST},
    {"ssl-passphrase", MARIADB_OPT_TLS_PASSPHRASE},
    {"tls-version", MARIADB_OPT_TLS_VERSION},
    {"bind-address", MYSQL_OPT_BIND},
    {"default-auth", MYSQL_DEFAULT_AUTH},
    {"plugin-dir", MYSQL_PLUGIN_DIR},
    {"server-public-key-path", MYSQL_SERVER_PUBLIC_KEY},
};

/* MySQL's ssl-mode. The library checks a certificate's issuer and name together or not at all. */
enum tls { TLS_OFF, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFIED };
static const struct {
    const char *name;
    enum tls tls;
} SSL_MODES[] = {
    {"DISABLED", TLS_OFF},       {"PREFERRED", TLS_PREFERRED},      {"REQUIRED", TLS_REQUIRED},
    {"VERIFY_CA", TLS_VERIFIED}, {"VERIFY_IDENTITY", TLS_VERIFIED},
};

static const char *setting(GHashTable *login, const char *name)
{
    const char *value = g_hash_table_lookup(login, name);
    return value && *value ? value : NULL;
}

static bool is_off(const char *value)
{
    return g_str_equal(value, "0") || g_ascii_strcasecmp(value, "off") == 0 ||
           g_ascii_strcasecmp(value, "false") == 0;
}

static int text_option(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_OPTIONS); i++)
        if (g_str_equal(TEXT_OPTIONS[i].name, name))
            return (int)i;
    return NONE;
}

/* The least protection that one setting calls for, or NONE if it cannot be honoured. */
static int tls_of_setting(const char *name, const char *value)
{
    if (!*value || (!g_str_has_prefix(name, "ssl") && !g_str_has_prefix(name, "tls")))
        return TLS_OFF;
    if (g_str_equal(name, "ssl"))
        return is_off(value) ? TLS_OFF : TLS_REQUIRED;
    if (g_str_equal(name, "ssl-verify-server-cert"))
        return is_off(value) ? TLS_OFF : TLS_VERIFIED;
    for (size_t i = 0; g_str_equal(name, "ssl-mode") && i < G_N_ELEMENTS(SSL_MODES); i++)
        if (g_ascii_strcasecmp(SSL_MODES[i].name, value) == 0)
            return (int)SSL_MODES[i].tls;
    return text_option(name) == NONE ? NONE : TLS_REQUIRED;
}

static bool choose_tls(GHashTable *login, enum tls *tls, GError **error)
{
    GHashTableIter settings;
    g_hash_table_iter_init(&settings, login);
    for (void *name, *value; g_hash_table_iter_next(&settings, &name, &value);) {
        int wanted = tls_of_setting(name, value);
        if (wanted == NONE)
            return set_error(error, "cannot honour the TLS setting %s as it is given",
                             (const char *)name);
        *tls = MAX(*tls, (enum tls)wanted);
    }
    return true;
}

static void set_options(MYSQL *mysql, GHashTable *login, enum tls tls, unsigned timeout)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_OPTIONS); i++)
        if (setting(login, TEXT_OPTIONS[i].name))
            mysql_options(mysql, TEXT_OPTIONS[i].option, setting(login, TEXT_OPTIONS[i].name));
    const char *protocol = setting(login, "protocol");
    if (protocol && g_ascii_strcasecmp(protocol, "tcp") == 0)
        mysql_options(mysql, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &(my_bool){tls != TLS_OFF});
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){tls == TLS_VERIFIED});
    mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){MIN(timeout, CONNECT_TIMEOUT)});
    mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &timeout);
    mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &timeout);
    mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options4(mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "swhy");
}

static bool log_in(MYSQL *mysql, GHashTable *login, const char *database, unsigned timeout,
                   GError **error)
{
    const char *port_text = setting(login, "port");
    guint64 port = 0;
    enum tls tls = TLS_OFF;
    if (port_text && !g_ascii_string_to_unsigned(port_text, 10, 0, UINT16_MAX, &port, NULL))
        return set_error(error, "the database's port is not a number up to 65535");
    if (!choose_tls(login, &tls, error))
        return false;
    set_options(mysql, login, tls, timeout);

    if (!mysql_real_connect(mysql, setting(login, "host"), setting(login, "user"),
                            setting(login, "password"), database, (unsigned)port,
                            setting(login, "socket"), 0))
        return set_error(error, "cannot open database %s: %s", database, mysql_error(mysql));
    /* The library carries on in plain text if the server offers nothing else. */
    if (tls >= TLS_REQUIRED && !mysql_get_ssl_cipher(mysql) &&
        !strstr(mysql_get_host_info(mysql), "via UNIX socket"))
        return set_error(error,
                         "cannot open database %s: the settings ask for TLS, and the server does "
                         "not offer it",
                         database);
    return true;
}

MYSQL *connect_to_server(GHashTable *login, const char *database, unsigned timeout, GError **error)
{
    MYSQL *mysql = mysql_init(NULL);
    if (!mysql) {
        set_error(error, "cannot start the MariaDB client library");
        return NULL;
    }
    if (log_in(mysql, login, database, timeout, error))
        return mysql;
    mysql_close(mysql);
    return NULL;
}
