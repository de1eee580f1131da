#include "backends/command/reading.h"

#include "base/value.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Text is searched a window at a time. Windows overlap, for matches of several lines. */
enum { WINDOW = 1 << 18, OVERLAP = 1 << 12, LONGEST_SHOWN = 60, READ_SIZE = 1 << 16 };

struct Reading {
    const regex_t *pattern;
    GString *window;
    char *found; /* by the last match so far */
    bool cut;    /* it is only a part of a number */
};

bool reading_compile(regex_t *pattern, const char *text, GError **error)
{
    for (const char *c = text; (c = strchr(c, '\\')) && c[1]; c += 2)
        if (c[1] == 'd')
            return error_fail(error, "POSIX patterns have no \\d; write [0-9]");
    int code = regcomp(pattern, text, REG_EXTENDED | REG_NEWLINE);
    if (code == 0)
        return true;
    char why[128];
    regerror(code, pattern, why, sizeof why);
    return error_fail(error, "'%s' is not a POSIX extended regular expression: %s", text, why);
}

Reading *reading_new(const regex_t *pattern)
{
    Reading *reading = g_new0(Reading, 1);
    reading->pattern = pattern;
    reading->window = g_string_new(NULL);
    return reading;
}

void reading_free(Reading *reading)
{
    if (!reading)
        return;
    g_string_free(reading->window, true);
    g_free(reading->found);
    g_free(reading);
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Whether TEXT, which follows a digit, goes on with the same number. */
static bool continues_number(const char *text)
{
    if (is_one_of(text[0], "eE"))
        return g_ascii_isdigit(text[1 + is_one_of(text[1], "+-")]);
    return is_one_of(text[0], ".,") && g_ascii_isdigit(text[1]);
}

/* Whether the group took only a part of a number, as [0-9]+ does of "1,234", "3e-7" or "-1".
 * Punctuation that the pattern spells out was foreseen, and is a separator. */
static bool cuts_number(const char *text, regmatch_t whole, regmatch_t group)
{
    const char *start = text + group.rm_so, *end = text + group.rm_eo;
    char last = group.rm_so > 0 ? start[-1] : '\0', second = group.rm_so > 1 ? start[-2] : '\0';
    if ((g_ascii_isdigit(last) && g_ascii_isdigit(*start)) ||
        (g_ascii_isdigit(*end) && g_ascii_isdigit(end[-1])))
        return true;
    if (group.rm_eo == whole.rm_eo && continues_number(end))
        return true;
    return group.rm_so == whole.rm_so && g_ascii_isdigit(*start) &&
           (is_one_of(last, "-+.") || (is_one_of(last, ",eE") && g_ascii_isdigit(second)));
}

/* Search the window from START up to LENGTH; returns whether anything matched. */
static bool search(Reading *reading, size_t start, size_t length)
{
    const char *text = reading->window->str;
    regmatch_t last[2] = {{-1, -1}, {-1, -1}};
    for (regoff_t from = (regoff_t)start; (size_t)from < length;) {
        regmatch_t match[2] = {{from, (regoff_t)length}};
        if (regexec(reading->pattern, text, 2, match, REG_STARTEND) != 0)
            break;
        if (match[0].rm_eo > match[0].rm_so)
            memcpy(last, match, sizeof last);
        from = MAX(match[0].rm_eo, match[0].rm_so + 1);
    }
    if (last[0].rm_so < 0)
        return false;
    regmatch_t group = last[reading->pattern->re_nsub > 0];
    size_t size = group.rm_eo - group.rm_so;
    g_free(reading->found);
    reading->found = g_strstrip(g_strndup(size ? text + group.rm_so : "", size));
    reading->cut = size && cuts_number(text, last[0], group);
    return true;
}

/* Search the window's whole lines, and keep only the last few. A match among those makes the
 * earlier ones moot. */
static void slide(Reading *reading)
{
    GString *window = reading->window;
    const char *newline = memrchr(window->str + window->len - OVERLAP, '\n', OVERLAP);
    size_t end = newline ? (size_t)(newline + 1 - window->str) : window->len;
    const char *tail = window->str + window->len - 2 * OVERLAP;
    const char *line = memchr(tail, '\n', OVERLAP);
    size_t kept = (line ? line + 1 : tail) - window->str;
    if (!search(reading, kept, end))
        search(reading, 0, end);
    g_string_erase(window, 0, (gssize)kept);
}

void reading_feed(Reading *reading, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char c = bytes[i];
        g_string_append_c(reading->window, c == '\r' ? '\n' : c ? c : ' ');
        if (reading->window->len == WINDOW)
            slide(reading);
    }
}

bool reading_feed_file(Reading *reading, const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char bytes[READ_SIZE];
    ssize_t count = -1;
    while (file >= 0 && (count = read(file, bytes, sizeof bytes)) > 0)
        reading_feed(reading, bytes, count);
    if (count < 0)
        error_fail(error, "cannot read its file: %s", g_strerror(errno));
    if (file >= 0)
        close(file);
    return count == 0;
}

bool reading_finish(Reading *reading, double *number, GError **error)
{
    search(reading, 0, reading->window->len);
    if (!reading->found)
        return error_fail(error, "nothing matches its pattern");
    if (!number_parse(reading->found, number))
        return error_fail(error, "'%.*s' is not a finite number", LONGEST_SHOWN, reading->found);
    if (reading->cut)
        return error_fail(error, "its pattern takes '%.*s' out of a longer number", LONGEST_SHOWN,
                          reading->found);
    return true;
}
