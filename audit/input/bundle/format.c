#include "audit/input/bundle/format.h"

#include "audit/model/scheduler_report.h"

#include <stddef.h>
#include <string.h>

/* Each names a field of ROW. */
#define PLACE(field) offsetof(ROW, field), sizeof(((ROW *)NULL)->field)
#define COLUMN(name, type, field)                                                                  \
    {                                                                                              \
        name, COLUMN_##type, PLACE(field), NULL                                                    \
    }
#define CHOICE(name, field, choices)                                                               \
    {                                                                                              \
        name, COLUMN_CHOICE, PLACE(field), choices                                                 \
    }
#define LIST(name, field, separator)                                                               \
    {                                                                                              \
        name, COLUMN_LIST, PLACE(field), separator                                                 \
    }
#define POLICY(name, field) COLUMN(name, TEXT, policy.fields[POLICY_##field])

/* clang-format off */
#define POLICY_COLUMNS \
    POLICY("grp_jobs", GRP_JOBS), \
    POLICY("grp_wall", GRP_WALL), \
    POLICY("max_jobs_per_account", MAX_JOBS_PER_ACCOUNT), \
    POLICY("max_jobs_per_user", MAX_JOBS_PER_USER), \
    POLICY("max_jobs", MAX_JOBS), \
    POLICY("max_wall", MAX_WALL), \
    POLICY("grp_tres_mins", GRP_TRES_MINS), \
    POLICY("grp_tres", GRP_TRES), \
    POLICY("grp_tres_run_mins", GRP_TRES_RUN_MINS), \
    POLICY("max_tres_mins", MAX_TRES_MINS), \
    POLICY("max_tres", MAX_TRES), \
    POLICY("max_tres_per_node", MAX_TRES_PER_NODE), \
    POLICY("min_tres", MIN_TRES), \
    POLICY("max_tres_per_account", MAX_TRES_PER_ACCOUNT), \
    POLICY("max_tres_per_user", MAX_TRES_PER_USER), \
    POLICY("max_tres_run_mins_per_account", MAX_TRES_RUN_MINS_PER_ACCOUNT), \
    POLICY("max_tres_run_mins_per_user", MAX_TRES_RUN_MINS_PER_USER), \
    POLICY("min_prio_threshold", MIN_PRIO_THRESHOLD), \
    POLICY("priority", PRIORITY), \
    POLICY("shares", SHARES), \
    POLICY("qos_flags", QOS_FLAGS), \
    POLICY("usage_factor", USAGE_FACTOR), \
    POLICY("limit_factor", LIMIT_FACTOR), \
    POLICY("preempt", PREEMPT), \
    POLICY("preempt_mode", PREEMPT_MODE), \
    COLUMN("modified", COUNT, policy.modified), \
    CHOICE("deleted", policy.deleted, YES_NO)
/* clang-format on */
G_STATIC_ASSERT(POLICY_FIELDS == 25);

/* In the order of their enums. */
static const char *const YES_NO[] = {"no", "yes", NULL};
static const char *const EXCLUSIVE[] = {"", "no", "node", "user", "mcs", "topo", NULL};
static const char *const OWNERS[] = {"association", "qos", NULL};
static const char *const CHANGES[] = {"set", "created", "removed", NULL};
static const char *const PARTITION_STATES[] = {"up", "down", "drain", "inactive", NULL};
static const char *const OVERSUBSCRIBE[] = {"no", "exclusive", "yes", "force", NULL};
static const char *const TOPOLOGIES[] = {"tree", "block", NULL};
static const char *const SELECT_UNITS[] = {"cpu", "core", "socket", "node", NULL};
static const char *const PREEMPT_TYPES[] = {"none", "partition", "qos", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(table_names) == TABLES + 1);

static const char *const COMMA[] = {",", NULL};
static const char *const NEWLINE[] = {"\n", NULL};

#define ROW struct bundle_version
static const struct bundle_column VERSION_COLUMNS[] = {
    COLUMN("format", UINT, format),
};
#undef ROW

