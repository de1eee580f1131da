#include "optimise/focus.h"

#include "formats/file.h"
#include "formats/table.h"
#include "space/section.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { MOST_PROBLEMS = 100000 };

/* Of a workload's work. A run spent on the rest could gain too little. */
#define COVERED_SHARE 0.995

/* What a workload's column of weights may be called, the most telling first. */
static const char *const weight_names[] = {"weight", "flops", "count", "calls", NULL};

static bool has_level(const Space *space, size_t parameter, const Value *value)
{
    return parameter_contains(&space->parameters[parameter], *value);
}

static Points *read_sizes(const Space *space, const char *text, GError **error)
{
    g_autoptr(Points) sizes = points_new(1);
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word; word++) {
        Value size = value_parse(g_strstrip(*word));
        bool known = false;
        for (size_t p = 0; p < space->n_problem; p++)
            known |= has_level(space, p, &size);
        if (!known) {
            error_usage(error, "--focus: no problem parameter has the level '%s'%s", *word,
                        words[1] ? "" : ", and there is no such file");
            return NULL;
        }
        points_add(sizes, &size);
    }
    if (!sizes->count) {
        error_usage(error, "--focus takes problem sizes, such as 5,13,23");
        return NULL;
    }
    return g_steal_pointer(&sizes);
}

/* Each row of HEADS followed by each focused level of the next parameter; NULL if too many. */
static Points *extend(const Space *space, const Points *heads, const Points *sizes)
{
    size_t parameter = heads->width;
    g_autoptr(Points) named = points_new(1);
    for (size_t i = 0; i < sizes->count; i++)
        if (has_level(space, parameter, points_row(sizes, i)))
            points_append(named, points_row(sizes, i));
    const Points *levels = named->count ? named : space->parameters[parameter].levels;
    if (heads->count * levels->count > MOST_PROBLEMS)
        return NULL;

    Points *longer = points_new(parameter + 1);
    g_autofree Value *row = g_new(Value, parameter + 1);
    for (size_t h = 0; h < heads->count; h++) {
        memcpy(row, points_row(heads, h), parameter * sizeof *row);
        for (size_t i = 0; i < levels->count; i++) {
            row[parameter] = levels->values[i];
            points_append(longer, row);
        }
    }
    return longer;
}

static Points *combine_sizes(const Space *space, const Points *sizes, GError **error)
{
    g_autoptr(Points) problems = points_new(0);
    points_append(problems, sizes->values);
    while (problems->width < space->n_problem) {
        g_autoptr(Points) heads = problems;
        problems = extend(space, heads, sizes);
        if (!problems) {
            error_usage(error, "--focus names more than %d problems", MOST_PROBLEMS);
            return NULL;
        }
    }
    return g_steal_pointer(&problems);
}

static bool solvable(const Space *space, const Value *problem, gsl_rng *rng)
{
    for (size_t p = 0; p < space->n_problem; p++)
        if (!parameter_contains(&space->parameters[p], problem[p]))
            return false;
    g_autoptr(Points) one = space_draw(space, problem, 1, NULL, rng);
    return one->count && space_valid(space, one->values);
}

