#include "audit/tally/request_mix.h"

enum { QUARTER_BIN = 3, OPEN_BIN = MIX_BINS - 1 };

static const struct {
    const char *name;
    double most[OPEN_BIN];
    const char *bins[MIX_BINS];
} measures[MIX_MEASURES] = {
    {"memory_per_cpu",
     {512, 1024, 2048, 4096, 8192, 16384, 32768},
     {"512M", "1G", "2G", "4G", "8G", "16G", "32G", "more"}},
    {"limit_used",
     {0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1},
     {"1%", "5%", "10%", "25%", "50%", "75%", "100%", "no limit"}},
};

const char *mix_measure_name(enum mix_measure measure)
{
    return measures[measure].name;
}

const char *mix_bin_name(enum mix_measure measure, int bin)
{
    return measures[measure].bins[bin];
}

static struct mix_bin *count(struct request_mix *mix, enum mix_measure measure, double value,
                             text_id user, uint64_t cpu_seconds)
{
    int bin = 0;
    for (int i = 0; i < OPEN_BIN; i++)
        bin += value > measures[measure].most[i];
    headcount_add(&mix->bins[measure][bin].who, user, 1);
    mix->bins[measure][bin].cpu_seconds += cpu_seconds;
    mix->jobs[measure]++;
    mix->short_of_limit += measure == MIX_LIMIT_USED && bin <= QUARTER_BIN;
    return &mix->bins[measure][bin];
}

static bool is_above_node(const struct history *history, const struct run *run,
                          const struct piece *piece)
{
    const struct site *site = history_site_at(history, run->start);
    int kind = site->kind_of[piece->first_node];
    return kind != NONE && site->described &&
           (int64_t)piece->memory * site->kinds[kind].size[RESOURCE_CPU] >
               (int64_t)piece->cpus * site->kinds[kind].size[RESOURCE_MEM];
}

static void count_run(struct request_mix *mix, const struct history *history, const struct run *run,
                      const struct job_record *job)
{
    uint64_t cpu_seconds = run_seconds(history, run) * run_cpus(history, run);
    const struct piece *piece =
        run[0].first_piece < run[1].first_piece ? history_piece(history, run->first_piece) : NULL;
    if (piece && piece->cpus && piece->memory) {
        bool above = is_above_node(history, run, piece);
        count(mix, MIX_MEMORY_PER_CPU, (double)piece->memory / piece->cpus, job->user, cpu_seconds)
            ->above_node += above;
        mix->above_node += above;
    }
    if (run->end >= history->window.end || run->flags & RUN_RUNAWAY)
        return;
    double used = (double)(run->end - run->start) / MINUTE / MAX(job->time_limit, 1);
    count(mix, MIX_LIMIT_USED, job->time_limit >= UNSET ? G_MAXDOUBLE : MIN(used, 1), job->user,
          cpu_seconds);
}

void request_mix_init(struct request_mix *mix, const struct tally *tally)
{
    const struct history *history = tally->history;
    *mix = (struct request_mix){0};
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        const struct job_record *job = run_shown(tally, run);
        if (job && run->start < history->window.end && run->end >= history->window.start)
            count_run(mix, history, run, job);
    }
    for (int measure = 0; measure < MIX_MEASURES; measure++)
        for (int bin = 0; bin < MIX_BINS; bin++)
            headcount_finish(&mix->bins[measure][bin].who);
}
