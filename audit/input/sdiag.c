#include "audit/input/sdiag.h"

#include <stddef.h>
#include <string.h>

#include "audit/input/json_items.h"
#include "audit/input/printed_time.h"
#include "audit/model/scheduler_report.h"
#include "audit/model/slurm_text.h"

/* Labels repeat between sections. */
enum section { TOP, MAIN, MAIN_EXIT, BACKFILL, BACKFILL_EXIT, OTHER };

static const struct {
    const char *heading;
    enum section section;
} headings[] = {
    {"Main schedule statistics", MAIN}, {"Main scheduler exit", MAIN_EXIT},
    {"Backfilling stats", BACKFILL},    {"Backfill exit", BACKFILL_EXIT},
    {"Remote Procedure Call", OTHER},
};

#define AT(member) offsetof(struct scheduler_report, member)
#define EXIT(reason) AT(backfill_exits[BACKFILL_EXIT_##reason])

static const struct field {
    size_t offset;
    enum section section;
    const char *label, *json_path;
} fields[] = {
    {AT(time), TOP, "sdiag output at", "req_time"},
    {AT(since), TOP, "Data since", "req_time_start"},
    {AT(dbd_queue), TOP, "DBD Agent queue size:", "dbd_agent_queue_size"},
    {AT(jobs_submitted), TOP, "Jobs submitted:", "jobs_submitted"},
    {AT(jobs_started), TOP, "Jobs started:", "jobs_started"},
    {AT(jobs_pending), TOP, "Jobs pending:", "jobs_pending"},
    {AT(main_cycles), MAIN, "Total cycles:", "schedule_cycle_total"},
    {AT(main_last_cycle), MAIN, "Last cycle:", "schedule_cycle_last"},
    {AT(main_mean_cycle), MAIN, "Mean cycle:", "schedule_cycle_mean"},
    {AT(main_queue), MAIN, "Last queue length:", "schedule_queue_length"},
    {AT(jobs_backfilled), BACKFILL,
     "Total backfilled jobs (since last slurm start):", "bf_backfilled_jobs"},
    {AT(backfill_cycles), BACKFILL, "Total cycles:", "bf_cycle_counter"},
    {AT(backfill_last_time), BACKFILL, "Last cycle when:", "bf_when_last_cycle"},
    {AT(backfill_last_cycle), BACKFILL, "Last cycle:", "bf_cycle_last"},
    {AT(backfill_mean_cycle), BACKFILL, "Mean cycle:", "bf_cycle_mean"},
    {AT(backfill_last_depth), BACKFILL, "Last depth cycle:", "bf_last_depth"},
    {AT(backfill_last_tried), BACKFILL, "Last depth cycle (try sched):", "bf_last_depth_try"},
    {AT(backfill_last_queue), BACKFILL, "Last queue length:", "bf_queue_len"},
    {EXIT(END_OF_QUEUE), BACKFILL_EXIT, "End of job queue:", "bf_exit/end_job_queue"},
    {EXIT(MAX_JOB_START), BACKFILL_EXIT, "Hit bf_max_job_start:", "bf_exit/bf_max_job_start"},
    {EXIT(MAX_JOB_TEST), BACKFILL_EXIT, "Hit bf_max_job_test:", "bf_exit/bf_max_job_test"},
    {EXIT(STATE_CHANGED), BACKFILL_EXIT, "System state changed:", "bf_exit/state_changed"},
    {EXIT(TABLE_SIZE), BACKFILL_EXIT,
     "Hit table size limit (bf_node_space_size):", "bf_exit/bf_node_space_size"},
    {EXIT(TIMEOUT), BACKFILL_EXIT, "Timeout (bf_max_time):", "bf_exit/bf_max_time"},
};

struct series {
    struct line_reader *reader;
    GArray *reports;
    struct printed_zone zone;
    struct scheduler_report report; /* its time is 0 before the first */
    enum section section;
    long whole, cut_off;
};

static bool is_time(const struct field *field)
{
    return field->offset == AT(time) || field->offset == AT(since) ||
           field->offset == AT(backfill_last_time);
}