#define ROW struct records
static const struct bundle_column MANIFEST_COLUMNS[] = {
    COLUMN("cluster", TEXT, cluster_name),
    COLUMN("source", TEXT, source),
    COLUMN("release", TEXT, release),
    COLUMN("window_start", INT, window.start),
    COLUMN("window_end", INT, window.end),
    COLUMN("registered", INT, registered),
    COLUMN("gaps", UINT, gaps),
    CHOICE("anonymized", anonymized, YES_NO),
};
#undef ROW

#define ROW struct bundle_file
static const struct bundle_column FILES_COLUMNS[] = {
    COLUMN("file", TEXT, name),
    COLUMN("rows", UINT, rows),
    COLUMN("columns", TEXT, columns),
};
#undef ROW

#define ROW struct bundle_coverage
static const struct bundle_column COVERAGE_COLUMNS[] = {
    CHOICE("table", table, table_names),
    CHOICE("available", coverage.available, YES_NO),
    COLUMN("first", INT, coverage.first),
    COLUMN("last", INT, coverage.last),
};
#undef ROW

#define ROW struct job_record
static const struct bundle_column JOBS_COLUMNS[] = {
    COLUMN("job_id", UINT, job_id),
    COLUMN("array_job_id", UINT, array_job_id),
    COLUMN("array_task_id", UINT, array_task_id),
    COLUMN("array_tasks", TEXT, array_tasks),
    COLUMN("array_throttle", UINT, array_throttle),
    COLUMN("het_job_id", UINT, het_job_id),
    COLUMN("het_offset", UINT, het_offset),
    COLUMN("name", TEXT, name),
    COLUMN("user", TEXT, user),
    COLUMN("account", TEXT, account),
    COLUMN("partition", TEXT, partition),
    COLUMN("assoc_id", UINT, assoc_id),
    COLUMN("qos_id", UINT, qos_id),
    COLUMN("reservation_id", UINT, reservation_id),
    COLUMN("submit", UINT, submit),
    COLUMN("eligible", UINT, eligible),
    COLUMN("start", UINT, start),
    COLUMN("end", UINT, end),
    COLUMN("modified", UINT, modified),
    COLUMN("state", UINT, state),
    COLUMN("reason", UINT, reason),
    COLUMN("flags", UINT, flags),
    COLUMN("priority", UINT, priority),
    COLUMN("time_limit_minutes", UINT, time_limit),
    COLUMN("cpus_req", UINT, cpus_req),
    COLUMN("mem_req", MEM_REQ, mem_req),
    COLUMN("tres_req", TEXT, tres_req),
    COLUMN("tres_alloc", TEXT, tres_alloc),
    COLUMN("nodelist", TEXT, nodelist),
    COLUMN("constraints", TEXT, constraints),
    COLUMN("licenses", TEXT, licenses),
    CHOICE("exclusive", exclusive, EXCLUSIVE),
    CHOICE("oversubscribe", oversubscribe, YES_NO),
    COLUMN("segment_size", UINT, segment_size),
    COLUMN("submit_options", TEXT, submit_options),
    COLUMN("script_options", TEXT, script_options),
    COLUMN("node_shares", TEXT, node_shares),
};
#undef ROW

#define ROW struct tres_record
static const struct bundle_column TRES_COLUMNS[] = {
    COLUMN("id", UINT, id),
    COLUMN("type", TEXT, type),
    COLUMN("name", TEXT, name),
};
#undef ROW

#define ROW struct assoc_record
static const struct bundle_column ASSOCS_COLUMNS[] = {
    COLUMN("id", UINT, id),
    COLUMN("user", TEXT, user),
    COLUMN("account", TEXT, account),
    COLUMN("parent_account", TEXT, parent_account),
    COLUMN("partition", TEXT, partition),
    POLICY_COLUMNS,
};
#undef ROW

