/* The sections about the jobs. */
#include "audit/tally/account_tree.h"
#include "reports/page/sections.h"

#include <math.h>

#define WAITS_HEADINGS "#Jobs|#Users|#Median|#90th percentile|#Cancelled|#Still waiting"

enum { LOW_CHART = 140 };

/* Bars of CPU-hours waited, with the users behind each. */
struct bars {
    double values[CAUSES][MOST_BARS];
    struct series series[CAUSES];
    const char *labels[MOST_BARS], *notes[MOST_BARS];
    char note_texts[MOST_BARS][2 * sizeof(struct figure)];
    int count;
    int series_count; /* 0 where each bar is a series of its own */
};

static int add_bar(struct bars *bars, const char *label, uint64_t cpu_seconds, uint64_t users)
{
    int bar = bars->count++;
    g_snprintf(bars->note_texts[bar], sizeof bars->note_texts[bar], "%s CPU-h, %s",
               figure_rounded((double)cpu_seconds / HOUR).text, figure_of(users, "user").text);
    bars->labels[bar] = label;
    bars->notes[bar] = bars->note_texts[bar];
    return bar;
}

static void draw_bars(GString *page, const struct bars *bars, const char *title, const char *files)
{
    chart_bars(page, &(struct chart){title, "CPU-hours waited", files, bars->series,
                                     bars->series_count ? bars->series_count : bars->count,
                                     bars->count, .labels = bars->labels, .notes = bars->notes,
                                     .no_legend = bars->series_count == 0});
}

static int most_waiting_first(const void *a, const void *b)
{
    return COMPARE(((const struct summary_row *)b)->cpu_seconds,
                   ((const struct summary_row *)a)->cpu_seconds);
}

/* One bar for each row, in the colour of its subject's name. */
static void add_sum_bars(GString *page, const struct summary_row *sums, guint count,
                         const char *(*name)(unsigned), const char *what, const char *files)
{
    g_autoptr(GArray) rows = g_array_append_vals(ARRAY_NEW(struct summary_row), sums, count);
    struct bars bars = {0};
    double total = 0;
    g_array_sort(rows, most_waiting_first);
    ARRAY_FOREACH (const struct summary_row, row, rows) {
        if (!row->seconds)
            continue;
        const char *label = html_label(name(row->key.subject));
        int bar = add_bar(&bars, label, row->cpu_seconds, row->users);
        bars.values[bar][bar] = (double)row->cpu_seconds / HOUR;
        bars.series[bar] = (struct series){label, name(row->key.subject), bars.values[bar], false};
        total += bars.values[bar][bar];
    }
    g_autofree char *title =
        g_strdup_printf("The largest %s is \"%s\", at %s", what, bars.labels[0],
                        figure_percent(fraction_of(bars.values[0][0], total)).text);
    draw_bars(page, &bars, title, files);
}

static int longest_first(const void *a, const void *b)
{
    return COMPARE(waited_total((*(struct recap_partition *const *)b)->by_cause).cpu_seconds,
                   waited_total((*(struct recap_partition *const *)a)->by_cause).cpu_seconds);
}

static void add_partition_bars(GString *page, const struct recap *recap)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    struct bars bars = {.series_count = CAUSES - 1};
    ARRAY_FOREACH (struct recap_partition, partition, recap->partitions)
        if (waited_total(partition->by_cause).seconds)
            g_ptr_array_add(rows, partition);
    g_ptr_array_sort(rows, longest_first);
    for (guint i = 0; i < MIN(rows->len, MOST_BARS); i++) {
        const struct recap_partition *row = rows->pdata[i];
        g_ptr_array_add(labels,
                        g_strconcat(row->name, row->preemptible ? " (preemptible)" : "", NULL));
        add_bar(&bars, labels->pdata[i], waited_total(row->by_cause).cpu_seconds, row->users);
        for (int s = 0; s < CAUSES - 1; s++) {
            const char *name = cause_name(s + 1);
            bars.values[s][i] = (double)row->by_cause[s + 1].cpu_seconds / HOUR;
            bars.series[s] = (struct series){html_label(name), name, bars.values[s], false};
        }
    }
    if (rows->len < 2)
        return;
    const struct recap_partition *first = rows->pdata[0];
    g_autofree char *title = g_strdup_printf(
        "%s of the waiting was in %s",
        figure_percent(fraction_of((double)waited_total(first->by_cause).cpu_seconds,
                                   (double)waited_total(recap->by_cause).cpu_seconds))
            .text,
        bars.labels[0]);
    draw_bars(page, &bars, title, "summary.csv sharing.csv");
}

