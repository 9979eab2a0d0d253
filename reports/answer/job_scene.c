/* The funnel, the blocker, and what only looked guilty. */
#include "audit/infer/phases.h"
#include "audit/infer/reservations.h"
#include "reports/answer/job_story.h"

#include <inttypes.h>

#define TELL(telling, ...) passage_text((telling)->voice->passage, __VA_ARGS__)

static const char *stage_name(const struct telling *telling, enum funnel_stage stage)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    bool if_empty = scene->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST;
    if (stage >= FUNNEL_CPUS && stage <= FUNNEL_GPUS) {
        enum resource resource = (int)stage - FUNNEL_CPUS;
        return SAY(voice, if_empty ? "have %s" : "with %s free",
                   phrase_resource(voice, resource, scene->funnel.each[resource]));
    }
    return stage == FUNNEL_ALLOWED      ? "that it may use"
           : stage == FUNNEL_IN_SERVICE ? "in service"
           : stage == FUNNEL_ROOM       ? "with room"
           : stage == FUNNEL_UNRESERVED ? "not reserved"
                                        : "not kept for jobs ahead";
}

/* A stage is shown where it loses nodes, and so is the last that loses none before those. */
static bool shows_stage(const struct scene *scene, enum funnel_stage stage)
{
    const int *nodes = scene->funnel.nodes;
    enum cause cause = scene->verdict.ruling.cause;
    bool short_of_room = cause == CAUSE_RESOURCES || cause == CAUSE_IMPOSSIBLE_REQUEST;
    if (stage == FUNNEL_IN_SERVICE)
        return cause != CAUSE_IMPOSSIBLE_REQUEST;
    if (stage >= FUNNEL_CPUS && stage <= FUNNEL_GPUS)
        return short_of_room && (stage == FUNNEL_CPUS || nodes[stage] < nodes[stage - 1]);
    if (stage == FUNNEL_ROOM && !short_of_room)
        return true;
    return nodes[stage] < nodes[stage - 1] && (stage <= FUNNEL_ROOM || !short_of_room);
}

static void tell_funnel(const struct telling *telling)
{
    const struct scene *scene = &telling->episode->scene;
    const struct verdict *verdict = &scene->verdict;
    const struct request *request = telling->request;
    const int *nodes = scene->funnel.nodes;
    GString *text = g_string_new(NULL);
    int left = nodes[FUNNEL_PARTITION];
    g_string_printf(text, "%d in %s", left, telling->partition);
    for (enum funnel_stage stage = FUNNEL_ALLOWED; stage < FUNNEL_STAGES && left; stage++) {
        if (shows_stage(scene, stage) &&
            (stage != FUNNEL_NOT_KEPT || verdict->ruling.cause != CAUSE_TOPOLOGY))
            g_string_append_printf(text, " > %d %s", left = nodes[stage],
                                   stage_name(telling, stage));
    }
    if (verdict->ruling.cause == CAUSE_TOPOLOGY)
        g_string_append_printf(text, " > at most %" PRId64 " together", verdict->facts.in_use);
    if (verdict->ruling.cause == CAUSE_IMPOSSIBLE_REQUEST && !left)
        g_string_append(text, ", even when empty");
    if (left && request_is_flexible(request) && scene->funnel.cpus < request->cpus)
        g_string_append_printf(text, ", with room for %" PRId64 " of its %d CPUs",
                               scene->funnel.cpus, request->cpus);
    else if (request->min_nodes > 1)
        g_string_append_printf(text, "; %d needed", request->min_nodes);
    TELL(telling, "Nodes", "%s", passage_keep(telling->voice->passage, text));
    if (scene->other_partitions)
        TELL(telling, "Nodes", "In its other partition%s it got no further.",
             scene->other_partitions > 1 ? "s" : "");
}

static const char *holder_note(const struct telling *telling, const struct run *run, bool memory)
{
    const struct voice *voice = telling->voice;
    const struct history *history = voice->history;
    const struct request *request = history_request(history, history->request_of[run->job]);
    bool own = records_job(history->records, run->job)->user == telling->job->user;
    const char *each = phrase_memory(voice, request->memory);
    const char *form = "";
    if (memory && request->memory_form == MEMORY_PER_CPU && request->cpus > 1)
        form =
            SAY(voice, "%s per CPU x %d CPUs; squeue shows only the %s", each, request->cpus, each);
    else if (memory && request->memory_form == MEMORY_PER_NODE && request->min_nodes > 1)
        form = SAY(voice, "%s per node x %d nodes", each, request->min_nodes);
    else if (memory && request->no_memory_size)
        form = "set no --mem";
    return SAY(voice, "%s%s%s", own ? "your own job" : "", own && *form ? "; " : "", form);
}

