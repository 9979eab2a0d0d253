#include "audit/tally/serving.h"

/* With more to look at, the vector search through all lots is quicker. */
enum { FEW_LOTS = 24 };

/* Gives the claimant what it can have of one lot. Returns whether the lot may yield more. */
static bool claim_lot(struct claims *claims, struct claimant *claimant, int32_t lot)
{
    const struct shape *shape = claimant->shape;
    const struct site *site = claims->replay->site;
    struct lots *lots = &claims->lots;
    struct room room = vacancies_bucket(claims_vacancies(claims), lots->bucket[lot])->vacancy.room;
    if (!bitset_has(shape->domain->kinds, room.kind))
        return false;
    struct claim claim = {
        claimant, lots->bucket[lot], room.kind, claimant->cause, room_is_stranded(site, &room), 0,
        {0}};
    for (int r = 0; r < RESOURCES; r++)
        room.free[r] = lots->free[r][lot];
    struct offer offer = shape_offer(shape, &room);
    int64_t wanted = claimant->wanted - claimant->got;
    if (offer.cpus <= 0)
        return false;
    if (shape->is_flexible)
        offer.cpus = (int32_t)MIN(offer.cpus, wanted);
    offer.gres = MIN(offer.gres, shape->total_gres);

    int32_t amounts[RESOURCES];
    int64_t weight = shape_weight(shape, offer);
    int64_t copies = claimant->wanted > shape_quorum(shape)
                         ? MIN(claimant->wanted / shape_quorum(shape), wanted / weight)
                         : 1;
    shape_take(shape, &site->kinds[room.kind], offer, amounts);
    if (!site->cluster->memory_is_consumed)
        amounts[RESOURCE_MEM] = 0;
    for (int r = 0; r < RESOURCES && copies > 1; r++)
        if (amounts[r])
            copies = CLAMP(room.free[r] / amounts[r], 1, copies);
    int32_t nodes =
        lots->nodes[lot] > 1 ? (int32_t)MIN(lots->nodes[lot], wanted / (weight * copies)) : 1;
    for (int r = 0; r < RESOURCES; r++) {
        amounts[r] = (int32_t)MIN(amounts[r] * copies, room.free[r]);
        claim.amounts[r] = (int64_t)amounts[r] * nodes;
    }
    bool split = nodes < lots->nodes[lot];
    lots_take(lots, lot, nodes, amounts);
    claim.weight = weight * copies * nodes;
    claims_count_for_claimant(claims, &claim, 1);
    claims_count(claims, &claim, 1);
    g_array_append_val(claims->list, claim);
    return split && claimant->got < claimant->wanted;
}

static bool is_within(const struct lot_filter *filter, const struct lot_filter *most)
{
    return (filter->least[RESOURCE_CPU] <= most->least[RESOURCE_CPU]) &
           (filter->least[RESOURCE_MEM] <= most->least[RESOURCE_MEM]) &
           (filter->least[RESOURCE_GPU] <= most->least[RESOURCE_GPU]) &
           ((filter->kinds & most->kinds & LOT_GROUP_BITS) != 0) &
           ((filter->kinds & most->kinds & LOT_KIND_BITS) != 0);
}

/* Lots only shrink while they are being claimed, so what one job could not find, a larger cannot.
 */
static bool is_barren(const struct claims *claims, const struct lot_filter *filter)
{
    int32_t barren = 0;
    for (int i = 0; i < BARREN_KEPT; i++)
        barren |= (claims->barren_least[RESOURCE_CPU][i] <= filter->least[RESOURCE_CPU]) &
                  (claims->barren_least[RESOURCE_MEM][i] <= filter->least[RESOURCE_MEM]) &
                  (claims->barren_least[RESOURCE_GPU][i] <= filter->least[RESOURCE_GPU]) &
                  ((filter->kinds & ~claims->barren_kinds[i]) == 0);
    return barren;
}

