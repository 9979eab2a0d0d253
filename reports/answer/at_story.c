#include "reports/answer/at_story.h"

#include "audit/infer/reservations.h"
#include "audit/model/figure.h"
#include "reports/html/html.h"

enum { JOBS_LISTED = 3, LIMITS_LISTED = 10, REASONS_LISTED = 24 };

static const char *count_text(const struct voice *voice, int64_t count)
{
    return SAY(voice, "%s", figure_count((double)count).text);
}

static const char *bulk_memory(const struct voice *voice, int64_t mib)
{
    double tib = (double)mib / (1024 * 1024);
    return tib >= 10 ? SAY(voice, "%.1fT", tib) : mib ? phrase_memory(voice, mib) : "0G";
}

static int64_t idle_of(const struct overview *overview, enum resource resource)
{
    const int64_t *classes = overview->capacity[resource];
    return overview->size[resource] - classes[CLASS_ALLOCATED] - classes[CLASS_DOWN] -
           classes[CLASS_POWERED_DOWN];
}

const char *at_story_summary(const struct voice *voice, const struct overview *overview)
{
    const struct records *records = overview->history->records;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "%s%s%s: %s running and %s waiting", records_text(records, records->cluster_name),
        records->cluster_name ? " at " : "",
        phrase_date(voice, "%a %Y-%m-%d %H:%M:%S %Z", overview->time),
        figure_of(overview->running->len, "job").text, count_text(voice, overview->waiting));
    if (overview->not_eligible)
        g_string_append_printf(text, ", besides %s not yet eligible",
                               count_text(voice, overview->not_eligible));
    if (!overview->described) {
        g_string_append(text, ". What was free is unknown: give --slurm-conf, --scontrol or "
                              "--snapshots.");
        return passage_keep(voice->passage, text);
    }
    g_string_append_printf(text, ". %s of %s CPUs",
                           count_text(voice, idle_of(overview, RESOURCE_CPU)),
                           count_text(voice, overview->size[RESOURCE_CPU]));
    if (overview->size[RESOURCE_GPU])
        g_string_append_printf(text, " and %s of %s GPUs",
                               count_text(voice, idle_of(overview, RESOURCE_GPU)),
                               count_text(voice, overview->size[RESOURCE_GPU]));
    g_string_append(text, " stood idle");
    if (overview->waiting)
        g_string_append_printf(text, ", with room for %s of the waiting jobs%s",
                               overview->fitting ? count_text(voice, overview->fitting) : "none",
                               overview->fitting > 1 ? ", each taken alone" : "");
    g_string_append(text, overview->doubtful ? ". Many real starts contradict this picture; swhy "
                                               "check shows why."
                                             : ".");
    return passage_keep(voice->passage, text);
}

static void tell_capacity(const struct voice *voice, const struct overview *overview)
{
    bool gpus = overview->size[RESOURCE_GPU];
    for (int c = 0; c < CLASSES; c++) {
        int64_t cpus = overview->capacity[RESOURCE_CPU][c];
        int64_t memory = overview->capacity[RESOURCE_MEM][c];
        int64_t cards = overview->capacity[RESOURCE_GPU][c];
        const char *label = html_label(capacity_class_name(c));
        if (!cpus && !memory && !cards)
            continue;
        passage_add(voice->passage,
                    (struct line){
                        LINE_ROW,
                        "Capacity",
                        {c >= CLASS_CAUSE ? SAY(voice, "idle: %s", label) : label,
                         SAY(voice, "%.0f%%",
                             100 * fraction_of((double)cpus, (double)overview->size[RESOURCE_CPU])),
                         phrase_resource(voice, RESOURCE_CPU, cpus), bulk_memory(voice, memory),
                         gpus ? phrase_resource(voice, RESOURCE_GPU, cards) : NULL},
                        .colour = capacity_class_name(c)});
    }
}

const char *at_story_use(enum node_use use)
{
    static const char *const names[USES] = {"free",         "kept",     "stranded", "reserved",
                                            "powered_down", "draining", "down",     "full"};
    return names[use];
}

