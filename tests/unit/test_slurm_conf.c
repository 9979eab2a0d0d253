#include "audit/input/slurm_conf.h"

#include <string.h>

#include "tests/support/cluster_text.h"
#include "tests/support/text_files.h"
#include "tests/support/unit.h"

#define EIGHT_NODES "NodeName=n[1-8]\n"

static struct cluster *cluster;

static void read_for_release(const char *text, const char *release)
{
    g_autoptr(GError) error = NULL;
    cluster_destroy(cluster);
    cluster = slurm_conf_read(text_files_write("slurm.conf", text), release, &error);
    if (!cluster)
        fail_msg("%s", error->message);
}

static void read_conf(const char *text)
{
    read_for_release(text, NULL);
}

static void says(const char *start, const char *words)
{
    assert_cluster_says(cluster, start, words);
}

static void assert_refused(const char *text, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(slurm_conf_read(text_files_write("slurm.conf", text), NULL, &error));
    assert_error_says(error, words);
}

static int tear_down(void **state)
{
    g_clear_pointer(&cluster, cluster_destroy);
    return text_files_remove(state);
}

TEST(cpu_counts_are_worked_out_as_slurm_does)
{
    read_conf("NodeName=bare\n"
              "NodeName=threads Boards=2 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=2\n"
              "NodeName=cores CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
              "NodeName=wrong CPUs=7 Procs=8 Sockets=2 CoresPerSocket=4\n"
              "NodeName=derived Procs=32 CoresPerSocket=8\n");
    says("node bare", "cpus=1 declared_cpus=1 cpus_per_core=1 cpus_per_socket=1 memory=1");
    says("node threads", "cpus=32 declared_cpus=32 cpus_per_core=2 cpus_per_socket=8");
    says("node cores", "cpus=8 declared_cpus=8 cpus_per_core=1 cpus_per_socket=4");
    says("node wrong", "cpus=8 declared_cpus=7");
    assert_non_null(strstr(cluster->notes[0], "wrong declares 7 CPUs"));
    says("node derived", "cpus=32 declared_cpus=32 cpus_per_core=1 cpus_per_socket=8");
}

TEST(specialised_cores_and_memory_are_not_for_jobs)
{
    read_conf("NodeName=DEFAULT CoresPerSocket=8 ThreadsPerCore=2 RealMemory=1000\n"
              "NodeName=a CoreSpecCount=2 MemSpecLimit=100\nNodeName=b CpuSpecList=0-2\n");
    says("node a", "cpus=12 declared_cpus=16");
    says("node a", "memory=900 real_memory=1000");
    says("node b", "cpus=12");
}

TEST(defaults_accumulate_and_apply_only_to_later_lines)
{
    read_conf("NodeName=a\nnodename=default realmemory=10 Feature=old\nNodeName=DEFAULT weight=5\n"
              "NodeName=b Features=x,y State=CLOUD\nNodeName=c RealMemory=20 State=FUTURE\n");
    says("node a", "real_memory=1 weight=1 future=0 cloud=0 features=-");
    says("node b", "real_memory=10 weight=5 future=0 cloud=1 features=x,y");
    says("node c", "real_memory=20 weight=5 future=1 cloud=0 features=old");
}

TEST(nodes_come_in_the_controllers_order)
{
    read_conf("NodeName=n10,n9,gpu1");
    assert_int_equal(cluster_find_node(cluster, "gpu1"), 0);
    assert_int_equal(cluster_find_node(cluster, "n10"), 2);
}

TEST(gres_may_be_typed_scaled_or_not_consumed)
{
    read_conf("NodeName=a Gres=gpu:2080:2,gpu:k80,fpga,bw:lustre:no_consume:4K,mps:0");
    says("node a", "gpu:2080:2 gpu:k80:1 fpga::1 bw:lustre:4096:no_consume");
}

TEST(gres_conf_that_lacks_devices_gives_a_note)
{
    text_files_write("gres.conf", "NodeName=g[1-2] Name=gpu File=/dev/nvidia[0-1]\n");
    read_conf("NodeName=g1 Gres=gpu:2\nNodeName=g2 Gres=gpu:4\n");
    assert_non_null(strstr(cluster->notes[0], "2 of the 4 GPUs that g2"));
    says("node g2", "gpu::4");
}

TEST(partitions_take_nodes_from_lists_sets_and_all)
{
    read_conf("PartitionName=all Nodes=ALL Default=YES\nPartitionName=none Nodes=\"\"\n"
              "PartitionName=some Nodes=fast,n1,n1 Default=yes\nNodeSet=fast Feature=ib "
              "Nodes=n3\n" EIGHT_NODES "NodeName=x1 Feature=ib\n");
    says("partition all", "nodes=n[1-8],x1 is_default=0");
    says("partition none", "nodes=");
    says("partition some", "nodes=n[1,3],x1 is_default=1");
}