G_GNUC_PRINTF(2, 3) static void add_note(Focus *focus, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(focus->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool focus_on_sizes(Focus *focus, const Space *space, const Points *sizes, GError **error)
{
    g_autoptr(Points) problems = combine_sizes(space, sizes, error);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    for (size_t i = 0; problems && i < problems->count; i++)
        if (solvable(space, points_row(problems, i), rng))
            points_append(focus->problems, points_row(problems, i));
    if (problems && focus->problems->count < problems->count)
        add_note(focus, "%zu of the %zu problems in --focus have no valid point",
                 problems->count - focus->problems->count, problems->count);
    return problems != NULL;
}

/* The problems of a workload file, each with its weights added up. */
typedef struct {
    Points *problems;
    GArray *weights; /* double */
    double total;
    size_t foreign_rows;
} Workload;

static void workload_clear(Workload *workload)
{
    points_free(workload->problems);
    g_array_unref(workload->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workload, workload_clear)

/* The first of weight_names that TABLE has and that is not a parameter, or -1. */
static int find_weights(const Space *space, const Table *table)
{
    int column = -1;
    for (const char *const *name = weight_names; *name && column < 0; name++)
        if (space_find(space, *name) < 0)
            column = names_find(table->names, *name);
    return column;
}

/* LABELS are name, value pairs. */
static bool contradicts(const Table *table, const Value *row, char *const *labels)
{
    for (; *labels; labels += 2) {
        int column = names_find(table->names, labels[0]);
        if (column >= 0 &&
            g_ascii_strcasecmp(VALUE_STR(row[column]), VALUE_STR(value_parse(labels[1]))) != 0)
            return true;
    }
    return false;
}

static bool refuse_cell(const Table *table, size_t row, int column, const char *wanted,
                        GError **error)
{
    Value cell = points_row(table->cells, row)[column];
    return error_fail(error, "%s:%u: %s must be %s, not '%s'", table->path,
                      g_array_index(table->lines, guint, row), table->names[column], wanted,
                      isnan(cell) && !value_is_text(cell) ? "" : VALUE_STR(cell));
}

/* COLUMNS has the place of each problem parameter, and then that of the weights or -1. */
static bool add_row(Workload *workload, const Space *space, const Table *table, size_t row,
                    const int *columns, GError **error)
{
    const Value *cells = points_row(table->cells, row);
    g_autofree Value *problem = g_new(Value, space->n_problem);
    for (size_t p = 0; p < space->n_problem; p++) {
        const Parameter *parameter = &space->parameters[p];
        problem[p] = parameter_parse(parameter, VALUE_STR(cells[columns[p]]));
        if (!isfinite(problem[p]) && !parameter->categorical)
            return refuse_cell(table, row, columns[p], "a number", error);
    }
    double weight = 1;
    int weights = columns[space->n_problem];
    if (weights >= 0 && (!number_parse(VALUE_STR(cells[weights]), &weight) || weight < 0 ||
                         !isfinite(workload->total + weight)))
        return refuse_cell(table, row, weights, "a number from 0 up", error);
    size_t index = points_intern(workload->problems, problem);
    g_array_set_size(workload->weights, workload->problems->count);
    g_array_index(workload->weights, double, index) += weight;
    workload->total += weight;
    return true;
}

static bool read_workload(Workload *workload, const Space *space, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    g_autoptr(Table) table = text ? table_from_csv(text, path, space, error) : NULL;
    if (!table)
        return false;
    g_autofree int *columns = g_new0(int, space->n_problem + 1);
    for (size_t p = 0; p < space->n_problem; p++)
        if ((columns[p] = names_find(table->names, space->names[p])) < 0) {
            g_autofree char *hint = suggestion(space->names[p], (const char *const *)table->names);
            return error_fail(error, "%s has no column for the problem parameter '%s'%s", path,
                              space->names[p], hint);
        }
    columns[space->n_problem] = find_weights(space, table);

    g_auto(GStrv) labels = section_table_labels(space, "");
    for (size_t row = 0; row < table->cells->count; row++) {
        const Value *cells = points_row(table->cells, row);
        if (g_str_equal(VALUE_STR(cells[columns[0]]), table->names[columns[0]]))
            continue; /* the header of a file that was appended */
        if (contradicts(table, cells, labels))
            workload->foreign_rows++;
        else if (!add_row(workload, space, table, row, columns, error))
            return false;
    }
    if (workload->total == 0 && workload->foreign_rows)
        return error_fail(error, "the rows of %s are for other spaces than %s", path, space->file);
    return workload->total > 0 || error_fail(error, "%s has no row with any weight", path);
}

/* Say which levels the space needs for the LOST problems, the heaviest first. */
static void note_lost(Focus *focus, const Space *space, const Points *lost, double share)
{
    enum { MOST_NAMED = 32 };
    g_autoptr(Points) missing = points_new(1);
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) wider = g_string_new(space->file);
    for (size_t i = 0; i < lost->count * lost->width && missing->count < MOST_NAMED; i++) {
        const Value *level = &lost->values[i];
        if (has_level(space, i % lost->width, level) || !points_add(missing, level))
            continue;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", VALUE_STR(*level));
        size_t length = wider->len;
        g_string_append_printf(wider, "+%s", VALUE_STR(*level));
        g_autofree char *builtin = section_builtin(wider->str);
        g_string_truncate(wider, builtin ? wider->len : length);
    }
    g_autofree char *example = space_format_point(space, lost->values, lost->width);
    bool named = !g_str_equal(wider->str, space->file);
    add_note(focus,
             "%.1f%% of the work is in problems that have no valid point in %s, such as %s%s%s",
             100 * share, space->file, example,
             named       ? "; to tune them, name the space "
             : list->len ? "; it lacks the levels "
                         : "",
             named ? wider->str : list->str);
}

/* Take the heaviest problems, until all but a negligible share of the work is accounted for. */
static void take_heaviest(Focus *focus, const Space *space, const Workload *workload,
                          const char *path)
{
    size_t count = workload->problems->count, seen = 0;
    const double *weights = (const double *)workload->weights->data;
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, weights, 1, count);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) lost = points_new(space->n_problem);
    double kept_share = 0, lost_share = 0;
    focus->weights = g_new(double, count);
    while (seen < MIN(count, MOST_PROBLEMS) && kept_share <= COVERED_SHARE * (1 - lost_share)) {
        size_t next = order[count - ++seen];
        const Value *problem = points_row(workload->problems, next);
        double share = weights[next] / workload->total;
        if (share > 0 && solvable(space, problem, rng)) {
            focus->weights[points_append(focus->problems, problem)] = share;
            kept_share += share;
        } else if (share > 0) {
            points_append(lost, problem);
            lost_share += share;
        }
    }
    if (lost->count)
        note_lost(focus, space, lost, lost_share);
    if (workload->foreign_rows)
        add_note(focus, "rows of %s that are for other spaces: %zu", path, workload->foreign_rows);
    add_note(focus, "tuning %zu of the %zu problems in %s, with %.1f%% of their work",
             focus->problems->count, count, path, 100 * kept_share);
}

