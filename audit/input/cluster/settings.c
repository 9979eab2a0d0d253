/* The settings of the whole cluster. */
#include <stdlib.h>
#include <string.h>

#include "audit/input/cluster/parts.h"
#include "audit/input/state_names.h"
#include "audit/model/slurm_text.h"

static bool release_before(const struct builder *builder, const char *release)
{
    const char *own = stanza_text(builder->settings, "SLURM_VERSION");
    own = own ? own : builder->release;
    return g_ascii_isdigit(*own) && strverscmp(own, release) < 0;
}

static void read_selection(struct builder *builder)
{
    const struct stanza *settings = builder->settings;
    struct cluster *cluster = builder->cluster;
    const char *key = "SelectTypeParameters";
    bool by_socket = stanza_mentions(settings, key, "Socket");
    bool by_cpu = stanza_mentions(settings, key, "CR_CPU");
    bool by_core = stanza_mentions(settings, key, "CR_Core");
    bool linear = stanza_text(settings, "SelectType")
                      ? !stanza_mentions(settings, "SelectType", "cons_") &&
                            !stanza_mentions(settings, key, "other_cons_")
                      : release_before(builder, "23.11");
    cluster->memory_is_consumed = stanza_mentions(settings, key, "Memory");
    cluster->one_task_per_core = stanza_mentions(settings, key, "ONE_TASK_PER_CORE");
    if (linear)
        cluster->select_unit = SELECT_NODE;
    else if (by_socket)
        cluster->select_unit = SELECT_SOCKET;
    else if (by_cpu || (cluster->memory_is_consumed && !by_core))
        cluster->select_unit = SELECT_CPU;
    else if (!by_core)
        cluster->memory_is_consumed = true; /* the default is CR_Core_Memory */
}

unsigned preempt_mode_read(const struct stanza *stanza, unsigned absent)
{
    const char *text = stanza_text(stanza, "PreemptMode");
    return text ? (unsigned)preempt_mode_from_names(text) : absent;
}

/* Slurm finds a parameter anywhere in the text, and keeps its default for one out of range. */
static int64_t parameter(const struct stanza *settings, const char *name, int64_t least,
                         int64_t most, int64_t absent)
{
    const char *text = stanza_text(settings, "SchedulerParameters");
    const char *found = text ? strcasestr(text, name) : NULL;
    int64_t value = found ? g_ascii_strtoll(found + strlen(name), NULL, 10) : absent;
    return value < least || value > most ? absent : value;
}

static void set_parameter(const struct stanza *settings, const char *name, int least, int most,
                          int *field)
{
    *field = (int)parameter(settings, name, least, most, *field);
}

static void read_scheduler(struct builder *builder)
{
    const struct stanza *settings = builder->settings;
    struct scheduler_settings *to = &builder->cluster->scheduler;
    if (release_before(builder, "21.08"))
        to->bf_max_job_test = 100;
    to->backfill = !stanza_mentions(settings, "SchedulerType", "builtin") &&
                   parameter(settings, "bf_interval=", -1, 0, 0) != -1;
    to->bf_window = MINUTE * (int)parameter(settings, "bf_window=", 1, 30 * DAY / MINUTE,
                                            to->bf_window / MINUTE);
    to->bf_min_prio_reserve =
        (uint32_t)parameter(settings, "bf_min_prio_reserve=", 0, UINT32_MAX, 0);
    set_parameter(settings, "bf_interval=", 1, 3 * HOUR, &to->bf_interval);
    set_parameter(settings, "bf_resolution=", 1, HOUR, &to->bf_resolution);
    set_parameter(settings, "bf_max_job_test=", 1, 1000000, &to->bf_max_job_test);
    set_parameter(settings, "bf_max_job_array_resv=", 0, 1000, &to->bf_max_job_array_resv);
    set_parameter(settings, "bf_max_job_start=", 0, 10000, &to->bf_max_job_start);
    set_parameter(settings, "bf_max_job_user=", 0, INT32_MAX, &to->bf_max_job_user);
    set_parameter(settings, "bf_max_job_part=", 0, INT32_MAX, &to->bf_max_job_part);
    set_parameter(settings, "bf_max_job_assoc=", 0, INT32_MAX, &to->bf_max_job_assoc);
    set_parameter(settings, "bf_max_job_user_part=", 0, INT32_MAX, &to->bf_max_job_user_part);
    set_parameter(settings, "bf_min_age_reserve=", 0, 30 * DAY, &to->bf_min_age_reserve);
    set_parameter(settings, "bf_job_part_count_reserve=", 0, 100000,
                  &to->bf_job_part_count_reserve);
    set_parameter(settings, "sched_interval=", -1, INT32_MAX, &to->sched_interval);
    set_parameter(settings, "default_queue_depth=", 0, INT32_MAX, &to->default_queue_depth);
    set_parameter(settings, "max_switch_wait=", 0, INT32_MAX, &to->max_switch_wait);
    if (to->bf_max_job_assoc)
        to->bf_max_job_user = 0;
    to->bf_continue = stanza_mentions(settings, "SchedulerParameters", "bf_continue");
    to->bf_licenses = stanza_mentions(settings, "SchedulerParameters", "bf_licenses");
    to->assoc_limit_stop = stanza_mentions(settings, "SchedulerParameters", "assoc_limit_stop");
}

