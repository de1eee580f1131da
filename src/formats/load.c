/* Every kind of SPACE, translated to a space file's text. */
#include "formats/file.h"
#include "formats/json.h"
#include "formats/t1.h"
#include "formats/table.h"
#include "space/section.h"

#include <stdlib.h>

static char *folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return real ? g_strdup(real) : g_canonicalize_filename(folder, NULL);
}

/* Sort ROWS, which were never searched, and drop repeats. A file's own order, such as fastest
 * first, could give its results away. */
static Points *sort_distinct(Points *rows)
{
    size_t width = rows->width, ascending = 1;
    while (ascending < rows->count &&
           point_compare(points_row(rows, ascending - 1), points_row(rows, ascending), width) < 0)
        ascending++;
    if (ascending >= rows->count)
        return rows;
    points_sort(rows, 0);
    size_t kept = 1;
    for (size_t row = 1; row < rows->count; row++)
        if (point_compare(points_row(rows, kept - 1), points_row(rows, row), width) != 0)
            memmove(points_row(rows, kept++), points_row(rows, row), width * sizeof(Value));
    rows->count = kept;
    return rows;
}

/* The distinct values of WIDTH columns from FIRST on, ascending. */
static Points *distinct_columns(const Points *points, size_t first, size_t width)
{
    g_autoptr(Points) seen = points_new(width);
    Points *distinct = points_new(width);
    for (size_t row = 0; row < points->count; row++) {
        const Value *values = points_row(points, row) + first;
        bool as_above = row && point_compare(values - points->width, values, width) == 0;
        if (!as_above && points_add(seen, values))
            points_append(distinct, values);
    }
    return sort_distinct(distinct);
}

/* Slips of the hand that make a level of their own. */
static void notice_odd_levels(const Points *levels, const char *name, const char *path)
{
    Value last = levels->values[levels->count - 1];
    if (!value_is_text(levels->values[0]) && value_is_text(last))
        notice("%s: the column '%s' has '%.100s' among its numbers, so its levels are categories",
               path, name, VALUE_STR(last));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < levels->count; i++)
        if (value_is_text(levels->values[i]) &&
            !g_hash_table_add(seen, g_utf8_casefold(VALUE_STR(levels->values[i]), -1))) {
            notice("%s: the column '%s' has '%.100s' in other letter case too, as another level",
                   path, name, VALUE_STR(levels->values[i]));
            return;
        }
}

static bool append_parameter(GString *yaml, const Recording *recording, size_t p, const char *path,
                             GError **error)
{
    const char *name = recording->parameters[p];
    if (!space_check_name(name, error)) {
        g_prefix_error(error, "%s: a column cannot be a parameter: ", path);
        return false;
    }
    g_autoptr(Points) levels = distinct_columns(recording->points, p, 1);
    notice_odd_levels(levels, name, path);
    yaml_append_levels(yaml, name, levels);
    return true;
}

static GString *describe(const Recording *recording, const char *path, GError **error)
{
    g_autoptr(GString) yaml = g_string_new(recording->n_problem ? "problem:\n" : "");
    for (size_t p = 0; recording->parameters[p]; p++) {
        if (p == recording->n_problem)
            g_string_append(yaml, "parameters:\n");
        if (!append_parameter(yaml, recording, p, path, error))
            return NULL;
    }
    g_autofree char *objective = expr_quote(recording->metrics[0]);
    g_string_append_printf(yaml,
                           "objective:\n  %s: ", recording->maximize ? "maximize" : "minimize");
    yaml_append_text(yaml, objective);
    g_string_append_c(yaml, '\n');
    return g_steal_pointer(&yaml);
}

/* Takes LISTED. */
static Space *parse_beside(const char *text, const char *path, Points *listed, GError **error)
{
    g_autofree char *folder = folder_of(path);
    return space_parse(text, path, folder, listed, error);
}

Space *recording_space(const Recording *recording, const char *path, GError **error)
{
    g_autoptr(GString) yaml = describe(recording, path, error);
    if (!yaml)
        return NULL;
    size_t width = recording->n_problem;
    return parse_beside(yaml->str, path,
                        width ? distinct_columns(recording->points, 0, width) : NULL, error);
}

