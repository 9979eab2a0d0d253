/* A period's figures for the textfile collector of Prometheus's node exporter. */
#ifndef SWHY_PROMETHEUS_H
#define SWHY_PROMETHEUS_H

#include "audit/tally/recap.h"

/* The file's content, which names no user or account. The caller frees it. */
GString *prometheus_format(const struct recap *recap, guint alerts);

#endif
