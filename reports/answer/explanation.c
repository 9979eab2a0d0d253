#include "reports/answer/explanation.h"

#include <inttypes.h>

const char *explanation_evidence(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const char *text = phrase_evidence(voice, wording->telling->cohort, wording->verdict);
    /* A limit's evidence opens with a name, which keeps its case. */
    return SAY(voice, "%s.",
               wording->verdict->ruling.blocker_kind == BLOCKER_OWNER &&
                       !wording->verdict->facts.of_component &&
                       !wording->verdict->facts.as_submitted
                   ? phrase_opening(voice, SAY(voice, "here %s", text))
                   : phrase_opening(voice, text));
}

/* Who shares the limit, as the subject of a sentence, and the limit as theirs. */
static struct explanation limit_parties(const struct wording *wording, const struct rule *rule)
{
    const struct voice *voice = wording->voice;
    const struct owner *owner = history_owner(voice->history, rule->owner);
    const char *name = records_text(voice->history->records, owner->name);
    const char *measure = phrase_measure(voice, rule->field, rule->tres_id);
    text_id subject = rule->gauge == NONE ? 0 : history_gauge(voice->history, rule->gauge)->subject;
    bool per_account = rule->field == POLICY_MAX_JOBS_PER_ACCOUNT ||
                       rule->field == POLICY_MAX_TRES_PER_ACCOUNT ||
                       rule->field == POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT;
    if (owner->kind == OWNER_QOS && subject)
        return (struct explanation){per_account ? "its account" : "you",
                                    SAY(voice, "the %s limit that QOS %s sets for each %s", measure,
                                        name, per_account ? "account" : "user")};
    if (owner->kind == OWNER_QOS)
        return (struct explanation){SAY(voice, "QOS %s", name),
                                    SAY(voice, "its %s limit", measure)};
    if (owner->is_user || rule->field == POLICY_MAX_JOBS)
        return (struct explanation){"you", SAY(voice, "your %s limit", measure)};
    return (struct explanation){SAY(voice,
                                    owner->name == wording->telling->job->account
                                        ? "its account, %s,"
                                        : "%s, an account above its own,",
                                    name),
                                SAY(voice, "its %s limit", measure)};
}

static const char *limit_numbers(const struct wording *wording, const struct limit_view *limit)
{
    const struct voice *voice = wording->voice;
    const struct rule *rule = &limit->check.rule;
    enum measure measure = history_gauge(voice->history, rule->gauge)->measure;
    const char *used = phrase_amount(voice, rule, limit->in_use);
    const char *cap = phrase_quantity(voice, rule, rule->cap);
    if (measure == MEASURE_JOBS)
        return SAY(voice, "%s %s running, and the limit is %" PRId64 ".",
                   phrase_count(voice, limit->in_use, "job"), was_or_were(limit->in_use),
                   rule->cap);
    if (measure == MEASURE_USAGE)
        return SAY(voice, "About %s of the %s allowed were used or pledged; this job needs %s.",
                   used, cap, phrase_amount(voice, rule, limit->check.want));
    return SAY(voice, "Running jobs %s %s of the %s allowed, leaving %s; this job needs %s.",
               measure == MEASURE_RUN_MINUTES ? "had pledged" : "held", used, cap,
               limit->in_use < rule->cap ? phrase_amount(voice, rule, rule->cap - limit->in_use)
                                         : "none",
               phrase_amount(voice, rule, limit->check.want));
}

static const char *room_sentence(const struct wording *wording)
{
    enum fits fits = wording->verdict->ruling.fits;
    return fits == FITS_YES  ? "Nodes were free. "
           : fits == FITS_NO ? "The nodes had no room for it either. "
                             : "";
}

static struct explanation explain_limit(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct limit_view *limit = &wording->scene->limit;
    const struct rule *rule = &limit->check.rule;
    const char *nodes = room_sentence(wording);
    if (rule->owner == NONE)
        return (struct explanation){
            SAY(voice, "its array may run only %s at a time (%%%" PRId64 ")",
                phrase_count(voice, rule->cap, "task"), rule->cap),
            SAY(voice, "%s%s %s running.", nodes, phrase_count(voice, limit->in_use, "task"),
                was_or_were(limit->in_use))};
    struct explanation parties = limit_parties(wording, rule);
    return (struct explanation){SAY(voice, "%s had %s %s", parties.because,
                                    limit->in_use >= rule->cap ? "reached" : "too little left of",
                                    parties.numbers),
                                SAY(voice, "%s%s", nodes, limit_numbers(wording, limit))};
}

