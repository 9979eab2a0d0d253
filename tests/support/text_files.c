#include "tests/support/text_files.h"

#include <glib.h>
#include <stdio.h>

static char *folder;
static GPtrArray *paths;

const char *text_files_write(const char *name, const char *text)
{
    if (!folder) {
        folder = g_dir_make_tmp("swhy-test-XXXXXX", NULL);
        paths = g_ptr_array_new_with_free_func(g_free);
    }
    char *path = g_build_filename(folder, name, NULL);
    g_ptr_array_add(paths, path);
    FILE *stream = fopen(path, "w");
    if (!stream || fputs(text, stream) == EOF || fclose(stream) != 0)
        g_error("cannot write %s", path);
    return path;
}

int text_files_remove(void **state G_GNUC_UNUSED)
{
    if (!folder)
        return 0;
    for (guint i = 0; i < paths->len; i++)
        remove(paths->pdata[i]);
    int status = remove(folder);
    g_clear_pointer(&paths, g_ptr_array_unref);
    g_clear_pointer(&folder, g_free);
    return status;
}
