#include "audit/cli/settings.h"

#include "audit/cli/moment.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>

enum { MOST_DEFAULT_THREADS = 8 };

struct setting {
    const struct option_spec *option;
    struct settings_origin origin;
    GArray *values; /* const char *, ended by NULL */
};

struct settings {
    GArray *all; /* struct setting */
    GPtrArray *sections;
    const char *cluster;
    GStringChunk *strings; /* equal strings are one pointer */
};

struct settings *settings_create(void)
{
    struct settings *settings = g_new0(struct settings, 1);
    settings->all = ARRAY_NEW(struct setting);
    settings->sections = g_ptr_array_new();
    settings->strings = g_string_chunk_new(1024);
    return settings;
}

void settings_destroy(struct settings *settings)
{
    if (!settings)
        return;
    ARRAY_FOREACH (struct setting, setting, settings->all)
        g_array_unref(setting->values);
    g_array_unref(settings->all);
    g_ptr_array_unref(settings->sections);
    g_string_chunk_free(settings->strings);
    g_free(settings);
}

static char *keep(struct settings *settings, const char *text)
{
    return text ? g_string_chunk_insert_const(settings->strings, text) : NULL;
}

static struct setting *find_or_add(struct settings *settings, const struct option_spec *option,
                                   const struct settings_origin *origin)
{
    char *cluster = keep(settings, origin->cluster);
    ARRAY_FOREACH (struct setting, setting, settings->all)
        if (setting->option == option && setting->origin.layer == origin->layer &&
            setting->origin.cluster == cluster)
            return setting;

    if (cluster && !g_ptr_array_find(settings->sections, cluster, NULL))
        g_ptr_array_add(settings->sections, cluster);
    struct setting added = {.option = option,
                            .origin = {.layer = origin->layer, .cluster = cluster},
                            .values = g_array_new(TRUE, TRUE, sizeof(char *))};
    g_array_append_val(settings->all, added);
    return &g_array_index(settings->all, struct setting, settings->all->len - 1);
}

static void add_value(struct settings *settings, struct setting *setting, enum option_kind kind,
                      const char *text)
{
    const char *value = keep(settings, text);
    for (guint i = 0; i < setting->values->len && kind != OPTION_TEXTS; i++)
        if (g_array_index(setting->values, const char *, i) == value)
            return;
    g_array_append_val(setting->values, value);
}

void settings_set(struct settings *settings, const struct option_spec *option, const char *value,
                  const struct settings_origin *origin)
{
    struct setting *setting = find_or_add(settings, option, origin);
    setting->origin.label = keep(settings, origin->label);
    if (!option_repeats(option))
        g_array_set_size(setting->values, 0);
    if (option->kind != OPTION_NAMES && option->kind != OPTION_LOWER_NAMES) {
        add_value(settings, setting, option->kind, value);
        return;
    }
    g_autofree char *list =
        option->kind == OPTION_LOWER_NAMES ? g_ascii_strdown(value, -1) : g_strdup(value);
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++)
        if (*g_strstrip(*name))
            add_value(settings, setting, option->kind, *name);
}

void settings_select_cluster(struct settings *settings, const char *cluster)
{
    g_autofree char *lower = cluster ? g_ascii_strdown(cluster, -1) : NULL;
    settings->cluster = keep(settings, lower);
}

const char *settings_cluster(const struct settings *settings)
{
    return settings->cluster;
}

const GPtrArray *settings_sections(const struct settings *settings)
{
    return settings->sections;
}

bool settings_several_clusters(const struct settings *settings)
{
    const char *const *names = settings_list(settings, "clusters");
    return names && (names[1] || g_strv_contains(names, "all"));
}

static const struct setting *in_force(const struct settings *settings, const char *name)
{
    const struct setting *best = NULL;
    ARRAY_FOREACH (const struct setting, setting, settings->all) {
        if (strcmp(setting->option->name, name) != 0 ||
            (setting->origin.cluster && setting->origin.cluster != settings->cluster))
            continue;
        if (!best || setting->origin.layer > best->origin.layer)
            best = setting;
    }
    return best;
}

enum settings_layer settings_layer(const struct settings *settings, const char *name)
{
    const struct setting *setting = in_force(settings, name);
    return setting ? setting->origin.layer : LAYER_UNSET;
}

const char *const *settings_list(const struct settings *settings, const char *name)
{
    const struct setting *setting = in_force(settings, name);
    return setting && setting->values->len ? ARRAY_DATA(setting->values, const char *) : NULL;
}

const char *settings_text(const struct settings *settings, const char *name)
{
    const char *const *values = settings_list(settings, name);
    return values ? values[0] : NULL;
}

bool settings_flag(const struct settings *settings, const char *name)
{
    return g_strcmp0(settings_text(settings, name), "yes") == 0;
}

struct filter settings_filter(const struct settings *settings)
{
    return (struct filter){.users = settings_list(settings, "user"),
                           .accounts = settings_list(settings, "accounts"),
                           .partitions = settings_list(settings, "partition"),
                           .qos = settings_list(settings, "qos")};
}

int settings_threads(const struct settings *settings)
{
    /* Inside a Slurm job only some of the machine's CPUs are ours. */
    cpu_set_t ours;
    int64_t threads = MOST_DEFAULT_THREADS;
    if (sched_getaffinity(0, sizeof ours, &ours) == 0)
        threads = MIN(threads, CPU_COUNT(&ours));
    settings_integer(settings, "threads", 1, INT_MAX, &threads, NULL);
    return (int)threads;
}

bool settings_integer(const struct settings *settings, const char *name, int64_t min, int64_t max,
                      int64_t *value, GError **error)
{
    const char *text = settings_text(settings, name);
    gint64 number = 0;
    if (!text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, NULL))
        return settings_refuse(settings, name, error,
                               "is not a whole number from %" PRId64 " to %" PRId64, min, max);
    *value = number;
    return true;
}

bool settings_duration(const struct settings *settings, const char *name, int64_t *value,
                       GError **error)
{
    const char *text = settings_text(settings, name);
    return !text || moment_parse_duration(text, value) ||
           settings_refuse(settings, name, error, "is not a duration such as 90s, 30m, 2h or 1d");
}

bool settings_refuse(const struct settings *settings, const char *name, GError **error,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct setting *setting = in_force(settings, name);
    if (!setting)
        return set_usage_error(error, "--%s %s", name, fault);
    g_autofree char *value = g_strjoinv(",", ARRAY_DATA(setting->values, char *));
    return set_usage_error(error, "%s '%s' %s", setting->origin.label, value, fault);
}
