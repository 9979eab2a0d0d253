#include "reports/answer/at_json.h"

#include "reports/answer/at_story.h"

static json_t *capacity(const struct overview *overview)
{
    json_t *object = json_object();
    for (int c = 0; c < CLASSES; c++) {
        int64_t amounts[RESOURCES];
        for (int r = 0; r < RESOURCES; r++)
            amounts[r] = overview->capacity[r][c];
        if (amounts[RESOURCE_CPU] || amounts[RESOURCE_MEM] || amounts[RESOURCE_GPU])
            json_object_set_new(object, capacity_class_name(c), json_of_resources(amounts));
    }
    return object;
}

static json_t *nodes(const struct voice *voice, const struct overview *overview)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct node_row, row, overview->nodes)
        json_array_append_new(
            list,
            json_pack("{so ss so si so so so}", "node_group",
                      json_of_text(
                          ARRAY_DATA(voice->history->groups, struct node_group)[row->group].name),
                      "state", at_story_use(row->use), "nodes", json_of_nodes(row->nodes), "empty",
                      row->empty, "free", json_of_resources(row->free), "kept_for",
                      json_of_text(row->use == USE_KEPT ? phrase_job(voice, row->kept_for) : NULL),
                      "detail", json_of_text(at_story_use_detail(voice, row))));
    return list;
}

static json_t *limits(const struct voice *voice, const struct overview *overview)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct tight_limit, limit, overview->limits)
        json_array_append_new(list, json_pack("{so sI sI sI}", "limit",
                                              json_of_text(at_story_limit(voice, &limit->rule)),
                                              "cap", JSON_NUMBER(limit->rule.cap), "in_use",
                                              JSON_NUMBER(limit->in_use), "jobs_stopped",
                                              JSON_NUMBER(limit->stopped)));
    return list;
}

static json_t *job(const struct voice *voice, uint32_t number)
{
    const struct history *history = voice->history;
    const struct job_record *row = records_job(history->records, number);
    g_autoptr(GString) name = g_string_new(NULL);
    history_job_name(history, number, name);
    return json_pack("{so so so so so}", "job_id", json_of_text(name->str), "user",
                     json_of_text(records_text(history->records, row->user)), "account",
                     json_of_text(records_text(history->records, row->account)), "partition",
                     json_of_text(records_text(history->records, row->partition)), "request",
                     json_of_request(voice, history_request(history, history->request_of[number])));
}

static json_t *running(const struct voice *voice, const struct overview *overview)
{
    const struct records *records = voice->history->records;
    json_t *list = json_array();
    ARRAY_FOREACH (const uint32_t, number, overview->running) {
        const struct run *run = history_run(voice->history, *number);
        json_t *object = job(voice, run->job);
        json_object_set_new(object, "start", json_of_time(voice, run->start));
        json_object_set_new(
            object, "nodes",
            json_of_text(records_text(records, records_job(records, run->job)->nodelist)));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *queue(const struct voice *voice, const struct overview *overview)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct queued, queued, overview->queue) {
        const struct cohort *cohort = history_cohort(voice->history, queued->cohort);
        json_t *object = job(voice, queued->job);
        json_t *verdict = json_of_verdict(voice, cohort, &queued->verdict);
        json_object_set_new(object, "tasks", json_integer(queued->tasks));
        json_object_set_new(object, "place",
                            queued->place ? json_integer(queued->place) : json_null());
        json_object_set_new(object, "priority",
                            queued->place ? json_integer(queued->priority) : json_null());
        json_object_set_new(object, "eligible", json_of_time(voice, cohort->eligible));
        json_object_update(object, verdict);
        json_decref(verdict);
        json_array_append_new(list, object);
    }
    return list;
}

json_t *at_json(const struct voice *voice, const struct overview *overview)
{
    const struct records *records = voice->history->records;
    return json_pack("{si so so so so so so so so}", "format", ANSWER_FORMAT, "cluster",
                     json_of_text(records_text(records, records->cluster_name)), "time",
                     json_of_time(voice, overview->time), "summary",
                     json_of_text(at_story_summary(voice, overview)), "capacity",
                     capacity(overview), "nodes", nodes(voice, overview), "limits",
                     limits(voice, overview), "running", running(voice, overview), "queue",
                     queue(voice, overview));
}
