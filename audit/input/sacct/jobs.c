#include "audit/input/sacct/jobs.h"

#include <string.h>

#include "audit/input/sacct/amounts.h"
#include "audit/input/sacct/job_id.h"
#include "audit/input/sacct/times.h"
#include "audit/input/state_names.h"
#include "audit/model/job_options.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

/* Turns a cell into a number. False if it cannot. */
typedef bool cell_parser(const char *text, uint32_t *value);

struct sacct_jobs {
    struct records *records;
    const char *format;
    bool cluster_chosen;
    text_id other_cluster;
    struct sacct_times times;
    struct sacct_amounts amounts;
    struct keyed owners; /* struct job_owner */
    struct texts *runs;  /* what tells runs apart, numbered as records.jobs is, but from 1 */
    text_id previous[LISTING_IDS];
    struct keyed parsed[LISTING_IDS]; /* uint32_t, for the columns that parse_once() sees */
    GString *submit_line, *json_cells;
    text_id submit_options;
    uint64_t noted_columns;
    bool tasks_cut_off;
    long steps, lost, suspended;
};

struct sacct_jobs *sacct_jobs_create(struct records *records, const char *format, bool utc)
{
    struct sacct_jobs *jobs = g_new0(struct sacct_jobs, 1);
    jobs->records = records;
    jobs->format = format;
    jobs->cluster_chosen = records->cluster_name != 0;
    jobs->times.zone.utc = utc;
    sacct_amounts_init(&jobs->amounts);
    keyed_init(&jobs->owners, sizeof(struct job_owner));
    jobs->runs = texts_create();
    jobs->submit_line = g_string_new("");
    jobs->json_cells = g_string_new("");
    return jobs;
}

void sacct_jobs_destroy(struct sacct_jobs *jobs)
{
    if (!jobs)
        return;
    for (int id = 0; id < LISTING_IDS; id++)
        if (jobs->parsed[id].keys)
            keyed_clear(&jobs->parsed[id]);
    sacct_amounts_clear(&jobs->amounts);
    keyed_clear(&jobs->owners);
    texts_destroy(jobs->runs);
    g_string_free(jobs->submit_line, TRUE);
    g_string_free(jobs->json_cells, TRUE);
    g_free(jobs);
}

static text_id intern(struct sacct_jobs *jobs, const struct listing_row *row,
                      enum sacct_column column)
{
    struct texts *texts = jobs->records->texts;
    const struct cell *cell = &row->cells[column];
    if (!cell->length)
        return 0;
    if (strcmp(texts_get(texts, jobs->previous[column]), cell->text) != 0)
        jobs->previous[column] = texts_add(texts, cell->text);
    return jobs->previous[column];
}

/* Leaves `value` alone if the cell is empty. */
static bool parse_once(struct sacct_jobs *jobs, const struct listing_row *row,
                       enum sacct_column column, cell_parser *parse, uint32_t *value)
{
    const struct cell *cell = &row->cells[column];
    struct keyed *parsed = &jobs->parsed[column];
    bool added = false;
    if (!cell->length)
        return true;
    if (!parsed->keys)
        keyed_init(parsed, sizeof(uint32_t));
    uint32_t number = keyed_number(parsed, cell->text, cell->length, &added);
    if (added && !parse(cell->text, KEYED_VALUE(parsed, uint32_t, number)))
        return false;
    *value = *KEYED_VALUE(parsed, uint32_t, number);
    return true;
}

static bool parse_flags(const char *text, uint32_t *flags)
{
    *flags = job_flags_from_names(text);
    return true;
}

static bool parse_reason(const char *text, uint32_t *reason)
{
    *reason = reason_from_name(text);
    return true;
}

static bool parse_exclusive(const char *text, uint32_t *exclusive)
{
    *exclusive = exclusive_from_name(text);
    return true;
}

/* Minutes or a duration: a bare number is minutes in both columns. */
static bool parse_time_limit(const char *text, uint32_t *minutes)
{
    if (listing_number(text, minutes)) {
        *minutes = *minutes ? *minutes : UNSET;
        return true;
    }
    *minutes = UNSET;
    return time_limit_parse(text, minutes) || g_ascii_isalpha(*text); /* Partition_Limit */
}

