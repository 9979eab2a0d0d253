/* The columns of sacct, in every release, and where its JSON keeps the same values. */
#ifndef SWHY_SACCT_COLUMNS_H
#define SWHY_SACCT_COLUMNS_H

#include "audit/input/listing.h"

enum sacct_column {
    SACCT_UNUSED,
    SACCT_ACCOUNT,
    SACCT_ALLOC_GRES,
    SACCT_ALLOC_NODES,
    SACCT_ALLOC_TRES,
    SACCT_ASSOC_ID,
    SACCT_CLUSTER,
    SACCT_CONSTRAINTS,
    SACCT_CPUS,
    SACCT_ELAPSED,
    SACCT_ELAPSED_RAW,
    SACCT_ELIGIBLE,
    SACCT_END,
    SACCT_EXCLUSIVE,
    SACCT_FLAGS,
    SACCT_JOB_ID,
    SACCT_JOB_ID_RAW,
    SACCT_LICENSES,
    SACCT_NAME,
    SACCT_NODELIST,
    SACCT_NODES,
    SACCT_OVERSUBSCRIBE,
    SACCT_PARTITION,
    SACCT_PLANNED,
    SACCT_PRIORITY,
    SACCT_QOS,
    SACCT_QOS_ID,
    SACCT_REASON,
    SACCT_REQ_CPUS,
    SACCT_REQ_GRES,
    SACCT_REQ_MEM,
    SACCT_REQ_NODES,
    SACCT_REQ_TRES,
    SACCT_RESERVATION,
    SACCT_RESERVATION_ID,
    SACCT_SEGMENT_SIZE,
    SACCT_START,
    SACCT_STATE,
    SACCT_SUBMIT,
    SACCT_SUBMIT_LINE,
    SACCT_SUSPENDED,
    SACCT_TIME_LIMIT,
    SACCT_TIME_LIMIT_RAW,
    SACCT_UID,
    SACCT_USER,
    /* Only JSON has these. */
    SACCT_ARRAY_JOB_ID,
    SACCT_ARRAY_TASK_ID,
    SACCT_ARRAY_TASKS,
    SACCT_ARRAY_THROTTLE,
    SACCT_ASSOC_PARTITION,
    SACCT_HET_JOB_ID,
    SACCT_HET_OFFSET,
    SACCT_MEM_PER_CPU,
    SACCT_MEM_PER_NODE,
    SACCT_SCRIPT,
    SACCT_SUSPENDED_RAW,
};

/* What to ask of any release from 19.05 on. */
#define SACCT_COMMON_COLUMNS                                                                       \
    "JobID,JobIDRaw,Cluster,User,Account,AssocID,QOS,QOSRAW,Partition,Reservation,ReservationId,"  \
    "Priority,State,Reason,Flags,Submit,Eligible,Start,End,Suspended,TimelimitRaw,ReqCPUS,ReqMem," \
    "ReqTRES,AllocTRES,NodeList,Constraints"

#define SACCT_ADVICE                                                                               \
    "export with: SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 sacct -a -X -D -P --noconvert -S START " \
    "-E now -o " SACCT_COMMON_COLUMNS ",SubmitLine (before 21.08, leave out SubmitLine)"

/* All but the visitors and their context. */
struct listing_format sacct_columns_format(void);

void sacct_columns_from_json(struct listing_row *row, const json_t *job, GString *storage);

/* Fails, naming those that are missing, unless the table has the columns that swhy must have. */
bool sacct_columns_check(const struct listing_row *header, GError **error);

/* Sets gaps and adds notes for other columns that the table lacks. */
void sacct_columns_note_gaps(const struct listing_row *header, struct records *records);

#endif
