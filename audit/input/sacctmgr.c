#include "audit/input/sacctmgr.h"

#define LIMIT(field) (MGR_POLICY + POLICY_##field)
#define HAS(column) LISTING_BIT(MGR_##column)

#define ADVICE                                                                                     \
    "save the output of sacctmgr -P show assoc, qos, event, reservation, transaction or tres"

static const struct listing_column columns[] = {
    {"Account", SHAPE_WORD, MGR_ACCOUNT},
    {"Action", SHAPE_KEYWORD, MGR_ACTION},
    {"ActionRaw", SHAPE_NUMBER, MGR_ACTION_RAW},
    {"Assocs", SHAPE_LIST, MGR_ASSOCS},
    {"Cluster", SHAPE_WORD, MGR_CLUSTER},
    {"ClusterNodes", SHAPE_LIST, MGR_CLUSTER_NODES},
    {"Flags", SHAPE_LIST, MGR_FLAGS},
    {"ID", SHAPE_NUMBER, MGR_ID},
    {"Info", SHAPE_TEXT, MGR_INFO},
    {"Lineage", SHAPE_WORD, MGR_LINEAGE},
    {"Name", SHAPE_LABEL, MGR_NAME},
    {"NodeName", SHAPE_LIST, MGR_NODES},
    {"ParentID", SHAPE_NUMBER, MGR_PARENT_ID},
    {"ParID", SHAPE_NUMBER, MGR_PARENT_ID},
    {"ParentName", SHAPE_WORD, MGR_PARENT},
    {"ParName", SHAPE_WORD, MGR_PARENT},
    {"Partition", SHAPE_WORD, MGR_PARTITION},
    {"Reason", SHAPE_LABEL, MGR_REASON},
    {"State", SHAPE_KEYWORD, MGR_STATE},
    {"StateRaw", SHAPE_NUMBER, MGR_STATE_RAW},
    {"Time", SHAPE_TIME, MGR_TIME},
    {"TimeEnd", SHAPE_TIME, MGR_END},
    {"End", SHAPE_TIME, MGR_END},
    {"TimeStart", SHAPE_TIME, MGR_START},
    {"Start", SHAPE_TIME, MGR_START},
    {"TimeSubmit", SHAPE_TIME, MGR_SUBMIT},
    {"TRES", SHAPE_TRES, MGR_TRES},
    {"Type", SHAPE_KEYWORD, MGR_TYPE},
    {"User", SHAPE_WORD, MGR_USER},
    {"Where", SHAPE_CONDITION, MGR_WHERE},
    {"GrpJobs", SHAPE_AMOUNT, LIMIT(GRP_JOBS)},
    {"GrpTRES", SHAPE_TRES, LIMIT(GRP_TRES)},
    {"GrpTRESMins", SHAPE_TRES, LIMIT(GRP_TRES_MINS)},
    {"GrpTRESRunMins", SHAPE_TRES, LIMIT(GRP_TRES_RUN_MINS)},
    {"GrpWall", SHAPE_AMOUNT, LIMIT(GRP_WALL)},
    {"LimitFactor", SHAPE_AMOUNT, LIMIT(LIMIT_FACTOR)},
    {"MaxJobs", SHAPE_AMOUNT, LIMIT(MAX_JOBS)},
    {"MaxJobsPA", SHAPE_AMOUNT, LIMIT(MAX_JOBS_PER_ACCOUNT)},
    {"MaxJobsPU", SHAPE_AMOUNT, LIMIT(MAX_JOBS_PER_USER)},
    {"MaxTRES", SHAPE_TRES, LIMIT(MAX_TRES)},
    {"MaxTRESMins", SHAPE_TRES, LIMIT(MAX_TRES_MINS)},
    {"MaxTRESPA", SHAPE_TRES, LIMIT(MAX_TRES_PER_ACCOUNT)},
    {"MaxTRESPerNode", SHAPE_TRES, LIMIT(MAX_TRES_PER_NODE)},
    {"MaxTRESPU", SHAPE_TRES, LIMIT(MAX_TRES_PER_USER)},
    {"MaxTRESRunMinsPA", SHAPE_TRES, LIMIT(MAX_TRES_RUN_MINS_PER_ACCOUNT)},
    {"MaxTRESRunMinsPU", SHAPE_TRES, LIMIT(MAX_TRES_RUN_MINS_PER_USER)},
    {"MaxWall", SHAPE_AMOUNT, LIMIT(MAX_WALL)},
    {"MinPrioThres", SHAPE_AMOUNT, LIMIT(MIN_PRIO_THRESHOLD)},
    {"MinTRES", SHAPE_TRES, LIMIT(MIN_TRES)},
    {"Preempt", SHAPE_LIST, LIMIT(PREEMPT)},
    {"PreemptMode", SHAPE_LIST, LIMIT(PREEMPT_MODE)},
    {"Priority", SHAPE_AMOUNT, LIMIT(PRIORITY)},
    {"Share", SHAPE_AMOUNT, LIMIT(SHARES)},
    {"FairShare", SHAPE_AMOUNT, LIMIT(SHARES)},
    {"UsageFactor", SHAPE_AMOUNT, LIMIT(USAGE_FACTOR)},
    {"Actor", SHAPE_WORD, 0},
    {"Admin", SHAPE_WORD, 0},
    {"Comment", SHAPE_TEXT, 0},
    {"DefAcct", SHAPE_WORD, 0},
    {"DefQOS", SHAPE_WORD, 0},
    {"Descr", SHAPE_TEXT, 0},
    {"Duration", SHAPE_AMOUNT, 0},
    {"Event", SHAPE_WORD, 0},
    {"GraceTime", SHAPE_AMOUNT, 0},
    {"GrpJobsAccrue", SHAPE_AMOUNT, 0},
    {"GrpSubmit", SHAPE_AMOUNT, 0},
    {"MaxJobsAccrue", SHAPE_AMOUNT, 0},
    {"MaxJobsAccruePA", SHAPE_AMOUNT, 0},
    {"MaxJobsAccruePU", SHAPE_AMOUNT, 0},
    {"MaxSubmit", SHAPE_AMOUNT, 0},
    {"MaxSubmitPA", SHAPE_AMOUNT, 0},
    {"MaxSubmitPU", SHAPE_AMOUNT, 0},
    {"Org", SHAPE_TEXT, 0},
    {"PreemptExemptTime", SHAPE_AMOUNT, 0},
    {"QOS", SHAPE_LIST, 0},
    {"UnusedWall", SHAPE_AMOUNT, 0},
    {"UsageThres", SHAPE_AMOUNT, 0},
};

