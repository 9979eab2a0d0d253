/* How assoc_table, qos_table and the statements logged in txn_table spell a policy. */
#ifndef SWHY_POLICY_COLUMNS_H
#define SWHY_POLICY_COLUMNS_H

#include "audit/model/records.h"

/* The field that a column of the owner's table holds, or NONE. */
int policy_column_field(enum owner_kind owner, const char *column);

bool policy_column_exists(enum owner_kind owner, enum policy_field field);

/* The value in the one spelling that lets a logged value equal a stored one. 0 is "not set". */
text_id policy_column_value(struct texts *texts, enum policy_field field, const char *value);

/* Slurm stores lists between commas: ",4,9," gives "4,9". */
text_id comma_list_add(struct texts *texts, const char *list);

#endif
