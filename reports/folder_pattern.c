#include "reports/folder_pattern.h"

#include "audit/model/calendar.h"

#include <string.h>
#include <time.h>

/* The name comes from the source, and must not lead out of the folder. */
static char *file_name_for(const char *cluster)
{
    char *name = g_strdup(cluster && *cluster ? cluster : "cluster");
    if (*name == '.')
        *name = '_';
    return g_strdelimit(name, "/%", '_');
}

char *folder_pattern_expand(const char *pattern, const char *cluster, int64_t start)
{
    g_auto(GStrv) parts = g_strsplit(pattern, FOLDER_PATTERN_CLUSTER, -1);
    g_autofree char *name = file_name_for(cluster);
    g_autofree char *format = g_strjoinv(name, parts);
    struct tm fields = calendar_fields(start);
    char path[PATH_MAX];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(path, sizeof path, format, &fields);
#pragma GCC diagnostic pop
    return g_strdup(length ? path : format);
}

static int64_t previous_start(struct period window)
{
    struct tm start = calendar_fields(window.start), end = calendar_fields(window.end);
    int64_t length = period_seconds(window);
    /* Where the clocks go forward at midnight, a day begins at one. */
    bool whole_days = calendar_fields(window.start - 1).tm_mday != start.tm_mday &&
                      calendar_fields(window.end - 1).tm_mday != end.tm_mday;
    if (!whole_days)
        return window.start - length;
    if (start.tm_mday == 1 && end.tm_mday == 1)
        start.tm_mon -= (end.tm_year - start.tm_year) * 12 + end.tm_mon - start.tm_mon;
    else
        start.tm_mday -= (int)((length + DAY / 2) / DAY);
    start.tm_hour = 0;
    start.tm_isdst = -1;
    return mktime(&start);
}

char *folder_pattern_previous(const char *pattern, const char *cluster, struct period window)
{
    g_autofree char *present = folder_pattern_expand(pattern, cluster, window.start);
    g_autofree char *previous = folder_pattern_expand(pattern, cluster, previous_start(window));
    return strcmp(present, previous) == 0 ? NULL : g_steal_pointer(&previous);
}
