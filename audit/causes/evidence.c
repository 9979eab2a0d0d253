#include "audit/causes/evidence.h"

#include "audit/infer/policies.h"
#include "audit/infer/tres.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>
#include <time.h>

struct wording {
    const struct history *history;
    const struct cohort *cohort;
    const struct ruling *ruling;
    const struct facts *facts;
    const struct request *request;
    const char *partition;
    GString *out;
};

#define SAY(wording, ...) g_string_append_printf((wording)->out, __VA_ARGS__)

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

void evidence_amount(uint32_t tres_id, int64_t amount, GString *out)
{
    char text[SHORT_TEXT];
    if (tres_id == TRES_MEM)
        g_string_append(out, memory_text(amount, text));
    else
        g_string_append_printf(out, "%" PRId64, amount);
}

static bool is_wall_limit(enum policy_field field)
{
    return field == POLICY_MAX_WALL || field == POLICY_GRP_WALL;
}

static void say_minutes(GString *out, int64_t minutes)
{
    char text[SHORT_TEXT];
    g_string_append(out,
                    minutes * MINUTE >= YEAR ? "unlimited" : duration_text(minutes * MINUTE, text));
}

void evidence_limit(const struct history *history, enum policy_field field, uint32_t tres_id,
                    int64_t cap, GString *out)
{
    g_string_append(out, policy_field_name(field));
    if (tres_id)
        tres_append_name(history->records, tres_id, g_string_append_c(out, ' '));
    g_string_append_c(out, '=');
    if (is_wall_limit(field))
        say_minutes(out, cap);
    else
        evidence_amount(tres_id, cap, out);
}

static void say_time(const struct wording *wording, int64_t time)
{
    char text[SHORT_TEXT];
    struct tm local;
    time_t seconds = (time_t)time;
    strftime(text, sizeof text, "%Y-%m-%d %H:%M", localtime_r(&seconds, &local));
    g_string_append(wording->out, text);
}

static void say_blocker(const struct wording *wording)
{
    blocker_name(wording->history, wording->ruling, wording->out);
}

static void say_quantity(const struct wording *wording, int64_t amount)
{
    if (is_wall_limit(wording->facts->field))
        say_minutes(wording->out, amount);
    else
        evidence_amount(wording->facts->tres_id, amount, wording->out);
}

/* "3 nodes had room", or for freely placed tasks "nodes had room for 40 CPUs". */
static void say_room(const struct wording *wording)
{
    int64_t have = wording->facts->have;
    if (request_is_flexible(wording->request))
        SAY(wording, "nodes in %s had room for %" PRId64 " CPU%s", wording->partition, have,
            plural(have));
    else
        SAY(wording, "%" PRId64 " node%s in %s had room", have, plural(have), wording->partition);
}

static void say_not_eligible(const struct wording *wording)
{
    static const char *const states[] = {"was not eligible, for a reason that is not stored,",
                                         "was held", "was waiting for another job",
                                         "was waiting for its begin time"};
    SAY(wording, "the job %s", states[wording->ruling->detail - DETAIL_UNKNOWN]);
    if (wording->facts->in_use == UNLIMITED) {
        SAY(wording, " and never became eligible%s", wording->facts->have ? " again" : "");
        return;
    }
    SAY(wording, " until ");
    say_time(wording, wording->facts->in_use);
}

static void say_holder(const struct wording *wording)
{
    const struct job_record *job = cohort_job(wording->history, wording->cohort);
    const struct owner *owner = history_owner(wording->history, (int)wording->ruling->blocker);
    enum policy_field field = wording->facts->field;
    bool per_user = field == POLICY_MAX_JOBS_PER_USER || field == POLICY_MAX_TRES_PER_USER ||
                    field == POLICY_MAX_TRES_RUN_MINS_PER_USER || field == POLICY_MAX_JOBS;
    bool per_account = field == POLICY_MAX_JOBS_PER_ACCOUNT ||
                       field == POLICY_MAX_TRES_PER_ACCOUNT ||
                       field == POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT;
    if (per_user || per_account)
        g_string_append(wording->out, records_text(wording->history->records,
                                                   per_user ? job->user : job->account));
    else
        SAY(wording, "%s%s", owner->kind == OWNER_QOS ? "QOS " : "",
            records_text(wording->history->records, owner->name));
}

