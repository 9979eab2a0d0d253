#include "audit/infer/tres.h"

#include "audit/model/slurm_text.h"

const struct tres_record *tres_find(const struct records *records, uint32_t id)
{
    ARRAY_FOREACH (const struct tres_record, tres, records->tres)
        if (tres->id == id)
            return tres;
    return NULL;
}

uint32_t tres_id_named(const struct records *records, const char *type, const char *name)
{
    ARRAY_FOREACH (const struct tres_record, tres, records->tres)
        if (g_str_equal(records_text(records, tres->type), type) &&
            g_ascii_strcasecmp(records_text(records, tres->name), name) == 0)
            return tres->id;
    return 0;
}

const char *tres_type(const struct records *records, uint32_t id)
{
    static const char *const built_in[] = {"", "cpu", "mem", "energy", "node", "billing"};
    if (id < G_N_ELEMENTS(built_in))
        return built_in[id];
    const struct tres_record *tres = tres_find(records, id);
    return tres ? records_text(records, tres->type) : "";
}

void tres_append_name(const struct records *records, uint32_t id, GString *out)
{
    const struct tres_record *tres = tres_find(records, id);
    g_string_append(out, tres_type(records, id));
    if (tres && tres->name)
        g_string_append_printf(out, "/%s", records_text(records, tres->name));
}

const char *tres_gres_name(const struct records *records, uint32_t id)
{
    const struct tres_record *tres = id > TRES_BILLING ? tres_find(records, id) : NULL;
    if (!tres || !g_str_equal(records_text(records, tres->type), "gres"))
        return NULL;
    /* From 24.11 these two measure use, and are listed unasked. */
    const char *name = records_text(records, tres->name);
    return g_str_equal(name, "gpumem") || g_str_equal(name, "gpuutil") ? NULL : name;
}

int64_t tres_gpus(const struct records *records, const char *tres)
{
    int64_t plain = 0;
    int64_t typed = 0;
    uint32_t id = 0;
    int64_t count = 0;
    while (tres_next(&tres, &id, &count)) {
        const char *name = tres_gres_name(records, id);
        if (name && g_str_equal(name, "gpu"))
            plain = count;
        else if (name && g_str_has_prefix(name, "gpu:"))
            typed = MIN(typed + count, TRES_COUNT_MAX);
    }
    return MAX(plain, typed);
}