const char *at_story_use_detail(const struct voice *voice, const struct node_row *row)
{
    const struct records *records = voice->history->records;
    bool open = voice->audience == AUDIENCE_ADMINISTRATOR;
    if (row->use == USE_KEPT)
        return SAY(voice, "for job %s%s%s", phrase_job(voice, row->kept_for),
                   row->kept_from > voice->today
                       ? SAY(voice, " from %s", phrase_time(voice, row->kept_from))
                       : "",
                   row->kept_for_others ? ", and others" : "");
    if (row->use == USE_STRANDED)
        return row->free[RESOURCE_CPU] ? "out of memory" : "out of CPUs";
    if (row->use != USE_RESERVED)
        return open ? records_text(records, row->reason) : "";
    const struct reservation *reservation = history_reservation(voice->history, row->reservation);
    return SAY(voice, "%s%suntil %s", open ? records_text(records, reservation->record->name) : "",
               open ? " " : "", phrase_time(voice, reservation->period.end));
}

static void tell_node_row(const struct voice *voice, const struct node_row *row, bool in_full)
{
    const char *detail = at_story_use_detail(voice, row);
    GString *text =
        g_string_new(in_full ? row->nodes.names : phrase_nodes(voice, row->nodes.names, 0));
    if (row->use <= USE_RESERVED) {
        g_string_append_printf(text, ": %s, %s",
                               phrase_resource(voice, RESOURCE_CPU, row->free[RESOURCE_CPU]),
                               bulk_memory(voice, row->free[RESOURCE_MEM]));
        if (row->free[RESOURCE_GPU])
            g_string_append_printf(text, ", %s",
                                   phrase_resource(voice, RESOURCE_GPU, row->free[RESOURCE_GPU]));
        g_string_append(text, " idle");
        if (row->empty && row->empty < row->nodes.count)
            g_string_append_printf(text, ", %d wholly", row->empty);
    }
    if (*detail)
        g_string_append_printf(text, "; %s", detail);
    passage_add(voice->passage,
                (struct line){LINE_ITEM,
                              "Nodes",
                              {row->use == USE_POWERED_DOWN ? "asleep" : at_story_use(row->use),
                               count_text(voice, row->nodes.count)},
                              passage_keep(voice->passage, text),
                              .mark = row->use == USE_KEPT ? phrase_confidence(false) : NULL});
}

static void tell_nodes(const struct voice *voice, const struct overview *overview, bool in_full)
{
    int group = NONE;
    ARRAY_FOREACH (const struct node_row, row, overview->nodes) {
        if (row->group != group)
            passage_text(voice->passage, "Nodes", "%s",
                         ARRAY_DATA(voice->history->groups, struct node_group)[row->group].name);
        group = row->group;
        tell_node_row(voice, row, in_full);
    }
}

const char *at_story_limit(const struct voice *voice, const struct rule *rule)
{
    text_id subject = history_gauge(voice->history, rule->gauge)->subject;
    if (rule->owner == NONE)
        return SAY(voice, "licence %s", history_word(voice->history, subject));
    return SAY(voice, "%s on %s%s%s", phrase_limit(voice, rule), phrase_owner(voice, rule->owner),
               subject ? ", for " : "", records_text(voice->history->records, subject));
}

static void tell_limits(const struct voice *voice, const struct overview *overview, bool in_full)
{
    guint listed = in_full ? overview->limits->len : MIN(overview->limits->len, LIMITS_LISTED);
    for (guint i = 0; i < listed; i++) {
        const struct tight_limit *limit = &ARRAY_DATA(overview->limits, struct tight_limit)[i];
        const struct rule *rule = &limit->rule;
        passage_add(
            voice->passage,
            (struct line){
                LINE_ROW,
                "Limits",
                {SAY(voice, "%s of %s", phrase_amount(voice, rule, limit->in_use),
                     phrase_amount(voice, rule, rule->cap))},
                .text = SAY(voice, "%s%s%s", at_story_limit(voice, rule),
                            limit->stopped ? "; stopped " : "",
                            limit->stopped ? phrase_count(voice, limit->stopped, "job") : "")});
    }
    if (listed < overview->limits->len)
        passage_text(voice->passage, "Limits", "and %u more", overview->limits->len - listed);
}

