#include "audit/input/sacct/amounts.h"

#include <inttypes.h>
#include <string.h>

#include "audit/input/tres_names.h"
#include "audit/model/hostlist.h"
#include "audit/model/slurm_text.h"

struct result {
    uint64_t mem_req;
    uint32_t cpus_req;
    text_id tres_req, tres_alloc;
    bool mem_form_unknown;
};

/* From the columns that came before TRES. */
struct counts {
    int64_t cpus, req_cpus, nodes, req_nodes, alloc_nodes;
    int64_t mem;
    char mem_form; /* 'c' for each CPU, 'n' for each node, or NUL for the total */
};

static const enum sacct_column sources[] = {
    SACCT_REQ_TRES, SACCT_ALLOC_TRES, SACCT_CPUS,        SACCT_REQ_CPUS,
    SACCT_NODES,    SACCT_REQ_NODES,  SACCT_ALLOC_NODES, SACCT_REQ_MEM,
    SACCT_REQ_GRES, SACCT_ALLOC_GRES, SACCT_MEM_PER_CPU, SACCT_MEM_PER_NODE,
};

void sacct_amounts_init(struct sacct_amounts *amounts)
{
    keyed_init(&amounts->known, sizeof(struct result));
    amounts->key = g_string_new("");
}

void sacct_amounts_clear(struct sacct_amounts *amounts)
{
    keyed_clear(&amounts->known);
    g_string_free(amounts->key, TRUE);
}

static bool read_count(const struct listing_row *row, enum sacct_column column, const char *name,
                       int64_t *count, GError **error)
{
    const char *text = row->cells[column].text;
    return !*text || (count_parse(text, count) && *count <= UINT32_MAX) ||
           listing_bad_value(row, name, text, "a count", error);
}

/* Up to 20.11 ReqMem ends in c or n. JSON has a field for each form. */
static bool read_memory(const struct listing_row *row, struct counts *counts, GError **error)
{
    const char *text = row->cells[SACCT_REQ_MEM].text;
    size_t length = strlen(text);
    if (row->cells[SACCT_MEM_PER_CPU].length || row->cells[SACCT_MEM_PER_NODE].length) {
        counts->mem_form = row->cells[SACCT_MEM_PER_CPU].length ? 'c' : 'n';
        text = row->cells[counts->mem_form == 'c' ? SACCT_MEM_PER_CPU : SACCT_MEM_PER_NODE].text;
        length = strlen(text);
    } else if (length && strchr("cn", text[length - 1])) {
        counts->mem_form = text[--length];
    }
    g_autofree char *size = g_strndup(text, length);
    return !length || g_str_equal(size, "0?") || text_means_unlimited(size) ||
           (memory_parse(size, &counts->mem) && counts->mem <= UINT32_MAX) ||
           listing_bad_value(row, "ReqMem", text, "a size of memory", error);
}

static bool read_counts(const struct listing_row *row, struct counts *counts, GError **error)
{
    return read_count(row, SACCT_CPUS, "NCPUS", &counts->cpus, error) &&
           read_count(row, SACCT_REQ_CPUS, "ReqCPUS", &counts->req_cpus, error) &&
           read_count(row, SACCT_NODES, "NNodes", &counts->nodes, error) &&
           read_count(row, SACCT_REQ_NODES, "ReqNodes", &counts->req_nodes, error) &&
           read_count(row, SACCT_ALLOC_NODES, "AllocNodes", &counts->alloc_nodes, error) &&
           read_memory(row, counts, error);
}

static int64_t first_of(int64_t a, int64_t b, int64_t c)
{
    return a ? a : b ? b : c;
}

static int64_t times(int64_t a, int64_t b)
{
    return b && a > TRES_COUNT_MAX / b ? TRES_COUNT_MAX : a * b;
}

/* "gpu:2", "gpu:k80:2" or, from 19.05, "PER_JOB:gpu:4". Counts are for each of `nodes`. */
static void append_gres(GString *out, const char *list, int64_t nodes)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        char *name = *item;
        int64_t factor = g_str_has_prefix(name, "PER_JOB:") ? 1 : nodes;
        if (g_str_has_prefix(name, "PER_") && strchr(name, ':'))
            name = strchr(name, ':') + 1;
        char *last = strrchr(name, ':');
        int64_t count = 1;
        if (last && count_parse(last + 1, &count))
            *last = '\0';
        /* Some releases print the plugin's number in place of "gpu". */
        const char *shown = g_str_equal(name, "7696487") ? "gpu" : name;
        if (!g_ascii_isalpha(*shown) || strchr(shown, '='))
            continue;
        g_string_append_printf(out, ",gres/%.*s=%" PRId64, (int)strcspn(shown, ":"), shown,
                               times(count, factor));
        g_string_append_printf(out, ",gres/%s=%" PRId64, shown, times(count, factor));
    }
}

/* What the TRES column says comes first, and so stands. */
static GString *describe(const char *tres, int64_t cpus, int64_t nodes, const struct counts *counts)
{
    GString *out = g_string_new(tres);
    int64_t factor = counts->mem_form == 'c' ? cpus : counts->mem_form == 'n' ? nodes : 1;
    if (!*tres)
        g_string_append_printf(out, "cpu=%" PRId64 ",node=%" PRId64 ",mem=%" PRId64, cpus, nodes,
                               times(counts->mem, factor));
    return out;
}

