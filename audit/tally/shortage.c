#include "audit/tally/shortage.h"

#include "audit/replay/domain.h"
#include "audit/tally/summary.h"
#include "audit/tally/topics.h"

#include <math.h>
#include <string.h>

struct survey {
    const struct history *history;
    const struct recap *recap;
    struct domains domains;
    struct keyed by_bid;   /* uint32_t: the number in `by_reach` */
    struct keyed by_reach; /* struct shortage, by one byte for each group: whether it would do */
    GArray *rows;
    int *type_row; /* for each group, or NONE */
};

const char *want_name(int want)
{
    static const char *const names[] = {"gres", "fragmentation", "nodes_down"};
    return want < RESOURCES ? resource_name(want) : names[want - RESOURCES];
}

static int want_of(unsigned detail, const struct request *request)
{
    switch (detail) {
    case DETAIL_CPU:
        return RESOURCE_CPU;
    case DETAIL_MEM:
        return RESOURCE_MEM;
    case DETAIL_GRES:
        return request->gpus ? RESOURCE_GPU : WANT_OTHER_GRES;
    default:
        return detail == DETAIL_NODES_DOWN ? WANT_NODES_UP : WANT_ONE_PIECE;
    }
}

static bool could_hold(const struct history *history, const struct kind *kind,
                       const struct request *request)
{
    for (const struct gres_ask *ask = request->gres;
         ask < request->gres + MAX_GRES_ASKS && ask->count; ask++)
        if (node_gres_count(kind->hardware, history_word(history, ask->name),
                            history_word(history, ask->type)) <
            (ask->form == GRES_PER_JOB ? 1 : ask->count))
            return false;
    int64_t memory = request->memory_form == MEMORY_PER_CPU
                         ? (int64_t)request->memory * request->min_cpus
                         : request->memory;
    return kind->size[RESOURCE_CPU] >= request->min_cpus && kind->size[RESOURCE_MEM] >= memory;
}

static void mark_reach(struct survey *survey, const struct bid *bid, char *reach)
{
    const struct site *site = survey->domains.site;
    const struct request *request = history_request(survey->history, bid->request);
    if (!site->partitions[bid->partition].config)
        return;
    const struct domain *domain = domains_get(&survey->domains, request, bid->partition);
    BITSET_FOREACH (k, domain->kinds, site->kind_count)
        if (could_hold(survey->history, &site->kinds[k], request))
            reach[site->kinds[k].group] = 1;
}

/* A number in survey.by_reach. */
static uint32_t find_reach(struct survey *survey, const struct cohort *cohort)
{
    const struct bid *bids = cohort_bids(survey->history, cohort);
    uint32_t key[] = {bids->request, cohort->label};
    bool added = false;
    uint32_t number = keyed_number(&survey->by_bid, key, sizeof key, &added);
    uint32_t *known = KEYED_VALUE(&survey->by_bid, uint32_t, number);
    if (added) {
        g_autofree char *reach = g_malloc0(survey->recap->groups->len);
        for (const struct bid *bid = bids; bid < bids + cohort->bid_count; bid++)
            mark_reach(survey, bid, reach);
        *known = keyed_number(&survey->by_reach, reach, survey->recap->groups->len, NULL);
    }
    return *known;
}

static void add_share(struct survey *survey, const struct share_of_wait *share)
{
    const struct history *history = survey->history;
    const struct cohort *cohort = history_cohort(history, share->cohort);
    uint32_t reach = find_reach(survey, cohort);
    struct shortage *sums = KEYED_VALUE(&survey->by_reach, struct shortage, reach);
    int want = want_of(share->ruling.detail,
                       history_request(history, cohort_bids(history, cohort)->request));
    share_add_to(history, share, &sums->of[want].waited);
    headcount_add(&sums->of[want].who, cohort_job(history, cohort)->user,
                  share_jobs(history, share));
}

static void add_part(struct shortage *row, const struct shortage *sums, double part)
{
    for (int want = 0; want < WANTS && part > 0; want++) {
        const struct waited *all = &sums->of[want].waited;
        waited_add(&row->of[want].waited,
                   &(struct waited){(uint64_t)round((double)all->seconds * part),
                                    (uint64_t)round((double)all->cpu_seconds * part),
                                    (uint64_t)round((double)all->gpu_seconds * part)});
        headcount_merge(&row->of[want].who, &sums->of[want].who);
    }
}

/* The part of a job's waiting that falls to each group. */
static void weigh_groups(const struct survey *survey, uint32_t reach_number, double *parts)
{
    const GArray *groups = survey->recap->groups;
    const char *reach = texts_get(survey->by_reach.keys, reach_number + 1);
    double total = 0;
    for (guint g = 0; g < groups->len; g++) {
        int64_t cpus = g_array_index(groups, struct recap_group, g).size[RESOURCE_CPU];
        parts[g] = reach[g] ? (double)MAX(cpus, 1) : 0;
        total += parts[g];
    }
    for (guint g = 0; g < groups->len && total > 0; g++)
        parts[g] /= total;
}

static void divide(struct survey *survey, uint32_t reach)
{
    g_autofree double *parts = g_new0(double, survey->rows->len);
    weigh_groups(survey, reach, parts);
    for (guint g = 0; g < survey->recap->groups->len; g++)
        if (survey->type_row[g] != NONE)
            parts[survey->type_row[g]] += parts[g];
    for (guint i = 0; i < survey->rows->len; i++)
        add_part(&g_array_index(survey->rows, struct shortage, i),
                 KEYED_VALUE(&survey->by_reach, struct shortage, reach), parts[i]);
}

