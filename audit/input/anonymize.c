#include "audit/input/anonymize.h"

#include "audit/model/job_options.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_OWNER = 128 };

/* One kind of name. The table maps old text ids to new ones. */
struct aliases {
    const char *prefix;
    struct texts *texts;
    GHashTable *table;
};

struct anonymizer {
    struct aliases users, accounts, jobs, reservations;
    GHashTable *options, *labels; /* old text ids to new ones */
    GHashTable *owners;
};

static struct aliases aliases_create(const char *prefix, struct texts *texts)
{
    return (struct aliases){prefix, texts, g_hash_table_new(NULL, NULL)};
}

static text_id alias(struct aliases *aliases, text_id name)
{
    void *known = g_hash_table_lookup(aliases->table, GUINT_TO_POINTER(name));
    if (!name || known)
        return GPOINTER_TO_UINT(known);
    char text[32];
    snprintf(text, sizeof text, "%s%u", aliases->prefix, g_hash_table_size(aliases->table) + 1);
    text_id id = texts_add(aliases->texts, text);
    g_hash_table_insert(aliases->table, GUINT_TO_POINTER(name), GUINT_TO_POINTER(id));
    return id;
}

/* root names nobody, and is how the top of the account tree is known. */
static text_id alias_unless_root(struct aliases *aliases, text_id name)
{
    return g_str_equal(texts_get(aliases->texts, name), "root") ? name : alias(aliases, name);
}

static char *alias_reservations(struct aliases *aliases, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        text_id id = alias(aliases, texts_add(aliases->texts, *name));
        g_free(*name);
        *name = g_strdup(texts_get(aliases->texts, id));
    }
    return g_strjoinv(",", names);
}

/* The alias of the longest name that `text` begins with, as whole words; or NULL. */
static const char *find_owner(GHashTable *owners, const char *text, size_t *length)
{
    g_autofree char *name = g_ascii_strdown(text, (gssize)strnlen(text, LONGEST_OWNER));
    for (*length = strlen(name); *length; --*length) {
        name[*length] = '\0';
        const char *found =
            g_ascii_isalnum(text[*length]) ? NULL : g_hash_table_lookup(owners, name);
        if (found)
            return found;
    }
    return NULL;
}

char *anonymize_label(GHashTable *owners, const char *label)
{
    GString *hidden = g_string_new(NULL);
    for (const char *at = label; *at;) {
        size_t length = 0;
        const char *found =
            at > label && g_ascii_isalnum(at[-1]) ? NULL : find_owner(owners, at, &length);
        g_string_append_len(hidden, found ? found : at, found ? -1 : 1);
        at += found ? length : 1;
    }
    return g_string_free(hidden, FALSE);
}

static void add_owners(GHashTable *owners, const struct aliases *aliases)
{
    GHashTableIter each;
    void *real = NULL, *hidden = NULL;
    g_hash_table_iter_init(&each, aliases->table);
    while (g_hash_table_iter_next(&each, &real, &hidden)) {
        const char *name = texts_get(aliases->texts, GPOINTER_TO_UINT(real));
        /* A bare uid could be taken for a count in a feature expression. */
        if (name[strspn(name, "0123456789")])
            g_hash_table_insert(owners, g_ascii_strdown(name, -1),
                                g_strdup(texts_get(aliases->texts, GPOINTER_TO_UINT(hidden))));
    }
}

static text_id alias_label(struct anonymizer *anonymizer, text_id id)
{
    struct texts *texts = anonymizer->users.texts;
    void *known = g_hash_table_lookup(anonymizer->labels, GUINT_TO_POINTER(id));
    if (!id || known)
        return GPOINTER_TO_UINT(known);
    g_autofree char *hidden = anonymize_label(anonymizer->owners, texts_get(texts, id));
    text_id renamed = texts_add(texts, hidden);
    g_hash_table_insert(anonymizer->labels, GUINT_TO_POINTER(id), GUINT_TO_POINTER(renamed));
    return renamed;
}

