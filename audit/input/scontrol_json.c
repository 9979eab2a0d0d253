/* The JSON form, as data parsers from v0.0.39 (Slurm 23.02) on write it. */
#include <string.h>

#include "audit/input/json_items.h"
#include "audit/input/scontrol_forms.h"

enum { SHARED_FORCE = 0x8000 };

/* Where a key of the text form is found. */
struct field {
    const char *key, *path;
};

/* clang-format off */
static const struct field node_fields[] = {
    {"NodeName", "name"},
    {"CPUTot", "cpus"},
    {"CPUEfctv", "effective_cpus"},
    {"CPUAlloc", "alloc_cpus"},
    {"Sockets", "sockets"},
    {"CoresPerSocket", "cores"},
    {"ThreadsPerCore", "threads"},
    {"CoreSpecCount", "specialized_cores"},
    {"RealMemory", "real_memory"},
    {"MemSpecLimit", "specialized_memory"},
    {"AllocMem", "alloc_memory"},
    {"AvailableFeatures", "features"},
    {"Gres", "gres"},
    {"Weight", "weight"},
    {"Partitions", "partitions"},
    {"Topology", "topology"},
    {"Reason", "reason"},
    {"ReasonTime", "reason_changed_at"},
    {NULL, NULL},
};

static const struct field partition_fields[] = {
    {"PartitionName", "name"},
    {"Nodes", "nodes/configured"},
    {"State", "partition/state"},
    {"AllowAccounts", "accounts/allowed"},
    {"DenyAccounts", "accounts/deny"},
    {"AllowQos", "qos/allowed"},
    {"DenyQos", "qos/deny"},
    {"QOS", "qos/assigned"},
    {"MaxTime", "maximums/time"},
    {"DefaultTime", "defaults/time"},
    {"MinNodes", "minimums/nodes"},
    {"MaxNodes", "maximums/nodes"},
    {"MaxCPUsPerNode", "maximums/cpus_per_node"},
    {"DefMemPerCPU", "defaults/partition_memory_per_cpu"},
    {"DefMemPerNode", "defaults/partition_memory_per_node"},
    {"MaxMemPerCPU", "maximums/partition_memory_per_cpu"},
    {"MaxMemPerNode", "maximums/partition_memory_per_node"},
    {"JobDefaults", "defaults/job"},
    {"PriorityTier", "priority/tier"},
    {"PriorityJobFactor", "priority/job_factor"},
    {"OverSubscribe", "partition/oversubscribe"},
    {"Exclusive", "partition/exclusive"},
    {"Topology", "topology"},
    {NULL, NULL},
};

static const struct field reservation_fields[] = {
    {"ReservationName", "name"},
    {"StartTime", "start_time"},
    {"EndTime", "end_time"},
    {"Nodes", "node_list"},
    {"Flags", "flags"},
    {"TRES", "tres"},
    {"Users", "users"},
    {"Accounts", "accounts"},
    {"Licenses", "licenses"},
    {NULL, NULL},
};

static const struct field license_fields[] = {
    {"LicenseName", "LicenseName"},
    {"Total", "Total"},
    {"Remote", "Remote"},
    {NULL, NULL},
};
/* clang-format on */

struct scan {
    config_visitor *visit;
    void *context;
    bool *known;
    const char *file;
    GArray *pairs;
    GStringChunk *strings;
};

static void add_pair(struct scan *scan, const char *key, const char *value)
{
    struct config_pair pair = {key, g_string_chunk_insert(scan->strings, value)};
    g_array_append_val(scan->pairs, pair);
}

static const char *text_of(struct scan *scan, const json_t *value)
{
    if (json_is_boolean(value))
        return json_is_true(value) ? "YES" : "NO";
    g_autoptr(GString) text = g_string_new("");
    json_item_format(value, text);
    return g_string_chunk_insert(scan->strings, text->str);
}

static const char *text_at(struct scan *scan, const json_t *item, const char *path)
{
    return text_of(scan, json_item_find(item, path));
}

static void add_node_state(struct scan *scan, const json_t *item)
{
    g_autofree char *state =
        g_strconcat(text_at(scan, item, "state"), ",", text_at(scan, item, "state_flags"), NULL);
    add_pair(scan, "State", state);
}

