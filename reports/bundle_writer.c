#include "reports/bundle_writer.h"

#include "audit/input/bundle/format.h"
#include "audit/model/hostlist.h"
#include "audit/model/reasons.h"
#include "reports/csv_writer.h"

#include <inttypes.h>
#include <stdio.h>

struct bundle_writer {
    const char *directory;
    const struct records *records;
    const struct cluster *cluster; /* whose rows are being written */
    struct texts *own_texts;       /* of files.csv and notes.csv */
    GArray *files;                 /* struct bundle_file */

    /* The file that is being written. */
    const struct bundle_table *table;
    const struct texts *texts;
    struct csv_writer *csv;
    struct bundle_file file;
};

static uint64_t load_unsigned(const void *field, size_t size)
{
    if (size == sizeof(uint32_t))
        return *(const uint32_t *)field;
    if (size == sizeof(uint16_t))
        return *(const uint16_t *)field;
    return size == sizeof(uint8_t) ? *(const uint8_t *)field : *(const uint64_t *)field;
}

static void write_unsigned(struct csv_writer *csv, const void *field, size_t size)
{
    uint64_t value = load_unsigned(field, size);
    if (size == sizeof(uint32_t) && value >= UNSET)
        csv_writer_text(csv, value == UNSET ? "unset" : "unlimited");
    else
        csv_writer_uint(csv, value);
}

static void write_mem_req(struct csv_writer *csv, uint64_t mem_req)
{
    char text[32];
    if (!(mem_req & MEM_PER_CPU)) {
        csv_writer_uint(csv, mem_req);
        return;
    }
    snprintf(text, sizeof text, "%" PRIu64 "/cpu", mem_req & ~MEM_PER_CPU);
    csv_writer_text(csv, text);
}

static char *list_text(const char *const *items, const char *separator)
{
    /* A separator alone tells an empty list from none. */
    if (!items || !*items)
        return g_strdup(items ? separator : "");
    return g_strjoinv(separator, (char **)items);
}

static char *nodes_text(const struct cluster *cluster, struct bundle_list nodes)
{
    g_autofree const char **names = g_new(const char *, (size_t)nodes.count + 1);
    for (int i = 0; i < nodes.count; i++)
        names[i] = cluster->nodes[((const int *)nodes.items)[i]].name;
    GString *text = g_string_new("");
    hostlist_format(names, (size_t)nodes.count, text);
    return g_string_free(text, FALSE);
}

static char *sizes_text(struct bundle_list sizes)
{
    GString *text = g_string_new("");
    for (int i = 0; i < sizes.count; i++)
        g_string_append_printf(text, "%s%d", i ? "," : "", ((const int *)sizes.items)[i]);
    return g_string_free(text, FALSE);
}

/* The types that only small tables have. */
static char *rare_cell_text(const struct bundle_writer *writer, const struct bundle_column *column,
                            const void *field)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const struct job_record *job = NULL;
    switch (column->type) {
    case COLUMN_FIELD:
        return g_strdup(policy_field_name(*(const enum policy_field *)field));
    case COLUMN_REAL:
        return g_strdup(g_ascii_dtostr(number, sizeof number, *(const double *)field));
    case COLUMN_JOB:
        job = records_job(writer->records, *(const uint32_t *)field);
        return g_strdup_printf("%u@%u", job->job_id, job->submit);
    case COLUMN_LIST:
        return list_text(*(const char *const *const *)field, column->choices[0]);
    case COLUMN_NODES:
        return nodes_text(writer->cluster, bundle_list_get(field, 0));
    case COLUMN_SIZES:
        return sizes_text(bundle_list_get(field, 0));
    default:
        return g_strdup(*(const char *const *)field);
    }
}

static void write_cell(struct bundle_writer *writer, const struct bundle_column *column,
                       const void *field)
{
    struct csv_writer *csv = writer->csv;
    if (column->type == COLUMN_UINT) {
        write_unsigned(csv, field, column->size);
    } else if (column->type == COLUMN_TEXT) {
        csv_writer_text(csv, texts_get(writer->texts, *(const text_id *)field));
    } else if (column->type == COLUMN_INT || column->type == COLUMN_COUNT) {
        csv_writer_int(csv,
                       column->size == sizeof(int) ? *(const int *)field : *(const int64_t *)field);
    } else if (column->type == COLUMN_CHOICE) {
        csv_writer_text(csv, column->choices[load_unsigned(field, column->size)]);
    } else if (column->type == COLUMN_MEM_REQ) {
        write_mem_req(csv, *(const uint64_t *)field);
    } else {
        g_autofree char *text = rare_cell_text(writer, column, field);
        csv_writer_text(csv, text);
    }
}

static void write_row(struct bundle_writer *writer, const void *row)
{
    for (size_t i = 0; i < writer->table->column_count; i++) {
        const struct bundle_column *column = &writer->table->columns[i];
        write_cell(writer, column, (const char *)row + column->offset);
    }
    csv_writer_end_row(writer->csv);
    writer->file.rows++;
}

