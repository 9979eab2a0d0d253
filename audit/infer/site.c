#include "audit/infer/site.h"

#include "audit/infer/history.h"
#include "audit/infer/lost_nodes.h"
#include "audit/infer/node_lists.h"
#include "audit/infer/sightings.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>

/* Keeps sums over a node's jobs far from overflow. */
enum { LARGEST_SIZE = 1 << 28 };

/* What is known of each node of the history while its kind is being found. */
struct draft {
    struct history *history;
    struct site *site;
    const struct node **hardware;
    bool *guessed;
    uint64_t **members; /* for each partition, its nodes */
    int *label;         /* nodes with equal labels have not been told apart */
    int labels;
};

int kind_cpu_grain(const struct kind *kind, const struct cluster *cluster)
{
    switch (cluster->select_unit) {
    case SELECT_CORE:
        return MAX(1, kind->hardware->cpus_per_core);
    case SELECT_SOCKET:
        return MAX(1, kind->hardware->cpus_per_socket);
    default:
        return 1;
    }
}

int counter_find(const struct history *history, const char *gres, const char *type, int partition)
{
    for (guint i = 0; i < history->counters->len; i++) {
        const struct counter *counter = &ARRAY_DATA(history->counters, struct counter)[i];
        if (g_strcmp0(counter->gres, gres) == 0 && counter->partition == partition &&
            g_ascii_strcasecmp(counter->type, type) == 0)
            return (int)i;
    }
    return NONE;
}

static void give_slot(struct history *history, struct kind *kind, const char *gres,
                      const char *type, int partition, int64_t size)
{
    int counter = counter_find(history, gres, type, partition);
    if (counter == NONE) {
        struct counter added = {g_strdup(gres), g_strdup(type), partition};
        counter = (int)history->counters->len;
        g_array_append_val(history->counters, added);
    }
    int slot = kind_slot(kind, NONE);
    if (slot != NONE && kind_slot(kind, counter) == NONE) {
        kind->counters[slot] = counter;
        kind->size[slot] = (int32_t)MIN(size, LARGEST_SIZE);
    }
}

static void size_kind(struct draft *draft, struct kind *kind)
{
    const struct node *node = kind->hardware;
    kind->size[RESOURCE_CPU] = CLAMP(node->cpus, 1, UINT16_MAX);
    kind->size[RESOURCE_MEM] = CLAMP(node->memory, 0, LARGEST_SIZE);
    kind->size[RESOURCE_GPU] = (int32_t)MIN(node_gres_count(node, "gpu", NULL), UINT16_MAX);
    for (int slot = 0; slot < SLOTS; slot++)
        kind->counters[slot] = NONE;
    SPAN_FOREACH (const struct gres, gres, node->gres, node->gres_count) {
        int64_t of_name = node_gres_count(node, gres->name, NULL);
        int64_t of_type = node_gres_count(node, gres->name, gres->type);
        if (gres->no_consume)
            continue;
        if (!g_str_equal(gres->name, "gpu"))
            give_slot(draft->history, kind, gres->name, "", NONE, of_name);
        if (of_type < of_name)
            give_slot(draft->history, kind, gres->name, gres->type, NONE, of_type);
    }
    for (uint32_t p = 0; p < keyed_count(&draft->history->partitions); p++) {
        const struct partition *config = draft->site->partitions[p].config;
        if (config && config->max_cpus_per_node && config->max_cpus_per_node < node->cpus &&
            bitset_has(draft->members[p], kind->first_node))
            give_slot(draft->history, kind, NULL, "", (int)p, config->max_cpus_per_node);
    }
}

static int group_of(struct draft *draft, const struct kind *kind)
{
    struct history *history = draft->history;
    const struct cluster *cluster = draft->site->cluster;
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) gpu_type = g_string_new(NULL);
    char memory[SHORT_TEXT];
    for (int p = 0; p < cluster->partition_count; p++)
        if (bitset_has(draft->members[history_add_partition(history, cluster->partitions[p].name)],
                       kind->first_node))
            g_string_append_printf(name, "%s%s", name->len ? "+" : "", cluster->partitions[p].name);
    g_string_append_printf(name, "%s %dc %s", name->len ? "" : "no-partition",
                           kind->size[RESOURCE_CPU], memory_text(kind->size[RESOURCE_MEM], memory));
    for (int i = 0; i < kind->hardware->gres_count; i++) {
        const struct gres *gres = &kind->hardware->gres[i];
        if (!g_str_equal(gres->name, "gpu"))
            continue;
        g_string_append_printf(name, " %" PRId64 "%s%s", gres->count, *gres->type ? "x" : " GPU",
                               *gres->type        ? gres->type
                               : gres->count == 1 ? ""
                                                  : "s");
        g_string_append_printf(gpu_type, "%s%s", gpu_type->len ? "+" : "", gres->type);
    }
    for (guint i = 0; i < history->groups->len; i++)
        if (g_str_equal(ARRAY_DATA(history->groups, struct node_group)[i].name, name->str))
            return (int)i;
    struct node_group group = {g_strdup(name->str), g_strdup(gpu_type->str)};
    g_array_append_val(history->groups, group);
    return (int)history->groups->len - 1;
}

