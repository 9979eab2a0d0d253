#include "reports/trend/text.h"

#include "reports/terminal.h"

enum { MOST_ACTIONS = 10, MOST_CHANGES = 20, INDENT = 13, CAUSES_NAMED = 3 };

char *trend_scarce_text(const struct trend_period *period)
{
    return *period->scarce_resource
               ? g_strdup_printf("%s in %s", period->scarce_resource, period->scarce_group)
               : g_strdup("");
}

char *trend_extent_text(const struct trend *trend, const struct trend_cluster *cluster)
{
    const struct trend_period *periods = ARRAY_DATA(cluster->periods, struct trend_period);
    guint count = cluster->periods->len, gaps = 0;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %s", figure_of(count, calendar_unit_name(trend->unit)).text,
                    periods[0].label.text);
    if (count > 1)
        g_string_append_printf(text, " to %s", periods[count - 1].label.text);
    for (guint i = 0; i < count; i++)
        gaps += !periods[i].covered;
    if (gaps)
        g_string_append_printf(text, "; %u with no report", gaps);
    return g_string_free(text, FALSE);
}

static void print_line(FILE *stream, GString *line)
{
    terminal_print_line(stream, "%s", g_strchomp(line->str));
}

static void append_capacity(GString *line, const struct trend_period *period)
{
    const struct ledger *ledger = &period->capacity;
    for (enum band band = 0; band < BANDS; band++)
        g_string_append_printf(
            line, "%10s",
            period->sized ? figure_percent(ledger_share(ledger, RESOURCE_CPU, band)).text : "-");
    g_string_append_printf(line, "%10s",
                           ledger_total(ledger, RESOURCE_GPU)
                               ? figure_percent(ledger_share(ledger, RESOURCE_GPU, BAND_USED)).text
                               : "-");
}

static void append_waits(GString *line, const struct trend_period *period)
{
    const struct trend_waits *waits = &period->waits;
    g_autofree char *scarce = trend_scarce_text(period);
    g_string_append_printf(line, "%10s", figure_count((double)waits->all_jobs).text);
    for (int i = 0; i < PERCENTILES; i++)
        g_string_append_printf(line, "%8s",
                               waits->all_jobs ? figure_duration((double)waits->percentiles[i]).text
                                               : "-");
    g_string_append_printf(line, "  %s", scarce);
}

static void append_causes(GString *line, const struct trend_period *period)
{
    struct waited total = waited_total(period->by_cause);
    bool named[CAUSES] = {0};
    g_string_append_printf(line, "%10s", figure_rounded((double)total.seconds / HOUR).text);
    for (int place = 0; place < CAUSES_NAMED; place++) {
        int longest = NONE;
        for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++)
            if (!named[cause] && period->by_cause[cause].seconds >
                                     (longest == NONE ? 0 : period->by_cause[longest].seconds))
                longest = cause;
        if (longest == NONE)
            return;
        named[longest] = true;
        double share = (double)period->by_cause[longest].seconds / (double)total.seconds;
        g_string_append_printf(line, "%s %s %s", place ? "," : " ", figure_percent(share).text,
                               cause_name(longest));
    }
}

static void print_table(FILE *stream, const struct trend_cluster *cluster, const char *title,
                        const char *headings,
                        void (*append)(GString *, const struct trend_period *))
{
    g_autoptr(GString) line = g_string_new(NULL);
    fprintf(stream, "\n%s%-12s%s covered%s\n", terminal_style(stream, STYLE_BOLD), title,
            terminal_style(stream, STYLE_PLAIN), headings);
    ARRAY_FOREACH (const struct trend_period, period, cluster->periods) {
        g_string_printf(line, "%-10s %c", period->label.text, period->changes->len ? '*' : ' ');
        if (period->covered) {
            g_string_append_printf(line, "%8s", figure_percent(trend_coverage(period)).text);
            append(line, period);
        } else {
            g_string_append(line, "     gap");
        }
        print_line(stream, line);
    }
}

static char *action_text(const struct trend_action *action)
{
    const struct {
        int amount;
        const char *unit;
    } costs[] = {{RESOURCE_CPU, "CPU-h idle"},
                 {RESOURCE_GPU, "GPU-h idle"},
                 {ACTION_SECONDS, "job-h waited"}};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s. ", action->key);
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++)
        if (action->amounts[costs[i].amount])
            g_string_append_printf(
                text, "%s %s, ",
                figure_rounded((double)action->amounts[costs[i].amount] / HOUR).text,
                costs[i].unit);
    g_string_append_printf(text, "last in %s", action->last->label.text);
    if (*action->step)
        g_string_append_printf(text, ". Next: %s", action->step);
    return g_string_free(text, FALSE);
}

static void append_actions(GString *out, const struct trend *trend,
                           const struct trend_cluster *cluster)
{
    int count = 0;
    ARRAY_FOREACH (const struct trend_action, action, cluster->actions) {
        if (action->periods < 2 || action->expected || ++count > MOST_ACTIONS)
            continue;
        g_autofree char *text = action_text(action);
        g_string_append(out, count == 1 ? "\nRecurring actions\n" : "");
        terminal_wrap(out,
                      figure_of((uint64_t)action->periods, calendar_unit_name(trend->unit)).text,
                      INDENT, text);
    }
    if (count > MOST_ACTIONS)
        g_string_append_printf(out, "%*sand %d more; --out DIR lists all\n", INDENT, "",
                               count - MOST_ACTIONS);
}

static void append_changes(GString *out, const struct trend_cluster *cluster)
{
    guint left_out = cluster->changes->len - MIN(cluster->changes->len, MOST_CHANGES);
    g_string_append(out, cluster->changes->len ? "\n* Changes\n" : "");
    if (left_out)
        g_string_append_printf(out, "%*s%u earlier; --out DIR lists all\n", INDENT, "", left_out);
    for (guint i = left_out; i < cluster->changes->len; i++) {
        const struct recap_change *change =
            &g_array_index(cluster->changes, struct recap_change, i);
        terminal_wrap(out, figure_time(change->time, "%F").text, INDENT, change->text);
    }
}

static void print_cluster(FILE *stream, const struct trend *trend,
                          const struct trend_cluster *cluster)
{
    g_autofree char *extent = trend_extent_text(trend, cluster);
    g_autoptr(GString) text = g_string_new(NULL);
    terminal_print_line(stream, "%s: %s", cluster->name, extent);
    for (enum band band = 0; band < BANDS; band++)
        g_string_append_printf(text, "%10s", band_name(band));
    print_table(stream, cluster, "CPU time", g_string_append(text, " GPUs used")->str,
                append_capacity);
    print_table(stream, cluster, "Waiting", " job-hours  main causes", append_causes);
    print_table(stream, cluster, "Waits", "      jobs     p50     p90     p99  scarce resource",
                append_waits);
    append_actions(g_string_truncate(text, 0), trend, cluster);
    append_changes(text, cluster);
    fputs(text->str, stream);
}

void trend_text_print(FILE *stream, const struct trend *trend)
{
    for (guint i = 0; i < trend->clusters->len; i++) {
        fputs(i ? "\n" : "", stream);
        print_cluster(stream, trend, trend->clusters->pdata[i]);
    }
}
