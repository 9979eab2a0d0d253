/* Waiters that are sure to have the same verdict, and so are judged once, through a stand-in. */
#ifndef SWHY_SQUAD_H
#define SWHY_SQUAD_H

#include "audit/causes/sweep.h"

struct squad {
    struct waiter *stand_in; /* NULL while it has no members; its tasks are theirs */
    GPtrArray *members;      /* struct waiter * */
};

/* After a pass, puts each waiter that can be into a squad. */
void squads_recruit(struct sweep *sweep);

/* Takes the waiter out of its squad, with the squad's standing as its own. */
void squad_leave(struct sweep *sweep, struct waiter *waiter);

/* Dissolves them all. */
void squads_disband(struct sweep *sweep);

/* Whether the verdict with which the member joined still stands. */
static inline bool squad_unchanged_for(const struct standing *member)
{
    return standing_of(member->squad->stand_in)->changes == member->changes_at_joining;
}

#endif
