/* The two-tier method. A Plackett-Burman design finds the key parameters and a fraction covers
 * those; runs at interior levels then expose curvature, and the rest of the budget measures what
 * a regression predicts to be best. Each round works the designs out afresh, and proposes
 * the first that the study has not taken whole. */
#include "optimise/strategy_two_tier.h"

#include "analysis/explanation.h"
#include "design/placement.h"
#include "doe/two_level.h"
#include "optimise/key_factors.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/ranker.h"

#include <float.h>
#include <math.h>

enum {
    MOST_FRACTION_RUNS = 128,
    BUDGET_PER_LEADER = 20, /* one run in so many goes to a predicted best */
    CONTENDERS = 32,        /* for the best overall, from each problem */
    LEADER_ROUNDS = 8       /* at most, with a new fit for each */
};

/* The largest error in the method's paper. A regression that does worse has missed something. */
static const double MOST_PERCENT_ERROR = 5;

typedef struct {
    const SearchContext *context;
    Points *problems; /* that each design is crossed with, or NULL */
    size_t copies;    /* their number, or 1 */
    Factors *factors;
    size_t room; /* for designs, which leave some of the budget to the predicted best */
    gsl_rng *rng;
} Campaign;

static void campaign_clear(Campaign *campaign)
{
    points_free(campaign->problems);
    factors_free(campaign->factors);
    gsl_rng_free(campaign->rng);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Campaign, campaign_clear)

static Campaign campaign_new(const SearchContext *context)
{
    const Space *space = context->space;
    Campaign campaign = {.context = context, .rng = random_new(context->seed, 0)};
    g_autoptr(Points) problems = problems_to_cross(space, campaign.rng);
    size_t chosen = space->n_parameters - space->n_problem;
    if (problems && context->budget / problems->count >= 3 * (chosen + 1))
        campaign.problems = g_steal_pointer(&problems);
    campaign.copies = campaign.problems ? campaign.problems->count : 1;
    campaign.factors =
        factors_of_problem(space, campaign.problems ? campaign.problems->values : NULL);
    size_t leaders = MAX(context->budget / BUDGET_PER_LEADER, campaign.copies);
    size_t spent = context->taken->count + leaders;
    campaign.room = context->budget - MIN(spent, context->budget);
    return campaign;
}

/* Append RUNS to POINTS for every problem, with near points in place of the invalid. */
static void place(Campaign *campaign, const Points *runs, Points *points)
{
    size_t replaced;
    g_autoptr(Points) placed =
        place_runs(campaign->factors, campaign->problems, runs, NULL, &replaced, campaign->rng);
    for (size_t i = 0; i < placed->count; i++)
        points_add(points, points_row(placed, i));
}

/* The first of POINTS that are not yet taken, up to ROOM of them. */
static Points *untaken(const SearchContext *context, const Points *points, size_t room)
{
    Points *fresh = points_new(points->width);
    for (size_t i = 0; i < points->count && fresh->count < room; i++)
        if (points_find(context->taken, points_row(points, i)) < 0)
            points_append(fresh, points_row(points, i));
    return fresh;
}

/* The first tier, with its mirror image where the budget is ample, and a centre point. */
static Points *screening(Campaign *campaign)
{
    size_t count = campaign->factors->count, runs = count / 4 * 4 + 4;
    g_autoptr(Points) design = runs <= PB_MOST_RUNS         ? doe_plackett_burman(count, runs)
                               : count < FRACTION_MOST_RUNS ? doe_fraction_of_resolution(count, 3)
                                                            : points_new(count);
    if (8 * design->count * campaign->copies <= campaign->context->budget)
        doe_fold_over(design);
    g_autoptr(Points) corners = runs_of_two_level(campaign->factors, design);
    g_autoptr(Points) centre = centre_runs(campaign->factors, 1);
    Points *points = points_new(campaign->context->space->n_parameters);
    place(campaign, corners, points);
    place(campaign, centre, points);
    return points;
}

