#include "optimise/table/contenders.h"

#include <math.h>

enum {
    DRAWS = 128,     /* draws of what a problem's contenders could turn out to cost */
    CONTENDERS = 32, /* of a problem, beyond those that a round may take */
    MOST_OFFERS = 256,
};

/* A point, and the share of speed that its problem is expected to gain once it is measured. */
typedef struct {
    const Value *point;
    double gain;
    size_t order;
} Offer;

/* A value on the surrogate's scale, signed so that less is better. */
static double signed_cost(const Ranker *ranker, double scaled)
{
    return transform_cost(&(ResponseTransform){NAN, 1, ranker->observations->transform.maximize},
                          scaled);
}

/* DRAWS penalised costs for each of POINTS. Every problem gets the same SEED, so that chance does
 * not favour one. */
static double *draw_costs(const Ranker *ranker, const Points *points, uint64_t seed)
{
    g_autofree double *penalties = g_new0(double, points->count);
    ranker_penalise(ranker, points, penalties);
    double *draws = g_new(double, points->count *DRAWS), sign = signed_cost(ranker, 1);
    surrogate_draws(ranker->surrogate, points, DRAWS, seed, draws);
    for (size_t i = 0; i < points->count * DRAWS; i++)
        draws[i] = sign * draws[i] + penalties[i / DRAWS];
    return draws;
}

/* The mean amount by which the draws of a contender undercut the BEST so far. One that never
 * does gets how near it comes, as a number below zero. */
static double expected_gain(const double *draws, const double *best)
{
    double sum = 0, nearest = -INFINITY;
#pragma omp simd reduction(+ : sum) reduction(max : nearest)
    for (size_t f = 0; f < DRAWS; f++) {
        double gain = best[f] - draws[f];
        sum += gain > 0 ? gain : 0;
        nearest = gain > nearest ? gain : nearest;
    }
    return sum > 0 ? sum / DRAWS : nearest;
}

/* Greedy batch expected improvement: make COUNT offers among POINTS, each the one that adds the
 * most to those before it. LEADER is the least cost measured for the problem, or infinity. */
static void make_offers(const Points *points, const double *draws, double leader, size_t count,
                        Offer *offers)
{
    g_autofree bool *offered = g_new0(bool, points->count);
    double best[DRAWS];
    for (size_t f = 0; f < DRAWS; f++)
        best[f] = leader;
    for (size_t n = 0; n < count; n++) {
        size_t pick = SIZE_MAX;
        for (size_t i = 0; i < points->count; i++) {
            double gain = expected_gain(draws + i * DRAWS, best);
            if (!offered[i] && (pick == SIZE_MAX || gain > offers[n].gain)) {
                offers[n] = (Offer){points_row(points, i), gain, 0};
                pick = i;
            }
        }
        offered[pick] = true;
        for (size_t f = 0; f < DRAWS; f++)
            best[f] = MIN(best[f], draws[pick * DRAWS + f]);
    }
}

/* The first run of a problem gains nothing alone: it shares the gain of the second. */
static void share_first_gain(Offer *offers, size_t count)
{
    offers[0].gain = count > 1 ? offers[1].gain / 2 : 0;
    for (size_t n = 1; n < count; n++)
        offers[n].gain = fmin(offers[n].gain, offers[n - 1].gain);
}

/* A gain below zero is a distance, which a heavier problem should see as shorter. */
static double weigh(double gain, double weight)
{
    return weight <= 0 ? -INFINITY : gain > 0 ? gain * weight : gain / weight;
}

static int compare_offers(const void *left, const void *right)
{
    const Offer *a = left, *b = right;
    if (!a->point || !b->point)
        return !a->point - !b->point;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void contenders_choose(const SearchContext *context, const Ranker *ranker, const Points *problems,
                       size_t count, Points *chosen)
{
    if (!problems->count)
        return;
    uint64_t seed = context->seed + context->taken->count;
    /* A problem may take a few points, and twice its even share of the round. */
    size_t each = MIN(3 + 2 * count / problems->count, MOST_OFFERS);
    size_t field = CONTENDERS + 2 * each;
    const Observations *observations = ranker->observations;
    g_autoptr(LocalSearch) local_search =
        local_search_new(observations->space, observations, ranker->scoring, problems, seed);
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    g_ptr_array_set_size(fields, problems->count);
    g_autofree Offer *offers = g_new0(Offer, problems->count * each);
#pragma omp parallel for schedule(dynamic)
    for (size_t p = 0; p < problems->count; p++) {
        const Value *problem = points_row(problems, p);
        const Points *points = fields->pdata[p] =
            local_search_best(local_search, problem, field, context->taken, NULL);
        if (!points->count)
            continue;
        g_autofree double *draws = draw_costs(ranker, points, seed);
        size_t first, own = observations_of_problem(observations, problem, &first);
        const Standing *leader = own ? &observations->ranking->standings[first] : NULL;
        bool leads = leader && !(leader->excess > 0);
        size_t made = MIN(each, points->count);
        Offer *mine = offers + p * each;
        make_offers(points, draws,
                    leads ? signed_cost(ranker, transform_cost(surrogate_scale(ranker->surrogate),
                                                               leader->median))
                          : INFINITY,
                    made, mine);
        if (!own && context->focus && !context->weights)
            mine->gain = INFINITY;
        else if (!leads)
            share_first_gain(mine, made);
        for (size_t n = 0; n < made; n++)
            mine[n].gain = weigh(mine[n].gain, search_weight(context, problem));
    }

    for (size_t i = 0; i < problems->count * each; i++)
        offers[i].order = i;
    qsort(offers, problems->count * each, sizeof *offers, compare_offers);
    for (size_t i = 0; i < MIN(count, problems->count * each) && offers[i].point; i++)
        points_append(chosen, offers[i].point);
}
