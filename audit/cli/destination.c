#include "audit/cli/destination.h"

#include "reports/folder_pattern.h"

#include <grp.h>
#include <string.h>

static bool read_group(const struct settings *settings, const char *name, gid_t *id, GError **error)
{
    const struct group *group = getgrnam(name);
    guint64 number = 0;
    if (!group && !g_ascii_string_to_unsigned(name, 10, 0, OUTPUT_OWN_GROUP - 1, &number, NULL))
        return settings_refuse(settings, "group", error, "is not a group on this system");
    *id = group ? group->gr_gid : (gid_t)number;
    return true;
}

bool destination_access(const struct settings *settings, struct output_access *access,
                        GError **error)
{
    const char *group = settings_text(settings, "group"), *mode = settings_text(settings, "mode");
    guint64 bits = group ? 0640 : 0600;
    if (mode && !g_ascii_string_to_unsigned(mode, 8, 0400, 0777, &bits, NULL))
        return settings_refuse(settings, "mode", error, "is not a mode such as 640 or 644");
    *access = (struct output_access){.mode = bits & 0666, .group = OUTPUT_OWN_GROUP};
    return !group || read_group(settings, group, &access->group, error);
}

char *destination_pattern(const struct settings *settings)
{
    const char *out = settings_text(settings, "out");
    if (out && settings_several_clusters(settings) && !strstr(out, FOLDER_PATTERN_CLUSTER) &&
        settings_layer(settings, "out") != LAYER_CLUSTER)
        return g_build_filename(out, FOLDER_PATTERN_CLUSTER, NULL);
    return g_strdup(out);
}

struct output_folder *destination_open(const struct settings *settings, const char *kind,
                                       int64_t start, GError **error)
{
    g_autofree char *pattern = destination_pattern(settings);
    struct output_access access = {0};
    if (!pattern) {
        set_usage_error(error, "say where the %s goes: --out DIR", kind);
        return NULL;
    }
    if (!destination_access(settings, &access, error))
        return NULL;
    g_autofree char *path = folder_pattern_expand(pattern, settings_cluster(settings), start);
    return output_folder_open(path, kind, access, error);
}
