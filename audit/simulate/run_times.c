#include "audit/simulate/run_times.h"

enum group { GROUP_ARRAY, GROUP_USER_AND_LIMIT, GROUP_USER, GROUP_ALL, GROUPS };

/* Fewer jobs than this say too little about a user. */
enum { FEWEST_JOBS = 3 };

struct use {
    uint64_t jobs, seconds, basis;
};

/* What a run time is a share of. Jobs without a time limit are compared only with one another. */
static uint64_t basis_of(const struct job_record *job)
{
    return job->time_limit < UNSET ? MIN((uint64_t)job->time_limit * MINUTE, YEAR) : HOUR;
}

static struct use *use_of(struct keyed *uses, const struct job_record *job, enum group group)
{
    uint32_t key[] = {group, job->time_limit >= UNSET, group == GROUP_ALL ? 0 : job->user,
                      group == GROUP_ARRAY            ? job->array_job_id
                      : group == GROUP_USER_AND_LIMIT ? job->time_limit
                                                      : 0};
    uint32_t number = keyed_number(uses, key, sizeof key, NULL);
    return KEYED_VALUE(uses, struct use, number);
}

static enum group first_group(const struct job_record *job)
{
    return job->array_job_id ? GROUP_ARRAY : GROUP_USER_AND_LIMIT;
}

static uint32_t estimate(struct keyed *uses, const struct job_record *job)
{
    for (enum group group = first_group(job); group < GROUPS; group++) {
        const struct use *use = use_of(uses, job, group);
        if (use->jobs >= (group == GROUP_ARRAY || group == GROUP_ALL ? 1 : FEWEST_JOBS)) {
            double share = (double)use->seconds / (double)use->basis;
            share = MIN(share, job->time_limit < UNSET ? 1 : YEAR / HOUR);
            return (uint32_t)(share * (double)basis_of(job) + 0.5);
        }
    }
    return (uint32_t)basis_of(job);
}

void run_times_estimate(struct workload *workload, const bool *ignored)
{
    struct keyed uses;
    keyed_init(&uses, sizeof(struct use));
    for (uint32_t row = 0; row < workload->errands->len; row++) {
        const struct job_record *job = workload_job(workload, row);
        struct errand *errand = workload_errand(workload, row);
        if (errand->estimated || ignored[row])
            continue;
        if (job->time_limit < UNSET && errand->seconds > basis_of(job))
            errand->overrun = errand->seconds - (uint32_t)basis_of(job);
        for (enum group group = first_group(job); group < GROUPS; group++) {
            struct use *use = use_of(&uses, job, group);
            *use = (struct use){use->jobs + 1, use->seconds + errand->seconds,
                                use->basis + basis_of(job)};
        }
    }
    for (uint32_t row = 0; row < workload->errands->len; row++)
        if (workload_errand(workload, row)->estimated)
            workload_errand(workload, row)->seconds = estimate(&uses, workload_job(workload, row));
    keyed_clear(&uses);
}
