#include "audit/model/reasons.h"

#include <string.h>

/* clang-format off */
static const char *const names[REASONS] = {
    /* 0 */ "None", "Priority", "Dependency", "Resources", "PartitionNodeLimit",
    "PartitionTimeLimit", "PartitionDown", "PartitionInactive", "JobHeldAdmin", "BeginTime",
    /* 10 */ "Licenses", "AssociationJobLimit", "AssociationResourceLimit", "AssociationTimeLimit",
    "Reservation", "ReqNodeNotAvail", "JobHeldUser", "NvidiaImexChannels", "SchedDefer",
    "PartitionDown",
    /* 20 */ "NodeDown", "BadConstraints", "SystemFailure", "JobLaunchFailure", "NonZeroExitCode",
    "TimeLimit", "InactiveLimit", "InvalidAccount", "InvalidQOS", "QOSUsageThreshold",
    /* 30 */ "QOSJobLimit", "QOSResourceLimit", "QOSTimeLimit", "RaisedSignal", "", "Cleaning",
    "Prolog", "QOSNotAllowed", "AccountNotAllowed", "DependencyNeverSatisfied",
    /* 40 */ "QOSGrpCpuLimit", "QOSGrpCPUMinutesLimit", "QOSGrpCPURunMinutesLimit",
    "QOSGrpJobsLimit", "QOSGrpMemLimit", "QOSGrpNodeLimit", "QOSGrpSubmitJobsLimit",
    "QOSGrpWallLimit", "QOSMaxCpuPerJobLimit", "QOSMaxCpuMinutesPerJobLimit",
    /* 50 */ "QOSMaxNodePerJobLimit", "QOSMaxWallDurationPerJobLimit", "QOSMaxCpuPerUserLimit",
    "QOSMaxJobsPerUserLimit", "QOSMaxNodePerUserLimit", "QOSMaxSubmitJobPerUserLimit",
    "QOSMinCpuNotSatisfied", "AssocGrpCpuLimit", "AssocGrpCPUMinutesLimit",
    "AssocGrpCPURunMinutesLimit",
    /* 60 */ "AssocGrpJobsLimit", "AssocGrpMemLimit", "AssocGrpNodeLimit",
    "AssocGrpSubmitJobsLimit", "AssocGrpWallLimit", "AssocMaxJobsLimit", "AssocMaxCpuPerJobLimit",
    "AssocMaxCpuMinutesPerJobLimit", "AssocMaxNodePerJobLimit", "AssocMaxWallDurationPerJobLimit",
    /* 70 */ "AssocMaxSubmitJobLimit", "JobHoldMaxRequeue", "JobArrayTaskLimit",
    "BurstBufferResources", "BurstBufferStageIn", "BurstBufferOperation", "", "", "AssocGrpUnknown",
    "AssocGrpUnknownMinutes",
    /* 80 */ "AssocGrpUnknownRunMinutes", "AssocMaxUnknownPerJob", "AssocMaxUnknownPerNode",
    "AssocMaxUnknownMinutesPerJob", "AssocMaxCpuPerNode", "AssocGrpMemMinutes",
    "AssocGrpMemRunMinutes", "AssocMaxMemPerJob", "AssocMaxMemPerNode", "AssocMaxMemMinutesPerJob",
    /* 90 */ "AssocGrpNodeMinutes", "AssocGrpNodeRunMinutes", "AssocMaxNodeMinutesPerJob",
    "AssocGrpEnergy", "AssocGrpEnergyMinutes", "AssocGrpEnergyRunMinutes", "AssocMaxEnergyPerJob",
    "AssocMaxEnergyPerNode", "AssocMaxEnergyMinutesPerJob", "AssocGrpGRES",
    /* 100 */ "AssocGrpGRESMinutes", "AssocGrpGRESRunMinutes", "AssocMaxGRESPerJob",
    "AssocMaxGRESPerNode", "AssocMaxGRESMinutesPerJob", "AssocGrpLicense", "AssocGrpLicenseMinutes",
    "AssocGrpLicenseRunMinutes", "AssocMaxLicensePerJob", "AssocMaxLicenseMinutesPerJob",
    /* 110 */ "AssocGrpBB", "AssocGrpBBMinutes", "AssocGrpBBRunMinutes", "AssocMaxBBPerJob",
    "AssocMaxBBPerNode", "AssocMaxBBMinutesPerJob", "QOSGrpUnknown", "QOSGrpUnknownMinutes",
    "QOSGrpUnknownRunMinutes", "QOSMaxUnknownPerJob",
    /* 120 */ "QOSMaxUnknownPerNode", "QOSMaxUnknownPerUser", "QOSMaxUnknownMinutesPerJob",
    "QOSMinUnknown", "QOSMaxCpuPerNode", "QOSGrpMemoryMinutes", "QOSGrpMemoryRunMinutes",
    "QOSMaxMemoryMinutesPerJob", "QOSMaxMemoryPerJob", "QOSMaxMemoryPerNode",
    /* 130 */ "QOSMaxMemoryPerUser", "QOSMinMemory", "QOSGrpEnergy", "QOSGrpEnergyMinutes",
    "QOSGrpEnergyRunMinutes", "QOSMaxEnergyPerJob", "QOSMaxEnergyPerNode", "QOSMaxEnergyPerUser",
    "QOSMaxEnergyMinutesPerJob", "QOSMinEnergy",
    /* 140 */ "QOSGrpNodeMinutes", "QOSGrpNodeRunMinutes", "QOSMaxNodeMinutesPerJob", "QOSMinNode",
    "QOSGrpGRES", "QOSGrpGRESMinutes", "QOSGrpGRESRunMinutes", "QOSMaxGRESPerJob",
    "QOSMaxGRESPerNode", "QOSMaxGRESPerUser",
    /* 150 */ "QOSMaxGRESMinutesPerJob", "QOSMinGRES", "QOSGrpLicense", "QOSGrpLicenseMinutes",
    "QOSGrpLicenseRunMinutes", "QOSMaxLicensePerJob", "QOSMaxLicensePerUser",
    "QOSMaxLicenseMinutesPerJob", "QOSMinLicense", "QOSGrpBB",
    /* 160 */ "QOSGrpBBMinutes", "QOSGrpBBRunMinutes", "QOSMaxBBPerJob", "QOSMaxBBPerNode",
    "QOSMaxBBPerUser", "AssocMaxBBMinutesPerJob", "QOSMinBB", "DeadLine", "MaxBBPerAccount",
    "MaxCpuPerAccount",
    /* 170 */ "MaxEnergyPerAccount", "MaxGRESPerAccount", "MaxNodePerAccount",
    "MaxLicensePerAccount", "MaxMemoryPerAccount", "MaxUnknownPerAccount", "MaxJobsPerAccount",
    "MaxSubmitJobsPerAccount", "PartitionConfig", "AccountingPolicy",
    /* 180 */ "FedJobLock", "OutOfMemory", "MaxMemPerLimit", "AssocGrpBilling",
    "AssocGrpBillingMinutes", "AssocGrpBillingRunMinutes", "AssocMaxBillingPerJob",
    "AssocMaxBillingPerNode", "AssocMaxBillingMinutesPerJob", "QOSGrpBilling",
    /* 190 */ "QOSGrpBillingMinutes", "QOSGrpBillingRunMinutes", "QOSMaxBillingPerJob",
    "QOSMaxBillingPerNode", "QOSMaxBillingPerUser", "QOSMaxBillingMinutesPerJob",
    "MaxBillingPerAccount", "QOSMinBilling", "ReservationDeleted", "ReservationInvalid",
    /* 200 */ "Constraints", "MaxBBRunMinsPerAccount", "MaxBillingRunMinsPerAccount",
    "MaxCpuRunMinsPerAccount", "MaxEnergyRunMinsPerAccount", "MaxGRESRunMinsPerAccount",
    "MaxNodeRunMinsPerAccount", "MaxLicenseRunMinsPerAccount", "MaxMemoryRunMinsPerAccount",
    "MaxUnknownRunMinsPerAccount",
    /* 210 */ "MaxBBRunMinsPerUser", "MaxBillingRunMinsPerUser", "MaxCpuRunMinsPerUser",
    "MaxEnergyRunMinsPerUser", "MaxGRESRunMinsPerUser", "MaxNodeRunMinsPerUser",
    "MaxLicenseRunMinsPerUser", "MaxMemoryRunMinsPerUser", "MaxUnknownRunMinsPerUser",
    "MaxPoweredUpNodes",
    /* 220 */ "MpiPortsBusy",
};
/* clang-format on */

