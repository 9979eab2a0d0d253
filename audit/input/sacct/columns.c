#include "audit/input/sacct/columns.h"

/* Columns that are not used are listed for their shapes. */
static const struct listing_column columns[] = {
    {"Account", SHAPE_WORD, SACCT_ACCOUNT},
    {"AdminComment", SHAPE_TEXT, 0},
    {"AllocCPUS", SHAPE_AMOUNT, SACCT_CPUS},
    {"AllocGRES", SHAPE_LIST, SACCT_ALLOC_GRES},
    {"AllocNodes", SHAPE_AMOUNT, SACCT_ALLOC_NODES},
    {"AllocTRES", SHAPE_TRES, SACCT_ALLOC_TRES},
    {"AssocID", SHAPE_NUMBER, SACCT_ASSOC_ID},
    {"AveCPU", SHAPE_AMOUNT, 0},
    {"AveCPUFreq", SHAPE_AMOUNT, 0},
    {"AveDiskRead", SHAPE_AMOUNT, 0},
    {"AveDiskWrite", SHAPE_AMOUNT, 0},
    {"AvePages", SHAPE_AMOUNT, 0},
    {"AveRSS", SHAPE_AMOUNT, 0},
    {"AveVMSize", SHAPE_AMOUNT, 0},
    {"BlockID", SHAPE_WORD, 0},
    {"Cluster", SHAPE_WORD, SACCT_CLUSTER},
    {"Comment", SHAPE_TEXT, 0},
    {"Constraints", SHAPE_EXPRESSION, SACCT_CONSTRAINTS},
    {"ConsumedEnergy", SHAPE_AMOUNT, 0},
    {"ConsumedEnergyRaw", SHAPE_AMOUNT, 0},
    {"Container", SHAPE_TEXT, 0},
    {"CPUTime", SHAPE_AMOUNT, 0},
    {"CPUTimeRAW", SHAPE_NUMBER, 0},
    {"DBIndex", SHAPE_NUMBER, 0},
    {"DerivedExitCode", SHAPE_AMOUNT, 0},
    {"Elapsed", SHAPE_AMOUNT, SACCT_ELAPSED},
    {"ElapsedRaw", SHAPE_NUMBER, SACCT_ELAPSED_RAW},
    {"Eligible", SHAPE_TIME, SACCT_ELIGIBLE},
    {"End", SHAPE_TIME, SACCT_END},
    {"Exclusive", SHAPE_KEYWORD, SACCT_EXCLUSIVE},
    {"ExitCode", SHAPE_AMOUNT, 0},
    {"Extra", SHAPE_TEXT, 0},
    {"FailedNode", SHAPE_WORD, 0},
    {"Flags", SHAPE_LIST, SACCT_FLAGS},
    {"GID", SHAPE_NUMBER, 0},
    {"Group", SHAPE_WORD, 0},
    {"JobID", SHAPE_JOB_ID, SACCT_JOB_ID},
    {"JobIDRaw", SHAPE_JOB_ID, SACCT_JOB_ID_RAW},
    {"JobName", SHAPE_LABEL, SACCT_NAME},
    {"Layout", SHAPE_WORD, 0},
    {"Licenses", SHAPE_EXPRESSION, SACCT_LICENSES},
    {"MaxDiskRead", SHAPE_AMOUNT, 0},
    {"MaxDiskReadNode", SHAPE_WORD, 0},
    {"MaxDiskReadTask", SHAPE_WORD, 0},
    {"MaxDiskWrite", SHAPE_AMOUNT, 0},
    {"MaxDiskWriteNode", SHAPE_WORD, 0},
    {"MaxDiskWriteTask", SHAPE_WORD, 0},
    {"MaxPages", SHAPE_AMOUNT, 0},
    {"MaxPagesNode", SHAPE_WORD, 0},
    {"MaxPagesTask", SHAPE_WORD, 0},
    {"MaxRSS", SHAPE_AMOUNT, 0},
    {"MaxRSSNode", SHAPE_WORD, 0},
    {"MaxRSSTask", SHAPE_WORD, 0},
    {"MaxVMSize", SHAPE_AMOUNT, 0},
    {"MaxVMSizeNode", SHAPE_WORD, 0},
    {"MaxVMSizeTask", SHAPE_WORD, 0},
    {"McsLabel", SHAPE_WORD, 0},
    {"MinCPU", SHAPE_AMOUNT, 0},
    {"MinCPUNode", SHAPE_WORD, 0},
    {"MinCPUTask", SHAPE_WORD, 0},
    {"NCPUS", SHAPE_AMOUNT, SACCT_CPUS},
    {"NNodes", SHAPE_AMOUNT, SACCT_NODES},
    {"NodeList", SHAPE_LIST, SACCT_NODELIST},
    {"NTasks", SHAPE_NUMBER, 0},
    {"OriginalSLUID", SHAPE_WORD, 0},
    {"OverSubscribe", SHAPE_KEYWORD, SACCT_OVERSUBSCRIBE},
    {"Partition", SHAPE_LIST, SACCT_PARTITION},
    {"Planned", SHAPE_AMOUNT, SACCT_PLANNED},
    {"PlannedCPU", SHAPE_AMOUNT, 0},
    {"PlannedCPURAW", SHAPE_AMOUNT, 0},
    {"Priority", SHAPE_NUMBER, SACCT_PRIORITY},
    {"QOS", SHAPE_WORD, SACCT_QOS},
    {"QOSRAW", SHAPE_NUMBER, SACCT_QOS_ID},
    {"QOSREQ", SHAPE_LIST, 0},
    {"Reason", SHAPE_WORD, SACCT_REASON},
    {"ReqCPUFreq", SHAPE_WORD, 0},
    {"ReqCPUFreqGov", SHAPE_LIST, 0},
    {"ReqCPUFreqMax", SHAPE_AMOUNT, 0},
    {"ReqCPUFreqMin", SHAPE_AMOUNT, 0},
    {"ReqCPUS", SHAPE_AMOUNT, SACCT_REQ_CPUS},
    {"ReqGRES", SHAPE_LIST, SACCT_REQ_GRES},
    {"ReqMem", SHAPE_AMOUNT, SACCT_REQ_MEM},
    {"ReqNodes", SHAPE_AMOUNT, SACCT_REQ_NODES},
    {"ReqReservation", SHAPE_LIST, 0},
    {"ReqTRES", SHAPE_TRES, SACCT_REQ_TRES},
    {"Reservation", SHAPE_WORD, SACCT_RESERVATION},
    {"ReservationId", SHAPE_NUMBER, SACCT_RESERVATION_ID},
    {"Reserved", SHAPE_AMOUNT, SACCT_PLANNED},
    {"Restarts", SHAPE_NUMBER, 0},
    {"ResvCPU", SHAPE_AMOUNT, 0},
    {"ResvCPURAW", SHAPE_AMOUNT, 0},
    {"SegmentSize", SHAPE_NUMBER, SACCT_SEGMENT_SIZE},
    {"SLUID", SHAPE_WORD, 0},
    {"Start", SHAPE_TIME, SACCT_START},
    {"State", SHAPE_KEYWORD, SACCT_STATE},
    {"StdErr", SHAPE_TEXT, 0},
    {"StdIn", SHAPE_TEXT, 0},
    {"StdOut", SHAPE_TEXT, 0},
    {"Submit", SHAPE_TIME, SACCT_SUBMIT},
    {"SubmitLine", SHAPE_TEXT, SACCT_SUBMIT_LINE},
    {"Suspended", SHAPE_AMOUNT, SACCT_SUSPENDED},
    {"SystemComment", SHAPE_TEXT, 0},
    {"SystemCPU", SHAPE_AMOUNT, 0},
    {"Timelimit", SHAPE_AMOUNT, SACCT_TIME_LIMIT},
    {"TimelimitRaw", SHAPE_AMOUNT, SACCT_TIME_LIMIT_RAW},
    {"TotalCPU", SHAPE_AMOUNT, 0},
    {"TRESUsageInAve", SHAPE_TRES, 0},
    {"TRESUsageInMax", SHAPE_TRES, 0},
    {"TRESUsageInMaxNode", SHAPE_TRES, 0},
    {"TRESUsageInMaxTask", SHAPE_TRES, 0},
    {"TRESUsageInMin", SHAPE_TRES, 0},
    {"TRESUsageInMinNode", SHAPE_TRES, 0},
    {"TRESUsageInMinTask", SHAPE_TRES, 0},
    {"TRESUsageInTot", SHAPE_TRES, 0},
    {"TRESUsageOutAve", SHAPE_TRES, 0},
    {"TRESUsageOutMax", SHAPE_TRES, 0},
    {"TRESUsageOutMaxNode", SHAPE_TRES, 0},
    {"TRESUsageOutMaxTask", SHAPE_TRES, 0},
    {"TRESUsageOutMin", SHAPE_TRES, 0},
    {"TRESUsageOutMinNode", SHAPE_TRES, 0},
    {"TRESUsageOutMinTask", SHAPE_TRES, 0},
    {"TRESUsageOutTot", SHAPE_TRES, 0},
    {"UID", SHAPE_NUMBER, SACCT_UID},
    {"User", SHAPE_WORD, SACCT_USER},
    {"UserCPU", SHAPE_AMOUNT, 0},
    {"WCKey", SHAPE_TEXT, 0},
    {"WCKeyID", SHAPE_NUMBER, 0},
    {"WorkDir", SHAPE_TEXT, 0},
};

