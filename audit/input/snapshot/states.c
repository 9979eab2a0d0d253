#include <string.h>

#include "audit/input/snapshot/series.h"
#include "audit/model/hostlist.h"
#include "audit/model/keyed.h"

/* Completing and booting usually pass long before the next snapshot. */
enum { BRIEF_STATE_SECONDS = 30 };

#define OUT_OF_SERVICE ((uint32_t)(NODE_BASE_MASK | NODE_FLAG_DRAIN | NODE_FLAG_FAIL))
#define PARTITION_CLOSED UINT32_MAX

/* A node or partition in one state through consecutive snapshots. It left that state between
 * last_seen and the period's end. */
struct spell {
    struct period period;
    int64_t last_seen;
    text_id name;
    uint32_t state;
};

struct states {
    const struct snapshot_series *series;
    guint index;
    GArray *spells;
    struct keyed latest; /* by name and state: one more than the index of the last spell */
};

/* `since` is when the node's reason was set, or 0. */
static void see(struct states *states, text_id name, uint32_t state, int64_t since)
{
    const struct snapshot_series *series = states->series;
    int64_t now = series->entries[states->index].time;
    uint32_t key[] = {name, state};
    uint32_t number = keyed_number(&states->latest, key, sizeof key, NULL);
    guint *place = KEYED_VALUE(&states->latest, guint, number);
    struct spell *spell = *place ? &g_array_index(states->spells, struct spell, *place - 1) : NULL;
    int64_t not_before = states->index ? series->entries[states->index - 1].time : 0;
    /* An unchanged reason proves that the state lasted, even across a gap. */
    if (!spell || spell->last_seen != not_before ||
        (spell->period.end != now && !(since && since <= not_before))) {
        struct spell begun = {.period.start = since > not_before && since < now ? since : now,
                              .name = name,
                              .state = state};
        *place = g_array_append_val(states->spells, begun)->len;
        spell = &g_array_index(states->spells, struct spell, *place - 1);
    }
    spell->last_seen = now;
    spell->period.end = series->until[states->index];
}

static bool visit_line(char *line, void *context)
{
    struct states *states = context;
    const char *kind = strsep(&line, " ");
    text_id name = texts_add(states->series->records->texts, strsep(&line, " "));
    uint32_t state = 0;
    uint32_t since = 0;
    if (name && g_str_equal(kind, "partition")) {
        see(states, name, PARTITION_CLOSED, 0);
        return true;
    }
    if (!name || !line || !snapshot_series_number(&line, &state) ||
        !snapshot_series_number(&line, &since))
        return false;
    if (state & OUT_OF_SERVICE)
        see(states, name, state & OUT_OF_SERVICE, since);
    else
        see(states, name, state, 0);
    return true;
}

/* The spells of each name (GPtrArray of struct spell *). */
static GHashTable *spells_by_name(const GArray *spells, bool partitions)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    ARRAY_FOREACH (struct spell, spell, spells) {
        void *name = GUINT_TO_POINTER(spell->name);
        if ((spell->state == PARTITION_CLOSED) != partitions)
            continue;
        if (!g_hash_table_contains(table, name))
            g_hash_table_insert(table, name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(table, name), spell);
    }
    return table;
}

/* The last of the name's spells that was seen before `time`, or NULL. */
static struct spell *spell_before(GHashTable *table, text_id name, int64_t time)
{
    const GPtrArray *spells = g_hash_table_lookup(table, GUINT_TO_POINTER(name));
    guint low = 0;
    BISECT(low, spells ? spells->len : 0, ((struct spell *)spells->pdata[at])->last_seen < time);
    return low ? spells->pdata[low - 1] : NULL;
}

static void end_by(struct spell *spell, int64_t time)
{
    if (spell)
        spell->period.end = MIN(spell->period.end, time);
}

struct job_start {
    const struct records *records;
    GHashTable *nodes;
    int64_t time;
};

static void end_by_start(const char *node, void *context)
{
    const struct job_start *start = context;
    end_by(spell_before(start->nodes, texts_find(start->records->texts, node), start->time),
           start->time);
}

/* The history may date an end better: by the event's own end, or by a job that started there. */
static void refine(const struct records *records, const GArray *spells)
{
    g_autoptr(GHashTable) nodes = spells_by_name(spells, false);
    g_autoptr(GHashTable) partitions = spells_by_name(spells, true);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        struct job_start start = {records, nodes, job->start};
        end_by(spell_before(partitions, job->partition, job->start), job->start);
        if (job->start && g_hash_table_size(nodes))
            hostlist_visit(records_text(records, job->nodelist), end_by_start, &start, NULL);
    }
    ARRAY_FOREACH (struct event_record, event, records->events) {
        int64_t end = event->end ? event->end : NEVER;
        struct spell *spell = spell_before(nodes, event->node, end);
        bool out = event->state & (NODE_FLAG_DRAIN | NODE_FLAG_FAIL) ||
                   (event->state & NODE_BASE_MASK) == NODE_BASE_DOWN;
        if (spell && out && spell->state & OUT_OF_SERVICE && event->start < spell->period.end)
            end_by(spell, end);
    }
}

static void add_spell(struct records *records, const struct spell *spell)
{
    if (spell->state == PARTITION_CLOSED) {
        struct partition_outage outage = {spell->period, spell->name};
        g_array_append_val(records->partition_outages, outage);
        return;
    }
    struct event_record event = {.start = spell->period.start,
                                 .end = spell->period.end,
                                 .state = spell->state,
                                 .node = spell->name,
                                 .observed = true};
    if (!(spell->state & OUT_OF_SERVICE))
        event.end = MIN(event.end, spell->last_seen + BRIEF_STATE_SECONDS);
    g_array_append_val(records->events, event);
}

bool snapshot_series_add_states(const struct snapshot_series *series, GError **error)
{
    g_autoptr(GArray) spells = ARRAY_NEW(struct spell);
    struct states states = {.series = series, .spells = spells};
    bool ok = true;
    keyed_init(&states.latest, sizeof(guint));
    for (; ok && states.index < series->count; states.index++)
        ok = snapshot_series_visit(series, states.index, SNAPSHOT_STATES, visit_line, &states,
                                   error);
    keyed_clear(&states.latest);
    if (ok && spells->len)
        refine(series->records, spells);
    ARRAY_FOREACH (struct spell, spell, spells)
        add_spell(series->records, spell);
    return ok;
}
