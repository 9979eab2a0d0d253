#include "audit/input/policy_columns.h"

#include <string.h>

static const char *const COLUMNS[POLICY_FIELDS][2] = {
    /* association, QOS */
    [POLICY_GRP_JOBS] = {"grp_jobs", "grp_jobs"},
    [POLICY_GRP_WALL] = {"grp_wall", "grp_wall"},
    [POLICY_MAX_JOBS_PER_ACCOUNT] = {NULL, "max_jobs_pa"},
    [POLICY_MAX_JOBS_PER_USER] = {NULL, "max_jobs_per_user"},
    [POLICY_MAX_JOBS] = {"max_jobs", NULL},
    [POLICY_MAX_WALL] = {"max_wall_pj", "max_wall_duration_per_job"},
    [POLICY_GRP_TRES_MINS] = {"grp_tres_mins", "grp_tres_mins"},
    [POLICY_GRP_TRES] = {"grp_tres", "grp_tres"},
    [POLICY_GRP_TRES_RUN_MINS] = {"grp_tres_run_mins", "grp_tres_run_mins"},
    [POLICY_MAX_TRES_MINS] = {"max_tres_mins_pj", "max_tres_mins_pj"},
    [POLICY_MAX_TRES] = {"max_tres_pj", "max_tres_pj"},
    [POLICY_MAX_TRES_PER_NODE] = {"max_tres_pn", "max_tres_pn"},
    [POLICY_MIN_TRES] = {NULL, "min_tres_pj"},
    [POLICY_MAX_TRES_PER_ACCOUNT] = {NULL, "max_tres_pa"},
    [POLICY_MAX_TRES_PER_USER] = {NULL, "max_tres_pu"},
    [POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT] = {NULL, "max_tres_run_mins_pa"},
    [POLICY_MAX_TRES_RUN_MINS_PER_USER] = {NULL, "max_tres_run_mins_pu"},
    [POLICY_MIN_PRIO_THRESHOLD] = {"min_prio_thresh", "min_prio_thresh"},
    [POLICY_PRIORITY] = {"priority", "priority"},
    [POLICY_SHARES] = {"shares", NULL},
    [POLICY_QOS_FLAGS] = {NULL, "flags"},
    [POLICY_USAGE_FACTOR] = {NULL, "usage_factor"},
    [POLICY_LIMIT_FACTOR] = {NULL, "limit_factor"},
    [POLICY_PREEMPT] = {NULL, "preempt"},
    [POLICY_PREEMPT_MODE] = {NULL, "preempt_mode"},
};

int policy_column_field(enum owner_kind owner, const char *column)
{
    for (int field = 0; field < POLICY_FIELDS; field++)
        if (g_strcmp0(COLUMNS[field][owner == OWNER_QOS], column) == 0)
            return field;
    return NONE;
}

bool policy_column_exists(enum owner_kind owner, enum policy_field field)
{
    return COLUMNS[field][owner == OWNER_QOS] != NULL;
}

text_id comma_list_add(struct texts *texts, const char *list)
{
    list += strspn(list, ",");
    size_t length = strlen(list);
    while (length && list[length - 1] == ',')
        length--;
    return texts_add_bytes(texts, list, length);
}

text_id policy_column_value(struct texts *texts, enum policy_field field, const char *value)
{
    /* -1 is how sacctmgr clears a limit. */
    if (!*value || *value == '-')
        return 0;
    if (field != POLICY_USAGE_FACTOR && field != POLICY_LIMIT_FACTOR)
        return comma_list_add(texts, value);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    return texts_add(texts,
                     g_ascii_formatd(number, sizeof number, "%.12g", g_ascii_strtod(value, NULL)));
}
