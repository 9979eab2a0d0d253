#include "audit/infer/lost_nodes.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <string.h>

struct lost_node {
    struct node node;
    struct gres gpu;
};

static void raise_size(struct lost_node *lost, const struct history *history, text_id tres,
                       int nodes)
{
    const char *text = records_text(history->records, tres);
    int64_t cpus = tres_count(text, TRES_CPU) / nodes;
    int64_t memory = tres_count(text, TRES_MEM) / nodes;
    lost->node.cpus = (int)CLAMP(cpus, lost->node.cpus, INT32_MAX);
    lost->node.memory = (int)CLAMP(memory, lost->node.memory, INT32_MAX);
    lost->gpu.count = MAX(lost->gpu.count, tres_gpus(history->records, text) / nodes);
    if (lost->gpu.count && !lost->node.gres_count) {
        lost->node.gres = &lost->gpu;
        lost->node.gres_count = 1;
    }
    lost->node.real_memory = lost->node.memory;
}

/* The described node whose name differs only in its last number, and is nearest in order. */
static const struct node *namesake(const struct cluster *cluster, const char *name)
{
    size_t stem = strlen(name);
    const struct node *found = NULL;
    while (stem && g_ascii_isdigit(name[stem - 1]))
        stem--;
    for (int i = 0; i < cluster->node_count; i++) {
        const char *other = cluster->nodes[i].name;
        if (strncmp(other, name, stem) == 0 && g_ascii_isdigit(other[stem]) &&
            (!found || strcmp(other, name) < 0))
            found = &cluster->nodes[i];
    }
    return found;
}

static struct lost_node *first_guess(struct history *history, const struct site *site, int node)
{
    const char *name = history_node_name(history, node);
    const struct node *model = namesake(site->cluster, name);
    struct lost_node *lost = g_new0(struct lost_node, 1);
    g_ptr_array_add(history->owned, lost);
    lost->node = model ? *model : (struct node){.cpus_per_core = 1, .cpus_per_socket = 1};
    lost->node.name = name;
    lost->gpu = (struct gres){.name = "gpu", .type = ""};
    /* A node that was once out of service has its size in that event. */
    text_id text = texts_find(history->records->texts, name);
    ARRAY_FOREACH (const struct event_record, event, history->records->events) {
        if (text && event->node == text && event->tres) {
            lost->node.cpus = lost->node.memory = 0;
            raise_size(lost, history, event->tres, 1);
            break;
        }
    }
    return lost;
}

void lost_nodes_guess(struct history *history, const struct site *site, struct period period,
                      const struct node **hardware, bool *guessed, uint64_t **members)
{
    const struct records *records = history->records;
    if (site->cluster->node_count == history_node_count(history))
        return;
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        const struct node_list *list = node_list_of_text(history, job->nodelist);
        if (!list || !job_ran(job) || job->start < period.start || job->start >= period.end)
            continue;
        const struct node_range *ranges = node_list_ranges(history, list);
        for (uint32_t r = 0; r < list->range_count; r++) {
            for (int n = ranges[r].first; n < ranges[r].first + ranges[r].count; n++) {
                if (hardware[n] && !guessed[n])
                    continue;
                struct lost_node *lost =
                    hardware[n] ? (struct lost_node *)hardware[n] : first_guess(history, site, n);
                raise_size(lost, history, job->tres_alloc, list->node_count);
                hardware[n] = &lost->node;
                guessed[n] = true;
                const char *partition = records_text(records, job->partition);
                bitset_put(members[history_add_partition(history, partition)], n, true);
            }
        }
    }
}
