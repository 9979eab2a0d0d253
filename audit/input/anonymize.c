#include "audit/input/anonymize.h"

#include "audit/model/job_options.h"

#include <stdio.h>
#include <string.h>

/* One kind of name. The table maps old text ids to new ones. */
struct aliases {
    const char *prefix;
    struct texts *texts;
    GHashTable *table;
};

struct anonymizer {
    struct aliases users, accounts, jobs, reservations;
    GHashTable *options; /* old text ids to new ones */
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

/* --reservation is the one scheduling option that holds such a name. */
static text_id alias_options(struct anonymizer *anonymizer, text_id id)
{
    struct texts *texts = anonymizer->reservations.texts;
    void *known = g_hash_table_lookup(anonymizer->options, GUINT_TO_POINTER(id));
    if (!id || known)
        return GPOINTER_TO_UINT(known);
    struct job_options options = JOB_OPTIONS_EMPTY;
    job_options_parse(&options, texts_get(texts, id));
    text_id renamed = id;
    if (options.reservation) {
        g_autofree char *real = options.reservation;
        g_autoptr(GString) text = g_string_new("");
        options.reservation = alias_reservations(&anonymizer->reservations, real);
        job_options_format(&options, text);
        renamed = texts_add(texts, text->str);
    }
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
        job->submit_options = alias_options(anonymizer, job->submit_options);
        job->script_options = alias_options(anonymizer, job->script_options);
    }
    ARRAY_FOREACH (struct job_sighting, sighting, records->sightings)
        sighting->options = alias_options(anonymizer, sighting->options);
    /* Slurm's own reason for a node that is switched off is evidence, and names nobody. */
    ARRAY_FOREACH (struct event_record, event, records->events) {
        const char *reason = records_text(records, event->reason);
        if (event->node && !g_str_equal(reason, "Powered down") &&
            !g_str_equal(reason, "Powered down after SuspendTimeout"))
            event->reason = 0;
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

void records_anonymize(struct records *records, GPtrArray *clusters)
{
    struct anonymizer anonymizer = {
        aliases_create("user", records->texts), aliases_create("account", records->texts),
        aliases_create("job", records->texts),  aliases_create("reservation", records->texts),
        g_hash_table_new(NULL, NULL),
    };
    guint count = clusters ? clusters->len : 0;
    records->anonymized = true;
    rename_in_records(&anonymizer, records);
    for (guint i = 0; i < count; i++)
        rename_in_cluster(&anonymizer.accounts, clusters->pdata[i]);
    withhold_free_text(records, count ? (struct cluster **)clusters->pdata : NULL, count);
    g_hash_table_unref(anonymizer.users.table);
    g_hash_table_unref(anonymizer.accounts.table);
    g_hash_table_unref(anonymizer.jobs.table);
    g_hash_table_unref(anonymizer.reservations.table);
    g_hash_table_unref(anonymizer.options);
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
