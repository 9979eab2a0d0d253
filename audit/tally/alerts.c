#include "audit/tally/alerts.h"

#include "audit/model/figure.h"

static const struct {
    const char *name;
    double usual;
    const char *measure; /* what follows a percentage; NULL if it is none */
} kinds[ALERTS] = {
    [ALERT_IDLE] = {"idle", 10, "of CPU time sat idle while jobs waited"},
    [ALERT_IMPOSSIBLE] = {"impossible", 0, NULL},
    [ALERT_UNEXPLAINED] = {"unexplained", 5, "of CPU-hours waited are unexplained"},
    [ALERT_AUDIT] = {"audit", 2, "of starts failed the self-audit"},
    [ALERT_STALE] = {"stale", 0, NULL},
};

static bool read_threshold(enum alert alert, const char *text, double *most)
{
    char *end = NULL;
    bool is_share = kinds[alert].measure != NULL;
    *most = g_ascii_strtod(text, &end);
    return alert != ALERT_STALE && g_ascii_isdigit(*text) && (!is_share || *most <= 100) &&
           (!*end || (is_share && g_str_equal(end, "%")));
}

bool alerts_add(struct alerts *alerts, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    const char *name = parts[0] ? g_strstrip(parts[0]) : "";
    bool known = false;
    for (enum alert alert = 0; alert < ALERTS; alert++) {
        if (!g_str_equal(name, kinds[alert].name) && !g_str_equal(text, "all"))
            continue;
        known = alerts->watched[alert] = true;
        alerts->most[alert] = kinds[alert].usual;
        if (parts[1] && !read_threshold(alert, g_strstrip(parts[1]), &alerts->most[alert]))
            return false;
    }
    return known;
}

static double measure(enum alert alert, const struct recap *recap)
{
    switch (alert) {
    case ALERT_IDLE:
        return 100 * ledger_idle_while_waiting(&recap->capacity, RESOURCE_CPU);
    case ALERT_IMPOSSIBLE:
        return (double)recap->impossible_jobs;
    case ALERT_UNEXPLAINED:
        return 100 * recap_remedy_share(recap, REMEDY_UNEXPLAINED);
    case ALERT_AUDIT:
        return 100 * fraction_of((double)recap->failed_starts, (double)recap->starts);
    default:
        return recap->stale;
    }
}

char *alerts_test(const struct alerts *alerts, enum alert alert, const struct recap *recap)
{
    double value = measure(alert, recap);
    if (!alerts->watched[alert] || value <= alerts->most[alert])
        return NULL;
    if (alert == ALERT_STALE)
        return g_strdup("the records stop well before the end that was asked for");
    if (alert == ALERT_IMPOSSIBLE)
        return g_strdup_printf("%s can never start (threshold %g)",
                               figure_of(recap->impossible_jobs, "job").text, alerts->most[alert]);
    return g_strdup_printf("%s %s (threshold %g%%)", figure_percent(value / 100).text,
                           kinds[alert].measure, alerts->most[alert]);
}
