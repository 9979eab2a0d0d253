#include "audit/input/live_cluster.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "audit/input/sacct.h"
#include "audit/input/sacct/columns.h"
#include "audit/input/scontrol.h"
#include "audit/input/snapshot.h"
#include "audit/input/squeue.h"
#include "audit/model/job_selection.h"
#include "audit/model/slurm_text.h"
#include "audit/model/timed.h"

enum {
    IDS_PER_QUERY = 5000,
    MOST_MISSING_IDS = 100000,
    LONGEST_HOLE = 1000,    /* a longer run of missing ids is a jump in the numbering */
    LATE_EVENTS = 30 * DAY, /* a drain is recorded only once the node is empty */
};

#define SACCT_OPTIONS                                                                              \
    "--allusers", "--allocations", "--duplicates", "--parsable2", "--noconvert",                   \
        "--delimiter=" SLURM_COMMAND_DELIMITER

struct live {
    struct slurm_commands commands;
    struct period window;
    int release;
    struct snapshot snapshot;
    struct records *queue;       /* holds only sightings and notes */
    GPtrArray *sacct, *sacctmgr; /* struct line_reader */
};

static char *time_option(const char *option, int64_t time)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time);
    g_autofree char *text = g_date_time_format(utc, "%Y-%m-%dT%H:%M:%S");
    return g_strconcat(option, text, NULL);
}

/* The raw id and the submit time come first, for missing_ids(). */
static char *sacct_format(int release)
{
    return g_strconcat("--format=JobIDRaw,Submit,JobName," SACCT_COMMON_COLUMNS,
                       release >= 2302 ? ",Licenses" : "", release >= 2505 ? ",SegmentSize" : "",
                       release >= 2605 ? ",Exclusive,OverSubscribe" : "",
                       release >= 2108 ? ",SubmitLine" : "", NULL);
}

/* Asked for a period, sacct leaves out jobs that were not eligible by its end. Those still waiting
 * are in the queue; the others have left holes among the ids that were given out in the period. */
static GArray *missing_ids(const struct live *live, const char *output)
{
    g_autoptr(GArray) ids = ARRAY_NEW(struct timed); /* by id; the item says that sacct has it */
    uint64_t first = UINT32_MAX;
    for (const char *line = output; (line = strchr(line, '\n'));) {
        uint64_t id = 0;
        uint64_t submit = 0;
        line++;
        if (!digits_read(&line, &id) || *line != *SLURM_COMMAND_DELIMITER)
            continue;
        line++;
        timed_add(ids, (int64_t)MIN(id, UINT32_MAX), true);
        if (digits_read(&line, &submit) &&
            submit >= (uint64_t)job_selection_reach(live->window).start)
            first = MIN(first, id);
    }
    ARRAY_FOREACH (struct job_sighting, job, live->queue->sightings)
        timed_add(ids, job->job_id, false);
    timed_sort(ids);

    GArray *missing = ARRAY_NEW(uint32_t);
    for (uint32_t i = 0; i < ids->len; i++) {
        uint32_t id = (uint32_t)timed_at(ids, i);
        uint32_t previous = i ? (uint32_t)timed_at(ids, i - 1) : 0;
        bool fills = id >= first && id - previous <= LONGEST_HOLE &&
                     missing->len < MOST_MISSING_IDS && !live->snapshot.hides_jobs;
        for (uint32_t hole = previous + 1; fills && hole < id; hole++)
            g_array_append_val(missing, hole);
        if (id != previous && !timed_item(ids, i))
            g_array_append_val(missing, id);
    }
    return missing;
}

static bool run_sacct_by_id(struct live *live, const GArray *ids, const char *format,
                            GError **error)
{
    for (guint first = 0; first < ids->len; first += IDS_PER_QUERY) {
        g_autoptr(GString) jobs = g_string_new("--jobs=");
        for (guint i = first; i < MIN(first + IDS_PER_QUERY, ids->len); i++)
            g_string_append_printf(jobs, "%s%" PRIu32, i > first ? "," : "",
                                   g_array_index(ids, uint32_t, i));
        GString *output = slurm_command_run(&live->commands, error, "sacct", SACCT_OPTIONS,
                                            jobs->str, format, NULL);
        if (!output)
            return false;
        g_ptr_array_add(live->sacct, line_reader_from_text("sacct's output", output));
    }
    return true;
}

