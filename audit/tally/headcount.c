#include "audit/tally/headcount.h"

void headcount_add(struct headcount *count, text_id user, uint64_t jobs)
{
    count->jobs += jobs;
    if (count->seen && count->latest == user)
        return;
    if (!count->seen)
        count->seen = g_hash_table_new(NULL, NULL);
    count->users += (uint64_t)g_hash_table_add(count->seen, GUINT_TO_POINTER(user));
    count->latest = user;
}

static void add_user(gpointer user, gpointer value G_GNUC_UNUSED, gpointer count)
{
    headcount_add(count, GPOINTER_TO_UINT(user), 0);
}

void headcount_merge(struct headcount *count, const struct headcount *other)
{
    count->jobs += other->jobs;
    if (other->seen)
        g_hash_table_foreach(other->seen, add_user, count);
}

void headcount_finish(struct headcount *count)
{
    g_clear_pointer(&count->seen, g_hash_table_unref);
}
