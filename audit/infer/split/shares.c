#include "audit/infer/split/splitter.h"
#include "audit/model/slurm_text.h"

#include <stdlib.h>

static bool takes_all_of(struct splitter *splitter, enum resource resource)
{
    int64_t size = 0;
    for (int i = 0; i < splitter->count; i++)
        size += splitter->shares[i].kind->size[resource];
    for (int i = 0; i < splitter->count && size == splitter->total[resource]; i++)
        splitter->shares[i].amount[resource] = splitter->shares[i].kind->size[resource];
    return size == splitter->total[resource];
}

static void share_evenly(struct splitter *splitter, enum resource resource)
{
    int64_t each = splitter->total[resource] / splitter->count;
    int64_t rest = splitter->total[resource] % splitter->count;
    for (int i = 0; i < splitter->count; i++)
        splitter->shares[i].amount[resource] = each + (i < rest);
}

static int64_t memory_per_cpu(const struct splitter *splitter)
{
    return splitter->run->flags & RUN_MEMORY_PER_CPU
               ? splitter->total[RESOURCE_MEM] / MAX(1, splitter->total[RESOURCE_CPU])
               : 0;
}

static bool even_share_fits(struct splitter *splitter)
{
    int64_t cpus = splitter->total[RESOURCE_CPU] / splitter->count;
    if (splitter->total[RESOURCE_CPU] % splitter->count || request_is_flexible(splitter->request))
        return false;
    for (int i = 0; i < splitter->count; i++) {
        const struct share *share = &splitter->shares[i];
        stakes_make_room(&splitter->stakes, splitter->site, share->node, cpus,
                         cpus * memory_per_cpu(splitter), true);
        if (splitter_free(splitter, share, RESOURCE_CPU) < cpus &&
            !(splitter->run->flags & RUN_SHARES_CORES))
            return false;
    }
    return true;
}

/* Sets each share's ceiling to what later starts leave it, unless that cannot be right. */
static void find_ceilings(struct splitter *splitter)
{
    int64_t per_cpu = splitter->site->cluster->memory_is_consumed ? memory_per_cpu(splitter) : 0;
    int64_t sum = 0;
    int32_t own_cpus = 0;
    int32_t own_memory = 0;
    splitter_floor(splitter, splitter->run, splitter->count, &own_cpus, &own_memory);
    for (int i = 0; i < splitter->count; i++) {
        struct share *share = &splitter->shares[i];
        int64_t cpus = 0;
        int64_t memory = 0;
        lookahead_peak(&splitter->lookahead, share->node, splitter->run, &cpus, &memory);
        share->ceiling = share->kind->size[RESOURCE_CPU] - cpus + own_cpus;
        if (per_cpu)
            share->ceiling = MIN(share->ceiling,
                                 (share->kind->size[RESOURCE_MEM] - memory + own_memory) / per_cpu);
        sum += MAX(share->ceiling - share->ceiling % splitter->grain, splitter->least);
    }
    for (int i = 0; i < splitter->count; i++)
        if (sum < splitter->total[RESOURCE_CPU] || !request_is_flexible(splitter->request))
            splitter->shares[i].ceiling = splitter->shares[i].kind->size[RESOURCE_CPU];
}

static int64_t measure_caps(struct splitter *splitter)
{
    int64_t per_cpu = memory_per_cpu(splitter);
    int64_t sum = 0;
    for (int i = 0; i < splitter->count; i++) {
        struct share *share = &splitter->shares[i];
        int64_t cap = splitter->run->flags & RUN_SHARES_CORES
                          ? share->kind->size[RESOURCE_CPU]
                          : splitter_free(splitter, share, RESOURCE_CPU);
        if (per_cpu)
            cap = MIN(cap, splitter_free(splitter, share, RESOURCE_MEM) / per_cpu);
        cap = MIN(cap, share->ceiling);
        if (splitter->request->max_cpus)
            cap = MIN(cap, MAX(splitter->request->max_cpus, splitter->least));
        share->cap = MAX(cap - cap % splitter->grain, splitter->least);
        sum += share->cap;
    }
    return sum;
}

static int by_streak(const void *a, const void *b)
{
    const struct share *x = a;
    const struct share *y = b;
    return x->streak != y->streak ? COMPARE(y->streak, x->streak) : COMPARE(x->node, y->node);
}

static void choose_grain(struct splitter *splitter)
{
    int64_t total = splitter->total[RESOURCE_CPU];
    int core = kind_cpu_grain(splitter->shares->kind, splitter->site->cluster);
    int task = splitter->request->cpus_per_task;
    bool in_tasks = task % core == 0 && total % task == 0 && total / task >= splitter->count;
    splitter->grain = in_tasks ? task : total % core ? 1 : core;
    splitter->least = (int)MIN(splitter->grain, total / splitter->count);
}

/* Slurm gives each node one task, and then all that is free there until the job has enough,
 * beginning with the longest run of consecutive nodes. Returns whether that leaves any doubt. */
