#include "audit/replay/pool_news.h"

#include "audit/replay/packing.h"
#include "audit/replay/vector.h"

/* The bit, if there is less than is needed. Neither is negative. */
static inline int32_t sign(int32_t have, int32_t need, int bit)
{
    return (int32_t)((uint32_t)(have - need) >> (31 - bit)) & 1 << bit;
}

/* Compares every threshold that a verdict can rest on with what it was. Returns whether any lane
 * has news. */
VECTORISED static int32_t find_news(int32_t *const columns[COLUMNS], int lanes,
                                    const int32_t totals[3][RESOURCES], int32_t *restrict seen,
                                    int32_t *restrict seen_first, int32_t *restrict news)
{
    int32_t any = 0;
    for (int i = 0; i < vector_padded(lanes); i++) {
        int32_t quorum = columns[COLUMN_QUORUM][i];
        int32_t sure = columns[COLUMN_COUNT + TRUST_SURE][i];
        int32_t down = columns[COLUMN_COUNT + TRUST_OUT][i];
        int32_t out = down + columns[COLUMN_COUNT + TRUST_DRAINING][i];
        int32_t fit = sure + columns[COLUMN_COUNT + TRUST_UNSURE][i];
        int32_t hoped = sure + columns[COLUMN_COUNT + TRUST_HOPED][i];
        int32_t signs = sign(fit, quorum, 0) | sign(sure, quorum, 1) | sign(hoped, quorum, 2) |
                        sign(fit + out, quorum, 3) | sign(sure + out, quorum, 4) |
                        sign(hoped + down, quorum, 5);
        for (int r = 0; r < RESOURCES; r++)
            for (int reading = 0; reading < 3; reading++)
                signs |=
                    sign(totals[reading][r], columns[COLUMN_TOTAL + r][i], 6 + 3 * r + reading);
        /* What only casts doubt on a shortage is no news while there is none, or it is in doubt. */
        int32_t plain = -(columns[COLUMN_LEAST_REST][i] != SUITS_NOTHING);
        int32_t fits = ~((fit - quorum) >> 31);
        signs &=
            ~(plain & ((fits & SIGNS_OF_SHORTAGE) | (~((hoped - quorum) >> 31) & SIGNS_OF_DOUBT)));
        int32_t blocked = fits & (fit - columns[COLUMN_HELD][i] - quorum) >> 31;
        int32_t known = -(columns[COLUMN_FIRST_WEIGHT][i] != 0);
        int32_t first = (known & columns[COLUMN_FIRST][i]) | (~known & FIRST_UNKNOWN) | ~blocked;
        news[i] = (signs ^ seen[i]) | ((first ^ seen_first[i]) & columns[COLUMN_HEEDS_PLAN][i]);
        seen[i] = signs;
        seen_first[i] = first;
        any |= news[i];
    }
    return any;
}

void pool_forget_holder(struct pool *pool, int32_t rank)
{
    int32_t *seen_first = pool->columns[COLUMN_SEEN_FIRST];
    for (int i = 0; i < pool->count; i++)
        seen_first[i] = seen_first[i] == rank ? NOT_SEEN : seen_first[i];
}

/* Adds the lanes that are due to the news. Returns when the next is. */
VECTORISED static uint32_t find_due(uint32_t *restrict due, int lanes, uint32_t now,
                                    int32_t *restrict news)
{
    uint32_t next = UNLIMITED;
    for (int i = 0; i < vector_padded(lanes); i++) {
        news[i] |= due[i] <= now;
        due[i] |= -(uint32_t)(due[i] <= now);
        next = MIN(next, due[i]);
    }
    return next;
}

static void list_news(const struct pool *pool, GPtrArray *lanes)
{
    int *listed = pool->columns[COLUMN_LISTED];
    int count = vector_select((const uint32_t *)pool->columns[COLUMN_NEWS], pool->count, 1,
                              UINT32_MAX, listed);
    guint first = lanes->len;
    g_ptr_array_set_size(lanes, (gint)first + count);
    for (int i = 0; i < count; i++)
        lanes->pdata[first + (guint)i] = pool->lanes[listed[i]];
}

VECTORISED static void find_hopeful(int32_t *const columns[COLUMNS], int lanes,
                                    int32_t *restrict news)
{
    for (int i = 0; i < vector_padded(lanes); i++)
        news[i] = (columns[COLUMN_RANK][i] != 0) &
                  (columns[COLUMN_COUNT + TRUST_SURE][i] + columns[COLUMN_COUNT + TRUST_UNSURE][i] -
                       columns[COLUMN_HELD][i] >=
                   columns[COLUMN_QUORUM][i]);
}

void pool_list_hopeful(struct pool *pool, GPtrArray *lanes)
{
    find_hopeful(pool->columns, pool->count, pool->columns[COLUMN_NEWS]);
    list_news(pool, lanes);
}

void pool_settle(struct pool *pool, int64_t now, GPtrArray *stirred)
{
    int32_t *news = pool->columns[COLUMN_NEWS];
    int32_t totals[3][RESOURCES];
    for (int r = 0; r < RESOURCES; r++) {
        totals[0][r] = pool_clamp(pool->totals[TRUST_SURE][r] + pool->totals[TRUST_UNSURE][r]);
        totals[1][r] = pool_clamp(pool->totals[TRUST_SURE][r] + pool->totals[TRUST_HOPED][r]);
        totals[2][r] = pool_clamp(pool->totals[TRUST_SURE][r]);
    }
    bool any = find_news(pool->columns, pool->count, (const int32_t(*)[RESOURCES])totals,
                         pool->columns[COLUMN_SEEN], pool->columns[COLUMN_SEEN_FIRST], news);
    if (pool->next_due <= now) {
        uint32_t next =
            find_due((uint32_t *)pool->columns[COLUMN_DUE], pool->count, (uint32_t)now, news);
        pool->next_due = next == UNLIMITED ? NEVER : next;
        any = true;
    }
    for (guint i = 0; i < pool->watchers->len; i++) {
        struct lane *lane = g_ptr_array_index(pool->watchers, i);
        news[lane->index] |= lane->disturbed;
        any |= lane->disturbed;
        lane->disturbed = false;
    }
    if (any)
        list_news(pool, stirred);
    pool->changed = false;
}
