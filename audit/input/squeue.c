#include "audit/input/squeue.h"

#include <string.h>

#include "audit/input/listing.h"
#include "audit/input/printed_time.h"
#include "audit/input/state_names.h"
#include "audit/model/job_options.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

enum column {
    JOB_ID = 1,
    PRIORITY,
    START,
    PLANNED_NODES,
    PARTITION,
    QOS,
    RESERVATION,
    TIME_LIMIT,
    TIME_MIN,
    NODES,
    MAX_NODES,
    TASKS,
    TASKS_PER_NODE,
    CPUS_PER_TASK,
    NODELIST,
    SWITCHES,
    SWITCH_WAIT,
    CONTIGUOUS,
    OVERSUBSCRIBE,
    NICE,
    DEPENDENCY,
    GRES_PER_NODE,
    GRES_PER_JOB,
    GRES_PER_TASK,
    CPUS_PER_GRES,
    MEM_PER_GRES,
    FEATURES,
    LICENSES,
    REASON,
    EXCLUDE,
    EXCLUSIVE,
};

/* The releases that brought the last two columns. */
enum { EXCLUDE_RELEASE = 2405, EXCLUSIVE_RELEASE = 2605 };

static const struct listing_column columns[] = {
    {"JobID", SHAPE_NUMBER, JOB_ID},
    {"PriorityLong", SHAPE_NUMBER, PRIORITY},
    {"StartTime", SHAPE_WORD, START},
    {"SchedNodes", SHAPE_WORD, PLANNED_NODES},
    {"Partition", SHAPE_WORD, PARTITION},
    {"QOS", SHAPE_WORD, QOS},
    {"Reservation", SHAPE_WORD, RESERVATION},
    {"TimeLimit", SHAPE_WORD, TIME_LIMIT},
    {"MinTime", SHAPE_WORD, TIME_MIN},
    {"NumNodes", SHAPE_WORD, NODES},
    {"MaxNodes", SHAPE_WORD, MAX_NODES},
    {"NumTasks", SHAPE_WORD, TASKS},
    {"NTPerNode", SHAPE_WORD, TASKS_PER_NODE},
    {"cpus-per-task", SHAPE_WORD, CPUS_PER_TASK},
    {"ReqNodes", SHAPE_WORD, NODELIST},
    {"ReqSwitch", SHAPE_WORD, SWITCHES},
    {"Wait4Switch", SHAPE_WORD, SWITCH_WAIT},
    {"Contiguous", SHAPE_WORD, CONTIGUOUS},
    {"OverSubscribe", SHAPE_WORD, OVERSUBSCRIBE},
    {"Nice", SHAPE_WORD, NICE},
    {"Dependency", SHAPE_WORD, DEPENDENCY},
    {"tres-per-node", SHAPE_WORD, GRES_PER_NODE},
    {"tres-per-job", SHAPE_WORD, GRES_PER_JOB},
    {"tres-per-task", SHAPE_WORD, GRES_PER_TASK},
    {"cpus-per-tres", SHAPE_WORD, CPUS_PER_GRES},
    {"mem-per-tres", SHAPE_WORD, MEM_PER_GRES},
    {"Feature", SHAPE_WORD, FEATURES},
    {"Licenses", SHAPE_WORD, LICENSES},
    {"Reason", SHAPE_LABEL, REASON},
    {"ExcNodes", SHAPE_WORD, EXCLUDE},
    {"Exclusive", SHAPE_WORD, EXCLUSIVE},
};

struct queue {
    struct records *records;
    struct printed_zone zone;
};

/* NULL if there is no value. */
static const char *value_in(const struct listing_row *row, enum column column)
{
    const char *text = row->cells[column].text;
    return *text && !g_str_equal(text, "(null)") && !g_str_equal(text, "N/A") ? text : NULL;
}

/* squeue shows defaults as if they were asked for, so only a count above `usual` is kept. */
static int count_above(const struct listing_row *row, enum column column, int usual)
{
    int64_t count = 0;
    return count_parse(row->cells[column].text, &count) && count > usual && count < INT32_MAX
               ? (int)count
               : 0;
}

/* "gres:gpu:a100:2", "gres/gpu:2" or "cpu=4,gres/gpu=2", by release, as "gpu:a100:2"; or NULL. */
static char *gres_in(const struct listing_row *row, enum column column)
{
    g_auto(GStrv) items = g_strsplit(value_in(row, column) ? value_in(row, column) : "", ",", -1);
    GString *out = g_string_new("");
    for (char **item = items; *item; item++) {
        bool marked = g_str_has_prefix(*item, "gres:") || g_str_has_prefix(*item, "gres/");
        if (marked || (**item && !strpbrk(*item, "=/")))
            g_string_append_printf(out, "%s%s", out->len ? "," : "",
                                   g_strdelimit(*item + (marked ? strlen("gres/") : 0), "=", ':'));
    }
    return g_string_free(out, !out->len);
}

static int64_t per_gpu(const struct listing_row *row, enum column column)
{
    g_autofree char *gres = gres_in(row, column);
    int64_t count = 0;
    return gres && g_str_has_prefix(gres, "gpu:") && count_parse(strrchr(gres, ':') + 1, &count)
               ? MIN(count, INT32_MAX)
               : 0;
}

