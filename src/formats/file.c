#include "formats/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 20, MOST_BYTES = 1 << 30 };

size_t text_line(const char *text, const char *at)
{
    size_t line = 1;
    for (; (text = memchr(text, '\n', at - text)); text++)
        line++;
    return line;
}

static bool read_chunks(gzFile file, const char *path, GString *text, GError **error)
{
    for (;;) {
        size_t start = text->len;
        g_string_set_size(text, start + CHUNK);
        int length = gzread(file, text->str + start, CHUNK), cause = errno, code;
        gzerror(file, &code);
        if (code != Z_OK)
            return error_fail(error, "cannot read %s: %s", path,
                              code == Z_ERRNO ? g_strerror(cause)
                                              : "its gzip data is damaged or cut short");
        g_string_truncate(text, start + length);
        if (text->len > MOST_BYTES)
            return error_fail(error, "%s holds more than the limit of 1 GiB", path);
        /* A NUL ends the reading early: the caller refuses it. */
        if (length < CHUNK || memchr(text->str + start, '\0', length))
            return true;
    }
}

const char *file_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

char *file_read_text(const char *path, GError **error)
{
    gzFile file = file_name(path) == path ? gzopen(path, "rbe") : gzdopen(dup(STDIN_FILENO), "rb");
    path = file_name(path);
    if (!file) {
        error_fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool read = read_chunks(file, path, text, error);
    gzclose(file);
    if (!read)
        return NULL;
    const char *bad;
    if (!g_utf8_validate_len(text->str, text->len, &bad)) {
        error_fail(error, "%s:%zu: this is not UTF-8 text; save the file as UTF-8", path,
                   text_line(text->str, bad));
        return NULL;
    }
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf"))
        g_string_erase(text, 0, 3);
    return g_string_free(g_steal_pointer(&text), false);
}