static struct explanation explain_license(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    return (struct explanation){
        SAY(voice, "too few licences for %s were free", phrase_blocker(voice, wording->verdict)),
        SAY(voice,
            "%sRunning jobs held %" PRId64 " of the %" PRId64
            " that it may use; this job needs %" PRId64 ".",
            room_sentence(wording), wording->verdict->facts.in_use,
            MAX(0, wording->verdict->facts.have), wording->verdict->facts.need)};
}

static const char *unsized_jobs(const struct wording *wording)
{
    const struct crowd *crowd = &wording->scene->crowd;
    const struct voice *voice = wording->voice;
    if (crowd->scarce != RESOURCE_MEM || 2 * crowd->unsized_jobs < MAX(1, crowd->holders.count))
        return "";
    return SAY(voice, " %s%s set no --mem, and here such a job gets a whole node's %s.",
               phrase_count(voice, crowd->unsized_jobs, "running job"),
               crowd->own_jobs == crowd->holders.count ? " of yours" : "",
               phrase_memory(voice, crowd->size[RESOURCE_MEM] /
                                        MAX(1, wording->scene->funnel.nodes[FUNNEL_IN_SERVICE])));
}

static const char *scattered_numbers(const struct wording *wording, const char *where)
{
    const struct voice *voice = wording->voice;
    const struct request *request = wording->telling->request;
    const struct funnel *funnel = &wording->scene->funnel;
    int suitable = funnel->nodes[FUNNEL_GPUS];
    if (request_is_flexible(request) || suitable >= request->min_nodes)
        return explanation_evidence(wording);
    return SAY(voice, "%s had %s idle, but %s had %s%s and %s free%s.", where,
               phrase_resource(voice, request->gpus ? RESOURCE_GPU : RESOURCE_CPU,
                               wording->verdict->facts.in_use),
               suitable ? SAY(voice, "only %s", phrase_count(voice, suitable, "node")) : "no node",
               phrase_resource(voice, RESOURCE_CPU, funnel->each[RESOURCE_CPU]),
               request->gpus ? SAY(voice, ", %s",
                                   phrase_resource(voice, RESOURCE_GPU, funnel->each[RESOURCE_GPU]))
                             : "",
               phrase_memory(voice, funnel->each[RESOURCE_MEM]),
               request->min_nodes > 1 ? SAY(voice, "; this job needs %d", request->min_nodes) : "");
}

static struct explanation explain_resources(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct scene *scene = wording->scene;
    const struct facts *facts = &wording->verdict->facts;
    const struct crowd *crowd = &scene->crowd;
    unsigned detail = wording->verdict->ruling.detail;
    int64_t idle = crowd->size[RESOURCE_CPU] - crowd->held[RESOURCE_CPU];
    const char *where =
        SAY(voice,
            scene->funnel.nodes[FUNNEL_ALLOWED] < scene->funnel.nodes[FUNNEL_PARTITION]
                ? "The nodes of partition %s that it may use"
                : "Partition %s",
            wording->telling->partition);
    if (detail == DETAIL_NODES_DOWN)
        return (struct explanation){
            "nodes that it needed were out of service",
            SAY(voice, "With %s in service it would have fitted.",
                crowd->down.count ? phrase_nodes(voice, crowd->down.names, crowd->down.count)
                                  : "every node")};

    if (detail == DETAIL_FRAGMENTATION)
        return (struct explanation){
            scene->whole_nodes ? "it needs whole nodes, and too few were empty"
                               : "what was free lay scattered over the nodes",
            SAY(voice, "%s%s", scattered_numbers(wording, where), unsized_jobs(wording))};
    if (detail == DETAIL_GRES && !wording->telling->request->gpus)
        return (struct explanation){"too few GRES were free", explanation_evidence(wording)};
    enum resource scarce = detail == DETAIL_GRES ? RESOURCE_GPU : detail - DETAIL_CPU;
    const char *noun = scarce == RESOURCE_CPU ? "CPUs" : scarce == RESOURCE_MEM ? "memory" : "GPUs";
    const char *left = facts->have <= 0
                           ? SAY(voice, "no %s", noun)
                           : SAY(voice, "only %s%s", phrase_resource(voice, scarce, facts->have),
                                 scarce == RESOURCE_MEM ? " of memory" : "");
    return (struct explanation){
        SAY(voice, scarce == RESOURCE_MEM ? "too little %s was free" : "too few %s were free",
            noun),
        SAY(voice, "%s had %s%s left%s; this job needs %s.%s", where,
            scarce == RESOURCE_CPU || idle <= 0
                ? ""
                : SAY(voice, "%" PRId64 " of %" PRId64 " CPUs idle, but ", idle,
                      crowd->size[RESOURCE_CPU]),
            left,
            wording->telling->request->gres->type && scarce == RESOURCE_GPU ? " of its type" : "",
            phrase_resource(voice, scarce, facts->need), unsized_jobs(wording))};
}

