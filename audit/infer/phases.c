#include "audit/infer/phases.h"

#include "audit/infer/hold_ups.h"
#include "audit/infer/options.h"
#include "audit/infer/sightings.h"
#include "audit/model/reasons.h"

/* A wait's state: an enum hold_up, or one of these. */
enum { ELIGIBLE = HOLD_UP_BEGIN_TIME + 1, UNTOLD };

/* The row settles that a job was eligible from time_eligible on, but nothing before that. */
enum doubt { SURE, DOUBT_BEFORE_ELIGIBLE, DOUBT };

struct look {
    const struct job_sighting *sighting; /* NULL before the first and after the last */
    int64_t last_seen;
    int state;
    bool overrules; /* it was held after time_eligible, as the later tasks of an array can be */
    bool altered;   /* an edit that the row cannot show has been seen by now */
};

struct telling {
    struct history *history;
    struct cohort *cohort;
    struct sightings seen;
    int64_t told;      /* the phases so far reach to here */
    bool contradicted; /* a snapshot shows that the row does not tell the whole wait */
};

static int state_seen(const struct history *history, const struct job_sighting *sighting)
{
    enum hold_up hold_up = hold_up_of_reason(sighting->reason);
    if (hold_up != HOLD_UP_UNKNOWN)
        return sighting->priority ? (int)hold_up : HOLD_UP_HELD;
    /* Slurm itself holds an impossible job. A job's own reservation may be open or not. */
    if (!sighting->priority || sighting->reason == REASON_RESERVATION ||
        sighting->reason == REASON_CLEANING)
        return UNTOLD;
    if (options_seen(history, sighting)->dependency)
        return HOLD_UP_DEPENDENCY;
    return sighting->reason == REASON_NONE ? UNTOLD : ELIGIBLE;
}

static bool same_request(const struct telling *telling, const struct job_sighting *sighting)
{
    const struct job_options *a = options_seen(telling->history, telling->seen.items[0]);
    const struct job_options *b = options_seen(telling->history, sighting);
    return a == b ||
           (!g_strcmp0(a->nodelist, b->nodelist) && !g_strcmp0(a->exclude, b->exclude) &&
            !g_strcmp0(a->licenses, b->licenses) && !g_strcmp0(a->reservation, b->reservation) &&
            !g_strcmp0(a->gres_per_node, b->gres_per_node) && a->tasks == b->tasks &&
            a->tasks_per_node == b->tasks_per_node && a->cpus_per_task == b->cpus_per_task &&
            a->switches == b->switches && a->contiguous == b->contiguous &&
            a->exclusive == b->exclusive &&
            (a->time_limit == b->time_limit || telling->cohort->edited_by));
}

static struct look look_at(const struct telling *telling, uint32_t index, bool altered)
{
    if (index >= telling->seen.count)
        return (struct look){.state = UNTOLD, .altered = altered};
    const struct job_sighting *sighting = telling->seen.items[index];
    struct look look = {sighting, sighting_last_seen(telling->history, sighting),
                        state_seen(telling->history, sighting),
                        .altered = altered || !same_request(telling, sighting)};
    look.overrules = look.state == HOLD_UP_HELD &&
                     look.last_seen > (int64_t)telling->cohort->eligible + CLOCK_SLACK;
    return look;
}

static void add(struct telling *telling, int64_t end, int state, bool estimated)
{
    GArray *phases = telling->history->phases;
    struct phase phase = {(uint32_t)MIN(end, UNLIMITED), (uint32_t)telling->told,
                          .hold_up = state == ELIGIBLE ? HOLD_UP_UNKNOWN : (uint8_t)state,
                          .eligible = state == ELIGIBLE, .estimated = estimated};
    struct phase *last =
        telling->cohort->phase_count ? &g_array_index(phases, struct phase, phases->len - 1) : NULL;
    if (phase.end <= telling->told)
        return;
    telling->told = phase.end;
    if (last && last->eligible == phase.eligible) {
        phase.since = last->since;
        if (last->hold_up == phase.hold_up && last->estimated == estimated) {
            last->end = phase.end;
            return;
        }
    }
    g_array_append_val(phases, phase);
    telling->cohort->phase_count++;
}

