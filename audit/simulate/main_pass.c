#include "audit/simulate/main_pass.h"

#include "audit/infer/node_lists.h"
#include "audit/simulate/allocation.h"
#include "audit/simulate/pending.h"
#include "audit/simulate/ticket.h"

struct pass {
    struct controller *controller;
    bool *blocked;      /* for each partition, and then for each reservation */
    uint64_t *withheld; /* the kinds of node in blocked partitions */
    int64_t turns_left;
};

static bool *blocked_flag(const struct pass *pass, const struct ticket *ticket)
{
    int own = NONE;
    if (ticket->pending->job->reservation_id) {
        struct guest guest = ticket_guest(pass->controller, ticket);
        own = guest_own_reservation(&guest);
    }
    return &pass->blocked[own == NONE ? ticket->bid.partition
                                      : keyed_count(&pass->controller->history->partitions) +
                                            (uint32_t)own];
}

/* A job that reservations leave too few nodes is not waiting for busy ones. */
static bool is_reserved_out(const struct site *site, const struct ticket *ticket)
{
    int nodes = 0;
    if (!ticket->kinds)
        return false;
    BITSET_FOREACH (k, ticket->kinds, site->kind_count)
        nodes += site->kinds[k].node_count;
    return nodes < ticket->class->shape.demand.nodes;
}

/* The first job that finds its nodes busy stops its partition, and keeps that partition's nodes
 * from the others. One that names all its nodes keeps only those. */
static void block(struct pass *pass, const struct ticket *ticket)
{
    const struct controller *controller = pass->controller;
    const struct site *site = controller->site;
    const struct shape *shape = &ticket->class->shape;
    const struct node_list *required = shape->domain->required;
    bool *flag = blocked_flag(pass, ticket);
    if (!ticket_may_reserve(controller, ticket) || is_reserved_out(site, ticket))
        return;
    if (required && required->node_count >= shape->request.min_nodes) {
        node_list_mark_kinds(controller->history, site, required, pass->withheld);
        return;
    }
    *flag = true;
    for (int w = 0;
         flag == &pass->blocked[ticket->bid.partition] && w < bitset_words(site->kind_count); w++)
        pass->withheld[w] |= site->partitions[ticket->bid.partition].kinds[w];
}

/* Returns whether one of its jobs started. */
static bool try_ticket(struct pass *pass, struct ticket *ticket)
{
    struct controller *controller = pass->controller;
    const struct pending *pending = ticket->pending;
    enum permit permit = ticket_permit(controller, ticket);
    if (permit == PERMIT_NOT_QUEUED)
        return false;
    enum attempt attempt = permit <= PERMIT_ON_HELD_NODES ? ATTEMPT_NO_NODES : ATTEMPT_OVER_LIMIT;
    if (!*blocked_flag(pass, ticket)) {
        /* Only backfill starts a heterogeneous job. */
        if (attempt == ATTEMPT_NO_NODES && !pending->next_component) {
            struct off_limits off_limits = {pending->job->reservation_id ? NULL : pass->withheld,
                                            NULL};
            attempt = allocation_try(controller, ticket, off_limits, JOB_STARTED_BY_MAIN);
        }
        bool limited = attempt == ATTEMPT_OVER_LIMIT || permit == PERMIT_ON_HELD_NODES;
        bool limit_stops = controller->settings->assoc_limit_stop && permit <= PERMIT_OVER_TRES;
        if (attempt != ATTEMPT_STARTED && (!limited || limit_stops))
            block(pass, ticket);
        if (permit == PERMIT_NO_LICENSE && controller->settings->bf_licenses)
            pass->turns_left = 0;
    }
    /* An array's waiting tasks are one job record; other equal jobs each take a turn. */
    pass->turns_left -= attempt == ATTEMPT_STARTED || pending->cohort.is_array ? 1 : pending->left;
    return attempt == ATTEMPT_STARTED;
}

void main_pass_run(struct controller *controller, bool full)
{
    const struct history *history = controller->history;
    g_autofree bool *blocked =
        g_new0(bool, keyed_count(&history->partitions) + history->reservations->len);
    g_autofree uint64_t *withheld = bitset_new(controller->site->kind_count);
    int depth = controller->settings->default_queue_depth;
    struct pass pass = {controller, blocked, withheld, full || !depth ? NEVER : depth + 1};
    for (guint i = 0; i < controller->queue->len && pass.turns_left > 0;)
        if (!try_ticket(&pass, controller_ticket(controller, i)))
            i++;
    pending_sweep(controller);
}
