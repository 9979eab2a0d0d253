#include "audit/input/scontrol.h"

#include <string.h>

#include "audit/input/cluster/parts.h"
#include "audit/input/printed_time.h"
#include "audit/input/scontrol_forms.h"
#include "audit/input/scontrol_records.h"
#include "audit/input/slurm_conf.h"

struct scontrol {
    GStringChunk *strings;
    GPtrArray *stanzas; /* of every record */
    GPtrArray *sources;
    GArray *reservations;
    GError *fault;
    struct printed_zone zone;
};

struct scontrol *scontrol_create(void)
{
    struct scontrol *scontrol = g_new0(struct scontrol, 1);
    scontrol->strings = g_string_chunk_new(4096);
    scontrol->stanzas = g_ptr_array_new_with_free_func(g_free);
    scontrol->sources = g_ptr_array_new();
    scontrol->reservations = ARRAY_NEW(struct shown_reservation);
    return scontrol;
}

void scontrol_destroy(struct scontrol *scontrol)
{
    if (!scontrol)
        return;
    g_string_chunk_free(scontrol->strings);
    g_ptr_array_unref(scontrol->stanzas);
    g_ptr_array_unref(scontrol->sources);
    g_array_unref(scontrol->reservations);
    g_free(scontrol);
}

static const char *require(const struct stanza *stanza, const char *key)
{
    const char *text = stanza_text(stanza, key);
    if (!text)
        stanza_fail(stanza, NULL,
                    "the record of %.60s has no %s: it is cut off, or this is not scontrol's "
                    "output (slurm.conf goes with --slurm-conf)",
                    stanza_name(stanza), key);
    return text ? text : "";
}

static void check_node(const struct stanza *stanza)
{
    require(stanza, "CPUTot");
    require(stanza, "RealMemory");
    require(stanza, "NodeName");
    require(stanza, "State");
    stanza_bound(stanza, "CPUAlloc");
    stanza_bound(stanza, "AllocMem");
}

static void check_partition(const struct stanza *stanza)
{
    if (!stanza_flag(stanza, "Incomplete"))
        require(stanza, "State");
    require(stanza, stanza_key(stanza, "PriorityTier", "Priority"));
    require(stanza, "PartitionName");
    partition_state_read(stanza);
}

static int64_t read_time(struct scontrol *scontrol, const struct stanza *stanza, const char *key)
{
    struct printed_time time = {0};
    if (!printed_time_parse(&scontrol->zone, require(stanza, key), &time))
        stanza_refuse(stanza, key, "a whole date and time; run scontrol without SLURM_TIME_FORMAT");
    return time.earliest;
}

static void add_reservation(struct scontrol *scontrol, const struct stanza *stanza)
{
    struct shown_reservation reservation = {.stanza = stanza};
    reservation.period.start = read_time(scontrol, stanza, "StartTime");
    reservation.period.end = read_time(scontrol, stanza, "EndTime");
    g_array_append_val(scontrol->reservations, reservation);
}

static bool add_record(const struct config_line *line, void *context, GError **error)
{
    struct scontrol *scontrol = context;
    if (scontrol->stanzas->len == BUILDER_MAX_LINES)
        return set_error(error, "%s has more than %d records", line->file, BUILDER_MAX_LINES);
    struct stanza *stanza = stanza_create(line, scontrol->strings);
    g_ptr_array_add(scontrol->stanzas, stanza);
    stanza->fault = &scontrol->fault;
    if (stanza_is(stanza, "NodeName"))
        check_node(stanza);
    else if (stanza_is(stanza, "PartitionName"))
        check_partition(stanza);
    else if (stanza_is(stanza, "ReservationName"))
        add_reservation(scontrol, stanza);
    else if (stanza_is(stanza, "LicenseName"))
        require(stanza, "Total");
    stanza->fault = NULL;
    if (!scontrol->fault)
        return true;
    g_propagate_error(error, g_steal_pointer(&scontrol->fault));
    return false;
}

/* Closes `reader`. */
static bool read_all(struct scontrol *scontrol, struct line_reader *reader, GError **error)
{
    const char *name = g_string_chunk_insert(scontrol->strings, line_reader_name(reader));
    bool known = false;
    bool ok = line_reader_sees_json(reader)
                  ? scontrol_json_visit(reader, add_record, scontrol, &known, error)
                  : scontrol_text_visit(reader, add_record, scontrol, &known, error);
    line_reader_close(reader);
    g_ptr_array_add(scontrol->sources, (char *)name);
    return ok && (known || set_error(error,
                                     "%s is not the output of scontrol show node, partition, "
                                     "config, topology, reservation or licenses",
                                     name));
}

bool scontrol_read_file(struct scontrol *scontrol, const char *path, GError **error)
{
    struct line_reader *reader = line_reader_open(path, error);
    return reader && read_all(scontrol, reader, error);
}

bool scontrol_read_text(struct scontrol *scontrol, const char *name, const char *text,
                        GError **error)
{
    /* On a flat network, `show topology` prints nothing. */
    return !text[strspn(text, " \n")] ||
           read_all(scontrol, line_reader_from_text(name, g_string_new(text)), error);
}

/* `show config` prints one of each set of alternatives, which must hide slurm.conf's others. */
static bool hide_alternatives(const struct stanza *stanza, struct builder *builder, GError **error)
{
    static const char *const sets[][3] = {
        {"DefMemPerCPU", "DefMemPerNode", "DefMemPerCPU"},
        {"MaxMemPerCPU", "MaxMemPerNode", "MaxMemPerCPU"},
        {"DefMemPerGPU", "DefCpuPerGPU", "JobDefaults"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        if (!stanza_is(stanza, sets[i][1]) && !stanza_is(stanza, sets[i][2]))
            continue;
        struct config_pair blanks[] = {{sets[i][0], ""}, {sets[i][1], ""}};
        struct config_line line = {stanza->line.file, stanza->line.number, blanks,
                                   G_N_ELEMENTS(blanks)};
        return builder_add_observed(&line, builder, error);
    }
    return true;
}

struct cluster *scontrol_cluster(const struct scontrol *scontrol, const char *slurm_conf,
                                 const char *release, GError **error)
{
    struct builder *builder = builder_create(release);
    bool ok = !slurm_conf || slurm_conf_load(slurm_conf, builder, error);
    for (guint i = 0; ok && i < scontrol->stanzas->len; i++) {
        const struct stanza *stanza = scontrol->stanzas->pdata[i];
        ok = stanza_is(stanza, "ReservationName") ||
             (hide_alternatives(stanza, builder, error) &&
              builder_add_observed(&stanza->line, builder, error));
    }
    g_autoptr(GString) source = g_string_new(slurm_conf);
    for (guint i = 0; i < scontrol->sources->len; i++)
        g_string_append(g_string_append(source, source->len ? ", " : ""),
                        scontrol->sources->pdata[i]);
    struct cluster *cluster = ok ? builder_finish(builder, source->str, error) : NULL;
    builder_destroy(builder);
    return cluster;
}

void scontrol_complete_records(const struct scontrol *scontrol, struct records *records)
{
    ARRAY_FOREACH (const struct shown_reservation, reservation, scontrol->reservations)
        scontrol_records_add_reservation(records, reservation);
    for (guint i = 0; i < scontrol->stanzas->len; i++) {
        const struct stanza *stanza = scontrol->stanzas->pdata[i];
        if (stanza_is(stanza, "LicenseName") && stanza_flag(stanza, "Remote"))
            scontrol_records_add_license(records, stanza);
    }
}
