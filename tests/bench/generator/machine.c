#include "tests/bench/generator/machine.h"

struct stay {
    int64_t due;
    struct tenant *tenant;
    struct amounts amounts;
    bool preemptible;
};

struct candidate {
    int64_t rank; /* the lowest is taken first */
    int node;
};

static bool is_preemptible(const struct submission *submission)
{
    return submission->partition->preempt_mode != 0;
}

static void shift(struct amounts *total, struct amounts by, int sign)
{
    total->cpus += sign * by.cpus;
    total->memory += sign * by.memory;
    total->gpus += sign * by.gpus;
}

void machine_init(struct machine *machine, const struct cluster *cluster)
{
    *machine = (struct machine){cluster, g_new0(struct host, cluster->node_count),
                                g_new(GArray *, cluster->partition_count),
                                ARRAY_NEW(struct portion), ARRAY_NEW(struct candidate)};
    for (int n = 0; n < cluster->node_count; n++) {
        const struct node *node = &cluster->nodes[n];
        struct amounts size = {node->cpus, node->memory, (int)node_gres_count(node, "gpu", NULL)};
        machine->hosts[n] =
            (struct host){.free = size, .firm = size, .stays = ARRAY_NEW(struct stay)};
    }
    for (int p = 0; p < cluster->partition_count; p++)
        machine->open[p] = ARRAY_NEW(int);
}

void machine_clear(struct machine *machine)
{
    for (int n = 0; n < machine->cluster->node_count; n++)
        g_array_unref(machine->hosts[n].stays);
    for (int p = 0; p < machine->cluster->partition_count; p++)
        g_array_unref(machine->open[p]);
    g_free(machine->hosts);
    g_free(machine->open);
    g_array_unref(machine->portions);
    g_array_unref(machine->candidates);
}

void machine_begin_pass(struct machine *machine)
{
    for (int p = 0; p < machine->cluster->partition_count; p++) {
        const struct partition *partition = &machine->cluster->partitions[p];
        machine->open[p]->len = 0;
        for (int i = 0; i < partition->node_count; i++) {
            struct host *host = &machine->hosts[partition->nodes[i]];
            host->booked = (struct period){NEVER, 0};
            if (host->firm.cpus && !host->draining)
                g_array_append_val(machine->open[p], partition->nodes[i]);
        }
    }
}

static bool may_use(const struct need *need, int node)
{
    return node != need->excluded_node && (need->named_node == NONE || node == need->named_node);
}

/* The CPUs that the job could have out of `supply`; 0 if they are too few. */
static int room_in(const struct need *need, struct amounts supply)
{
    if (supply.cpus < need->least || supply.gpus < need->gpus_per_node ||
        supply.memory < need->mem_per_node + need->mem_per_cpu * need->least)
        return 0;
    int room = MIN(supply.cpus, need->most);
    return need->mem_per_cpu ? MIN(room, supply.memory / need->mem_per_cpu) : room;
}

static int by_rank(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->node, y->node);
}

static int by_node(const void *a, const void *b)
{
    return COMPARE(((const struct portion *)a)->node, ((const struct portion *)b)->node);
}

/* The roomiest nodes give all they can, less one CPU for each node that is still to come. */
static bool deal_out(struct machine *machine, const struct need *need)
{
    int left = need->cpus, count = 0;
    machine->portions->len = 0;
    g_array_sort(machine->candidates, by_rank);
    ARRAY_FOREACH (const struct candidate, candidate, machine->candidates) {
        int to_come = need->nodes ? need->nodes - ++count : 0;
        int cpus = MIN((int)-candidate->rank, left - to_come);
        struct portion portion = {
            candidate->node,
            {cpus, need->mem_per_node + need->mem_per_cpu * cpus, need->gpus_per_node}};
        g_array_append_val(machine->portions, portion);
        left -= cpus;
        if (!left || (need->nodes && !to_come))
            break;
    }
    g_array_sort(machine->portions, by_node);
    return !left;
}

static bool place_on(struct machine *machine, const struct submission *submission, int64_t now,
                     bool preempting)
{
    const struct need *need = &submission->need;
    int total = 0;
    machine->candidates->len = 0;
    ARRAY_FOREACH (const int, node,
                   machine->open[submission->partition - machine->cluster->partitions]) {
        const struct host *host = &machine->hosts[*node];
        int room = room_in(need, preempting ? host->firm : host->free);
        if (!room || now + submission->time_limit > host->booked.start || !may_use(need, *node))
            continue;
        struct candidate candidate = {-room, *node};
        g_array_append_val(machine->candidates, candidate);
        total += room;
        if (need->least == need->most && total == need->cpus)
            break;
    }
    return total >= need->cpus && (int)machine->candidates->len >= need->nodes &&
           deal_out(machine, need);
}

