#include "audit/input/sacct.h"

#include "audit/input/sacct/jobs.h"
#include "audit/input/sacct/span.h"
#include "audit/input/sacctmgr/log.h"
#include "audit/input/sacctmgr/owners.h"
#include "audit/input/sacctmgr/periods.h"
#include "audit/input/tres_names.h"

static const struct {
    enum sacctmgr_kind kind;
    enum table table;
    const char *what, *loss;
} listings[] = {
    {SACCTMGR_ASSOCS, TABLE_ASSOCS, "assoc", "limits on accounts and users"},
    {SACCTMGR_QOS, TABLE_QOS, "qos", "QOS limits"},
    {SACCTMGR_EVENTS, TABLE_EVENTS, "event", "nodes out of service"},
    {SACCTMGR_RESERVATIONS, TABLE_RESERVATIONS, "reservation", "reservations"},
};

static void describe_listings(const struct sacctmgr *sacctmgr)
{
    struct records *records = sacctmgr->records;
    records->coverage[TABLE_TRES].available = true;
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        bool given = sacctmgr->given[listings[i].kind];
        records->coverage[listings[i].table].available = given;
        if (!given && records->jobs->len)
            records_note(records, "Without the output of sacctmgr show %s, %s are not known.",
                         listings[i].what, listings[i].loss);
    }
}

static bool join(struct sacctmgr *sacctmgr, GArray *owners, GError **error)
{
    struct records *records = sacctmgr->records;
    if (!sacctmgr_choose_cluster(sacctmgr, error) ||
        !sacctmgr_add_assocs(sacctmgr, owners, error) ||
        !sacctmgr_add_qos(sacctmgr, owners, error) || !sacctmgr_add_events(sacctmgr, error) ||
        !sacctmgr_add_reservations(sacctmgr, owners, error) ||
        !sacctmgr_log_add_changes(sacctmgr, error))
        return false;
    sacctmgr_drop_inherited(records);
    sacctmgr_end_runaways(sacctmgr);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        const struct job_owner *owner = &g_array_index(owners, struct job_owner, job->assoc_id);
        job->assoc_id = owner->assoc_id;
        job->qos_id = owner->qos_id;
        job->reservation_id = owner->reservation_id;
    }
    describe_listings(sacctmgr);
    return true;
}

static bool read_all(const struct sacct_source *source, struct sacctmgr *sacctmgr,
                     struct sacct_jobs *jobs, const GPtrArray *sacct_outputs,
                     const GPtrArray *sacctmgr_outputs, GError **error)
{
    struct records *records = sacctmgr->records;
    for (guint i = 0; i < sacctmgr_outputs->len; i++)
        if (!sacctmgr_read(sacctmgr, sacctmgr_outputs->pdata[i], error))
            return false;
    tres_names_define_builtin(records);
    sacctmgr_log_define_tres(sacctmgr);
    for (guint i = 0; i < sacct_outputs->len; i++)
        if (!sacct_jobs_read(jobs, sacct_outputs->pdata[i], error))
            return false;
    GArray *owners = sacct_jobs_finish(jobs, error);
    if (!owners)
        return false;
    records->coverage[TABLE_JOBS].available = sacct_outputs->len > 0;
    sacct_span_assess(records, source->all_jobs);
    sacct_jobs_number_tasks(records);
    if (!join(sacctmgr, owners, error))
        return false;
    const struct coverage *held = &records->coverage[TABLE_JOBS];
    records->window = (struct period){held->first, held->last + (held->last != 0)};
    return true;
}

struct records *sacct_read_outputs(const struct sacct_source *source,
                                   const GPtrArray *sacct_outputs,
                                   const GPtrArray *sacctmgr_outputs, GError **error)
{
    struct records *records = records_create();
    g_autofree char *cluster = g_ascii_strdown(source->cluster ? source->cluster : "", -1);
    records->cluster_name = texts_add(records->texts, cluster);
    records->gaps = GAP_SCRIPTS;
    struct sacctmgr *sacctmgr = sacctmgr_create(records, source->utc);
    struct sacct_jobs *jobs = sacct_jobs_create(records, source->format, source->utc);
    if (!read_all(source, sacctmgr, jobs, sacct_outputs, sacctmgr_outputs, error))
        g_clear_pointer(&records, records_destroy);
    sacct_jobs_destroy(jobs);
    sacctmgr_destroy(sacctmgr);
    return records;
}

static bool open_all(const char *const *paths, GPtrArray *readers, GError **error)
{
    for (; paths && *paths; paths++) {
        struct line_reader *reader = line_reader_open(*paths, error);
        if (!reader)
            return false;
        g_ptr_array_add(readers, reader);
    }
    return true;
}

struct records *sacct_read(const struct sacct_source *source, GError **error)
{
    g_autoptr(GPtrArray) sacct = line_reader_array();
    g_autoptr(GPtrArray) sacctmgr = line_reader_array();
    if (!open_all(source->sacct_files, sacct, error) ||
        !open_all(source->sacctmgr_files, sacctmgr, error))
        return NULL;
    struct records *records = sacct_read_outputs(source, sacct, sacctmgr, error);
    if (records) {
        g_autofree char *name =
            sacct->len == 1
                ? g_strconcat("sacct output in ", line_reader_name(sacct->pdata[0]), NULL)
                : g_strdup(sacct->len ? "sacct output" : "sacctmgr output");
        records->source = texts_add(records->texts, name);
    }
    return records;
}
