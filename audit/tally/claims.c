#include "audit/tally/claims.h"

enum { FIRST_SEATS = 63 };

static struct vacancies *plain_vacancies(const struct claims *claims)
{
    return &g_array_index(claims->replay->supply.views, struct supply_view, PLAIN_VIEW).vacancies;
}

void claims_init(struct claims *claims, struct replay *replay)
{
    *claims = (struct claims){.replay = replay,
                              .list = g_array_new(FALSE, FALSE, sizeof(struct claim)),
                              .seats = ARRAY_NEW(struct seat),
                              .empty_seats = ARRAY_NEW(int32_t),
                              .seat_capacity = FIRST_SEATS,
                              .stale = ARRAY_NEW(bool),
                              .stale_buckets = g_array_new(FALSE, FALSE, sizeof(int32_t)),
                              .plan_made_at = NONE};
    lots_init(&claims->lots);
    for (int cause = 0; cause < CAUSES; cause++)
        claims->unmet[cause] = bitset_new(FIRST_SEATS);
    plain_vacancies(claims)->changed = g_array_new(FALSE, FALSE, sizeof(int32_t));
}

void claims_clear(struct claims *claims)
{
    g_clear_pointer(&plain_vacancies(claims)->changed, g_array_unref);
    for (int cause = 0; cause < CAUSES; cause++)
        g_free(claims->unmet[cause]);
    lots_clear(&claims->lots);
    GArray *arrays[] = {claims->list, claims->seats, claims->empty_seats, claims->stale,
                        claims->stale_buckets};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}

static struct seat *seat_of(const struct claims *claims, const struct claimant *claimant)
{
    return &g_array_index(claims->seats, struct seat, claimant->seat);
}

void claims_enrol(struct claims *claims, struct claimant *claimant)
{
    *claimant = (struct claimant){.seat = (int32_t)claims->seats->len};
    if (claims->empty_seats->len)
        claimant->seat = g_array_index(claims->empty_seats, int32_t, --claims->empty_seats->len);
    else
        g_array_set_size(claims->seats, claims->seats->len + 1);
    seat_of(claims, claimant)->claimant = claimant;
    if (claimant->seat < claims->seat_capacity)
        return;
    for (int cause = 0; cause < CAUSES; cause++) {
        g_autofree uint64_t *old = claims->unmet[cause];
        claims->unmet[cause] = memcpy(bitset_new(2 * claims->seat_capacity + 1), old,
                                      (size_t)bitset_words(claims->seat_capacity) * sizeof *old);
    }
    claims->seat_capacity = 2 * claims->seat_capacity + 1;
}

static void note_want(struct claims *claims, const struct claimant *claimant)
{
    bitset_put(claims->unmet[claimant->cause], claimant->seat,
               claimant->shape && claimant->got < claimant->wanted);
}

void claims_dismiss(struct claims *claims, struct claimant *claimant)
{
    for (struct claim *claim = ARRAY_DATA(claims->list, struct claim); claimant->claims; claim++) {
        if (claim->claimant == claimant) {
            claim->claimant = NULL;
            claimant->claims--;
            claims->any_forfeits = true;
        }
    }
    bitset_put(claims->unmet[claimant->cause], claimant->seat, false);
    g_array_append_val(claims->empty_seats, claimant->seat);
}

void claims_follow(struct claims *claims, struct claimant *claimant, const struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    const struct ruling *ruling = &standing->verdict.ruling;
    bool admitted = ruling->fits == FITS_YES && ruling->cause != CAUSE_NOT_ELIGIBLE &&
                    ruling->detail != DETAIL_POWERING_UP && standing->entry->home;
    const struct shape *shape = admitted ? standing->entry->shape : NULL;
    bitset_put(claims->unmet[claimant->cause], claimant->seat, false);
    claimant->cause = ruling->cause;
    claimant->wanted = shape ? (int64_t)waiter->tasks * shape_quorum(shape) : 0;
    if (claimant->claims && (shape != claimant->shape || claimant->got > claimant->wanted))
        claimant->forfeits = claims->any_forfeits = true;
    if (shape && shape != claimant->shape) {
        memcpy(seat_of(claims, claimant)->least, shape->least, sizeof shape->least);
        claimant->hungry = true;
    }
    claimant->shape = shape;
    note_want(claims, claimant);
}

static void make_stale(struct claims *claims, int32_t bucket)
{
    bool *stale = &g_array_index(claims->stale, bool, bucket);
    if (!*stale)
        g_array_index(claims->stale_buckets, int32_t, claims->stale_buckets->len++) = bucket;
    *stale = true;
}

static void find_stale(struct claims *claims, bool afresh)
{
    struct vacancies *vacancies = plain_vacancies(claims);
    guint count = vacancies->buckets.list->len;
    if (claims->stale->len < count) {
        g_array_set_size(claims->stale, count);
        g_array_set_size(claims->stale_buckets, count);
    }
    claims->stale_buckets->len = 0;
    for (guint bucket = 0; bucket < count && afresh; bucket++)
        make_stale(claims, (int32_t)bucket);
    ARRAY_FOREACH (const int32_t, bucket, vacancies->changed)
        make_stale(claims, *bucket);
    vacancies->changed->len = 0;
    if (!claims->any_forfeits)
        return;
    ARRAY_FOREACH (const struct claim, claim, claims->list)
        if (!claim->claimant || claim->claimant->forfeits)
            make_stale(claims, claim->bucket);
    claims->any_forfeits = false;
}

