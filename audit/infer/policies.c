#include "audit/infer/policies.h"

#include "audit/infer/options.h"
#include "audit/infer/usage.h"
#include "audit/model/slurm_text.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static gpointer owner_key(enum owner_kind kind, uint32_t id)
{
    return GSIZE_TO_POINTER((gsize)id * 2 + kind);
}

int policies_find_owner(const struct policies *policies, enum owner_kind kind, uint32_t id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(policies->owner_by_id, owner_key(kind, id))) - 1;
}

int policies_find_qos(const struct history *history, const char *name)
{
    ARRAY_FOREACH (const struct qos_record, qos, history->records->qos)
        if (name && g_ascii_strcasecmp(records_text(history->records, qos->name), name) == 0)
            return policies_find_owner(history->policies, OWNER_QOS, qos->id);
    return NONE;
}

static void add_owner(struct policies *policies, struct owner owner)
{
    g_array_append_val(policies->owners, owner);
    g_hash_table_insert(policies->owner_by_id, owner_key(owner.kind, owner.id),
                        GUINT_TO_POINTER(policies->owners->len));
}

/* Follows parents from each owner, and cuts any link that leads back into the same walk. */
static void cut_cycles(struct owner *owners, guint count)
{
    g_autofree guint *walk_of = g_new0(guint, count);
    for (guint first = 0; first < count; first++) {
        for (int at = (int)first; at != NONE && !walk_of[at]; at = owners[at].parent) {
            walk_of[at] = first + 1;
            if (owners[at].parent != NONE && walk_of[owners[at].parent] == first + 1)
                owners[at].parent = NONE;
        }
    }
}

/* A user's parent is the account's row; an account's is that of parent_acct, in every release. */
static void link_assocs(struct policies *policies, const struct records *records)
{
    g_autoptr(GHashTable) account_rows = g_hash_table_new(NULL, NULL);
    const struct assoc_record *assocs = ARRAY_DATA(records->assocs, struct assoc_record);
    struct owner *owners = ARRAY_DATA(policies->owners, struct owner);
    for (guint i = 0; i < records->assocs->len; i++)
        if (!assocs[i].user)
            g_hash_table_insert(account_rows, GUINT_TO_POINTER(assocs[i].account),
                                GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < records->assocs->len; i++) {
        text_id parent = assocs[i].user ? assocs[i].account : assocs[i].parent_account;
        if (parent)
            owners[i].parent =
                GPOINTER_TO_INT(g_hash_table_lookup(account_rows, GUINT_TO_POINTER(parent))) - 1;
    }
    cut_cycles(owners, records->assocs->len);
}

static void read_owners(struct policies *policies, const struct records *records)
{
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs)
        add_owner(policies,
                  (struct owner){OWNER_ASSOC, assoc->id, assoc->user ? assoc->user : assoc->account,
                                 assoc->user != 0, NONE, &assoc->policy, NULL});
    link_assocs(policies, records);
    ARRAY_FOREACH (const struct qos_record, qos, records->qos)
        add_owner(policies,
                  (struct owner){OWNER_QOS, qos->id, qos->name, false, NONE, &qos->policy, NULL});
    ARRAY_FOREACH (const struct policy_change, change, records->changes) {
        int index = policies_find_owner(policies, change->owner_kind, change->owner_id);
        if (index == NONE)
            continue;
        struct owner *owner = &ARRAY_DATA(policies->owners, struct owner)[index];
        if (!owner->changes)
            owner->changes = ARRAY_NEW(const struct policy_change *);
        g_array_append_val(owner->changes, change);
    }
}

