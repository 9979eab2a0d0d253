#include "audit/input/txn_log.h"

#include "audit/input/policy_columns.h"

#include <string.h>

struct transaction {
    struct records *records;
    int64_t time;
    enum owner_kind owner_kind;
    GArray *owners; /* uint32_t */
};

static uint32_t read_id(const char *text)
{
    return (uint32_t)MIN(g_ascii_strtoull(text + (*text == '\''), NULL, 10), UINT32_MAX);
}

/* The next text in quotes, or NULL. */
static char *next_quoted(const char **cursor)
{
    const char *open = strchr(*cursor, '\'');
    const char *close = open ? strchr(open + 1, '\'') : NULL;
    if (!close)
        return NULL;
    *cursor = close + 1;
    return g_strndup(open + 1, (size_t)(close - open - 1));
}

static void add_owner(struct transaction *txn, uint32_t id)
{
    g_array_append_val(txn->owners, id);
}

/* "(id_assoc=12 || id_assoc=13)", "id='3' or id='4'" */
static void find_owners_by_id(struct transaction *txn, const char *condition, const char *key)
{
    for (const char *at = condition; (at = strstr(at, key)); at++)
        add_owner(txn, read_id(at + strlen(key)));
}

typedef void owner_finder(struct transaction *txn, const char *name);

/* "(name='a' || name='b')", "name in('a','b')", or a bare name. */
static void find_owners_by_name(struct transaction *txn, const char *condition, owner_finder *find)
{
    if (!strchr(condition, '\''))
        find(txn, condition);
    for (char *name; (name = next_quoted(&condition)); g_free(name))
        find(txn, name);
}

static void find_qos(struct transaction *txn, const char *name)
{
    text_id wanted = texts_find(txn->records->texts, name);
    ARRAY_FOREACH (struct qos_record, qos, txn->records->qos)
        if (wanted && qos->name == wanted)
            add_owner(txn, qos->id);
}

/* A cluster's own limits are those of its root account. */
static void find_root(struct transaction *txn, const char *cluster)
{
    const struct records *records = txn->records;
    if (g_ascii_strcasecmp(cluster, records_text(records, records->cluster_name)) != 0)
        return;
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        if (!assoc->user && g_str_equal(records_text(records, assoc->account), "root"))
            add_owner(txn, assoc->id);
}

static void find_assocs_of_user(struct transaction *txn, const char *name)
{
    text_id user = texts_find(txn->records->texts, name);
    ARRAY_FOREACH (struct assoc_record, assoc, txn->records->assocs)
        if (user && assoc->user == user)
            add_owner(txn, assoc->id);
}

static bool holds_text(const GArray *texts, text_id wanted)
{
    ARRAY_FOREACH (text_id, text, texts)
        if (*text == wanted)
            return true;
    return false;
}

/* Subaccounts go with their parent. One that exists today may have been moved there since. */
static void find_assocs_of_account(struct transaction *txn, const char *name)
{
    g_autoptr(GArray) accounts = ARRAY_NEW(text_id);
    text_id top = texts_find(txn->records->texts, name);
    if (top)
        g_array_append_val(accounts, top);
    for (guint i = 0; i < accounts->len; i++) {
        text_id account = g_array_index(accounts, text_id, i);
        ARRAY_FOREACH (struct assoc_record, assoc, txn->records->assocs) {
            if (assoc->account == account && (i == 0 || assoc->policy.deleted))
                add_owner(txn, assoc->id);
            else if (assoc->parent_account == account && assoc->policy.deleted &&
                     !holds_text(accounts, assoc->account))
                g_array_append_val(accounts, assoc->account);
        }
    }
}

static void find_owners(struct transaction *txn, unsigned action, const char *name)
{
    switch (action) {
    case TXN_ADD_ASSOC:
    case TXN_MODIFY_ASSOC:
    case TXN_REMOVE_ASSOC:
        find_owners_by_id(txn, name, "id_assoc=");
        break;
    case TXN_ADD_CLUSTER:
    case TXN_MODIFY_CLUSTER:
        find_owners_by_name(txn, name, find_root);
        break;
    case TXN_REMOVE_ACCOUNT:
        find_owners_by_name(txn, name, find_assocs_of_account);
        break;
    case TXN_REMOVE_USER:
        find_owners_by_name(txn, name, find_assocs_of_user);
        break;
    case TXN_ADD_QOS:
    case TXN_MODIFY_QOS:
        txn->owner_kind = OWNER_QOS;
        find_owners_by_name(txn, name, find_qos);
        break;
    case TXN_REMOVE_QOS:
        txn->owner_kind = OWNER_QOS;
        find_owners_by_id(txn, name, "id=");
        break;
    default:
        break;
    }
}

static void add_change(struct transaction *txn, enum change_kind kind, uint32_t owner,
                       enum policy_field field, text_id value)
{
    struct policy_change change = {txn->time, kind, txn->owner_kind, owner, field, value};
    g_array_append_val(txn->records->changes, change);
}

/* What a relative change to a QOS starts from. Where the log is too short, today's value is the
 * nearest there is. */