/* Any other type of TRES takes the last place of a row below. */
static const char *const tres_types[] = {"cpu",     "mem",  "energy",  "node",
                                         "billing", "gres", "license", "bb"};
enum { OTHER_TRES = G_N_ELEMENTS(tres_types) };

struct limit_reasons {
    enum owner_kind owner;
    enum policy_field limit;
    uint8_t by_type[OTHER_TRES + 1]; /* 0: the same as for other TRES */
};

static const struct limit_reasons limits[] = {
    {OWNER_ASSOC, POLICY_GRP_JOBS, {[OTHER_TRES] = 60}},
    {OWNER_ASSOC, POLICY_GRP_WALL, {[OTHER_TRES] = 64}},
    {OWNER_ASSOC, POLICY_MAX_JOBS, {[OTHER_TRES] = 65}},
    {OWNER_ASSOC, POLICY_MAX_WALL, {[OTHER_TRES] = 69}},
    {OWNER_QOS, POLICY_GRP_JOBS, {[OTHER_TRES] = 43}},
    {OWNER_QOS, POLICY_GRP_WALL, {[OTHER_TRES] = 47}},
    {OWNER_QOS, POLICY_MAX_JOBS_PER_ACCOUNT, {[OTHER_TRES] = 176}},
    {OWNER_QOS, POLICY_MAX_JOBS_PER_USER, {[OTHER_TRES] = 53}},
    {OWNER_QOS, POLICY_MAX_WALL, {[OTHER_TRES] = 51}},
    {OWNER_ASSOC, POLICY_GRP_TRES_MINS, {58, 85, 94, 90, 184, 100, 106, 111, 79}},
    {OWNER_ASSOC, POLICY_GRP_TRES, {57, 61, 93, 62, 183, 99, 105, 110, 78}},
    {OWNER_ASSOC, POLICY_GRP_TRES_RUN_MINS, {59, 86, 95, 91, 185, 101, 107, 112, 80}},
    {OWNER_ASSOC, POLICY_MAX_TRES_MINS, {67, 89, 98, 92, 188, 104, 109, 115, 83}},
    {OWNER_ASSOC, POLICY_MAX_TRES, {66, 87, 96, 68, 186, 102, 108, 113, 81}},
    {OWNER_ASSOC, POLICY_MAX_TRES_PER_NODE, {84, 88, 97, 0, 187, 103, 0, 114, 82}},
    {OWNER_QOS, POLICY_GRP_TRES_MINS, {41, 125, 133, 140, 190, 145, 153, 160, 117}},
    {OWNER_QOS, POLICY_GRP_TRES, {40, 44, 132, 45, 189, 144, 152, 159, 116}},
    {OWNER_QOS, POLICY_GRP_TRES_RUN_MINS, {42, 126, 134, 141, 191, 146, 154, 161, 118}},
    {OWNER_QOS, POLICY_MAX_TRES_MINS, {49, 127, 138, 142, 195, 150, 157, 165, 122}},
    {OWNER_QOS, POLICY_MAX_TRES, {48, 128, 135, 50, 192, 147, 155, 162, 119}},
    {OWNER_QOS, POLICY_MAX_TRES_PER_NODE, {124, 129, 136, 0, 193, 148, 0, 163, 120}},
    {OWNER_QOS, POLICY_MIN_TRES, {56, 131, 139, 143, 197, 151, 158, 166, 123}},
    {OWNER_QOS, POLICY_MAX_TRES_PER_ACCOUNT, {169, 174, 170, 172, 196, 171, 173, 168, 175}},
    {OWNER_QOS, POLICY_MAX_TRES_PER_USER, {52, 130, 137, 54, 194, 149, 156, 164, 121}},
    {OWNER_QOS,
     POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT,
     {203, 208, 204, 206, 202, 205, 207, 201, 209}},
    {OWNER_QOS, POLICY_MAX_TRES_RUN_MINS_PER_USER, {212, 217, 213, 215, 211, 214, 216, 210, 218}},
};

