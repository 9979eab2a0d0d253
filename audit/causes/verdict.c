#include "audit/causes/verdict.h"

#include "audit/infer/policies.h"
#include "audit/model/reasons.h"

const char *cause_name(enum cause cause)
{
    static const char *const names[CAUSES] = {
        "not_eligible", "impossible_request", "limit",    "license",
        "resources",    "reservation",        "topology", "priority_reservation",
        "scheduler",    "unexplained",
    };
    return names[cause];
}

const char *detail_name(unsigned detail)
{
    static const char *const names[DETAIL_REASON] = {
        "",
        "cpu",
        "mem",
        "gres",
        "nodes",
        "features",
        "time_limit",
        "limit",
        "access",
        "unknown",
        "held",
        "dependency",
        "begin_time",
        "contiguous",
        "block",
        "tree",
        "switches",
        "nodes_down",
        "fragmentation",
        "maintenance",
        "advance",
        "controller_down",
        "partition_down",
        "depth",
        "cycle",
        "powering_up",
        "preempting",
        "completing",
    };
    return detail < DETAIL_REASON ? names[detail] : reason_name(detail - DETAIL_REASON);
}

const char *fits_name(enum fits fits)
{
    return fits == FITS_YES ? "yes" : fits == FITS_NO ? "no" : "";
}

void blocker_name(const struct history *history, const struct ruling *ruling, GString *out)
{
    switch (ruling->blocker_kind) {
    case BLOCKER_OWNER:
        g_string_append(out, records_text(history->records,
                                          history_owner(history, (int)ruling->blocker)->name));
        break;
    case BLOCKER_LICENSE:
        g_string_append(out, history_word(history, ruling->blocker));
        break;
    case BLOCKER_RESERVATION:
        g_string_append(out, records_text(history->records, ruling->blocker));
        break;
    case BLOCKER_JOB:
        history_first_task_name(history, ruling->blocker, out);
        break;
    default:
        break;
    }
}
