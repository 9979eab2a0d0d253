#include "tests/support/story_test.h"

#include "audit/causes/evidence.h"
#include "tests/support/plain.h"

static struct story *current;
static GString *result;

int story_end(void **state G_GNUC_UNUSED)
{
    if (current) {
        story_destroy(g_steal_pointer(&current));
        g_string_free(result, TRUE);
    }
    return 0;
}

struct story *story_begin(const char *conf, const char *topology)
{
    story_end(NULL);
    result = g_string_new(NULL);
    return current = story_create(conf, topology);
}

static bool has_member_named(const struct history *history, const struct waiter *waiter,
                             const char *job)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t m = waiter->next_member;
         m < waiter->cohort->first_member + waiter->cohort->member_count; m++) {
        history_job_name(history, history_member(history, m)->job, g_string_truncate(name, 0));
        if (g_str_equal(name->str, job))
            return true;
    }
    return false;
}

static const char *describe(struct story *story, const char *job, int time, bool evidence)
{
    const struct history *history = story_tell(story, 0, STORY_LENGTH);
    struct replay_settings settings = {DEFAULT_PLAN_DEPTH};
    struct plain *plain = plain_create(history, history->window, settings);
    struct sweep sweep = {0};
    plain_move_sweep(&sweep, history, STORY_START + time, settings);
    plain_compare(plain, &sweep, g_string_truncate(result, 0));
    for (guint i = 0; i < sweep.replay->waiters->len; i++) {
        const struct waiter *waiter = sweep.replay->waiters->pdata[i];
        if (!has_member_named(history, waiter, job))
            continue;
        if (evidence)
            evidence_write(history, waiter->cohort, sweep_verdict(waiter), result);
        else
            ruling_describe(history, &sweep_verdict(waiter)->ruling, result);
    }
    sweep_clear(&sweep);
    plain_destroy(plain);
    return result->str;
}

const char *story_verdict(struct story *story, const char *job, int time)
{
    return describe(story, job, time, false);
}

const char *story_evidence(struct story *story, const char *job, int time)
{
    return describe(story, job, time, true);
}

const char *story_split(struct story *story, uint32_t job_id)
{
    const struct history *history = story_tell(story, 0, STORY_LENGTH);
    g_autofree int *cpus = g_new0(int, history_node_count(history));
    for (uint32_t r = 0; r < history_run_count(history); r++) {
        const struct run *run = history_run(history, r);
        if (records_job(story->records, run->job)->job_id != job_id)
            continue;
        for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++)
            for (int i = 0; i < history_piece(history, p)->node_count; i++)
                cpus[history_piece(history, p)->first_node + i] = history_piece(history, p)->cpus;
    }
    g_string_truncate(result, 0);
    for (int node = 0; node < history_node_count(history); node++)
        if (cpus[node])
            g_string_append_printf(result, "%s%s=%d", result->len ? " " : "",
                                   history_node_name(history, node), cpus[node]);
    return result->str;
}

int64_t story_faults(struct story *story, enum audit_fault fault)
{
    return story_tell(story, 0, STORY_LENGTH)->audit->by_fault[fault];
}