const char *reason_name(unsigned reason)
{
    return reason < REASONS ? names[reason] : "";
}

unsigned reason_from_name(const char *name)
{
    for (unsigned reason = 0; *name && reason < REASONS; reason++)
        if ((*name | 0x20) == (*names[reason] | 0x20) &&
            g_ascii_strcasecmp(name, names[reason]) == 0)
            return reason;
    return REASON_NONE;
}

unsigned reason_for_limit(enum owner_kind owner, enum policy_field limit, const char *tres_type)
{
    size_t type = tres_type ? 0 : OTHER_TRES;
    while (type < OTHER_TRES && !g_str_equal(tres_types[type], tres_type))
        type++;
    for (const struct limit_reasons *row = limits; row < limits + G_N_ELEMENTS(limits); row++)
        if (row->owner == owner && row->limit == limit)
            return row->by_type[row->by_type[type] ? type : OTHER_TRES];
    return REASON_NONE;
}

bool reason_is_limit(unsigned reason, enum owner_kind *owner, enum policy_field *limit)
{
    if (reason == REASON_NONE || reason >= REASONS)
        return false;
    for (const struct limit_reasons *row = limits; row < limits + G_N_ELEMENTS(limits); row++) {
        if (memchr(row->by_type, (int)reason, sizeof row->by_type)) {
            *owner = row->owner;
            *limit = row->limit;
            return true;
        }
    }
    return false;
}

