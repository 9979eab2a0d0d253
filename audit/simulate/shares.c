#include "audit/simulate/shares.h"

#include "audit/infer/policies.h"
#include "audit/infer/usage.h"
#include "audit/model/slurm_text.h"

#include <math.h>

/* Fairshare=parent. */
enum { USES_PARENT = INT32_MAX };

/* How far back usage is taken to reach where it neither decays nor is reset. */
enum { LONGEST_MEMORY = 90 * DAY };

struct holder {
    struct holder *parent; /* accounts with Fairshare=parent are skipped */
    GPtrArray *children;
    bool is_user;
    double shares, level_shares; /* its own, and the sum over it and its siblings */
    double usage;                /* its own and its descendants' */
    double rate, fresh;          /* its own: per second, and since the last calculation */
    int64_t since;
    double level; /* Fair Tree's LevelFS */
    double seen;  /* the mean factor that its users were seen to have, or NONE */
    double factor;
};

struct shares {
    const struct history *history;
    const struct priority_settings *settings;
    struct holder *holders; /* for each association, then one above them all */
    int count, users;
    int64_t calculated_at;
};

static struct holder *child_at(const struct holder *holder, guint index)
{
    return g_ptr_array_index(holder->children, index);
}

static struct holder *top_of(const struct shares *shares)
{
    return &shares->holders[shares->count];
}

static void build_tree(struct shares *shares)
{
    const struct history *history = shares->history;
    int64_t start = history->window.start;
    for (int i = 0; i <= shares->count; i++)
        shares->holders[i] = (struct holder){
            .children = g_ptr_array_new(),
            .is_user = i < shares->count && history_owner(history, i)->is_user,
            .shares = policy_number(history, i < shares->count ? i : NONE, POLICY_SHARES, start, 1),
            .since = start,
        };
    for (int i = 0; i < shares->count; i++) {
        const struct owner *owner = history_owner(history, i);
        struct holder *holder = &shares->holders[i];
        int above = owner->parent;
        while (above != NONE && shares->holders[above].shares == USES_PARENT)
            above = history_owner(history, above)->parent;
        holder->parent = above == NONE ? top_of(shares) : &shares->holders[above];
        if (owner->today->deleted && owner->today->modified < start)
            continue;
        g_ptr_array_add(holder->parent->children, holder);
        shares->users += holder->is_user;
    }
    for (int i = 0; i <= shares->count; i++) {
        const struct holder *parent = &shares->holders[i];
        double sum = 0;
        for (guint c = 0; c < parent->children->len; c++)
            sum += child_at(parent, c)->shares == USES_PARENT ? 0 : child_at(parent, c)->shares;
        for (guint c = 0; c < parent->children->len; c++)
            child_at(parent, c)->level_shares = sum;
    }
}

static void add_usage(struct holder *holder, double usage)
{
    for (; holder; holder = holder->parent)
        holder->usage += usage;
}

double shares_rate(const struct history *history, const char *tres, int qos)
{
    int64_t billing = tres_count(tres, TRES_BILLING);
    return (double)(billing ? billing : tres_count(tres, TRES_CPU)) *
           policy_number(history, qos, POLICY_USAGE_FACTOR, history->window.start, 1);
}

/* The decayed length of the time in which usage has built up. */
static double memory_seconds(const struct shares *shares)
{
    const struct history *history = shares->history;
    int64_t start = history->window.start;
    int64_t since = MAX(history->records->coverage[TABLE_JOBS].first,
                        usage_last_reset(history->policies->usage, start));
    double age = (double)MAX(0, start - since);
    double mean_life = shares->settings->decay_half_life / G_LN2;
    return mean_life > 0 ? mean_life * (1 - exp(-age / mean_life)) : fmin(age, LONGEST_MEMORY);
}

