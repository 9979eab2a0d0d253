/* Slurm's lists of names: "a,b", "n[1-4,7]", "n[001-010]", "r[1-2]n[1-8]", "n[1-4]-ib". */
#ifndef SWHY_HOSTLIST_H
#define SWHY_HOSTLIST_H

#include "audit/model/base.h"

/* Longer lists are refused before they are expanded. */
enum { HOSTLIST_MAX_NAMES = 1 << 20 };

/* False if the list is malformed or too long. */
bool hostlist_count(const char *list, size_t *count, GError **error);

/* `name` is valid during the call only. */
typedef void hostlist_visitor(const char *name, void *context);

/* Visits each name in order, or none if the list is malformed or too long. */
bool hostlist_visit(const char *list, hostlist_visitor *visit, void *context, GError **error);

/* The names (char *), or NULL on failure. */
GPtrArray *hostlist_expand(const char *list, GError **error);

/* Appends the names, in the order given, with runs folded into ranges. */
void hostlist_format(const char *const *names, size_t count, GString *out);

/* The controller's order of nodes, in which n9 comes before n10. */
int hostlist_compare_names(const char *a, const char *b);

#endif
