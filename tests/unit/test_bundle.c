#include "audit/input/bundle.h"
#include "audit/input/bundle/format.h"
#include "audit/input/slurm_conf.h"
#include "reports/bundle_writer.h"
#include "tests/support/cluster_text.h"
#include "tests/support/text_files.h"
#include "tests/support/unit.h"

#include <glib/gstdio.h>
#include <string.h>

static const char *const AWKWARD[] = {"=cmd()", "a,\"b\"", "",    "two\nlines",  "'quoted'",
                                      " x ",    "-5",      "a;b", "caf\xc3\xa9", "'=1"};
enum { ROWS = 12 };

static int make_folder(void **state)
{
    *state = g_dir_make_tmp("swhy-bundle.XXXXXX", NULL);
    return *state ? 0 : 1;
}

static int remove_folder(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    return g_rmdir(folder);
}

static uint64_t sample(struct records *records, const struct bundle_column *column, size_t seed)
{
    switch (column->type) {
    case COLUMN_TEXT:
        return texts_add(records->texts, AWKWARD[seed % G_N_ELEMENTS(AWKWARD)]);
    case COLUMN_CHOICE:
        return seed % g_strv_length((char **)column->choices);
    case COLUMN_FIELD:
    case COLUMN_JOB:
        return seed % ROWS;
    case COLUMN_COUNT:
        return seed;
    default:
        return seed % 2 ? seed : -(uint64_t)(seed / 2);
    }
}

static void fill(struct records *records, const struct bundle_table *table, char *row, size_t seed)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct bundle_column *column = &table->columns[i];
        uint64_t value = sample(records, column, seed + i);
        size_t skipped = G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof value - column->size : 0;
        memcpy(row + column->offset, (char *)&value + skipped, column->size);
    }
}

static void assert_same_row(const struct bundle_table *table, const struct records *a,
                            const void *row_a, const struct records *b, const void *row_b)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct bundle_column *column = &table->columns[i];
        const void *x = (const char *)row_a + column->offset;
        const void *y = (const char *)row_b + column->offset;
        if (column->type == COLUMN_TEXT)
            assert_string_equal(records_text(a, *(const text_id *)x),
                                records_text(b, *(const text_id *)y));
        else
            assert_memory_equal(x, y, column->size);
    }
}

static GArray *rows_of(struct records *records, const struct bundle_table *table)
{
    return G_STRUCT_MEMBER(GArray *, records, table->offset);
}

static void every_field_of_the_records_comes_back(void **state)
{
    struct records *written = records_create();
    fill(written, &BUNDLE_MANIFEST, (char *)written, 3);
    written->coverage[TABLE_EVENTS] = (struct coverage){true, 5, 9};
    records_note(written, "100%%, \"odd\"");
    for (const struct bundle_table *table = BUNDLE_RECORD_TABLES; table->file; table++) {
        GArray *rows = g_array_set_size(rows_of(written, table), ROWS);
        for (size_t i = 0; i < ROWS; i++)
            fill(written, table, rows->data + i * table->row_size, i);
    }

    assert_true(bundle_write(*state, written, NULL, NULL));
    g_autoptr(GError) error = NULL;
    struct records *read = bundle_read_records(*state, &error);
    assert_string_equal(error ? error->message : "", "");
    assert_same_row(&BUNDLE_MANIFEST, written, written, read, read);
    assert_true(read->coverage[TABLE_EVENTS].available && !read->coverage[TABLE_JOBS].available);
    assert_int_equal(read->coverage[TABLE_EVENTS].last, 9);
    assert_string_equal(read->notes->pdata[0], written->notes->pdata[0]);
    for (const struct bundle_table *table = BUNDLE_RECORD_TABLES; table->file; table++) {
        assert_int_equal(rows_of(read, table)->len, ROWS);
        for (size_t at = 0; at < ROWS * table->row_size; at += table->row_size)
            assert_same_row(table, written, rows_of(written, table)->data + at, read,
                            rows_of(read, table)->data + at);
    }
    records_destroy(written);
    records_destroy(read);
}

/* The size of the column that holds byte `at` of a row, or 0. */
static size_t column_size_at(const struct bundle_table *table, size_t at)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (at - table->columns[i].offset < table->columns[i].size)
            return table->columns[i].size;
    return 0;
}

TEST(no_field_of_the_records_lacks_a_column)
{
    for (const struct bundle_table *table = BUNDLE_RECORD_TABLES; table->file; table++) {
        size_t gap = 0;
        for (size_t at = 0; at <= table->row_size; at++) {
            size_t size = at < table->row_size ? column_size_at(table, at) : sizeof(int64_t);
            /* Only padding may lie between columns. */
            if (size && gap >= (at % sizeof(int64_t) ? size : sizeof(int64_t)))
                fail_msg("%s has no column for the field before byte %zu", table->file, at);
            gap = size ? 0 : gap + 1;
        }
    }
}

static void descriptions_come_back(void **state)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func((GDestroyNotify)cluster_destroy);
    text_files_write("topology.conf", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n"
                                      "BlockSizes=2,4\n");
    const char *paths[] = {
        text_files_write("slurm.conf",
                         "ClusterName=x\nTopologyPlugin=topology/block\nLicenses=solver:3\n"
                         "PriorityWeightTRES=cpu=0.1\nGresTypes=gpu,lic\nPreemptMode=REQUEUE\n"
                         "NodeName=n[1-4] CPUs=8 Features=a,b Gres=gpu:t4:2,lic:no_consume:1\n"
                         "PartitionName=p Nodes=n[1,3-4] AllowAccounts=lab QOS=q MaxTime=60\n"),
        "tests/recordings/one-switch/etc/slurm.conf",
        "tests/recordings/odd-jobs-26.05/etc/slurm.conf",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct cluster *cluster = slurm_conf_read(paths[i], NULL, NULL);
        assert_non_null(cluster);
        cluster->since = (int64_t)i * DAY;
        g_ptr_array_add(written, cluster);
    }
    struct records *records = records_create();
    assert_true(bundle_write(*state, records, written, NULL));
    records_destroy(records);

    g_autoptr(GPtrArray) read = bundle_read_clusters(*state, NULL);
    assert_int_equal(read->len, written->len);
    for (guint i = 0; i < read->len; i++) {
        const struct cluster *cluster = read->pdata[i];
        g_autofree char *before = cluster_text(written->pdata[i]);
        g_autofree char *after = cluster_text(cluster);
        assert_string_equal(before, after);
        assert_int_equal(cluster->since, i * DAY);
        assert_int_equal(cluster_find_node(cluster, cluster->nodes[1].name), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_field_of_the_records_comes_back, make_folder,
                                        remove_folder),
        cmocka_unit_test(no_field_of_the_records_lacks_a_column),
        cmocka_unit_test_setup_teardown(descriptions_come_back, make_folder, remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, text_files_remove);
}
