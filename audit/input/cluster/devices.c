/* gres.conf changes no count or type: those of slurm.conf hold. But Slurm drains a node that has
 * fewer devices than it should, so a shortfall is worth a note. */
#include "audit/input/cluster/parts.h"
#include "audit/model/slurm_text.h"

struct census {
    const struct cluster *cluster;
    int64_t *gpus; /* for each node */
    int64_t on_line;
};

static void count_on_node(const char *name, void *context)
{
    struct census *census = context;
    int node = cluster_find_node(census->cluster, name);
    if (node != NONE)
        census->gpus[node] += census->on_line;
}

static int64_t gpus_on_line(const struct stanza *stanza)
{
    const char *name = stanza_text(stanza, "Name");
    const char *count_text = stanza_text(stanza, "Count");
    const char *files = stanza_text(stanza, "File");
    int64_t count = 1;
    size_t file_count = 0;
    if (!name || g_ascii_strcasecmp(name, "gpu") != 0)
        return 0;
    if (count_text && count_parse(count_text, &count))
        return MIN(count, INT32_MAX);
    return files && hostlist_count(files, &file_count, NULL) ? (int64_t)file_count : 1;
}

void check_devices(struct builder *builder)
{
    const struct cluster *cluster = builder->cluster;
    g_autofree int64_t *gpus = g_new0(int64_t, (size_t)cluster->node_count + 1);
    int64_t everywhere = 0;
    for (guint i = 0; i < builder->devices->len; i++) {
        const struct stanza *stanza = builder->devices->pdata[i];
        struct census census = {cluster, gpus, gpus_on_line(stanza)};
        if (stanza_text(stanza, "AutoDetect") && !stanza_mentions(stanza, "AutoDetect", "off"))
            return;
        if (stanza_text(stanza, "NodeName"))
            builder_visit(builder, stanza, "NodeName", count_on_node, &census);
        else
            everywhere += census.on_line;
    }
    for (int i = 0; i < cluster->node_count; i++) {
        int64_t listed = gpus[i] + everywhere;
        int64_t declared = node_gres_count(&cluster->nodes[i], "gpu", NULL);
        if (gpus[i] && listed < declared) {
            builder_note(builder,
                         "gres.conf lists %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT
                         " GPUs that %s should have; Slurm drains such a node.",
                         listed, declared, cluster->nodes[i].name);
            return;
        }
    }
}
