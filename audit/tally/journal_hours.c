#include "audit/tally/journal_hours.h"

#include "audit/tally/actions.h"
#include "audit/tally/roles.h"
#include "audit/tally/stranding.h"
#include "audit/tally/topics.h"
#include "audit/tally/waits.h"

/* Bounds the memory for histograms, whatever the window's length. */
enum { HOURS_AT_A_TIME = 128 };

struct books {
    const struct review *review;
    const struct history *history;
    struct journal *journal;
    int64_t first_hour;
    int hours;
};

static struct period hour_number(const struct books *books, int number)
{
    return tally_hour_period(books->history, books->first_hour + (int64_t)number * HOUR);
}

static const char *group_name(const struct books *books, guint group)
{
    return g_array_index(books->history->groups, struct node_group, group).name;
}

static void post_ledgers(const struct books *books)
{
    const struct history *history = books->history;
    ARRAY_FOREACH (const struct waiting_hour, row, books->review->tally->waiting) {
        int64_t amounts[] = {(int64_t)row->seconds, (int64_t)row->cpu_seconds,
                             (int64_t)row->gpu_seconds};
        journal_append(books->journal,
                       &(struct posting){tally_hour_period(history, row->hour),
                                         BOOK_WAITING,
                                         {history_partition_name(history, row->partition),
                                          cause_name(row->cause)},
                                         amounts,
                                         G_N_ELEMENTS(amounts)});
    }
    ARRAY_FOREACH (struct capacity_hour, row, books->review->tally->capacity)
        journal_append(books->journal, &(struct posting){tally_hour_period(history, row->hour),
                                                         BOOK_CAPACITY,
                                                         {group_name(books, row->group),
                                                          resource_name(row->resource),
                                                          capacity_class_name(row->class_number)},
                                                         &row->seconds,
                                                         1});
}

static void post_shortages(const struct books *books)
{
    int64_t *amount = ARRAY_DATA(books->review->shortage_hours, int64_t);
    for (int hour = 0; hour < books->hours; hour++)
        for (guint group = 0; group < books->review->recap->groups->len; group++)
            for (enum resource r = 0; r < RESOURCES; r++)
                journal_append(books->journal,
                               &(struct posting){hour_number(books, hour),
                                                 BOOK_SHORTAGE,
                                                 {group_name(books, group), resource_name(r)},
                                                 amount++,
                                                 1});
}

static void post_action(const struct books *books, struct period hour, const char *key,
                        const uint64_t idle[RESOURCES], struct waited waited)
{
    int64_t amounts[ACTION_AMOUNTS] = {[ACTION_SECONDS] = (int64_t)waited.seconds,
                                       (int64_t)waited.cpu_seconds,
                                       (int64_t)waited.gpu_seconds};
    bool any = waited.seconds;
    for (int r = 0; r < RESOURCES; r++) {
        amounts[r] = (int64_t)idle[r];
        any |= idle[r] > 0;
    }
    if (key && any)
        journal_sum(books->journal,
                    &(struct posting){hour, BOOK_ACTIONS, {key}, amounts, ACTION_AMOUNTS}, hour,
                    hour.end);
}

static void post_actions(const struct books *books)
{
    const struct review *review = books->review;
    ARRAY_FOREACH (const struct topic_hour, topic, review->tally->topics) {
        struct share_of_wait share = topic_share(topic);
        post_action(books, tally_hour_period(books->history, topic->hour),
                    actions_key_for(review, &share), topic->claimed, topic->waited);
    }
    ARRAY_FOREACH (const struct stranding, stranding, review->strandings)
        for (int hour = 0; hour < books->hours; hour++)
            post_action(books, hour_number(books, hour), stranding->key, stranding->hours[hour],
                        (struct waited){0});
    ARRAY_FOREACH (const struct capacity_hour, row, review->tally->capacity) {
        if (row->class_number != CLASS_RESERVED)
            continue;
        uint64_t idle[RESOURCES] = {0};
        idle[row->resource] = (uint64_t)row->seconds;
        post_action(books, tally_hour_period(books->history, row->hour),
                    action_words[ACTION_RESERVED].name, idle, (struct waited){0});
    }
}

struct brief_wait {
    uint32_t eligible, end, tasks, outcome;
};

/* The waits of each label that cannot be preempted, and then of those that can. */
struct wait_lists {
    struct roles roles;
    GArray **lists; /* struct brief_wait */
};

static void list_wait(const struct job_wait *wait, void *context)
{
    struct wait_lists *waits = context;
    bool preemptible =
        role_of(&waits->roles, wait->bid->partition, wait->bid->payer) == ROLE_PREEMPTIBLE;
    GArray **list = &waits->lists[2 * wait->label + preemptible];
    struct brief_wait brief = {wait->eligible, wait->end, wait->tasks, wait->outcome};
    if (!*list)
        *list = ARRAY_NEW(struct brief_wait);
    g_array_append_val(*list, brief);
}

/* A job is in the queue at the end of each hour until the one in which it leaves. */
static void count_wait(const struct books *books, const struct brief_wait *wait, int first, int end,
                       struct histogram *histograms)
{
    int64_t since = MAX(0, wait->eligible - books->first_hour) / HOUR;
    int64_t last =
        wait->outcome == OUTCOME_WAITING ? books->hours : (wait->end - books->first_hour) / HOUR;
    for (int64_t hour = MAX(since, first); hour <= last && hour < end; hour++) {
        int64_t until = MIN(wait->end, books->first_hour + (hour + 1) * HOUR);
        histograms[hour - first].jobs[hour == last ? wait->outcome : OUTCOME_WAITING]
                                     [histogram_bin((uint32_t)(until - wait->eligible))] +=
            wait->tasks;
    }
}

static void post_wait_list(const struct books *books, const GArray *list, int label,
                           bool preemptible)
{
    for (int first = 0; first < books->hours; first += HOURS_AT_A_TIME) {
        int end = MIN(first + HOURS_AT_A_TIME, books->hours);
        g_autofree struct histogram *histograms = g_new0(struct histogram, end - first);
        ARRAY_FOREACH (const struct brief_wait, wait, list)
            count_wait(books, wait, first, end, histograms);
        for (int hour = first; hour < end; hour++)
            for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
                journal_append(
                    books->journal,
                    &(struct posting){hour_number(books, hour),
                                      BOOK_WAITS,
                                      {history_partition_name(books->history, label),
                                       preemptible ? "yes" : "no", outcome_name(outcome)},
                                      (int64_t *)histograms[hour - first].jobs[outcome],
                                      HISTOGRAM_BINS});
    }
}

static void post_waits(const struct books *books)
{
    int count = 2 * (int)keyed_count(&books->history->partitions);
    struct wait_lists waits = {.lists = g_new0(GArray *, count)};
    roles_init(&waits.roles, books->history);
    waits_visit(books->review->tally, list_wait, &waits);
    for (int i = 0; i < count; i++) {
        g_autoptr(GArray) list = waits.lists[i];
        if (list)
            post_wait_list(books, list, i / 2, i % 2);
    }
    roles_clear(&waits.roles);
    g_free(waits.lists);
}

struct journal *journal_hours(const struct review *review)
{
    const struct history *history = review->history;
    struct books books = {review, history, journal_create(),
                          tally_hour(history, history->window.start), tally_hour_count(history)};
    post_ledgers(&books);
    post_waits(&books);
    post_shortages(&books);
    post_actions(&books);
    journal_sort(books.journal);
    return books.journal;
}
