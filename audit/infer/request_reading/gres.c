#include "audit/infer/request_reading/reading.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <string.h>

static void add_gres(const struct reading *reading, struct request *request, const char *name,
                     const char *type, int64_t count, enum gres_form form)
{
    struct gres_ask ask = {texts_add(reading->history->words, name),
                           texts_add(reading->history->words, type), bounded(count), form};
    for (int i = 0; i < MAX_GRES_ASKS && ask.count; i++) {
        if (!request->gres[i].count) {
            request->gres[i] = ask;
            return;
        }
    }
    request->estimated |= ask.count > 0;
}

static void read_gres_option(const struct reading *reading, struct request *request,
                             const char *list, enum gres_form form)
{
    g_auto(GStrv) asks = g_strsplit(list ? list : "", ",", 0);
    for (char **ask = asks; *ask; ask++) {
        g_auto(GStrv) parts = g_strsplit(*ask, ":", 3);
        guint length = g_strv_length(parts);
        int64_t count = 1;
        if (length > 1 && count_parse(parts[length - 1], &count))
            length--;
        if (length)
            add_gres(reading, request, parts[0], length > 1 ? parts[1] : "", count, form);
    }
}

static int64_t gres_asked(const struct reading *reading, const struct request *request,
                          const char *name)
{
    int64_t total = 0;
    for (int i = 0; i < MAX_GRES_ASKS; i++)
        if (g_str_equal(history_word(reading->history, request->gres[i].name), name))
            total += request_gres_total(request, &request->gres[i]);
    return total;
}

static void drop_gres(const struct reading *reading, struct request *request, const char *name)
{
    struct gres_ask kept[MAX_GRES_ASKS] = {0};
    int count = 0;
    for (int i = 0; i < MAX_GRES_ASKS; i++)
        if (!g_str_equal(history_word(reading->history, request->gres[i].name), name))
            kept[count++] = request->gres[i];
    memcpy(request->gres, kept, sizeof kept);
}

static void add_gres_from_row(const struct reading *reading, struct request *request,
                              const char *name, const char *type, uint32_t id, int64_t total)
{
    int64_t nodes = bounded_positive(tres_count(reading->asked, TRES_NODE));
    bool same_on_more_nodes = bounded(tres_count(reading->received, TRES_NODE)) > nodes &&
                              tres_count(reading->received, id) == tres_count(reading->asked, id);
    if (total % nodes || same_on_more_nodes)
        add_gres(reading, request, name, type, total, GRES_PER_JOB);
    else
        add_gres(reading, request, name, type, total / nodes, GRES_PER_NODE);
}

/* Takes GRES `name` from the row, unless the options already give the same total. */
static void read_tracked_gres(const struct reading *reading, struct request *request,
                              const char *name)
{
    const struct records *records = reading->history->records;
    uint32_t untyped_id = tres_id_named(records, "gres", name);
    int64_t untyped = untyped_id ? tres_count(reading->asked, untyped_id) : 0;
    int64_t typed = 0;
    size_t length = strlen(name);
    struct request from_row = *request;
    drop_gres(reading, &from_row, name);

    uint32_t id = 0;
    int64_t count = 0;
    for (const char *cursor = reading->asked; tres_next(&cursor, &id, &count);) {
        const char *full = tres_gres_name(records, id);
        if (!full || strncmp(full, name, length) != 0 || full[length] != ':')
            continue;
        /* Where only types are tracked, an untyped request is booked under the first type. */
        from_row.estimated |= !untyped_id;
        add_gres_from_row(reading, &from_row, name, full + length + 1, id, count);
        typed += count;
    }
    if (untyped > typed)
        add_gres_from_row(reading, &from_row, name, "", untyped_id, untyped - typed);
    if (gres_asked(reading, request, name) != MAX(typed, untyped))
        *request = from_row;
}

/* --gpus=N with no count of nodes may take as many nodes as it needs. */
static void free_nodes_for_gpus(const struct reading *reading, struct request *request)
{
    for (int i = 0; i < MAX_GRES_ASKS; i++)
        if (request->gres[i].form == GRES_PER_JOB && request->gres[i].count > 1 &&
            !reading->options->min_nodes && !reading->options->tasks && request->max_nodes == 1)
            request->max_nodes = 0;
}

void reading_take_gres(const struct reading *reading, struct request *request)
{
    const struct records *records = reading->history->records;
    read_gres_option(reading, request, reading->options->gres_per_node, GRES_PER_NODE);
    if (!gres_asked(reading, request, "gpu"))
        read_gres_option(reading, request, reading->options->gres_per_task, GRES_PER_TASK);
    if (!gres_asked(reading, request, "gpu"))
        read_gres_option(reading, request, reading->options->gres_per_job, GRES_PER_JOB);

    uint32_t id = 0;
    int64_t count = 0;
    for (const char *cursor = reading->asked; tres_next(&cursor, &id, &count);) {
        const char *full = tres_gres_name(records, id);
        g_autofree char *name = full ? g_strndup(full, strcspn(full, ":")) : NULL;
        if (name)
            read_tracked_gres(reading, request, name);
    }
    request->gpus = bounded(gres_asked(reading, request, "gpu"));
    free_nodes_for_gpus(reading, request);
}
