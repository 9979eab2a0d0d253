#include <string.h>

#include "audit/input/sacctmgr/log.h"
#include "audit/input/sacctmgr/owners.h"
#include "audit/model/keyed.h"

/* Associations are appended to the records with an id of 0 until theirs is known. */
struct directory {
    struct sacctmgr *sacctmgr;
    struct records *records;
    struct keyed by_name, by_id; /* uint32_t: one more than the index, or 0 */
    text_id root;
};

static uint32_t *slot(struct keyed *table, const void *key, size_t size)
{
    uint32_t number = keyed_number(table, key, size, NULL);
    return KEYED_VALUE(table, uint32_t, number);
}

static struct assoc_record *in_slot(const struct directory *directory, const uint32_t *place)
{
    return *place ? &g_array_index(directory->records->assocs, struct assoc_record, *place - 1)
                  : NULL;
}

static struct assoc_record *named(struct directory *directory, text_id account, text_id user,
                                  text_id partition)
{
    text_id key[] = {account, user, partition};
    return in_slot(directory, slot(&directory->by_name, key, sizeof key));
}

static struct assoc_record *numbered(struct directory *directory, uint32_t id)
{
    return in_slot(directory, slot(&directory->by_id, &id, sizeof id));
}

/* An id that another has already is not given twice. */
static void give_id(struct directory *directory, struct assoc_record *assoc, uint32_t id)
{
    if (assoc->id || !id || numbered(directory, id))
        return;
    assoc->id = id;
    *slot(&directory->by_id, &id, sizeof id) =
        (uint32_t)(assoc - ARRAY_DATA(directory->records->assocs, struct assoc_record)) + 1;
}

static struct assoc_record *add(struct directory *directory, text_id account, text_id user,
                                text_id partition)
{
    struct assoc_record assoc = {.account = account, .user = user, .partition = partition};
    text_id key[] = {account, user, partition};
    uint32_t count = g_array_append_val(directory->records->assocs, assoc)->len;
    uint32_t *place = slot(&directory->by_name, key, sizeof key);
    *place = *place ? *place : count;
    return in_slot(directory, &count);
}

/* An account's lineage is "/physics/optics/". */
static text_id parent_in_lineage(const struct directory *directory, const char *lineage)
{
    g_auto(GStrv) names = g_strsplit(lineage, "/", -1);
    guint count = g_strv_length(names);
    if (count < 3)
        return 0;
    return count == 3 ? directory->root : texts_add(directory->records->texts, names[count - 3]);
}

static bool add_listed(struct directory *directory, GError **error)
{
    struct sacctmgr *sacctmgr = directory->sacctmgr;
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_ASSOCS]) {
        text_id account = sacctmgr_intern(sacctmgr, row, MGR_ACCOUNT);
        text_id user = sacctmgr_intern(sacctmgr, row, MGR_USER);
        text_id partition = sacctmgr_intern(sacctmgr, row, MGR_PARTITION);
        struct assoc_record *assoc = named(directory, account, user, partition);
        assoc = assoc ? assoc : add(directory, account, user, partition);
        give_id(directory, assoc, sacctmgr_number(sacctmgr, row, MGR_ID));
        /* Parents are listed before their children. */
        const struct assoc_record *parent =
            numbered(directory, sacctmgr_number(sacctmgr, row, MGR_PARENT_ID));
        if (!user && row->cells[MGR_PARENT])
            assoc->parent_account = sacctmgr_intern(sacctmgr, row, MGR_PARENT);
        else if (!user && parent)
            assoc->parent_account = parent->account;
        else if (!user && !assoc->parent_account)
            assoc->parent_account =
                parent_in_lineage(directory, sacctmgr_text(sacctmgr, row, MGR_LINEAGE));
        if (!sacctmgr_read_policy(sacctmgr, row, &assoc->policy, error))
            return false;
    }
    return true;
}

static text_id logged(const struct directory *directory, const char *info, const char *key)
{
    g_autofree char *value = sacctmgr_log_value(info, key);
    return texts_add(directory->records->texts, value);
}

/* Newest first, since an association that was removed outright and added again has a new id. */
static void learn_from_log(struct directory *directory)
{
    const struct sacctmgr *sacctmgr = directory->sacctmgr;
    const GArray *log = sacctmgr->rows[SACCTMGR_TRANSACTIONS];
    for (guint i = log->len; i-- > 0;) {
        const struct sacctmgr_row *row = &g_array_index(log, struct sacctmgr_row, i);
        const char *info = sacctmgr_text(sacctmgr, row, MGR_INFO);
        if (sacctmgr_log_action(sacctmgr, row) != TXN_ADD_ASSOC)
            continue;
        uint32_t id = sacctmgr_log_number(sacctmgr_text(sacctmgr, row, MGR_WHERE), "id_assoc");
        text_id account = logged(directory, info, "acct");
        text_id user = logged(directory, info, "user");
        text_id partition = logged(directory, info, "partition");
        struct assoc_record *assoc = named(directory, account, user, partition);
        assoc = assoc ? assoc : add(directory, account, user, partition);
        give_id(directory, assoc, id);
        if (!user && !assoc->parent_account)
            assoc->parent_account = logged(directory, info, "parent_acct");
    }
}

