/* Passwords in PostgreSQL's connection strings, however mistyped or misquoted those are. */
#ifndef SWHY_SECRET_H
#define SWHY_SECRET_H

/* A copy in which whatever may be such a password is replaced. The caller frees it. */
char *secret_hide(const char *text);

/* Overwrites each of main()'s arguments that holds one, since `ps` shows them. */
void secret_wipe_arguments(char **arguments);

#endif
