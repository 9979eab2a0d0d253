#include "audit/cli/command_line.h"
#include "audit/cli/conf_file.h"
#include "audit/cli/history_source.h"
#include "audit/cli/progress.h"
#include "audit/cli/secret.h"
#include "audit/cli/spelling.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_BLOCK = 256 * 1024 };

enum { MOST_THREADS = 1024 };

/* Prints and frees `error`. `cluster` may be NULL. */
static enum exit_status fail(GError *error, const char *cluster)
{
    bool usage = g_error_matches(error, SWHY_ERROR, SWHY_ERROR_USAGE);
    if (cluster)
        progress_message("cluster %s: %s", cluster, error->message);
    else
        progress_message("%s", error->message);
    g_error_free(error);
    return usage ? STATUS_USAGE : STATUS_FAILED;
}

static enum exit_status run_once(const struct command *command, struct invocation invocation,
                                 const char *cluster)
{
    struct settings *settings = invocation.settings;
    GError *error = NULL;
    int64_t threads = 0;
    settings_select_cluster(settings, cluster);
    progress_start(settings_flag(settings, "verbose"));
    bool ok = settings_integer(settings, "threads", 1, MOST_THREADS, &threads, &error) &&
              command->run(&invocation, &error);
    progress_stop();
    return ok ? invocation.status
              : fail(error, settings_several_clusters(settings) ? cluster : NULL);
}

static enum exit_status run_for_each_cluster(const struct command *command,
                                             struct invocation invocation)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) clusters = history_source_clusters(invocation.settings, &error);
    enum exit_status worst_failure = error ? fail(error, NULL) : STATUS_DONE;
    enum exit_status worst_success = STATUS_DONE;
    bool any_success = false;
    for (guint i = 0; i < clusters->len; i++) {
        enum exit_status status = run_once(command, invocation, clusters->pdata[i]);
        if (status == STATUS_FAILED || status == STATUS_USAGE) {
            worst_failure = MAX(worst_failure, status);
        } else {
            worst_success = MAX(worst_success, status);
            any_success = true;
        }
    }
    if (worst_failure == STATUS_DONE)
        return worst_success;
    return any_success ? STATUS_PARTLY_DONE : worst_failure;
}

static enum exit_status print_version(void)
{
    puts("swhy " SWHY_VERSION);
    return STATUS_DONE;
}

static enum exit_status print_help(const struct command *command)
{
    command_line_print_help(command);
    return STATUS_DONE;
}

static enum exit_status run_command(const struct command *command, char *const *words,
                                    struct settings *settings)
{
    GError *error = NULL;
    g_auto(GStrv) arguments = command_line_parse(command, words, settings, &error);
    if (!arguments)
        return fail(error, NULL);
    if (settings_flag(settings, "help"))
        return print_help(command);
    if (settings_flag(settings, "version"))
        return print_version();
    if (arguments[0] && !command->arguments) {
        progress_message("swhy %s takes only options, not '%s'", command->name, arguments[0]);
        return STATUS_USAGE;
    }
    if (!conf_file_load(command, settings, &error))
        return fail(error, NULL);

    struct invocation invocation = {settings, (const char *const *)arguments, STATUS_DONE};
    if (command->groups & OPTIONS_SOURCES)
        return run_for_each_cluster(command, invocation);
    return run_once(command, invocation, NULL);
}

static enum exit_status refuse_command(const char *word)
{
    struct spelling spelling = {.mistyped = word};
    spelling_consider(&spelling, "--help");
    spelling_consider(&spelling, "--version");
    for (const struct command *const *command = commands; *command; command++)
        spelling_consider(&spelling, (*command)->name);
    if (!*word || (*word == '-' && !spelling.best))
        progress_message("the command comes first: swhy COMMAND [OPTION...]; see swhy --help");
    else if (spelling.best)
        progress_message("unknown command '%s'; did you mean '%s'?", word, spelling.best);
    else
        progress_message("unknown command '%s'; see swhy --help", word);
    return STATUS_USAGE;
}

static enum exit_status run(char *const *words)
{
    static const char *const help[] = {"--help", "-h", "help", NULL};
    static const char *const version[] = {"--version", "-V", "version", NULL};
    if (!words[0])
        return refuse_command("");
    if (g_strv_contains(version, words[0]))
        return print_version();
    if (g_strv_contains(help, words[0]))
        return words[1] && !command_find(words[1])
                   ? refuse_command(words[1])
                   : print_help(words[1] ? command_find(words[1]) : NULL);
    const struct command *command = command_find(words[0]);
    if (!command)
        return refuse_command(words[0]);
    struct settings *settings = settings_create();
    enum exit_status status = run_command(command, words + 1, settings);
    settings_destroy(settings);
    return status;
}

/* A reader that has seen enough, as in `swhy ... | head`, is no failure. */
static bool flush_output(void)
{
    int fault = fflush(stdout) == 0 ? EIO : errno;
    struct stat output;
    if (!ferror(stdout) || fault == EPIPE ||
        (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)))
        return true;
    progress_message("cannot write to standard output: %s", g_strerror(fault));
    return false;
}

/* Otherwise a file or the database's socket would take a closed stream's number, and its text. */
static void occupy_standard_streams(void)
{
    int descriptor = 0;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

int main(int argc, char **argv)
{
    /* Failed writes then return errors, and the run still cleans up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    occupy_standard_streams();
    /* Left to adapt, the threshold rises, and the large arrays of one phase are never given back.
     */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    g_auto(GStrv) words = g_strdupv(argv + (argc > 0));
    secret_wipe_arguments(argv);
    enum exit_status status = run(words);
    return flush_output() ? (int)status : STATUS_FAILED;
}
