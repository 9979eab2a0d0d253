#include "audit/input/sacctmgr/log.h"

#include <string.h>

#include "audit/input/sacctmgr/owners.h"
#include "audit/input/tres_names.h"
#include "audit/model/keyed.h"
#include "audit/model/timed.h"

enum { TXN_ADD_TRES = 1485 };

static const struct {
    const char *name;
    unsigned action;
    bool of_one_cluster;
} actions[] = {
    {"Add Associations", TXN_ADD_ASSOC, true},
    {"Modify Associations", TXN_MODIFY_ASSOC, true},
    {"Remove Associations", TXN_REMOVE_ASSOC, true},
    {"Add Clusters", TXN_ADD_CLUSTER, false},
    {"Modify Clusters", TXN_MODIFY_CLUSTER, false},
    {"Remove Accounts", TXN_REMOVE_ACCOUNT, false},
    {"Remove Users", TXN_REMOVE_USER, false},
    {"Add QOS", TXN_ADD_QOS, false},
    {"Modify QOS", TXN_MODIFY_QOS, false},
    {"Remove QOS", TXN_REMOVE_QOS, false},
    {"Add TRES", TXN_ADD_TRES, false},
};

/* Each cluster numbers its associations from 1, and the default columns do not say which is meant.
 */
static bool cluster_is_unknown(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row)
{
    return sacctmgr->several_clusters && !(row->present & LISTING_BIT(MGR_CLUSTER));
}

unsigned sacctmgr_log_action(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (sacctmgr_number(sacctmgr, row, MGR_ACTION_RAW) == actions[i].action ||
            g_ascii_strcasecmp(sacctmgr_text(sacctmgr, row, MGR_ACTION), actions[i].name) == 0)
            return actions[i].of_one_cluster && cluster_is_unknown(sacctmgr, row)
                       ? 0
                       : actions[i].action;
    return 0;
}

char *sacctmgr_log_value(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)); at += length) {
        const char *value = at + length + (at[length] == '`');
        if ((at > text && !strchr(" (`", at[-1])) || *value++ != '=')
            continue;
        bool quoted = *value == '\'';
        return g_strndup(value + quoted, strcspn(value + quoted, quoted ? "'" : ", )"));
    }
    return g_strdup("");
}

uint32_t sacctmgr_log_number(const char *text, const char *key)
{
    g_autofree char *value = sacctmgr_log_value(text, key);
    uint32_t number = 0;
    return listing_number(value, &number) ? number : 0;
}

void sacctmgr_log_define_tres(const struct sacctmgr *sacctmgr)
{
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_TRES])
        tres_names_define(sacctmgr->records, sacctmgr_number(sacctmgr, row, MGR_ID),
                          sacctmgr_text(sacctmgr, row, MGR_TYPE),
                          sacctmgr_text(sacctmgr, row, MGR_NAME));
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_TRANSACTIONS]) {
        if (sacctmgr_log_action(sacctmgr, row) != TXN_ADD_TRES)
            continue;
        g_autofree char *type = sacctmgr_log_value(sacctmgr_text(sacctmgr, row, MGR_INFO), "type");
        g_autofree char *name = sacctmgr_log_value(sacctmgr_text(sacctmgr, row, MGR_INFO), "name");
        tres_names_define(sacctmgr->records,
                          sacctmgr_log_number(sacctmgr_text(sacctmgr, row, MGR_WHERE), "id"), type,
                          name);
    }
}

static void add_row(struct sacctmgr *sacctmgr, const struct sacctmgr_row *row, int64_t time)
{
    struct records *records = sacctmgr->records;
    unsigned action = sacctmgr_log_action(sacctmgr, row);
    const char *where = sacctmgr_text(sacctmgr, row, MGR_WHERE);
    const char *info = sacctmgr_text(sacctmgr, row, MGR_INFO);
    g_autofree char *name = sacctmgr_log_value(where, "name");
    txn_log_add(records, time, action, where, info);
    if (action == TXN_MODIFY_CLUSTER && sacctmgr_log_number(info, "control_port") &&
        g_ascii_strcasecmp(name, records_text(records, records->cluster_name)) == 0)
        records->registered = time;
}

static int64_t *last_change(struct keyed *table, enum owner_kind kind, uint32_t id)
{
    uint32_t key[] = {kind, id};
    uint32_t number = keyed_number(table, key, sizeof key, NULL);
    return KEYED_VALUE(table, int64_t, number);
}

/* Listings lack mod_time, so each policy gets the latest time at which it can have changed.
 * Returns when the log last changed an association that no listing or job gives the id of. */
static int64_t date_policies(struct records *records, int64_t log_begins)
{
    struct keyed changed;
    keyed_init(&changed, sizeof(int64_t));
    ARRAY_FOREACH (struct policy_change, change, records->changes)
        *last_change(&changed, change->owner_kind, change->owner_id) = change->time;
    ARRAY_FOREACH (struct qos_record, qos, records->qos)
        qos->policy.modified = MAX(log_begins, *last_change(&changed, OWNER_QOS, qos->id));
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        int64_t *last = last_change(&changed, OWNER_ASSOC, assoc->id);
        assoc->policy.modified = MAX(log_begins, *last);
        *last = 0;
    }
    int64_t unmatched = 0;
    ARRAY_FOREACH (struct policy_change, change, records->changes)
        if (change->owner_kind == OWNER_ASSOC &&
            *last_change(&changed, OWNER_ASSOC, change->owner_id))
            unmatched = change->time;
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        if (assoc->id >= SACCTMGR_FIRST_MADE_UP_ID)
            assoc->policy.modified = MAX(assoc->policy.modified, unmatched);
    keyed_clear(&changed);
    return unmatched;
}

bool sacctmgr_log_add_changes(struct sacctmgr *sacctmgr, GError **error)
{
    struct records *records = sacctmgr->records;
    const GArray *log = sacctmgr->rows[SACCTMGR_TRANSACTIONS];
    const struct sacctmgr_row *rows = ARRAY_DATA(log, struct sacctmgr_row);
    struct coverage *coverage = &records->coverage[TABLE_TRANSACTIONS];
    g_autoptr(GArray) order = ARRAY_NEW(struct timed);
    for (uint32_t i = 0; i < log->len; i++) {
        struct printed_time time;
        if (!printed_time_parse(&sacctmgr->zone, sacctmgr_text(sacctmgr, &rows[i], MGR_TIME),
                                &time))
            return sacctmgr_bad_value(sacctmgr, &rows[i], MGR_TIME, "a time", error);
        bool clocks_went_back = i && time.earliest < timed_at(order, i - 1);
        timed_add(order, time.earliest + (clocks_went_back ? time.fold : 0), i);
    }
    timed_sort(order);
    for (uint32_t i = 0; i < order->len; i++)
        add_row(sacctmgr, &rows[timed_item(order, i)], timed_at(order, i));

    bool usable = log->len && !cluster_is_unknown(sacctmgr, rows);
    if (usable)
        *coverage = (struct coverage){true, timed_at(order, 0), timed_at(order, order->len - 1)};
    else if (log->len)
        records_note(records, "The transactions do not say which cluster's associations they "
                              "changed. List them with format=Time,Action,Cluster,Where,Info.");
    if (date_policies(records, usable ? coverage->first : records->coverage[TABLE_JOBS].last + 1))
        records_note(records, "Some transactions changed associations whose ids are not listed. "
                              "List associations with ID, ParentName and WithDeleted.");
    if (log->len && !sacctmgr->given[SACCTMGR_TRES])
        records_note(records, "Without the output of sacctmgr show tres, past limits on GPUs and "
                              "licences may be misread.");
    return true;
}
