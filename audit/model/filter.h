/* Whose waiting is shown. Filters never change what is replayed. */
#ifndef SWHY_FILTER_H
#define SWHY_FILTER_H

/* Each list ends in NULL; a NULL list lets everything through. A job must match every list.
 * Accounts and QOS are in lower case, as Slurm stores them. */
struct filter {
    const char *const *users, *const *accounts, *const *partitions, *const *qos;
};

#endif
