/* What a capacity review may ask about. Each function alters a workload of the caller's own. */
#ifndef SWHY_CHANGE_H
#define SWHY_CHANGE_H

#include "audit/simulate/workload.h"

enum { MOST_ADDED_NODES = 100000 };

/* A new cluster with `count` more nodes like the one named, in its partitions and on its switch or
 * in blocks like its own. It borrows from `cluster`. NULL if there is no such node. */
struct cluster *change_add_nodes(const struct cluster *cluster, const char *like, int count,
                                 GError **error);

/* Moves the workload to another cluster: nodes join or leave for the whole window, and jobs that
 * took the default memory or time limit take the new one. */
void change_cluster(struct workload *workload, const struct cluster *from,
                    const struct cluster *to);

/* Sets limits for the whole window, from text such as "account=genomics GrpTRES=mem=4T". As with
 * sacctmgr, a TRES that is not named keeps its limit, and -1 clears one. */
bool change_limits(struct workload *workload, const char *text, GError **error);

/* Each job that has yet to start asks for `factor` times its run time, in whole minutes, and for
 * no more than its partition's MaxTime. */
void change_time_limits(struct workload *workload, const struct cluster *cluster, double factor);

#endif
