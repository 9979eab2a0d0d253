#include "audit/model/hostlist.h"

#include <string.h>

#include "audit/model/slurm_text.h"

enum { MAX_NAME = 255, MAX_DIGITS = 18, QUOTED = 60 };

/* "007-012" within brackets. The first number's spelling sets the padding. */
struct range {
    uint64_t first, last;
    int width;
};

struct expansion {
    hostlist_visitor *visit;
    void *context;
    char name[MAX_NAME + 1];
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_separator(char c)
{
    return c == ',' || c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static bool ends_name(char c)
{
    return !c || is_separator(c);
}

/* Returns the number of digits, or 0 if there are none or too many. */
static int read_number(const char **cursor, uint64_t *number)
{
    int digits = 0;
    for (*number = 0; is_digit(**cursor); ++*cursor) {
        if (++digits > MAX_DIGITS)
            return 0;
        *number = *number * 10 + (uint64_t)(**cursor - '0');
    }
    return digits;
}

/* Leaves `cursor` on the comma or bracket that ends the range. Returns the most digits that one
 * of its numbers takes, or 0 if it is malformed. */
static int read_range(const char **cursor, struct range *range)
{
    int digits = range->width = read_number(cursor, &range->first);
    range->last = range->first;
    if (digits && **cursor == '-') {
        ++*cursor;
        digits = read_number(cursor, &range->last);
    }
    if (!digits || range->last < range->first || (**cursor != ',' && **cursor != ']'))
        return 0;
    return MAX(digits, range->width);
}

static uint64_t capped(uint64_t count)
{
    return MIN(count, (uint64_t)HOSTLIST_MAX_NAMES + 1);
}

/* Moves past one pattern and counts its names. Returns what is wrong with it, or NULL. */
static const char *measure(const char **cursor, uint64_t *names)
{
    size_t longest = 0;
    for (*names = 1; !ends_name(**cursor); ++*cursor) {
        if (**cursor == ']')
            return "has a ] without a [";
        int widest = 1;
        if (**cursor == '[') {
            uint64_t numbers = 0;
            do {
                struct range range;
                ++*cursor;
                int digits = read_range(cursor, &range);
                if (!digits)
                    return "has a malformed range";
                widest = MAX(widest, digits);
                numbers = capped(numbers + range.last - range.first + 1);
            } while (**cursor == ',');
            *names = capped(*names * numbers);
        }
        longest += (size_t)widest;
    }
    return longest > MAX_NAME ? "has a name of more than 255 characters" : NULL;
}

bool hostlist_count(const char *list, size_t *count, GError **error)
{
    uint64_t total = 0;
    for (const char *at = list; *at;) {
        if (is_separator(*at)) {
            at++;
            continue;
        }
        uint64_t names = 0;
        const char *fault = measure(&at, &names);
        if (fault)
            return set_error(error, "the host list \"%.*s\" %s", QUOTED, list, fault);
        total += names;
        if (total > HOSTLIST_MAX_NAMES)
            return set_error(error, "the host list \"%.*s\" has more than %d names", QUOTED, list,
                             HOSTLIST_MAX_NAMES);
    }
    *count = (size_t)total;
    return true;
}

/* Completes the name from `out` on in every way that the checked pattern allows, and returns the
 * pattern's end. */
static const char *expand(struct expansion *expansion, const char *pattern, char *out)
{
    while (!ends_name(*pattern) && *pattern != '[')
        *out++ = *pattern++;
    if (*pattern != '[') {
        *out = '\0';
        expansion->visit(expansion->name, expansion->context);
        return pattern;
    }
    const char *rest = strchr(pattern, ']') + 1;
    const char *end = rest;
    do {
        struct range range;
        pattern++;
        read_range(&pattern, &range);
        for (uint64_t number = range.first; number <= range.last; number++)
            end = expand(expansion, rest, digits_write(out, number, range.width));
    } while (*pattern == ',');
    return end;
}

bool hostlist_visit(const char *list, hostlist_visitor *visit, void *context, GError **error)
{
    size_t count = 0;
    if (!hostlist_count(list, &count, error))
        return false;
    struct expansion expansion;
    expansion.visit = visit;
    expansion.context = context;
    while (*list)
        list = is_separator(*list) ? list + 1 : expand(&expansion, list, expansion.name);
    return true;
}

static void collect(const char *name, void *names)
{
    g_ptr_array_add(names, g_strdup(name));
}

GPtrArray *hostlist_expand(const char *list, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    return hostlist_visit(list, collect, names, error) ? g_steal_pointer(&names) : NULL;
}

/* The length of `name` without its final number. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    size_t stem = length;
    while (stem && is_digit(name[stem - 1]))
        stem--;
    return length - stem > MAX_DIGITS ? length : stem;
}

static bool share_stem(const char *a, const char *b, size_t stem)
{
    return a[stem] && stem_length(b) == stem && b[stem] && memcmp(a, b, stem) == 0;
}

/* Appends the run that starts at the first name, and returns its length. */
static size_t format_run(const char *const *names, size_t count, size_t stem, GString *out)
{
    const char *digits = names[0] + stem;
    uint64_t first = 0;
    int width = read_number(&digits, &first);
    size_t length = 1;
    for (; length < count; length++) {
        char next[MAX_DIGITS + 2];
        *digits_write(next, first + length, width) = '\0';
        if (!g_str_equal(next, names[length] + stem))
            break;
    }
    g_string_append(out, names[0] + stem);
    if (length > 1)
        g_string_append(g_string_append_c(out, '-'), names[length - 1] + stem);
    return length;
}

void hostlist_format(const char *const *names, size_t count, GString *out)
{
    for (size_t at = 0; at < count;) {
        size_t stem = stem_length(names[at]);
        size_t end = at + 1;
        while (end < count && share_stem(names[at], names[end], stem))
            end++;
        if (at)
            g_string_append_c(out, ',');
        if (end == at + 1) {
            g_string_append(out, names[at++]);
            continue;
        }
        g_string_append_len(out, names[at], (gssize)stem);
        for (char lead = '['; at < end; lead = ',')
            at += format_run(names + at, end - at, stem, g_string_append_c(out, lead));
        g_string_append_c(out, ']');
    }
}

/* As in Slurm, a number with a leading zero is compared digit by digit, like a fraction. */
int hostlist_compare_names(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    while (*a || *b) {
        if (!is_digit(*a) || !is_digit(*b)) {
            if (*a != *b)
                return COMPARE((unsigned char)*a, (unsigned char)*b);
            a++, b++;
            continue;
        }
        size_t length_a = strspn(a, digits);
        size_t length_b = strspn(b, digits);
        int by_length = COMPARE(length_a, length_b);
        int by_digits = memcmp(a, b, MIN(length_a, length_b));
        if (by_length && (!by_digits || (*a != '0' && *b != '0')))
            return by_length;
        if (by_digits)
            return by_digits;
        a += length_a;
        b += length_b;
    }
    return 0;
}
