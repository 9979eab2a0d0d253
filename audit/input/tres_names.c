#include "audit/input/tres_names.h"

#include <inttypes.h>
#include <string.h>

#include "audit/model/slurm_text.h"

/* Ids that we make up stay clear of the site's own, which its transaction log may use. */
enum { FIRST_MADE_UP = 2001, MAX_TRES = 4096 };

struct amount {
    uint32_t id;
    int64_t count;
};

static uint32_t find(const struct records *records, text_id type, text_id name)
{
    ARRAY_FOREACH (struct tres_record, tres, records->tres)
        if (tres->type == type && tres->name == name)
            return tres->id;
    return 0;
}

void tres_names_define(struct records *records, uint32_t id, const char *type, const char *name)
{
    struct tres_record added = {id, texts_add(records->texts, type),
                                texts_add(records->texts, name)};
    ARRAY_FOREACH (struct tres_record, tres, records->tres)
        if (tres->id == id)
            return;
    if (id && records->tres->len < MAX_TRES && !find(records, added.type, added.name))
        g_array_append_val(records->tres, added);
}

void tres_names_define_builtin(struct records *records)
{
    static const char *const types[] = {"cpu",     "mem", "energy", "node",
                                        "billing", "fs",  "vmem",   "pages"};
    for (uint32_t i = 0; i < G_N_ELEMENTS(types); i++)
        tres_names_define(records, i + 1, types[i], g_str_equal(types[i], "fs") ? "disk" : "");
}

/* 0 once there are more than any site has. */
static uint32_t id_for(struct records *records, const char *type, const char *name)
{
    text_id type_id = texts_add(records->texts, type);
    text_id name_id = texts_add(records->texts, name);
    if (!find(records, type_id, name_id))
        tres_names_define(records, FIRST_MADE_UP + records->tres->len, type, name);
    return find(records, type_id, name_id);
}

static bool parse_item(struct records *records, char *item, struct amount *amount)
{
    char *count = strchr(item, '=');
    if (!count)
        return false;
    *count++ = '\0';
    char *name = item + strcspn(item, "/");
    if (*name)
        *name++ = '\0';
    g_autofree char *type = g_ascii_strdown(g_strstrip(item), -1);
    amount->id = *type ? id_for(records, type, name) : 0;
    amount->count = NONE;
    /* Slurm's 64-bit markers for no value come out in full, or as negative numbers. */
    if (amount->id == TRES_ENERGY || *count == '-' || strspn(count, "0123456789") > 16 ||
        strstr(count, "e+"))
        return amount->id;
    bool in_mib = amount->id == TRES_MEM || g_str_equal(type, "bb");
    return amount->id && (in_mib ? memory_parse : count_parse)(g_strstrip(count), &amount->count);
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(((const struct amount *)a)->id, ((const struct amount *)b)->id);
}

bool tres_names_parse(struct records *records, const char *text, enum tres_use use, text_id *stored)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    g_autoptr(GArray) amounts = ARRAY_NEW(struct amount);
    for (char **item = items; *item; item++) {
        struct amount amount;
        if (!**item)
            continue;
        if (!parse_item(records, *item, &amount))
            return false;
        if (amount.count >= (use == TRES_AS_LIMITS ? 0 : 1))
            g_array_append_val(amounts, amount);
    }
    g_array_sort(amounts, compare_ids);
    g_autoptr(GString) out = g_string_new("");
    uint32_t previous = 0;
    ARRAY_FOREACH (struct amount, amount, amounts) {
        if (amount->id != previous)
            g_string_append_printf(out, "%s%" PRIu32 "=%" PRId64, previous ? "," : "", amount->id,
                                   amount->count);
        previous = amount->id;
    }
    *stored = texts_add(records->texts, out->str);
    return true;
}
