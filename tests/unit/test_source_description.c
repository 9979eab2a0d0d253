#include "audit/cli/source.h"

#include "tests/support/cluster_text.h"
#include "tests/support/text_files.h"
#include "tests/support/unit.h"

static struct settings *settings;
static struct source *source;

static const struct option_spec scontrol = {.name = "scontrol", .kind = OPTION_PATHS};
static const struct option_spec slurm_conf = {.name = "slurm-conf", .kind = OPTION_PATH};

static void give_file(const struct option_spec *option, const char *name, const char *text)
{
    const struct settings_origin origin = {LAYER_COMMAND_LINE, NULL, option->name};
    settings_set(settings, option, text_files_write(name, text), &origin);
}

static int set_up(void **state G_GNUC_UNUSED)
{
    settings = settings_create();
    source = source_create(settings);
    g_setenv("SLURM_CONF", text_files_write("local.conf", "ClusterName=here\nNodeName=local"),
             TRUE);
    give_file(&scontrol, "nodes", "NodeName=n1 CPUTot=8 RealMemory=9 State=IDLE");
    return 0;
}

static int tear_down(void **state)
{
    source_destroy(source);
    settings_destroy(settings);
    return text_files_remove(state);
}

static const struct cluster *description(void)
{
    assert_true(source_open_description(source, NULL));
    assert_int_equal(source->clusters->len, 1);
    return source->clusters->pdata[0];
}

TEST(scontrol_files_are_not_mixed_with_this_machines_cluster)
{
    give_file(&scontrol, "config", "ClusterName = there");
    assert_cluster_says(description(), "cluster", "name=there gaps=2 node_count=1");
    assert_string_equal(settings_cluster(settings), "there");
}

TEST(the_default_slurm_conf_completes_the_cluster_that_it_names)
{
    settings_select_cluster(settings, "here");
    assert_cluster_says(description(), "cluster", "node_count=2");
}

TEST(scontrol_may_define_the_nodes_that_a_named_slurm_conf_uses)
{
    give_file(&slurm_conf, "slurm.conf", "NodeName=n2\nPartitionName=p Nodes=n[1-2]");
    assert_cluster_says(description(), "partition p", "nodes=n[1-2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(scontrol_files_are_not_mixed_with_this_machines_cluster,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_default_slurm_conf_completes_the_cluster_that_it_names,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(scontrol_may_define_the_nodes_that_a_named_slurm_conf_uses,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
