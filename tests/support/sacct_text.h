/* Reads sacct and sacctmgr output that a test holds as text. */
#ifndef SWHY_TESTS_SACCT_TEXT_H
#define SWHY_TESTS_SACCT_TEXT_H

#include "audit/model/records.h"

/* Any of the texts may be NULL. Times are local. NULL on failure. */
struct records *sacct_text_try(const char *sacct, const char *format, const char *sacctmgr,
                               GError **error);

/* Fails the test if the texts are refused. The records last until the next call, or the teardown.
 */
const struct records *sacct_text_read(const char *sacct, const char *sacctmgr);
int sacct_text_teardown(void **state);

/* Fails unless the texts are refused with these words. */
void assert_sacct_refused(const char *sacct, const char *sacctmgr, const char *words);

bool records_have_note(const struct records *records, const char *words);

#define assert_text_equal(records, id, expected)                                                   \
    assert_string_equal(records_text(records, id), expected)

#endif
