#include "tests/support/plain_moment.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/passes.h"
#include "audit/infer/phases.h"
#include "audit/infer/priority.h"
#include "audit/infer/reservations.h"
#include "audit/infer/runs.h"
#include "audit/infer/self_audit.h"
#include "audit/infer/tres.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "tests/support/plain_fit.h"

static void add_run(struct plain_moment *moment, uint32_t number)
{
    const struct history *history = moment->history;
    const struct run *run = history_run(history, number);
    struct charge charge = charge_of_run(history, run);
    int pauses = 0;
    ARRAY_FOREACH (const struct timed, pause, history->pauses)
        if (pause->item / 2 == number && pause->time <= moment->now)
            pauses += pause->item % 2 ? -1 : 1;
    meter_charge(&moment->meter, &charge, 1);
    for (const struct piece *piece = charge.pieces; piece != charge.pieces_end; piece++) {
        struct tenant tenant = tenant_of(run, number, piece);
        tenant.pauses = pauses > 0;
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++)
            if (moment->site->kind_of[node] != NONE)
                occupancy_add(&moment->occupancy, node, &tenant);
    }
}

static bool is_waiting(const struct plain_moment *moment, uint32_t number)
{
    const struct cohort *cohort = history_cohort(moment->history, number);
    return cohort->submit <= moment->now && moment->now < cohort_end(moment->history, cohort);
}

static void clear_entry(void *data)
{
    struct plain_entry *entry = data;
    g_clear_pointer(&entry->limits, g_array_unref);
    g_free(entry->reserved);
}

