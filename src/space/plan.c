/* The order in which to bind parameters, as a tree: bind one, split the rest into groups that share
 * no constraint, and go on in each group. Every constraint is checked as early as it can be. */
#include "space/internals.h"

enum {
    WORTH_NARROWING = 256, /* combinations in a subtree */
    MOST_BOUNDS_COST = 1024,
    TERMS_PER_COST = 8,
    RULES_TERMS = 32,
};

typedef struct {
    const Space *space;
    Plan *plan;
    bool bound[MOST_VARIABLES];
    bool fixed[MOST_VARIABLES]; /* bound before the search starts */
} Planner;

static guint read_at(const Step *step, guint i)
{
    return g_array_index(step->reads, guint, i);
}

static guint count_unbound(const Planner *planner, const Step *step)
{
    guint count = 0;
    for (guint i = 0; i < step->reads->len; i++)
        count += !planner->bound[read_at(step, i)];
    return count;
}

/* Move the steps of OPEN that have all their parameters to a new array. */
static GPtrArray *take_complete(const Planner *planner, GPtrArray *open)
{
    GPtrArray *complete = g_ptr_array_new();
    for (guint i = 0; i < open->len;)
        if (count_unbound(planner, open->pdata[i]))
            i++;
        else
            g_ptr_array_add(complete, g_ptr_array_remove_index(open, i));
    return complete;
}

/* Mark in GROUP the unbound parameters that the steps of OPEN link to FIRST; return those steps. */
static GPtrArray *find_group(const Planner *planner, guint first, const GPtrArray *open,
                             bool *group)
{
    g_autofree bool *linked = g_new0(bool, open->len + 1);
    group[first] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (guint s = 0; s < open->len; s++) {
            const Step *step = open->pdata[s];
            bool touches = false;
            for (guint i = 0; !linked[s] && !touches && i < step->reads->len; i++)
                touches = group[read_at(step, i)];
            for (guint i = 0; touches && i < step->reads->len; i++)
                group[read_at(step, i)] = !planner->bound[read_at(step, i)];
            linked[s] |= touches;
            grew |= touches;
        }
    }
    GPtrArray *steps = g_ptr_array_new();
    for (guint s = 0; s < open->len; s++)
        if (linked[s])
            g_ptr_array_add(steps, open->pdata[s]);
    return steps;
}

/* The parameter that brings the strictest constraints nearest to being checked. */
static guint choose_parameter(const Planner *planner, guint first, const GPtrArray *steps)
{
    g_autofree double *score = g_new0(double, planner->space->n_parameters);
    for (guint s = 0; s < steps->len; s++) {
        const Step *step = steps->pdata[s];
        double share = step->strength / count_unbound(planner, step);
        for (guint i = 0; i < step->reads->len; i++)
            score[read_at(step, i)] += share;
    }
    guint best = first;
    for (guint p = first; p < planner->space->n_parameters; p++)
        if (!planner->bound[p] && score[p] > score[best])
            best = p;
    return best;
}

static GArray *find_context(const Planner *planner, const GPtrArray *steps)
{
    GArray *context = g_array_new(false, false, sizeof(guint));
    g_autofree bool *read = g_new0(bool, planner->space->n_parameters);
    for (guint s = 0; s < steps->len; s++)
        for (guint i = 0; i < ((Step *)steps->pdata[s])->reads->len; i++)
            read[read_at(steps->pdata[s], i)] = true;
    for (guint p = 0; p < planner->space->n_parameters; p++)
        if (read[p] && planner->bound[p] && !planner->fixed[p])
            g_array_append_val(context, p);
    return context;
}

static int steps_cost(const GPtrArray *steps)
{
    size_t terms = 0;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        terms += step->expr ? expr_size(step->expr) : RULES_TERMS;
    }
    return 1 + (int)(terms / TERMS_PER_COST);
}

/* Narrowing bisects the levels, so they must be numbers in order, up or down. */
static bool can_narrow(const Points *levels, const GPtrArray *steps)
{
    size_t rises = 0, falls = 0;
    for (size_t i = 1; i < levels->count; i++) {
        rises += levels->values[i] > levels->values[i - 1];
        falls += levels->values[i] < levels->values[i - 1];
    }
    bool written = false;
    for (guint i = 0; i < steps->len; i++)
        written |= ((Step *)steps->pdata[i])->expr != NULL;
    return written && MAX(rises, falls) + 1 == levels->count;
}

/* Add subtrees for the unbound parameters among MEMBERS, and return their combinations. */
static double add_branches(Planner *planner, const bool *members, const GPtrArray *open)
{
    const Space *space = planner->space;
    GPtrArray *order = planner->plan->order;
    double points = 1;
    for (guint first = 0; first < space->n_parameters; first++) {
        if (!members[first] || planner->bound[first])
            continue;
        g_autofree bool *group = g_new0(bool, space->n_parameters);
        g_autoptr(GPtrArray) steps = find_group(planner, first, open, group);
        Branch *branch = g_new0(Branch, 1);
        branch->id = order->len;
        g_ptr_array_add(order, branch);
        branch->parameter = choose_parameter(planner, first, steps);
        branch->context = find_context(planner, steps);
        planner->bound[branch->parameter] = true;
        g_autoptr(GPtrArray) bounded = g_ptr_array_copy(steps, NULL, NULL);
        const Points *levels = space->parameters[branch->parameter].levels;
        branch->steps = take_complete(planner, steps);
        branch->cost = steps_cost(branch->steps);
        branch->bounds_cost = 3 * steps_cost(bounded);
        branch->points = (double)levels->count * add_branches(planner, group, steps);
        if (branch->points >= WORTH_NARROWING && branch->bounds_cost <= MOST_BOUNDS_COST &&
            can_narrow(levels, bounded))
            branch->bounded = g_steal_pointer(&bounded);
        branch->size = order->len - branch->id;
        points *= branch->points;
    }
    return points;
}

Plan *plan_new(const Space *space, bool problem_given)
{
    Plan *plan = g_new0(Plan, 1);
    Planner planner = {.space = space, .plan = plan};
    bool all[MOST_VARIABLES];
    for (size_t p = 0; p < space->n_parameters; p++) {
        all[p] = true;
        planner.bound[p] = planner.fixed[p] =
            (problem_given && p < space->n_problem) || space->parameters[p].levels->count == 1;
    }
    g_autoptr(GPtrArray) open = g_ptr_array_copy(space->internals->checks, NULL, NULL);
    plan->steps = take_complete(&planner, open);
    plan->order = g_ptr_array_new();
    plan->points = add_branches(&planner, all, open);
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    for (guint i = 0; i < plan->order->len; i++) {
        Branch *branch = plan->order->pdata[i];
        g_ptr_array_unref(branch->steps);
        g_clear_pointer(&branch->bounded, g_ptr_array_unref);
        g_array_unref(branch->context);
        survey_free(branch->survey);
        g_free(branch);
    }
    g_ptr_array_unref(plan->order);
    g_ptr_array_unref(plan->steps);
    g_free(plan);
}