static void read_shape(const struct listing_row *row, struct job_options *options)
{
    /* For a job that gave no node count squeue shows its own estimate, so only a range is sure. */
    int nodes = count_above(row, NODES, 0);
    options->max_nodes = count_above(row, MAX_NODES, nodes);
    options->min_nodes = options->max_nodes ? nodes : 0;
    options->tasks = count_above(row, TASKS, MAX(nodes, 1));
    options->tasks_per_node = count_above(row, TASKS_PER_NODE, 0);
    options->cpus_per_task = count_above(row, CPUS_PER_TASK, 1);
    options->gres_per_node = gres_in(row, GRES_PER_NODE);
    options->gres_per_job = gres_in(row, GRES_PER_JOB);
    options->gres_per_task = gres_in(row, GRES_PER_TASK);
    options->cpus_per_gpu = (int)per_gpu(row, CPUS_PER_GRES);
    options->mem_per_gpu = per_gpu(row, MEM_PER_GRES);
}

static void read_placement(const struct listing_row *row, struct job_options *options)
{
    const char *sharing = row->cells[OVERSUBSCRIBE].text;
    enum exclusive shown = exclusive_from_name(
        row->present & LISTING_BIT(EXCLUSIVE) ? row->cells[EXCLUSIVE].text : sharing);
    /* Before 26.05, a job that wants whole nodes has OverSubscribe=NO. */
    if (shown != EXCLUSIVE_NO)
        options->exclusive = shown;
    else if (!(row->present & LISTING_BIT(EXCLUSIVE)))
        options->exclusive = EXCLUSIVE_NODE;
    options->oversubscribe = g_str_equal(sharing, "YES");
    options->contiguous = count_above(row, CONTIGUOUS, 0);
    options->switches = count_above(row, SWITCHES, 0);
    int64_t wait = 0;
    if (options->switches && duration_parse(row->cells[SWITCH_WAIT].text, &wait) && wait)
        options->switch_wait = (int)MIN(wait, INT32_MAX);
    options->nodelist = g_strdup(value_in(row, NODELIST));
    options->exclude = g_strdup(value_in(row, EXCLUDE));
    options->constraint = g_strdup(value_in(row, FEATURES));
}

static text_id options_in(const struct listing_row *row, struct texts *texts)
{
    struct job_options options = JOB_OPTIONS_EMPTY;
    g_autoptr(GString) text = g_string_new("");
    read_shape(row, &options);
    read_placement(row, &options);
    time_limit_parse(row->cells[TIME_LIMIT].text, &options.time_limit);
    time_limit_parse(row->cells[TIME_MIN].text, &options.time_min);
    options.nice =
        (int)CLAMP(g_ascii_strtoll(row->cells[NICE].text, NULL, 10), -INT32_MAX, INT32_MAX);
    options.dependency = value_in(row, DEPENDENCY) != NULL;
    options.partition = g_strdup(value_in(row, PARTITION));
    options.qos = g_strdup(value_in(row, QOS));
    options.reservation = g_strdup(value_in(row, RESERVATION));
    options.licenses = g_strdup(value_in(row, LICENSES));
    job_options_format(&options, text);
    job_options_clear(&options);
    return texts_add(texts, text->str);
}

/* Where Slurm has more to say, squeue prints that in place of the reason's name. */
static unsigned reason_in(const struct listing_row *row)
{
    const char *text = row->cells[REASON].text;
    g_autofree char *name = g_strndup(text, strcspn(text, ", "));
    if (g_str_has_prefix(text, "Nodes required for job are DOWN"))
        return REASON_RESOURCES;
    if (strstr(text, "requeued held") || strstr(text, "held state"))
        return REASON_HELD_BY_USER;
    return reason_from_name(name);
}

static bool visit_row(const struct listing_row *row, void *context, GError **error G_GNUC_UNUSED)
{
    struct queue *queue = context;
    struct texts *texts = queue->records->texts;
    struct job_sighting sighting = {.reason = (uint16_t)reason_in(row),
                                    .planned_start =
                                        printed_time_or_zero(&queue->zone, row->cells[START].text),
                                    .planned_nodes = texts_add(texts, value_in(row, PLANNED_NODES)),
                                    .options = options_in(row, texts)};
    listing_number(row->cells[JOB_ID].text, &sighting.job_id);
    listing_number(row->cells[PRIORITY].text, &sighting.priority);
    g_array_append_val(queue->records->sightings, sighting);
    return true;
}

static bool visit_header(const struct listing_row *header G_GNUC_UNUSED,
                         void *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

bool squeue_sight(const struct slurm_commands *commands, int release, struct records *records,
                  GError **error)
{
    size_t count =
        G_N_ELEMENTS(columns) - (release < EXCLUSIVE_RELEASE) - (release < EXCLUDE_RELEASE);
    g_autoptr(GString) fields = g_string_new("--Format=");
    g_autoptr(GString) header = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(fields, "%s%s:" SLURM_COMMAND_DELIMITER, i ? "," : "",
                               columns[i].name);
        g_string_append_printf(header, "%s" SLURM_COMMAND_DELIMITER, columns[i].name);
    }
    GString *output = slurm_command_run(commands, error, "squeue", "--all", "--noheader",
                                        "--states=PENDING", "--sort=i", fields->str, NULL);
    if (!output)
        return false;
    /* With -M, squeue names the cluster first. */
    if (g_str_has_prefix(output->str, "CLUSTER:"))
        g_string_erase(output, 0, (gssize)strcspn(output->str, "\n"));
    g_string_prepend(output, g_string_append_c(header, '\n')->str);

    struct queue queue = {.records = records, .zone.utc = true};
    struct listing_format format = {.command = "squeue",
                                    .advice = "this release of Slurm is not supported",
                                    .columns = columns,
                                    .column_count = count,
                                    .visit_header = visit_header,
                                    .visit_row = visit_row,
                                    .context = &queue};
    struct line_reader *reader = line_reader_from_text("squeue's output", output);
    long lost = 0;
    bool ok = listing_read(reader, &format, records, &lost, error);
    line_reader_close(reader);
    return ok;
}
