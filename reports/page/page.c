#include "reports/page/page.h"

#include "reports/headlines.h"
#include "reports/page/sections.h"
#include "reports/trend/page.h"

struct section {
    const char *id, *title, *question;
    section_writer *write;
    int lead; /* its place among those that lead a capacity review, or 0 */
};

enum { LEADS = 4 };

static const struct section sections[] = {
    {"verdict", "Verdict", "How did it go, and can this be trusted?", section_verdict, 1},
    {"to-do", "To do", "What should be fixed first?", section_to_do, 0},
    {"never-starts", "Never starts", "Whose jobs need changing?", section_never_starts, 0},
    {"capacity", "Capacity", "Where did the machine go, and when?", section_capacity, 0},
    {"waiting", "Waiting", "Hardware, policy or request?", section_waiting, 0},
    {"service", "Service", "Who waits, and how long?", section_service, 3},
    {"shortage", "Shortage", "What ran out?", section_shortage, 2},
    {"limits", "Limits", "Which limits idle the nodes?", section_limits, 0},
    {"requests", "Requests", "Do requests match nodes and run times?", section_requests, 0},
    {"sharing", "Sharing", "Did owners get their nodes promptly?", section_sharing, 0},
    {"scheduler", "Scheduler", "Does backfill keep up with the queue?", section_scheduler, 0},
    {"unexplained", "Unexplained", "What needs a person?", section_unexplained, 0},
    {"trend", "Trend", "Is it getting worse?", section_trend, 4},
    {"data", "Data", "What is missing or estimated?", section_data, 0},
};

bool section_lacks_capacity(GString *page, const struct review *review)
{
    if (!review->recap->knows_idle)
        html_element(page, "p", "What was free on the nodes is not known.");
    return !review->recap->knows_idle;
}

void section_trend(GString *page, const struct page_content *content)
{
    const char *objection = trend_objection(content->review->recap);
    if (objection)
        html_element(page, "p", "This report has no place in a trend: %s.", objection);
    else if (!content->weeks || !trend_page_add_summary(page, content->weeks))
        html_element(page, "p",
                     "No earlier week was found. Reports find each other through a date "
                     "in --out, such as reports/%%G-W%%V.");
}

static int leads_first(const void *a, const void *b)
{
    int x = ((const struct section *)a)->lead;
    int y = ((const struct section *)b)->lead;
    return COMPARE(x ? x : LEADS + 1, y ? y : LEADS + 1);
}

GString *page_format(const struct page_content *content)
{
    const struct recap *recap = content->review->recap;
    bool for_managers = content->review->options.for_managers;
    g_autoptr(GArray) order =
        g_array_append_vals(ARRAY_NEW(struct section), sections, G_N_ELEMENTS(sections));
    if (for_managers)
        g_array_sort(order, leads_first);

    g_autofree char *title = headline_subject(recap);
    g_autofree char *subtitle = g_strdup_printf(
        "%s, from %s to %s. %s of %s.",
        for_managers ? "Capacity review" : "Why jobs waited, and where the capacity went",
        figure_time(recap->window.start, "%F %R").text,
        figure_time(recap->window.end, "%F %R %Z").text, figure_of(recap->jobs, "job").text,
        figure_of(recap->users, "user").text);
    GString *page = html_begin(title, subtitle);
    if (content->label)
        html_element(page, "p class=\"warning\"", "%s", content->label);
    g_string_append(page, "<nav>");
    ARRAY_FOREACH (const struct section, section, order)
        g_string_append_printf(page, "<a href=\"#%s\">%s</a>", section->id, section->title);
    g_string_append(page, "</nav>\n");
    ARRAY_FOREACH (const struct section, section, order) {
        html_section_begin(page, section->id, section->title, section->question);
        section->write(page, content);
        html_section_end(page);
    }
    html_end(page);
    return page;
}
