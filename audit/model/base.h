/* Sentinels, errors and array access shared by every module.
 * Times are Unix seconds, durations are seconds and memory is MiB, unless a name says otherwise. */
#ifndef SWHY_BASE_H
#define SWHY_BASE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Slurm's NO_VAL and INFINITE. */
#define UNSET UINT32_C(0xfffffffe)
#define UNLIMITED UINT32_C(0xffffffff)

/* Later than any real time, yet safe to add a duration to. */
#define NEVER (INT64_MAX / 4)

/* No index into an array. */
#define NONE (-1)

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, YEAR = 365 * DAY };

/* [start, end) */
struct period {
    int64_t start, end;
};

static inline int64_t period_seconds(struct period period)
{
    return period.end - period.start;
}

/* How many seconds of [start, end) lie within the period. */
static inline int64_t period_overlap(struct period period, int64_t start, int64_t end)
{
    return MAX(0, MIN(end, period.end) - MAX(start, period.start));
}

#define SWHY_ERROR (swhy_error_quark())
GQuark swhy_error_quark(void);

enum swhy_error_code {
    SWHY_ERROR_FAILED,
    SWHY_ERROR_USAGE, /* the command line is at fault: exit status 2 */
};

/* Sets `error` to one line that names the cause, and returns false. */
bool set_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool set_usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty GArray whose new elements are zeroed. */
#define ARRAY_NEW(type) g_array_new(FALSE, TRUE, sizeof(type))
#define ARRAY_DATA(array, type) ((type *)(void *)(array)->data)

/* Adds a zeroed element to such an array, and points to it. */
#define ARRAY_APPEND(array, type) ((type *)array_append(array))

static inline void *array_append(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data + (size_t)(array->len - 1) * g_array_get_element_size(array);
}

/* Declares `item`, a pointer to each of `count` items in turn. With none, `items` may be NULL, to
 * which C forbids adding even zero. */
#define SPAN_FOREACH(type, item, items, count)                                                     \
    for (type *item = (items), /* NOLINT(bugprone-macro-parentheses) */                            \
             *item##_end = (item) ? (item) + (count) : NULL;                                       \
         (item) != item##_end; (item)++)

/* The same for the elements of a GArray. */
#define ARRAY_FOREACH(type, item, array)                                                           \
    SPAN_FOREACH (type, item, ARRAY_DATA(array, type), (array)->len)

/* Binary search: raises the index `low`, at most to `end`, until `comes_before` is false. That is
 * an expression in the index `at`. */
#define BISECT(low, end, comes_before)                                                             \
    do {                                                                                           \
        for (uint32_t high = (end); (low) < high;) {                                               \
            uint32_t at = (low) + (high - (low)) / 2;                                              \
            if (comes_before)                                                                      \
                (low) = at + 1;                                                                    \
            else                                                                                   \
                high = at;                                                                         \
        }                                                                                          \
    } while (0)

enum { CACHE_LINE = 64 };

/* Starts to bring memory into the cache. The address need not be valid. */
static inline void memory_fetch(const void *memory, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)memory + offset));
    /* gcc drops the call to a function that does nothing else. */
    __asm__ volatile("");
}

/* Negative, zero or positive, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For sorting arrays of int and of char *. */
int compare_ints(const void *a, const void *b);
int compare_strings(const void *a, const void *b);

#endif
