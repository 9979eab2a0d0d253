#include "audit/input/listing/repair.h"

#include <limits.h>
#include <string.h>

/* A row that takes more steps than this has no reading. */
enum { MAX_WORK = 1 << 22 };

bool shape_is_free(enum shape shape)
{
    return shape == SHAPE_TEXT || shape == SHAPE_LABEL;
}

static bool holds(struct span value, char byte)
{
    return memchr(value.start, byte, (size_t)(value.end - value.start)) != NULL;
}

static bool is_one_of(struct span value, const char *words)
{
    size_t length = (size_t)(value.end - value.start);
    for (; *words; words += strcspn(words, " ") + 1)
        if (strcspn(words, " ") == length && g_ascii_strncasecmp(words, value.start, length) == 0)
            return true;
    return false;
}

static bool is_number(struct span value)
{
    if (value.end - value.start > 2 && memcmp(value.end - 2, ".0", 2) == 0)
        value.end -= 2;
    while (value.start < value.end && g_ascii_isdigit(*value.start))
        value.start++;
    return value.start == value.end;
}

static bool is_balanced(struct span value, char open, char close)
{
    long depth = 0;
    for (const char *at = value.start; at < value.end && depth >= 0; at++)
        depth += (*at == open) - (*at == close);
    return depth == 0;
}

/* No operand is empty. */
static bool joins_names(struct span value, char joint)
{
    const char twice[] = {joint, joint};
    return *value.start != joint && value.end[-1] != joint &&
           !memmem(value.start, (size_t)(value.end - value.start), twice, sizeof twice);
}

/* Each item is name=count, and the first name does not come again, as it would if two lists ran
 * together. Nor does the last. */
static bool is_tres(struct span value)
{
    const char *last = memrchr(value.start, ',', (size_t)(value.end - value.start));
    const char *outer[] = {value.start, last ? last + 1 : value.start};
    for (const char *item = value.start; item <= value.end;) {
        const char *comma = memchr(item, ',', (size_t)(value.end - item));
        const char *end = comma ? comma : value.end;
        const char *equals = memchr(item, '=', (size_t)(end - item));
        if (!equals || equals == item)
            return false;
        size_t length = (size_t)(equals - item) + 1;
        for (int i = 0; i < 2; i++)
            if (item != outer[i] && length <= (size_t)(value.end - outer[i]) &&
                memcmp(item, outer[i], length) == 0)
                return false;
        item = end + 1;
    }
    return true;
}

static bool has_lone_pipe(struct span value)
{
    for (const char *at = value.start; at < value.end; at++)
        if (*at == '|' && (++at == value.end || *at != '|'))
            return true;
    return false;
}

bool shape_fits(enum shape shape, struct span value)
{
    value = span_trim(value);
    if (value.start == value.end)
        return shape != SHAPE_JOB_ID;
    bool numeric = g_ascii_isdigit(*value.start);
    switch (shape) {
    case SHAPE_NUMBER:
        return is_number(value);
    case SHAPE_AMOUNT:
        return numeric ||
               is_one_of(value, "UNLIMITED Partition_Limit INVALID Unknown NOT_SET parent N/A -1 ");
    case SHAPE_TIME:
        return numeric ? value.end - value.start >= 9 || is_one_of(value, "0 ")
                       : is_one_of(value, "Unknown None N/A NA ") || holds(value, ':');
    case SHAPE_JOB_ID:
        return numeric && (holds(value, '[') ? value.end[-1] == ']' : !holds(value, ','));
    case SHAPE_KEYWORD:
        return g_ascii_isalpha(*value.start) || *value.start == '(';
    case SHAPE_LIST:
        return joins_names(value, ',') && is_balanced(value, '[', ']') && !holds(value, '=');
    case SHAPE_TRES:
        return is_tres(value);
    case SHAPE_EXPRESSION:
        return joins_names(value, '|') && joins_names(value, ',') && is_balanced(value, '[', ']') &&
               is_balanced(value, '(', ')');
    case SHAPE_CONDITION:
        return is_balanced(value, '(', ')') && !has_lone_pipe(value) && value.end[-1] != '|';
    default:
        return shape != SHAPE_NOTHING;
    }
}

const char *shape_description(enum shape shape)
{
    switch (shape) {
    case SHAPE_NUMBER:
        return "a whole number";
    case SHAPE_AMOUNT:
        return "a count, size or duration";
    case SHAPE_TIME:
        return "a time such as 2024-01-31T08:00:00";
    case SHAPE_JOB_ID:
        return "a job id";
    default:
        return "a value of that column";
    }
}

