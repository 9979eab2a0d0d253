#include "audit/tally/claims.h"

struct claimant {
    uint64_t order;
    struct waiter *waiter;
    const struct shape *shape;
    int32_t least[RESOURCES];
};

void claims_init(struct claims *claims, const struct replay *replay)
{
    *claims = (struct claims){.replay = replay,
                              .claimants = g_array_new(FALSE, FALSE, sizeof(struct claimant)),
                              .list = g_array_new(FALSE, FALSE, sizeof(struct claim))};
}

void claims_clear(struct claims *claims)
{
    for (int r = 0; r < RESOURCES; r++)
        g_free(claims->free[r]);
    g_free(claims->nodes);
    g_free(claims->bucket);
    g_array_unref(claims->claimants);
    g_array_unref(claims->list);
}

bool claims_admit(const struct standing *standing)
{
    const struct ruling *ruling = &standing->verdict.ruling;
    return ruling->fits == FITS_YES && ruling->cause != CAUSE_NOT_ELIGIBLE &&
           ruling->detail != DETAIL_POWERING_UP && standing->entry->shape->partition;
}

static uint64_t order_of(const struct waiter *waiter, const struct standing *standing)
{
    return (uint64_t)(CAUSES - standing->verdict.ruling.cause) << 32 | waiter->number;
}