static void say_limit(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    if (wording->ruling->blocker_kind != BLOCKER_OWNER) {
        SAY(wording, "%" PRId64 " task%s of the array ran, and its throttle is %%%" PRId64,
            facts->in_use, plural(facts->in_use), facts->have);
        return;
    }
    bool spent = facts->field == POLICY_GRP_TRES_MINS || facts->field == POLICY_GRP_WALL;
    bool pledged = facts->field == POLICY_GRP_TRES_RUN_MINS ||
                   facts->field >= POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT;
    say_holder(wording);
    SAY(wording, spent            ? " had used about "
                 : pledged        ? " had pledged "
                 : facts->tres_id ? " held "
                                  : " ran ");
    say_quantity(wording, facts->in_use);
    SAY(wording, "%s of ", facts->tres_id || spent ? "" : facts->in_use == 1 ? " job" : " jobs");
    evidence_limit(wording->history, facts->field, facts->tres_id, facts->have, wording->out);
    if (facts->tres_id || spent) {
        SAY(wording, "; this job needs ");
        say_quantity(wording, facts->need);
    }
}

static void say_impossible_size(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    unsigned detail = wording->ruling->detail;
    uint32_t tres = detail == DETAIL_MEM ? TRES_MEM : TRES_CPU;
    const char *unit = detail == DETAIL_CPU     ? " CPU"
                       : detail == DETAIL_GRES  ? " GPU"
                       : detail == DETAIL_NODES ? " node"
                                                : "";
    if (facts->need <= facts->have && !facts->by_setting) {
        SAY(wording, "no set of nodes in %s has the %s in the form that the job asks for",
            wording->partition,
            detail == DETAIL_CPU    ? "CPUs"
            : detail == DETAIL_MEM  ? "memory"
            : detail == DETAIL_GRES ? "GRES"
                                    : "named or adjacent nodes");
        return;
    }
    SAY(wording, "the job needs ");
    evidence_amount(tres, facts->need, wording->out);
    SAY(wording, "%s%s%s; ", unit, *unit ? plural(facts->need) : "",
        facts->per_node ? " on one node" : "");
    if (facts->by_setting)
        SAY(wording, "%s allows %s ", wording->partition,
            facts->need > facts->have ? "at most" : "no fewer than");
    else
        SAY(wording, facts->per_node ? "the largest in %s has " : "%s has ", wording->partition);
    evidence_amount(tres, facts->have, wording->out);
}

static void say_impossible(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    switch (wording->ruling->detail) {
    case DETAIL_FEATURES:
        SAY(wording, "too few nodes in %s can hold the job and satisfy %s", wording->partition,
            history_word(wording->history, wording->request->constraint));
        break;
    case DETAIL_TIME_LIMIT:
        SAY(wording, "the job's time limit is ");
        say_minutes(wording->out, facts->need);
        SAY(wording, "; %s allows ", wording->partition);
        say_minutes(wording->out, facts->have);
        break;
    case DETAIL_LIMIT:
        say_blocker(wording);
        SAY(wording, " has ");
        evidence_limit(wording->history, facts->field, facts->tres_id, facts->have, wording->out);
        SAY(wording, "; this job alone asks for ");
        say_quantity(wording, facts->need);
        break;
    case DETAIL_ACCESS:
        SAY(wording, "%s does not admit the job's account or QOS", wording->partition);
        break;
    default:
        say_impossible_size(wording);
    }
}

static void say_resources(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    unsigned detail = wording->ruling->detail;
    if (detail == DETAIL_NODES_DOWN || detail == DETAIL_FRAGMENTATION) {
        if (detail == DETAIL_FRAGMENTATION)
            SAY(wording, "%" PRId64 " %s%s stood idle, but ", facts->in_use,
                wording->request->gpus ? "GPU" : "CPU", plural(facts->in_use));
        say_room(wording);
        if (facts->have >= facts->need)
            SAY(wording, ", not in the combination that the job needs");
        else
            SAY(wording, "; the job needs %" PRId64, facts->need);
        SAY(wording, "%s",
            detail == DETAIL_NODES_DOWN ? ", and would fit with every node in service" : "");
        return;
    }
    uint32_t tres = detail == DETAIL_MEM ? TRES_MEM : TRES_CPU;
    SAY(wording, "the nodes of %s that the job may use had ", wording->partition);
    evidence_amount(tres, facts->have, wording->out);
    if (detail == DETAIL_MEM)
        SAY(wording, " of memory");
    else
        SAY(wording, " %s%s",
            detail == DETAIL_CPU     ? "CPU"
            : wording->request->gpus ? "GPU"
                                     : "GRES unit",
            plural(facts->have));
    SAY(wording, " free; it needs ");
    evidence_amount(tres, facts->need, wording->out);
}

