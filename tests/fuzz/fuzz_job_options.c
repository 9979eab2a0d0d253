#include "audit/model/job_options.h"
#include "tests/fuzz/fuzz.h"

static void reformat(const char *arguments)
{
    struct job_options options = JOB_OPTIONS_EMPTY;
    g_autoptr(GString) out = g_string_new("");
    job_options_parse(&options, arguments);
    job_options_format(&options, out);
    job_options_clear(&options);
}

/* The input serves as a submit line, as a script, and as options from a bundle. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    struct texts *texts = texts_create();
    reformat(text);
    for (int component = 0; component < 2; component++) {
        reformat(
            texts_get(texts, job_options_mine_line(texts, (const char *)data, size, component)));
        reformat(
            texts_get(texts, job_options_mine_script(texts, (const char *)data, size, component)));
    }
    texts_destroy(texts);
    return 0;
}
