#include "audit/input/snapshot.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "audit/input/printed_time.h"
#include "audit/input/scontrol_forms.h"
#include "audit/input/squeue.h"
#include "audit/input/state_names.h"
#include "audit/model/keyed.h"

/* Keys are kept by their beginnings. The rest of scontrol's output may hold passwords, comments
 * and values that change all the time. */
static const char *const setting_keys[] = {
    "AccountingStorageEnforce",
    "AccountingStorageTRES",
    "AccountingStoreFlags",
    "ClusterName",
    "CompleteWait",
    "DefMem",
    "EnforcePartLimits",
    "JobDefaults",
    "KillWait",
    "Licenses",
    "MaxMem",
    "Preempt",
    "Priority",
    "PrivateData",
    "ResumeProgram",
    "ResumeTimeout",
    "SLURM_VERSION",
    "SchedulerParameters",
    "SchedulerType",
    "SelectType",
    "SuspendProgram",
    "Topology",
    NULL,
};
static const char *const node_keys[] = {
    "NodeName",       "AvailableFeatures",
    "Boards",         "CPUEfctv",
    "CPUSpecList",    "CPUTot",
    "CoreSpecCount",  "CoresPerSocket",
    "Features",       "Gres",
    "MemSpecLimit",   "Partitions",
    "RealMemory",     "Sockets",
    "ThreadsPerCore", "Topology",
    "Weight",         NULL,
};
static const char *const license_keys[] = {"LicenseName", "Total", "Remote", NULL};
static const char *const reservation_keys[] = {
    "ReservationName", "StartTime", "EndTime",  "Nodes", "Flags", "TRES",
    "Users",           "Accounts",  "Licenses", NULL,
};

static bool is_listed(const char *const *keys, const char *key)
{
    for (; *keys; keys++)
        if (g_str_has_prefix(key, *keys))
            return true;
    return false;
}

/* With no `keys`, all but the state. Does not end the line. */
static void append_pairs(GString *out, const struct config_line *record, const char *const *keys)
{
    for (size_t i = 0; i < record->count; i++) {
        const struct config_pair *pair = &record->pairs[i];
        if (keys ? is_listed(keys, pair->key) : !g_str_equal(pair->key, "State"))
            g_string_append_printf(out, "%s%s=%s", i ? " " : "", pair->key, pair->value);
    }
}

static void keep_node(struct snapshot *snapshot, const struct config_line *node)
{
    const char *shown = config_line_get(node, "State");
    const char *since = config_line_get(node, "ReasonTime");
    uint32_t state = node_state_from_names(shown ? shown : "");
    uint32_t base = state & NODE_BASE_MASK;
    append_pairs(snapshot->parts[SNAPSHOT_CLUSTER], node, node_keys);
    g_string_append_printf(snapshot->parts[SNAPSHOT_CLUSTER], " State=%s%s\n",
                           base == NODE_BASE_FUTURE ? "FUTURE" : "IDLE",
                           state & NODE_FLAG_CLOUD ? "+CLOUD" : "");

    uint32_t flags =
        state & (NODE_FLAG_DRAIN | NODE_FLAG_FAIL | NODE_FLAG_COMPLETING | NODE_FLAG_POWERING_UP);
    struct printed_zone zone = {.utc = true};
    if (flags || base == NODE_BASE_DOWN)
        g_string_append_printf(snapshot->parts[SNAPSHOT_STATES],
                               "node %s %" PRIu32 " %" PRId64 "\n", node->pairs[0].value,
                               flags | (base == NODE_BASE_DOWN ? base : 0),
                               printed_time_or_zero(&zone, since ? since : ""));
}

static bool keep_record(const struct config_line *record, void *context,
                        GError **error G_GNUC_UNUSED)
{
    struct snapshot *snapshot = context;
    GString *cluster = snapshot->parts[SNAPSHOT_CLUSTER];
    const struct config_pair *first = record->pairs;
    const char *state = config_line_get(record, "State");
    if (g_str_equal(first->key, "NodeName")) {
        keep_node(snapshot, record);
    } else if (g_str_equal(first->key, "ReservationName")) {
        append_pairs(snapshot->parts[SNAPSHOT_RESERVATIONS], record, reservation_keys);
        g_string_append_c(snapshot->parts[SNAPSHOT_RESERVATIONS], '\n');
    } else {
        append_pairs(cluster, record, g_str_equal(first->key, "LicenseName") ? license_keys : NULL);
        g_string_append(cluster, g_str_equal(first->key, "PartitionName") ? " State=UP\n" : "\n");
    }
    if (g_str_equal(first->key, "PartitionName") &&
        (g_strcmp0(state, "DOWN") == 0 || g_strcmp0(state, "INACTIVE") == 0))
        g_string_append_printf(snapshot->parts[SNAPSHOT_STATES], "partition %s\n", first->value);
    return true;
}

