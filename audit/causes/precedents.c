#include "audit/causes/precedents.h"

#include "audit/replay/pool_news.h"

static const struct lane *open_lane(const struct entry *entry)
{
    return entry->unreserved.pool ? &entry->unreserved : &entry->anywhere;
}

static bool is_watching(const struct entry *entry)
{
    return entry->anywhere.watching | entry->unreserved.watching;
}

static uint32_t situation_of(const struct replay *replay, const struct entry *entry,
                             int64_t could_start_since)
{
    const struct lane *open = open_lane(entry);
    uint32_t signs = (uint32_t)*lane_cell(&entry->anywhere, COLUMN_SEEN);
    uint32_t open_signs = (uint32_t)*lane_cell(open, COLUMN_SEEN) & SIGNS_OF_FIT;
    bool is_held = fit_weight(open, BASIS_UNHELD) < *lane_cell(open, COLUMN_QUORUM);
    bool is_overdue = replay->now >= could_start_since + replay->allowance;
    return open_signs << (SIGN_BITS + 3) | signs << 3 | is_held << 2 | is_overdue << 1 | 1;
}

/* Where the situation's precedent is or would go. In a full list, that displaces another. */
static unsigned place_of(const struct precedents *precedents, uint32_t situation)
{
    unsigned place = situation * UINT32_C(0x9e3779b9) >> (32 - PRECEDENT_BITS);
    for (int tried = 0; tried < PRECEDENTS; tried++, place = (place + 1) % PRECEDENTS)
        if (precedents->rulings[place].blocker == situation || !precedents->rulings[place].blocker)
            break;
    return place;
}

void precedents_add(struct precedents *precedents, const struct trial *trial,
                    int64_t could_start_since)
{
    struct entry *entry = trial->entry;
    if (entry->waiter->entry_count > 1 || entry->waiter->is_component || !entry->anywhere.pool ||
        is_watching(entry) || traces_may_apply(trial->replay, entry))
        return;
    uint32_t situation = situation_of(trial->replay, entry, could_start_since);
    struct ruling *precedent = &precedents->rulings[place_of(precedents, situation)];
    *precedent = trial->verdict.ruling;
    precedent->blocker = situation;
}

/* The cause itself is heard again, for its numbers and for the job that it blames. */
static void renew_facts(struct trial *trial)
{
    switch ((enum cause)trial->verdict.ruling.cause) {
    case CAUSE_NOT_ELIGIBLE:
        cause_not_eligible(trial);
        break;
    case CAUSE_IMPOSSIBLE_REQUEST:
        cause_impossible_request(trial);
        break;
    case CAUSE_LIMIT:
        cause_limit(trial);
        break;
    case CAUSE_LICENSE:
        cause_license(trial);
        break;
    case CAUSE_RESOURCES:
        if (trial->verdict.ruling.detail != DETAIL_NODES_DOWN)
            trial_note_shortage(trial);
        break;
    case CAUSE_RESERVATION:
        cause_reservation(trial);
        break;
    case CAUSE_PRIORITY_RESERVATION:
        trial_blame_booking(trial, entry_open_lane(trial->entry));
        break;
    case CAUSE_TOPOLOGY: /* its lane is always watching */
    case CAUSE_SCHEDULER:
    case CAUSE_UNEXPLAINED:
    case CAUSES:
        break;
    }
}

bool precedents_follow(const struct precedents *precedents, struct replay *replay,
                       struct entry *entry, int64_t *could_start_since, struct trial *trial)
{
    uint32_t situation = situation_of(replay, entry, *could_start_since);
    struct ruling ruling = precedents->rulings[place_of(precedents, situation)];
    if (ruling.blocker != situation || is_watching(entry))
        return false;
    bool in_cycle = ruling.detail == DETAIL_CYCLE;
    bool could_start = in_cycle | (ruling.cause == CAUSE_UNEXPLAINED);
    ruling.blocker = 0;
    trial_open(trial, replay, entry, ruling);
    *lane_cell(open_lane(entry), COLUMN_HEEDS_PLAN) = -(ruling.cause >= CAUSE_PRIORITY_RESERVATION);
    *could_start_since = could_start ? MIN(*could_start_since, replay->now) : NEVER;
    lane_set_due(&entry->anywhere, in_cycle ? *could_start_since + replay->allowance : NEVER);
    renew_facts(trial);
    return true;
}
