/* An overview in words. */
#ifndef SWHY_AT_STORY_H
#define SWHY_AT_STORY_H

#include "audit/advice/overview.h"
#include "reports/answer/phrases.h"

/* Unless `in_full`, long lists are cut to their first few. */
void at_story_tell(const struct voice *voice, const struct overview *overview, bool in_full);

/* The parts that JSON gives too. */
const char *at_story_summary(const struct voice *voice, const struct overview *overview);
/* One word: "stranded". */
const char *at_story_use(enum node_use use);
/* Why, or for whom; "" if there is nothing to add. */
const char *at_story_use_detail(const struct voice *voice, const struct node_row *row);
/* "GrpTRES mem=3360G on account genomics", "licence solver". */
const char *at_story_limit(const struct voice *voice, const struct rule *rule);

#endif
