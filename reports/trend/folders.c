#include "reports/trend/folders.h"

#include "audit/tally/slicing.h"
#include "reports/journal_csv.h"
#include "reports/output_file.h"
#include "reports/recap_json.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

/* Enough for ROOT/cluster/year/month/day, and an end to loops of symbolic links. */
enum { DEEPEST_SEARCH = 5 };

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool search(const char *path, int depth, GPtrArray *folders, GError **error)
{
    g_autofree char *recap = g_build_filename(path, RECAP_FILE, NULL);
    if (g_file_test(recap, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(folders, g_strdup(path));
        return true;
    }
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, alphasort);
    bool ok = count >= 0 || output_failure(error, "read", path);
    for (int i = 0; i < count; i++) {
        g_autofree char *inner = g_build_filename(path, entries[i]->d_name, NULL);
        if (ok && depth < DEEPEST_SEARCH && !g_str_equal(entries[i]->d_name, "lost+found") &&
            g_file_test(inner, G_FILE_TEST_IS_DIR))
            ok = search(inner, depth + 1, folders, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool trend_folders_find(const char *path, GPtrArray *folders, GError **error)
{
    guint before = folders->len;
    return search(path, 0, folders, error) &&
           (folders->len > before ||
            set_error(error, "%s holds no report: there is no " RECAP_FILE " in or under it",
                      path));
}

struct found {
    const char *folder;
    struct timespec written;
    struct recap *recap;
    GError *error;
};

static void read_found(void *data, void *context G_GNUC_UNUSED)
{
    struct found *found = data;
    g_autofree char *path = g_build_filename(found->folder, RECAP_FILE, NULL);
    struct stat status = {0};
    stat(path, &status);
    found->written = status.st_mtim;
    found->recap = recap_json_read(found->folder, &found->error);
}

/* A report that was made after Slurm purged its jobs must not displace one that had them. */
static int latest_first(const void *a, const void *b)
{
    const struct found *x = a;
    const struct found *y = b;
    int order = COMPARE(x->recap && x->recap->purged, y->recap && y->recap->purged);
    order = order ? order : COMPARE(y->written.tv_sec, x->written.tv_sec);
    order = order ? order : COMPARE(y->written.tv_nsec, x->written.tv_nsec);
    return order ? order : strcmp(y->folder, x->folder);
}

static bool add_reports(const GPtrArray *folders, int threads, struct trend *trend,
                        GPtrArray *left_out, GError **error)
{
    g_autoptr(GArray) all = g_array_set_size(ARRAY_NEW(struct found), folders->len);
    for (guint i = 0; i < folders->len; i++)
        g_array_index(all, struct found, i).folder = folders->pdata[i];
    slicing_run(all, read_found, NULL, threads);
    g_array_sort(all, latest_first);
    bool ok = true;
    ARRAY_FOREACH (struct found, found, all) {
        if (!found->recap) {
            g_propagate_error(ok ? error : NULL, found->error);
            ok = false;
        } else if (trend_objection(found->recap)) {
            g_ptr_array_add(left_out, g_strdup_printf("%s is left out: %s", found->folder,
                                                      trend_objection(found->recap)));
            recap_destroy(found->recap);
        } else {
            trend_add_report(trend, found->recap, found->folder);
        }
    }
    return ok;
}

struct reading {
    struct trend_report *report;
    enum grain grain;
};

static void post(const struct posting *posting, void *context)
{
    const struct reading *reading = context;
    trend_post(reading->report, reading->grain, posting);
}

static bool read_journals(struct trend_report *report, GError **error)
{
    for (enum grain grain = 0; grain < GRAINS && report->unread->len; grain++) {
        if (!journal_csv_read(report->origin, grain, post, &(struct reading){report, grain}, error))
            return false;
        trend_end_journal(report);
    }
    return true;
}

bool trend_folders_read(const GPtrArray *folders, int threads, struct trend *trend,
                        GPtrArray *left_out, GError **error)
{
    if (!add_reports(folders, threads, trend, left_out, error))
        return false;
    trend_share_out(trend);
    bool ok = trend_lay_out(trend, error);
    for (guint i = 0; ok && i < trend->reports->len; i++)
        ok = read_journals(trend->reports->pdata[i], error);
    if (ok)
        trend_finish(trend);
    return ok;
}
