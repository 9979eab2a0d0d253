#include "tests/support/unit.h"

#include "audit/tally/histogram.h"

#include <stdlib.h>

static void add(struct histogram *histogram, enum outcome outcome, uint32_t seconds, int jobs)
{
    histogram->jobs[outcome][histogram_bin(seconds)] += (uint64_t)jobs;
}

TEST(bins_cover_every_length_once)
{
    assert_int_equal(histogram_bin_start(0), 0);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        assert_int_equal(histogram_bin((uint32_t)histogram_bin_start(bin)), bin);
        assert_int_equal(histogram_bin((uint32_t)(histogram_bin_start(bin + 1) - 1)), bin);
    }
    assert_int_equal(histogram_bin(UINT32_MAX), HISTOGRAM_BINS - 1);
}

TEST(a_percentile_is_within_a_sixteenth)
{
    for (uint32_t seconds = 0; seconds < YEAR; seconds += seconds / 50 + 1) {
        struct histogram one = {0};
        add(&one, OUTCOME_STARTED, seconds, 1);
        assert_true(llabs(histogram_percentile(&one, 50) - seconds) * 16 <= seconds);
    }
}

TEST(percentiles_count_every_outcome)
{
    struct histogram waits = {0};
    assert_int_equal(histogram_percentile(&waits, 90), 0);
    add(&waits, OUTCOME_STARTED, 1, 5);
    add(&waits, OUTCOME_CANCELLED, 7, 3);
    add(&waits, OUTCOME_WAITING, 12, 2);
    assert_int_equal(histogram_percentile(&waits, 50), 1);
    assert_int_equal(histogram_percentile(&waits, 51), 7);
    assert_int_equal(histogram_percentile(&waits, 90), 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bins_cover_every_length_once),
        cmocka_unit_test(a_percentile_is_within_a_sixteenth),
        cmocka_unit_test(percentiles_count_every_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
