#include "audit/simulate/backfill.h"

#include "audit/replay/planner.h"
#include "audit/replay/quota.h"
#include "audit/simulate/allocation.h"
#include "audit/simulate/pending.h"
#include "audit/simulate/ticket.h"

/* Partitions that share nodes. Bookings there matter only while a job behind could still start. */
struct island {
    guint hopeful_end; /* from here on in the queue, none of its jobs could start */
    bool changed;      /* since the job before that was seen to have room */
    int64_t work;
};

struct backfill {
    struct controller *controller;
    struct plan plan;
    struct forecast forecast;
    struct quota quota;
    GArray *barriers;
    int partition_count;
    int *island_of;
    struct island *islands;
    int *attempts, *booked; /* for each partition */
    int64_t tests_left, starts_left;
};

/* A pass goes down the queue, so every booking so far is that of a job ahead. */
static const int32_t ahead = 0;

struct backfill *backfill_create(struct controller *controller)
{
    int count = (int)keyed_count(&controller->history->partitions);
    struct backfill *backfill = g_new(struct backfill, 1);
    *backfill = (struct backfill){
        .controller = controller,
        .barriers = ARRAY_NEW(struct barrier),
        .partition_count = count,
        .island_of = site_islands(controller->site, count),
        .islands = g_new0(struct island, count),
        .attempts = g_new(int, count),
        .booked = g_new(int, count),
    };
    plan_init(&backfill->plan, controller->occupancy.node_count);
    forecast_init(&backfill->forecast, &controller->occupancy, &backfill->plan);
    quota_init(&backfill->quota, controller->settings);
    return backfill;
}

void backfill_destroy(struct backfill *backfill)
{
    quota_clear(&backfill->quota);
    forecast_clear(&backfill->forecast);
    plan_clear(&backfill->plan);
    g_array_unref(backfill->barriers);
    g_free(backfill->island_of);
    g_free(backfill->islands);
    g_free(backfill->attempts);
    g_free(backfill->booked);
    g_free(backfill);
}

static struct island *island_of(const struct backfill *backfill, const struct ticket *ticket)
{
    return &backfill->islands[backfill->island_of[ticket->bid.partition]];
}

static bool could_start(const struct backfill *backfill, struct ticket *ticket)
{
    return ticket_permit(backfill->controller, ticket) <= PERMIT_ON_HELD_NODES &&
           selection_exists(backfill->controller, ticket,
                            (struct off_limits){NULL, &backfill->plan});
}

/* Whether a job of the island, at this place in the queue or behind it, could still start. */
static bool matters(const struct backfill *backfill, struct island *island, guint place)
{
    for (; island->changed && island->hopeful_end > place; island->hopeful_end--) {
        struct ticket *last = controller_ticket(backfill->controller, island->hopeful_end - 1);
        if (island_of(backfill, last) == island && could_start(backfill, last)) {
            island->changed = false;
            break;
        }
    }
    return island->hopeful_end > place;
}

static bool may_book(const struct backfill *backfill, const struct ticket *ticket)
{
    const struct controller *controller = backfill->controller;
    int most = controller->settings->bf_job_part_count_reserve;
    int partition = ticket->bid.partition;
    return ticket->may_book && ticket_may_reserve(controller, ticket) &&
           (!most || backfill->booked[partition] < most) &&
           (!controller->plan_depth || island_of(backfill, ticket)->work <= PLAN_FREE_WORK ||
            backfill->attempts[partition] < controller->plan_depth);
}

static bool book(struct backfill *backfill, const struct ticket *ticket, int64_t earliest,
                 bool again)
{
    const struct controller *controller = backfill->controller;
    struct guest guest = ticket_guest(controller, ticket);
    struct forecast_question question = {
        .shape = guest.shape,
        .layout = ticket_layout(controller, ticket),
        .kinds = guest_own_reservation(&guest) == NONE ? NULL : ticket->kinds,
        .barriers = backfill->barriers,
        .rank = ahead,
        .horizon = {earliest, controller->now + controller->settings->bf_window},
        .again = again,
    };
    guest_barriers(&guest, question.horizon.end, backfill->barriers);
    int64_t start = forecast_start(&backfill->forecast, &question);
    backfill->attempts[ticket->bid.partition]++;
    island_of(backfill, ticket)->work += controller->site->total_nodes;
    if (start == NEVER)
        return false;
    struct booking booking = {.period = forecast_slot(guest.shape, start),
                              .rank = &ahead,
                              .partition = ticket->bid.partition};
    plan_book(&backfill->plan, booking, ARRAY_DATA(backfill->forecast.nodes, int),
              (int)backfill->forecast.nodes->len);
    backfill->booked[ticket->bid.partition]++;
    island_of(backfill, ticket)->changed = true;
    return true;
}