#define ROW struct qos_record
static const struct bundle_column QOS_COLUMNS[] = {
    COLUMN("id", UINT, id),
    COLUMN("name", TEXT, name),
    POLICY_COLUMNS,
};
#undef ROW

#define ROW struct policy_change
static const struct bundle_column POLICY_CHANGES_COLUMNS[] = {
    COLUMN("time", INT, time),           CHOICE("change", kind, CHANGES),
    CHOICE("owner", owner_kind, OWNERS), COLUMN("owner_id", UINT, owner_id),
    COLUMN("field", FIELD, field),       COLUMN("value", TEXT, value),
};
#undef ROW

#define ROW struct event_record
static const struct bundle_column EVENTS_COLUMNS[] = {
    COLUMN("node", TEXT, node),
    COLUMN("start", INT, start),
    COLUMN("end", INT, end),
    COLUMN("state", UINT, state),
    COLUMN("reason", TEXT, reason),
    COLUMN("tres", TEXT, tres),
    COLUMN("cluster_nodes", TEXT, cluster_nodes),
    CHOICE("observed", observed, YES_NO),
};
#undef ROW

#define ROW struct reservation_record
static const struct bundle_column RESERVATIONS_COLUMNS[] = {
    COLUMN("id", UINT, id),          COLUMN("name", TEXT, name),
    COLUMN("start", INT, start),     COLUMN("end", INT, end),
    COLUMN("flags", UINT, flags),    COLUMN("nodelist", TEXT, nodelist),
    COLUMN("tres", TEXT, tres),      COLUMN("assoc_ids", TEXT, assocs),
    COLUMN("created", INT, created), COLUMN("removed", INT, removed),
};
#undef ROW

#define ROW struct suspension_record
static const struct bundle_column SUSPENSIONS_COLUMNS[] = {
    COLUMN("job", JOB, job),
    COLUMN("start", INT, start),
    COLUMN("end", INT, end),
};
#undef ROW

#define ROW struct license_record
static const struct bundle_column REMOTE_LICENSES_COLUMNS[] = {
    COLUMN("name", TEXT, name),
    COLUMN("count", UINT, count),
};
#undef ROW

#define ROW struct usage_record
static const struct bundle_column USAGE_COLUMNS[] = {
    COLUMN("start", INT, period.start),  COLUMN("end", INT, period.end),
    CHOICE("owner", owner_kind, OWNERS), COLUMN("owner_id", UINT, owner_id),
    COLUMN("tres_id", UINT, tres_id),    COLUMN("tres_seconds", UINT, tres_seconds),
};
#undef ROW

#define ROW struct partition_outage
static const struct bundle_column OUTAGES_COLUMNS[] = {
    COLUMN("partition", TEXT, partition),
    COLUMN("start", INT, period.start),
    COLUMN("end", INT, period.end),
};
#undef ROW

#define ROW struct snapshot_record
static const struct bundle_column SNAPSHOTS_COLUMNS[] = {COLUMN("time", INT, time)};
#undef ROW

#define ROW struct job_sighting
static const struct bundle_column SIGHTINGS_COLUMNS[] = {
    COLUMN("job_id", UINT, job_id),
    COLUMN("start", INT, period.start),
    COLUMN("end", INT, period.end),
    COLUMN("priority", UINT, priority),
    COLUMN("reason", UINT, reason),
    COLUMN("planned_start", INT, planned_start),
    COLUMN("planned_nodes", TEXT, planned_nodes),
    COLUMN("options", TEXT, options),
};
#undef ROW

