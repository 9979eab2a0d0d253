#include "tests/support/unit.h"

#include "audit/advice/timeline.h"

static void add(GArray *spells, enum cause cause, int64_t seconds, bool certain)
{
    int64_t start = spells->len ? ARRAY_DATA(spells, struct spell)[spells->len - 1].period.end : 0;
    struct spell spell = {{start, start + seconds},
                          .verdict.ruling = {.cause = cause, .certain = certain}};
    g_array_append_val(spells, spell);
}

TEST(a_short_wait_keeps_a_row_for_each_reason_whatever_the_confidence)
{
    g_autoptr(GArray) spells = ARRAY_NEW(struct spell);
    add(spells, CAUSE_LIMIT, 10, true);
    add(spells, CAUSE_LIMIT, 20, false);
    add(spells, CAUSE_RESOURCES, 1, true);
    g_autoptr(GArray) folded = timeline_fold(spells);
    const struct timeline_row *rows = ARRAY_DATA(folded, struct timeline_row);
    assert_int_equal(folded->len, 2);
    assert_int_equal(rows[0].period.end, 30);
    assert_int_equal(rows[0].turns, 0);
    assert_false(rows[0].certain);
    assert_true(rows[1].certain);
}

TEST(a_week_of_flapping_fits_a_screen_and_a_long_spell_keeps_its_row)
{
    g_autoptr(GArray) spells = ARRAY_NEW(struct spell);
    for (int i = 0; i < 6000; i++) {
        add(spells, CAUSE_RESOURCES, 75, true);
        add(spells, CAUSE_PRIORITY_RESERVATION, 25, false);
        if (i == 3000)
            add(spells, CAUSE_LIMIT, DAY, true);
    }
    g_autoptr(GArray) rows = timeline_fold(spells);
    int64_t reached = 0;
    int limit_rows = 0;
    assert_in_range(rows->len, 3, TIMELINE_ROWS);
    ARRAY_FOREACH (const struct timeline_row, row, rows) {
        assert_int_equal(row->period.start, reached);
        reached = row->period.end;
        if (row->turns)
            assert_int_equal(row->reasons->longest->verdict.ruling.cause, CAUSE_RESOURCES);
        else
            limit_rows += row->reasons->seconds == DAY;
    }
    assert_int_equal(reached, 600000 + DAY);
    assert_int_equal(limit_rows, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_wait_keeps_a_row_for_each_reason_whatever_the_confidence),
        cmocka_unit_test(a_week_of_flapping_fits_a_screen_and_a_long_spell_keeps_its_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
