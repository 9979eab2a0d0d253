#include "audit/input/printed_time.h"

#include <string.h>
#include <time.h>

/* A smaller number is more likely a spreadsheet's count of days than a time. */
#define FIRST_TIME INT64_C(100000000)
#define LAST_TIME INT64_C(4290000000)

static int offset_at(int64_t time)
{
    time_t moment = time;
    struct tm local;
    return localtime_r(&moment, &local) ? (int)local.tm_gmtoff : 0;
}

/* `clock` is the local time, counted as if it were UTC. */
static struct printed_time from_local(struct printed_zone *zone, int64_t clock)
{
    if (zone->utc || clock < FIRST_TIME)
        return (struct printed_time){clock, 0};
    int64_t day = clock / DAY;
    size_t slot = (size_t)day % PRINTED_ZONE_DAYS;
    if (zone->days[slot].day != day) {
        zone->days[slot].day = day;
        zone->days[slot].before = offset_at((day - 1) * DAY);
        zone->days[slot].after = offset_at((day + 2) * DAY);
    }
    int before = zone->days[slot].before;
    int after = zone->days[slot].after;
    if (before == after)
        return (struct printed_time){clock - before, 0};
    bool fits_before = offset_at(clock - before) == before;
    bool fits_after = offset_at(clock - after) == after;
    zone->skipped += !fits_before && !fits_after;
    return (struct printed_time){clock - (fits_after && !fits_before ? after : before),
                                 fits_before && fits_after ? before - after : 0};
}

/* Two digits, or a number that no part of a time can be. */
static int two_digits(const char *text)
{
    unsigned tens = (unsigned)text[0] - '0';
    unsigned ones = (unsigned)text[1] - '0';
    return tens < 10 && ones < 10 ? (int)(tens * 10 + ones) : 9999;
}

/* Days since 1970. Years are counted from March, which puts the leap day last. */
static int64_t days_of(int year, int month, int day)
{
    int64_t years = year - (month < 3);
    int64_t months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day -
           719469;
}

static bool parse_offset(const char *text, size_t length, int *offset)
{
    if (length == 1 && *text == 'Z')
        return true;
    if ((*text != '+' && *text != '-') || length < 5 || length != 5U + (text[3] == ':'))
        return false;
    int hours = two_digits(text + 1);
    int minutes = two_digits(text + length - 2);
    *offset = (*text == '-' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return hours < 24 && minutes < 60;
}

/* By hand, because strptime() and mktime() would take longer than all else in a job's row. */
static bool parse_iso(struct printed_zone *zone, const char *text, size_t length,
                      struct printed_time *time)
{
    enum { ISO_LENGTH = 19 };
    if (length < ISO_LENGTH || text[7] != text[4] || !strchr("T _-", text[10]) || text[13] != ':' ||
        text[16] != ':')
        return false;
    int year = two_digits(text) * 100 + two_digits(text + 2);
    int month = two_digits(text + 5);
    int day = two_digits(text + 8);
    int hour = two_digits(text + 11);
    int minute = two_digits(text + 14);
    int second = two_digits(text + 17);
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 ||
        second > 59 || (day > 28 && day > g_date_get_days_in_month(month, (GDateYear)year)))
        return false;
    int64_t clock = days_of(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second;
    int offset = 0;
    if (length > ISO_LENGTH && !parse_offset(text + ISO_LENGTH, length - ISO_LENGTH, &offset))
        return false;
    *time =
        length > ISO_LENGTH ? (struct printed_time){clock - offset, 0} : from_local(zone, clock);
    return true;
}

static bool parse_ctime(struct printed_zone *zone, const char *text, struct printed_time *time)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    /* The names are English whatever the locale, so strptime() gets only the numbers. */
    const char *month = strlen(text) > 8 ? memmem(months, strlen(months), text + 4, 3) : NULL;
    struct tm parts = {0};
    const char *end = month ? strptime(text + 7, " %d %H:%M:%S %Y", &parts) : NULL;
    if (!end || *end)
        return false;
    parts.tm_mon = (int)(month - months) / 3;
    *time = from_local(zone, timegm(&parts));
    return true;
}

static bool is_no_time(const char *text)
{
    static const char *const words[] = {"Unknown", "None", "", "0", "N/A", "NA", "UNLIMITED"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

bool printed_time_parse(struct printed_zone *zone, const char *text, struct printed_time *time)
{
    size_t digits = 0;
    *time = (struct printed_time){0};
    for (; g_ascii_isdigit(text[digits]) && digits < 11; digits++)
        time->earliest = time->earliest * 10 + text[digits] - '0';
    if (digits <= 1 && is_no_time(text))
        return true;
    if (digits == 4 && (text[4] == '-' || text[4] == '/')) {
        if (!parse_iso(zone, text, strlen(text), time))
            return false;
    } else if (text[digits] && (digits || !parse_ctime(zone, text, time))) {
        return false;
    }
    /* Slurm's markers for no value, and the epoch itself in any zone, print as times too. */
    bool marker = time->earliest == UNSET || time->earliest == UNLIMITED;
    if (marker || (digits == 4 && text[4] && time->earliest > -DAY && time->earliest < DAY)) {
        *time = (struct printed_time){0};
        return true;
    }
    return time->earliest >= FIRST_TIME && time->earliest <= LAST_TIME;
}

int64_t printed_time_or_zero(struct printed_zone *zone, const char *text)
{
    struct printed_time time;
    return printed_time_parse(zone, text, &time) ? time.earliest : 0;
}
