/* Use and waiting by account, each with all the accounts below it. */
#ifndef SWHY_ACCOUNT_TREE_H
#define SWHY_ACCOUNT_TREE_H

#include "audit/tally/recap.h"
#include "audit/tally/waits.h"

struct account_row {
    const char *name;
    struct account_row *parent; /* NULL at the top */
    int depth;
    struct waits waits;
    struct waited waited;
    uint64_t used_cpu_seconds;
};

/* struct account_row *, each followed by those below it, in order of name. Only accounts with
 * shown jobs, and their ancestors. The caller frees the list. */
GPtrArray *account_tree_of(const struct tally *tally);

#endif
