/* TRES as commands print them ("cpu=4,mem=1.50G,gres/gpu=1") and as the database stores them. */
#ifndef SWHY_TRES_NAMES_H
#define SWHY_TRES_NAMES_H

#include "audit/model/records.h"

/* Adds a TRES whose id is known, unless the records have that id or that name. */
void tres_names_define(struct records *records, uint32_t id, const char *type, const char *name);

/* Adds the eight that every site has. */
void tres_names_define_builtin(struct records *records);

enum tres_use {
    TRES_AS_AMOUNTS, /* energy and zero counts are left out */
    TRES_AS_LIMITS,  /* 0 is a real limit */
};

/* Sets `stored` to "1=4,2=1536,1001=1". A name that the records lack gets a new id; of a name that
 * comes twice, the first count stands. False if `text` is malformed. */
bool tres_names_parse(struct records *records, const char *text, enum tres_use use,
                      text_id *stored);

#endif
