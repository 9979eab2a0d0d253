#include "audit/simulate/pending.h"

#include "audit/infer/priority.h"
#include "audit/simulate/ticket.h"

static int compare(const struct ticket *a, const struct ticket *b)
{
    const struct pending *x = a->pending;
    const struct pending *y = b->pending;
    int order = queue_place_compare((struct queue_place){a->precedence, a->priority, &x->cohort},
                                    (struct queue_place){b->precedence, b->priority, &y->cohort});
    if (order)
        return order;
    return x != y ? COMPARE(x->rows[0], y->rows[0]) : COMPARE(a, b);
}

static int by_order(const void *a, const void *b)
{
    return compare(*(struct ticket *const *)a, *(struct ticket *const *)b);
}

static guint position_of(const struct controller *controller, const struct ticket *ticket)
{
    guint low = 0;
    BISECT(low, controller->queue->len, compare(controller_ticket(controller, at), ticket) < 0);
    return low;
}

static void set_priority(const struct controller *controller, struct ticket *ticket)
{
    const struct priority_settings *settings = &controller->site->cluster->priority;
    int assoc = history_payer(controller->history, ticket->bid.payer)->assoc;
    double priority = ticket->fixed_priority +
                      priority_of_age(controller->site, &ticket->pending->cohort, controller->now) +
                      settings->weight_fairshare * shares_factor(controller->shares, assoc);
    ticket->priority = settings->multifactor ? (uint32_t)CLAMP(priority, 1, UNSET) : 1;
}

static void add_ticket(struct controller *controller, struct pending *pending,
                       const struct bid *bid)
{
    struct ticket *ticket = &pending->tickets[pending->ticket_count++];
    *ticket = (struct ticket){
        .pending = pending,
        .bid = *bid,
        .precedence = views_precedence(&controller->occupancy.views, bid, pending->job),
        .fixed_priority =
            priority_of_request(controller->history, controller->site, bid, controller->now) +
            priority_of_partition(controller->site, bid->partition) +
            workload_errand(controller->workload, pending->rows[0])->boost,
    };
    set_priority(controller, ticket);
    g_ptr_array_insert(controller->queue, (gint)position_of(controller, ticket), ticket);
}

/* Takes over `rows`. */
static struct pending *enqueue(struct controller *controller, const struct cohort *cohort,
                               uint32_t *rows, uint32_t count, const struct bid *bids)
{
    struct pending *pending =
        g_malloc0(sizeof *pending + cohort->bid_count * sizeof(struct ticket));
    pending->cohort = *cohort;
    pending->job = workload_job(controller->workload, rows[0]);
    pending->rows = rows;
    pending->left = count;
    for (int i = 0; i < cohort->bid_count; i++)
        if (!bids[i].as_submitted)
            add_ticket(controller, pending, &bids[i]);
    for (uint32_t i = 0; i < count; i++) {
        controller->pending_of[rows[i]] = pending;
        controller->first_priorities[rows[i]] = pending->tickets[0].priority;
    }
    return pending;
}

/* The ring closes as the last component becomes eligible. Until then each is its own successor. */
static void link_components(struct controller *controller, struct pending *pending,
                            const struct cohort *cohort)
{
    const struct history *history = controller->history;
    g_autoptr(GPtrArray) ring = g_ptr_array_new();
    const struct cohort *part = cohort;
    pending->next_component = pending;
    do {
        uint32_t row = history_member(history, part->first_member)->job;
        if (!controller->pending_of[row])
            return;
        g_ptr_array_add(ring, controller->pending_of[row]);
        part = history_cohort(history, (uint32_t)part->next_component);
    } while (part != cohort);
    for (guint i = 0; i < ring->len; i++)
        ((struct pending *)ring->pdata[i])->next_component = ring->pdata[(i + 1) % ring->len];
}

void pending_arrive(struct controller *controller, const struct cohort *cohort)
{
    uint32_t *rows = g_new(uint32_t, cohort->member_count);
    uint32_t count = 0;
    for (uint32_t m = 0; m < cohort->member_count; m++) {
        uint32_t row = history_member(controller->history, cohort->first_member + m)->job;
        const struct errand *errand = workload_errand(controller->workload, row);
        if (errand->is_open && (!errand->cancelled || errand->cancelled > controller->now))
            rows[count++] = row;
    }
    if (!count) {
        g_free(rows);
        return;
    }
    struct pending *pending =
        enqueue(controller, cohort, rows, count, cohort_bids(controller->history, cohort));
    if (cohort->next_component != NONE)
        link_components(controller, pending, cohort);
}

void pending_return(struct controller *controller, const struct allocation *allocation)
{
    const struct job_record *job = workload_job(controller->workload, allocation->row);
    uint32_t cancelled = workload_errand(controller->workload, allocation->row)->cancelled;
    struct bid bid = {controller->history->request_of[allocation->row], allocation->run.payer,
                      allocation->run.partition, false};
    int32_t gauge = NONE;
    int32_t throttle = policies_throttle(controller->history->policies, job->array_job_id, &gauge);
    struct cohort cohort = {.job_id = job->array_job_id ? job->array_job_id : job->job_id,
                            .submit = allocation->run.end,
                            .eligible = (uint32_t)controller->now,
                            .throttle_gauge = gauge,
                            .throttle = throttle,
                            .bid_count = 1};
    if (cancelled && cancelled <= controller->now)
        return;
    uint32_t *row = g_new(uint32_t, 1);
    *row = allocation->row;
    enqueue(controller, &cohort, row, 1, &bid);
}

uint32_t pending_first_row(const struct controller *controller, struct pending *pending)
{
    while (controller->pending_of[pending->rows[pending->next]] != pending)
        pending->next++;
    return pending->rows[pending->next];
}

void pending_leave(struct controller *controller, uint32_t row)
{
    struct pending *pending = controller->pending_of[row];
    controller->pending_of[row] = NULL;
    if (!pending)
        return;
    enum flaw flaw = pending->tickets[0].flaw;
    for (int i = 1; i < pending->ticket_count; i++)
        flaw = pending->tickets[i].flaw ? flaw : FLAW_NONE;
    controller->flaws[row] = (uint8_t)flaw;
    if (!--pending->left)
        g_ptr_array_add(controller->emptied, pending);
}

/* A heterogeneous job that has lost a component never starts. */
static void break_ring(struct pending *pending)
{
    for (struct pending *part = pending; part && part->next_component != part;) {
        struct pending *next = part->next_component;
        part->next_component = next ? part : NULL;
        part = next;
    }
}

void pending_sweep(struct controller *controller)
{
    for (guint i = 0; i < controller->emptied->len; i++) {
        struct pending *pending = controller->emptied->pdata[i];
        break_ring(pending);
        for (int t = 0; t < pending->ticket_count; t++) {
            g_ptr_array_remove_index(controller->queue,
                                     position_of(controller, &pending->tickets[t]));
            ticket_clear(&pending->tickets[t]);
        }
        g_free(pending->rows);
        g_free(pending);
    }
    controller->emptied->len = 0;
}

void pending_reorder(struct controller *controller)
{
    for (guint i = 0; i < controller->queue->len; i++)
        set_priority(controller, controller_ticket(controller, i));
    g_ptr_array_sort(controller->queue, by_order);
}
