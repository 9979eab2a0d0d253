#include "audit/infer/split.h"

#include "audit/infer/extras.h"
#include "audit/infer/node_lists.h"
#include "audit/infer/runs.h"
#include "audit/infer/split/splitter.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <string.h>

struct totals {
    bool known;
    int64_t amount[RESOURCES];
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
        runs_fetch_ends(history, splitter->next_end);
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

void splitter_floor(void *context, const struct run *run, int nodes, int32_t *cpus, int32_t *memory)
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
    bool loose = splitter_share_out(splitter);
    /* A job that ended in the second of its start held nothing, and may have made way at once. */
    if (run->end > run->start)
        splitter_test_fit(splitter, number);
    add_pieces(splitter, loose);
    run[1].first_piece = history->pieces->len;
    if (run->end == run->start)
        return;

    stakes_count(&splitter->stakes, number, 1, false);
    for (int i = 0; i < splitter->count; i++)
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
    lookahead_init(&splitter.lookahead, history, splitter_floor, &splitter);
    for (uint32_t number = 0; number < history_run_count(history); number++) {
        runs_fetch_starts(history, number);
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