static const struct listing_path assoc_paths[] = {
    {MGR_ACCOUNT, "account"},
    {MGR_CLUSTER, "cluster"},
    {MGR_ID, "id/id"},
    {MGR_ID, "id"},
    {MGR_LINEAGE, "lineage"},
    {MGR_PARENT, "parent_account"},
    {MGR_PARTITION, "partition"},
    {MGR_USER, "user"},
    {LIMIT(GRP_JOBS), "max/jobs/per/count"},
    {LIMIT(GRP_TRES), "max/tres/total"},
    {LIMIT(GRP_TRES_MINS), "max/tres/group/minutes"},
    {LIMIT(GRP_TRES_RUN_MINS), "max/tres/group/active"},
    {LIMIT(GRP_WALL), "max/per/account/wall_clock"},
    {LIMIT(MAX_JOBS), "max/jobs/active"},
    {LIMIT(MAX_TRES), "max/tres/per/job"},
    {LIMIT(MAX_TRES_MINS), "max/tres/minutes/per/job"},
    {LIMIT(MAX_TRES_PER_NODE), "max/tres/per/node"},
    {LIMIT(MAX_WALL), "max/jobs/per/wall_clock"},
    {LIMIT(MIN_PRIO_THRESHOLD), "min/priority_threshold"},
    {LIMIT(PRIORITY), "priority"},
    {LIMIT(SHARES), "shares_raw"},
};

