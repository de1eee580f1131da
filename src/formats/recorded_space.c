/* The spaces that recordings make, to import them or to replay them. */
#include "formats/recorded_space.h"

#include "formats/table.h"
#include "space/section.h"

#include <stdlib.h>

char *folder_of(const char *path)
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

static bool append_parameter(GString *yaml, const char *name, const Points *points, size_t p,
                             const char *path, GError **error)
{
    if (!space_check_name(name, error)) {
        g_prefix_error(error, "%s: a column cannot be a parameter: ", path);
        return false;
    }
    g_autoptr(Points) levels = distinct_columns(points, p, 1);
    notice_odd_levels(levels, name, path);
    yaml_append_levels(yaml, name, levels);
    return true;
}

static GString *describe(char *const *names, size_t n_problem, const Points *points,
                         const char *path, GError **error)
{
    g_autoptr(GString) yaml = g_string_new(n_problem ? "problem:\n" : "");
    for (size_t p = 0; p < points->width; p++) {
        if (p == n_problem)
            g_string_append(yaml, "parameters:\n");
        if (!append_parameter(yaml, names[p], points, p, path, error))
            return NULL;
    }
    return g_steal_pointer(&yaml);
}

/* The objectives, of which those among METRICS are plain names, and the LIMITS. */
static void append_goal(GString *yaml, const Criterion *objectives, size_t count,
                        char *const *metrics, char *const *limits)
{
    g_string_append(yaml, "objective:");
    for (int turn = 0; turn < 2; turn++) {
        bool maximize = objectives[0].maximize != turn;
        size_t listed = 0;
        for (size_t i = 0; i < count; i++) {
            if (objectives[i].maximize != maximize)
                continue;
            if (listed++)
                g_string_append(yaml, ", ");
            else
                g_string_append_printf(yaml, "\n  %s: %s", maximize ? "maximize" : "minimize",
                                       count > 1 ? "[" : "");
            const char *text = objectives[i].text;
            g_autofree char *quoted = expr_quote(text);
            yaml_append_text(yaml,
                             g_strv_contains((const char *const *)metrics, text) ? quoted : text);
        }
        g_string_append(yaml, listed && count > 1 ? "]" : "");
    }
    for (size_t i = 0; limits[i]; i++) {
        g_string_append(yaml, i ? "\n    - " : "\n  subject_to:\n    - ");
        yaml_append_text(yaml, limits[i]);
    }
    g_string_append_c(yaml, '\n');
}

