#include "audit/tally/actions.h"

#include "audit/causes/evidence.h"
#include "audit/model/figure.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "audit/tally/intention.h"
#include "audit/tally/limit_use.h"
#include "audit/tally/never_starts.h"
#include "audit/tally/provision.h"
#include "audit/tally/ranking.h"
#include "audit/tally/shown.h"

#include <string.h>

/* A time limit is inflated if it is this many times what the job needed, and at least an hour. */
enum { INFLATION = 10 };

/* A summary's subject is a kind of action and, for some kinds, a partition. */
enum { KIND_SHIFT = 16 };

static bool time_limit_is_inflated(const struct history *history, const struct cohort *cohort,
                                   int64_t limit)
{
    bool any_completed = false;
    for (uint32_t i = 0; i < cohort->member_count && limit >= HOUR; i++) {
        const struct job_record *job =
            records_job(history->records, history_member(history, cohort->first_member + i)->job);
        if (job_ran(job) && (!job->end || ((int64_t)job->end - job->start) * INFLATION >= limit))
            return false;
        any_completed |= job->state == JOB_COMPLETED;
    }
    return any_completed;
}

static enum action_kind kind_of_kept(const struct history *history,
                                     const struct share_of_wait *share)
{
    uint32_t minutes = share_request(history, share)->time_limit;
    if (minutes >= UNSET)
        return ACTION_NO_TIME_LIMIT;
    return time_limit_is_inflated(history, history_cohort(history, share->cohort),
                                  (int64_t)minutes * MINUTE)
               ? ACTION_LONG_TIME_LIMIT
               : ACTION_KEPT;
}

enum action_kind action_kind_of(const struct history *history, const struct share_of_wait *share)
{
    if (share->ruling.fits == FITS_NO)
        return ACTION_KINDS;
    unsigned detail = share->ruling.detail;
    switch (share->ruling.cause) {
    case CAUSE_LIMIT:
        return share->ruling.blocker_kind == BLOCKER_OWNER ? ACTION_LIMIT : ACTION_THROTTLE;
    case CAUSE_LICENSE:
        return ACTION_LICENSE;
    case CAUSE_RESERVATION:
        return detail == DETAIL_MAINTENANCE ? ACTION_MAINTENANCE : ACTION_RESERVATION_AHEAD;
    case CAUSE_TOPOLOGY:
        return detail == DETAIL_SWITCHES     ? ACTION_SWITCHES
               : detail == DETAIL_CONTIGUOUS ? ACTION_CONTIGUOUS
                                             : ACTION_NETWORK;
    case CAUSE_PRIORITY_RESERVATION:
        return kind_of_kept(history, share);
    case CAUSE_SCHEDULER:
        return detail == DETAIL_DEPTH             ? ACTION_BACKFILL_DEPTH
               : detail == DETAIL_CONTROLLER_DOWN ? ACTION_CONTROLLER_DOWN
               : detail == DETAIL_PARTITION_DOWN  ? ACTION_PARTITION_DOWN
                                                  : ACTION_SCHEDULER_DELAY;
    case CAUSE_UNEXPLAINED:
        return share->ruling.fits == FITS_YES ? ACTION_UNEXPLAINED : ACTION_KINDS;
    default:
        return ACTION_KINDS;
    }
}

static bool is_by_partition(enum action_kind kind)
{
    return kind == ACTION_NO_TIME_LIMIT || kind == ACTION_LONG_TIME_LIMIT ||
           kind == ACTION_PARTITION_DOWN || kind == ACTION_UNEXPLAINED;
}

static struct summary_key key_of(enum action_kind kind, uint16_t label, const struct ruling *ruling)
{
    return (struct summary_key){.subject = (uint32_t)kind << KIND_SHIFT |
                                           (is_by_partition(kind) ? label : 0),
                                .ruling = {.cause = ruling->cause,
                                           .detail = kind == ACTION_LIMIT ? ruling->detail : 0,
                                           .blocker_kind = ruling->blocker_kind,
                                           .blocker = ruling->blocker}};
}

static bool key_by_action(const struct tally *tally, const struct share_of_wait *share,
                          struct summary_key *key, void *context)
{
    struct review *review = context;
    enum action_kind kind = action_kind_of(tally->history, share);
    if (kind == ACTION_KINDS)
        return false;
    uint16_t label = history_cohort(tally->history, share->cohort)->label;
    if (review->spared[label]) {
        review->intended_cpu_seconds += share->claimed[RESOURCE_CPU];
        return false;
    }
    *key = key_of(kind, label, &share->ruling);
    return true;
}