static void label_by_hardware(struct draft *draft)
{
    struct texts *seen = texts_create();
    g_autoptr(GString) key = g_string_new(NULL);
    for (int n = 0; n < history_node_count(draft->history); n++) {
        const struct node *node = draft->hardware[n];
        if (!node)
            continue;
        int numbers[] = {node->cpus,   node->cpus_per_core, node->cpus_per_socket,
                         node->memory, (int)node->weight,   draft->guessed[n]};
        g_string_append_len(g_string_truncate(key, 0), (const char *)numbers, sizeof numbers);
        for (int i = 0; i < node->gres_count; i++)
            g_string_append_printf(key, "%s:%s:%" PRId64 ",", node->gres[i].name,
                                   node->gres[i].type, node->gres[i].count);
        for (const char *const *feature = node->features; feature && *feature; feature++)
            g_string_append_c(g_string_append(key, *feature), ' ');
        draft->label[n] = (int)texts_add_bytes(seen, key->str, key->len);
    }
    draft->labels = (int)texts_count(seen);
    texts_destroy(seen);
}

/* Gives the nodes of a set new labels, so that no kind lies partly in it. */
static void tell_apart(struct draft *draft, const int *nodes, int count)
{
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    int first_new = draft->labels;
    for (int i = 0; i < count; i++) {
        int *label = &draft->label[nodes[i]];
        if (*label >= first_new)
            continue;
        if (!g_hash_table_contains(renamed, GINT_TO_POINTER(*label)))
            g_hash_table_insert(renamed, GINT_TO_POINTER(*label), GINT_TO_POINTER(draft->labels++));
        *label = GPOINTER_TO_INT(g_hash_table_lookup(renamed, GINT_TO_POINTER(*label)));
    }
}

static void tell_list_apart(struct draft *draft, const struct node_list *list, bool *done)
{
    const struct history *history = draft->history;
    if (!list || done[list - KEYED_VALUE(&history->node_lists, struct node_list, 0)])
        return;
    done[list - KEYED_VALUE(&history->node_lists, struct node_list, 0)] = true;
    g_autofree int *nodes = g_new(int, list->node_count);
    node_list_expand(history, list, nodes);
    tell_apart(draft, nodes, list->node_count);
}

static void label_by_membership(struct draft *draft)
{
    const struct history *history = draft->history;
    int node_count = history_node_count(history);
    g_autofree int *nodes = g_new(int, node_count);
    g_autofree bool *done = g_new0(bool, keyed_count(&history->node_lists));
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++) {
        int count = 0;
        BITSET_FOREACH (node, draft->members[p], node_count)
            nodes[count++] = node;
        tell_apart(draft, nodes, count);
    }
    ARRAY_FOREACH (const struct reservation_record, reservation, history->records->reservations)
        tell_list_apart(draft, node_list_of_text(history, reservation->nodelist), done);
    ARRAY_FOREACH (const struct job_options, options, history->options.values) {
        tell_list_apart(draft, node_list_named(history, options->nodelist), done);
        tell_list_apart(draft, node_list_named(history, options->exclude), done);
    }
}

static void gather_kinds(struct draft *draft)
{
    struct site *site = draft->site;
    GArray *kinds = ARRAY_NEW(struct kind);
    g_autofree int *kind_of_label = g_new0(int, draft->labels);
    for (int node = 0; node < history_node_count(draft->history); node++) {
        int *one_based = &kind_of_label[draft->label[node]];
        site->kind_of[node] = NONE;
        if (!draft->hardware[node])
            continue;
        if (!*one_based) {
            struct kind kind = {.hardware = draft->hardware[node],
                                .first_node = node,
                                .guessed = draft->guessed[node]};
            size_kind(draft, &kind);
            kind.group = group_of(draft, &kind);
            *one_based = (int)g_array_append_val(kinds, kind)->len;
        }
        struct kind *kind = &ARRAY_DATA(kinds, struct kind)[*one_based - 1];
        site->kind_of[node] = *one_based - 1;
        kind->node_count++;
        site->total_nodes++;
        site->total_cpus += kind->size[RESOURCE_CPU];
    }
    site->kind_count = (int)kinds->len;
    site->kinds = (struct kind *)(void *)g_array_free(kinds, FALSE);
}

static void take_description(struct draft *draft)
{
    struct history *history = draft->history;
    const struct cluster *cluster = draft->site->cluster;
    for (int i = 0; i < cluster->node_count; i++)
        draft->hardware[node_number(history, cluster->nodes[i].name)] = &cluster->nodes[i];
    for (int p = 0; p < cluster->partition_count; p++) {
        const struct partition *config = &cluster->partitions[p];
        int number = history_add_partition(history, config->name);
        draft->site->partitions[number].config = config;
        draft->site->top.partition = MAX(draft->site->top.partition, config->priority_job_factor);
        for (int i = 0; i < config->node_count; i++)
            bitset_put(draft->members[number],
                       node_number(history, cluster->nodes[config->nodes[i]].name), true);
    }
}

