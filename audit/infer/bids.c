#include "audit/infer/bids.h"

#include "audit/infer/options.h"
#include "audit/infer/policies.h"
#include "audit/infer/request_reading.h"
#include "audit/infer/sightings.h"
#include "audit/model/slurm_text.h"

#include <string.h>

enum { MAX_PARTITIONS_OF_JOB = 256 };

struct bid_list {
    uint32_t first;
    uint16_t count;
    bool edited;
    bool datable; /* squeue shows all that the edit changed */
};

/* What a row and its options say, which is all that its difference depends on. */
struct row_key {
    uint32_t request, partition, submit_options, script_options, seen_options, qos_id;
};

void bid_maker_init(struct bid_maker *maker, struct history *history)
{
    *maker = (struct bid_maker){.history = history};
    keyed_init(&maker->known, sizeof(struct bid_list));
    keyed_init(&maker->rewrites, sizeof(bool));
}

void bid_maker_clear(struct bid_maker *maker)
{
    keyed_clear(&maker->known);
    keyed_clear(&maker->rewrites);
}

static struct row_key row_key(const struct history *history, uint32_t number)
{
    const struct job_record *job = records_job(history->records, number);
    return (struct row_key){
        history->request_of[number],     job->partition, job->submit_options, job->script_options,
        sightings_options(history, job), job->qos_id};
}

/* A job that started at once with the same difference shows that a job_submit plugin makes it. */
static bool is_rewrite(struct bid_maker *maker, uint32_t number)
{
    const struct records *records = maker->history->records;
    for (uint32_t j = 0; j < records->jobs->len && !maker->rewrites_found; j++) {
        const struct job_record *job = records_job(records, j);
        struct row_key key = row_key(maker->history, j);
        if (job_ran(job) && job->start <= job->submit + CLOCK_SLACK)
            keyed_number(&maker->rewrites, &key, sizeof key, NULL);
    }
    maker->rewrites_found = true;
    struct row_key key = row_key(maker->history, number);
    return keyed_find(&maker->rewrites, &key, sizeof key) != NONE;
}

static void add_bids(struct history *history, const struct job_record *job, const char *partitions,
                     struct bid bid, int qos, bool known_only)
{
    const struct site *site = history_site_at(history, MAX(job->submit, history->window.start));
    g_auto(GStrv) names = g_strsplit(partitions, ",", 0);
    if (g_strv_length(names) > MAX_PARTITIONS_OF_JOB) {
        /* It might have got further in one of the rest. */
        struct request request = *history_request(history, bid.request);
        request.estimated = true;
        bid.request = request_intern(history, &request);
    }
    for (int i = 0; i < MAX_PARTITIONS_OF_JOB && names[i]; i++) {
        int partition = history_find_partition(history, names[i]);
        if (partition == NONE || (known_only && !site->partitions[partition].config))
            continue;
        bid.partition = (uint16_t)partition;
        bid.payer = policies_add_payer(history, job, site->partitions[partition].config, qos);
        g_array_append_val(history->bids, bid);
    }
}

static bool list_has(const char *list, const char *name)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    return g_strv_contains((const char *const *)names, name);
}

/* Slurm sorts the list by PriorityTier. */
static bool same_names(const char *list, const char *other)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++)
        if (!list_has(other, *name))
            return false;
    return strlen(list) == strlen(other);
}

/* The memory of a job that takes a whole node's is that of its partition's first node. */
static int64_t whole_node_memory(const struct site *site, const struct partition *partition)
{
    return partition && partition->node_count ? site->cluster->nodes[partition->nodes[0]].memory
                                              : 0;
}

static const struct partition *default_partition(const struct cluster *cluster)
{
    for (int p = 0; p < cluster->partition_count; p++)
        if (cluster->partitions[p].is_default)
            return &cluster->partitions[p];
    return NULL;
}

/* Where a job with no partition on record was sent. Unless its script is stored, only the memory in
 * tres_req, which a move leaves as it was, shows that this was the default partition. */
static const char *untyped_partition(const struct history *history, uint32_t number,
                                     const char *stored)
{
    const struct job_record *job = records_job(history->records, number);
    const struct request *request = history_request(history, history->request_of[number]);
    const struct site *site = history_site_at(history, job->submit);
    const struct partition *usual = default_partition(site->cluster);
    int own = history_find_partition(history, stored);
    if (!usual || own == NONE)
        return stored;
    int64_t memory =
        tres_count(records_text(history->records, job->tres_req), TRES_MEM) / request->min_nodes;
    bool left_behind = request->memory_form == MEMORY_WHOLE_NODE &&
                       memory == whole_node_memory(site, usual) &&
                       memory != whole_node_memory(site, site->partitions[own].config);
    return left_behind ? usual->name : stored;
}