static bool keep_setting(const struct config_line *record, void *context,
                         GError **error G_GNUC_UNUSED)
{
    struct snapshot *snapshot = context;
    const struct config_pair *pair = record->pairs;
    if (is_listed(setting_keys, pair->key))
        g_string_append_printf(snapshot->parts[SNAPSHOT_CLUSTER], "%s = %s\n", pair->key,
                               pair->value);
    return true;
}

static bool show(struct snapshot *snapshot, const struct slurm_commands *commands, const char *what,
                 config_visitor *keep, GError **error)
{
    GString *output = slurm_command_run(commands, error, "scontrol", "--all", "show", what, NULL);
    if (!output)
        return false;
    struct line_reader *reader = line_reader_from_text("scontrol's output", output);
    bool known = false;
    bool ok = scontrol_text_visit(reader, keep, snapshot, &known, error);
    line_reader_close(reader);
    return ok;
}

static bool show_reservations(struct snapshot *snapshot, const struct slurm_commands *commands,
                              GError **error)
{
    if (!show(snapshot, commands, "reservation", keep_record, error))
        return false;
    if (!snapshot->parts[SNAPSHOT_RESERVATIONS]->len)
        g_string_assign(snapshot->parts[SNAPSHOT_RESERVATIONS], "No reservations in the system\n");
    return true;
}

bool snapshot_take_cluster(struct snapshot *snapshot, const struct slurm_commands *commands,
                           GError **error)
{
    *snapshot = (struct snapshot){.time = time(NULL)};
    for (int part = 0; part <= SNAPSHOT_RESERVATIONS; part++)
        snapshot->parts[part] = g_string_new("");
    if (!show(snapshot, commands, "config", keep_setting, error))
        return false;
    const char *settings = snapshot->parts[SNAPSHOT_CLUSTER]->str;
    g_autofree char *name = slurm_command_setting(settings, "ClusterName");
    g_autofree char *topology = slurm_command_setting(settings, "TopologyPlugin");
    g_autofree char *private_data = slurm_command_setting(settings, "PrivateData");
    snapshot->cluster = g_ascii_strdown(name, -1);
    snapshot->hides_jobs = strstr(private_data, "jobs") && !slurm_command_is_privileged(commands);
    if (!*name)
        return set_error(error, "scontrol show config names no cluster");
    /* Without a topology, some releases fail to show one. */
    bool has_topology = strstr(topology, "tree") || strstr(topology, "block");
    return show(snapshot, commands, "node", keep_record, error) &&
           show(snapshot, commands, "partition", keep_record, error) &&
           (show(snapshot, commands, "topology", keep_record, has_topology ? error : NULL) ||
            !has_topology) &&
           show(snapshot, commands, "licenses", keep_record, error) &&
           show_reservations(snapshot, commands, error);
}

/* Many jobs have the same options, so each set is written once and numbered from 0. */
static GString *queue_text(const struct records *records)
{
    GString *out = g_string_new("");
    struct keyed options;
    keyed_init(&options, 1);
    ARRAY_FOREACH (struct job_sighting, job, records->sightings) {
        bool added = false;
        uint32_t number = keyed_number(&options, &job->options, sizeof job->options, &added);
        if (added)
            g_string_append_printf(out, "options %s\n", records_text(records, job->options));
        g_string_append_printf(out, "%" PRIu32 " %" PRIu32 " %u %" PRIu32 " %" PRId64 " %s\n",
                               job->job_id, job->priority, job->reason, number, job->planned_start,
                               records_text(records, job->planned_nodes));
    }
    keyed_clear(&options);
    return out;
}

static GString *take_queue(const struct slurm_commands *commands, GError **error)
{
    struct records *records = records_create();
    int release = slurm_command_release(commands, error);
    GString *text =
        release && squeue_sight(commands, release, records, error) ? queue_text(records) : NULL;
    records_destroy(records);
    return text;
}

/* What follows the scheduler's statistics names users. */
static GString *take_sdiag(const struct slurm_commands *commands, GError **error)
{
    GString *output = slurm_command_run(commands, error, "sdiag", NULL);
    const char *calls = output ? strstr(output->str, "Remote Procedure Call") : NULL;
    return calls ? g_string_truncate(output, (size_t)(calls - output->str)) : output;
}

bool snapshot_take(struct snapshot *snapshot, const struct slurm_commands *commands, GError **error)
{
    if (!snapshot_take_cluster(snapshot, commands, error))
        return false;
    snapshot->parts[SNAPSHOT_QUEUE] = take_queue(commands, &snapshot->failures[SNAPSHOT_QUEUE]);
    snapshot->parts[SNAPSHOT_SDIAG] = take_sdiag(commands, &snapshot->failures[SNAPSHOT_SDIAG]);
    return true;
}

void snapshot_clear(struct snapshot *snapshot)
{
    for (int part = 0; part < SNAPSHOT_PARTS; part++) {
        if (snapshot->parts[part])
            g_string_free(snapshot->parts[part], TRUE);
        g_clear_error(&snapshot->failures[part]);
    }
    g_free(snapshot->cluster);
    *snapshot = (struct snapshot){0};
}
