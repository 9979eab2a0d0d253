/* What looks guilty of a wait and is not. */
#ifndef SWHY_BYSTANDERS_H
#define SWHY_BYSTANDERS_H

#include "audit/advice/scene.h"

/* Fills scene.roomy_limits: those that the job would have filled by half or more, yet passed. */
void bystanders_find_limits(struct scene *scene, const struct replay *replay,
                            const struct entry *entry);

/* Fills scene.idle, leaving out the nodes that the verdict itself accounts for. */
void bystanders_find_idle(struct scene *scene, const struct replay *replay, struct entry *entry);

#endif