static void tell_holders(const struct telling *telling, const struct holders *holders,
                         const struct rule *unit)
{
    const struct voice *voice = telling->voice;
    bool counts_jobs = holders->named->amount == 1 && !unit->tres_id;
    int64_t rest = holders->amount;
    if (counts_jobs) {
        passage_add(voice->passage,
                    (struct line){LINE_ITEM, "Blocker", .text = phrase_holders(voice, holders)});
        return;
    }
    for (int i = 0; i < holders->named_count; i++) {
        const struct run *run = history_run(voice->history, holders->named[i].run);
        rest -= holders->named[i].amount;
        passage_add(voice->passage,
                    (struct line){LINE_ITEM,
                                  "Blocker",
                                  {SAY(voice, "job %s", phrase_job(voice, run->job)),
                                   phrase_amount(voice, unit, holders->named[i].amount)},
                                  .text = holder_note(telling, run, unit->tres_id == TRES_MEM)});
    }
    if (holders->count > holders->named_count)
        passage_add(
            voice->passage,
            (struct line){LINE_ITEM, "Blocker",
                          .cells = {SAY(voice, "%d more", holders->count - holders->named_count),
                                    phrase_amount(voice, unit, rest)}});
}

static void tell_limit(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    const struct rule *rule = &scene->limit.check.rule;
    bool held =
        scene->limit_holders.count && scene->verdict.ruling.cause != CAUSE_IMPOSSIBLE_REQUEST;
    const char *what = rule->owner != NONE ? SAY(voice, "%s on %s", phrase_limit(voice, rule),
                                                 phrase_owner(voice, rule->owner))
                       : scene->verdict.ruling.cause == CAUSE_LICENSE
                           ? SAY(voice, "%s for %s outside reservations",
                                 phrase_count(voice, MAX(0, rule->cap), "licence"),
                                 phrase_blocker(voice, &scene->verdict))
                           : SAY(voice, "The array's throttle of %" PRId64, rule->cap);
    TELL(telling, "Blocker", "%s%s", what, held ? ", held by:" : "");
    if (held)
        tell_holders(telling, &scene->limit_holders, rule);
}

static void tell_crowd(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct crowd *crowd = &telling->episode->scene.crowd;
    if (crowd->down.count)
        TELL(telling, "Blocker", "%s %s out of service.",
             phrase_nodes(voice, crowd->down.names, crowd->down.count),
             was_or_were(crowd->down.count));
    if (!crowd->holders.count)
        return;
    bool few = crowd->holders.count == crowd->holders.named_count;
    TELL(telling, "Blocker", "%s on %s held %" PRId64 " of %" PRId64 " CPUs%s and %s of %s.%s",
         few ? phrase_opening(voice, phrase_holders(voice, &crowd->holders))
             : phrase_count(voice, crowd->holders.count, "job"),
         phrase_nodes(voice, crowd->busy.names, crowd->busy.count), crowd->held[RESOURCE_CPU],
         crowd->size[RESOURCE_CPU],
         telling->request->gpus ? SAY(voice, ", %" PRId64 " of %" PRId64 " GPUs",
                                      crowd->held[RESOURCE_GPU], crowd->size[RESOURCE_GPU])
                                : "",
         phrase_memory(voice, crowd->held[RESOURCE_MEM]),
         phrase_memory(voice, crowd->size[RESOURCE_MEM]),
         few ? ""
             : SAY(voice, " Most %s:",
                   crowd->scarce == RESOURCE_CPU   ? "CPUs"
                   : crowd->scarce == RESOURCE_MEM ? "memory"
                                                   : "GPUs"));
    if (!few)
        tell_holders(
            telling, &crowd->holders,
            &(struct rule){.tres_id = crowd->scarce == RESOURCE_MEM ? TRES_MEM : TRES_CPU});
}

static const char *awaited_phrase(const struct voice *voice, const struct rival *rival)
{
    if (rival->awaited == NONE)
        return "";
    const struct run *run = history_run(voice->history, (uint32_t)rival->awaited);
    return SAY(voice, ", when job %s on %s would reach its limit of %s",
               phrase_job(voice, run->job), history_node_name(voice->history, rival->awaited_node),
               phrase_length(voice, (run->due - run->start) / MINUTE));
}

