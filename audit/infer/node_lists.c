#include "audit/infer/node_lists.h"

#include "audit/model/hostlist.h"

#include <string.h>

/* Rows that name more unknown nodes than any cluster has are nonsense. */
enum { MAX_NODES = 1 << 20 };

struct reading {
    struct history *history;
    struct node_list list;
    bool add_unknown;
    int expected; /* names mostly follow one another, which saves a look-up */
};

int node_number(const struct history *history, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(history->node_numbers, name)) - 1;
}

static int add_node(struct history *history, const char *name)
{
    char *copy = g_strdup(name);
    g_ptr_array_add(history->node_names, copy);
    g_hash_table_insert(history->node_numbers, copy, GUINT_TO_POINTER(history->node_names->len));
    return history_node_count(history) - 1;
}

static int by_node_name(const void *a, const void *b)
{
    return hostlist_compare_names(*(char *const *)a, *(char *const *)b);
}

static void number_described_nodes(struct history *history, const GPtrArray *clusters)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint c = 0; c < clusters->len; c++) {
        const struct cluster *cluster = g_ptr_array_index(clusters, c);
        for (int i = 0; i < cluster->node_count; i++)
            g_ptr_array_add(names, (char *)cluster->nodes[i].name);
    }
    if (clusters->len > 1)
        g_ptr_array_sort(names, by_node_name);
    for (guint i = 0; i < names->len; i++)
        if (node_number(history, g_ptr_array_index(names, i)) == NONE)
            add_node(history, g_ptr_array_index(names, i));
}

static void read_name(const char *name, void *context)
{
    struct reading *reading = context;
    struct history *history = reading->history;
    int node = reading->expected;
    if (node >= history_node_count(history) || strcmp(history_node_name(history, node), name) != 0)
        node = node_number(history, name);
    if (node == NONE && reading->add_unknown && history_node_count(history) < MAX_NODES)
        node = add_node(history, name);
    if (node == NONE)
        return;

    GArray *ranges = history->ranges;
    if (reading->list.range_count && node == reading->expected) {
        ARRAY_DATA(ranges, struct node_range)[ranges->len - 1].count++;
    } else {
        struct node_range range = {node, 1};
        g_array_append_val(ranges, range);
        reading->list.range_count++;
    }
    reading->list.node_count++;
    reading->expected = node + 1;
}

static uint32_t add_list(struct history *history, const char *hostlist, bool add_unknown)
{
    bool added = false;
    uint32_t number = keyed_number(&history->node_lists, hostlist, strlen(hostlist), &added);
    if (added) {
        struct reading reading = {history, {history->ranges->len, 0, 0}, add_unknown, 0};
        hostlist_visit(hostlist, read_name, &reading, NULL);
        *KEYED_VALUE(&history->node_lists, struct node_list, number) = reading.list;
    }
    return number;
}

static void add_text(struct history *history, text_id hostlist, bool add_unknown)
{
    const char *text = records_text(history->records, hostlist);
    if (*text && !history->list_of_text[hostlist])
        history->list_of_text[hostlist] = add_list(history, text, add_unknown) + 1;
}

void node_lists_build(struct history *history, const GPtrArray *clusters)
{
    const struct records *records = history->records;
    history->list_of_text = g_new0(uint32_t, texts_count(records->texts));
    number_described_nodes(history, clusters);
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        if (job_ran(job))
            add_text(history, job->nodelist, true);
    ARRAY_FOREACH (const struct event_record, event, records->events)
        add_text(history, event->cluster_nodes, false);
    ARRAY_FOREACH (const struct reservation_record, reservation, records->reservations)
        add_text(history, reservation->nodelist, false);
    ARRAY_FOREACH (const struct job_sighting, sighting, records->sightings)
        add_text(history, sighting->planned_nodes, false);
    ARRAY_FOREACH (const struct job_options, options, history->options.values) {
        if (options->nodelist && *options->nodelist)
            add_list(history, options->nodelist, false);
        if (options->exclude && *options->exclude)
            add_list(history, options->exclude, false);
    }
}

static const struct node_list *list_numbered(const struct history *history, uint32_t one_based)
{
    const struct node_list *list =
        one_based ? KEYED_VALUE(&history->node_lists, struct node_list, one_based - 1) : NULL;
    return list && list->node_count ? list : NULL;
}

const struct node_list *node_list_of_text(const struct history *history, text_id hostlist)
{
    return list_numbered(history, history->list_of_text[hostlist]);
}

const struct node_list *node_list_named(const struct history *history, const char *hostlist)
{
    return hostlist ? list_numbered(history, texts_find(history->node_lists.keys, hostlist)) : NULL;
}

void node_list_expand(const struct history *history, const struct node_list *list, int *nodes)
{
    const struct node_range *ranges = node_list_ranges(history, list);
    for (uint32_t r = 0; r < list->range_count; r++)
        for (int i = 0; i < ranges[r].count; i++)
            *nodes++ = ranges[r].first + i;
}

void node_list_mark_kinds(const struct history *history, const struct site *site,
                          const struct node_list *list, uint64_t *kinds)
{
    const struct node_range *ranges = node_list_ranges(history, list);
    for (uint32_t r = 0; r < list->range_count; r++)
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++)
            if (site->kind_of[node] != NONE)
                bitset_put(kinds, site->kind_of[node], true);
}

void node_list_format(const struct history *history, const int *nodes, int count, GString *out)
{
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = history_node_name(history, nodes[i]);
    hostlist_format(names, (size_t)count, out);
}
