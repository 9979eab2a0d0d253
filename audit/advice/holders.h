/* The running jobs that hold what another one wants. */
#ifndef SWHY_HOLDERS_H
#define SWHY_HOLDERS_H

#include "audit/replay/replay.h"

enum { HOLDERS_NAMED = 6 };

struct holder {
    uint32_t run;
    int64_t amount;
};

struct holders {
    int count;
    int64_t amount;
    int named_count;
    struct holder named[HOLDERS_NAMED]; /* the largest, in order */
};

void holders_add(struct holders *holders, struct holder holder);

/* What the run puts on a gauge at `time`. `scratch` is an empty meter, and stays so. */
int64_t holder_share(struct meter *scratch, int gauge, const struct run *run, int64_t time);

/* Who is on the gauge at `time`. No one holds past usage. */
struct holders holders_of_gauge(const struct history *history, int gauge, int64_t time);

#endif
