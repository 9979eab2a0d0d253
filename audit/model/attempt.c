#include "audit/model/attempt.h"

static void attempt_clear(void *element)
{
    struct attempt *attempt = element;
    g_free(attempt->name);
    g_free(attempt->failure);
}

GArray *attempts_create(void)
{
    GArray *attempts = ARRAY_NEW(struct attempt);
    g_array_set_clear_func(attempts, attempt_clear);
    return attempts;
}

void attempts_add(GArray *attempts, const char *kind, const char *name, const char *failure)
{
    struct attempt attempt = {kind, g_strdup(name), g_strdup(failure)};
    g_array_append_val(attempts, attempt);
}
