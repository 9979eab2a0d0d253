/* Where the server is and how to log in. The client library never reads the option file itself: it
 * would skip TLS settings that it does not know, and let the file switch LOCAL INFILE on. */
#ifndef SWHY_DATABASE_LOGIN_H
#define SWHY_DATABASE_LOGIN_H

#include "audit/model/base.h"

/* Settings by their names in an option file, such as "host" and "ssl-ca". A setting without a value
 * is "1". Free them with g_hash_table_unref(). Both return NULL on failure. */

/* The [client] and [swhy] groups of `path`, or (NULL) of the usual option files that exist. */
GHashTable *login_from_option_file(const char *path, GError **error);
GHashTable *login_from_slurmdbd_conf(const char *path, GError **error);

#endif