struct plain_moment *plain_moment_create(const struct history *history, int64_t time,
                                         const GArray *runs, const GArray *cohorts)
{
    struct plain_moment *moment = g_new(struct plain_moment, 1);
    *moment = (struct plain_moment){
        .history = history,
        .site = history_site_at(history, time),
        .now = time,
        .rulebook = rulebook_create(history),
        .waiting = ARRAY_NEW(uint32_t),
        .entries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    occupancy_init(&moment->occupancy, history, time);
    meter_init(&moment->meter, history);
    domains_init(&moment->domains, history, moment->site);
    ARRAY_FOREACH (const uint32_t, run, runs)
        if (history_run(history, *run)->start <= time && time < history_run(history, *run)->end)
            add_run(moment, *run);
    ARRAY_FOREACH (const struct outage, outage, history->outages)
        if (outage->period.start <= time && time < outage->period.end &&
            moment->site->kind_of[outage->node] != NONE)
            occupancy_outage(&moment->occupancy, outage->node, outage->status, 1);
    ARRAY_FOREACH (const uint32_t, cohort, cohorts)
        if (is_waiting(moment, *cohort))
            g_array_append_vals(moment->waiting, cohort, 1);
    return moment;
}

void plain_moment_destroy(struct plain_moment *moment)
{
    g_hash_table_unref(moment->entries);
    g_array_unref(moment->waiting);
    rulebook_destroy(moment->rulebook);
    domains_clear(&moment->domains);
    meter_clear(&moment->meter);
    occupancy_clear(&moment->occupancy);
    g_free(moment);
}

int plain_place_compare(const struct plain_place *a, const struct plain_place *b)
{
    int orders[] = {
        COMPARE(a->can_be_preempted, b->can_be_preempted),
        COMPARE(b->in_reservation, a->in_reservation),
        COMPARE(b->tier, a->tier),
        COMPARE(b->priority, a->priority),
        COMPARE(a->submit, b->submit),
        COMPARE(a->job_id, b->job_id),
        COMPARE(a->cohort, b->cohort),
        COMPARE(a->bid, b->bid),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* A pass takes the priorities of the last recalculation before it. */
static struct plain_place place_of(const struct plain_moment *moment,
                                   const struct plain_entry *entry, uint32_t cohort, int bid)
{
    const struct partition *partition = moment->site->partitions[entry->bid->partition].config;
    int64_t pass = passes_around(moment->history, moment->now).start;
    int64_t calculated = priority_moment(moment->history, moment->site, pass);
    return (struct plain_place){
        views_can_preempt(&moment->occupancy.views,
                          history_payer(moment->history, entry->bid->payer)->qos),
        entry->job->reservation_id != 0,
        partition ? partition->priority_tier : 0,
        priority_at(moment->history, moment->site, entry->cohort, entry->bid, calculated, NULL),
        entry->cohort->submit,
        entry->cohort->job_id,
        cohort,
        bid,
    };
}

/* A job that started in this partition, with nothing changed before that, was possible. */
static bool start_refutes(const struct plain_moment *moment, const struct plain_entry *entry,
                          int64_t next_change)
{
    const struct cohort *cohort = entry->cohort;
    return cohort->started && !entry->bid->as_submitted &&
           (cohort->bid_count == 1 || entry->bid->partition == cohort->label) &&
           next_change > (int64_t)cohort_end(moment->history, cohort) + CLOCK_SLACK;
}

static void find_flaw(struct plain_moment *moment, struct plain_entry *entry)
{
    const struct history *history = moment->history;
    int64_t next_change = timed_at(history->resizes, timed_after(history->resizes, moment->now));
    entry->flaw = impossible_on_hardware(&entry->shape, entry->bid->partition, &moment->occupancy,
                                         &moment->domains)
                      .flaw;
    if (!entry->flaw) {
        entry->flaw =
            impossible_in_partition(&entry->shape, history_payer(history, entry->bid->payer),
                                    entry->rules.qos_flags)
                .flaw;
        next_change = entry->rules.valid.end;
    }
    if (entry->flaw &&
        start_refutes(moment, entry, MIN(next_change, history_site_end(history, moment->site)))) {
        entry->flaw = FLAW_NONE;
        entry->estimated = true;
    }
}

static void list_limits(const struct plain_moment *moment, struct plain_entry *entry,
                        const struct rules *rules)
{
    const struct cluster *cluster = moment->site->cluster;
    struct check check = {{.owner = NONE,
                           .gauge = entry->cohort->throttle_gauge,
                           .cap = entry->cohort->throttle,
                           .reason = REASON_ARRAY_THROTTLE},
                          1};
    entry->limits = ARRAY_NEW(struct check);
    entry->estimated |= rules->incomplete;
    if (entry->cohort->throttle)
        g_array_append_val(entry->limits, check);
    ARRAY_FOREACH (const struct rule, rule, rules->list) {
        if (!check_make(moment->history, rules, rule, &entry->shape.demand, &check))
            continue;
        bool never = check_never_passes(&check, cluster);
        if (never && start_refutes(moment, entry, rules->valid.end))
            entry->estimated = true;
        else if (never || rule->gauge != NONE)
            g_array_append_val(entry->limits, check);
    }
    ARRAY_FOREACH (const struct check, limit, entry->limits)
        if (!entry->never_passes && check_never_passes(limit, cluster))
            entry->never_passes = limit;
    if (!entry->flaw && entry->never_passes)
        entry->flaw = FLAW_LIMIT;
}

/* For a limit on nodes: those with room for the job that its group holds already. */
static int64_t shared_nodes(const struct plain_moment *moment, const struct plain_entry *entry,
                            int gauge)
{
    const uint16_t *sharers = gauge == NONE ? NULL : moment->meter.readings[gauge].sharers;
    int64_t shared = 0;
    for (int node = 0; sharers && entry->shape.partition && node < moment->occupancy.node_count;
         node++)
        shared += sharers[node] && plain_offer(moment, entry, node, 0).cpus;
    return shared;
}

static void test_limits(const struct plain_moment *moment, struct plain_entry *entry)
{
    ARRAY_FOREACH (const struct check, check, entry->limits) {
        struct check_result result =
            check_test(check, &moment->meter, moment->site->cluster, moment->now,
                       shared_nodes(moment, entry, check->rule.gauge));
        entry->limit_estimated |= result.estimated;
        if (result.blocks) {
            entry->blocking_limit = check;
            return;
        }
    }
}

/* Those that the cluster has, less those reserved for others; false if that is unknown. */
static bool count_licenses(const struct plain_moment *moment, const struct plain_entry *entry,
                           int gauge, int64_t *count)
{
    const struct history *history = moment->history;
    const struct cluster *cluster = moment->site->cluster;
    const char *name = history_word(history, history_gauge(history, gauge)->subject);
    uint32_t id = tres_id_named(history->records, "license", name);
    *count = NONE;
    ARRAY_FOREACH (const struct license_record, license, history->records->licenses)
        if (g_ascii_strcasecmp(records_text(history->records, license->name), name) == 0)
            *count = license->count;
    for (int i = 0; i < cluster->license_count; i++)
        if (g_ascii_strcasecmp(cluster->licenses[i].name, name) == 0)
            *count = cluster->licenses[i].count;
    if (*count == NONE)
        return false;
    for (int r = 0; id && r < (int)history->reservations->len; r++)
        if (plain_meets_reservation(moment, entry, r))
            *count -= tres_count(
                records_text(history->records, history_reservation(history, r)->record->tres), id);
    return true;
}

static void test_licenses(const struct plain_moment *moment, struct plain_entry *entry)
{
    const struct license_asks *asks = policies_licenses(moment->history, &entry->shape.request);
    bool one_is_free = false;
    for (int i = 0; asks && i < asks->count; i++) {
        int64_t count = 0;
        if (!count_licenses(moment, entry, asks->gauges[i], &count))
            entry->estimated = true;
        else if (moment->meter.readings[asks->gauges[i]].value + asks->amounts[i] <= count)
            one_is_free = true;
        else if (entry->short_license == NONE)
            entry->short_license = asks->gauges[i];
    }
    entry->estimated |= asks && (asks->any_one || asks->count == MAX_LICENSES);
    if (entry->blocking_limit || (asks && asks->any_one && one_is_free))
        entry->short_license = NONE;
}

static bool partition_is_down(const struct plain_moment *moment, const struct plain_entry *entry)
{
    const struct history *history = moment->history;
    const struct partition *config = entry->shape.partition;
    ARRAY_FOREACH (const struct partition_outage, outage, history->records->partition_outages)
        if (outage->period.start <= moment->now && moment->now < outage->period.end &&
            g_str_equal(records_text(history->records, outage->partition),
                        history_partition_name(history, entry->bid->partition)))
            return true;
    return config && (config->state == PARTITION_DOWN || config->state == PARTITION_INACTIVE) &&
           !history->records->coverage[TABLE_SNAPSHOTS].available &&
           !history->audit->of_partition[entry->bid->partition].starts;
}

bool plain_reservation_has(const struct plain_moment *moment, int reservation, int kind)
{
    const struct node_list *list = history_reservation(moment->history, reservation)->nodes;
    int node = moment->site->kinds[kind].first_node;
    for (uint32_t r = 0; list && r < list->range_count; r++) {
        const struct node_range *range = &node_list_ranges(moment->history, list)[r];
        if (node >= range->first && node < range->first + range->count)
            return true;
    }
    return false;
}

bool plain_meets_reservation(const struct plain_moment *moment, const struct plain_entry *entry,
                             int number)
{
    const struct reservation *reservation = history_reservation(moment->history, number);
    return moment->now >= reservation->known_from && moment->now < reservation->period.end &&
           moment->now + entry->shape.seconds > reservation->period.start &&
           reservation_shuts_out(moment->history, reservation, entry->job);
}

static void apply_reservations(const struct plain_moment *moment, struct plain_entry *entry)
{
    const struct history *history = moment->history;
    entry->reserved = g_new0(int32_t, moment->site->kind_count);
    for (int r = 0; r < (int)history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(history, r);
        bool meets = plain_meets_reservation(moment, entry, r);
        if (entry->own_reservation == NONE && moment->now >= reservation->period.start &&
            moment->now < reservation->period.end &&
            reservation_is_own(history, reservation, entry->job))
            entry->own_reservation = r;
        bool confines = entry->own_reservation == r && reservation->nodes &&
                        !(reservation->record->flags &
                          (RESERVATION_FLEX | RESERVATION_ANY_NODES | RESERVATION_MAGNETIC));
        entry->estimated |=
            meets && !reservation->nodes && history->records->gaps & GAP_RESERVATION_NODES;
        for (int k = 0; k < moment->site->kind_count && (meets || confines); k++) {
            if (plain_reservation_has(moment, r, k) != meets)
                continue;
            int64_t cpus =
                meets && reservation->cpus_per_node ? reservation->cpus_per_node : PLAIN_WHOLE_NODE;
            entry->reserved[k] = (int32_t)MIN(entry->reserved[k] + cpus, PLAIN_WHOLE_NODE);
        }
    }
}

static void fill_entry(struct plain_moment *moment, uint32_t number, int bid,
                       struct plain_entry *entry)
{
    const struct history *history = moment->history;
    const struct cohort *cohort = history_cohort(history, number);
    *entry = (struct plain_entry){.cohort = cohort,
                                  .bid = &cohort_bids(history, cohort)[bid],
                                  .job = cohort_job(history, cohort),
                                  .phase = phase_at(history, cohort, moment->now),
                                  .eligible = phase_at(history, cohort, moment->now).eligible,
                                  .short_license = NONE,
                                  .own_reservation = NONE};
    for (uint32_t m = cohort->member_count; m-- > 0;) {
        const struct member *member = history_member(history, cohort->first_member + m);
        if (member->leave > moment->now) {
            entry->tasks += member->tasks;
            entry->head = member->head;
        }
    }
    const struct request *request = history_request(history, entry->bid->request);
    shape_init(&entry->shape, &moment->occupancy, request, entry->bid->partition,
               domains_get(&moment->domains, request, entry->bid->partition),
               views_number(&moment->occupancy.views, entry->bid), entry->job->user);
    if (!entry->eligible)
        return;
    const struct rules *rules = rulebook_rules(moment->rulebook, entry->bid->payer, moment->now);
    entry->rules = *rules;
    entry->rules.list = NULL;
    entry->place = place_of(moment, entry, number, bid);
    entry->partition_down = partition_is_down(moment, entry);
    find_flaw(moment, entry);
    list_limits(moment, entry, rules);
    test_limits(moment, entry);
    test_licenses(moment, entry);
    apply_reservations(moment, entry);
}

const struct plain_entry *plain_entries(struct plain_moment *moment, uint32_t cohort)
{
    GArray *entries = g_hash_table_lookup(moment->entries, GUINT_TO_POINTER(cohort));
    if (!is_waiting(moment, cohort))
        return NULL;
    if (!entries) {
        entries = g_array_set_size(ARRAY_NEW(struct plain_entry),
                                   history_cohort(moment->history, cohort)->bid_count);
        g_array_set_clear_func(entries, clear_entry);
        g_hash_table_insert(moment->entries, GUINT_TO_POINTER(cohort), entries);
        for (guint bid = 0; bid < entries->len; bid++)
            fill_entry(moment, cohort, (int)bid, &g_array_index(entries, struct plain_entry, bid));
    }
    return ARRAY_DATA(entries, struct plain_entry);
}