static Space *replay_space(const char *text, const char *path, const Columns *columns,
                           GError **error)
{
    g_autoptr(Table) table = table_parse(text, path, NULL, error);
    g_autoptr(Recording) recording = table ? recording_of_table(table, columns, NULL, error) : NULL;
    g_autoptr(GString) yaml = recording ? describe(recording, path, error) : NULL;
    if (!yaml)
        return NULL;
    g_autofree char *file = realpath(path, NULL);
    if (!file || !g_file_test(file, G_FILE_TEST_IS_REGULAR) || !g_utf8_validate(file, -1, NULL)) {
        error_fail(error, "%s is read again to replay it, so it must be a file with a UTF-8 name",
                   path);
        return NULL;
    }
    g_string_append(yaml, "replay:\n  file: ");
    yaml_append_text(yaml, file);
    g_string_append_c(yaml, '\n');
    return parse_beside(yaml->str, path, sort_distinct(g_steal_pointer(&recording->points)), error);
}

Recording *recording_of_space(const Space *space, GError **error)
{
    const char *file = NULL;
    if (!node_check_keys(space->settings, (const char *const[]){"file", NULL}, error) ||
        !node_read_text(space->settings, "file", &file, error))
        return NULL;
    if (!file) {
        node_fail(space->settings, error, "'replay' needs a 'file'");
        return NULL;
    }
    g_autofree char *path = g_canonicalize_filename(file, space->folder);
    return recording_read(path, &(Columns){.response = space->metrics[0]}, space, error);
}

static bool has_levels(const Space *space, const Value *point)
{
    for (size_t p = 0; p < space->n_parameters; p++)
        if (!parameter_contains(&space->parameters[p], point[p]))
            return false;
    return true;
}

/* SPACE again, with those of its points listed that its "replay" section's file has. */
static Space *list_recorded(const Space *space, GError **error)
{
    g_autoptr(Recording) recording = recording_of_space(space, error);
    if (!recording)
        return NULL;
    Points *points = points_new(space->n_parameters);
    for (size_t row = 0; row < recording->points->count; row++)
        if (has_levels(space, points_row(recording->points, row)))
            points_append(points, points_row(recording->points, row));
    return space_parse(space->text, space->file, space->folder, sort_distinct(points), error);
}

static bool is_t1(const char *text)
{
    return json_has_member(text, "ConfigurationSpace");
}

static Space *t1_space(const char *text, const char *path, GError **error)
{
    g_autofree char *folder = folder_of(path);
    g_autofree char *yaml = t1_translate(text, path, folder, error);
    g_autofree char *label = g_strconcat(path, " (as YAML)", NULL); /* its lines are not PATH's */
    return yaml ? space_parse(yaml, label, folder, NULL, error) : NULL;
}

static Space *written_space(const char *text, const char *path, const Columns *columns,
                            GError **error)
{
    if (columns->response || columns->parameters || columns->problem || columns->maximize) {
        error_usage(error,
                    "--response, --parameters, --problem and --maximize choose a table's columns, "
                    "and %s is no table",
                    path);
        return NULL;
    }
    if (strlen(text) > MOST_SPACE_BYTES) {
        error_fail(error, "%s is larger than a space file's limit of 16 MiB", path);
        return NULL;
    }
    g_autoptr(Space) space =
        is_t1(text) ? t1_space(text, path, error) : parse_beside(text, path, NULL, error);
    if (space)
        space_warn(space);
    if (space && space->recorded)
        return list_recorded(space, error);
    return g_steal_pointer(&space);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_table(const char *text, const char *path)
{
    if (matches("\\.ya?ml(\\.gz)?$", path))
        return false;
    if (text_is_json(text))
        return !is_t1(text) && !json_has_member(text, "parameters");
    return matches("\\.[ct]sv(\\.gz)?$", path) || !matches("(?m)^ *(parameters|problem) *:", text);
}

Space *space_load(const char *name, const Columns *columns, GError **error)
{
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
    g_autofree char *text = exists ? NULL : section_builtin(name);
    if (text)
        return written_space(text, name, columns, error);
    if (!exists && !strpbrk(name, "./")) {
        g_autofree const char **names = section_builtin_names();
        g_autofree char *hint = suggestion(name, names);
        error_fail(error, "there is no file or built-in space '%s'%s", name, hint);
        return NULL;
    }
    text = file_read_text(name, error);
    if (!text)
        return NULL;
    return is_table(text, name) ? replay_space(text, name, columns, error)
                                : written_space(text, name, columns, error);
}
