/* Numbers as people read them. Results are values: printf("%s", figure_count(n).text). */
#ifndef SWHY_FIGURE_H
#define SWHY_FIGURE_H

#include "audit/model/base.h"

struct figure {
    char text[64];
};

/* "212,408" */
struct figure figure_count(double count);
/* "1 job", "14 jobs". The plural adds an s. */
struct figure figure_of(uint64_t count, const char *noun);
/* "0.25", "7.5", "430", "2,310", "43k", "1.2M" */
struct figure figure_rounded(double amount);
/* "81%", "2.5%", "<0.1%", "99.7%": only none is 0%, and only all is 100%. */
struct figure figure_percent(double fraction);
/* "38s", "5h10m" */
struct figure figure_duration(double seconds);
/* "38s", "6m", "5.2h", "19h", "3.5d": two digits, for what is known only so closely. */
struct figure figure_wait(double seconds);
/* "463G" */
struct figure figure_memory(double mib);
/* Local time, in one of strftime's formats. */
struct figure figure_time(int64_t time, const char *format);
/* "Dec 21-27" for whole days, else "Jan 2 07:31-07:33". */
struct figure figure_period(struct period period);

static inline double fraction_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif
