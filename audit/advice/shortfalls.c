#include "audit/advice/shortfalls.h"

#include "audit/model/figure.h"
#include "audit/tally/inventory.h"

#include <string.h>

struct wording {
    unsigned gap;
    const char *key, *what, *cost, *remedy;
};

#define NO_FIT "No claim is made about fit or idle capacity"

static const struct wording cluster_gaps[] = {
    {CLUSTER_GAP_NODE_SIZES, "node_sizes", "The sizes of some or all nodes are unknown.",
     NO_FIT " there.", "Add --scontrol with the output of scontrol --all --future show node."},
    {CLUSTER_GAP_PARTITIONS, "partitions", "No partition is described.", NO_FIT ".",
     "Add --scontrol with the output of scontrol --all show partition."},
    {CLUSTER_GAP_PARTITION_SETTINGS, "partition_settings",
     "The settings of some partitions are unknown.",
     "Slurm's defaults stand in for time limits, default memory and access.",
     "Add --scontrol with the output of scontrol --all show partition."},
    {CLUSTER_GAP_SETTINGS, "settings", "The scheduler's settings are unknown.",
     "Slurm's defaults stand in for backfill, priorities and the enforcement of limits.",
     "Add --scontrol with the output of scontrol show config."},
    {CLUSTER_GAP_TOPOLOGY, "topology", "A topology is in force that is not described.",
     "The network is taken as flat, so waits for a switch or block get another cause.",
     "Put topology.conf or topology.yaml beside slurm.conf, or add --scontrol with the output of "
     "scontrol show topology."},
    {0},
};

static const struct wording record_gaps[] = {
    {GAP_OTHER_JOBS, "other_jobs", "Some of the cluster's jobs are absent.",
     "Nodes would look freer than they were, so claims about idle nodes are withheld.",
     "Read the database, or let an operator run swhy export --from-commands."},
    {GAP_TRES, "tres", "Jobs lack the TRES that they asked for or were given.",
     "These are put together from other columns, which may not show GPUs or licences.",
     "Add ReqTRES and AllocTRES to sacct's columns."},
    {GAP_PRIORITIES, "priorities", "Jobs lack their priorities.",
     "The order of the queue is guessed, and with it the jobs for which nodes were held.",
     "Add Priority to sacct's columns."},
    {GAP_SUBMIT_LINES, "submit_lines", "Jobs lack their submit lines.",
     "Options such as --nodelist, --exclude and --switches are unknown, so a job may seem to fit "
     "when it did not.",
     "Slurm stores them from 21.08 on; add SubmitLine to sacct's columns."},
    {GAP_ASSOC_PARENTS, "account_parents", "Some accounts' parents are unknown.",
     "Limits that are set on a parent account are inferred.",
     "List all associations with the columns ID and ParentName."},
    {GAP_RESERVATION_NODES, "reservation_nodes", "Reservations lack their nodes.",
     "Waits for a reservation are inferred.",
     "List reservations with format=Cluster,ID,Name,Start,End,Flags,TRES,Nodes,Associations."},
    {0},
};

/* Only these two always have a row that is older than the first job, unless it was purged. */
static const struct purgeable {
    enum table table;
    const char *key, *cost, *remedy;
} purgeables[] = {
    {TABLE_EVENTS, "old_events", "Nodes that were out of service earlier look free.",
     "Set PurgeEventAfter in slurmdbd.conf no shorter than PurgeJobAfter. sacctmgr show event "
     "needs Start= to list old ones."},
    {TABLE_TRANSACTIONS, "old_transactions",
     "Limits that have changed cannot be dated, so earlier waits for them are inferred.",
     "Set PurgeTXNAfter in slurmdbd.conf no shorter than PurgeJobAfter."},
};

struct search {
    const struct records *records;
    const struct cluster *cluster;
    const struct cluster *settings; /* the same, or NULL if its settings are unknown */
    const char *release;
    GArray *found;
};