const char *actions_key_for(const struct review *review, const struct share_of_wait *share)
{
    if (share->ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return action_words[ACTION_NEVER_STARTS].name;
    enum action_kind kind = action_kind_of(review->history, share);
    uint16_t label = history_cohort(review->history, share->cohort)->label;
    struct summary_key key = key_of(kind, label, &share->ruling);
    int number = kind == ACTION_KINDS || review->spared[label]
                     ? NONE
                     : keyed_find(&review->action_keys, &key, sizeof key);
    return number == NONE ? NULL : *KEYED_VALUE(&review->action_keys, const char *, number);
}

void actions_gather(struct review *review)
{
    review->findings = summary_by(review->tally, key_by_action, review);
}

/* An action's own words, which fill the blanks of its kind's. */
struct blanks {
    const char *identity; /* tells it from others of its kind, in any period; NULL if it is alone */
    const char *what, *set;
    int partition; /* by whose self-audit advice is withheld */
};

static const char *fill(struct recap *recap, const char *text, const struct blanks *blanks,
                        const char *job)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *blank = NULL; (blank = strchr(text, '{')); text = strchr(blank, '}') + 1) {
        g_string_append_len(out, text, blank - text);
        g_string_append(out, g_str_has_prefix(blank, "{what}")  ? blanks->what
                             : g_str_has_prefix(blank, "{set}") ? blanks->set
                                                                : job);
    }
    return recap_text(recap, "%s%s", out->str, text);
}

/* "430k CPU-h and 120 GPU-h idle ", or the waiting where nothing is known to have been idle. */
static const char *amount_text(struct recap *recap, const struct action *action, const char *state)
{
    const uint64_t *idle = action->idle;
    g_autoptr(GString) text = g_string_new(NULL);
    if (idle[RESOURCE_CPU])
        g_string_printf(text, "%s CPU-h", figure_rounded((double)idle[RESOURCE_CPU] / HOUR).text);
    if (idle[RESOURCE_GPU])
        g_string_append_printf(text, "%s%s GPU-h", text->len ? " and " : "",
                               figure_rounded((double)idle[RESOURCE_GPU] / HOUR).text);
    else if (ranking_weight(recap, idle) > 2 * idle[RESOURCE_CPU])
        g_string_append_printf(text, "%s%s GiB-h", text->len ? " and " : "",
                               figure_rounded((double)idle[RESOURCE_MEM] / 1024 / HOUR).text);
    return text->len ? recap_text(recap, "%s %s ", text->str, state)
                     : recap_text(recap, "%s job-h waited ",
                                  figure_rounded((double)action->waited.seconds / HOUR).text);
}

/* `action` holds the numbers, cause, blocker and example. Returns its key. */
static const char *add_action(struct review *review, enum action_kind kind, struct action action,
                              const struct blanks *blanks)
{
    struct recap *recap = review->recap;
    const struct action_words *words = &action_words[kind];
    bool withheld = advice_is_withheld(review->history, blanks->partition);
    const char *state = kind < ACTION_NEVER_STARTS ? "stranded"
                        : kind == ACTION_KEPT      ? "kept"
                                                   : "idle";
    action.kind = words->name;
    action.key =
        blanks->identity ? recap_text(recap, "%s:%s", words->name, blanks->identity) : words->name;
    action.problem = recap_text(
        recap, "%s%s", kind == ACTION_NEVER_STARTS ? "" : amount_text(recap, &action, state),
        fill(recap, words->problem, blanks, action.example));
    action.step = withheld ? "" : fill(recap, words->step, blanks, action.example);
    action.advice = withheld ? "" : fill(recap, words->advice, blanks, action.example);
    action.expected = words->expected;
    g_array_append_val(recap->actions, action);
    return action.key;
}

static void add_never_starts(struct review *review)
{
    if (!review->never_starts->len)
        return;
    const struct never_start *oldest = ARRAY_DATA(review->never_starts, struct never_start);
    struct action action = {
        .cause = cause_name(CAUSE_IMPOSSIBLE_REQUEST), .blocker = "", .example = oldest->example};
    struct headcount who = {0};
    ARRAY_FOREACH (const struct never_start, row, review->never_starts) {
        headcount_add(&who, row->user, row->jobs);
        waited_add(&action.waited, &row->waited);
    }
    headcount_finish(&who);
    action.jobs = review->recap->impossible_jobs = who.jobs;
    action.users = who.users;
    const char *what =
        recap_text(review->recap, "%s of %s can never start; %s has waited %s",
                   figure_of(who.jobs, "job").text, figure_of(who.users, "user").text,
                   who.jobs == 1 ? "it" : "the oldest",
                   figure_duration((double)(review->history->window.end - oldest->since)).text);
    add_action(review, ACTION_NEVER_STARTS, action,
               &(struct blanks){.what = what, .partition = oldest->partition});
}