static const struct listing_path json_paths[] = {
    {SACCT_ACCOUNT, "account"},
    {SACCT_ALLOC_NODES, "allocation_nodes"},
    {SACCT_ALLOC_TRES, "tres/allocated"},
    {SACCT_ARRAY_JOB_ID, "array/job_id"},
    {SACCT_ARRAY_TASK_ID, "array/task_id"},
    {SACCT_ARRAY_TASKS, "array/task"},
    {SACCT_ARRAY_THROTTLE, "array/limits/max/running/tasks"},
    {SACCT_ASSOC_ID, "association/id"},
    {SACCT_ASSOC_PARTITION, "association/partition"},
    {SACCT_CLUSTER, "cluster"},
    {SACCT_CONSTRAINTS, "constraints"},
    {SACCT_ELIGIBLE, "time/eligible"},
    {SACCT_END, "time/end"},
    {SACCT_EXCLUSIVE, "exclusive"},
    {SACCT_FLAGS, "flags"},
    {SACCT_HET_JOB_ID, "het/job_id"},
    {SACCT_HET_OFFSET, "het/job_offset"},
    {SACCT_JOB_ID_RAW, "job_id"},
    {SACCT_LICENSES, "licenses"},
    {SACCT_MEM_PER_CPU, "required/memory_per_cpu"},
    {SACCT_MEM_PER_NODE, "required/memory_per_node"},
    {SACCT_NAME, "name"},
    {SACCT_NODELIST, "nodes"},
    {SACCT_OVERSUBSCRIBE, "oversubscribe"},
    {SACCT_PARTITION, "partition"},
    {SACCT_PRIORITY, "priority"},
    {SACCT_QOS, "qos"},
    {SACCT_REASON, "state/reason"},
    {SACCT_REQ_CPUS, "required/CPUs"},
    {SACCT_REQ_TRES, "tres/requested"},
    {SACCT_RESERVATION, "reservation/name"},
    {SACCT_RESERVATION_ID, "reservation/id"},
    {SACCT_SCRIPT, "script"},
    {SACCT_SEGMENT_SIZE, "segment_size"},
    {SACCT_START, "time/start"},
    {SACCT_STATE, "state/current"},
    {SACCT_SUBMIT, "time/submission"},
    {SACCT_SUBMIT_LINE, "submit_line"},
    {SACCT_SUSPENDED_RAW, "time/suspended"},
    {SACCT_TIME_LIMIT_RAW, "time/limit"},
    {SACCT_USER, "user"},
    {SACCT_USER, "association/user"},
};

