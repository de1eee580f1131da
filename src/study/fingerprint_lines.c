#include "study/fingerprint_lines.h"

#include <glib.h>
#include <stdlib.h>

enum { DIGITS_KEPT = 12, SUBJECTS_LISTED = 5 };

/* A fingerprint may have a line for each of thousands of files. */
typedef struct {
    char **lines;
    GHashTable *texts, *subjects;
} Lines;

static char *subject_of(const char *line)
{
    return g_strndup(line, strcspn(line, ":"));
}

static Lines lines_new(const char *fingerprint)
{
    Lines split = {g_strsplit(fingerprint, "\n", -1), g_hash_table_new(g_str_hash, g_str_equal),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (char **line = split.lines; *line; line++) {
        g_hash_table_add(split.texts, *line);
        g_hash_table_add(split.subjects, subject_of(*line));
    }
    return split;
}

static void lines_clear(Lines *split)
{
    g_hash_table_unref(split->texts);
    g_hash_table_unref(split->subjects);
    g_strfreev(split->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

static bool is_lone(const char *line, const Lines *others)
{
    g_autofree char *subject = subject_of(line);
    return !g_hash_table_contains(others->subjects, subject);
}

/* A metric that OTHERS do not mention was added or removed, which changes no result; such a file
 * was not known to be read. */
static bool is_optional(const char *line, const Lines *others)
{
    return (g_str_has_prefix(line, "metric ") || g_str_has_prefix(line, "file ")) &&
           is_lone(line, others);
}

static bool is_like_device(const char *line, const Lines *others)
{
    for (char **other = others->lines; g_str_has_prefix(line, "device: ") && *other; other++)
        if (g_str_has_prefix(*other, "device: "))
            return devices_alike(line + strlen("device: "), *other + strlen("device: "));
    return false;
}

/* Add to WHAT the subjects of the lines of SPLIT that OTHERS lack. */
static void add_differences(GPtrArray *what, const Lines *split, const Lines *others, bool partial,
                            bool skip_lone)
{
    for (char **line = split->lines; *line && what->len <= SUBJECTS_LISTED; line++) {
        if (!**line || g_hash_table_contains(others->texts, *line) || is_optional(*line, others) ||
            (skip_lone && is_lone(*line, others)) || (partial && is_like_device(*line, others)))
            continue;
        g_autofree char *subject =
            what->len < SUBJECTS_LISTED ? subject_of(*line) : g_strdup("...");
        if (!g_ptr_array_find_with_equal_func(what, subject, g_str_equal, NULL))
            g_ptr_array_add(what, g_steal_pointer(&subject));
    }
}

char *fingerprint_change(const char *before, const char *after, bool partial)
{
    g_auto(Lines) old = lines_new(before), new = lines_new(after);
    g_autoptr(GPtrArray) what = g_ptr_array_new_with_free_func(g_free);
    add_differences(what, &new, &old, partial, partial);
    add_differences(what, &old, &new, partial, false);
    g_ptr_array_add(what, NULL);
    return g_strjoinv(", ", (char **)what->pdata);
}

char *fingerprint_merge(const char *before, const char *after)
{
    g_auto(Lines) old = lines_new(before), new = lines_new(after);
    GString *merged = g_string_new(after);
    for (char **line = old.lines; *line; line++)
        if (is_optional(*line, &new))
            g_string_append_printf(merged, "%s%s\n",
                                   g_str_has_suffix(merged->str, "\n") ? "" : "\n", *line);
    return g_string_free(merged, false);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *fingerprint_digest(const char *fingerprint)
{
    const char *imported = strstr(fingerprint, "\n" IMPORTED_LINE);
    if (imported || g_str_has_prefix(fingerprint, IMPORTED_LINE)) {
        const char *digest = (imported ? imported + 1 : fingerprint) + strlen(IMPORTED_LINE);
        return g_strndup(digest, strcspn(digest, "\n"));
    }
    g_auto(GStrv) lines = g_strsplit(fingerprint, "\n", -1);
    if (!*lines)
        return NULL;
    qsort(lines, g_strv_length(lines), sizeof *lines, by_text);
    g_autofree char *sorted = g_strjoinv("\n", lines);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, g_strstrip(sorted), -1);
    return g_strdup_printf("x%.*s", DIGITS_KEPT, sum); /* no number to a spreadsheet */
}

char *fingerprint_device(const char *fingerprint)
{
    if (!g_str_has_prefix(fingerprint, "device: "))
        return NULL;
    const char *device = fingerprint + strlen("device: ");
    return g_strndup(device, strcspn(device, "\n"));
}

/* Other tools name only the GPU of "GPU with CPU". */
static bool covers(const char *device, const char *other)
{
    size_t length = strlen(device);
    return g_str_equal(device, "any device") ||
           (g_ascii_strncasecmp(device, other, length) == 0 &&
            (!other[length] || g_str_has_prefix(other + length, " with ")));
}

bool devices_alike(const char *a, const char *b)
{
    return !a || !b || covers(a, b) || covers(b, a);
}
