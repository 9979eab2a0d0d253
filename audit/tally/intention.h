/* Limits, licences and partitions that are meant to make jobs wait, and so call for no action. */
#ifndef SWHY_INTENTION_H
#define SWHY_INTENTION_H

#include "audit/model/base.h"

#define INTENTION_FORMS                                                                            \
    "account=NAME, user=NAME or qos=NAME, which a limit such as GrpTRES may follow; or "           \
    "partition=NAME or license=NAME"

struct intention {
    char *kind; /* "account", "user", "qos", "partition" or "license" */
    char *name;
    char *limit; /* sacctmgr's name or Slurm's reason; NULL for all of the owner's */
};

/* An empty list of struct intention, which frees its items. */
GArray *intentions_create(void);

/* Adds "qos=long" or "account=genomics GrpTRES". False if it is malformed. */
bool intentions_add(GArray *intentions, const char *text);

/* `reason` is Slurm's for a limit, else 0. `intentions` may be NULL. */
bool intentions_cover(const GArray *intentions, const char *kind, const char *name,
                      unsigned reason);

#endif
