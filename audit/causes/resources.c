#include "audit/causes/trial.h"

struct shortage {
    enum detail detail;
    int64_t free, wanted;
};

static int64_t free_total(const struct lane *lane, enum trust doubtful, enum resource resource)
{
    return lane->pool->totals[TRUST_SURE][resource] +
           (doubtful == TRUST_SURE ? 0 : lane->pool->totals[doubtful][resource]);
}

static int64_t free_in_counter(const struct trial *trial, enum trust doubtful, int counter)
{
    const struct lane *lane = &trial->entry->anywhere;
    const struct site *site = trial->replay->site;
    const struct vacancies *vacancies = supply_vacancies(&trial->replay->supply, lane->pool->view);
    int64_t total = 0;
    BITSET_FOREACH (k, lane->pool->kinds, site->kind_count) {
        int slot = kind_slot(&site->kinds[k], counter);
        /* A node has a counter for a type of GPU, or for a partition, only if it is not the whole.
         */
        const struct counter *named =
            &g_array_index(trial->replay->history->counters, struct counter, counter);
        if (slot == NONE)
            slot = !named->gres                      ? RESOURCE_CPU
                   : g_str_equal(named->gres, "gpu") ? RESOURCE_GPU
                                                     : NONE;
        if (slot != NONE)
            total += vacancies->sums[k][TRUST_SURE][slot] +
                     (doubtful == TRUST_SURE ? 0 : vacancies->sums[k][doubtful][slot]);
    }
    return total;
}

static struct shortage gres_shortage(const struct trial *trial, enum trust doubtful)
{
    const struct shape *shape = trial->entry->shape;
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++) {
        int counter = ask->of_type != NONE ? ask->of_type : ask->of_name;
        int64_t wanted =
            ask->count * (ask->form == GRES_PER_NODE ? (int64_t)shape->request.min_nodes : 1);
        if (counter != NONE && free_in_counter(trial, doubtful, counter) < wanted)
            return (struct shortage){DETAIL_GRES, free_in_counter(trial, doubtful, counter),
                                     wanted};
    }
    return (struct shortage){DETAIL_FRAGMENTATION, 0, 0};
}

/* The first resource whose free total, over the nodes that the job may use, is short. */
static struct shortage find_shortage(const struct trial *trial, enum trust doubtful)
{
    const struct shape *shape = trial->entry->shape;
    int64_t wanted[RESOURCES] = {shape->demand.cpus, shape->demand.memory, shape->request.gpus};
    for (int r = 0; r < RESOURCES; r++) {
        int64_t free = free_total(&trial->entry->anywhere, doubtful, r);
        if (r == RESOURCE_CPU && shape->partition_counter != NONE)
            free = MIN(free, free_in_counter(trial, doubtful, shape->partition_counter));
        if (free < wanted[r])
            return (struct shortage){DETAIL_CPU + r, free, wanted[r]};
    }
    return shape->uses_counters ? gres_shortage(trial, doubtful)
                                : (struct shortage){DETAIL_FRAGMENTATION, 0, 0};
}

bool trial_enough_idle(const struct trial *trial)
{
    const struct shape *shape = trial->entry->shape;
    const struct lane *lane = &trial->entry->anywhere;
    return shape->request.gpus ? free_total(lane, TRUST_UNSURE, RESOURCE_GPU) >= shape->request.gpus
                               : free_total(lane, TRUST_UNSURE, RESOURCE_CPU) >= shape->demand.cpus;
}

void trial_note_shortage(struct trial *trial)
{
    const struct lane *lane = &trial->entry->anywhere;
    struct facts *facts = &trial->verdict.facts;
    if (trial->verdict.ruling.detail == DETAIL_FRAGMENTATION) {
        bool wants_gpus = *lane_cell(lane, COLUMN_TOTAL + RESOURCE_GPU);
        facts->in_use = free_total(lane, TRUST_UNSURE, wants_gpus ? RESOURCE_GPU : RESOURCE_CPU);
        return;
    }
    enum resource resource = trial->verdict.ruling.detail - DETAIL_CPU;
    facts->have = free_total(lane, TRUST_UNSURE, resource);
    facts->need = *lane_cell(lane, COLUMN_TOTAL + resource);
}

bool cause_resources(struct trial *trial)
{
    const struct supply *supply = &trial->replay->supply;
    struct lane *lane = &trial->entry->anywhere;
    if (trial->verdict.ruling.fits != FITS_NO)
        return false;
    if (fit_test(supply, lane, BASIS_ALL_UP, LAYOUT_ANY)) {
        trial_doubt(trial, trial->verdict.ruling.certain &&
                               !fit_test(supply, lane, BASIS_SURE_UP, LAYOUT_ANY));
        return trial_rule(trial, CAUSE_RESOURCES, DETAIL_NODES_DOWN);
    }
    struct shortage shortage = find_shortage(trial, TRUST_UNSURE);
    if (lane->shape->has_odd_totals)
        pool_watch(lane, true);
    trial_doubt(trial, trial->verdict.ruling.certain &&
                           (find_shortage(trial, TRUST_HOPED).detail != shortage.detail ||
                            find_shortage(trial, TRUST_SURE).detail != shortage.detail ||
                            fit_test(supply, lane, BASIS_HOPED_UP, LAYOUT_ANY)));
    trial_rule(trial, CAUSE_RESOURCES, shortage.detail);
    trial_note_shortage(trial);
    if (lane->shape->has_odd_totals && shortage.detail != DETAIL_FRAGMENTATION) {
        trial->verdict.facts.have = shortage.free;
        trial->verdict.facts.need = shortage.wanted;
    }
    return true;
}
