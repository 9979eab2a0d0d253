#include "audit/tally/account.h"

#include "audit/tally/topics.h"

static void add_clock(struct account *account, struct ruling ruling, int64_t since)
{
    int count = account->count++;
    if (count % CLOCKS_WITHIN == 0) {
        struct clock *clocks = count ? g_new(struct clock, count + CLOCKS_WITHIN) : account->within;
        if (count)
            memcpy(clocks, account->clocks, (size_t)count * sizeof *clocks);
        if (count > CLOCKS_WITHIN)
            g_free(account->clocks);
        account->clocks = clocks;
        account->sums = g_renew(struct clock_sums, account->sums, count + CLOCKS_WITHIN);
    }
    account->clocks[count] = (struct clock){ruling, 0};
    account->sums[count] = (struct clock_sums){.first = (uint32_t)since};
}

int account_clock(struct account *account, struct ruling ruling, int64_t since)
{
    int number = 0;
    ruling = ruling_of_clock(ruling);
    while (number < account->count && !ruling_equal(&account->clocks[number].ruling, &ruling))
        number++;
    if (number == account->count)
        add_clock(account, ruling, since);
    return number;
}

void account_clear(struct account *account)
{
    if (account->count > CLOCKS_WITHIN)
        g_free(account->clocks);
    g_free(account->sums);
}

void account_earn(struct account *account, uint64_t earned[RESOURCES])
{
    for (int r = 0; r < RESOURCES; r++)
        account->sums[account->running].claimed[r] += earned[r];
    memset(earned, 0, RESOURCES * sizeof *earned);
}

void account_date(struct account *account, const struct history *history, uint32_t cohort,
                  const struct request *request, struct keyed *topics)
{
    for (int i = 0; i < account->count; i++) {
        const struct clock *clock = &account->clocks[i];
        struct clock_sums *sums = &account->sums[i];
        uint64_t seconds = (uint64_t)clock->uncollected * account->tasks;
        if (clock->ruling.cause == CAUSE_NOT_ELIGIBLE ||
            (!seconds && memcmp(sums->claimed, sums->dated, sizeof sums->dated) == 0))
            continue;
        if (!sums->topic)
            sums->topic = topics_find(topics, history, cohort, clock->ruling) + 1;
        struct topic_hour *topic = KEYED_VALUE(topics, struct topic_hour, sums->topic - 1);
        topic->waited.seconds += seconds;
        topic->waited.cpu_seconds += seconds * (uint64_t)request->cpus;
        topic->waited.gpu_seconds += seconds * (uint64_t)request->gpus;
        for (int r = 0; r < RESOURCES; r++) {
            topic->claimed[r] += sums->claimed[r] - sums->dated[r];
            sums->dated[r] = sums->claimed[r];
        }
    }
}

void account_collect(struct account *account, const struct request *request,
                     struct waiting_cell cells[CAUSES], struct waiting_totals *totals)
{
    for (int i = 0; i < account->count; i++) {
        const struct ruling *ruling = &account->clocks[i].ruling;
        uint32_t each = account->clocks[i].uncollected;
        uint64_t seconds = (uint64_t)each * account->tasks;
        if (!each)
            continue;
        account->clocks[i].uncollected = 0;
        account->sums[i].seconds += seconds;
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
    sum->first = MIN(sum->first, share->first);
    sum->seconds += share->seconds;
    for (int r = 0; r < RESOURCES; r++)
        sum->claimed[r] += share->claimed[r];
}

void account_close(struct account *account, uint32_t cohort, GArray *shares)
{
    guint first = shares->len;
    for (int i = 0; i < account->count; i++) {
        const struct clock_sums *sums = &account->sums[i];
        struct share_of_wait share = {
            cohort, sums->first, account->clocks[i].ruling, sums->seconds, {0}};
        share.ruling.certain = share.ruling.finding = share.ruling.traced = false;
        memcpy(share.claimed, sums->claimed, sizeof share.claimed);
        guint same = first;
        while (
            same < shares->len &&
            !ruling_equal(&g_array_index(shares, struct share_of_wait, same).ruling, &share.ruling))
            same++;
        if (same < shares->len)
            share_of_wait_add(&g_array_index(shares, struct share_of_wait, same), &share);
        else
            g_array_append_val(shares, share);
    }
}
