#include "audit/infer/self_audit.h"
#include "audit/infer/split/splitter.h"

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
    if (site->kind_of[share->node] == NONE || share->kind->guessed)
        return FAULT_UNKNOWN_NODE;
    if (!bitset_has(partition->kinds, site->kind_of[share->node]))
        return FAULT_OUTSIDE_PARTITION;
    for (int r = 0; r < RESOURCES; r++) {
        int64_t lacking = share->amount[r] - splitter_free(splitter, share, r);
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

void splitter_test_fit(struct splitter *splitter, uint32_t number)
{
    for (int i = 0; i < splitter->count; i++) {
        const struct share *share = &splitter->shares[i];
        if (splitter->stakes.on_node[share->node]->len)
            stakes_make_room(&splitter->stakes, splitter->site, share->node,
                             share->amount[RESOURCE_CPU], share->amount[RESOURCE_MEM],
                             !(splitter->run->flags & RUN_SPLIT_ESTIMATED));
        enum audit_fault fault = splitter->site->described ? fault_on(splitter, share) : FAULT_NONE;
        if (fault)
            self_audit_fail(splitter->history,
                            (struct audit_failure){number, fault, share->node, NONE, 0});
    }
}
