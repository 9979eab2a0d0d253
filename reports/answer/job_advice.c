/* What would have helped: the owner's part, then the administrator's. */
#include "reports/answer/remedy_words.h"

#define LABEL "Advice"

/* A change that helped earlier and still does is given once, with its command. */
static const struct remedy *repeat_of(const struct episode *episode, const struct remedy *remedy)
{
    ARRAY_FOREACH (const struct remedy, other, episode->remedies)
        if (other != remedy && other->kind == remedy->kind && other->value == remedy->value &&
            other->partition == remedy->partition &&
            other->outcome.starts == remedy->outcome.starts)
            return other;
    return NULL;
}

static int tell_remedies(const struct telling *telling, bool for_administrator)
{
    const struct voice *voice = telling->voice;
    int told = 0;
    ARRAY_FOREACH (const struct remedy, remedy, telling->episode->remedies) {
        const struct remedy *repeat = repeat_of(telling->episode, remedy);
        if (remedy_is_for_administrator(remedy) != for_administrator || (repeat && repeat < remedy))
            continue;
        const char *command = remedy_command(telling, repeat ? repeat : remedy);
        passage_text(voice->passage, LABEL, "%s: %s%s", for_administrator ? "Administrator" : "You",
                     remedy_sentence(telling, remedy),
                     repeat && repeat->outcome.starts && repeat->kind != REMEDY_SWITCH_WAIT
                         ? " It still would."
                         : "");
        if (command)
            passage_add(voice->passage, (struct line){LINE_COMMAND, LABEL, .text = command});
        told++;
    }
    return told;
}

static void tell_alike(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct records *records = voice->history->records;
    const struct episode *episode = telling->episode;
    bool one = episode->alike_count == 1;
    GString *jobs = g_string_new(one ? "job" : "jobs");
    for (int i = 0; i < MIN(episode->alike_count, ALIKE_NAMED); i++)
        g_string_append_printf(jobs, "%s %s", i ? "," : "", phrase_job(voice, episode->alike[i]));
    if (one)
        g_string_append_printf(
            jobs, ", in partition %s,",
            records_text(records, records_job(records, *episode->alike)->partition));
    if (episode->alike_count > ALIKE_NAMED)
        g_string_append_printf(jobs, " and %d more", episode->alike_count - ALIKE_NAMED);
    passage_text(voice->passage, LABEL, "Administrator: %s %s the same fault.",
                 passage_keep(voice->passage, jobs), one ? "has" : "have");
}

static void tell_missing_time_limits(const struct telling *telling)
{
    const struct scene *scene = &telling->episode->scene;
    enum cause cause = scene->verdict.ruling.cause;
    const struct partition *partition = history_site_at(telling->voice->history, scene->time)
                                            ->partitions[scene->verdict.facts.partition]
                                            .config;
    if ((cause == CAUSE_PRIORITY_RESERVATION || cause == CAUSE_RESERVATION) && partition &&
        telling->request->time_limit >= UNSET && partition->max_time == UNLIMITED &&
        partition->default_time >= UNSET)
        passage_text(telling->voice->passage, LABEL,
                     "Administrator: %s has neither DefaultTime nor MaxTime, so Slurm plans 365 "
                     "days for a job that sets no limit.",
                     telling->partition);
}

void job_advice_tell(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    if (episode->advice_withheld) {
        passage_text(
            voice->passage, LABEL, "No advice: too many real starts in %s contradict the replay.%s",
            telling->partition, voice->audience == AUDIENCE_USER ? "" : " swhy check shows why.");
        return;
    }
    if (!tell_remedies(telling, false) && episode->advice_sought)
        passage_text(voice->passage, LABEL,
                     "You: no single change to the request would have been enough at %s.",
                     phrase_time(voice, episode->scene.time));
    if (voice->audience == AUDIENCE_USER)
        return;
    tell_remedies(telling, true);
    tell_missing_time_limits(telling);
    if (episode->alike_count)
        tell_alike(telling);
}
