#include "audit/input/scontrol.h"
#include "audit/input/snapshot/series.h"
#include "audit/model/keyed.h"

/* Above Slurm's ids, and those made up for scontrol's reservations. */
#define FIRST_MADE_UP_ID (UINT32_C(3) << 29)

/* A reservation as consecutive snapshots showed it; an edit begins another. */
struct version {
    struct reservation_record record;
    guint last_seen;
};

/* Fills `shown` (struct reservation_record) with one snapshot's reservations. */
static bool read_shown(const struct snapshot_series *series, guint index, GArray *shown,
                       GError **error)
{
    g_autofree char *path =
        snapshot_index_part_path(series->folder, &series->entries[index], SNAPSHOT_RESERVATIONS);
    struct scontrol *scontrol = scontrol_create();
    struct records apart = *series->records;
    apart.reservations = g_array_set_size(shown, 0);
    bool ok = !*series->entries[index].checksums[SNAPSHOT_RESERVATIONS] ||
              scontrol_read_file(scontrol, path, error);
    if (ok)
        scontrol_complete_records(scontrol, &apart);
    scontrol_destroy(scontrol);
    return ok;
}

static void see(const struct snapshot_series *series, guint index,
                const struct reservation_record *shown, struct keyed *versions)
{
    int64_t key[] = {shown->name, shown->nodelist, shown->start, shown->end};
    bool added = false;
    uint32_t number = keyed_number(versions, key, sizeof key, &added);
    struct version *version = KEYED_VALUE(versions, struct version, number);
    if (added) {
        version->record = *shown;
        version->record.id = FIRST_MADE_UP_ID + number;
        if (snapshot_series_follows(series, index, SNAPSHOT_RESERVATIONS))
            version->record.created = series->entries[index].time;
    }
    version->last_seen = index;
}

/* False unless the first `count` of the records' reservations have it. */
static bool complete_known(struct records *records, guint count,
                           const struct reservation_record *seen, GHashTable *dated)
{
    bool found = false;
    for (guint i = 0; i < count; i++) {
        struct reservation_record *known =
            &g_array_index(records->reservations, struct reservation_record, i);
        if (known->name != seen->name || known->start >= seen->end || known->end <= seen->start)
            continue;
        found = true;
        if (!known->nodelist) {
            known->nodelist = seen->nodelist;
            known->flags |= seen->flags;
        }
        if (g_hash_table_add(dated, GUINT_TO_POINTER(i)))
            known->created = MIN(seen->created, known->start);
    }
    return found;
}

static void add_versions(const struct snapshot_series *series, const GArray *versions)
{
    struct records *records = series->records;
    g_autoptr(GHashTable) dated = g_hash_table_new(NULL, NULL);
    guint known = records->reservations->len;
    ARRAY_FOREACH (struct version, version, versions) {
        struct reservation_record *seen = &version->record;
        if (version->last_seen + 1 < series->count && series->until[version->last_seen] < seen->end)
            seen->removed = series->until[version->last_seen];
        if (seen->removed > seen->start)
            seen->end = seen->removed;
        if (!complete_known(records, known, seen, dated))
            g_array_append_vals(records->reservations, seen, 1);
    }
    bool lacks_nodes = false;
    ARRAY_FOREACH (struct reservation_record, reservation, records->reservations)
        lacks_nodes |= !reservation->nodelist;
    if (!lacks_nodes)
        records->gaps &= ~(unsigned)GAP_RESERVATION_NODES;
}

bool snapshot_series_add_reservations(const struct snapshot_series *series, GError **error)
{
    g_autoptr(GArray) shown = ARRAY_NEW(struct reservation_record);
    struct keyed versions;
    bool ok = true;
    keyed_init(&versions, sizeof(struct version));
    for (guint i = 0; ok && i < series->count; i++) {
        ok = snapshot_series_repeats(series, i, SNAPSHOT_RESERVATIONS) ||
             read_shown(series, i, shown, error);
        ARRAY_FOREACH (struct reservation_record, reservation, shown)
            see(series, i, reservation, &versions);
    }
    add_versions(series, versions.values);
    keyed_clear(&versions);
    return ok;
}