static bool differs_only_visibly(const struct request *row, struct request submitted)
{
    submitted.time_limit = row->time_limit;
    submitted.constraint = row->constraint;
    return memcmp(row, &submitted, sizeof submitted) == 0;
}

static struct bid_list make_list(struct bid_maker *maker, uint32_t number)
{
    struct history *history = maker->history;
    const struct job_record *job = records_job(history->records, number);
    const struct job_options *options = options_of(history, job);
    const char *stored = records_text(history->records, job->partition);
    const char *typed =
        options->partition ? options->partition : untyped_partition(history, number, stored);
    struct bid bid = {.request = history->request_of[number]};
    struct bid_list list = {.first = history->bids->len};

    /* Once a job starts, its row keeps only the partition that won. */
    bool won = job_ran(job) && list_has(typed, stored);
    bool moved = !won && !same_names(typed, stored);
    add_bids(history, job, won ? typed : stored, bid, NONE, true);
    if (history->bids->len == list.first)
        add_bids(history, job, stored, bid, NONE, false);
    if (history->bids->len == list.first) {
        bid.partition = history_add_partition(history, stored);
        bid.payer = policies_add_payer(history, job, NULL, NONE);
        g_array_append_val(history->bids, bid);
    }

    struct request submitted = *history_request(history, bid.request);
    int qos = options->qos ? policies_find_qos(history, options->qos) : NONE;
    bool requalified = qos != NONE && history_owner(history, qos)->id != job->qos_id;
    if ((request_read_as_submitted(history, job, &submitted) || moved || requalified) &&
        !is_rewrite(maker, number)) {
        guint of_row = history->bids->len;
        add_bids(history, job, typed, (struct bid){request_intern(history, &submitted), 0, 0, true},
                 requalified ? qos : NONE, true);
        list.edited = history->bids->len > of_row;
        list.datable = differs_only_visibly(history_request(history, bid.request), submitted);
    }
    list.count = (uint16_t)(history->bids->len - list.first);
    return list;
}

static bool shows_row(const struct history *history, const struct job_options *seen,
                      uint32_t number)
{
    const struct job_record *job = records_job(history->records, number);
    const struct request *request = history_request(history, history->request_of[number]);
    const char *stored = records_text(history->records, job->partition);
    int qos = seen->qos ? policies_find_qos(history, seen->qos) : NONE;
    return seen->time_limit == request->time_limit &&
           g_str_equal(seen->constraint ? seen->constraint : "",
                       history_word(history, request->constraint)) &&
           seen->partition && same_names(seen->partition, stored) &&
           (qos == NONE || history_owner(history, qos)->id == job->qos_id);
}

static bool shows_submission(const struct job_options *seen, const struct job_options *submitted)
{
    return seen->time_limit == submitted->time_limit &&
           !g_strcmp0(seen->constraint, submitted->constraint) &&
           !g_strcmp0(seen->qos, submitted->qos) && seen->partition && submitted->partition &&
           same_names(seen->partition, submitted->partition);
}

/* The edit came after the last snapshot with the request as submitted, and before the first with
 * that of the row. */
static void date_edit(const struct history *history, uint32_t number, struct cohort *cohort)
{
    const struct job_options *submitted =
        options_of(history, records_job(history->records, number));
    struct sightings seen = sightings_of_cohort(history, cohort);
    uint32_t end = seen.count;
    for (; end && shows_row(history, options_seen(history, seen.items[end - 1]), number); end--)
        cohort->edited_by =
            (uint32_t)CLAMP(seen.items[end - 1]->period.start + CLOCK_SLACK, 1, cohort->edited_by);
    for (uint32_t i = 0;
         i < end && shows_submission(options_seen(history, seen.items[i]), submitted); i++)
        cohort->edited_after =
            (uint32_t)CLAMP(sighting_last_seen(history, seen.items[i]), 0, cohort->edited_by);
}

void bid_maker_fill(struct bid_maker *maker, uint32_t number, struct cohort *cohort)
{
    const struct history *history = maker->history;
    const struct job_record *job = records_job(history->records, number);
    struct {
        struct row_key row;
        uint32_t assoc_id, user, account, ran, site;
    } key = {row_key(history, number),
             job->assoc_id,
             job->user,
             job->account,
             job_ran(job),
             (uint32_t)history_site_at(history, job->submit)->since};
    bool added = false;
    uint32_t index = keyed_number(&maker->known, &key, sizeof key, &added);
    if (added)
        *KEYED_VALUE(&maker->known, struct bid_list, index) = make_list(maker, number);
    const struct bid_list *list = KEYED_VALUE(&maker->known, struct bid_list, index);
    cohort->first_bid = list->first;
    cohort->bid_count = list->count;
    if (list->edited)
        cohort->edited_by = job_ran(job) ? job->start : job->modified ? job->modified : UNLIMITED;
    if (list->edited && list->datable)
        date_edit(history, number, cohort);
}
