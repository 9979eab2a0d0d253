#include <glib/gstdio.h>

#include "audit/input/snapshot/index.h"
#include "audit/input/snapshots.h"
#include "audit/model/reasons.h"
#include "reports/snapshot_writer.h"
#include "tests/support/sacct_text.h"
#include "tests/support/unit.h"

enum { NOON = 1699963200, STEP = 5 * MINUTE };

#define CLUSTER(cpus)                                                                              \
    "ClusterName = fir\nNodeName=n1 CPUTot=" cpus                                                  \
    " RealMemory=1000 State=IDLE\nPartitionName=main Nodes=n1 PriorityTier=1 State=UP\n"
#define NO_RESERVATIONS "No reservations in the system\n"

static char *folder;
static struct records *records;
static GPtrArray *clusters;

static void remove_tree(const char *path)
{
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        remove_tree(child);
    }
    g_remove(path);
}

static int clean_up(void **state G_GNUC_UNUSED)
{
    remove_tree(folder);
    g_clear_pointer(&folder, g_free);
    g_clear_pointer(&records, records_destroy);
    g_clear_pointer(&clusters, g_ptr_array_unref);
    return 0;
}

/* One part is `text`, and the others are as on an idle cluster. */
static void take(int step, enum snapshot_part part, const char *text)
{
    const char *texts[SNAPSHOT_PARTS] = {CLUSTER("4"), "", NO_RESERVATIONS, ""};
    struct snapshot snapshot = {.time = NOON + step * STEP, .cluster = g_strdup("fir")};
    texts[part] = text;
    for (int i = 0; i < SNAPSHOT_PARTS; i++)
        snapshot.parts[i] = texts[i] ? g_string_new(texts[i]) : NULL;
    if (!folder) {
        folder = g_dir_make_tmp("swhy-XXXXXX", NULL);
        records = records_create();
        records->window = (struct period){NOON, NOON + 4 * HOUR};
    }
    assert_true(snapshot_write(folder, &snapshot, 30 * DAY,
                               (struct output_access){0600, OUTPUT_OWN_GROUP}, NULL));
    snapshot_clear(&snapshot);
}

static void read_back(void)
{
    g_autoptr(GError) error = NULL;
    clusters = snapshots_read(folder, records, &error);
    if (error)
        fail_msg("%s", error->message);
}

static void assert_period(int64_t start, int64_t end, int64_t from_noon, int64_t to_noon)
{
    assert_int_equal(start - NOON, from_noon);
    assert_int_equal(end - NOON, to_noon);
}

TEST(a_description_is_new_only_where_it_changed)
{
    take(0, SNAPSHOT_STATES, "");
    take(1, SNAPSHOT_STATES, "node n1 512 0\npartition main\n");
    take(2, SNAPSHOT_CLUSTER, CLUSTER("8"));
    read_back();
    assert_int_equal(clusters->len, 2);
    const struct cluster *grown = clusters->pdata[1];
    assert_int_equal(((struct cluster *)clusters->pdata[0])->since, 0);
    assert_true(grown->since == NOON + 2 * STEP && grown->nodes[0].cpus == 8);
}

TEST(a_drain_runs_from_its_reason_to_the_next_start)
{
    for (int step = 0; step < 4; step++)
        take(step, SNAPSHOT_STATES, step == 1 || step == 2 ? "node n1 512 1699963300\n" : "");
    struct job_record job = {.start = NOON + 700, .nodelist = texts_add(records->texts, "n[1-2]")};
    g_array_append_val(records->jobs, job);
    read_back();
    const struct event_record *event = ARRAY_DATA(records->events, struct event_record);
    assert_true(records->events->len == 1 && event->observed && event->state == NODE_FLAG_DRAIN);
    assert_period(event->start, event->end, 100, 700);
}

TEST(completing_is_taken_to_be_brief)
{
    take(0, SNAPSHOT_STATES, "node n1 1024 0\n");
    take(1, SNAPSHOT_STATES, "");
    read_back();
    assert_int_equal(ARRAY_DATA(records->events, struct event_record)->end, NOON + 30);
}

TEST(a_snapshot_is_not_in_force_across_a_long_gap)
{
    static const int steps[] = {0, 1, 2, 4, 30, 31};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        take(steps[i], SNAPSHOT_STATES, "partition main\n");
    read_back();
    const struct partition_outage *outages =
        ARRAY_DATA(records->partition_outages, struct partition_outage);
    assert_int_equal(records->partition_outages->len, 2);
    assert_period(outages[0].period.start, outages[0].period.end, 0, 5 * STEP);
    assert_period(outages[1].period.start, outages[1].period.end, 30 * STEP, 32 * STEP);
    assert_true(records_have_note(records, "No snapshot is in force"));
}