static bool focus_on_workload(Focus *focus, const Space *space, const char *path, GError **error)
{
    g_auto(Workload) workload = {.problems = points_new(space->n_problem),
                                 .weights = g_array_new(false, true, sizeof(double))};
    if (!read_workload(&workload, space, path, error))
        return false;
    take_heaviest(focus, space, &workload, path);
    return true;
}

Focus *focus_read(const Space *space, const char *text, GError **error)
{
    if (!space->n_problem) {
        error_usage(error, "--focus needs problem parameters, and %s has none", space->file);
        return NULL;
    }
    g_autoptr(Focus) focus = g_new0(Focus, 1);
    focus->problems = points_new(space->n_problem);
    focus->notes = g_ptr_array_new_with_free_func(g_free);
    bool is_file = g_file_test(text, G_FILE_TEST_EXISTS);
    g_autoptr(Points) sizes = read_sizes(space, text, is_file ? NULL : error);
    if (sizes ? !focus_on_sizes(focus, space, sizes, error)
              : !is_file || !focus_on_workload(focus, space, text, error))
        return NULL;
    if (!focus->problems->count) {
        error_usage(error, "no problem that --focus=%s names has a valid point%s%s", text,
                    sizes ? "" : ": ", sizes ? "" : (const char *)focus->notes->pdata[0]);
        return NULL;
    }
    return g_steal_pointer(&focus);
}

void focus_free(Focus *focus)
{
    if (!focus)
        return;
    points_free(focus->problems);
    g_free(focus->weights);
    g_ptr_array_unref(focus->notes);
    g_free(focus);
}
