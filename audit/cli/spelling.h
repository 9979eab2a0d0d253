/* Finds what a mistyped word most likely stands for. */
#ifndef SWHY_SPELLING_H
#define SWHY_SPELLING_H

/* Set `mistyped`, consider each candidate, then read `best`: NULL if none came close. */
struct spelling {
    const char *mistyped;
    const char *best;
    int distance; /* private */
};

void spelling_consider(struct spelling *spelling, const char *candidate);

#endif
