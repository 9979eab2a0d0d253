/* What advance reservations take from a waiting entry. */
#ifndef SWHY_RESERVED_H
#define SWHY_RESERVED_H

#include "audit/replay/guest.h"
#include "audit/replay/replay.h"

struct guest reserved_guest(const struct replay *replay, const struct entry *entry);

/* Puts entry.unreserved into a pool if reservations take any of its nodes now. Returns when that
 * may change. */
int64_t reserved_bind(struct replay *replay, struct entry *entry);

/* How many of a licence lie in reservations that it would meet and may not use. */
int64_t reserved_licenses(const struct replay *replay, const struct entry *entry, int gauge);

/* Whether the reservation would stop the entry from starting now on that reservation's nodes. */
bool reserved_against(const struct replay *replay, const struct entry *entry, int reservation);

/* The open reservation that it asked for, or NONE. */
int reserved_for(const struct replay *replay, const struct entry *entry);

#endif