#define ROW struct scheduler_report
static const struct bundle_column REPORTS_COLUMNS[] = {
    COLUMN("time", INT, time),
    COLUMN("since", INT, since),
    COLUMN("jobs_submitted", INT, jobs_submitted),
    COLUMN("jobs_started", INT, jobs_started),
    COLUMN("jobs_pending", INT, jobs_pending),
    COLUMN("jobs_backfilled", INT, jobs_backfilled),
    COLUMN("dbd_queue", INT, dbd_queue),
    COLUMN("main_cycles", INT, main_cycles),
    COLUMN("main_last_cycle", INT, main_last_cycle),
    COLUMN("main_mean_cycle", INT, main_mean_cycle),
    COLUMN("main_queue", INT, main_queue),
    COLUMN("backfill_cycles", INT, backfill_cycles),
    COLUMN("backfill_last_time", INT, backfill_last_time),
    COLUMN("backfill_last_cycle", INT, backfill_last_cycle),
    COLUMN("backfill_mean_cycle", INT, backfill_mean_cycle),
    COLUMN("backfill_last_depth", INT, backfill_last_depth),
    COLUMN("backfill_last_tried", INT, backfill_last_tried),
    COLUMN("backfill_last_queue", INT, backfill_last_queue),
    COLUMN("exit_end_of_queue", INT, backfill_exits[BACKFILL_EXIT_END_OF_QUEUE]),
    COLUMN("exit_max_job_start", INT, backfill_exits[BACKFILL_EXIT_MAX_JOB_START]),
    COLUMN("exit_max_job_test", INT, backfill_exits[BACKFILL_EXIT_MAX_JOB_TEST]),
    COLUMN("exit_state_changed", INT, backfill_exits[BACKFILL_EXIT_STATE_CHANGED]),
    COLUMN("exit_table_size", INT, backfill_exits[BACKFILL_EXIT_TABLE_SIZE]),
    COLUMN("exit_timeout", INT, backfill_exits[BACKFILL_EXIT_TIMEOUT]),
};
#undef ROW

#define ROW struct cluster
static const struct bundle_column DESCRIPTIONS_COLUMNS[] = {
    COLUMN("cluster", STRING, name),
    COLUMN("source", STRING, source),
    COLUMN("since", INT, since),
    COLUMN("gaps", UINT, gaps),
    LIST("notes", notes, NEWLINE),
    CHOICE("select_unit", select_unit, SELECT_UNITS),
    CHOICE("memory_is_consumed", memory_is_consumed, YES_NO),
    CHOICE("one_task_per_core", one_task_per_core, YES_NO),
    CHOICE("enforce_limits", enforce_limits, YES_NO),
    CHOICE("enforce_safe", enforce_safe, YES_NO),
    CHOICE("stores_scripts", stores_scripts, YES_NO),
    CHOICE("private_jobs", private_jobs, YES_NO),
    CHOICE("topology_optional", topology_optional, YES_NO),
    CHOICE("power_saving", power_saving, YES_NO),
    CHOICE("preempt_type", preempt_type, PREEMPT_TYPES),
    COLUMN("preempt_mode", UINT, preempt_mode),
    COLUMN("kill_wait", INT, kill_wait),
    COLUMN("complete_wait", INT, complete_wait),
    COLUMN("resume_timeout", INT, resume_timeout),
    LIST("tracked_tres", tracked_tres, COMMA),
    CHOICE("backfill", scheduler.backfill, YES_NO),
    CHOICE("bf_continue", scheduler.bf_continue, YES_NO),
    CHOICE("bf_licenses", scheduler.bf_licenses, YES_NO),
    CHOICE("assoc_limit_stop", scheduler.assoc_limit_stop, YES_NO),
    COLUMN("bf_interval", INT, scheduler.bf_interval),
    COLUMN("bf_window", INT, scheduler.bf_window),
    COLUMN("bf_resolution", INT, scheduler.bf_resolution),
    COLUMN("bf_max_job_test", INT, scheduler.bf_max_job_test),
    COLUMN("bf_max_job_array_resv", INT, scheduler.bf_max_job_array_resv),
    COLUMN("bf_max_job_start", INT, scheduler.bf_max_job_start),
    COLUMN("bf_max_job_user", INT, scheduler.bf_max_job_user),
    COLUMN("bf_max_job_part", INT, scheduler.bf_max_job_part),
    COLUMN("bf_max_job_assoc", INT, scheduler.bf_max_job_assoc),
    COLUMN("bf_max_job_user_part", INT, scheduler.bf_max_job_user_part),
    COLUMN("bf_min_age_reserve", INT, scheduler.bf_min_age_reserve),
    COLUMN("bf_job_part_count_reserve", INT, scheduler.bf_job_part_count_reserve),
    COLUMN("sched_interval", INT, scheduler.sched_interval),
    COLUMN("default_queue_depth", INT, scheduler.default_queue_depth),
    COLUMN("max_switch_wait", INT, scheduler.max_switch_wait),
    COLUMN("bf_min_prio_reserve", UINT, scheduler.bf_min_prio_reserve),
    CHOICE("multifactor", priority.multifactor, YES_NO),
    CHOICE("favor_small", priority.favor_small, YES_NO),
    CHOICE("accrue_always", priority.accrue_always, YES_NO),
    CHOICE("small_relative_to_time", priority.small_relative_to_time, YES_NO),
    CHOICE("fair_tree", priority.fair_tree, YES_NO),
    CHOICE("normalize_assoc", priority.normalize_assoc, YES_NO),
    CHOICE("normalize_partition", priority.normalize_partition, YES_NO),
    CHOICE("normalize_qos", priority.normalize_qos, YES_NO),
    CHOICE("normalize_tres", priority.normalize_tres, YES_NO),
    COLUMN("weight_age", UINT, priority.weight_age),
    COLUMN("weight_assoc", UINT, priority.weight_assoc),
    COLUMN("weight_fairshare", UINT, priority.weight_fairshare),
    COLUMN("weight_job_size", UINT, priority.weight_job_size),
    COLUMN("weight_partition", UINT, priority.weight_partition),
    COLUMN("weight_qos", UINT, priority.weight_qos),
    COLUMN("max_age", INT, priority.max_age),
    COLUMN("calc_period", INT, priority.calc_period),
    COLUMN("decay_half_life", INT, priority.decay_half_life),
    COLUMN("usage_reset_period", STRING, priority.usage_reset_period),
};
#undef ROW