static void date_topics(struct survey *survey, const GArray *topics, GArray *hours)
{
    const struct history *history = survey->history;
    guint groups = survey->recap->groups->len;
    int64_t first_hour = tally_hour(history, history->window.start);
    g_autofree double *parts = g_new0(double, groups);
    g_array_set_size(hours, (guint)tally_hour_count(history) * groups * RESOURCES);
    ARRAY_FOREACH (const struct topic_hour, topic, topics) {
        const struct cohort *cohort = history_cohort(history, topic->cohort);
        int want = want_of(topic->ruling.detail,
                           history_request(history, cohort_bids(history, cohort)->request));
        if (!ruling_lacks_one_resource(&topic->ruling) || want == WANT_OTHER_GRES)
            continue;
        int64_t *sums =
            &g_array_index(hours, int64_t, (topic->hour - first_hour) / HOUR * groups * RESOURCES);
        weigh_groups(survey, find_reach(survey, cohort), parts);
        for (guint g = 0; g < groups; g++)
            sums[g * RESOURCES + (guint)want] +=
                llround((double)topic->waited.cpu_seconds * parts[g]);
    }
}

static void add_rows(struct survey *survey)
{
    const GArray *groups = survey->recap->groups;
    g_array_set_size(survey->rows, groups->len);
    for (guint g = 0; g < groups->len; g++) {
        const struct recap_group *group = &g_array_index(groups, struct recap_group, g);
        guint row = groups->len;
        g_array_index(survey->rows, struct shortage, g) =
            (struct shortage){.group = group->name, .gpu_type = group->gpu_type};
        survey->type_row[g] = NONE;
        if (!*group->gpu_type)
            continue;
        while (row < survey->rows->len &&
               !g_str_equal(g_array_index(survey->rows, struct shortage, row).gpu_type,
                            group->gpu_type))
            row++;
        if (row == survey->rows->len)
            *ARRAY_APPEND(survey->rows, struct shortage) =
                (struct shortage){.group = "", .gpu_type = group->gpu_type};
        survey->type_row[g] = (int)row;
    }
}

struct hour_sum {
    int64_t allocated, in_service;
};

static void close_hour(struct survey *survey, struct hour_sum (*sums)[RESOURCES], int64_t hour)
{
    struct period window = survey->history->window;
    for (guint i = 0; i < survey->rows->len; i++)
        for (int r = 0; r < RESOURCES; r++)
            if (sums[i][r].allocated &&
                (double)sums[i][r].allocated >= 0.9 * (double)sums[i][r].in_service)
                g_array_index(survey->rows, struct shortage, i).full_seconds[r] +=
                    MIN(hour + HOUR, window.end) - MAX(hour, window.start);
    memset(sums, 0, survey->rows->len * sizeof *sums);
}

static void count_full_hours(struct survey *survey, const GArray *capacity)
{
    struct hour_sum(*sums)[RESOURCES] = g_malloc0_n(survey->rows->len, sizeof *sums);
    ARRAY_FOREACH (const struct capacity_hour, hour, capacity) {
        int rows[] = {hour->group, survey->type_row[hour->group]};
        for (size_t i = 0; i < G_N_ELEMENTS(rows) && rows[i] != NONE; i++) {
            struct hour_sum *sum = &sums[rows[i]][hour->resource];
            sum->allocated += hour->class_number == CLASS_ALLOCATED ? hour->seconds : 0;
            sum->in_service += hour->class_number != CLASS_DOWN ? hour->seconds : 0;
        }
        if (hour + 1 == hour_end || hour[1].hour != hour->hour)
            close_hour(survey, sums, hour->hour);
    }
    g_free(sums);
}

static void name_scarcest(const GArray *rows, struct recap *recap)
{
    uint64_t most = 0;
    for (guint g = 0; g < recap->groups->len; g++) {
        struct recap_group *group = &g_array_index(recap->groups, struct recap_group, g);
        for (int r = 0; r < RESOURCES; r++) {
            group->short_of[r] = g_array_index(rows, struct shortage, g).of[r].waited.cpu_seconds;
            if (group->short_of[r] <= most)
                continue;
            most = group->short_of[r];
            recap->scarce_resource = resource_name(r);
            recap->scarce_group = group->name;
        }
    }
}

static void finish_counts(GArray *rows)
{
    ARRAY_FOREACH (struct shortage, row, rows)
        for (int want = 0; want < WANTS; want++)
            headcount_finish(&row->of[want].who);
}

GArray *shortages_of(const struct tally *tally, struct recap *recap, GArray *hours)
{
    const struct history *history = tally->history;
    struct survey survey = {.history = history, .recap = recap, .rows = ARRAY_NEW(struct shortage)};
    if (!recap->groups->len)
        return survey.rows;
    survey.type_row = g_new(int, recap->groups->len);
    domains_init(&survey.domains, history, history_site_at(history, history->window.end - 1));
    keyed_init(&survey.by_bid, sizeof(uint32_t));
    keyed_init(&survey.by_reach, sizeof(struct shortage));
    add_rows(&survey);
    ARRAY_FOREACH (const struct share_of_wait, share, tally->shares)
        if (share->ruling.cause == CAUSE_RESOURCES && share->seconds)
            add_share(&survey, share);
    for (uint32_t i = 0; i < keyed_count(&survey.by_reach); i++)
        divide(&survey, i);
    date_topics(&survey, tally->topics, hours);
    count_full_hours(&survey, tally->capacity);
    name_scarcest(survey.rows, recap);
    finish_counts(survey.by_reach.values);
    finish_counts(survey.rows);
    keyed_clear(&survey.by_reach);
    keyed_clear(&survey.by_bid);
    domains_clear(&survey.domains);
    g_free(survey.type_row);
    return survey.rows;
}