static bool share_cpus_freely(struct splitter *splitter)
{
    int64_t total = splitter->total[RESOURCE_CPU];
    int64_t per_cpu = memory_per_cpu(splitter);
    bool beside_estimates = false;
    choose_grain(splitter);
    find_ceilings(splitter);
    for (int i = 0; i < splitter->count; i++) {
        int node = splitter->shares[i].node;
        beside_estimates |= splitter->stakes.on_node[node]->len > 0;
        stakes_make_room(&splitter->stakes, splitter->site, node, splitter->least,
                         splitter->least * per_cpu, true);
    }
    int64_t room = measure_caps(splitter);
    for (int i = 0; i < splitter->count && room < total && beside_estimates; i++) {
        int64_t cpus = MIN(splitter->shares[i].cap + total - room, splitter->shares[i].ceiling);
        stakes_make_room(&splitter->stakes, splitter->site, splitter->shares[i].node, cpus,
                         cpus * per_cpu, false);
        room = measure_caps(splitter);
    }
    /* What the estimates around it leave is too little, so some of them are wrong. */
    for (int i = 0; i < splitter->count && room < total; i++) {
        int64_t more =
            CLAMP(splitter->shares[i].ceiling - splitter->shares[i].cap, 0, total - room);
        splitter->shares[i].cap += more;
        room += more;
    }
    if (room < total) {
        share_evenly(splitter, RESOURCE_CPU);
        return true;
    }

    qsort(splitter->shares, (size_t)splitter->count, sizeof(struct share), by_streak);
    int64_t left = total - (int64_t)splitter->least * splitter->count;
    bool doubtful = false;
    for (int i = 0; i < splitter->count; i++) {
        struct share *share = &splitter->shares[i];
        int64_t more = MIN(left, share->cap - splitter->least);
        share->amount[RESOURCE_CPU] = splitter->least + more;
        share->doubt = beside_estimates
                           ? more
                           : MIN(more, room - total - (share->cap - splitter->least - more));
        doubtful |= share->doubt > 0;
        left -= more;
    }
    return doubtful;
}

/* Returns whether the shares are an estimate. */
static bool share_gpus(struct splitter *splitter)
{
    int64_t left = splitter->total[RESOURCE_GPU];
    if (!left || takes_all_of(splitter, RESOURCE_GPU))
        return false;
    share_evenly(splitter, RESOURCE_GPU);
    bool fits = left % splitter->count == 0;
    int64_t room = 0;
    for (int i = 0; i < splitter->count; i++) {
        int64_t free = splitter_free(splitter, &splitter->shares[i], RESOURCE_GPU);
        fits &= free >= splitter->shares[i].amount[RESOURCE_GPU];
        room += MAX(1, free);
    }
    bool per_node = splitter->request->gres[0].form == GRES_PER_NODE;
    if ((fits && per_node) || room < left || left <= splitter->count)
        return false;
    left -= splitter->count;
    for (int i = 0; i < splitter->count; i++) {
        int64_t more =
            CLAMP(splitter_free(splitter, &splitter->shares[i], RESOURCE_GPU) - 1, 0, left);
        splitter->shares[i].amount[RESOURCE_GPU] = 1 + more;
        left -= more;
    }
    return room > splitter->total[RESOURCE_GPU];
}

static void share_memory(struct splitter *splitter)
{
    enum memory_form form = splitter->request->memory_form;
    enum resource basis = form == MEMORY_PER_CPU ? RESOURCE_CPU : RESOURCE_GPU;
    if (takes_all_of(splitter, RESOURCE_MEM))
        return;
    share_evenly(splitter, RESOURCE_MEM);
    if ((form != MEMORY_PER_CPU && form != MEMORY_PER_GPU) || !splitter->total[basis])
        return;
    int64_t each = MIN(splitter->total[RESOURCE_MEM] / splitter->total[basis], INT32_MAX);
    for (int i = 0; i < splitter->count; i++)
        splitter->shares[i].amount[RESOURCE_MEM] =
            each * MIN(splitter->shares[i].amount[basis], UINT16_MAX);
}

/* False unless the row gives a share for each node, and they add up to its CPUs. */
static bool share_as_recorded(struct splitter *splitter)
{
    const struct records *records = splitter->history->records;
    const char *cursor =
        records_text(records, records_job(records, splitter->run->job)->node_shares);
    int64_t sum = 0;
    for (int i = 0; i < splitter->count; i++) {
        uint64_t cpus = 0;
        uint64_t gpus = 0;
        if (!digits_read(&cursor, &cpus) || *cursor++ != ':' || !digits_read(&cursor, &gpus))
            return false;
        cursor += *cursor == ',';
        sum += splitter->shares[i].amount[RESOURCE_CPU] = (int64_t)MIN(cpus, UINT16_MAX);
        splitter->shares[i].amount[RESOURCE_GPU] = (int64_t)MIN(gpus, UINT16_MAX);
    }
    return sum == splitter->total[RESOURCE_CPU];
}

bool splitter_share_out(struct splitter *splitter)
{
    bool loose = false;
    if (splitter->count == 1) {
        for (int r = 0; r < RESOURCES; r++)
            splitter->shares->amount[r] = splitter->total[r];
        return false;
    }
    if (share_as_recorded(splitter)) {
        share_memory(splitter);
        return false;
    }
    if (!takes_all_of(splitter, RESOURCE_CPU)) {
        if (even_share_fits(splitter))
            share_evenly(splitter, RESOURCE_CPU);
        else
            loose = share_cpus_freely(splitter);
    }
    if (share_gpus(splitter) || loose)
        splitter->run->flags |= RUN_SPLIT_ESTIMATED;
    share_memory(splitter);
    return loose;
}
