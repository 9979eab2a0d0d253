#include "audit/input/scontrol.h"

#include <string.h>

#include "audit/input/printed_time.h"
#include "audit/input/scontrol_forms.h"
#include "audit/input/slurm_conf.h"
#include "audit/input/state_names.h"
#include "tests/support/cluster_text.h"
#include "tests/support/text_files.h"
#include "tests/support/unit.h"

#define NODE_LONG                                                                                  \
    "NodeName=g1 Arch=x86_64 CoresPerSocket=4\n   CPUAlloc=2 CPUEfctv=14 CPUTot=16\n"              \
    "   AvailableFeatures=ib\n   Gres=gpu:a100:2(S:0,1),shard:8(S:0-1)\n"                          \
    "   OS=Linux 6.1 #1 SMP\n   RealMemory=900 AllocMem=30 Sockets=2 Boards=1\n"                   \
    "   State=MIXED+DRAIN ThreadsPerCore=2 Weight=3\n   Partitions=gpu,all\n"                      \
    "   Reason=State=DOWN [was] so [root@2024-01-31T08:00:00]\n   Comment=Weight=9\n"              \
    "   ReservationName=works\n"

#define PARTITION                                                                                  \
    "PartitionName=gpu AllowAccounts=ALL DenyQos=low Default=YES QoS=N/A DefaultTime=NONE "        \
    "MaxNodes=UNLIMITED MaxTime=01:00:00 MinNodes=0 Nodes=g[1-2] PriorityJobFactor=1 "             \
    "PriorityTier=5 OverSubscribe=FORCE:2 State=DOWN JobDefaults=DefCpuPerGPU=4 "                  \
    "DefMemPerCPU=100 MaxMemPerNode=UNLIMITED\n"

#define RESERVATION                                                                                \
    "ReservationName=works StartTime=2024-01-31T08:00:00 EndTime=2024-01-31T09:00:00\n"            \
    "   Nodes=g1 NodeCnt=1 PartitionName=(null) Flags=MAINT,SPEC_NODES\n"                          \
    "     NodeName=g1 CoreIDs=0-1\n   TRES=cpu=4\n   Users=(null) Accounts=lab Licenses=(null)\n"

enum { EIGHT_O_CLOCK = 1706688000 };

static struct scontrol *scontrol;
static struct cluster *cluster;

static int tear_down(void **state)
{
    g_clear_pointer(&scontrol, scontrol_destroy);
    g_clear_pointer(&cluster, cluster_destroy);
    return text_files_remove(state);
}

static void read_over(const char *slurm_conf, const char *text)
{
    g_autoptr(GError) error = NULL;
    tear_down(NULL);
    g_setenv("TZ", "UTC", TRUE);
    const char *path = slurm_conf ? text_files_write("slurm.conf", slurm_conf) : NULL;
    scontrol = scontrol_create();
    if (!scontrol_read_text(scontrol, "saved", text, &error) ||
        !(cluster = scontrol_cluster(scontrol, path, NULL, &error)))
        fail_msg("%s", error->message);
}

static void says(const char *start, const char *words)
{
    assert_cluster_says(cluster, start, words);
}

static void assert_refused(const char *text, const char *words)
{
    g_autoptr(GError) error = NULL;
    struct scontrol *other = scontrol_create();
    assert_false(scontrol_read_text(other, "saved", text, &error));
    assert_error_says(error, words);
    scontrol_destroy(other);
}

static bool assert_drained(const struct config_line *node, void *context, GError **error)
{
    (void)context;
    (void)error;
    struct printed_zone zone = {0};
    uint32_t state = node_state_from_names(config_line_get(node, "State"));
    assert_true(state & NODE_FLAG_DRAIN);
    assert_int_not_equal(state & NODE_BASE_MASK, NODE_BASE_DOWN);
    assert_string_equal(config_line_get(node, "Reason"), "State=DOWN [was] so");
    assert_int_equal(printed_time_or_zero(&zone, config_line_get(node, "ReasonTime")),
                     EIGHT_O_CLOCK);
    return true;
}

