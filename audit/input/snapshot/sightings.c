#include <string.h>

#include "audit/input/snapshot/series.h"

/* Priorities drift with every snapshot. Past this many changes in a window they are taken from
 * every few snapshots only, for all jobs at once so that their order stays true. */
enum { PRIORITY_CHANGES = 2000000 };

struct queue {
    const struct snapshot_series *series;
    GHashTable *latest; /* job id to one more than the index of its last sighting */
    GArray *options;    /* text_id, as the part numbers them */
    struct period period;
    bool takes_priorities;
    double allowance;
};

static bool continues(const struct queue *queue, const struct job_sighting *before,
                      const struct job_sighting *now)
{
    bool same_priority = queue->takes_priorities ? before->priority == now->priority
                                                 : !before->priority == !now->priority;
    return before->period.end == now->period.start && same_priority &&
           before->reason == now->reason && before->options == now->options &&
           before->planned_start == now->planned_start &&
           before->planned_nodes == now->planned_nodes;
}

static bool visit_line(char *line, void *context)
{
    struct queue *queue = context;
    struct records *records = queue->series->records;
    if (*line == 'o' && g_str_has_prefix(line, "options ")) {
        text_id options = texts_add(records->texts, line + strlen("options "));
        g_array_append_val(queue->options, options);
        return true;
    }
    enum { ID, PRIORITY, REASON, OPTIONS, START, NUMBERS };
    uint32_t number[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        if (!snapshot_series_number(&line, &number[i]))
            return false;
    if (number[OPTIONS] >= queue->options->len)
        return false;
    struct job_sighting now = {.period = queue->period,
                               .planned_start = number[START],
                               .job_id = number[ID],
                               .priority = number[PRIORITY],
                               .reason = (uint16_t)number[REASON],
                               .planned_nodes = texts_add(records->texts, line),
                               .options = g_array_index(queue->options, text_id, number[OPTIONS])};
    void *id = GUINT_TO_POINTER(now.job_id);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(queue->latest, id));
    struct job_sighting *before =
        place ? &g_array_index(records->sightings, struct job_sighting, place - 1) : NULL;
    if (before && continues(queue, before, &now)) {
        before->period.end = now.period.end;
        return true;
    }
    queue->allowance -= queue->takes_priorities && before && before->priority != now.priority;
    g_hash_table_insert(queue->latest, id,
                        GUINT_TO_POINTER(g_array_append_val(records->sightings, now)->len));
    return true;
}

bool snapshot_series_add_sightings(const struct snapshot_series *series, GError **error)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) options = ARRAY_NEW(text_id);
    struct queue queue = {.series = series, .latest = latest, .options = options};
    for (guint i = 0; i < series->count; i++) {
        queue.period = (struct period){series->entries[i].time, series->until[i]};
        queue.allowance += (double)PRIORITY_CHANGES / series->count;
        queue.takes_priorities = queue.allowance > 0;
        g_array_set_size(options, 0);
        if (!snapshot_series_visit(series, i, SNAPSHOT_QUEUE, visit_line, &queue, error))
            return false;
    }
    return true;
}