static const struct listing_path qos_paths[] = {
    {MGR_FLAGS, "flags"},
    {MGR_ID, "id"},
    {MGR_NAME, "name"},
    {LIMIT(GRP_JOBS), "limits/max/active_jobs/count"},
    {LIMIT(GRP_TRES), "limits/max/tres/total"},
    {LIMIT(GRP_TRES_MINS), "limits/max/tres/minutes/total"},
    {LIMIT(GRP_TRES_RUN_MINS), "limits/max/tres/minutes/per/qos"},
    {LIMIT(GRP_WALL), "limits/max/wall_clock/per/qos"},
    {LIMIT(LIMIT_FACTOR), "limits/factor"},
    {LIMIT(MAX_JOBS_PER_ACCOUNT), "limits/max/jobs/active_jobs/per/account"},
    {LIMIT(MAX_JOBS_PER_USER), "limits/max/jobs/active_jobs/per/user"},
    {LIMIT(MAX_TRES), "limits/max/tres/per/job"},
    {LIMIT(MAX_TRES_MINS), "limits/max/tres/minutes/per/job"},
    {LIMIT(MAX_TRES_PER_ACCOUNT), "limits/max/tres/per/account"},
    {LIMIT(MAX_TRES_PER_NODE), "limits/max/tres/per/node"},
    {LIMIT(MAX_TRES_PER_USER), "limits/max/tres/per/user"},
    {LIMIT(MAX_TRES_RUN_MINS_PER_ACCOUNT), "limits/max/tres/minutes/per/account"},
    {LIMIT(MAX_TRES_RUN_MINS_PER_USER), "limits/max/tres/minutes/per/user"},
    {LIMIT(MAX_WALL), "limits/max/wall_clock/per/job"},
    {LIMIT(MIN_PRIO_THRESHOLD), "limits/min/priority_threshold"},
    {LIMIT(MIN_TRES), "limits/min/tres/per/job"},
    {LIMIT(PREEMPT), "preempt/list"},
    {LIMIT(PREEMPT_MODE), "preempt/mode"},
    {LIMIT(PRIORITY), "priority"},
    {LIMIT(USAGE_FACTOR), "usage_factor"},
};

static const struct listing_path tres_paths[] = {
    {MGR_ID, "id"}, {MGR_NAME, "name"}, {MGR_TYPE, "type"}};

static const struct {
    const char *key;
    enum sacctmgr_kind kind;
    const struct listing_path *paths;
    size_t count;
} json_lists[] = {
    {"associations", SACCTMGR_ASSOCS, assoc_paths, G_N_ELEMENTS(assoc_paths)},
    {"qos", SACCTMGR_QOS, qos_paths, G_N_ELEMENTS(qos_paths)},
    {"tres", SACCTMGR_TRES, tres_paths, G_N_ELEMENTS(tres_paths)},
};

/* A listing is of the first kind for which it has all of `all`, and one of `any`. */
static const struct {
    enum sacctmgr_kind kind;
    uint64_t all, any;
} signatures[] = {
    {SACCTMGR_TRANSACTIONS, HAS(TIME) | HAS(WHERE) | HAS(INFO), HAS(ACTION) | HAS(ACTION_RAW)},
    {SACCTMGR_RUNAWAYS, HAS(ID) | HAS(PARTITION) | HAS(STATE), HAS(START)},
    {SACCTMGR_RESERVATIONS, HAS(NAME) | HAS(START), HAS(END)},
    {SACCTMGR_EVENTS, HAS(NODES) | HAS(START) | HAS(END), HAS(STATE) | HAS(STATE_RAW)},
    {SACCTMGR_TRES, HAS(TYPE) | HAS(NAME), HAS(ID)},
    {SACCTMGR_ASSOCS, HAS(ACCOUNT), HAS(USER)},
    {SACCTMGR_QOS, HAS(NAME), HAS(ID) | ~(HAS(POLICY) - 1)},
};

struct file {
    struct sacctmgr *sacctmgr;
    const char *name;
    enum sacctmgr_kind kind; /* SACCTMGR_KINDS until it is known */
    GString *json_cells;
};

struct sacctmgr *sacctmgr_create(struct records *records, bool utc)
{
    struct sacctmgr *sacctmgr = g_new0(struct sacctmgr, 1);
    sacctmgr->records = records;
    sacctmgr->zone.utc = utc;
    sacctmgr->texts = texts_create();
    for (int kind = 0; kind < SACCTMGR_KINDS; kind++)
        sacctmgr->rows[kind] = ARRAY_NEW(struct sacctmgr_row);
    return sacctmgr;
}

void sacctmgr_destroy(struct sacctmgr *sacctmgr)
{
    if (!sacctmgr)
        return;
    for (int kind = 0; kind < SACCTMGR_KINDS; kind++)
        g_array_unref(sacctmgr->rows[kind]);
    texts_destroy(sacctmgr->texts);
    g_free(sacctmgr);
}

static bool visit_header(const struct listing_row *header, void *context, GError **error)
{
    struct file *file = context;
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        if ((header->present & signatures[i].all) == signatures[i].all &&
            (header->present & signatures[i].any)) {
            file->kind = signatures[i].kind;
            file->sacctmgr->given[file->kind] = true;
            return true;
        }
    }
    return set_error(error,
                     "%s:%ld: these columns are not those of a listing that swhy uses; " ADVICE
                     ", with at least its default columns",
                     header->file, header->line);
}

