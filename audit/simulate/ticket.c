#include "audit/simulate/ticket.h"

#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"
#include "audit/replay/gate.h"

static struct job_class *class_of(struct controller *controller, const struct bid *bid)
{
    struct occupancy *occupancy = &controller->occupancy;
    const GArray *resizes = controller->history->resizes;
    const struct request *request = history_request(controller->history, bid->request);
    text_id user = occupancy_user_of(occupancy, bid);
    int view = views_number(&occupancy->views, bid);
    uint32_t key[] = {bid->request, bid->partition, (uint32_t)view, user};
    uint32_t number = keyed_number(&controller->classes, key, sizeof key, NULL);
    struct job_class **slot = KEYED_VALUE(&controller->classes, struct job_class *, number);
    if (!*slot) {
        *slot = g_new0(struct job_class, 1);
        shape_init(&(*slot)->shape, occupancy, request, bid->partition,
                   domains_get(&controller->domains, request, bid->partition), view, user);
    }
    struct job_class *class = *slot;
    if (controller->now >= class->until) {
        class->until = timed_at(resizes, timed_after(resizes, controller->now));
        class->on_hardware =
            impossible_on_hardware(&class->shape, bid->partition, occupancy, &controller->domains);
    }
    return class;
}

struct guest ticket_guest(const struct controller *controller, const struct ticket *ticket)
{
    return (struct guest){ticket->pending->job, &ticket->class->shape,
                          controller->reservation_kinds, controller->now};
}

static void bind_limits(const struct controller *controller, struct ticket *ticket,
                        const struct rules *rules)
{
    const struct history *history = controller->history;
    const struct shape *shape = &ticket->class->shape;
    const struct license_asks *asks = policies_licenses(history, &shape->request);
    struct guest guest = ticket_guest(controller, ticket);
    ticket->checks = g_new(struct check, rules->list->len + (guint)(asks ? asks->count : 0));
    ticket->check_count = 0;
    ARRAY_FOREACH (const struct rule, rule, rules->list) {
        struct check *check = &ticket->checks[ticket->check_count];
        if (!check_make(history, rules, rule, &shape->demand, check))
            continue;
        if (!ticket->flaw && check_never_passes(check, controller->site->cluster))
            ticket->flaw = FLAW_LIMIT;
        ticket->check_count += rule->gauge != NONE;
    }
    ticket->first_license = ticket->check_count;
    /* Of licences joined by "|", the meter charges the first. */
    for (int i = 0; asks && i < (asks->any_one ? 1 : asks->count); i++) {
        int64_t total = gate_license_total(history, controller->site, asks->gauges[i]);
        if (total != NONE)
            ticket->checks[ticket->check_count++] =
                (struct check){{.gauge = asks->gauges[i],
                                .cap = total - guest_lost_licenses(&guest, asks->gauges[i])},
                               asks->amounts[i]};
    }
}

static void bind_reservations(const struct controller *controller, struct ticket *ticket)
{
    const struct history *history = controller->history;
    struct guest guest = ticket_guest(controller, ticket);
    size_t size = (size_t)bitset_words(controller->site->kind_count) * sizeof(uint64_t);
    if (!history->reservations->len)
        return;
    ticket->kinds = g_memdup(guest.shape->domain->kinds, (guint)size);
    ticket->withheld = guest_narrow(&guest, ticket->kinds);
    if (memcmp(ticket->kinds, guest.shape->domain->kinds, size) == 0)
        g_clear_pointer(&ticket->kinds, g_free);
    ticket->until = MIN(ticket->until, guest_next_change(&guest));
    if (!guest.job->reservation_id || guest_own_reservation(&guest) != NONE)
        return;
    ARRAY_FOREACH (const struct reservation, reservation, history->reservations)
        ticket->halted |= reservation->period.start > controller->now &&
                          !(reservation->record->flags & RESERVATION_FLEX) &&
                          reservation_is_own(history, reservation, guest.job);
}

static void bind_partition(const struct controller *controller, struct ticket *ticket)
{
    const struct records *records = controller->history->records;
    const struct partition *config = ticket->class->shape.partition;
    ticket->halted = (config->state == PARTITION_DOWN || config->state == PARTITION_INACTIVE) &&
                     !records->coverage[TABLE_SNAPSHOTS].available;
    ARRAY_FOREACH (const struct partition_outage, outage, records->partition_outages) {
        bool begun = outage->period.start <= controller->now;
        if (outage->period.end <= controller->now ||
            !g_str_equal(records_text(records, outage->partition), config->name))
            continue;
        ticket->halted |= begun;
        ticket->until = MIN(ticket->until, begun ? outage->period.end : outage->period.start);
    }
}

