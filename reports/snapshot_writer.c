#include "reports/snapshot_writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include "audit/input/snapshot/index.h"

enum { GZIP_WINDOW_BITS = 15 + 16, GZIP_MEMORY_LEVEL = 8 };

/* NULL if there is not enough memory. */
static GString *compressed(const GString *text)
{
    z_stream stream = {.next_in = (Bytef *)text->str, .avail_in = (uInt)text->len};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return NULL;
    GString *out = g_string_set_size(g_string_new(""), deflateBound(&stream, text->len));
    stream.next_out = (Bytef *)out->str;
    stream.avail_out = (uInt)out->len;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_string_truncate(out, stream.total_out);
}

static bool make_folder(const char *path, struct output_access access, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    return g_mkdir_with_parents(path, 0700) == 0 ? output_access_apply(access, path, error)
                                                 : output_failure(error, "create", path);
}

static bool write_part(const char *folder, struct snapshot_entry *entry, enum snapshot_part part,
                       const GString *text, struct output_access access, GError **error)
{
    g_autofree char *checksum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    g_strlcpy(entry->checksums[part], checksum, sizeof entry->checksums[part]);
    g_autofree char *path = snapshot_index_part_path(folder, entry, part);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GString) content = compressed(text);
    return content ? output_file_write(path, content, access, error)
                   : output_failure(error, "compress", path);
}

/* The index is written last, so parts that a killed run leaves are never read. */
static bool add(const char *folder, const struct snapshot *snapshot, const GArray *days,
                struct output_access access, GError **error)
{
    g_autoptr(GArray) entries = ARRAY_NEW(struct snapshot_entry);
    g_autofree char *cluster = g_strdup(snapshot->cluster);
    g_autofree char *day_folder = snapshot_index_path(folder, snapshot->time, NULL);
    g_autofree char *index = snapshot_index_path(folder, snapshot->time, SNAPSHOT_INDEX_NAME);
    bool goes_on = g_file_test(index, G_FILE_TEST_EXISTS);
    /* On a new day, the last one's index tells whether the folder is this cluster's. */
    if (days->len &&
        !snapshot_index_read(folder,
                             goes_on ? snapshot->time : g_array_index(days, int64_t, days->len - 1),
                             &cluster, entries, error))
        return false;
    if (!goes_on)
        g_array_set_size(entries, 0);
    if (!make_folder(day_folder, access, error))
        return false;
    struct snapshot_entry entry = {.time = snapshot->time};
    for (int part = 0; part < SNAPSHOT_PARTS; part++)
        if (snapshot->parts[part] &&
            !write_part(folder, &entry, part, snapshot->parts[part], access, error))
            return false;
    g_autoptr(GString) text = snapshot_index_format(cluster, g_array_append_val(entries, entry));
    return output_file_write(index, text, access, error);
}

/* Leaves a link, and a day whose index is not this cluster's. The index goes last, so that the
 * next run finishes what a killed one began. */
static bool remove_day(const char *folder, int64_t day, char *cluster, GError **error)
{
    g_autoptr(GArray) entries = ARRAY_NEW(struct snapshot_entry);
    g_autofree char *path = snapshot_index_path(folder, day, NULL);
    g_autofree char *index = snapshot_index_path(folder, day, SNAPSHOT_INDEX_NAME);
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        !snapshot_index_read(folder, day, &cluster, entries, NULL))
        return true;
    g_autoptr(GDir) listing = g_dir_open(path, 0, error);
    if (!listing)
        return false;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (snapshot_index_names_part(name) && unlink(file) != 0)
            return output_failure(error, "remove", file);
    }
    if (unlink(index) != 0)
        return output_failure(error, "remove", index);
    rmdir(path); /* stays if somebody has put a file in it */
    return true;
}

static bool write_locked(const char *folder, const struct snapshot *snapshot, int64_t keep,
                         struct output_access access, GError **error)
{
    g_autoptr(GArray) days = snapshot_index_days(folder, error);
    if (!days || !add(folder, snapshot, days, access, error))
        return false;
    ARRAY_FOREACH (int64_t, day, days)
        if (*day + DAY <= snapshot->time - keep &&
            !remove_day(folder, *day, snapshot->cluster, error))
            return false;
    return true;
}

bool snapshot_write(const char *folder, const struct snapshot *snapshot, int64_t keep,
                    struct output_access access, GError **error)
{
    if (!make_folder(folder, access, error))
        return false;
    /* NFS locks only files that are open for writing, so the folder itself will not do. */
    g_autofree char *path = g_build_filename(folder, ".swhy-snapshots.lock", NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool ok = lock >= 0 && flock(lock, LOCK_EX) == 0
                  ? write_locked(folder, snapshot, keep, access, error)
                  : output_failure(error, "lock", path);
    if (lock >= 0)
        close(lock);
    return ok;
}
