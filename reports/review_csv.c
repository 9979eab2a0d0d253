#include "reports/review_csv.h"

#include "audit/infer/self_audit.h"
#include "audit/tally/account_tree.h"
#include "audit/tally/limit_use.h"
#include "audit/tally/never_starts.h"
#include "audit/tally/shortage.h"
#include "reports/csv_writer.h"

#define WAITED "seconds,cpu_seconds,gpu_seconds"
#define WAITS "jobs,users,started,cancelled,waiting,p50,p90"
#define IDLE "idle_cpu_seconds,idle_mem_seconds,idle_gpu_seconds"

#define PUT_TEXTS(writer, ...)                                                                     \
    put_texts(writer, (const char *const[]){__VA_ARGS__},                                          \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
#define PUT_NUMBERS(writer, ...)                                                                   \
    put_numbers(writer, (const uint64_t[]){__VA_ARGS__},                                           \
                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put_texts(struct csv_writer *writer, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        csv_writer_text(writer, texts[i]);
}

static void put_numbers(struct csv_writer *writer, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        csv_writer_uint(writer, numbers[i]);
}

static const char *yes_or_no(bool value)
{
    return value ? "yes" : "no";
}

static const char *partition_name(const struct review *review, int partition)
{
    return partition == NONE ? "" : history_partition_name(review->history, partition);
}

static void put_waited(struct csv_writer *writer, struct waited waited)
{
    PUT_NUMBERS(writer, waited.seconds, waited.cpu_seconds, waited.gpu_seconds);
}

static void put_waits(struct csv_writer *writer, const struct waits *waits)
{
    PUT_NUMBERS(writer, waits->who.jobs, waits->who.users);
    for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
        csv_writer_uint(writer, histogram_jobs(&waits->lengths, outcome));
    if (waits->who.jobs)
        PUT_NUMBERS(writer, histogram_percentile(&waits->lengths, 50),
                    histogram_percentile(&waits->lengths, 90));
    else
        PUT_TEXTS(writer, "", "");
}

static void write_actions(struct csv_writer *writer, const struct review *review)
{
    uint64_t rank = 0;
    ARRAY_FOREACH (const struct action, action, review->recap->actions) {
        csv_writer_uint(writer, ++rank);
        PUT_TEXTS(writer, action_status(action), action->kind, action->cause, action->blocker);
        csv_writer_uint(writer, action->weight);
        put_numbers(writer, action->idle, RESOURCES);
        put_waited(writer, action->waited);
        PUT_NUMBERS(writer, action->jobs, action->users);
        PUT_TEXTS(writer, action->example, action->problem, action->advice,
                  action->periods ? yes_or_no(action->periods == 1) : "");
        csv_writer_time(writer, action->since);
        csv_writer_int(writer, MAX(action->periods, 1));
        csv_writer_text(writer, action->key);
        csv_writer_end_row(writer);
    }
}

static void write_never_starts(struct csv_writer *writer, const struct review *review)
{
    ARRAY_FOREACH (const struct never_start, row, review->never_starts) {
        PUT_TEXTS(writer, records_text(review->history->records, row->user),
                  partition_name(review, row->partition), detail_name(row->detail));
        csv_writer_uint(writer, row->jobs);
        csv_writer_time(writer, row->since);
        PUT_TEXTS(writer, row->example, row->certain ? "certain" : "inferred", row->evidence,
                  row->fix);
        csv_writer_end_row(writer);
    }
}

static void put_sum(struct csv_writer *writer, const char *name, const struct summary_row *row)
{
    csv_writer_text(writer, name);
    put_waited(writer, summary_waited(row));
    PUT_NUMBERS(writer, row->jobs, row->users);
    csv_writer_end_row(writer);
}

static void write_summary(struct csv_writer *writer, const struct review *review)
{
    ARRAY_FOREACH (const struct summary_row, row, review->summary) {
        PUT_TEXTS(writer, partition_name(review, (int)row->key.subject),
                  cause_name(row->key.ruling.cause), detail_name(row->key.ruling.detail),
                  fits_name(row->key.ruling.fits));
        PUT_NUMBERS(writer, row->seconds, row->jobs, row->users, row->cpu_seconds,
                    row->gpu_seconds);
        csv_writer_end_row(writer);
    }
}

static void write_causes(struct csv_writer *writer, const struct review *review)
{
    for (enum cause cause = 0; cause < CAUSES; cause++)
        put_sum(writer, cause_name(cause), &review->by_cause[cause]);
}

static void write_remedies(struct csv_writer *writer, const struct review *review)
{
    for (enum remedy remedy = 0; remedy < REMEDIES; remedy++)
        put_sum(writer, remedy_name(remedy), &review->by_remedy[remedy]);
}

static void put_service_key(struct csv_writer *writer, const struct review *review,
                            struct service_key key)
{
    PUT_TEXTS(writer, partition_name(review, key.partition),
              yes_or_no(key.role == ROLE_PREEMPTIBLE), size_class_name(key.size),
              limit_class_name(key.limit));
}

static void write_service(struct csv_writer *writer, const struct review *review)
{
    for (guint i = 0; i < review->service.rows->len; i++) {
        const struct service_row *row = review->service.rows->pdata[i];
        put_service_key(writer, review, row->key);
        put_waits(writer, &row->waits);
        csv_writer_end_row(writer);
    }
}

static void put_histogram(struct csv_writer *writer, const struct review *review,
                          const struct service_row *row)
{
    for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++) {
        for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
            if (!row->waits.lengths.jobs[outcome][bin])
                continue;
            put_service_key(writer, review, row->key);
            csv_writer_text(writer, outcome_name(outcome));
            PUT_NUMBERS(writer, histogram_bin_start(bin), histogram_bin_start(bin + 1),
                        row->waits.lengths.jobs[outcome][bin]);
            csv_writer_end_row(writer);
        }
    }
}

