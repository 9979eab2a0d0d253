#include "reports/answer/remedy_words.h"

#include "audit/infer/tres.h"
#include "audit/model/reasons.h"

#include <inttypes.h>
#include <string.h>

const char *remedy_kind_name(enum remedy_kind kind)
{
    static const char *const names[REMEDY_KINDS] = {
        "time_limit",    "memory",     "switches",          "switch_wait",    "contiguous",
        "exclusive",     "constraint", "node_list",         "nodes",          "tasks",
        "cpus_per_task", "gpus",       "partition",         "own_memory",     "throttle",
        "limit",         "licenses",   "partition_setting", "default_memory",
    };
    return names[kind];
}

static const char *exact_memory(const struct voice *voice, int64_t mib)
{
    return mib % 1024 ? SAY(voice, "%" PRId64 "M", mib) : SAY(voice, "%" PRId64 "G", mib / 1024);
}

static const char *slurm_time(const struct voice *voice, int64_t minutes)
{
    int64_t hours = minutes / 60;
    if (minutes >= YEAR / MINUTE)
        return "UNLIMITED";
    if (hours >= 24)
        return SAY(voice, "%" PRId64 "-%02d:%02d:00", hours / 24, (int)(hours % 24),
                   (int)(minutes % 60));
    return SAY(voice, "%d:%02d:00", (int)hours, (int)(minutes % 60));
}

static const char *quoted(const struct voice *voice, const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("_-.,:/@+=", *at);
    g_autofree char *safe = plain ? NULL : g_shell_quote(word);
    return SAY(voice, "%s", plain ? word : safe);
}

static const char *partitions(const struct telling *telling, const struct remedy *remedy)
{
    const struct history *history = telling->voice->history;
    const char *added = history_partition_name(history, remedy->partition);
    /* With EnforcePartLimits, Slurm may refuse a list that holds a partition where it cannot run.
     */
    if (remedy->cured.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return added;
    return SAY(telling->voice, "%s,%s",
               telling->episode->ending == ENDING_WAITING && !remedy->cured.facts.as_submitted
                   ? records_text(history->records, telling->job->partition)
                   : history_partition_name(history, remedy->cured.facts.partition),
               added);
}

static const char *gres_value(const struct voice *voice, const struct gres_ask *ask, bool named)
{
    const char *type = history_word(voice->history, ask->type);
    return SAY(voice, "%s%s%s%d", named ? "gpu:" : "", type, *type ? ":" : "", ask->count);
}

static const char *partition_setting(const struct voice *voice, const struct remedy *remedy)
{
    if (remedy->cured.ruling.detail == DETAIL_TIME_LIMIT)
        return SAY(voice, "MaxTime=%s", slurm_time(voice, remedy->value));
    return SAY(voice, "%s=%" PRId64,
               remedy->cured.ruling.detail == DETAIL_MEM  ? "MaxMemPerNode"
               : remedy->value > remedy->cured.facts.have ? "MaxNodes"
                                                          : "MinNodes",
               remedy->value);
}

static const char *limit_setting(const struct voice *voice, const struct remedy *remedy)
{
    const struct rule *rule = &remedy->rule;
    GString *text = g_string_new(policy_field_name(rule->field));
    if (rule->tres_id)
        tres_append_name(voice->history->records, rule->tres_id, g_string_append_c(text, '='));
    g_string_append_printf(text, "=%s",
                           rule->tres_id == TRES_MEM ? exact_memory(voice, remedy->value)
                           : rule->field == POLICY_MAX_WALL || rule->field == POLICY_GRP_WALL
                               ? slurm_time(voice, MIN(remedy->value, YEAR / MINUTE - 1))
                               : SAY(voice, "%" PRId64, remedy->value));
    return passage_keep(voice->passage, text);
}

static int tasks_of(const struct request *request)
{
    return request->cpus / request->cpus_per_task;
}

const char *remedy_change(const struct telling *telling, const struct remedy *remedy)
{
    static const char *const memory[] = {"--mem", "--mem-per-cpu", "--mem-per-gpu"};
    const struct voice *voice = telling->voice;
    const struct request *request = &remedy->request;
    int value = (int)MIN(remedy->value, INT32_MAX);
    switch (remedy->kind) {
    case REMEDY_TIME_LIMIT:
        return SAY(voice, "--time=%s", slurm_time(voice, value));
    case REMEDY_MEMORY:
        return SAY(voice, "%s=%s", memory[request->memory_form], exact_memory(voice, value));
    case REMEDY_SWITCHES:
        return SAY(voice, "--switches=%d", value);
    case REMEDY_SWITCH_WAIT:
        return SAY(voice, "--switches=%d@TIME", telling->request->switches);
    case REMEDY_NOT_CONTIGUOUS:
        return "--contiguous";
    case REMEDY_NOT_EXCLUSIVE:
        return "--exclusive";
    case REMEDY_ANY_FEATURES:
        return "--constraint";
    case REMEDY_ANY_NODES:
        return telling->request->nodelist ? "--nodelist" : "--exclude";
    case REMEDY_NODES:
        return SAY(voice, "-N%d", value);
    case REMEDY_TASKS:
        return SAY(voice, "--ntasks=%d", value);
    case REMEDY_CPUS_PER_TASK:
        return SAY(voice, "--cpus-per-task=%d", value);
    case REMEDY_GPUS:
        return SAY(voice, request->gres->form == GRES_PER_NODE ? "--gres=%s" : "--gpus=%s",
                   gres_value(voice, request->gres, request->gres->form == GRES_PER_NODE));
    case REMEDY_PARTITION:
        return SAY(voice, "-p %s", partitions(telling, remedy));
    case REMEDY_OWN_MEMORY:
        return SAY(voice, "--mem-per-cpu=%s", exact_memory(voice, value));
    case REMEDY_THROTTLE:
        return SAY(voice, "%%%d", value);
    case REMEDY_LIMIT:
        return limit_setting(voice, remedy);
    case REMEDY_LICENSES:
        return SAY(voice, "%s for %s",
                   phrase_count(voice, remedy->value - remedy->rule.cap, "more licence"),
                   phrase_blocker(voice, &remedy->cured));
    case REMEDY_PARTITION_SETTING:
        return partition_setting(voice, remedy);
    default:
        return SAY(voice, "DefMemPerCPU=%d", value);
    }
}

static const char *limit_command(const struct voice *voice, const struct remedy *remedy)
{
    const struct records *records = voice->history->records;
    const struct owner *owner = history_owner(voice->history, remedy->rule.owner);
    GString *where = g_string_new(quoted(voice, records_text(records, owner->name)));
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs) {
        if (owner->kind != OWNER_ASSOC || assoc->id != owner->id)
            continue;
        if (owner->is_user)
            g_string_append_printf(where, " account=%s",
                                   quoted(voice, records_text(records, assoc->account)));
        if (assoc->partition)
            g_string_append_printf(where, " partition=%s",
                                   quoted(voice, records_text(records, assoc->partition)));
        if (records->cluster_name)
            g_string_append_printf(where, " cluster=%s",
                                   quoted(voice, records_text(records, records->cluster_name)));
    }
    return SAY(voice, "sacctmgr modify %s name=%s set %s",
               owner->kind == OWNER_QOS ? "qos"
               : owner->is_user         ? "user"
                                        : "account",
               passage_keep(voice->passage, where), quoted(voice, limit_setting(voice, remedy)));
}

