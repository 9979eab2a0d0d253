#include "reports/answer/json_facts.h"

#include "reports/terminal.h"

json_t *json_of_text(const char *text)
{
    g_autofree char *safe = text ? terminal_safe(text) : NULL;
    return safe ? json_string(safe) : json_null();
}

json_t *json_of_time(const struct voice *voice, int64_t time)
{
    return time && time < UNLIMITED ? json_string(phrase_date(voice, "%Y-%m-%dT%H:%M:%S%:z", time))
                                    : json_null();
}

json_t *json_of_request(const struct voice *voice, const struct request *request)
{
    return json_pack(
        "{si si so si so si so so so}", "nodes", request->min_nodes, "cpus", request->cpus,
        "mem_mb",
        request->memory_form == MEMORY_WHOLE_NODE ? json_null()
                                                  : json_integer(request_memory(request, 0)),
        "gpus", request->gpus, "time_limit_seconds",
        request->time_limit >= UNSET ? json_null()
                                     : json_integer(JSON_NUMBER(request->time_limit) * MINUTE),
        "switches", request->switches, "constraint",
        json_of_text(history_word(voice->history, request->constraint)), "licenses",
        json_of_text(history_word(voice->history, request->licenses)), "text",
        json_of_text(phrase_request(voice, request)));
}

json_t *json_of_resources(const int64_t amounts[RESOURCES])
{
    return json_pack("{sI sI sI}", "cpus", JSON_NUMBER(amounts[RESOURCE_CPU]), "mem_mb",
                     JSON_NUMBER(amounts[RESOURCE_MEM]), "gpus",
                     JSON_NUMBER(amounts[RESOURCE_GPU]));
}

json_t *json_of_nodes(struct node_set nodes)
{
    return json_pack("{si so}", "count", nodes.count, "names",
                     json_of_text(nodes.names ? nodes.names : ""));
}

json_t *json_of_holders(const struct voice *voice, const struct holders *holders)
{
    json_t *largest = json_array();
    for (int i = 0; i < holders->named_count; i++)
        json_array_append_new(
            largest,
            json_pack("{ss sI}", "job_id",
                      phrase_job(voice, history_run(voice->history, holders->named[i].run)->job),
                      "amount", JSON_NUMBER(holders->named[i].amount)));
    return json_pack("{si sI so}", "jobs", holders->count, "amount", JSON_NUMBER(holders->amount),
                     "largest", largest);
}

json_t *json_of_verdict(const struct voice *voice, const struct cohort *cohort,
                        const struct verdict *verdict)
{
    const struct ruling *ruling = &verdict->ruling;
    json_t *object = json_pack("{ss ss ss so ss}", "fits", fits_name(ruling->fits), "cause",
                               cause_name(ruling->cause), "detail", detail_name(ruling->detail),
                               "blocker", json_of_text(phrase_blocker(voice, verdict)),
                               "confidence", phrase_confidence(ruling->certain));
    if (cohort)
        json_object_set_new(object, "evidence",
                            json_of_text(phrase_evidence(voice, cohort, verdict)));
    return object;
}

json_t *json_with_period(const struct voice *voice, json_t *object, struct period period)
{
    json_object_set_new(object, "start", json_of_time(voice, period.start));
    json_object_set_new(object, "end", json_of_time(voice, period.end));
    json_object_set_new(object, "seconds", json_integer(period_seconds(period)));
    return object;
}

void json_print(json_t *value, FILE *stream)
{
    json_dumpf(value, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(value);
}