TEST(a_partition_inherits_what_it_does_not_set)
{
    read_conf(EIGHT_NODES
              "DefMemPerCPU=500 MaxMemPerNode=9000 DefCpuPerGPU=4\n"
              "PreemptMode=suspend,gang\nPartitionName=DEFAULT Nodes=ALL MaxTime=2-0 Priority=7\n"
              "PartitionName=a\nPartitionName=b DefMemPerNode=70 PreemptMode=off MaxTime=INFINITE "
              "DefaultTime=0:30 State=DOWN QOS=Short AllowAccounts=X,y DenyAccounts=z DenyQos=q\n");
    says("partition a",
         "def_mem_per_cpu=500 def_mem_per_node=0 def_mem_per_gpu=0 def_cpu_per_gpu=4");
    says("partition a", "max_mem_per_node=9000 priority_tier=7 priority_job_factor=7");
    says("partition a", "max_time=2880");
    says("partition a", "preempt_mode=1");
    says("partition b", "def_mem_per_cpu=0 def_mem_per_node=70");
    says("partition b", "state=1 max_time=4294967295 default_time=1");
    says("partition b", "preempt_mode=0");
    says("partition b", "allow_accounts=x,y deny_accounts=- allow_qos=- deny_qos=q qos=short");
}

TEST(sharing_has_old_and_new_spellings)
{
    read_conf("PartitionName=a Shared=FORCE\nPartitionName=b OverSubscribe=YES:1\n"
              "PartitionName=c Exclusive=NODE\nPartitionName=d ExclusiveUser=YES\n");
    says("partition a", "oversubscribe=3 jobs_per_core=4");
    says("partition b", "oversubscribe=0 jobs_per_core=1");
    says("partition c", "oversubscribe=1");
    says("partition d", "exclusive_user=1");
}

TEST(some_defaults_depend_on_the_release)
{
    read_for_release(EIGHT_NODES "ClusterName=A", "20.11");
    says("cluster", "select_unit=3 memory_is_consumed=0");
    says("scheduler", "bf_max_job_test=100");
    says("priority", "multifactor=0");
    read_for_release(EIGHT_NODES "ClusterName=A", "23.11");
    says("cluster", "name=a");
    says("cluster", "select_unit=1 memory_is_consumed=1");
    says("scheduler", "bf_max_job_test=500");
    says("priority", "multifactor=1");
}

TEST(settings_are_read_and_the_last_one_holds)
{
    read_conf(EIGHT_NODES
              "SelectTypeParameters=CR_Socket\nSelectTypeParameters=CR_CPU\n"
              "AccountingStorageEnforce=safe\nAccountingStorageTRES=cpu,GRES/gpu\nLicenses=a:3,b\n"
              "SchedulerParameters==BF_window=60,bf_interval=99999,bf_max_job_user_part=2\n"
              "PriorityWeightTRES=CPU=10,GRES/gpu=2.5\nPriorityDecayHalfLife=0\n");
    says("cluster", "select_unit=0 memory_is_consumed=0");
    says("cluster", "enforce_limits=1 enforce_safe=1");
    says("cluster", "tracked_tres=gres/gpu a:3 b:1");
    says("scheduler", "bf_interval=30 bf_window=3600");
    says("scheduler", "bf_max_job_user=0");
    says("priority", "decay_half_life=0");
    says("priority", "cpu=10 gres/gpu=2.5");
}

TEST(a_tree_counts_only_where_a_plugin_applies_it)
{
    text_files_write("topology.conf", "SwitchName=top Switches=s[1-2]\nSwitchName=s1 Nodes=n[1-2]\n"
                                      "SwitchName=lone Nodes=n[7-9]\nSwitchName=s2 Nodes=n[3-6]\n");
    read_conf(EIGHT_NODES);
    says("cluster", "topology_count=0");
    read_conf(EIGHT_NODES "TopologyPlugin=topology/tree\nPartitionName=p Nodes=ALL");
    says("unit s1", "nodes=n[1-2] root=0");
    says("unit lone", "nodes=n[7-8] root=1");
    says("unit s2", "root=0");
    says("partition p", "topology=0");
}

TEST(block_sizes_double_until_one_holds_all)
{
    text_files_write("topology.conf", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n"
                                      "BlockName=c Nodes=n[5-6]\n");
    read_conf(EIGHT_NODES "TopologyPlugin=topology/block");
    says("topology default", "block sizes=2,4,8");
}

TEST(a_missing_topology_is_a_gap)
{
    read_conf(EIGHT_NODES "TopologyPlugin=topology/tree");
    assert_true(cluster->gaps & CLUSTER_GAP_TOPOLOGY);
}

