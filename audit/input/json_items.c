#include "audit/input/json_items.h"

#include <stdio.h>
#include <string.h>

/* Only finds where items begin and end: Jansson parses them. */
struct scanner {
    struct line_reader *reader;
    json_item_visitor *visit;
    void *context;
    GString *key, *item;
    long item_line;
    int depth, item_depth; /* item_depth is 0 outside an item */
    bool in_string, escaped;
};

static bool visit_item(struct scanner *scanner, GError **error)
{
    /* A job's name may be any bytes, which Slurm copies as they are. */
    g_autofree char *text = g_utf8_make_valid(scanner->item->str, (gssize)scanner->item->len);
    json_error_t problem;
    /* Slurm writes 64-bit markers that no signed integer holds. */
    json_t *item = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (!item)
        return set_error(error, "%s:%ld: malformed JSON: %s", line_reader_name(scanner->reader),
                         scanner->item_line + problem.line - 1, problem.text);
    bool ok = scanner->visit(scanner->key->str, item, scanner->item_line, scanner->context, error);
    json_decref(item);
    scanner->item_depth = 0;
    return ok;
}

static void scan_string(struct scanner *scanner, char byte)
{
    scanner->in_string = scanner->escaped || byte != '"';
    scanner->escaped = !scanner->escaped && byte == '\\';
    if (scanner->in_string && scanner->depth == 1)
        g_string_append_c(scanner->key, byte);
}

static bool scan_bracket(struct scanner *scanner, char byte, GError **error)
{
    long line = line_reader_number(scanner->reader) + 1;
    if (byte == '}' || byte == ']') {
        bool ends_item = scanner->item_depth && scanner->depth == scanner->item_depth;
        scanner->depth--;
        return !ends_item || visit_item(scanner, error);
    }
    if (++scanner->depth == 1 || scanner->item_depth)
        return true;
    if (byte == '[')
        return scanner->visit(scanner->key->str, NULL, line, scanner->context, error);
    scanner->item_depth = scanner->depth;
    scanner->item_line = line;
    g_string_assign(scanner->item, "{");
    return true;
}

static bool scan(struct scanner *scanner, GError **error)
{
    const char *name = line_reader_name(scanner->reader);
    for (int byte; (byte = line_reader_byte(scanner->reader)) != EOF;) {
        if (scanner->item_depth)
            g_string_append_c(scanner->item, (char)byte);
        if (scanner->item->len + scanner->key->len > LINE_READER_MAX_BYTES)
            return set_error(error, "%s:%ld: a JSON item is longer than 64 MiB", name,
                             scanner->item_line);
        if (scanner->in_string) {
            scan_string(scanner, (char)byte);
        } else if (!scanner->depth && byte != '{' && !g_ascii_isspace(byte)) {
            return set_error(error, "%s:%ld: text follows the end of the JSON", name,
                             line_reader_number(scanner->reader) + 1);
        } else if (byte == '"') {
            scanner->in_string = true;
            if (scanner->depth == 1)
                g_string_truncate(scanner->key, 0);
        } else if (byte == '{' || byte == '}' || byte == '[' || byte == ']') {
            if (!scan_bracket(scanner, (char)byte, error))
                return false;
        }
    }
    return line_reader_check(scanner->reader, error) &&
           (!scanner->depth || set_error(error, "%s: the JSON is cut off", name));
}

bool json_items_read(struct line_reader *reader, json_item_visitor *visit, void *context,
                     GError **error)
{
    g_autoptr(GString) key = g_string_new("");
    g_autoptr(GString) item = g_string_new("");
    struct scanner scanner = {
        .reader = reader, .visit = visit, .context = context, .key = key, .item = item};
    return scan(&scanner, error);
}

const json_t *json_item_find(const json_t *item, const char *path)
{
    while (item && *path) {
        char key[64];
        size_t length = strcspn(path, "/");
        g_strlcpy(key, path, MIN(length + 1, sizeof key));
        item = json_object_get(item, key);
        path += length + (path[length] == '/');
    }
    return item;
}

static void format_object(const json_t *value, GString *out)
{
    const char *name = json_string_value(json_object_get(value, "name"));
    if (json_object_get(value, "count")) {
        json_item_format(json_object_get(value, "type"), out);
        if (name && *name)
            g_string_append_printf(out, "/%s", name);
        g_string_append_c(out, '=');
        json_item_format(json_object_get(value, "count"), out);
    } else if (json_is_true(json_object_get(value, "infinite"))) {
        g_string_append(out, "UNLIMITED");
    } else if (json_is_true(json_object_get(value, "set"))) {
        json_item_format(json_object_get(value, "number"), out);
    }
}

void json_item_format(const json_t *value, GString *out)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_is_string(value))
        g_string_append(out, json_string_value(value));
    else if (json_is_number(value))
        g_string_append(out,
                        g_ascii_formatd(number, sizeof number, "%.16g", json_number_value(value)));
    else if (json_is_object(value))
        format_object(value, out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (i)
            g_string_append_c(out, ',');
        json_item_format(json_array_get(value, i), out);
    }
}
