#include "audit/model/calendar.h"

const char *calendar_unit_name(enum calendar_unit unit)
{
    static const char *const names[CALENDAR_UNITS] = {"day", "week", "month", "quarter"};
    return names[unit];
}

bool calendar_unit_parse(const char *name, enum calendar_unit *unit)
{
    for (*unit = 0; *unit < CALENDAR_UNITS; ++*unit)
        if (g_ascii_strcasecmp(name, calendar_unit_name(*unit)) == 0)
            return true;
    return false;
}

struct tm calendar_fields(int64_t time)
{
    struct tm fields = {0};
    tzset();
    localtime_r(&(time_t){time}, &fields);
    return fields;
}

/* Where clocks go back to midnight, the day begins at the first of the two. */
static int64_t midnight(int year, int month, int day)
{
    struct tm fields = {.tm_year = year, .tm_mon = month, .tm_mday = day, .tm_isdst = -1};
    int64_t time = mktime(&fields);
    return calendar_fields(time - HOUR).tm_mday == fields.tm_mday ? time - HOUR : time;
}

struct period calendar_period(enum calendar_unit unit, int64_t time)
{
    struct tm now = calendar_fields(time);
    if (unit == UNIT_DAY || unit == UNIT_WEEK) {
        int days = unit == UNIT_DAY ? 1 : 7;
        int first = now.tm_mday - (now.tm_wday + 6) % days;
        return (struct period){midnight(now.tm_year, now.tm_mon, first),
                               midnight(now.tm_year, now.tm_mon, first + days)};
    }
    int months = unit == UNIT_MONTH ? 1 : 3;
    int first = now.tm_mon - now.tm_mon % months;
    return (struct period){midnight(now.tm_year, first, 1),
                           midnight(now.tm_year, first + months, 1)};
}

struct figure calendar_label(enum calendar_unit unit, int64_t time)
{
    static const char *const formats[] = {"%F", "%G-W%V", "%Y-%m"};
    if (unit != UNIT_QUARTER)
        return figure_time(time, formats[unit]);
    struct tm fields = calendar_fields(time);
    struct figure label;
    g_snprintf(label.text, sizeof label.text, "%d-Q%d", fields.tm_year + 1900,
               fields.tm_mon / 3 + 1);
    return label;
}

int64_t calendar_hour(int64_t time)
{
    return time - (time + DAY + calendar_fields(time).tm_gmtoff) % HOUR;
}
