/* Drawing valid points. Each group of parameters that constraints tie together is drawn on its own,
 * by the cheapest method that works for it. */
#include "space/internals.h"

enum {
    FREE_REJECTIONS = 1 << 14, /* before a group counts as sparse, and */
    REJECTIONS_PER_POINT = 1000,
    COUNT_BUDGET = 1 << 23,
    MOVES_PER_PARAMETER = 32,
    MOVES_BUDGET = 1 << 15,
    FREE_REPEATS = 64, /* before the points that are left are listed */
    MOST_REPEATS = 1 << 12,
};

typedef enum {
    BY_REJECTION, /* random levels until they are valid */
    BY_COUNTS,    /* each level in proportion to the valid points behind it */
    BY_SURVEY     /* too large to count: a surveyed point, moved at random */
} Method;

typedef struct {
    Method method;
    int64_t rejections_left;
    Survey *survey;
    bool owned;
} Group;

static bool draw_by_rejection(Search *search, const Branch *root, Group *group, gsl_rng *rng)
{
    for (size_t id = root->id; id < root->id + root->size;) {
        const Branch *branch = search->order[id++];
        if (search_bind(search, branch,
                        gsl_rng_uniform_int(rng, search_levels(search, branch)->count)))
            continue;
        if (--group->rejections_left < 0)
            return false;
        id = root->id;
    }
    group->rejections_left += REJECTIONS_PER_POINT;
    return true;
}

static bool draw_by_counts(Search *search, const Branch *root, gsl_rng *rng)
{
    search->budget = INT64_MAX;
    for (size_t id = root->id; id < root->id + root->size; id++) {
        const Branch *branch = search->order[id];
        double left = search_count(search, id, id + 1);
        if (left == 0)
            return false;
        left *= gsl_rng_uniform(rng);
        size_t chosen = 0;
        Span span = search_span(search, branch);
        for (size_t level = span.first; level < span.end && left >= 0; level++) {
            if (!search_bind(search, branch, level))
                continue;
            double count = search_count(search, id + 1, id + branch->size);
            chosen = count > 0 ? level : chosen;
            left -= count;
        }
        search_bind(search, branch, chosen);
    }
    return true;
}

/* Give BRANCH any level, or one next to its present one; both are symmetric. */
static void propose_level(Search *search, const Branch *branch, gsl_rng *rng)
{
    const Points *levels = search_levels(search, branch);
    Value *value = &search->variables[branch->parameter];
    size_t move = gsl_rng_uniform_int(rng, 4);
    size_t level = move < 2 ? points_find(levels, value) + 2 * move - 1
                            : gsl_rng_uniform_int(rng, levels->count);
    if (level < levels->count)
        *value = levels->values[level];
}

static bool subtree_holds(Search *search, const Branch *root)
{
    for (size_t id = root->id; id < root->id + root->size; id++) {
        search->budget -= search->order[id]->cost;
        const GPtrArray *steps = search->order[id]->steps;
        if (steps->len && !steps_run(search->space, steps, search->variables))
            return false;
    }
    return true;
}

/* A survey's points share ancestors. Metropolis moves part them and keep them uniform; each changes
 * two parameters, so that it can stay on an equality. */
static bool draw_by_survey(Search *search, const Branch *root, const Points *survey, gsl_rng *rng)
{
    if (!survey->count)
        return false;
    Value *variables = search->variables;
    const Value *start = points_row(survey, gsl_rng_uniform_int(rng, survey->count));
    for (size_t id = root->id; id < root->id + root->size; id++)
        variables[search->order[id]->parameter] = start[search->order[id]->parameter];
    search->budget = MOVES_BUDGET;
    for (size_t move = 0; move < MOVES_PER_PARAMETER * root->size && search->budget >= 0; move++) {
        const Branch *a = search->order[root->id + gsl_rng_uniform_int(rng, root->size)];
        const Branch *b = search->order[root->id + gsl_rng_uniform_int(rng, root->size)];
        Value old_a = variables[a->parameter], old_b = variables[b->parameter];
        propose_level(search, a, rng);
        propose_level(search, b, rng);
        if (!subtree_holds(search, root)) {
            variables[a->parameter] = old_a;
            variables[b->parameter] = old_b;
        }
    }
    return true;
}

