#include "reports/answer/phrases.h"

#include "audit/causes/evidence.h"
#include "audit/infer/tres.h"
#include "audit/model/calendar.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "reports/html/html.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { LONGEST_HOSTLIST = 44 };

const char *phrase_count(const struct voice *voice, int64_t count, const char *noun)
{
    return SAY(voice, "%" PRId64 " %s%s", count, noun,
               count == 1                     ? ""
               : g_str_has_suffix(noun, "ch") ? "es"
                                              : "s");
}

const char *phrase_duration(const struct voice *voice, int64_t seconds)
{
    char text[SHORT_TEXT];
    return SAY(voice, "%s", duration_text(seconds, text));
}

const char *phrase_length(const struct voice *voice, int64_t minutes)
{
    int64_t seconds = minutes * MINUTE;
    if (seconds && seconds % DAY == 0)
        return phrase_count(voice, seconds / DAY, "day");
    if (seconds && seconds % HOUR == 0)
        return phrase_count(voice, seconds / HOUR, "hour");
    return seconds < HOUR ? phrase_count(voice, minutes, "minute")
                          : phrase_duration(voice, seconds);
}

const char *phrase_memory(const struct voice *voice, int64_t mib)
{
    char text[SHORT_TEXT];
    return SAY(voice, "%s", memory_text(mib, text));
}

const char *phrase_resource(const struct voice *voice, enum resource resource, int64_t amount)
{
    return resource == RESOURCE_MEM
               ? phrase_memory(voice, amount)
               : phrase_count(voice, amount, resource == RESOURCE_CPU ? "CPU" : "GPU");
}

const char *phrase_date(const struct voice *voice, const char *format, int64_t time)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time);
    g_autofree char *text = local ? g_date_time_format(local, format) : NULL;
    return SAY(voice, "%s", text ? text : "never");
}

bool same_local_day(int64_t a, int64_t b)
{
    struct tm x = calendar_fields(a);
    struct tm y = calendar_fields(b);
    return x.tm_year == y.tm_year && x.tm_yday == y.tm_yday;
}

const char *phrase_time(const struct voice *voice, int64_t time)
{
    return phrase_date(voice,
                       same_local_day(time, voice->today)    ? "%H:%M:%S"
                       : ABS(time - voice->today) < YEAR / 2 ? "%b %-d %H:%M"
                                                             : "%Y-%m-%d %H:%M",
                       time);
}

const char *phrase_job(const struct voice *voice, uint32_t job)
{
    GString *name = g_string_new(NULL);
    history_first_task_name(voice->history, job, name);
    return passage_keep(voice->passage, name);
}

const char *phrase_holders(const struct voice *voice, const struct holders *holders)
{
    GString *text = g_string_new(holders->count == 1 ? "job" : "jobs");
    for (int i = 0; i < holders->named_count; i++)
        g_string_append_printf(
            text, "%s %s",
            !i                        ? ""
            : i == holders->count - 1 ? " and"
                                      : ",",
            phrase_job(voice, history_run(voice->history, holders->named[i].run)->job));
    if (holders->count > holders->named_count)
        g_string_append_printf(text, " and %d more", holders->count - holders->named_count);
    return passage_keep(voice->passage, text);
}

const char *phrase_nodes(const struct voice *voice, const char *hostlist, int count)
{
    if (strlen(hostlist) <= LONGEST_HOSTLIST)
        return hostlist;
    const char *comma = g_strrstr_len(hostlist, LONGEST_HOSTLIST / 2, ",");
    int length = comma ? (int)(comma - hostlist) : (int)strcspn(hostlist, ",");
    const char *open = g_strrstr_len(hostlist, length, "[");
    bool inside = open && !memchr(open, ']', (size_t)(hostlist + length - open));
    return SAY(voice, "%.*s,...%s%s", length, hostlist, inside ? "]" : "",
               count ? SAY(voice, " (%d nodes)", count) : "");
}

/* Slurm names a reservation after its first user or account, unless it is given a name. */
const char *phrase_blocker(const struct voice *voice, const struct verdict *verdict)
{
    const struct ruling *ruling = &verdict->ruling;
    if (ruling->blocker_kind == BLOCKER_RESERVATION && voice->audience != AUDIENCE_ADMINISTRATOR &&
        !verdict->facts.by_setting)
        return "";
    GString *name = g_string_new(NULL);
    blocker_name(voice->history, ruling, name);
    return passage_keep(voice->passage, name);
}

const char *phrase_reservation(const struct voice *voice, const struct verdict *verdict)
{
    const char *name = phrase_blocker(voice, verdict);
    if (verdict->ruling.detail == DETAIL_MAINTENANCE)
        return *name ? SAY(voice, "maintenance (reservation %s)", name) : "maintenance";
    return *name ? SAY(voice, "reservation %s", name) : "an advance reservation";
}

