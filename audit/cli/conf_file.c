#include "audit/cli/conf_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 256 * 1024 };

#define BLANKS " \t"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

struct reader {
    const struct command *command;
    struct settings *settings;
    const char *path;
    int line;
    char *cluster;     /* NULL outside a cluster's section */
    GHashTable *given; /* "cluster key" to its value */
    GPtrArray *own_options, *all_options;
};

G_GNUC_PRINTF(3, 4)
static bool refuse(const struct reader *reader, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return set_usage_error(error, "%s:%d: %s", reader->path, reader->line, fault);
}

static bool is_blank_or_comment(const char *text)
{
    text += strspn(text, BLANKS);
    return !*text || *text == '#' || *text == ';';
}

static bool read_section(struct reader *reader, char *line, GError **error)
{
    static const char *const for_all[] = {"all",      "swhy",    "global", "default",
                                          "defaults", "general", NULL};
    char *end = strchr(line, ']');
    if (!end || !is_blank_or_comment(end + 1))
        return refuse(reader, error, "a section is written [CLUSTER], on a line of its own");
    g_autofree char *lower = g_ascii_strdown(line + 1, end - line - 1);
    char *name = g_strstrip(g_strdelimit(lower, "\"'", ' '));
    bool named = g_str_has_prefix(name, "cluster ");
    if (named)
        name = g_strchug(name + strlen("cluster "));
    if (!*name || name[strspn(name, NAME_CHARACTERS)])
        return refuse(reader, error, "[%s] is not a cluster's name", name);
    if (!named && command_find(name))
        return refuse(reader, error,
                      "sections are for clusters: write %s.KEY for the command, or [cluster %s]",
                      name, name);
    g_free(reader->cluster);
    reader->cluster = !named && g_strv_contains(for_all, name) ? NULL : g_strdup(name);
    return true;
}

/* Cuts off quotes and a comment, in place. NULL if a quote is not closed at the value's end. */
static char *bare_value(char *text)
{
    if (*text == '"' || *text == '\'') {
        char *end = strchr(text + 1, *text);
        if (!end || !is_blank_or_comment(end + 1))
            return NULL;
        *end = '\0';
        return text + 1;
    }
    for (char *at = text; *at; at++) {
        if ((at == text || g_ascii_isspace(at[-1])) && (*at == '#' || *at == ';')) {
            *at = '\0';
            break;
        }
    }
    return g_strchomp(text);
}

