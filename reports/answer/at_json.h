/* An overview as JSON; docs/post-mortems.md lists the fields. */
#ifndef SWHY_AT_JSON_H
#define SWHY_AT_JSON_H

#include "audit/advice/overview.h"
#include "reports/answer/json_facts.h"

json_t *at_json(const struct voice *voice, const struct overview *overview);

#endif
