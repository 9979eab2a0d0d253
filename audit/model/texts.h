/* Interned strings: equal bytes get equal ids, so a million rows share a few thousand values. */
#ifndef SWHY_TEXTS_H
#define SWHY_TEXTS_H

#include "audit/model/base.h"

/* Ids are dense, in order of first use. 0 is always the empty string. */
typedef uint32_t text_id;

struct texts;

struct texts *texts_create(void);
/* Accepts NULL. */
void texts_destroy(struct texts *texts);

/* `bytes` may be anything and need not end in NUL, so small structs can be interned too. */
text_id texts_add_bytes(struct texts *texts, const void *bytes, size_t length);
/* NULL counts as the empty string. */
text_id texts_add(struct texts *texts, const char *text);
/* 0 if `text` was never added. */
text_id texts_find(const struct texts *texts, const char *text);
text_id texts_find_bytes(const struct texts *texts, const void *bytes, size_t length);

/* NUL-terminated, not necessarily UTF-8, and valid until the pool is destroyed. */
const char *texts_get(const struct texts *texts, text_id id);
size_t texts_length(const struct texts *texts, text_id id);
/* One more than the highest id. */
uint32_t texts_count(const struct texts *texts);

#endif
