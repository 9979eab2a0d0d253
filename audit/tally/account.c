#include "audit/tally/account.h"

#include "audit/tally/topics.h"

#include <string.h>

enum { SHARES_AT_A_TIME = 4 };

void account_switch(struct account *account, struct ruling ruling, int64_t now)
{
    if (ruling.blocker_kind == BLOCKER_JOB)
        ruling.blocker = ruling.blocker_kind = 0;
    account->stretch_start = account->counted_until = (uint32_t)now;
    SPAN_FOREACH (struct open_share, share, account->shares, account->share_count) {
        if (memcmp(&share->ruling, &ruling, sizeof ruling) == 0) {
            account->share = share;
            return;
        }
    }
    if (account->share_count % SHARES_AT_A_TIME == 0)
        account->shares =
            g_renew(struct open_share, account->shares, account->share_count + SHARES_AT_A_TIME);
    account->share = &account->shares[account->share_count++];
    *account->share = (struct open_share){.ruling = ruling, .first = (uint32_t)now};
}

void account_date(struct account *account, const struct history *history, uint32_t cohort,
                  const struct request *request, struct keyed *topics)
{
    SPAN_FOREACH (struct open_share, share, account->shares, account->share_count) {
        uint64_t seconds = (uint64_t)share->uncollected * account->tasks;
        if (!seconds || share->ruling.cause == CAUSE_NOT_ELIGIBLE)
            continue;
        if (!share->topic)
            share->topic = topics_find(topics, history, cohort, share->ruling) + 1;
        struct topic_hour *topic = KEYED_VALUE(topics, struct topic_hour, share->topic - 1);
        topic->waited.seconds += seconds;
        topic->waited.cpu_seconds += seconds * (uint64_t)request->cpus;
        topic->waited.gpu_seconds += seconds * (uint64_t)request->gpus;
        for (int r = 0; r < RESOURCES; r++) {
            topic->claimed[r] += share->claimed[r] - share->dated[r];
            share->dated[r] = share->claimed[r];
        }
    }
}

void account_collect(struct account *account, const struct request *request,
                     struct cell cells[CAUSES], struct waiting_totals *totals)
{
    SPAN_FOREACH (struct open_share, share, account->shares, account->share_count) {
        const struct ruling *ruling = &share->ruling;
        uint32_t each = share->uncollected;
        uint64_t seconds = (uint64_t)each * account->tasks;
        if (!each)
            continue;
        share->uncollected = 0;
        share->seconds += seconds;
        account->wait.by_cause[ruling->cause] += each;
        cells[ruling->cause].seconds += seconds;
        cells[ruling->cause].cpu_seconds += seconds * (uint64_t)request->cpus;
        cells[ruling->cause].gpu_seconds += seconds * (uint64_t)request->gpus;
        if (ruling->cause == CAUSE_NOT_ELIGIBLE)
            continue;
        account->wait.fitted += ruling->fits == FITS_YES ? each : 0;
        totals->all += seconds;
        totals->inferred += ruling->certain ? 0 : seconds;
        totals->findings += ruling->finding ? seconds : 0;
    }
}

void share_of_wait_add(struct share_of_wait *sum, const struct share_of_wait *share)
{
    sum->seconds += share->seconds;
    for (int r = 0; r < RESOURCES; r++)
        sum->claimed[r] += share->claimed[r];
}

void account_close(struct account *account, uint32_t cohort, GArray *shares)
{
    guint first = shares->len;
    SPAN_FOREACH (const struct open_share, open, account->shares, account->share_count) {
        struct share_of_wait share = {cohort, open->first, open->ruling, open->seconds, {0}};
        share.ruling.certain = share.ruling.finding = share.ruling.traced = false;
        memcpy(share.claimed, open->claimed, sizeof share.claimed);
        guint same = first;
        while (same < shares->len &&
               memcmp(&g_array_index(shares, struct share_of_wait, same).ruling, &share.ruling,
                      sizeof share.ruling) != 0)
            same++;
        if (same < shares->len)
            share_of_wait_add(&g_array_index(shares, struct share_of_wait, same), &share);
        else
            g_array_append_val(shares, share);
    }
    g_free(account->shares);
}
