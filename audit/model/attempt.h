/* The inputs that were tried, and how it went. */
#ifndef SWHY_ATTEMPT_H
#define SWHY_ATTEMPT_H

#include "audit/model/base.h"

struct attempt {
    const char *kind; /* "history", "slurm.conf", "sdiag" */
    char *name;       /* may be NULL */
    char *failure;    /* NULL if it was read */
};

/* An array of struct attempt, which owns their strings. */
GArray *attempts_create(void);

/* `kind` must last; the other two are copied. */
void attempts_add(GArray *attempts, const char *kind, const char *name, const char *failure);

#endif
