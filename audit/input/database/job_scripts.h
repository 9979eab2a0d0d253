/* The scheduling options in stored batch scripts (AccountingStoreFlags=job_script). */
#ifndef SWHY_DATABASE_JOB_SCRIPTS_H
#define SWHY_DATABASE_JOB_SCRIPTS_H

#include "audit/input/database/job_rows.h"
#include "audit/input/database/session.h"

/* Gives each of the settled rows its real script_options, or sets GAP_SCRIPTS. */
bool job_scripts_read(struct session *session, struct job_rows *rows, GError **error);

#endif
