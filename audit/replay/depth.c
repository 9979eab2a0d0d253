#include "audit/replay/depth.h"

#include "audit/infer/pace.h"
#include "audit/replay/gate.h"
#include "audit/replay/queue.h"
#include "audit/replay/quota.h"

struct depth {
    struct replay *replay;
    struct quota quota;
    int64_t lowest_cap;
    bool any_unreached;
    bool *blocked; /* for each partition: a job ahead has stopped the main scheduler */
};

struct depth *depth_create(struct replay *replay)
{
    const struct scheduler_settings *settings = &replay->site->cluster->scheduler;
    struct depth *depth = g_new0(struct depth, 1);
    depth->replay = replay;
    quota_init(&depth->quota, settings);
    depth->lowest_cap = settings->bf_max_job_test ? settings->bf_max_job_test : NEVER;
    for (int bound = 0; bound < BOUNDS; bound++)
        if (depth->quota.caps[bound])
            depth->lowest_cap = MIN(depth->lowest_cap, depth->quota.caps[bound]);
    if (!settings->backfill)
        depth->lowest_cap = NEVER;
    depth->blocked = g_new(bool, keyed_count(&replay->history->partitions));
    return depth;
}

void depth_destroy(struct depth *depth)
{
    quota_clear(&depth->quota);
    g_free(depth->blocked);
    g_free(depth);
}

int64_t entry_turns(const struct replay *replay, const struct entry *entry)
{
    int most = replay->site->cluster->scheduler.bf_max_job_array_resv;
    return entry->waiter->cohort->is_array ? MIN((int64_t)entry->waiter->tasks, MAX(1, most))
                                           : entry->waiter->tasks;
}

/* Of `turns`, how many the bounds for its user, association and partition leave it. */
static int64_t take_turns(struct depth *depth, const struct entry *entry, int64_t turns)
{
    const struct payer *payer = history_payer(depth->replay->history, entry->bid.payer);
    return quota_take(&depth->quota, payer, entry->bid.partition, turns);
}

static void set_unreached(struct depth *depth, struct entry *entry, bool unreached)
{
    if (entry->unreached != unreached)
        replay_mark(depth->replay, entry->waiter);
    entry->unreached = unreached;
    depth->any_unreached |= unreached;
}

void depth_mark(struct depth *depth)
{
    struct replay *replay = depth->replay;
    int most = replay->site->cluster->scheduler.bf_max_job_test;
    int64_t tested = 0;
    int64_t reach = replay->site->cluster->scheduler.backfill
                        ? pace_reach(replay->history, replay->now)
                        : NEVER;
    if (replay->queued_tasks <= MIN(depth->lowest_cap, reach) && !depth->any_unreached)
        return;
    depth->any_unreached = false;
    memset(depth->blocked, 0, keyed_count(&replay->history->partitions));
    quota_restart(&depth->quota);

    for (guint i = 0; i < replay->queue->len; i++) {
        struct entry *entry = queue_entry(replay, i);
        bool *blocked = &depth->blocked[entry->bid.partition];
        bool beyond = (most && tested >= most) || reach <= 0;
        reach -= entry->is_real ? entry_turns(replay, entry) : 0;
        if (beyond && *blocked) {
            set_unreached(depth, entry, true);
            continue;
        }
        /* A job that a limit stops is passed over before it is counted. */
        const struct gate *gate =
            entry->is_real && entry_is_considered(entry) ? gate_of(replay, entry) : NULL;
        bool counts = gate && !gate->limit;
        int64_t turns = beyond   ? 0
                        : counts ? take_turns(depth, entry, entry_turns(replay, entry))
                                 : 1;
        /* The main scheduler takes everyone up to the first job that finds its nodes busy. */
        set_unreached(depth, entry, !turns && *blocked);
        if (counts && !gate->license) {
            tested += turns;
            *blocked = *blocked || !fit_test(&replay->supply, entry_open_lane(entry), BASIS_FREE,
                                             entry_layout(entry, replay->now));
        }
    }
}