#define ROW struct node
static const struct bundle_column NODES_COLUMNS[] = {
    COLUMN("name", STRING, name),
    COLUMN("cpus", COUNT, cpus),
    COLUMN("declared_cpus", COUNT, declared_cpus),
    COLUMN("cpus_per_core", COUNT, cpus_per_core),
    COLUMN("cpus_per_socket", COUNT, cpus_per_socket),
    COLUMN("memory", COUNT, memory),
    COLUMN("real_memory", COUNT, real_memory),
    COLUMN("weight", UINT, weight),
    LIST("features", features, COMMA),
    CHOICE("future", future, YES_NO),
    CHOICE("cloud", cloud, YES_NO),
};
#undef ROW

#define ROW struct gres
static const struct bundle_column GRES_COLUMNS[] = {
    COLUMN("name", STRING, name),
    COLUMN("type", STRING, type),
    COLUMN("count", COUNT, count),
    CHOICE("no_consume", no_consume, YES_NO),
};
#undef ROW

#define ROW struct partition
static const struct bundle_column PARTITIONS_COLUMNS[] = {
    COLUMN("name", STRING, name),
    COLUMN("nodes", NODES, nodes),
    CHOICE("state", state, PARTITION_STATES),
    CHOICE("is_default", is_default, YES_NO),
    CHOICE("exclusive_user", exclusive_user, YES_NO),
    CHOICE("exclusive_topo", exclusive_topo, YES_NO),
    CHOICE("least_loaded", least_loaded, YES_NO),
    COLUMN("max_time_minutes", UINT, max_time),
    COLUMN("default_time_minutes", UINT, default_time),
    COLUMN("min_nodes", COUNT, min_nodes),
    COLUMN("max_nodes", COUNT, max_nodes),
    COLUMN("max_cpus_per_node", COUNT, max_cpus_per_node),
    COLUMN("def_mem_per_cpu", COUNT, def_mem_per_cpu),
    COLUMN("def_mem_per_node", COUNT, def_mem_per_node),
    COLUMN("def_mem_per_gpu", COUNT, def_mem_per_gpu),
    COLUMN("def_cpu_per_gpu", COUNT, def_cpu_per_gpu),
    COLUMN("max_mem_per_cpu", COUNT, max_mem_per_cpu),
    COLUMN("max_mem_per_node", COUNT, max_mem_per_node),
    COLUMN("priority_tier", COUNT, priority_tier),
    COLUMN("priority_job_factor", COUNT, priority_job_factor),
    CHOICE("oversubscribe", oversubscribe, OVERSUBSCRIBE),
    COLUMN("jobs_per_core", COUNT, jobs_per_core),
    COLUMN("preempt_mode", UINT, preempt_mode),
    COLUMN("qos", OPTIONAL, qos),
    LIST("allow_accounts", allow_accounts, COMMA),
    LIST("deny_accounts", deny_accounts, COMMA),
    LIST("allow_qos", allow_qos, COMMA),
    LIST("deny_qos", deny_qos, COMMA),
    COLUMN("topology", INT, topology),
};
#undef ROW

