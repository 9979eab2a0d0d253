#include "audit/infer/priority.h"

#include "audit/infer/policies.h"
#include "audit/infer/runs.h"
#include "audit/infer/sightings.h"

#include <math.h>

struct fair_share {
    GArray **samples; /* for each owner: struct timed, whose item is the weighted fair share */
    guint count;
};

static double size_factor(const struct site *site, const struct request *request)
{
    const struct priority_settings *settings = &site->cluster->priority;
    double cpus = (double)request->cpus / (double)MAX(1, site->total_cpus);
    double nodes = (double)request->min_nodes / MAX(1, site->total_nodes);
    double size = settings->small_relative_to_time
                      ? cpus / (request->time_limit < UNSET ? MAX(1, request->time_limit) : 1)
                      : (cpus + nodes) / 2;
    return CLAMP(settings->favor_small ? 1 - size : size, 0, 1);
}

static double tres_factor(const struct history *history, const struct site *site,
                          const struct bid *bid, const char *tres)
{
    const struct request *request = history_request(history, bid->request);
    enum resource resource = g_ascii_strcasecmp(tres, "cpu") == 0   ? RESOURCE_CPU
                             : g_ascii_strcasecmp(tres, "mem") == 0 ? RESOURCE_MEM
                                                                    : RESOURCE_GPU;
    double asked[RESOURCES] = {request->cpus, (double)request_memory(request, 0), request->gpus};
    double total = 0;
    if (resource == RESOURCE_GPU && g_ascii_strcasecmp(tres, "gres/gpu") != 0)
        return 0;
    BITSET_FOREACH (k, site->partitions[bid->partition].kinds, site->kind_count)
        total += (double)site->kinds[k].size[resource] * site->kinds[k].node_count;
    if (!site->cluster->priority.normalize_tres)
        return asked[resource];
    return total > 0 ? asked[resource] / total : 0;
}

static double scaled(double value, double top, bool normalize)
{
    return !normalize ? value : top > 0 ? value / top : 0;
}

double priority_of_request(const struct history *history, const struct site *site,
                           const struct bid *bid, int64_t time)
{
    const struct priority_settings *settings = &site->cluster->priority;
    const struct payer *payer = history_payer(history, bid->payer);
    double sum =
        settings->weight_job_size * size_factor(site, history_request(history, bid->request));
    if (settings->weight_qos)
        sum += settings->weight_qos *
               scaled(policy_number(history, payer->qos, POLICY_PRIORITY, time, 0), site->top.qos,
                      settings->normalize_qos);
    double own = 0;
    for (int at = payer->assoc; settings->weight_assoc && at != NONE && own == 0;
         at = history_owner(history, at)->parent)
        own = policy_number(history, at, POLICY_PRIORITY, time, 0);
    sum += settings->weight_assoc * scaled(own, site->top.assoc, settings->normalize_assoc);
    for (int i = 0; i < settings->tres_weight_count; i++)
        sum += settings->tres_weights[i].weight *
               tres_factor(history, site, bid, settings->tres_weights[i].tres);
    return settings->multifactor ? sum : 0;
}

double priority_of_partition(const struct site *site, int partition)
{
    const struct priority_settings *settings = &site->cluster->priority;
    const struct partition *config = site->partitions[partition].config;
    return settings->multifactor && config
               ? settings->weight_partition * scaled(config->priority_job_factor,
                                                     site->top.partition,
                                                     settings->normalize_partition)
               : 0;
}

static uint32_t ages_from(const struct site *site, const struct cohort *cohort)
{
    return site->cluster->priority.accrue_always ? cohort->submit : cohort->eligible;
}

static double weigh_age(const struct site *site, int64_t age)
{
    const struct priority_settings *settings = &site->cluster->priority;
    if (!settings->multifactor || age <= 0)
        return 0;
    return age >= settings->max_age ? settings->weight_age
                                    : settings->weight_age * (double)age / settings->max_age;
}

double priority_of_age(const struct site *site, const struct cohort *cohort, int64_t time)
{
    return weigh_age(site, time - ages_from(site, cohort));
}