/* The objective of the runs in SCREEN, and NaN for the others. */
static double *screened_values(const SearchContext *context, const Points *screen)
{
    const Runs *runs = context->runs;
    double *response = g_new(double, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        response[i] =
            points_find(screen, points_row(runs->points, i)) < 0 ? NAN : runs->objective[i];
    return response;
}

/* The most factors whose interactions a fraction of RUNS keeps clear of each other. */
static size_t factors_at_resolution_five(size_t runs)
{
    for (size_t count = g_bit_storage(runs) - 1;; count++) {
        g_autoptr(Points) design = doe_fraction_of_resolution(count + 1, 5);
        if (design->count > runs)
            return count;
    }
}

/* The second tier, on up to two sevenths of the budget: the key parameters at resolution V, with
 * the others at their best levels. */
static Points *fraction(Campaign *campaign, const Points *screen)
{
    const Space *space = campaign->context->space;
    const Factors *all = campaign->factors;
    g_autofree double *values = screened_values(campaign->context, screen);
    g_autoptr(Effects) effects = effects_of_objective(space, campaign->context->runs, values);
    g_autofree bool *varied = g_new0(bool, space->n_parameters);
    for (size_t f = 0; f < all->count; f++)
        varied[all->factor[f].parameter] = true;
    size_t runs =
        CLAMP(campaign->context->budget / campaign->copies * 2 / 7, 1, MOST_FRACTION_RUNS);
    keep_strongest(space, effects, factors_at_resolution_five(runs), varied);
    g_autoptr(Factors) key = factors_new(space, varied, all->held);
    Points *points = points_new(space->n_parameters);
    if (!key->count)
        return points;
    set_best_levels(space, campaign->context->runs, values, effects, key->held);
    g_autoptr(Points) design = doe_fraction_of_resolution(key->count, 5);
    g_autoptr(Points) key_runs = runs_of_two_level(key, design);
    g_autoptr(Points) wanted = points_of_runs(key, key_runs);
    g_autoptr(Points) whole_runs = runs_of_points(all, wanted);
    place(campaign, whole_runs, points);
    return points;
}

/* A Latin hypercube over all the levels. It is not crossed with the problems, since a regression
 * learns more from new configurations than from the same ones again. */
static Points *interior(Campaign *campaign)
{
    const SearchContext *context = campaign->context;
    g_autoptr(Factors) factors = factors_of_problem(context->space, NULL);
    g_autoptr(Points) runs = runs_of_latin_hypercube(factors, campaign->room, campaign->rng);
    size_t replaced;
    return place_runs(factors, NULL, runs, context->taken, &replaced, campaign->rng);
}

static Points *designed_points(Campaign *campaign)
{
    g_autoptr(Points) screen = screening(campaign);
    Points *fresh = untaken(campaign->context, screen, campaign->room);
    if (fresh->count)
        return fresh;
    points_free(fresh);
    g_autoptr(Points) second = fraction(campaign, screen);
    if ((fresh = untaken(campaign->context, second, campaign->room))->count)
        return fresh;
    points_free(fresh);
    return interior(campaign);
}

/* ---- The predicted best ---- */

Surrogate *two_tier_regression(const Space *space, const Runs *runs, ModelSpec *spec)
{
    static char *const models[] = {"stepwise", BOTTLENECK_MODEL, "auto"};
    Surrogate *best = NULL;
    double least = NAN;
    spec->model = models[0];
    for (size_t m = 0; m < G_N_ELEMENTS(models); m++) {
        if (g_str_equal(models[m], "auto") && !(least > MOST_PERCENT_ERROR))
            break;
        g_autoptr(Surrogate) surrogate =
            surrogate_fit(space, runs, &(ModelSpec){.model = models[m], .seed = spec->seed}, NULL);
        if (!surrogate)
            continue;
        g_autofree double *held_out = surrogate_held_out(surrogate);
        double error = misses_measure(held_out, runs->objective, runs->count).percent;
        if (!best || error < least) {
            surrogate_free(best);
            best = g_steal_pointer(&surrogate);
            least = error;
            spec->model = models[m];
        }
    }
    return best;
}

/* The problems of COUNT random points. */
static Points *some_problems(const Campaign *campaign, size_t count)
{
    const Space *space = campaign->context->space;
    g_autoptr(gsl_rng) rng = random_new(campaign->context->seed, campaign->context->taken->count);
    g_autoptr(Points) drawn = space_draw(space, NULL, count, campaign->context->taken, rng);
    Points *problems = points_new(space->n_problem);
    for (size_t i = 0; i < drawn->count; i++)
        points_add(problems, points_row(drawn, i));
    return problems;
}

/* Of CANDIDATES, the configuration whose predicted geometric mean over PROBLEMS is best, as a point
 * in each of them. */
static Points *best_overall(const Space *space, const Surrogate *surrogate,
                            const Points *candidates, const Points *problems)
{
    Points *best = points_new(candidates->width);
    g_autofree double *predicted = g_new(double, problems->count);
    double least = INFINITY;
    for (size_t c = 0; c < candidates->count; c++) {
        g_autoptr(Points) points = points_new(candidates->width);
        for (size_t p = 0; p < problems->count; p++)
            memcpy(points_row(points, points_append(points, points_row(candidates, c))),
                   points_row(problems, p), problems->width * sizeof(Value));
        surrogate_mean(surrogate, points, predicted);
        double cost = 0;
        for (size_t p = 0; p < problems->count; p++)
            cost += (space->maximize ? -1 : 1) * log(fmax(predicted[p], DBL_MIN));
        if (cost < least && aggregate_valid(space, points->values, problems)) {
            least = cost;
            points_free(best);
            best = g_steal_pointer(&points);
        }
    }
    return best;
}

/* The untaken points that a regression on the runs likes best, about COUNT in all. */
static Points *predicted_best(const Campaign *campaign, const Points *problems, size_t count)
{
    const SearchContext *context = campaign->context;
    const Space *space = context->space;
    ModelSpec spec = {.seed = context->seed};
    g_autoptr(Surrogate) surrogate = two_tier_regression(space, context->runs, &spec);
    g_autoptr(Points) points = points_new(space->n_parameters);
    bool overall = surrogate && space->aggregate && campaign->problems;
    for (size_t p = 0; surrogate && p < problems->count; p++) {
        size_t each = overall ? CONTENDERS : MAX(count / problems->count, 1);
        g_autoptr(Points) best =
            best_predicted(space, context->runs, surrogate, points_row(problems, p), each,
                           context->taken, context->seed);
        for (size_t i = 0; i < best->count; i++)
            points_add(points, points_row(best, i));
    }
    return overall ? best_overall(space, surrogate, points, campaign->problems)
                   : g_steal_pointer(&points);
}

static Points *leaders(Campaign *campaign)
{
    const SearchContext *context = campaign->context;
    size_t left = context->budget - context->taken->count;
    size_t batch = MAX(context->budget / (LEADER_ROUNDS * BUDGET_PER_LEADER), context->width);
    g_autoptr(Points) some = campaign->problems ? NULL : some_problems(campaign, MIN(batch, left));
    g_autoptr(Points) points = predicted_best(campaign, some ? some : campaign->problems, batch);
    /* There are none if no run has succeeded, or those problems are exhausted. */
    return points->count
               ? untaken(context, points, left)
               : space_draw(context->space, NULL, MIN(batch, left), context->taken, campaign->rng);
}

static Points *propose(void *state G_GNUC_UNUSED, const SearchContext *context,
                       GError **error G_GNUC_UNUSED)
{
    g_auto(Campaign) campaign = campaign_new(context);
    g_autoptr(Points) designed =
        campaign.room && campaign.factors->count ? designed_points(&campaign) : NULL;
    return designed && designed->count ? g_steal_pointer(&designed) : leaders(&campaign);
}

static void *open_nothing(void)
{
    return NULL;
}

const Strategy strategy_two_tier = {"two-tier", open_nothing, propose, g_free};
