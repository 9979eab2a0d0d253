/* The sections about the scheduler, and about what the records cannot tell. */
#include "audit/infer/self_audit.h"
#include "reports/page/sections.h"

enum { LOW_CHART = 120, MOST_NOTES = 30 };

#define OPTION_TIME "%FT%T"

void section_unexplained(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    const struct summary_row *all = &review->by_cause[CAUSE_UNEXPLAINED];
    if (!all->seconds) {
        html_element(page, "p", "Every second of waiting has a cause.");
        return;
    }
    html_element(page, "p",
                 "%s of the CPU-hours waited, by %s of %s, have no cause in the records%s.",
                 figure_percent(recap_remedy_share(review->recap, REMEDY_UNEXPLAINED)).text,
                 figure_of(all->jobs, "job").text, figure_of(all->users, "user").text,
                 review->mysteries->len ? "" : ", since what was free is not known");
    if (!review->mysteries->len)
        return;
    table_begin(page, "Job|Partition|#Idle CPU-h|#Job-hours waited|To look at its start");
    ARRAY_FOREACH (const struct mystery, mystery, review->mysteries) {
        const struct share_of_wait *share = mystery->share;
        table_row(page);
        table_code(page, "%s", mystery->job);
        table_text(page, "%s",
                   history_partition_name(review->history,
                                          history_cohort(review->history, share->cohort)->label));
        table_hours(page, (double)share->claimed[RESOURCE_CPU]);
        table_hours(page, (double)share->seconds);
        table_code(page, "swhy at %s", figure_time(share->first, OPTION_TIME).text);
    }
    table_end(page, "unexplained.csv", 0);
}

static void add_depth_chart(GString *page, const struct review *review)
{
    const struct scheduler_health *health = &review->scheduler;
    const struct course *course = review->course;
    struct series series[] = {{"queue", "allocated", course->pass_queue, false},
                              {"looked at", "d", course->pass_depth, true}};
    g_autofree char *title = g_strdup_printf(
        "On average a backfill pass looked at %s of %s queue entries",
        figure_rounded(health->mean_depth).text, figure_rounded(health->mean_queue).text);
    chart_area(page, &(struct chart){title, "queue entries", "backfill.csv", series,
                                     G_N_ELEMENTS(series), course->pass_count, NULL, LOW_CHART,
                                     health->period, .step = course->pass_step});
}

static void add_cycles(GString *page, const char *name, const struct cycle_times *times)
{
    table_row(page);
    table_text(page, "%s", name);
    table_count(page, (uint64_t)times->cycles);
    table_figure(page, times->mean, figure_rounded(1000 * times->mean));
    table_figure(page, times->longest, figure_rounded(1000 * times->longest));
}

static void add_exits(GString *page, const struct scheduler_health *health)
{
    table_begin(page, "Backfill passes that|#Passes");
    for (int i = 0; i < BACKFILL_EXITS; i++) {
        if (!health->exits[i])
            continue;
        table_row(page);
        table_text(page, "%s", backfill_exit_name(i));
        table_count(page, (uint64_t)health->exits[i]);
    }
    table_end(page, "scheduler.csv", 0);
}

void section_scheduler(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    const struct scheduler_health *health = &review->scheduler;
    if (!health->reports) {
        html_element(page, "p", "This needs sdiag's reports: give --sdiag or --snapshots.");
        return;
    }
    html_element(page, health->setting ? "p class=\"warning\"" : "p", "%s", health->finding);
    if (health->reports > 2 && review->course->pass_count && health->sampled_passes)
        add_depth_chart(page, review);
    table_begin(page, "Scheduler|#Passes|#Mean, ms|#Longest seen, ms");
    add_cycles(page, "main", &health->main);
    add_cycles(page, "backfill", &health->backfill);
    table_end(page, "scheduler.csv", 0);
    if (health->has_exits)
        add_exits(page, health);
    html_element(page, "p class=\"note\"", "From %s, %s. Backfill started %s of %s.",
                 figure_of((uint64_t)health->reports, "sdiag report").text,
                 figure_period(health->period).text,
                 figure_count((double)health->jobs_backfilled).text,
                 figure_of((uint64_t)health->jobs_started, "job").text);
}

static void add_sources(GString *page, const struct review *review)
{
    const struct history *history = review->history;
    const struct records *records = history->records;
    const struct cluster *cluster = history_site_at(history, history->window.end - 1)->cluster;
    html_text(g_string_append(page, "<p>"), "The history is from %s",
              records_text(records, records->source));
    if (records->release)
        html_text(page, " (Slurm %s)", records_text(records, records->release));
    if (cluster != history->default_cluster && cluster->source)
        html_text(page, ", and the cluster's description from %s", cluster->source);
    g_string_append(page, ".</p><ul>");
    for (guint i = 0; i < MIN(review->notes->len, MOST_NOTES); i++)
        html_element(page, "li", "%s", (const char *)review->notes->pdata[i]);
    if (review->notes->len > MOST_NOTES)
        html_element(page, "li", "swhy check shows %u more notes.",
                     review->notes->len - MOST_NOTES);
    g_string_append(page, "</ul>");
}

