#include "reports/terminal.h"
#include "reports/whatif/wording.h"
#include "reports/whatif/writers.h"

enum { LABEL_WIDTH = 13, NAME_WIDTH = 28, CELL_WIDTH = 13 };

/* Of a longer list of accounts, so many are shown at each end. */
enum { ACCOUNTS_AT_EACH_END = 5 };

static void add_remarks(GString *out, const struct comparison *comparison, int first, int end)
{
    for (int remark = first; remark < end; remark++) {
        g_autofree char *text = remark_text(comparison, remark);
        if (text)
            terminal_wrap(out, remark_label(remark), LABEL_WIDTH, text);
    }
}

static void add_line(GString *out, const char *name, const struct figure cells[SCENARIOS],
                     const char *effect)
{
    g_autofree char *safe = terminal_safe(name);
    g_string_append_printf(out, "%s%*s", safe, MAX(0, NAME_WIDTH - terminal_width(safe)), "");
    for (int s = 0; s < SCENARIOS; s++)
        g_string_append_printf(out, "%*s", CELL_WIDTH, cells[s].text);
    /* A mark of doubt hangs out to the right. */
    int width = !*effect ? 0 : CELL_WIDTH + (g_str_has_suffix(effect, "?") ? 2 : 0);
    g_string_append_printf(out, "%*s\n", width, effect);
}

static void add_heading(GString *out, const char *title, bool with_recorded)
{
    struct figure names[SCENARIOS] = {{""}};
    for (int s = !with_recorded; s < SCENARIOS; s++)
        g_strlcpy(names[s].text, scenario_name(s), sizeof names[s].text);
    add_line(g_string_append_c(out, '\n'), title, names, "effect");
}

static void add_row(GString *out, const char *name, const struct standing_row *row)
{
    struct figure cells[SCENARIOS];
    for (int s = 0; s < SCENARIOS; s++)
        cells[s] = whatif_waiting(row->in[s].wait_seconds);
    add_line(out, name, cells, whatif_effect(row).text);
}

static void add_totals(GString *out, const struct standing_row *total)
{
    add_heading(out, "ALL JOBS", true);
    add_row(out, "waiting", total);
    for (int measure = 0; measure < MEASURES_SHOWN; measure++) {
        struct figure cells[SCENARIOS];
        for (int s = 0; s < SCENARIOS; s++)
            cells[s] = whatif_measure(&total->in[s], measure);
        add_line(out, whatif_measure_name(measure), cells, "");
    }
}

static void add_table(GString *out, const char *title, const GArray *rows, guint at_each_end)
{
    add_heading(out, title, true);
    for (guint i = 0; i < rows->len; i++) {
        const struct standing_row *row = &g_array_index(rows, struct standing_row, i);
        if (i < at_each_end || rows->len - i <= at_each_end)
            add_row(out, row->name, row);
        else if (i == at_each_end)
            g_string_append_printf(out, "(%u more)\n", rows->len - 2 * at_each_end);
    }
}

static void add_causes(GString *out, const struct comparison *comparison)
{
    add_heading(out, "WAITING BY CAUSE", false);
    for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++) {
        uint64_t before = comparison->baseline->by_cause[cause];
        uint64_t after = comparison->changed->by_cause[cause];
        struct figure cells[SCENARIOS] = {{""}, whatif_waiting(before), whatif_waiting(after)};
        if (before || after)
            add_line(out, cause_name(cause), cells, whatif_difference(before, after).text);
    }
}

GString *whatif_text(const struct comparison *comparison)
{
    GArray *const *rows = comparison->standings.rows;
    g_autofree char *subject = whatif_subject(comparison);
    GString *out = g_string_new(NULL);
    terminal_wrap(out, "", 0, subject);
    add_remarks(out, comparison, 0, REMARK_ASSUMED);
    add_totals(out, comparison_total(comparison));
    add_table(out, "WAITING BY PARTITION", rows[GROUPING_PARTITION], G_MAXUINT);
    add_table(out, "WAITING BY ACCOUNT", rows[GROUPING_ACCOUNT], ACCOUNTS_AT_EACH_END);
    add_table(out, "WAITING BY JOB SIZE", rows[GROUPING_SIZE], G_MAXUINT);
    add_causes(out, comparison);
    g_string_append_c(out, '\n');
    if (comparison->changes->len)
        g_string_append_printf(out, "%s\n", whatif_doubt_note);
    add_remarks(out, comparison, REMARK_ASSUMED, REMARKS);
    return out;
}
