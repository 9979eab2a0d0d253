/* Logs in to the server, over TLS if the login's settings ask for it. */
#ifndef SWHY_DATABASE_CONNECT_H
#define SWHY_DATABASE_CONNECT_H

#include "audit/model/base.h"

#include <mysql.h>

/* `login` is from login.h, and `timeout` bounds each silence. NULL on failure. */
MYSQL *connect_to_server(GHashTable *login, const char *database, unsigned timeout, GError **error);

#endif
