#include "audit/input/bundle.h"

#include "audit/input/bundle/cell.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct bundle {
    const char *directory;
    struct cell_scope scope;
    GArray *files;       /* struct bundle_file */
    GPtrArray *clusters; /* struct cluster * */
};

struct table_reader;
/* Gives the place to read the next row into, or NULL on failure. */
typedef void *row_finder(struct table_reader *reader, const struct csv_cell *keys, GError **error);

struct table_reader {
    struct bundle *bundle;
    const struct bundle_table *table;
    void *row;        /* where every row is read to, unless there is `find` */
    GArray *array;    /* if set, gets a copy of each row */
    row_finder *find; /* for a description's rows, which begin with key columns */
    char **written;   /* the columns that the file was written with; NULL for all */
    uint64_t rows;
    int last_parent;
};

static size_t key_count(const struct table_reader *reader)
{
    return (size_t)(reader->find != NULL) + (reader->table->parent != NULL);
}

static bool read_row(const struct csv_cell *cells, void *context, GError **error)
{
    struct table_reader *reader = context;
    void *row = reader->find ? reader->find(reader, cells, error) : reader->row;
    if (!row)
        return false;
    cells += key_count(reader);
    for (size_t i = 0; i < reader->table->column_count; i++) {
        const struct bundle_column *column = &reader->table->columns[i];
        if (!cells[i].text) {
            if (!reader->written || g_strv_contains((const char **)reader->written, column->name))
                return set_error(error, "the column %s is missing", column->name);
        } else if (!cell_read(&reader->bundle->scope, column, &cells[i], row)) {
            return set_error(error, "%s is '%.60s', and should be %s", column->name, cells[i].text,
                             cell_expectation(column));
        }
    }
    if (reader->array)
        g_array_append_vals(reader->array, row, 1);
    reader->rows++;
    return true;
}

static bool read_file(struct table_reader *reader, GError **error)
{
    const struct bundle_table *table = reader->table;
    size_t keys = key_count(reader);
    g_autofree const char **names = g_new(const char *, table->column_count + 2);
    names[0] = BUNDLE_DESCRIPTION_COLUMN;
    names[1] = table->parent_column;
    for (size_t i = 0; i < table->column_count; i++)
        names[keys + i] = table->columns[i].name;
    g_autofree char *path = g_build_filename(reader->bundle->directory, table->file, NULL);
    g_autofree void *scratch = g_malloc0(table->row_size);
    if (!reader->row)
        reader->row = scratch;
    bool read = csv_reader_read(path, names, keys + table->column_count, read_row, reader, error);
    reader->row = NULL;
    return read;
}

/* A spreadsheet drops the rows past its last without a word, and nodes would then look free. */
static bool read_listed_file(struct table_reader reader, GError **error)
{
    const struct bundle *bundle = reader.bundle;
    const struct records *records = bundle->scope.records;
    ARRAY_FOREACH (struct bundle_file, file, bundle->files) {
        if (g_ascii_strcasecmp(records_text(records, file->name), reader.table->file) != 0)
            continue;
        g_auto(GStrv) written = g_strsplit(records_text(records, file->columns), ",", -1);
        reader.written = written;
        return read_file(&reader, error) &&
               (reader.rows == file->rows ||
                set_error(error,
                          "%s/%s has %" G_GUINT64_FORMAT " rows, and files.csv says that it had "
                          "%" G_GUINT64_FORMAT,
                          bundle->directory, reader.table->file, reader.rows, file->rows));
    }
    g_autofree char *path = g_build_filename(bundle->directory, reader.table->file, NULL);
    if (reader.table->optional && access(path, F_OK) != 0)
        return true;
    return set_error(error, "%s/files.csv does not list %s", bundle->directory, reader.table->file);
}