static void tell_rival(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    const struct rival *rival = &scene->rival;
    const char *name = phrase_job(voice, rival->job);
    const char *kept =
        rival->kept.count ? phrase_nodes(voice, rival->kept.names, rival->kept.count) : "its nodes";
    const char *needs = SAY(
        voice, "Job %s needed %s%s.", name,
        rival->node_count > 1 && rival->node_count == scene->funnel.nodes[FUNNEL_PARTITION] ? "all "
                                                                                            : "",
        phrase_count(voice, rival->node_count, "node"));
    if (!rival->start)
        TELL(telling, "Blocker", "Job %s was first in the queue, and was waiting for nodes.", name);
    else if (rival->start <= scene->time)
        TELL(telling, "Blocker", "%s It was due to start on %s at any moment.", needs, kept);
    else
        TELL(telling, "Blocker",
             "%s It could start by %s%s, so %s %s open only to jobs of under %s.", needs,
             phrase_date(voice,
                         same_local_day(rival->start, voice->today) ? "%H:%M" : "%b %-d %H:%M",
                         rival->start),
             awaited_phrase(voice, rival), kept, was_or_were(rival->kept.count),
             phrase_length(voice, (rival->start - scene->time + MINUTE - 1) / MINUTE));
}

static void tell_units(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    for (const struct unit_view *unit = scene->units; unit < scene->units + scene->unit_count;
         unit++) {
        const char *taken =
            unit->taken.count ? phrase_nodes(voice, unit->taken.names, unit->taken.count) : "";
        passage_add(
            voice->passage,
            (struct line){
                LINE_ROW,
                "Blocker",
                {unit->name, SAY(voice, "%d of %d free", unit->free, unit->nodes)},
                .text = unit->holders.count
                            ? SAY(voice, "%s on %s", phrase_holders(voice, &unit->holders), taken)
                        : *taken ? SAY(voice, "%s not available", taken)
                                 : ""});
    }
    if (scene->units_in_all > scene->unit_count)
        TELL(telling, "Blocker", "%d more had no more free than these.",
             scene->units_in_all - scene->unit_count);
}

static void tell_reservation(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    const struct reservation *reservation = history_reservation(voice->history, scene->reservation);
    TELL(telling, "Blocker", "%s, on %s from %s to %s.",
         phrase_opening(voice, phrase_reservation(voice, &scene->verdict)),
         phrase_nodes(voice, records_text(voice->history->records, reservation->record->nodelist),
                      reservation->nodes ? reservation->nodes->node_count : 0),
         phrase_time(voice, reservation->period.start),
         phrase_time(voice, reservation->period.end));
}

static void tell_blocker(const struct telling *telling)
{
    const struct scene *scene = &telling->episode->scene;
    enum cause cause = scene->verdict.ruling.cause;
    if (scene->has_limit)
        tell_limit(telling);
    else if (scene->rival.known)
        tell_rival(telling);
    else if (scene->reservation != NONE)
        tell_reservation(telling);
    else if (scene->unit_count)
        tell_units(telling);
    else if (scene->has_nodes && (cause == CAUSE_RESOURCES || cause == CAUSE_TOPOLOGY))
        tell_crowd(telling);
}

static void tell_idle(const struct telling *telling, const struct idle_view *idle)
{
    const struct voice *voice = telling->voice;
    bool one = idle->nodes.count == 1;
    const char *why = NULL;
    if (idle->reason == IDLE_OTHER_PARTITION)
        why = SAY(voice, ", but %s to partition %s", one ? "it belongs" : "they belong",
                  history_partition_name(voice->history, (int)idle->subject));
    else if (idle->reason == IDLE_KEPT)
        why =
            SAY(voice, " because %s kept for job %s, which needed %s", one ? "it was" : "they were",
                phrase_job(voice, idle->subject), phrase_count(voice, idle->rival_nodes, "node"));
    else
        why = idle->reason == IDLE_RESERVED    ? ", but reserved"
              : idle->reason == IDLE_TOO_SMALL ? ", but too small for this job, or without its GRES"
                                               : ", but ruled out by its --constraint or node list";
    passage_add(voice->passage,
                (struct line){LINE_TEXT, "Not this",
                              .text = SAY(voice, "%s %s idle%s.",
                                          phrase_nodes(voice, idle->nodes.names, idle->nodes.count),
                                          was_or_were(idle->nodes.count), why),
                              .mark = idle->reason == IDLE_KEPT ? phrase_confidence(false) : NULL});
}

/* The views from `first` on, which are all of other partitions. */
static void tell_idle_elsewhere(const struct telling *telling, int first)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    GString *list = g_string_new(NULL);
    for (const struct idle_view *idle = scene->idle + first; idle < scene->idle + scene->idle_count;
         idle++)
        g_string_append_printf(list, "%s%s in %s", list->len ? ", " : "",
                               phrase_nodes(voice, idle->nodes.names, idle->nodes.count),
                               history_partition_name(voice->history, (int)idle->subject));
    TELL(telling, "Not this", "Idle nodes of other partitions: %s.",
         passage_keep(voice->passage, list));
}

