#include "audit/model/submit_syntax.h"

#include <string.h>

enum argument { NO_VALUE, VALUE, OPTIONAL_VALUE /* only if attached */ };
enum { ALL = COMMAND_SBATCH | COMMAND_SALLOC | COMMAND_SRUN };

struct spelling {
    const char *name;
    uint8_t length;
    char letter;
    uint8_t argument; /* enum argument */
    uint8_t commands; /* enum submit_command */
    uint8_t option;   /* enum submit_option */
};

#define NAME(text) text, sizeof(text) - 1

/* Releases 20.11 to 26.05 together, in alphabetical order. Options that are not kept are here
 * because they decide what an abbreviation means and where the script's name begins. */
static const struct spelling spellings[] = {
    {NAME("accel-bind"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("account"), 'A', VALUE, ALL, OPTION_OTHER},
    {NAME("acctg-freq"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("array"), 'a', VALUE, COMMAND_SBATCH, OPTION_ARRAY},
    {NAME("async"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("batch"), 0, VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("bb"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("bbf"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("bcast"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("bcast-exclude"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("begin"), 'b', VALUE, ALL, OPTION_BEGIN},
    {NAME("bell"), 0, NO_VALUE, COMMAND_SALLOC, OPTION_OTHER},
    {NAME("chdir"), 'D', VALUE, ALL, OPTION_OTHER},
    {NAME("cluster-constraint"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("clusters"), 'M', VALUE, ALL, OPTION_OTHER},
    {NAME("comment"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("compress"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("consolidate-segments"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("constraint"), 'C', VALUE, ALL, OPTION_CONSTRAINT},
    {NAME("container"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("container-id"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("contiguous"), 0, NO_VALUE, ALL, OPTION_CONTIGUOUS},
    {NAME("core-spec"), 'S', VALUE, ALL, OPTION_OTHER},
    {NAME("cores-per-socket"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("cpu-bind"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("cpu-freq"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("cpu_bind"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("cpus-per-gpu"), 0, VALUE, ALL, OPTION_CPUS_PER_GPU},
    {NAME("cpus-per-task"), 'c', VALUE, ALL, OPTION_CPUS_PER_TASK},
    {NAME("deadline"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("debugger-test"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("delay-boot"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("dependency"), 'd', VALUE, ALL, OPTION_DEPENDENCY},
    {NAME("disable-status"), 'X', NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("distribution"), 'm', VALUE, ALL, OPTION_OTHER},
    {NAME("epilog"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("error"), 'e', VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("exact"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("exclude"), 'x', VALUE, ALL, OPTION_EXCLUDE},
    {NAME("exclusive"), 0, OPTIONAL_VALUE, ALL, OPTION_EXCLUSIVE},
    {NAME("export"), 0, VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("export-file"), 0, VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("external"), 0, NO_VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("external-launcher"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("extra"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("extra-node-info"), 'B', VALUE, ALL, OPTION_OTHER},
    {NAME("get-user-env"), 0, OPTIONAL_VALUE, ALL, OPTION_OTHER},
    {NAME("gid"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("gpu-bind"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("gpu-freq"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("gpus"), 'G', VALUE, ALL, OPTION_GPUS},
    {NAME("gpus-per-node"), 0, VALUE, ALL, OPTION_GPUS_PER_NODE},
    {NAME("gpus-per-socket"), 0, VALUE, ALL, OPTION_GPUS_PER_SOCKET},
    {NAME("gpus-per-task"), 0, VALUE, ALL, OPTION_GPUS_PER_TASK},
    {NAME("gres"), 0, VALUE, ALL, OPTION_GRES},
    {NAME("gres-flags"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("help"), 'h', NO_VALUE, ALL, OPTION_OTHER},
    {NAME("het-group"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("hint"), 0, VALUE, ALL, OPTION_HINT},
    {NAME("hold"), 'H', NO_VALUE, ALL, OPTION_HOLD},
    {NAME("ignore-pbs"), 0, NO_VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("ignore-signals"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("immediate"), 'I', OPTIONAL_VALUE, COMMAND_SALLOC | COMMAND_SRUN, OPTION_OTHER},
    {NAME("input"), 'i', VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("interactive"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("job-name"), 'J', VALUE, ALL, OPTION_OTHER},
    {NAME("jobid"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("kill-command"), 'K', OPTIONAL_VALUE, COMMAND_SALLOC, OPTION_OTHER},
    {NAME("kill-on-bad-exit"), 'K', OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("kill-on-invalid-dep"), 0, VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("label"), 'l', NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("licenses"), 'L', VALUE, ALL, OPTION_LICENSES},
    {NAME("mail-type"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("mail-user"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("mcs-label"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("mem"), 0, VALUE, ALL, OPTION_MEM},
    {NAME("mem-bind"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("mem-per-cpu"), 0, VALUE, ALL, OPTION_MEM_PER_CPU},
    {NAME("mem-per-gpu"), 0, VALUE, ALL, OPTION_MEM_PER_GPU},
    {NAME("mem-update"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("mincpus"), 0, VALUE, ALL, OPTION_MIN_CPUS},
    {NAME("mpi"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("msg-timeout"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("multi-prog"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("network"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("nice"), 0, OPTIONAL_VALUE, ALL, OPTION_NICE},
    {NAME("no-allocate"), 'Z', NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("no-bell"), 0, NO_VALUE, COMMAND_SALLOC, OPTION_OTHER},
    {NAME("no-kill"), 'k', OPTIONAL_VALUE, ALL, OPTION_OTHER},
    {NAME("no-requeue"), 0, NO_VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("no-shell"), 0, NO_VALUE, COMMAND_SALLOC, OPTION_OTHER},
    {NAME("nodefile"), 'F', VALUE, ALL, OPTION_OTHER},
    {NAME("nodelist"), 'w', VALUE, ALL, OPTION_NODELIST},
    {NAME("nodes"), 'N', VALUE, ALL, OPTION_NODES},
    {NAME("ntasks"), 'n', VALUE, ALL, OPTION_TASKS},
    {NAME("ntasks-per-core"), 0, VALUE, ALL, OPTION_TASKS_PER_CORE},
    {NAME("ntasks-per-gpu"), 0, VALUE, ALL, OPTION_TASKS_PER_GPU},
    {NAME("ntasks-per-node"), 0, VALUE, ALL, OPTION_TASKS_PER_NODE},
    {NAME("ntasks-per-socket"), 0, VALUE, ALL, OPTION_TASKS_PER_SOCKET},
    {NAME("ntasks-per-tres"), 0, VALUE, ALL, OPTION_TASKS_PER_GPU},
    {NAME("oom-kill-step"), 0, OPTIONAL_VALUE, ALL, OPTION_OTHER},
    {NAME("open-mode"), 0, VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("output"), 'o', VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("overcommit"), 'O', NO_VALUE, ALL, OPTION_OVERCOMMIT},
    {NAME("overlap"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("oversubscribe"), 's', NO_VALUE, ALL, OPTION_OVERSUBSCRIBE},
    {NAME("pack-group"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("parsable"), 0, NO_VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("partition"), 'p', VALUE, ALL, OPTION_PARTITION},
    {NAME("power"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("prefer"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("preserve-env"), 'E', NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("priority"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("profile"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("prolog"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("propagate"), 0, OPTIONAL_VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("pty"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("qos"), 'q', VALUE, ALL, OPTION_QOS},
    {NAME("quiet"), 'Q', NO_VALUE, ALL, OPTION_OTHER},
    {NAME("quit-on-interrupt"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("reboot"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("relative"), 'r', VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("requeue"), 0, OPTIONAL_VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("reservation"), 0, VALUE, ALL, OPTION_RESERVATION},
    {NAME("resources"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("resv-ports"), 0, OPTIONAL_VALUE, ALL, OPTION_OTHER},
    {NAME("runtime"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("segment"), 0, VALUE, ALL, OPTION_SEGMENT},
    {NAME("send-libs"), 0, OPTIONAL_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("signal"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("slurmd-debug"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("sockets-per-node"), 0, VALUE, ALL, OPTION_SOCKETS_PER_NODE},
    {NAME("spread-job"), 0, NO_VALUE, ALL, OPTION_SPREAD},
    {NAME("spread-segments"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("stepmgr"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("switches"), 0, VALUE, ALL, OPTION_SWITCHES},
    {NAME("task-epilog"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("task-prolog"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("tasks-per-node"), 0, VALUE, ALL, OPTION_TASKS_PER_NODE},
    {NAME("test-only"), 0, NO_VALUE, COMMAND_SBATCH | COMMAND_SRUN, OPTION_OTHER},
    {NAME("thread-spec"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("threads"), 'T', VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("threads-per-core"), 0, VALUE, ALL, OPTION_THREADS_PER_CORE},
    {NAME("time"), 't', VALUE, ALL, OPTION_TIME},
    {NAME("time-min"), 0, VALUE, ALL, OPTION_TIME_MIN},
    {NAME("tmp"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("treewidth"), 0, VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("tres-bind"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("tres-per-task"), 0, VALUE, ALL, OPTION_TRES_PER_TASK},
    {NAME("uid"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("unbuffered"), 'u', NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("usage"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("use-min-nodes"), 0, NO_VALUE, ALL, OPTION_OTHER},
    {NAME("verbose"), 'v', NO_VALUE, ALL, OPTION_OTHER},
    {NAME("version"), 'V', NO_VALUE, ALL, OPTION_OTHER},
    {NAME("wait"), 'W', NO_VALUE, COMMAND_SBATCH, OPTION_OTHER},
    {NAME("wait"), 'W', VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("wait-all-nodes"), 0, VALUE, COMMAND_SALLOC | COMMAND_SBATCH, OPTION_OTHER},
    {NAME("wait-for-children"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("wckey"), 0, VALUE, ALL, OPTION_OTHER},
    {NAME("whole"), 0, NO_VALUE, COMMAND_SRUN, OPTION_OTHER},
    {NAME("wrap"), 0, VALUE, COMMAND_SBATCH, OPTION_WRAP},
    {NAME("x11"), 0, OPTIONAL_VALUE, COMMAND_SALLOC | COMMAND_SRUN, OPTION_OTHER},
    {NAME(""), 0, NO_VALUE, 0, OPTION_OTHER},
};

static const struct spelling *const unknown = &spellings[G_N_ELEMENTS(spellings) - 1];

/* For each character, the first spelling that starts with it, and the first that it stands for. */
struct shortcuts {
    const struct spelling *by_initial[UINT8_MAX + 1], *by_letter[UINT8_MAX + 1];
};

static const struct shortcuts *shortcuts(void)
{
    static struct shortcuts index;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t c = 0; c <= UINT8_MAX; c++)
            index.by_initial[c] = index.by_letter[c] = unknown;
        for (const struct spelling *spelling = unknown; spelling-- > spellings;) {
            index.by_initial[(uint8_t)spelling->name[0]] = spelling;
            index.by_letter[(uint8_t)spelling->letter] = spelling;
        }
        g_once_init_leave(&ready, 1);
    }
    return &index;
}

static const struct spelling *find_letter(char letter, enum submit_command command)
{
    const struct spelling *spelling = shortcuts()->by_letter[(uint8_t)letter];
    while (spelling != unknown && (spelling->letter != letter || !(spelling->commands & command)))
        spelling++;
    return spelling;
}

static const struct spelling *find_name(const char *name, size_t length,
                                        enum submit_command command)
{
    const struct spelling *spelling = shortcuts()->by_initial[(uint8_t)*name];
    for (; length && spelling->name[0] == *name; spelling++)
        if (spelling->length == length && spelling->commands & command &&
            memcmp(spelling->name, name, length) == 0)
            return spelling;
    return unknown;
}

static const struct spelling *find_abbreviation(const char *name, size_t length,
                                                enum submit_command command)
{
    const struct spelling *found = unknown;
    const struct spelling *spelling = shortcuts()->by_initial[(uint8_t)*name];
    for (; length && spelling->name[0] == *name; spelling++) {
        if (!(spelling->commands & command) || strncmp(spelling->name, name, length) != 0)
            continue;
        if (found != unknown &&
            (found->option != spelling->option || found->argument != spelling->argument))
            return unknown;
        found = spelling;
    }
    return found;
}

static size_t name_length(const char *name)
{
    size_t length = 0;
    while (name[length] && name[length] != '=')
        length++;
    return length;
}

static const struct spelling *read_long(const struct submit_scan *scan, const char *name,
                                        const char **value)
{
    size_t length = name_length(name);
    const struct spelling *spelling = find_name(name, length, scan->command);
    *value = name[length] ? name + length + 1 : NULL;
    return spelling != unknown ? spelling : find_abbreviation(name, length, scan->command);
}

static const struct spelling *read_short(struct submit_scan *scan, const char *letters,
                                         const char **value)
{
    const struct spelling *spelling = find_letter(*letters, scan->command);
    const char *rest = letters[1] && spelling != unknown ? letters + 1 : NULL;
    scan->letters = spelling->argument == NO_VALUE ? rest : NULL;
    *value = spelling->argument == NO_VALUE ? NULL : rest;
    return spelling;
}

bool submit_syntax_next(struct submit_scan *scan, enum submit_option *option, const char **value)
{
    const struct spelling *spelling = NULL;
    if (scan->letters) {
        spelling = read_short(scan, scan->letters, value);
    } else {
        const char *word = scan->word < scan->end ? *scan->word : "";
        if (word[0] != '-' || !word[1] || (word[1] == '-' && !word[2]))
            return false;
        scan->word++;
        spelling =
            word[1] == '-' ? read_long(scan, word + 2, value) : read_short(scan, word + 1, value);
    }
    if (!*value && spelling->argument == VALUE)
        *value = scan->word < scan->end ? *scan->word++ : "";
    *option = spelling->option;
    return true;
}

bool submit_syntax_knows(const char *word)
{
    if (word[0] != '-' || !word[1])
        return false;
    if (word[1] == '-')
        return find_name(word + 2, name_length(word + 2), COMMAND_SBATCH) != unknown;
    return find_letter(word[1], COMMAND_SBATCH) != unknown;
}
