#include "audit/input/database/login.h"

#include "audit/input/config_file.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_INCLUDED_FILES = 100, MAX_LINE = 8192 };

struct option_files {
    GHashTable *login;
    int count;
    bool has_client_group;
};

static GHashTable *login_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void login_set(GHashTable *login, const char *name, const char *value)
{
    g_hash_table_insert(login, g_strdelimit(g_ascii_strdown(name, -1), "_", '-'), g_strdup(value));
}

static void cut_comment(char *line)
{
    char quote = 0;
    for (; *line && (quote || *line != '#'); line++) {
        if (quote && *line == '\\' && line[1])
            line++;
        else if (*line == quote)
            quote = 0;
        else if (!quote && (*line == '\'' || *line == '"'))
            quote = *line;
    }
    *line = '\0';
}

/* An option file's escapes are not C's: \s is a space, and an unknown one keeps its backslash. */
static char *unquote(char *value)
{
    static const char ESCAPES[] = "btnrs\\'\"";
    static const char MEANINGS[] = "\b\t\n\r \\'\"";
    size_t length = strlen(value);
    if (length > 1 && (*value == '\'' || *value == '"') && value[length - 1] == *value) {
        value[length - 1] = '\0';
        value++;
    }
    char *out = value;
    for (const char *in = value; *in; in++) {
        const char *escape = *in == '\\' && in[1] ? strchr(ESCAPES, in[1]) : NULL;
        *out++ = escape ? MEANINGS[escape - ESCAPES] : *in;
        in += escape != NULL;
    }
    *out = '\0';
    return value;
}

static void read_option(GHashTable *login, char *line)
{
    cut_comment(line);
    char *equals = strchr(line, '=');
    if (equals)
        *equals = '\0';
    const char *name = g_strdelimit(g_strstrip(line), "_", '-');
    const char *value = equals ? unquote(g_strstrip(equals + 1)) : "1";
    if (g_str_has_prefix(name, "loose-"))
        name += strlen("loose-");
    if (g_str_has_prefix(name, "enable-"))
        name += strlen("enable-");
    if (g_str_has_prefix(name, "skip-") || g_str_has_prefix(name, "disable-"))
        login_set(login, strchr(name, '-') + 1, "0");
    else if (equals || !g_str_equal(name, "password")) /* alone, it asks for a prompt */
        login_set(login, name, value);
}

static bool is_client_group(const char *line)
{
    static const char *const GROUPS[] = {"[client]", "[client-server]", "[client-mariadb]",
                                         "[swhy]"};
    for (size_t i = 0; i < G_N_ELEMENTS(GROUPS); i++)
        if (g_ascii_strncasecmp(line, GROUPS[i], strlen(GROUPS[i])) == 0)
            return true;
    return false;
}

static bool read_file(struct option_files *files, const char *path, GError **error);

/* A folder's files for the server are often closed to its clients, which pass over them. */
static bool read_folder(struct option_files *files, const char *folder, GError **error)
{
    g_autofree char *pattern = g_build_filename(folder, "*.cnf", NULL);
    glob_t found = {0};
    bool read = true;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; read && i < found.gl_pathc; i++)
        read = access(found.gl_pathv[i], R_OK) != 0 || read_file(files, found.gl_pathv[i], error);
    globfree(&found);
    return read;
}

static bool read_line(struct option_files *files, char *line, bool *in_group, GError **error)
{
    if (g_str_has_prefix(line, "!includedir"))
        return read_folder(files, g_strchug(line + strlen("!includedir")), error);
    if (g_str_has_prefix(line, "!include"))
        return read_file(files, g_strchug(line + strlen("!include")), error);
    if (*line == '[')
        files->has_client_group |= *in_group = is_client_group(line);
    else if (*in_group && *line && *line != '#' && *line != ';')
        read_option(files->login, line);
    return true;
}

