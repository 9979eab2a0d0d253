#include "reports/answer/job_json.h"

#include "audit/infer/reservations.h"
#include "reports/answer/remedy_words.h"

static json_t *seconds_by_cause(const int64_t seconds[CAUSES])
{
    json_t *object = json_object();
    for (int cause = 0; cause < CAUSES; cause++)
        json_object_set_new(object, cause_name(cause), json_integer(seconds[cause]));
    return object;
}

static json_t *intervals(const struct telling *telling)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct spell, spell, telling->episode->spells)
        json_array_append_new(
            list,
            json_with_period(telling->voice,
                             json_of_verdict(telling->voice, telling->cohort, &spell->verdict),
                             spell->period));
    return list;
}

static json_t *funnel(const struct funnel *counts)
{
    static const char *const names[FUNNEL_STAGES] = {"in_partition", "allowed",     "in_service",
                                                     "with_cpus",    "with_memory", "with_gpus",
                                                     "with_room",    "unreserved",  "not_kept"};
    json_t *object = json_object();
    for (int stage = 0; stage < FUNNEL_STAGES; stage++)
        json_object_set_new(object, names[stage], json_integer(counts->nodes[stage]));
    return object;
}

static json_t *limit(const struct voice *voice, const struct limit_view *view)
{
    const struct rule *rule = &view->check.rule;
    return json_pack("{so so sI sI sI}", "limit",
                     json_of_text(rule->owner == NONE ? NULL : phrase_limit(voice, rule)), "set_on",
                     json_of_text(rule->owner == NONE ? NULL : phrase_owner(voice, rule->owner)),
                     "cap", JSON_NUMBER(rule->cap), "in_use", JSON_NUMBER(view->in_use), "needs",
                     JSON_NUMBER(view->check.want));
}

static json_t *rival(const struct voice *voice, const struct rival *ahead)
{
    const struct run *awaited =
        ahead->awaited == NONE ? NULL : history_run(voice->history, (uint32_t)ahead->awaited);
    return json_pack(
        "{ss si so so so sI sI}", "job_id", phrase_job(voice, ahead->job), "needs_nodes",
        ahead->node_count, "planned_start", json_of_time(voice, ahead->start), "kept",
        json_of_nodes(ahead->kept), "waits_for_job",
        json_of_text(awaited ? phrase_job(voice, awaited->job) : NULL), "priority",
        JSON_NUMBER(ahead->priority), "own_priority", JSON_NUMBER(ahead->own_priority));
}

static json_t *units(const struct voice *voice, const struct scene *scene)
{
    json_t *list = json_array();
    for (const struct unit_view *unit = scene->units; unit < scene->units + scene->unit_count;
         unit++)
        json_array_append_new(list, json_pack("{so si si so so}", "name", json_of_text(unit->name),
                                              "nodes", unit->nodes, "free", unit->free, "taken",
                                              json_of_nodes(unit->taken), "holders",
                                              json_of_holders(voice, &unit->holders)));
    return list;
}

static json_t *blocker(const struct voice *voice, const struct scene *scene)
{
    const struct crowd *crowd = &scene->crowd;
    json_t *object = scene->has_limit ? limit(voice, &scene->limit) : json_object();
    if (scene->has_limit)
        json_object_set_new(object, "holders", json_of_holders(voice, &scene->limit_holders));
    if (scene->rival.known)
        json_object_set_new(object, "kept_for", rival(voice, &scene->rival));
    if (scene->unit_count)
        json_object_set_new(object, "switches", units(voice, scene));
    if (scene->reservation != NONE)
        json_object_set_new(
            object, "reservation",
            json_with_period(voice, json_object(),
                             history_reservation(voice->history, scene->reservation)->period));
    if (scene->has_nodes && scene->verdict.ruling.cause == CAUSE_RESOURCES) {
        json_object_set_new(object, "size", json_of_resources(crowd->size));
        json_object_set_new(object, "held", json_of_resources(crowd->held));
        json_object_set_new(object, "busy", json_of_nodes(crowd->busy));
        json_object_set_new(object, "down", json_of_nodes(crowd->down));
        json_object_set_new(object, "holders", json_of_holders(voice, &crowd->holders));
    }
    return object;
}

static json_t *bystanders(const struct voice *voice, const struct scene *scene)
{
    static const char *const reasons[] = {"other_partition", "not_allowed", "too_small", "reserved",
                                          "kept"};
    json_t *limits = json_array();
    json_t *idle = json_array();
    for (int i = 0; i < scene->roomy_limit_count; i++)
        json_array_append_new(limits, limit(voice, &scene->roomy_limits[i]));
    for (const struct idle_view *view = scene->idle; view < scene->idle + scene->idle_count;
         view++) {
        const char *subject = view->reason == IDLE_KEPT ? phrase_job(voice, view->subject)
                              : view->reason == IDLE_OTHER_PARTITION
                                  ? history_partition_name(voice->history, (int)view->subject)
                                  : NULL;
        json_array_append_new(idle,
                              json_pack("{so ss so}", "nodes", json_of_nodes(view->nodes), "reason",
                                        reasons[view->reason], "subject", json_of_text(subject)));
    }
    return json_pack("{so so}", "limits", limits, "idle_nodes", idle);
}

