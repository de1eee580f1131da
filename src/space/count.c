/* Counting and listing valid points by walking the plan's tree. Work is counted, not
 * timed, so that results are the same on every machine. */
#include "space/internals.h"

#include <math.h>

enum {
    COUNT_BUDGET = 1 << 25, /* about a second */
    QUICK_BUDGET = 1 << 18,
    WORTH_KEEPING = 128,          /* what a count must have cost to be remembered */
    WALK_WITHOUT_COUNT = 1 << 22, /* combinations */
    BUDGET_PER_POINT = 1024,
};

struct Memo {
    Points *contexts;
    GArray *counts; /* double */
};

void search_init(Search *search, const Space *space, const Value *problem)
{
    const Plan *plan = space->internals->plans[problem != NULL];
    *search = (Search){.space = space, .plan = plan, .order = (Branch **)plan->order->pdata};
    search->general = !problem || !space->n_problem;
    search->variables = g_new0(Value, space->n_variables);
    for (size_t p = 0; p < space->n_parameters; p++)
        search->variables[p] =
            problem && p < space->n_problem ? problem[p] : space->parameters[p].levels->values[0];
    search->ranges = g_new(Bounds, space->n_variables);
    search->possible = steps_run(space, plan->steps, search->variables);
}

void search_clear(Search *search)
{
    for (guint i = 0; search->memo && i < search->plan->order->len; i++) {
        points_free(search->memo[i].contexts);
        g_clear_pointer(&search->memo[i].counts, g_array_unref);
    }
    g_free(search->memo);
    g_free(search->variables);
    g_free(search->ranges);
}

/* Where the count of BRANCH is remembered for the present context, or -1. With ADD, a new place. */
static ssize_t find_context(Search *search, const Branch *branch, bool add)
{
    struct Memo *memo = &search->memo[branch->id];
    search->budget -= add ? 2 * branch->context->len : branch->context->len / 4;
    Value context[branch->context->len + 1];
    for (guint i = 0; i < branch->context->len; i++)
        context[i] = search->variables[g_array_index(branch->context, guint, i)];
    return add ? (ssize_t)points_append(memo->contexts, context)
               : points_find(memo->contexts, context);
}

static double count_branch(Search *search, const Branch *branch)
{
    if (branch->size == 1 && !branch->steps->len)
        return (double)search_levels(search, branch)->count;
    struct Memo *memo = &search->memo[branch->id];
    ssize_t known = memo->contexts ? find_context(search, branch, false) : -1;
    if (known >= 0)
        return g_array_index(memo->counts, double, known);

    int64_t before = search->budget;
    double count = 0;
    Span span = search_span(search, branch);
    for (size_t level = span.first; level < span.end && search->budget >= 0; level++)
        if (search_bind(search, branch, level))
            count += branch->size == 1
                         ? 1
                         : search_count(search, branch->id + 1, branch->id + branch->size);
    if (search->budget >= 0 && before - search->budget >= WORTH_KEEPING) {
        if (!memo->contexts)
            *memo = (struct Memo){points_new(branch->context->len),
                                  g_array_new(false, false, sizeof(double))};
        find_context(search, branch, true);
        g_array_append_val(memo->counts, count);
    }
    return count;
}

/* A count may overflow to infinity, and nothing times that is still nothing. */
static double times(double a, double b)
{
    return b > 0 ? a * b : 0;
}

double search_count(Search *search, size_t first, size_t end)
{
    if (!search->memo)
        search->memo = g_new0(struct Memo, search->plan->order->len);
    double count = 1;
    for (size_t id = first; id < end && count > 0; id += search->order[id]->size)
        count = times(count, count_branch(search, search->order[id]));
    return count;
}

static double estimate(Search *search, const Branch *root)
{
    bool owned;
    Survey *survey = search_survey(search, root, &owned);
    double count = round(survey->count);
    if (owned)
        survey_free(survey);
    return count;
}

