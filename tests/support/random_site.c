#include "tests/support/random_site.h"

static void add_scheduler(struct dice *dice, GString *conf)
{
    static const struct {
        const char *name;
        int low, high;
    } bounds[] = {
        {"bf_max_job_test", 2, 12},      {"bf_max_job_user", 1, 4},
        {"bf_max_job_part", 2, 8},       {"bf_max_job_assoc", 1, 4},
        {"bf_max_job_user_part", 1, 3},  {"bf_max_job_array_resv", 1, 3},
        {"bf_min_age_reserve", 5, 60},   {"bf_job_part_count_reserve", 1, 3},
        {"bf_min_prio_reserve", 1, 900}, {"bf_window", 2, 10},
    };
    if (one_in(dice, 8))
        g_string_append(conf, "SchedulerType=sched/builtin\n");
    g_string_append_printf(conf, "SchedulerParameters=bf_interval=%d", roll(dice, 3, 14));
    g_string_append_printf(conf, ",sched_interval=7,max_switch_wait=90,bf_resolution=%s",
                           PICK(dice, "5", "20", "60"));
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        if (one_in(dice, 7))
            g_string_append_printf(conf, ",%s=%d", bounds[i].name,
                                   roll(dice, bounds[i].low, bounds[i].high));
    g_string_append(conf, one_in(dice, 5) ? ",assoc_limit_stop\n" : "\n");
    g_string_append(conf, PICK(dice, "", "PriorityWeightAge=900\nPriorityMaxAge=5\n"));
    g_string_append(conf, PICK(dice, "", "PriorityWeightFairshare=2000\n"));
    g_string_append(conf, "PriorityCalcPeriod=1\nPriorityWeightPartition=50\nLicenses=solver:3\n");
    g_string_append(conf, PICK(dice, "", "", "AccountingStorageEnforce=safe\n"));
    g_string_append(conf, PICK(dice, "", "", "", "", "SelectTypeParameters=CR_CPU_Memory\n",
                               "SelectTypeParameters=CR_Core\n"));
    g_string_append(conf, PICK(dice, "", "", "", "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n",
                               "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n",
                               "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n"));
}

/* Half are plain, a quarter are large and have threads, and a quarter have GPUs. */
static void add_hardware(struct dice *dice, GString *conf)
{
    int eighth = dice->size.nodes / 8;
    g_string_append_printf(
        conf,
        "NodeName=n[1-%d] CPUs=8 RealMemory=8000 Features=old,rack1\n"
        "NodeName=n[%d-%d] CPUs=8 RealMemory=8000 Features=new,rack1\n"
        "NodeName=n[%d-%d] CoresPerSocket=8 ThreadsPerCore=2 RealMemory=32000 Features=new,rack2\n"
        "NodeName=n[%d-%d] CPUs=8 RealMemory=16000 Gres=gpu:a100:4 Features=new,rack2\n"
        "NodeName=n[%d-%d] CPUs=8 RealMemory=16000 Gres=gpu:a100:2,gpu:t4:2,fpga:1\n",
        2 * eighth, 2 * eighth + 1, 4 * eighth, 4 * eighth + 1, 6 * eighth, 6 * eighth + 1,
        7 * eighth, 7 * eighth + 1, 8 * eighth);
    g_string_append_printf(conf, "PartitionName=batch Default=YES Nodes=n[1-%d] %s\n",
                           roll(dice, 6, 8) * eighth,
                           PICK(dice, "", "", "MaxTime=8", "MaxCPUsPerNode=6", "QOS=low"));
    g_string_append_printf(conf, "PartitionName=gpu Nodes=n[%d-%d] %s\n", 6 * eighth + 1,
                           8 * eighth,
                           PICK(dice, "", "PriorityTier=2", "AllowAccounts=physics", "MaxNodes=1"));
    g_string_append_printf(conf, "PartitionName=side Nodes=n[%d-%d] %s\n", eighth + 1, 5 * eighth,
                           PICK(dice, "PriorityTier=3", "PriorityTier=3", "OverSubscribe=FORCE:2",
                                "OverSubscribe=YES", "OverSubscribe=EXCLUSIVE", "ExclusiveUser=YES",
                                "PriorityJobFactor=5", "State=DOWN"));
}

