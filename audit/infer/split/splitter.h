/* The state of split_runs(), which takes the runs in the order of their starts. */
#ifndef SWHY_SPLIT_SPLITTER_H
#define SWHY_SPLIT_SPLITTER_H

#include "audit/infer/lookahead.h"
#include "audit/infer/stakes.h"

/* One of the nodes of the run that is being split. */
struct share {
    int node;
    const struct kind *kind;
    int64_t amount[RESOURCES];
    int64_t ceiling, cap; /* on its CPUs: from later starts, and from what is free now too */
    int64_t doubt;
    int streak; /* how many consecutive nodes of the run it lies among */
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

static inline int64_t splitter_free(const struct splitter *splitter, const struct share *share,
                                    enum resource resource)
{
    return stakes_free(&splitter->stakes, splitter->site, share->node, resource);
}

/* Its context is the splitter. */
lookahead_floor splitter_floor;

/* Sets the amounts of the run's shares, and may reorder them. Returns whether the CPUs may later be
 * moved between the nodes. */
bool splitter_share_out(struct splitter *splitter);

/* Tells the self-audit of each share of run `number` that does not fit its node. */
void splitter_test_fit(struct splitter *splitter, uint32_t number);

#endif
