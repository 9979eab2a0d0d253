#include "audit/infer/reservations.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/policies.h"
#include "audit/infer/runs.h"
#include "audit/model/slurm_text.h"

static const struct reservation_record *own_record(const struct history *history,
                                                   const struct job_record *job)
{
    ARRAY_FOREACH (const struct reservation_record, record, history->records->reservations)
        if (record->id == job->reservation_id)
            return record;
    return NULL;
}

bool reservation_is_own(const struct history *history, const struct reservation *reservation,
                        const struct job_record *job)
{
    const struct reservation_record *own = job->reservation_id ? own_record(history, job) : NULL;
    return own && (own->id == reservation->record->id || own->name == reservation->record->name);
}

/* Permission for an account extends to everything below it. */
static bool admits(const struct history *history, const struct reservation *reservation,
                   const struct job_record *job)
{
    const char *list = records_text(history->records, reservation->record->assocs);
    int owner = policies_find_owner(history->policies, OWNER_ASSOC, job->assoc_id);
    for (; owner != NONE; owner = history_owner(history, owner)->parent) {
        uint32_t first = 0;
        uint32_t last = 0;
        uint32_t step = 0;
        for (const char *cursor = list; task_list_next(&cursor, &first, &last, &step);)
            if (first == history_owner(history, owner)->id)
                return true;
    }
    return false;
}

bool reservation_shuts_out(const struct history *history, const struct reservation *reservation,
                           const struct job_record *job)
{
    uint64_t flags = reservation->record->flags;
    const struct reservation_record *own = job->reservation_id ? own_record(history, job) : NULL;
    if (!own)
        return !(flags & RESERVATION_MAGNETIC && admits(history, reservation, job));
    /* Jobs in a MAINT reservation ignore all others; those in an OVERLAP one, all but MAINT. */
    return !reservation_is_own(history, reservation, job) && !(own->flags & RESERVATION_MAINT) &&
           !(own->flags & RESERVATION_OVERLAP && !(flags & RESERVATION_MAINT));
}

/* Which cores are reserved is not stored, only how many. */
static int32_t reserved_cpus_per_node(const struct history *history,
                                      const struct reservation *reservation)
{
    const struct site *site = history_site_at(history, reservation->period.start);
    int64_t cpus = tres_count(records_text(history->records, reservation->record->tres), TRES_CPU);
    g_autofree int *nodes = g_new(int, reservation->nodes->node_count);
    int64_t size = 0;
    node_list_expand(history, reservation->nodes, nodes);
    for (int i = 0; i < reservation->nodes->node_count; i++)
        if (site->kind_of[nodes[i]] != NONE)
            size += site->kinds[site->kind_of[nodes[i]]].size[RESOURCE_CPU];
    return cpus && cpus < size ? (int32_t)MAX(1, cpus / reservation->nodes->node_count) : 0;
}

static bool runs_on(const struct history *history, const struct run *run, const struct site *site,
                    const uint64_t *kinds)
{
    for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
        const struct piece *piece = history_piece(history, p);
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++)
            if (site->kind_of[node] != NONE && bitset_has(kinds, site->kind_of[node]))
                return true;
    }
    return false;
}

/* When it was made is not stored. It came after any outsider's start that it would have stopped. */
static int64_t earliest_existence(const struct history *history,
                                  const struct reservation *reservation, int64_t longest_run)
{
    const struct site *site = history_site_at(history, reservation->period.start);
    g_autofree uint64_t *kinds = bitset_new(site->kind_count);
    node_list_mark_kinds(history, site, reservation->nodes, kinds);
    uint32_t low = 0;
    BISECT(low, history_run_count(history),
           history_run(history, at)->start < reservation->period.start);
    while (low-- > 0 &&
           history_run(history, low)->start > reservation->period.start - longest_run) {
        const struct run *run = history_run(history, low);
        int64_t length =
            run_planned_length(history_request(history, history->request_of[run->job])->time_limit,
                               site->partitions[run->partition].config);
        if (MIN(run->due, run->start + length) > reservation->period.start + MINUTE &&
            runs_on(history, run, site, kinds) &&
            reservation_shuts_out(history, reservation, records_job(history->records, run->job)))
            return (int64_t)run->start + 1;
    }
    return 0;
}

static int by_start(const void *a, const void *b)
{
    const struct reservation *x = a;
    const struct reservation *y = b;
    return x->period.start != y->period.start ? COMPARE(x->period.start, y->period.start)
                                              : COMPARE(x->record->id, y->record->id);
}

void reservations_build(struct history *history)
{
    int64_t longest_run = 0;
    for (uint32_t i = 0; i < history_run_count(history); i++)
        longest_run = MAX(longest_run,
                          (int64_t)history_run(history, i)->due - history_run(history, i)->start);
    ARRAY_FOREACH (const struct reservation_record, record, history->records->reservations) {
        struct reservation reservation = {
            .period = {record->start, record->end ? record->end : NEVER},
            .record = record,
            .nodes = node_list_of_text(history, record->nodelist),
        };
        if (record->removed)
            reservation.period.end = MIN(reservation.period.end, record->removed);
        if (reservation.period.end <=
            MAX(record->removed ? 0 : reservation.period.start, history->window.start))
            continue;
        if (reservation.nodes)
            reservation.cpus_per_node = reserved_cpus_per_node(history, &reservation);
        if (record->created)
            reservation.known_from = record->created;
        else if (reservation.nodes && !reservation.cpus_per_node)
            reservation.known_from = earliest_existence(history, &reservation, longest_run);
        /* A change after the start closes the row and opens another. */
        ARRAY_FOREACH (const struct reservation_record, other, history->records->reservations)
            if (other->id == record->id && other->start < record->start)
                reservation.known_from = record->start;
        g_array_append_val(history->reservations, reservation);
    }
    g_array_sort(history->reservations, by_start);
}