static void add(struct search *search, const char *key, const char *what, const char *cost,
                const char *remedy)
{
    struct shortfall shortfall = {key, g_strdup(what), cost, remedy};
    g_array_append_val(search->found, shortfall);
}

static void add_gaps(struct search *search, const struct wording *wording, unsigned gaps)
{
    for (; wording->gap; wording++)
        if (gaps & wording->gap)
            add(search, wording->key, wording->what, wording->cost, wording->remedy);
}

static bool has_table(const struct search *search, enum table table)
{
    return search->records->coverage[table].available;
}

static void find_missing_inputs(struct search *search)
{
    if (!has_table(search, TABLE_JOBS))
        add(search, "jobs", "There is no history of jobs.", "There is nothing to audit.",
            "Give --defaults-file, --slurmdbd-conf, --input, --sacct or --from-commands.");
    if (search->cluster)
        add_gaps(search, cluster_gaps, search->cluster->gaps);
    else
        add(search, "description", "The nodes and partitions are not described.", NO_FIT ".",
            "Give --slurm-conf, --scontrol or --snapshots.");
    add_gaps(search, record_gaps, search->records->gaps);
}

static void find_purges(struct search *search)
{
    const struct records *records = search->records;
    int64_t first_job = records->coverage[TABLE_JOBS].first;
    if (records_begin_late(records)) {
        g_autofree char *what = g_strdup_printf("The jobs begin on %s, well into the window.",
                                                figure_time(first_job, "%F").text);
        add(search, "old_jobs", what, "Until then the cluster looks idle.",
            "Give a later -S, or lengthen PurgeJobAfter in slurmdbd.conf.");
    }
    for (size_t i = 0; first_job && i < G_N_ELEMENTS(purgeables); i++) {
        const struct purgeable *table = &purgeables[i];
        int64_t first = records->coverage[table->table].first;
        if (!has_table(search, table->table) || (first && first <= first_job + DAY))
            continue;
        g_autofree char *what =
            first ? g_strdup_printf("The %s begin on %s, but the jobs on %s.",
                                    table_names[table->table], figure_time(first, "%F").text,
                                    figure_time(first_job, "%F").text)
                  : g_strdup_printf("There are no %s.", table_names[table->table]);
        add(search, table->key, what, table->cost, table->remedy);
    }
}

static void find_limit_troubles(struct search *search)
{
    struct policy_inventory policies = inventory_of_policies(search->records);
    if (!policies.assocs_with_limits && !policies.qos_with_limits)
        return;
    if (search->settings && !search->settings->enforce_limits)
        add(search, "enforcement", "Limits are set, but Slurm does not enforce them.",
            "They hold no job back, so no wait is put down to them.",
            "If they are meant to apply, add limits to AccountingStorageEnforce in slurm.conf.");
    else if (has_table(search, TABLE_JOBS) && !has_table(search, TABLE_TRANSACTIONS))
        add(search, "transactions", "There is no log of changes to limits.",
            "Today's limits stand in for earlier ones, so waits for them are inferred.",
            "Grant SELECT on txn_table, or add --sacctmgr with the output of sacctmgr -P show "
            "transaction format=Time,Action,Cluster,Where,Info.");
}

/* tres_table keeps what is no longer tracked, so it counts only where the setting is unknown. */
static bool is_tracked(const struct search *search, const char *type, const char *name)
{
    if (search->settings) {
        g_autofree char *wanted = g_strdup_printf("%s/%s", type, name);
        const char *const *tracked = search->settings->tracked_tres;
        for (; tracked && *tracked; tracked++)
            if (g_ascii_strcasecmp(*tracked, wanted) == 0)
                return true;
        return false;
    }
    ARRAY_FOREACH (const struct tres_record, tres, search->records->tres)
        if (strcmp(records_text(search->records, tres->type), type) == 0 &&
            strcmp(records_text(search->records, tres->name), name) == 0)
            return true;
    return !has_table(search, TABLE_JOBS);
}

