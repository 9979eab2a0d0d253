#include "audit/infer/options.h"

#include "audit/infer/sightings.h"

static void add_partition_list(struct history *history, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    history_add_partition(history, list);
    for (char **name = names; *name; name++)
        history_add_partition(history, *name);
}

struct options_key {
    text_id seen, script, submit;
    uint32_t whole; /* all that was seen is kept */
};

static struct options_key key_of(const struct history *history, const struct job_record *job)
{
    return (struct options_key){sightings_options(history, job), job->script_options,
                                job->submit_options, false};
}

/* Given alone, these would let a job take any number of nodes. squeue does not show whether it
 * named a number, so they say nothing that the row's totals do not. */
static void drop_totals(const struct history *history, struct job_options *options)
{
    if (options->max_nodes)
        return;
    if (!options->tasks_per_node)
        options->tasks = 0;
    if (history->tracks_gpus)
        g_clear_pointer(&options->gres_per_job, g_free);
}

static void add_options(struct history *history, struct options_key key)
{
    bool added = false;
    uint32_t number = keyed_number(&history->options, &key, sizeof key, &added);
    if (!added)
        return;
    struct job_options *options = KEYED_VALUE(&history->options, struct job_options, number);
    *options = JOB_OPTIONS_EMPTY;
    job_options_parse(options, records_text(history->records, key.seen));
    if (!key.whole)
        drop_totals(history, options);
    job_options_parse(options, records_text(history->records, key.script));
    job_options_parse(options, records_text(history->records, key.submit));
}

void options_build(struct history *history)
{
    const struct records *records = history->records;
    g_autofree bool *partition_seen = g_new0(bool, texts_count(records->texts));
    const struct job_record *previous = NULL;
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        if (!previous || history->sightings->len ||
            previous->submit_options != job->submit_options ||
            previous->script_options != job->script_options)
            add_options(history, key_of(history, job));
        if (!partition_seen[job->partition])
            add_partition_list(history, records_text(records, job->partition));
        partition_seen[job->partition] = true;
        previous = job;
    }
    ARRAY_FOREACH (const struct job_sighting, sighting, records->sightings)
        add_options(history, (struct options_key){.seen = sighting->options, .whole = true});
}

static const struct job_options *find(const struct history *history, struct options_key key)
{
    return KEYED_VALUE(&history->options, struct job_options,
                       keyed_find(&history->options, &key, sizeof key));
}

const struct job_options *options_of(const struct history *history, const struct job_record *job)
{
    return find(history, key_of(history, job));
}

const struct job_options *options_seen(const struct history *history,
                                       const struct job_sighting *sighting)
{
    return find(history, (struct options_key){.seen = sighting->options, .whole = true});
}
