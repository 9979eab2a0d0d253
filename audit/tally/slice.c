#include "audit/tally/slice.h"

#include "audit/replay/vector.h"
#include "audit/tally/dossiers.h"
#include "audit/tally/topics.h"

static void close_hour(struct auditor *auditor, int64_t end)
{
    const struct history *history = auditor->history;
    uint32_t hour = (uint32_t)auditor->hour;
    dossiers_collect(auditor, end);
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++) {
        for (int cause = 0; cause < CAUSES; cause++) {
            struct waiting_cell *cell = &auditor->cells[p][cause];
            struct waiting_hour row = {hour,          (uint16_t)p,       (uint16_t)cause,
                                       cell->seconds, cell->cpu_seconds, cell->gpu_seconds};
            if (row.seconds)
                g_array_append_val(auditor->slice->waiting, row);
            *cell = (struct waiting_cell){0};
        }
    }
    for (guint group = 0; group < history->groups->len; group++) {
        for (int r = 0; r < RESOURCES; r++) {
            for (int c = 0; c < CLASSES; c++) {
                struct capacity_hour row = {hour, (uint16_t)group, (uint8_t)r, (uint8_t)c,
                                            auditor->hour_so_far[group][r][c]};
                if (row.seconds)
                    g_array_append_val(auditor->slice->capacity, row);
                auditor->hour_so_far[group][r][c] = 0;
            }
        }
    }
    topics_close_hour(&auditor->topics, hour, auditor->slice->topics);
    auditor->hour += HOUR;
}

VECTORISED static void add_scaled(int64_t *restrict sums, const int64_t *restrict rates,
                                  size_t count, int64_t seconds)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += rates[i] * seconds;
}

/* Counts the state, which stands throughout the period. */
static void count_period(struct auditor *auditor, struct period period, bool changed)
{
    struct capacity *capacity = &auditor->capacity;
    for (int64_t time = period.start; time < period.end; changed = false) {
        if (changed || time >= capacity->until)
            capacity_settle(capacity, time);
        int64_t end = MIN(period.end, MIN(capacity->until, auditor->hour + HOUR));
        add_scaled((int64_t *)auditor->hour_so_far, (const int64_t *)capacity->now,
                   (size_t)auditor->history->groups->len * RESOURCES * CLASSES, end - time);
        if (end == auditor->hour + HOUR || end == auditor->slice->period.end)
            close_hour(auditor, end);
        time = end;
    }
}

void slice_run(struct slice *slice, const struct tally *tally)
{
    const struct history *history = tally->history;
    struct auditor auditor = {
        .slice = slice,
        .tally = tally,
        .history = history,
        .hour = tally_hour(history, slice->period.start),
        .cells = g_malloc0_n(keyed_count(&history->partitions), sizeof *auditor.cells),
        .hour_so_far = g_malloc0_n(history->groups->len, sizeof *auditor.hour_so_far),
    };
    keyed_init(&auditor.topics, sizeof(struct topic_hour));
    sweep_init(&auditor.sweep, history, slice->period.start, tally->options.replay,
               dossiers_observer(&auditor));
    struct replay *replay = auditor.sweep.replay;
    if (!auditor.capacity.replay)
        capacity_init(&auditor.capacity, replay);

    do {
        int64_t next = replay_next_time(replay);
        count_period(&auditor, (struct period){replay->now, MIN(next, slice->period.end)},
                     auditor.sweep.changed || replay->nodes_changed ||
                         replay->supply.plan.made_at == replay->now);
    } while (sweep_step(&auditor.sweep, slice->period.end));

    dossiers_close(&auditor);
    capacity_clear(&auditor.capacity);
    sweep_clear(&auditor.sweep);
    keyed_clear(&auditor.topics);
    g_free(auditor.cells);
    g_free(auditor.hour_so_far);
}
