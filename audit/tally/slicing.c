#include "audit/tally/slicing.h"

enum { STARTS_IN_SLICE = 4000, MOST_SLICES = 24 };

GArray *slicing_cut(const struct history *history, struct period period)
{
    GArray *slices = ARRAY_NEW(struct period);
    uint32_t runs = history_run_count(history);
    uint32_t step = MAX(STARTS_IN_SLICE, runs / MOST_SLICES + 1);
    uint32_t next_run = step;
    for (struct period slice = period; slice.start < period.end; slice.start = slice.end) {
        while (next_run < runs && history_run(history, next_run)->start <= slice.start)
            next_run += step;
        slice.end =
            MIN(period.end, history_site_end(history, history_site_at(history, slice.start)));
        if (next_run < runs)
            slice.end = MIN(slice.end, history_run(history, next_run)->start);
        g_array_append_val(slices, slice);
    }
    return slices;
}

void slicing_run(GArray *slices, GFunc work, void *context, int threads)
{
    GThreadPool *workers =
        g_thread_pool_new(work, context, CLAMP(threads, 1, MOST_SLICES), TRUE, NULL);
    for (guint i = 0; i < slices->len; i++)
        g_thread_pool_push(workers, slices->data + (size_t)i * g_array_get_element_size(slices),
                           NULL);
    g_thread_pool_free(workers, FALSE, TRUE);
}