/* The units that SPACE or else RECORDING gives the responses. Either may be NULL. */
static void append_units(GString *yaml, const Recording *recording, const Space *space)
{
    if (g_regex_match_simple("^units *:", yaml->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return;
    char *const *names = recording ? recording->metrics : space->metrics;
    size_t count = recording ? recording->n_responses : g_strv_length(space->metrics);
    for (size_t i = 0, listed = 0; i < count; i++) {
        const char *unit = space ? space_unit(space, names[i]) : NULL;
        if (!unit && (!recording || !(unit = recording->units[i])))
            continue;
        g_string_append(yaml, listed++ ? "  " : "units:\n  ");
        yaml_append_text(yaml, names[i]);
        g_string_append(yaml, ": ");
        yaml_append_text(yaml, unit);
        g_string_append_c(yaml, '\n');
    }
}

static void append_goal_of_recording(GString *yaml, const Recording *recording)
{
    Criterion objectives[MOST_OBJECTIVES] = {0};
    for (size_t i = 0; i < recording->n_responses; i++)
        objectives[i] = (Criterion){recording->metrics[i], recording->maximize[i]};
    append_goal(yaml, objectives, recording->n_responses, recording->metrics, recording->limits);
    append_units(yaml, recording, NULL);
}

Space *space_with_goal_of_recording(const Space *space, const Recording *recording, GError **error)
{
    g_autoptr(GString) yaml = g_string_append_c(g_string_new(space->text), '\n');
    append_goal_of_recording(yaml, recording);
    return space_parse(yaml->str, space->file, space->folder, NULL, error);
}

Space *space_with_goal_of(const Space *space, const Space *other, GError **error)
{
    g_autoptr(GString) yaml = g_string_append_c(g_string_new(space->text), '\n');
    append_goal(yaml, other->objectives, other->n_objectives, other->metrics, other->limits);
    append_units(yaml, NULL, other);
    return space_parse(yaml->str, space->file, space->folder, NULL, error);
}

/* Takes LISTED. The lines of TEXT are not those of PATH, so an error names none. */
static Space *parse_made(const char *text, const char *path, Points *listed, GError **error)
{
    g_autofree char *folder = folder_of(path);
    g_autoptr(GError) cause = NULL;
    Space *space = space_parse(text, path, folder, listed, &cause);
    if (!space) {
        const char *rest =
            cause->message + (g_str_has_prefix(cause->message, path) ? strlen(path) : 0);
        error_fail(error, "%s: %s", path, rest + strspn(rest, ":0123456789 "));
    }
    return space;
}

static Points *problems_of(const Points *points, size_t n_problem)
{
    return n_problem ? distinct_columns(points, 0, n_problem) : NULL;
}

Space *recording_space(const Recording *recording, const char *path, GError **error)
{
    const Points *points = recording->points;
    g_autoptr(GString) yaml =
        describe(recording->parameters, recording->n_problem, points, path, error);
    if (!yaml)
        return NULL;
    append_goal_of_recording(yaml, recording);
    return parse_made(yaml->str, path, problems_of(points, recording->n_problem), error);
}

Space *space_widen(const Space *space, const Points *points, const Recording *recording,
                   const char *path, GError **error)
{
    g_autoptr(GString) yaml = describe(space->names, space->n_problem, points, path, error);
    if (!yaml)
        return NULL;
    append_goal(yaml, space->objectives, space->n_objectives, space->metrics, space->limits);
    append_units(yaml, recording, space);
    return parse_made(yaml->str, path, problems_of(points, space->n_problem), error);
}

/* A replay has one answer to give, so it cannot keep unlike runs apart as an import does. */
static bool check_one_origin(const Recording *recording, const char *path, GError **error)
{
    return recording->origins->count == 1 ||
           error_fail(error,
                      "%s has runs of several devices or revisions; replay a file of one, or make "
                      "the column that tells them apart a --problem",
                      path);
}

static const char *recorded_section(void)
{
    Section section = {0};
    for (size_t i = 0; section_at(i, &section) && !section.recorded;)
        i++;
    return section.name;
}

Space *replay_space(const char *text, const char *path, const Columns *columns, GError **error)
{
    g_autoptr(Table) table = table_parse(text, path, NULL, error);
    g_autoptr(Recording) recording = table ? recording_of_table(table, columns, NULL, error) : NULL;
    if (!recording || !check_one_origin(recording, path, error))
        return NULL;
    g_autoptr(GString) yaml =
        describe(recording->parameters, recording->n_problem, recording->points, path, error);
    if (!yaml)
        return NULL;
    append_goal_of_recording(yaml, recording);
    g_autofree char *file = realpath(path, NULL);
    if (!file || !g_file_test(file, G_FILE_TEST_IS_REGULAR) || !g_utf8_validate(file, -1, NULL)) {
        error_fail(error, "%s is read again to replay it, so it must be a file with a UTF-8 name",
                   path);
        return NULL;
    }
    g_string_append_printf(yaml, "%s:\n  file: ", recorded_section());
    yaml_append_text(yaml, file);
    g_string_append_c(yaml, '\n');
    Space *space =
        parse_made(yaml->str, path, sort_distinct(g_steal_pointer(&recording->points)), error);
    if (space)
        recording_explain(recording, space, path, false);
    return space;
}

/* A table that was given as the space is in the space's folder, wherever that has moved. */
static char *recorded_path(const Space *space, const char *file)
{
    g_autofree char *name = g_path_get_basename(file), *own = g_path_get_basename(space->file);
    g_autofree char *beside = g_build_filename(space->folder, name, NULL);
    return g_str_equal(name, own) && g_file_test(beside, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&beside)
               : g_canonicalize_filename(file, space->folder);
}

Recording *recording_of_space(const Space *space, GError **error)
{
    const char *file = NULL;
    if (!node_check_keys(space->settings, (const char *const[]){"file", NULL}, error) ||
        !node_read_text(space->settings, "file", &file, error))
        return NULL;
    if (!file) {
        node_fail(space->settings, error, "'%s' needs a 'file'", space->backend);
        return NULL;
    }
    g_autofree char *path = recorded_path(space, file);
    g_autoptr(Recording) recording = recording_read(path, &(Columns){0}, space, error);
    return recording && check_one_origin(recording, path, error) ? g_steal_pointer(&recording)
                                                                 : NULL;
}

static bool has_levels(const Space *space, const Value *point)
{
    for (size_t p = 0; p < space->n_parameters; p++)
        if (!parameter_contains(&space->parameters[p], point[p]))
            return false;
    return true;
}

Space *list_recorded(const Space *space, GError **error)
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
