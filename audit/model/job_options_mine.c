/* Finds the options in a stored submit line or batch script. */
#include "audit/model/job_options.h"

#include <string.h>

#include "audit/model/job_draft.h"

/* Texts below this size, which is nearly all, need no allocation. */
enum { SMALL_TEXT = 2048 };

/* Words, with NULL between heterogeneous components. */
struct words {
    char **list, **end;
    char *text;
    void *allocation;
    char *small_list[SMALL_TEXT / 2 + 1];
    char small_text[SMALL_TEXT];
};

/* Makes room for the words of `length` bytes. */
static void words_init(struct words *words, size_t length)
{
    words->allocation = NULL;
    words->list = words->small_list;
    words->text = words->small_text;
    if (length >= SMALL_TEXT) {
        size_t most = length / 2 + 1;
        words->list = words->allocation = g_malloc(most * sizeof(char *) + length + 1);
        words->text = (char *)(words->list + most);
    }
    words->end = words->list;
}

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

static void split_line(struct words *words, const char *line, size_t length)
{
    char *at = memcpy(words->text, line, length);
    char *end = at + length;
    char **next = words->end;
    for (*end = '\0'; at < end; at++) {
        char *word = at;
        while (!is_blank(*at))
            at++;
        *at = '\0';
        if (at > word)
            *next++ = *word == ':' && !word[1] ? NULL : word;
    }
    words->end = next;
}

/* Quoting is lost, so the command after --wrap runs into any options that follow it. Only a last
 * run of sbatch's own options can be those. People put --wrap either first or last, so after
 * other options nothing less telling than "--name=value" counts. */
static void skip_wrapped_command(struct submit_scan *scan, bool came_first)
{
    struct submit_scan rest = *scan;
    while (rest.word < rest.end) {
        const char *word = *rest.word;
        if (submit_syntax_knows(word) && (came_first || (word[1] == '-' && strchr(word, '=')))) {
            enum submit_option option = OPTION_OTHER;
            const char *value = NULL;
            while (submit_syntax_next(&rest, &option, &value) && rest.letters)
                continue;
        } else {
            scan->word = ++rest.word;
        }
    }
}

static void read_component(struct job_draft *draft, struct submit_scan *scan, bool quoting_lost)
{
    enum submit_option option = OPTION_OTHER;
    const char *value = NULL;
    for (bool first = true; submit_syntax_next(scan, &option, &value); first = false) {
        if (option == OPTION_WRAP && quoting_lost) {
            skip_wrapped_command(scan, first);
            quoting_lost = false;
        }
        job_draft_set(draft, option, value);
    }
}

static text_id intern(struct texts *texts, const struct job_options *options)
{
    char small[SMALL_TEXT];
    size_t size = job_options_text_size(options);
    g_autofree char *large = size > sizeof small ? g_malloc(size) : NULL;
    char *text = large ? large : small;
    return texts_add_bytes(texts, text, job_options_write(options, text));
}

static text_id mine(struct texts *texts, struct submit_scan scan, int component, bool quoting_lost)
{
    char *const *end = scan.end;
    struct job_draft draft;
    job_draft_start(&draft, &JOB_OPTIONS_EMPTY);
    for (;; component--) {
        for (scan.end = scan.word; scan.end < end && *scan.end;)
            scan.end++;
        read_component(&draft, &scan, quoting_lost);
        if (component <= 0)
            break;
        if (scan.end == end)
            return 0;
        scan.word = scan.end + 1;
        job_draft_next_component(&draft);
    }
    job_draft_finish(&draft);
    return intern(texts, &draft.options);
}

/* Sites that wrap these commands rename the real ones: "sbatch.real". 0 for another program. */
static unsigned command_named(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (strncmp(name, "sbatch", strlen("sbatch")) == 0 || strstr(name, "sbatch"))
        return COMMAND_SBATCH;
    if (strstr(name, "srun"))
        return COMMAND_SRUN;
    return strstr(name, "salloc") ? COMMAND_SALLOC : 0;
}

text_id job_options_mine_line(struct texts *texts, const char *line, size_t length, int component)
{
    if (!length || !memchr(line, '-', length))
        return 0;
    struct words words;
    words_init(&words, length);
    split_line(&words, line, length);
    unsigned command = words.end > words.list && *words.list ? command_named(*words.list) : 0;
    struct submit_scan scan = {command, words.list + 1, words.end, NULL};
    text_id id = command ? mine(texts, scan, component, true) : 0;
    if (words.allocation)
        g_free(words.allocation);
    return id;
}

static const char *line_end(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline : end;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* sbatch reads no further than the first command. */
static const char *header_end(const char *at, const char *end)
{
    while ((at = skip_blanks(at, end)) < end && *at == '#')
        at = line_end(at, end);
    return at;
}

/* Copies one word of a directive, less its quotes and backslashes, and returns its end. */
static const char *copy_word(struct words *words, const char *at, const char *end)
{
    for (char quote = '\0'; at < end && (quote || (!is_blank(*at) && *at != '#')); at++) {
        if (*at == '\\' && at + 1 < end)
            *words->text++ = *++at;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else
            *words->text++ = *at;
    }
    *words->text++ = '\0';
    return at;
}

static void split_directive(struct words *words, const char *at, const char *end)
{
    for (bool first = true; (at = skip_blanks(at, end)) < end && *at != '#'; first = false) {
        char *word = words->text;
        at = copy_word(words, at, end);
        bool divides = first && (g_ascii_strcasecmp(word, "hetjob") == 0 ||
                                 g_ascii_strcasecmp(word, "packjob") == 0);
        *words->end++ = divides ? NULL : word;
    }
}

text_id job_options_mine_script(struct texts *texts, const char *script, size_t length,
                                int component)
{
    static const char *const marks[] = {"#SBATCH", "#SLURM", "#SCRON"};
    if (!length)
        return 0;
    const char *end = header_end(script, script + length);
    struct words words;
    words_init(&words, (size_t)(end - script));
    for (const char *line = script; line < end;) {
        const char *stop = line_end(line, end);
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            size_t mark = strlen(marks[i]);
            if ((size_t)(stop - line) > mark && memcmp(line, marks[i], mark) == 0)
                split_directive(&words, line + mark, stop);
        }
        line = stop + (stop < end);
    }
    struct submit_scan scan = {COMMAND_SBATCH, words.list, words.end, NULL};
    text_id id = mine(texts, scan, component, false);
    g_free(words.allocation);
    return id;
}
