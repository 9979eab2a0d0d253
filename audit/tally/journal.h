/* The results that can be summed over time, in one form. Report folders and the store keep them by
 * the hour, so that any window can replace part of another and trends can be cut anywhere. */
#ifndef SWHY_JOURNAL_H
#define SWHY_JOURNAL_H

#include "audit/model/keyed.h"
#include "audit/tally/histogram.h"

enum book { BOOK_WAITING, BOOK_CAPACITY, BOOK_WAITS, BOOK_SHORTAGE, BOOK_ACTIONS, BOOKS };

/* How finely a report's journal is cut: wherever a week or a month begins, into days, or into
 * hours. A trend reads the coarsest that will do. */
enum grain { GRAIN_TOTALS, GRAIN_DAYS, GRAIN_HOURS, GRAINS };

enum { MOST_KEYS = 3, MOST_AMOUNTS = HISTOGRAM_BINS };

/* Low enough that a ledger's classes can be summed. Sums stop here. */
#define LARGEST_AMOUNT (INT64_C(1) << 58)

/* The amounts of BOOK_ACTIONS. The first are idle seconds of each resource. */
enum { ACTION_SECONDS = 3, ACTION_CPU_SECONDS, ACTION_GPU_SECONDS, ACTION_AMOUNTS };

struct book_form {
    const char *name;
    const char *columns; /* keys, then amounts; the bins of a histogram share one */
    int keys, amounts;
};

extern const struct book_form book_forms[BOOKS];

struct posting {
    struct period period;
    enum book book;
    const char *keys[MOST_KEYS]; /* those that the book lacks are ignored */
    int64_t *amounts;
    int count; /* any further amounts are zero */
};

struct journal {
    GArray *postings;     /* struct posting, whose keys are valid UTF-8 */
    struct texts *words;  /* private */
    struct keyed numbers; /* private: of the postings that are sums */
};

struct journal *journal_create(void);
/* Accepts NULL. */
void journal_destroy(struct journal *journal);

/* Appends a copy, unless all amounts are zero. */
void journal_append(struct journal *journal, const struct posting *posting);
/* Adds the amounts to the sum with the same book and keys for `period`. Jobs that still wait are a
 * state and no flow: they count only from the posting that reaches `last_seen`, the period's last
 * moment of which anything is known. */
void journal_sum(struct journal *journal, const struct posting *posting, struct period period,
                 int64_t last_seen);
/* By time, book and keys. Nothing can be summed afterwards. */
void journal_sort(struct journal *journal);

/* The sums of `finer`, a sorted journal of `window`. */
struct journal *journal_coarsen(const struct journal *finer, struct period window,
                                enum grain grain);

/* Sets the book by its name, and the amounts, for which there must be room, from numbers with a
 * space between them. */
bool posting_parse(struct posting *posting, const char *book, const char *amounts, GError **error);
/* Appends the first `count` amounts. */
void posting_print_amounts(const struct posting *posting, int count, char separator, GString *out);

#endif