const char *policy_value(const struct history *history, int owner_index, enum policy_field field,
                         int64_t time, bool *estimated)
{
    const struct owner *owner = history_owner(history, owner_index);
    const struct coverage *log = &history->records->coverage[TABLE_TRANSACTIONS];
    const struct policy_change *before = NULL;
    const struct policy_change *after = NULL;
    for (guint i = 0; owner->changes && i < owner->changes->len && !after; i++) {
        const struct policy_change *change =
            g_array_index(owner->changes, const struct policy_change *, i);
        if (change->kind == CHANGE_SET && change->field != field)
            continue;
        *(change->time <= time ? &before : &after) = change;
    }

    text_id value = owner->today->fields[field];
    bool known = true;
    if (before && (after || owner->today->deleted)) {
        value = before->kind == CHANGE_SET ? before->value : 0;
    } else if (after) {
        /* The log keeps only new values, so what an edit replaced is lost. */
        value = 0;
        known = after->kind == CHANGE_CREATED;
    } else if (!before && !(log->available && log->first && log->first <= time)) {
        known = owner->today->modified ? owner->today->modified <= time : !value;
    }
    if (estimated && !known)
        *estimated = true;
    return records_text(history->records, value);
}

double policy_number(const struct history *history, int owner, enum policy_field field,
                     int64_t time, double otherwise)
{
    const char *text = owner == NONE ? "" : policy_value(history, owner, field, time, NULL);
    double number = *text ? g_ascii_strtod(text, NULL) : otherwise;
    return isfinite(number) && number >= 0 && number <= UINT32_MAX ? number : otherwise;
}

int64_t policy_next_change(const struct history *history, int owner, int64_t time)
{
    const GArray *changes = history_owner(history, owner)->changes;
    const struct coverage *log = &history->records->coverage[TABLE_TRANSACTIONS];
    int64_t logged_from = log->available && log->first ? log->first : NEVER;
    int64_t modified = history_owner(history, owner)->today->modified;
    int64_t known_from = modified ? MIN(modified, logged_from) : logged_from;
    int64_t next = known_from > time ? known_from : NEVER;
    for (guint i = 0; changes && i < changes->len; i++)
        if (g_array_index(changes, const struct policy_change *, i)->time > time)
            return MIN(next, g_array_index(changes, const struct policy_change *, i)->time);
    return next;
}

bool policy_gauge(const struct payer *payer, int owner, enum policy_field field, uint32_t tres_id,
                  struct gauge *gauge)
{
    enum measure in_use = tres_id == TRES_NODE ? MEASURE_NODES : MEASURE_TRES;
    const struct {
        bool watched;
        enum measure measure;
        text_id subject;
    } kinds[POLICY_FIELDS] = {
        [POLICY_GRP_JOBS] = {true, MEASURE_JOBS, 0},
        [POLICY_GRP_WALL] = {true, MEASURE_USAGE, 0},
        [POLICY_MAX_JOBS_PER_ACCOUNT] = {true, MEASURE_JOBS, payer->account},
        [POLICY_MAX_JOBS_PER_USER] = {true, MEASURE_JOBS, payer->user},
        [POLICY_MAX_JOBS] = {true, MEASURE_JOBS, 0},
        [POLICY_GRP_TRES_MINS] = {true, MEASURE_USAGE, 0},
        [POLICY_GRP_TRES] = {true, in_use, 0},
        [POLICY_GRP_TRES_RUN_MINS] = {true, MEASURE_RUN_MINUTES, 0},
        [POLICY_MAX_TRES_PER_ACCOUNT] = {true, in_use, payer->account},
        [POLICY_MAX_TRES_PER_USER] = {true, in_use, payer->user},
        [POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT] = {true, MEASURE_RUN_MINUTES, payer->account},
        [POLICY_MAX_TRES_RUN_MINS_PER_USER] = {true, MEASURE_RUN_MINUTES, payer->user},
    };
    /* An inherited MaxJobs counts the jobs of the user's own association. */
    *gauge = (struct gauge){kinds[field].measure, field == POLICY_MAX_JOBS ? payer->assoc : owner,
                            kinds[field].subject, tres_id};
    return kinds[field].watched;
}

static int32_t add_gauge(struct policies *policies, struct gauge gauge)
{
    uint32_t number = keyed_number(&policies->gauges, &gauge, sizeof gauge, NULL);
    *KEYED_VALUE(&policies->gauges, struct gauge, number) = gauge;
    return (int32_t)number;
}

