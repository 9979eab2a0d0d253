#include "tests/support/plain_causes.h"

#include "audit/infer/reservations.h"
#include "audit/infer/self_audit.h"
#include "audit/infer/sightings.h"
#include "audit/model/reasons.h"
#include "tests/support/plain_fit.h"

bool plain_rule(struct plain_trial *trial, enum cause cause, unsigned detail)
{
    trial->ruling.cause = (uint8_t)cause;
    trial->ruling.detail = (uint16_t)detail;
    return true;
}

bool plain_blame(struct plain_trial *trial, enum blocker_kind kind, uint32_t blocker)
{
    trial->ruling.blocker_kind = (uint8_t)kind;
    trial->ruling.blocker = blocker;
    return true;
}

static void doubt(struct plain_trial *trial, bool doubtful)
{
    trial->ruling.certain &= !doubtful;
}

static bool fits(const struct plain_trial *trial, unsigned terms)
{
    return plain_fits(trial->moment, trial->entry, terms, LAYOUT_ANY);
}

static bool not_eligible(struct plain_trial *trial)
{
    doubt(trial, trial->entry->phase.estimated);
    if (trial->entry->eligible)
        return false;
    return plain_rule(trial, CAUSE_NOT_ELIGIBLE, DETAIL_UNKNOWN + trial->entry->phase.hold_up);
}

static bool impossible(struct plain_trial *trial)
{
    const struct plain_entry *entry = trial->entry;
    doubt(trial, entry->estimated);
    if (entry->flaw == FLAW_LIMIT) {
        doubt(trial, entry->never_passes->rule.estimated);
        plain_blame(trial, BLOCKER_OWNER, (uint32_t)entry->never_passes->rule.owner);
    }
    return entry->flaw &&
           plain_rule(trial, CAUSE_IMPOSSIBLE_REQUEST, DETAIL_CPU + entry->flaw - FLAW_CPU);
}

static bool limit(struct plain_trial *trial)
{
    const struct check *check = trial->entry->blocking_limit;
    doubt(trial, trial->entry->limit_estimated || trial->entry->cohort->throttle_unknown);
    if (check && check->rule.owner != NONE)
        plain_blame(trial, BLOCKER_OWNER, (uint32_t)check->rule.owner);
    return check && plain_rule(trial, CAUSE_LIMIT, DETAIL_REASON + check->rule.reason);
}

static bool license(struct plain_trial *trial)
{
    int gauge = trial->entry->short_license;
    return gauge != NONE && plain_rule(trial, CAUSE_LICENSE, DETAIL_NONE) &&
           plain_blame(trial, BLOCKER_LICENSE,
                       history_gauge(trial->moment->history, gauge)->subject);
}

static bool scheduler_down(struct plain_trial *trial)
{
    bool gone = false;
    ARRAY_FOREACH (const struct period, blackout, trial->moment->history->blackouts)
        gone |= blackout->start <= trial->moment->now && trial->moment->now < blackout->end;
    ARRAY_FOREACH (const struct closing, closing, trial->moment->history->closings)
        doubt(trial, closing->partition == trial->entry->bid->partition &&
                         closing->period.start <= trial->moment->now &&
                         trial->moment->now < closing->period.end);
    if (!gone && !trial->entry->partition_down)
        return false;
    doubt(trial, true);
    return plain_rule(trial, CAUSE_SCHEDULER,
                      gone ? DETAIL_CONTROLLER_DOWN : DETAIL_PARTITION_DOWN);
}

/* Over the nodes that it may use: of a counter or, on nodes without that, of `slot` (or NONE). */
static int64_t free_total(const struct plain_trial *trial, unsigned terms, int counter, int slot)
{
    int64_t total = 0;
    for (int node = 0; node < trial->moment->occupancy.node_count; node++) {
        struct room room;
        if (!plain_room(trial->moment, trial->entry, node, terms, &room))
            continue;
        int own =
            counter == NONE ? NONE : kind_slot(&trial->moment->site->kinds[room.kind], counter);
        total += own != NONE ? room.free[own] : slot != NONE ? room.free[slot] : 0;
    }
    return total;
}