static void add_stranding(struct review *review, struct stranding *stranding)
{
    struct recap *recap = review->recap;
    const int32_t *size = stranding->node_size;
    const char *group = g_array_index(recap->groups, struct recap_group, stranding->group).name;
    struct action action = {.cause = capacity_class_name(CLASS_STRANDED),
                            .blocker = group,
                            .example =
                                recap_example(recap, review->history, stranding->example->job),
                            .jobs = stranding->who.jobs,
                            .users = stranding->who.users};
    memcpy(action.idle, stranding->stranded, sizeof action.idle);
    int gpus = MAX(size[RESOURCE_GPU], 1);
    const char *set =
        stranding->habit == HABIT_MUCH_PER_GPU
            ? recap_text(recap, "DefCpuPerGPU=%d DefMemPerGPU=%d",
                         MAX(size[RESOURCE_CPU] / gpus, 1), size[RESOURCE_MEM] / gpus)
            : recap_text(recap, "DefMemPerCPU=%d", size[RESOURCE_MEM] / MAX(size[RESOURCE_CPU], 1));
    stranding->key = add_action(review, ACTION_STRANDED + stranding->habit, action,
                                &(struct blanks){group, recap_text(recap, "nodes \"%s\"", group),
                                                 set, stranding->example->partition});
}

static void add_reserved(struct review *review)
{
    struct action action = {
        .cause = capacity_class_name(CLASS_RESERVED), .blocker = "", .example = ""};
    for (int r = 0; r < RESOURCES; r++)
        action.idle[r] = (uint64_t)review->recap->capacity.seconds[r][CLASS_RESERVED];
    if (action.idle[RESOURCE_CPU] && !filter_is_set(&review->tally->options.filter))
        add_action(review, ACTION_RESERVED, action, &(struct blanks){.partition = NONE});
}

/* The rule that stopped the example. False if it is not among those of that second. */
static bool find_rule(const struct history *history, struct rulebook *rulebook,
                      const struct summary_row *row, struct limit_use *use)
{
    const struct cohort *cohort = history_cohort(history, row->example);
    const char *asked = records_text(history->records, cohort_job(history, cohort)->tres_req);
    bool found = false;
    for (int i = 0; i < cohort->bid_count && !found; i++) {
        use->payer = cohort_bids(history, cohort)[i].payer;
        const struct rules *rules = rulebook_rules(rulebook, use->payer, row->example_first);
        ARRAY_FOREACH (const struct rule, rule, rules->list) {
            if (rule->owner != (int)row->key.ruling.blocker ||
                DETAIL_REASON + rule->reason != row->key.ruling.detail ||
                (found && !tres_count(asked, rule->tres_id)))
                continue;
            use->rule = *rule;
            found = true;
        }
    }
    return found;
}

static void add_limit(struct review *review, struct rulebook *rulebook,
                      const struct summary_row *row, struct action action, struct blanks blanks)
{
    const struct history *history = review->history;
    struct recap *recap = review->recap;
    int number = (int)row->key.ruling.blocker;
    const struct owner *owner = history_owner(history, number);
    const char *kind = owner_kind_name(history, number);
    unsigned reason = row->key.ruling.detail - DETAIL_REASON;
    if (intentions_cover(review->options.intentions, kind, action.blocker, reason)) {
        review->intended_cpu_seconds += row->claimed[RESOURCE_CPU];
        return;
    }
    struct limit_use use = {.idle_cpu_seconds = row->claimed[RESOURCE_CPU], .users = row->users};
    g_autoptr(GString) limit = g_string_new(reason_name(reason));
    bool known = find_rule(history, rulebook, row, &use);
    if (known)
        evidence_limit(history, use.rule.field, use.rule.tres_id, use.rule.cap,
                       g_string_truncate(limit, 0));
    /* One user can have many associations. */
    blanks.identity =
        owner->is_user
            ? recap_text(recap, "user %s %u:%s", action.blocker, owner->id, reason_name(reason))
            : recap_text(recap, "%s %s:%s", kind, action.blocker, reason_name(reason));
    blanks.what = use.title =
        owner->is_user && review->options.for_managers
            ? recap_text(recap, "%s on a user", limit->str)
            : recap_text(recap, "%s on %s %s", limit->str, owner->kind == OWNER_QOS ? "QOS" : kind,
                         action.blocker);
    use.key = add_action(review, ACTION_LIMIT, action, &blanks);
    if (known && use.rule.gauge != NONE && (use.idle_cpu_seconds || !recap->knows_idle))
        g_array_append_val(review->limit_uses, use);
}

