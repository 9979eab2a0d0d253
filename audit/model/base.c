#include "audit/model/base.h"

GQuark swhy_error_quark(void)
{
    return g_quark_from_static_string("swhy");
}

G_GNUC_PRINTF(3, 0)
static void set_coded_error(GError **error, int code, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(SWHY_ERROR, code, format, arguments));
}

bool set_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_coded_error(error, SWHY_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool set_usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_coded_error(error, SWHY_ERROR_USAGE, format, arguments);
    va_end(arguments);
    return false;
}

int compare_ints(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
