#include "optimise/sampling.h"

#include "design/design.h"
#include "design/design_notes.h"
#include "design/placement.h"
#include "doe/two_level.h"
#include "optimise/key_factors.h"

enum { USUAL_RESOLUTION = 4 };

typedef struct {
    const SampleRequest *request;
    Points *problems; /* that the design is crossed with, or NULL if it covers them as factors */
    Factors *factors;
    gsl_rng *rng;
    GPtrArray *notes; /* borrowed */
} Plan;

static void plan_clear(Plan *plan)
{
    points_free(plan->problems);
    factors_free(plan->factors);
    gsl_rng_free(plan->rng);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

size_t sample_usual_runs(size_t factors)
{
    return 5 * (factors + 1);
}

static size_t plan_problems(const Plan *plan)
{
    return plan->problems ? plan->problems->count : 1;
}

static void plan_enter_problem(Plan *plan, size_t problem)
{
    if (plan->problems)
        memcpy(plan->factors->held, points_row(plan->problems, problem),
               plan->problems->width * sizeof(Value));
}

/* ---- The factors ---- */

static bool read_names(const Space *space, const char *list, bool *varied, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    memset(varied, 0, space->n_parameters * sizeof *varied);
    for (char **name = names; *name; name++) {
        int index = space_find(space, g_strstrip(*name));
        if (index < 0) {
            g_autofree char *hint = suggestion(*name, (const char *const *)space->names);
            return error_usage(error, "--factors: '%s' is not a parameter%s", *name, hint);
        }
        if ((size_t)index >= space->n_parameters)
            return error_usage(error, "--factors: '%s' is derived, not a parameter", *name);
        varied[index] = true;
    }
    return *names || error_usage(error, "--factors needs names or top:N");
}

/* Whether the user would expect the same design for every problem. */
static bool wants_crossing(const Space *space, const SampleRequest *request, const bool *named)
{
    bool benchmarks = true;
    for (size_t i = 0; i < space->n_problem; i++) {
        if (named && named[i])
            return false;
        benchmarks &= space->parameters[i].categorical;
    }
    return benchmarks || space->aggregate || request->design == DESIGN_PB ||
           request->design == DESIGN_FF || request->factors;
}

static bool choose_factors(Plan *plan, Study *study, GError **error)
{
    const Space *space = study_space(study);
    const char *list = plan->request->factors;
    bool top = list && g_str_has_prefix(list, "top:");
    guint64 count = 0;
    if (top && !g_ascii_string_to_unsigned(list + 4, 10, 1, G_MAXINT, &count, NULL))
        return error_usage(error, "--factors=top:N needs a whole number above 0, not '%s'",
                           list + 4);
    g_autofree bool *varied = g_new(bool, space->n_parameters);
    memset(varied, true, space->n_parameters * sizeof *varied);
    if (list && !top && !read_names(space, list, varied, error))
        return false;
    if (wants_crossing(space, plan->request, list && !top ? varied : NULL))
        plan->problems = problems_to_cross(space, plan->rng);
    size_t first = plan->problems ? space->n_problem : 0;
    memset(varied, false, first * sizeof *varied);

    g_autoptr(Runs) runs = list ? study_runs(study, RUNS_CURRENT, error) : NULL;
    if (list && !runs)
        return false;
    g_autoptr(Effects) effects = list ? effects_of_objective(space, runs, runs->objective) : NULL;
    if (top && !effects->count)
        return error_fail(error, "%s has no results to rank the factors by; measure a design first",
                          study_path(study));
    if (top)
        keep_strongest(space, effects, count, varied);
    plan->factors = factors_new(space, varied, NULL);
    plan_enter_problem(plan, 0);
    if (list) {
        hold_at_best(plan->factors, first, runs, effects, plan->rng);
        design_describe_held(plan->notes, plan->factors, first);
    }
    return true;
}

/* ---- Two-level designs ---- */

static Points *plackett_burman(size_t factors, size_t runs, GError **error)
{
    size_t fewest = factors / 4 * 4 + 4;
    if (fewest > PB_MOST_RUNS)
        error_usage(error,
                    "a Plackett-Burman design takes at most %d factors, not %zu; use "
                    "--design=ff or --factors",
                    PB_MOST_RUNS - 1, factors);
    else if (runs && runs < fewest)
        error_usage(error, "%zu runs cannot tell %zu factors apart; use --runs=%zu or more", runs,
                    factors, fewest);
    else
        return doe_plackett_burman(factors, runs ? runs : fewest);
    return NULL;
}

static Points *fraction_of_size(const Plan *plan, size_t runs, size_t resolution, GError **error)
{
    size_t factors = plan->factors->count;
    if (runs <= factors) {
        error_usage(error, "%zu runs cannot tell %zu factors apart; use --runs=%zu or more", runs,
                    factors, (size_t)1 << g_bit_storage(factors));
        return NULL;
    }
    if (g_bit_storage(runs) - 1 > factors) {
        add_note(plan->notes, "%zu factors at two levels have only %zu points, not %zu", factors,
                 (size_t)1 << factors, runs);
        runs = (size_t)1 << factors;
    }
    g_autoptr(Points) design = doe_fraction(factors, runs);
    if (doe_resolution(design) >= resolution)
        return g_steal_pointer(&design);
    error_usage(error, "%zu factors in %zu runs reach resolution %zu, not %zu; leave out --runs",
                factors, runs, doe_resolution(design), resolution);
    return NULL;
}

static Points *fraction(const Plan *plan, size_t runs, size_t resolution, GError **error)
{
    size_t factors = plan->factors->count;
    if (factors >= FRACTION_MOST_RUNS) {
        error_usage(error, "a fraction takes at most %d factors, not %zu; use --factors",
                    FRACTION_MOST_RUNS - 1, factors);
        return NULL;
    }
    if (runs)
        return fraction_of_size(plan, runs, resolution, error);
    resolution = resolution ? resolution : USUAL_RESOLUTION;
    Points *design = doe_fraction_of_resolution(factors, resolution);
    if (!design)
        error_usage(error,
                    "%zu factors at resolution %zu need more than %d runs; ask for a lower "
                    "--resolution, fewer --factors, or --design=optimal",
                    factors, resolution, FRACTION_MOST_RUNS);
    return design;
}

static Points *two_level_runs(const Plan *plan, GError **error)
{
    const SampleRequest *request = plan->request;
    const Factors *factors = plan->factors;
    g_autoptr(Points) centre = centre_runs(factors, request->center);
    if (centre->count < request->center) {
        error_usage(error, "--center needs a numeric factor with three levels or more");
        return NULL;
    }
    g_autoptr(Points) design = request->design == DESIGN_PB
                                   ? plackett_burman(factors->count, request->runs, error)
                                   : fraction(plan, request->runs, request->resolution, error);
    if (!design)
        return NULL;
    size_t unfolded = design->count;
    if (request->foldover && !doe_fold_over(design))
        add_note(plan->notes,
                 "the design is its own mirror image, so --foldover only repeats its runs");
    design_describe(plan->notes, factors, design);
    if (request->design == DESIGN_FF && !request->foldover)
        design_describe_generators(plan->notes, factors, unfolded);
    Points *runs = runs_of_two_level(factors, design);
    for (size_t i = 0; i < centre->count; i++)
        points_append(runs, points_row(centre, i));
    return runs;
}

/* ---- The other designs ---- */

/* Append every valid combination of the factors' levels. */
static void add_combinations(const Factors *factors, Points *points)
{
    g_autofree double *run = g_new0(double, factors->count + 1);
    g_autofree Value *point = g_new(Value, points->width);
    for (size_t f = 1; f > 0;) {
        factors_decode(factors, run, point);
        if (space_valid(factors->space, point))
            points_add(points, point);
        f = factors->count;
        while (f > 0 && ++run[f - 1] == (double)factors->factor[f - 1].levels->count)
            run[--f] = 0;
    }
}

static Points *full_factorial(Plan *plan, GError **error)
{
    const Factors *factors = plan->factors;
    Points *points = NULL;
    if (!plan->request->factors) {
        points = space_enumerate(factors->space, NULL, SAMPLE_MOST_POINTS);
        if (!points && space_count(factors->space, NULL) <= SAMPLE_MOST_POINTS) {
            error_fail(error,
                       "the valid points of %s are too rare among its combinations to be listed; "
                       "give it fewer levels",
                       factors->space->file);
            return NULL;
        }
    } else if (factors_combinations(factors) * (double)plan_problems(plan) <= SAMPLE_MOST_POINTS) {
        points = points_new(factors->space->n_parameters);
        for (size_t p = 0; p < plan_problems(plan); p++) {
            plan_enter_problem(plan, p);
            add_combinations(factors, points);
        }
    }
    if (!points)
        error_fail(error,
                   "the full factorial has more than %d points; use --design=optimal, or "
                   "fewer --factors",
                   SAMPLE_MOST_POINTS);
    return points;
}

static Points *spread_runs(const Plan *plan, size_t count, const Points *existing)
{
    const Factors *factors = plan->factors;
    if (plan->request->design == DESIGN_LHS)
        return runs_of_latin_hypercube(factors, count, plan->rng);
    g_autoptr(Points) points = plan->request->design == DESIGN_RANDOM
                                   ? factors_draw(factors, count, existing, plan->rng)
                                   : design_optimal_thorough(factors, count, existing, plan->rng);
    return runs_of_points(factors, points);
}

/* The points of the first problem that the design is crossed with, or all. */
static Points *points_to_augment(const Plan *plan, const Points *existing)
{
    Points *points = points_new(existing->width);
    for (size_t i = 0; i < existing->count; i++)
        if (!plan->problems || points_find(plan->problems, points_row(existing, i)) == 0)
            points_append(points, points_row(existing, i));
    return points;
}

static Points *place_everywhere(const Plan *plan, const Points *runs, const Points *avoid,
                                size_t *replaced)
{
    if (plan_problems(plan) > 1)
        add_note(plan->notes, "the design is crossed with the %zu problems", plan_problems(plan));
    return place_runs(plan->factors, plan->problems, runs, avoid, replaced, plan->rng);
}

static Points *sample_spread(const Plan *plan, Study *study, GError **error)
{
    size_t count = plan->request->runs, replaced;
    if (!count)
        count = sample_usual_runs(plan->factors->count);
    size_t wanted = count * plan_problems(plan);
    if (wanted > SAMPLE_MOST_POINTS) {
        error_usage(error, "%zu runs for each of %zu problems are more than %d points", count,
                    plan_problems(plan), SAMPLE_MOST_POINTS);
        return NULL;
    }
    g_autoptr(Points) existing = study_points(study, error);
    if (!existing)
        return NULL;
    g_autoptr(Points) augmented = points_to_augment(plan, existing);
    g_autoptr(Points) runs = spread_runs(plan, count, augmented);
    Points *points = place_everywhere(plan, runs, existing, &replaced);
    if (points->count < wanted && space_blind_tries(study_space(study)))
        add_note(plan->notes,
                 "valid points are very rare: %zu new ones were found among %.2g combinations "
                 "tried at random",
                 points->count, space_blind_tries(study_space(study)));
    else if (points->count < wanted && plan->request->runs)
        add_note(plan->notes, "%zu points were asked for, but only %zu new valid ones were found",
                 wanted, points->count);
    return points;
}

Points *sample_design(Study *study, const SampleRequest *request, GPtrArray *notes, GError **error)
{
    g_auto(Plan) plan = {.notes = notes, .request = request, .rng = random_new(request->seed, 0)};
    if (!choose_factors(&plan, study, error))
        return NULL;
    if (request->design == DESIGN_FULL || !plan.factors->count)
        return full_factorial(&plan, error);
    if (request->design != DESIGN_PB && request->design != DESIGN_FF)
        return sample_spread(&plan, study, error);
    g_autoptr(Points) runs = two_level_runs(&plan, error);
    if (!runs)
        return NULL;
    size_t replaced;
    Points *points = place_everywhere(&plan, runs, NULL, &replaced);
    design_describe_damage(notes, plan.factors, points, runs->count * plan_problems(&plan),
                           replaced);
    return points;
}
