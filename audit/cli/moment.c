#include "audit/cli/moment.h"

#include "audit/model/calendar.h"
#include "audit/model/slurm_text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* What has been read of a time so far. */
struct reading {
    const char *rest;
    GMatchInfo *match;
    struct tm fields;
    bool has_offset;
    int offset;
};

static int64_t local_time(struct tm fields)
{
    fields.tm_isdst = -1;
    return mktime(&fields);
}

static bool take(struct reading *reading, const char *pattern)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    int end = 0;
    g_clear_pointer(&reading->match, g_match_info_free);
    if (!g_regex_match(regex, reading->rest, 0, &reading->match))
        return false;
    g_match_info_fetch_pos(reading->match, 0, NULL, &end);
    reading->rest += end;
    return true;
}

/* A group of the last match, or NONE if it is empty. */
static int number(const struct reading *reading, int group)
{
    g_autofree char *digits = g_match_info_fetch(reading->match, group);
    return digits && *digits ? (int)strtol(digits, NULL, 10) : NONE;
}

static char first_letter(const struct reading *reading, int group)
{
    g_autofree char *text = g_match_info_fetch(reading->match, group);
    return g_ascii_tolower(text ? *text : '\0');
}

/* False for a date that no calendar has. Without a date, the day stays today. 02.01.2027 is no
 * form of sacct's, and is left unread because people write it in either order. */
static bool read_date(struct reading *reading)
{
    struct tm *fields = &reading->fields;
    int year = 0, month = 0, day = 0;
    if (take(reading, "(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)(?!\\d)")) {
        year = number(reading, 1);
        month = number(reading, 2);
        day = number(reading, 3);
    } else if (take(reading, "(\\d\\d?)[/.](\\d\\d?)(?:[/.](\\d\\d))?(?!\\d)") ||
               take(reading, "(\\d\\d)(\\d\\d)(\\d\\d)?(?!\\d)")) {
        month = number(reading, 1);
        day = number(reading, 2);
        year = number(reading, 3);
        if (year == NONE) /* sacct takes a later month for last year's */
            year = 1900 + fields->tm_year - (month - 1 > fields->tm_mon);
        else
            year += 2000;
    } else {
        fields->tm_mday += take(reading, "yesterday") ? -1 : take(reading, "tomorrow");
        take(reading, "today");
        return true;
    }
    fields->tm_year = year - 1900;
    fields->tm_mon = month - 1;
    fields->tm_mday = day;
    return year >= 1970 && g_date_valid_dmy(day, month, year);
}

static bool read_clock(struct reading *reading)
{
    static const struct {
        const char *pattern;
        int hour;
    } names[] = {{"[-T ]*midnight", 0},
                 {"[-T ]*elevenses", 11},
                 {"[-T ]*noon", 12},
                 {"[-T ]*fika", 15},
                 {"[-T ]*teatime", 16}};
    struct tm *fields = &reading->fields;
    fields->tm_hour = fields->tm_min = fields->tm_sec = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (take(reading, names[i].pattern)) {
            fields->tm_hour = names[i].hour;
            return true;
        }
    }
    if (!take(reading, "[-T ]*(\\d\\d?):([0-5]\\d)(?::([0-5]\\d)(?:\\.\\d+)?)?(?: *([ap])m)?"))
        return true;
    int hour = number(reading, 1);
    char half = first_letter(reading, 4);
    fields->tm_hour = half ? hour % 12 + (half == 'p' ? 12 : 0) : hour;
    fields->tm_min = number(reading, 2);
    fields->tm_sec = MAX(0, number(reading, 3));
    return half ? hour >= 1 && hour <= 12 : hour < 24;
}

static void read_offset(struct reading *reading)
{
    reading->has_offset = take(reading, " *(?:Z|UTC)");
    if (reading->has_offset || !take(reading, " *([-+])(0\\d|1[0-4])(?::?([0-5]\\d))?"))
        return;
    reading->has_offset = true;
    reading->offset = (first_letter(reading, 1) == '-' ? -1 : 1) *
                      (number(reading, 2) * HOUR + MAX(0, number(reading, 3)) * MINUTE);
}

static bool read_time(struct reading *reading, int64_t now, int64_t *time)
{
    if (take(reading, "(?:(?:@|uts)(\\d{1,11})|(0|\\d{9,10}))$")) {
        g_autofree char *word = g_match_info_fetch(reading->match, 0);
        *time = g_ascii_strtoll(word + strcspn(word, G_CSET_DIGITS), NULL, 10);
        return true;
    }
    if (take(reading, "now(?:$| *([-+]) *)")) {
        char sign = first_letter(reading, 1);
        int64_t delta = 0;
        if (sign && !moment_parse_duration(reading->rest, &delta))
            return false;
        *time = sign == '-' ? now - delta : now + delta;
        return true;
    }
    const char *start = reading->rest;
    if (!read_date(reading))
        return false;
    const char *after_date = reading->rest;
    /* A leading dash would make "-05:00" a time of day. */
    if ((after_date == start && *start == '-') || !read_clock(reading) || reading->rest == start)
        return false;
    if (reading->rest != after_date || *after_date != '-')
        read_offset(reading);
    *time = reading->has_offset ? timegm(&reading->fields) - reading->offset
                                : local_time(reading->fields);
    return !*reading->rest;
}

bool moment_parse(const char *text, int64_t now, int64_t *time)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    struct reading reading = {.rest = bare, .fields = calendar_fields(now)};
    bool ok = read_time(&reading, now, time);
    g_match_info_free(reading.match);
    *time = MAX(*time, 0);
    return ok;
}

static bool read_duration(struct reading *reading, int64_t *seconds)
{
    static const char letters[] = "smhdw";
    static const int units[] = {1, MINUTE, HOUR, DAY, 7 * DAY};
    if (take(reading, "(\\d{1,9})$")) {
        *seconds = number(reading, 1);
        return true;
    }
    *seconds = 0;
    while (*seconds < NEVER / 2 &&
           take(reading, "(\\d{1,9}(?:\\.\\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|"
                         "h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) *")) {
        g_autofree char *count = g_match_info_fetch(reading->match, 1);
        int unit = units[strchr(letters, first_letter(reading, 2)) - letters];
        *seconds += (int64_t)(g_ascii_strtod(count, NULL) * unit + 0.5);
    }
    return !*reading->rest;
}

bool moment_parse_duration(const char *text, int64_t *seconds)
{
    if (!g_ascii_isdigit(*text))
        return false;
    if (strpbrk(text, ":-"))
        return duration_parse(text, seconds);
    struct reading reading = {.rest = text};
    bool ok = read_duration(&reading, seconds);
    g_match_info_free(reading.match);
    return ok;
}

static int64_t day_start(int year, int month, int day)
{
    return local_time((struct tm){.tm_year = year, .tm_mon = month, .tm_mday = day});
}

int64_t moment_midnight(int64_t time, int days)
{
    struct tm fields = calendar_fields(time);
    return day_start(fields.tm_year, fields.tm_mon, fields.tm_mday + days);
}

bool moment_last_period(const char *unit, int64_t now, struct period *period)
{
    enum calendar_unit known = 0;
    if (!calendar_unit_parse(unit, &known))
        return false;
    *period = calendar_period(known, calendar_period(known, now).start - 1);
    return true;
}

const char *moment_text(int64_t time, char buffer[MOMENT_TEXT])
{
    struct tm fields = calendar_fields(time);
    strftime(buffer, MOMENT_TEXT, "%Y-%m-%dT%H:%M:%S", &fields);
    return buffer;
}