static void write_histograms(struct csv_writer *writer, const struct review *review)
{
    for (guint i = 0; i < review->service.rows->len; i++) {
        const struct service_row *row = review->service.rows->pdata[i];
        if (row->key.partition != NONE && row->key.size != NONE && row->key.limit != NONE)
            put_histogram(writer, review, row);
    }
}

static void write_sharing(struct csv_writer *writer, const struct review *review)
{
    for (guint i = 0; i < review->service.by_role->len; i++) {
        const struct service_row *row = review->service.by_role->pdata[i];
        PUT_TEXTS(writer, partition_name(review, row->key.partition), role_name(row->key.role));
        put_waits(writer, &row->waits);
        put_waited(writer, waited_total(row->by_cause));
        PUT_NUMBERS(writer, row->preempted.jobs, row->preempted.users, row->lost_cpu_seconds);
        csv_writer_end_row(writer);
    }
}

static void write_accounts(struct csv_writer *writer, const struct review *review)
{
    for (guint i = 0; i < review->accounts->len; i++) {
        const struct account_row *row = review->accounts->pdata[i];
        PUT_TEXTS(writer, row->name, row->parent ? row->parent->name : "");
        PUT_NUMBERS(writer, row->depth, row->used_cpu_seconds);
        put_waits(writer, &row->waits);
        put_waited(writer, row->waited);
        csv_writer_end_row(writer);
    }
}

static void write_shortage(struct csv_writer *writer, const struct review *review)
{
    ARRAY_FOREACH (const struct shortage, row, review->shortages) {
        for (int want = 0; want < WANTS; want++) {
            int64_t full = want < RESOURCES ? row->full_seconds[want] : 0;
            if (!row->of[want].who.jobs && !full)
                continue;
            PUT_TEXTS(writer, row->group, row->gpu_type, want_name(want));
            put_waited(writer, row->of[want].waited);
            PUT_NUMBERS(writer, row->of[want].who.jobs, row->of[want].who.users, full);
            csv_writer_end_row(writer);
        }
    }
}

static void write_limits(struct csv_writer *writer, const struct review *review)
{
    ARRAY_FOREACH (const struct limit_use, use, review->limit_uses) {
        for (int i = 0; i < use->count; i++) {
            csv_writer_text(writer, use->key);
            csv_writer_time(writer, review->history->window.start + i * use->step);
            csv_writer_real(writer, use->in_use[i], 0);
            csv_writer_real(writer, use->cap[i], 0);
            csv_writer_end_row(writer);
        }
    }
}

static void write_requests(struct csv_writer *writer, const struct review *review)
{
    for (enum mix_measure measure = 0; measure < MIX_MEASURES; measure++) {
        for (int i = 0; i < MIX_BINS; i++) {
            const struct mix_bin *bin = &review->requests.bins[measure][i];
            PUT_TEXTS(writer, mix_measure_name(measure), mix_bin_name(measure, i));
            PUT_NUMBERS(writer, bin->who.jobs, bin->who.users, bin->cpu_seconds, bin->above_node);
            csv_writer_end_row(writer);
        }
    }
}

static void write_unexplained(struct csv_writer *writer, const struct review *review)
{
    ARRAY_FOREACH (const struct mystery, mystery, review->mysteries) {
        const struct share_of_wait *share = mystery->share;
        PUT_TEXTS(writer, mystery->job,
                  partition_name(review, history_cohort(review->history, share->cohort)->label));
        csv_writer_time(writer, share->first);
        csv_writer_uint(writer, share->seconds);
        put_numbers(writer, share->claimed, RESOURCES);
        csv_writer_end_row(writer);
    }
}

