#include "audit/infer/extras.h"

#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

static int64_t share_of(const struct history *history, const struct counter *counter,
                        const struct request *request, const char *tres, int nodes, bool *estimated)
{
    g_autofree char *name =
        g_strconcat(counter->gres, *counter->type ? ":" : "", counter->type, NULL);
    uint32_t id = tres_id_named(history->records, "gres", name);
    if (id)
        return (tres_count(tres, id) + nodes - 1) / nodes;
    int64_t amount = 0;
    for (const struct gres_ask *ask = request->gres; ask < request->gres + MAX_GRES_ASKS; ask++) {
        if (!g_str_equal(history_word(history, ask->name), counter->gres))
            continue;
        if (!*counter->type ||
            g_ascii_strcasecmp(history_word(history, ask->type), counter->type) == 0)
            amount += ask->form == GRES_PER_NODE
                          ? ask->count
                          : (request_gres_total(request, ask) + nodes - 1) / nodes;
        else if (!ask->type)
            *estimated = true;
    }
    return amount;
}

uint16_t extras_intern(struct history *history, const struct kind *kind,
                       const struct request *request, const char *tres, int partition, int nodes,
                       bool *estimated)
{
    struct extras extras = {0};
    int count = 0;
    for (int slot = RESOURCES; slot < SLOTS && kind->counters[slot] != NONE; slot++) {
        const struct counter *counter =
            &ARRAY_DATA(history->counters, struct counter)[kind->counters[slot]];
        int64_t amount = counter->gres ? share_of(history, counter, request, tres, nodes, estimated)
                         : counter->partition == partition ? AS_CPUS
                                                           : 0;
        if (amount) {
            extras.counters[count] = kind->counters[slot];
            extras.amounts[count++] = (int32_t)MIN(amount, kind->size[slot]);
        }
    }
    if (!count)
        return 0;
    if (count < SLOTS - RESOURCES)
        extras.counters[count] = NONE;
    uint32_t number = keyed_number(&history->extras, &extras, sizeof extras, NULL);
    *KEYED_VALUE(&history->extras, struct extras, number) = extras;
    *estimated |= number >= UINT16_MAX;
    return number < UINT16_MAX ? (uint16_t)(number + 1) : 0;
}
