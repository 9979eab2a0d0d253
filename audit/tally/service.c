#include "audit/tally/service.h"

#include "audit/tally/summary.h"

#include <string.h>

struct class
{
    int64_t most;
    const char *name;
};

static const struct class sizes[SIZE_CLASSES] = {
    {1, "1 CPU"},         {8, "2-8 CPUs"},         {64, "9-64 CPUs"},
    {512, "65-512 CPUs"}, {4096, "513-4096 CPUs"}, {NEVER, "over 4096 CPUs"},
};

static const struct class limits[LIMIT_CLASSES] = {
    {60, "up to 1h"},   {360, "up to 6h"},      {1440, "up to 1d"},
    {4320, "up to 3d"}, {UNSET - 1, "over 3d"}, {NEVER, "none"},
};

static int32_t class_of(const struct class *classes, int64_t value)
{
    int32_t number = 0;
    while (value > classes[number].most)
        number++;
    return number;
}

const char *size_class_name(int size)
{
    return size == NONE ? "" : sizes[size].name;
}

const char *limit_class_name(int limit)
{
    return limit == NONE ? "" : limits[limit].name;
}

struct gathering {
    const struct tally *tally;
    struct roles roles;
    struct keyed finest, rows, by_role; /* struct service_row * */
};

static struct service_row *row_for(struct keyed *table, struct service_key key)
{
    uint32_t number = keyed_number(table, &key, sizeof key, NULL);
    struct service_row **row = KEYED_VALUE(table, struct service_row *, number);
    if (!*row) {
        *row = g_new0(struct service_row, 1);
        (*row)->key = key;
    }
    return *row;
}

static struct waits *find_waits(void *context, const struct job_wait *wait)
{
    const struct bid *bid = wait->bid;
    struct gathering *gathering = context;
    const struct request *request = history_request(gathering->tally->history, bid->request);
    struct service_key key = {role_of(&gathering->roles, bid->partition, bid->payer), wait->label,
                              class_of(sizes, request->cpus),
                              class_of(limits, request->time_limit)};
    return &row_for(&gathering->finest, key)->waits;
}

static struct service_row *role_row(struct gathering *gathering, int label, int partition,
                                    uint32_t payer)
{
    struct service_key key = {role_of(&gathering->roles, partition, payer), label, NONE, NONE};
    return row_for(&gathering->by_role, key);
}

static void add_causes(struct gathering *gathering)
{
    const struct history *history = gathering->tally->history;
    const struct cohort *previous = NULL;
    struct service_row *row = NULL;
    ARRAY_FOREACH (const struct share_of_wait, share, gathering->tally->shares) {
        const struct cohort *cohort = history_cohort(history, share->cohort);
        const struct bid *bid = cohort_bids(history, cohort);
        if (!row || cohort != previous)
            row = role_row(gathering, cohort->label, bid->partition, bid->payer);
        previous = cohort;
        share_add_to(history, share, &row->by_cause[share->ruling.cause]);
    }
}

static void add_preemptions(struct gathering *gathering)
{
    const struct history *history = gathering->tally->history;
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        const struct job_record *job = records_job(history->records, run->job);
        if (job->state != JOB_PREEMPTED || run->end < history->window.start ||
            run->end >= history->window.end || !run_shown(gathering->tally, run))
            continue;
        struct service_row *row = role_row(gathering, run->partition, run->partition, run->payer);
        headcount_add(&row->preempted, job->user, 1);
        row->lost_cpu_seconds += run_cpus(history, run) * (run->end - run->start);
    }
}

static void free_row(gpointer data)
{
    struct service_row *row = data;
    headcount_finish(&row->waits.who);
    headcount_finish(&row->preempted);
    g_free(row);
}

static void roll_up(struct gathering *gathering, const struct service_row *row)
{
    struct service_key key = row->key;
    for (unsigned all = 0; all < 8; all++) {
        struct service_key wider = {key.role == ROLE_OWNER ? ROLE_ORDINARY : key.role,
                                    all & 1 ? NONE : key.partition, all & 2 ? NONE : key.size,
                                    all & 4 ? NONE : key.limit};
        waits_merge(&row_for(&gathering->rows, wider)->waits, &row->waits);
    }
    key.size = key.limit = NONE;
    waits_merge(&row_for(&gathering->by_role, key)->waits, &row->waits);
}

