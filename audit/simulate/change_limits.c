#include "audit/simulate/change.h"

#include "audit/infer/policies.h"
#include "audit/infer/tres.h"
#include "audit/input/policy_columns.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>
#include <string.h>

enum selector { BY_ACCOUNT, BY_USER, BY_PARTITION, BY_QOS, SELECTORS };

static const char *const selector_names[SELECTORS] = {"account", "user", "partition", "qos"};

struct tres_limit {
    uint32_t id;
    int64_t count; /* NONE clears it */
};

struct setting {
    enum policy_field field;
    text_id value; /* unless the field counts TRES */
    GArray *tres;  /* struct tres_limit */
};

/* sacctmgr's other names for the same limits. */
static const struct {
    const char *name;
    enum policy_field field;
} aliases[] = {
    {"MaxJobsPA", POLICY_MAX_JOBS_PER_ACCOUNT},
    {"MaxJobsPU", POLICY_MAX_JOBS_PER_USER},
    {"MaxTRESPA", POLICY_MAX_TRES_PER_ACCOUNT},
    {"MaxTRESPU", POLICY_MAX_TRES_PER_USER},
    {"MaxTRESPerJob", POLICY_MAX_TRES},
    {"MinTRESPerJob", POLICY_MIN_TRES},
    {"MaxTRESMinsPerJob", POLICY_MAX_TRES_MINS},
    {"MaxTRESRunMinsPA", POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT},
    {"MaxTRESRunMinsPU", POLICY_MAX_TRES_RUN_MINS_PER_USER},
    {"MaxWallDurationPerJob", POLICY_MAX_WALL},
    {"Shares", POLICY_SHARES},
};

static int find_field(const char *name, enum owner_kind kind)
{
    int found = NONE;
    for (int field = 0; field <= POLICY_SHARES; field++)
        if (g_ascii_strcasecmp(name, policy_field_name(field)) == 0)
            found = field;
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_ascii_strcasecmp(name, aliases[i].name) == 0)
            found = (int)aliases[i].field;
    return found == POLICY_MAX_JOBS && kind == OWNER_QOS ? POLICY_MAX_JOBS_PER_USER : found;
}

static bool refuse_field(const char *name, enum owner_kind kind, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int field = 0; field <= POLICY_SHARES; field++)
        if (policy_column_exists(kind, field))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", policy_field_name(field));
    return set_error(error, "%s is not a limit that can be changed on %s; those are %s", name,
                     kind == OWNER_QOS ? "a QOS" : "an account or user", known->str);
}

static bool read_tres_limit(const struct records *records, char *item, GArray *limits,
                            GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    struct tres_limit limit = {0, NONE};
    char *count = strchr(item, '=');
    if (!count)
        return set_error(error, "'%s' names no TRES; write it like cpu=512 or mem=4T", item);
    *count++ = '\0';
    ARRAY_FOREACH (const struct tres_record, tres, records->tres) {
        gsize start = g_string_append(known, known->len ? ", " : "")->len;
        tres_append_name(records, tres->id, known);
        if (g_ascii_strcasecmp(known->str + start, item) == 0)
            limit.id = tres->id;
    }
    if (!limit.id)
        return set_error(error, "%s is not a TRES of this cluster, which has %s", item, known->str);
    if (!text_means_unlimited(count) &&
        !(limit.id == TRES_MEM ? memory_parse : count_parse)(count, &limit.count))
        return set_error(error, "'%s' is not an amount of %s", count, item);
    g_array_append_val(limits, limit);
    return true;
}

static bool read_value(struct records *records, const char *text, struct setting *setting,
                       GError **error)
{
    if (policy_counts_tres(setting->field) && *text) {
        g_auto(GStrv) items = g_strsplit(text, ",", 0);
        for (char **item = items; *item; item++)
            if (!read_tres_limit(records, *item, setting->tres, error))
                return false;
        return true;
    }
    uint32_t minutes = 0;
    guint64 number = 0;
    char digits[SHORT_TEXT];
    bool is_time = setting->field == POLICY_GRP_WALL || setting->field == POLICY_MAX_WALL;
    if (text_means_unlimited(text))
        return true;
    if (is_time ? !time_limit_parse(text, &minutes)
                : !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &number, NULL))
        return set_error(error, "'%s' is not a value for %s", text,
                         policy_field_name(setting->field));
    g_snprintf(digits, sizeof digits, "%" PRIu64, number + minutes);
    setting->value = texts_add(records->texts, digits);
    return true;
}

