#include "audit/input/slurm_conf.h"

#include "audit/input/cluster/builder.h"
#include "audit/input/topology_yaml.h"

/* The path of `name` in the folder of `path`, or NULL if there is no such file. */
static char *beside(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *other = g_build_filename(folder, name, NULL);
    return g_file_test(other, G_FILE_TEST_EXISTS) ? g_steal_pointer(&other) : NULL;
}

bool slurm_conf_load(const char *path, struct builder *builder, GError **error)
{
    if (!config_file_read(path, builder_add, builder, error))
        return false;
    if (!builder_has_cluster(builder))
        return set_error(
            error, "%s is not a slurm.conf: it has no ClusterName, NodeName or PartitionName line",
            path);

    g_autofree char *gres = beside(path, "gres.conf");
    g_autoptr(GError) gres_error = NULL;
    if (gres && !config_file_read(gres, builder_add_device, builder, &gres_error))
        builder_note(builder, "gres.conf was not checked: %s.", gres_error->message);

    g_autofree char *yaml = beside(path, "topology.yaml");
    g_autofree char *conf = beside(path, "topology.conf");
    if (yaml)
        return topology_yaml_read(yaml, builder_add, builder, error);
    return !conf || !builder_wants_topology(builder) ||
           config_file_read(conf, builder_add, builder, error);
}

struct cluster *slurm_conf_read(const char *path, const char *release, GError **error)
{
    struct builder *builder = builder_create(release);
    struct cluster *cluster =
        slurm_conf_load(path, builder, error) ? builder_finish(builder, path, error) : NULL;
    builder_destroy(builder);
    return cluster;
}

const char *slurm_conf_default_path(void)
{
    static const char *const places[] = {"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                         "/run/slurm/conf/slurm.conf", "/usr/local/etc/slurm.conf"};
    const char *chosen = g_getenv("SLURM_CONF");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (g_file_test(places[i], G_FILE_TEST_EXISTS))
            return places[i];
    return NULL;
}
