#include "audit/input/slurm_command.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit/model/slurm_text.h"

enum { OUTPUT, COMPLAINTS, STREAMS };
enum { BLOCK_BYTES = 1 << 16, EXIT_POLL_MICROSECONDS = 2000 };

static char **environment(void)
{
    static const char *const defaults[] = {"SACCT_", "SCONTROL_", "SQUEUE_", "SLURM_CLUSTERS"};
    g_auto(GStrv) names = g_listenv();
    char **variables = g_get_environ();
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
            if (g_str_has_prefix(*name, defaults[i]))
                variables = g_environ_unsetenv(variables, *name);
    variables = g_environ_setenv(variables, "SLURM_TIME_FORMAT", "%s", TRUE);
    variables = g_environ_setenv(variables, "SLURM_BITSTR_LEN", "0", TRUE);
    variables = g_environ_setenv(variables, "TZ", "UTC0", TRUE);
    return g_environ_setenv(variables, "LC_ALL", "C", TRUE);
}

/* Sites wrap these commands in scripts, so a slow one is ended with all that it started. */
static void lead_own_group(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

/* Reads both streams to their ends, and closes them. False if `deadline` came first. */
static bool collect(struct pollfd streams[STREAMS], GString *const texts[STREAMS], int64_t deadline)
{
    int64_t left = 0;
    while ((streams[OUTPUT].fd >= 0 || streams[COMPLAINTS].fd >= 0) &&
           (left = deadline - g_get_monotonic_time()) > 0) {
        if (poll(streams, STREAMS, (int)MIN(left / 1000 + 1, G_MAXINT)) <= 0)
            continue;
        for (int i = 0; i < STREAMS; i++) {
            char block[BLOCK_BYTES];
            if (!streams[i].revents)
                continue;
            ssize_t got = read(streams[i].fd, block, sizeof block);
            if (got > 0) {
                g_string_append_len(texts[i], block, got);
            } else if (got == 0 || errno != EINTR) {
                close(streams[i].fd);
                streams[i].fd = -1;
            }
        }
    }
    for (int i = 0; i < STREAMS; i++)
        if (streams[i].fd >= 0)
            close(streams[i].fd);
    return left > 0;
}

static bool await_exit(GPid child, int *status, int64_t deadline)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(EXIT_POLL_MICROSECONDS);
    }
    return true;
}

static bool run(char **words, int64_t timeout, GString *output, GError **error)
{
    g_auto(GStrv) variables = environment();
    g_autoptr(GString) complaints = g_string_new("");
    struct pollfd streams[STREAMS] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid child = 0;
    int status = 0;
    g_autofree char *path = g_find_program_in_path(words[0]);
    if (!path)
        return set_error(error, "%s is not on PATH: run this where Slurm's commands are installed",
                         words[0]);
    if (!g_spawn_async_with_pipes(
            NULL, words, variables, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, lead_own_group,
            NULL, &child, NULL, &streams[OUTPUT].fd, &streams[COMPLAINTS].fd, error))
        return false;
    int64_t deadline = g_get_monotonic_time() + MIN(timeout, YEAR) * G_USEC_PER_SEC;
    if (!collect(streams, (GString *[]){output, complaints}, deadline) ||
        !await_exit(child, &status, deadline)) {
        kill(-child, SIGKILL);
        waitpid(child, &status, 0);
        return set_error(error, "%s gave no answer within %" PRId64 " s", words[0], timeout);
    }
    /* sacct and sacctmgr can fail to reach slurmdbd and still exit with 0. */
    if (status == 0 && (output->len || !strstr(complaints->str, "error")))
        return true;
    const char *said = g_strstrip(complaints->len ? complaints->str : output->str);
    return set_error(error, "%s failed%s%.*s", words[0], *said ? ": " : "",
                     (int)MIN(strcspn(said, "\n"), 200), said);
}

GString *slurm_command_run(const struct slurm_commands *commands, GError **error,
                           const char *program, ...)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) output = g_string_new("");
    g_ptr_array_add(words, g_strdup(program));
    if (commands->cluster && !g_str_equal(program, "sacctmgr")) {
        g_ptr_array_add(words, g_strdup("-M"));
        g_ptr_array_add(words, g_strdup(commands->cluster));
    }
    va_list arguments;
    va_start(arguments, program);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(arguments);
    g_ptr_array_add(words, NULL);
    return run((char **)words->pdata, commands->timeout, output, error) ? g_steal_pointer(&output)
                                                                        : NULL;
}

int slurm_command_release(const struct slurm_commands *commands, GError **error)
{
    struct slurm_commands local = {.timeout = commands->timeout};
    g_autoptr(GString) output = slurm_command_run(&local, error, "scontrol", "--version", NULL);
    if (!output)
        return 0;
    const char *at = output->str + strcspn(output->str, "0123456789");
    uint64_t year = 0;
    uint64_t month = 0;
    if (digits_read(&at, &year) && *at++ == '.' && digits_read(&at, &month) && year && year < 100 &&
        month <= 12)
        return (int)(year * 100 + month);
    set_error(error, "scontrol --version names no release of Slurm");
    return 0;
}

char *slurm_command_setting(const char *output, const char *key)
{
    for (const char *at = output; (at = strstr(at, key)); at++) {
        const char *equals = at + strlen(key) + strspn(at + strlen(key), " ");
        if ((at == output || at[-1] == '\n') && *equals == '=')
            return g_strstrip(g_strndup(equals + 1, strcspn(equals + 1, "\n")));
    }
    return g_strdup("");
}

bool slurm_command_is_privileged(const struct slurm_commands *commands)
{
    if (geteuid() == 0)
        return true;
    g_autofree char *user = g_strconcat("name=", g_get_user_name(), NULL);
    g_autofree char *own_id = g_strdup_printf("(%u)", geteuid());
    g_autoptr(GString) config =
        slurm_command_run(commands, NULL, "scontrol", "show", "config", NULL);
    g_autofree char *slurm_user = slurm_command_setting(config ? config->str : "", "SlurmUser");
    if (g_str_has_suffix(slurm_user, own_id))
        return true;
    g_autoptr(GString) level = slurm_command_run(commands, NULL, "sacctmgr", "-nP", "show", "user",
                                                 user, "format=AdminLevel", NULL);
    return level &&
           (g_str_has_prefix(level->str, "Admin") || g_str_has_prefix(level->str, "Operator"));
}
