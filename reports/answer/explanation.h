/* Puts the cause of a job's wait into words, with the numbers behind it. The texts belong to the
 * voice's passage. */
#ifndef SWHY_EXPLANATION_H
#define SWHY_EXPLANATION_H

#include "reports/answer/job_story.h"

/* "because ...", and the sentences that follow it. */
struct explanation {
    const char *because, *numbers;
};

struct wording {
    const struct telling *telling;
    const struct voice *voice;
    const struct verdict *verdict;
    const struct scene *scene; /* NULL if there is none, or it is about another component */
};

struct explanation explanation_of(const struct wording *wording);

/* The verdict's evidence, as a sentence. */
const char *explanation_evidence(const struct wording *wording);

/* For an impossible request: why it cannot be met. */
const char *explanation_impossible(const struct wording *wording);

#endif
