/* What the ids in a TRES string stand for. */
#ifndef SWHY_TRES_H
#define SWHY_TRES_H

#include "audit/model/records.h"

/* NULL if the source does not list the id. */
const struct tres_record *tres_find(const struct records *records, uint32_t id);
/* The id of, say, "gres" and "gpu:a100"; 0 if it is not tracked. */
uint32_t tres_id_named(const struct records *records, const char *type, const char *name);

/* "cpu", "gres", "license" and so on; "" for an unknown id. */
const char *tres_type(const struct records *records, uint32_t id);
/* Appends the name that sacctmgr uses: "cpu", "gres/gpu:a100". */
void tres_append_name(const struct records *records, uint32_t id, GString *out);

/* For a GRES that nodes hand out, "gpu" or "gpu:a100"; else NULL. */
const char *tres_gres_name(const struct records *records, uint32_t id);

/* The GPUs in a TRES string, which lists typed ones a second time under their type. */
int64_t tres_gpus(const struct records *records, const char *tres);

#endif
