/* What every harness needs. */
#ifndef SWHY_TESTS_FUZZ_H
#define SWHY_TESTS_FUZZ_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a string, which the caller frees. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup(size ? (const char *)data : "", size);
}

#endif
