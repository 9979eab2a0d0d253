#include "audit/infer/task_lists.h"

#include "audit/model/slurm_text.h"

void task_lists_append_range(GString *out, gsize list_start, uint32_t first, uint32_t last)
{
    g_string_append_printf(out, "%s%u", out->len > list_start ? "," : "", first);
    if (last > first)
        g_string_append_printf(out, "-%u", last);
}

void task_lists_add(struct history *history, uint32_t job, const uint32_t *own_rows, size_t count)
{
    const char *cursor =
        records_text(history->records, records_job(history->records, job)->array_tasks);
    g_autoptr(GString) kept = g_string_new(NULL);
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t step = 0;
    size_t own = 0;
    for (uint32_t floor = 0; task_list_next(&cursor, &first, &last, &step);
         floor = MAX(floor, last + 1)) {
        last = MIN(last, LARGEST_TASK);
        for (uint64_t task = first; task <= last && first >= floor; task += step) {
            while (own < count && own_rows[own] < task)
                own++;
            uint32_t taken = own < count ? own_rows[own] : UNLIMITED;
            if (taken == task)
                continue;
            uint32_t end = step == 1 ? MIN(last, taken - 1) : (uint32_t)task;
            task_lists_append_range(kept, 0, (uint32_t)task, end);
            task = end;
        }
    }
    g_hash_table_insert(history->task_lists, GUINT_TO_POINTER(job),
                        GUINT_TO_POINTER(texts_add(history->words, kept->str)));
}

const char *task_lists_text(const struct history *history, uint32_t job)
{
    const struct job_record *record = records_job(history->records, job);
    gpointer word = NULL;
    if (!record->array_job_id || !record->array_tasks || record->array_task_id != UNSET)
        return NULL;
    return g_hash_table_lookup_extended(history->task_lists, GUINT_TO_POINTER(job), NULL, &word)
               ? history_word(history, GPOINTER_TO_UINT(word))
               : records_text(history->records, record->array_tasks);
}

uint32_t task_lists_count(const struct history *history, uint32_t job)
{
    const char *cursor = task_lists_text(history, job);
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t step = 0;
    uint32_t count = !cursor;
    while (cursor && task_list_next(&cursor, &first, &last, &step))
        count += (last - first) / step + 1;
    return count;
}