static void assert_reads_the_node(const char *text)
{
    read_over(NULL, text);
    says("node g1", "cpus=14 declared_cpus=16 cpus_per_core=2 cpus_per_socket=8 memory=900");
    says("node g1", "weight=3 future=0 cloud=0 features=ib gpu:a100:2 shard::8");
    says("partition all", "nodes=g1");
    assert_int_equal(cluster->gaps, CLUSTER_GAP_SETTINGS | CLUSTER_GAP_PARTITION_SETTINGS);
    bool known = false;
    struct line_reader *reader = line_reader_from_text("saved", g_string_new(text));
    assert_true((line_reader_sees_json(reader) ? scontrol_json_visit : scontrol_text_visit)(
        reader, assert_drained, NULL, &known, NULL));
    line_reader_close(reader);
}

static void assert_reads_the_partition(const char *text)
{
    read_over(NULL, text);
    says("partition gpu", "nodes=g[1-2] is_default=1");
    says("partition gpu", "state=1 max_time=60 default_time=4294967294 min_nodes=0 max_nodes=0");
    says("partition gpu",
         "def_mem_per_cpu=100 def_mem_per_node=0 def_mem_per_gpu=0 def_cpu_per_gpu=4");
    says("partition gpu", "priority_tier=5 priority_job_factor=1 oversubscribe=3 jobs_per_core=2");
    says("partition gpu", "allow_accounts=- deny_accounts=- allow_qos=- deny_qos=low qos=-");
    says("node g2", "cpus=0 declared_cpus=0");
    assert_true(cluster->gaps & CLUSTER_GAP_NODE_SIZES);
}

TEST(a_node_reads_the_same_in_every_form)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(NODE_LONG), "\n", ' ');
    assert_reads_the_node("$ scontrol show node\r\n " NODE_LONG "\n$ exit\n");
    assert_reads_the_node(one_line);
    g_autofree char *old_mac = g_strdelimit(g_strdup(NODE_LONG), "\n", '\r');
    assert_reads_the_node(old_mac);
    assert_reads_the_node(
        "{\"nodes\": [{\"name\": \"g1\", \"cpus\": 16, \"effective_cpus\": 14, \"sockets\": 2,"
        "\"cores\": 4, \"threads\": 2, \"real_memory\": 900, \"weight\": 3, \"features\": [\"ib\"],"
        "\"gres\": \"gpu:a100:2(S:0,1),shard:8\", \"partitions\": [\"gpu\", \"all\"],"
        "\"state\": [\"MIXED\", \"DRAIN\"], \"reason\": \"State=DOWN [was] so\", \"alloc_cpus\": 2,"
        "\"alloc_memory\": 30, \"reason_changed_at\": {\"set\": true, \"number\": 1706688000}}]}");
}

TEST(a_partition_reads_the_same_in_text_and_json)
{
    assert_reads_the_partition(PARTITION);
    assert_reads_the_partition(
        "{\"partitions\": [{\"name\": \"gpu\", \"nodes\": {\"configured\": \"g[1-2]\"},"
        "\"flags\": [\"DEFAULT\"], \"qos\": {\"deny\": \"low\", \"assigned\": \"\"},"
        "\"partition\": {\"state\": [\"DOWN\"]}, \"priority\": {\"tier\": 5, \"job_factor\": 1},"
        "\"defaults\": {\"time\": {\"set\": false}, \"job\": \"DefCpuPerGPU=4\","
        "\"partition_memory_per_cpu\": {\"set\": true, \"number\": 100}},"
        "\"maximums\": {\"time\": {\"set\": true, \"number\": 60}, \"nodes\": {\"infinite\": true},"
        "\"oversubscribe\": {\"jobs\": 2, \"flags\": [\"force\"]}}}]}");
}