static const char *value_before(const struct records *records, uint32_t id, enum policy_field field)
{
    for (guint i = records->changes->len; i--;) {
        const struct policy_change *change =
            &g_array_index(records->changes, struct policy_change, i);
        if (change->owner_kind == OWNER_QOS && change->owner_id == id &&
            (change->kind != CHANGE_SET || change->field == field))
            return records_text(records, change->value);
    }
    ARRAY_FOREACH (struct qos_record, qos, records->qos)
        if (qos->id == id)
            return records_text(records, qos->policy.fields[field]);
    return "";
}

/* "(flags | 128)" or "(flags & ~128)" */
static char *changed_flags(const char *before, const char *expression)
{
    uint32_t bits = read_id(expression + strcspn(expression, "0123456789"));
    uint32_t flags = read_id(before);
    return g_strdup_printf("%u", strchr(expression, '~') ? flags & ~bits : flags | bits);
}

/* Nested calls, in which replace(list, ',3,', ',') takes 3 out, and replace(list, ',3,', '')
 * clears the way for adding it. */
static char *changed_list(const char *before, const char *expression)
{
    g_autofree char *padded = g_strdup_printf(*before ? ",%s," : ",%s", before);
    GString *list = g_string_new(padded);
    for (char *item; (item = next_quoted(&expression)); g_free(item)) {
        bool added = g_str_has_prefix(expression, ", '')");
        if (item[0] != ',' || !g_ascii_isdigit(item[1]) ||
            (!added && !g_str_has_prefix(expression, ", ',')")))
            continue;
        const char *found = strstr(list->str, item);
        if (found)
            g_string_erase(list, found - list->str, (gssize)strlen(item) - 1);
        if (added)
            g_string_append(list, item + 1);
    }
    return g_string_free(list, FALSE);
}

/* The value that `expression` gives the owner, or NULL if it is not understood. */
static char *evaluate(const struct transaction *txn, uint32_t owner, enum policy_field field,
                      const char *expression)
{
    if (g_ascii_strcasecmp(expression, "NULL") == 0)
        return g_strdup("");
    if (g_ascii_isdigit(*expression) || *expression == '-')
        return g_strdup(expression);
    if (*expression == '\'')
        return next_quoted(&expression);
    if (field == POLICY_QOS_FLAGS && strpbrk(expression, "|&"))
        return changed_flags(value_before(txn->records, owner, field), expression);
    if (field == POLICY_PREEMPT && strstr(expression, "replace("))
        return changed_list(value_before(txn->records, owner, field), expression);
    return NULL;
}

static void assign_to(struct transaction *txn, uint32_t owner, enum policy_field field,
                      const char *expression, bool created)
{
    g_autofree char *text = evaluate(txn, owner, field, expression);
    if (!text)
        return;
    text_id value = policy_column_value(txn->records->texts, field, text);
    if (value || !created)
        add_change(txn, CHANGE_SET, owner, field, value);
}

static void assign(struct transaction *txn, char *assignment, bool created)
{
    char *equals = strchr(assignment, '=');
    if (!equals)
        return;
    *equals = '\0';
    int field = policy_column_field(txn->owner_kind, g_strstrip(assignment));
    const char *expression = g_strstrip(equals + 1);
    if (field == NONE)
        return;

    /* A TRES limit is set for one owner at a time: if (id_assoc=12, '1=364', grp_tres) */
    if (g_str_has_prefix(expression, "if (id")) {
        const char *id = strchr(expression, '=');
        const char *value = id ? strchr(id, ',') : NULL;
        if (value)
            assign_to(txn, read_id(id + 1), field, value + strspn(value, ", "), created);
        return;
    }
    ARRAY_FOREACH (uint32_t, owner, txn->owners)
        assign_to(txn, *owner, field, expression, created);
}

/* Up to the first comma outside quotes and brackets. */
static size_t assignment_length(const char *list)
{
    bool quoted = false;
    long depth = 0;
    const char *at = list;
    for (; *at && (*at != ',' || quoted || depth > 0); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '\'')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '(') - (*at == ')');
    }
    return (size_t)(at - list);
}

bool txn_log_add(struct records *records, int64_t time, unsigned action, const char *name,
                 const char *info)
{
    guint before = records->changes->len;
    g_autoptr(GArray) owners = ARRAY_NEW(uint32_t);
    struct transaction txn = {records, time, OWNER_ASSOC, owners};
    find_owners(&txn, action, name ? name : "");

    bool created = action == TXN_ADD_ASSOC || action == TXN_ADD_CLUSTER || action == TXN_ADD_QOS;
    bool modified =
        action == TXN_MODIFY_ASSOC || action == TXN_MODIFY_CLUSTER || action == TXN_MODIFY_QOS;
    if (!modified)
        ARRAY_FOREACH (uint32_t, owner, owners)
            add_change(&txn, created ? CHANGE_CREATED : CHANGE_REMOVED, *owner, 0, 0);

    while ((created || modified) && owners->len && info && *info) {
        size_t length = assignment_length(info);
        g_autofree char *assignment = g_strndup(info, length);
        assign(&txn, assignment, created);
        info += length + (info[length] == ',');
    }
    return records->changes->len > before;
}
