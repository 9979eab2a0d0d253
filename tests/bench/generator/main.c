/* swhy-generate: the history of a simulated cluster. The same seed gives the same files. */
#include "audit/input/slurm_conf.h"
#include "audit/model/job_selection.h"
#include "reports/bundle_writer.h"
#include "reports/output_file.h"
#include "tests/bench/generator/people.h"
#include "tests/bench/generator/scheduler.h"
#include "tests/bench/generator/workload.h"
#include "tests/bench/generator/writers.h"

#include <sys/stat.h>

static void write_window(const struct world *world, FILE *out)
{
    fprintf(out, "%lld %lld\n", (long long)world->window.start, (long long)world->window.end);
}

static void write_slurm_conf(const struct world *world, FILE *out)
{
    g_autofree char *text = shape_slurm_conf(world->shape);
    fputs(text, out);
}

static const struct output {
    const char *name;
    world_writer *write;
} slurm_forms[] = {
    {"window", write_window},
    {"sacct.txt", listing_write_jobs},
    {"sacctmgr-assoc.txt", listing_write_assocs},
    {"sacctmgr-qos.txt", listing_write_qos},
    {"sacctmgr-event.txt", listing_write_events},
    {"sacctmgr-reservation.txt", listing_write_reservations},
    {"job.tsv", table_write_jobs},
    {"assoc.tsv", table_write_assocs},
    {"qos.tsv", table_write_qos},
    {"event.tsv", table_write_events},
    {"resv.tsv", table_write_reservations},
};

static bool write_file(const struct world *world, const char *folder, struct output output,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, output.name, NULL);
    FILE *out = fopen(path, "w");
    if (!out)
        return output_failure(error, "create", path);
    output.write(world, out);
    bool failed = ferror(out);
    return (fclose(out) == 0 && !failed) || output_failure(error, "write", path);
}

static bool describe_cluster(struct world *world, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "slurm.conf", NULL);
    if (g_mkdir_with_parents(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0)
        return output_failure(error, "create", folder);
    if (!write_file(world, folder, (struct output){"slurm.conf", write_slurm_conf}, error) ||
        !(world->cluster = slurm_conf_read(path, "22.05", error)))
        return false;
    world->cluster->source = "slurm.conf";
    return true;
}

static bool write_bundle(struct world *world, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "bundle", NULL);
    g_autoptr(GPtrArray) clusters = g_ptr_array_new();
    g_ptr_array_add(clusters, world->cluster);
    if (g_mkdir_with_parents(path, S_IRWXU | S_IRWXG | S_IRWXO) != 0)
        return output_failure(error, "create", path);
    job_selection_narrow(world->records, world->window);
    return bundle_write(path, world->records, clusters, error);
}

static bool generate(struct world *world, const char *folder, GError **error)
{
    if (!describe_cluster(world, folder, error))
        return false;
    people_create(world);
    workload_create(world);
    scheduler_run(world);
    for (size_t i = 0; i < G_N_ELEMENTS(slurm_forms); i++)
        if (!write_file(world, folder, slurm_forms[i], error))
            return false;
    return write_bundle(world, folder, error);
}

static struct world world_of(const struct shape *shape, guint32 seed)
{
    struct period window = shape_window(shape);
    struct world world = {
        .shape = shape,
        .window = window,
        .span = {window.start - shape->warm_up, window.end},
        .random = g_rand_new_with_seed(seed),
        .records = records_create(),
        .associations = ARRAY_NEW(struct association),
        .submissions = ARRAY_NEW(struct submission),
        .origins = g_ptr_array_new(),
    };
    world.records->window = world.span;
    /* The last Friday morning. */
    if (shape->seconds >= 7 * DAY)
        world.maintenance =
            (struct period){window.end - 3 * DAY + 8 * HOUR, window.end - 3 * DAY + 12 * HOUR};
    return world;
}

static void world_clear(struct world *world)
{
    ARRAY_FOREACH (struct submission, submission, world->submissions)
        g_string_free(submission->line, TRUE);
    g_array_unref(world->submissions);
    g_array_unref(world->associations);
    g_ptr_array_unref(world->origins);
    records_destroy(world->records);
    cluster_destroy(world->cluster);
    g_rand_free(world->random);
}

static int usage(void)
{
    fputs("usage: swhy-generate SHAPE FOLDER [SEED]\n\n"
          "Writes slurm.conf, a bundle, sacct and sacctmgr listings, and rows for slurmdbd's\n"
          "tables. The shapes are:\n",
          stderr);
    for (const struct shape *shape = shapes; shape->name; shape++)
        fprintf(stderr, "  %-14s%s\n", shape->name, shape->summary);
    return 2;
}

int main(int argc, char **argv)
{
    const struct shape *shape = argc == 3 || argc == 4 ? shape_find(argv[1]) : NULL;
    guint64 seed = 1;
    if (!shape ||
        (argc == 4 && !g_ascii_string_to_unsigned(argv[3], 10, 0, G_MAXUINT32, &seed, NULL)))
        return usage();
    g_autoptr(GError) error = NULL;
    struct world world = world_of(shape, (guint32)seed);
    bool ok = generate(&world, argv[2], &error);
    if (ok)
        printf("%s: %u job records, %d nodes, %u associations\n", shape->name,
               world.records->jobs->len, world.cluster->node_count, world.associations->len);
    else
        fprintf(stderr, "swhy-generate: %s\n", error->message);
    world_clear(&world);
    return !ok;
}