static void read_seconds(const struct stanza *settings, const char *key, int *seconds)
{
    uint32_t minutes = stanza_minutes(settings, key, (uint32_t)*seconds / MINUTE);
    *seconds = (int)MIN(minutes, INT32_MAX / MINUTE) * MINUTE;
}

static void read_tres_weights(struct builder *builder, struct priority_settings *priority)
{
    const char *text = stanza_text(builder->settings, "PriorityWeightTRES");
    const char *const *items = builder_keep_list(builder, builder_keep_lower(builder, text));
    GArray *weights = ARRAY_NEW(struct tres_weight);
    for (; items && *items; items++) {
        char *sign = strchr(*items, '=');
        struct tres_weight weight = {*items, sign ? g_ascii_strtod(sign + 1, NULL) : 0};
        if (!sign || !(weight.weight >= -(double)UINT32_MAX && weight.weight <= UINT32_MAX)) {
            stanza_refuse(builder->settings, "PriorityWeightTRES",
                          "a list such as CPU=1000,Mem=50");
            break;
        }
        *sign = '\0';
        g_array_append_val(weights, weight);
    }
    priority->tres_weights = builder_keep_array(builder, weights, &priority->tres_weight_count);
}

static void read_priority_flags(const struct stanza *settings, struct priority_settings *to)
{
    const char *key = "PriorityFlags";
    bool normalize = !stanza_mentions(settings, key, "NO_NORMAL_ALL");
    to->favor_small = stanza_flag(settings, "PriorityFavorSmall");
    to->accrue_always = stanza_mentions(settings, key, "ACCRUE_ALWAYS");
    to->small_relative_to_time = stanza_mentions(settings, key, "SMALL_RELATIVE_TO_TIME");
    to->fair_tree = !stanza_mentions(settings, key, "NO_FAIR_TREE") &&
                    !stanza_mentions(settings, key, "DEPTH_OBLIVIOUS");
    to->normalize_assoc = normalize && !stanza_mentions(settings, key, "NO_NORMAL_ASSOC");
    to->normalize_partition = normalize && !stanza_mentions(settings, key, "NO_NORMAL_PART");
    to->normalize_qos = normalize && !stanza_mentions(settings, key, "NO_NORMAL_QOS");
    to->normalize_tres = normalize && !stanza_mentions(settings, key, "NO_NORMAL_TRES");
}

static void read_priority(struct builder *builder)
{
    static const char *const periods[] = {"NONE",    "NOW",       "DAILY",  "WEEKLY",
                                          "MONTHLY", "QUARTERLY", "YEARLY", NULL};
    const struct stanza *settings = builder->settings;
    struct priority_settings *to = &builder->cluster->priority;
    to->multifactor = stanza_text(settings, "PriorityType")
                          ? !stanza_mentions(settings, "PriorityType", "basic")
                          : !release_before(builder, "23.11");
    if (!to->multifactor)
        return;
    to->weight_age = stanza_number(settings, "PriorityWeightAge", 0);
    to->weight_assoc = stanza_number(settings, "PriorityWeightAssoc", 0);
    to->weight_fairshare = stanza_number(settings, "PriorityWeightFairshare", 0);
    to->weight_job_size = stanza_number(settings, "PriorityWeightJobSize", 0);
    to->weight_partition = stanza_number(settings, "PriorityWeightPartition", 0);
    to->weight_qos = stanza_number(settings, "PriorityWeightQOS", 0);
    to->usage_reset_period =
        periods[stanza_choice(settings, "PriorityUsageResetPeriod", periods, 0)];
    read_seconds(settings, "PriorityMaxAge", &to->max_age);
    read_seconds(settings, "PriorityCalcPeriod", &to->calc_period);
    read_seconds(settings, "PriorityDecayHalfLife", &to->decay_half_life);
    read_tres_weights(builder, to);
    read_priority_flags(settings, to);
}

