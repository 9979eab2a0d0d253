/* Where no default is set, a job that gives no memory size takes a whole node's. */
#ifndef SWHY_DEFAULT_MEMORY_H
#define SWHY_DEFAULT_MEMORY_H

#include "audit/advice/remedy.h"

/* Tries a fair share per CPU for such jobs: first the owner's, then everyone's. Appends what helps
 * to `remedies`. This shrinks the replay's running jobs, so it must be the replay's last use. */
void default_memory_find(const struct subject *subject, GArray *remedies);

#endif
