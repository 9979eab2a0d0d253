/* What the JSON of both answers has in common. Results are new references. */
#ifndef SWHY_JSON_FACTS_H
#define SWHY_JSON_FACTS_H

#include "audit/advice/scene.h"
#include "reports/answer/phrases.h"

#include <jansson.h>

enum { ANSWER_FORMAT = 1 };

/* Bytes that are not UTF-8, and control characters, are spelled out. NULL gives null. */
json_t *json_of_text(const char *text);
json_t *json_of_time(const struct voice *voice, int64_t time);
json_t *json_of_request(const struct voice *voice, const struct request *request);
json_t *json_of_resources(const int64_t amounts[RESOURCES]);
json_t *json_of_nodes(struct node_set nodes);
json_t *json_of_holders(const struct voice *voice, const struct holders *holders);
/* fits, cause, detail, blocker and confidence as in intervals.csv, and with a cohort, evidence. */
json_t *json_of_verdict(const struct voice *voice, const struct cohort *cohort,
                        const struct verdict *verdict);
/* Sets start, end and seconds, and returns `object`. */
json_t *json_with_period(const struct voice *voice, json_t *object, struct period period);

/* Prints it on lines of its own, and drops the reference. */
void json_print(json_t *value, FILE *stream);

#define JSON_NUMBER(value) ((json_int_t)(value))

#endif
