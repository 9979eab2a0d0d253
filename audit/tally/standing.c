#include "audit/tally/standing.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool of_gpus;
    int32_t most;
} sizes[] = {
    {"1 CPU", false, 1},
    {"2-8 CPUs", false, 8},
    {"9-64 CPUs", false, 64},
    {"65-512 CPUs", false, 512},
    {"over 512 CPUs", false, INT32_MAX},
    {"1 GPU", true, 1},
    {"2-4 GPUs", true, 4},
    {"over 4 GPUs", true, INT32_MAX},
};

/* Jobs of one row of the records. */
struct wait {
    uint32_t job, tasks;
    int partition;
};

void standings_init(struct standings *standings)
{
    for (int g = 0; g < GROUPINGS; g++) {
        standings->rows[g] = ARRAY_NEW(struct standing_row);
        standings->places[g] = g_hash_table_new(g_str_hash, g_str_equal);
    }
}

void standings_clear(struct standings *standings)
{
    for (int g = 0; g < GROUPINGS; g++) {
        ARRAY_FOREACH (struct standing_row, row, standings->rows[g])
            g_free(row->name);
        g_array_unref(standings->rows[g]);
        g_hash_table_unref(standings->places[g]);
    }
}

static guint place_of(struct standings *standings, enum grouping grouping, const char *name,
                      int rank)
{
    guint one_based = GPOINTER_TO_UINT(g_hash_table_lookup(standings->places[grouping], name));
    if (one_based)
        return one_based - 1;
    struct standing_row row = {.name = g_strdup(name), .rank = rank};
    for (int s = 0; s < SCENARIOS; s++)
        row.in[s].cpu_use = row.in[s].gpu_use = NONE;
    one_based = g_array_append_val(standings->rows[grouping], row)->len;
    g_hash_table_insert(standings->places[grouping], row.name, GUINT_TO_POINTER(one_based));
    return one_based - 1;
}

static guint place_of_wait(struct standings *standings, enum grouping grouping,
                           const struct history *history, const struct wait *wait)
{
    const struct request *request = history_request(history, history->request_of[wait->job]);
    int size = 0;
    switch (grouping) {
    case GROUPING_PARTITION:
        return place_of(standings, grouping, history_partition_name(history, wait->partition), 0);
    case GROUPING_ACCOUNT:
        return place_of(
            standings, grouping,
            records_text(history->records, records_job(history->records, wait->job)->account), 0);
    case GROUPING_SIZE:
        while (sizes[size].of_gpus != (request->gpus > 0) ||
               sizes[size].most < (request->gpus ? request->gpus : request->cpus))
            size++;
        return place_of(standings, grouping, sizes[size].name, size);
    default:
        return 0;
    }
}

static struct standing *standing_at(const struct standings *standings, enum grouping grouping,
                                    guint place, enum scenario scenario)
{
    return &g_array_index(standings->rows[grouping], struct standing_row, place).in[scenario];
}

/* Returns their lengths (struct timed, whose item is the wait), shortest first. */
static GArray *list_waits(const struct history *history, GArray *waits)
{
    struct period window = history->window;
    GArray *lengths = ARRAY_NEW(struct timed);
    ARRAY_FOREACH (const struct cohort, cohort, history->cohorts) {
        int64_t from = MAX(cohort->eligible, window.start);
        for (uint32_t m = 0; m < cohort->member_count && from < window.end; m++) {
            const struct member *member = history_member(history, cohort->first_member + m);
            struct wait wait = {member->job, member->tasks, cohort->label};
            if (member->leave < from)
                continue;
            timed_add(lengths, MIN(member->leave, window.end) - from, waits->len);
            g_array_append_val(waits, wait);
        }
    }
    /* A job that started as it was submitted, or as the window began, is in no cohort. */
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        const struct job_record *job = records_job(history->records, run->job);
        struct wait wait = {run->job, 1, run->partition};
        if (job->start < window.start || job->start > MAX(job->submit, window.start) ||
            job->start >= window.end)
            continue;
        timed_add(lengths, 0, waits->len);
        g_array_append_val(waits, wait);
    }
    timed_sort(lengths);
    return lengths;
}

static void add_waits(struct standings *standings, enum scenario scenario, enum grouping grouping,
                      const struct history *history, const GArray *waits, const GArray *lengths)
{
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    g_autofree guint *places = g_new(guint, waits->len);
    ARRAY_FOREACH (const struct timed, length, lengths) {
        const struct wait *wait = &g_array_index(waits, struct wait, length->item);
        guint place = places[length->item] = place_of_wait(standings, grouping, history, wait);
        struct standing *standing = standing_at(standings, grouping, place, scenario);
        text_id user = records_job(history->records, wait->job)->user;
        standing->jobs += wait->tasks;
        standing->wait_seconds += (uint64_t)length->time * wait->tasks;
        standing->users += g_hash_table_add(users, GSIZE_TO_POINTER((gsize)place << 32 | user));
    }
    g_autofree uint64_t *shorter = g_new0(uint64_t, standings->rows[grouping]->len);
    ARRAY_FOREACH (const struct timed, length, lengths) {
        guint place = places[length->item];
        struct standing *standing = standing_at(standings, grouping, place, scenario);
        if (shorter[place] * 100 < standing->jobs * 50)
            standing->p50 = length->time;
        if (shorter[place] * 100 < standing->jobs * 90)
            standing->p90 = length->time;
        shorter[place] += g_array_index(waits, struct wait, length->item).tasks;
    }
}

