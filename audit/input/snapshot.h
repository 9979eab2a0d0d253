/* One snapshot: what scontrol, squeue and sdiag show at one moment, cut down to what swhy uses.
 * It is split into parts that change at different rates, so that most need not be stored again.
 * docs/snapshots.md describes the text of each. */
#ifndef SWHY_SNAPSHOT_H
#define SWHY_SNAPSHOT_H

#include "audit/input/slurm_command.h"

enum snapshot_part {
    SNAPSHOT_CLUSTER, /* settings, nodes, partitions, topology and licences, without use or state */
    SNAPSHOT_STATES,
    SNAPSHOT_RESERVATIONS,
    SNAPSHOT_QUEUE,
    SNAPSHOT_SDIAG,
    SNAPSHOT_PARTS
};

struct snapshot {
    int64_t time;
    char *cluster;
    GString *parts[SNAPSHOT_PARTS];   /* NULL where the command failed */
    GError *failures[SNAPSHOT_PARTS]; /* why */
    bool hides_jobs;                  /* PrivateData keeps other people's jobs from this user */
};

/* Runs the commands. Fails if scontrol does; the other two only leave their parts out. Call
 * snapshot_clear() in either case. */
bool snapshot_take(struct snapshot *snapshot, const struct slurm_commands *commands,
                   GError **error);
/* The same, but runs only scontrol. */
bool snapshot_take_cluster(struct snapshot *snapshot, const struct slurm_commands *commands,
                           GError **error);
void snapshot_clear(struct snapshot *snapshot);

#endif