static bool run_sacct(struct live *live, GError **error)
{
    g_autofree char *format = sacct_format(live->release);
    struct period reach = job_selection_reach(live->window);
    g_autofree char *start = time_option("--starttime=", reach.start);
    g_autofree char *end = time_option("--endtime=", reach.end);
    GString *output =
        slurm_command_run(&live->commands, error, "sacct", SACCT_OPTIONS, start, end, format, NULL);
    if (!output)
        return false;
    g_autoptr(GArray) missing = missing_ids(live, output->str);
    g_ptr_array_add(live->sacct, line_reader_from_text("sacct's output", output));
    return run_sacct_by_id(live, missing, format, error);
}

/* A site may keep any of these from ordinary users, so a failure is only a note. */
static void list(struct live *live, const char *what, const char *format,
                 const char *const words[3])
{
    g_autoptr(GError) failure = NULL;
    GString *output = slurm_command_run(&live->commands, &failure, "sacctmgr", "--parsable2",
                                        "show", what, format, words[0], words[1], words[2], NULL);
    g_autofree char *name = g_strconcat("sacctmgr show ", what, NULL);
    if (output)
        g_ptr_array_add(live->sacctmgr, line_reader_from_text(name, output));
    else
        records_note(live->queue, "The listing of %s is missing, because %s.", what,
                     failure->message);
}

static void run_sacctmgr(struct live *live)
{
    g_autofree char *cluster = g_strconcat("clusters=", live->snapshot.cluster, NULL);
    g_autofree char *start = time_option("start=", live->window.start);
    g_autofree char *late = time_option("end=", live->window.end + LATE_EVENTS);
    /* A job is kept off a reservation that begins within its time limit, or a year. */
    g_autofree char *far = time_option("end=", live->window.end + YEAR);
    g_autofree char *qos =
        g_strconcat("format=ID,Name,Priority,Preempt,PreemptMode,Flags,UsageFactor,GrpTRES,"
                    "GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpWall,MaxTRES,"
                    "MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPU,MaxJobsPU,MaxTRESPA,MaxJobsPA,"
                    "MinTRES,MinPrioThreshold",
                    live->release >= 2108 ? ",LimitFactor" : "",
                    live->release >= 2405 ? ",MaxTRESRunMinsPA,MaxTRESRunMinsPU" : "", NULL);
    list(live, "tres", "format=Type,Name,ID", (const char *[3]){"WithDeleted"});
    list(live, "assoc",
         "format=Cluster,ID,Account,User,Partition,ParentName,Share,Priority,GrpJobs,GrpTRES,"
         "GrpWall,GrpTRESMins,"
         "GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxWall,MaxTRESMins,MinPrioThreshold",
         (const char *[3]){cluster, "WOPLimits", "WithDeleted"});
    list(live, "qos", qos, (const char *[3]){"WithDeleted"});
    list(live, "event", "format=Cluster,NodeName,Start,End,StateRaw,TRES,ClusterNodes,Reason",
         (const char *[3]){cluster, start, late});
    list(live, "reservation", "format=Cluster,ID,Name,Start,End,Flags,TRES,NodeNames,Associations",
         (const char *[3]){cluster, start, far});
    list(live, "transaction", "format=TimeStamp,Action,Cluster,Where,Info",
         (const char *[3]){NULL});
}

/* slurmdbd has a PrivateData of its own, which is the one that sacct obeys. */
static bool slurmdbd_hides_jobs(const struct live *live)
{
    g_autoptr(GString) config =
        slurm_command_run(&live->commands, NULL, "sacctmgr", "show", "config", NULL);
    const char *own = config ? strstr(config->str, "SlurmDBD configuration") : NULL;
    g_autofree char *hidden = slurm_command_setting(own ? own : "", "PrivateData");
    return strstr(hidden, "jobs") && !slurm_command_is_privileged(&live->commands);
}

static struct records *read_history(struct live *live, GError **error)
{
    struct sacct_source source = {.cluster = live->snapshot.cluster, .utc = true, .all_jobs = true};
    struct records *records = sacct_read_outputs(&source, live->sacct, live->sacctmgr, error);
    if (!records)
        return NULL;
    char release[SHORT_TEXT];
    g_snprintf(release, sizeof release, "%d.%02d", live->release / 100, live->release % 100);
    records->release = texts_add(records->texts, release);
    records->source = texts_add(records->texts, "Slurm's commands");
    job_selection_narrow(records, live->window);
    for (guint i = 0; i < live->queue->notes->len; i++)
        records_note(records, "%s", (const char *)live->queue->notes->pdata[i]);
    if (live->snapshot.hides_jobs) {
        records->gaps |= GAP_OTHER_JOBS;
        records_note(records, "PrivateData hides other people's jobs from you, so nodes would look "
                              "freer than they were. "
                              "An operator or administrator can make a whole export.");
    }
    return records;
}

