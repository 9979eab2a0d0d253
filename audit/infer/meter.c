#include "audit/infer/meter.h"

#include "audit/model/slurm_text.h"

#include <math.h>

/* Above any real allocation, and low enough that the sum over all jobs cannot wrap. */
#define LARGEST_CHARGE (INT64_C(1) << 40)

void meter_init(struct meter *meter, const struct history *history)
{
    meter->history = history;
    meter->readings = g_new0(struct meter_reading, keyed_count(&history->policies->gauges));
    meter->changed = ARRAY_NEW(int);
}

void meter_clear(struct meter *meter)
{
    for (uint32_t i = 0; i < keyed_count(&meter->history->policies->gauges); i++)
        g_free(meter->readings[i].sharers);
    g_free(meter->readings);
    g_array_unref(meter->changed);
}

struct charge charge_of_run(const struct history *history, const struct run *run)
{
    const struct job_record *job = records_job(history->records, run->job);
    return (struct charge){job,
                           history_request(history, history->request_of[run->job]),
                           records_text(history->records, job->tres_alloc),
                           run->payer,
                           run->start,
                           run->due,
                           history_piece(history, run[0].first_piece),
                           history_piece(history, run[1].first_piece)};
}

static struct meter_reading *change(struct meter *meter, int gauge)
{
    struct meter_reading *reading = &meter->readings[gauge];
    if (!reading->changed) {
        reading->changed = true;
        reading->value_before = reading->value;
        g_array_append_val(meter->changed, gauge);
    }
    return reading;
}

static void charge_nodes(const struct meter *meter, struct meter_reading *reading,
                         const struct charge *charge, int sign)
{
    if (!reading->sharers)
        reading->sharers = g_new0(uint16_t, history_node_count(meter->history) + 1);
    for (const struct piece *piece = charge->pieces; piece != charge->pieces_end; piece++) {
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            reading->value -= reading->sharers[node] > 0;
            reading->sharers[node] = (uint16_t)(reading->sharers[node] + sign);
            reading->value += reading->sharers[node] > 0;
        }
    }
    if (!reading->value)
        g_clear_pointer(&reading->sharers, g_free);
}

static void charge_gauge(struct meter *meter, int number, const struct charge *charge, int sign)
{
    const struct history *history = meter->history;
    const struct gauge *gauge = history_gauge(history, number);
    int64_t amount =
        gauge->tres_id ? MIN(tres_count(charge->tres, gauge->tres_id), LARGEST_CHARGE) : 1;
    if (!amount)
        return;
    struct meter_reading *reading = change(meter, number);
    if (gauge->measure == MEASURE_NODES) {
        charge_nodes(meter, reading, charge, sign);
        return;
    }
    reading->value += sign * amount;
    if (gauge->measure == MEASURE_RUN_MINUTES || gauge->measure == MEASURE_USAGE) {
        double rate = (double)(sign * amount) *
                      policy_number(history, history_payer(history, charge->payer)->qos,
                                    POLICY_USAGE_FACTOR, charge->start, 1);
        double rate_due = rate * (double)(charge->due - history->window.start);
        reading->rate = reading->value ? reading->rate + rate : 0;
        reading->rate_due = reading->value ? reading->rate_due + rate_due : 0;
    }
}

void meter_charge(struct meter *meter, const struct charge *charge, int sign)
{
    const struct history *history = meter->history;
    const struct payer *payer = history_payer(history, charge->payer);
    for (uint32_t i = 0; i < payer->gauge_count; i++)
        charge_gauge(
            meter, g_array_index(history->policies->payer_gauges, int32_t, payer->first_gauge + i),
            charge, sign);

    const struct license_asks *asks = policies_licenses(history, charge->request);
    for (int i = 0; asks && i < (asks->any_one ? 1 : asks->count); i++)
        change(meter, asks->gauges[i])->value += sign * asks->amounts[i];

    int32_t array_gauge = NONE;
    if (policies_throttle(history->policies, charge->job->array_job_id, &array_gauge))
        change(meter, array_gauge)->value += sign;
}

void meter_settle(struct meter *meter)
{
    ARRAY_FOREACH (const int, gauge, meter->changed)
        meter->readings[*gauge].changed = false;
    meter->changed->len = 0;
}

double meter_minutes_left(const struct meter *meter, int gauge, int64_t time)
{
    const struct meter_reading *reading = &meter->readings[gauge];
    double elapsed = (double)(time - meter->history->window.start);
    return fmax(0, reading->rate_due - reading->rate * elapsed) / MINUTE;
}