/* What scontrol must be told; NULL where it cannot make the change. */
static const char *job_update(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    const struct request *request = &remedy->request;
    int value = (int)remedy->value;
    switch (remedy->kind) {
    case REMEDY_TIME_LIMIT:
        return SAY(voice, "TimeLimit=%s", slurm_time(voice, value));
    case REMEDY_MEMORY:
        return request->memory_form == MEMORY_PER_GPU
                   ? NULL
                   : SAY(voice, "MinMemory%s=%d",
                         request->memory_form == MEMORY_PER_CPU ? "CPU" : "Node", value);
    case REMEDY_SWITCHES:
        return SAY(voice, "Switches=%d", value);
    case REMEDY_NOT_CONTIGUOUS:
        return "Contiguous=no";
    case REMEDY_ANY_FEATURES:
        return "Features=";
    case REMEDY_ANY_NODES:
        return "ReqNodeList= ExcNodeList=";
    case REMEDY_NODES:
        return SAY(voice, "NumNodes=%d-%d NumTasks=%d NumCPUs=%d", value, value, tasks_of(request),
                   request->cpus);
    case REMEDY_TASKS:
        return SAY(voice, "NumTasks=%d MinCPUsNode=%d NumCPUs=%d", value, request->min_cpus,
                   request->cpus);
    case REMEDY_GPUS:
        return request->gres->form == GRES_PER_NODE
                   ? SAY(voice, "Gres=%s", quoted(voice, gres_value(voice, request->gres, true)))
                   : NULL;
    case REMEDY_CPUS_PER_TASK:
        return SAY(voice, "CPUsPerTask=%d MinCPUsNode=%d NumCPUs=%d", value, request->min_cpus,
                   request->cpus);
    case REMEDY_PARTITION:
        return SAY(voice, "Partition=%s", quoted(voice, partitions(telling, remedy)));
    default:
        return NULL;
    }
}

const char *remedy_command(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    if (!episode_is_last_moment(telling->episode, remedy->time) || remedy->cured.facts.as_submitted)
        return NULL;
    if (remedy->kind == REMEDY_LIMIT)
        return remedy->scaled ? NULL : limit_command(voice, remedy);
    if (remedy->kind == REMEDY_PARTITION_SETTING)
        return SAY(voice, "scontrol update PartitionName=%s %s",
                   quoted(voice, history_partition_name(voice->history, remedy->partition)),
                   partition_setting(voice, remedy));
    if (remedy->kind == REMEDY_THROTTLE)
        return SAY(voice, "scontrol update JobId=%u ArrayTaskThrottle=%" PRId64,
                   telling->job->array_job_id, remedy->value);
    const char *update = job_update(telling, remedy);
    return update ? SAY(voice, "scontrol update JobId=%s %s", telling->name, update) : NULL;
}