/* What one node had and what was allocated of it, in resource-seconds. */
struct node_use {
    double absent, cpus, gpus;
};

static struct node_use *measure_nodes(const struct history *history)
{
    struct node_use *uses = g_new0(struct node_use, history_node_count(history));
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        double seconds = (double)period_overlap(history->window, run->start, run->end);
        for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
            const struct piece *piece = history_piece(history, p);
            for (int n = 0; n < piece->node_count; n++) {
                uses[piece->first_node + n].cpus += seconds * piece->cpus;
                uses[piece->first_node + n].gpus += seconds * piece->gpus;
            }
        }
    }
    ARRAY_FOREACH (const struct outage, outage, history->outages)
        if (outage->status >= NODE_FUTURE)
            uses[outage->node].absent +=
                (double)period_overlap(history->window, outage->period.start, outage->period.end);
    return uses;
}

/* `kinds` is NULL for every node. */
static void set_use(struct standing *standing, const struct history *history,
                    const struct site *site, const struct node_use *uses, const uint64_t *kinds)
{
    struct node_use used = {0};
    struct node_use had = {0};
    for (int node = 0; node < history_node_count(history); node++) {
        int kind = site->kind_of[node];
        double present = (double)period_overlap(history->window, 0, NEVER) - uses[node].absent;
        if (kind == NONE || present <= 0 || (kinds && !bitset_has(kinds, kind)))
            continue;
        used.cpus += uses[node].cpus;
        used.gpus += uses[node].gpus;
        had.cpus += present * site->kinds[kind].size[RESOURCE_CPU];
        had.gpus += present * site->kinds[kind].size[RESOURCE_GPU];
    }
    standing->cpu_use = had.cpus > 0 ? used.cpus / had.cpus : NONE;
    standing->gpu_use = had.gpus > 0 ? used.gpus / had.gpus : NONE;
}

void standings_add(struct standings *standings, enum scenario scenario,
                   const struct history *history)
{
    const struct site *site = history_site_at(history, history->window.end - 1);
    g_autoptr(GArray) waits = ARRAY_NEW(struct wait);
    g_autoptr(GArray) lengths = list_waits(history, waits);
    g_autofree struct node_use *uses = measure_nodes(history);
    set_use(
        standing_at(standings, GROUPING_ALL, place_of(standings, GROUPING_ALL, "all", 0), scenario),
        history, site, uses, NULL);
    for (int p = 0; p < (int)keyed_count(&history->partitions); p++) {
        if (!site->partitions[p].config)
            continue;
        guint place =
            place_of(standings, GROUPING_PARTITION, history_partition_name(history, p), 0);
        set_use(standing_at(standings, GROUPING_PARTITION, place, scenario), history, site, uses,
                site->partitions[p].kinds);
    }
    for (int grouping = 0; grouping < GROUPINGS; grouping++)
        add_waits(standings, scenario, grouping, history, waits, lengths);
}

static int by_rank(const void *a, const void *b)
{
    const struct standing_row *x = a;
    const struct standing_row *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : strcmp(x->name, y->name);
}

/* Those that gain most come first, and those that lose most, last. */
static int by_effect(const void *a, const void *b)
{
    int order = COMPARE(standing_effect(a), standing_effect(b));
    return order ? order : by_rank(a, b);
}

void standings_sort(struct standings *standings)
{
    for (int g = 0; g < GROUPINGS; g++)
        g_array_sort(standings->rows[g], g == GROUPING_ACCOUNT ? by_effect : by_rank);
}

static int64_t step_to(const struct standing_row *row, enum scenario scenario)
{
    return (int64_t)row->in[scenario].wait_seconds - (int64_t)row->in[scenario - 1].wait_seconds;
}

static int64_t model_error(const struct standing_row *row)
{
    return step_to(row, SCENARIO_BASELINE);
}

int64_t standing_effect(const struct standing_row *row)
{
    return step_to(row, SCENARIO_CHANGED);
}

bool standing_is_doubtful(const struct standing_row *row)
{
    return standing_effect(row) && llabs(standing_effect(row)) <= llabs(model_error(row));
}

const char *scenario_name(enum scenario scenario)
{
    return (const char *const[]){"recorded", "baseline", "changed"}[scenario];
}

const char *grouping_name(enum grouping grouping)
{
    return (const char *const[]){"all", "partition", "account", "size"}[grouping];
}
