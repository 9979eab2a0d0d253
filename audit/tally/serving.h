/* Makes new claims: hands the lots to the claimants that want more. Private to the claims, with the
 * bookkeeping that making a claim and giving it up have in common. */
#ifndef SWHY_SERVING_H
#define SWHY_SERVING_H

#include "audit/tally/claims.h"

/* Serves the causes nearest to starting first. The lots must be up to date. */
void serving_run(struct claims *claims);

static inline struct vacancies *claims_vacancies(const struct claims *claims)
{
    return &g_array_index(claims->replay->supply.views, struct supply_view, PLAIN_VIEW).vacancies;
}

static inline void claims_set_unmet(struct claims *claims, const struct claimant *claimant,
                                    bool unmet)
{
    uint64_t *set = claims->unmet[claimant->cause];
    claims->unmet_count[claimant->cause] += unmet - bitset_has(set, claimant->seat);
    bitset_put(set, claimant->seat, unmet);
}

static inline void claims_note_want(struct claims *claims, const struct claimant *claimant)
{
    claims_set_unmet(claims, claimant, claimant->got < claimant->wanted);
}

static inline void claims_count(struct claims *claims, const struct claim *claim, int sign)
{
    int64_t *source = claims->by_source[claim->kind][claim->stranded];
    int group = claims->replay->site->kinds[claim->kind].group;
    bitset_put(claims->replay->supply.changed_kinds, claim->kind, true);
    for (int r = 0; r < RESOURCES; r++) {
        source[r] += sign * claim->amounts[r];
        claims->by_cause[group][r][claim->cause] += sign * claim->amounts[r];
    }
}

/* `sign` is 1 as the claim is made and -1 as it is given up. */
static inline void claims_count_for_claimant(struct claims *claims, const struct claim *claim,
                                             int sign)
{
    struct claimant *claimant = claim->claimant;
    claimant_earn(claimant, claims->now);
    for (int r = 0; r < RESOURCES; r++)
        claimant->holds[r] += sign * claim->amounts[r];
    claimant->got += sign * claim->weight;
    claimant->claims += sign;
    claimant->is_earning = true;
}

#endif