const char *phrase_owner(const struct voice *voice, int number)
{
    const struct owner *owner = history_owner(voice->history, number);
    return SAY(voice, "%s %s",
               owner->kind == OWNER_QOS ? "QOS"
               : owner->is_user         ? "user"
                                        : "account",
               records_text(voice->history->records, owner->name));
}

const char *phrase_limit(const struct voice *voice, const struct rule *rule)
{
    GString *text = g_string_new(NULL);
    evidence_limit(voice->history, rule->field, rule->tres_id, rule->cap, text);
    return passage_keep(voice->passage, text);
}

const char *phrase_measure(const struct voice *voice, enum policy_field field, uint32_t tres_id)
{
    if (!tres_id)
        return field == POLICY_MAX_WALL   ? "time"
               : field == POLICY_GRP_WALL ? "run-time"
                                          : "running-job";
    const char *gres = tres_gres_name(voice->history->records, tres_id);
    GString *name = g_string_new(tres_id == TRES_CPU                ? "CPU"
                                 : tres_id == TRES_MEM              ? "memory"
                                 : gres && g_str_equal(gres, "gpu") ? "GPU"
                                                                    : gres);
    if (gres && g_str_has_prefix(gres, "gpu:"))
        g_string_printf(name, "%s GPU", gres + strlen("gpu:"));
    if (!name->len)
        tres_append_name(voice->history->records, tres_id, name);
    if (g_str_has_suffix(policy_field_name(field), "Mins") || field == POLICY_MAX_TRES_MINS ||
        field >= POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT)
        g_string_append(name, "-minute");
    return passage_keep(voice->passage, name);
}

const char *phrase_amount(const struct voice *voice, const struct rule *rule, int64_t amount)
{
    if (rule->field == POLICY_MAX_WALL || rule->field == POLICY_GRP_WALL)
        return phrase_length(voice, amount);
    GString *text = g_string_new(NULL);
    evidence_amount(rule->tres_id, amount, text);
    return passage_keep(voice->passage, text);
}

const char *phrase_quantity(const struct voice *voice, const struct rule *rule, int64_t amount)
{
    const char *measure = phrase_measure(voice, rule->field, rule->tres_id);
    if (rule->field == POLICY_MAX_WALL || rule->field == POLICY_GRP_WALL ||
        g_str_equal(measure, "memory"))
        return phrase_amount(voice, rule, amount);
    return phrase_count(voice, amount, rule->tres_id ? measure : "job");
}

static const char *memory_asked(const struct voice *voice, const struct request *request,
                                bool brief)
{
    const char *all = phrase_memory(voice, request_memory(request, 0));
    if (request->memory_form == MEMORY_WHOLE_NODE)
        return request->no_memory_size && !brief ? "a whole node's memory (no size set)"
                                                 : "a whole node's memory";
    if (brief || request_memory(request, 0) == request->memory)
        return all;
    return SAY(voice, "%s (%s per %s)", all, phrase_memory(voice, request->memory),
               request->memory_form == MEMORY_PER_CPU   ? "CPU"
               : request->memory_form == MEMORY_PER_GPU ? "GPU"
                                                        : "node");
}

static const char *describe(const struct voice *voice, const struct request *request, bool brief)
{
    GString *text = g_string_new(NULL);
    if (request->min_nodes > 1)
        g_string_printf(text, "%d nodes, ", request->min_nodes);
    g_string_append(text, phrase_count(voice, request->cpus, "CPU"));
    if (request_is_flexible(request) && !request->max_nodes && !brief)
        g_string_append(text, " on any number of nodes");
    for (int i = 0; i < MAX_GRES_ASKS && request->gres[i].count; i++) {
        const struct gres_ask *ask = &request->gres[i];
        const char *name = history_word(voice->history, ask->name);
        const char *type = history_word(voice->history, ask->type);
        const char *noun =
            SAY(voice, "%s%s%s", type, *type ? " " : "", g_str_equal(name, "gpu") ? "GPU" : name);
        g_string_append_printf(text, ", %s",
                               phrase_count(voice, request_gres_total(request, ask), noun));
    }
    g_string_append_printf(text, ", %s, %s", memory_asked(voice, request, brief),
                           request->time_limit >= UNSET ? "no time limit"
                           : brief ? phrase_duration(voice, (int64_t)request->time_limit * MINUTE)
                                   : phrase_length(voice, request->time_limit));
    return passage_keep(voice->passage, text);
}

const char *phrase_request(const struct voice *voice, const struct request *request)
{
    return describe(voice, request, false);
}

const char *phrase_size(const struct voice *voice, const struct request *request)
{
    return describe(voice, request, true);
}

