#include "reports/csv_chunks.h"

enum { ITEMS_IN_CHUNK = 2048 };

struct chunks {
    struct csv_writer *writer;
    size_t count;
    csv_chunk_formatter *format;
    const void *context;
    GMutex lock;
    GCond turn_taken;
    size_t next_to_format, next_to_write;
};

static gpointer work(gpointer data)
{
    struct chunks *chunks = data;
    struct csv_writer *chunk = csv_writer_create();
    for (;;) {
        size_t first =
            __atomic_fetch_add(&chunks->next_to_format, ITEMS_IN_CHUNK, __ATOMIC_RELAXED);
        if (first >= chunks->count)
            break;
        chunks->format(chunk, first, MIN(first + ITEMS_IN_CHUNK, chunks->count), chunks->context);
        g_mutex_lock(&chunks->lock);
        while (chunks->next_to_write != first)
            g_cond_wait(&chunks->turn_taken, &chunks->lock);
        csv_writer_take(chunks->writer, chunk);
        chunks->next_to_write += ITEMS_IN_CHUNK;
        g_cond_broadcast(&chunks->turn_taken);
        g_mutex_unlock(&chunks->lock);
    }
    csv_writer_close(chunk, NULL);
    return NULL;
}

void csv_chunks_write(struct csv_writer *writer, size_t count, int threads,
                      csv_chunk_formatter *format, const void *context)
{
    struct chunks chunks = {.writer = writer, .count = count, .format = format, .context = context};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    g_mutex_init(&chunks.lock);
    g_cond_init(&chunks.turn_taken);
    for (size_t i = 1; i < MIN((size_t)threads, count / ITEMS_IN_CHUNK); i++)
        g_ptr_array_add(helpers, g_thread_new("csv", work, &chunks));
    work(&chunks);
    for (guint i = 0; i < helpers->len; i++)
        g_thread_join(g_ptr_array_index(helpers, i));
    g_cond_clear(&chunks.turn_taken);
    g_mutex_clear(&chunks.lock);
}