static void release_stale(struct claims *claims, const int32_t *withheld)
{
    struct claim *list = ARRAY_DATA(claims->list, struct claim);
    bool *stale = ARRAY_DATA(claims->stale, bool);
    for (guint i = claims->list->len; i-- > 0;) {
        struct claimant *claimant = list[i].claimant;
        if (!stale[list[i].bucket])
            continue;
        if (claimant) {
            /* One that still wanted more has seen every other lot already. */
            claimant->hungry |= claimant->got >= claimant->wanted;
            claimant->got -= list[i].weight;
            claimant->claims--;
            claimant->forfeits = false;
            note_want(claims, claimant);
        }
        list[i] = list[--claims->list->len];
    }
    claims->lots.fresh->len = 0;
    ARRAY_FOREACH (const int32_t, number, claims->stale_buckets) {
        const struct bucket *bucket = vacancies_bucket(plain_vacancies(claims), *number);
        lots_renew(&claims->lots, *number, bucket, withheld[bucket->vacancy.room.kind]);
        stale[*number] = false;
    }
}

/* Gives the claimant what it can have of one lot. Returns whether the lot may yield more. */
static bool claim_lot(struct claims *claims, struct claimant *claimant, int32_t lot)
{
    const struct shape *shape = claimant->shape;
    const struct site *site = claims->replay->site;
    struct lots *lots = &claims->lots;
    struct room room = vacancies_bucket(plain_vacancies(claims), lots->bucket[lot])->vacancy.room;
    if (!bitset_has(shape->domain->kinds, room.kind))
        return false;
    struct claim claim = {claimant, lots->bucket[lot], room.kind, room_is_stranded(site, &room), 0,
                          {0}};
    for (int r = 0; r < RESOURCES; r++)
        room.free[r] = lots->free[r][lot];
    struct offer offer = shape_offer(shape, &room);
    int64_t wanted = claimant->wanted - claimant->got;
    if (!offer.cpus)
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
    claimant->got += claim.weight;
    claimant->claims++;
    g_array_append_val(claims->list, claim);
    return split && claimant->got < claimant->wanted;
}

static void serve_from_all(struct claims *claims, const struct seat *seat)
{
    struct claimant *claimant = seat->claimant;
    for (int32_t lot = 0;
         claimant->got < claimant->wanted &&
         (lot = lots_next_with(&claims->lots, lot, seat->least)) < claims->lots.count;)
        lot += !claim_lot(claims, claimant, lot);
    claimant->hungry = false;
}

static void serve_from_fresh(struct claims *claims, const struct seat *seat)
{
    GArray *fresh = claims->lots.fresh;
    for (guint i = 0, count = fresh->len;
         i < count && seat->claimant->got < seat->claimant->wanted;) {
        int32_t lot = g_array_index(fresh, int32_t, i);
        i += !(lot_has(&claims->lots, lot, seat->least) && claim_lot(claims, seat->claimant, lot));
    }
}

/* The most that any of the listed lots has of each resource. Drops those that are spent. */
static void survey_fresh(struct lots *lots, int32_t most[RESOURCES])
{
    int32_t *fresh = ARRAY_DATA(lots->fresh, int32_t);
    memset(most, 0, RESOURCES * sizeof *most);
    for (guint i = lots->fresh->len; i-- > 0;) {
        for (int r = 0; r < RESOURCES; r++)
            most[r] = MAX(most[r], lots->free[r][fresh[i]]);
        if (!lots->free[RESOURCE_CPU][fresh[i]])
            fresh[i] = fresh[--lots->fresh->len];
    }
}

void claims_settle(struct claims *claims, const int32_t *withheld, bool afresh)
{
    int32_t most[RESOURCES];
    afresh |= claims->plan_made_at != claims->replay->supply.plan.made_at;
    claims->plan_made_at = claims->replay->supply.plan.made_at;
    find_stale(claims, afresh);
    release_stale(claims, withheld);
    survey_fresh(&claims->lots, most);
    /* With many lots to look at, the vector search through all of them is quicker. */
    bool few = claims->lots.fresh->len * 16 < (guint)claims->lots.count;
    for (int cause = CAUSES; cause-- > 0;) {
        BITSET_FOREACH (number, claims->unmet[cause], (int)claims->seats->len) {
            const struct seat *seat = &g_array_index(claims->seats, struct seat, number);
            bool hungry = seat->claimant->hungry;
            if (!hungry && !((seat->least[RESOURCE_CPU] <= most[RESOURCE_CPU]) &
                             (seat->least[RESOURCE_MEM] <= most[RESOURCE_MEM]) &
                             (seat->least[RESOURCE_GPU] <= most[RESOURCE_GPU])))
                continue;
            guint before = claims->list->len;
            (hungry || !few ? serve_from_all : serve_from_fresh)(claims, seat);
            note_want(claims, seat->claimant);
            if (claims->list->len > before && (few || claims->lots.fresh->len < 16))
                survey_fresh(&claims->lots, most);
        }
    }
}
