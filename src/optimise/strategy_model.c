/* Active learning for a surrogate of the whole space: a D-optimal start, then batches of the points
 * that most reduce the automatic model's uncertainty about a random pool of others. */
#include "optimise/strategy.h"

#include "design/design.h"
#include "models/informative.h"
#include "surrogate/feasibility.h"
#include "surrogate/surrogate.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    FEWEST_FITTED = 5, /* successes, below which a model is no guide */
    POOL = 700,
    POOL_PER_PICK = 4,
    MOST_PENDING = 200,
    FEASIBILITY_POINTS = 400
};
#define GROWTH 0.25 /* of the study, in one batch */
#define LEAST_CHANCE 0.02

/* The chance that a run succeeds at each of POINTS. Free with g_free(). */
static double *success_chances(const SearchContext *context, const Points *points)
{
    size_t count = points->count;
    g_autoptr(Encoding) encoding = encoding_new(context->space);
    g_autofree double *x = encoding_points(encoding, points);
    g_autoptr(Ranking) ranking = ranking_new(context->space, context->runs);
    g_autoptr(Points) sample = feasibility_sample(context->runs, ranking, FEASIBILITY_POINTS);
    g_autoptr(Classifier) feasibility = feasibility_fit(encoding, sample, ranking);
    double *chances = g_new(double, count);
    if (feasibility)
        classifier_predict(feasibility, x, count, chances);
    for (size_t i = 0; i < count; i++)
        chances[i] = feasibility ? fmax(chances[i], LEAST_CHANCE) : 1;
    return chances;
}

/* The latest points that are queued but have no run yet. */
static Points *pending(const SearchContext *context)
{
    Points *points = points_new(context->space->n_parameters);
    for (size_t i = context->taken->count; i-- > 0 && points->count < MOST_PENDING;)
        if (points_find(context->runs->points, points_row(context->taken, i)) < 0)
            points_append(points, points_row(context->taken, i));
    return points;
}

/* Choose among the POINTS from FIRST on, as if those before had been measured. */
static void choose_jointly(const Surrogate *model, const Points *points, const double *chances,
                           size_t first, size_t count, size_t *chosen)
{
    g_autofree double *noise = g_new(double, points->count);
    g_autofree double *covariance = surrogate_covariance(model, points, noise);
    CandidatePool pool = {points->count, covariance, noise, chances};
    for (size_t i = 0; i < first; i++)
        informative_observe(&pool, i);
    informative_choose(&pool, first, count, chosen);
}

/* In a large study one point says little about the others in a pool. Draw them in proportion to
 * their uncertainty instead, by Efraimidis and Spirakis's keys. */
static void choose_singly(const Surrogate *model, const Points *points, const double *chances,
                          size_t count, size_t *chosen, gsl_rng *rng)
{
    g_autofree Prediction *predictions = g_new(Prediction, points->count);
    surrogate_predict(model, points, predictions);
    const ResponseTransform *scale = surrogate_scale(model);
    g_autofree double *keys = g_new(double, points->count);
    for (size_t i = 0; i < points->count; i++) {
        double width = transform_cost(scale, predictions[i].upper) -
                       transform_cost(scale, predictions[i].lower);
        keys[i] = log(gsl_rng_uniform_pos(rng)) / (chances[i] * fmax(width, 0));
    }
    g_autofree size_t *order = g_new(size_t, points->count);
    gsl_sort_index(order, keys, 1, points->count);
    memcpy(chosen, order + points->count - count, count * sizeof *order);
}

static Points *choose(const SearchContext *context, size_t count, gsl_rng *rng)
{
    bool jointly = count * POOL_PER_PICK <= POOL;
    g_autoptr(Points) drawn =
        space_draw(context->space, NULL, MAX(POOL, count * POOL_PER_PICK), context->taken, rng);
    if (drawn->count <= count)
        return g_steal_pointer(&drawn);
    g_autoptr(Points) pool = jointly ? pending(context) : points_new(drawn->width);
    size_t first = pool->count;
    for (size_t i = 0; i < drawn->count; i++)
        points_append(pool, points_row(drawn, i));

    g_autoptr(Surrogate) model =
        surrogate_fit(context->space, context->runs, &(ModelSpec){.quick = true}, NULL);
    g_autofree double *chances = success_chances(context, pool);
    g_autofree size_t *chosen = g_new(size_t, count);
    if (jointly)
        choose_jointly(model, pool, chances, first, count, chosen);
    else
        choose_singly(model, pool, chances, count, chosen, rng);
    Points *points = points_new(pool->width);
    for (size_t i = 0; i < count; i++)
        points_append(points, points_row(pool, chosen[i]));
    return points;
}

static Points *propose(void *state G_GNUC_UNUSED, const SearchContext *context,
                       GError **error G_GNUC_UNUSED)
{
    const Space *space = context->space;
    size_t taken = context->taken->count, successes = 0;
    if (taken >= context->budget)
        return points_new(space->n_parameters);
    for (size_t i = 0; i < context->runs->count; i++)
        successes += context->runs->status[i] == RUN_OK;
    g_autoptr(gsl_rng) rng = random_new(context->seed, taken);

    /* The start has room for a line and a curve in each parameter. */
    size_t start = 2 * space->n_parameters + 4, room = context->budget - taken;
    size_t count = taken < start ? start - taken : (size_t)(GROWTH * taken);
    count = MAX(count, context->width);
    if (room < count + count / 2)
        count = room;
    if (taken >= start && successes >= FEWEST_FITTED)
        return choose(context, count, rng);
    if (taken >= start)
        return space_draw(space, NULL, count, context->taken, rng);
    return design_optimal(space, NULL, count, context->taken, rng);
}

static void *open_state(void)
{
    return NULL;
}

const Strategy strategy_model = {"model", open_state, propose, g_free};
