#include "audit/tally/action_kinds.h"

#define LOOK "swhy job {job}"

const struct action_words action_words[ACTION_KINDS] = {
    [ACTION_STRANDED + HABIT_NO_MEMORY_SIZE] =
        {"no_default_memory", "on {what} by jobs with no --mem", "set {set}",
         "A job that sets no memory size gets all of a node's. Set {set} in slurm.conf.", false},
    [ACTION_STRANDED + HABIT_DEFAULT_MEMORY] =
        {"large_default_memory", "on {what} by the default memory size", "set {set}",
         "The default is more than these nodes have for each CPU. Set {set} in slurm.conf.", false},
    [ACTION_STRANDED + HABIT_MUCH_MEMORY] =
        {"large_memory", "on {what} by jobs with much memory per CPU", "check job {job}",
         "Compare what such jobs ask for with what they use (sacct -j {job} -o ReqMem,MaxRSS). If "
         "they need it, steer them to nodes with more memory.",
         false},
    [ACTION_STRANDED + HABIT_NO_GPU] =
        {"cpu_jobs_on_gpu_nodes", "on {what} by jobs with no GPU", "set MaxCPUsPerNode",
         "Give jobs without GPUs a partition with MaxCPUsPerNode on these nodes, so that CPUs stay "
         "free for the GPUs.",
         false},
    [ACTION_STRANDED + HABIT_MUCH_PER_GPU] =
        {"large_gpu_jobs", "on {what} by jobs with many CPUs or much memory per GPU", "set {set}",
         "Set {set}, an even share of a node, and ask users to stay within it.", false},
    [ACTION_NEVER_STARTS] = {"never_starts", "{what}", LOOK,
                             "Write to their owners: the jobs must be changed or cancelled.",
                             false},
    [ACTION_LIMIT] =
        {"limit", "behind {what}", LOOK,
         "Raise it (swhy whatif can try a value first), or mark it as intended in swhy.conf.",
         false},
    [ACTION_THROTTLE] = {"array_throttle", "behind the throttles of arrays", LOOK,
                         "The users chose this, with % in --array.", true},
    [ACTION_LICENSE] = {"license", "for want of licence {what}", LOOK,
                        "Check that jobs ask only for the licences that they use, or buy more.",
                        false},
    [ACTION_NO_TIME_LIMIT] =
        {"no_time_limit", "in {what} while jobs with no --time could not backfill",
         "set DefaultTime",
         "Nodes that are kept for a job are lent only to jobs that will end in time. Set "
         "DefaultTime on the partition.",
         false},
    [ACTION_LONG_TIME_LIMIT] =
        {"long_time_limit", "in {what} while jobs with inflated --time could not backfill", LOOK,
         "These jobs used under a tenth of their time limits. Ask their owners for a closer "
         "--time, or for --time-min.",
         false},
    [ACTION_KEPT] = {"kept", "for jobs ahead in the queue", LOOK,
                     "Large jobs start only if nodes are kept for them. Short jobs can use the "
                     "gaps.",
                     true},
    [ACTION_MAINTENANCE] = {"maintenance", "draining for maintenance {what}", LOOK,
                            "Before the next, tell users that a shorter --time, or --time-min, "
                            "lets a job run until it begins.",
                            true},
    [ACTION_RESERVATION_AHEAD] = {"reservation", "ahead of reservation {what}", LOOK,
                                  "Only jobs that end before it begins can use its nodes.", true},
    [ACTION_RESERVED] = {"reserved", "inside reservations", "scontrol show reservation",
                         "If this is much, shrink the reservations, or set Flags=PURGE_COMP.",
                         true},
    [ACTION_SWITCHES] = {"switches", "while jobs held out for --switches", LOOK,
                         "Ask their owners to allow more switches or a shorter wait "
                         "(--switches=N@TIME), or lower max_switch_wait.",
                         false},
    [ACTION_CONTIGUOUS] = {"contiguous", "while jobs held out for --contiguous", LOOK,
                           "Ask their owners whether they need adjacent nodes.", false},
    [ACTION_NETWORK] = {"topology", "while jobs needed nodes in one block or tree", LOOK,
                        "The topology plugin requires this. Smaller jobs, or --segment, fit more "
                        "easily.",
                        true},
    [ACTION_BACKFILL_DEPTH] = {"backfill_depth", "while backfill stopped short of jobs that fitted",
                               "check {set}",
                               "Backfill does not reach the end of the queue. Look at {set} in "
                               "SchedulerParameters.",
                               false},
    [ACTION_CONTROLLER_DOWN] = {"controller_down", "while the controller was down", LOOK,
                                "See slurmctld's log for why it stopped.", false},
    [ACTION_PARTITION_DOWN] = {"partition_down", "while partition {what} was down", LOOK,
                               "Bring it up or, if it is meant to be down, mark it as intended in "
                               "swhy.conf.",
                               false},
    [ACTION_SCHEDULER_DELAY] = {"scheduler_delay", "between scheduler passes", LOOK,
                                "This includes waiting for nodes to boot or be vacated. A lower "
                                "bf_interval shortens it, at more load on the controller.",
                                true},
    [ACTION_UNEXPLAINED] = {"unexplained", "in {what} for no reason that the records show", LOOK,
                            "Look at the example. swhy snapshot, run from cron, keeps what the "
                            "database forgets.",
                            false},
};
