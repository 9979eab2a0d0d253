/* Single files of output, and who may read them. */
#ifndef SWHY_OUTPUT_FILE_H
#define SWHY_OUTPUT_FILE_H

#include "audit/model/base.h"

#include <sys/types.h>

#define OUTPUT_OWN_GROUP ((gid_t)-1)

struct output_access {
    mode_t mode; /* of files, whatever the umask; folders can be entered by whoever may read */
    gid_t group; /* or OUTPUT_OWN_GROUP */
};

bool output_access_apply(struct output_access access, const char *path, GError **error);

/* Replaces the file at once, or leaves it as it was. A symbolic link is followed, and a device or
 * pipe, such as /dev/stdout, is written to. */
bool output_file_write(const char *path, const GString *content, struct output_access access,
                       GError **error);

/* Sets "cannot ACTION PATH: " and errno's text, and returns false. */
bool output_failure(GError **error, const char *action, const char *path);

/* Flushes a file or folder to disk. Without that, a power cut just after a file has replaced
 * another can leave it empty, and the other gone. */
bool output_sync(const char *path, GError **error);

#endif
