/* Output of `scontrol show` node, partition, config, topology, reservation and licenses, in the
 * long, one-line or JSON form. A text is known by its content, and may hold several listings. */
#ifndef SWHY_SCONTROL_H
#define SWHY_SCONTROL_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

struct scontrol;

struct scontrol *scontrol_create(void);
/* Accepts NULL. */
void scontrol_destroy(struct scontrol *scontrol);

/* A file may be compressed with gzip, and "-" is standard input. Where two texts describe the same
 * thing, the later one holds. Times are local. */
bool scontrol_read_file(struct scontrol *scontrol, const char *path, GError **error);
/* `name` is for errors and for the cluster's source. `text` may be empty. */
bool scontrol_read_text(struct scontrol *scontrol, const char *name, const char *text,
                        GError **error);

/* The cluster that all that was read describes, over what `slurm_conf` says if that is not NULL.
 * Its `gaps` tell what is missing. `release` is as for slurm_conf_read(). NULL on failure. */
struct cluster *scontrol_cluster(const struct scontrol *scontrol, const char *slurm_conf,
                                 const char *release, GError **error);

/* Adds the reservations and remote licences that `records` lacks. Read associations first: they
 * say who may use a reservation. */
void scontrol_complete_records(const struct scontrol *scontrol, struct records *records);

#endif