/* Any one of the columns will do. */
struct need {
    const char *name;
    uint64_t columns;
};

#define HAS(column) LISTING_BIT(SACCT_##column)

static const struct need needs[] = {
    {"JobID", HAS(JOB_ID) | HAS(JOB_ID_RAW)},
    {"Partition", HAS(PARTITION)},
    {"Submit", HAS(SUBMIT)},
    {"Eligible", HAS(ELIGIBLE)},
    {"Start", HAS(START)},
    {"End", HAS(END)},
    {"NodeList", HAS(NODELIST)},
    {"ReqTRES", HAS(REQ_TRES) | HAS(ALLOC_TRES) | HAS(CPUS) | HAS(REQ_CPUS)},
};

static const struct need wishes[] = {
    {"JobID", HAS(JOB_ID) | HAS(ARRAY_JOB_ID)},
    {"User", HAS(USER) | HAS(UID)},
    {"Account", HAS(ACCOUNT)},
    {"QOS", HAS(QOS) | HAS(QOS_ID)},
    {"State", HAS(STATE)},
    {"Reason", HAS(REASON)},
    {"Priority", HAS(PRIORITY)},
    {"Timelimit", HAS(TIME_LIMIT) | HAS(TIME_LIMIT_RAW)},
    {"ReqTRES", HAS(REQ_TRES)},
    {"AllocTRES", HAS(ALLOC_TRES)},
    {"ReqMem", HAS(REQ_MEM) | HAS(REQ_TRES)},
    {"Reservation", HAS(RESERVATION) | HAS(RESERVATION_ID)},
    {"Constraints", HAS(CONSTRAINTS)},
    {"SubmitLine", HAS(SUBMIT_LINE)},
};