static bool read_tres(const struct listing_row *row, const char *name, const char *text,
                      struct records *records, text_id *stored, GError **error)
{
    return tres_names_parse(records, text, TRES_AS_AMOUNTS, stored) ||
           listing_bad_value(row, name, text, "a list such as cpu=4,mem=8G", error);
}

static bool work_out(const struct listing_row *row, int64_t listed_nodes, struct records *records,
                     struct result *result, GError **error)
{
    const struct cell *cells = row->cells;
    struct counts counts = {0};
    if (!read_counts(row, &counts, error) ||
        !read_tres(row, "ReqTRES", cells[SACCT_REQ_TRES].text, records, &result->tres_req, error) ||
        !read_tres(row, "AllocTRES", cells[SACCT_ALLOC_TRES].text, records, &result->tres_alloc,
                   error))
        return false;
    int64_t asked = tres_count(records_text(records, result->tres_req), TRES_CPU);
    int64_t given = tres_count(records_text(records, result->tres_alloc), TRES_CPU);
    int64_t cpus = first_of(given, counts.cpus, first_of(asked, counts.req_cpus, 0));
    int64_t nodes = first_of(counts.alloc_nodes, counts.nodes, MAX(listed_nodes, 1));
    int64_t req_cpus = first_of(counts.req_cpus, asked, cpus);
    int64_t req_nodes = first_of(counts.req_nodes, nodes, 1);

    /* With nothing else to go by, the request is taken to be what the job got. */
    bool only_allocation = !cells[SACCT_REQ_TRES].length && !counts.req_cpus && !counts.mem;
    g_autoptr(GString) request =
        describe(cells[only_allocation ? SACCT_ALLOC_TRES : SACCT_REQ_TRES].text, req_cpus,
                 req_nodes, &counts);
    append_gres(request, cells[SACCT_REQ_GRES].text, req_nodes);
    if (!cells[SACCT_REQ_TRES].length && strstr(cells[SACCT_ALLOC_TRES].text, "gres/"))
        g_string_append_printf(request, ",%s", strstr(cells[SACCT_ALLOC_TRES].text, "gres/"));

    g_autoptr(GString) allocation = describe(cells[SACCT_ALLOC_TRES].text, cpus, nodes, &counts);
    append_gres(allocation, cells[SACCT_ALLOC_GRES].text, 1);
    append_gres(allocation, cells[SACCT_REQ_GRES].text, nodes);
    if (!cells[SACCT_ALLOC_TRES].length)
        g_string_append_printf(allocation, ",%s", request->str);

    result->cpus_req = (uint32_t)MIN(req_cpus, UINT32_MAX);
    result->mem_form_unknown = !counts.mem_form;
    if (counts.mem_form && counts.mem)
        result->mem_req = (uint64_t)counts.mem | (counts.mem_form == 'c' ? MEM_PER_CPU : 0);
    return read_tres(row, "ReqGRES", request->str, records, &result->tres_req, error) &&
           read_tres(row, "AllocGRES", listed_nodes ? allocation->str : "", records,
                     &result->tres_alloc, error);
}

static void count_name(const char *name G_GNUC_UNUSED, void *count)
{
    ++*(int64_t *)count;
}

/* Expanding the list is slow, so it is only counted where no column gives the number. */
static int64_t listed_nodes(const struct listing_row *row, const struct job_record *job)
{
    const struct cell *cells = row->cells;
    int64_t count = 0;
    if (job->nodelist && !cells[SACCT_NODES].length && !cells[SACCT_ALLOC_NODES].length &&
        !(cells[SACCT_ALLOC_TRES].length && cells[SACCT_REQ_TRES].length))
        hostlist_visit(cells[SACCT_NODELIST].text, count_name, &count, NULL);
    return MAX(count, job->nodelist != 0);
}

bool sacct_amounts_read(struct sacct_amounts *amounts, const struct listing_row *row,
                        struct records *records, struct job_record *job, GError **error)
{
    int64_t nodes = listed_nodes(row, job);
    size_t size = sizeof nodes;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        size += row->cells[sources[i]].length + 1;
    char *at = mempcpy(g_string_set_size(amounts->key, size)->str, &nodes, sizeof nodes);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        at = mempcpy(at, row->cells[sources[i]].text, row->cells[sources[i]].length + 1);

    bool added = false;
    uint32_t number = keyed_number(&amounts->known, amounts->key->str, size, &added);
    struct result *result = KEYED_VALUE(&amounts->known, struct result, number);
    if (added && !work_out(row, nodes, records, result, error))
        return false;
    job->mem_req = result->mem_req;
    job->cpus_req = result->cpus_req;
    job->tres_req = result->tres_req;
    job->tres_alloc = result->tres_alloc;
    job->flags |= result->mem_form_unknown ? JOB_MEM_FORM_UNKNOWN : 0;
    return true;
}
