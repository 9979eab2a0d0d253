/* A post-mortem as JSON; docs/post-mortems.md lists the fields. */
#ifndef SWHY_JOB_JSON_H
#define SWHY_JOB_JSON_H

#include "audit/advice/post_mortem.h"
#include "reports/answer/json_facts.h"

json_t *job_json(struct voice *voice, const struct post_mortem *post_mortem);

#endif
