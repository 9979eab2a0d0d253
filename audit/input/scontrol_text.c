/* The long and one-line forms, which quote nothing. */
#include <string.h>

#include "audit/input/scontrol_forms.h"

/* A real record has about fifty; lines of core ids in a reservation repeat two. */
enum { MAX_PAIRS = 256 };

struct scan {
    config_visitor *visit;
    void *context;
    struct config_line record; /* `count` is 0 between records */
    struct config_pair pairs[MAX_PAIRS];
    GStringChunk *strings;
};

/* The first value holds, since a later one may come from a comment's text. */
static void add_pair(struct scan *scan, const char *key, const char *value)
{
    if (scan->record.count < MAX_PAIRS && !config_line_get(&scan->record, key))
        scan->pairs[scan->record.count++] = (struct config_pair){
            g_string_chunk_insert(scan->strings, key), g_string_chunk_insert(scan->strings, value)};
}

static bool end_record(struct scan *scan, GError **error)
{
    bool ok = !scan->record.count || scan->visit(&scan->record, scan->context, error);
    scan->record.count = 0;
    g_string_chunk_clear(scan->strings);
    return ok;
}

static size_t key_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Reads "fan failed [root@2024-01-31T08:00:00]", and returns what follows it. */
static char *read_reason(struct scan *scan, char *text)
{
    char *rest = NULL;
    for (char *at = strchr(text, '['); at && !rest; at = strchr(at + 1, '[')) {
        char *sign = at + 1 + strcspn(at + 1, "@[] ");
        char *end = *sign == '@' ? sign + strcspn(sign, "[]") : sign;
        if (end > sign && *end == ']') {
            *at = *end = '\0';
            add_pair(scan, "ReasonTime", sign + 1);
            rest = end + 1;
        }
    }
    add_pair(scan, "Reason", g_strchomp(text));
    return rest;
}

/* Words that are no pairs belong to values such as OS=, which are not needed. */
static void read_pairs(struct scan *scan, char *rest)
{
    while (rest) {
        char *word = rest + strspn(rest, " \t");
        if (g_str_has_prefix(word, "Comment=") || g_str_has_prefix(word, "Extra="))
            return;
        if (g_str_has_prefix(word, "Reason=")) {
            rest = read_reason(scan, word + strlen("Reason="));
            continue;
        }
        rest = word;
        strsep(&rest, " \t");
        size_t length = key_length(word);
        if (length && word[length] == '=') {
            word[length] = '\0';
            add_pair(scan, word, word + length + 1);
        }
    }
}

/* A node's record may name its reservation, and a reservation's the cores of a node. */
static bool starts_record(const char *line)
{
    static const char *const keys[] = {"PartitionName=", "LicenseName=",     "SwitchName=",
                                       "BlockName=",     "AggregatedBlock=", "BlockSizes="};
    if (g_str_has_prefix(line, "NodeName="))
        return !strstr(line, " CoreIDs=");
    if (g_str_has_prefix(line, "ReservationName="))
        return strstr(line, " StartTime=");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_has_prefix(line, keys[i]))
            return true;
    return false;
}

static bool says_empty(const char *line)
{
    static const char *const sentences[] = {"No reservations in", "No licenses configured",
                                            "No nodes in", "No partitions in",
                                            "No topology information"};
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++)
        if (g_str_has_prefix(line, sentences[i]))
            return true;
    return false;
}

/* The value of "KillWait      = 30 sec", or NULL if the line is not such a setting. */
static char *setting_value(char *line)
{
    size_t length = key_length(line);
    size_t gap = strspn(line + length, " \t");
    return length && gap && line[length + gap] == '=' ? g_strchug(line + length + gap + 1) : NULL;
}

static bool read_line(struct scan *scan, char *line, int number, bool *known, GError **error)
{
    char *text = line + strspn(line, " \t");
    char *value = setting_value(text);
    bool is_start = starts_record(text);
    /* Prompts and titles end a record, as do the records of listings that are not read here. */
    bool is_foreign = text == line && *text &&
                      (text[key_length(text)] != '=' || g_str_has_prefix(text, "JobId="));
    if ((is_start || value || is_foreign) && !end_record(scan, error))
        return false;
    *known |= is_start || says_empty(text);
    if (!scan->record.count)
        scan->record.number = number;
    if (value) {
        text[key_length(text)] = '\0';
        add_pair(scan, text, strsep(&value, " \t"));
        *known |= g_str_equal(text, "ClusterName") || g_str_equal(text, "SchedulerType");
        return end_record(scan, error);
    }
    if (is_start || scan->record.count)
        read_pairs(scan, text);
    return true;
}

bool scontrol_text_visit(struct line_reader *reader, config_visitor *visit, void *context,
                         bool *known, GError **error)
{
    struct scan scan = {.visit = visit, .context = context, .strings = g_string_chunk_new(4096)};
    scan.record = (struct config_line){.file = line_reader_name(reader), .pairs = scan.pairs};
    bool ok = true;
    size_t length = 0;
    /* A lone CR ends a line too. */
    for (char *rest = NULL; ok && (rest || (rest = line_reader_next(reader, &length)));)
        ok = read_line(&scan, strsep(&rest, "\r"), (int)MIN(line_reader_number(reader), INT32_MAX),
                       known, error);
    ok = ok && line_reader_check(reader, error) && end_record(&scan, error);
    g_string_chunk_free(scan.strings);
    return ok;
}