static enum detail shortage(const struct plain_trial *trial, unsigned terms)
{
    const struct shape *shape = &trial->entry->shape;
    if (free_total(trial, terms, NONE, RESOURCE_CPU) < shape->demand.cpus ||
        free_total(trial, terms, shape->partition_counter, RESOURCE_CPU) < shape->demand.cpus)
        return DETAIL_CPU;
    if (free_total(trial, terms, NONE, RESOURCE_MEM) < shape->demand.memory)
        return DETAIL_MEM;
    if (free_total(trial, terms, NONE, RESOURCE_GPU) < shape->request.gpus)
        return DETAIL_GRES;
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++) {
        int counter = ask->of_type != NONE ? ask->of_type : ask->of_name;
        int64_t nodes = ask->form == GRES_PER_NODE ? shape->request.min_nodes : 1;
        if (counter != NONE && free_total(trial, terms, counter,
                                          ask->is_gpu ? RESOURCE_GPU : NONE) < ask->count * nodes)
            return DETAIL_GRES;
    }
    return DETAIL_FRAGMENTATION;
}

static bool resources(struct plain_trial *trial)
{
    if (trial->ruling.fits == FITS_YES)
        return false;
    if (fits(trial, PLAIN_ALL_UP)) {
        doubt(trial, !fits(trial, PLAIN_ALL_UP | PLAIN_SURE));
        return plain_rule(trial, CAUSE_RESOURCES, DETAIL_NODES_DOWN);
    }
    plain_rule(trial, CAUSE_RESOURCES, shortage(trial, 0));
    doubt(trial, trial->ruling.certain && (shortage(trial, PLAIN_HOPED) != trial->ruling.detail ||
                                           shortage(trial, PLAIN_SURE) != trial->ruling.detail ||
                                           fits(trial, PLAIN_ALL_UP | PLAIN_HOPED)));
    return true;
}

/* The earliest that takes a node with room for it; else its own, outside which those nodes lie. */
static int blocking_reservation(const struct plain_trial *trial)
{
    const struct plain_moment *moment = trial->moment;
    g_autoptr(GArray) candidates = plain_candidates(moment, trial->entry, 0);
    for (int r = 0; r < (int)moment->history->reservations->len; r++)
        ARRAY_FOREACH (const struct candidate, candidate, candidates)
            if (plain_meets_reservation(moment, trial->entry, r) &&
                plain_reservation_has(moment, r, moment->site->kind_of[candidate->node]))
                return r;
    return trial->entry->own_reservation;
}

static bool reservation(struct plain_trial *trial)
{
    doubt(trial, !trial->moment->history->records->coverage[TABLE_RESERVATIONS].available);
    if (fits(trial, PLAIN_UNRESERVED))
        return false;
    const struct reservation *found =
        history_reservation(trial->moment->history, blocking_reservation(trial));
    unsigned reason = trial->entry->cohort->reason;
    bool witnessed = found->record->created || trial->moment->now >= found->period.start ||
                     reason == REASON_NODE_NOT_AVAILABLE || reason == REASON_RESERVATION;
    doubt(trial, !witnessed || found->cpus_per_node || fits(trial, PLAIN_UNRESERVED | PLAIN_HOPED));
    doubt(trial, found->record->removed &&
                     trial->moment->now >
                         sightings_look_before(trial->moment->history, found->record->removed));
    plain_blame(trial, BLOCKER_RESERVATION, found->record->name);
    return plain_rule(trial, CAUSE_RESERVATION,
                      found->record->flags & RESERVATION_MAINT ? DETAIL_MAINTENANCE
                                                               : DETAIL_ADVANCE);
}

static bool topology(struct plain_trial *trial)
{
    const struct plain_entry *entry = trial->entry;
    enum layout layout = plain_layout(trial->moment, entry);
    if (plain_fits(trial->moment, entry, PLAIN_UNRESERVED, layout))
        return false;
    if (!plain_fits(trial->moment, entry, PLAIN_UNRESERVED, layout_required(&entry->shape)))
        layout = layout_required(&entry->shape);
    doubt(trial, plain_fits(trial->moment, entry, PLAIN_UNRESERVED | PLAIN_HOPED, layout) ||
                     !fits(trial, PLAIN_UNRESERVED | PLAIN_SURE));
    return plain_rule(trial, CAUSE_TOPOLOGY, DETAIL_CONTIGUOUS + layout - LAYOUT_CONTIGUOUS);
}

