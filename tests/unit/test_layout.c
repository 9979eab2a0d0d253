/* Topology, adjacency and feature expressions: which sets of free nodes a job may have. */
#include "tests/support/story_test.h"

#define FREE "unexplained fits inferred"
#define NO_BLOCK "topology/block fits certain"

#define BLOCK_NODES NODES(16) "\nTopologyPlugin=topology/block"
#define FOUR_BLOCKS                                                                                \
    "BlockName=b1 Nodes=n[1-4]\nBlockName=b2 Nodes=n[5-8]\n"                                       \
    "BlockName=b3 Nodes=n[9-12]\nBlockName=b4 Nodes=n[13-16]\n"

#define TREE_NODES NODES(8) "\nTopologyPlugin=topology/tree"
#define FOUR_LEAVES                                                                                \
    "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n"                                     \
    "SwitchName=s3 Nodes=n[5-6]\nSwitchName=s4 Nodes=n[7-8]\n"
#define ONE_TREE FOUR_LEAVES "SwitchName=top Switches=s[1-4]\n"
#define TWO_TREES FOUR_LEAVES "SwitchName=a Switches=s[1-2]\nSwitchName=b Switches=s[3-4]\n"

/* Job 99 wants whole nodes. Those of the pattern that are marked x are taken. */
static struct story *waiting(const char *conf, const char *topology, const char *pattern,
                             struct story_job job)
{
    struct story *story = story_begin(conf, topology);
    for (int node = 1; *pattern; node += *pattern++ != ' ') {
        g_autofree char *name = g_strdup_printf("n%d", node);
        if (*pattern == 'x')
            JOB(story, .on = name, .cpus = 8);
    }
    job.id = 99;
    job.cpus = 8 * job.nodes;
    story_job(story, job);
    return story;
}

static const char *in_blocks(const char *pattern, int nodes, const char *options)
{
    return story_verdict(waiting(BLOCK_NODES, FOUR_BLOCKS "BlockSizes=4,8,16", pattern,
                                 (struct story_job){.nodes = nodes, .options = options}),
                         "99", 60);
}

TEST(a_job_no_larger_than_a_base_block_lies_in_one)
{
    assert_string_equal(in_blocks("xx.. ..xx x.x. xxx.", 3, NULL), NO_BLOCK);
    assert_string_equal(in_blocks("xx.. ..xx ..x. xxx.", 3, NULL), FREE);
    assert_string_equal(in_blocks("xxxx xxxx xxxx xxx.", 1, NULL), FREE);
}

TEST(a_larger_job_lies_in_an_aligned_pair_of_blocks)
{
    assert_string_equal(in_blocks("xxxx .... .... xxxx", 6, NULL), NO_BLOCK);
    assert_string_equal(in_blocks("xxxx xxxx x... .x..", 6, NULL), FREE);
}

TEST(a_job_uses_as_few_blocks_of_the_next_smaller_size_as_can_hold_it)
{
    const char *sizes = FOUR_BLOCKS "BlockSizes=4,16";
    struct story_job job = {.nodes = 6};
    assert_verdict(waiting(BLOCK_NODES, sizes, "xx.. xx.. xx.. xx..", job), "99", 60, NO_BLOCK);
    assert_verdict(waiting(BLOCK_NODES, sizes, "x... xxxx xxxx x...", job), "99", 60, FREE);
}

TEST(a_job_above_the_largest_block_size_may_use_any_blocks)
{
    struct story_job job = {.nodes = 7};
    assert_verdict(waiting(BLOCK_NODES, FOUR_BLOCKS "BlockSizes=4", "xxxx .... x... xxxx", job),
                   "99", 60, FREE);
}

TEST(the_block_rule_never_times_out)
{
    struct story *story =
        waiting(BLOCK_NODES, FOUR_BLOCKS, "xx.. ..xx x.x. xxx.", (struct story_job){.nodes = 3});
    assert_verdict(story, "99", 590, NO_BLOCK);
    assert_evidence(story, "99", 590,
                    "7 nodes in batch had room, but at most 2 in one block; the job needs 3");
}