static void read_accounting(struct builder *builder)
{
    /* Slurm tracks these unasked. */
    static const char *const implied[] = {"cpu",         "mem",          "energy", "node",
                                          "billing",     "fs/disk",      "vmem",   "pages",
                                          "gres/gpumem", "gres/gpuutil", NULL};
    const struct stanza *settings = builder->settings;
    struct cluster *cluster = builder->cluster;
    const char *key = "AccountingStorageEnforce";
    cluster->enforce_safe =
        stanza_mentions(settings, key, "safe") || stanza_mentions(settings, key, "all");
    cluster->enforce_limits = cluster->enforce_safe || stanza_mentions(settings, key, "limits") ||
                              stanza_mentions(settings, key, "2");
    cluster->stores_scripts = stanza_mentions(settings, "AccountingStoreFlags", "job_script");
    cluster->private_jobs = stanza_mentions(settings, "PrivateData", "job") ||
                            stanza_mentions(settings, "PrivateData", "all");

    const char *text = builder_keep_lower(builder, stanza_text(settings, "AccountingStorageTRES"));
    const char **tracked = (const char **)builder_keep_list(builder, text);
    size_t kept = 0;
    for (size_t i = 0; tracked && tracked[i]; i++) {
        const char *name = g_steal_pointer(&tracked[i]);
        if (!g_strv_contains(implied, name))
            tracked[kept++] = name;
    }
    cluster->tracked_tres = kept ? tracked : NULL;
}

static void set_license(struct builder *builder, GArray *licenses, GHashTable *places,
                        const char *name, uint32_t count)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (!place) {
        struct license license = {builder_keep(builder, name), 0};
        place = g_array_append_val(licenses, license)->len;
        g_hash_table_insert(places, (char *)license.name, GUINT_TO_POINTER(place));
    }
    ARRAY_DATA(licenses, struct license)[place - 1].count = count;
}

static void read_licenses(struct builder *builder)
{
    GArray *licenses = ARRAY_NEW(struct license);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    const char *text = stanza_text(builder->settings, "Licenses");
    g_auto(GStrv) items = g_strsplit_set(text ? text : "", ",;", -1);
    for (char **item = items; *item; item++) {
        char *number = *item;
        const char *name = strsep(&number, ":*=");
        int64_t count = 1;
        if (number && (!count_parse(number, &count) || count > UINT32_MAX))
            stanza_refuse(builder->settings, "Licenses", "a list such as solver:10,viewer");
        if (*name)
            set_license(builder, licenses, places, name, (uint32_t)count);
    }
    for (guint i = 0; i < builder->licenses->len; i++) {
        const struct stanza *stanza = builder->licenses->pdata[i];
        if (!stanza_flag(stanza, "Remote"))
            set_license(builder, licenses, places, stanza_name(stanza),
                        stanza_number(stanza, "Total", 0));
    }
    builder->cluster->licenses =
        builder_keep_array(builder, licenses, &builder->cluster->license_count);
}

static void read_wait(const struct stanza *settings, const char *key, int *seconds)
{
    *seconds = (int)MIN(stanza_number(settings, key, (uint32_t)*seconds), UINT16_MAX);
}

void build_settings(struct builder *builder)
{
    const struct stanza *settings = builder->settings;
    struct cluster *cluster = builder->cluster;
    const char *name = stanza_text(settings, "ClusterName");
    cluster->name = builder_keep_lower(builder, name ? name : "");
    const char *release = stanza_text(settings, "SLURM_VERSION");
    cluster->release = release ? builder_keep_lower(builder, release) : NULL;
    cluster->gaps |= settings ? 0 : CLUSTER_GAP_SETTINGS;
    cluster->topology_optional = stanza_mentions(settings, "TopologyParam", "TopoOptional");
    cluster->power_saving =
        stanza_text(settings, "SuspendProgram") && stanza_text(settings, "ResumeProgram");
    cluster->preempt_mode = preempt_mode_read(settings, 0);
    if (stanza_mentions(settings, "PreemptType", "partition_prio"))
        cluster->preempt_type = PREEMPT_BY_PARTITION;
    else if (stanza_mentions(settings, "PreemptType", "qos"))
        cluster->preempt_type = PREEMPT_BY_QOS;
    read_wait(settings, "KillWait", &cluster->kill_wait);
    read_wait(settings, "CompleteWait", &cluster->complete_wait);
    read_wait(settings, "ResumeTimeout", &cluster->resume_timeout);
    /* With no settings at all, an old release's default of whole nodes would be a poor guess. */
    if (settings)
        read_selection(builder);
    read_scheduler(builder);
    read_priority(builder);
    read_accounting(builder);
    read_licenses(builder);
}
