/* Nodes that an answer names. */
#ifndef SWHY_NODE_SET_H
#define SWHY_NODE_SET_H

#include "audit/infer/history.h"

struct node_set {
    int count;
    const char *names; /* a hostlist, in history.words; NULL while there are none */
};

/* `nodes` holds int, and is put in order. */
struct node_set node_set_of(const struct history *history, GArray *nodes);

#endif
