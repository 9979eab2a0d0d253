#include "audit/tally/recap.h"

#include "audit/model/figure.h"

struct recap *recap_create(void)
{
    struct recap *recap = g_new(struct recap, 1);
    *recap = (struct recap){.cluster = "",
                            .scope = "",
                            .scarce_resource = "",
                            .scarce_group = "",
                            .groups = ARRAY_NEW(struct recap_group),
                            .partitions = ARRAY_NEW(struct recap_partition),
                            .actions = ARRAY_NEW(struct action),
                            .limits = ARRAY_NEW(struct recap_limit),
                            .changes = ARRAY_NEW(struct recap_change),
                            .earlier = ARRAY_NEW(struct recap_earlier),
                            .strings = g_string_chunk_new(4096)};
    return recap;
}

void recap_destroy(struct recap *recap)
{
    if (!recap)
        return;
    GArray *arrays[] = {recap->groups, recap->partitions, recap->actions,
                        recap->limits, recap->changes,    recap->earlier};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_string_chunk_free(recap->strings);
    g_free(recap);
}

const char *recap_text(struct recap *recap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    static GMutex lock;
    g_mutex_lock(&lock);
    const char *kept = g_string_chunk_insert_const(recap->strings, valid);
    g_mutex_unlock(&lock);
    return kept;
}

const char *recap_example(struct recap *recap, const struct history *history, uint32_t job)
{
    g_autoptr(GString) name = g_string_new(NULL);
    history_first_task_name(history, job, name);
    return recap_text(recap, "%s", name->str);
}

const char *action_status(const struct action *action)
{
    return action->expected ? "expected" : action->minor ? "minor" : "fix";
}

double recap_clean_share(const struct recap *recap)
{
    return 1 - fraction_of((double)recap->failed_starts, (double)recap->starts);
}

double recap_remedy_share(const struct recap *recap, enum remedy remedy)
{
    return fraction_of((double)recap->by_remedy[remedy].cpu_seconds,
                       (double)waited_total(recap->by_cause).cpu_seconds);
}

struct histogram recap_waits(const struct recap *recap)
{
    struct histogram sums[2] = {0};
    ARRAY_FOREACH (const struct recap_partition, partition, recap->partitions)
        histogram_add(&sums[partition->preemptible], &partition->waits);
    return sums[histogram_jobs(&sums[0], OUTCOMES) == 0];
}

guint recap_things_to_fix(const struct recap *recap)
{
    guint count = 0;
    ARRAY_FOREACH (const struct action, action, recap->actions)
        count += !action->minor && !action->expected;
    return count;
}

void waited_add(struct waited *sum, const struct waited *other)
{
    sum->seconds += other->seconds;
    sum->cpu_seconds += other->cpu_seconds;
    sum->gpu_seconds += other->gpu_seconds;
}

struct waited waited_total(const struct waited by_cause[CAUSES])
{
    struct waited total = {0};
    for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++)
        waited_add(&total, &by_cause[cause]);
    return total;
}

enum band band_of(enum capacity_class class_number)
{
    switch ((int)class_number) {
    case CLASS_ALLOCATED:
        return BAND_USED;
    case CLASS_DOWN:
    case CLASS_POWERED_DOWN:
        return BAND_DOWN;
    case CLASS_RESERVED:
        return BAND_RESERVED;
    case CLASS_STRANDED:
        return BAND_STRANDED;
    case CLASS_CAUSE + CAUSE_RESOURCES:
    case CLASS_NO_ACCESS:
        return BAND_UNUSABLE;
    case CLASS_NO_DEMAND:
        return BAND_NO_DEMAND;
    default:
        return BAND_HELD_BACK;
    }
}

const char *band_name(enum band band)
{
    static const char *const names[BANDS] = {"used",      "down",     "reserved", "stranded",
                                             "held back", "unusable", "no demand"};
    return names[band];
}

int64_t ledger_total(const struct ledger *ledger, enum resource resource)
{
    int64_t total = 0;
    for (int c = 0; c < CLASSES; c++)
        total += ledger->seconds[resource][c];
    return total;
}

double ledger_share(const struct ledger *ledger, enum resource resource, enum band band)
{
    int64_t part = 0;
    for (int c = 0; c < CLASSES; c++)
        part += band_of(c) == band ? ledger->seconds[resource][c] : 0;
    return fraction_of((double)part, (double)ledger_total(ledger, resource));
}

double ledger_idle_while_waiting(const struct ledger *ledger, enum resource resource)
{
    return ledger_share(ledger, resource, BAND_STRANDED) +
           ledger_share(ledger, resource, BAND_HELD_BACK);
}

const char *remedy_name(enum remedy remedy)
{
    static const char *const names[REMEDIES] = {"hardware", "policy", "request", "unexplained"};
    return names[remedy];
}
