/* A post-mortem in words. */
#ifndef SWHY_JOB_STORY_H
#define SWHY_JOB_STORY_H

#include "audit/advice/post_mortem.h"
#include "reports/answer/phrases.h"

/* What the parts of one attempt's story are told from. */
struct telling {
    struct voice *voice;
    const struct episode *episode;
    const struct job_record *job;
    const struct cohort *cohort; /* NULL if it did not wait */
    const struct request *request;
    const char *name;
    const char *partition; /* that the verdict is about */
};

/* Also sets the voice's day. */
struct telling telling_of(struct voice *voice, const struct post_mortem *post_mortem,
                          const struct episode *episode);

/* Adds the whole answer to the voice's passage. */
void job_story_tell(struct voice *voice, const struct post_mortem *post_mortem);

/* The parts, each in a file of its name. */
const char *job_verdict(const struct telling *telling);
void job_timeline_tell(const struct telling *telling);
void job_scene_tell(const struct telling *telling);
void job_advice_tell(const struct telling *telling);

#endif