#define ROW struct topology
static const struct bundle_column TOPOLOGY_COLUMNS[] = {
    COLUMN("name", STRING, name),
    CHOICE("kind", kind, TOPOLOGIES),
    COLUMN("block_sizes", SIZES, block_sizes),
};
#undef ROW

#define ROW struct topology_unit
static const struct bundle_column UNITS_COLUMNS[] = {
    COLUMN("name", STRING, name),
    COLUMN("nodes", NODES, nodes),
    COLUMN("root", COUNT, root),
};
#undef ROW

#define ROW struct license
static const struct bundle_column LICENSES_COLUMNS[] = {
    COLUMN("name", STRING, name),
    COLUMN("count", UINT, count),
};
#undef ROW

#define ROW struct tres_weight
static const struct bundle_column WEIGHTS_COLUMNS[] = {
    COLUMN("tres", STRING, tres),
    COLUMN("weight", REAL, weight),
};
#undef ROW

static const struct bundle_column NOTE_COLUMNS[] = {
    {"note", COLUMN_TEXT, 0, sizeof(text_id), NULL}};

#define TABLE(name, list, row)                                                                     \
    .file = name ".csv", .columns = (list), .column_count = G_N_ELEMENTS(list),                    \
    .row_size = sizeof(row)
#define IN_RECORDS(field) .offset = offsetof(struct records, field)
#define IN_CLUSTER(field) .offset = offsetof(struct cluster, field)

const struct bundle_table BUNDLE_VERSION = {
    TABLE("manifest", VERSION_COLUMNS, struct bundle_version)};
const struct bundle_table BUNDLE_MANIFEST = {TABLE("manifest", MANIFEST_COLUMNS, struct records)};
const struct bundle_table BUNDLE_FILES = {TABLE("files", FILES_COLUMNS, struct bundle_file)};
const struct bundle_table BUNDLE_COVERAGE = {
    TABLE("coverage", COVERAGE_COLUMNS, struct bundle_coverage)};
const struct bundle_table BUNDLE_DESCRIPTIONS = {
    TABLE("descriptions", DESCRIPTIONS_COLUMNS, struct cluster)};
const struct bundle_table BUNDLE_NOTES = {TABLE("notes", NOTE_COLUMNS, text_id)};