static bool draw_group(Search *search, const Branch *root, Group *group, gsl_rng *rng)
{
    if (group->method == BY_REJECTION) {
        if (draw_by_rejection(search, root, group, rng))
            return true;
        search->budget = search->general && branch_is_surveyed(root) ? -1 : COUNT_BUDGET;
        if (search->budget >= 0)
            search_count(search, root->id, root->id + 1);
        group->method = search->budget >= 0 ? BY_COUNTS : BY_SURVEY;
        if (group->method == BY_SURVEY)
            group->survey = search_survey(search, root, &group->owned);
    }
    return group->method == BY_COUNTS ? draw_by_counts(search, root, rng)
                                      : draw_by_survey(search, root, group->survey->rows, rng);
}

static bool draw_point(Search *search, Group *groups, gsl_rng *rng)
{
    for (size_t id = 0; id < search->plan->order->len; id += search->order[id]->size)
        if (!draw_group(search, search->order[id], &groups[id], rng))
            return false;
    return search->possible;
}

typedef struct {
    const Space *space;
    const Value *problem;
    size_t count;
    const Points *exclude;
    gsl_rng *rng;
    Points *drawn;
} Draw;

static bool take(Draw *draw, const Value *point)
{
    return (!draw->exclude || points_find(draw->exclude, point) < 0) &&
           points_add(draw->drawn, point);
}

/* Take the valid rows of CANDIDATES in random order. */
static void take_shuffled(Draw *draw, const Points *candidates)
{
    g_autofree guint *rows = g_new(guint, candidates->count);
    for (guint i = 0; i < candidates->count; i++)
        rows[i] = i;
    for (size_t left = candidates->count; left > 0 && draw->drawn->count < draw->count; left--) {
        size_t i = gsl_rng_uniform_int(draw->rng, left);
        if (space_allows(draw->space, points_row(candidates, rows[i])))
            take(draw, points_row(candidates, rows[i]));
        rows[i] = rows[left - 1];
    }
}

/* Finish from a list of all valid points, unless there are more than LIMIT. */
static bool take_enumerated(Draw *draw, size_t limit)
{
    g_autoptr(Points) all = space_enumerate(draw->space, draw->problem, limit);
    if (all)
        take_shuffled(draw, all);
    return all != NULL;
}

static void take_searched(Draw *draw)
{
    const Space *space = draw->space;
    /* Several problems are listed only for an import, which has no constraints to weigh them by. */
    const Points *problems = draw->problem ? NULL : space->listed;
    g_auto(Search) search;
    search_init(&search, space, problems ? problems->values : draw->problem);
    size_t n_branches = search.plan->order->len;
    g_autofree Group *groups = g_new(Group, n_branches);
    for (size_t id = 0; id < n_branches; id++)
        groups[id] = (Group){BY_REJECTION, FREE_REJECTIONS, NULL, false};

    size_t repeats = 0;
    while (draw->drawn->count < draw->count && repeats < MOST_REPEATS) {
        if (problems)
            memcpy(search.variables,
                   points_row(problems, gsl_rng_uniform_int(draw->rng, problems->count)),
                   problems->width * sizeof(Value));
        if (!draw_point(&search, groups, draw->rng))
            break;
        repeats = take(draw, search.variables) ? 0 : repeats + 1;
        size_t known = draw->drawn->count + (draw->exclude ? draw->exclude->count : 0);
        if (repeats == FREE_REPEATS && take_enumerated(draw, 2 * known + FREE_REPEATS))
            break;
    }
    for (size_t id = 0; id < n_branches; id++)
        if (groups[id].owned)
            survey_free(groups[id].survey);
}

Points *space_draw(const Space *space, const Value *problem, size_t count, const Points *exclude,
                   gsl_rng *rng)
{
    Draw draw = {space, space->n_problem ? problem : NULL, count, exclude,
                 rng,   points_new(space->n_parameters)};
    if (!space_lists_points(space))
        take_searched(&draw);
    else if (draw.problem)
        take_enumerated(&draw, SIZE_MAX);
    else
        take_shuffled(&draw, space->listed);
    return draw.drawn;
}