static struct cluster *read_description(const struct live *live, struct records *records,
                                        GError **error)
{
    struct scontrol *scontrol = scontrol_create();
    GString *const *parts = live->snapshot.parts;
    bool ok = scontrol_read_text(scontrol, "scontrol", parts[SNAPSHOT_CLUSTER]->str, error) &&
              scontrol_read_text(scontrol, "scontrol", parts[SNAPSHOT_RESERVATIONS]->str, error);
    struct cluster *cluster = ok ? scontrol_cluster(scontrol, NULL, NULL, error) : NULL;
    if (cluster) {
        cluster->source = cluster_own(cluster, g_strdup("scontrol"));
        scontrol_complete_records(scontrol, records);
    }
    scontrol_destroy(scontrol);
    return cluster;
}

static bool run_commands(struct live *live, GError **error)
{
    live->release = slurm_command_release(&live->commands, error);
    if (!live->release || !snapshot_take_cluster(&live->snapshot, &live->commands, error) ||
        !squeue_sight(&live->commands, live->release, live->queue, error))
        return false;
    live->snapshot.hides_jobs = live->snapshot.hides_jobs || slurmdbd_hides_jobs(live);
    if (!run_sacct(live, error))
        return false;
    run_sacctmgr(live);
    return true;
}

struct records *live_cluster_read(const struct slurm_commands *commands, struct period window,
                                  struct cluster **cluster, GError **error)
{
    g_autoptr(GPtrArray) sacct = line_reader_array();
    g_autoptr(GPtrArray) sacctmgr = line_reader_array();
    struct live live = {.commands = *commands,
                        .window = window,
                        .queue = records_create(),
                        .sacct = sacct,
                        .sacctmgr = sacctmgr};
    struct records *records = run_commands(&live, error) ? read_history(&live, error) : NULL;
    *cluster = records ? read_description(&live, records, error) : NULL;
    if (!*cluster)
        g_clear_pointer(&records, records_destroy);
    snapshot_clear(&live.snapshot);
    records_destroy(live.queue);
    return records;
}

/* The controller's first registration, or 0 if that may not be listed. */
static int64_t first_registration(const struct slurm_commands *commands, const char *name)
{
    g_autofree char *cluster = g_strconcat("clusters=", name, NULL);
    g_autoptr(GString) starts =
        slurm_command_run(commands, NULL, "sacctmgr", "-nP", "show", "event", "format=Start",
                          cluster, "event=cluster", "All_Time", NULL);
    uint64_t first = 0;
    uint64_t start = 0;
    for (const char *at = starts ? starts->str : ""; digits_read(&at, &start); at += *at == '\n')
        first = first ? MIN(first, start) : start;
    return (int64_t)MIN(first, UINT32_MAX);
}

char *live_cluster_identify(const struct slurm_commands *commands, struct period *span,
                            GError **error)
{
    g_autoptr(GString) config =
        slurm_command_run(commands, error, "scontrol", "show", "config", NULL);
    if (!config)
        return NULL;
    g_autofree char *name = slurm_command_setting(config->str, "ClusterName");
    *span = (struct period){first_registration(commands, name), time(NULL)};
    return g_ascii_strdown(name, -1);
}

struct records *live_cluster_find_jobs(const struct slurm_commands *commands, const uint32_t *ids,
                                       size_t count, GError **error)
{
    g_autoptr(GPtrArray) sacct = line_reader_array();
    g_autoptr(GPtrArray) no_listings = line_reader_array();
    g_autoptr(GArray) wanted = g_array_append_vals(ARRAY_NEW(uint32_t), ids, (guint)count);
    struct live live = {
        .commands = *commands, .release = slurm_command_release(commands, error), .sacct = sacct};
    g_autofree char *format = sacct_format(live.release);
    struct sacct_source source = {.utc = true, .all_jobs = true};
    if (!live.release || !run_sacct_by_id(&live, wanted, format, error))
        return NULL;
    return sacct_read_outputs(&source, sacct, no_listings, error);
}
