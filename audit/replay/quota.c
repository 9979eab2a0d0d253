#include "audit/replay/quota.h"

void quota_init(struct quota *quota, const struct scheduler_settings *settings)
{
    quota->caps[BOUND_PARTITION] = settings->bf_max_job_part;
    quota->caps[BOUND_USER_PARTITION] = settings->bf_max_job_user_part;
    quota->caps[BOUND_ASSOC] = settings->bf_max_job_assoc;
    quota->caps[BOUND_USER] = settings->bf_max_job_assoc ? 0 : settings->bf_max_job_user;
    for (int bound = 0; bound < BOUNDS; bound++)
        quota->taken[bound] = g_hash_table_new(NULL, NULL);
}

void quota_clear(struct quota *quota)
{
    for (int bound = 0; bound < BOUNDS; bound++)
        g_hash_table_unref(quota->taken[bound]);
}

void quota_restart(struct quota *quota)
{
    for (int bound = 0; bound < BOUNDS; bound++)
        g_hash_table_remove_all(quota->taken[bound]);
}

int64_t quota_take(struct quota *quota, const struct payer *payer, int partition, int64_t turns)
{
    gsize keys[BOUNDS] = {(gsize)partition, (gsize)payer->user << 16 | (gsize)partition,
                          (gsize)payer->assoc, payer->user};
    int64_t taken[BOUNDS] = {0};
    for (int bound = 0; bound < BOUNDS; bound++) {
        if (quota->caps[bound]) {
            taken[bound] = GPOINTER_TO_INT(
                g_hash_table_lookup(quota->taken[bound], GSIZE_TO_POINTER(keys[bound])));
            turns = MIN(turns, quota->caps[bound] - taken[bound]);
        }
    }
    for (int bound = 0; bound < BOUNDS && turns; bound++)
        if (quota->caps[bound])
            g_hash_table_insert(quota->taken[bound], GSIZE_TO_POINTER(keys[bound]),
                                GINT_TO_POINTER(taken[bound] + turns));
    return turns;
}
