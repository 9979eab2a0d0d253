/* The records in Slurm's own forms. */
#ifndef SWHY_BENCH_WRITERS_H
#define SWHY_BENCH_WRITERS_H

#include "tests/bench/generator/world.h"

#include <stdio.h>

typedef void world_writer(const struct world *world, FILE *out);

/* As sacct -P and sacctmgr -P print them, with SLURM_TIME_FORMAT=%s. */
world_writer listing_write_jobs, listing_write_assocs, listing_write_qos, listing_write_events,
    listing_write_reservations;

/* Rows for LOAD DATA, with the columns that tests/bench/load.sql names. */
world_writer table_write_jobs, table_write_assocs, table_write_qos, table_write_events,
    table_write_reservations;

static inline const char *world_text(const struct world *world, text_id id)
{
    return records_text(world->records, id);
}

#endif
