#include "audit/input/cluster/stanza.h"

#include <string.h>

#include "audit/model/slurm_text.h"

struct stanza *stanza_create(const struct config_line *line, GStringChunk *strings)
{
    struct stanza *stanza = g_malloc(sizeof *stanza + line->count * sizeof(struct config_pair));
    struct config_pair *pairs = (void *)(stanza + 1);
    for (size_t i = 0; i < line->count; i++)
        pairs[i] = (struct config_pair){g_string_chunk_insert_const(strings, line->pairs[i].key),
                                        g_string_chunk_insert_const(strings, line->pairs[i].value)};
    const char *file = g_string_chunk_insert_const(strings, line->file);
    *stanza = (struct stanza){.line = {file, line->number, pairs, line->count}};
    return stanza;
}

bool stanza_is(const struct stanza *stanza, const char *first_key)
{
    return g_ascii_strcasecmp(stanza->line.pairs[0].key, first_key) == 0;
}

const char *stanza_name(const struct stanza *stanza)
{
    return stanza->line.pairs[0].value;
}

static const struct stanza *holder(const struct stanza *stanza, const char *key)
{
    while (stanza && !config_line_get(&stanza->line, key))
        stanza = stanza->earlier;
    return stanza;
}

const char *stanza_text(const struct stanza *stanza, const char *key)
{
    stanza = holder(stanza, key);
    const char *text = stanza ? config_line_get(&stanza->line, key) : "";
    return !*text || g_str_equal(text, "(null)") || g_str_equal(text, "N/A") ? NULL : text;
}

const char *stanza_key(const struct stanza *stanza, const char *key, const char *older_key)
{
    return stanza_text(stanza, key) ? key : older_key;
}

bool stanza_mentions(const struct stanza *stanza, const char *key, const char *word)
{
    const char *text = stanza_text(stanza, key);
    return text && strcasestr(text, word);
}

void stanza_fail(const struct stanza *stanza, const char *key, const char *format, ...)
{
    if (!stanza->fault || *stanza->fault)
        return;
    const struct stanza *place = key ? holder(stanza, key) : NULL;
    const struct config_line *line = place ? &place->line : &stanza->line;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    set_error(stanza->fault, "%s, line %d: %s", line->file, line->number, message);
}

void stanza_refuse(const struct stanza *stanza, const char *key, const char *expected)
{
    stanza_fail(stanza, key, "%s=%.60s is not %s", key, stanza_text(stanza, key), expected);
}

uint32_t stanza_number(const struct stanza *stanza, const char *key, uint32_t absent)
{
    const char *text = stanza_text(stanza, key);
    if (!text)
        return absent;
    if (text_means_unlimited(text))
        return UNLIMITED;
    uint64_t number = 0;
    if (digits_read(&text, &number) && number <= UINT32_MAX) {
        if (*text == 'k' || *text == 'K') {
            text++;
            number *= 1024;
        }
        if (!*text && number <= UINT32_MAX)
            return (uint32_t)number;
    }
    stanza_refuse(stanza, key, "a whole number below 2^32");
    return absent;
}

int stanza_bound(const struct stanza *stanza, const char *key)
{
    uint32_t number = stanza_number(stanza, key, 0);
    return number > INT32_MAX ? 0 : (int)number;
}

uint32_t stanza_minutes(const struct stanza *stanza, const char *key, uint32_t absent)
{
    const char *text = stanza_text(stanza, key);
    uint32_t minutes = absent;
    if (text && g_ascii_strcasecmp(text, "NONE") != 0 && !time_limit_parse(text, &minutes))
        stanza_refuse(stanza, key, "a time such as 30, 4:00:00 or 2-0");
    return minutes;
}

int stanza_choice(const struct stanza *stanza, const char *key, const char *const *choices,
                  int absent)
{
    const char *text = stanza_text(stanza, key);
    if (!text)
        return absent;
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strncasecmp(text, choices[i], strlen(choices[i])) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    g_autofree char *expected = g_strconcat("one of ", list, NULL);
    stanza_refuse(stanza, key, expected);
    return absent;
}

bool stanza_flag(const struct stanza *stanza, const char *key)
{
    static const char *const words[] = {"NO", "YES", "FALSE", "TRUE", "DOWN", "UP", "0", "1", NULL};
    return stanza_choice(stanza, key, words, 0) % 2;
}