static void tell_bystanders(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct scene *scene = &telling->episode->scene;
    for (int i = 0; i < scene->roomy_limit_count; i++) {
        const struct limit_view *limit = &scene->roomy_limits[i];
        const struct rule *rule = &limit->check.rule;
        TELL(telling, "Not this",
             "The %s limit of %s: %s of %s were in use, and this job needs %s.",
             phrase_measure(voice, rule->field, rule->tres_id), phrase_owner(voice, rule->owner),
             phrase_amount(voice, rule, limit->in_use), phrase_amount(voice, rule, rule->cap),
             phrase_amount(voice, rule, limit->check.want));
    }
    for (int i = 0; i < scene->idle_count; i++) {
        if (scene->idle[i].reason == IDLE_OTHER_PARTITION && i + 1 < scene->idle_count) {
            tell_idle_elsewhere(telling, i);
            break;
        }
        tell_idle(telling, &scene->idle[i]);
    }
}

static const char *queue_order(const struct telling *telling, const struct rival *rival)
{
    const struct voice *voice = telling->voice;
    const char *name = phrase_job(voice, rival->job);
    if (rival->outranks)
        return SAY(voice, "Job %s came first by its partition's tier, its QOS or its reservation.",
                   name);
    if (rival->priority == rival->own_priority)
        return SAY(voice, "Both jobs had priority %u; job %s was submitted first.", rival->priority,
                   name);
    return SAY(voice, "Job %s had priority about %u, and this one about %u.", name, rival->priority,
               rival->own_priority);
}

static const char *doubt(const struct telling *telling)
{
    const struct episode *episode = telling->episode;
    const struct verdict *verdict = &episode->scene.verdict;
    const struct history *history = telling->voice->history;
    const struct site *site = history_site_at(history, episode->scene.time);
    if (episode->scene.rival.known)
        return SAY(telling->voice, "Slurm does not store its plan. %s",
                   queue_order(telling, &episode->scene.rival));
    if (verdict->ruling.traced)
        return "Only the last reason that Slurm stored, or a gap in its records, shows this.";
    if (verdict->ruling.cause >= CAUSE_PRIORITY_RESERVATION)
        return verdict->ruling.fits == FITS_UNKNOWN
                   ? "Give --slurm-conf, --scontrol or --snapshots to learn what was free."
                   : "Slurm does not store what its scheduler did, or when.";
    if (episode->advice_withheld)
        return "Too many real starts in this partition contradict its description.";
    if (episode->scene.time < site->sure.start || episode->scene.time >= site->sure.end)
        return "The records do not show which nodes were in service then.";
    if (telling->cohort->throttle_unknown)
        return "The array seems to have had a throttle that the records lack.";
    if (telling->cohort->sighted &&
        phase_at(history, telling->cohort, episode->scene.time).estimated)
        return "Snapshots date a hold, a release or an edit only to between two of them.";
    if (telling->cohort->edited_by)
        return "The job was edited, and Slurm does not store when.";
    if (verdict->ruling.cause == CAUSE_RESERVATION)
        return "Slurm does not store when a reservation was made, or which cores it holds.";
    if (verdict->ruling.cause == CAUSE_LIMIT)
        return "The limit's past value or use, or how jobs lay on their nodes, is an estimate.";
    return "How jobs lay on their nodes, or what exactly this one asked for, is an estimate.";
}

static const char *as_of(const struct telling *telling)
{
    const struct episode *episode = telling->episode;
    int64_t time = episode->scene.time;
    if (episode_is_last_moment(episode, time))
        return SAY(telling->voice, "%s, the latest on record",
                   phrase_time(telling->voice, time + 1));
    return SAY(telling->voice, "%s, when the longest spell of that reason began",
               phrase_time(telling->voice, time));
}

void job_scene_tell(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    const struct scene *scene = &episode->scene;
    const struct ruling *ruling = &scene->verdict.ruling;
    guint first = voice->passage->lines->len;
    if (scene->has_nodes && ruling->detail != DETAIL_CYCLE &&
        (ruling->cause != CAUSE_IMPOSSIBLE_REQUEST ||
         (ruling->detail <= DETAIL_FEATURES && !scene->verdict.facts.by_setting)))
        tell_funnel(telling);
    tell_blocker(telling);
    if (episode->has_second)
        passage_add(
            voice->passage,
            (struct line){LINE_TEXT, "Also",
                          .text = SAY(voice, "Without that it would still have waited: %s.",
                                      phrase_evidence(voice, telling->cohort, &episode->second)),
                          .mark = phrase_confidence(episode->second.ruling.certain)});
    tell_bystanders(telling);
    if (voice->passage->lines->len > first && scene->time > episode->period.start + CLOCK_SLACK) {
        struct line when = {LINE_TEXT, "As of", .text = as_of(telling)};
        g_array_insert_val(voice->passage->lines, first, when);
    }
    if (!episode->main->certain && ruling->detail != DETAIL_CYCLE)
        TELL(telling, "Inferred", "%s", doubt(telling));
}
