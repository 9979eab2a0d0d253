/* Which period a run covers, from -S, -E and --last and from what the source holds. */
#ifndef SWHY_WINDOW_H
#define SWHY_WINDOW_H

#include "audit/cli/settings.h"

struct window_request {
    int64_t start, end; /* NONE if not given */
    bool end_is_firm;   /* -E, not --last */
};

enum extent_kind {
    EXTENT_DATABASE, /* grows, and may hold years */
    EXTENT_FILES,    /* says nothing of what lies outside it */
    EXTENT_BUNDLE,   /* is known to lack what lies outside it */
};

struct extent {
    enum extent_kind kind;
    struct period period; /* {0, 0} if the source is empty */
};

/* Needs no source, so that a mistake costs no connection. */
bool window_request_read(struct window_request *request, const struct settings *settings,
                         int64_t now, GError **error);

bool window_choose(const struct window_request *request, const struct extent *extent, int64_t now,
                   struct period *window, GError **error);

/* Whether the records stop well before `end`, as in an old dump or on a stale replica. */
bool extent_stops_before(const struct extent *extent, int64_t end);

#endif
