#include "audit/cli/inquiry.h"

#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "audit/tally/shown.h"

/* Between waits further apart than this, reading the database again beats reading through. */
enum { WIDEST_GAP = 2 * DAY };

struct question {
    struct job_id id;
    guint place; /* on the command line */
    GArray *uses;
    guint use;
    struct period period;
};

void inquiry_init(struct inquiry *inquiry)
{
    *inquiry = (struct inquiry){
        g_ptr_array_new_with_free_func((GDestroyNotify)post_mortem_destroy),
        g_ptr_array_new_with_free_func(g_free),
        g_ptr_array_new_with_free_func((GDestroyNotify)source_destroy),
        g_ptr_array_new_with_free_func((GDestroyNotify)history_destroy),
    };
}

void inquiry_clear(struct inquiry *inquiry)
{
    g_ptr_array_unref(inquiry->answers);
    g_ptr_array_unref(inquiry->faults);
    g_ptr_array_unref(inquiry->histories);
    g_ptr_array_unref(inquiry->sources);
}

static void clear_question(void *question)
{
    g_clear_pointer(&((struct question *)question)->uses, g_array_unref);
}

static bool read_ids(const char *const *words, GArray *questions, GError **error)
{
    for (; *words; words++) {
        g_auto(GStrv) list = g_strsplit(*words, ",", strchr(*words, '[') ? 1 : 0);
        for (char **text = list; *text; text++) {
            struct question question = {.place = questions->len};
            if (!job_id_parse(*text, &question.id))
                return set_usage_error(error, "'%s' is not a job id such as 12, 12_3 or 12+1",
                                       *text);
            g_array_append_val(questions, question);
        }
    }
    return questions->len || set_usage_error(error, "name a job: swhy job ID...");
}

static struct source *open_source(struct inquiry *inquiry, struct settings *settings,
                                  GError **error)
{
    struct source *source = source_create(settings);
    g_ptr_array_add(inquiry->sources, source);
    return source_open(source, error) ? source : NULL;
}

static void add_fault(struct inquiry *inquiry, const struct question *question, const char *fault,
                      const struct source *source)
{
    g_autofree char *id = job_id_text(&question->id);
    g_autofree char *coverage = source ? replaying_coverage(source) : NULL;
    g_ptr_array_add(inquiry->faults, g_strdup_printf("job %s %s%s%s", id, fault, source ? "; " : "",
                                                     source ? coverage : ""));
}

/* The latest use of the id that was there within the bounds. */
static bool choose_use(struct question *question, struct period bounds, const struct source *source)
{
    for (question->use = question->uses->len; question->use-- > 0;) {
        const struct job_use *use = &ARRAY_DATA(question->uses, struct job_use)[question->use];
        if (use->submitted.start >= bounds.end || (use->ended < bounds.start && !use->open))
            continue;
        int64_t last = MIN(bounds.end, source->history.extent.period.end) - 1;
        question->period = (struct period){MIN(use->waited.start, last), use->waited.end};
        question->period.start = MAX(question->period.start, bounds.start);
        question->period.end = MAX(question->period.end, question->period.start + 1);
        return true;
    }
    return false;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct question *)a)->period.start,
                   ((const struct question *)b)->period.start);
}

/* Leaves the questions that have a job, by when it waited. */
static bool find_jobs(struct inquiry *inquiry, struct source *source, struct period bounds,
                      GArray *questions, GError **error)
{
    g_autoptr(GArray) numbers = ARRAY_NEW(uint32_t);
    ARRAY_FOREACH (const struct question, question, questions)
        g_array_append_vals(numbers, &question->id.number, 1);
    struct records *found =
        source_find_jobs(source, ARRAY_DATA(numbers, uint32_t), numbers->len, error);
    if (!found)
        return false;
    for (guint i = 0; i < questions->len;) {
        struct question *question = &ARRAY_DATA(questions, struct question)[i];
        question->uses = job_id_uses(&question->id, found);
        if (choose_use(question, bounds, source)) {
            i++;
            continue;
        }
        add_fault(inquiry, question,
                  question->uses->len ? "lies outside the window that was given"
                                      : "is not on record: the id is unknown, or was purged",
                  source);
        g_array_remove_index(questions, i);
    }
    records_destroy(found);
    g_array_sort(questions, by_start);
    return true;
}

static struct post_mortem *take_up(struct inquiry *inquiry, const struct question *question,
                                   const struct source *source, const struct history *history)
{
    struct post_mortem *answer =
        post_mortem_create(history, &question->id, question->uses, question->use);
    if (!answer->rows->len)
        add_fault(inquiry, question, "neither waited nor ran in the window", source);
    else if (!filter_shows(&source->filter, history,
                           records_job(history->records, *ARRAY_DATA(answer->rows, uint32_t))))
        add_fault(inquiry, question, "is not among those that -u, -A, -r and -q select", NULL);
    else
        return answer;
    post_mortem_destroy(answer);
    return NULL;
}

/* Answers the questions from `*next` on that share a window, and moves past them. */
static bool answer_some(struct inquiry *inquiry, struct source *source, struct period bounds,
                        const GArray *questions, guint *next, GError **error)
{
    const struct question *all = ARRAY_DATA(questions, struct question);
    guint first = *next;
    struct period period = all[first].period;
    struct replay_settings replay;
    for (; *next < questions->len && (source->history.extent.kind != EXTENT_DATABASE ||
                                      all[*next].period.start <= period.end + WIDEST_GAP);
         ++*next)
        period.end = MAX(period.end, all[*next].period.end);
    struct history *history = replaying_settings(source->settings, &replay, error)
                                  ? replaying_load(source, period, bounds, error)
                                  : NULL;
    if (!history)
        return false;
    g_ptr_array_add(inquiry->histories, history);
    g_autoptr(GPtrArray) answers = g_ptr_array_new();
    for (guint i = first; i < *next; i++)
        if ((inquiry->answers->pdata[all[i].place] = take_up(inquiry, &all[i], source, history)))
            g_ptr_array_add(answers, inquiry->answers->pdata[all[i].place]);
    progress_begin("replay", 0);
    post_mortems_explain(answers, history, replay, settings_threads(source->settings));
    progress_end(answers->len);
    return true;
}

bool inquiry_run(struct inquiry *inquiry, struct settings *settings, const char *const *ids,
                 GError **error)
{
    g_autoptr(GArray) questions = ARRAY_NEW(struct question);
    struct source *source = NULL;
    struct period bounds;
    g_array_set_clear_func(questions, clear_question);
    if (!read_ids(ids, questions, error))
        return false;
    g_ptr_array_set_size(inquiry->answers, (int)questions->len);
    if (!(source = open_source(inquiry, settings, error)) ||
        !replaying_bounds(source, &bounds, error) ||
        !find_jobs(inquiry, source, bounds, questions, error))
        return false;
    for (guint next = 0; next < questions->len;)
        if ((next && !(source = open_source(inquiry, settings, error))) ||
            !answer_some(inquiry, source, bounds, questions, &next, error))
            return false;
    while (g_ptr_array_remove(inquiry->answers, NULL))
        continue;
    return true;
}
