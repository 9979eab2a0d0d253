/* The folder itself cannot be swapped: it may be a mount point or someone's current directory, or
 * hold other files. So for a moment each name becomes a link through one switch:
 *
 *     jobs.csv -> .swhy-work/shown/jobs.csv        .swhy-work/shown -> old, then new
 *
 * One rename throws the switch, and the links are then replaced by the files that they lead to.
 * That last step is also all that the next run has to do for one that was killed. */
#include "reports/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST ".swhy-files" /* a heading, then the name of each file that swhy wrote */
#define MANIFEST_HEADING "swhy-files 1 "
#define LOCK ".swhy-lock"
#define WORK ".swhy-work"
#define OLD WORK "/old"
#define NEW WORK "/new"
#define SHOWN WORK "/shown"
#define SPARE WORK "/spare"

struct output_folder {
    char *path, *kind, *staging;
    struct output_access access;
    int directory, lock; /* descriptors, or -1 */
    GPtrArray *created;  /* char *: the folders that this run made, outermost first */
    GPtrArray *earlier;  /* char *: the files of the earlier run */
};

static char *path_of(const struct output_folder *folder, const char *name)
{
    return g_build_filename(folder->path, name, NULL);
}

static bool failure(const struct output_folder *folder, const char *action, const char *name,
                    GError **error)
{
    int fault = errno;
    g_autofree char *path = path_of(folder, name);
    errno = fault;
    return output_failure(error, action, path);
}

/* The S_IF* type of `name` itself, or 0 if there is none. */
static mode_t type_of(const struct output_folder *folder, const char *name)
{
    struct stat status;
    return fstatat(folder->directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0
               ? status.st_mode & S_IFMT
               : 0;
}

static bool is_listed(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* Sorted; empty if there is no such subfolder. */
static GPtrArray *list(const struct output_folder *folder, const char *subfolder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = path_of(folder, subfolder);
    g_autoptr(GDir) entries =
        type_of(folder, subfolder) == S_IFDIR ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_strings);
    return names;
}

/* Never follows a link. */
static bool remove_tree(const struct output_folder *folder, const char *name, GError **error)
{
    g_autoptr(GPtrArray) children = list(folder, name);
    for (guint i = 0; i < children->len; i++) {
        g_autofree char *child = g_build_filename(name, children->pdata[i], NULL);
        if (!remove_tree(folder, child, error))
            return false;
    }
    mode_t type = type_of(folder, name);
    return !type || unlinkat(folder->directory, name, type == S_IFDIR ? AT_REMOVEDIR : 0) == 0 ||
           failure(folder, "remove", name, error);
}

static bool move(const struct output_folder *folder, const char *from, const char *to,
                 GError **error)
{
    return renameat(folder->directory, from, folder->directory, to) == 0 ||
           failure(folder, "write", to, error);
}

/* Makes `name` a link to `target` in one step, whatever it was. */
static bool point(const struct output_folder *folder, const char *name, const char *target,
                  GError **error)
{
    if (symlinkat(target, folder->directory, SPARE) != 0)
        return failure(folder, "make the symbolic link", SPARE, error);
    return move(folder, SPARE, name, error);
}

/* Replaces each link through the switch by its file, and removes the work folder. */
static bool settle(const struct output_folder *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list(folder, ".");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = path_of(folder, name);
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *shown = g_build_filename(SHOWN, name, NULL);
        if (g_strcmp0(target, shown) != 0 ||
            renameat(folder->directory, shown, folder->directory, name) == 0)
            continue;
        if (errno != ENOENT || unlinkat(folder->directory, name, 0) != 0)
            return failure(folder, "write", name, error);
    }
    return remove_tree(folder, WORK, error);
}

static bool create_folders(struct output_folder *folder, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (strcmp(parent, path) != 0 && !create_folders(folder, parent, error))
        return false;
    if (mkdir(path, S_IRWXU) != 0)
        return errno == EEXIST || output_failure(error, "create", path);
    g_ptr_array_add(folder->created, g_strdup(path));
    return output_access_apply(folder->access, path, error);
}

static bool take_lock(struct output_folder *folder, GError **error)
{
    while (folder->lock < 0) {
        int lock = openat(folder->directory, LOCK, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (lock < 0)
            return output_failure(error, "write to", folder->path);
        /* Lustre may be mounted without locks, which must not make it unusable. */
        if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(lock);
            return set_error(error, "another run of swhy is writing to %s", folder->path);
        }
        /* A run that has just ended removes the file that it had locked. */
        struct stat held, named;
        if (fstat(lock, &held) == 0 && fstatat(folder->directory, LOCK, &named, 0) == 0 &&
            held.st_ino == named.st_ino)
            folder->lock = lock;
        else
            close(lock);
    }
    return true;
}

static bool read_manifest(struct output_folder *folder, GError **error)
{
    g_autofree char *path = path_of(folder, MANIFEST);
    g_autofree char *text = NULL;
    if (!type_of(folder, MANIFEST))
        return true;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    if (!g_str_has_prefix(text, MANIFEST_HEADING))
        return set_error(error, "%s is damaged, or from a newer swhy; choose another folder", path);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    const char *kind = lines[0] + strlen(MANIFEST_HEADING);
    if (strcmp(kind, folder->kind) != 0)
        return set_error(error, "%s holds a %s; choose another folder for the %s", folder->path,
                         kind, folder->kind);
    g_ptr_array_add(folder->earlier, g_strdup(MANIFEST));
    for (char **name = lines + 1; *name; name++)
        if (**name != '.' && !strchr(*name, '/') && type_of(folder, *name) == S_IFREG &&
            !is_listed(folder->earlier, *name))
            g_ptr_array_add(folder->earlier, g_strdup(*name));
    return true;
}