static void add_topology(struct dice *dice, GString *conf, GString *topology)
{
    bool blocks = one_in(dice, 3);
    int width = dice->size.nodes / 4;
    g_string_append_printf(conf, "TopologyPlugin=topology/%s\n", blocks ? "block" : "tree");
    for (int unit = 0; unit < 4; unit++)
        g_string_append_printf(topology, "%sName=u%d Nodes=n[%d-%d]\n", blocks ? "Block" : "Switch",
                               unit, unit * width + 1, (unit + 1) * width);
    if (blocks)
        g_string_append_printf(topology, "BlockSizes=%d,%d\n", width, 2 * width);
    else
        g_string_append(topology,
                        PICK(dice, "SwitchName=top Switches=u[0-3]\n",
                             "SwitchName=a Switches=u[0-1]\nSwitchName=b Switches=u[2-3]\n"));
}

static void describe(struct dice *dice, int since)
{
    g_autoptr(GString) conf = g_string_new(NULL);
    g_autoptr(GString) topology = g_string_new(NULL);
    add_scheduler(dice, conf);
    add_hardware(dice, conf);
    if (one_in(dice, 2))
        add_topology(dice, conf, topology);
    story_describe(dice->story, since, conf->str, topology->len ? topology->str : NULL);
}

static void change_a_limit(struct dice *dice, int time)
{
    static const struct {
        enum policy_field field;
        bool only_qos;
        const char *tres;
        int low, high; /* for each 8 nodes */
    } limits[] = {
        {POLICY_GRP_JOBS, false, "", 2, 8},
        {POLICY_GRP_WALL, false, "", 20, 90},
        {POLICY_MAX_JOBS_PER_ACCOUNT, true, "", 2, 6},
        {POLICY_MAX_JOBS_PER_USER, true, "", 1, 4},
        {POLICY_MAX_WALL, false, "", 4, 9},
        {POLICY_GRP_TRES_MINS, false, "1=", 100, 600},
        {POLICY_GRP_TRES, false, "1=", 10, 50},
        {POLICY_GRP_TRES, false, "2=", 9000, 40000},
        {POLICY_GRP_TRES, false, "4=", 2, 5},
        {POLICY_GRP_TRES, false, "1001=", 1, 4},
        {POLICY_GRP_TRES_RUN_MINS, false, "1=", 40, 150},
        {POLICY_MAX_TRES_MINS, false, "1=", 40, 150},
        {POLICY_MAX_TRES, false, "1=", 8, 24},
        {POLICY_MAX_TRES_PER_NODE, false, "1=", 4, 8},
        {POLICY_MIN_TRES, true, "2=", 20, 120},
        {POLICY_MAX_TRES_PER_ACCOUNT, true, "1=", 10, 40},
        {POLICY_MAX_TRES_PER_USER, true, "4=", 1, 3},
        {POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT, true, "1=", 40, 150},
        {POLICY_MAX_TRES_RUN_MINS_PER_USER, true, "1=", 30, 90},
        {POLICY_MIN_PRIO_THRESHOLD, false, "", 100, 900},
    };
    int which = roll(dice, 0, G_N_ELEMENTS(limits) - 1);
    bool on_qos = limits[which].only_qos || one_in(dice, 3);
    const char *owner = on_qos ? PICK(dice, "normal", "high", "low")
                               : PICK(dice, "science", "physics", "biology", "ann", "cat");
    g_autofree char *value =
        g_strdup_printf("%s%d", limits[which].tres,
                        roll(dice, limits[which].low, limits[which].high) * dice->size.nodes / 8);
    story_change(dice->story, time, owner, limits[which].field, one_in(dice, 8) ? "" : value);
}

