/* The snapshots of one window, and the readers of each of their parts. */
#ifndef SWHY_SNAPSHOT_SERIES_H
#define SWHY_SNAPSHOT_SERIES_H

#include "audit/input/line_reader.h"
#include "audit/input/snapshot/index.h"
#include "audit/model/records.h"

struct snapshot_series {
    const char *folder;
    struct records *records;
    const struct snapshot_entry *entries; /* oldest first */
    const int64_t *until;                 /* each is in force until then */
    guint count;
};

/* Whether the snapshot before this one has the part too, and is in force right up to this one. */
bool snapshot_series_follows(const struct snapshot_series *series, guint index,
                             enum snapshot_part part);
/* Whether it does so, with the same text. */
bool snapshot_series_repeats(const struct snapshot_series *series, guint index,
                             enum snapshot_part part);

/* `line` may be changed. False if it is malformed. */
typedef bool snapshot_line_visitor(char *line, void *context);

/* Visits each line of a part. A part that the snapshot lacks has none. */
bool snapshot_series_visit(const struct snapshot_series *series, guint index,
                           enum snapshot_part part, snapshot_line_visitor *visit, void *context,
                           GError **error);

/* Reads a number and the space after it, and moves `cursor` past both. */
bool snapshot_series_number(char **cursor, uint32_t *number);

bool snapshot_series_add_states(const struct snapshot_series *series, GError **error);
bool snapshot_series_add_sightings(const struct snapshot_series *series, GError **error);
bool snapshot_series_add_reservations(const struct snapshot_series *series, GError **error);

#endif
