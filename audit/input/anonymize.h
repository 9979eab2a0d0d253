/* Takes the names of people, groups and their work out of what was read. */
#ifndef SWHY_ANONYMIZE_H
#define SWHY_ANONYMIZE_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Renames users, accounts, jobs and reservations to user1, account1, job1 and reservation1, the
 * same name always the same way, and drops free text: reasons given for nodes, notes and paths. Ids
 * stay, and so does every verdict. `clusters` (struct cluster *) may be NULL. The caller frees
 * the result, which is for anonymize_label(). */
GHashTable *records_anonymize(struct records *records, GPtrArray *clusters);

/* What became of the name of a partition, QOS or feature: each user's or account's name among its
 * words is now the alias, so smith_gpu is account3_gpu. The caller frees it. */
char *anonymize_label(GHashTable *owners, const char *label);

/* Slurm calls a reservation that was given no name after its first user: ann_3. Such names become
 * reservation_3, unless the user is one of `kept`, which may be NULL. */
void records_hide_reservation_users(struct records *records, const char *const *kept);

#endif
