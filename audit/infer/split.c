#include "audit/infer/split.h"

#include "audit/infer/extras.h"
#include "audit/infer/lookahead.h"
#include "audit/infer/node_lists.h"
#include "audit/infer/self_audit.h"
#include "audit/infer/stakes.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <stdlib.h>
#include <string.h>

/* One of the nodes of the run that is being split. */
struct share {
    int node;
    const struct kind *kind;
    int64_t amount[RESOURCES];
    int64_t ceiling, cap; /* on its CPUs: from later starts, and from what is free now too */
    int64_t doubt;
    int streak; /* how many consecutive nodes of the run it lies among */
};

struct totals {
    bool known;
    int64_t amount[RESOURCES];
};

struct splitter {
    struct history *history;
    struct stakes stakes;
    struct lookahead lookahead;
    struct totals *totals_of_text;
    uint16_t *pauses; /* for each run: how many suspensions are open */
    int *open_runs;   /* on each node: runs that never ended */
    uint32_t next_end, next_pause;
    GArray *scratch;

    const struct site *site;
    struct run *run;
    const struct request *request;
    struct share *shares;
    int count;
    int64_t total[RESOURCES];
    int grain, least;
};

/* Stands in where the description lacks a node. */
static const struct node unknown_hardware = {.cpus_per_core = 1, .cpus_per_socket = 1};
static const struct kind unknown_kind = {
    .hardware = &unknown_hardware,
    .size = {UINT16_MAX, 1 << 28, UINT16_MAX},
    .counters = {NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE}};

static void count_open_run(struct splitter *splitter, const struct run *run)
{
    for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
        const struct piece *piece = history_piece(splitter->history, p);
        for (int i = 0; i < piece->node_count; i++)
            splitter->open_runs[piece->first_node + i]++;
    }
}

static void catch_up(struct splitter *splitter, int64_t time, uint32_t started)
{
    const struct history *history = splitter->history;
    for (; timed_at(history->pauses, splitter->next_pause) <= time; splitter->next_pause++) {
        uint32_t run = timed_item(history->pauses, splitter->next_pause) / 2;
        bool resumes = timed_item(history->pauses, splitter->next_pause) % 2;
        if (run >= started)
            break;
        stakes_close(&splitter->stakes, run);
        if (resumes ? --splitter->pauses[run] == 0 : splitter->pauses[run]++ == 0)
            stakes_count(&splitter->stakes, run, resumes ? 1 : -1, true);
    }
    for (; timed_at(history->ends, splitter->next_end) <= time; splitter->next_end++) {
        uint32_t run = timed_item(history->ends, splitter->next_end);
        if (splitter->pauses[run])
            stakes_count(&splitter->stakes, run, 1, true);
        stakes_count(&splitter->stakes, run, -1, false);
        if (history_run(history, run)->flags & RUN_SPLIT_ESTIMATED)
            stakes_close(&splitter->stakes, run);
    }
}

static const int64_t *totals_of(struct splitter *splitter, const struct job_record *job)
{
    const struct records *records = splitter->history->records;
    text_id text = job->tres_alloc ? job->tres_alloc : job->tres_req;
    struct totals *totals = &splitter->totals_of_text[text];
    if (!totals->known) {
        const char *tres = records_text(records, text);
        *totals = (struct totals){
            true,
            {tres_count(tres, TRES_CPU), tres_count(tres, TRES_MEM), tres_gpus(records, tres)}};
    }
    return totals->amount;
}

static void find_floor(void *context, const struct run *run, int nodes, int32_t *cpus,
                       int32_t *memory)
{
    struct splitter *splitter = context;
    const struct history *history = splitter->history;
    const int64_t *totals = totals_of(splitter, records_job(history->records, run->job));
    int64_t share = MIN(totals[RESOURCE_CPU] / nodes, UINT16_MAX);
    int64_t its_memory = totals[RESOURCE_MEM] / nodes;
    if (nodes > 1 && request_is_flexible(history_request(history, history->request_of[run->job]))) {
        share = MIN(share, history_request(history, history->request_of[run->job])->min_cpus);
        if (run->flags & RUN_MEMORY_PER_CPU)
            its_memory =
                MIN(totals[RESOURCE_MEM] / MAX(1, totals[RESOURCE_CPU]), INT32_MAX) * share;
    }
    *cpus = (int32_t)share;
    *memory = (int32_t)MIN(its_memory, INT32_MAX);
}

static void read_totals(struct splitter *splitter, const struct job_record *job)
{
    memcpy(splitter->total, totals_of(splitter, job), sizeof splitter->total);
    /* GPUs that are not a tracked TRES are known only from the options. */
    if (!splitter->total[RESOURCE_GPU])
        splitter->total[RESOURCE_GPU] = splitter->request->gpus;
}

