#include "tests/support/unit.h"

#include <string.h>

void assert_error_says(const GError *error, const char *words)
{
    if (!error || !strstr(error->message, words))
        fail_msg("expected an error with \"%s\", got: %s", words, error ? error->message : "none");
}
