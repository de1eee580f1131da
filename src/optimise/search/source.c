#include "optimise/search/source.h"

#include "base/error.h"
#include "optimise/search/constants.h"
#include "optimise/search/transfer.h"
#include "surrogate/feasibility.h"
#include "surrogate/surrogate.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    REFERENCE = 512, /* random points that set the scale of the scores */
    MOST_CLASSIFIED = 400,
    POOL = 4000,       /* random points among which favourites are sought */
    FAVOURED = 120,    /* the best of the pool */
    THEIR_LEADERS = 20 /* measured points that join it */
};

struct Source {
    const Space *space, *theirs;
    Ranking *ranking;
    Points *leader; /* their best point, which fills in the parameters that we lack */
    ResponseTransform transform;
    Surrogate *model;
    Encoding *encoding;
    Classifier *feasibility; /* or NULL */
    double centre, scale;
};

/* Their prediction of each of their POINTS, on a scale on which more is better. */
static double *merits(const Source *source, const Points *points)
{
    double *merit = g_new(double, points->count + 1);
    surrogate_mean(source->model, points, merit);
    for (size_t i = 0; i < points->count; i++)
        merit[i] = -transform_cost(&source->transform, merit[i]);
    return merit;
}

static void set_scale(Source *source, uint64_t seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    g_autoptr(Points) sample = space_draw(source->space, NULL, REFERENCE, NULL, rng);
    g_autoptr(Points) translated =
        transfer_points(source->space, sample, source->theirs, source->leader);
    g_autofree double *merit = merits(source, translated);
    source->centre = gsl_stats_mean(merit, 1, sample->count);
    source->scale = gsl_stats_sd_with_fixed_mean(merit, 1, sample->count, source->centre);
}

Source *source_new(const Space *space, const Space *theirs, const Runs *runs, uint64_t seed,
                   GError **error)
{
    g_autoptr(Source) source = g_new0(Source, 1);
    *source = (Source){.space = space, .theirs = theirs, .ranking = ranking_new(theirs, runs)};
    if (!source->ranking->count) {
        error_fail(error, "none of their points is sound");
        return NULL;
    }
    source->model = surrogate_fit(theirs, runs, &(ModelSpec){.quick = true}, error);
    if (!source->model)
        return NULL;
    source->transform = transform_of_objective(theirs, runs);
    source->encoding = encoding_new(theirs);
    source->leader = points_new(theirs->n_parameters);
    points_append(source->leader, source->ranking->standings[0].point);
    set_scale(source, seed);
    if (!(source->scale > 1e-9 * fabs(source->centre) && isfinite(source->scale))) {
        error_fail(error, "they do not tell these points apart");
        return NULL;
    }
    g_autoptr(Points) sample = feasibility_sample(runs, source->ranking, MOST_CLASSIFIED);
    source->feasibility = feasibility_fit(source->encoding, sample, source->ranking);
    return g_steal_pointer(&source);
}

void source_free(Source *source)
{
    if (!source)
        return;
    classifier_free(source->feasibility);
    surrogate_free(source->model);
    encoding_free(source->encoding);
    ranking_free(source->ranking);
    points_free(source->leader);
    g_free(source);
}

double *source_scores(const Source *source, const Points *points)
{
    g_autoptr(Points) translated =
        transfer_points(source->space, points, source->theirs, source->leader);
    double *score = merits(source, translated);
    g_autofree double *chance = g_new(double, points->count + 1);
    if (source->feasibility) {
        g_autofree double *x = encoding_points(source->encoding, translated);
        classifier_predict(source->feasibility, x, points->count, chance);
    }
    for (size_t i = 0; i < points->count; i++) {
        score[i] = fmin(fmax((score[i] - source->centre) / source->scale, WORST_SOURCE_SCORE), 10);
        if (source->feasibility && score[i] > 0)
            score[i] *= fmin(2 * chance[i], 1);
    }
    return score;
}

/* Random points, and their leaders, with random levels in place of those that we or they lack. */
static Points *draw_pool(const Source *source, const Points *taken, gsl_rng *rng)
{
    const Space *space = source->space;
    Points *pool = space_draw(space, NULL, POOL, taken, rng);
    g_autoptr(Points) theirs = points_new(source->theirs->n_parameters);
    for (size_t i = 0; i < MIN(MIN(source->ranking->count, THEIR_LEADERS), pool->count); i++)
        points_append(theirs, source->ranking->standings[i].point);
    g_autoptr(Points) leaders = transfer_points(source->theirs, theirs, space, pool);
    for (size_t i = 0; i < leaders->count; i++) {
        Value *point = points_row(leaders, i);
        for (size_t p = 0; p < space->n_parameters; p++)
            if (p < space->n_problem || !parameter_contains(&space->parameters[p], point[p]))
                point[p] = points_row(pool, i)[p];
        space_settle(space, point);
        if (space_valid(space, point) && points_find(taken, point) < 0)
            points_add(pool, point);
    }
    return pool;
}

/* In how many parameters POINT differs from the nearest of CHOSEN. */
static size_t novelty(const Value *point, const Points *chosen)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < chosen->count; i++) {
        size_t apart = 0;
        for (size_t p = 0; p < chosen->width; p++)
            apart += !value_equal(point[p], points_row(chosen, i)[p]);
        least = MIN(least, apart);
    }
    return least;
}

Points *source_favourites(const Source *source, size_t count, const Points *taken, gsl_rng *rng)
{
    g_autoptr(Points) pool = draw_pool(source, taken, rng);
    g_autofree double *score = source_scores(source, pool);
    size_t favoured = MIN(MAX(pool->count * FAVOURED / POOL, count), pool->count);
    g_autofree size_t *order = g_new(size_t, favoured);
    gsl_sort_largest_index(order, favoured, score, 1, pool->count);

    Points *chosen = points_new(pool->width);
    while (chosen->count < MIN(count, favoured)) {
        const Value *next = NULL;
        size_t most = 0;
        for (size_t i = 0; i < favoured; i++) {
            size_t apart = novelty(points_row(pool, order[i]), chosen);
            if (apart > most) {
                most = apart;
                next = points_row(pool, order[i]);
            }
        }
        points_append(chosen, next);
    }
    return chosen;
}
