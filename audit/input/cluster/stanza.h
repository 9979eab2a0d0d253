/* The Key=Value pairs that describe one thing, kept until the whole description has been read. */
#ifndef SWHY_STANZA_H
#define SWHY_STANZA_H

#include "audit/input/config_file.h"

struct stanza {
    struct config_line line;      /* its first pair says what it describes: NodeName=n[1-4] */
    const struct stanza *earlier; /* answers for keys that this one lacks */
    GError **fault;               /* takes the first bad value that is asked for; may be NULL */
    bool observed;                /* printed by scontrol, not written by a person */
};

/* Copies `line`, with its strings in `strings`. Free the result with g_free(). */
struct stanza *stanza_create(const struct config_line *line, GStringChunk *strings);

bool stanza_is(const struct stanza *stanza, const char *first_key);
const char *stanza_name(const struct stanza *stanza);

/* NULL if the key is absent, empty, "(null)" or "N/A", or if `stanza` is NULL. */
const char *stanza_text(const struct stanza *stanza, const char *key);
/* `key`, or else `older_key` if only that has a value. */
const char *stanza_key(const struct stanza *stanza, const char *key, const char *older_key);
/* Whether the value holds `word` anywhere, in any letter case, which is how Slurm finds flags. */
bool stanza_mentions(const struct stanza *stanza, const char *key, const char *word);

/* Each of these gives `absent` (or false) for a missing value and, with a fault, for a bad one. */
uint32_t stanza_number(const struct stanza *stanza, const char *key, uint32_t absent);
/* 0 for UNLIMITED too. */
int stanza_bound(const struct stanza *stanza, const char *key);
uint32_t stanza_minutes(const struct stanza *stanza, const char *key, uint32_t absent);
bool stanza_flag(const struct stanza *stanza, const char *key);
/* The index of the word in `choices`, which ends in NULL, that the value starts with. */
int stanza_choice(const struct stanza *stanza, const char *key, const char *const *choices,
                  int absent);

/* Sets the fault, unless there is one, naming the line that holds `key` (NULL: this line). */
void stanza_fail(const struct stanza *stanza, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* The same, for a value that is not `expected`. */
void stanza_refuse(const struct stanza *stanza, const char *key, const char *expected);

#endif
