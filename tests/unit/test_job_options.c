#include "audit/model/job_options.h"

#include <string.h>

#include "tests/support/unit.h"

typedef text_id miner(struct texts *texts, const char *text, size_t length, int component);

/* Also checks that the result reads back as itself. */
static void assert_mined(miner *mine, const char *text, int component, const char *expected)
{
    struct texts *texts = texts_create();
    assert_string_equal(texts_get(texts, mine(texts, text, strlen(text), component)), expected);
    texts_destroy(texts);

    struct job_options options = JOB_OPTIONS_EMPTY;
    g_autoptr(GString) again = g_string_new("");
    job_options_parse(&options, expected);
    job_options_format(&options, again);
    assert_string_equal(again->str, expected);
    job_options_clear(&options);
}

static void assert_line(const char *line, const char *expected)
{
    assert_mined(job_options_mine_line, line, 0, expected);
}

TEST(every_spelling_gives_one_text)
{
    const char *expected = "--nodes=2 --mem=4096 --oversubscribe --time=90 --partition=cpu --hold";
    assert_line("sbatch -N2 --mem=4G -Hsp cpu -t 1:30:00 a.sh", expected);
    assert_line("/opt/bin/sbatch --hold --part cpu --nodes 2 --mem 4096M --overs --time=90",
                expected);
    assert_line("salloc -N 7 -sHN2 -pcpu -t0-1:30 --mem-per-cpu=1G --mem=4g bash", expected);
}

TEST(options_end_where_the_script_begins)
{
    assert_line("sbatch -J run -o -n.out -n 4 job.sh -n 99 --mem=1T", "--ntasks=4");
    assert_line("sbatch --container-image=x -c2 -- -c3", "--cpus-per-task=2");
    assert_line("srun --exclusive user -n 4", "--exclusive");
    assert_line("srun --pty -W 5 -n 4 bash", "--ntasks=4");
    assert_line("sbatch -W -n 4 job.sh", "--ntasks=4");
    assert_line("sbatch job.sh", "");
    assert_line("python -n 4", "");
}

TEST(free_text_is_neither_kept_nor_taken_for_options)
{
    assert_line("sbatch -p cpu --wrap=srun -n 64 ./a.out", "--partition=cpu");
    assert_line("sbatch -p cpu --wrap train.py -n 64", "--partition=cpu");
    assert_line("sbatch -c 2 --comment=retry with -N 4 job.sh", "--cpus-per-task=2");
    assert_line("sbatch --export=TOKEN=secret -w /home/me/hosts -q $QOS -A lab job.sh", "");
}

TEST(options_after_a_wrapped_command_are_found_where_that_can_be_told)
{
    assert_line("sbatch --wrap=sleep 60 -N 2 -J x", "--nodes=2");
    assert_line("sbatch -c 2 --wrap=sleep 60 --mem=1G", "--cpus-per-task=2 --mem=1024");
}

TEST(gres_options_take_one_form)
{
    assert_line("sbatch --gres=fpga,gres/shard:2k --gpus-per-node=a100:2",
                "--gres=fpga:1,shard:2048,gpu:a100:2");
    assert_line("sbatch --gpus-per-socket=2 --sockets-per-node=2 --ntasks-per-socket=3",
                "--ntasks-per-node=6 --gres=gpu:4");
    assert_line("sbatch -G v100:4 --gpus-per-task=1", "--gpus=v100:4 --tres-per-task=gres/gpu:1");
    assert_line("sbatch --tres-per-task=cpu=4,gres/gpu:a100=1,license/x=1",
                "--cpus-per-task=4 --tres-per-task=gres/gpu:a100:1");
    assert_line("sbatch --gres=none", "--gres=none");
}

TEST(values_follow_slurms_rules)
{
    assert_line("sbatch -N 2-8:2 --mem=0 -t 0 --nice",
                "--nodes=2-8 --mem=0 --time=UNLIMITED --nice=100");
    assert_line("sbatch --switches=1@10 --exclusive=user --hint=nomultithread --nice=-5",
                "--threads-per-core=1 --exclusive=user --switches=1@10:00 --nice=-5");
    assert_line("sbatch -a 1-99%4 -d afterok:7 -b now+1hour -C [a|b] -x n[1-2] -L x@db:2",
                "--constraint=[a|b] --exclude=n[1-2] --licenses=x@db:2 --array=%4 --dependency=yes "
                "--begin=later");
}

TEST(a_component_inherits_only_what_slurm_hands_on)
{
    const char *line = "srun -t 5 -p cpu -n 2 ./a : -G 1 ./b";
    assert_mined(job_options_mine_line, line, 0, "--ntasks=2 --time=5 --partition=cpu");
    assert_mined(job_options_mine_line, line, 1, "--gpus=1 --time=5");
    assert_mined(job_options_mine_line, line, 2, "");
}

TEST(a_script_is_read_up_to_its_first_command)
{
    const char *script = "#!/bin/sh\r\n\n#SBATCH -J \"two -n 9\" -C 'a|b' # -c 8\n##SBATCH -N 3\n"
                         " #SBATCH -N 4\n#SBATCH -n 2\n#SBATCH hetjob\n#SBATCH --mem=1G\n"
                         "module load x\n#SBATCH --exclusive\n";
    assert_mined(job_options_mine_script, script, 0, "--ntasks=2 --constraint=a|b");
    assert_mined(job_options_mine_script, script, 1, "--mem=1024");
}

TEST(a_long_line_is_read_whole)
{
    g_autofree char *name = g_strnfill(9000, 'n');
    g_autofree char *line = g_strconcat("sbatch -x ", name, " -n 2", NULL);
    g_autofree char *expected = g_strconcat("--ntasks=2 --exclude=", name, NULL);
    assert_line(line, expected);
}

TEST(the_command_line_overrides_the_script)
{
    struct job_options options = JOB_OPTIONS_EMPTY;
    job_options_parse(&options, "--mem-per-cpu=500 --partition=cpu --qos=long");
    job_options_parse(&options, "--mem=2048 stray --partition=gpu");
    assert_int_equal(options.mem, 2048);
    assert_int_equal(options.mem_per_cpu, 0);
    assert_string_equal(options.partition, "gpu");
    assert_string_equal(options.qos, "long");
    job_options_clear(&options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_text),
        cmocka_unit_test(options_end_where_the_script_begins),
        cmocka_unit_test(free_text_is_neither_kept_nor_taken_for_options),
        cmocka_unit_test(options_after_a_wrapped_command_are_found_where_that_can_be_told),
        cmocka_unit_test(gres_options_take_one_form),
        cmocka_unit_test(values_follow_slurms_rules),
        cmocka_unit_test(a_component_inherits_only_what_slurm_hands_on),
        cmocka_unit_test(a_script_is_read_up_to_its_first_command),
        cmocka_unit_test(a_long_line_is_read_whole),
        cmocka_unit_test(the_command_line_overrides_the_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
