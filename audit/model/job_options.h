/* The scheduling options of sbatch, salloc and srun: all that is kept of a submit line or script.
 */
#ifndef SWHY_JOB_OPTIONS_H
#define SWHY_JOB_OPTIONS_H

#include "audit/model/records.h"

/* An option that was not given is 0, NULL or false, except as noted. */
struct job_options {
    int min_nodes, max_nodes; /* both are set by a plain -N */
    int tasks, tasks_per_node, cpus_per_task, min_cpus, cpus_per_gpu, tasks_per_gpu;
    int threads_per_core; /* 1 also for --hint=nomultithread and --ntasks-per-core=1 */
    int64_t mem;          /* NONE if not given: --mem=0 is a request */
    int64_t mem_per_cpu, mem_per_gpu;
    uint32_t time_limit, time_min; /* minutes, or UNLIMITED */
    int switches, segment_size, nice;
    int switch_wait; /* NONE if not given */
    int array_throttle;
    enum exclusive exclusive;
    bool oversubscribe, overcommit, contiguous, spread, hold, dependency, begin;
    char *partition, *qos, *reservation, *constraint, *nodelist, *exclude, *licenses;
    /* Each as "gpu:a100:2,fpga:1". --gpus-per-node and --gpus-per-socket join the first,
     * which is "" for --gres=none. */
    char *gres_per_node, *gres_per_job, *gres_per_task;
};

#define JOB_OPTIONS_EMPTY ((struct job_options){.mem = NONE, .switch_wait = NONE})

/* Frees the strings and leaves JOB_OPTIONS_EMPTY. */
void job_options_clear(struct job_options *options);

/* Sets each option that `arguments` gives, over what `options` holds. `arguments` is text from
 * job_options_format(). What is not understood is skipped. */
void job_options_parse(struct job_options *options, const char *arguments);

/* Appends the options in one spelling and order, as sbatch arguments: "--nodes=2 --exclusive".
 * Equal requests give equal text: a dependency or begin time is kept without its value. */
void job_options_format(const struct job_options *options, GString *out);

/* The same text, written to `out`, which has room for job_options_text_size() bytes. Returns its
 * length; no NUL is added. */
size_t job_options_write(const struct job_options *options, char *out);
size_t job_options_text_size(const struct job_options *options);

/* The options of one heterogeneous `component` (0 otherwise) of a stored submit line, or of a
 * script's #SBATCH lines, formatted and interned. Neither text need end in NUL. */
text_id job_options_mine_line(struct texts *texts, const char *line, size_t length, int component);
text_id job_options_mine_script(struct texts *texts, const char *script, size_t length,
                                int component);

#endif
