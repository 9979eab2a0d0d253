/* Slurm's spellings of durations, sizes, TRES strings and task lists. */
#ifndef SWHY_SLURM_TEXT_H
#define SWHY_SLURM_TEXT_H

#include "audit/model/base.h"

/* Reads a run of digits, saturating at UINT64_MAX, and moves `cursor` past it. False if none. */
bool digits_read(const char **cursor, uint64_t *number);
/* The same for a job or task id. False too if it is UNSET or more. */
bool digits_read_id(const char **cursor, uint32_t *id);

/* Writes a number below 10^19, padded with zeros to `width`, and returns its end. Adds no NUL. */
static inline char *digits_write(char *out, uint64_t number, int width)
{
    int digits = 1;
    for (uint64_t bound = 10; number >= bound; bound *= 10)
        digits++;
    char *end = out + MAX(digits, width);
    for (char *at = end; at > out; number /= 10)
        *--at = (char)('0' + number % 10);
    return end;
}

/* UNLIMITED, INFINITE or -1, in any letter case. */
bool text_means_unlimited(const char *text);

/* "m", "m:s", "h:m:s", "d-h", "d-h:m" or "d-h:m:s". UNLIMITED, INFINITE and -1 give NEVER. */
bool duration_parse(const char *text, int64_t *seconds);
/* The same, rounded up to minutes as Slurm stores time limits, or UNLIMITED. */
bool time_limit_parse(const char *text, uint32_t *minutes);

/* "4096", "500M", "1.50G", "112.50T": MiB unless a unit says otherwise. */
bool memory_parse(const char *text, int64_t *mib);
/* "4", "2K", "1.50M": units step by 1024. */
bool count_parse(const char *text, int64_t *count);

/* Reads the next pair of "1=4,2=4096" and moves `cursor` past it. Skips what is malformed, and
 * Slurm's markers for no value. Counts are capped at TRES_COUNT_MAX, so that sums cannot wrap. */
#define TRES_COUNT_MAX (INT64_C(1) << 53)
bool tres_next(const char **cursor, uint32_t *id, int64_t *count);
/* The count of one TRES, or 0. */
int64_t tres_count(const char *tres, uint32_t id);
/* Sets the count of one TRES, or with NONE takes it out. */
void tres_set(GString *tres, uint32_t id, int64_t count);

/* Reads the next run of "3-5,9,11-19:2" as first, last and step. Skips what is malformed. */
bool task_list_next(const char **cursor, uint32_t *first, uint32_t *last, uint32_t *step);
/* Appends array_task_str's hex mask ("0x38") as a task list ("3-5"). */
void task_list_from_mask(const char *mask, size_t length, GString *out);

/* Into `buffer`, which is returned: "463G", "5000M", "2T" as sbatch takes them, rounded to the
 * nearest G from 10G up; "38s", "1m44s", "5h10m", "2d3h" for people. */
enum { SHORT_TEXT = 32 };
const char *memory_text(int64_t mib, char buffer[SHORT_TEXT]);
const char *duration_text(int64_t seconds, char buffer[SHORT_TEXT]);

/* Slurm's own ceiling on MaxArraySize. */
enum { LARGEST_TASK = 4000000 };

#endif