const char *phrase_cause(enum cause cause)
{
    return html_label(cause_name(cause));
}

static const char *limit_reason(const struct voice *voice, const struct verdict *verdict)
{
    const struct ruling *ruling = &verdict->ruling;
    if (ruling->traced)
        return SAY(voice, "a limit (%s)", detail_name(ruling->detail));
    if (ruling->blocker_kind != BLOCKER_OWNER)
        return SAY(voice, "the array's throttle (%s)", detail_name(ruling->detail));
    return SAY(voice, "%s limit of %s (%s)",
               phrase_measure(voice, verdict->facts.field, verdict->facts.tres_id),
               phrase_owner(voice, (int)ruling->blocker), detail_name(ruling->detail));
}

static const char *flaw_name(unsigned detail)
{
    static const char *const names[] = {"CPUs",         "memory",   "GPUs or other GRES",
                                        "nodes",        "features", "time limit",
                                        "over a limit", "no access"};
    return names[detail - DETAIL_CPU];
}

static const char *plain_reason(const struct voice *voice, const struct verdict *verdict)
{
    static const char *const reasons[DETAIL_REASON] = {
        [DETAIL_NONE] = "no known cause",
        [DETAIL_CPU] = "too few CPUs free",
        [DETAIL_MEM] = "too little memory free",
        [DETAIL_UNKNOWN] = "not yet eligible",
        [DETAIL_HELD] = "held",
        [DETAIL_DEPENDENCY] = "waiting for another job (dependency)",
        [DETAIL_BEGIN_TIME] = "before its begin time",
        [DETAIL_CONTIGUOUS] = "too few adjacent nodes free",
        [DETAIL_BLOCK] = "no block had enough free nodes",
        [DETAIL_TREE] = "no switch tree had enough free nodes",
        [DETAIL_SWITCHES] = "the free nodes lay under too many switches",
        [DETAIL_NODES_DOWN] = "nodes that it needed were out of service",
        [DETAIL_FRAGMENTATION] = "what was free lay scattered over the nodes",
        [DETAIL_CONTROLLER_DOWN] = "the controller was down",
        [DETAIL_PARTITION_DOWN] = "the partition was down",
        [DETAIL_DEPTH] = "too far down the queue for backfill",
        [DETAIL_CYCLE] = "waiting for the scheduler's next pass",
        [DETAIL_POWERING_UP] = "its nodes were booting",
        [DETAIL_PREEMPTING] = "preempted jobs were leaving",
        [DETAIL_COMPLETING] = "earlier jobs were still completing",
    };
    unsigned detail = verdict->ruling.detail;
    if (detail == DETAIL_GRES)
        return history_request(voice->history, verdict->facts.request)->gpus ? "too few GPUs free"
                                                                             : "too few GRES free";
    if (detail == DETAIL_NONE && verdict->ruling.fits == FITS_UNKNOWN)
        return "cause unknown: the nodes are not described";
    return detail < DETAIL_REASON && reasons[detail] ? reasons[detail] : detail_name(detail);
}

const char *phrase_reason(const struct voice *voice, const struct verdict *verdict)
{
    const char *blocker = phrase_blocker(voice, verdict);
    switch (verdict->ruling.cause) {
    case CAUSE_IMPOSSIBLE_REQUEST:
        return SAY(voice, "impossible request: %s", flaw_name(verdict->ruling.detail));
    case CAUSE_LIMIT:
        return limit_reason(voice, verdict);
    case CAUSE_LICENSE:
        return SAY(voice, "too few %s%slicences free", blocker, *blocker ? " " : "");
    case CAUSE_RESERVATION:
        return SAY(voice, verdict->facts.by_setting ? "no room within %s" : "nodes held for %s",
                   phrase_reservation(voice, verdict));
    case CAUSE_PRIORITY_RESERVATION:
        return *blocker ? SAY(voice, "free nodes kept for job %s", blocker)
                        : "free nodes kept for jobs ahead";
    default:
        return plain_reason(voice, verdict);
    }
}

const char *phrase_evidence(const struct voice *voice, const struct cohort *cohort,
                            const struct verdict *verdict)
{
    if (verdict->ruling.blocker_kind == BLOCKER_RESERVATION && !*phrase_blocker(voice, verdict))
        return SAY(voice, "%s takes nodes from %s", phrase_reservation(voice, verdict),
                   phrase_time(voice, verdict->facts.in_use));
    GString *text = g_string_new(NULL);
    evidence_write(voice->history, cohort, verdict, text);
    return passage_keep(voice->passage, text);
}

const char *phrase_opening(const struct voice *voice, const char *text)
{
    return *text ? SAY(voice, "%c%s", g_ascii_toupper(*text), text + 1) : text;
}