static void add_coverage(GString *page, const struct records *records)
{
    static const char *const names[TABLES] = {"jobs",        "associations", "QOS",
                                              "TRES",        "node events",  "reservations",
                                              "suspensions", "transactions", "snapshots"};
    table_begin(page, "Records|From|To");
    for (int table = 0; table < TABLES; table++) {
        const struct coverage *coverage = &records->coverage[table];
        if (coverage->available && !coverage->first)
            continue;
        table_row(page);
        table_text(page, "%s", names[table]);
        table_text(page, "%s",
                   coverage->available ? figure_time(coverage->first, "%F").text : "missing");
        table_text(page, "%s", coverage->available ? figure_time(coverage->last, "%F").text : "");
    }
    table_end(page, NULL, 0);
}

static void add_scores(GString *page, const struct history *history)
{
    size_t count = 0;
    table_begin(page, "Partition|#Starts|#Failures|#Replay cleanly");
    for (int p = 0; p < (int)keyed_count(&history->partitions); p++) {
        const struct audit_score *score = &history->audit->of_partition[p];
        if (!score->starts || count++ >= MOST_ROWS)
            continue;
        table_row(page);
        table_text(page, "%s", history_partition_name(history, p));
        table_count(page, (uint64_t)score->starts);
        table_count(page, (uint64_t)score->failures);
        table_percent(page, 1 - fraction_of((double)score->failures, (double)score->starts));
    }
    table_end(page, "self_audit.csv", rows_left_out(count));
}

static void add_faults(GString *page, const struct history *history)
{
    bool listed[FAULTS] = {0};
    g_string_append(page, "<ul>");
    ARRAY_FOREACH (const struct audit_failure, failure, history->audit->failures) {
        if (listed[failure->fault])
            continue;
        g_autoptr(GString) job = g_string_new(NULL);
        history_job_name(history, history_run(history, failure->run)->job, job);
        html_element(page, "li", "For %s, such as job %s, %s.",
                     figure_of((uint64_t)history->audit->by_fault[failure->fault], "start").text,
                     job->str, audit_fault_reason(failure->fault));
        listed[failure->fault] = true;
    }
    g_string_append(page, "</ul>");
}

static void add_sreport(GString *page, const struct recap *recap)
{
    const int64_t *seconds = recap->capacity.seconds[RESOURCE_CPU];
    html_text(g_string_append(page, "<p>"),
              "swhy counts %s CPU-hours allocated and %s down. Without reservations or "
              "oversubscription, these agree with ",
              figure_count((double)seconds[CLASS_ALLOCATED] / HOUR).text,
              figure_count((double)seconds[CLASS_DOWN] / HOUR).text);
    html_element(page, "code", "sreport -t hours cluster utilization start=%s end=%s",
                 figure_time(recap->window.start, OPTION_TIME).text,
                 figure_time(recap->window.end, OPTION_TIME).text);
    g_string_append(page, ", which counts in whole hours of the clock.</p>");
}

static void add_changes(GString *page, const GArray *changes)
{
    html_element(page, "h3", "Changes to hardware and limits");
    table_begin(page, "When|Change");
    for (guint i = 0; i < MIN(changes->len, MOST_ROWS); i++) {
        const struct recap_change *change = &g_array_index(changes, struct recap_change, i);
        table_row(page);
        table_code(page, "%s", figure_time(change->time, "%F %R").text);
        table_text(page, "%s", change->text);
    }
    table_end(page, "report.json", rows_left_out(changes->len));
}

void section_data(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    add_sources(page, review);
    g_string_append(page, "<div class=\"pair\"><div>");
    html_element(page, "h3", "What the records cover");
    add_coverage(page, review->history->records);
    g_string_append(page, "</div><div>");
    if (review->recap->starts && review->recap->knows_idle) {
        html_element(page, "h3", "Self-audit: did each job fit when it started?");
        add_scores(page, review->history);
        add_faults(page, review->history);
    }
    g_string_append(page, "</div></div>");
    if (review->recap->knows_idle)
        add_sreport(page, review->recap);
    if (review->recap->changes->len)
        add_changes(page, review->recap->changes);
    html_file_links(g_string_append(page, "<p class=\"source\">"),
                    "jobs.csv intervals.csv report.json");
    g_string_append(page, "</p>");
}