static bool may_hold(enum shape shape, const char *delimiter)
{
    if (g_str_equal(delimiter, "|"))
        return shape >= SHAPE_EXPRESSION && shape != SHAPE_NOTHING;
    if (g_str_equal(delimiter, ","))
        return shape == SHAPE_JOB_ID || (shape >= SHAPE_LIST && shape != SHAPE_NOTHING);
    return shape_is_free(shape);
}

/* The best ways to fill the columns before some column, with some number of surplus pieces. */
struct way {
    int cost;         /* INT_MAX if there is none */
    int fewest, most; /* surplus pieces before the previous column, in the extreme best ways */
};

struct search {
    const struct layout *layout;
    const struct span *pieces;
    int surplus;
    struct way *ways; /* by column, then surplus pieces used */
    long work;
};

static struct way *way_at(const struct search *search, int column, int used)
{
    return &search->ways[(size_t)column * (size_t)(search->surplus + 1) + (size_t)used];
}

static struct span joined(const struct search *search, int column, int before, int after)
{
    return (struct span){search->pieces[column + before].start, search->pieces[column + after].end};
}

/* Text that begins or ends with the delimiter is possible, but more likely it is an empty value
 * beside a full one. */
static int oddness(const struct search *search, int column, int before, int after)
{
    const struct span *first = &search->pieces[column + before];
    const struct span *last = &search->pieces[column + after];
    bool odd = after > before && (first->start == first->end || last->start == last->end);
    return odd ? after - before + 1 : 0;
}

static void extend(struct search *search, int column, int before)
{
    enum shape shape = search->layout->columns[column]->shape;
    int most = may_hold(shape, search->layout->delimiter) ? search->surplus : before;
    for (int after = before; after <= most && ++search->work < MAX_WORK; after++) {
        struct span value = joined(search, column, before, after);
        if (!shape_is_free(shape)) {
            search->work += (value.end - value.start) / 16;
            if (holds(value, '\n'))
                return;
            if (!shape_fits(shape, value))
                continue;
        }
        int cost = way_at(search, column, before)->cost + oddness(search, column, before, after);
        struct way *way = way_at(search, column + 1, after);
        if (cost < way->cost)
            *way = (struct way){cost, before, before};
        else if (cost == way->cost)
            way->most = before;
    }
}

/* Every best reading lies between the two extreme ones. */
static bool trace_back(const struct search *search, struct span *cells)
{
    bool ambiguous = false;
    int low = search->surplus;
    int high = search->surplus;
    for (int at = search->layout->count - 1; at >= 0; at--) {
        const struct listing_column *column = search->layout->columns[at];
        int lower = way_at(search, at + 1, low)->fewest;
        int higher = way_at(search, at + 1, high)->most;
        struct span other = span_trim(joined(search, at, higher, high));
        cells[at] = span_trim(joined(search, at, lower, low));
        size_t length = (size_t)(other.end - other.start);
        if (column->id && column->shape != SHAPE_LABEL)
            ambiguous |= length != (size_t)(cells[at].end - cells[at].start) ||
                         memcmp(other.start, cells[at].start, length) != 0;
        low = lower;
        high = higher;
    }
    return ambiguous;
}

/* The columns after the last that can take more pieces have one reading, which is quick to test. */
static bool tail_fits(const struct layout *layout, const struct span *pieces, int surplus)
{
    for (int at = layout->count - 1; at >= 0; at--) {
        enum shape shape = layout->columns[at]->shape;
        if (may_hold(shape, layout->delimiter))
            return true;
        if (!shape_fits(shape, pieces[at + surplus]))
            return false;
    }
    return surplus == 0;
}

bool listing_repair(const struct layout *layout, const struct span *pieces, int count,
                    struct span *cells, bool *ambiguous)
{
    struct search search = {.layout = layout, .pieces = pieces, .surplus = count - layout->count};
    if (search.surplus < 0 || !tail_fits(layout, pieces, search.surplus))
        return false;
    size_t size = (size_t)(layout->count + 1) * (size_t)(search.surplus + 1);
    g_autofree struct way *ways = g_new0(struct way, size);
    for (size_t i = 0; i < size; i++)
        ways[i] = (struct way){.cost = i ? INT_MAX : 0};
    search.ways = ways;
    for (int column = 0; column < layout->count; column++)
        for (int before = 0; before <= search.surplus; before++)
            if (way_at(&search, column, before)->cost != INT_MAX)
                extend(&search, column, before);
    if (search.work >= MAX_WORK || ways[size - 1].cost == INT_MAX)
        return false;
    *ambiguous = trace_back(&search, cells);
    return true;
}