static text_id altered(struct records *records, text_id value, const struct setting *setting)
{
    if (!policy_counts_tres(setting->field))
        return setting->value;
    g_autoptr(GString) tres = g_string_new(records_text(records, value));
    ARRAY_FOREACH (const struct tres_limit, limit, setting->tres)
        tres_set(tres, limit->id, limit->count);
    return texts_add(records->texts, tres->str);
}

/* The setting holds from the beginning, and outlasts each edit that the log has. */
static void set_limit(struct records *records, enum owner_kind kind, uint32_t id,
                      struct policy *policy, const struct setting *setting)
{
    struct policy_change from_nothing = {0,  CHANGE_SET,     kind,
                                         id, setting->field, altered(records, 0, setting)};
    policy->fields[setting->field] = altered(records, policy->fields[setting->field], setting);
    g_array_prepend_val(records->changes, from_nothing);
    for (guint i = 1; i < records->changes->len; i++) {
        struct policy_change *change = &g_array_index(records->changes, struct policy_change, i);
        if (change->owner_kind != kind || change->owner_id != id)
            continue;
        from_nothing.time = change->time;
        if (change->kind == CHANGE_CREATED)
            g_array_insert_val(records->changes, i + 1, from_nothing);
        else if (change->kind == CHANGE_SET && change->field == setting->field)
            change->value = altered(records, change->value, setting);
    }
}

static bool is_named(const struct records *records, text_id name, const char *wanted)
{
    return !wanted || g_ascii_strcasecmp(records_text(records, name), wanted) == 0;
}

static bool set_on_qos(struct records *records, const char *name, const struct setting *setting,
                       GError **error)
{
    ARRAY_FOREACH (struct qos_record, qos, records->qos) {
        if (is_named(records, qos->name, name)) {
            set_limit(records, OWNER_QOS, qos->id, &qos->policy, setting);
            return true;
        }
    }
    return set_error(error, "there is no QOS %s", name);
}

static bool set_on_assocs(struct records *records, const char *const *names,
                          const struct setting *setting, GError **error)
{
    const char *user = names[BY_USER];
    const char *account = names[BY_ACCOUNT];
    const char *partition = names[BY_PARTITION];
    bool found = false;
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        if (is_named(records, assoc->user, user ? user : "") &&
            is_named(records, assoc->account, account) &&
            is_named(records, assoc->partition, partition)) {
            set_limit(records, OWNER_ASSOC, assoc->id, &assoc->policy, setting);
            found = true;
        }
    }
    return found || set_error(error, "there is no %s %s%s%s%s%s", user ? "user" : "account",
                              user ? user : account, user && account ? " in account " : "",
                              user && account ? account : "", partition ? " for partition " : "",
                              partition ? partition : "");
}

static bool apply(struct records *records, const char *const *names, const char *name,
                  const char *value, GError **error)
{
    enum owner_kind kind = names[BY_QOS] ? OWNER_QOS : OWNER_ASSOC;
    int field = find_field(name, kind);
    if (field == NONE || !policy_column_exists(kind, field))
        return refuse_field(name, kind, error);
    g_autoptr(GArray) tres = ARRAY_NEW(struct tres_limit);
    struct setting setting = {field, 0, tres};
    return read_value(records, value, &setting, error) &&
           (kind == OWNER_QOS ? set_on_qos(records, names[BY_QOS], &setting, error)
                              : set_on_assocs(records, names, &setting, error));
}

bool change_limits(struct workload *workload, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t", 0);
    g_autoptr(GPtrArray) limits = g_ptr_array_new();
    const char *names[SELECTORS] = {0};
    for (char **word = words; *word; word++) {
        char *value = strchr(*word, '=');
        int selector = 0;
        if (!**word)
            continue;
        if (!value)
            return set_error(error, "'%s' is not NAME=VALUE", *word);
        *value++ = '\0';
        while (selector < SELECTORS && g_ascii_strcasecmp(*word, selector_names[selector]) != 0)
            selector++;
        if (selector == SELECTORS)
            g_ptr_array_add(limits, *word);
        else if (names[selector] || !*value)
            return set_error(error, "name one %s; repeat the option for more", *word);
        else
            names[selector] = value;
    }
    bool of_assoc = names[BY_ACCOUNT] || names[BY_USER];
    if (!limits->len || (names[BY_QOS] ? of_assoc || names[BY_PARTITION] : !of_assoc))
        return set_error(error, "name an account, a user or a QOS, and a limit, as in "
                                "'account=genomics GrpTRES=mem=4T'");
    for (guint i = 0; i < limits->len; i++) {
        const char *name = limits->pdata[i];
        if (!apply(workload->records, names, name, name + strlen(name) + 1, error))
            return false;
    }
    return true;
}
