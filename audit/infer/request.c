#include "audit/infer/request.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/request_reading.h"
#include "audit/infer/sightings.h"
#include "audit/model/slurm_text.h"

#include <string.h>

/* All that a request is read from, so that equal rows are read once. */
struct profile_key {
    uint64_t mem_req, seen_options;
    text_id tres_req, tres_alloc, submit_options, script_options, constraints, licenses;
    text_id partition, user;
    uint32_t time_limit, cpus_req;
    uint16_t segment_size, flags;
    uint8_t exclusive, oversubscribe, whole_nodes, site;
};

struct profile {
    uint32_t request;
    uint32_t job; /* the first with this profile */
    enum tasks_source source;
};

/* What is known of the jobs that asked for some totals. */
struct habit {
    uint32_t spread; /* a request, + 1, whose tasks were placed freely */
    bool on_fixed_nodes;
    bool exclusive, shared;
};

int64_t request_memory(const struct request *request, int64_t node_memory)
{
    switch (request->memory_form) {
    case MEMORY_PER_CPU:
        return (int64_t)request->memory * request->cpus;
    case MEMORY_PER_GPU:
        return (int64_t)request->memory * request->gpus;
    case MEMORY_WHOLE_NODE:
        return node_memory * request->min_nodes;
    default:
        return (int64_t)request->memory * request->min_nodes;
    }
}

int64_t request_gres_total(const struct request *request, const struct gres_ask *ask)
{
    if (ask->form == GRES_PER_TASK)
        return (int64_t)ask->count * (request->cpus / request->cpus_per_task);
    return (int64_t)ask->count * (ask->form == GRES_PER_NODE ? request->min_nodes : 1);
}

uint32_t request_intern(struct history *history, const struct request *request)
{
    uint32_t number = keyed_number(&history->requests, request, sizeof *request, NULL);
    *KEYED_VALUE(&history->requests, struct request, number) = *request;
    return number;
}

static bool received_whole_nodes(const struct history *history, const struct site *site,
                                 const struct job_record *job, int64_t *cpus_of_text)
{
    const struct node_list *list = job_ran(job) ? node_list_of_text(history, job->nodelist) : NULL;
    if (!list)
        return false;
    if (!cpus_of_text[job->tres_alloc])
        cpus_of_text[job->tres_alloc] =
            tres_count(records_text(history->records, job->tres_alloc), TRES_CPU);
    int64_t left = cpus_of_text[job->tres_alloc];
    const struct node_range *ranges = node_list_ranges(history, list);
    for (uint32_t r = 0; r < list->range_count; r++) {
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++) {
            if (site->kind_of[node] == NONE || left <= 0)
                return false;
            left -= site->kinds[site->kind_of[node]].size[RESOURCE_CPU];
        }
    }
    return left == 0;
}

static void read_profiles(struct history *history, struct keyed *profiles)
{
    const struct records *records = history->records;
    g_autofree int64_t *cpus_of_text = g_new0(int64_t, texts_count(records->texts));
    struct profile_key previous = {0};
    for (uint32_t j = 0; j < records->jobs->len; j++) {
        const struct job_record *job = records_job(records, j);
        const struct site *site = history_site_at(history, job->submit);
        struct profile_key key = {
            job->mem_req,
            sightings_options(history, job),
            job->tres_req,
            job_ran(job) ? job->tres_alloc : 0,
            job->submit_options,
            job->script_options,
            job->constraints,
            job->licenses,
            job->partition,
            job->user,
            job->time_limit,
            job->cpus_req,
            job->segment_size,
            job->flags & JOB_MEM_FORM_UNKNOWN,
            job->exclusive,
            job->oversubscribe,
            received_whole_nodes(history, site, job, cpus_of_text),
            (uint8_t)(site - ARRAY_DATA(history->sites, struct site)),
        };
        bool added = false;
        /* The tasks of an array mostly follow one another. */
        history->request_of[j] = j && memcmp(&key, &previous, sizeof key) == 0
                                     ? history->request_of[j - 1]
                                     : keyed_number(profiles, &key, sizeof key, &added);
        previous = key;
        if (!added)
            continue;
        struct request request;
        enum tasks_source source = request_read(history, job, key.whole_nodes, &request);
        *KEYED_VALUE(profiles, struct profile, history->request_of[j]) =
            (struct profile){request_intern(history, &request), j, source};
    }
}