TEST(each_segment_lies_in_one_block)
{
    assert_string_equal(in_blocks("xx.. ..xx x.x. xxxx", 6, NULL), NO_BLOCK);
    assert_string_equal(in_blocks("xx.. ..xx x.x. xxxx", 6, "--segment=2"), FREE);
    assert_string_equal(in_blocks("x... x... xxx. xxx.", 6, "--segment=2"), NO_BLOCK);
    assert_string_equal(in_blocks("x... x... xxx. xxx.", 6, "--segment=3"), FREE);
}

TEST(a_segment_larger_than_the_job_is_ignored)
{
    assert_string_equal(in_blocks("xx.. xxxx xxxx xxxx", 2, "--segment=4"), FREE);
    assert_string_equal(in_blocks("xxx. .xxx xxxx xxxx", 2, "--segment=4"), NO_BLOCK);
}

TEST(the_rows_segment_size_counts_without_a_submit_line)
{
    struct story *story =
        waiting(BLOCK_NODES, FOUR_BLOCKS, "xx.. xxxx xxxx ..xx", (struct story_job){.nodes = 4});
    assert_verdict(story, "99", 60, NO_BLOCK);
    GArray *jobs = story->records->jobs;
    g_array_index(jobs, struct job_record, jobs->len - 1).segment_size = 2;
    assert_verdict(story, "99", 60, FREE);
}

TEST(each_partition_has_its_own_topology_from_yaml)
{
    const char *yaml = "- topology: none\n  cluster_default: true\n  flat: true\n"
                       "- topology: racks\n  block:\n    block_sizes: [2, 4]\n    blocks:\n"
                       "      - {block: b1, nodes: 'n[1-2]'}\n"
                       "      - {block: b2, nodes: 'n[3-4]'}\n";
    struct story *story = waiting(NODES(4) "\nPartitionName=racked Nodes=ALL Topology=racks", yaml,
                                  "x. .x", (struct story_job){.nodes = 2});
    JOB(story, .id = 100, .nodes = 2, .cpus = 16, .partition = "racked");
    assert_verdict(story, "99", 60, FREE);
    assert_verdict(story, "100", 60, NO_BLOCK);
}

TEST(a_job_cannot_span_two_trees)
{
    struct story_job job = {.nodes = 3};
    assert_verdict(waiting(TREE_NODES, ONE_TREE, "xx .. .. xx", job), "99", 60, FREE);
    struct story *story = waiting(TREE_NODES, TWO_TREES, "xx .. .. xx", job);
    assert_verdict(story, "99", 590, "topology/tree fits certain");
    assert_evidence(
        story, "99", 590,
        "4 nodes in batch had room, but at most 2 under one top switch; the job needs 3");
}

TEST(a_job_larger_than_any_tree_is_impossible)
{
    assert_verdict(waiting(TREE_NODES, TWO_TREES, "", (struct story_job){.nodes = 5}), "99", 60,
                   "impossible_request/nodes fits certain");
}

TEST(other_selectors_and_an_optional_topology_ignore_the_trees)
{
    struct story_job spread = {.nodes = 3, .options = "--spread-job"};
    assert_verdict(waiting(TREE_NODES, TWO_TREES, "xx .. .. xx", spread), "99", 60, FREE);
    assert_verdict(waiting(TREE_NODES "\nTopologyParam=TopoOptional", TWO_TREES, "xx .. .. xx",
                           (struct story_job){.nodes = 3}),
                   "99", 60, FREE);
}

TEST(the_wait_for_few_switches_ends_at_the_jobs_time_or_the_clusters)
{
    struct story_job job = {.nodes = 2, .options = "--switches=1@60"};
    struct story *story = waiting(TREE_NODES, ONE_TREE, "x. .x xx xx", job);
    assert_verdict(story, "99", 299, "topology/switches fits certain");
    assert_evidence(story, "99", 299,
                    "2 nodes in batch had room, but at most 1 under 1 switch; the job needs 2");
    assert_verdict(story, "99", 300, "scheduler/cycle fits inferred");
    job.options = "--switches=1@1";
    assert_verdict(waiting(TREE_NODES, ONE_TREE, "x. .x xx xx", job), "99", 60,
                   "scheduler/cycle fits inferred");
}

