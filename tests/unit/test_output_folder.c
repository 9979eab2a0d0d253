#include "tests/support/unit.h"

#include "reports/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The calls that change a folder are the real ones, but a chosen one is fatal or fails. */
static int calls_until_fault = NONE;
static bool fault_kills;

static bool strikes(void)
{
    if (calls_until_fault == NONE || calls_until_fault-- > 0)
        return false;
    if (fault_kills)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define UNLESS_FAULT(...) (strikes() ? -1 : (int)syscall(__VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return UNLESS_FAULT(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return UNLESS_FAULT(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int symlinkat(const char *target, int folder, const char *name)
{
    return UNLESS_FAULT(SYS_symlinkat, target, folder, name);
}

int unlinkat(int folder, const char *name, int flags)
{
    return UNLESS_FAULT(SYS_unlinkat, folder, name, flags);
}

int mkdirat(int folder, const char *name, mode_t mode)
{
    return UNLESS_FAULT(SYS_mkdirat, folder, name, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static const struct output_access private = {0600, OUTPUT_OWN_GROUP};

#define OLD "a=old b=old notes=mine stale=old "
#define NEW "a=new added=new b=new notes=mine "

static void put(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

static bool write_run(const char *kind, const char *text, const char *third, GError **error)
{
    struct output_folder *folder = output_folder_open("out", kind, private, error);
    if (!folder)
        return false;
    const char *names[] = {"a", "b", third};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put(output_folder_staging(folder), names[i], text);
    bool ok = output_folder_commit(folder, error);
    output_folder_close(folder);
    return ok;
}

/* What a reader finds. */
static const char *seen(void)
{
    static char summary[200];
    static const char *const names[] = {"a", "added", "b", "notes", "stale"};
    size_t length = 0;
    *summary = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename("out", names[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            length += snprintf(summary + length, sizeof summary - length, "%s=%s ", names[i], text);
    }
    return summary;
}

/* Four plain files and the manifest. */
static void assert_no_leftovers(void)
{
    g_autoptr(GDir) entries = g_dir_open("out", 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(entries)); count++) {
        g_autofree char *path = g_build_filename("out", name, NULL);
        assert_false(g_file_test(path, G_FILE_TEST_IS_SYMLINK | G_FILE_TEST_IS_DIR));
    }
    assert_int_equal(count, 5);
}

static void write_old_output(void)
{
    assert_true(write_run("report", "old", "stale", NULL));
    put("out", "notes", "mine");
    assert_string_equal(seen(), OLD);
    assert_no_leftovers();
}

/* False if the run ended before its `step`. */
static bool killed_at(int step)
{
    pid_t child = fork();
    if (child == 0) {
        fault_kills = true;
        calls_until_fault = step;
        _exit(!write_run("report", "new", "added", NULL));
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) || status == 0);
    return WIFSIGNALED(status);
}

TEST(a_kill_at_any_step_leaves_all_of_the_old_or_all_of_the_new)
{
    int old = 0, new = 0;
    for (int step = 0; write_old_output(), killed_at(step); step++) {
        bool committed = strcmp(seen(), OLD) != 0;
        *(committed ? &new : &old) += 1;
        assert_string_equal(seen(), committed ? NEW : OLD);
        output_folder_close(output_folder_open("out", "report", private, NULL));
        assert_string_equal(seen(), committed ? NEW : OLD);
        assert_no_leftovers();
    }
    assert_true(old > 10 && new > 10);
    assert_string_equal(seen(), NEW);
    assert_no_leftovers();
}

TEST(a_kill_while_tidying_up_after_a_kill_does_no_harm)
{
    for (int first = 0; write_old_output(), killed_at(first); first++) {
        for (int second = 0; second < 6; second++) {
            killed_at(second);
            assert_true(strcmp(seen(), OLD) == 0 || strcmp(seen(), NEW) == 0);
        }
    }
}

TEST(a_failure_at_any_step_is_reported_exactly_when_the_old_output_stays)
{
    bool struck = true;
    for (int step = 0; struck; step++) {
        g_autoptr(GError) error = NULL;
        write_old_output();
        calls_until_fault = step;
        bool ok = write_run("report", "new", "added", &error);
        struck = calls_until_fault == NONE;
        calls_until_fault = NONE;
        assert_string_equal(seen(), ok ? NEW : OLD);
        if (!ok)
            assert_error_says(error, "No space left");
    }
}

TEST(a_file_that_is_not_ours_is_never_replaced)
{
    g_autoptr(GError) error = NULL;
    write_old_output();
    assert_false(write_run("report", "new", "notes", &error));
    assert_error_says(error, "out/notes was not written by swhy");
    assert_string_equal(seen(), OLD);
    assert_no_leftovers();
}

TEST(a_bundle_does_not_replace_a_report)
{
    g_autoptr(GError) error = NULL;
    write_old_output();
    assert_false(write_run("bundle", "new", "added", &error));
    assert_error_says(error, "out holds a report");
    assert_string_equal(seen(), OLD);
}

TEST(a_second_run_is_refused_and_leaves_the_first_alone)
{
    g_autoptr(GError) error = NULL;
    struct output_folder *first = output_folder_open("out", "report", private, NULL);
    put(output_folder_staging(first), "a", "first");
    assert_false(write_run("report", "new", "added", &error));
    assert_error_says(error, "another run");
    assert_true(output_folder_commit(first, NULL));
    output_folder_close(first);
    assert_string_equal(seen(), "a=first ");
}

TEST(a_failed_first_run_leaves_no_folder)
{
    output_folder_close(output_folder_open("out/elm/2026/", "report", private, NULL));
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
}

TEST(a_single_file_is_replaced_through_its_link)
{
    g_autoptr(GString) content = g_string_new("new");
    g_autoptr(GError) error = NULL;
    struct stat status;
    write_old_output();
    assert_int_equal(symlink("out/a", "link"), 0);
    assert_true(output_file_write("link", content, (struct output_access){0644, getgid()}, NULL));
    assert_string_equal(seen(), "a=new b=old notes=mine stale=old ");
    assert_int_equal(stat("out/a", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0644);
    assert_no_leftovers();
    assert_false(output_file_write("/dev/full", content, private, &error));
    assert_error_says(error, "No space left");
}

static int enter_scratch(void **state)
{
    *state = g_dir_make_tmp("swhy-XXXXXX", NULL);
    return chdir(*state);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static int leave_scratch(void **state)
{
    g_autofree char *scratch = *state;
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_kill_at_any_step_leaves_all_of_the_old_or_all_of_the_new),
        IN_SCRATCH(a_kill_while_tidying_up_after_a_kill_does_no_harm),
        IN_SCRATCH(a_failure_at_any_step_is_reported_exactly_when_the_old_output_stays),
        IN_SCRATCH(a_file_that_is_not_ours_is_never_replaced),
        IN_SCRATCH(a_bundle_does_not_replace_a_report),
        IN_SCRATCH(a_second_run_is_refused_and_leaves_the_first_alone),
        IN_SCRATCH(a_failed_first_run_leaves_no_folder),
        IN_SCRATCH(a_single_file_is_replaced_through_its_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