static void add_policies(struct dice *dice)
{
    struct story *story = dice->story;
    story_change(story, -DAY, "high", POLICY_PREEMPT, PICK(dice, "3", "1,3"));
    story_set(story, "low", POLICY_PREEMPT_MODE, PICK(dice, "", "1"));
    story_set(story, "low", POLICY_QOS_FLAGS, PICK(dice, "", "", "16", "1024"));
    story_set(story, "high", POLICY_QOS_FLAGS, PICK(dice, "", "128", "4", "512"));
    story_set(story, "high", POLICY_USAGE_FACTOR, PICK(dice, "", "2", "0.5"));
    story_set(story, "high", POLICY_LIMIT_FACTOR, PICK(dice, "", "2"));
    story_set(story, "physics", POLICY_MAX_JOBS, PICK(dice, "", "", "", "3"));
    for (int count = roll(dice, 0, 4); count > 0; count--)
        change_a_limit(dice, -HOUR);
    for (int time = 0; one_in(dice, 2);) {
        time += roll(dice, 1, dice->size.seconds / 2);
        if (one_in(dice, 6))
            story_change(story, time, "high", POLICY_PREEMPT, PICK(dice, "", "1"));
        else
            change_a_limit(dice, time);
    }
    if (one_in(dice, 6)) {
        story->records->coverage[TABLE_TRANSACTIONS].first = STORY_START + roll(dice, 0, 300);
        story_policy(story, "physics")->modified = STORY_START + roll(dice, 0, 300);
    }
}

static void add_reservation(struct dice *dice)
{
    static const uint64_t flags[] = {
        0, 0, RESERVATION_MAINT, RESERVATION_FLEX, RESERVATION_OVERLAP, RESERVATION_MAGNETIC};
    int first = roll(dice, 1, dice->size.nodes);
    int last = roll(dice, first, dice->size.nodes);
    int start = roll(dice, -RANDOM_LEAD, dice->size.seconds + 5 * MINUTE);
    g_autofree char *name = g_strdup_printf("r%u", dice->story->records->reservations->len + 1);
    g_autofree char *nodes = g_strdup_printf("n[%d-%d]", first, last);
    g_autofree char *cores = g_strdup_printf("1=%d", 2 * (last - first + 1));
    struct reservation_record *record =
        story_reservation(dice->story, name, nodes, start, start + roll(dice, 30, 300));
    record->flags = flags[roll(dice, 0, G_N_ELEMENTS(flags) - 1)];
    record->assocs = story_text(dice->story, "3");
    record->tres = story_text(dice->story, PICK(dice, "", "", "", cores, "1005=2"));
    if (one_in(dice, 2))
        record->created = record->start - roll(dice, 0, 10 * MINUTE);
}

static void add_node_event(struct dice *dice)
{
    static const uint32_t states[] = {NODE_BASE_DOWN, NODE_FLAG_DRAIN, NODE_FLAG_POWERED_DOWN,
                                      NODE_BASE_FUTURE};
    g_autofree char *node = g_strdup_printf("n%d", roll(dice, 1, dice->size.nodes));
    int start = roll(dice, 1, dice->size.seconds);
    int end = one_in(dice, 5) ? 0 : start + roll(dice, 5, 200);
    struct event_record *event =
        story_event(dice->story, node, start, end, states[roll(dice, 0, G_N_ELEMENTS(states) - 1)]);
    event->observed = one_in(dice, 4);
}

static void add_mishaps(struct dice *dice)
{
    struct story *story = dice->story;
    int time = roll(dice, 1, dice->size.seconds);
    for (int count = roll(dice, 0, 2 + dice->size.nodes / 8); count > 0; count--)
        add_node_event(dice);
    for (int count = one_in(dice, 2) ? roll(dice, 1, 3) : 0; count > 0; count--)
        add_reservation(dice);
    if (one_in(dice, 8))
        story_event(story, NULL, time, time + 20, NODE_BASE_DOWN);
    if (one_in(dice, 8)) {
        struct partition_outage outage = {{STORY_START + time / 2, STORY_START + time},
                                          story_text(story, "side")};
        g_array_append_val(story->records->partition_outages, outage);
    }
    if (one_in(dice, 5)) {
        g_autofree char *fewer = g_strdup_printf("n[3-%d]", dice->size.nodes);
        g_autofree char *all = g_strdup_printf("n[1-%d]", dice->size.nodes);
        story_event(story, NULL, -DAY, time, 0)->cluster_nodes = story_text(story, fewer);
        story_event(story, NULL, time, 0, 0)->cluster_nodes = story_text(story, all);
    }
}

void random_site(struct dice *dice)
{
    dice->story = story_create(NULL, NULL);
    describe(dice, -STORY_START);
    if (one_in(dice, 4))
        describe(dice, roll(dice, 1, dice->size.seconds - 1));
    add_policies(dice);
    add_mishaps(dice);
}
