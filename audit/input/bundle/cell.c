#include "audit/input/bundle/cell.h"

#include "audit/model/hostlist.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

#include <math.h>
#include <string.h>

static bool read_whole(const char *text, uint64_t *value)
{
    return digits_read(&text, value) && !*text;
}

static bool store(void *field, size_t size, uint64_t value)
{
    if (size == sizeof(uint32_t))
        *(uint32_t *)field = (uint32_t)value;
    else if (size == sizeof(uint16_t))
        *(uint16_t *)field = (uint16_t)value;
    else if (size == sizeof(uint8_t))
        *(uint8_t *)field = (uint8_t)value;
    else
        *(uint64_t *)field = value;
    return true;
}

static bool read_unsigned(const char *text, void *field, size_t size)
{
    uint64_t value = 0;
    if (!read_whole(text, &value)) {
        bool unset = g_ascii_strcasecmp(text, "unset") == 0;
        if (!unset && g_ascii_strcasecmp(text, "unlimited") != 0)
            return false;
        value = unset ? UNSET : UNLIMITED;
    }
    return (size == sizeof value || value >> (8 * size) == 0) && store(field, size, value);
}

static bool read_signed(const char *text, void *field, size_t size, bool may_be_negative)
{
    bool negative = may_be_negative && *text == '-';
    uint64_t value = 0;
    return read_whole(text + negative, &value) &&
           value <= (size == sizeof(int) ? INT32_MAX : NEVER) &&
           store(field, size, negative ? -value : value);
}

static bool read_choice(const struct bundle_column *column, const char *text, void *field)
{
    for (size_t i = 0; column->choices[i]; i++)
        if (g_ascii_strcasecmp(column->choices[i], text) == 0)
            return store(field, column->size, i);
    return false;
}

static bool read_policy_field(const char *text, enum policy_field *field)
{
    for (*field = 0; *text && *field < POLICY_FIELDS; ++*field)
        if (g_ascii_strcasecmp(policy_field_name(*field), text) == 0)
            return true;
    return false;
}

static bool read_mem_req(const char *text, uint64_t *field)
{
    if (!digits_read(&text, field) || *field >= MEM_PER_CPU)
        return false;
    *field |= *text ? MEM_PER_CPU : 0;
    return !*text || g_ascii_strcasecmp(text, "/cpu") == 0;
}

static bool read_real(const char *text, double *field)
{
    char *end = NULL;
    *field = g_ascii_strtod(text, &end);
    return *text && !*end && isfinite(*field);
}

static guint hash_job(const void *job)
{
    return ((const struct job_record *)job)->job_id;
}

static gboolean is_same_run(const void *left, const void *right)
{
    const struct job_record *a = left;
    const struct job_record *b = right;
    return a->job_id == b->job_id && a->submit == b->submit;
}

static bool read_job(struct cell_scope *scope, const char *text, uint32_t *field)
{
    if (!scope->jobs) {
        scope->jobs = g_hash_table_new(hash_job, is_same_run);
        ARRAY_FOREACH (struct job_record, job, scope->records->jobs)
            g_hash_table_add(scope->jobs, job);
    }
    uint64_t id = 0;
    uint64_t submit = 0;
    if (!digits_read(&text, &id) || *text != '@' || !read_whole(text + 1, &submit) ||
        (id | submit) > UINT32_MAX)
        return false;
    struct job_record wanted = {.job_id = (uint32_t)id, .submit = (uint32_t)submit};
    const struct job_record *job = g_hash_table_lookup(scope->jobs, &wanted);
    *field = job ? (uint32_t)(job - records_job(scope->records, 0)) : 0;
    return job != NULL;
}

static char **read_list(struct cluster *cluster, const char *text, const char *separator)
{
    if (!*text)
        return NULL;
    char **items = cluster_own(cluster, g_strsplit(text, separator, -1));
    size_t kept = 0;
    for (char **item = items; *item; item++)
        if (*(char *)cluster_own(cluster, *item))
            items[kept++] = *item;
    items[kept] = NULL;
    return items;
}

/* Node names or positive sizes, which the model holds in ascending order and once each. */
static bool read_ints(struct cluster *cluster, const char *text, bool are_nodes, void *field)
{
    g_autoptr(GPtrArray) items = *text ? hostlist_expand(text, NULL) : g_ptr_array_new();
    if (!items || !items->len)
        return items != NULL;
    int *values = cluster_own(cluster, g_new(int, items->len));
    for (guint i = 0; i < items->len; i++) {
        if (are_nodes)
            values[i] = cluster_find_node(cluster, items->pdata[i]);
        else if (!read_signed(items->pdata[i], &values[i], sizeof(int), false) || !values[i])
            return false;
    }
    qsort(values, items->len, sizeof(int), compare_ints);
    for (guint i = 1; i < items->len; i++)
        if (values[i] == values[i - 1])
            return false;
    bundle_list_set(field, 0, (struct bundle_list){values, (int)items->len});
    return values[0] != NONE;
}

/* The row still holds the one before it, which often has the same text. */
static bool read_text(struct texts *texts, const struct csv_cell *cell, text_id *field)
{
    if (!cell->length)
        *field = 0;
    else if (texts_length(texts, *field) != cell->length ||
             memcmp(texts_get(texts, *field), cell->text, cell->length) != 0)
        *field = texts_add_bytes(texts, cell->text, cell->length);
    return true;
}

bool cell_read(struct cell_scope *scope, const struct bundle_column *column,
               const struct csv_cell *cell, void *row)
{
    void *field = (char *)row + column->offset;
    const char *text = cell->text;
    switch (column->type) {
    case COLUMN_INT:
    case COLUMN_COUNT:
        return read_signed(text, field, column->size, column->type == COLUMN_INT);
    case COLUMN_UINT:
        return read_unsigned(text, field, column->size);
    case COLUMN_CHOICE:
        return read_choice(column, text, field);
    case COLUMN_FIELD:
        return read_policy_field(text, field);
    case COLUMN_MEM_REQ:
        return read_mem_req(text, field);
    case COLUMN_REAL:
        return read_real(text, field);
    case COLUMN_TEXT:
        return read_text(scope->records->texts, cell, field);
    case COLUMN_JOB:
        return read_job(scope, text, field);
    case COLUMN_STRING:
    case COLUMN_OPTIONAL:
        if (*text || column->type == COLUMN_STRING)
            *(const char **)field = cluster_own(scope->cluster, g_strdup(text));
        return true;
    case COLUMN_LIST:
        *(char ***)field = read_list(scope->cluster, text, column->choices[0]);
        return true;
    case COLUMN_NODES:
    case COLUMN_SIZES:
        return read_ints(scope->cluster, text, column->type == COLUMN_NODES, field);
    }
    return false;
}

const char *cell_expectation(const struct bundle_column *column)
{
    switch (column->type) {
    case COLUMN_CHOICE:
    case COLUMN_FIELD:
        return "one of this column's words";
    case COLUMN_REAL:
        return "a number with a decimal point";
    case COLUMN_JOB:
        return "the id and submit time of a row of jobs.csv";
    case COLUMN_NODES:
        return "a list of different nodes from nodes.csv";
    case COLUMN_SIZES:
        return "a list of different sizes";
    default:
        return "a whole number in plain digits, within this column's range";
    }
}
