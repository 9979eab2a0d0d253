#include "reports/answer/job_story.h"

#include "audit/infer/options.h"
#include "audit/replay/layout.h"

#include <inttypes.h>

struct telling telling_of(struct voice *voice, const struct post_mortem *post_mortem,
                          const struct episode *episode)
{
    const struct history *history = voice->history;
    const struct job_record *job = records_job(history->records, episode->job);
    const struct verdict *verdict = episode->has_scene ? &episode->scene.verdict
                                    : episode->main    ? &episode->main->longest->verdict
                                                       : NULL;
    g_autofree char *name = post_mortem_job_name(post_mortem, episode);
    voice->today = job->submit;
    return (struct telling){
        voice,
        episode,
        job,
        episode->cohort == NONE ? NULL : history_cohort(history, (uint32_t)episode->cohort),
        history_request(history, verdict && !verdict->facts.of_component
                                     ? verdict->facts.request
                                     : history->request_of[episode->job]),
        SAY(voice, "%s", name),
        verdict ? history_partition_name(history, verdict->facts.partition)
                : records_text(history->records, job->partition),
    };
}

static void append_word(const struct telling *telling, GString *text, const char *option,
                        text_id word)
{
    if (word)
        g_string_append_printf(text, ", %s=%s", option,
                               history_word(telling->voice->history, word));
}

static void append_conditions(const struct telling *telling, const struct request *request,
                              GString *text)
{
    const struct voice *voice = telling->voice;
    append_word(telling, text, "--constraint", request->constraint);
    append_word(telling, text, "--nodelist", request->nodelist);
    append_word(telling, text, "--exclude", request->exclude);
    append_word(telling, text, "--licenses", request->licenses);
    if (request->exclusive > EXCLUSIVE_NO)
        g_string_append(text, request->exclusive == EXCLUSIVE_USER ? ", --exclusive=user"
                                                                   : ", --exclusive");
    if (request->contiguous)
        g_string_append(text, ", --contiguous");
    if (!request->switches)
        return;
    struct shape shape = {.request = *request,
                          .site = history_site_at(voice->history, telling->job->submit)};
    g_string_append_printf(text, "; will wait up to %s for %s",
                           layout_patience(&shape) % MINUTE
                               ? phrase_duration(voice, layout_patience(&shape))
                               : phrase_length(voice, layout_patience(&shape) / MINUTE),
                           phrase_count(voice, request->switches, "switch"));
}

static const struct bid *bid_as_submitted(const struct telling *telling)
{
    const struct cohort *cohort = telling->cohort;
    for (int i = 0; cohort && i < cohort->bid_count; i++)
        if (cohort_bids(telling->voice->history, cohort)[i].as_submitted)
            return &cohort_bids(telling->voice->history, cohort)[i];
    return NULL;
}

static void tell_request(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct history *history = voice->history;
    uint32_t number = history->request_of[telling->episode->job];
    const struct request *request = history_request(history, number);
    const struct bid *before = bid_as_submitted(telling);
    const char *stored = records_text(history->records, telling->job->partition);
    const char *typed = options_of(history, telling->job)->partition;
    bool moved = before && typed && !g_str_equal(typed, stored);
    GString *text = g_string_new(phrase_request(voice, request));
    g_string_append_printf(
        text, ", partition %s",
        !before && typed && telling->cohort && telling->cohort->bid_count > 1 ? typed : stored);
    if (moved)
        g_string_append_printf(text, " (submitted to %s, moved since)", typed);
    append_conditions(telling, request, text);
    passage_text(voice->passage, "Request", "%s", passage_keep(voice->passage, text));
    if (before && before->request != number) {
        text = g_string_new(phrase_request(voice, history_request(history, before->request)));
        append_conditions(telling, history_request(history, before->request), text);
        passage_text(voice->passage, "Request", "Edited since it was submitted with %s",
                     passage_keep(voice->passage, text));
    }
    passage_text(voice->passage, "Request", "Queued %s by %s, account %s",
                 phrase_date(voice, "%a %Y-%m-%d %H:%M:%S %Z", telling->job->submit),
                 records_text(history->records, telling->job->user),
                 records_text(history->records, telling->job->account));
}

