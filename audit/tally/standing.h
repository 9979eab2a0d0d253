/* How jobs fared under one schedule, recorded or simulated, in groups that can be compared. */
#ifndef SWHY_STANDING_H
#define SWHY_STANDING_H

#include "audit/infer/history.h"

enum scenario { SCENARIO_RECORDED, SCENARIO_BASELINE, SCENARIO_CHANGED, SCENARIOS };
enum grouping { GROUPING_ALL, GROUPING_PARTITION, GROUPING_ACCOUNT, GROUPING_SIZE, GROUPINGS };

/* The jobs of a group that were eligible and had not started at some moment of the window. */
struct standing {
    uint64_t jobs, users;
    uint64_t wait_seconds; /* eligible, and within the window, as are the percentiles */
    uint32_t p50, p90;
    /* The share of the nodes' CPUs and GPUs that was allocated, to any partition's jobs. NONE for
     * a group that has no nodes, or no GPUs. */
    double cpu_use, gpu_use;
};

struct standing_row {
    char *name;
    int rank; /* private */
    struct standing in[SCENARIOS];
};

struct standings {
    GArray *rows[GROUPINGS];       /* struct standing_row */
    GHashTable *places[GROUPINGS]; /* private */
};

/* GROUPING_ALL has one row, "all". */
void standings_init(struct standings *standings);
void standings_clear(struct standings *standings);

void standings_add(struct standings *standings, enum scenario scenario,
                   const struct history *history);
/* Call after the last scenario. Accounts go from the greatest gain to the greatest loss. */
void standings_sort(struct standings *standings);

/* The change's effect on the row: signed job-seconds of waiting. */
int64_t standing_effect(const struct standing_row *row);
/* Whether there is an effect, and it is no larger than the model's error. */
bool standing_is_doubtful(const struct standing_row *row);

/* "recorded", "baseline" or "changed". */
const char *scenario_name(enum scenario scenario);
/* "all", "partition", "account" or "size". */
const char *grouping_name(enum grouping grouping);

#endif