TEST(partitions_choose_among_the_topologies_of_the_yaml)
{
    text_files_write("topology.yaml",
                     "- topology: open\n  flat: true\n"
                     "- topology: racks\n  block:\n    block_sizes: [2, 8]\n    blocks:\n"
                     "    - {block: b1, nodes: 'n[1-2]'}\n    - block: b2\n"
                     "- topology: fabric\n  cluster_default: true\n  tree:\n    switches:\n"
                     "    - {switch: top, children: s1}\n    - {switch: s1, nodes: 'n[1-8]'}\n");
    read_conf(EIGHT_NODES "NodeName=x Topology=racks:b2\nPartitionName=a\n"
                          "PartitionName=b Topology=racks\nPartitionName=c Topology=open\n");
    says("topology racks", "block sizes=2,8");
    says("unit b2", "nodes=x");
    says("partition a", "topology=1");
    says("partition b", "topology=0");
    says("partition c", "topology=-1");
}

TEST(a_broken_topology_is_refused)
{
    const char *conf = EIGHT_NODES "TopologyPlugin=topology/tree";
    text_files_write("topology.conf", "SwitchName=a Switches=b\nSwitchName=b Switches=a\n");
    assert_refused(conf, "topology.conf, line 1: the switches above a form a cycle");
    text_files_write("topology.conf", "SwitchName=a Switches=b\n");
    assert_refused(conf, "the switch b is not defined");
    text_files_write("topology.yaml", "- topology: [a\n");
    assert_refused(conf, "topology.yaml, line 2");
    g_autofree char *deep = g_strnfill(1000000, '[');
    text_files_write("topology.yaml", deep);
    assert_refused(conf, "nested more than 32 deep");
    text_files_write("topology.yaml", "- &a {topology: a}\n- *a\n");
    assert_refused(conf, "line 2: aliases are not read");
}

TEST(an_error_names_the_line_and_the_value)
{
    assert_refused("NodeName=DEFAULT RealMemory=64G\nNodeName=a", "line 1: RealMemory=64G is not");
    assert_refused(EIGHT_NODES "NodeName=n8", "line 2: the node n8 is defined twice");
    assert_refused(EIGHT_NODES "PartitionName=p Nodes=n9", "p has the node n9");
    assert_refused("PartitionName=p MaxTime=2h", "MaxTime=2h is not a time");
    assert_refused("PartitionName=p State=OPEN", "one of UP, DOWN");
    assert_refused("NodeName=\"n1 CPUs=8\"", "line 1: NodeName=\"n1 CPUs=8\" is not a name");
    assert_refused("DbdHost=localhost", "is not a slurm.conf");
}

TEST(sizes_past_a_limit_are_refused)
{
    assert_refused("NodeName=n[1-99999999]", "more than 1048576 names");
    assert_refused("NodeName=n[1-500001]", "more than 500000 nodes");
    assert_refused("NodeName=a Sockets=60000 CoresPerSocket=60000", "more than 65535 CPUs");
    g_autoptr(GString) repeats = g_string_new("NodeName=a CPUs=65535 CpuSpecList=0");
    for (int i = 0; i < 400; i++)
        g_string_append(repeats, ",0-65534");
    assert_refused(repeats->str, "more than 20000000 names in all");
}

TEST(the_environment_names_the_default_file)
{
    g_setenv("SLURM_CONF", "/site/slurm.conf", TRUE);
    assert_string_equal(slurm_conf_default_path(), "/site/slurm.conf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(cpu_counts_are_worked_out_as_slurm_does, tear_down),
        cmocka_unit_test_teardown(specialised_cores_and_memory_are_not_for_jobs, tear_down),
        cmocka_unit_test_teardown(defaults_accumulate_and_apply_only_to_later_lines, tear_down),
        cmocka_unit_test_teardown(nodes_come_in_the_controllers_order, tear_down),
        cmocka_unit_test_teardown(gres_may_be_typed_scaled_or_not_consumed, tear_down),
        cmocka_unit_test_teardown(gres_conf_that_lacks_devices_gives_a_note, tear_down),
        cmocka_unit_test_teardown(partitions_take_nodes_from_lists_sets_and_all, tear_down),
        cmocka_unit_test_teardown(a_partition_inherits_what_it_does_not_set, tear_down),
        cmocka_unit_test_teardown(sharing_has_old_and_new_spellings, tear_down),
        cmocka_unit_test_teardown(some_defaults_depend_on_the_release, tear_down),
        cmocka_unit_test_teardown(settings_are_read_and_the_last_one_holds, tear_down),
        cmocka_unit_test_teardown(a_tree_counts_only_where_a_plugin_applies_it, tear_down),
        cmocka_unit_test_teardown(block_sizes_double_until_one_holds_all, tear_down),
        cmocka_unit_test_teardown(a_missing_topology_is_a_gap, tear_down),
        cmocka_unit_test_teardown(partitions_choose_among_the_topologies_of_the_yaml, tear_down),
        cmocka_unit_test_teardown(a_broken_topology_is_refused, tear_down),
        cmocka_unit_test_teardown(an_error_names_the_line_and_the_value, tear_down),
        cmocka_unit_test_teardown(sizes_past_a_limit_are_refused, tear_down),
        cmocka_unit_test_teardown(the_environment_names_the_default_file, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
