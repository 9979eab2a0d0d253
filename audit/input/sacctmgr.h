/* Saved sacctmgr listings, held as text until the jobs say which cluster and ids they concern. */
#ifndef SWHY_SACCTMGR_H
#define SWHY_SACCTMGR_H

#include "audit/input/listing.h"
#include "audit/input/printed_time.h"

enum sacctmgr_kind {
    SACCTMGR_ASSOCS,
    SACCTMGR_QOS,
    SACCTMGR_TRES,
    SACCTMGR_EVENTS,
    SACCTMGR_RESERVATIONS,
    SACCTMGR_TRANSACTIONS,
    SACCTMGR_RUNAWAYS,
    SACCTMGR_KINDS
};

enum sacctmgr_column {
    MGR_UNUSED,
    MGR_ACCOUNT,
    MGR_ACTION,
    MGR_ACTION_RAW,
    MGR_ASSOCS,
    MGR_CLUSTER,
    MGR_CLUSTER_NODES,
    MGR_END,
    MGR_ID,
    MGR_INFO,
    MGR_LINEAGE,
    MGR_NAME,
    MGR_NODES,
    MGR_PARENT,
    MGR_PARENT_ID,
    MGR_PARTITION,
    MGR_REASON,
    MGR_START,
    MGR_STATE,
    MGR_STATE_RAW,
    MGR_SUBMIT,
    MGR_TIME,
    MGR_TRES,
    MGR_TYPE,
    MGR_USER,
    MGR_WHERE,
    MGR_POLICY, /* plus an enum policy_field */
    MGR_FLAGS = MGR_POLICY + POLICY_QOS_FLAGS,
    MGR_COLUMNS = MGR_POLICY + POLICY_FIELDS
};

struct sacctmgr_row {
    text_id file;
    long line;
    uint64_t present; /* LISTING_BIT() of each column */
    text_id cells[MGR_COLUMNS];
};

struct sacctmgr {
    struct records *records;
    struct printed_zone zone;
    struct texts *texts;          /* of the rows */
    GArray *rows[SACCTMGR_KINDS]; /* struct sacctmgr_row */
    bool given[SACCTMGR_KINDS];   /* even if it was empty */
    bool several_clusters;
};

/* Borrows `records`, which gets the notes. */
struct sacctmgr *sacctmgr_create(struct records *records, bool utc);
/* Accepts NULL. */
void sacctmgr_destroy(struct sacctmgr *sacctmgr);

/* One listing or several, each known by its header; or JSON. */
bool sacctmgr_read(struct sacctmgr *sacctmgr, struct line_reader *reader, GError **error);

/* Drops other clusters' rows. If the records have no cluster_name, the rows must agree on one. */
bool sacctmgr_choose_cluster(struct sacctmgr *sacctmgr, GError **error);

static inline const char *sacctmgr_text(const struct sacctmgr *sacctmgr,
                                        const struct sacctmgr_row *row, int column)
{
    return texts_get(sacctmgr->texts, row->cells[column]);
}

/* The cell, added to the records' texts. */
text_id sacctmgr_intern(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                        int column);
/* 0 if the cell holds no number. */
uint32_t sacctmgr_number(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                         int column);
/* As listing_bad_value(). */
bool sacctmgr_bad_value(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row, int column,
                        const char *expected, GError **error);

#endif