TEST(a_sighting_lasts_until_the_job_looks_different)
{
    for (int step = 0; step < 3; step++)
        take(step, SNAPSHOT_QUEUE,
             step < 2 ? "options --exclusive\n7 900 3 0 1699970000 n1\n"
                      : "options \n7 0 8 0 0 \n");
    read_back();
    const struct job_sighting *seen = ARRAY_DATA(records->sightings, struct job_sighting);
    assert_int_equal(records->sightings->len, 2);
    assert_period(seen[0].period.start, seen[0].period.end, 0, 2 * STEP);
    assert_text_equal(records, seen[0].options, "--exclusive");
    assert_text_equal(records, seen[0].planned_nodes, "n1");
    assert_true(seen[1].reason == REASON_HELD_BY_ADMIN && !seen[1].priority);
}

TEST(a_reservation_deleted_before_it_began_is_kept_with_its_life)
{
    for (int step = 0; step < 4; step++)
        take(step, SNAPSHOT_RESERVATIONS,
             step == 1 || step == 2 ? "ReservationName=fix StartTime=1699990000 EndTime=1699999000 "
                                      "Nodes=n1 Flags=MAINT\n"
                                    : NO_RESERVATIONS);
    read_back();
    const struct reservation_record *fix =
        ARRAY_DATA(records->reservations, struct reservation_record);
    assert_true(records->reservations->len == 1 && fix->flags == RESERVATION_MAINT);
    assert_period(fix->created, fix->removed, STEP, 3 * STEP);
}

TEST(only_the_windows_snapshots_are_read)
{
    take(-10 * DAY / STEP, SNAPSHOT_QUEUE, "damaged\n");
    take(0, SNAPSHOT_QUEUE, "");
    read_back();
    assert_int_equal(records->coverage[TABLE_SNAPSHOTS].first, NOON - 10 * DAY);
}

TEST(pruning_leaves_other_peoples_files)
{
    take(-40 * DAY / STEP, SNAPSHOT_STATES, "");
    take(-39 * DAY / STEP, SNAPSHOT_STATES, "");
    g_autofree char *note = snapshot_index_path(folder, NOON - 40 * DAY, "notes.gz");
    g_autofree char *second_day = snapshot_index_path(folder, NOON - 39 * DAY, NULL);
    assert_true(g_file_set_contents(note, "mine", -1, NULL));
    take(0, SNAPSHOT_STATES, "");
    g_autoptr(GArray) days = snapshot_index_days(folder, NULL);
    assert_int_equal(days->len, 1);
    assert_true(g_file_test(note, G_FILE_TEST_EXISTS));
    assert_false(g_file_test(second_day, G_FILE_TEST_EXISTS));
}

TEST(another_cluster_or_format_is_refused)
{
    g_autoptr(GError) error = NULL;
    take(0, SNAPSHOT_STATES, "");
    records->cluster_name = texts_add(records->texts, "oak");
    assert_null(snapshots_read(folder, records, &error));
    assert_error_says(error, "cluster fir, not oak");
    g_clear_error(&error);
    g_autofree char *index = snapshot_index_path(folder, NOON, SNAPSHOT_INDEX_NAME);
    assert_true(g_file_set_contents(index, "swhy snapshots 2 oak\n", -1, NULL));
    assert_null(snapshots_read(folder, records, &error));
    assert_error_says(error, "has format 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_description_is_new_only_where_it_changed, clean_up),
        cmocka_unit_test_teardown(a_drain_runs_from_its_reason_to_the_next_start, clean_up),
        cmocka_unit_test_teardown(completing_is_taken_to_be_brief, clean_up),
        cmocka_unit_test_teardown(a_snapshot_is_not_in_force_across_a_long_gap, clean_up),
        cmocka_unit_test_teardown(a_sighting_lasts_until_the_job_looks_different, clean_up),
        cmocka_unit_test_teardown(a_reservation_deleted_before_it_began_is_kept_with_its_life,
                                  clean_up),
        cmocka_unit_test_teardown(only_the_windows_snapshots_are_read, clean_up),
        cmocka_unit_test_teardown(pruning_leaves_other_peoples_files, clean_up),
        cmocka_unit_test_teardown(another_cluster_or_format_is_refused, clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