TEST(configuration_reads_the_same_in_text_and_json)
{
    const char *forms[] = {
        "Configuration data as of 2024-01-31T08:00:00\nClusterName   = Alpha\nKillWait  = 45 sec\n"
        "Licenses = a:2\nPriorityFlags =\nSLURM_VERSION = 22.05.8\nSlurmctldHost[0] = head\n",
        "{\"slurm_conf\": {\"ClusterName\": \"Alpha\", \"KillWait\": 45, \"Licenses\": [\"a:2\"]},"
        "\"slurm_conf_meta\": {\"SLURM_VERSION\": \"22.05.8\"}}"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        read_over(NULL, forms[i]);
        says("cluster", "name=alpha");
        says("cluster", "kill_wait=45");
        says("cluster", "a:2");
        says("priority", "multifactor=0");
    }
}

TEST(what_scontrol_shows_overrides_slurm_conf)
{
    read_over("ClusterName=a KillWait=7 DefMemPerNode=99 Licenses=x:1\nNodeName=g[1-2] CPUs=4\n"
              "PartitionName=gpu Nodes=g1\nPartitionName=all Nodes=ALL\n",
              NODE_LONG PARTITION "DefMemPerCPU = 50\nLicenseName=x\n  Total=3 Remote=no\n");
    says("node g1", "declared_cpus=16");
    says("node g2", "declared_cpus=4");
    says("partition gpu", "nodes=g[1-2]");
    says("partition all", "def_mem_per_cpu=50 def_mem_per_node=0");
    says("cluster", "gaps=0");
    says("cluster", "kill_wait=7");
    says("cluster", "x:3");
}

TEST(slurm_conf_supplies_what_older_json_lacks)
{
    const char *json = "{\"partitions\": [{\"name\": \"p\", \"priority\": {\"tier\": 5},"
                       "\"maximums\": {\"shares\": 0}}]}";
    read_over("NodeName=n1\nPartitionName=p Nodes=n1 Default=YES ExclusiveUser=YES", json);
    says("partition p", "nodes=n1 is_default=1 exclusive_user=1");
    says("partition p", "priority_tier=5 priority_job_factor=1 oversubscribe=1");
    assert_false(cluster->gaps & CLUSTER_GAP_PARTITION_SETTINGS);
    read_over(NULL, json);
    assert_true(cluster->gaps & CLUSTER_GAP_PARTITION_SETTINGS);
}

TEST(a_topology_alone_names_its_nodes)
{
    read_over(NULL,
              "SwitchName=s1 Level=0 Nodes=n[1-2]\nSwitchName=top Nodes=n[1-2] Switches=s1\n");
    assert_int_equal(cluster->topologies[0].unit_count, 1);
    says("unit s1", "nodes=n[1-2]");
    read_over(NULL, "BlockName=a BlockIndex=0 Nodes=n[1-2] BlockSize=2\nBlockName=b Nodes=n[3-4] "
                    "BlockSize=2\nAggregatedBlock=a,b Nodes=n[1-4] BlockSize=4\n");
    says("topology default", "block sizes=2,4");
}

TEST(reservations_and_remote_licences_join_the_records_once)
{
    read_over(NULL, RESERVATION "LicenseName=cad@db Total=9 Used=0 Remote=yes\n");
    struct records *records = records_create();
    struct assoc_record lab = {.id = 7, .account = texts_add(records->texts, "lab")};
    g_array_append_val(records->assocs, lab);
    scontrol_complete_records(scontrol, records);
    struct reservation_record *works = ARRAY_DATA(records->reservations, struct reservation_record);
    works->nodelist = 0;
    scontrol_complete_records(scontrol, records);

    assert_int_equal(cluster->node_count + cluster->license_count, 0);
    assert_int_equal(records->licenses->len, 1);
    assert_int_equal(records->reservations->len, 1);
    assert_int_equal(works->start, EIGHT_O_CLOCK);
    assert_int_equal(works->end, EIGHT_O_CLOCK + HOUR);
    assert_int_equal(works->flags, RESERVATION_MAINT);
    assert_string_equal(records_text(records, works->nodelist), "g1");
    assert_string_equal(records_text(records, works->tres), "1=4");
    assert_string_equal(records_text(records, works->assocs), "7");
    records_destroy(records);
}