static enum attempt try_to_start(struct backfill *backfill, struct ticket *ticket)
{
    struct controller *controller = backfill->controller;
    struct pending *pending = ticket->pending;
    struct off_limits off_limits = {NULL, &backfill->plan};
    enum attempt attempt = ATTEMPT_NO_NODES;
    if (!pending->next_component) {
        attempt = allocation_try(controller, ticket, off_limits, JOB_STARTED_BY_BACKFILL);
    } else if (pending->tried_in != controller->plans) {
        /* The first component to come up speaks for all: later, its own booking is in the way. */
        for (struct pending *part = pending; part->tried_in != controller->plans;
             part = part->next_component)
            part->tried_in = controller->plans;
        if (allocation_try_together(controller, pending, off_limits))
            attempt = ATTEMPT_STARTED;
    }
    if (attempt == ATTEMPT_STARTED) {
        forecast_reset(&backfill->forecast, controller->now);
        island_of(backfill, ticket)->changed = true;
        backfill->starts_left--;
    }
    return attempt;
}

/* Each of the ticket's jobs in turn starts or is booked, until one can do neither. */
static void take_turns(struct backfill *backfill, guint place)
{
    struct controller *controller = backfill->controller;
    struct ticket *ticket = controller_ticket(controller, place);
    const struct pending *pending = ticket->pending;
    const struct payer *payer = history_payer(controller->history, ticket->bid.payer);
    bool limit_stops = controller->settings->assoc_limit_stop;
    int64_t most =
        pending->cohort.is_array ? MAX(1, controller->settings->bf_max_job_array_resv) : NEVER;
    for (int64_t booked = 0; booked < MIN(most, pending->left) && backfill->tests_left > 0 &&
                             backfill->starts_left > 0;) {
        enum permit permit = ticket_permit(controller, ticket);
        bool limited = permit > PERMIT_ON_HELD_NODES;
        if (permit >= PERMIT_NO_LICENSE || (limited && !limit_stops) ||
            !quota_take(&backfill->quota, payer, ticket->bid.partition, 1))
            return;
        backfill->tests_left--;
        if (!matters(backfill, island_of(backfill, ticket), place)) {
            int64_t rest = MIN(most, pending->left) - booked - 1;
            backfill->tests_left -=
                quota_take(&backfill->quota, payer, ticket->bid.partition, rest);
            return;
        }
        enum attempt attempt = limited  ? ATTEMPT_OVER_LIMIT
                               : booked ? ATTEMPT_NO_NODES
                                        : try_to_start(backfill, ticket);
        if (attempt == ATTEMPT_STARTED)
            continue;
        limited = attempt == ATTEMPT_OVER_LIMIT || permit == PERMIT_ON_HELD_NODES;
        if ((limited && !limit_stops) || !may_book(backfill, ticket) ||
            !book(backfill, ticket, controller->now + (limited ? LIMIT_STOP_WAIT : 0), booked > 0))
            return;
        booked++;
    }
}

void backfill_run(struct backfill *backfill)
{
    struct controller *controller = backfill->controller;
    const struct scheduler_settings *settings = controller->settings;
    controller->plans++;
    backfill->tests_left = settings->bf_max_job_test ? settings->bf_max_job_test : NEVER;
    backfill->starts_left = settings->bf_max_job_start ? settings->bf_max_job_start : NEVER;
    plan_restart(&backfill->plan, controller->now);
    forecast_reset(&backfill->forecast, controller->now);
    quota_restart(&backfill->quota);
    for (int p = 0; p < backfill->partition_count; p++) {
        backfill->islands[p] = (struct island){controller->queue->len, true, 0};
        backfill->attempts[p] = backfill->booked[p] = 0;
    }
    for (guint place = 0; place < controller->queue->len && backfill->tests_left > 0; place++)
        take_turns(backfill, place);
    pending_sweep(controller);
}
