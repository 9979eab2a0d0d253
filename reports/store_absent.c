/* Built in place of reports/store/ where PostgreSQL is left out. */
#include "reports/store.h"

static bool refuse(GError **error)
{
    return set_error(error, "this swhy was built without PostgreSQL (-DSWHY_POSTGRESQL=OFF)");
}

bool store_write(const char *conninfo G_GNUC_UNUSED, const struct recap *recap G_GNUC_UNUSED,
                 struct journal *const journals[GRAINS] G_GNUC_UNUSED, bool overwrite G_GNUC_UNUSED,
                 GError **error)
{
    return refuse(error);
}

bool store_read(const char *conninfo G_GNUC_UNUSED, struct trend *trend G_GNUC_UNUSED,
                GError **error)
{
    return refuse(error);
}
