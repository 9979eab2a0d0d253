#include "audit/tally/limit_use.h"

#include "audit/infer/usage.h"

#include <math.h>

enum { MOST_SAMPLES = 170 };

static bool is_charged(const struct history *history, uint32_t number, const GArray *uses)
{
    const struct payer *payer = history_payer(history, number);
    for (uint32_t i = payer->first_gauge; i < payer->first_gauge + payer->gauge_count; i++)
        ARRAY_FOREACH (const struct limit_use, use, uses)
            if (use->rule.gauge == g_array_index(history->policies->payer_gauges, int32_t, i))
                return true;
    return false;
}

static int64_t first_sample_from(const struct history *history, int64_t step, int64_t time)
{
    return (MAX(time - history->window.start, 0) + step - 1) / step;
}

/* By sample: 2 x run where it is first seen, + 1 where it is gone. Most runs fall between two. */
static GArray *list_events(const struct history *history, const GArray *uses, int64_t step)
{
    GArray *events = ARRAY_NEW(struct timed);
    uint32_t payers = keyed_count(&history->policies->payers);
    g_autofree bool *charged = g_new(bool, payers);
    for (uint32_t payer = 0; payer < payers; payer++)
        charged[payer] = is_charged(history, payer, uses);
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        if (!charged[run->payer])
            continue;
        int64_t first = first_sample_from(history, step, run->start);
        int64_t gone = first_sample_from(history, step, run->end);
        if (first < gone) {
            timed_add(events, first, 2 * i);
            timed_add(events, gone, 2 * i + 1);
        }
    }
    timed_sort(events);
    return events;
}

static void take_sample(struct limit_use *use, int sample, const struct meter *meter,
                        struct rulebook *rulebook)
{
    const struct history *history = meter->history;
    int64_t time = history->window.start + sample * use->step;
    int gauge = use->rule.gauge;
    enum measure measure = history_gauge(history, gauge)->measure;
    use->in_use[sample] =
        round(measure == MEASURE_USAGE ? usage_minutes(history->policies->usage, gauge, time)
              : measure == MEASURE_RUN_MINUTES ? meter_minutes_left(meter, gauge, time)
                                               : (double)meter->readings[gauge].value);
    ARRAY_FOREACH (const struct rule, rule, rulebook_rules(rulebook, use->payer, time)->list)
        if (rule->gauge == gauge && rule->field == use->rule.field)
            use->cap[sample] = (double)rule->cap;
}

void limit_uses_sample(const struct history *history, GArray *uses)
{
    if (!uses->len)
        return;
    int64_t length = period_seconds(history->window);
    int64_t grain = length >= 4 * DAY ? HOUR : length >= 2 * HOUR ? MINUTE : 1;
    int64_t step = (length / MOST_SAMPLES / grain + 1) * grain;
    int count = (int)first_sample_from(history, step, history->window.end);
    ARRAY_FOREACH (struct limit_use, use, uses) {
        use->step = step;
        use->count = count;
        use->in_use = g_new0(double, count);
        use->cap = g_new0(double, count);
    }
    g_autoptr(GArray) events = list_events(history, uses, step);
    struct rulebook *rulebook = rulebook_create(history);
    struct meter meter;
    meter_init(&meter, history);
    uint32_t next = 0;
    for (int sample = 0; sample < count; sample++) {
        for (; timed_at(events, next) <= sample; next++) {
            uint32_t item = timed_item(events, next);
            struct charge charge = charge_of_run(history, history_run(history, item / 2));
            meter_charge(&meter, &charge, item % 2 ? -1 : 1);
        }
        ARRAY_FOREACH (struct limit_use, use, uses)
            take_sample(use, sample, &meter, rulebook);
    }
    meter_clear(&meter);
    rulebook_destroy(rulebook);
}

void limit_use_clear(void *use)
{
    g_free(((struct limit_use *)use)->in_use);
    g_free(((struct limit_use *)use)->cap);
}