static const char *subject_of(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    const char *change = remedy_change(telling, remedy);
    const char *partition = history_partition_name(voice->history, remedy->partition);
    switch (remedy->kind) {
    case REMEDY_TIME_LIMIT:
    case REMEDY_MEMORY:
        return SAY(voice, "%s or less", change);
    case REMEDY_NOT_CONTIGUOUS:
    case REMEDY_NOT_EXCLUSIVE:
    case REMEDY_ANY_FEATURES:
    case REMEDY_ANY_NODES:
        return SAY(voice, "leaving out %s", change);
    case REMEDY_NODES:
    case REMEDY_TASKS:
    case REMEDY_CPUS_PER_TASK:
        return remedy->value == remedy->request.cpus
                   ? change
                   : SAY(voice, "%s (%s in all)", change,
                         phrase_count(voice, remedy->request.cpus, "CPU"));
    case REMEDY_OWN_MEMORY:
        return SAY(voice, "setting --mem on all your jobs, at most %s per CPU,",
                   exact_memory(voice, remedy->value));
    case REMEDY_THROTTLE:
        return SAY(voice, "an array throttle of %s", change);
    case REMEDY_LIMIT:
        return SAY(voice, "%s%s on %s", change, remedy->value > remedy->rule.cap ? " or more" : "",
                   phrase_owner(voice, remedy->rule.owner));
    case REMEDY_PARTITION_SETTING:
        return SAY(voice, "%s on partition %s", change, partition);
    case REMEDY_DEFAULT_MEMORY:
        return SAY(voice, "%s has no default memory. %s, its nodes' memory per CPU,", partition,
                   change);
    default:
        return change;
    }
}

/* Jobs that wait alike start in turn, so a change helps the first of them. */
static const char *who_starts(const struct telling *telling, const struct remedy *remedy)
{
    const char *first = phrase_job(telling->voice, remedy->first_in_line);
    return g_str_equal(first, telling->name)
               ? "it"
               : SAY(telling->voice, "job %s, the first in line of the jobs like it,", first);
}

static const char *when(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    const struct episode *episode = telling->episode;
    bool first = remedy->time == telling->cohort->eligible;
    bool now = episode_is_last_moment(episode, remedy->time);
    const char *start =
        SAY(voice, now ? "would start %s" : "would have started %s", who_starts(telling, remedy));
    const char *time = phrase_time(voice, remedy->time + now);
    const struct scheduler_settings *settings =
        &history_site_at(voice->history, remedy->time)->cluster->scheduler;
    if (remedy->outcome.by_backfill && settings->backfill)
        return SAY(voice, "%s at the next backfill pass, within %s%s%s", start,
                   phrase_duration(voice, settings->bf_interval), first ? "" : " of ",
                   first ? "" : time);
    return SAY(voice, "%s %s %s", start, now ? "as of" : "at", first && !now ? "once" : time);
}

static const char *possible_elsewhere(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    if (remedy->latest_start == NEVER)
        return SAY(voice, "%s can run it, but was full", remedy_change(telling, remedy));
    return SAY(voice, "%s can run it (on %s), but was full until %s at the latest",
               remedy_change(telling, remedy),
               phrase_nodes(voice, remedy->nodes.names, remedy->nodes.count),
               phrase_time(voice, remedy->latest_start));
}

static bool alone_helps(const struct episode *episode)
{
    ARRAY_FOREACH (const struct remedy, remedy, episode->remedies)
        if (remedy->kind == REMEDY_MEMORY)
            return true;
    return false;
}

const char *remedy_sentence(const struct telling *telling, const struct remedy *remedy)
{
    const struct voice *voice = telling->voice;
    if (remedy->kind == REMEDY_SWITCH_WAIT)
        return SAY(voice, "%s accepts more switches once TIME has passed.",
                   remedy_change(telling, remedy));
    return SAY(voice, "%s%s%s%s.%s",
               remedy->outcome.starts
                   ? SAY(voice, "%s %s", subject_of(telling, remedy), when(telling, remedy))
                   : possible_elsewhere(telling, remedy),
               remedy->outcome.preempts ? ", by preempting other jobs" : "",
               remedy->stopped_ahead
                   ? SAY(voice, ", unless the %s ahead of it under that limit took the room",
                         remedy->stopped_ahead == 1
                             ? "job"
                             : phrase_count(voice, remedy->stopped_ahead, "job"))
                   : "",
               remedy->untried ? ", if you may use that partition" : "",
               remedy->kind == REMEDY_OWN_MEMORY && !alone_helps(telling->episode)
                   ? " On this job alone it would not have helped."
                   : "");
}
