#include <inttypes.h>
#include <string.h>

#include "audit/input/policy_columns.h"
#include "audit/input/sacctmgr/owners.h"
#include "audit/input/state_names.h"
#include "audit/input/tres_names.h"
#include "audit/model/keyed.h"
#include "audit/model/slurm_text.h"

static text_id number_text(struct records *records, uint64_t number)
{
    char text[SHORT_TEXT];
    g_snprintf(text, sizeof text, "%" PRIu64, number);
    return texts_add(records->texts, text);
}

static bool read_field(struct records *records, enum policy_field field, const char *text,
                       text_id *value)
{
    uint32_t number = 0;
    char *end = NULL;
    if (policy_counts_tres(field))
        return tres_names_parse(records, text, TRES_AS_LIMITS, value);
    switch (field) {
    case POLICY_PREEMPT:
        return true;
    case POLICY_QOS_FLAGS:
        number = (uint32_t)qos_flags_from_names(text);
        break;
    case POLICY_PREEMPT_MODE:
        number = (uint32_t)preempt_mode_from_names(text);
        break;
    case POLICY_USAGE_FACTOR:
    case POLICY_LIMIT_FACTOR:
        if (g_ascii_strtod(text, &end) < UNSET)
            *value = policy_column_value(records->texts, field, text);
        return !*end;
    default:
        if (field == POLICY_SHARES && g_ascii_strcasecmp(text, "parent") == 0)
            number = INT32_MAX;
        else if (!listing_number(text, &number) &&
                 !((field == POLICY_GRP_WALL || field == POLICY_MAX_WALL) &&
                   time_limit_parse(text, &number)))
            return false;
    }
    *value = number < UNSET ? number_text(records, number) : 0;
    return true;
}

bool sacctmgr_read_policy(struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                          struct policy *policy, GError **error)
{
    for (int field = 0; field < POLICY_FIELDS; field++) {
        const char *text = sacctmgr_text(sacctmgr, row, MGR_POLICY + field);
        bool no_flags = field == POLICY_QOS_FLAGS && row->present & LISTING_BIT(MGR_FLAGS);
        if ((*text || no_flags) && !text_means_unlimited(text) &&
            !read_field(sacctmgr->records, field, text, &policy->fields[field]))
            return sacctmgr_bad_value(sacctmgr, row, MGR_POLICY + field, "a limit", error);
    }
    return true;
}

static const enum policy_field inherited_fields[] = {
    POLICY_MAX_JOBS,          POLICY_MAX_WALL, POLICY_MAX_TRES_MINS,      POLICY_MAX_TRES,
    POLICY_MAX_TRES_PER_NODE, POLICY_PRIORITY, POLICY_MIN_PRIO_THRESHOLD,
};

/* What is left of a value without what it shares with the parent's. Each TRES is inherited alone.
 */
static text_id own_part(struct records *records, text_id value, text_id parents)
{
    if (value == parents || !value || !parents)
        return value == parents ? 0 : value;
    g_auto(GStrv) items = g_strsplit(records_text(records, value), ",", -1);
    g_auto(GStrv) inherited = g_strsplit(records_text(records, parents), ",", -1);
    g_autoptr(GString) own = g_string_new("");
    for (char **item = items; *item; item++)
        if (!g_strv_contains((const char *const *)inherited, *item))
            g_string_append_printf(own, "%s%s", own->len ? "," : "", *item);
    return texts_add(records->texts, own->str);
}

/* Each association's parent's policy as it was listed, or an empty one. */
static struct policy *parent_policies(const struct records *records)
{
    g_autoptr(GHashTable) accounts = g_hash_table_new(NULL, NULL);
    struct policy *policies = g_new0(struct policy, records->assocs->len + 1);
    struct policy *next = policies;
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        if (!assoc->user)
            g_hash_table_insert(accounts, GUINT_TO_POINTER(assoc->account), assoc);
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        text_id name = assoc->user ? assoc->account : assoc->parent_account;
        const struct assoc_record *parent = g_hash_table_lookup(accounts, GUINT_TO_POINTER(name));
        if (name && parent)
            *next = parent->policy;
        next++;
    }
    return policies;
}

/* A listed association (they all have shares) that lacks its parent's limit proves WOPLimits. */
static bool shows_own_limits(const struct records *records, const struct policy *parents)
{
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        for (size_t i = 0; i < G_N_ELEMENTS(inherited_fields); i++)
            if (assoc->policy.fields[POLICY_SHARES] && parents->fields[inherited_fields[i]] &&
                !assoc->policy.fields[inherited_fields[i]])
                return true;
        parents++;
    }
    return false;
}

void sacctmgr_drop_inherited(struct records *records)
{
    g_autofree struct policy *parents = parent_policies(records);
    if (shows_own_limits(records, parents))
        return;
    struct keyed set; /* bool: the last change to this association's field gave it a value */
    keyed_init(&set, sizeof(bool));
    ARRAY_FOREACH (struct policy_change, change, records->changes) {
        uint32_t key[] = {change->owner_id, change->field};
        if (change->owner_kind != OWNER_ASSOC || change->kind != CHANGE_SET)
            continue;
        uint32_t number = keyed_number(&set, key, sizeof key, NULL);
        *KEYED_VALUE(&set, bool, number) = change->value != 0;
    }
    const struct policy *parent = parents;
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        for (size_t i = 0; i < G_N_ELEMENTS(inherited_fields); i++) {
            uint32_t key[] = {assoc->id, inherited_fields[i]};
            text_id *value = &assoc->policy.fields[key[1]];
            uint32_t number = keyed_number(&set, key, sizeof key, NULL);
            if (!*KEYED_VALUE(&set, bool, number))
                *value = own_part(records, *value, parent->fields[key[1]]);
        }
        parent++;
    }
    keyed_clear(&set);
}
