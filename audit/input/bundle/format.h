/* The files and columns of a bundle, for its reader and its writer alike. A new field of the model
 * needs one line in format.c and one in schemas/bundle.md; older bundles then read it as 0. */
#ifndef SWHY_BUNDLE_FORMAT_H
#define SWHY_BUNDLE_FORMAT_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Raised when an older swhy would misread a bundle. */
enum { BUNDLE_FORMAT = 1 };

enum column_type {
    COLUMN_INT,      /* signed */
    COLUMN_COUNT,    /* signed, and never negative */
    COLUMN_UINT,     /* with words for UNSET and UNLIMITED */
    COLUMN_CHOICE,   /* a bool or enum, as one of `choices` */
    COLUMN_FIELD,    /* enum policy_field */
    COLUMN_MEM_REQ,  /* "4096" or "4096/cpu" */
    COLUMN_REAL,     /* double */
    COLUMN_TEXT,     /* text_id */
    COLUMN_JOB,      /* an index into records.jobs, as "job_id@submit" */
    COLUMN_STRING,   /* const char * */
    COLUMN_OPTIONAL, /* const char *, NULL where the cell is empty */
    COLUMN_LIST,     /* strings ended by NULL, with the separator in choices[0] */
    COLUMN_NODES,    /* indexes into cluster.nodes, as a hostlist; their count follows them */
    COLUMN_SIZES,    /* positive ints; their count follows them */
};

struct bundle_column {
    const char *name;
    enum column_type type;
    size_t offset, size;
    const char *const *choices; /* ended by NULL */
};

/* How the model holds every list of a description, and those of COLUMN_NODES and COLUMN_SIZES. */
struct bundle_list {
    void *items;
    int count;
};

struct bundle_table {
    const char *file;
    const struct bundle_column *columns;
    size_t column_count, row_size;
    /* Of its GArray in struct records, or of its list in struct cluster or in a row of `parent`. */
    size_t offset;
    const struct bundle_table *parent; /* whose rows begin with their name */
    const char *parent_column;
    bool optional; /* a bundle may lack it altogether */
};

/* The rows of files that the model has no struct for. */
struct bundle_version {
    uint32_t format;
};

struct bundle_file {
    text_id name, columns;
    uint64_t rows;
};

struct bundle_coverage {
    enum table table;
    struct coverage coverage;
};

/* The manifest's one row is a struct records, after a first column that holds the version. */
extern const struct bundle_table BUNDLE_MANIFEST, BUNDLE_VERSION, BUNDLE_FILES, BUNDLE_COVERAGE,
    BUNDLE_NOTES, BUNDLE_DESCRIPTIONS;
/* Both end with a table that has no file. A description's rows begin with its number, from 1. */
extern const struct bundle_table BUNDLE_RECORD_TABLES[], BUNDLE_CLUSTER_TABLES[];
#define BUNDLE_DESCRIPTION_COLUMN "description"

struct bundle_list bundle_list_get(const void *owner, size_t offset);
void bundle_list_set(void *owner, size_t offset, struct bundle_list list);

#endif
