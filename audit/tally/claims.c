#include "audit/tally/claims.h"

enum { FIRST_SEATS = 63 };

/* With more to look at, the vector search through all lots is quicker. */
enum { FEW_LOTS = 24 };

static struct vacancies *plain_vacancies(const struct claims *claims)
{
    return &g_array_index(claims->replay->supply.views, struct supply_view, PLAIN_VIEW).vacancies;
}

void claims_init(struct claims *claims, struct replay *replay)
{
    *claims = (struct claims){
        .replay = replay,
        .list = g_array_new(FALSE, FALSE, sizeof(struct claim)),
        .by_source = g_malloc0_n((gsize)replay->site->kind_count, sizeof *claims->by_source),
        .by_cause = g_malloc0_n(replay->history->groups->len, sizeof *claims->by_cause),
        .seats = ARRAY_NEW(struct seat),
        .empty_seats = ARRAY_NEW(int32_t),
        .seat_capacity = FIRST_SEATS,
        .stale = ARRAY_NEW(bool),
        .stale_buckets = g_array_new(FALSE, FALSE, sizeof(int32_t)),
        .plan_made_at = NONE};
    lots_init(&claims->lots);
    for (int cause = 0; cause < CAUSES; cause++)
        claims->unmet[cause] = bitset_new(FIRST_SEATS);
    claims->hungry = bitset_new(FIRST_SEATS);
    plain_vacancies(claims)->changed = g_array_new(FALSE, FALSE, sizeof(int32_t));
}