/* A mistyped name would pass for another cluster, and its jobs would be left out. */
static bool parse_cluster(const char *text, uint32_t *unused G_GNUC_UNUSED)
{
    return !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.")] &&
           !g_str_has_suffix(text, ".");
}

static bool is_of_cluster(struct sacct_jobs *jobs, const struct listing_row *row)
{
    struct records *records = jobs->records;
    const char *name = row->cells[SACCT_CLUSTER].text;
    if (*name && !records->cluster_name) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        records->cluster_name = texts_add(records->texts, lower);
    }
    if (!*name || g_ascii_strcasecmp(name, records_text(records, records->cluster_name)) == 0)
        return true;
    jobs->other_cluster = texts_add(records->texts, name);
    return false;
}

static uint32_t number_in(const struct listing_row *row, enum sacct_column column)
{
    uint32_t number = 0;
    return listing_number(row->cells[column].text, &number) && number != UNSET ? number : 0;
}

static void read_owner(struct sacct_jobs *jobs, const struct listing_row *row,
                       struct job_record *job)
{
    bool says_partition = row->present & LISTING_BIT(SACCT_ASSOC_PARTITION);
    job->user = intern(jobs, row, row->cells[SACCT_USER].length ? SACCT_USER : SACCT_UID);
    job->account = intern(jobs, row, SACCT_ACCOUNT);
    job->partition = intern(jobs, row, SACCT_PARTITION);
    struct job_owner owner = {
        .assoc_id = number_in(row, SACCT_ASSOC_ID),
        .qos_id = number_in(row, SACCT_QOS_ID),
        .reservation_id = number_in(row, SACCT_RESERVATION_ID),
        .account = job->account,
        .user = job->user,
        .partition = says_partition ? intern(jobs, row, SACCT_ASSOC_PARTITION) : job->partition,
        .qos = intern(jobs, row, SACCT_QOS),
        .reservation = intern(jobs, row, SACCT_RESERVATION),
    };
    /* Up to 22.05, JSON has a number where the name should be, even outside a reservation. */
    if (!owner.reservation_id && row->present & LISTING_BIT(SACCT_RESERVATION_ID))
        owner.reservation = 0;
    job->assoc_id = keyed_number(&jobs->owners, &owner, sizeof owner, NULL);
    *KEYED_VALUE(&jobs->owners, struct job_owner, job->assoc_id) = owner;
}

static void read_options(struct sacct_jobs *jobs, const struct listing_row *row,
                         struct job_record *job)
{
    struct texts *texts = jobs->records->texts;
    const struct cell *line = &row->cells[SACCT_SUBMIT_LINE];
    const struct cell *script = &row->cells[SACCT_SCRIPT];
    if (job->het_offset) {
        job->submit_options =
            job_options_mine_line(texts, line->text, line->length, job->het_offset);
    } else {
        if (strcmp(jobs->submit_line->str, line->text) != 0) {
            g_string_assign(jobs->submit_line, line->text);
            jobs->submit_options = job_options_mine_line(texts, line->text, line->length, 0);
        }
        job->submit_options = jobs->submit_options;
    }
    if (script->length) {
        job->script_options =
            job_options_mine_script(texts, script->text, script->length, job->het_offset);
        jobs->records->gaps &= ~(unsigned)GAP_SCRIPTS;
    }
    job->constraints = intern(jobs, row, SACCT_CONSTRAINTS);
    job->licenses = intern(jobs, row, SACCT_LICENSES);
    job->segment_size = (uint16_t)number_in(row, SACCT_SEGMENT_SIZE);
    job->oversubscribe = g_ascii_strcasecmp(row->cells[SACCT_OVERSUBSCRIBE].text, "YES") == 0;
}

static bool read_keywords(struct sacct_jobs *jobs, const struct listing_row *row,
                          struct job_record *job, GError **error)
{
    uint32_t flags = 0;
    uint32_t reason = 0;
    uint32_t exclusive = 0;
    parse_once(jobs, row, SACCT_FLAGS, parse_flags, &flags);
    parse_once(jobs, row, SACCT_REASON, parse_reason, &reason);
    parse_once(jobs, row, SACCT_EXCLUSIVE, parse_exclusive, &exclusive);
    job->flags = (uint16_t)flags;
    job->reason = (uint16_t)reason;
    job->exclusive = (uint8_t)exclusive;

