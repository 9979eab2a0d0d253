#include "reports/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_failure(GError **error, const char *action, const char *path)
{
    return set_error(error, "cannot %s %s: %s", action, path, g_strerror(errno));
}

bool output_access_apply(struct output_access access, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return output_failure(error, "find", path);
    mode_t mode = access.mode;
    if (S_ISDIR(status.st_mode))
        mode |= S_IRWXU | (mode & 0044) >> 2 | (status.st_mode & S_ISGID);
    if (access.group != OUTPUT_OWN_GROUP && chown(path, (uid_t)-1, access.group) != 0)
        return output_failure(error, "set the group of", path);
    return chmod(path, mode) == 0 || output_failure(error, "set the mode of", path);
}

bool output_sync(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    /* Some file systems cannot flush a folder. */
    bool ok = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
              output_failure(error, "write", path);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

/* Closes `descriptor`, which may be the -1 of a failed open. Failures leave errno set. */
static bool write_and_close(int descriptor, const GString *content)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return false;
    bool written = fwrite(content->str, 1, content->len, file) == content->len;
    return fclose(file) == 0 && written;
}

bool output_file_write(const char *path, const GString *content, struct output_access access,
                       GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), content) || errno == EPIPE ||
               output_failure(error, "write", path);

    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    /* The suffix keeps Prometheus's textfile collector from reading half a file. */
    g_autofree char *temporary = g_strconcat(target, ".swhy-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return output_failure(error, "write", path);
    bool ok = (write_and_close(descriptor, content) || output_failure(error, "write", path)) &&
              (!resolved || output_sync(temporary, error)) &&
              output_access_apply(access, temporary, error) &&
              (rename(temporary, target) == 0 || output_failure(error, "replace", path));
    if (!ok)
        unlink(temporary);
    return ok;
}