void section_waiting(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    if (!review->recap->totals.all) {
        html_element(page, "p", "No eligible job waited.");
        return;
    }
    html_element(
        page, "p",
        "Eligible jobs waited %s hours in all, or %s CPU-hours when each is weighed by the "
        "CPUs that it asked for. Many can wait for one node, so this is not capacity that "
        "could be won back.",
        figure_rounded((double)review->recap->totals.all / HOUR).text,
        figure_rounded((double)waited_total(review->recap->by_cause).cpu_seconds / HOUR).text);
    g_string_append(page, "<div class=\"pair\">");
    add_sum_bars(page, review->by_remedy, REMEDIES, remedy_name, "share", "remedies.csv");
    add_sum_bars(page, review->by_cause + 1, CAUSES - 1, cause_name, "cause", "causes.csv");
    g_string_append(page, "</div>");
    add_partition_bars(page, review->recap);
}

static void add_percentile(GString *page, const struct waits *waits, int percent)
{
    double seconds = (double)histogram_percentile(&waits->lengths, percent);
    table_figure(page, seconds, waits->who.jobs ? figure_wait(seconds) : (struct figure){""});
}

static void add_waits(GString *page, const struct waits *waits)
{
    table_count(page, waits->who.jobs);
    table_count(page, waits->who.users);
    add_percentile(page, waits, 50);
    add_percentile(page, waits, 90);
    table_count(page, histogram_jobs(&waits->lengths, OUTCOME_CANCELLED));
    table_count(page, histogram_jobs(&waits->lengths, OUTCOME_WAITING));
}

static void add_partition_table(GString *page, const struct review *review)
{
    size_t count = 0;
    table_begin(page, "Partition|" WAITS_HEADINGS);
    for (guint i = 0; i < review->service.rows->len; i++) {
        const struct service_row *row = review->service.rows->pdata[i];
        if (row->key.partition == NONE || row->key.size != NONE || row->key.limit != NONE ||
            count++ >= MOST_ROWS)
            continue;
        table_row(page);
        table_text(page, "%s%s", history_partition_name(review->history, row->key.partition),
                   row->key.role == ROLE_PREEMPTIBLE ? " (preemptible)" : "");
        add_waits(page, &row->waits);
    }
    table_end(page, "service.csv histograms.csv", rows_left_out(count));
}

static double tail_of(const struct service_row *row)
{
    return row ? (double)histogram_percentile(&row->waits.lengths, 90) : 0;
}

static void add_heat_cell(GString *page, const struct service_row *row, double longest)
{
    if (!row) {
        table_text(page, "%s", "");
        return;
    }
    g_string_append_printf(page, "<td class=\"n heat\" data-value=\"%.0f\" style=\"--heat:%.2f\">",
                           tail_of(row), sqrt(fraction_of(tail_of(row), longest)));
    html_text(page, "%s / %s ",
              figure_wait((double)histogram_percentile(&row->waits.lengths, 50)).text,
              figure_wait(tail_of(row)).text);
    html_element(page, "small", "%s, %s", figure_of(row->waits.who.jobs, "job").text,
                 figure_of(row->waits.who.users, "user").text);
    g_string_append(page, "</td>");
}

/* The last row and column are for all sizes and all limits. */
struct heatmap {
    const struct service_row *cells[SIZE_CLASSES + 1][LIMIT_CLASSES + 1];
    const struct service_row *worst_size;
    double longest;
};

