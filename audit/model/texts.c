#include "audit/model/texts.h"

#include <string.h>

struct entry {
    const char *bytes;
    uint32_t length;
};

struct bucket {
    uint32_t hash;
    text_id id; /* 0 marks a free bucket */
};

/* GHashTable needs a NUL-terminated key and a call per comparison, which would double the cost of
 * reading a job row. */
struct texts {
    GStringChunk *storage;
    GArray *entries;
    struct bucket *buckets;
    uint32_t mask;
};

enum { FIRST_BUCKETS = 64, CHUNK_BYTES = 1 << 16 };

struct texts *texts_create(void)
{
    struct texts *texts = g_new(struct texts, 1);
    struct entry empty = {"", 0};
    texts->storage = g_string_chunk_new(CHUNK_BYTES);
    texts->entries = ARRAY_NEW(struct entry);
    texts->buckets = g_new0(struct bucket, FIRST_BUCKETS);
    texts->mask = FIRST_BUCKETS - 1;
    g_array_append_val(texts->entries, empty);
    return texts;
}

void texts_destroy(struct texts *texts)
{
    if (!texts)
        return;
    g_string_chunk_free(texts->storage);
    g_array_unref(texts->entries);
    g_free(texts->buckets);
    g_free(texts);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t length)
{
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | bytes[length - 1];
    return (uint32_t)mix(mix(hash, word), 0);
}

static struct bucket *probe(const struct texts *texts, const void *bytes, size_t length,
                            uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        struct bucket *bucket = &texts->buckets[at & texts->mask];
        const struct entry *entry = &ARRAY_DATA(texts->entries, struct entry)[bucket->id];
        if (!bucket->id || (bucket->hash == hash && entry->length == length &&
                            memcmp(entry->bytes, bytes, length) == 0))
            return bucket;
    }
}

static void grow(struct texts *texts)
{
    uint32_t mask = texts->mask * 2 + 1;
    struct bucket *buckets = g_new0(struct bucket, (size_t)mask + 1);
    for (uint32_t old = 0; old <= texts->mask; old++) {
        if (!texts->buckets[old].id)
            continue;
        uint32_t at = texts->buckets[old].hash;
        while (buckets[at & mask].id)
            at++;
        buckets[at & mask] = texts->buckets[old];
    }
    g_free(texts->buckets);
    texts->buckets = buckets;
    texts->mask = mask;
}

text_id texts_add_bytes(struct texts *texts, const void *bytes, size_t length)
{
    if (!length)
        return 0;
    uint32_t hash = hash_bytes(bytes, length);
    struct bucket *bucket = probe(texts, bytes, length, hash);
    if (bucket->id)
        return bucket->id;

    text_id id = texts->entries->len;
    struct entry entry = {g_string_chunk_insert_len(texts->storage, bytes, (gssize)length),
                          (uint32_t)length};
    g_array_append_val(texts->entries, entry);
    *bucket = (struct bucket){hash, id};
    if (id > texts->mask / 2)
        grow(texts);
    return id;
}

text_id texts_add(struct texts *texts, const char *text)
{
    return text ? texts_add_bytes(texts, text, strlen(text)) : 0;
}

text_id texts_find_bytes(const struct texts *texts, const void *bytes, size_t length)
{
    return probe(texts, bytes, length, hash_bytes(bytes, length))->id;
}

text_id texts_find(const struct texts *texts, const char *text)
{
    return texts_find_bytes(texts, text, strlen(text));
}

const char *texts_get(const struct texts *texts, text_id id)
{
    return ARRAY_DATA(texts->entries, struct entry)[id].bytes;
}

size_t texts_length(const struct texts *texts, text_id id)
{
    return ARRAY_DATA(texts->entries, struct entry)[id].length;
}

uint32_t texts_count(const struct texts *texts)
{
    return texts->entries->len;
}
