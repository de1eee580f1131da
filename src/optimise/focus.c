#include "optimise/focus.h"

#include "base/error.h"

enum { MOST_PROBLEMS = 100000 };

static bool has_level(const Space *space, size_t parameter, const Value *value)
{
    return points_find(space->parameters[parameter].levels, value) >= 0;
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
            error_usage(error, "--focus: no problem parameter has the level '%s'", *word);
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

static Points *keep_solvable(const Space *space, const Points *problems)
{
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    Points *kept = points_new(problems->width);
    for (size_t i = 0; i < problems->count; i++) {
        g_autoptr(Points) one = space_draw(space, points_row(problems, i), 1, NULL, rng);
        if (one->count && space_valid(space, one->values))
            points_append(kept, one->values);
    }
    return kept;
}

Points *focus_parse(const Space *space, const char *sizes, GError **error)
{
    if (!space->n_problem) {
        error_usage(error, "--focus needs problem parameters, and %s has none", space->file);
        return NULL;
    }
    g_autoptr(Points) values = read_sizes(space, sizes, error);
    if (!values)
        return NULL;
    g_autoptr(Points) problems = points_new(0);
    points_append(problems, values->values);
    while (problems->width < space->n_problem) {
        g_autoptr(Points) heads = problems;
        problems = extend(space, heads, values);
        if (!problems) {
            error_usage(error, "--focus names more than %d problems", MOST_PROBLEMS);
            return NULL;
        }
    }

    g_autoptr(Points) focus = keep_solvable(space, problems);
    if (!focus->count) {
        error_usage(error, "no problem that --focus=%s names has a valid point", sizes);
        return NULL;
    }
    if (focus->count < problems->count)
        notice("%zu of the %zu problems in --focus have no valid point",
               problems->count - focus->count, problems->count);
    return g_steal_pointer(&focus);
}