bool machine_place(struct machine *machine, const struct submission *submission, int64_t now)
{
    if (is_preemptible(submission))
        return place_on(machine, submission, now, false);
    return place_on(machine, submission, now, true) &&
           (place_on(machine, submission, now, false) || place_on(machine, submission, now, true));
}

struct tenant *machine_victim(const struct machine *machine, const struct portion *portion)
{
    const struct host *host = &machine->hosts[portion->node];
    struct amounts left = host->free;
    shift(&left, portion->amounts, -1);
    if (left.cpus < 0 || left.memory < 0 || left.gpus < 0)
        ARRAY_FOREACH (const struct stay, stay, host->stays)
            if (stay->preemptible)
                return stay->tenant;
    return NULL;
}

/* When `need` will fit on the host if every job there runs to its limit; NEVER if it cannot. */
static int64_t expected_room(const struct host *host, const struct need *need, bool preempting,
                             int64_t now)
{
    struct amounts supply = preempting ? host->firm : host->free;
    int64_t time = now;
    ARRAY_FOREACH (const struct stay, stay, host->stays) {
        if (room_in(need, supply))
            return time;
        if (preempting && stay->preemptible)
            continue;
        shift(&supply, stay->amounts, 1);
        time = stay->due;
    }
    return room_in(need, supply) ? time : NEVER;
}

/* Keeps `best`, of which there may be `wanted`, in order. */
static void keep_best(GArray *best, guint wanted, struct candidate candidate)
{
    guint at = best->len;
    while (at && g_array_index(best, struct candidate, at - 1).rank > candidate.rank)
        at--;
    if (at == wanted)
        return;
    g_array_insert_val(best, at, candidate);
    best->len = MIN(best->len, wanted);
}

bool machine_book(struct machine *machine, const struct submission *submission, int64_t now,
                  struct period closed)
{
    struct need even = submission->need;
    even.nodes = even.nodes ? even.nodes : (even.cpus + even.most - 1) / even.most;
    even.least = (even.cpus + even.nodes - 1) / even.nodes;
    GArray *best = machine->candidates;
    best->len = 0;
    for (int i = 0; i < submission->partition->node_count; i++) {
        int node = submission->partition->nodes[i];
        const struct host *host = &machine->hosts[node];
        if (host->draining || !may_use(&even, node))
            continue;
        int64_t time = expected_room(host, &even, !is_preemptible(submission), now);
        if (time + submission->time_limit > host->booked.start)
            time = MAX(time, host->booked.end);
        if (time < NEVER)
            keep_best(best, (guint)even.nodes, (struct candidate){time, node});
    }
    if ((int)best->len < even.nodes)
        return false;
    int64_t start = g_array_index(best, struct candidate, best->len - 1).rank;
    if (start < closed.end && start + submission->time_limit > closed.start)
        start = closed.end;
    ARRAY_FOREACH (const struct candidate, candidate, best) {
        struct period *booked = &machine->hosts[candidate->node].booked;
        booked->start = MIN(booked->start, start);
        booked->end = MAX(booked->end, start + submission->time_limit);
    }
    return true;
}

static void account_for(struct host *host, const struct stay *stay, int sign)
{
    shift(&host->free, stay->amounts, sign);
    if (!stay->preemptible)
        shift(&host->firm, stay->amounts, sign);
}

void machine_occupy(struct machine *machine, struct tenant *tenant)
{
    for (int i = 0; i < tenant->portion_count; i++) {
        struct host *host = &machine->hosts[tenant->portions[i].node];
        struct stay stay = {tenant->due, tenant, tenant->portions[i].amounts,
                            is_preemptible(tenant->submission)};
        guint at = host->stays->len;
        while (at && g_array_index(host->stays, struct stay, at - 1).due > stay.due)
            at--;
        g_array_insert_val(host->stays, at, stay);
        account_for(host, &stay, -1);
    }
}

void machine_vacate(struct machine *machine, const struct tenant *tenant, int64_t now)
{
    for (int i = 0; i < tenant->portion_count; i++) {
        struct host *host = &machine->hosts[tenant->portions[i].node];
        guint at = 0;
        while (g_array_index(host->stays, struct stay, at).tenant != tenant)
            at++;
        account_for(host, &g_array_index(host->stays, struct stay, at), 1);
        g_array_remove_index(host->stays, at);
        host->last_vacated = now;
    }
}