/* "class on Dec 23", or for maintenance only the date. */
static const char *reservation_text(struct review *review, const struct summary_row *row,
                                    const char *name)
{
    bool named = row->key.subject >> KIND_SHIFT != ACTION_MAINTENANCE;
    ARRAY_FOREACH (const struct reservation, reservation, review->history->reservations)
        if (reservation->record->name == row->key.ruling.blocker &&
            reservation->period.end > row->example_first)
            return recap_text(review->recap, "%s%son %s", named ? name : "", named ? " " : "",
                              figure_time(reservation->period.start, "%b %-d").text);
    return name;
}

static void add_finding(struct review *review, struct rulebook *rulebook,
                        const struct summary_row *row)
{
    const struct history *history = review->history;
    const struct cohort *cohort = history_cohort(history, row->example);
    enum action_kind kind = row->key.subject >> KIND_SHIFT;
    g_autoptr(GString) blocker = g_string_new(NULL);
    blocker_name(history, &row->key.ruling, blocker);
    if (is_by_partition(kind))
        g_string_assign(blocker, history_partition_name(history, cohort->label));
    struct action action = {
        .cause = cause_name(row->key.ruling.cause),
        .blocker = recap_text(review->recap, "%s", blocker->str),
        .example = recap_example(review->recap, history, cohort_last_job(history, cohort)),
        .waited = summary_waited(row),
        .jobs = row->jobs,
        .users = row->users};
    memcpy(action.idle, row->claimed, sizeof action.idle);
    struct blanks blanks = {blocker->len ? action.blocker : NULL, action.blocker,
                            review->scheduler.setting ? review->scheduler.setting
                                                      : "the bf_max_job_* bounds",
                            cohort_bids(history, cohort)->partition};
    if (row->key.ruling.blocker_kind == BLOCKER_RESERVATION)
        blanks.what = reservation_text(review, row, action.blocker);
    if (kind == ACTION_LIMIT)
        add_limit(review, rulebook, row, action, blanks);
    else if (kind == ACTION_LICENSE &&
             intentions_cover(review->options.intentions, "license", action.blocker, 0))
        review->intended_cpu_seconds += row->claimed[RESOURCE_CPU];
    else
        add_action(review, kind, action, &blanks);
}

static void keep_top_limits(struct review *review)
{
    g_autoptr(GArray) candidates = review->limit_uses;
    GArray *kept = review->limit_uses = ARRAY_NEW(struct limit_use);
    g_array_set_clear_func(kept, limit_use_clear);
    ARRAY_FOREACH (const struct action, action, review->recap->actions)
        for (guint i = 0; i < candidates->len && kept->len < MOST_LIMIT_USES; i++)
            if (g_array_index(candidates, struct limit_use, i).key == action->key)
                g_array_append_val(kept, g_array_index(candidates, struct limit_use, i));
}

void actions_list(struct review *review)
{
    struct rulebook *rulebook = rulebook_create(review->history);
    review->limit_uses = ARRAY_NEW(struct limit_use);
    add_never_starts(review);
    ARRAY_FOREACH (const struct summary_row, row, review->findings) {
        guint place = review->recap->actions->len;
        if (row->seconds)
            add_finding(review, rulebook, row);
        if (place == review->recap->actions->len)
            continue;
        uint32_t number = keyed_number(&review->action_keys, &row->key, sizeof row->key, NULL);
        *KEYED_VALUE(&review->action_keys, const char *, number) =
            g_array_index(review->recap->actions, struct action, place).key;
    }
    ARRAY_FOREACH (struct stranding, stranding, review->strandings)
        add_stranding(review, stranding);
    add_reserved(review);
    rulebook_destroy(rulebook);
    ranking_apply(review->recap, review->options.previous);
    keep_top_limits(review);
}