static void assume_past_usage(struct shares *shares, const struct workload *workload)
{
    const struct history *history = shares->history;
    double length = (double)period_seconds(history->window);
    double scale = memory_seconds(shares) / length;
    for (uint32_t row = 0; scale > 0 && row < workload->errands->len; row++) {
        const struct job_record *job = workload_job(workload, row);
        int assoc = policies_find_owner(history->policies, OWNER_ASSOC, job->assoc_id);
        int qos = policies_find_owner(history->policies, OWNER_QOS, job->qos_id);
        if (assoc != NONE && !workload_errand(workload, row)->cancelled)
            add_usage(&shares->holders[assoc],
                      scale * fmin(workload_errand(workload, row)->seconds, length) *
                          shares_rate(history, records_text(history->records, job->tres_req), qos));
    }
}

static int by_seen(const void *a, const void *b)
{
    return COMPARE((*(struct holder *const *)b)->seen, (*(struct holder *const *)a)->seen);
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The holders from the top down, each after its parent. */
static GPtrArray *list_downward(const struct shares *shares)
{
    GPtrArray *order = g_ptr_array_new();
    g_ptr_array_add(order, top_of(shares));
    for (guint i = 0; i < order->len; i++) {
        const struct holder *holder = order->pdata[i];
        for (guint c = 0; c < holder->children->len; c++)
            g_ptr_array_add(order, child_at(holder, c));
    }
    return order;
}

/* The children that were seen trade their usage per share, so that the least goes to the one with
 * the highest factor. Then all are scaled to add up to the parent's. */
static void order_children(const struct holder *parent)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    g_autoptr(GArray) loads = ARRAY_NEW(double);
    double sum = 0;
    for (guint c = 0; c < parent->children->len; c++) {
        struct holder *child = child_at(parent, c);
        if (child->seen < 0 || child->shares == 0 || child->shares == USES_PARENT)
            continue;
        double load = child->usage / child->shares;
        g_ptr_array_add(seen, child);
        g_array_append_val(loads, load);
    }
    g_ptr_array_sort(seen, by_seen);
    g_array_sort(loads, by_value);
    for (guint i = 0; i < seen->len; i++) {
        struct holder *child = seen->pdata[i];
        child->usage = g_array_index(loads, double, i) * child->shares;
    }
    for (guint c = 0; c < parent->children->len; c++)
        sum += child_at(parent, c)->usage;
    for (guint c = 0; sum > 0 && c < parent->children->len; c++)
        child_at(parent, c)->usage *= parent->usage / sum;
}

static void follow_stored_priorities(struct shares *shares, const double *shares_seen)
{
    g_autoptr(GPtrArray) order = list_downward(shares);
    for (guint i = order->len; i-- > 1;) {
        struct holder *holder = order->pdata[i];
        double sum = 0;
        int count = 0;
        for (guint c = 0; c < holder->children->len; c++) {
            sum += fmax(0, child_at(holder, c)->seen);
            count += child_at(holder, c)->seen >= 0;
        }
        holder->seen = count ? sum / count : shares_seen[holder - shares->holders];
    }
    for (guint i = 0; i < order->len; i++)
        order_children(order->pdata[i]);
}

struct shares *shares_create(const struct history *history, const struct workload *workload)
{
    struct shares *shares = g_new(struct shares, 1);
    int count = (int)history->records->assocs->len;
    *shares = (struct shares){
        .history = history,
        .settings = &history_site_at(history, history->window.start)->cluster->priority,
        .holders = g_new(struct holder, count + 1),
        .count = count,
        .calculated_at = history->window.start,
    };
    build_tree(shares);
    assume_past_usage(shares, workload);
    follow_stored_priorities(shares, workload->shares_seen);
    return shares;
}

void shares_destroy(struct shares *shares)
{
    for (int i = 0; i <= shares->count; i++)
        g_ptr_array_unref(shares->holders[i].children);
    g_free(shares->holders);
    g_free(shares);
}

void shares_charge(struct shares *shares, int assoc, double rate, int64_t time)
{
    if (assoc == NONE)
        return;
    struct holder *holder = &shares->holders[assoc];
    if (time > holder->since) {
        holder->fresh += holder->rate * (double)(time - holder->since);
        holder->since = time;
    }
    holder->rate = fmax(0, holder->rate + rate);
}