static void watch(struct policies *policies, struct payer *payer, int owner,
                  enum policy_field field, uint32_t tres_id)
{
    struct gauge gauge;
    if (!policy_gauge(payer, owner, field, tres_id, &gauge))
        return;
    int32_t number = add_gauge(policies, gauge);
    for (uint32_t i = payer->first_gauge; i < policies->payer_gauges->len; i++)
        if (g_array_index(policies->payer_gauges, int32_t, i) == number)
            return;
    g_array_append_val(policies->payer_gauges, number);
    payer->gauge_count++;
}

static void watch_value(struct history *history, struct payer *payer, int owner,
                        enum policy_field field, text_id value)
{
    uint32_t id = 0;
    int64_t count = 0;
    if (value && !policy_counts_tres(field))
        watch(history->policies, payer, owner, field, 0);
    else
        for (const char *at = records_text(history->records, value); tres_next(&at, &id, &count);)
            watch(history->policies, payer, owner, field, id);
}

/* A running job is charged to every limit that its owners ever had, whichever applies to it. */
static void watch_owner(struct history *history, struct payer *payer, int index)
{
    const struct owner *owner = history_owner(history, index);
    for (int field = 0; field < POLICY_FIELDS; field++)
        watch_value(history, payer, index, field, owner->today->fields[field]);
    for (guint i = 0; owner->changes && i < owner->changes->len; i++) {
        const struct policy_change *change =
            g_array_index(owner->changes, const struct policy_change *, i);
        if (change->kind == CHANGE_SET)
            watch_value(history, payer, index, change->field, change->value);
    }
}

uint32_t policies_add_payer(struct history *history, const struct job_record *job,
                            const struct partition *partition, int qos)
{
    struct policies *policies = history->policies;
    uint64_t key[] = {(uint64_t)job->assoc_id << 32 | job->qos_id,
                      (uint64_t)job->user << 32 | job->account,
                      (uint64_t)(uintptr_t)(partition ? partition->qos : NULL), (uint64_t)qos};
    bool added = false;
    uint32_t number = keyed_number(&policies->payers, key, sizeof key, &added);
    if (!added)
        return number;

    struct payer payer = {
        .assoc = policies_find_owner(policies, OWNER_ASSOC, job->assoc_id),
        .qos = qos != NONE ? qos : policies_find_owner(policies, OWNER_QOS, job->qos_id),
        .partition_qos = partition ? policies_find_qos(history, partition->qos) : NONE,
        .user = job->user,
        .account = job->account,
        .first_gauge = policies->payer_gauges->len,
    };
    if (payer.qos != NONE)
        watch_owner(history, &payer, payer.qos);
    if (payer.partition_qos != NONE)
        watch_owner(history, &payer, payer.partition_qos);
    for (int at = payer.assoc; at != NONE; at = history_owner(history, at)->parent)
        watch_owner(history, &payer, at);
    *KEYED_VALUE(&policies->payers, struct payer, number) = payer;
    return number;
}

bool policies_add_late_payer(struct history *history, const struct job_record *job,
                             const struct partition *partition, uint32_t *number)
{
    struct policies *policies = history->policies;
    uint32_t known = keyed_count(&policies->gauges);
    *number = policies_add_payer(history, job, partition, NONE);
    policies->contradicted = g_renew(bool, policies->contradicted, keyed_count(&policies->gauges));
    for (; known < keyed_count(&policies->gauges); known++)
        policies->contradicted[known] = false;
    const struct payer *payer = history_payer(history, *number);
    for (uint32_t i = 0; i < payer->gauge_count; i++) {
        int gauge = g_array_index(policies->payer_gauges, int32_t, payer->first_gauge + i);
        if (history_gauge(history, gauge)->measure == MEASURE_USAGE &&
            !usage_follows(policies->usage, gauge))
            return false;
    }
    return true;
}

