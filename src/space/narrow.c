/* Looking ahead in a search: which levels can still lead to a valid point. */
#include "space/internals.h"

#include <math.h>

enum {
    SURVEY_BUDGET = 1 << 24,
    BLIND_BUDGET = 1 << 29, /* some seconds */
    ENOUGH_FOUND = 256,
    LEAST_SURVEYED = 32,     /* rows that are extended whatever it costs */
    SURVEY_VALUES = 1 << 18, /* in the rows that are kept */
};

/* Whether a constraint must fail for all of BRANCH's levels from FIRST to LAST. */
static bool ruled_out(Search *search, const Branch *branch, size_t first, size_t last)
{
    const Value *levels = search_levels(search, branch)->values;
    Bounds *ranges = search->ranges;
    ranges[branch->parameter] =
        (Bounds){MIN(levels[first], levels[last]), MAX(levels[first], levels[last])};
    search->budget -= branch->bounds_cost;
    for (guint i = 0; i < branch->bounded->len; i++) {
        const Step *step = branch->bounded->pdata[i];
        if (!step->expr)
            continue;
        Bounds result = expr_bounds(step->expr, ranges);
        if (step->target >= 0)
            ranges[step->target] = result;
        else if (result.low == 0 && result.high == 0)
            return true;
    }
    return false;
}

/* How many levels, up to MOST, are ruled out from the level START on in DIRECTION. */
static size_t count_ruled_out(Search *search, const Branch *branch, size_t start, int direction,
                              size_t most)
{
    size_t least = 0;
    for (size_t count = 1; least < most; count = (least + most + 1) / 2)
        if (ruled_out(search, branch, start, start + direction * (count - 1)))
            least = count;
        else
            most = count - 1;
    return least;
}

Span search_span(Search *search, const Branch *branch)
{
    size_t count = search_levels(search, branch)->count;
    if (!branch->bounded)
        return (Span){0, count};
    /* Only what this subtree's steps read matters, and what is outside it is bound. */
    const Space *space = search->space;
    for (size_t v = 0; v < space->n_variables; v++)
        search->ranges[v] = value_bounds(search->variables[v]);
    for (size_t id = branch->id + 1; id < branch->id + branch->size; id++) {
        size_t p = search->order[id]->parameter;
        search->ranges[p] = space->internals->ranges[p];
    }
    const SpaceRules *rules = space->internals->rules;
    for (size_t i = 0; rules && rules->names[i]; i++)
        search->ranges[space->n_parameters + i] = value_bounds(NAN);
    size_t first = count_ruled_out(search, branch, 0, 1, count);
    return (Span){first, count - count_ruled_out(search, branch, count - 1, -1, count - first)};
}

/* Extend the rows of PARENTS by BRANCH in every valid way, as far as the budget goes, and keep a
 * uniform sample of the results. Multiplies *COUNT by the mean number of ways. */
static Points *extend(Search *search, const Branch *branch, const Points *parents, gsl_rng *rng,
                      double *count)
{
    size_t bytes = parents->width * sizeof(Value), ways = 0, extended = 0;
    Points *children = points_new(parents->width);
    for (; extended < parents->count && (search->budget >= 0 || extended < LEAST_SURVEYED);
         extended++) {
        memcpy(search->variables, points_row(parents, extended), bytes);
        Span span = search_span(search, branch);
        for (size_t level = span.first; level < span.end; level++) {
            if (!search_bind(search, branch, level))
                continue;
            /* An inside-out shuffle that drops what falls beyond the sample. */
            size_t place = (size_t)(gsl_rng_uniform(rng) * (double)++ways);
            if (children->count * children->width < SURVEY_VALUES)
                points_append(children, place < children->count ? points_row(children, place)
                                                                : search->variables);
            if (place < children->count)
                memcpy(points_row(children, place), search->variables, bytes);
        }
    }
    *count = ways ? *count * (double)ways / (double)extended : 0;
    return children;
}

/* Rubinstein's stochastic enumeration: a breadth-first search that is thinned at each depth. */
static Points *enumerate_thinly(Search *search, const Branch *root, gsl_rng *rng, double *count)
{
    Points *rows = points_new(search->space->n_variables);
    points_append(rows, search->variables);
    *count = 1;
    for (size_t id = root->id; id < root->id + root->size; id++) {
        g_autoptr(Points) parents = rows;
        search->budget = SURVEY_BUDGET / (int64_t)root->size;
        rows = extend(search, search->order[id], parents, rng, count);
    }
    return rows;
}

/* Where bounds say nothing, as of a checksum: bind all but the last branch at random, and try each
 * level of that. */
static void try_blindly(Search *search, const Branch *root, gsl_rng *rng, Survey *survey)
{
    const Branch *last = search->order[root->id + root->size - 1];
    size_t levels = search_levels(search, last)->count;
    search->budget = BLIND_BUDGET;
    while (search->budget >= 0 && survey->rows->count < ENOUGH_FOUND) {
        bool open = true;
        for (size_t id = root->id; open && id < last->id; id++) {
            const Branch *branch = search->order[id];
            open = search_bind(search, branch,
                               gsl_rng_uniform_int(rng, search_levels(search, branch)->count));
        }
        for (size_t level = 0; open && level < levels; level++)
            if (search_bind(search, last, level))
                points_append(survey->rows, search->variables);
        survey->tried += (double)levels;
    }
    survey->count =
        survey->rows->count ? root->points * (double)survey->rows->count / survey->tried : 0;
}

static Survey *survey_new(Search *search, const Branch *root)
{
    g_autoptr(gsl_rng) rng = random_new(0, root->id);
    Survey *survey = g_new0(Survey, 1);
    survey->rows = enumerate_thinly(search, root, rng, &survey->count);
    if (!survey->rows->count && search->general)
        try_blindly(search, root, rng, survey);
    return survey;
}

Survey *search_survey(Search *search, const Branch *root, bool *owned)
{
    *owned = !search->general;
    if (*owned)
        return survey_new(search, root);
    Branch *kept = search->order[root->id];
    g_mutex_lock(&search->space->internals->surveying);
    if (!kept->survey)
        kept->survey = survey_new(search, root);
    g_mutex_unlock(&search->space->internals->surveying);
    return kept->survey;
}

void survey_free(Survey *survey)
{
    if (survey)
        points_free(survey->rows);
    g_free(survey);
}