void claims_clear(struct claims *claims)
{
    g_clear_pointer(&plain_vacancies(claims)->changed, g_array_unref);
    for (int cause = 0; cause < CAUSES; cause++)
        g_free(claims->unmet[cause]);
    g_free(claims->hungry);
    g_free(claims->by_source);
    g_free(claims->by_cause);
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
    for (int cause = 0; cause <= CAUSES; cause++) {
        uint64_t **set = cause < CAUSES ? &claims->unmet[cause] : &claims->hungry;
        g_autofree uint64_t *old = *set;
        *set = memcpy(bitset_new(2 * claims->seat_capacity + 1), old,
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

static void set_filter(struct seat *seat, const struct shape *shape)
{
    if (seat->shape == shape)
        return;
    seat->shape = shape;
    seat->filter.kinds = 0;
    memcpy(seat->filter.least, shape->least, sizeof shape->least);
    BITSET_FOREACH (kind, shape->domain->kinds, shape->site->kind_count)
        seat->filter.kinds |= lot_kind_bit(kind);
}

void claims_follow(struct claims *claims, struct claimant *claimant, const struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    const struct ruling *ruling = &standing->verdict.ruling;
    bool admitted = ruling->fits == FITS_YES && ruling->cause != CAUSE_NOT_ELIGIBLE &&
                    ruling->detail != DETAIL_POWERING_UP && standing->entry->home;
    const struct shape *shape = admitted ? standing->entry->shape : NULL;
    bitset_put(claims->unmet[claimant->cause], claimant->seat, false);
    claims->any_new_cause |= claimant->claims && claimant->cause != ruling->cause;
    claimant->cause = seat_of(claims, claimant)->cause = ruling->cause;
    claimant->wanted = shape ? (int64_t)waiter->tasks * shape_quorum(shape) : 0;
    if (claimant->claims && (shape != claimant->shape || claimant->got > claimant->wanted))
        claimant->forfeits = claims->any_forfeits = true;
    if (shape && shape != claimant->shape) {
        set_filter(seat_of(claims, claimant), shape);
        /* A job of one node that did not fit just now can use nothing but what has come free. */
        if (claimant->no_room_for != shape || shape_quorum(shape) > 1)
            bitset_put(claims->hungry, claimant->seat, true);
    }
    claimant->no_room_for = ruling->fits == FITS_NO && !standing->verdict.facts.of_component
                                ? standing->entry->shape
                                : NULL;
    claimant->shape = shape;
    note_want(claims, claimant);
}

static void count_claim(struct claims *claims, const struct claim *claim, int sign)
{
    int64_t *source = claims->by_source[claim->kind][claim->stranded];
    int64_t *cause = claims->by_cause[claims->replay->site->kinds[claim->kind].group][claim->cause];
    for (int r = 0; r < RESOURCES; r++) {
        source[r] += sign * claim->amounts[r];
        cause[r] += sign * claim->amounts[r];
    }
}

/* `sign` is 1 as the claim is made and -1 as it is given up. */
static void count_for_claimant(struct claims *claims, const struct claim *claim, int sign)
{
    struct claimant *claimant = claim->claimant;
    claimant_earn(claimant, claims->now);
    for (int r = 0; r < RESOURCES; r++)
        claimant->holds[r] += sign * claim->amounts[r];
    claimant->got += sign * claim->weight;
    claimant->claims += sign;
}

static void follow_causes(struct claims *claims)
{
    ARRAY_FOREACH (struct claim, claim, claims->list) {
        uint8_t cause = g_array_index(claims->seats, struct seat, claim->seat).cause;
        if (claim->cause == cause)
            continue;
        count_claim(claims, claim, -1);
        claim->cause = cause;
        count_claim(claims, claim, 1);
    }
    claims->any_new_cause = false;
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
            if (claimant->got >= claimant->wanted)
                bitset_put(claims->hungry, claimant->seat, true);
            count_for_claimant(claims, &list[i], -1);
            claimant->forfeits = false;
            note_want(claims, claimant);
        }
        count_claim(claims, &list[i], -1);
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
    struct claim claim = {claimant,
                          lots->bucket[lot],
                          room.kind,
                          claimant->seat,
                          claimant->cause,
                          room_is_stranded(site, &room),
                          0,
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
    count_for_claimant(claims, &claim, 1);
    count_claim(claims, &claim, 1);
    g_array_append_val(claims->list, claim);
    return split && claimant->got < claimant->wanted;
}

static bool is_within(const struct lot_filter *filter, const struct lot_filter *most)
{
    return (filter->least[RESOURCE_CPU] <= most->least[RESOURCE_CPU]) &
           (filter->least[RESOURCE_MEM] <= most->least[RESOURCE_MEM]) &
           (filter->least[RESOURCE_GPU] <= most->least[RESOURCE_GPU]) &
           ((filter->kinds & most->kinds) != 0);
}

/* Lots only shrink while they are being claimed, so what one job could not find, a larger cannot.
 */
static bool is_barren(const struct claims *claims, const struct lot_filter *filter)
{
    bool barren = false;
    for (int i = 0; i < MIN(claims->barren_count, BARREN_KEPT); i++)
        barren |=
            is_within(&claims->barren[i], filter) & !(filter->kinds & ~claims->barren[i].kinds);
    return barren;
}

static void serve_from_all(struct claims *claims, const struct seat *seat)
{
    struct claimant *claimant = seat->claimant;
    if (is_barren(claims, &seat->filter))
        return;
    int32_t lot = lots_next_with(&claims->lots, 0, seat->filter);
    if (lot == claims->lots.count)
        claims->barren[claims->barren_count++ % BARREN_KEPT] = seat->filter;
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
        most.kinds |= lots->kind_bit[fresh[i]];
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
        note_want(claims, seat->claimant);
        if (few_fresh)
            *most = survey_fresh(&claims->lots);
    }
}

void claims_settle(struct claims *claims, const int32_t *withheld, bool afresh, int64_t time)
{
    claims->now = time;
    int words = bitset_words(claims->seat_capacity);
    afresh |= claims->plan_made_at != claims->replay->supply.plan.made_at;
    claims->plan_made_at = claims->replay->supply.plan.made_at;
    find_stale(claims, afresh);
    release_stale(claims, withheld);
    if (claims->any_new_cause)
        follow_causes(claims);
    claims->barren_count = 0;
    struct lot_filter most = survey_fresh(&claims->lots);
    for (int cause = CAUSES; cause-- > 0;)
        for (int word = 0; word < words; word++)
            if (claims->unmet[cause][word])
                serve(claims, 64 * word, claims->unmet[cause][word], claims->hungry[word], &most);
    memset(claims->hungry, 0, (size_t)words * sizeof *claims->hungry);
}
