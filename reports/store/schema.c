#include "reports/store/schema.h"

#include "audit/model/embedded.h"

#include <string.h>

#define MIGRATIONS "schemas/migrations/"

struct schema_state {
    bool has_schema, has_log;
    int version;
};

/* 0 for any other file. */
static int migration_number(const struct embedded_file *file)
{
    return g_str_has_prefix(file->path, MIGRATIONS)
               ? (int)g_ascii_strtoll(file->path + strlen(MIGRATIONS), NULL, 10)
               : 0;
}

static int latest_version(void)
{
    int latest = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        latest = MAX(latest, migration_number(file));
    return latest;
}

/* Fails for a store that a newer swhy has migrated. */
static bool read_state(PGconn *link, struct schema_state *state, GError **error)
{
    g_autoptr(PGresult) presence = link_query(link, "presence", NULL, error);
    if (!presence)
        return false;
    *state = (struct schema_state){link_integer(presence, 0, 0), link_integer(presence, 0, 1), 0};
    if (!state->has_log)
        return true;
    g_autoptr(PGresult) version = link_query(link, "version", NULL, error);
    if (!version)
        return false;
    state->version = (int)link_integer(version, 0, 0);
    return state->version <= latest_version() ||
           set_error(error,
                     "the store is from a newer swhy: it has version %d, and this one knows %d",
                     state->version, latest_version());
}

/* Even CREATE SCHEMA IF NOT EXISTS needs a privilege that the owner of the schema may lack. */
static bool apply_missing(PGconn *link, const struct schema_state *state, GError **error)
{
    if ((!state->has_schema && !link_script(link, "CREATE SCHEMA swhy", error)) ||
        (!state->has_log && !link_run(link, "create_log", NULL, error)))
        return false;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        struct figure number = link_value(migration_number(file));
        if (migration_number(file) > state->version &&
            (!link_script(link, file->text, error) ||
             !link_run(link, "log_migration", LINK_VALUES(number.text), error)))
            return false;
    }
    return true;
}

bool schema_migrate(PGconn *link, GError **error)
{
    struct schema_state state;
    if (!read_state(link, &state, error))
        return false;
    /* Another run may have done the work while this one waited for the lock. */
    return state.version == latest_version() ||
           (link_run(link, "begin", NULL, error) && link_run(link, "lock_schema", NULL, error) &&
            read_state(link, &state, error) && apply_missing(link, &state, error) &&
            link_script(link, "COMMIT", error));
}

bool schema_check(PGconn *link, GError **error)
{
    struct schema_state state;
    if (!read_state(link, &state, error))
        return false;
    if (!state.has_log)
        return set_error(error, "the database %s holds no store; swhy report --store makes one",
                         PQdb(link));
    return state.version == latest_version() ||
           set_error(error, "the store has the older version %d; swhy report --store updates it",
                     state.version);
}