static bool read_manifest(struct bundle *bundle, GError **error)
{
    g_autofree char *path = g_build_filename(bundle->directory, BUNDLE_MANIFEST.file, NULL);
    if (access(bundle->directory, F_OK) == 0 && access(path, F_OK) != 0 && errno != EACCES)
        return set_error(error, "%s is not a bundle from swhy export: it has no %s",
                         bundle->directory, BUNDLE_MANIFEST.file);
    struct bundle_version version = {0};
    struct table_reader reader = {bundle, &BUNDLE_VERSION, .row = &version};
    if (!read_file(&reader, error))
        return false;
    if (version.format > BUNDLE_FORMAT)
        return set_error(error, "%s has bundle format %u, and this swhy reads up to %d: upgrade it",
                         bundle->directory, version.format, BUNDLE_FORMAT);
    if (reader.rows != 1)
        return set_error(error, "%s should have one row", path);
    /* files.csv does not list the manifest. It has always had these columns. */
    g_auto(GStrv) oldest =
        g_strsplit("cluster,source,release,window_start,window_end,registered,gaps", ",", -1);
    return read_file(&(struct table_reader){bundle, &BUNDLE_MANIFEST, .written = oldest,
                                            .row = bundle->scope.records},
                     error) &&
           read_file(&(struct table_reader){bundle, &BUNDLE_FILES, .array = bundle->files}, error);
}

static bool bundle_open(struct bundle *bundle, const char *directory, GError **error)
{
    *bundle = (struct bundle){.directory = directory,
                              .scope.records = records_create(),
                              .files = ARRAY_NEW(struct bundle_file),
                              .clusters =
                                  g_ptr_array_new_with_free_func((GDestroyNotify)cluster_destroy)};
    return read_manifest(bundle, error);
}

static void bundle_close(struct bundle *bundle)
{
    records_destroy(bundle->scope.records);
    g_clear_pointer(&bundle->scope.jobs, g_hash_table_unref);
    g_array_unref(bundle->files);
    g_ptr_array_unref(bundle->clusters);
}

static bool read_array(struct bundle *bundle, const struct bundle_table *table, GArray *array,
                       GError **error)
{
    return read_listed_file((struct table_reader){bundle, table, .array = array}, error);
}

static bool read_records(struct bundle *bundle, GError **error)
{
    struct records *records = bundle->scope.records;
    g_autoptr(GArray) coverage = ARRAY_NEW(struct bundle_coverage);
    g_autoptr(GArray) notes = ARRAY_NEW(text_id);
    if (!read_array(bundle, &BUNDLE_COVERAGE, coverage, error) ||
        !read_array(bundle, &BUNDLE_NOTES, notes, error))
        return false;
    ARRAY_FOREACH (struct bundle_coverage, row, coverage)
        records->coverage[row->table] = row->coverage;
    ARRAY_FOREACH (text_id, note, notes)
        records_note(records, "%s", records_text(records, *note));

    for (const struct bundle_table *table = BUNDLE_RECORD_TABLES; table->file; table++)
        if (!read_array(bundle, table, G_STRUCT_MEMBER(GArray *, records, table->offset), error))
            return false;
    return true;
}

struct records *bundle_read_records(const char *directory, GError **error)
{
    struct bundle bundle;
    bool read = bundle_open(&bundle, directory, error) && read_records(&bundle, error);
    struct records *records = read ? g_steal_pointer(&bundle.scope.records) : NULL;
    bundle_close(&bundle);
    return records;
}

static void *add_description(struct table_reader *reader, const struct csv_cell *keys,
                             GError **error)
{
    struct bundle *bundle = reader->bundle;
    if (!keys[0].text || g_ascii_strtoull(keys[0].text, NULL, 10) != bundle->clusters->len + 1) {
        set_error(error, "the description column should count the rows from 1");
        return NULL;
    }
    bundle->scope.cluster = cluster_create();
    g_ptr_array_add(bundle->clusters, bundle->scope.cluster);
    return bundle->scope.cluster;
}

