#include "audit/model/figure.h"

#include "audit/model/slurm_text.h"

#include <math.h>
#include <string.h>
#include <time.h>

G_GNUC_PRINTF(1, 2) static struct figure printed(const char *format, ...)
{
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

struct figure figure_count(double count)
{
    struct figure digits = printed("%.0f", MIN(fabs(count), 1e30));
    struct figure figure = {.text = "-"};
    size_t length = strlen(digits.text);
    char *out = figure.text + (count < -0.5);
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return figure;
}

struct figure figure_of(uint64_t count, const char *noun)
{
    return printed("%s %s%s", figure_count((double)count).text, noun, count == 1 ? "" : "s");
}

struct figure figure_rounded(double amount)
{
    static const char units[] = "kMGT";
    if (fabs(amount) < 0.01)
        return printed("%s", amount > 0 ? "<0.01" : "0");
    if (fabs(amount) < 9.95)
        return printed("%.2g", amount);
    if (fabs(amount) < 9999.5)
        return figure_count(amount);
    const char *unit = units;
    amount /= 1000;
    for (; unit[1] && fabs(amount) >= 999.5; unit++)
        amount /= 1000;
    return fabs(amount) < 9.95 ? printed("%.2g%c", amount, *unit)
                               : printed("%.0f%c", amount, *unit);
}

struct figure figure_percent(double fraction)
{
    double percent = 100 * fraction;
    if (percent > 0 && percent < 0.1)
        return printed("<0.1%%");
    if (percent > 99 && percent < 100)
        return printed("%.1f%%", floor(percent * 10) / 10);
    if (percent < 9.95)
        return printed("%g%%", round(percent * 10) / 10);
    return printed("%.0f%%", percent);
}

struct figure figure_duration(double seconds)
{
    struct figure figure;
    duration_text(llround(seconds), figure.text);
    return figure;
}

struct figure figure_wait(double seconds)
{
    if (seconds < 99.5)
        return printed("%.0fs", seconds);
    if (seconds < 59.5 * MINUTE)
        return printed("%.0fm", seconds / MINUTE);
    bool in_hours = seconds < 47.5 * HOUR;
    return printed("%s%c", figure_rounded(seconds / (in_hours ? HOUR : DAY)).text,
                   in_hours ? 'h' : 'd');
}

struct figure figure_memory(double mib)
{
    struct figure figure;
    memory_text(llround(mib), figure.text);
    return figure;
}

struct figure figure_time(int64_t time, const char *format)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time);
    g_autofree char *text = local ? g_date_time_format(local, format) : NULL;
    return printed("%s", text ? text : "");
}

static bool same_part(int64_t a, int64_t b, const char *format)
{
    return g_str_equal(figure_time(a, format).text, figure_time(b, format).text);
}

struct figure figure_period(struct period period)
{
    int64_t last = period.end - 1;
    bool same_day = same_part(period.start, last, "%F");
    if (same_part(period.start, period.start - 1, "%F") || same_part(last, period.end, "%F"))
        return printed("%s%s%s", figure_time(period.start, "%b %-d %H:%M").text,
                       same_day ? "-" : " to ",
                       figure_time(period.end, same_day ? "%H:%M" : "%b %-d %H:%M").text);
    if (same_day)
        return figure_time(period.start, "%b %-d");
    if (!same_part(period.start, last, "%Y") && period_seconds(period) > YEAR / 2)
        return printed("%s to %s", figure_time(period.start, "%b %-d %Y").text,
                       figure_time(last, "%b %-d %Y").text);
    return printed(
        "%s-%s", figure_time(period.start, "%b %-d").text,
        figure_time(last, same_part(period.start, last, "%Y%m") ? "%-d" : "%b %-d").text);
}
