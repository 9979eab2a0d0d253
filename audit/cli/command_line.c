#include "audit/cli/command_line.h"

#include <stdio.h>
#include <string.h>

struct parser {
    const struct command *command;
    GPtrArray *options; /* const struct option_spec * */
    struct settings *settings;
};

static void set(struct parser *parser, const struct option_spec *option, const char *value)
{
    g_autofree char *label = g_strconcat("--", option->name, NULL);
    struct settings_origin origin = {.layer = LAYER_COMMAND_LINE, .label = label};
    settings_set(parser->settings, option, value, &origin);
}

static gboolean take_option(const char *spelled, const char *value, void *context, GError **error)
{
    struct parser *parser = context;
    const struct option_spec *option = option_find(parser->options, spelled + strlen("--"));
    if (option->kind != OPTION_FLAG && !value[strspn(value, ", ")])
        return set_usage_error(error, "%s is empty", spelled);
    set(parser, option, option->kind == OPTION_FLAG ? "yes" : value);
    return TRUE;
}

static GOptionGroup *create_group(const struct option_table *table, struct parser *parser)
{
    /* GOption takes its callback as a data pointer, which ISO C cannot convert to. */
    union {
        GOptionArgFunc function;
        void *data;
    } callback = {take_option};
    g_autofree char *heading = g_strconcat(table->title, ":", NULL);
    GOptionGroup *group = g_option_group_new(table->title, heading, "", parser, NULL);
    for (const struct option_spec *option = table->options; option->name; option++) {
        /* Values are passed as file names so that their bytes stay as they are in any locale. */
        int flags = option->kind == OPTION_FLAG ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        GOptionEntry entries[] = {{option->name, option->letter, flags, G_OPTION_ARG_CALLBACK,
                                   callback.data, option->help, option->placeholder},
                                  {0}};
        g_option_group_add_entries(group, entries);
    }
    return group;
}

static GOptionContext *create_context(struct parser *parser)
{
    GOptionContext *context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_autoptr(GArray) tables = command_tables(parser->command);
    ARRAY_FOREACH (struct option_table, table, tables)
        g_option_context_add_group(context, create_group(table, parser));
    return context;
}

/* As in sacct, a long option may be cut short where that leaves no doubt. */
static const struct option_spec *find_long(const struct parser *parser, const char *name,
                                           GError **error)
{
    const struct option_spec *found = option_find(parser->options, name);
    if (found)
        return found;
    g_autoptr(GPtrArray) everyones = command_options(NULL);
    if (option_find(everyones, name)) {
        set_usage_error(error, "--%s is not an option of swhy %s", name, parser->command->name);
        return NULL;
    }
    for (guint i = 0; i < parser->options->len; i++) {
        const struct option_spec *option = parser->options->pdata[i];
        if (!g_str_has_prefix(option->name, name))
            continue;
        if (found) {
            set_usage_error(error, "--%s could be --%s or --%s", name, found->name, option->name);
            return NULL;
        }
        found = option;
    }
    const char *meant = found ? NULL : option_suggest(parser->options, name);
    if (meant)
        set_usage_error(error, "unknown option --%s; did you mean --%s?", name, meant);
    else if (!found)
        set_usage_error(error, "unknown option --%s; see swhy %s --help", name,
                        parser->command->name);
    return found;
}

static const struct option_spec *find_letter(const struct parser *parser, const char *word,
                                             GError **error)
{
    g_autofree char *name = g_strndup(word + 1, strcspn(word + 1, "="));
    if (option_find(parser->options, name)) {
        set_usage_error(error, "unknown option -%s; did you mean --%s?", name, name);
        return NULL;
    }
    for (guint i = 0; i < parser->options->len; i++) {
        const struct option_spec *option = parser->options->pdata[i];
        if (option->letter == word[1])
            return option;
    }
    /* The rest of the word is left out: for other tools, -p is followed by a password. */
    set_usage_error(error, "unknown option -%c; see swhy %s --help", word[1],
                    parser->command->name);
    return NULL;
}

