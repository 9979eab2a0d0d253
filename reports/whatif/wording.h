/* What the text and the page both say. */
#ifndef SWHY_WHATIF_WORDING_H
#define SWHY_WHATIF_WORDING_H

#include "audit/model/figure.h"
#include "audit/tally/comparison.h"

/* In the order in which they are read: the model's error comes before any prediction. */
enum remark {
    REMARK_ERROR,
    REMARK_CHANGE,
    REMARK_EFFECT,
    REMARK_IMPOSSIBLE,
    REMARK_ASSUMED, /* from here on they follow the tables */
    REMARK_ESTIMATED,
    REMARK_TIMING,
    REMARK_AUDIT,
    REMARKS
};

const char *remark_label(enum remark remark);
/* Whole sentences, or NULL if there is nothing to say. The caller frees them. */
char *remark_text(const struct comparison *comparison, enum remark remark);

/* "juniper, Dec 21-27". The caller frees it. */
char *whatif_subject(const struct comparison *comparison);

/* From one amount of waiting to another: "-41%", "+2.5%", "0%" or "new". */
struct figure whatif_difference(uint64_t from, uint64_t to);
/* The row's effect, with " ?" where it is no larger than the model's error for that row. */
struct figure whatif_effect(const struct standing_row *row);
/* Job-seconds: "5h10m", and from a day on "2,310 h". */
struct figure whatif_waiting(uint64_t seconds);

/* What is shown of all jobs, beside their waiting. */
enum { MEASURES_SHOWN = 5 };
const char *whatif_measure_name(int measure);
struct figure whatif_measure(const struct standing *standing, int measure);

extern const char whatif_doubt_note[];

#endif