static int by_key(const void *a, const void *b, void *history)
{
    const struct service_key *x = &(*(struct service_row *const *)a)->key;
    const struct service_key *y = &(*(struct service_row *const *)b)->key;
    if (x->partition != y->partition)
        return x->partition == NONE || y->partition == NONE
                   ? COMPARE(x->partition, y->partition)
                   : strcmp(history_partition_name(history, x->partition),
                            history_partition_name(history, y->partition));
    return x->role != y->role   ? COMPARE(x->role, y->role)
           : x->size != y->size ? COMPARE(x->size, y->size)
                                : COMPARE(x->limit, y->limit);
}

static GPtrArray *take_sorted(struct keyed *table, const struct history *history)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    for (uint32_t i = 0; i < keyed_count(table); i++)
        g_ptr_array_add(rows, *KEYED_VALUE(table, struct service_row *, i));
    g_ptr_array_sort_with_data(rows, by_key, (void *)history);
    keyed_clear(table);
    return rows;
}

void service_init(struct service *service, const struct tally *tally)
{
    struct gathering gathering = {.tally = tally};
    *service = (struct service){0};
    roles_init(&gathering.roles, tally->history);
    keyed_init(&gathering.finest, sizeof(struct service_row *));
    keyed_init(&gathering.rows, sizeof(struct service_row *));
    keyed_init(&gathering.by_role, sizeof(struct service_row *));
    waits_gather(tally, find_waits, &gathering);
    add_causes(&gathering);
    add_preemptions(&gathering);
    for (uint32_t i = 0; i < keyed_count(&gathering.finest); i++) {
        struct service_row *row = *KEYED_VALUE(&gathering.finest, struct service_row *, i);
        roll_up(&gathering, row);
        headcount_merge(&service->everyone, &row->waits.who);
        free_row(row);
    }
    headcount_finish(&service->everyone);
    service->rows = take_sorted(&gathering.rows, tally->history);
    service->by_role = take_sorted(&gathering.by_role, tally->history);
    keyed_clear(&gathering.finest);
    roles_clear(&gathering.roles);
}

void service_clear(struct service *service)
{
    g_ptr_array_unref(service->rows);
    g_ptr_array_unref(service->by_role);
}

/* Among service.rows; NULL if there are no such jobs. */
static const struct service_row *find_row(const struct service *service, struct service_key key)
{
    for (guint i = 0; i < service->rows->len; i++) {
        const struct service_row *row = service->rows->pdata[i];
        if (memcmp(&row->key, &key, sizeof key) == 0)
            return row;
    }
    return NULL;
}

void service_recap(const struct service *service, const struct history *history,
                   struct recap *recap)
{
    struct recap_partition *partition = NULL;
    struct service_key present = {0};
    for (guint i = 0; i < service->by_role->len; i++) {
        const struct service_row *row = service->by_role->pdata[i];
        struct service_key key = row->key;
        key.role = key.role == ROLE_OWNER ? ROLE_ORDINARY : key.role;
        if (!partition || memcmp(&key, &present, sizeof key) != 0) {
            const struct service_row *whole = find_row(service, key);
            partition = ARRAY_APPEND(recap->partitions, struct recap_partition);
            partition->name =
                recap_text(recap, "%s", history_partition_name(history, key.partition));
            partition->preemptible = key.role == ROLE_PREEMPTIBLE;
            partition->users = whole ? whole->waits.who.users : 0;
            present = key;
        }
        histogram_add(&partition->waits, &row->waits.lengths);
        for (int cause = 0; cause < CAUSES; cause++)
            waited_add(&partition->by_cause[cause], &row->by_cause[cause]);
    }
    recap->jobs = service->everyone.jobs;
    recap->users = service->everyone.users;
}
