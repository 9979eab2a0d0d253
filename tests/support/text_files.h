/* A temporary folder of small files, for readers that take a path. */
#ifndef SWHY_TESTS_TEXT_FILES_H
#define SWHY_TESTS_TEXT_FILES_H

/* Makes the folder if need be, and writes `name` in it. The path is valid until the removal. */
const char *text_files_write(const char *name, const char *text);

/* Removes the folder. Fits cmocka's teardown. */
int text_files_remove(void **state);

#endif