double space_blind_tries(const Space *space)
{
    double tried = 0;
    for (size_t given = 0; given < 2; given++) {
        const GPtrArray *order = space->internals->plans[given]->order;
        for (guint id = 0; id < order->len; id++)
            if (branch_is_surveyed(order->pdata[id]))
                tried = fmax(tried, ((const Branch *)order->pdata[id])->survey->tried);
    }
    return tried;
}

static double count_problem(const Space *space, const Value *problem, bool *exact)
{
    g_auto(Search) search;
    search_init(&search, space, problem);
    double count = search.possible;
    int64_t budget = COUNT_BUDGET;
    for (size_t id = 0; id < search.plan->order->len && count > 0; id += search.order[id]->size) {
        search.budget = budget;
        double part = search_count(&search, id, id + 1);
        budget = MAX(search.budget, QUICK_BUDGET);
        *exact &= search.budget >= 0;
        count = times(count, search.budget >= 0 ? part : estimate(&search, search.order[id]));
    }
    return count;
}

double space_count(const Space *space, bool *exact)
{
    const Points *listed = space->listed;
    bool all_exact = true;
    double count = listed ? 0 : count_problem(space, NULL, &all_exact);
    for (size_t i = 0; listed && i < listed->count; i++)
        count += space_lists_points(space)
                     ? space_allows(space, points_row(listed, i))
                     : count_problem(space, points_row(listed, i), &all_exact);
    if (exact)
        *exact = all_exact;
    return count;
}

/* Append every valid way to bind the branches from ID on; false past LIMIT or the budget. */
static bool walk(Search *search, size_t id, Points *points, size_t limit)
{
    if (id == search->plan->order->len) {
        search->budget += BUDGET_PER_POINT;
        return points_append(points, search->variables) < limit;
    }
    const Branch *branch = search->order[id];
    Span span = search_span(search, branch);
    for (size_t level = span.first; level < span.end; level++)
        if (search_bind(search, branch, level) && !walk(search, id + 1, points, limit))
            return false;
    return search->budget >= 0;
}

static bool append_problem(const Space *space, const Value *problem, Points *points, size_t limit)
{
    g_auto(Search) search;
    search_init(&search, space, problem);
    if (!search.possible)
        return true;
    if (!space->internals->checks->len && search.plan->points > (double)limit)
        return false;
    if (search.plan->points > WALK_WITHOUT_COUNT) {
        search.budget = QUICK_BUDGET;
        double count = search_count(&search, 0, search.plan->order->len);
        if (search.budget >= 0 && (count == 0 || count > (double)limit))
            return count == 0;
    }
    search.budget = COUNT_BUDGET;
    return walk(&search, 0, points, limit);
}

static bool append_listed(const Space *space, const Value *problem, Points *points, size_t limit)
{
    const struct SpaceInternals *internals = space->internals;
    ssize_t found = problem ? points_find(internals->problems, problem) : -1;
    const GArray *rows = found >= 0 ? internals->rows->pdata[found] : NULL;
    const Points *source = problem && !rows ? internals->configurations : space->listed;
    size_t count = rows ? rows->len : source->count, start = space->n_parameters - source->width;
    if (!internals->checks->len && !internals->holds && count > limit)
        return false;
    Value point[MOST_VARIABLES];
    for (size_t p = 0; problem && p < space->n_problem; p++)
        point[p] = problem[p];
    for (size_t i = 0; i < count; i++) {
        memcpy(point + start, points_row(source, rows ? g_array_index(rows, guint, i) : i),
               source->width * sizeof *point);
        if (space_allows(space, point) && points_append(points, point) >= limit)
            return false;
    }
    return true;
}

Points *space_enumerate(const Space *space, const Value *problem, size_t limit)
{
    g_autoptr(Points) points = points_new(space->n_parameters);
    bool complete = true;
    if (space_lists_points(space))
        complete = append_listed(space, problem, points, limit);
    else if (problem || !space->listed)
        complete = append_problem(space, problem, points, limit);
    else
        for (size_t i = 0; i < space->listed->count && complete; i++)
            complete = append_problem(space, points_row(space->listed, i), points, limit);
    return complete ? g_steal_pointer(&points) : NULL;
}
