#include "audit/input/snapshots.h"

#include <inttypes.h>

#include "audit/input/scontrol.h"
#include "audit/input/sdiag.h"
#include "audit/input/snapshot/series.h"
#include "audit/model/timed.h"

/* A snapshot stays in force while a few after it are missed, but never for over an hour. */
enum { USUAL_INTERVAL = 5 * MINUTE, MISSED_SNAPSHOTS = 3, LONGEST_IN_FORCE = HOUR };

static int compare_times(const void *a, const void *b)
{
    return COMPARE(((const struct snapshot_entry *)a)->time,
                   ((const struct snapshot_entry *)b)->time);
}

/* Reads the indexes of the days around the window, and for the coverage the first and the last. */
static bool read_indexes(const char *folder, struct records *records, GArray *entries,
                         GError **error)
{
    g_autoptr(GArray) days = snapshot_index_days(folder, error);
    if (!days)
        return false;
    if (!days->len)
        return set_error(error, "%s holds no snapshots; swhy snapshot --out DIR makes them",
                         folder);
    g_autofree char *cluster =
        records->cluster_name ? g_strdup(records_text(records, records->cluster_name)) : NULL;
    for (guint i = 0; i < days->len; i++) {
        int64_t day = g_array_index(days, int64_t, i);
        bool near = day + DAY > records->window.start - DAY && day < records->window.end + DAY;
        if ((near || i == 0 || i == days->len - 1) &&
            !snapshot_index_read(folder, day, &cluster, entries, error))
            return false;
    }
    records->cluster_name = texts_add(records->texts, cluster);
    g_array_sort(entries, compare_times);
    const struct snapshot_entry *all = ARRAY_DATA(entries, struct snapshot_entry);
    if (entries->len)
        records->coverage[TABLE_SNAPSHOTS] =
            (struct coverage){true, all[0].time, all[entries->len - 1].time};
    /* With no history, the snapshots are all that there is to look at. */
    if (entries->len && !records->window.end)
        records->window =
            (struct period){all[entries->len - 1].time, all[entries->len - 1].time + 1};
    return true;
}

/* Keeps the window's snapshots, and the nearest on each side within a day: a later one dates the
 * drains that began before it. */
static void keep_window(GArray *entries, struct period window)
{
    const struct snapshot_entry *all = ARRAY_DATA(entries, struct snapshot_entry);
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        bool early = all[i].time < window.start - DAY ||
                     (i + 1 < entries->len && all[i + 1].time <= window.start);
        bool late = all[i].time > window.end + DAY || (kept && all[kept - 1].time >= window.end);
        if (!early && !late && (!kept || all[kept - 1].time != all[i].time))
            g_array_index(entries, struct snapshot_entry, kept++) = all[i];
    }
    g_array_set_size(entries, kept);
}

static int64_t median_interval(const struct snapshot_series *series)
{
    g_autoptr(GArray) intervals = ARRAY_NEW(struct timed);
    for (guint i = 1; i < series->count; i++)
        timed_add(intervals, series->entries[i].time - series->entries[i - 1].time, 0);
    timed_sort(intervals);
    return intervals->len ? timed_at(intervals, (intervals->len - 1) / 2) : USUAL_INTERVAL;
}

static int64_t *periods_in_force(const struct snapshot_series *series)
{
    int64_t *until = g_new(int64_t, series->count + 1);
    int64_t usual = MIN(median_interval(series), LONGEST_IN_FORCE);
    int64_t longest = CLAMP(usual * (MISSED_SNAPSHOTS + 1), MINUTE, LONGEST_IN_FORCE + MINUTE);
    struct period window = series->records->window;
    int64_t uncovered = period_seconds(window);
    for (guint i = 0; i < series->count; i++) {
        int64_t time = series->entries[i].time;
        int64_t next = i + 1 < series->count ? series->entries[i + 1].time : NEVER;
        until[i] = next - time <= longest ? next : time + usual;
        uncovered -= period_overlap(window, time, until[i]);
    }
    if (!series->count)
        records_note(series->records, "%s has no snapshot within a day of the window.",
                     series->folder);
    else if (uncovered > longest)
        records_note(series->records, "No snapshot is in force for %" PRId64 "%% of the window.",
                     MAX(uncovered * 100 / period_seconds(window), 1));
    return until;
}

static struct cluster *read_cluster(const struct snapshot_series *series, guint index,
                                    GError **error)
{
    g_autofree char *path =
        snapshot_index_part_path(series->folder, &series->entries[index], SNAPSHOT_CLUSTER);
    struct scontrol *scontrol = scontrol_create();
    struct cluster *cluster = scontrol_read_file(scontrol, path, error)
                                  ? scontrol_cluster(scontrol, NULL, NULL, error)
                                  : NULL;
    if (cluster) {
        cluster->source = cluster_own(cluster, g_strconcat("snapshots in ", series->folder, NULL));
        scontrol_complete_records(scontrol, series->records);
    }
    scontrol_destroy(scontrol);
    return cluster;
}

static bool add_clusters(const struct snapshot_series *series, GPtrArray *clusters, GError **error)
{
    const char *previous = "";
    for (guint i = 0; i < series->count; i++) {
        const struct snapshot_entry *entry = &series->entries[i];
        const char *checksum = entry->checksums[SNAPSHOT_CLUSTER];
        if (!*checksum || g_str_equal(checksum, previous) ||
            (clusters->len && entry->time >= series->records->window.end))
            continue;
        struct cluster *cluster = read_cluster(series, i, error);
        if (!cluster)
            return false;
        cluster->since = clusters->len ? entry->time : 0;
        g_ptr_array_add(clusters, cluster);
        previous = checksum;
    }
    return true;
}

static bool add_reports(const struct snapshot_series *series, GError **error)
{
    for (guint i = 0; i < series->count; i++) {
        g_autofree char *path =
            snapshot_index_part_path(series->folder, &series->entries[i], SNAPSHOT_SDIAG);
        if (*series->entries[i].checksums[SNAPSHOT_SDIAG] &&
            !sdiag_read(path, series->records, error))
            return false;
    }
    return true;
}

GPtrArray *snapshots_read(const char *folder, struct records *records, GError **error)
{
    g_autoptr(GArray) entries = ARRAY_NEW(struct snapshot_entry);
    g_autoptr(GPtrArray) clusters = g_ptr_array_new_with_free_func((GDestroyNotify)cluster_destroy);
    if (!read_indexes(folder, records, entries, error))
        return NULL;
    keep_window(entries, records->window);
    struct snapshot_series series = {.folder = folder,
                                     .records = records,
                                     .entries = ARRAY_DATA(entries, struct snapshot_entry),
                                     .count = entries->len};
    g_autofree int64_t *until = periods_in_force(&series);
    series.until = until;
    ARRAY_FOREACH (const struct snapshot_entry, entry, entries)
        g_array_append_vals(records->snapshots, &(struct snapshot_record){entry->time}, 1);
    bool ok = add_clusters(&series, clusters, error) &&
              snapshot_series_add_states(&series, error) &&
              snapshot_series_add_reservations(&series, error) &&
              snapshot_series_add_sightings(&series, error) && add_reports(&series, error);
    return ok ? g_steal_pointer(&clusters) : NULL;
}