/* Carries the phases on to `end`. */
static void tell(struct telling *telling, int64_t end, struct look look, enum doubt doubt)
{
    const struct cohort *cohort = telling->cohort;
    bool untold = look.state == UNTOLD;
    bool row_in_doubt = cohort->hold_up_estimated || telling->contradicted;
    /* No hold lasts into the boot of the job's own nodes. */
    int64_t boot = cohort->prelude == PRELUDE_POWERING_UP ? cohort->prelude_start : NEVER;
    add(telling, MIN(end, look.overrules ? boot : cohort->eligible),
        untold ? cohort->hold_up : look.state,
        look.altered || doubt != SURE || (untold && row_in_doubt));
    add(telling, end, ELIGIBLE, look.altered || doubt == DOUBT);
}

static enum doubt doubt_between(struct look before, struct look after)
{
    bool adjacent = before.sighting && after.sighting &&
                    before.sighting->period.end == after.sighting->period.start;
    if (after.altered)
        return DOUBT;
    if (adjacent && before.state == after.state)
        return SURE;
    return before.overrules || after.overrules ? DOUBT : DOUBT_BEFORE_ELIGIBLE;
}

/* Whether the hold-up that was last seen is the one whose end the row dates. */
static bool lasts_until_dated(const struct telling *telling, struct look look)
{
    const struct cohort *cohort = telling->cohort;
    const struct job_options *options =
        options_of(telling->history, cohort_job(telling->history, cohort));
    bool another = (look.state != HOLD_UP_DEPENDENCY &&
                    options_seen(telling->history, look.sighting)->dependency) ||
                   (look.state != HOLD_UP_BEGIN_TIME && options->begin);
    return look.state < ELIGIBLE && !another && !look.overrules &&
           MIN(cohort->eligible, cohort_end(telling->history, cohort)) <=
               look.sighting->period.end + CLOCK_SLACK;
}

/* From submission to the first snapshot that showed the job. Returns the doubt about that time. */
static enum doubt tell_beginning(struct telling *telling, struct look first)
{
    const struct cohort *cohort = telling->cohort;
    int64_t start = first.sighting->period.start;
    bool at_once = sightings_look_before(telling->history, start) <= cohort->submit + CLOCK_SLACK;
    bool agrees = first.state == UNTOLD || (first.state == cohort->hold_up && !first.overrules);
    enum doubt doubt = agrees && !cohort->hold_up_estimated
                           ? SURE
                           : doubt_between((struct look){.state = UNTOLD}, first);
    bool guesses = at_once && cohort->hold_up_estimated;
    tell(telling, start, (struct look){.state = guesses ? first.state : UNTOLD}, doubt);
    return doubt;
}

static void date_stretches(struct phase *phases, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;)
        phases[i].until = i + 1 < count && phases[i + 1].eligible == phases[i].eligible
                              ? phases[i + 1].until
                              : phases[i].end;
}

void phases_add(struct history *history, struct cohort *cohort)
{
    struct telling telling = {history, cohort, sightings_of_cohort(history, cohort),
                              .told = cohort->submit};
    if (!telling.seen.count)
        return;
    cohort->first_phase = history->phases->len;
    for (uint32_t i = 0; i < telling.seen.count; i++) {
        int state = state_seen(history, telling.seen.items[i]);
        telling.contradicted |=
            state != UNTOLD && state != cohort->hold_up &&
            telling.seen.items[i]->period.start + CLOCK_SLACK < cohort->eligible;
    }

    struct look look = look_at(&telling, 0, false);
    enum doubt doubt = tell_beginning(&telling, look);
    for (uint32_t i = 1; look.sighting; i++) {
        struct look next = look_at(&telling, i, look.altered);
        struct period period = look.sighting->period;
        /* squeue ran a moment after the snapshot's time. */
        tell(&telling, MIN(period.start + CLOCK_SLACK, period.end), look, doubt);
        tell(&telling, look.last_seen + 1, look, SURE);
        doubt = doubt_between(look, next);
        tell(&telling, period.end, look,
             doubt == DOUBT_BEFORE_ELIGIBLE && lasts_until_dated(&telling, look) ? SURE : doubt);
        tell(&telling, next.sighting ? next.sighting->period.start : NEVER,
             (struct look){.state = UNTOLD, .altered = look.altered},
             doubt == DOUBT ? DOUBT : SURE);
        look = next;
    }
    date_stretches(ARRAY_DATA(history->phases, struct phase) + cohort->first_phase,
                   cohort->phase_count);
}

struct phase phase_search(const struct history *history, const struct cohort *cohort, int64_t time)
{
    const struct phase *phases = &g_array_index(history->phases, struct phase, cohort->first_phase);
    uint32_t low = 0;
    BISECT(low, cohort->phase_count - 1, phases[at].end <= time);
    return phases[low];
}