    if (job->end)
        job->state = job->start ? JOB_COMPLETED : JOB_CANCELLED;
    else
        job->state = job->start ? JOB_RUNNING : JOB_PENDING;
    if (!parse_once(jobs, row, SACCT_STATE, job_state_from_names, &job->state))
        return listing_bad_value(row, "State", row->cells[SACCT_STATE].text, "a job's state",
                                 error);

    enum sacct_column limit =
        row->cells[SACCT_TIME_LIMIT_RAW].length ? SACCT_TIME_LIMIT_RAW : SACCT_TIME_LIMIT;
    job->time_limit = UNSET;
    return parse_once(jobs, row, limit, parse_time_limit, &job->time_limit) ||
           listing_bad_value(row, "Timelimit", row->cells[limit].text, "a duration", error);
}

static void read_nodes(struct sacct_jobs *jobs, const struct listing_row *row,
                       struct job_record *job)
{
    const char *nodes = row->cells[SACCT_NODELIST].text;
    if (g_ascii_strcasecmp(nodes, "None assigned") != 0 && !g_str_equal(nodes, "(null)"))
        job->nodelist = intern(jobs, row, SACCT_NODELIST);
    /* Before 22.05, a job that was cancelled while it waited is shown as starting then. */
    if (!job->nodelist)
        job->start = 0;
    /* "Unknown" stands for both of the values that Slurm stores. */
    if (!job->eligible && job->array_tasks && job->array_throttle &&
        g_str_equal(row->cells[SACCT_REASON].text, reason_name(REASON_ARRAY_THROTTLE)))
        job->eligible = UNLIMITED;
}

static int progress(const struct job_record *job)
{
    return (job->eligible != 0) + 2 * (job->start != 0) + 4 * (job->end != 0);
}

/* Exports of adjacent periods share the jobs that span both. */
static void keep(struct sacct_jobs *jobs, const struct job_record *job)
{
    GArray *kept = jobs->records->jobs;
    uint32_t run[] = {job->submit, job->job_id ? job->job_id : job->array_job_id,
                      job->job_id ? UNSET : job->array_task_id};
    text_id number = texts_add_bytes(jobs->runs, run, sizeof run);
    if (number > kept->len)
        g_array_append_vals(kept, job, 1);
    else if (progress(job) >= progress(records_job(jobs->records, number - 1)))
        g_array_index(kept, struct job_record, number - 1) = *job;
}

static bool visit_row(const struct listing_row *row, void *context, GError **error)
{
    struct sacct_jobs *jobs = context;
    struct job_record job = {0};
    uint32_t unused = 0;
    if (!parse_once(jobs, row, SACCT_CLUSTER, parse_cluster, &unused))
        return listing_bad_value(row, "Cluster", row->cells[SACCT_CLUSTER].text, "a cluster's name",
                                 error);
    bool ours = is_of_cluster(jobs, row);
    if (!ours || sacct_job_id_is_step(row)) {
        jobs->steps += ours;
        return true;
    }
    if (row->ambiguous)
        return set_error(error,
                         "%s:%ld: a value holds the delimiter, and the row can be read in "
                         "more than one way; %s",
                         row->file, row->line, SACCT_ADVICE);
    if (!sacct_job_id_read(row, jobs->records->texts, &job, &jobs->tasks_cut_off, error) ||
        !sacct_times_read(&jobs->times, row, &job, error))
        return false;
    read_nodes(jobs, row, &job);
    if (!read_keywords(jobs, row, &job, error) ||
        !sacct_amounts_read(&jobs->amounts, row, jobs->records, &job, error))
        return false;
    read_owner(jobs, row, &job);
    read_options(jobs, row, &job);
    job.name = intern(jobs, row, SACCT_NAME);
    job.priority = number_in(row, SACCT_PRIORITY);
    if (strpbrk(row->cells[SACCT_SUSPENDED].text, "123456789") ||
        number_in(row, SACCT_SUSPENDED_RAW)) {
        job.flags |= JOB_SUSPENDED_SOMETIME;
        jobs->suspended++;
    }
    keep(jobs, &job);
    return true;
}