/* Older parsers give the controller's own number, or its two halves. */
static void add_sharing(struct scan *scan, const json_t *item)
{
    const json_t *jobs = json_item_find(item, "maximums/oversubscribe/jobs");
    const json_t *number = jobs ? jobs : json_item_find(item, "maximums/shares");
    double value = json_number_value(number);
    if (!json_is_number(number) || value < 0 || value > UINT16_MAX ||
        json_item_find(item, "partition/oversubscribe"))
        return;
    int count = (int)value & ~SHARED_FORCE;
    bool forced = value >= SHARED_FORCE ||
                  strcasestr(text_at(scan, item, "maximums/oversubscribe/flags"), "force");
    g_autofree char *mode = g_strdup_printf("%s:%d",
                                            !count   ? "EXCLUSIVE"
                                            : forced ? "FORCE"
                                                     : "YES",
                                            count);
    add_pair(scan, "OverSubscribe", mode);
}

static void add_partition_flags(struct scan *scan, const json_t *item)
{
    add_sharing(scan, item);
    /* Flags and the preemption mode came in 26.05, and the state in 23.11. */
    if (!json_object_get(item, "flags")) {
        add_pair(scan, "Incomplete", "YES");
        return;
    }
    g_auto(GStrv) flags = g_strsplit(text_at(scan, item, "flags"), ",", -1);
    add_pair(scan, "Default",
             g_strv_contains((const char *const *)flags, "DEFAULT") ? "YES" : "NO");
    add_pair(scan, "LLN", g_strv_contains((const char *const *)flags, "LLN") ? "YES" : "NO");
    /* Slurm's marker for "as the cluster" has the bits of every mode. */
    const char *mode = text_at(scan, item, "preempt_mode");
    if (!strstr(mode, "SUSPEND") || !strstr(mode, "CANCEL"))
        add_pair(scan, "PreemptMode", mode);
}

static void add_settings(struct scan *scan, const json_t *item)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)item, key, value)
    {
        /* Slurm prints the bound for a node under the name of that for a CPU. */
        add_pair(scan, g_str_equal(key, "MaxMemPerCPU") ? "MaxMemPerNode" : key,
                 g_str_equal(key, "JobDefaults") ? "" : text_of(scan, value));
    }
    const json_t *defaults = json_object_get(item, "JobDefaults");
    for (size_t i = 0; i < json_array_size(defaults); i++) {
        const json_t *entry = json_array_get(defaults, i);
        add_pair(scan, text_at(scan, entry, "type"), text_at(scan, entry, "value"));
    }
}

static const struct listing {
    const char *key;
    const struct field *fields;
    void (*add_more)(struct scan *scan, const json_t *item);
} listings[] = {
    {"nodes", node_fields, add_node_state},
    {"partitions", partition_fields, add_partition_flags},
    {"reservations", reservation_fields, NULL},
    {"licenses", license_fields, NULL},
    {"slurm_conf", NULL, add_settings},
    {"slurm_conf_meta", NULL, add_settings},
};

static bool visit_item(const char *key, const json_t *item, long line, void *context,
                       GError **error)
{
    struct scan *scan = context;
    const struct listing *listing = listings;
    while (!g_str_equal(listing->key, key))
        if (++listing == listings + G_N_ELEMENTS(listings))
            return true;
    *scan->known = true;
    if (!item)
        return true;
    g_array_set_size(scan->pairs, 0);
    g_string_chunk_clear(scan->strings);
    for (const struct field *field = listing->fields; field && field->key; field++)
        if (field == listing->fields || json_item_find(item, field->path))
            add_pair(scan, field->key, text_at(scan, item, field->path));
    if (listing->add_more)
        listing->add_more(scan, item);
    struct config_line record = {scan->file, (int)MIN(line, INT32_MAX),
                                 ARRAY_DATA(scan->pairs, struct config_pair), scan->pairs->len};
    return !record.count || scan->visit(&record, scan->context, error);
}

bool scontrol_json_visit(struct line_reader *reader, config_visitor *visit, void *context,
                         bool *known, GError **error)
{
    struct scan scan = {visit,
                        context,
                        known,
                        line_reader_name(reader),
                        ARRAY_NEW(struct config_pair),
                        g_string_chunk_new(4096)};
    bool ok = json_items_read(reader, visit_item, &scan, error);
    g_array_unref(scan.pairs);
    g_string_chunk_free(scan.strings);
    return ok;
}