TEST(other_or_cut_text_is_refused_but_an_empty_listing_is_not)
{
    assert_refused("JobId=7 JobName=x\n   Partition=gpu\n", "saved is not the output of scontrol");
    assert_refused("{\"jobs\": []}", "is not the output of scontrol");
    assert_refused("\nNodeName=n1 CPUs=4", "line 2: the record of n1 has no CPUTot");
    assert_refused("ReservationName=r StartTime=Tomorr EndTime=x", "SLURM_TIME_FORMAT");
    read_over(NULL, "No reservations in the system\n");
    assert_int_equal(cluster->node_count, 0);
}

/* Partitions' states are left out: scenarios change them with scontrol. */
static char *comparable_text(struct cluster *described)
{
    assert_non_null(described);
    for (int i = 0; i < described->partition_count; i++)
        described->partitions[i].state = PARTITION_UP;
    char *text = cluster_text(described);
    cluster_destroy(described);
    return text;
}

static void assert_recording_agrees(const char *name, const char *release)
{
    static const char *const listings[] = {"config",    "licenses",    "node",
                                           "partition", "reservation", "topology"};
    tear_down(NULL);
    scontrol = scontrol_create();
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        g_autofree char *path =
            g_strdup_printf("tests/recordings/%s/exports/scontrol-%s.txt", name, listings[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            assert_true(scontrol_read_file(scontrol, path, NULL));
    }
    g_autofree char *conf = g_strdup_printf("tests/recordings/%s/etc/slurm.conf", name);
    g_autofree char *shown = comparable_text(scontrol_cluster(scontrol, NULL, NULL, NULL));
    g_autofree char *written = comparable_text(slurm_conf_read(conf, release, NULL));
    assert_string_equal(shown, written);
}

TEST(a_real_controller_shows_what_its_slurm_conf_says)
{
    assert_recording_agrees("limits-20.11", "20.11");
    assert_recording_agrees("odd-jobs-26.05", "26.05");
    const char *names[] = {"one-switch",  "mixed",         "linear",
                           "preemptible", "oversubscribe", "gpu-shapes"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_recording_agrees(names[i], "22.05");
}

TEST(a_block_that_multiplies_out_to_too_many_nodes_is_refused)
{
    g_autoptr(GError) error = NULL;
    scontrol = scontrol_create();
    assert_true(scontrol_read_text(scontrol, "saved",
                                   "BlockName=b Nodes=a[1-4]b[0-44]c[1-64]d[1-44]\n", &error));
    assert_null(scontrol_cluster(scontrol, NULL, NULL, &error));
    assert_error_says(error, "more than 500000 nodes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_node_reads_the_same_in_every_form, tear_down),
        cmocka_unit_test_teardown(a_partition_reads_the_same_in_text_and_json, tear_down),
        cmocka_unit_test_teardown(configuration_reads_the_same_in_text_and_json, tear_down),
        cmocka_unit_test_teardown(what_scontrol_shows_overrides_slurm_conf, tear_down),
        cmocka_unit_test_teardown(slurm_conf_supplies_what_older_json_lacks, tear_down),
        cmocka_unit_test_teardown(a_topology_alone_names_its_nodes, tear_down),
        cmocka_unit_test_teardown(reservations_and_remote_licences_join_the_records_once,
                                  tear_down),
        cmocka_unit_test_teardown(other_or_cut_text_is_refused_but_an_empty_listing_is_not,
                                  tear_down),
        cmocka_unit_test_teardown(a_real_controller_shows_what_its_slurm_conf_says, tear_down),
        cmocka_unit_test_teardown(a_block_that_multiplies_out_to_too_many_nodes_is_refused,
                                  tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
