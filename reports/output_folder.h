/* A folder whose files are replaced all at once. Whenever a run fails or is killed, the folder
 * shows either all of the earlier output or all of the new. Other people's files stay. */
#ifndef SWHY_OUTPUT_FOLDER_H
#define SWHY_OUTPUT_FOLDER_H

#include "reports/output_file.h"

struct output_folder;

/* Creates `path` if need be, locks it against other runs, and clears what a killed run left.
 * `kind` is one word, such as "report"; a folder that holds another kind is refused.
 * Folders that exist keep their mode and group. NULL on failure. */
struct output_folder *output_folder_open(const char *path, const char *kind,
                                         struct output_access access, GError **error);

const char *output_folder_path(const struct output_folder *folder);

/* An empty private folder. Write plain files into it, with no subfolders, and close them. */
const char *output_folder_staging(const struct output_folder *folder);

/* Puts the staged files in the place of the earlier run's. Fails, changing nothing, if one would
 * replace a file that swhy did not write. */
bool output_folder_commit(struct output_folder *folder, GError **error);

/* Unlocks, and drops what was not committed. Accepts NULL. */
void output_folder_close(struct output_folder *folder);

#endif
