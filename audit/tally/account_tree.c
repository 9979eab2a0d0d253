#include "audit/tally/account_tree.h"

#include "audit/infer/policies.h"
#include "audit/tally/summary.h"

#include <string.h>

struct tree {
    const struct history *history;
    GHashTable *by_name; /* text id to struct account_row * */
    GPtrArray *rows;
};

static struct account_row *row_for(struct tree *tree, text_id account)
{
    struct account_row *row = g_hash_table_lookup(tree->by_name, GUINT_TO_POINTER(account));
    if (!row) {
        row = g_new0(struct account_row, 1);
        row->name = records_text(tree->history->records, account);
        g_hash_table_insert(tree->by_name, GUINT_TO_POINTER(account), row);
        g_ptr_array_add(tree->rows, row);
    }
    return row;
}

static struct waits *find_waits(void *tree, const struct job_wait *wait)
{
    return &row_for(tree, wait->job->account)->waits;
}

static void add_jobs(struct tree *tree, const struct tally *tally)
{
    const struct history *history = tally->history;
    waits_gather(tally, find_waits, tree);
    ARRAY_FOREACH (const struct share_of_wait, share, tally->shares) {
        const struct bid *bid = cohort_bids(history, history_cohort(history, share->cohort));
        if (share->ruling.cause != CAUSE_NOT_ELIGIBLE)
            share_add_to(history, share,
                         &row_for(tree, history_payer(history, bid->payer)->account)->waited);
    }
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        if (run_seconds(history, run) && run_shown(tally, run))
            row_for(tree, history_payer(history, run->payer)->account)->used_cpu_seconds +=
                run_seconds(history, run) * run_cpus(history, run);
    }
}

/* The last association of each name is the one that parents point to, so there are no cycles. */
static void link_parents(struct tree *tree)
{
    const struct history *history = tree->history;
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_FOREACH (struct owner, owner, history->policies->owners)
        if (owner->kind == OWNER_ASSOC && !owner->is_user)
            g_hash_table_insert(owners, (void *)records_text(history->records, owner->name), owner);
    for (guint i = 0; i < tree->rows->len; i++) {
        struct account_row *row = tree->rows->pdata[i];
        const struct owner *owner = g_hash_table_lookup(owners, row->name);
        if (owner && owner->parent != NONE)
            row->parent = row_for(tree, history_owner(history, owner->parent)->name);
    }
    for (guint i = 0; i < tree->rows->len; i++) {
        struct account_row *row = tree->rows->pdata[i];
        for (const struct account_row *above = row->parent; above; above = above->parent)
            row->depth++;
    }
}

static int in_tree_order(const void *a, const void *b)
{
    const struct account_row *x = *(struct account_row *const *)a;
    const struct account_row *y = *(struct account_row *const *)b;
    int by_depth = COMPARE(x->depth, y->depth);
    while (x->depth > y->depth)
        x = x->parent;
    while (y->depth > x->depth)
        y = y->parent;
    while (x->parent != y->parent) {
        x = x->parent;
        y = y->parent;
    }
    return x == y ? by_depth : strcmp(x->name, y->name);
}

GPtrArray *account_tree_of(const struct tally *tally)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    struct tree tree = {tally->history, by_name, g_ptr_array_new_with_free_func(g_free)};
    add_jobs(&tree, tally);
    link_parents(&tree);
    g_ptr_array_sort(tree.rows, in_tree_order);
    for (guint i = tree.rows->len; i--;) {
        struct account_row *row = tree.rows->pdata[i];
        if (row->parent) {
            waits_merge(&row->parent->waits, &row->waits);
            waited_add(&row->parent->waited, &row->waited);
            row->parent->used_cpu_seconds += row->used_cpu_seconds;
        }
        headcount_finish(&row->waits.who);
    }
    return tree.rows;
}