static void read_licenses(struct history *history, text_id word)
{
    bool added = false;
    uint32_t number = keyed_number(&history->policies->licenses, &word, sizeof word, &added);
    if (!added)
        return;
    const char *text = history_word(history, word);
    struct license_asks asks = {.any_one = strchr(text, '|') != NULL};
    g_auto(GStrv) items = g_strsplit_set(text, ",;|", 0);
    for (char **item = items; *item && asks.count < MAX_LICENSES; item++) {
        char *count = strpbrk(*item, ":*=");
        asks.amounts[asks.count] = 1;
        if (count) {
            *count = '\0';
            count_parse(count + 1, &asks.amounts[asks.count]);
        }
        asks.amounts[asks.count] = MIN(asks.amounts[asks.count], UINT32_MAX);
        asks.gauges[asks.count++] =
            add_gauge(history->policies,
                      (struct gauge){MEASURE_LICENSE, NONE, texts_add(history->words, *item), 0});
    }
    *KEYED_VALUE(&history->policies->licenses, struct license_asks, number) = asks;
}

const struct license_asks *policies_licenses(const struct history *history,
                                             const struct request *request)
{
    const struct keyed *licenses = &history->policies->licenses;
    int number =
        request->licenses ? keyed_find(licenses, &request->licenses, sizeof(text_id)) : NONE;
    return number == NONE ? NULL : KEYED_VALUE(licenses, struct license_asks, number);
}

/* Only one row of an array holds its throttle, and that row may lie outside the window. */
static void read_throttles(struct history *history)
{
    struct policies *policies = history->policies;
    uint32_t previous = 0;
    ARRAY_FOREACH (const struct job_record, job, history->records->jobs) {
        if (!job->array_job_id || (job->array_job_id == previous && !job->array_throttle))
            continue;
        previous = job->array_job_id;
        int64_t throttle = job->array_throttle;
        if (!throttle && keyed_find(&policies->throttles, &previous, sizeof previous) == NONE)
            throttle = options_of(history, job)->array_throttle;
        if (throttle <= 0 || throttle > INT32_MAX)
            continue;
        uint32_t number = keyed_number(&policies->throttles, &previous, sizeof previous, NULL);
        *KEYED_VALUE(&policies->throttles, int32_t, number) = (int32_t)throttle;
        add_gauge(policies, (struct gauge){MEASURE_ARRAY_TASKS, NONE, previous, 0});
    }
}

int32_t policies_throttle(const struct policies *policies, uint32_t array_job_id, int32_t *gauge)
{
    *gauge = NONE;
    if (!array_job_id || !keyed_count(&policies->throttles))
        return 0;
    int number = keyed_find(&policies->throttles, &array_job_id, sizeof array_job_id);
    if (number == NONE)
        return 0;
    struct gauge key = {MEASURE_ARRAY_TASKS, NONE, array_job_id, 0};
    *gauge = keyed_find(&policies->gauges, &key, sizeof key);
    return *KEYED_VALUE(&policies->throttles, int32_t, number);
}

void policies_build(struct history *history)
{
    struct policies *policies = history->policies = g_new0(struct policies, 1);
    policies->owners = ARRAY_NEW(struct owner);
    policies->owner_by_id = g_hash_table_new(NULL, NULL);
    policies->payer_gauges = ARRAY_NEW(int32_t);
    keyed_init(&policies->gauges, sizeof(struct gauge));
    keyed_init(&policies->payers, sizeof(struct payer));
    keyed_init(&policies->licenses, sizeof(struct license_asks));
    keyed_init(&policies->throttles, sizeof(int32_t));
    read_owners(policies, history->records);
    read_throttles(history);
    ARRAY_FOREACH (const struct request, request, history->requests.values)
        if (request->licenses)
            read_licenses(history, request->licenses);
}

void policies_destroy(struct policies *policies)
{
    if (!policies)
        return;
    ARRAY_FOREACH (struct owner, owner, policies->owners)
        if (owner->changes)
            g_array_unref(owner->changes);
    usage_destroy(policies->usage);
    g_array_unref(policies->owners);
    g_hash_table_unref(policies->owner_by_id);
    g_array_unref(policies->payer_gauges);
    keyed_clear(&policies->gauges);
    keyed_clear(&policies->payers);
    keyed_clear(&policies->licenses);
    keyed_clear(&policies->throttles);
    g_free(policies->contradicted);
    g_free(policies);
}
