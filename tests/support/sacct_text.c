#include "tests/support/sacct_text.h"

#include <string.h>

#include "audit/input/line_reader.h"
#include "audit/input/sacct.h"
#include "tests/support/unit.h"

static struct records *latest;

static GPtrArray *readers_of(const char *name, const char *text)
{
    GPtrArray *readers = line_reader_array();
    if (text)
        g_ptr_array_add(readers, line_reader_from_text(name, g_string_new(text)));
    return readers;
}

struct records *sacct_text_try(const char *sacct, const char *format, const char *sacctmgr,
                               GError **error)
{
    g_autoptr(GPtrArray) jobs = readers_of("jobs", sacct);
    g_autoptr(GPtrArray) listings = readers_of("listings", sacctmgr);
    return sacct_read_outputs(&(struct sacct_source){.format = format}, jobs, listings, error);
}

const struct records *sacct_text_read(const char *sacct, const char *sacctmgr)
{
    g_autoptr(GError) error = NULL;
    sacct_text_teardown(NULL);
    latest = sacct_text_try(sacct, NULL, sacctmgr, &error);
    if (!latest)
        fail_msg("%s", error->message);
    return latest;
}

int sacct_text_teardown(void **state G_GNUC_UNUSED)
{
    g_clear_pointer(&latest, records_destroy);
    return 0;
}

void assert_sacct_refused(const char *sacct, const char *sacctmgr, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(sacct_text_try(sacct, NULL, sacctmgr, &error));
    assert_error_says(error, words);
}

bool records_have_note(const struct records *records, const char *words)
{
    for (guint i = 0; i < records->notes->len; i++)
        if (strstr(records->notes->pdata[i], words))
            return true;
    return false;
}