static void build_site(struct history *history, struct site *site, int64_t until)
{
    int node_count = history_node_count(history);
    uint32_t partition_count = keyed_count(&history->partitions);
    g_autofree const struct node **hardware = g_new0(const struct node *, node_count);
    g_autofree bool *guessed = g_new0(bool, node_count);
    g_autofree int *label = g_new0(int, node_count);
    g_autofree uint64_t **members = g_new(uint64_t *, partition_count);
    struct draft draft = {history, site, hardware, guessed, members, label, 0};
    site->kind_of = g_new(int, node_count);
    site->partitions = g_new0(struct site_partition, partition_count);
    for (uint32_t p = 0; p < partition_count; p++)
        members[p] = bitset_new(node_count);

    if (site->described) {
        take_description(&draft);
        lost_nodes_guess(history, site, (struct period){site->since, until}, hardware, guessed,
                         members);
    }
    label_by_hardware(&draft);
    label_by_membership(&draft);
    gather_kinds(&draft);

    for (uint32_t p = 0; p < partition_count; p++) {
        site->partitions[p].kinds = bitset_new(site->kind_count);
        for (int k = 0; k < site->kind_count; k++)
            bitset_put(site->partitions[p].kinds, k,
                       bitset_has(members[p], site->kinds[k].first_node));
        g_free(members[p]);
    }
}

/* A replay holds one set of preemption rules, so a change to them begins a new site. */
static int64_t next_preemption_change(const struct history *history, const struct site *site)
{
    ARRAY_FOREACH (const struct policy_change, change, history->records->changes)
        if (site->cluster->preempt_type == PREEMPT_BY_QOS && change->kind == CHANGE_SET &&
            (change->field == POLICY_PREEMPT || change->field == POLICY_PREEMPT_MODE) &&
            change->time > MAX(site->since, history->window.start) &&
            change->time < history->window.end)
            return change->time;
    return NEVER;
}

/* Since when the records or snapshots show which nodes were in service. A default listing of events
 * shows when the cluster's size changed, but not its nodes. */
static int64_t nodes_known_since(const struct records *records)
{
    int64_t first = NEVER;
    int64_t last = 0;
    ARRAY_FOREACH (const struct event_record, event, records->events) {
        if (event->node || event->state)
            continue;
        first = MIN(first, event->start);
        last = event->cluster_nodes ? last : MAX(last, event->start);
    }
    const struct coverage *snapshots = &records->coverage[TABLE_SNAPSHOTS];
    int64_t since = !records->coverage[TABLE_EVENTS].available ? NEVER : last > first ? last : 0;
    return snapshots->available ? MIN(since, snapshots->first) : since;
}

void sites_build(struct history *history, const GPtrArray *clusters)
{
    int64_t known_since = nodes_known_since(history->records);
    for (guint i = 0; i < MAX(clusters->len, 1); i++) {
        struct site site = {.cluster = clusters->len ? g_ptr_array_index(clusters, i)
                                                     : history->default_cluster};
        const struct cluster *next = i + 1 < clusters->len ? clusters->pdata[i + 1] : NULL;
        site.since = i ? site.cluster->since : 0;
        site.described =
            site.cluster->node_count && site.cluster->partition_count &&
            !(site.cluster->gaps & (CLUSTER_GAP_NODE_SIZES | CLUSTER_GAP_PARTITIONS)) &&
            !(history->records->gaps & GAP_OTHER_JOBS);
        int64_t end = next ? next->since : NEVER;
        site.sure =
            (struct period){known_since, next ? sightings_look_before(history, end) + 1 : NEVER};
        do {
            struct site built = site;
            site.since = MIN(end, next_preemption_change(history, &site));
            build_site(history, &built, site.since);
            g_array_append_val(history->sites, built);
        } while (site.since < end);
    }
}

void site_clear(struct site *site, int partition_count)
{
    for (int p = 0; p < partition_count; p++)
        g_free(site->partitions[p].kinds);
    g_free(site->partitions);
    g_free(site->kinds);
    g_free(site->kind_of);
}

int *site_islands(const struct site *site, int partition_count)
{
    int *island_of = g_new(int, partition_count);
    for (int p = 0; p < partition_count; p++)
        island_of[p] = p;
    for (int k = 0; k < site->kind_count; k++) {
        int island = NONE;
        for (int p = 0; p < partition_count; p++) {
            int other = island_of[p];
            if (!bitset_has(site->partitions[p].kinds, k) || other == island)
                continue;
            for (int q = 0; island != NONE && q < partition_count; q++)
                if (island_of[q] == other)
                    island_of[q] = island;
            island = island_of[p];
        }
    }
    return island_of;
}