static void note_barren(struct claims *claims, const struct lot_filter *filter)
{
    int place = claims->barren_count++ % BARREN_KEPT;
    for (int r = 0; r < RESOURCES; r++)
        claims->barren_least[r][place] = filter->least[r];
    claims->barren_kinds[place] = filter->kinds;
}

static void serve_from_all(struct claims *claims, const struct seat *seat)
{
    struct claimant *claimant = seat->claimant;
    if (is_barren(claims, &seat->filter))
        return;
    int32_t lot = lots_next_with(&claims->lots, 0, seat->filter);
    if (lot == claims->lots.count)
        note_barren(claims, &seat->filter);
    while (lot < claims->lots.count) {
        lot += !claim_lot(claims, claimant, lot);
        lot = claimant->got < claimant->wanted ? lots_next_with(&claims->lots, lot, seat->filter)
                                               : claims->lots.count;
    }
}

static void serve_from_fresh(struct claims *claims, const struct seat *seat)
{
    GArray *fresh = claims->lots.fresh;
    for (guint i = 0, count = fresh->len;
         i < count && seat->claimant->got < seat->claimant->wanted;) {
        int32_t lot = g_array_index(fresh, int32_t, i);
        i += !(lot_passes(&claims->lots, lot, seat->filter) &&
               claim_lot(claims, seat->claimant, lot));
    }
}

/* The most that any fresh lot has of each resource, and their kinds. Drops those that are spent. */
static struct lot_filter survey_fresh(struct lots *lots)
{
    int32_t *fresh = ARRAY_DATA(lots->fresh, int32_t);
    struct lot_filter most = {{0}, 0};
    for (guint i = lots->fresh->len; i-- > 0;) {
        if (!lots->free[RESOURCE_CPU][fresh[i]]) {
            fresh[i] = fresh[--lots->fresh->len];
            continue;
        }
        for (int r = 0; r < RESOURCES; r++)
            most.least[r] = MAX(most.least[r], lots->free[r][fresh[i]]);
        most.kinds |= lots->kind_bits[fresh[i]];
    }
    return most;
}

/* `waiting` has a bit for each seat from `first` on. */
static void serve(struct claims *claims, int first, uint64_t waiting, uint64_t hungry,
                  struct lot_filter *most)
{
    for (; waiting && (most->kinds || waiting & hungry); waiting &= waiting - 1) {
        int bit = __builtin_ctzll(waiting);
        const struct seat *seat = &g_array_index(claims->seats, struct seat, first + bit);
        if (!(hungry >> bit & 1) && !is_within(&seat->filter, most))
            continue;
        guint before = claims->list->len;
        bool few_fresh = claims->lots.fresh->len < FEW_LOTS;
        (hungry >> bit & 1 || !few_fresh ? serve_from_all : serve_from_fresh)(claims, seat);
        if (claims->list->len == before)
            continue;
        claims_note_want(claims, seat->claimant);
        if (few_fresh)
            *most = survey_fresh(&claims->lots);
    }
}

void serving_run(struct claims *claims)
{
    int words = bitset_words((int)claims->seats->len - 1);
    claims->barren_count = 0;
    memset(claims->barren_kinds, 0, sizeof claims->barren_kinds);
    struct lot_filter most = survey_fresh(&claims->lots);
    for (int cause = CAUSES; cause-- > 0;) {
        const uint64_t *unmet = claims->unmet[cause];
        for (int word = claims->unmet_count[cause] ? 0 : words; word < words; word++) {
            /* Without fresh lots, only the hungry have anything to look at. */
            uint64_t waiting = unmet[word] & (most.kinds ? UINT64_MAX : claims->hungry[word]);
            if (waiting)
                serve(claims, 64 * word, waiting, claims->hungry[word], &most);
        }
    }
    memset(claims->hungry, 0, (size_t)words * sizeof *claims->hungry);
}
