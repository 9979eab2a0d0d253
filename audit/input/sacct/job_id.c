#include "audit/input/sacct/job_id.h"

#include <string.h>

#include "audit/model/slurm_text.h"

bool sacct_job_id_is_step(const struct listing_row *row)
{
    const char *id =
        row->cells[row->cells[SACCT_JOB_ID].length ? SACCT_JOB_ID : SACCT_JOB_ID_RAW].text;
    const char *stop = id + strspn(id, "0123456789_+");
    /* Steps have no partition. With one, "12.0" is a spreadsheet's way to write 12. */
    return *stop == '.' && !(g_str_equal(stop, ".0") && row->cells[SACCT_PARTITION].length);
}

/* "4-99:2%5", which ends in "..." if it was too long, or a hex mask. Returns where it ends. */
static const char *read_tasks(const char *text, struct texts *texts, struct job_record *job,
                              bool *cut_off)
{
    if (g_str_has_prefix(text, "0x")) {
        g_autoptr(GString) list = g_string_new("");
        size_t length = strcspn(text, "%]");
        task_list_from_mask(text, length, list);
        job->array_tasks = texts_add(texts, list->str);
        text += length;
    } else {
        size_t length = strspn(text, "0123456789,-:");
        size_t dots = strspn(text + length, ".");
        const char *last_comma = memrchr(text, ',', length);
        *cut_off |= dots > 0;
        job->array_tasks =
            texts_add_bytes(texts, text, dots && last_comma ? (size_t)(last_comma - text) : length);
        text += length + dots;
    }
    if (*text == '%') {
        text++;
        digits_read_id(&text, &job->array_throttle);
    }
    return text;
}

static bool read_printed(const char *text, struct texts *texts, struct job_record *job,
                         bool *cut_off)
{
    uint32_t id = 0;
    uint32_t offset = 0;
    if (!digits_read_id(&text, &id) || !id)
        return false;
    job->job_id = id;
    if (g_str_has_prefix(text, "_[")) {
        job->array_job_id = id;
        return g_str_equal(read_tasks(text + 2, texts, job, cut_off), "]") && job->array_tasks;
    }
    if (*text == '_') {
        text++;
        job->array_job_id = id;
        job->job_id = 0;
        return digits_read_id(&text, &job->array_task_id) && !*text;
    }
    if (*text != '+')
        return !*text || g_str_equal(text, ".0");
    text++;
    if (!digits_read_id(&text, &offset) || offset > UINT16_MAX)
        return false;
    job->het_job_id = id;
    job->het_offset = (uint16_t)offset;
    job->job_id = id + offset;
    return !*text;
}

static uint32_t number_or(const struct listing_row *row, enum sacct_column column, uint32_t unset)
{
    uint32_t number = 0;
    bool set = row->cells[column].length && listing_number(row->cells[column].text, &number);
    return set && number < UNSET ? number : unset;
}

static void read_json(const struct listing_row *row, struct texts *texts, struct job_record *job,
                      bool *cut_off)
{
    job->array_job_id = number_or(row, SACCT_ARRAY_JOB_ID, 0);
    job->het_job_id = number_or(row, SACCT_HET_JOB_ID, 0);
    if (job->het_job_id)
        job->het_offset = (uint16_t)number_or(row, SACCT_HET_OFFSET, 0);
    if (!job->array_job_id)
        return;
    job->array_task_id = number_or(row, SACCT_ARRAY_TASK_ID, UNSET);
    job->array_throttle = number_or(row, SACCT_ARRAY_THROTTLE, 0);
    if (job->array_task_id == UNSET)
        read_tasks(row->cells[SACCT_ARRAY_TASKS].text, texts, job, cut_off);
}

bool sacct_job_id_read(const struct listing_row *row, struct texts *texts, struct job_record *job,
                       bool *cut_off, GError **error)
{
    const char *printed = row->cells[SACCT_JOB_ID].text;
    const char *raw = row->cells[SACCT_JOB_ID_RAW].text;
    job->array_task_id = UNSET;
    if (!*printed)
        read_json(row, texts, job, cut_off);
    else if (!read_printed(printed, texts, job, cut_off))
        return listing_bad_value(row, "JobID", printed, "a job id", error);
    if ((*raw || !*printed) && (!listing_number(raw, &job->job_id) || !job->job_id))
        return listing_bad_value(row, "JobIDRaw", raw, "a job id", error);
    return true;
}