static const char *flag_value(const char *text)
{
    static const char *const yes[] = {"yes", "true", "on", "1", "y", NULL};
    static const char *const no[] = {"no", "false", "off", "0", "n", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return g_strv_contains(yes, lower) ? "yes" : g_strv_contains(no, lower) ? "no" : NULL;
}

/* A relative path starts at swhy.conf, so that it means the same under cron as in a shell. */
static char *resolve_path(const struct reader *reader, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    if (g_path_is_absolute(path) || strcmp(path, "-") == 0)
        return g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(reader->path);
    return g_build_filename(folder, path, NULL);
}

/* `text` is NULL for a key that stands alone. */
static bool set_option(struct reader *reader, const char *key, const struct option_spec *option,
                       const char *text, GError **error)
{
    if (option->kind == OPTION_FLAG && !(text = text ? flag_value(text) : "yes"))
        return refuse(reader, error, "%s is yes or no", key);
    if (!text || !text[strspn(text, ", ")])
        return refuse(reader, error, "%s needs a value: %s = %s", key, key, option->placeholder);

    if (!option_repeats(option)) {
        char *slot = g_strconcat(key, " ", reader->cluster, NULL);
        const char *earlier = g_hash_table_lookup(reader->given, slot);
        bool differs = earlier && strcmp(earlier, text) != 0;
        g_hash_table_insert(reader->given, slot, g_strdup(text));
        if (differs)
            return refuse(reader, error, "%s is set twice in one section", key);
    }
    bool is_path = option->kind == OPTION_PATH || option->kind == OPTION_PATHS;
    g_autofree char *value = is_path ? resolve_path(reader, text) : g_strdup(text);
    g_autofree char *label = g_strdup_printf("%s:%d: %s", reader->path, reader->line, key);
    struct settings_origin origin = {reader->cluster ? LAYER_CLUSTER : LAYER_ALL_CLUSTERS,
                                     reader->cluster, label};
    settings_set(reader->settings, option, value, &origin);
    return true;
}

static bool refuse_key(const struct reader *reader, const GPtrArray *options, const char *name,
                       GError **error)
{
    const char *meant = option_suggest(options, name);
    if (meant)
        return refuse(reader, error, "unknown key %s; did you mean %s?", name, meant);
    return refuse(reader, error,
                  "unknown key %s; the keys are the long options of swhy COMMAND "
                  "--help",
                  name);
}

/* "report.out" is for one command, and is read in a second pass so that it wins over "out". */
static bool read_command_key(struct reader *reader, const char *key, const char *text,
                             GError **error)
{
    const char *name = strchr(key, '.') + 1;
    g_autofree char *prefix = g_strndup(key, name - key - 1);
    const struct command *command = command_find(prefix);
    if (!command)
        return refuse(reader, error, "unknown command %s in the key %s", prefix, key);
    g_autoptr(GPtrArray) options = command_options(command);
    const struct option_spec *option = option_find(options, name);
    if (!option)
        return refuse_key(reader, options, name, error);
    return command != reader->command || set_option(reader, key, option, text, error);
}

static bool read_plain_key(struct reader *reader, const char *key, const char *text, GError **error)
{
    static const char *const never[] = {"config", "help", "version", NULL};
    if (g_strv_contains(never, key))
        return refuse(reader, error, "%s belongs on the command line", key);
    if (reader->cluster && strcmp(key, "clusters") == 0)
        return refuse(reader, error, "clusters belongs above the first cluster's section");
    const struct option_spec *option = option_find(reader->own_options, key);
    if (option)
        return set_option(reader, key, option, text, error);
    return option_find(reader->all_options, key) ||
           refuse_key(reader, reader->all_options, key, error);
}

static bool read_line(struct reader *reader, char *line, bool command_keys, GError **error)
{
    if (is_blank_or_comment(line))
        return true;
    if (*line == '[')
        return read_section(reader, line, error);

    line += strspn(line, "-");
    size_t length = strspn(line, NAME_CHARACTERS);
    g_autofree char *key = g_strdelimit(g_ascii_strdown(line, (gssize)length), "_", '-');
    char *rest = g_strchug(line + length), *text = NULL;
    bool has_value = *rest == '=' || *rest == ':';
    if (!length || (!has_value && !is_blank_or_comment(rest)))
        return refuse(reader, error, "expected KEY = VALUE, [CLUSTER] or a # comment");
    if (has_value && !(text = bare_value(g_strchug(rest + 1))))
        return refuse(reader, error, "quotes must enclose the whole value of %s", key);
    if (strchr(key, '.'))
        return !command_keys || read_command_key(reader, key, text, error);
    return command_keys || read_plain_key(reader, key, text, error);
}

static bool read_lines(struct reader *reader, const char *text, bool command_keys, GError **error)
{
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0);
    bool ok = true;
    for (reader->line = 1; ok && lines[reader->line - 1]; reader->line++)
        ok = read_line(reader, g_strstrip(lines[reader->line - 1]), command_keys, error);
    g_clear_pointer(&reader->cluster, g_free);
    return ok;
}

/* A byte order mark, and the no-break spaces of text pasted from a web page. */
static char *with_plain_blanks(const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("\xef\xbb\xbf|\xc2\xa0", text, G_REGEX_RAW, 0);
    return g_strjoinv(" ", parts);
}

static char *read_text(const char *path, GError **error)
{
    g_autofree char *text = g_malloc0(LARGEST_FILE + 2);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
    int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (fault)
        set_error(error, "cannot read %s: %s", path, g_strerror(fault));
    else if (length > LARGEST_FILE)
        set_error(error, "%s is over %d KiB, so it is no swhy.conf", path, LARGEST_FILE / 1024);
    else if (strlen(text) != length)
        set_error(error, "%s is not plain text; save it as UTF-8", path);
    else
        return with_plain_blanks(text);
    return NULL;
}

static char *find_file(const struct settings *settings)
{
    const char *named = settings_text(settings, "config");
    if (!named)
        named = g_getenv("SWHY_CONF");
    if (named && *named)
        return g_strdup(named);
    g_autofree char *users = g_build_filename(g_get_user_config_dir(), "swhy.conf", NULL);
    const char *usual[] = {users, "/etc/swhy.conf"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (g_file_test(usual[i], G_FILE_TEST_EXISTS))
            return g_strdup(usual[i]);
    return NULL;
}

bool conf_file_load(const struct command *command, struct settings *settings, GError **error)
{
    g_autofree char *path = find_file(settings);
    if (!path)
        return true;
    g_autofree char *text = read_text(path, error);
    if (!text)
        return false;
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) own_options = command_options(command);
    g_autoptr(GPtrArray) all_options = command_options(NULL);
    struct reader reader = {.command = command,
                            .settings = settings,
                            .path = path,
                            .given = given,
                            .own_options = own_options,
                            .all_options = all_options};
    return read_lines(&reader, text, false, error) && read_lines(&reader, text, true, error);
}
