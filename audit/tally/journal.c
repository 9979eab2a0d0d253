#include "audit/tally/journal.h"

#include "audit/model/calendar.h"
#include "audit/model/slurm_text.h"

#include <string.h>

const struct book_form book_forms[BOOKS] = {
    [BOOK_WAITING] = {"waiting", "partition,cause,seconds,cpu_seconds,gpu_seconds", 2, 3},
    [BOOK_CAPACITY] = {"capacity", "node_group,resource,class,seconds", 3, 1},
    [BOOK_WAITS] = {"waits", "partition,preemptible,outcome,jobs", 3, HISTOGRAM_BINS},
    [BOOK_SHORTAGE] = {"shortage", "node_group,resource,cpu_seconds", 2, 1},
    [BOOK_ACTIONS] = {"actions",
                      "key,idle_cpu_seconds,idle_mem_seconds,idle_gpu_seconds,seconds,cpu_seconds,"
                      "gpu_seconds",
                      1, ACTION_AMOUNTS},
};

struct journal *journal_create(void)
{
    struct journal *journal = g_new(struct journal, 1);
    journal->postings = ARRAY_NEW(struct posting);
    journal->words = texts_create();
    keyed_init(&journal->numbers, sizeof(guint));
    return journal;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    ARRAY_FOREACH (struct posting, posting, journal->postings)
        g_free(posting->amounts);
    g_array_unref(journal->postings);
    texts_destroy(journal->words);
    keyed_clear(&journal->numbers);
    g_free(journal);
}

static text_id key_word(struct journal *journal, const struct posting *posting, int key)
{
    const char *text = key < book_forms[posting->book].keys ? posting->keys[key] : "";
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    return texts_add(journal->words, valid ? valid : text);
}

static struct posting *append_zeroes(struct journal *journal, const struct posting *like,
                                     struct period period, int count)
{
    struct posting posting = {period, like->book, {0}, g_new0(int64_t, count), count};
    for (int key = 0; key < MOST_KEYS; key++)
        posting.keys[key] = texts_get(journal->words, key_word(journal, like, key));
    g_array_append_val(journal->postings, posting);
    return &g_array_index(journal->postings, struct posting, journal->postings->len - 1);
}

static int count_that_matters(const struct posting *posting)
{
    int count = posting->count;
    while (count && !posting->amounts[count - 1])
        count--;
    return count;
}

void journal_append(struct journal *journal, const struct posting *posting)
{
    int count = count_that_matters(posting);
    if (count)
        memcpy(append_zeroes(journal, posting, posting->period, count)->amounts, posting->amounts,
               (size_t)count * sizeof(int64_t));
}

void journal_sum(struct journal *journal, const struct posting *posting, struct period period,
                 int64_t last_seen)
{
    if (posting->book == BOOK_WAITS && posting->period.end < last_seen &&
        g_str_equal(posting->keys[2], outcome_name(OUTCOME_WAITING)))
        return;
    int64_t key[2 + MOST_KEYS] = {period.start, posting->book};
    for (int k = 0; k < MOST_KEYS; k++)
        key[2 + k] = key_word(journal, posting, k);
    bool added = false;
    uint32_t number = keyed_number(&journal->numbers, key, sizeof key, &added);
    guint *place = KEYED_VALUE(&journal->numbers, guint, number);
    if (added) {
        *place = journal->postings->len;
        append_zeroes(journal, posting, period, book_forms[posting->book].amounts);
    }
    int64_t *sums = g_array_index(journal->postings, struct posting, *place).amounts;
    for (int i = 0; i < posting->count; i++)
        sums[i] = MIN(sums[i] + posting->amounts[i], LARGEST_AMOUNT);
}

static int by_time_and_keys(const void *a, const void *b)
{
    const struct posting *x = a;
    const struct posting *y = b;
    if (x->period.start != y->period.start)
        return COMPARE(x->period.start, y->period.start);
    if (x->book != y->book)
        return COMPARE(x->book, y->book);
    for (int key = 0; key < MOST_KEYS; key++)
        if (x->keys[key] != y->keys[key])
            return strcmp(x->keys[key], y->keys[key]);
    return 0;
}

void journal_sort(struct journal *journal)
{
    g_array_sort(journal->postings, by_time_and_keys);
}

static int64_t next_cut(enum grain grain, int64_t time)
{
    return grain == GRAIN_DAYS
               ? calendar_period(UNIT_DAY, time).end
               : MIN(calendar_period(UNIT_WEEK, time).end, calendar_period(UNIT_MONTH, time).end);
}

struct journal *journal_coarsen(const struct journal *finer, struct period window, enum grain grain)
{
    struct journal *totals = journal_create();
    struct period piece = {window.start, window.start};
    ARRAY_FOREACH (const struct posting, posting, finer->postings) {
        while (posting->period.start >= piece.end && piece.end < window.end) {
            int64_t cut = next_cut(grain, piece.end);
            piece = (struct period){piece.end, MIN(window.end, cut)};
        }
        journal_sum(totals, posting, piece, piece.end);
    }
    journal_sort(totals);
    ARRAY_FOREACH (struct posting, posting, totals->postings)
        posting->count = count_that_matters(posting);
    return totals;
}

bool posting_parse(struct posting *posting, const char *book, const char *amounts, GError **error)
{
    posting->book = 0;
    while (posting->book < BOOKS && !g_str_equal(book, book_forms[posting->book].name))
        posting->book++;
    if (posting->book == BOOKS)
        return set_error(error, "there is no book named '%s'", book);
    const char *rest = amounts;
    for (posting->count = 0; *rest; rest += *rest == ' ') {
        uint64_t amount = 0;
        if (posting->count == book_forms[posting->book].amounts || !digits_read(&rest, &amount) ||
            amount > LARGEST_AMOUNT)
            return set_error(error, "'%.40s' are not the amounts of %s", amounts, book);
        posting->amounts[posting->count++] = (int64_t)amount;
    }
    return true;
}

void posting_print_amounts(const struct posting *posting, int count, char separator, GString *out)
{
    for (int i = 0; i < count; i++) {
        char digits[24];
        uint64_t amount = i < posting->count ? (uint64_t)posting->amounts[i] : 0;
        if (i)
            g_string_append_c(out, separator);
        g_string_append_len(out, digits, digits_write(digits, amount, 1) - digits);
    }
}