static bool create_subfolder(const struct output_folder *folder, const char *name, GError **error)
{
    return mkdirat(folder->directory, name, S_IRWXU) == 0 || failure(folder, "create", name, error);
}

static bool grant(const struct output_folder *folder, const char *name, GError **error)
{
    g_autofree char *path = path_of(folder, name);
    return output_access_apply(folder->access, path, error);
}

/* Where there is no earlier output, a crash loses nothing that a new run would not make again. */
static bool flush(const struct output_folder *folder, const char *name, GError **error)
{
    g_autofree char *path = path_of(folder, name);
    return !folder->earlier->len || output_sync(path, error);
}

static bool prepare(struct output_folder *folder, GError **error)
{
    if (!create_folders(folder, folder->path, error))
        return false;
    folder->directory = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->directory < 0)
        return output_failure(error, "write to", folder->path);
    return take_lock(folder, error) && settle(folder, error) && read_manifest(folder, error) &&
           create_subfolder(folder, WORK, error) && grant(folder, WORK, error) &&
           create_subfolder(folder, NEW, error);
}

struct output_folder *output_folder_open(const char *path, const char *kind,
                                         struct output_access access, GError **error)
{
    struct output_folder *folder = g_new(struct output_folder, 1);
    *folder = (struct output_folder){.path = g_strdup(path),
                                     .kind = g_strdup(kind),
                                     .staging = g_build_filename(path, NEW, NULL),
                                     .access = access,
                                     .directory = -1,
                                     .lock = -1,
                                     .created = g_ptr_array_new_with_free_func(g_free),
                                     .earlier = g_ptr_array_new_with_free_func(g_free)};
    if (prepare(folder, error))
        return folder;
    output_folder_close(folder);
    return NULL;
}

const char *output_folder_path(const struct output_folder *folder)
{
    return folder->path;
}

const char *output_folder_staging(const struct output_folder *folder)
{
    return folder->staging;
}

/* Checks the staged files, gives them their mode, and adds their manifest to them and `names`. */
static bool finish_staging(const struct output_folder *folder, GPtrArray *names, GError **error)
{
    g_autoptr(GString) manifest = g_string_new(NULL);
    g_string_printf(manifest, MANIFEST_HEADING "%s\n", folder->kind);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *staged = g_build_filename(NEW, name, NULL);
        if (type_of(folder, name) && !is_listed(folder->earlier, name))
            return set_error(error,
                             "%s/%s was not written by swhy and is in the way; move it, or choose "
                             "another folder",
                             folder->path, name);
        if (!flush(folder, staged, error) || !grant(folder, staged, error))
            return false;
        g_string_append_printf(manifest, "%s\n", name);
    }
    g_ptr_array_add(names, g_strdup(MANIFEST));
    g_autofree char *path = path_of(folder, NEW "/" MANIFEST);
    return output_file_write(path, manifest, folder->access, error) &&
           flush(folder, NEW "/" MANIFEST, error) && flush(folder, NEW, error) &&
           grant(folder, NEW, error);
}

/* Gives the earlier files second names behind the switch, and adds them to `names`. */
static bool keep_earlier(const struct output_folder *folder, GPtrArray *names, GError **error)
{
    if (!create_subfolder(folder, OLD, error) || !grant(folder, OLD, error))
        return false;
    for (guint i = 0; i < folder->earlier->len; i++) {
        const char *name = folder->earlier->pdata[i];
        g_autofree char *kept = g_build_filename(OLD, name, NULL);
        if (linkat(folder->directory, name, folder->directory, kept, 0) != 0 && errno != ENOENT)
            return failure(folder, "replace", name, error);
        if (!is_listed(names, name))
            g_ptr_array_add(names, g_strdup(name));
    }
    return true;
}

bool output_folder_commit(struct output_folder *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list(folder, NEW);
    if (!finish_staging(folder, names, error) || !keep_earlier(folder, names, error) ||
        !point(folder, SHOWN, "old", error))
        return false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *shown = g_build_filename(SHOWN, names->pdata[i], NULL);
        if (!point(folder, names->pdata[i], shown, error))
            return false;
    }
    if (!point(folder, SHOWN, "new", error))
        return false;
    /* The new output shows from here on, even if a later run has to tidy up. */
    settle(folder, NULL);
    return true;
}

void output_folder_close(struct output_folder *folder)
{
    if (!folder)
        return;
    if (folder->lock >= 0) {
        settle(folder, NULL);
        unlinkat(folder->directory, LOCK, 0);
        close(folder->lock);
    }
    if (folder->directory >= 0)
        close(folder->directory);
    /* Only those that are still empty go. */
    for (guint i = folder->created->len; i-- > 0;)
        rmdir(folder->created->pdata[i]);
    g_ptr_array_unref(folder->created);
    g_ptr_array_unref(folder->earlier);
    g_free(folder->path);
    g_free(folder->kind);
    g_free(folder->staging);
    g_free(folder);
}