static void say_held_back(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    bool planned = wording->ruling->cause == CAUSE_PRIORITY_RESERVATION;
    say_room(wording);
    SAY(wording, planned             ? ", but the scheduler kept nodes for job "
                 : facts->by_setting ? ", but too few of them lie in its reservation "
                                     : ", but reservation ");
    say_blocker(wording);
    if (facts->by_setting || !facts->in_use)
        return;
    SAY(wording, planned ? ", expected to start by " : " takes nodes from ");
    say_time(wording, facts->in_use);
    if (wording->request->time_limit >= UNSET) {
        SAY(wording, "; this job set no time limit");
        return;
    }
    SAY(wording, "; this job's time limit is ");
    say_minutes(wording->out, wording->request->time_limit);
}

static void say_topology(const struct wording *wording)
{
    static const char *const places[] = {"in one unbroken run", "in one block",
                                         "under one top switch"};
    unsigned detail = wording->ruling->detail;
    say_room(wording);
    SAY(wording, ", but at most %" PRId64 " ", wording->facts->in_use);
    if (detail == DETAIL_SWITCHES)
        SAY(wording, "under %d switch%s", wording->request->switches,
            wording->request->switches == 1 ? "" : "es");
    else
        g_string_append(wording->out, places[detail - DETAIL_CONTIGUOUS]);
    if (!request_is_flexible(wording->request))
        SAY(wording, "; the job needs %d", wording->request->min_nodes);
}

static void say_scheduler(const struct wording *wording)
{
    unsigned detail = wording->ruling->detail;
    if (detail == DETAIL_CONTROLLER_DOWN) {
        SAY(wording, "%s",
            wording->ruling->traced ? "nothing was recorded until the controller registered again"
                                    : "the controller was recorded as down");
    } else if (detail == DETAIL_PARTITION_DOWN) {
        SAY(wording, "partition %s was down", wording->partition);
    } else if (detail == DETAIL_POWERING_UP && wording->facts->by_setting) {
        say_room(wording);
        SAY(wording, "; nodes that it needed were seen booting");
    } else if (detail == DETAIL_POWERING_UP) {
        SAY(wording, "the job had its nodes, which were booting");
    } else {
        say_room(wording);
        SAY(wording, "; %s",
            detail == DETAIL_DEPTH        ? "backfill's passes stop before this place in the queue"
            : detail == DETAIL_PREEMPTING ? "the jobs that it preempted had yet to leave"
            : detail == DETAIL_COMPLETING ? "earlier jobs were still completing there"
                                          : "the scheduler's next pass was due");
    }
}

static void say_cause(const struct wording *wording)
{
    const struct facts *facts = wording->facts;
    switch (wording->ruling->cause) {
    case CAUSE_NOT_ELIGIBLE:
        say_not_eligible(wording);
        break;
    case CAUSE_IMPOSSIBLE_REQUEST:
        say_impossible(wording);
        break;
    case CAUSE_LIMIT:
        say_limit(wording);
        break;
    case CAUSE_LICENSE:
        SAY(wording, "%" PRId64 " of the %" PRId64 " unreserved licences for ", facts->in_use,
            MAX(0, facts->have));
        say_blocker(wording);
        SAY(wording, " were in use; this job needs %" PRId64, facts->need);
        break;
    case CAUSE_RESOURCES:
        say_resources(wording);
        break;
    case CAUSE_TOPOLOGY:
        say_topology(wording);
        break;
    case CAUSE_SCHEDULER:
        say_scheduler(wording);
        break;
    case CAUSE_UNEXPLAINED:
        if (wording->ruling->fits == FITS_UNKNOWN) {
            SAY(wording, "no limit stopped the job, and what was free in %s is not known",
                wording->partition);
            break;
        }
        say_room(wording);
        SAY(wording, ", and no limit, reservation or job ahead accounts for the wait");
        break;
    default:
        say_held_back(wording);
    }
}

void evidence_write(const struct history *history, const struct cohort *cohort,
                    const struct verdict *verdict, GString *out)
{
    struct wording wording = {history,
                              cohort,
                              &verdict->ruling,
                              &verdict->facts,
                              history_request(history, verdict->facts.request),
                              history_partition_name(history, verdict->facts.partition),
                              out};
    if (verdict->facts.of_component)
        g_string_append(out, "for another component, ");
    if (verdict->facts.as_submitted)
        g_string_append(out, "as first submitted, ");
    if (!verdict->ruling.traced) {
        say_cause(&wording);
    } else if (verdict->ruling.detail == DETAIL_CONTROLLER_DOWN) {
        say_scheduler(&wording);
    } else {
        say_room(&wording);
        SAY(&wording, ", but Slurm stored the reason %s for this job", reason_name(cohort->reason));
    }
}
