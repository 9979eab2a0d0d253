/* What every unit test needs. cmocka.h includes none of its own prerequisites. */
#ifndef SWHY_TESTS_UNIT_H
#define SWHY_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* Fails, showing the message, unless `error` is set and its message holds `words`. */
void assert_error_says(const GError *error, const char *words);

#endif
