#include "audit/input/state_names.h"

#include <string.h>

#include "audit/model/cluster.h"

/* Tables end in a NULL name. */
struct named_bits {
    const char *name;
    uint64_t bits;
};

/* The last match among the words, and the bits of all matches. */
static const struct named_bits *match(const struct named_bits *table, const char *text,
                                      uint64_t *bits)
{
    static const char separators[] = ",+ *~#%$@^!=";
    const struct named_bits *last = NULL;
    for (*bits = 0; *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        for (const struct named_bits *entry = table; length && entry->name; entry++) {
            if (g_ascii_strncasecmp(entry->name, text, length) == 0 && !entry->name[length]) {
                last = entry;
                *bits |= entry->bits;
            }
        }
        text += length;
    }
    return last;
}

static uint64_t bits_of(const struct named_bits *table, const char *text)
{
    uint64_t bits = 0;
    match(table, text, &bits);
    return bits;
}

bool job_state_from_names(const char *text, uint32_t *state)
{
    static const struct named_bits states[] = {
        {"PENDING", JOB_PENDING},       {"RUNNING", JOB_RUNNING},
        {"SUSPENDED", JOB_SUSPENDED},   {"COMPLETED", JOB_COMPLETED},
        {"CANCELLED", JOB_CANCELLED},   {"FAILED", JOB_FAILED},
        {"TIMEOUT", JOB_TIMEOUT},       {"NODE_FAIL", JOB_NODE_FAIL},
        {"PREEMPTED", JOB_PREEMPTED},   {"BOOT_FAIL", JOB_BOOT_FAIL},
        {"DEADLINE", JOB_DEADLINE},     {"OUT_OF_MEMORY", JOB_OUT_OF_MEMORY},
        {"REQUEUED", JOB_REQUEUED},     {"RESIZING", JOB_RESIZING},
        {"REVOKED", JOB_REVOKED},       {"COMPLETING", JOB_COMPLETED},
        {"CONFIGURING", JOB_RUNNING},   {"REQUEUE_HOLD", JOB_REQUEUED},
        {"SPECIAL_EXIT", JOB_REQUEUED}, {NULL, 0},
    };
    uint64_t bits = 0;
    const struct named_bits *last = match(states, text, &bits);
    *state = last ? (uint32_t)last->bits : JOB_PENDING;
    return last != NULL;
}

uint32_t node_state_from_names(const char *text)
{
    enum { IDLE = 2, ALLOCATED = 3, MIXED = 5, NOT_RESPONDING = 0x800 };
    static const struct named_bits bases[] = {
        {"DOWN", NODE_BASE_DOWN},
        {"BOOT", NODE_BASE_DOWN},
        {"FUTURE", NODE_BASE_FUTURE},
        {"FUTR", NODE_BASE_FUTURE},
        {"ALLOCATED", ALLOCATED},
        {"ALLOC", ALLOCATED},
        {"MIXED", MIXED},
        {"MIX", MIXED},
        {"DRNG", MIXED},
        {"DRAINING", MIXED},
        {"FAILG", MIXED},
        {"FAILING", MIXED},
        {NULL, 0},
    };
    static const struct named_bits flags[] = {
        {"DRAIN", NODE_FLAG_DRAIN},
        {"DRAINED", NODE_FLAG_DRAIN},
        {"DRAINING", NODE_FLAG_DRAIN},
        {"DRNG", NODE_FLAG_DRAIN},
        {"INVAL", NODE_FLAG_DRAIN},
        {"FAIL", NODE_FLAG_FAIL},
        {"FAILG", NODE_FLAG_FAIL},
        {"FAILING", NODE_FLAG_FAIL},
        {"COMP", NODE_FLAG_COMPLETING},
        {"COMPLETING", NODE_FLAG_COMPLETING},
        {"CLOUD", NODE_FLAG_CLOUD},
        {"MAINT", NODE_FLAG_MAINT},
        {"MAINTENANCE", NODE_FLAG_MAINT},
        {"POWER", NODE_FLAG_POWERED_DOWN}, /* up to 20.11 */
        {"POWERED_DOWN", NODE_FLAG_POWERED_DOWN},
        {"POWERING_UP", NODE_FLAG_POWERING_UP},
        {"POWERING_DOWN", NODE_FLAG_POWERING_DOWN},
        {"NOT_RESPONDING", NOT_RESPONDING},
        {NULL, 0},
    };
    static const struct named_bits marks[] = {
        {"*", NOT_RESPONDING},          {"~", NODE_FLAG_POWERED_DOWN}, {"#", NODE_FLAG_POWERING_UP},
        {"%", NODE_FLAG_POWERING_DOWN}, {"$", NODE_FLAG_MAINT},        {NULL, 0},
    };
    uint64_t state = 0;
    const struct named_bits *base = match(bases, text, &state);
    state = (base ? base->bits : IDLE) | bits_of(flags, text);
    for (const struct named_bits *mark = marks; mark->name; mark++)
        state |= strstr(text, mark->name) ? mark->bits : 0;
    return (uint32_t)state;
}

