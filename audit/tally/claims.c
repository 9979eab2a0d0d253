#include "audit/tally/claims.h"

#include "audit/tally/serving.h"

enum { FIRST_SEATS = 63 };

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
    claims_vacancies(claims)->changed = g_array_new(FALSE, FALSE, sizeof(int32_t));
}

void claims_clear(struct claims *claims)
{
    g_clear_pointer(&claims_vacancies(claims)->changed, g_array_unref);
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

void claims_dismiss(struct claims *claims, struct claimant *claimant)
{
    for (struct claim *claim = ARRAY_DATA(claims->list, struct claim); claimant->claims; claim++) {
        if (claim->claimant == claimant) {
            claim->claimant = NULL;
            claimant->claims--;
            claims->any_forfeits = true;
        }
    }
    claims_set_unmet(claims, claimant, false);
    g_array_append_val(claims->empty_seats, claimant->seat);
}

static void take_entry(struct claims *claims, struct claimant *claimant,
                       const struct waiter *waiter)
{
    const struct entry *entry = claimant->entry = standing_of(waiter)->entry;
    const struct shape *shape = claimant->shape = entry->shape;
    struct lot_filter *filter = &seat_of(claims, claimant)->filter;
    if (claimant->claims)
        claimant->forfeits = claims->any_forfeits = true;
    claims_set_unmet(claims, claimant, false);
    claimant->asks = claimant->wanted = 0;
    claimant->had_no_room = false;
    if (!entry->home)
        return;
    claimant_resize(claimant, waiter);
    claimant->needs_several = shape_quorum(shape) > 1;
    filter->kinds = 0;
    memcpy(filter->least, shape->least, sizeof shape->least);
    BITSET_FOREACH (kind, shape->domain->kinds, shape->site->kind_count)
        filter->kinds |= lot_kind_bits(shape->site, kind);
}

void claims_follow(struct claims *claims, struct claimant *claimant, const struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    struct ruling ruling = standing->verdict.ruling;
    if (claimant->entry != standing->entry)
        take_entry(claims, claimant, waiter);
    bool admitted = ruling.fits == FITS_YES && ruling.cause != CAUSE_NOT_ELIGIBLE &&
                    ruling.detail != DETAIL_POWERING_UP;
    int64_t wanted = admitted ? claimant->asks : 0;
    if (claimant->claims) {
        claims->any_new_cause |= claimant->cause != ruling.cause;
        if (claimant->got > wanted)
            claimant->forfeits = claims->any_forfeits = true;
    }
    /* A job of one node that did not fit just now can use nothing but what has come free. */
    if (wanted && !claimant->wanted && (!claimant->had_no_room || claimant->needs_several))
        bitset_put(claims->hungry, claimant->seat, true);
    claimant->had_no_room = ruling.fits == FITS_NO && !standing->verdict.facts.of_component;
    if (claimant->wanted)
        claims_set_unmet(claims, claimant, false);
    claimant->cause = ruling.cause;
    claimant->wanted = wanted;
    if (wanted)
        claims_note_want(claims, claimant);
}

static void follow_causes(struct claims *claims)
{
    ARRAY_FOREACH (struct claim, claim, claims->list) {
        uint8_t cause = claim->claimant->cause;
        if (claim->cause == cause)
            continue;
        claims_count(claims, claim, -1);
        claim->cause = cause;
        claims_count(claims, claim, 1);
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
    struct vacancies *vacancies = claims_vacancies(claims);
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
            claims_count_for_claimant(claims, &list[i], -1);
            claimant->forfeits = false;
            claims_note_want(claims, claimant);
        }
        claims_count(claims, &list[i], -1);
        list[i] = list[--claims->list->len];
    }
    claims->lots.fresh->len = 0;
    ARRAY_FOREACH (const int32_t, number, claims->stale_buckets) {
        const struct bucket *bucket = vacancies_bucket(claims_vacancies(claims), *number);
        lots_renew(&claims->lots, claims->replay->site, *number, bucket,
                   withheld[bucket->vacancy.room.kind]);
        stale[*number] = false;
    }
}

void claims_settle(struct claims *claims, const int32_t *withheld, bool afresh, int64_t time)
{
    claims->now = time;
    afresh |= claims->plan_made_at != claims->replay->supply.plan.made_at;
    claims->plan_made_at = claims->replay->supply.plan.made_at;
    find_stale(claims, afresh);
    release_stale(claims, withheld);
    if (claims->any_new_cause)
        follow_causes(claims);
    serving_run(claims);
}