const struct bundle_table BUNDLE_RECORD_TABLES[] = {
    {TABLE("jobs", JOBS_COLUMNS, struct job_record), IN_RECORDS(jobs)},
    {TABLE("tres", TRES_COLUMNS, struct tres_record), IN_RECORDS(tres)},
    {TABLE("associations", ASSOCS_COLUMNS, struct assoc_record), IN_RECORDS(assocs)},
    {TABLE("qos", QOS_COLUMNS, struct qos_record), IN_RECORDS(qos)},
    {TABLE("limit_changes", POLICY_CHANGES_COLUMNS, struct policy_change), IN_RECORDS(changes)},
    {TABLE("events", EVENTS_COLUMNS, struct event_record), IN_RECORDS(events)},
    {TABLE("reservations", RESERVATIONS_COLUMNS, struct reservation_record),
     IN_RECORDS(reservations)},
    {TABLE("suspensions", SUSPENSIONS_COLUMNS, struct suspension_record), IN_RECORDS(suspensions)},
    {TABLE("remote_licenses", REMOTE_LICENSES_COLUMNS, struct license_record),
     IN_RECORDS(licenses)},
    {TABLE("usage", USAGE_COLUMNS, struct usage_record), IN_RECORDS(usage)},
    {TABLE("partition_outages", OUTAGES_COLUMNS, struct partition_outage),
     IN_RECORDS(partition_outages)},
    {TABLE("snapshots", SNAPSHOTS_COLUMNS, struct snapshot_record), IN_RECORDS(snapshots),
     .optional = true},
    {TABLE("job_sightings", SIGHTINGS_COLUMNS, struct job_sighting), IN_RECORDS(sightings)},
    {TABLE("scheduler_reports", REPORTS_COLUMNS, struct scheduler_report),
     IN_RECORDS(scheduler_reports)},
    {0},
};

const struct bundle_table BUNDLE_CLUSTER_TABLES[] = {
    {TABLE("nodes", NODES_COLUMNS, struct node), IN_CLUSTER(nodes)},
    {TABLE("topologies", TOPOLOGY_COLUMNS, struct topology), IN_CLUSTER(topologies)},
    {TABLE("node_gres", GRES_COLUMNS, struct gres), .offset = offsetof(struct node, gres),
     .parent = &BUNDLE_CLUSTER_TABLES[0], .parent_column = "node"},
    {TABLE("topology_units", UNITS_COLUMNS, struct topology_unit),
     .offset = offsetof(struct topology, units), .parent = &BUNDLE_CLUSTER_TABLES[1],
     .parent_column = "topology"},
    {TABLE("partitions", PARTITIONS_COLUMNS, struct partition), IN_CLUSTER(partitions)},
    {TABLE("licenses", LICENSES_COLUMNS, struct license), IN_CLUSTER(licenses)},
    {TABLE("tres_weights", WEIGHTS_COLUMNS, struct tres_weight), IN_CLUSTER(priority.tres_weights)},
    {0},
};

#define ASSERT_LIST(owner, items, count)                                                           \
    G_STATIC_ASSERT(offsetof(struct owner, count) == offsetof(struct owner, items) + sizeof(void *))
ASSERT_LIST(cluster, nodes, node_count);
ASSERT_LIST(cluster, topologies, topology_count);
ASSERT_LIST(cluster, partitions, partition_count);
ASSERT_LIST(cluster, licenses, license_count);
ASSERT_LIST(priority_settings, tres_weights, tres_weight_count);
ASSERT_LIST(node, gres, gres_count);
ASSERT_LIST(partition, nodes, node_count);
ASSERT_LIST(topology, units, unit_count);
ASSERT_LIST(topology, block_sizes, block_size_count);
ASSERT_LIST(topology_unit, nodes, node_count);

struct bundle_list bundle_list_get(const void *owner, size_t offset)
{
    struct bundle_list list;
    memcpy(&list.items, (const char *)owner + offset, sizeof list.items);
    memcpy(&list.count, (const char *)owner + offset + sizeof list.items, sizeof list.count);
    return list;
}

void bundle_list_set(void *owner, size_t offset, struct bundle_list list)
{
    memcpy((char *)owner + offset, &list.items, sizeof list.items);
    memcpy((char *)owner + offset + sizeof list.items, &list.count, sizeof list.count);
}