/* Whether `name` comes before `other` however a release sorts them. */
static bool sorts_before(const char *name, const char *other)
{
    return strcmp(name, other) < 0 && g_ascii_strcasecmp(name, other) < 0 &&
           !g_str_has_prefix(other, name);
}

/* A full listing goes down the tree with siblings in order. So an account that sorts before an
 * earlier one must lie beneath it; beyond that, it is put as near the root as the order allows. */
static void guess_parents(struct directory *directory, guint listed)
{
    const struct records *records = directory->records;
    g_autoptr(GArray) path = ARRAY_NEW(text_id); /* to the last account, without the root */
    bool in_order =
        listed && ARRAY_DATA(records->assocs, struct assoc_record)->account == directory->root;
    for (guint i = 0; i < records->assocs->len; i++) {
        struct assoc_record *assoc = &g_array_index(records->assocs, struct assoc_record, i);
        if (assoc->user || assoc->account == directory->root)
            continue;
        guint depth = 0;
        while (in_order && i < listed && depth < path->len &&
               sorts_before(records_text(records, assoc->account),
                            records_text(records, g_array_index(path, text_id, depth))))
            depth++;
        if (!assoc->parent_account)
            assoc->parent_account =
                depth ? g_array_index(path, text_id, depth - 1) : directory->root;
        g_array_append_val(g_array_set_size(path, depth), assoc->account);
    }
}

/* Slurm prefers the user's association for the job's partition to the plain one. */
static struct assoc_record *owner_of(struct directory *directory, const struct job_owner *owner)
{
    struct assoc_record *assoc = numbered(directory, owner->assoc_id);
    text_id partitions[] = {owner->partition, 0};
    for (size_t i = 0; !assoc && i < G_N_ELEMENTS(partitions); i++) {
        assoc = named(directory, owner->account, owner->user, partitions[i]);
        if (assoc && assoc->id && owner->assoc_id)
            assoc = NULL;
    }
    if (!assoc) {
        bool has_plain = named(directory, owner->account, owner->user, 0) != NULL;
        assoc = add(directory, owner->account, owner->user, has_plain ? owner->partition : 0);
    }
    give_id(directory, assoc, owner->assoc_id);
    return assoc;
}

static void add_missing_accounts(struct directory *directory)
{
    GArray *assocs = directory->records->assocs;
    if (assocs->len && !named(directory, directory->root, 0, 0))
        add(directory, directory->root, 0, 0);
    for (guint i = 0; i < assocs->len; i++) {
        const struct assoc_record *assoc = &g_array_index(assocs, struct assoc_record, i);
        text_id parent = assoc->user ? assoc->account : assoc->parent_account;
        if (parent && !named(directory, parent, 0, 0))
            add(directory, parent, 0, 0);
    }
}

static bool lacks_parents(const struct directory *directory)
{
    ARRAY_FOREACH (struct assoc_record, assoc, directory->records->assocs)
        if (!assoc->user && !assoc->parent_account && assoc->account != directory->root)
            return true;
    return false;
}

static void complete(struct directory *directory, GArray *owners)
{
    struct records *records = directory->records;
    guint listed = records->assocs->len;
    /* The log has each account's first parent, but not its moves. */
    bool unsure = lacks_parents(directory);
    learn_from_log(directory);
    ARRAY_FOREACH (struct job_owner, owner, owners) {
        const struct assoc_record *assoc = owner_of(directory, owner);
        owner->assoc_id = (uint32_t)(assoc - ARRAY_DATA(records->assocs, struct assoc_record));
    }
    add_missing_accounts(directory);
    if (unsure || lacks_parents(directory))
        records->gaps |= GAP_ASSOC_PARENTS;
    if (listed && records->gaps & GAP_ASSOC_PARENTS)
        records_note(records,
                     "The associations do not give every account's parent, so limits of "
                     "parent accounts are inferred. List them all, with ID and ParentName.");
    guess_parents(directory, listed);

    uint32_t next = SACCTMGR_FIRST_MADE_UP_ID;
    struct assoc_record *root = named(directory, directory->root, 0, 0);
    if (root)
        give_id(directory, root, 1);
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        while (!assoc->id)
            give_id(directory, assoc, next++);
    ARRAY_FOREACH (struct job_owner, owner, owners)
        owner->assoc_id = g_array_index(records->assocs, struct assoc_record, owner->assoc_id).id;
}

bool sacctmgr_add_assocs(struct sacctmgr *sacctmgr, GArray *owners, GError **error)
{
    struct directory directory = {.sacctmgr = sacctmgr,
                                  .records = sacctmgr->records,
                                  .root = texts_add(sacctmgr->records->texts, "root")};
    keyed_init(&directory.by_name, sizeof(uint32_t));
    keyed_init(&directory.by_id, sizeof(uint32_t));
    bool ok = add_listed(&directory, error);
    if (ok)
        complete(&directory, owners);
    keyed_clear(&directory.by_name);
    keyed_clear(&directory.by_id);
    return ok;
}
