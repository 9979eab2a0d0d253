#include "audit/model/slurm_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { KIBI = 1024 };

bool digits_read(const char **cursor, uint64_t *number)
{
    const char *at = *cursor;
    uint64_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++) {
        unsigned digit = (unsigned)(*at - '0');
        value = value > (UINT64_MAX - 9) / 10 && (value > UINT64_MAX / 10 || digit > 5)
                    ? UINT64_MAX
                    : value * 10 + digit;
    }
    bool found = at != *cursor;
    *cursor = at;
    *number = value;
    return found;
}

bool digits_read_id(const char **cursor, uint32_t *id)
{
    uint64_t number = 0;
    bool found = digits_read(cursor, &number);
    *id = (uint32_t)number;
    return found && number < UNSET;
}

bool text_means_unlimited(const char *text)
{
    return g_str_equal(text, "-1") || g_ascii_strcasecmp(text, "UNLIMITED") == 0 ||
           g_ascii_strcasecmp(text, "INFINITE") == 0;
}

bool duration_parse(const char *text, int64_t *seconds)
{
    uint64_t days = 0;
    if (!digits_read(&text, &days)) {
        if (!text_means_unlimited(text))
            return false;
        *seconds = NEVER;
        return true;
    }
    bool has_days = *text == '-';
    uint64_t parts[3] = {has_days ? 0 : days};
    int count = has_days ? 0 : 1;
    for (char lead = has_days ? '-' : ':'; *text == lead && count < 3; lead = ':') {
        text++;
        if (!digits_read(&text, &parts[count++]))
            return false;
    }
    if (*text || (days | parts[0] | parts[1] | parts[2]) > INT32_MAX)
        return false;
    if (has_days || count == 3)
        *seconds =
            (int64_t)((has_days ? days * DAY : 0) + parts[0] * HOUR + parts[1] * MINUTE + parts[2]);
    else
        *seconds = (int64_t)(parts[0] * MINUTE + parts[1]);
    return true;
}

bool time_limit_parse(const char *text, uint32_t *minutes)
{
    int64_t seconds = 0;
    if (!duration_parse(text, &seconds))
        return false;
    int64_t rounded = (seconds + MINUTE - 1) / MINUTE;
    *minutes = rounded >= UNSET ? UNLIMITED : (uint32_t)rounded;
    return true;
}

/* A decimal number with an optional unit from K to P. `bare` is the unit's place in that order
 * that counts as 1; 0 stands before K. Fractions are rounded up. */
static bool scaled_parse(const char *text, int bare, int64_t *result)
{
    static const char units[] = "KMGTP";
    uint64_t whole = 0;
    if (!digits_read(&text, &whole))
        return false;
    double value = (double)whole;
    if (*text == '.') {
        double place = 1;
        double fraction = 0;
        for (text++; g_ascii_isdigit(*text); text++) {
            if (place < 1e12) {
                place *= 10;
                fraction = fraction * 10 + (*text - '0');
            }
        }
        value += fraction / place;
    }
    if (*text) {
        const char *unit = strchr(units, *text & ~0x20);
        if (!unit || !*unit)
            return false;
        for (int step = (int)(unit - units) + 1; step != bare; step += step < bare ? 1 : -1)
            value = step < bare ? value / KIBI : value * KIBI;
        text++;
        if (*text && g_ascii_strcasecmp(text, "B") != 0 && g_ascii_strcasecmp(text, "iB") != 0)
            return false;
    }
    if (value > (double)TRES_COUNT_MAX)
        return false;
    *result = (int64_t)value + ((double)(int64_t)value < value);
    return true;
}

bool memory_parse(const char *text, int64_t *mib)
{
    return scaled_parse(text, 2, mib);
}

bool count_parse(const char *text, int64_t *count)
{
    return scaled_parse(text, 0, count);
}

static bool ends_item(const char *at)
{
    return !*at || *at == ',';
}

static const char *next_item(const char *at)
{
    while (!ends_item(at))
        at++;
    return *at ? at + 1 : at;
}

bool tres_next(const char **cursor, uint32_t *id, int64_t *count)
{
    /* From here up: a GRES that is not consumed, NO_VAL64 and INFINITE64. */
    const uint64_t first_marker = UINT64_MAX - 2;
    while (**cursor) {
        const char *at = *cursor;
        uint64_t key = 0;
        uint64_t value = 0;
        bool valid = digits_read(&at, &key) && key <= UINT32_MAX && *at == '=';
        at += valid;
        valid = valid && digits_read(&at, &value) && ends_item(at) && value < first_marker;
        *cursor = next_item(at);
        if (valid) {
            *id = (uint32_t)key;
            *count = (int64_t)MIN(value, (uint64_t)TRES_COUNT_MAX);
            return true;
        }
    }
    return false;
}

