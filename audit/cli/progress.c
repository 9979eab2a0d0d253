#include "audit/cli/progress.h"

#include "audit/cli/secret.h"
#include "reports/terminal.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAR_WIDTH = 30, REDRAW_MICROSECONDS = 200000 };

static struct {
    GMutex lock;
    GCond stopped;
    GThread *painter; /* its own thread, so that the clock runs on while the database thinks */
    bool running, verbose, drawn;
    const char *phase;
    uint64_t done, total;
    int64_t run_began, phase_began;
} progress;

static double seconds_since(int64_t began)
{
    return (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
}

static void erase(void)
{
    if (progress.drawn)
        fputs("\r\033[K", stderr);
    progress.drawn = false;
}

static void draw(void)
{
    g_autoptr(GString) line = g_string_new(progress.phase);
    if (progress.total) {
        double share = MIN(1, (double)progress.done / (double)progress.total);
        g_string_append(line, " [");
        for (int i = 0; i < BAR_WIDTH; i++)
            g_string_append_c(line, i < (int)(share * BAR_WIDTH) ? '#' : '.');
        g_string_append_printf(line, "] %3d%%", (int)(share * 100));
    } else if (progress.done) {
        g_string_append_printf(line, ": %" PRIu64, progress.done);
    }
    fprintf(stderr, "\r%s (%.0f s)\033[K", line->str, seconds_since(progress.run_began));
    progress.drawn = true;
}

static void *paint(void *unused G_GNUC_UNUSED)
{
    g_mutex_lock(&progress.lock);
    while (progress.running) {
        if (progress.phase && seconds_since(progress.run_began) >= 1)
            draw();
        g_cond_wait_until(&progress.stopped, &progress.lock,
                          g_get_monotonic_time() + REDRAW_MICROSECONDS);
    }
    erase();
    g_mutex_unlock(&progress.lock);
    return NULL;
}

void progress_start(bool verbose)
{
    progress.verbose = verbose;
    progress.running = true;
    progress.run_began = g_get_monotonic_time();
    if (terminal_is_interactive(stderr))
        progress.painter = g_thread_try_new("progress", paint, NULL, NULL);
}

void progress_stop(void)
{
    g_mutex_lock(&progress.lock);
    progress.running = false;
    progress.phase = NULL;
    g_cond_signal(&progress.stopped);
    g_mutex_unlock(&progress.lock);
    g_clear_pointer(&progress.painter, g_thread_join);
}

void progress_begin(const char *name, uint64_t total)
{
    g_mutex_lock(&progress.lock);
    progress.phase = name;
    progress.done = 0;
    progress.total = total;
    progress.phase_began = g_get_monotonic_time();
    g_mutex_unlock(&progress.lock);
}

void progress_advance(uint64_t amount)
{
    g_mutex_lock(&progress.lock);
    progress.done += amount;
    g_mutex_unlock(&progress.lock);
}

void progress_reach(uint64_t done)
{
    g_mutex_lock(&progress.lock);
    progress.done = done;
    g_mutex_unlock(&progress.lock);
}

void progress_end(uint64_t rows)
{
    g_mutex_lock(&progress.lock);
    erase();
    if (progress.verbose && progress.phase)
        fprintf(stderr, "swhy: %-18s %8.3f s %10" PRIu64 " rows\n", progress.phase,
                seconds_since(progress.phase_began), rows);
    progress.phase = NULL;
    g_mutex_unlock(&progress.lock);
}

void progress_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *hidden = secret_hide(text);
    g_autofree char *safe = terminal_safe(hidden);
    g_mutex_lock(&progress.lock);
    erase();
    fprintf(stderr, "swhy: %s\n", safe);
    g_mutex_unlock(&progress.lock);
}
