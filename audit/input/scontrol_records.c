#include "audit/input/scontrol_records.h"

#include <string.h>

#include "audit/input/state_names.h"
#include "audit/input/tres_names.h"

/* scontrol shows no id. Slurm's own stay below 10000. */
enum { FIRST_MADE_UP_ID = 1 << 30 };

static char **split_value(const struct stanza *stanza, const char *key)
{
    const char *text = stanza_text(stanza, key);
    return g_strsplit(text ? text : "", ",", -1);
}

/* Older releases leave licences out of TRES=. What cannot be read counts as not shown. */
static text_id read_tres(struct records *records, const struct stanza *stanza)
{
    g_autoptr(GString) names = g_string_new(stanza_text(stanza, "TRES"));
    g_auto(GStrv) licenses = split_value(stanza, "Licenses");
    for (char **item = licenses; *item; item++) {
        char *count = *item;
        const char *name = strsep(&count, ":*");
        g_string_append_printf(names, ",license/%s=%s", name, count ? count : "1");
    }
    text_id stored = 0;
    tres_names_define_builtin(records);
    return tres_names_parse(records, names->str, TRES_AS_AMOUNTS, &stored) ? stored : 0;
}

/* A list either admits the names in it or, if they begin with "-", all others. */
static bool admits(char **names, const char *name)
{
    bool denies = *names && **names == '-';
    for (char **listed = names; *listed; listed++)
        if (g_ascii_strcasecmp(*listed + (**listed == '-'), name) == 0)
            return !denies;
    return denies || !*names;
}

static text_id read_assocs(struct records *records, const struct stanza *stanza)
{
    g_auto(GStrv) users = split_value(stanza, "Users");
    g_auto(GStrv) accounts = split_value(stanza, "Accounts");
    g_autoptr(GString) ids = g_string_new("");
    /* An account's association admits all below it, so it stands only for a plain list of them. */
    bool by_account = !*users && *accounts && **accounts != '-';
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs)
        if ((*users || *accounts) && by_account == !assoc->user &&
            admits(users, records_text(records, assoc->user)) &&
            admits(accounts, records_text(records, assoc->account)))
            g_string_append_printf(ids, "%s%u", ids->len ? "," : "", assoc->id);
    return texts_add(records->texts, ids->str);
}

void scontrol_records_add_reservation(struct records *records,
                                      const struct shown_reservation *shown)
{
    const char *flags = stanza_text(shown->stanza, "Flags");
    struct reservation_record added = {
        .start = shown->period.start,
        .end = shown->period.end ? shown->period.end : NEVER,
        .flags = reservation_flags_from_names(flags ? flags : ""),
        .id = FIRST_MADE_UP_ID + records->reservations->len,
        .name = texts_add(records->texts, stanza_name(shown->stanza)),
        .nodelist = texts_add(records->texts, stanza_text(shown->stanza, "Nodes")),
    };
    bool known = false;
    ARRAY_FOREACH (struct reservation_record, old, records->reservations) {
        if (old->name != added.name || old->start >= added.end || old->end <= added.start)
            continue;
        known = true;
        if (!old->nodelist) {
            old->nodelist = added.nodelist;
            old->flags |= added.flags;
        }
    }
    if (known)
        return;
    added.tres = read_tres(records, shown->stanza);
    added.assocs = read_assocs(records, shown->stanza);
    g_array_append_val(records->reservations, added);
}

void scontrol_records_add_license(struct records *records, const struct stanza *stanza)
{
    struct license_record added = {texts_add(records->texts, stanza_name(stanza)),
                                   stanza_number(stanza, "Total", 0)};
    ARRAY_FOREACH (const struct license_record, old, records->licenses)
        if (old->name == added.name)
            return;
    g_array_append_val(records->licenses, added);
}
