/* The options that sbatch, salloc and srun take, read as getopt reads them. */
#ifndef SWHY_SUBMIT_SYNTAX_H
#define SWHY_SUBMIT_SYNTAX_H

#include "audit/model/base.h"

enum submit_command { COMMAND_SBATCH = 1, COMMAND_SALLOC = 2, COMMAND_SRUN = 4 };

enum submit_option {
    OPTION_OTHER, /* has no bearing on scheduling, or belongs to a site's plugin */
    OPTION_ARRAY,
    OPTION_BEGIN,
    OPTION_CONSTRAINT,
    OPTION_CONTIGUOUS,
    OPTION_CPUS_PER_GPU,
    OPTION_CPUS_PER_TASK,
    OPTION_DEPENDENCY,
    OPTION_EXCLUDE,
    OPTION_EXCLUSIVE,
    OPTION_GPUS,
    OPTION_GPUS_PER_NODE,
    OPTION_GPUS_PER_SOCKET,
    OPTION_GPUS_PER_TASK,
    OPTION_GRES,
    OPTION_HINT,
    OPTION_HOLD,
    OPTION_LICENSES,
    OPTION_MEM,
    OPTION_MEM_PER_CPU,
    OPTION_MEM_PER_GPU,
    OPTION_MIN_CPUS,
    OPTION_NICE,
    OPTION_NODELIST,
    OPTION_NODES,
    OPTION_OVERCOMMIT,
    OPTION_OVERSUBSCRIBE,
    OPTION_PARTITION,
    OPTION_QOS,
    OPTION_RESERVATION,
    OPTION_SEGMENT,
    OPTION_SOCKETS_PER_NODE,
    OPTION_SPREAD,
    OPTION_SWITCHES,
    OPTION_TASKS,
    OPTION_TASKS_PER_CORE,
    OPTION_TASKS_PER_GPU,
    OPTION_TASKS_PER_NODE,
    OPTION_TASKS_PER_SOCKET,
    OPTION_THREADS_PER_CORE,
    OPTION_TIME,
    OPTION_TIME_MIN,
    OPTION_TRES_PER_TASK,
    OPTION_WRAP,
};

struct submit_scan {
    enum submit_command command;
    char *const *word, *const *end; /* what is left to read */
    const char *letters;            /* the rest of a bundle such as "-Hs", or NULL */
};

/* Reads the next option; `value` is NULL if it has none. False at the end, and at the first word
 * that is not an option, where `scan->word` then stays. */
bool submit_syntax_next(struct submit_scan *scan, enum submit_option *option, const char **value);

/* Whether `word` names one of sbatch's options without abbreviating it. */
bool submit_syntax_knows(const char *word);

#endif
