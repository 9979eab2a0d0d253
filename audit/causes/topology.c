#include "audit/causes/trial.h"

bool cause_topology(struct trial *trial)
{
    if (!trial->entry->shape->has_layout)
        return false;
    const struct supply *supply = &trial->replay->supply;
    struct entry *entry = trial->entry;
    struct lane *lane = entry_open_lane(entry);
    enum layout layout = entry_layout(entry, trial->replay->now);
    enum layout required = layout_required(entry->shape);
    int widest = 0;
    if (layout != required)
        trial->until =
            MIN(trial->until, entry->waiter->phase.since + layout_patience(entry->shape));
    if (layout == LAYOUT_ANY || fit_by_placing(supply, lane, BASIS_FREE, layout, &widest))
        return false;
    if (layout != required && required != LAYOUT_ANY &&
        !fit_by_placing(supply, lane, BASIS_FREE, required, NULL))
        layout = required;
    trial_doubt(trial, trial->verdict.ruling.certain &&
                           (fit_by_placing(supply, lane, BASIS_HOPED, layout, NULL) ||
                            !fit_test(supply, lane, BASIS_SURE, LAYOUT_ANY)));
    trial->verdict.facts.in_use = widest;
    return trial_rule(trial, CAUSE_TOPOLOGY, DETAIL_CONTIGUOUS + (layout - LAYOUT_CONTIGUOUS));
}