static bool take_negated_flag(struct parser *parser, const char *word)
{
    const struct option_spec *option = g_str_has_prefix(word, "--no-")
                                           ? option_find(parser->options, word + strlen("--no-"))
                                           : NULL;
    if (!option || option->kind != OPTION_FLAG)
        return false;
    set(parser, option, "no");
    return true;
}

/* GOption knows neither attached values (-S2027-01-01) nor abbreviations. Returns the option at
 * `*cursor` as "--name" or "--name=value", leaving the cursor on its last word; NULL on failure. */
static char *spell_out(const struct parser *parser, char *const **cursor, GError **error)
{
    const char *word = **cursor, *value = NULL;
    const struct option_spec *option = NULL;
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        g_autofree char *name = g_strndup(word + 2, length - 2);
        option = find_long(parser, name, error);
        value = word[length] ? word + length + 1 : NULL;
    } else {
        option = find_letter(parser, word, error);
        value = word[2] ? word + 2 + (word[2] == '=') : NULL;
    }
    if (!option)
        return NULL;
    if (option->kind == OPTION_FLAG) {
        if (!value)
            return g_strconcat("--", option->name, NULL);
        set_usage_error(error, "--%s takes no value", option->name);
        return NULL;
    }
    const char *next = (*cursor)[1];
    if (!value && (!next || (next[0] == '-' && next[1] && !g_ascii_isdigit(next[1])))) {
        set_usage_error(error, "--%s needs a value: --%s %s", option->name, option->name,
                        option->placeholder);
        return NULL;
    }
    return g_strconcat("--", option->name, "=", value ? value : *++*cursor, NULL);
}

static bool sort_words(struct parser *parser, char *const *words, GPtrArray *options,
                       GPtrArray *arguments, GError **error)
{
    bool options_ended = false;
    for (char *const *word = words; *word; word++) {
        if (options_ended || (*word)[0] != '-' || !(*word)[1]) {
            g_ptr_array_add(arguments, *word);
        } else if (strcmp(*word, "--") == 0) {
            options_ended = true;
        } else if (!take_negated_flag(parser, *word)) {
            char *option = spell_out(parser, &word, error);
            if (!option)
                return false;
            g_ptr_array_add(options, option);
        }
    }
    g_ptr_array_add(options, NULL);
    g_ptr_array_add(arguments, NULL);
    return true;
}

char **command_line_parse(const struct command *command, char *const *words,
                          struct settings *settings, GError **error)
{
    g_autoptr(GPtrArray) known = command_options(command);
    struct parser parser = {command, known, settings};
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(options, g_strdup("swhy"));
    if (!sort_words(&parser, words, options, arguments, error))
        return NULL;

    g_autoptr(GOptionContext) context = create_context(&parser);
    g_auto(GStrv) spelled = g_strdupv((char **)options->pdata);
    if (!g_option_context_parse_strv(context, &spelled, error))
        return NULL;
    return g_strdupv((char **)arguments->pdata);
}

static void print_commands(void)
{
    puts("Usage: swhy COMMAND [OPTION...]\n\n"
         "Explains why Slurm jobs waited while nodes were free.\n\n"
         "Commands:");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    puts("\nswhy COMMAND --help gives a command's options and an example; swhy --version, the "
         "version.");
}

void command_line_print_help(const struct command *command)
{
    if (!command) {
        print_commands();
        return;
    }
    printf("Usage: swhy %s [OPTION...]%s%s\n\n%s.\n\nExample:\n", command->name,
           command->arguments ? " " : "", command->arguments ? command->arguments : "",
           command->summary);
    g_auto(GStrv) examples = g_strsplit(command->example, "\n", -1);
    for (char **line = examples; *line; line++)
        printf("  %s\n", *line);

    struct parser parser = {.command = command};
    g_autoptr(GOptionContext) context = create_context(&parser);
    g_autofree char *help = g_option_context_get_help(context, FALSE, NULL);
    const char *after_usage = strstr(help, "\n\n");
    printf("%sAny long option can also be set in swhy.conf; the command line wins.\n",
           after_usage ? after_usage + 1 : help);
}