static const char *own_length(const struct wording *wording)
{
    uint32_t minutes = wording->telling->request->time_limit;
    return minutes >= UNSET
               ? "has no time limit"
               : SAY(wording->voice, "asks for %s", phrase_length(wording->voice, minutes));
}

static struct explanation explain_plan(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct rival *rival = &wording->scene->rival;
    const int *nodes = wording->scene->funnel.nodes;
    int kept = nodes[FUNNEL_UNRESERVED] - nodes[FUNNEL_NOT_KEPT];
    return (struct explanation){
        SAY(voice, "%s%s with room for it %s being kept for job %s%s ahead of it",
            nodes[FUNNEL_NOT_KEPT] ? "" : "the ",
            kept == 1 && !nodes[FUNNEL_NOT_KEPT] ? "one node" : phrase_count(voice, kept, "node"),
            was_or_were(kept), phrase_job(voice, rival->job),
            kept > rival->kept.count ? " and other jobs" : ", which was"),
        rival->start
            ? SAY(voice, "A job may borrow such nodes if it will end in time, but this one %s.",
                  own_length(wording))
            : "This cluster does not backfill, so no job may pass the first one that waits."};
}

static struct explanation explain_reservation(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct facts *facts = &wording->verdict->facts;
    const char *reservation = phrase_reservation(voice, wording->verdict);
    if (facts->by_setting)
        return (struct explanation){
            SAY(voice, "there was no room for it within %s", reservation),
            "Nodes were free elsewhere, but it asked for that reservation."};
    if (facts->in_use <= wording->scene->time)
        return (struct explanation){
            SAY(voice, "the nodes with room for it were held for %s", reservation),
            "They look idle, but are closed to other jobs."};
    return (struct explanation){
        SAY(voice, "it could not have ended before %s began at %s", reservation,
            phrase_time(voice, facts->in_use)),
        SAY(voice, "Nodes were free, but only for the next %s, and this job %s.",
            phrase_duration(voice, facts->in_use - wording->scene->time), own_length(wording))};
}

static struct explanation explain_topology(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct request *request = wording->telling->request;
    const int *nodes = wording->scene->funnel.nodes;
    unsigned detail = wording->verdict->ruling.detail;
    const char *size = request_is_flexible(request)
                           ? phrase_count(voice, request->cpus, "CPU")
                           : phrase_count(voice, request->min_nodes, "node");
    const char *switches = request->switches == 1
                               ? "one network switch"
                               : phrase_count(voice, request->switches, "network switch");
    const char *place = detail == DETAIL_CONTIGUOUS ? "unbroken run"
                        : detail == DETAIL_BLOCK    ? "block"
                        : detail == DETAIL_TREE     ? "switch tree"
                        : request->switches == 1    ? "switch"
                                                    : SAY(voice, "%d switches", request->switches);
    return (struct explanation){
        detail == DETAIL_SWITCHES
            ? SAY(voice, "it asked for %s on %s (--switches=%d)", size, switches, request->switches)
        : detail == DETAIL_CONTIGUOUS
            ? SAY(voice, "it asked for %s in a row (--contiguous)", size)
            : SAY(voice, "this cluster keeps a job's %s within one %s", size, place),
        SAY(voice, "Although %d of the %d nodes had room, no %s had more than %" PRId64 " of them.",
            nodes[FUNNEL_UNRESERVED], nodes[FUNNEL_PARTITION], place,
            wording->verdict->facts.in_use)};
}

