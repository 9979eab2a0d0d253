/* Readers that are declared and not yet written. Each real one takes its place when linked. */
#include <stdio.h>
#include <stdlib.h>
#define UNWRITTEN(name) void name(void); __attribute__((weak)) void name(void) { fputs("swhy: " #name " is not written yet\n", stderr); exit(1); }
UNWRITTEN(database_open)
UNWRITTEN(database_clusters)
UNWRITTEN(database_span)
UNWRITTEN(database_read)
UNWRITTEN(database_find_jobs)
UNWRITTEN(bundle_read_records)
UNWRITTEN(bundle_read_clusters)
UNWRITTEN(bundle_write)
UNWRITTEN(records_anonymize)
UNWRITTEN(sacct_read)
UNWRITTEN(sdiag_read)
UNWRITTEN(snapshots_read)
UNWRITTEN(slurm_conf_read)
void database_close(void); __attribute__((weak)) void database_close(void) {}
const char *slurm_conf_default_path(void); __attribute__((weak)) const char *slurm_conf_default_path(void) { return NULL; }
UNWRITTEN(txn_log_add)