static struct heatmap arrange_heatmap(const struct service *service, enum role role)
{
    struct heatmap map = {0};
    for (guint i = 0; i < service->rows->len; i++) {
        const struct service_row *row = service->rows->pdata[i];
        struct service_key key = row->key;
        if (key.partition != NONE || key.role != (int)role)
            continue;
        map.cells[key.size == NONE ? SIZE_CLASSES : key.size]
                 [key.limit == NONE ? LIMIT_CLASSES : key.limit] = row;
        map.longest = MAX(map.longest, tail_of(row));
        if (key.size != NONE && key.limit == NONE && tail_of(row) >= tail_of(map.worst_size))
            map.worst_size = row;
    }
    return map;
}

static void add_heatmap(GString *page, const struct service *service)
{
    struct heatmap map = arrange_heatmap(service, ROLE_ORDINARY);
    g_autoptr(GString) headings = g_string_new("Size, by time limit");
    if (!map.worst_size || map.longest <= 0)
        return;
    for (int limit = 0; limit <= LIMIT_CLASSES; limit++)
        if (map.cells[SIZE_CLASSES][limit])
            g_string_append_printf(headings, "|#%s",
                                   limit < LIMIT_CLASSES ? limit_class_name(limit) : "all");
    html_element(page, "h3", "Jobs of %s waited longest: 9 in 10 up to %s",
                 size_class_name(map.worst_size->key.size),
                 figure_wait(tail_of(map.worst_size)).text);
    html_element(page, "div class=\"unit\"",
                 "median / 90th percentile of the wait, without preemptible work");
    table_begin(page, headings->str);
    for (int size = 0; size <= SIZE_CLASSES; size++) {
        if (!map.cells[size][LIMIT_CLASSES])
            continue;
        table_row(page);
        html_element(page, "td class=\"name\"", "%s",
                     size < SIZE_CLASSES ? size_class_name(size) : "all");
        for (int limit = 0; limit <= LIMIT_CLASSES; limit++)
            if (map.cells[SIZE_CLASSES][limit])
                add_heat_cell(page, map.cells[size][limit], map.longest);
    }
    table_end(page, "service.csv", 0);
}

static int most_use_first(const void *a, const void *b)
{
    return COMPARE((*(struct account_row *const *)b)->used_cpu_seconds,
                   (*(struct account_row *const *)a)->used_cpu_seconds);
}

/* The least use among the accounts that are shown. No account uses more than its parent. */
static uint64_t least_use_shown(const GPtrArray *accounts, guint most)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < accounts->len; i++)
        g_ptr_array_add(sorted, accounts->pdata[i]);
    g_ptr_array_sort(sorted, most_use_first);
    return sorted->len > most ? ((struct account_row *)sorted->pdata[most])->used_cpu_seconds + 1
                              : 0;
}

static void add_accounts(GString *page, const GPtrArray *accounts)
{
    uint64_t least = least_use_shown(accounts, MOST_ROWS / 3);
    size_t left_out = 0;
    html_element(page, "h3", "Accounts, each with those below it");
    table_begin(page, "Account|#CPU-h used|#CPU-h waited|" WAITS_HEADINGS);
    for (guint i = 0; i < accounts->len; i++) {
        const struct account_row *row = accounts->pdata[i];
        if (row->used_cpu_seconds < least) {
            left_out++;
            continue;
        }
        g_autofree char *tag =
            g_strdup_printf("td class=\"name\" style=\"text-indent:%dem\"", row->depth);
        table_row(page);
        html_element(page, tag, "%s", *row->name ? row->name : "(none)");
        table_hours(page, (double)row->used_cpu_seconds);
        table_hours(page, (double)row->waited.cpu_seconds);
        add_waits(page, &row->waits);
    }
    table_end(page, "accounts.csv", left_out);
}

void section_service(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    if (!review->recap->jobs) {
        html_element(page, "p", "No job was eligible to start.");
        return;
    }
    html_element(page, "p",
                 "A wait runs from when a job becomes eligible. Jobs that were cancelled, or still "
                 "wait, count with their wait so far.");
    add_partition_table(page, review);
    add_heatmap(page, &review->service);
    add_accounts(page, review->accounts);
}

