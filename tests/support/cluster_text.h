/* A cluster as text, one thing to a line, so that tests can compare and search descriptions. */
#ifndef SWHY_TESTS_CLUSTER_TEXT_H
#define SWHY_TESTS_CLUSTER_TEXT_H

#include "audit/model/cluster.h"

/* Everything but the source and the notes. The caller frees it. */
char *cluster_text(const struct cluster *cluster);

/* Fails, showing the text, unless the line that starts with `start` holds `words`. */
void assert_cluster_says(const struct cluster *cluster, const char *start, const char *words);

#endif
