/* The limits, the array's throttle and the licences of one entry. An entry is tested again only
 * when a gauge that it watches crosses its threshold. */
#ifndef SWHY_GATE_H
#define SWHY_GATE_H

#include "audit/replay/replay.h"

/* Makes the entry's checks. With `overridden`, those that could never pass are left out. */
void gate_bind(struct replay *replay, struct entry *entry, const struct rules *rules,
               bool overridden);
void gate_unbind(struct replay *replay, struct entry *entry);

/* Marks the waiters that the meter's changes concern, and settles the meter. */
void gate_notice_meter(struct replay *replay);

void gate_work_out(struct replay *replay, struct entry *entry);

static inline const struct gate *gate_of(struct replay *replay, struct entry *entry)
{
    if (replay->now >= entry->gate.until)
        gate_work_out(replay, entry);
    return &entry->gate;
}

/* What counts against the check's cap now. */
static inline int64_t gate_in_use(const struct replay *replay, const struct check *check)
{
    return check_test(check, &replay->meter, replay->site->cluster, replay->now, 0).in_use;
}

/* How many there are of the licence that a gauge counts, or NONE if that is unknown. */
int64_t gate_license_total(const struct history *history, const struct site *site, int gauge);

#endif