TEST(contiguous_nodes_are_one_unbroken_run)
{
    struct story_job job = {.nodes = 3, .options = "--contiguous"};
    assert_verdict(waiting(NODES(8), NULL, "..x..x..", job), "99", 60,
                   "topology/contiguous fits certain");
    assert_verdict(waiting(NODES(8), NULL, "..x...x.", job), "99", 60, FREE);
}

static const char *with_features(const char *pattern, int nodes, const char *constraint)
{
    const char *conf = "NodeName=DEFAULT CPUs=8 RealMemory=8192\n"
                       "NodeName=n[1-2] Features=old,rack1\nNodeName=n3 Features=new,rack1\n"
                       "NodeName=n[4-6] Features=new,rack2\nPartitionName=batch Nodes=ALL";
    return story_verdict(
        waiting(conf, NULL, pattern, (struct story_job){.nodes = nodes, .constraint = constraint}),
        "99", 60);
}

TEST(every_node_satisfies_a_plain_expression)
{
    assert_string_equal(with_features("..x...", 1, "new&rack1"), "resources/cpu no-fit certain");
    assert_string_equal(with_features("x.xxx.", 2, "old|rack2"), FREE);
    assert_string_equal(with_features("", 3, "old"), "impossible_request/features no-fit certain");
}

TEST(brackets_ask_for_the_same_alternative_on_all_nodes)
{
    assert_string_equal(with_features("xx..xx", 2, "[rack1|rack2]"),
                        "resources/fragmentation no-fit certain");
    assert_string_equal(with_features("xxx..x", 2, "[rack1|rack2]"), FREE);
}

TEST(a_quota_asks_for_so_many_nodes_of_each_kind)
{
    assert_string_equal(with_features("x.....", 3, "[old*2&new*1]"),
                        "resources/fragmentation no-fit certain");
    assert_string_equal(with_features("..xxx.", 3, "[old*2&new*1]"), FREE);
    assert_string_equal(with_features("x.xx..", 3, "old*1"), FREE);
}

TEST(named_nodes_must_be_free_and_excluded_ones_do_not_count)
{
    struct story_job job = {.nodes = 2, .options = "-N2 -w n1"};
    assert_verdict(waiting(NODES(4), NULL, "x...", job), "99", 60,
                   "resources/fragmentation no-fit certain");
    assert_verdict(waiting(NODES(4), NULL, ".xx.", job), "99", 60, FREE);
    job.options = "-N2 -x n4";
    assert_verdict(waiting(NODES(4), NULL, ".xx.", job), "99", 60, "resources/cpu no-fit certain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_no_larger_than_a_base_block_lies_in_one),
        cmocka_unit_test(a_larger_job_lies_in_an_aligned_pair_of_blocks),
        cmocka_unit_test(a_job_uses_as_few_blocks_of_the_next_smaller_size_as_can_hold_it),
        cmocka_unit_test(a_job_above_the_largest_block_size_may_use_any_blocks),
        cmocka_unit_test(the_block_rule_never_times_out),
        cmocka_unit_test(each_segment_lies_in_one_block),
        cmocka_unit_test(a_segment_larger_than_the_job_is_ignored),
        cmocka_unit_test(the_rows_segment_size_counts_without_a_submit_line),
        cmocka_unit_test(each_partition_has_its_own_topology_from_yaml),
        cmocka_unit_test(a_job_cannot_span_two_trees),
        cmocka_unit_test(a_job_larger_than_any_tree_is_impossible),
        cmocka_unit_test(other_selectors_and_an_optional_topology_ignore_the_trees),
        cmocka_unit_test(the_wait_for_few_switches_ends_at_the_jobs_time_or_the_clusters),
        cmocka_unit_test(contiguous_nodes_are_one_unbroken_run),
        cmocka_unit_test(every_node_satisfies_a_plain_expression),
        cmocka_unit_test(brackets_ask_for_the_same_alternative_on_all_nodes),
        cmocka_unit_test(a_quota_asks_for_so_many_nodes_of_each_kind),
        cmocka_unit_test(named_nodes_must_be_free_and_excluded_ones_do_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