static void write_audit(struct csv_writer *writer, const struct review *review)
{
    for (int p = 0; p < (int)keyed_count(&review->history->partitions); p++) {
        const struct audit_score *score = &review->history->audit->of_partition[p];
        if (!score->starts)
            continue;
        csv_writer_text(writer, partition_name(review, p));
        PUT_NUMBERS(writer, score->starts, score->failures);
        csv_writer_text(writer, yes_or_no(score->poor));
        csv_writer_end_row(writer);
    }
}

static void put_measure(struct csv_writer *writer, const char *name, double value)
{
    csv_writer_text(writer, name);
    csv_writer_real(writer, value, 6);
    csv_writer_end_row(writer);
}

static void write_scheduler(struct csv_writer *writer, const struct review *review)
{
    const struct scheduler_health *health = &review->scheduler;
    const struct {
        const char *name;
        double value;
    } measures[] = {
        {"reports", health->reports},
        {"resets", health->resets},
        {"main_cycles", (double)health->main.cycles},
        {"main_mean_seconds", health->main.mean},
        {"main_longest_seconds", health->main.longest},
        {"backfill_cycles", (double)health->backfill.cycles},
        {"backfill_mean_seconds", health->backfill.mean},
        {"backfill_longest_seconds", health->backfill.longest},
        {"jobs_started", (double)health->jobs_started},
        {"jobs_backfilled", (double)health->jobs_backfilled},
        {"sampled_passes", health->sampled_passes},
        {"short_passes", health->short_passes},
        {"mean_queue", health->mean_queue},
        {"mean_depth", health->mean_depth},
        {"mean_tried", health->mean_tried},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(measures) && health->reports; i++)
        put_measure(writer, measures[i].name, measures[i].value);
    for (int i = 0; i < BACKFILL_EXITS && health->has_exits; i++)
        put_measure(writer, backfill_exit_name(i), (double)health->exits[i]);
}

static void write_backfill(struct csv_writer *writer, const struct review *review)
{
    const struct course *course = review->course;
    for (int i = 0; i < course->pass_count; i++) {
        csv_writer_time(writer, review->scheduler.period.start + i * course->pass_step);
        csv_writer_real(writer, course->pass_queue[i], 1);
        csv_writer_real(writer, course->pass_depth[i], 1);
        csv_writer_end_row(writer);
    }
}

static const struct {
    const char *name, *header;
    void (*write)(struct csv_writer *, const struct review *);
} files[] = {
    {"summary.csv", "partition,cause,detail,fits,seconds,jobs,users,cpu_seconds,gpu_seconds",
     write_summary},
    {"actions.csv",
     "rank,status,kind,cause,blocker,weight," IDLE "," WAITED
     ",jobs,users,example_job,problem,advice,new,since,periods,key",
     write_actions},
    {"never_starts.csv", "user,partition,detail,jobs,since,example_job,confidence,evidence,fix",
     write_never_starts},
    {"causes.csv", "cause," WAITED ",jobs,users", write_causes},
    {"remedies.csv", "remedy," WAITED ",jobs,users", write_remedies},
    {"service.csv", "partition,preemptible,size,time_limit," WAITS, write_service},
    {"histograms.csv", "partition,preemptible,size,time_limit,outcome,from,below,jobs",
     write_histograms},
    {"sharing.csv",
     "partition,role," WAITS "," WAITED ",preempted_jobs,preempted_users,lost_cpu_seconds",
     write_sharing},
    {"accounts.csv", "account,parent,depth,used_cpu_seconds," WAITS "," WAITED, write_accounts},
    {"shortage.csv", "node_group,gpu_type,resource," WAITED ",jobs,users,full_seconds",
     write_shortage},
    {"limits.csv", "key,time,in_use,cap", write_limits},
    {"requests.csv", "measure,up_to,jobs,users,cpu_seconds,above_node", write_requests},
    {"unexplained.csv", "job_id,partition,first,seconds," IDLE, write_unexplained},
    {"self_audit.csv", "partition,starts,failures,poor", write_audit},
    {"scheduler.csv", "measure,value", write_scheduler},
    {"backfill.csv", "start,queue,depth", write_backfill},
};

bool review_csv_write(const struct review *review, const char *folder, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        struct csv_writer *writer = csv_writer_open(path, error);
        if (!writer)
            return false;
        csv_writer_header(writer, files[i].header);
        files[i].write(writer, review);
        if (!csv_writer_close(writer, error))
            return false;
    }
    return true;
}
