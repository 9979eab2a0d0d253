/* SQL, style sheets and scripts that the build copies into the program. */
#ifndef SWHY_EMBEDDED_H
#define SWHY_EMBEDDED_H

struct embedded_file {
    const char *path; /* in the source tree, such as "queries/jobs.sql" */
    const char *text;
};

/* Sorted by path, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];

/* Aborts if the build holds no such file. */
const char *embedded_text(const char *path);

#endif