static bool read_file(struct option_files *files, const char *path, GError **error)
{
    if (++files->count > MAX_INCLUDED_FILES)
        return set_error(error, "%s: more than %d option files are included", path,
                         MAX_INCLUDED_FILES);
    FILE *file = fopen(path, "re");
    if (!file)
        return set_error(error, "cannot read the option file %s: %s", path, g_strerror(errno));
    bool read = true;
    bool in_group = false;
    char line[MAX_LINE];
    for (int number = 1; read && fgets(line, sizeof line, file); number++) {
        char *text = g_str_has_prefix(line, "\xef\xbb\xbf") ? line + 3 : line;
        if (strchr(line, '\n') || feof(file))
            read = read_line(files, g_strstrip(text), &in_group, error);
        else
            read = set_error(error, "%s:%d: not a line of an option file", path, number);
    }
    if (read && ferror(file))
        read = set_error(error, "cannot read the option file %s: %s", path, g_strerror(errno));
    fclose(file);
    return read;
}

static bool read_usual_files(struct option_files *files, GError **error)
{
    g_autofree char *personal = g_build_filename(g_get_home_dir(), ".my.cnf", NULL);
    const char *paths[] = {"/etc/my.cnf", "/etc/mysql/my.cnf", personal};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (access(paths[i], R_OK) == 0 && !read_file(files, paths[i], error))
            return false;
    return true;
}

GHashTable *login_from_option_file(const char *path, GError **error)
{
    g_autoptr(GHashTable) login = login_create();
    struct option_files files = {.login = login};
    if (!(path ? read_file(&files, path, error) : read_usual_files(&files, error)))
        return NULL;
    if (path && !files.has_client_group) {
        set_error(error, "the option file %s has no [client] group", path);
        return NULL;
    }
    return g_steal_pointer(&login);
}

/* StorageParameters=SSL_CA=/etc/ca.pem,SSL_CERT=... has an option file's names. */
static void read_storage_parameters(GHashTable *login, const char *list)
{
    g_auto(GStrv) parameters = g_strsplit(list, ",", -1);
    for (char **parameter = parameters; *parameter; parameter++) {
        g_auto(GStrv) pair = g_strsplit(*parameter, "=", 2);
        if (pair[0] && pair[1] && g_ascii_strncasecmp(pair[0], "SSL_", strlen("SSL_")) == 0)
            login_set(login, pair[0], pair[1]);
    }
}

static bool read_storage_line(const struct config_line *line, void *login, GError **error)
{
    static const char *const SETTINGS[][2] = {
        {"StorageHost", "host"},     {"StoragePort", "port"},    {"StorageUser", "user"},
        {"StoragePass", "password"}, {"StorageLoc", "database"},
    };
    if (config_line_get(line, "StoragePassScript"))
        return set_error(error, "swhy does not run StoragePassScript; use --defaults-file");
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        if (config_line_get(line, SETTINGS[i][0]))
            login_set(login, SETTINGS[i][1], config_line_get(line, SETTINGS[i][0]));
    if (config_line_get(line, "StorageParameters"))
        read_storage_parameters(login, config_line_get(line, "StorageParameters"));
    if (config_line_get(line, "StorageType"))
        login_set(login, "storage-type", config_line_get(line, "StorageType"));
    return true;
}

GHashTable *login_from_slurmdbd_conf(const char *path, GError **error)
{
    g_autoptr(GHashTable) login = login_create();
    if (!config_file_read(path, read_storage_line, login, error))
        return NULL;
    if (!g_hash_table_size(login)) {
        set_error(error, "%s has no Storage settings, so it is not a slurmdbd.conf", path);
        return NULL;
    }
    const char *host = g_hash_table_lookup(login, "host");
    if (host && g_str_has_prefix(host, "unix:")) {
        login_set(login, "socket", host + strlen("unix:"));
        login_set(login, "host", "localhost");
    }
    return g_steal_pointer(&login);
}
