/* The opening paragraph, which can be sent to the job's owner as it stands. */
#include "reports/answer/explanation.h"

static const char *how_long(const struct telling *telling, bool held)
{
    const struct episode *episode = telling->episode;
    const char *length =
        phrase_duration(telling->voice, held ? period_seconds(episode->period) : episode->waited);
    return SAY(telling->voice,
               episode->ending == ENDING_WAITING     ? "Job %s has waited %s so far"
               : episode->ending == ENDING_CANCELLED ? "Job %s was cancelled after waiting %s"
                                                     : "Job %s waited %s",
               telling->name, length);
}

/* What else a reader must know of the wait as a whole. */
static const char *afterword(const struct telling *telling, bool held)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    const struct verdict *last = &episode_last_spell(episode)->verdict;
    GString *text = g_string_new(NULL);
    if (episode->missed && episode->missed != episode->main &&
        episode->missed->seconds * 10 > episode->waited)
        g_string_append_printf(text,
                               " For another %s, in %d short spells, it could have started, but "
                               "the room was taken each time before the scheduler reached it.",
                               phrase_duration(voice, episode->missed->seconds),
                               episode->missed->spells);
    if (!held && episode->seconds[CAUSE_NOT_ELIGIBLE] > CLOCK_SLACK)
        g_string_append_printf(text, " Not counted: %s in which it was not eligible to run.",
                               phrase_duration(voice, episode->seconds[CAUSE_NOT_ELIGIBLE]));
    if (episode->ending == ENDING_WAITING &&
        !ruling_same_reason(&last->ruling, &episode->main->longest->verdict.ruling))
        g_string_append_printf(text, " The latest reason is another: %s.",
                               phrase_reason(voice, last));
    if (ARRAY_DATA(episode->spells, struct spell)->period.start > episode->period.start)
        g_string_append_printf(text, " Its wait before %s is not counted.",
                               phrase_time(voice, voice->history->window.start));
    return passage_keep(voice->passage, text);
}

static const char *without_wait(const struct telling *telling)
{
    const struct episode *episode = telling->episode;
    if (period_seconds(episode->period) > 0)
        return SAY(telling->voice, "Job %s waited %s, but before %s, where the window begins.",
                   telling->name, phrase_duration(telling->voice, period_seconds(episode->period)),
                   phrase_time(telling->voice, telling->voice->history->window.start));
    return SAY(telling->voice, "Job %s did not wait: it %s in the second in which it was queued.",
               telling->name, episode->ending == ENDING_STARTED ? "started" : "was cancelled");
}

static const char *never_starts(const struct wording *wording)
{
    return SAY(wording->voice,
               "Job %s will %snever start as it stands. %s Change it or cancel it. It is not "
               "holding up any other job.",
               wording->telling->name, wording->verdict->ruling.certain ? "" : "most likely ",
               explanation_impossible(wording));
}

const char *job_verdict(const struct telling *telling)
{
    const struct episode *episode = telling->episode;
    const struct voice *voice = telling->voice;
    const struct reason_share *main = episode->main;
    if (!main)
        return without_wait(telling);
    const struct verdict *verdict =
        episode->has_scene ? &episode->scene.verdict : &main->longest->verdict;
    bool own = episode->has_scene && !verdict->facts.of_component && !verdict->ruling.traced;
    struct wording wording = {telling, voice, verdict, own ? &episode->scene : NULL};
    bool held = verdict->ruling.cause == CAUSE_NOT_ELIGIBLE;
    int64_t whole = held ? period_seconds(episode->period) : episode->waited;
    const char *part = main->seconds * 10 >= whole * 9
                           ? ""
                           : SAY(voice, ", %s of it", phrase_duration(voice, main->seconds));
    if (verdict->ruling.cause == CAUSE_IMPOSSIBLE_REQUEST && episode->ending == ENDING_WAITING &&
        episode_last_spell(episode)->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return never_starts(&wording);
    if (verdict->ruling.cause == CAUSE_UNEXPLAINED)
        return SAY(voice, "%s%s for no reason that the records show. %s%s", how_long(telling, held),
                   part, explanation_evidence(&wording), afterword(telling, held));
    struct explanation explanation = explanation_of(&wording);
    return SAY(voice, "%s%s%s because %s.%s%s%s", how_long(telling, held), part,
               main->certain ? ""
               : *part       ? " most likely"
                             : ", most likely",
               explanation.because, *explanation.numbers ? " " : "", explanation.numbers,
               afterword(telling, held));
}