static void list_shares(struct splitter *splitter, const struct node_list *list)
{
    const struct node_range *ranges = node_list_ranges(splitter->history, list);
    if (splitter->scratch->len < (guint)list->node_count)
        g_array_set_size(splitter->scratch, (guint)list->node_count);
    struct share *share = splitter->shares = ARRAY_DATA(splitter->scratch, struct share);
    splitter->count = list->node_count;
    for (uint32_t r = 0; r < list->range_count; r++) {
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++) {
            int kind = splitter->site->kind_of[node];
            *share++ =
                (struct share){.node = node,
                               .kind = kind == NONE ? &unknown_kind : &splitter->site->kinds[kind],
                               .streak = ranges[r].count};
        }
    }
}

static int64_t free_on(const struct splitter *splitter, const struct share *share,
                       enum resource resource)
{
    return stakes_free(&splitter->stakes, splitter->site, share->node, resource);
}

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
        if (free_on(splitter, share, RESOURCE_CPU) < cpus &&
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
    find_floor(splitter, splitter->run, splitter->count, &own_cpus, &own_memory);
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
                          : free_on(splitter, share, RESOURCE_CPU);
        if (per_cpu)
            cap = MIN(cap, free_on(splitter, share, RESOURCE_MEM) / per_cpu);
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
        beside_estimates |= splitter->stakes.on_node[node] != NULL;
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
        int64_t free = free_on(splitter, &splitter->shares[i], RESOURCE_GPU);
        fits &= free >= splitter->shares[i].amount[RESOURCE_GPU];
        room += MAX(1, free);
    }
    bool per_node = splitter->request->gres[0].form == GRES_PER_NODE;
    if ((fits && per_node) || room < left || left <= splitter->count)
        return false;
    left -= splitter->count;
    for (int i = 0; i < splitter->count; i++) {
        int64_t more = CLAMP(free_on(splitter, &splitter->shares[i], RESOURCE_GPU) - 1, 0, left);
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

/* Returns whether the CPUs may later be moved between the nodes. */
static bool share_out(struct splitter *splitter)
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

static void add_pieces(struct splitter *splitter, bool loose)
{
    struct history *history = splitter->history;
    const struct job_record *job = records_job(history->records, splitter->run->job);
    struct piece *last = NULL;
    bool estimated = false;
    for (int i = 0; i < splitter->count; i++) {
        const struct share *share = &splitter->shares[i];
        /* A share larger than its node is reported, and then counted as the whole node. */
        struct piece piece = {
            .first_node = share->node,
            .node_count = 1,
            .cpus = (uint16_t)MIN(share->amount[RESOURCE_CPU], share->kind->size[RESOURCE_CPU]),
            .memory = (int32_t)MIN(share->amount[RESOURCE_MEM], share->kind->size[RESOURCE_MEM]),
            .gpus = (uint16_t)MIN(share->amount[RESOURCE_GPU], share->kind->size[RESOURCE_GPU]),
            .doubt = (uint16_t)CLAMP(share->doubt, 0, UINT16_MAX),
        };
        if (!loose)
            piece_complete_cores(&piece, share->kind, splitter->site->cluster);
        if (share->kind->counters[RESOURCES] != NONE)
            piece.extras = extras_intern(history, share->kind, splitter->request,
                                         records_text(history->records, job->tres_alloc),
                                         splitter->run->partition, splitter->count, &estimated);
        if (last && !loose && last->first_node + last->node_count == share->node &&
            last->node_count < UINT16_MAX && last->cpus == piece.cpus &&
            last->memory == piece.memory && last->unused == piece.unused &&
            last->gpus == piece.gpus && last->extras == piece.extras) {
            last->node_count++;
        } else {
            g_array_append_val(history->pieces, piece);
            last = &g_array_index(history->pieces, struct piece, history->pieces->len - 1);
        }
    }
    if (estimated)
        splitter->run->flags |= RUN_SPLIT_ESTIMATED;
}

static int64_t freed_within_slack(const struct splitter *splitter, int node, enum resource resource)
{
    const struct history *history = splitter->history;
    int64_t freed = 0;
    for (uint32_t e = splitter->next_end;
         timed_at(history->ends, e) <= splitter->run->start + CLOCK_SLACK; e++) {
        const struct run *run = history_run(history, timed_item(history->ends, e));
        for (uint32_t p = run->first_piece; run < splitter->run && p < run[1].first_piece; p++) {
            const struct piece *piece = history_piece(history, p);
            int32_t amounts[RESOURCES] = {piece->cpus, piece->memory, piece->gpus};
            if (node >= piece->first_node && node < piece->first_node + piece->node_count)
                freed += amounts[resource];
        }
    }
    return freed;
}

static enum audit_fault fault_on(const struct splitter *splitter, const struct share *share)
{
    const struct site *site = splitter->site;
    const struct site_partition *partition = &site->partitions[splitter->run->partition];
    if (!partition->config)
        return FAULT_UNKNOWN_PARTITION;
    if (share->kind == &unknown_kind || share->kind->guessed)
        return FAULT_UNKNOWN_NODE;
    if (!bitset_has(partition->kinds, site->kind_of[share->node]))
        return FAULT_OUTSIDE_PARTITION;
    for (int r = 0; r < RESOURCES; r++) {
        int64_t lacking = share->amount[r] - free_on(splitter, share, r);
        bool shared =
            splitter->run->flags & RUN_SHARES_CORES || site->cluster->preempt_mode & PREEMPT_GANG;
        if (share->amount[r] > share->kind->size[r] &&
            (r != RESOURCE_MEM || site->cluster->memory_is_consumed))
            return FAULT_NODE_TOO_SMALL;
        if (share->amount[r] && lacking > 0 && !(r == RESOURCE_CPU && shared) &&
            lacking > freed_within_slack(splitter, share->node, r))
            return splitter->open_runs[share->node] ? FAULT_BESIDE_OPEN_JOB : FAULT_NODE_OVERFILLED;
    }
    return FAULT_NONE;
}

static void test_fit(struct splitter *splitter, uint32_t number)
{
    for (int i = 0; i < splitter->count; i++) {
        const struct share *share = &splitter->shares[i];
        if (splitter->stakes.on_node[share->node])
            stakes_make_room(&splitter->stakes, splitter->site, share->node,
                             share->amount[RESOURCE_CPU], share->amount[RESOURCE_MEM],
                             !(splitter->run->flags & RUN_SPLIT_ESTIMATED));
        enum audit_fault fault = splitter->site->described ? fault_on(splitter, share) : FAULT_NONE;
        if (fault)
            self_audit_fail(splitter->history,
                            (struct audit_failure){number, fault, share->node, NONE, 0});
    }
}

static void split_run(struct splitter *splitter, uint32_t number)
{
    struct history *history = splitter->history;
    struct run *run = splitter->run = &ARRAY_DATA(history->runs, struct run)[number];
    const struct job_record *job = records_job(history->records, run->job);
    const struct node_list *list = node_list_of_text(history, job->nodelist);
    run[1].first_piece = run[0].first_piece;
    if (!list)
        return;
    splitter->site = history_site_at(history, MAX(run->start, history->window.start));
    splitter->request = history_request(history, history->request_of[run->job]);
    read_totals(splitter, job);
    list_shares(splitter, list);
    bool loose = share_out(splitter);
    /* A job that ended in the second of its start held nothing, and may have made way at once. */
    if (run->end > run->start)
        test_fit(splitter, number);
    add_pieces(splitter, loose);
    run[1].first_piece = history->pieces->len;
    if (run->end == run->start)
        return;

    stakes_count(&splitter->stakes, number, 1, false);
    for (int i = 0; i < splitter->count; i++)
        if (splitter->stakes.on_node[splitter->shares[i].node])
            stakes_note(&splitter->stakes, splitter->site, splitter->shares[i].node);
    if (loose)
        stakes_open(&splitter->stakes, splitter->site, number, splitter->grain, splitter->least);
    if (run->end == UNLIMITED || run->flags & RUN_RUNAWAY)
        count_open_run(splitter, run);
}

void split_runs(struct history *history)
{
    struct splitter splitter = {
        .history = history,
        .totals_of_text = g_new0(struct totals, texts_count(history->records->texts)),
        .pauses = g_new0(uint16_t, history->runs->len),
        .open_runs = g_new0(int, history_node_count(history)),
        .scratch = ARRAY_NEW(struct share),
    };
    stakes_init(&splitter.stakes, history);
    lookahead_init(&splitter.lookahead, history, find_floor, &splitter);
    for (uint32_t number = 0; number < history_run_count(history); number++) {
        catch_up(&splitter, history_run(history, number)->start, number);
        split_run(&splitter, number);
    }
    lookahead_clear(&splitter.lookahead);
    stakes_clear(&splitter.stakes);
    g_array_unref(splitter.scratch);
    g_free(splitter.open_runs);
    g_free(splitter.pauses);
    g_free(splitter.totals_of_text);
}
