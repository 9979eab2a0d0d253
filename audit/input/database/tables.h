/* The tables around the jobs. */
#ifndef SWHY_DATABASE_TABLES_H
#define SWHY_DATABASE_TABLES_H

#include "audit/input/database/job_rows.h"
#include "audit/input/database/session.h"

/* Whether a query that swhy can do without may be run. If not, a note says what that costs. */
bool tables_granted(const struct session *session, struct records *records, const char *query_name,
                    const char *cost);

bool tables_read_assocs(struct session *session, struct records *records, GError **error);
/* TRES, QOS, past limits, events, reservations and licences, after the associations. */
bool tables_read_context(struct session *session, struct records *records, GError **error);
/* Those of the settled rows. */
bool tables_read_suspensions(struct session *session, struct job_rows *rows, GError **error);

#endif
