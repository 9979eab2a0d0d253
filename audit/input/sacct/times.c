#include "audit/input/sacct/times.h"

#include "audit/model/slurm_text.h"

enum { SUBMIT, ELIGIBLE, START, END, TIMES };

/* Ids follow submit times, give or take this. */
enum { ID_ORDER_SLACK = MINUTE };

static const struct {
    const char *name;
    enum sacct_column column;
} time_columns[TIMES] = {
    {"Submit", SACCT_SUBMIT},
    {"Eligible", SACCT_ELIGIBLE},
    {"Start", SACCT_START},
    {"End", SACCT_END},
};

/* NONE if the row does not say. */
static int64_t duration_in(const struct listing_row *row, enum sacct_column column)
{
    int64_t seconds = 0;
    return duration_parse(row->cells[column].text, &seconds) ? seconds : NONE;
}

static int64_t run_seconds(const struct listing_row *row)
{
    uint32_t raw = 0;
    listing_number(row->cells[SACCT_ELAPSED_RAW].text, &raw);
    int64_t elapsed = raw ? raw : duration_in(row, SACCT_ELAPSED);
    int64_t suspended = duration_in(row, SACCT_SUSPENDED);
    return elapsed == NONE ? NONE : elapsed + MAX(suspended, 0);
}

static bool spans(int64_t from, int64_t to, int64_t seconds)
{
    return !from || !to || seconds == NONE || to - from == seconds;
}

/* What speaks against one reading. */
static int objections(const int64_t time[TIMES], const struct listing_row *row, int64_t not_before)
{
    int count = time[SUBMIT] < not_before - ID_ORDER_SLACK;
    for (int early = 0; early < TIMES; early++)
        for (int late = early + 1; late < TIMES; late++)
            count += time[late] && time[early] > time[late] ? 4 : 0;
    count += spans(time[START], time[END], run_seconds(row)) ? 0 : 2;
    count += spans(time[ELIGIBLE], time[START], duration_in(row, SACCT_PLANNED)) ? 0 : 2;
    return count;
}

static void unfold(struct sacct_times *times, const struct printed_time printed[TIMES],
                   const struct listing_row *row, int64_t not_before, int64_t best[TIMES])
{
    int fewest = G_MAXINT;
    bool tied = false;
    for (unsigned later = 0; later < 1U << TIMES; later++) {
        int64_t time[TIMES];
        bool possible = true;
        for (int i = 0; i < TIMES; i++) {
            bool is_later = later >> i & 1;
            /* Equal times are far likelier than times exactly an hour apart. */
            bool parted = i && printed[i].earliest == printed[i - 1].earliest &&
                          is_later != (later >> (i - 1) & 1) && i != END;
            possible &= (!is_later || printed[i].fold) && !parted;
            time[i] = printed[i].earliest + (is_later ? printed[i].fold : 0);
        }
        int count = possible ? objections(time, row, not_before) : G_MAXINT;
        tied = count == fewest || (tied && count > fewest);
        for (int i = 0; i < TIMES && count < fewest; i++)
            best[i] = time[i];
        fewest = MIN(fewest, count);
    }
    times->unsure += tied;
}

bool sacct_times_read(struct sacct_times *times, const struct listing_row *row,
                      struct job_record *job, GError **error)
{
    struct printed_time printed[TIMES];
    int64_t time[TIMES];
    bool folded = false;
    for (int i = 0; i < TIMES; i++) {
        const char *text = row->cells[time_columns[i].column].text;
        if (!printed_time_parse(&times->zone, text, &printed[i]) || (!i && !printed[i].earliest))
            return listing_bad_value(row, time_columns[i].name, text,
                                     "a time such as 2024-01-31T08:00:00", error);
        time[i] = printed[i].earliest;
        folded |= printed[i].fold != 0;
    }
    /* An array's tasks get their ids late, but keep the array's submit time. */
    uint32_t id = job->array_job_id ? job->array_job_id : job->job_id;
    if (folded)
        unfold(times, printed, row, id >= times->newest_id ? times->newest_submit : 0, time);
    if (id > times->newest_id) {
        times->newest_id = id;
        times->newest_submit = (uint32_t)time[SUBMIT];
    }
    job->submit = (uint32_t)time[SUBMIT];
    job->eligible = (uint32_t)time[ELIGIBLE];
    job->start = (uint32_t)time[START];
    job->end = (uint32_t)time[END];
    return true;
}

void sacct_times_note(const struct sacct_times *times, struct records *records)
{
    if (times->unsure)
        records_note(records,
                     "%ld jobs have times in the hour that came twice when clocks went back, and "
                     "may be an hour early. Export with SLURM_TIME_FORMAT=%%s to avoid this.",
                     times->unsure);
    if (times->zone.skipped)
        records_note(records,
                     "%ld times fall in an hour that the local clock skipped, so they were printed "
                     "in another time zone. Set TZ to that zone.",
                     times->zone.skipped);
}
