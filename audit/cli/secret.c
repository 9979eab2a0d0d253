#include "audit/cli/secret.h"

#include <glib.h>
#include <string.h>

char *secret_hide(const char *text)
{
    g_autoptr(GRegex) secret =
        g_regex_new("(?|(password\\s*=\\s*)(?:'(?:\\\\.|[^'])*'|(?:\\\\.|[^\\s'\"])*)"
                    "|(://[^:/@\\s]*:).*(?=@))",
                    G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    char *hidden = g_regex_replace(secret, text, -1, 0, "\\1...", 0, NULL);
    return hidden ? hidden : g_strdup("...");
}

void secret_wipe_arguments(char **arguments)
{
    for (; *arguments; arguments++) {
        /* Most runs are spared the compiling of the pattern. */
        if (!strcasestr(*arguments, "password") && !strstr(*arguments, "://"))
            continue;
        g_autofree char *hidden = secret_hide(*arguments);
        if (!g_str_equal(hidden, *arguments))
            memset(*arguments, 'x', strlen(*arguments));
    }
}