/* The weighted fair share of an association is that of the sample nearest in time. `after` is the
 * first that is later. */
static struct share_memo nearest_sample(const GArray *samples, uint32_t after, int64_t time)
{
    int64_t next = timed_at(samples, after);
    int64_t halfway = after ? next - (next - timed_at(samples, after - 1) + 1) / 2 : NONE;
    return time <= halfway
               ? (struct share_memo){{time, halfway + 1}, timed_item(samples, after - 1), after}
               : (struct share_memo){{time, next}, timed_item(samples, after), after};
}

static double priority_of_fair_share(const struct history *history, int assoc, int64_t time)
{
    const GArray *samples = assoc == NONE ? NULL : history->fair_share->samples[assoc];
    return samples ? nearest_sample(samples, timed_after(samples, time), time).share : 0;
}

static double recall_fair_share(const struct history *history, struct share_memo *memos, int assoc,
                                int64_t time)
{
    if (!memos || assoc == NONE)
        return priority_of_fair_share(history, assoc, time);
    struct share_memo *memo = &memos[assoc];
    if (time >= memo->valid.start && time < memo->valid.end)
        return memo->share;
    const GArray *samples = history->fair_share->samples[assoc];
    if (!samples)
        return 0;
    uint32_t after =
        memo->valid.start && time > memo->valid.start ? memo->after : timed_after(samples, time);
    while (timed_at(samples, after) <= time)
        after++;
    *memo = nearest_sample(samples, after, time);
    return memo->share;
}

/* squeue shows the highest of a job's priorities in its partitions. */
static double seen_priority(const struct history *history, const struct site *site,
                            const struct cohort *cohort, const struct job_sighting *sighting,
                            int64_t time)
{
    double best_partition = 0;
    for (int i = 0; i < cohort->bid_count; i++)
        best_partition = fmax(
            best_partition, priority_of_partition(site, cohort_bids(history, cohort)[i].partition));
    int64_t seen = CLAMP(time, sighting->period.start, sighting->period.end);
    return sighting->priority - best_partition + priority_of_age(site, cohort, time) -
           priority_of_age(site, cohort, seen);
}

int64_t priority_moment(const struct history *history, const struct site *site, int64_t pass)
{
    int64_t calculated = pass - pass % MAX(1, site->cluster->priority.calc_period);
    int64_t look = history->sightings->len ? sightings_look_before(history, pass + 1) : NEVER;
    return look <= pass ? MAX(calculated, look) : calculated;
}

static uint32_t as_stored(double priority)
{
    return (uint32_t)CLAMP(priority + 1e-6, 1, UNSET);
}

struct priority_terms priority_terms(const struct history *history, const struct site *site,
                                     const struct cohort *cohort, const struct bid *bid)
{
    return (struct priority_terms){
        cohort->base_priority + priority_of_partition(site, bid->partition),
        ages_from(site, cohort), history_payer(history, bid->payer)->assoc};
}

uint32_t priority_estimate(const struct history *history, const struct site *site,
                           const struct priority_terms *terms, int64_t time,
                           struct share_memo *memos)
{
    int64_t middle = time + site->cluster->priority.calc_period / 2;
    return as_stored(terms->fixed + weigh_age(site, time - terms->ages_from) +
                     recall_fair_share(history, memos, terms->assoc, middle));
}

uint32_t priority_at(const struct history *history, const struct site *site,
                     const struct cohort *cohort, const struct bid *bid, int64_t time,
                     struct share_memo *memos)
{
    const struct job_sighting *sighting =
        cohort->sighted ? sightings_priority(sightings_of_cohort(history, cohort), time) : NULL;
    if (sighting)
        return as_stored(priority_of_partition(site, bid->partition) +
                         seen_priority(history, site, cohort, sighting, time));
    struct priority_terms terms = priority_terms(history, site, cohort, bid);
    return priority_estimate(history, site, &terms, time, memos);
}

