#include "audit/cli/aliases.h"

#include "audit/input/anonymize.h"

/* A place in the records where a user or account has this name, or NULL. */
static const text_id *find_mention(const struct records *records, const char *name, bool is_user)
{
    text_id id = texts_find(records->texts, name);
    if (!id)
        return NULL;
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs)
        if ((is_user ? assoc->user : assoc->account) == id)
            return is_user ? &assoc->user : &assoc->account;
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        if ((is_user ? job->user : job->account) == id)
            return is_user ? &job->user : &job->account;
    return NULL;
}

static GPtrArray *find_mentions(const struct records *records, const char *const *names,
                                bool is_user)
{
    GPtrArray *mentions = g_ptr_array_new();
    for (; names && *names; names++)
        g_ptr_array_add(mentions, (void *)find_mention(records, *names, is_user));
    return mentions;
}

static const char *const *names_at(struct source *source, const GPtrArray *mentions)
{
    if (!mentions->len)
        return NULL;
    const char **names = g_new0(const char *, mentions->len + 1);
    g_ptr_array_add(source->allocations, (void *)names);
    for (guint i = 0; i < mentions->len; i++) {
        const text_id *mention = mentions->pdata[i];
        names[i] = mention ? records_text(source->records, *mention) : "(unknown)";
    }
    return names;
}

char *aliases_of_label(const struct source *source, const char *name)
{
    return source->owners ? anonymize_label(source->owners, name) : g_strdup(name);
}

static const char *const *labels_of(struct source *source, const char *const *names)
{
    if (!names)
        return NULL;
    char **labels = g_new0(char *, g_strv_length((char **)names) + 1);
    g_ptr_array_add(source->allocations, (void *)labels);
    for (size_t i = 0; names[i]; i++) {
        labels[i] = aliases_of_label(source, names[i]);
        g_ptr_array_add(source->allocations, labels[i]);
    }
    return (const char *const *)labels;
}

void aliases_apply(struct source *source)
{
    g_autoptr(GPtrArray) users = find_mentions(source->records, source->filter.users, true);
    g_autoptr(GPtrArray) accounts = find_mentions(source->records, source->filter.accounts, false);
    source->real_assocs =
        g_array_append_vals(ARRAY_NEW(struct assoc_record), source->records->assocs->data,
                            source->records->assocs->len);
    source->owners = records_anonymize(source->records, source->clusters);
    source->filter.partitions = labels_of(source, source->filter.partitions);
    source->filter.qos = labels_of(source, source->filter.qos);
    source->filter.users = names_at(source, users);
    source->filter.accounts = names_at(source, accounts);
}

const char *aliases_of_owner(const struct source *source, const char *name, bool is_user)
{
    for (guint i = 0; source->real_assocs && i < source->real_assocs->len; i++) {
        const struct assoc_record *real =
            &g_array_index(source->real_assocs, struct assoc_record, i);
        const struct assoc_record *now =
            &g_array_index(source->records->assocs, struct assoc_record, i);
        if (g_ascii_strcasecmp(records_text(source->records, is_user ? real->user : real->account),
                               name) == 0)
            return records_text(source->records, is_user ? now->user : now->account);
    }
    return source->real_assocs ? "" : name;
}