static text_id alias_options(struct anonymizer *anonymizer, text_id id)
{
    struct texts *texts = anonymizer->reservations.texts;
    void *known = g_hash_table_lookup(anonymizer->options, GUINT_TO_POINTER(id));
    if (!id || known)
        return GPOINTER_TO_UINT(known);
    struct job_options options = JOB_OPTIONS_EMPTY;
    job_options_parse(&options, texts_get(texts, id));
    if (options.reservation) {
        g_autofree char *real = options.reservation;
        options.reservation = alias_reservations(&anonymizer->reservations, real);
    }
    char **labels[] = {&options.partition, &options.qos, &options.constraint};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *real = *labels[i];
        *labels[i] = real ? anonymize_label(anonymizer->owners, real) : NULL;
    }
    g_autoptr(GString) text = g_string_new("");
    job_options_format(&options, text);
    text_id renamed = texts_add(texts, text->str);
    job_options_clear(&options);
    g_hash_table_insert(anonymizer->options, GUINT_TO_POINTER(id), GUINT_TO_POINTER(renamed));
    return renamed;
}

static void rename_in_records(struct anonymizer *anonymizer, struct records *records)
{
    /* Associations first, so that aliases do not depend on the window. */
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        assoc->user = alias_unless_root(&anonymizer->users, assoc->user);
        assoc->account = alias_unless_root(&anonymizer->accounts, assoc->account);
        assoc->parent_account = alias_unless_root(&anonymizer->accounts, assoc->parent_account);
    }
    ARRAY_FOREACH (struct reservation_record, reservation, records->reservations)
        reservation->name = alias(&anonymizer->reservations, reservation->name);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        job->user = alias_unless_root(&anonymizer->users, job->user);
        job->account = alias_unless_root(&anonymizer->accounts, job->account);
        job->name = alias(&anonymizer->jobs, job->name);
    }
    /* Slurm's own reason for a node that is switched off is evidence, and names nobody. */
    ARRAY_FOREACH (struct event_record, event, records->events) {
        const char *reason = records_text(records, event->reason);
        if (event->node && !g_str_equal(reason, "Powered down") &&
            !g_str_equal(reason, "Powered down after SuspendTimeout"))
            event->reason = 0;
    }
}

/* Sites name partitions, QOS and features after the groups that paid for them. */
static void relabel_records(struct anonymizer *anonymizer, struct records *records)
{
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        assoc->partition = alias_label(anonymizer, assoc->partition);
    ARRAY_FOREACH (struct qos_record, qos, records->qos)
        qos->name = alias_label(anonymizer, qos->name);
    ARRAY_FOREACH (struct partition_outage, outage, records->partition_outages)
        outage->partition = alias_label(anonymizer, outage->partition);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        job->partition = alias_label(anonymizer, job->partition);
        job->constraints = alias_label(anonymizer, job->constraints);
        job->submit_options = alias_options(anonymizer, job->submit_options);
        job->script_options = alias_options(anonymizer, job->script_options);
    }
    ARRAY_FOREACH (struct job_sighting, sighting, records->sightings)
        sighting->options = alias_options(anonymizer, sighting->options);
}

static const char *const *alias_labels(GHashTable *owners, struct cluster *cluster,
                                       const char *const *labels)
{
    if (!labels)
        return NULL;
    const char **renamed = cluster_own(cluster, g_new0(char *, g_strv_length((char **)labels) + 1));
    for (size_t i = 0; labels[i]; i++)
        renamed[i] = cluster_own(cluster, anonymize_label(owners, labels[i]));
    return renamed;
}

static void relabel_cluster(GHashTable *owners, struct cluster *cluster)
{
    for (int i = 0; i < cluster->node_count; i++)
        cluster->nodes[i].features = alias_labels(owners, cluster, cluster->nodes[i].features);
    for (int i = 0; i < cluster->partition_count; i++) {
        struct partition *partition = &cluster->partitions[i];
        partition->name = cluster_own(cluster, anonymize_label(owners, partition->name));
        if (partition->qos)
            partition->qos = cluster_own(cluster, anonymize_label(owners, partition->qos));
        partition->allow_qos = alias_labels(owners, cluster, partition->allow_qos);
        partition->deny_qos = alias_labels(owners, cluster, partition->deny_qos);
    }
}