static json_t *scene(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    const struct scene *seen = &episode->scene;
    return json_pack("{so so so so so so}", "time", json_of_time(voice, seen->time), "verdict",
                     json_of_verdict(voice, telling->cohort, &seen->verdict), "funnel",
                     seen->has_nodes ? funnel(&seen->funnel) : json_null(), "blocker",
                     blocker(voice, seen), "second_blocker",
                     episode->has_second ? json_of_verdict(voice, telling->cohort, &episode->second)
                                         : json_null(),
                     "not_this", bystanders(voice, seen));
}

static json_t *advice(const struct telling *telling)
{
    const struct voice *voice = telling->voice;
    json_t *list = json_array();
    ARRAY_FOREACH (const struct remedy, remedy, telling->episode->remedies)
        if (remedy_is_shown(voice, remedy))
            json_array_append_new(
                list, json_pack("{ss ss so ss sI so sb sb so so so}", "kind",
                                remedy_kind_name(remedy->kind), "for",
                                remedy_is_for_administrator(remedy) ? "administrator" : "user",
                                "change", json_of_text(remedy_change(telling, remedy)), "job_id",
                                phrase_job(voice, remedy->first_in_line), "jobs_ahead_under_limit",
                                JSON_NUMBER(remedy->stopped_ahead), "tested_at",
                                json_of_time(voice, remedy->time), "starts", remedy->outcome.starts,
                                "by_backfill", remedy->outcome.by_backfill, "latest_start",
                                json_of_time(voice, remedy->latest_start), "command",
                                json_of_text(remedy_command(telling, remedy)), "text",
                                json_of_text(remedy_sentence(telling, remedy))));
    return list;
}

static json_t *main_reason(const struct telling *telling)
{
    const struct reason_share *main = telling->episode->main;
    if (!main)
        return json_null();
    struct verdict verdict =
        telling->episode->has_scene ? telling->episode->scene.verdict : main->longest->verdict;
    verdict.ruling.certain = main->certain;
    json_t *object = json_of_verdict(telling->voice, telling->cohort, &verdict);
    json_object_set_new(object, "seconds", json_integer(main->seconds));
    return object;
}

static json_t *episode_json(const struct telling *telling)
{
    static const char *const endings[] = {"started", "cancelled", "waiting"};
    const struct voice *voice = telling->voice;
    const struct history *history = voice->history;
    const struct episode *episode = telling->episode;
    const struct job_record *job = telling->job;
    bool started = episode->ending == ENDING_STARTED;
    return json_pack(
        "{so so so so so so so so so ss sI so so so so so so sb}", "job_id",
        json_of_text(telling->name), "user",
        json_of_text(records_text(history->records, job->user)), "account",
        json_of_text(records_text(history->records, job->account)), "partition",
        json_of_text(records_text(history->records, job->partition)), "request",
        json_of_request(voice, history_request(history, history->request_of[episode->job])),
        "submit", json_of_time(voice, job->submit), "eligible",
        json_of_time(voice, telling->cohort ? telling->cohort->eligible : job->eligible), "start",
        json_of_time(voice, started ? job->start : 0), "nodes",
        json_of_text(started ? records_text(history->records, job->nodelist) : NULL), "state",
        endings[episode->ending], "wait_seconds", JSON_NUMBER(episode->waited), "seconds",
        seconds_by_cause(episode->seconds), "verdict", json_of_text(job_verdict(telling)),
        "main_reason", main_reason(telling), "intervals", intervals(telling), "scene",
        episode->has_scene ? scene(telling) : json_null(), "advice", advice(telling),
        "advice_withheld", episode->advice_withheld);
}

static json_t *array_json(const struct array_summary *array)
{
    return json_pack("{sI sI sI sI sI sI sI so}", "tasks", JSON_NUMBER(array->tasks), "started",
                     JSON_NUMBER(array->by_ending[ENDING_STARTED]), "cancelled",
                     JSON_NUMBER(array->by_ending[ENDING_CANCELLED]), "waiting",
                     JSON_NUMBER(array->by_ending[ENDING_WAITING]), "shortest_wait",
                     JSON_NUMBER(array->shortest), "median_wait", JSON_NUMBER(array->median),
                     "longest_wait", JSON_NUMBER(array->longest), "seconds",
                     seconds_by_cause(array->seconds));
}

json_t *job_json(struct voice *voice, const struct post_mortem *post_mortem)
{
    g_autofree char *id = job_id_text(&post_mortem->id);
    json_t *episodes = json_array();
    json_t *others = json_array();
    ARRAY_FOREACH (const struct episode, episode, post_mortem->episodes) {
        struct telling telling = telling_of(voice, post_mortem, episode);
        json_array_append_new(episodes, episode_json(&telling));
    }
    ARRAY_FOREACH (const struct period, other, post_mortem->other_uses)
        json_array_append_new(others, json_of_time(voice, other->start));
    return json_pack("{ss so so so}", "id", id, "array",
                     post_mortem->is_array ? array_json(&post_mortem->array) : json_null(),
                     "attempts", episodes, "same_id_submitted", others);
}
