#include "audit/advice/holders.h"

void holders_add(struct holders *holders, struct holder holder)
{
    int at = holders->named_count;
    holders->count++;
    holders->amount += holder.amount;
    holders->named_count = MIN(at + 1, HOLDERS_NAMED);
    for (; at > 0 && holders->named[at - 1].amount < holder.amount; at--)
        if (at < HOLDERS_NAMED)
            holders->named[at] = holders->named[at - 1];
    if (at < HOLDERS_NAMED)
        holders->named[at] = holder;
}

int64_t holder_share(struct meter *scratch, int gauge, const struct run *run, int64_t time)
{
    struct charge charge = charge_of_run(scratch->history, run);
    meter_charge(scratch, &charge, 1);
    int64_t share = history_gauge(scratch->history, gauge)->measure == MEASURE_RUN_MINUTES
                        ? (int64_t)meter_minutes_left(scratch, gauge, time)
                        : scratch->readings[gauge].value;
    meter_charge(scratch, &charge, -1);
    return share;
}

struct holders holders_of_gauge(const struct history *history, int gauge, int64_t time)
{
    struct holders holders = {0};
    struct meter scratch;
    if (gauge == NONE || history_gauge(history, gauge)->measure == MEASURE_USAGE)
        return holders;
    meter_init(&scratch, history);
    for (uint32_t r = 0; r < history_run_count(history); r++) {
        const struct run *run = history_run(history, r);
        int64_t share =
            run->start <= time && run->end > time ? holder_share(&scratch, gauge, run, time) : 0;
        if (share)
            holders_add(&holders, (struct holder){r, share});
    }
    meter_clear(&scratch);
    return holders;
}
