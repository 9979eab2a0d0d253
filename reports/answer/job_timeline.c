/* The rows of a wait, and how it ended. */
#include "audit/infer/node_lists.h"
#include "reports/answer/job_story.h"

static const char *release_phrase(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct release *release = &telling->episode->release;
    switch (release->kind) {
    case RELEASE_JOB_ENDED: {
        struct rule unit = {.tres_id = release->spell->verdict.facts.tres_id};
        return SAY(
            voice, "job %s%s ended%s", phrase_job(voice, release->job),
            release->others ? SAY(voice, " and %d more", release->others) : "",
            release->amount && unit.tres_id == TRES_MEM
                ? SAY(voice, " and gave back %s", phrase_amount(voice, &unit, release->amount))
                : "");
    }
    case RELEASE_RIVAL_STARTED:
        return SAY(voice, "job %s started", phrase_job(voice, release->job));
    case RELEASE_RIVAL_CANCELLED:
        return SAY(voice, "job %s was cancelled", phrase_job(voice, release->job));
    case RELEASE_LIMIT_CHANGED:
        return SAY(voice, "the limits of %s were changed",
                   phrase_owner(voice, (int)release->spell->verdict.ruling.blocker));
    case RELEASE_NODE_RETURNED:
        return SAY(voice, "%s came back into service",
                   history_node_name(voice->history, release->node));
    case RELEASE_RESERVATION_ENDED:
        return "the reservation ended";
    default:
        return NULL;
    }
}

static bool released_at(const struct telling *telling, int64_t time)
{
    const struct release *release = &telling->episode->release;
    return release->kind && release->spell->period.end == time;
}

/* For the causes that let nodes stand free, how many did. The funnel tells that of the main one. */
static const char *room_phrase(const struct telling *telling, const struct spell *spell)
{
    const struct voice *voice = telling->voice;
    const struct verdict *verdict = &spell->verdict;
    enum cause cause = verdict->ruling.cause;
    if ((cause != CAUSE_LIMIT && cause != CAUSE_LICENSE && cause != CAUSE_UNEXPLAINED) ||
        (telling->episode->main->longest == spell && telling->episode->has_scene) ||
        verdict->ruling.fits != FITS_YES || verdict->facts.of_component)
        return "";
    if (request_is_flexible(history_request(voice->history, verdict->facts.request)))
        return "; nodes had room";
    return SAY(voice, "; %s had room", phrase_count(voice, spell->room, "node"));
}

static const char *in_a_word(const struct verdict *verdict)
{
    static const char *const words[DETAIL_REASON] = {
        [DETAIL_CPU] = "short of CPUs",
        [DETAIL_MEM] = "short of memory",
        [DETAIL_GRES] = "short of GRES",
        [DETAIL_NODES_DOWN] = "nodes down",
        [DETAIL_FRAGMENTATION] = "scattered room",
        [DETAIL_MAINTENANCE] = "maintenance",
        [DETAIL_CYCLE] = "next pass",
        [DETAIL_DEPTH] = "backfill's depth",
    };
    const struct ruling *ruling = &verdict->ruling;
    if (ruling->cause == CAUSE_LIMIT)
        return detail_name(ruling->detail);
    return ruling->cause != CAUSE_IMPOSSIBLE_REQUEST && words[ruling->detail]
               ? words[ruling->detail]
               : phrase_cause(ruling->cause);
}

static const char *mixture(const struct voice *voice, const struct timeline_row *row)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < row->reason_count; i++) {
        double share = (double)row->reasons[i].seconds / (double)period_seconds(row->period);
        if (i && share < 0.05)
            break;
        g_string_append_printf(text, "%s%.0f%% %s", i ? ", " : "", 100 * share,
                               in_a_word(&row->reasons[i].longest->verdict));
    }
    g_string_append_printf(text, "; %s", phrase_count(voice, row->turns, "change"));
    return passage_keep(voice->passage, text);
}

static const char *row_text(const struct telling *telling, const struct timeline_row *row)
{
    const struct voice *voice = telling->voice;
    const struct spell *spell = row->reasons->longest;
    const struct facts *facts = &spell->verdict.facts;
    if (row->turns)
        return mixture(voice, row);
    return SAY(voice, "%s%s%s%s",
               released_at(telling, row->period.start) ? SAY(voice, "%s; ", release_phrase(telling))
                                                       : "",
               facts->of_component   ? "for another component: "
               : facts->as_submitted ? "as first submitted: "
                                     : "",
               phrase_reason(voice, &spell->verdict), room_phrase(telling, spell));
}

static const char *ending_text(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    if (episode->ending != ENDING_STARTED)
        return episode->ending == ENDING_WAITING ? "still waiting" : "cancelled";
    const struct node_list *list = node_list_of_text(voice->history, telling->job->nodelist);
    return SAY(voice, "started on %s%s",
               phrase_nodes(voice, records_text(voice->history->records, telling->job->nodelist),
                            list ? list->node_count : 0),
               released_at(telling, episode->period.end)
                   ? SAY(voice, ", when %s", release_phrase(telling))
                   : "");
}

void job_timeline_tell(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    const char *format =
        same_local_day(episode->period.start, episode->period.end) ? "%H:%M:%S" : "%b %d %H:%M";
    ARRAY_FOREACH (const struct timeline_row, row, episode->rows) {
        const struct ruling *ruling = &row->reasons->longest->verdict.ruling;
        passage_add(voice->passage,
                    (struct line){LINE_ROW,
                                  "Timeline",
                                  {phrase_date(voice, format, row->period.start),
                                   phrase_duration(voice, period_seconds(row->period))},
                                  row_text(telling, row),
                                  phrase_confidence(row->certain),
                                  cause_name(ruling->cause)});
    }
    passage_add(voice->passage, (struct line){LINE_ROW,
                                              "Timeline",
                                              {phrase_date(voice, format, episode->period.end), ""},
                                              .text = ending_text(telling)});
}
