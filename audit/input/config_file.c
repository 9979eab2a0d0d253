#include "audit/input/config_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct reader {
    config_visitor *visit;
    void *context;
    char *folder;       /* of the main file */
    char *cluster_name; /* for %c in an Include */
    size_t bytes;
    int depth, includes;
};

struct source {
    FILE *stream;
    const char *path;
    int number; /* of the last line read */
};

const char *config_line_get(const struct config_line *line, const char *key)
{
    for (size_t i = line->count; i-- > 0;)
        if (g_ascii_strcasecmp(line->pairs[i].key, key) == 0)
            return line->pairs[i].value;
    return NULL;
}

static bool append_physical_line(struct reader *reader, struct source *source, GString *text,
                                 GError **error)
{
    source->number++;
    for (int c = 0; (c = getc_unlocked(source->stream)) != EOF;) {
        if (++reader->bytes > CONFIG_MAX_BYTES)
            return set_error(error, "the configuration is larger than %d MiB",
                             CONFIG_MAX_BYTES >> 20);
        if (c == '\r' && (c = getc_unlocked(source->stream)) != '\n') {
            ungetc(c, source->stream);
            break;
        }
        if (c == '\n')
            break;
        if (!c)
            return set_error(error, "this is not plain text; save the file as UTF-8");
        if (text->len == CONFIG_MAX_LINE)
            return set_error(error, "the line is longer than %d bytes", CONFIG_MAX_LINE);
        g_string_append_c(text, (char)c);
    }
    if (source->number == 1 && g_str_has_prefix(text->str, "\xef\xbb\xbf"))
        g_string_erase(text, 0, 3);
    return !ferror(source->stream) || set_error(error, "cannot read: %s", g_strerror(errno));
}

/* Cuts the comment and the escapes from the text after `start`, and says whether the line goes on.
 * As in Slurm, quotes do not protect a #. */
static bool clean(GString *text, size_t start)
{
    char *out = text->str + start;
    bool continued = false;
    for (const char *at = out; *at && *at != '#' && !continued; at++) {
        if (*at == '\\') {
            char next = at[1 + strspn(at + 1, " \t\r")];
            continued = !next || (next == '#' && at[1] != '#');
            at += !continued;
        }
        if (!continued)
            *out++ = *at;
    }
    g_string_truncate(text, (size_t)(out - text->str));
    return continued;
}

static bool read_line(struct reader *reader, struct source *source, GString *text, GError **error)
{
    size_t start = 0;
    g_string_truncate(text, 0);
    do {
        start = text->len;
        if (!append_physical_line(reader, source, text, error))
            return false;
    } while (clean(text, start));
    return true;
}

static char *skip_spaces(char *at)
{
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

/* Ends the value at `at` with a NUL, and returns what follows it. */
static char *cut_value(char *at, const char **value)
{
    char *end = *at == '"' ? strchr(at + 1, '"') : NULL;
    if (end && (!end[1] || g_ascii_isspace(end[1]))) {
        *value = at + 1;
    } else {
        *value = at;
        end = at + strcspn(at, " \t\r\f\v");
    }
    char *rest = *end ? end + 1 : end;
    *end = '\0';
    return rest;
}

static bool split_pairs(char *at, GArray *pairs, GError **error)
{
    while (*(at = skip_spaces(at))) {
        struct config_pair pair = {.key = at};
        while (g_ascii_isalnum(*at) || *at == '_' || *at == '.')
            at++;
        char *sign = skip_spaces(at);
        sign += *sign && strchr("+-*/", *sign);
        if (at == pair.key || *sign != '=')
            return set_error(error, "word %u is not of the form Key=Value", pairs->len + 1);
        *at = '\0';
        at = cut_value(skip_spaces(sign + 1), &pair.value);
        g_array_append_val(pairs, pair);
    }
    return true;
}

/* A configuration copied from another machine still names that machine's folders, so a missing
 * file is looked for beside the main one, under ever shorter endings of its path. */
static char *locate(const struct reader *reader, const char *name)
{
    if (!g_path_is_absolute(name))
        return g_build_filename(reader->folder, name, NULL);
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return g_strdup(name);
    for (const char *tail = name; tail; tail = strchr(tail + 1, '/')) {
        g_autofree char *beside = g_build_filename(reader->folder, tail, NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&beside);
    }
    return g_strdup(name);
}

/* The file that the line includes, or NULL if it is no Include. */
static char *included_path(const struct reader *reader, char *line)
{
    size_t keyword = strlen("include");
    line = skip_spaces(line);
    if (g_ascii_strncasecmp(line, "include", keyword) != 0 || !g_ascii_isspace(line[keyword]))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(g_strstrip(line + keyword), "%c", 3);
    g_autofree char *name = g_strjoinv(reader->cluster_name ? reader->cluster_name : "%c", parts);
    return locate(reader, name);
}

static FILE *open_include(struct reader *reader, const char *path, GError **error)
{
    FILE *stream = NULL;
    if (reader->depth == CONFIG_MAX_DEPTH)
        set_error(error, "Include is nested more than %d deep; does a file include itself?",
                  CONFIG_MAX_DEPTH);
    else if (++reader->includes > CONFIG_MAX_INCLUDES)
        set_error(error, "more than %d files are included", CONFIG_MAX_INCLUDES);
    else if (!(stream = fopen(path, "re")))
        set_error(error, "cannot read the included file %s: %s", path, g_strerror(errno));
    return stream;
}

static bool visit_line(struct reader *reader, struct config_line line, char *text, GError **error)
{
    g_autoptr(GArray) pairs = ARRAY_NEW(struct config_pair);
    if (!split_pairs(text, pairs, error))
        return false;
    line.pairs = ARRAY_DATA(pairs, struct config_pair);
    line.count = pairs->len;
    const char *name = config_line_get(&line, "ClusterName");
    if (name) {
        g_free(reader->cluster_name);
        reader->cluster_name = g_ascii_strdown(name, -1);
    }
    return !line.count || reader->visit(&line, reader->context, error);
}

/* Closes `stream`. */
static bool read_stream(struct reader *reader, FILE *stream, const char *path, GError **error)
{
    struct source source = {stream, path, 0};
    g_autoptr(GString) text = g_string_new("");
    bool ok = true;
    reader->depth++;
    while (ok && !feof(stream)) {
        struct config_line line = {.file = path, .number = source.number + 1};
        ok = read_line(reader, &source, text, error);
        g_autofree char *include = ok ? included_path(reader, text->str) : NULL;
        FILE *inner = include ? open_include(reader, include, error) : NULL;
        ok = ok && (include ? inner != NULL : visit_line(reader, line, text->str, error));
        if (!ok)
            g_prefix_error(error, "%s, line %d: ", path, line.number);
        else if (inner)
            ok = read_stream(reader, inner, include, error);
    }
    reader->depth--;
    fclose(stream);
    return ok;
}

bool config_file_read(const char *path, config_visitor *visit, void *context, GError **error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return set_error(error, "cannot read %s: %s", path, g_strerror(errno));
    struct reader reader = {.visit = visit, .context = context, .folder = g_path_get_dirname(path)};
    bool ok = read_stream(&reader, stream, path, error);
    g_free(reader.folder);
    g_free(reader.cluster_name);
    return ok;
}