static void add_mix_chart(GString *page, const struct request_mix *mix, enum mix_measure measure,
                          const char *title, const char *unit)
{
    double within[MIX_BINS];
    double above[MIX_BINS];
    const char *labels[MIX_BINS];
    for (int i = 0; i < MIX_BINS; i++) {
        above[i] = (double)mix->bins[measure][i].above_node;
        within[i] = (double)mix->bins[measure][i].who.jobs - above[i];
        labels[i] = mix_bin_name(measure, i);
    }
    bool of_memory = measure == MIX_MEMORY_PER_CPU;
    struct series series[] = {{of_memory ? "within the node's share" : "jobs", "a", within, false},
                              {"above it", "b", above, false}};
    if (mix->jobs[measure])
        chart_columns(page, &(struct chart){title, unit, "requests.csv", series, 1 + of_memory,
                                            MIX_BINS, figure_count, LOW_CHART, .labels = labels});
}

void section_requests(GString *page, const struct page_content *content)
{
    const struct request_mix *mix = &content->review->requests;
    if (!mix->jobs[MIX_MEMORY_PER_CPU] && !mix->jobs[MIX_LIMIT_USED]) {
        html_element(page, "p", "No job's request could be compared with its run.");
        return;
    }
    g_autofree char *memory =
        content->review->recap->knows_idle
            ? g_strdup_printf("%s of jobs held more than their share of memory",
                              figure_percent(fraction_of((double)mix->above_node,
                                                         (double)mix->jobs[MIX_MEMORY_PER_CPU]))
                                  .text)
            : g_strdup("Memory per CPU");
    g_autofree char *limits = g_strdup_printf(
        "%s of jobs used at most a quarter of their time limit",
        figure_percent(fraction_of((double)mix->short_of_limit, (double)mix->jobs[MIX_LIMIT_USED]))
            .text);
    g_string_append(page, "<div class=\"pair\">");
    add_mix_chart(page, mix, MIX_MEMORY_PER_CPU, memory, "jobs, by memory per CPU (up to)");
    add_mix_chart(page, mix, MIX_LIMIT_USED, limits, "jobs, by share of the limit used (up to)");
    g_string_append(page, "</div>");
}

static bool is_shared(const struct service_row *row)
{
    return (row->key.role != ROLE_ORDINARY && row->waits.who.jobs) || row->preempted.jobs;
}

static void add_sharing_summary(GString *page, const struct history *history, const GPtrArray *rows)
{
    const struct service_row *slowest = NULL;
    uint64_t preempted = 0;
    uint64_t lost = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct service_row *row = rows->pdata[i];
        if (row->key.role == ROLE_OWNER && tail_of(row) >= tail_of(slowest))
            slowest = row;
        preempted += row->preempted.jobs;
        lost += row->lost_cpu_seconds;
    }
    g_string_append(page, "<p>");
    if (slowest)
        html_text(page, "Owners waited longest in %s: 9 in 10 up to %s. ",
                  history_partition_name(history, slowest->key.partition),
                  figure_wait(tail_of(slowest)).text);
    if (preempted)
        html_text(page, "Preemption stopped %s, which had run for %s CPU-hours.",
                  figure_of(preempted, "job").text, figure_rounded((double)lost / HOUR).text);
    else
        html_text(page, "No job was ended by preemption.");
    g_string_append(page, "</p>");
}

void section_sharing(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < review->service.by_role->len; i++)
        if (is_shared(review->service.by_role->pdata[i]))
            g_ptr_array_add(rows, review->service.by_role->pdata[i]);
    if (!rows->len) {
        html_element(page, "p",
                     "No job is known to have outranked others, or to have been preempted.");
        return;
    }
    add_sharing_summary(page, review->history, rows);
    table_begin(page, "Partition|Role|" WAITS_HEADINGS "|#Preempted|#CPU-h lost");
    for (guint i = 0; i < MIN(rows->len, MOST_ROWS); i++) {
        const struct service_row *row = rows->pdata[i];
        table_row(page);
        table_text(page, "%s", history_partition_name(review->history, row->key.partition));
        table_text(page, "%s", role_name(row->key.role));
        add_waits(page, &row->waits);
        table_count(page, row->preempted.jobs);
        table_hours(page, (double)row->lost_cpu_seconds);
    }
    table_end(page, "sharing.csv", rows_left_out(rows->len));
}
