#include "audit/advice/spells.h"

#include "audit/tally/slicing.h"

#include <string.h>

struct tracing {
    const struct history *history;
    const bool *watched;
    struct replay_settings settings;
};

struct leg {
    struct period period;
    struct sweep sweep;
    GArray *spells;
};

const struct check *spell_check(const struct entry *entry, const struct verdict *verdict)
{
    const struct ruling *ruling = &verdict->ruling;
    if (ruling->traced || verdict->facts.of_component)
        return NULL;
    if (ruling->cause == CAUSE_IMPOSSIBLE_REQUEST)
        return ruling->detail == DETAIL_LIMIT ? entry->never_passes : NULL;
    return ruling->cause == CAUSE_LIMIT     ? entry->gate.limit
           : ruling->cause == CAUSE_LICENSE ? entry->gate.license
                                            : NULL;
}

bool ruling_same_reason(const struct ruling *a, const struct ruling *b)
{
    return a->cause == b->cause && a->detail == b->detail &&
           (a->cause == CAUSE_PRIORITY_RESERVATION || a->blocker == b->blocker);
}

/* A standing's data is the number of its open spell, plus one. */
static void close_spell(struct leg *leg, const struct waiter *waiter)
{
    guint open = GPOINTER_TO_UINT(standing_of(waiter)->data);
    if (open)
        ARRAY_DATA(leg->spells, struct spell)[open - 1].period.end = leg->sweep.replay->now;
}

static void on_departure(void *leg, const struct departure *departure)
{
    if (!departure->waiter->tasks)
        close_spell(leg, departure->waiter);
}

static void on_change(void *context, struct waiter *waiter, const struct verdict *before)
{
    (void)before;
    struct leg *leg = context;
    struct standing *standing = standing_of(waiter);
    const struct entry *entry = standing->entry;
    const struct check *check = spell_check(entry, &standing->verdict);
    struct spell spell = {{leg->sweep.replay->now, leg->period.end},
                          standing->verdict,
                          check ? check->rule.gauge : NONE,
                          entry->anywhere.pool ? fit_weight(&entry->anywhere, BASIS_FREE) : 0,
                          waiter->number};
    close_spell(leg, waiter);
    g_array_append_val(leg->spells, spell);
    standing->data = GUINT_TO_POINTER(leg->spells->len);
}

static void follow_leg(gpointer data, gpointer context)
{
    struct leg *leg = data;
    const struct tracing *tracing = context;
    sweep_init(&leg->sweep, tracing->history, leg->period.start, tracing->settings,
               (struct observer){.context = leg,
                                 .departs = on_departure,
                                 .changes = on_change,
                                 .watched = tracing->watched});
    while (sweep_step(&leg->sweep, leg->period.end))
        continue;
    sweep_clear(&leg->sweep);
}

static void add_legs(GArray *legs, const struct history *history, struct period period)
{
    period.end = MIN(period.end, history->window.end);
    g_autoptr(GArray) slices = slicing_cut(history, period);
    ARRAY_FOREACH (const struct period, slice, slices) {
        struct leg leg = {.period = *slice, .spells = ARRAY_NEW(struct spell)};
        g_array_append_val(legs, leg);
    }
}

/* Only the times at which a watched job waits are replayed. */
static GArray *plan_legs(const struct history *history, const bool *watched)
{
    GArray *legs = ARRAY_NEW(struct leg);
    struct period busy = {0, 0};
    for (uint32_t c = 0; c < history->cohorts->len; c++) {
        const struct cohort *cohort = history_cohort(history, c);
        if (!watched[c])
            continue;
        if (cohort->submit > busy.end + MINUTE) {
            add_legs(legs, history, busy);
            busy.start = MAX(cohort->submit, history->window.start);
        }
        busy.end = MAX(busy.end, cohort_end(history, cohort));
    }
    add_legs(legs, history, busy);
    return legs;
}

static int by_cohort_and_start(const void *a, const void *b)
{
    const struct spell *x = a;
    const struct spell *y = b;
    return x->cohort != y->cohort ? COMPARE(x->cohort, y->cohort)
                                  : COMPARE(x->period.start, y->period.start);
}

static GArray *join(GArray *all)
{
    struct spell *spells = ARRAY_DATA(all, struct spell);
    guint kept = 0;
    g_array_sort(all, by_cohort_and_start);
    for (guint i = 0; i < all->len; i++) {
        struct spell *last = kept ? &spells[kept - 1] : NULL;
        if (last && last->cohort == spells[i].cohort &&
            ruling_equal(&last->verdict.ruling, &spells[i].verdict.ruling))
            last->period.end = spells[i].period.end;
        else if (period_seconds(spells[i].period))
            spells[kept++] = spells[i];
    }
    return g_array_set_size(all, kept);
}

GArray *spells_trace(const struct history *history, const bool *watched,
                     struct replay_settings settings, int threads)
{
    g_autoptr(GArray) legs = plan_legs(history, watched);
    GArray *all = ARRAY_NEW(struct spell);
    slicing_run(legs, follow_leg, &(struct tracing){history, watched, settings}, threads);
    ARRAY_FOREACH (struct leg, leg, legs) {
        g_array_append_vals(all, leg->spells->data, leg->spells->len);
        g_array_unref(leg->spells);
    }
    return join(all);
}

GArray *spells_of(const GArray *all, uint32_t cohort, int64_t end)
{
    const struct spell *spells = ARRAY_DATA(all, struct spell);
    GArray *own = ARRAY_NEW(struct spell);
    guint next = 0;
    BISECT(next, all->len, spells[at].cohort < cohort);
    for (; next < all->len && spells[next].cohort == cohort && spells[next].period.start < end;
         next++) {
        struct spell spell = spells[next];
        spell.period.end = MIN(spell.period.end, end);
        g_array_append_val(own, spell);
    }
    return own;
}