uint16_t job_flags_from_names(const char *text)
{
    static const struct named_bits flags[] = {
        {"SchedSubmit", JOB_STARTED_AT_SUBMIT},
        {"STARTED_ON_SUBMIT", JOB_STARTED_AT_SUBMIT},
        {"SchedMain", JOB_STARTED_BY_MAIN},
        {"STARTED_ON_SCHEDULE", JOB_STARTED_BY_MAIN},
        {"SchedBackfill", JOB_STARTED_BY_BACKFILL},
        {"STARTED_ON_BACKFILL", JOB_STARTED_BY_BACKFILL},
        {"JOB_ALTERED", JOB_ALTERED},
        {NULL, 0},
    };
    return (uint16_t)bits_of(flags, text);
}

enum exclusive exclusive_from_name(const char *text)
{
    static const struct named_bits kinds[] = {
        {"NO", EXCLUSIVE_NO},   {"NODE", EXCLUSIVE_NODE}, {"USER", EXCLUSIVE_USER},
        {"MCS", EXCLUSIVE_MCS}, {"TOPO", EXCLUSIVE_TOPO}, {NULL, 0},
    };
    uint64_t bits = 0;
    const struct named_bits *kind = match(kinds, text, &bits);
    return kind ? (enum exclusive)kind->bits : EXCLUSIVE_UNKNOWN;
}

uint64_t qos_flags_from_names(const char *text)
{
    static const struct named_bits flags[] = {
        {"PartitionMinNodes", QOS_PARTITION_MIN_NODES},
        {"PARTITION_MINIMUM_NODE", QOS_PARTITION_MIN_NODES},
        {"PartitionMaxNodes", QOS_PARTITION_MAX_NODES},
        {"PARTITION_MAXIMUM_NODE", QOS_PARTITION_MAX_NODES},
        {"PartitionTimeLimit", QOS_PARTITION_TIME_LIMIT},
        {"PARTITION_TIME_LIMIT", QOS_PARTITION_TIME_LIMIT},
        {"NoReserve", QOS_NO_RESERVE},
        {"NO_RESERVE", QOS_NO_RESERVE},
        {"DenyOnLimit", QOS_DENY_ON_LIMIT},
        {"DENY_LIMIT", QOS_DENY_ON_LIMIT},
        {"OverPartQOS", QOS_OVER_PART_QOS},
        {"OVERRIDE_PARTITION_QOS", QOS_OVER_PART_QOS},
        {"NoDecay", QOS_NO_DECAY},
        {"NO_DECAY", QOS_NO_DECAY},
        {"UsageFactorSafe", QOS_USAGE_FACTOR_SAFE},
        {"USAGE_FACTOR_SAFE", QOS_USAGE_FACTOR_SAFE},
        {"Relative", QOS_RELATIVE},
        {NULL, 0},
    };
    return bits_of(flags, text);
}

uint64_t preempt_mode_from_names(const char *text)
{
    static const struct named_bits modes[] = {
        {"suspend", PREEMPT_SUSPEND}, {"requeue", PREEMPT_REQUEUE}, {"cancel", PREEMPT_CANCEL},
        {"within", PREEMPT_WITHIN},   {"gang", PREEMPT_GANG},       {NULL, 0},
    };
    return bits_of(modes, text);
}

uint64_t reservation_flags_from_names(const char *text)
{
    static const struct named_bits flags[] = {
        {"MAINT", RESERVATION_MAINT},
        {"ANY_NODES", RESERVATION_ANY_NODES},
        {"OVERLAP", RESERVATION_OVERLAP},
        {"FLEX", RESERVATION_FLEX},
        {"MAGNETIC", RESERVATION_MAGNETIC},
        {"LICENSE_ONLY", RESERVATION_ANY_NODES},
        {NULL, 0},
    };
    return bits_of(flags, text);
}