struct listing_format sacct_columns_format(void)
{
    return (struct listing_format){.command = "sacct",
                                   .advice = SACCT_ADVICE,
                                   .columns = columns,
                                   .column_count = G_N_ELEMENTS(columns)};
}

void sacct_columns_from_json(struct listing_row *row, const json_t *job, GString *storage)
{
    listing_row_from_json(row, job, json_paths, G_N_ELEMENTS(json_paths), storage);
}

static char *missing(const struct listing_row *header, const struct need *list, size_t count)
{
    GString *names = g_string_new("");
    for (size_t i = 0; i < count; i++)
        if (!(header->present & list[i].columns))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", list[i].name);
    return g_string_free(names, FALSE);
}

bool sacct_columns_check(const struct listing_row *header, GError **error)
{
    g_autofree char *names = missing(header, needs, G_N_ELEMENTS(needs));
    return !*names ||
           set_error(error, "%s lacks the column %s; %s", header->file, names, SACCT_ADVICE);
}

void sacct_columns_note_gaps(const struct listing_row *header, struct records *records)
{
    g_autofree char *names = missing(header, wishes, G_N_ELEMENTS(wishes));
    if (*names)
        records_note(records, "%s lacks the column %s, so some verdicts are less sure.",
                     header->file, names);
    if (!(header->present & HAS(SUBMIT_LINE)))
        records->gaps |= GAP_SUBMIT_LINES;
    if (!(header->present & HAS(PRIORITY)))
        records->gaps |= GAP_PRIORITIES;
    if (!(header->present & HAS(REQ_TRES)) || !(header->present & HAS(ALLOC_TRES)))
        records->gaps |= GAP_TRES;
}
