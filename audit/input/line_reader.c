#include "audit/input/line_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 17 };

struct line_reader {
    char *name;
    gzFile file;     /* NULL for text in memory */
    GString *buffer; /* unread from `at` on */
    size_t at;
    long number;
    const char *failure;
};

/* Reads another block. False if there is no more. */
static bool fill(struct line_reader *reader)
{
    if (!reader->file || reader->failure)
        return false;
    g_string_erase(reader->buffer, 0, (gssize)reader->at);
    reader->at = 0;
    size_t kept = reader->buffer->len;
    if (kept > LINE_READER_MAX_BYTES) {
        reader->failure = "a line is longer than 64 MiB";
        return false;
    }
    g_string_set_size(reader->buffer, kept + BLOCK_BYTES);
    int got = gzread(reader->file, reader->buffer->str + kept, BLOCK_BYTES);
    int status = Z_OK;
    gzerror(reader->file, &status);
    if (status != Z_OK)
        reader->failure = status == Z_ERRNO ? g_strerror(errno) : "the gzip data is cut or damaged";
    g_string_truncate(reader->buffer, kept + (size_t)MAX(got, 0));
    return got > 0;
}

static struct line_reader *create(const char *name, gzFile file, GString *text)
{
    struct line_reader *reader = g_new0(struct line_reader, 1);
    reader->name = g_strdup(name);
    reader->file = file;
    reader->buffer = text;
    fill(reader);
    if (g_str_has_prefix(reader->buffer->str, "\xef\xbb\xbf"))
        reader->at = 3;
    return reader;
}

struct line_reader *line_reader_open(const char *path, GError **error)
{
    bool piped = g_str_equal(path, "-");
    gzFile file = piped ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!file) {
        set_error(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct line_reader *reader = create(piped ? "standard input" : path, file, g_string_new(""));
    if (g_str_has_prefix(reader->buffer->str, "\x28\xb5\x2f\xfd"))
        reader->failure = "it is compressed with zstd; unpack it first";
    if (line_reader_check(reader, error))
        return reader;
    line_reader_close(reader);
    return NULL;
}

struct line_reader *line_reader_from_text(const char *name, GString *text)
{
    return create(name, NULL, text);
}

void line_reader_close(struct line_reader *reader)
{
    if (!reader)
        return;
    if (reader->file)
        gzclose(reader->file);
    g_string_free(reader->buffer, TRUE);
    g_free(reader->name);
    g_free(reader);
}

static void close_item(void *reader)
{
    line_reader_close(reader);
}

GPtrArray *line_reader_array(void)
{
    return g_ptr_array_new_with_free_func(close_item);
}

char *line_reader_next(struct line_reader *reader, size_t *length)
{
    GString *buffer = reader->buffer;
    size_t searched = 0;
    char *end = NULL;
    do {
        size_t unread = buffer->len - reader->at;
        end = memchr(buffer->str + reader->at + searched, '\n', unread - searched);
        searched = unread;
    } while (!end && fill(reader));
    if (reader->failure || (!end && !searched))
        return NULL;

    char *line = buffer->str + reader->at;
    *length = end ? (size_t)(end - line) : searched;
    reader->at += *length + (end != NULL);
    if (*length && line[*length - 1] == '\r')
        --*length;
    line[*length] = '\0';
    reader->number++;
    return line;
}

int line_reader_byte(struct line_reader *reader)
{
    if (reader->at == reader->buffer->len && !fill(reader))
        return EOF;
    unsigned char byte = (unsigned char)reader->buffer->str[reader->at++];
    reader->number += byte == '\n';
    return byte;
}

bool line_reader_sees_json(struct line_reader *reader)
{
    const char *text = reader->buffer->str + reader->at;
    return text[strspn(text, " \t\r\n")] == '{';
}

bool line_reader_check(const struct line_reader *reader, GError **error)
{
    return !reader->failure ||
           set_error(error, "cannot read %s: %s", reader->name, reader->failure);
}

const char *line_reader_name(const struct line_reader *reader)
{
    return reader->name;
}

long line_reader_number(const struct line_reader *reader)
{
    return reader->number;
}