static void tell_running(const struct voice *voice, const struct overview *overview)
{
    const struct records *records = voice->history->records;
    ARRAY_FOREACH (const uint32_t, number, overview->running) {
        const struct run *run = history_run(voice->history, *number);
        const struct job_record *job = records_job(records, run->job);
        const struct request *request =
            history_request(voice->history, voice->history->request_of[run->job]);
        passage_add(voice->passage,
                    (struct line){
                        LINE_ROW,
                        "Running",
                        {phrase_job(voice, run->job), records_text(records, job->user),
                         phrase_duration(voice, overview->time - run->start)},
                        .text = SAY(voice, "%s on %s", phrase_size(voice, request),
                                    phrase_nodes(voice, records_text(records, job->nodelist), 0))});
    }
}

static void tell_queued(const struct voice *voice, const struct overview *overview,
                        const struct queued *queued, int64_t alike)
{
    const struct history *history = voice->history;
    const struct cohort *cohort = history_cohort(history, queued->cohort);
    passage_add(
        voice->passage,
        (struct line){
            LINE_ITEM,
            "Queue",
            {queued->place ? SAY(voice, "#%s", count_text(voice, queued->place)) : "-",
             SAY(voice, "job %s", phrase_job(voice, queued->job)),
             records_text(history->records, records_job(history->records, queued->job)->user),
             phrase_duration(voice,
                             overview->time - (queued->place ? cohort->eligible : cohort->submit))},
            .text =
                SAY(voice, "%s; %s%s", history_partition_name(history, cohort->label),
                    phrase_size(voice, history_request(history, history->request_of[queued->job])),
                    alike ? SAY(voice, "; and %s like it", count_text(voice, alike)) : "")});
}

static void tell_jobs(const struct voice *voice, const struct overview *overview, int reason,
                      bool in_full)
{
    int64_t left = ARRAY_DATA(overview->reasons, struct queue_reason)[reason].jobs;
    const struct queued *all = ARRAY_DATA(overview->queue, struct queued);
    int listed = 0;
    for (guint i = 0, end = 0; i < overview->queue->len && (in_full || listed < JOBS_LISTED);
         i = end) {
        int64_t tasks = 0;
        for (end = i; end < overview->queue->len && all[end].cohort == all[i].cohort &&
                      (!in_full || end == i);
             end++)
            tasks += all[end].tasks;
        if (all[i].reason != reason)
            continue;
        tell_queued(voice, overview, &all[i], tasks - 1);
        left -= tasks;
        listed++;
    }
    if (left)
        passage_add(voice->passage,
                    (struct line){LINE_ITEM, "Queue",
                                  .text = SAY(voice, "and %s more", count_text(voice, left))});
}

static void tell_queue(const struct voice *voice, const struct overview *overview, bool in_full)
{
    int64_t unlisted = 0;
    for (int i = 0; i < (int)overview->reasons->len; i++) {
        const struct queue_reason *reason = &ARRAY_DATA(overview->reasons, struct queue_reason)[i];
        struct verdict verdict = reason->verdict;
        if (!in_full && i >= REASONS_LISTED) {
            unlisted += reason->jobs;
            continue;
        }
        if (reason->several_blockers)
            verdict.ruling.blocker_kind = BLOCKER_NONE;
        passage_add(voice->passage,
                    (struct line){LINE_TEXT, "Queue",
                                  .text = SAY(voice, "%s of %s: %s",
                                              figure_of((uint64_t)reason->jobs, "job").text,
                                              phrase_count(voice, reason->users, "user"),
                                              phrase_reason(voice, &verdict)),
                                  .mark = phrase_confidence(reason->certain),
                                  .colour = cause_name(verdict.ruling.cause)});
        tell_jobs(voice, overview, i, in_full);
    }
    if (unlisted)
        passage_text(voice->passage, "Queue", "%s for other reasons; --full lists them",
                     figure_of((uint64_t)unlisted, "job").text);
}

void at_story_tell(const struct voice *voice, const struct overview *overview, bool in_full)
{
    passage_add(voice->passage,
                (struct line){LINE_VERDICT, .text = at_story_summary(voice, overview)});
    tell_capacity(voice, overview);
    tell_nodes(voice, overview, in_full);
    tell_limits(voice, overview, in_full);
    if (in_full)
        tell_running(voice, overview);
    tell_queue(voice, overview, in_full);
}