/* Rows come in their parents' order, so the search starts where the last one ended. */
static void *find_parent(struct table_reader *reader, const char *name, GError **error)
{
    const struct bundle_table *table = reader->table->parent;
    struct bundle_list parents = bundle_list_get(reader->bundle->scope.cluster, table->offset);
    for (int i = 0; name && i < parents.count; i++) {
        int at = (reader->last_parent + i) % parents.count;
        void *parent = (char *)parents.items + (size_t)at * table->row_size;
        if (g_strcmp0(*(const char **)parent, name) == 0) {
            reader->last_parent = at;
            return parent;
        }
    }
    set_error(error, "%s '%.60s' is not in %s", reader->table->parent_column, name ? name : "",
              table->file);
    return NULL;
}

/* A list moves to twice the room whenever its length reaches a power of two. */
static void *append(struct cluster *cluster, void *owner, const struct bundle_table *table)
{
    struct bundle_list list = bundle_list_get(owner, table->offset);
    size_t count = (size_t)list.count++;
    if ((count & (count - 1)) == 0) {
        void *room = cluster_own(cluster, g_malloc0_n(MAX(2 * count, 1), table->row_size));
        list.items = count ? memcpy(room, list.items, count * table->row_size) : room;
    }
    bundle_list_set(owner, table->offset, list);
    return (char *)list.items + count * table->row_size;
}

static void *add_to_description(struct table_reader *reader, const struct csv_cell *keys,
                                GError **error)
{
    struct bundle *bundle = reader->bundle;
    guint64 number = 0;
    if (!keys[0].text || !bundle->clusters->len ||
        !g_ascii_string_to_unsigned(keys[0].text, 10, 1, bundle->clusters->len, &number, NULL)) {
        set_error(error, "the description column should name a row of descriptions.csv");
        return NULL;
    }
    struct cluster *cluster = bundle->scope.cluster = bundle->clusters->pdata[number - 1];
    void *owner = reader->table->parent ? find_parent(reader, keys[1].text, error) : cluster;
    return owner ? append(cluster, owner, reader->table) : NULL;
}

/* What the rest of swhy divides by, or uses as an index. */
static bool check_description(const struct bundle *bundle, const struct cluster *cluster,
                              GError **error)
{
    for (int i = 0; i < cluster->node_count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (node->cpus && (!node->cpus_per_core || !node->cpus_per_socket))
            return set_error(error, "%s/nodes.csv: %s has no CPUs in a core or socket",
                             bundle->directory, node->name);
    }
    for (int i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        if (partition->topology < NONE || partition->topology >= cluster->topology_count)
            return set_error(error, "%s/partitions.csv: %s has a topology that is not described",
                             bundle->directory, partition->name);
    }
    return true;
}

static bool read_clusters(struct bundle *bundle, GError **error)
{
    if (!read_listed_file(
            (struct table_reader){bundle, &BUNDLE_DESCRIPTIONS, .find = add_description}, error))
        return false;
    for (const struct bundle_table *table = BUNDLE_CLUSTER_TABLES; table->file; table++) {
        if (!read_listed_file((struct table_reader){bundle, table, .find = add_to_description},
                              error))
            return false;
        for (guint i = 0; table == BUNDLE_CLUSTER_TABLES && i < bundle->clusters->len; i++)
            cluster_index_nodes(bundle->clusters->pdata[i]);
    }
    for (guint i = 0; i < bundle->clusters->len; i++)
        if (!check_description(bundle, bundle->clusters->pdata[i], error))
            return false;
    return true;
}

GPtrArray *bundle_read_clusters(const char *directory, GError **error)
{
    struct bundle bundle;
    bool read = bundle_open(&bundle, directory, error) && read_clusters(&bundle, error);
    GPtrArray *clusters = read ? g_ptr_array_ref(bundle.clusters) : NULL;
    bundle_close(&bundle);
    return clusters;
}