static void bind(struct controller *controller, struct ticket *ticket)
{
    const struct rules *rules =
        rulebook_rules(controller->rulebook, ticket->bid.payer, controller->now);
    const struct payer *payer = history_payer(controller->history, ticket->bid.payer);
    ticket_clear(ticket);
    ticket->class = class_of(controller, &ticket->bid);
    const struct shape *shape = &ticket->class->shape;
    ticket->until = MIN(ticket->class->until, rules->valid.end);
    ticket->may_book = !(rules->qos_flags & QOS_NO_RESERVE);
    ticket->reserve_threshold = rules->reserve_threshold
                                    ? rules->reserve_threshold
                                    : controller->settings->bf_min_prio_reserve;
    ticket->flaw = shape->partition ? ticket->class->on_hardware.flaw : FLAW_ACCESS;
    if (!ticket->flaw)
        ticket->flaw = impossible_in_partition(shape, payer, rules->qos_flags).flaw;
    if (ticket->flaw)
        return;
    bind_limits(controller, ticket, rules);
    bind_partition(controller, ticket);
    bind_reservations(controller, ticket);
}

static bool blocks(const struct controller *controller, const struct check *check,
                   int64_t shared_nodes)
{
    return check_test(check, &controller->meter, controller->site->cluster, controller->now,
                      shared_nodes)
        .blocks;
}

enum permit ticket_permit(struct controller *controller, struct ticket *ticket)
{
    const struct cohort *cohort = &ticket->pending->cohort;
    const struct meter_reading *readings = controller->meter.readings;
    enum permit permit = PERMIT_GRANTED;
    if (controller->now >= ticket->until)
        bind(controller, ticket);
    if (!ticket->pending->left || ticket->flaw || ticket->halted ||
        (cohort->throttle && readings[cohort->throttle_gauge].value >= cohort->throttle))
        return PERMIT_NOT_QUEUED;
    for (int i = 0; i < ticket->check_count; i++) {
        const struct check *check = &ticket->checks[i];
        if (!blocks(controller, check, 0))
            continue;
        if (i >= ticket->first_license)
            return PERMIT_NO_LICENSE;
        if (!policy_counts_tres(check->rule.field))
            return PERMIT_OVER_JOBS;
        if (check->rule.tres_id != TRES_NODE ||
            blocks(controller, check, readings[check->rule.gauge].value))
            return PERMIT_OVER_TRES;
        permit = PERMIT_ON_HELD_NODES;
    }
    return permit;
}

static int64_t nodes_held(const struct meter_reading *reading, const struct allocation *allocation)
{
    int64_t held = 0;
    for (uint32_t p = 0; reading->sharers && p < allocation->piece_count; p++)
        held += reading->sharers[allocation->pieces[p].first_node] > 0;
    return held;
}

bool ticket_may_take(struct controller *controller, const struct ticket *ticket,
                     const struct allocation *allocation)
{
    const struct history *history = controller->history;
    const struct rules *rules =
        rulebook_rules(controller->rulebook, ticket->bid.payer, controller->now);
    struct demand demand = ticket->class->shape.demand;
    if (!rules->list->len)
        return true;
    demand.tres = records_text(history->records, allocation->tres);
    demand.cpus = tres_count(demand.tres, TRES_CPU);
    demand.memory = tres_count(demand.tres, TRES_MEM);
    demand.nodes = allocation->piece_count;
    demand.gpus = tres_gpus(history->records, demand.tres);
    demand.gpu_type = "";
    ARRAY_FOREACH (const struct rule, rule, rules->list) {
        struct check check;
        if (check_make(history, rules, rule, &demand, &check) &&
            blocks(controller, &check,
                   rule->gauge == NONE
                       ? 0
                       : nodes_held(&controller->meter.readings[rule->gauge], allocation)))
            return false;
    }
    return true;
}

bool ticket_may_reserve(const struct controller *controller, const struct ticket *ticket)
{
    return ticket->priority >= ticket->reserve_threshold &&
           controller->now - ticket->pending->cohort.eligible >=
               controller->settings->bf_min_age_reserve;
}

enum layout ticket_layout(const struct controller *controller, const struct ticket *ticket)
{
    const struct shape *shape = &ticket->class->shape;
    return shape->request.switches &&
                   controller->now < ticket->pending->cohort.eligible + layout_patience(shape)
               ? layout_wished(shape)
               : layout_required(shape);
}

void ticket_clear(struct ticket *ticket)
{
    g_clear_pointer(&ticket->checks, g_free);
    g_clear_pointer(&ticket->kinds, g_free);
    g_clear_pointer(&ticket->withheld, g_free);
}
