#include "audit/tally/course.h"

#include "audit/model/scheduler_report.h"

static void spread(const struct course *course, struct period window, double *values, int64_t hour,
                   double seconds)
{
    int64_t position = (hour - course->period.start) / course->step;
    int64_t start = course->period.start + position * course->step;
    values[position] +=
        seconds / (double)(MIN(start + course->step, window.end) - MAX(start, window.start));
}

static void add_passes(struct course *course, const GArray *reports, struct period period)
{
    int counts[COURSE_STEPS] = {0};
    course->pass_step = period_seconds(period) / COURSE_STEPS + 1;
    course->pass_count =
        (int)((period_seconds(period) + course->pass_step - 1) / course->pass_step);
    ARRAY_FOREACH (const struct scheduler_report, report, reports) {
        if (report->time < period.start || report->time >= period.end)
            continue;
        int64_t i = (report->time - period.start) / course->pass_step;
        counts[i]++;
        course->pass_queue[i] += (double)report->backfill_last_queue;
        course->pass_depth[i] += (double)report->backfill_last_depth;
    }
    for (int i = 0; i < course->pass_count; i++) {
        int latest = counts[i] || !i ? i : i - 1;
        course->pass_queue[i] = course->pass_queue[latest] / MAX(counts[i], 1);
        course->pass_depth[i] = course->pass_depth[latest] / MAX(counts[i], 1);
    }
}

struct course *course_create(const struct tally *tally, struct period reported)
{
    struct period window = tally->history->window;
    struct course *course = g_new0(struct course, 1);
    course->period = (struct period){tally_hour(tally->history, window.start), window.end};
    int64_t length = window.end - course->period.start;
    course->step = (length / HOUR / COURSE_STEPS + 1) * HOUR;
    course->count = (int)((length + course->step - 1) / course->step);
    ARRAY_FOREACH (const struct capacity_hour, row, tally->capacity)
        spread(course, window, course->capacity[row->resource][row->class_number], row->hour,
               (double)row->seconds);
    ARRAY_FOREACH (const struct waiting_hour, row, tally->waiting)
        spread(course, window, course->queue[row->cause], row->hour, (double)row->seconds);
    add_passes(course, tally->history->records->scheduler_reports, reported);
    return course;
}