static const char *const *alias_accounts(struct aliases *accounts, struct cluster *cluster,
                                         const char *const *names)
{
    if (!names)
        return NULL;
    const char **renamed = cluster_own(cluster, g_new0(char *, g_strv_length((char **)names) + 1));
    for (size_t i = 0; names[i]; i++) {
        /* Slurm keeps accounts in lower case. */
        g_autofree char *name = g_ascii_strdown(names[i], -1);
        text_id id = alias_unless_root(accounts, texts_add(accounts->texts, name));
        renamed[i] = cluster_own(cluster, g_strdup(texts_get(accounts->texts, id)));
    }
    return renamed;
}

static void rename_in_cluster(struct aliases *accounts, struct cluster *cluster)
{
    cluster->source = cluster_own(cluster, g_path_get_basename(cluster->source));
    for (int i = 0; i < cluster->partition_count; i++) {
        struct partition *partition = &cluster->partitions[i];
        partition->allow_accounts = alias_accounts(accounts, cluster, partition->allow_accounts);
        partition->deny_accounts = alias_accounts(accounts, cluster, partition->deny_accounts);
    }
}

/* Sentences may quote a user's name, or a path in a home folder. */
static void withhold_free_text(struct records *records, struct cluster **clusters, guint count)
{
    if (strchr(records_text(records, records->source), '/'))
        records->source = texts_add(records->texts, "saved files");
    guint notes = records->notes->len;
    for (guint i = 0; i < count; i++) {
        notes += clusters[i]->notes ? g_strv_length((char **)clusters[i]->notes) : 0;
        clusters[i]->notes = NULL;
    }
    g_ptr_array_set_size(records->notes, 0);
    if (notes)
        records_note(records,
                     "Notes on the input (%u) are withheld, since they may hold names; swhy check "
                     "on the original input shows them.",
                     notes);
}

GHashTable *records_anonymize(struct records *records, GPtrArray *clusters)
{
    struct anonymizer anonymizer = {
        aliases_create("user", records->texts),
        aliases_create("account", records->texts),
        aliases_create("job", records->texts),
        aliases_create("reservation", records->texts),
        g_hash_table_new(NULL, NULL),
        g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    guint count = clusters ? clusters->len : 0;
    records->anonymized = true;
    rename_in_records(&anonymizer, records);
    for (guint i = 0; i < count; i++)
        rename_in_cluster(&anonymizer.accounts, clusters->pdata[i]);
    add_owners(anonymizer.owners, &anonymizer.users);
    add_owners(anonymizer.owners, &anonymizer.accounts);
    relabel_records(&anonymizer, records);
    for (guint i = 0; i < count; i++)
        relabel_cluster(anonymizer.owners, clusters->pdata[i]);
    withhold_free_text(records, count ? (struct cluster **)clusters->pdata : NULL, count);
    g_hash_table_unref(anonymizer.users.table);
    g_hash_table_unref(anonymizer.accounts.table);
    g_hash_table_unref(anonymizer.jobs.table);
    g_hash_table_unref(anonymizer.reservations.table);
    g_hash_table_unref(anonymizer.options);
    g_hash_table_unref(anonymizer.labels);
    return anonymizer.owners;
}

void records_hide_reservation_users(struct records *records, const char *const *kept)
{
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs)
        g_hash_table_add(users, (void *)records_text(records, assoc->user));
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        g_hash_table_add(users, (void *)records_text(records, job->user));
    for (; kept && *kept; kept++)
        g_hash_table_remove(users, *kept);
    ARRAY_FOREACH (struct reservation_record, reservation, records->reservations) {
        const char *name = records_text(records, reservation->name);
        const char *number = strrchr(name, '_');
        g_autofree char *user = number ? g_strndup(name, (gsize)(number - name)) : NULL;
        if (!user || !g_hash_table_contains(users, user))
            continue;
        g_autofree char *hidden = g_strconcat("reservation", number, NULL);
        reservation->name = texts_add(records->texts, hidden);
    }
}