static struct explanation explain_scheduler(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    switch (wording->verdict->ruling.detail) {
    case DETAIL_CYCLE:
        return (struct explanation){"Slurm's scheduler had yet to make its next pass",
                                    "Nothing else stood in its way."};
    case DETAIL_DEPTH:
        return (struct explanation){
            "backfill never got as far down the queue as this job",
            "Nodes were free, but each pass looks at only so many jobs (bf_max_job_test, or a "
            "bound for each user, account or partition)."};
    case DETAIL_POWERING_UP:
        return (struct explanation){"its nodes were switched off and had to boot", ""};
    case DETAIL_PREEMPTING:
        return (struct explanation){"the jobs that it preempted had yet to leave", ""};
    default:
        return (struct explanation){phrase_reason(voice, wording->verdict),
                                    wording->verdict->ruling.traced ? explanation_evidence(wording)
                                                                    : ""};
    }
}

const char *explanation_impossible(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct facts *facts = &wording->verdict->facts;
    unsigned detail = wording->verdict->ruling.detail;
    if (detail == DETAIL_LIMIT && wording->scene) {
        const struct check *check = &wording->scene->limit.check;
        return SAY(voice, "It asks for %s, and %s has %s.",
                   phrase_quantity(voice, &check->rule, check->want),
                   phrase_owner(voice, check->rule.owner), phrase_limit(voice, &check->rule));
    }
    if (detail == DETAIL_ACCESS)
        return SAY(voice, "Partition %s does not admit its account or QOS.",
                   wording->telling->partition);
    if (detail > DETAIL_GRES || !facts->per_node || facts->of_component || facts->as_submitted)
        return explanation_evidence(wording);
    enum resource resource = detail - DETAIL_CPU;
    const char *asked = phrase_resource(voice, resource, facts->need);
    if (resource == RESOURCE_MEM && facts->need % 1024 && facts->need > 10 * 1024)
        asked = SAY(voice, "%" PRId64 "M (%s)", facts->need, asked);
    return SAY(voice,
               facts->by_setting ? "It asks for %s on one node, and partition %s allows %s."
                                 : "It asks for %s on one node, and the largest node in partition "
                                   "%s has %s.",
               asked, wording->telling->partition, phrase_resource(voice, resource, facts->have));
}

static struct explanation explain_hold(const struct wording *wording)
{
    static const char *const reasons[] = {
        "it was not eligible to run, for a reason that Slurm does not store", "it was held",
        "it depended on another job", "its begin time had not come"};
    return (struct explanation){reasons[wording->verdict->ruling.detail - DETAIL_UNKNOWN],
                                "Free nodes make no difference to such a job."};
}

/* Where there are no numbers to give. */
static const char *in_general(const struct wording *wording)
{
    const struct voice *voice = wording->voice;
    const struct verdict *verdict = wording->verdict;
    if (verdict->facts.of_component)
        return SAY(voice, "another of its components could not start (%s)",
                   phrase_reason(voice, verdict));
    if (verdict->ruling.traced && verdict->ruling.cause == CAUSE_RESERVATION)
        return "its nodes were reserved or unavailable";
    return SAY(voice, "of this: %s", phrase_reason(voice, verdict));
}

struct explanation explanation_of(const struct wording *wording)
{
    const struct ruling *ruling = &wording->verdict->ruling;
    const struct scene *scene = wording->scene;
    if (ruling->cause == CAUSE_NOT_ELIGIBLE)
        return explain_hold(wording);
    if (ruling->cause == CAUSE_IMPOSSIBLE_REQUEST)
        return (struct explanation){"its request could not be met as things stood",
                                    explanation_impossible(wording)};
    if (ruling->cause == CAUSE_SCHEDULER)
        return explain_scheduler(wording);
    if (scene && ruling->cause == CAUSE_LIMIT)
        return explain_limit(wording);
    if (scene && ruling->cause == CAUSE_LICENSE)
        return explain_license(wording);
    if (scene && ruling->cause == CAUSE_RESOURCES)
        return explain_resources(wording);
    if (scene && ruling->cause == CAUSE_RESERVATION)
        return explain_reservation(wording);
    if (scene && ruling->cause == CAUSE_TOPOLOGY)
        return explain_topology(wording);
    if (scene && scene->rival.known)
        return explain_plan(wording);
    return (struct explanation){in_general(wording), explanation_evidence(wording)};
}