static guint position_of(const struct claims *claims, uint64_t order)
{
    guint low = 0;
    for (guint high = claims->claimants->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(claims->claimants, struct claimant, middle).order < order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void claims_add(struct claims *claims, struct waiter *waiter, const struct standing *standing)
{
    const struct shape *shape = standing->entry->shape;
    struct claimant claimant = {
        order_of(waiter, standing), waiter, shape, {shape->request.min_cpus, 0, 0}};
    if (shape->is_plain)
        memcpy(claimant.least, shape->least, sizeof claimant.least);
    g_array_insert_val(claims->claimants, position_of(claims, claimant.order), claimant);
}

void claims_remove(struct claims *claims, const struct waiter *waiter,
                   const struct standing *standing)
{
    g_array_remove_index(claims->claimants, position_of(claims, order_of(waiter, standing)));
}

static int add_lot(struct claims *claims, const int32_t free[RESOURCES], int32_t nodes,
                   int32_t bucket)
{
    if (claims->count == claims->capacity) {
        claims->capacity = MAX(64, 2 * claims->capacity);
        for (int r = 0; r < RESOURCES; r++)
            claims->free[r] = g_renew(int32_t, claims->free[r], claims->capacity);
        claims->nodes = g_renew(int32_t, claims->nodes, claims->capacity);
        claims->bucket = g_renew(int32_t, claims->bucket, claims->capacity);
    }
    for (int r = 0; r < RESOURCES; r++)
        claims->free[r][claims->count] = free[r];
    claims->nodes[claims->count] = nodes;
    claims->bucket[claims->count] = bucket;
    return claims->count++;
}

static const struct bucket *bucket_at(const struct claims *claims, int32_t index)
{
    return &g_array_index(supply_vacancies(&claims->replay->supply, PLAIN_VIEW)->buckets,
                          struct bucket, index);
}

/* Takes `amounts` from so many of the lot's nodes, which become a lot of their own. */
static void take(struct claims *claims, int lot, int32_t nodes, const int32_t amounts[RESOURCES],
                 struct claim *claim)
{
    int32_t left[RESOURCES];
    for (int r = 0; r < RESOURCES; r++) {
        int32_t amount = MIN(amounts[r], claims->free[r][lot]);
        left[r] = claims->free[r][lot] - amount;
        claim->amounts[r] += (int64_t)amount * nodes;
    }
    claims->nodes[lot] -= nodes;
    if (claims->nodes[lot]) {
        add_lot(claims, left, nodes, claims->bucket[lot]);
        return;
    }
    claims->nodes[lot] = nodes;
    for (int r = 0; r < RESOURCES; r++)
        claims->free[r][lot] = left[r];
}

/* Gives the claimant what it can have of one lot, and returns how much weight that is. */
static int64_t claim_lot(struct claims *claims, const struct claimant *claimant, int lot,
                         int64_t wanted)
{
    const struct shape *shape = claimant->shape;
    const struct site *site = claims->replay->site;
    struct room room = bucket_at(claims, claims->bucket[lot])->vacancy.room;
    if (!bitset_has(shape->domain->kinds, room.kind))
        return 0;
    struct claim claim = {claimant->waiter, room.kind, room_is_stranded(site, &room), {0}};
    for (int r = 0; r < RESOURCES; r++)
        room.free[r] = claims->free[r][lot];
    struct offer offer = shape_offer(shape, &room);
    if (!offer.cpus)
        return 0;
    if (shape->is_flexible)
        offer.cpus = (int32_t)MIN(offer.cpus, wanted);
    offer.gres = MIN(offer.gres, shape->total_gres);

    int32_t amounts[RESOURCES];
    int64_t weight = shape_weight(shape, offer);
    int64_t copies =
        claimant->waiter->tasks > 1 ? MIN(claimant->waiter->tasks, wanted / weight) : 1;
    shape_take(shape, &site->kinds[room.kind], offer, amounts);
    if (!site->cluster->memory_is_consumed)
        amounts[RESOURCE_MEM] = 0;
    for (int r = 0; r < RESOURCES && copies > 1; r++)
        if (amounts[r])
            copies = CLAMP(room.free[r] / amounts[r], 1, copies);
    for (int r = 0; r < RESOURCES; r++)
        amounts[r] *= (int32_t)copies;
    int32_t nodes =
        claims->nodes[lot] > 1 ? (int32_t)MIN(claims->nodes[lot], wanted / (weight * copies)) : 1;
    take(claims, lot, nodes, amounts, &claim);
    g_array_append_val(claims->list, claim);
    return weight * copies * nodes;
}

static int next_suitable(const struct claims *claims, int from, int end,
                         const int32_t least[RESOURCES])
{
    while (from < end && !((claims->free[RESOURCE_CPU][from] >= least[RESOURCE_CPU]) &
                           (claims->free[RESOURCE_MEM][from] >= least[RESOURCE_MEM]) &
                           (claims->free[RESOURCE_GPU][from] >= least[RESOURCE_GPU])))
        from++;
    return from;
}

static void serve(struct claims *claims, const struct claimant *claimant)
{
    int64_t wanted = (int64_t)claimant->waiter->tasks * shape_quorum(claimant->shape);
    int end = claims->count;
    for (int lot = 0;
         wanted > 0 && (lot = next_suitable(claims, lot, end, claimant->least)) < end;) {
        int32_t nodes = claims->nodes[lot];
        wanted -= claim_lot(claims, claimant, lot, wanted);
        /* A lot that was split keeps the nodes that gave nothing, which may give the remainder. */
        lot += claims->nodes[lot] == nodes;
    }
}

void claims_settle(struct claims *claims, const int32_t *withheld)
{
    const GArray *buckets = supply_vacancies(&claims->replay->supply, PLAIN_VIEW)->buckets;
    claims->count = 0;
    claims->list->len = 0;
    for (guint b = 0; b < buckets->len && claims->claimants->len; b++) {
        const struct bucket *bucket = bucket_at(claims, (int32_t)b);
        const struct room *room = &bucket->vacancy.room;
        if (bucket->vacancy.idle && room->free[RESOURCE_CPU] > withheld[room->kind]) {
            int lot = add_lot(claims, room->free, bucket->nodes, (int32_t)b);
            claims->free[RESOURCE_CPU][lot] -= withheld[room->kind];
        }
    }
    ARRAY_FOREACH (const struct claimant, claimant, claims->claimants)
        serve(claims, claimant);
}
