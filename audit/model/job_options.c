#include "audit/model/job_options.h"

#include <string.h>

#include "audit/model/job_draft.h"
#include "audit/model/slurm_text.h"

/* Every option's name and number together take less. */
enum { FIXED_TEXT_SIZE = 1024 };

static const size_t string_offsets[] = {
    offsetof(struct job_options, partition),    offsetof(struct job_options, qos),
    offsetof(struct job_options, reservation),  offsetof(struct job_options, constraint),
    offsetof(struct job_options, nodelist),     offsetof(struct job_options, exclude),
    offsetof(struct job_options, licenses),     offsetof(struct job_options, gres_per_node),
    offsetof(struct job_options, gres_per_job), offsetof(struct job_options, gres_per_task),
};

#define STRING_AT(options, index) G_STRUCT_MEMBER(char *, options, string_offsets[index])

void job_options_clear(struct job_options *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(string_offsets); i++)
        g_free(STRING_AT(options, i));
    *options = JOB_OPTIONS_EMPTY;
}

void job_options_parse(struct job_options *options, const char *arguments)
{
    g_auto(GStrv) words = g_strsplit(arguments, " ", -1);
    struct submit_scan scan = {COMMAND_SBATCH, words, words + g_strv_length(words), NULL};
    struct job_draft draft;
    job_draft_start(&draft, options);
    for (; scan.word < scan.end; scan.word += scan.word < scan.end) {
        enum submit_option option = OPTION_OTHER;
        const char *value = NULL;
        while (submit_syntax_next(&scan, &option, &value))
            job_draft_set(&draft, option, value);
    }
    job_draft_finish(&draft);
    for (size_t i = 0; i < G_N_ELEMENTS(string_offsets); i++)
        STRING_AT(&draft.options, i) = g_strdup(STRING_AT(&draft.options, i));
    job_options_clear(options);
    *options = draft.options;
}

/* Each put_ function writes one option and a space, if it was given, and returns the new end. */

static inline char *put(char *out, const char *text)
{
    return mempcpy(out, text, strlen(text));
}

static inline char *put_flag(char *out, const char *name, bool given)
{
    return given ? put(put(out, name), " ") : out;
}

static inline char *put_text(char *out, const char *name, const char *text)
{
    return text ? put(put(put(out, name), text), " ") : out;
}

static inline char *put_number(char *out, const char *name, int64_t number)
{
    return number > 0 ? put(digits_write(put(out, name), (uint64_t)number, 1), " ") : out;
}

static inline char *put_time(char *out, const char *name, uint32_t minutes)
{
    return minutes == UNLIMITED ? put_text(out, name, "UNLIMITED") : put_number(out, name, minutes);
}

/* Writes a list with each item's `old_prefix` replaced. */
static char *put_items(char *out, const char *name, const char *items, const char *old_prefix,
                       const char *new_prefix)
{
    if (!items)
        return out;
    for (out = put(out, name);; *out++ = *items++) {
        items += g_str_has_prefix(items, old_prefix) ? strlen(old_prefix) : 0;
        size_t length = strcspn(items, ",");
        out = mempcpy(put(out, new_prefix), items, length);
        items += length;
        if (!*items)
            return put(out, " ");
    }
}

static char *put_shape(char *out, const struct job_options *options)
{
    out = put_number(out, "--nodes=", options->min_nodes);
    if (options->min_nodes > 0 && options->max_nodes > options->min_nodes)
        out = put_number(out - 1, "-", options->max_nodes);
    out = put_number(out, "--ntasks=", options->tasks);
    out = put_number(out, "--ntasks-per-node=", options->tasks_per_node);
    out = put_number(out, "--ntasks-per-gpu=", options->tasks_per_gpu);
    out = put_number(out, "--cpus-per-task=", options->cpus_per_task);
    out = put_number(out, "--cpus-per-gpu=", options->cpus_per_gpu);
    out = put_number(out, "--mincpus=", options->min_cpus);
    out = put_number(out, "--threads-per-core=", options->threads_per_core);
    out = put_flag(out, "--mem=0", options->mem == 0);
    out = put_number(out, "--mem=", options->mem);
    out = put_number(out, "--mem-per-cpu=", options->mem_per_cpu);
    out = put_number(out, "--mem-per-gpu=", options->mem_per_gpu);
    const char *gres = options->gres_per_node;
    out = put_text(out, "--gres=", gres && !*gres ? "none" : gres);
    out = put_items(out, "--gpus=", options->gres_per_job, "gpu:", "");
    return put_items(out, "--tres-per-task=", options->gres_per_task, "", "gres/");
}

static char *put_placement(char *out, const struct job_options *options)
{
    static const char *const exclusive[] = {[EXCLUSIVE_NODE] = "",
                                            [EXCLUSIVE_USER] = "=user",
                                            [EXCLUSIVE_MCS] = "=mcs",
                                            [EXCLUSIVE_TOPO] = "=topo"};
    out = put_text(out, "--constraint=", options->constraint);
    out = put_text(out, "--nodelist=", options->nodelist);
    out = put_text(out, "--exclude=", options->exclude);
    out = put_text(out, "--exclusive", exclusive[options->exclusive]);
    out = put_flag(out, "--oversubscribe", options->oversubscribe);
    out = put_flag(out, "--overcommit", options->overcommit);
    out = put_flag(out, "--contiguous", options->contiguous);
    out = put_flag(out, "--spread-job", options->spread);
    out = put_number(out, "--switches=", options->switches);
    if (options->switches > 0 && options->switch_wait >= 0) {
        out = digits_write(put(out - 1, "@"), (uint64_t)options->switch_wait / MINUTE, 1);
        out = put(digits_write(put(out, ":"), (uint64_t)options->switch_wait % MINUTE, 2), " ");
    }
    return put_number(out, "--segment=", options->segment_size);
}

static char *put_queueing(char *out, const struct job_options *options)
{
    out = put_time(out, "--time=", options->time_limit);
    out = put_time(out, "--time-min=", options->time_min);
    out = put_text(out, "--partition=", options->partition);
    out = put_text(out, "--qos=", options->qos);
    out = put_text(out, "--reservation=", options->reservation);
    out = put_text(out, "--licenses=", options->licenses);
    out = put_number(out, "--nice=", options->nice);
    out = put_number(out, "--nice=-", -(int64_t)options->nice);
    out = put_number(out, "--array=%", options->array_throttle);
    out = put_flag(out, "--hold", options->hold);
    out = put_flag(out, "--dependency=yes", options->dependency);
    return put_flag(out, "--begin=later", options->begin);
}

size_t job_options_write(const struct job_options *options, char *out)
{
    char *end = put_queueing(put_placement(put_shape(out, options), options), options);
    return end == out ? 0 : (size_t)(end - out) - 1;
}

size_t job_options_text_size(const struct job_options *options)
{
    size_t size = FIXED_TEXT_SIZE;
    for (size_t i = 0; i < G_N_ELEMENTS(string_offsets); i++)
        if (STRING_AT(options, i))
            size += strlen(STRING_AT(options, i));
    return size + (options->gres_per_task ? strlen(options->gres_per_task) * strlen("gres/") : 0);
}

void job_options_format(const struct job_options *options, GString *out)
{
    size_t start = out->len;
    g_string_set_size(out, start + job_options_text_size(options));
    g_string_truncate(out, start + job_options_write(options, out->str + start));
}