const char *policy_field_name(enum policy_field field)
{
    static const char *const fields[POLICY_FIELDS] = {
        [POLICY_GRP_JOBS] = "GrpJobs",
        [POLICY_GRP_WALL] = "GrpWall",
        [POLICY_MAX_JOBS_PER_ACCOUNT] = "MaxJobsPerAccount",
        [POLICY_MAX_JOBS_PER_USER] = "MaxJobsPerUser",
        [POLICY_MAX_JOBS] = "MaxJobs",
        [POLICY_MAX_WALL] = "MaxWall",
        [POLICY_GRP_TRES_MINS] = "GrpTRESMins",
        [POLICY_GRP_TRES] = "GrpTRES",
        [POLICY_GRP_TRES_RUN_MINS] = "GrpTRESRunMins",
        [POLICY_MAX_TRES_MINS] = "MaxTRESMins",
        [POLICY_MAX_TRES] = "MaxTRES",
        [POLICY_MAX_TRES_PER_NODE] = "MaxTRESPerNode",
        [POLICY_MIN_TRES] = "MinTRES",
        [POLICY_MAX_TRES_PER_ACCOUNT] = "MaxTRESPerAccount",
        [POLICY_MAX_TRES_PER_USER] = "MaxTRESPerUser",
        [POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT] = "MaxTRESRunMinsPerAccount",
        [POLICY_MAX_TRES_RUN_MINS_PER_USER] = "MaxTRESRunMinsPerUser",
        [POLICY_MIN_PRIO_THRESHOLD] = "MinPrioThreshold",
        [POLICY_PRIORITY] = "Priority",
        [POLICY_SHARES] = "Fairshare",
        [POLICY_QOS_FLAGS] = "Flags",
        [POLICY_USAGE_FACTOR] = "UsageFactor",
        [POLICY_LIMIT_FACTOR] = "LimitFactor",
        [POLICY_PREEMPT] = "Preempt",
        [POLICY_PREEMPT_MODE] = "PreemptMode",
    };
    return fields[field];
}
