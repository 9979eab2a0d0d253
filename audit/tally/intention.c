#include "audit/tally/intention.h"

#include "audit/model/reasons.h"

static void intention_clear(void *item)
{
    struct intention *intention = item;
    g_free(intention->kind);
    g_free(intention->name);
    g_free(intention->limit);
}

GArray *intentions_create(void)
{
    GArray *intentions = ARRAY_NEW(struct intention);
    g_array_set_clear_func(intentions, intention_clear);
    return intentions;
}

static bool names_limit(const char *name, unsigned reason)
{
    enum owner_kind owner = OWNER_ASSOC;
    enum policy_field field = 0;
    return reason_is_limit(reason, &owner, &field) &&
           (g_ascii_strcasecmp(name, policy_field_name(field)) == 0 ||
            g_ascii_strcasecmp(name, reason_name(reason)) == 0);
}

static bool is_valid(const struct intention *intention)
{
    static const char *const owners[] = {"account", "user", "qos", NULL};
    static const char *const others[] = {"partition", "license", NULL};
    bool is_owner = g_strv_contains(owners, intention->kind);
    for (unsigned reason = 0; intention->limit && reason < REASONS; reason++)
        if (names_limit(intention->limit, reason))
            return is_owner;
    return !intention->limit && (is_owner || g_strv_contains(others, intention->kind));
}

bool intentions_add(GArray *intentions, const char *text)
{
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(\\w+)\\s*=\\s*([^\\s,=]+)(?:\\s+(\\w+))?\\s*$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    struct intention *intention = ARRAY_APPEND(intentions, struct intention);
    *intention =
        (struct intention){g_ascii_strdown(parts[1], -1), g_strdup(parts[2]), g_strdup(parts[3])};
    return is_valid(intention);
}

bool intentions_cover(const GArray *intentions, const char *kind, const char *name, unsigned reason)
{
    for (guint i = 0; intentions && i < intentions->len; i++) {
        const struct intention *intention = &g_array_index(intentions, struct intention, i);
        if (g_str_equal(intention->kind, kind) && g_ascii_strcasecmp(intention->name, name) == 0 &&
            (!intention->limit || names_limit(intention->limit, reason)))
            return true;
    }
    return false;
}