static struct habit *habit_of(struct keyed *habits, const struct job_record *job, bool own)
{
    uint64_t key[] = {job->mem_req, job->tres_req,
                      (uint64_t)job->constraints << 32 | job->partition,
                      own ? job->user + 1ULL : 0};
    uint32_t number = keyed_number(habits, key, sizeof key, NULL);
    return KEYED_VALUE(habits, struct habit, number);
}

static void learn_habit(struct habit *habit, const struct history *history,
                        const struct profile *profile)
{
    const struct request *request = history_request(history, profile->request);
    const struct job_record *job = records_job(history->records, profile->job);
    if (job_ran(job) || request->exclusive == EXCLUSIVE_NODE)
        *(request->exclusive == EXCLUSIVE_NODE ? &habit->exclusive : &habit->shared) = true;
    if (profile->source != TASKS_GIVEN)
        return;
    if (!request_is_flexible(request))
        habit->on_fixed_nodes = true;
    else if (!habit->spread || request->cpus_per_task > 1)
        habit->spread = profile->request + 1;
}

/* The user's own jobs count first, then everyone's. */
static void borrow(struct history *history, struct keyed *habits, struct profile *profile)
{
    const struct job_record *job = records_job(history->records, profile->job);
    struct habit own = *habit_of(habits, job, true);
    struct habit all = *habit_of(habits, job, false);
    const struct habit *layout = own.spread || own.on_fixed_nodes ? &own : &all;
    const struct habit *sharing = own.exclusive || own.shared ? &own : &all;
    struct request request = *history_request(history, profile->request);
    if (layout->spread && !layout->on_fixed_nodes) {
        const struct request *lender = history_request(history, layout->spread - 1);
        request.max_nodes = lender->max_nodes;
        request.min_cpus = lender->min_cpus;
        request.max_cpus = lender->max_cpus;
        request.cpus_per_task = lender->cpus_per_task;
        request.estimated = true;
    }
    if (!job_ran(job) && job->exclusive == EXCLUSIVE_UNKNOWN && request.exclusive == EXCLUSIVE_NO &&
        sharing->exclusive && !sightings_options(history, job)) {
        request.exclusive = sharing->shared ? EXCLUSIVE_NO : EXCLUSIVE_NODE;
        request.estimated = true;
    }
    profile->request = request_intern(history, &request);
}

void requests_build(struct history *history)
{
    struct keyed profiles;
    struct keyed habits;
    keyed_init(&profiles, sizeof(struct profile));
    keyed_init(&habits, sizeof(struct habit));
    history->request_of = g_new(uint32_t, history->records->jobs->len);
    read_profiles(history, &profiles);

    ARRAY_FOREACH (const struct profile, profile, profiles.values) {
        const struct job_record *job = records_job(history->records, profile->job);
        learn_habit(habit_of(&habits, job, true), history, profile);
        learn_habit(habit_of(&habits, job, false), history, profile);
    }
    /* A stored script leaves nothing unknown. */
    ARRAY_FOREACH (struct profile, profile, profiles.values)
        if (profile->source == TASKS_ASSUMED &&
            !records_job(history->records, profile->job)->script_options)
            borrow(history, &habits, profile);

    for (uint32_t j = 0; j < history->records->jobs->len; j++)
        history->request_of[j] =
            KEYED_VALUE(&profiles, struct profile, history->request_of[j])->request;
    keyed_clear(&profiles);
    keyed_clear(&habits);
}
