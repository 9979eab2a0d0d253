#include <inttypes.h>
#include <string.h>

#include "audit/input/sacctmgr/log.h"
#include "audit/input/sacctmgr/owners.h"

/* QOS are appended to the records with an id of 0 until theirs is known. */
struct directory {
    struct sacctmgr *sacctmgr;
    struct records *records;
    GHashTable *by_name, *by_id; /* to one more than the index */
};

static struct qos_record *find(const struct directory *directory, GHashTable *table, uint32_t key)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(key)));
    return place ? &g_array_index(directory->records->qos, struct qos_record, place - 1) : NULL;
}

static void give_id(struct directory *directory, struct qos_record *qos, uint32_t id)
{
    if (qos->id || !id || find(directory, directory->by_id, id))
        return;
    qos->id = id;
    g_hash_table_insert(
        directory->by_id, GUINT_TO_POINTER(id),
        GUINT_TO_POINTER(qos - ARRAY_DATA(directory->records->qos, struct qos_record) + 1));
}

static struct qos_record *find_or_add(struct directory *directory, text_id name, uint32_t id)
{
    struct qos_record *qos = name ? NULL : find(directory, directory->by_id, id);
    if (qos)
        return qos;
    if (!name) {
        /* A job shows no name if its QOS was deleted or the column is missing. */
        g_autofree char *number = g_strdup_printf("%" PRIu32, id);
        name = texts_add(directory->records->texts, id ? number : "unknown");
    }
    if (!find(directory, directory->by_name, name)) {
        struct qos_record added = {.name = name};
        guint count = g_array_append_val(directory->records->qos, added)->len;
        g_hash_table_insert(directory->by_name, GUINT_TO_POINTER(name), GUINT_TO_POINTER(count));
    }
    qos = find(directory, directory->by_name, name);
    give_id(directory, qos, id);
    return qos;
}

static struct qos_record *listed(struct directory *directory, const struct sacctmgr_row *row)
{
    return find_or_add(directory, sacctmgr_intern(directory->sacctmgr, row, MGR_NAME),
                       sacctmgr_number(directory->sacctmgr, row, MGR_ID));
}

/* A change to one QOS's TRES limits names it in Where, and gives its id in Info. */
static void learn_from_log(struct directory *directory)
{
    const struct sacctmgr *sacctmgr = directory->sacctmgr;
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_TRANSACTIONS]) {
        const char *where = sacctmgr_text(sacctmgr, row, MGR_WHERE);
        if (sacctmgr_log_action(sacctmgr, row) != TXN_MODIFY_QOS || strstr(where, "||"))
            continue;
        g_autofree char *name = sacctmgr_log_value(where, "name");
        if (*name)
            find_or_add(directory, texts_add(directory->records->texts, name),
                        sacctmgr_log_number(sacctmgr_text(sacctmgr, row, MGR_INFO), "id"));
    }
}

static void read_preempt(struct directory *directory, const struct sacctmgr_row *row)
{
    struct texts *texts = directory->records->texts;
    g_auto(GStrv) names =
        g_strsplit(sacctmgr_text(directory->sacctmgr, row, MGR_POLICY + POLICY_PREEMPT), ",", -1);
    g_autoptr(GString) ids = g_string_new("");
    for (char **name = names; *name; name++) {
        const struct qos_record *victim =
            find(directory, directory->by_name, texts_find(texts, *name));
        if (victim)
            g_string_append_printf(ids, "%s%" PRIu32, ids->len ? "," : "", victim->id);
    }
    text_id value = texts_add(texts, ids->str);
    listed(directory, row)->policy.fields[POLICY_PREEMPT] = value;
}

bool sacctmgr_add_qos(struct sacctmgr *sacctmgr, GArray *owners, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    struct directory directory = {sacctmgr, sacctmgr->records, by_name, by_id};
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_QOS]) {
        struct policy *policy = &listed(&directory, row)->policy;
        if (!sacctmgr_read_policy(sacctmgr, row, policy, error))
            return false;
        /* In a QOS, sacctmgr's MaxJobs is the limit for each user. */
        if (policy->fields[POLICY_MAX_JOBS])
            policy->fields[POLICY_MAX_JOBS_PER_USER] = policy->fields[POLICY_MAX_JOBS];
        policy->fields[POLICY_MAX_JOBS] = 0;
    }
    ARRAY_FOREACH (struct job_owner, owner, owners)
        find_or_add(&directory, owner->qos, owner->qos_id);
    learn_from_log(&directory);

    uint32_t next = SACCTMGR_FIRST_MADE_UP_ID;
    ARRAY_FOREACH (struct qos_record, qos, sacctmgr->records->qos)
        while (!qos->id)
            give_id(&directory, qos, next++);
    ARRAY_FOREACH (struct job_owner, owner, owners)
        owner->qos_id = find_or_add(&directory, owner->qos, owner->qos_id)->id;
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_QOS])
        read_preempt(&directory, row);
    return true;
}