static void tell_array(const struct voice *voice, const struct post_mortem *post_mortem)
{
    static const char *const endings[] = {"started", "cancelled while waiting", "still waiting"};
    const struct array_summary *array = &post_mortem->array;
    int64_t all = 0;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Array %u has %s:", post_mortem->id.number,
                    phrase_count(voice, array->tasks, "task"));
    for (size_t i = 0, said = 0; i < G_N_ELEMENTS(endings); i++)
        if (array->by_ending[i])
            g_string_append_printf(text, "%s %" PRId64 " %s", said++ ? "," : "",
                                   array->by_ending[i], endings[i]);
    g_string_append_printf(text,
                           ". They waited from %s to %s, half of them %s or less. The longest "
                           "wait is explained below.",
                           phrase_duration(voice, array->shortest),
                           phrase_duration(voice, array->longest),
                           phrase_duration(voice, array->median));
    passage_add(voice->passage,
                (struct line){LINE_VERDICT, .text = passage_keep(voice->passage, text)});
    for (int cause = 0; cause < CAUSES; cause++)
        all += array->seconds[cause];
    for (int cause = 0; cause < CAUSES; cause++)
        if (array->seconds[cause])
            passage_add(
                voice->passage,
                (struct line){
                    LINE_ROW,
                    "All tasks",
                    {phrase_cause(cause), phrase_duration(voice, array->seconds[cause]),
                     SAY(voice, "%.0f%%", 100.0 * (double)array->seconds[cause] / (double)all)},
                    .colour = cause_name(cause)});
}

/* "Attempt 2 of 3, after it was preempted. " */
static const char *episode_lead(const struct telling *telling, const GArray *episodes)
{
    const struct records *records = telling->voice->history->records;
    int count = 0;
    int number = 0;
    uint32_t before = JOB_REQUEUED;
    ARRAY_FOREACH (const struct episode, other, episodes) {
        const struct job_record *job = records_job(records, other->job);
        if (job->job_id != telling->job->job_id)
            continue;
        count++;
        number += other <= telling->episode;
        before = other < telling->episode ? job->state : before;
    }
    if (count == 1)
        return "";
    return SAY(telling->voice, "Attempt %d of %d%s. ", number, count,
               number == 1               ? ""
               : before == JOB_PREEMPTED ? ", after it was preempted"
               : before == JOB_NODE_FAIL ? ", after a node failed"

                                         : ", after a requeue");
}

static void tell_other_uses(const struct voice *voice, const struct post_mortem *post_mortem)
{
    ARRAY_FOREACH (const struct period, other, post_mortem->other_uses)
        passage_text(voice->passage, "Same id",
                     "Another job %u was submitted on %s. For that one, add -S %s -E %s",
                     post_mortem->id.number,
                     phrase_date(voice, "%Y-%m-%d at %H:%M:%S", other->start),
                     phrase_date(voice, "%Y-%m-%dT%H:%M:%S", other->start),
                     phrase_date(voice, "%Y-%m-%dT%H:%M:%S", other->end));
}

void job_story_tell(struct voice *voice, const struct post_mortem *post_mortem)
{
    if (post_mortem->is_array)
        tell_array(voice, post_mortem);
    ARRAY_FOREACH (const struct episode, episode, post_mortem->episodes) {
        struct telling telling = telling_of(voice, post_mortem, episode);
        passage_add(
            voice->passage,
            (struct line){LINE_VERDICT,
                          .text = SAY(voice, "%s%s", episode_lead(&telling, post_mortem->episodes),
                                      job_verdict(&telling))});
        tell_request(&telling);
        job_timeline_tell(&telling);
        if (episode->has_scene) {
            job_scene_tell(&telling);
            job_advice_tell(&telling);
        }
    }
    tell_other_uses(voice, post_mortem);
}
