#include "reports/csv_writer.h"
#include "reports/whatif/writers.h"

enum { SHARE_DECIMALS = 4 };

static void add_standing(struct csv_writer *writer, const struct standing *standing)
{
    csv_writer_uint(writer, standing->jobs);
    csv_writer_uint(writer, standing->wait_seconds);
    csv_writer_uint(writer, standing->p50);
    csv_writer_uint(writer, standing->p90);
}

static void add_share(struct csv_writer *writer, double share)
{
    if (share < 0)
        csv_writer_empty(writer);
    else
        csv_writer_real(writer, share, SHARE_DECIMALS);
}

static void write_partitions(struct csv_writer *writer, const struct comparison *comparison)
{
    csv_writer_header(writer, "scenario,partition,jobs,wait_seconds,p50,p90,utilisation,users,"
                              "gpu_utilisation");
    for (int s = 0; s < SCENARIOS; s++) {
        for (int grouping = GROUPING_ALL; grouping <= GROUPING_PARTITION; grouping++) {
            ARRAY_FOREACH (const struct standing_row, row, comparison->standings.rows[grouping]) {
                csv_writer_text(writer, scenario_name(s));
                csv_writer_text(writer, row->name);
                add_standing(writer, &row->in[s]);
                add_share(writer, row->in[s].cpu_use);
                csv_writer_uint(writer, row->in[s].users);
                add_share(writer, row->in[s].gpu_use);
                csv_writer_end_row(writer);
            }
        }
    }
}

static void write_groups(struct csv_writer *writer, const struct comparison *comparison)
{
    csv_writer_header(writer, "scenario,grouping,name,jobs,wait_seconds,p50,p90,users");
    for (int s = 0; s < SCENARIOS; s++) {
        for (int grouping = GROUPING_ACCOUNT; grouping < GROUPINGS; grouping++) {
            ARRAY_FOREACH (const struct standing_row, row, comparison->standings.rows[grouping]) {
                csv_writer_text(writer, scenario_name(s));
                csv_writer_text(writer, grouping_name(grouping));
                csv_writer_text(writer, row->name);
                add_standing(writer, &row->in[s]);
                csv_writer_uint(writer, row->in[s].users);
                csv_writer_end_row(writer);
            }
        }
    }
}

static void write_causes(struct csv_writer *writer, const struct comparison *comparison)
{
    csv_writer_header(writer, "scenario,cause,seconds");
    for (int s = SCENARIO_BASELINE; s < SCENARIOS; s++) {
        const struct projection *projection =
            s == SCENARIO_BASELINE ? comparison->baseline : comparison->changed;
        for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++) {
            csv_writer_text(writer, scenario_name(s));
            csv_writer_text(writer, cause_name(cause));
            csv_writer_uint(writer, projection->by_cause[cause]);
            csv_writer_end_row(writer);
        }
    }
}

static void write_casualties(struct csv_writer *writer, const struct comparison *comparison)
{
    const struct history *history = comparison->changed->history;
    g_autoptr(GString) name = g_string_new(NULL);
    csv_writer_header(writer, "job_id,user,account,partition,detail");
    ARRAY_FOREACH (const struct casualty, casualty, comparison->casualties) {
        const struct job_record *job = records_job(history->records, casualty->job);
        history_job_name(history, casualty->job, g_string_truncate(name, 0));
        csv_writer_text(writer, name->str);
        csv_writer_text(writer, records_text(history->records, job->user));
        csv_writer_text(writer, records_text(history->records, job->account));
        csv_writer_text(writer, records_text(history->records, job->partition));
        csv_writer_text(writer, detail_name(casualty->detail));
        csv_writer_end_row(writer);
    }
}

bool whatif_csv_write(const struct comparison *comparison, const char *directory, GError **error)
{
    static const struct {
        const char *name;
        void (*write)(struct csv_writer *writer, const struct comparison *comparison);
    } files[] = {
        {"whatif.csv", write_partitions},
        {"whatif-groups.csv", write_groups},
        {"whatif-causes.csv", write_causes},
        {"whatif-impossible.csv", write_casualties},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(directory, files[i].name, NULL);
        struct csv_writer *writer = csv_writer_open(path, error);
        if (!writer)
            return false;
        files[i].write(writer, comparison);
        if (!csv_writer_close(writer, error))
            return false;
    }
    return true;
}
