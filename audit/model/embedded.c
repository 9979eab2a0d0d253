#include "audit/model/embedded.h"

#include <glib.h>

const char *embedded_text(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (g_str_equal(file->path, path))
            return file->text;
    g_error("%s is not embedded", path);
}