static bool read_value(struct series *series, const struct field *field, char *text, long line,
                       GError **error)
{
    char *epoch = strchr(text, '('); /* from 18.08, after the date */
    const char *cursor = epoch ? epoch + 1 : g_strstrip(text);
    uint64_t number = 0;
    struct printed_time time = {0};
    if (digits_read(&cursor, &number) && *cursor == (epoch ? ')' : '\0'))
        time.earliest = (int64_t)MIN(number, UINT32_MAX);
    else if (!is_time(field) || !printed_time_parse(&series->zone, text, &time))
        return set_error(error, "%s:%ld: '%s' is not followed by a %s",
                         line_reader_name(series->reader), line, field->label,
                         is_time(field) ? "time" : "number");
    memcpy((char *)&series->report + field->offset, &time.earliest, sizeof time.earliest);
    return true;
}

/* A report that stops before its backfill section would look like a reset. */
static void end_report(struct series *series)
{
    if (series->report.time && series->section >= BACKFILL) {
        g_array_append_val(series->reports, series->report);
        series->whole++;
    } else if (series->report.time) {
        series->cut_off++;
    }
    series->report = (struct scheduler_report){0};
    series->section = TOP;
}

static bool read_line(struct series *series, char *line, GError **error)
{
    line += strspn(line, " \t");
    if (g_str_has_prefix(line, fields[0].label))
        end_report(series);
    if (series->section == OTHER)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (*line == *headings[i].heading && g_str_has_prefix(line, headings[i].heading))
            series->section = headings[i].section;
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        if (field->section == series->section && g_str_has_prefix(line, field->label))
            return read_value(series, field, line + strlen(field->label),
                              line_reader_number(series->reader), error);
    return true;
}

static bool read_text(struct series *series, GError **error)
{
    size_t length = 0;
    for (char *line; (line = line_reader_next(series->reader, &length));)
        if (!read_line(series, line, error))
            return false;
    end_report(series);
    return line_reader_check(series->reader, error);
}

static bool visit_json(const char *key, const json_t *item, long line, void *context,
                       GError **error)
{
    struct series *series = context;
    g_autoptr(GString) text = g_string_new("");
    if (!item || !g_str_equal(key, "statistics"))
        return true;
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        json_item_format(json_item_find(item, field->json_path), g_string_truncate(text, 0));
        if (text->len && !read_value(series, field, text->str, line, error))
            return false;
    }
    series->section = OTHER;
    end_report(series);
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(((const struct scheduler_report *)a)->time,
                   ((const struct scheduler_report *)b)->time);
}

/* Those before `sorted` are in order already. */
static void put_in_order(GArray *reports, guint sorted)
{
    struct scheduler_report *report = ARRAY_DATA(reports, struct scheduler_report);
    while (sorted < reports->len && (!sorted || report[sorted - 1].time < report[sorted].time))
        sorted++;
    if (sorted == reports->len)
        return;
    g_array_sort(reports, compare_times);
    guint kept = 0;
    for (guint i = 0; i < reports->len; i++)
        if (!kept || report[kept - 1].time != report[i].time)
            report[kept++] = report[i];
    g_array_set_size(reports, kept);
}

/* Closes `reader`. */
static bool read_series(struct line_reader *reader, struct records *records, GError **error)
{
    struct series series = {.reader = reader, .reports = records->scheduler_reports};
    guint before = series.reports->len;
    bool ok = line_reader_sees_json(reader) ? json_items_read(reader, visit_json, &series, error)
                                            : read_text(&series, error);
    if (ok && !series.whole)
        ok = set_error(error, "%s holds no whole report from sdiag", line_reader_name(reader));
    if (ok && series.cut_off)
        records_note(records, "%s: %ld reports are cut off, and were left out.",
                     line_reader_name(reader), series.cut_off);
    put_in_order(series.reports, before);
    line_reader_close(reader);
    return ok;
}

bool sdiag_read(const char *path, struct records *records, GError **error)
{
    struct line_reader *reader = line_reader_open(path, error);
    return reader && read_series(reader, records, error);
}

bool sdiag_parse(const char *name, const char *text, struct records *records, GError **error)
{
    return read_series(line_reader_from_text(name, g_string_new(text)), records, error);
}
