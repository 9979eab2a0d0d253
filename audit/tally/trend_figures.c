/* trend_finish(): from each period's sums to the figures that are shown. */
#include "audit/tally/ranking.h"
#include "audit/tally/trend_changes.h"

#include <string.h>

static const int percents[PERCENTILES] = {50, 90, 99};

/* `count` if there is none, as for a name that only a later swhy knows. */
static unsigned index_named(const char *name, const char *(*name_of)(unsigned), unsigned count)
{
    unsigned index = 0;
    while (index < count && !g_str_equal(name, name_of(index)))
        index++;
    return index;
}

static void add_waiting(struct trend_period *period, const struct posting *sum)
{
    unsigned cause = index_named(sum->keys[1], cause_name, CAUSES);
    waited_add(&period->by_cause[MIN(cause, CAUSE_UNEXPLAINED)],
               &(struct waited){(uint64_t)sum->amounts[0], (uint64_t)sum->amounts[1],
                                (uint64_t)sum->amounts[2]});
}

static void add_capacity(struct trend_period *period, const struct posting *sum)
{
    unsigned resource = index_named(sum->keys[1], resource_name, RESOURCES);
    unsigned class_number = index_named(sum->keys[2], capacity_class_name, CLASSES);
    if (resource == RESOURCES || class_number == CLASSES)
        return;
    int64_t *seconds = &period->capacity.seconds[resource][class_number];
    *seconds = MIN(*seconds + sum->amounts[0], LARGEST_AMOUNT);
}

static struct trend_waits describe_waits(const struct histogram *histogram, const char *partition,
                                         bool preemptible)
{
    struct trend_waits waits = {partition, preemptible,
                                .all_jobs = histogram_jobs(histogram, OUTCOMES)};
    for (int outcome = 0; outcome < OUTCOMES; outcome++)
        waits.jobs[outcome] = histogram_jobs(histogram, outcome);
    for (int i = 0; i < PERCENTILES; i++)
        waits.percentiles[i] = histogram_percentile(histogram, percents[i]);
    return waits;
}

/* The sums of one partition's outcomes are next to each other. */
static void add_waits(struct trend_period *period, const struct posting *sum,
                      const struct posting *end)
{
    struct histogram all[2] = {0};
    while (sum < end) {
        const struct posting *first = sum;
        struct histogram histogram = {0};
        bool preemptible = g_str_equal(first->keys[1], "yes");
        for (; sum < end && sum->keys[0] == first->keys[0] && sum->keys[1] == first->keys[1];
             sum++) {
            unsigned outcome = index_named(sum->keys[2], outcome_name, OUTCOMES);
            if (outcome < OUTCOMES)
                memcpy(histogram.jobs[outcome], sum->amounts, sizeof histogram.jobs[outcome]);
        }
        struct trend_waits waits = describe_waits(&histogram, first->keys[0], preemptible);
        g_array_append_val(period->partitions, waits);
        histogram_add(&all[preemptible], &histogram);
    }
    bool only_preemptible = histogram_jobs(&all[0], OUTCOMES) == 0;
    period->waits = describe_waits(&all[only_preemptible], "", only_preemptible);
}

static void add_shortage(struct trend_period *period, const struct posting *sum,
                         const struct posting *end)
{
    for (int64_t largest = 0; sum < end; sum++) {
        unsigned resource = index_named(sum->keys[1], resource_name, RESOURCES);
        if (resource == RESOURCES)
            continue;
        period->short_of[resource] += (uint64_t)sum->amounts[0];
        if (sum->amounts[0] > largest) {
            largest = sum->amounts[0];
            period->scarce_group = sum->keys[0];
            period->scarce_resource = sum->keys[1];
        }
    }
}

static void add_action(struct keyed *actions, const struct trend_period *period,
                       const struct posting *sum)
{
    if (!*sum->keys[0])
        return;
    uint32_t number = keyed_number(actions, sum->keys[0], strlen(sum->keys[0]), NULL);
    struct trend_action *action = KEYED_VALUE(actions, struct trend_action, number);
    action->key = sum->keys[0];
    action->step = "";
    for (int i = 0; i < ACTION_AMOUNTS; i++)
        action->amounts[i] = MIN(action->amounts[i] + sum->amounts[i], LARGEST_AMOUNT);
    action->first = action->periods++ ? action->first : period;
    action->last = period;
}

/* All the sums of one period and book. */
static void add_book(struct trend_period *period, struct keyed *actions, const struct posting *sum,
                     const struct posting *end)
{
    if (sum->book == BOOK_WAITS)
        add_waits(period, sum, end);
    if (sum->book == BOOK_SHORTAGE)
        add_shortage(period, sum, end);
    for (; sum < end; sum++) {
        if (sum->book == BOOK_WAITING)
            add_waiting(period, sum);
        else if (sum->book == BOOK_CAPACITY)
            add_capacity(period, sum);
        else if (sum->book == BOOK_ACTIONS)
            add_action(actions, period, sum);
    }
}

static void describe_actions(const struct trend_cluster *cluster, struct keyed *actions)
{
    const struct recap *recap = NULL;
    for (guint i = 0; i < cluster->reports->len; i++) {
        recap = ((const struct trend_report *)cluster->reports->pdata[i])->recap;
        ARRAY_FOREACH (const struct action, listed, recap->actions) {
            int number = keyed_find(actions, listed->key, strlen(listed->key));
            if (number == NONE)
                continue;
            KEYED_VALUE(actions, struct trend_action, number)->step = listed->step;
            KEYED_VALUE(actions, struct trend_action, number)->expected = listed->expected;
        }
    }
    ARRAY_FOREACH (struct trend_action, action, actions->values)
        action->weight = ranking_weight(recap, (const uint64_t *)action->amounts);
}

static int by_rank(const void *a, const void *b)
{
    const struct trend_action *x = a;
    const struct trend_action *y = b;
    int order = COMPARE(x->expected, y->expected);
    order = order ? order : COMPARE(y->weight, x->weight);
    order = order ? order : COMPARE(y->amounts[ACTION_SECONDS], x->amounts[ACTION_SECONDS]);
    return order ? order : strcmp(x->key, y->key);
}

static void finish_cluster(struct trend_cluster *cluster)
{
    struct keyed actions;
    keyed_init(&actions, sizeof(struct trend_action));
    journal_sort(cluster->sums);
    const struct posting *sums = ARRAY_DATA(cluster->sums->postings, struct posting);
    for (guint first = 0, end = 0; first < cluster->sums->postings->len; first = end) {
        while (end < cluster->sums->postings->len && sums[end].book == sums[first].book &&
               sums[end].period.start == sums[first].period.start)
            end++;
        add_book(trend_period_at(cluster, sums[first].period.start), &actions, sums + first,
                 sums + end);
    }
    describe_actions(cluster, &actions);
    g_array_append_vals(cluster->actions, actions.values->data, actions.values->len);
    g_array_sort(cluster->actions, by_rank);
    keyed_clear(&actions);
    trend_changes_find(cluster);
}

void trend_finish(struct trend *trend)
{
    for (guint i = 0; i < trend->clusters->len; i++)
        finish_cluster(trend->clusters->pdata[i]);
}