static bool visit_row(const struct listing_row *row, void *context, GError **error)
{
    struct file *file = context;
    struct texts *texts = file->sacctmgr->texts;
    if (row->ambiguous)
        return set_error(error,
                         "%s:%ld: a value holds the delimiter, and the row can be read in "
                         "more than one way",
                         row->file, row->line);
    struct sacctmgr_row kept = {texts_add(texts, row->file), row->line, row->present, {0}};
    for (int column = 1; column < MGR_COLUMNS; column++)
        kept.cells[column] = texts_add(texts, row->cells[column].text);
    g_array_append_val(file->sacctmgr->rows[file->kind], kept);
    return true;
}

static bool visit_json(const char *key, const json_t *item, long line, void *context,
                       GError **error)
{
    struct file *file = context;
    for (size_t i = 0; i < G_N_ELEMENTS(json_lists); i++) {
        if (g_ascii_strcasecmp(key, json_lists[i].key) != 0)
            continue;
        file->kind = json_lists[i].kind;
        file->sacctmgr->given[file->kind] = true;
        struct listing_row row = {.file = file->name, .line = line};
        listing_row_from_json(&row, item, json_lists[i].paths, json_lists[i].count,
                              file->json_cells);
        return !item || visit_row(&row, file, error);
    }
    return true;
}

bool sacctmgr_read(struct sacctmgr *sacctmgr, struct line_reader *reader, GError **error)
{
    g_autoptr(GString) json_cells = g_string_new("");
    struct file file = {sacctmgr, line_reader_name(reader), SACCTMGR_KINDS, json_cells};
    if (line_reader_sees_json(reader))
        return json_items_read(reader, visit_json, &file, error) &&
               (file.kind != SACCTMGR_KINDS ||
                set_error(error, "%s is JSON, but lists no associations, QOS or TRES", file.name));
    struct listing_format format = {.command = "sacctmgr",
                                    .advice = ADVICE,
                                    .columns = columns,
                                    .column_count = G_N_ELEMENTS(columns),
                                    .last_line = "Would you like to fix these runaway jobs?",
                                    .visit_header = visit_header,
                                    .visit_row = visit_row,
                                    .context = &file};
    long lost = 0;
    return listing_read(reader, &format, sacctmgr->records, &lost, error);
}

/* Returns the name of a cluster whose rows were dropped, or NULL. */
static const char *keep_one_cluster(struct sacctmgr *sacctmgr, GArray *rows)
{
    struct records *records = sacctmgr->records;
    const char *other = NULL;
    guint kept = 0;
    ARRAY_FOREACH (struct sacctmgr_row, row, rows) {
        const char *name = sacctmgr_text(sacctmgr, row, MGR_CLUSTER);
        if (!records->cluster_name)
            records->cluster_name = texts_add(records->texts, name);
        if (*name && g_ascii_strcasecmp(name, records_text(records, records->cluster_name)) != 0)
            other = name;
        else
            g_array_index(rows, struct sacctmgr_row, kept++) = *row;
    }
    g_array_set_size(rows, kept);
    return other;
}

bool sacctmgr_choose_cluster(struct sacctmgr *sacctmgr, GError **error)
{
    struct records *records = sacctmgr->records;
    bool chosen = records->cluster_name != 0;
    for (int kind = 0; kind < SACCTMGR_KINDS; kind++) {
        const char *other = keep_one_cluster(sacctmgr, sacctmgr->rows[kind]);
        const char *ours = records_text(records, records->cluster_name);
        sacctmgr->several_clusters |= other != NULL;
        if (other && !chosen)
            return set_usage_error(error,
                                   "sacctmgr's output covers cluster %s as well as %s; "
                                   "choose with -M",
                                   other, ours);
        if (other && kind == SACCTMGR_ASSOCS && !sacctmgr->rows[kind]->len)
            return set_error(error,
                             "sacctmgr's output has no associations of cluster %s, but has "
                             "some of %s",
                             ours, other);
    }
    return true;
}

text_id sacctmgr_intern(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row, int column)
{
    return texts_add(sacctmgr->records->texts, sacctmgr_text(sacctmgr, row, column));
}

uint32_t sacctmgr_number(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                         int column)
{
    uint32_t number = 0;
    return listing_number(sacctmgr_text(sacctmgr, row, column), &number) ? number : 0;
}

bool sacctmgr_bad_value(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row, int column,
                        const char *expected, GError **error)
{
    struct listing_row place = {.file = texts_get(sacctmgr->texts, row->file), .line = row->line};
    const struct listing_column *named = columns;
    while (named->id != column)
        named++;
    return listing_bad_value(&place, named->name, sacctmgr_text(sacctmgr, row, column), expected,
                             error);
}