/* From 23.02 on, a job's row names its licences whether they are tracked or not. */
static bool rows_name_licenses(const struct records *records, const char *release)
{
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        if (job->licenses)
            return true;
    return g_strcmp0(release, "23.02") >= 0;
}

static void add_untracked_license(const struct search *search, const char *name, GString *names)
{
    if (!is_tracked(search, "license", name))
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
}

static void find_untracked(struct search *search)
{
    const struct cluster *cluster = search->cluster;
    g_autoptr(GString) names = g_string_new(NULL);
    if (cluster && inventory_of_cluster(cluster).gpus && !is_tracked(search, "gres", "gpu"))
        add(search, "gpu_tres", "Slurm does not record the GPUs that jobs hold.",
            "They are known only where a submit line or script asks for them, so busy GPUs may "
            "look free.",
            "Add gres/gpu to AccountingStorageTRES in slurm.conf.");
    for (int i = 0; cluster && i < cluster->license_count; i++)
        add_untracked_license(search, cluster->licenses[i].name, names);
    ARRAY_FOREACH (const struct license_record, license, search->records->licenses)
        add_untracked_license(search, records_text(search->records, license->name), names);
    if (!names->len || rows_name_licenses(search->records, search->release))
        return;
    g_autofree char *what = g_strdup_printf("These licences are not tracked: %s.", names->str);
    add(search, "license_tres", what,
        "Before Slurm 23.02 they are known only where a submit line or script asks for them.",
        "Add license/NAME for each to AccountingStorageTRES in slurm.conf.");
}

static void find_missing_scripts(struct search *search)
{
    bool stored = search->settings && search->settings->stores_scripts;
    bool missing = has_table(search, TABLE_JOBS) ? search->records->gaps & GAP_SCRIPTS
                                                 : search->settings && !stored;
    if (missing)
        add(search, "job_scripts", "There are no batch scripts.",
            "#SBATCH options that a job's row lacks, such as --exclude and --switches, are "
            "unknown, so a job may seem to fit when it did not.",
            stored ? "Slurm stores them: read the database, with SELECT on the scripts."
                   : "Add job_script to AccountingStoreFlags in slurm.conf (21.08 and later), and "
                     "read the database.");
}

static bool has_controller_outage(const struct records *records)
{
    ARRAY_FOREACH (const struct event_record, event, records->events)
        if (!event->node && (event->state & NODE_BASE_MASK) == NODE_BASE_DOWN)
            return true;
    return false;
}

static void find_unobserved(struct search *search)
{
    if (!has_table(search, TABLE_JOBS))
        return;
    if (!has_table(search, TABLE_SNAPSHOTS))
        add(search, "snapshots", "There are no snapshots.",
            "Today's configuration stands in for the past, and draining nodes, stopped partitions "
            "and the order of the queue are inferred.",
            "Run swhy snapshot --out DIR from cron every few minutes, and give --snapshots DIR.");
    if (has_table(search, TABLE_EVENTS) && !has_controller_outage(search->records))
        add(search, "controller_outages",
            "No outage of the controller is on record; by default Slurm records none.",
            "If there was one, the waits in it are inferred or unexplained.",
            "See that slurmdbd.conf has TrackSlurmctldDown=yes.");
}

static void shortfall_clear(void *shortfall)
{
    g_free(((struct shortfall *)shortfall)->what);
}

GArray *shortfalls_find(const struct records *records, const struct cluster *cluster,
                        const char *release)
{
    struct search search = {records, cluster,
                            cluster && !(cluster->gaps & CLUSTER_GAP_SETTINGS) ? cluster : NULL,
                            release, ARRAY_NEW(struct shortfall)};
    g_array_set_clear_func(search.found, shortfall_clear);
    find_missing_inputs(&search);
    find_untracked(&search);
    find_purges(&search);
    find_limit_troubles(&search);
    find_missing_scripts(&search);
    find_unobserved(&search);
    return search.found;
}
