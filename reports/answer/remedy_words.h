/* A remedy as people would type it. */
#ifndef SWHY_REMEDY_WORDS_H
#define SWHY_REMEDY_WORDS_H

#include "reports/answer/job_story.h"

/* One word, for JSON. */
const char *remedy_kind_name(enum remedy_kind kind);

/* The option or setting: "--mem=463G", "GrpTRES mem=3457G"; for one to drop, that option. */
const char *remedy_change(const struct telling *telling, const struct remedy *remedy);

/* The command that makes the change, or NULL: there is one only if the job still waits, and the
 * remedy was tested in its last second. */
const char *remedy_command(const struct telling *telling, const struct remedy *remedy);

/* "--mem=463G or less would have started it at once." */
const char *remedy_sentence(const struct telling *telling, const struct remedy *remedy);

static inline bool remedy_is_shown(const struct voice *voice, const struct remedy *remedy)
{
    return voice->audience != AUDIENCE_USER || !remedy_is_for_administrator(remedy);
}

#endif