/* Of equals, users come before accounts. */
static int by_level(const void *a, const void *b)
{
    const struct holder *x = *(struct holder *const *)a;
    const struct holder *y = *(struct holder *const *)b;
    return x->level != y->level ? COMPARE(y->level, x->level) : COMPARE(y->is_user, x->is_user);
}

static void sort_children(const struct holder *parent)
{
    for (guint c = 0; c < parent->children->len; c++) {
        struct holder *child = child_at(parent, c);
        child->level = child->shares == 0 ? 0
                       : child->shares == USES_PARENT || child->usage <= 0
                           ? INFINITY
                           : child->shares / child->usage;
    }
    g_ptr_array_sort(parent->children, by_level);
}

/* Fair Tree walks the accounts depth first, the best served last, and ranks users as it meets them.
 * One that ties with the sibling before it shares that rank. */
static void rank_users(struct shares *shares)
{
    struct step {
        struct holder *holder;
        bool tied;
    };
    g_autoptr(GArray) stack = ARRAY_NEW(struct step);
    struct step step = {top_of(shares), false};
    int left = shares->users;
    int rank = left;
    for (g_array_append_val(stack, step); stack->len;) {
        step = g_array_index(stack, struct step, --stack->len);
        struct holder *holder = step.holder;
        if (holder->is_user) {
            rank = step.tied ? rank : left;
            holder->factor = (double)rank / shares->users;
            left--;
        }
        sort_children(holder);
        for (guint c = holder->children->len; c-- > 0;) {
            struct step next = {child_at(holder, c),
                                c ? child_at(holder, c)->level == child_at(holder, c - 1)->level
                                  : step.tied};
            g_array_append_val(stack, next);
        }
    }
}

/* The classic factor is 2^(-usage / shares), both as parts of the whole. An association also
 * carries, by its share, what its siblings used. */
static void apply_classic(struct shares *shares)
{
    g_autoptr(GPtrArray) order = list_downward(shares);
    g_autofree double *part = g_new(double, shares->count + 1);
    g_autofree double *load = g_new(double, shares->count + 1);
    const struct holder *top = top_of(shares);
    for (guint i = 0; i < order->len; i++) {
        struct holder *holder = order->pdata[i];
        ptrdiff_t at = holder - shares->holders;
        double own = top->usage > 0 ? holder->usage / top->usage : 0;
        if (holder == top || holder->parent == top) {
            part[at] = 1;
            load[at] = own;
        } else {
            ptrdiff_t above = holder->parent - shares->holders;
            double share = holder->shares == USES_PARENT ? 1
                           : holder->level_shares > 0    ? holder->shares / holder->level_shares
                                                         : 0;
            part[at] = part[above] * share;
            load[at] = holder->parent->parent == top ? own : own + (load[above] - own) * share;
        }
        holder->factor = part[at] > 0 ? exp2(-load[at] / part[at]) : 0;
    }
}

void shares_calculate(struct shares *shares, int64_t time)
{
    int half_life = shares->settings->decay_half_life;
    double kept = half_life ? exp2((double)(shares->calculated_at - time) / half_life) : 1;
    if (usage_last_reset(shares->history->policies->usage, time) > shares->calculated_at)
        kept = 0;
    shares->calculated_at = time;
    for (int i = 0; i <= shares->count; i++)
        shares->holders[i].usage *= kept;
    for (int i = 0; i < shares->count; i++) {
        shares_charge(shares, i, 0, time);
        if (shares->holders[i].fresh > 0)
            add_usage(&shares->holders[i], shares->holders[i].fresh);
        shares->holders[i].fresh = 0;
    }
    if (shares->settings->fair_tree)
        rank_users(shares);
    else
        apply_classic(shares);
}

double shares_factor(const struct shares *shares, int assoc)
{
    return assoc == NONE ? 0 : shares->holders[assoc].factor;
}
