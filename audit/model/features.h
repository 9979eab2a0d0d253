/* --constraint expressions: "a&b", "a|b", "(a|b)&c", "[rack1|rack2]", "[a*2&b*1]", "gpu*2", "!a".
 */
#ifndef SWHY_FEATURES_H
#define SWHY_FEATURES_H

#include "audit/model/base.h"

/* Some of a job's nodes must satisfy `expression`, which has no brackets or counts. */
struct feature_quota {
    char *expression;
    int nodes;
};

struct feature_request {
    char *every_node; /* what each node must satisfy; "" for anything */
    char **all_alike; /* "[a|b]": all nodes satisfy the same one of these; else NULL */
    struct feature_quota *quotas;
    int quota_count;
};

/* False if `constraint` is malformed; `request` then asks for nothing. */
bool feature_request_parse(struct feature_request *request, const char *constraint);
void feature_request_clear(struct feature_request *request);

/* Whether a node with these features (a list that may be NULL) satisfies a plain expression. */
bool features_satisfy(const char *const *features, const char *expression);

#endif