/* `key` is a column before the table's own, or NULL. */
static bool begin_file(struct bundle_writer *writer, const struct bundle_table *table,
                       const char *key, const struct texts *texts, GError **error)
{
    g_autofree char *path = g_build_filename(writer->directory, table->file, NULL);
    writer->csv = csv_writer_open(path, error);
    if (!writer->csv)
        return false;
    g_autoptr(GString) header = g_string_new(key);
    if (table->parent)
        g_string_append_printf(header, ",%s", table->parent_column);
    for (size_t i = 0; i < table->column_count; i++)
        g_string_append_printf(header, "%s%s", header->len ? "," : "", table->columns[i].name);
    csv_writer_header(writer->csv, header->str);
    writer->table = table;
    writer->texts = texts;
    writer->file = (struct bundle_file){.name = texts_add(writer->own_texts, table->file)};
    writer->file.columns = texts_add(writer->own_texts, header->str);
    return true;
}

static bool end_file(struct bundle_writer *writer, GError **error)
{
    g_array_append_val(writer->files, writer->file);
    return csv_writer_close(g_steal_pointer(&writer->csv), error);
}

static bool write_array(struct bundle_writer *writer, const struct bundle_table *table,
                        const GArray *rows, const struct texts *texts, GError **error)
{
    if (!begin_file(writer, table, NULL, texts, error))
        return false;
    for (guint i = 0; i < rows->len; i++)
        write_row(writer, rows->data + i * table->row_size);
    return end_file(writer, error);
}

static bool write_records(struct bundle_writer *writer, GError **error)
{
    const struct records *records = writer->records;
    for (const struct bundle_table *table = BUNDLE_RECORD_TABLES; table->file; table++)
        if (!write_array(writer, table, G_STRUCT_MEMBER(GArray *, records, table->offset),
                         records->texts, error))
            return false;

    g_autoptr(GArray) coverage = ARRAY_NEW(struct bundle_coverage);
    for (enum table table = 0; table < TABLES; table++)
        g_array_append_vals(coverage, &(struct bundle_coverage){table, records->coverage[table]},
                            1);
    g_autoptr(GArray) notes = ARRAY_NEW(text_id);
    for (guint i = 0; i < records->notes->len; i++)
        g_array_append_vals(notes,
                            &(text_id){texts_add(writer->own_texts, records->notes->pdata[i])}, 1);
    return write_array(writer, &BUNDLE_COVERAGE, coverage, NULL, error) &&
           write_array(writer, &BUNDLE_NOTES, notes, writer->own_texts, error);
}

static void write_list(struct bundle_writer *writer, guint description, const void *owner)
{
    const struct bundle_table *table = writer->table;
    struct bundle_list list = bundle_list_get(owner, table->offset);
    for (size_t i = 0; i < (size_t)list.count; i++) {
        csv_writer_uint(writer->csv, description);
        if (table->parent)
            csv_writer_text(writer->csv, *(const char *const *)owner);
        write_row(writer, (const char *)list.items + i * table->row_size);
    }
}

static void write_description(struct bundle_writer *writer, guint description)
{
    const struct bundle_table *parent = writer->table->parent;
    if (writer->table == &BUNDLE_DESCRIPTIONS) {
        csv_writer_uint(writer->csv, description);
        write_row(writer, writer->cluster);
    } else if (!parent) {
        write_list(writer, description, writer->cluster);
    } else {
        struct bundle_list owners = bundle_list_get(writer->cluster, parent->offset);
        for (size_t i = 0; i < (size_t)owners.count; i++)
            write_list(writer, description, (const char *)owners.items + i * parent->row_size);
    }
}

static bool write_cluster_table(struct bundle_writer *writer, const struct bundle_table *table,
                                const GPtrArray *clusters, GError **error)
{
    if (!begin_file(writer, table, BUNDLE_DESCRIPTION_COLUMN, NULL, error))
        return false;
    for (guint i = 0; clusters && i < clusters->len; i++) {
        writer->cluster = clusters->pdata[i];
        write_description(writer, i + 1);
    }
    return end_file(writer, error);
}

static bool write_clusters(struct bundle_writer *writer, const GPtrArray *clusters, GError **error)
{
    for (const struct bundle_table *table = BUNDLE_CLUSTER_TABLES; table->file; table++)
        if (!write_cluster_table(writer, table, clusters, error))
            return false;
    return write_cluster_table(writer, &BUNDLE_DESCRIPTIONS, clusters, error);
}

static bool write_manifest(struct bundle_writer *writer, GError **error)
{
    if (!write_array(writer, &BUNDLE_FILES, writer->files, writer->own_texts, error) ||
        !begin_file(writer, &BUNDLE_MANIFEST, BUNDLE_VERSION.columns[0].name,
                    writer->records->texts, error))
        return false;
    csv_writer_uint(writer->csv, BUNDLE_FORMAT);
    write_row(writer, writer->records);
    return end_file(writer, error);
}

bool bundle_write(const char *directory, const struct records *records, const GPtrArray *clusters,
                  GError **error)
{
    g_autoptr(GArray) files = ARRAY_NEW(struct bundle_file);
    struct bundle_writer writer = {
        .directory = directory, .records = records, .own_texts = texts_create(), .files = files};
    bool written = write_records(&writer, error) && write_clusters(&writer, clusters, error) &&
                   write_manifest(&writer, error);
    texts_destroy(writer.own_texts);
    return written;
}