static void find_tops(struct history *history)
{
    ARRAY_FOREACH (struct site, site, history->sites) {
        for (guint i = 0; i < history->policies->owners->len; i++) {
            const struct owner *owner = history_owner(history, (int)i);
            double *top = owner->kind == OWNER_QOS ? &site->top.qos : &site->top.assoc;
            double priority = policy_number(history, (int)i, POLICY_PRIORITY,
                                            MAX(site->since, history->window.start), 0);
            *top = fmax(*top, priority < UNSET ? priority : 0);
        }
    }
}

/* An array task's row is written as it splits off, usually to start; any other at submission. */
static int64_t written_at(const struct job_record *job)
{
    return job->array_job_id && job->job_id != job->array_job_id && job_ran(job) ? job->start
                                                                                 : job->submit;
}

static double stored_less_age(const struct history *history, const struct job_record *job,
                              const struct cohort *cohort, int partition)
{
    const struct site *site = history_site_at(history, written_at(job));
    return job->priority - priority_of_age(site, cohort, written_at(job)) -
           priority_of_partition(site, partition);
}

static void add_sample(struct history *history, uint32_t number, const struct cohort *cohort,
                       const struct bid *bid)
{
    const struct job_record *job = records_job(history->records, number);
    int64_t time = written_at(job);
    const struct site *site = history_site_at(history, time);
    double weight =
        site->cluster->priority.multifactor ? site->cluster->priority.weight_fairshare : 0;
    int assoc = history_payer(history, bid->payer)->assoc;
    if (weight == 0 || assoc == NONE || !job->priority)
        return;
    GArray **samples = &history->fair_share->samples[assoc];
    int64_t period = MAX(1, site->cluster->priority.calc_period / 4);
    if (*samples && timed_at(*samples, (*samples)->len - 1) / period == time / period)
        return;
    double share = stored_less_age(history, job, cohort, bid->partition) -
                   priority_of_request(history, site, bid, time);
    /* Outside this range the priority was set by hand, or by --nice. */
    if (share < -2 || share > weight + 2)
        return;
    if (!*samples)
        *samples = ARRAY_NEW(struct timed);
    timed_add(*samples, time, (uint32_t)CLAMP(share, 0, UNSET));
}

static void collect_samples(struct history *history)
{
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        runs_fetch_starts(history, i);
        const struct run *run = history_run(history, i);
        const struct job_record *job = records_job(history->records, run->job);
        struct cohort alone = {.submit = job->submit, .eligible = job->eligible};
        add_sample(history, run->job, &alone,
                   &(struct bid){history->request_of[run->job], run->payer, run->partition, false});
    }
    ARRAY_FOREACH (const struct cohort, cohort, history->cohorts)
        if (!cohort->started)
            add_sample(history, history_member(history, cohort->first_member)->job, cohort,
                       cohort_bids(history, cohort));
    for (guint i = 0; i < history->fair_share->count; i++)
        if (history->fair_share->samples[i])
            timed_sort(history->fair_share->samples[i]);
}

static void set_base(const struct history *history, struct cohort *cohort)
{
    const struct job_record *job = cohort_job(history, cohort);
    const struct bid *bid = cohort_bids(history, cohort);
    int assoc = history_payer(history, bid->payer)->assoc;
    /* A job that was submitted held has no priority on record. */
    if (!job->priority)
        cohort->base_priority =
            priority_of_request(history, history_site_at(history, job->submit), bid, job->submit);
    else
        cohort->base_priority =
            stored_less_age(history, job, cohort, job_ran(job) ? cohort->label : bid->partition) -
            priority_of_fair_share(history, assoc, written_at(job));
}

void priority_build(struct history *history)
{
    struct fair_share *fair_share = history->fair_share = g_new(struct fair_share, 1);
    fair_share->count = history->policies->owners->len;
    fair_share->samples = g_new0(GArray *, fair_share->count);
    find_tops(history);
    collect_samples(history);
    ARRAY_FOREACH (struct cohort, cohort, history->cohorts)
        set_base(history, cohort);
}

void fair_share_destroy(struct fair_share *fair_share)
{
    if (!fair_share)
        return;
    for (guint i = 0; i < fair_share->count; i++)
        g_clear_pointer(&fair_share->samples[i], g_array_unref);
    g_free(fair_share->samples);
    g_free(fair_share);
}