int64_t tres_count(const char *tres, uint32_t id)
{
    uint32_t found = 0;
    int64_t count = 0;
    while (tres_next(&tres, &found, &count))
        if (found == id)
            return count;
    return 0;
}

/* Reads the number after `lead`, if that is next. */
static bool read_optional(const char **cursor, char lead, uint64_t *number)
{
    if (**cursor != lead)
        return true;
    ++*cursor;
    return digits_read(cursor, number);
}

bool task_list_next(const char **cursor, uint32_t *first, uint32_t *last, uint32_t *step)
{
    while (**cursor) {
        const char *at = *cursor;
        uint64_t from = 0;
        bool valid = digits_read(&at, &from);
        uint64_t to = from;
        uint64_t stride = 1;
        valid = valid && read_optional(&at, '-', &to) && read_optional(&at, ':', &stride) &&
                (ends_item(at) || *at == '%');
        *cursor = next_item(at);
        if (valid && from <= to && to <= INT32_MAX && stride && stride <= INT32_MAX) {
            *first = (uint32_t)from;
            *last = (uint32_t)to;
            *step = (uint32_t)stride;
            return true;
        }
    }
    return false;
}

static bool mask_has(const char *digits, size_t length, size_t task)
{
    int digit = task / 4 < length ? g_ascii_xdigit_value(digits[length - 1 - task / 4]) : 0;
    return digit > 0 && (digit >> task % 4 & 1);
}

void task_list_from_mask(const char *mask, size_t length, GString *out)
{
    if (length >= 2 && g_ascii_strncasecmp(mask, "0x", 2) == 0) {
        mask += 2;
        length -= 2;
    }
    const char *separator = "";
    for (size_t task = 0; task < length * 4; task++) {
        if (!mask_has(mask, length, task))
            continue;
        size_t first = task;
        while (mask_has(mask, length, task + 1))
            task++;
        g_string_append_printf(out, "%s%zu", separator, first);
        if (task > first)
            g_string_append_printf(out, "-%zu", task);
        separator = ",";
    }
}

const char *memory_text(int64_t mib, char buffer[SHORT_TEXT])
{
    int64_t gib = mib / KIBI + (mib % KIBI >= KIBI / 2);
    if (mib < 10 * KIBI && (mib <= 0 || mib % KIBI))
        snprintf(buffer, SHORT_TEXT, "%" PRId64 "M", mib);
    else if (gib % KIBI)
        snprintf(buffer, SHORT_TEXT, "%" PRId64 "G", gib);
    else
        snprintf(buffer, SHORT_TEXT, "%" PRId64 "T", gib / KIBI);
    return buffer;
}

const char *duration_text(int64_t seconds, char buffer[SHORT_TEXT])
{
    static const struct {
        int seconds;
        char letter;
    } units[] = {{DAY, 'd'}, {HOUR, 'h'}, {MINUTE, 'm'}, {1, 's'}};
    size_t major = 0;
    while (units[major].seconds > 1 && seconds < units[major].seconds)
        major++;
    int length = snprintf(buffer, SHORT_TEXT, "%" PRId64 "%c", seconds / units[major].seconds,
                          units[major].letter);
    int rest = (int)(seconds % units[major].seconds);
    if (rest && rest >= units[major + 1].seconds)
        snprintf(buffer + length, (size_t)(SHORT_TEXT - length), "%d%c",
                 rest / units[major + 1].seconds, units[major + 1].letter);
    return buffer;
}

void tres_set(GString *tres, uint32_t id, int64_t count)
{
    g_autofree char *before = g_strdup(tres->str);
    const char *cursor = before;
    uint32_t other = 0;
    int64_t amount = 0;
    g_string_truncate(tres, 0);
    for (bool more = tres_next(&cursor, &other, &amount); more || count >= 0;) {
        bool its_turn = count >= 0 && (!more || id <= other);
        if (its_turn || other != id)
            g_string_append_printf(tres, "%s%u=%" PRId64, tres->len ? "," : "",
                                   its_turn ? id : other, its_turn ? count : amount);
        if (its_turn)
            count = NONE;
        else
            more = tres_next(&cursor, &other, &amount);
    }
}
