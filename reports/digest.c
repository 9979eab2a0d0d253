#include "reports/digest.h"

#include "audit/infer/self_audit.h"
#include "audit/model/slurm_text.h"
#include "reports/terminal.h"

#include <inttypes.h>

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

void digest_print(FILE *stream, const struct tally *tally, const char *folder)
{
    const struct records *records = tally->history->records;
    const struct audit_score *audit = &tally->history->audit->total;
    const struct waiting_totals *totals = &tally->totals;
    uint64_t by_cause[CAUSES] = {0};
    char duration[SHORT_TEXT];
    ARRAY_FOREACH (const struct waiting_hour, hour, tally->waiting)
        by_cause[hour->cause] += hour->seconds;

    terminal_print_line(stream, "%s: eligible jobs waited %s in all; %.0f%% of that is findings",
                        records_text(records, records->cluster_name),
                        duration_text((int64_t)totals->all, duration),
                        percent(totals->findings, totals->all));
    for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++)
        if (by_cause[cause])
            terminal_print_line(stream, "%5.1f%%    %s", percent(by_cause[cause], totals->all),
                                cause_name(cause));
    terminal_print_line(stream, "Listed    findings of %s or more are %.0f%% of all findings",
                        duration_text(tally->options.min_interval, duration),
                        percent(totals->listed, totals->findings));
    terminal_print_line(stream,
                        "Trust     %.1f%% of %" PRId64
                        " starts replay cleanly; %.0f%% of waiting is inferred",
                        100 - percent((uint64_t)audit->failures, (uint64_t)audit->starts),
                        audit->starts, percent(totals->inferred, totals->all));
    terminal_print_line(stream, "Report    %s", folder);
}
