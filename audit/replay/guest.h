/* What advance reservations take from one waiting job at one moment. */
#ifndef SWHY_GUEST_H
#define SWHY_GUEST_H

#include "audit/infer/reservations.h"
#include "audit/replay/forecast.h"

struct guest {
    const struct job_record *job;
    const struct shape *shape;
    uint64_t *const *reservation_kinds;
    int64_t now;
};

/* For each reservation, the kinds of its nodes; NULL where those are unknown. */
uint64_t **guest_reservation_kinds(const struct history *history, const struct site *site);

/* Whether the reservation would stop the job from starting now on that reservation's nodes. */
bool guest_is_shut_out(const struct guest *guest, int reservation);

/* The open reservation that it asked for, or NONE. */
int guest_own_reservation(const struct guest *guest);

/* How many of a licence lie in reservations that it would meet and may not use. */
int64_t guest_lost_licenses(const struct guest *guest, int gauge);

/* Takes the nodes that it may not use out of `kinds`. Returns, for each kind, the CPUs of a node
 * that lie in reservations of cores, or NULL if there are none. The caller frees that. */
int32_t *guest_narrow(const struct guest *guest, uint64_t *kinds);

/* Replaces `barriers` (struct barrier) with those that a start up to `latest` could meet. */
void guest_barriers(const struct guest *guest, int64_t latest, GArray *barriers);

/* When any of these answers may change. */
int64_t guest_next_change(const struct guest *guest);

#endif