static bool visit_header(const struct listing_row *header, void *context, GError **error)
{
    struct sacct_jobs *jobs = context;
    if (!sacct_columns_check(header, error))
        return false;
    if (header->present != jobs->noted_columns)
        sacct_columns_note_gaps(header, jobs->records);
    jobs->noted_columns = header->present;
    return true;
}

struct json_file {
    struct sacct_jobs *jobs;
    const char *name;
    bool has_jobs, checked;
};

static bool visit_json(const char *key, const json_t *item, long line, void *context,
                       GError **error)
{
    struct json_file *file = context;
    struct records *records = file->jobs->records;
    const json_t *release = json_item_find(item, "slurm/release");
    release = release ? release : json_item_find(item, "Slurm/release");
    if (json_string_length(release) >= strlen("22.05"))
        records->release = texts_add_bytes(records->texts, json_string_value(release), 5);
    file->has_jobs |= g_str_equal(key, "jobs");
    if (!item || !g_str_equal(key, "jobs"))
        return true;
    struct listing_row row = {.file = file->name, .line = line};
    sacct_columns_from_json(&row, item, file->jobs->json_cells);
    if (!file->checked && !visit_header(&row, file->jobs, error))
        return false;
    file->checked = true;
    return visit_row(&row, file->jobs, error);
}

bool sacct_jobs_read(struct sacct_jobs *jobs, struct line_reader *reader, GError **error)
{
    if (line_reader_sees_json(reader)) {
        struct json_file file = {.jobs = jobs, .name = line_reader_name(reader)};
        return json_items_read(reader, visit_json, &file, error) &&
               (file.has_jobs ||
                set_error(error, "%s is JSON, but has no list of jobs as sacct's has", file.name));
    }
    struct listing_format format = sacct_columns_format();
    format.headerless = jobs->format;
    format.without_header = "name them with --sacct-format, or " SACCT_ADVICE;
    format.visit_header = visit_header;
    format.visit_row = visit_row;
    format.context = jobs;
    return listing_read(reader, &format, jobs->records, &jobs->lost, error);
}

void sacct_jobs_number_tasks(struct records *records)
{
    uint32_t highest = 0;
    ARRAY_FOREACH (struct job_record, job, records->jobs)
        highest = MAX(highest, MAX(job->job_id, job->array_job_id));
    struct keyed tasks;
    keyed_init(&tasks, 1);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        uint32_t task[] = {job->array_job_id, job->array_task_id};
        if (!job->job_id)
            job->job_id = highest + 1 + keyed_number(&tasks, task, sizeof task, NULL);
    }
    keyed_clear(&tasks);
}

GArray *sacct_jobs_finish(struct sacct_jobs *jobs, GError **error)
{
    struct records *records = jobs->records;
    if (!records->jobs->len && jobs->other_cluster) {
        set_error(error, "sacct's output has no jobs of cluster %s, but has some of %s",
                  records_text(records, records->cluster_name),
                  records_text(records, jobs->other_cluster));
        return NULL;
    }
    if (jobs->other_cluster && !jobs->cluster_chosen)
        records_note(records,
                     "sacct's output holds several clusters' jobs. Those of %s were read; for "
                     "another, such as %s, use -M.",
                     records_text(records, records->cluster_name),
                     records_text(records, jobs->other_cluster));
    sacct_times_note(&jobs->times, records);
    if (jobs->lost)
        records->gaps |= GAP_OTHER_JOBS;
    if (!records->jobs->len && jobs->steps)
        records_note(records, "sacct's output holds %ld steps, but no jobs.", jobs->steps);
    if (jobs->suspended)
        records_note(records,
                     "%ld jobs were suspended, but sacct does not say when; they are "
                     "taken to have run throughout.",
                     jobs->suspended);
    if (jobs->tasks_cut_off)
        records_note(records, "sacct cut long lists of waiting array tasks short, so some tasks "
                              "are missing. Export with SLURM_BITSTR_LEN=0.");
    return jobs->owners.values;
}
