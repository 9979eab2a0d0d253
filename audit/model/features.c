#include "audit/model/features.h"

#include <string.h>

#include "audit/model/slurm_text.h"

enum { MAX_DEPTH = 32 };

static const char *const punctuation = "&,|!()[]* \t";

/* Evaluating is also how an expression is checked and how its end is found. */
struct evaluation {
    const char *at;
    const char *const *features;
    int depth;
    bool malformed;
};

static bool is_operator(char c)
{
    return c == '&' || c == ',' || c == '|';
}

static bool has_feature(const char *const *features, const char *name, size_t length)
{
    for (; features && *features; features++)
        if (strncmp(*features, name, length) == 0 && !(*features)[length])
            return true;
    return false;
}

static bool evaluate(struct evaluation *evaluation);

static bool evaluate_operand(struct evaluation *evaluation)
{
    bool negated = false;
    for (; *evaluation->at == '!'; evaluation->at++)
        negated = !negated;
    const char *start = evaluation->at;
    if (*start != '(' || evaluation->depth == MAX_DEPTH) {
        size_t length = strcspn(start, punctuation);
        evaluation->at += length;
        evaluation->malformed |= !length;
        return has_feature(evaluation->features, start, length) != negated;
    }
    evaluation->at++;
    evaluation->depth++;
    bool value = evaluate(evaluation);
    evaluation->depth--;
    if (*evaluation->at == ')')
        evaluation->at++;
    else
        evaluation->malformed = true;
    return value != negated;
}

/* Slurm gives & no precedence over |: it reads from left to right. */
static bool evaluate(struct evaluation *evaluation)
{
    bool value = evaluate_operand(evaluation);
    while (!evaluation->malformed && is_operator(*evaluation->at)) {
        bool either = *evaluation->at++ == '|';
        bool next = evaluate_operand(evaluation);
        value = either ? value || next : value && next;
    }
    return value;
}

bool features_satisfy(const char *const *features, const char *expression)
{
    struct evaluation evaluation = {.at = expression, .features = features};
    return !*expression || (evaluate(&evaluation) && !evaluation.malformed && !*evaluation.at);
}

/* Takes a constraint apart into what every node, and what only some nodes, must satisfy. */
struct division {
    struct evaluation scan;
    GArray *quotas;
    GPtrArray *alike;
};

/* Reads an operand. One with a count becomes a quota, and NULL is returned. */
static char *read_term(struct division *division)
{
    struct evaluation *scan = &division->scan;
    const char *start = scan->at;
    evaluate_operand(scan);
    char *operand = g_strndup(start, (size_t)(scan->at - start));
    if (*scan->at != '*')
        return operand;
    uint64_t nodes = 0;
    scan->at++;
    scan->malformed |= !digits_read(&scan->at, &nodes) || !nodes || nodes > INT32_MAX;
    struct feature_quota quota = {operand, (int)MIN(nodes, INT32_MAX)};
    g_array_append_val(division->quotas, quota);
    return NULL;
}

static void join(GString *expression, char lead, const char *operand)
{
    if (expression->len)
        g_string_append_c(expression, lead == '|' ? '|' : '&');
    g_string_append(expression, operand);
}

/* Reads "[a|b]" or "[a*2&b*1]", and returns what it asks of every node, or NULL. */
static char *read_brackets(struct division *division)
{
    struct evaluation *scan = &division->scan;
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) choice = g_string_new("");
    do {
        char lead = *scan->at++;
        g_autofree char *operand = read_term(division);
        if (operand)
            join(choice, lead, operand);
        if (choice->len && *scan->at != '&' && *scan->at != ',') {
            g_ptr_array_add(choices, g_strdup(choice->str));
            g_string_truncate(choice, 0);
        }
    } while (!scan->malformed && is_operator(*scan->at));
    /* Slurm allows one set of alternatives. */
    if (*scan->at != ']' || (choices->len > 1 && division->alike)) {
        scan->malformed = true;
        return NULL;
    }
    scan->at++;
    if (!choices->len)
        return NULL;
    for (guint i = 0; i < choices->len; i++) {
        const char *text = choices->pdata[i];
        g_autofree char *grouped = strpbrk(text, "&") ? g_strdup_printf("(%s)", text) : NULL;
        join(choice, '|', grouped ? grouped : text);
    }
    if (choices->len > 1)
        division->alike = g_steal_pointer(&choices);
    return g_strdup_printf("(%s)", choice->str);
}

bool feature_request_parse(struct feature_request *request, const char *constraint)
{
    struct division division = {{.at = constraint}, ARRAY_NEW(struct feature_quota), NULL};
    struct evaluation *scan = &division.scan;
    GString *every_node = g_string_new("");
    for (char lead = '&'; *constraint; lead = *scan->at++) {
        g_autofree char *operand =
            *scan->at == '[' ? read_brackets(&division) : read_term(&division);
        if (operand)
            join(every_node, lead, operand);
        if (scan->malformed || !is_operator(*scan->at))
            break;
    }
    *request = (struct feature_request){.every_node = g_string_free(every_node, FALSE),
                                        .quota_count = (int)division.quotas->len};
    request->quotas = (void *)g_array_free(division.quotas, FALSE);
    if (division.alike) {
        g_ptr_array_add(division.alike, NULL);
        request->all_alike = (char **)g_ptr_array_free(division.alike, FALSE);
    }
    if (!scan->malformed && !*scan->at)
        return true;
    feature_request_clear(request);
    request->every_node = g_strdup("");
    return false;
}

void feature_request_clear(struct feature_request *request)
{
    for (int i = 0; i < request->quota_count; i++)
        g_free(request->quotas[i].expression);
    g_free(request->quotas);
    g_free(request->every_node);
    g_strfreev(request->all_alike);
    *request = (struct feature_request){0};
}