static bool priority_reservation(struct plain_trial *trial)
{
    doubt(trial, true);
    if (plain_has_room(trial->plan, trial->moment, trial->entry))
        return false;
    const struct plain_booking *first =
        plain_first_booking(trial->plan, trial->moment, trial->entry);
    plain_blame(trial, BLOCKER_JOB, first->job);
    return plain_rule(trial, CAUSE_PRIORITY_RESERVATION, DETAIL_NONE);
}

bool plain_explain_unready(struct plain_trial *trial)
{
    const struct plain_moment *moment = trial->moment;
    g_autoptr(GArray) candidates = plain_candidates(moment, trial->entry, PLAIN_UNRESERVED);
    int64_t ready = 0;
    bool completing = false;
    ARRAY_FOREACH (const struct candidate, candidate, candidates) {
        if (plain_holds(trial->plan, moment, trial->entry, candidate->node))
            continue;
        if (moment->occupancy.nodes[candidate->node].status != NODE_NOT_READY) {
            ready += shape_weight(&trial->entry->shape, candidate->offer);
            continue;
        }
        ARRAY_FOREACH (const struct outage, outage, moment->history->outages)
            completing |= outage->node == candidate->node && outage->status == NODE_NOT_READY &&
                          !outage->powering_up && outage->period.start <= moment->now &&
                          moment->now < outage->period.end;
    }
    return ready < shape_quorum(&trial->entry->shape) &&
           plain_rule(trial, CAUSE_SCHEDULER, completing ? DETAIL_COMPLETING : DETAIL_POWERING_UP);
}

static void judge_fit(struct plain_trial *trial)
{
    const struct plain_entry *entry = trial->entry;
    bool fitted = fits(trial, 0);
    trial->ruling.fits = fitted ? FITS_YES : FITS_NO;
    doubt(trial, entry->shape.estimated || trial->moment->now < trial->moment->site->sure.start ||
                     trial->moment->now >= trial->moment->site->sure.end ||
                     trial->moment->history->audit->of_partition[entry->bid->partition].poor ||
                     fits(trial, fitted ? PLAIN_SURE : PLAIN_HOPED) != fitted);
}

static bool is_finding(const struct plain_trial *trial)
{
    const struct shape *shape = &trial->entry->shape;
    if (trial->ruling.fits == FITS_YES || trial->ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return true;
    return trial->ruling.fits == FITS_NO &&
           (shape->request.gpus ? free_total(trial, 0, NONE, RESOURCE_GPU) >= shape->request.gpus
                                : free_total(trial, 0, NONE, RESOURCE_CPU) >= shape->demand.cpus);
}

static bool tasks_might_differ(struct ruling ruling)
{
    switch (ruling.cause) {
    case CAUSE_RESOURCES:
        return ruling.detail == DETAIL_FRAGMENTATION ||
               (ruling.detail == DETAIL_NODES_DOWN && ruling.finding);
    case CAUSE_RESERVATION:
    case CAUSE_TOPOLOGY:
        return true;
    case CAUSE_IMPOSSIBLE_REQUEST:
        return false;
    default:
        return ruling.fits == FITS_NO && ruling.finding;
    }
}

struct plain_trial plain_try(const struct plain_moment *moment, const struct plain_plan *plan,
                             const struct plain_entry *entry)
{
    static bool (*const applies[ROW_COULD_START])(struct plain_trial *) = {
        not_eligible, impossible,           limit, license, scheduler_down, resources, reservation,
        topology,     priority_reservation,
    };
    struct plain_trial trial = {moment,
                                plan,
                                entry,
                                {.cause = CAUSE_UNEXPLAINED, .fits = FITS_UNKNOWN, .certain = true},
                                ROW_NOT_ELIGIBLE};
    if (entry->shape.partition)
        judge_fit(&trial);
    for (; trial.row < ROW_COULD_START; trial.row++) {
        if (trial.row == ROW_RESOURCES && trial.ruling.fits == FITS_UNKNOWN) {
            doubt(&trial, true);
            trial.row = ROW_PRIORITY_RESERVATION;
            break;
        }
        if (applies[trial.row](&trial))
            break;
    }
    trial.ruling.finding = entry->eligible && is_finding(&trial);
    doubt(&trial, entry->shape.request.may_be_tasks && tasks_might_differ(trial.ruling));
    return trial;
}
