#include "audit/tally/joint_account.h"

#include <string.h>

static void extend(struct joint_reading **readings, int *count, int wanted)
{
    if (*count == wanted)
        return;
    *readings = g_renew(struct joint_reading, *readings, wanted);
    memset(*readings + *count, 0, (size_t)(wanted - *count) * sizeof **readings);
    *count = wanted;
}

void joint_account_settle(struct joint_account *joint, uint32_t tasks, struct account *member)
{
    extend(&joint->totals, &joint->count, joint->account->count);
    for (int i = 0; i < joint->count; i++) {
        const struct clock *clock = &joint->account->clocks[i];
        uint64_t *claimed = joint->account->sums[i].claimed;
        joint->totals[i].seconds = clock->uncollected;
        for (int r = 0; r < RESOURCES; r++) {
            if (!claimed[r])
                continue;
            int own = account_clock(member, clock->ruling, member->counted_until);
            joint->totals[i].claimed[r] += claimed[r] / tasks;
            member->sums[own].claimed[r] += claimed[r] % tasks;
            claimed[r] = 0;
        }
    }
}

void joint_account_read(const struct joint_account *joint, struct joint_stake *stake,
                        struct account *member)
{
    extend(&stake->readings, &stake->count, joint->count);
    for (int i = 0; i < joint->count; i++) {
        const struct joint_reading *total = &joint->totals[i];
        struct joint_reading *reading = &stake->readings[i];
        if (member && total->seconds > reading->seconds) {
            int own =
                account_clock(member, joint->account->clocks[i].ruling, member->counted_until);
            member->clocks[own].uncollected += total->seconds - reading->seconds;
            for (int r = 0; r < RESOURCES; r++)
                member->sums[own].claimed[r] +=
                    (total->claimed[r] - reading->claimed[r]) * member->tasks;
        }
        *reading = *total;
    }
}
