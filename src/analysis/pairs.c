#include "analysis/pairs.h"

#include "dataset/ranking.h"

#include <gsl/gsl_math.h>

/* With fewer degrees of freedom within problems, the scatter is taken across them. */
enum { LEAST_FREEDOM = 4 };

/* One side's points as points of A's space. */
typedef struct {
    Runs runs; /* the side's own, but for the status and the objective */
    Ranking *ranking;
    Points *measured;
    const Standing **standings; /* of those; NULL for one that failed */
} Matched;

static void matched_clear(Matched *matched)
{
    g_free(matched->runs.status);
    g_free(matched->runs.objective);
    ranking_free(matched->ranking);
    points_free(matched->measured);
    g_free(matched->standings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matched, matched_clear)

/* The parameter NAME of SPACE, or -1. */
static int find_parameter(const Space *space, const char *name)
{
    int index = space_find(space, name);
    return index >= 0 && (size_t)index < space->n_parameters ? index : -1;
}

static bool check_parameters(const Side *own, const Side *other, GError **error)
{
    for (size_t p = 0; p < own->space->n_parameters; p++) {
        const Parameter *parameter = &own->space->parameters[p];
        if (find_parameter(other->space, parameter->name) >= 0 || parameter->has_default ||
            parameter->levels->count == 1)
            continue;
        g_autofree char *hint =
            suggestion(parameter->name, (const char *const *)other->space->names);
        return error_fail(error, "%s has no parameter '%s', and %s gives it no default%s",
                          other->name, parameter->name, own->name, hint);
    }
    return true;
}

static bool check_units(const Side sides[SIDES], const char *response, GError **error)
{
    const char *a = space_unit(sides[SIDE_A].space, response);
    const char *b = space_unit(sides[SIDE_B].space, response);
    return !a || !b || g_str_equal(a, b) ||
           error_fail(error, "%s is in %s in %s, but in %s in %s", response, a, sides[SIDE_A].name,
                      b, sides[SIDE_B].name);
}

/* PLACES has, for each parameter of FROM, its place in TO or -1. False if TO has no such point. */
static bool translate(const Space *from, const Space *to, const int *places, const Value *point,
                      Value *translated)
{
    for (size_t p = 0; p < to->n_parameters; p++)
        translated[p] = to->parameters[p].default_level;
    for (size_t p = 0; p < from->n_parameters; p++)
        if (places[p] >= 0)
            translated[places[p]] = point[p];
        else if (!value_equal(point[p], from->parameters[p].default_level))
            return false;
    return true;
}

/* A run that succeeded without giving the response is no failure: it is as if never made. */
static bool match(const Side *side, const Space *common, const char *response, Matched *matched,
                  GError **error)
{
    const Space *space = side->space;
    const Runs *runs = side->runs;
    double *values = runs_response(runs, space, response, error);
    if (!values) {
        g_prefix_error(error, "%s: ", side->name);
        return false;
    }
    matched->runs = *runs;
    matched->runs.objective = values;
    matched->runs.objectives = NULL;
    matched->runs.status = g_memdup2(runs->status, runs->count * sizeof *runs->status);
    matched->measured = points_new(common->n_parameters);
    g_autofree int *places = g_new(int, space->n_parameters);
    for (size_t p = 0; p < space->n_parameters; p++)
        places[p] = find_parameter(common, space->names[p]);
    g_autofree Value *point = g_new(Value, common->n_parameters);
    g_autoptr(Points) failed = points_new(common->n_parameters);
    for (size_t i = 0; i < runs->count; i++)
        if (runs->status[i] == RUN_OK && isnan(values[i]))
            matched->runs.status[i] = RUN_NO_RESULT;
        else if (runs->status[i] != RUN_OK &&
                 translate(space, common, places, points_row(runs->points, i), point))
            points_append(failed, point);

    matched->ranking = ranking_new(space, &matched->runs);
    matched->standings = g_new0(const Standing *, matched->ranking->count + failed->count + 1);
    for (size_t i = 0; i < matched->ranking->count; i++) {
        const Standing *standing = &matched->ranking->standings[i];
        if (translate(space, common, places, standing->point, point))
            matched->standings[points_append(matched->measured, point)] = standing;
    }
    for (size_t i = 0; i < failed->count; i++)
        points_add(matched->measured, points_row(failed, i));
    return true;
}

bool pair_works(const Pair *pair)
{
    return pair->runs[SIDE_A] && pair->runs[SIDE_B];
}

double pairs_cost(const Pairs *pairs, double value)
{
    return (pairs->maximize ? -1 : 1) * (pairs->unit ? value / pairs->unit : log(value));
}

double pairs_value(const Pairs *pairs, double cost)
{
    cost *= pairs->maximize ? -1 : 1;
    return pairs->unit ? cost * pairs->unit : exp(cost);
}

/* List the points of both in order, unless they fail in both. */
static void join(Pairs *pairs, const Matched *const matched[SIDES])
{
    const Points *own = matched[SIDE_A]->measured;
    size_t common = 0;
    for (size_t a = 0; a < own->count; a++) {
        ssize_t b = points_find(matched[SIDE_B]->measured, points_row(own, a));
        common += b >= 0;
        if (b >= 0 && (matched[SIDE_A]->standings[a] || matched[SIDE_B]->standings[b]))
            points_append(pairs->points, points_row(own, a));
    }
    points_sort(pairs->points, 0);
    pairs->count = pairs->points->count;
    pairs->pairs = g_new0(Pair, pairs->count);
    for (int side = 0; side < SIDES; side++) {
        pairs->unpaired[side] = matched[side]->measured->count - common;
        for (size_t i = 0; i < pairs->count; i++) {
            Pair *pair = &pairs->pairs[i];
            pair->point = points_row(pairs->points, i);
            pair->problem = points_intern(pairs->problems, pair->point);
            const Standing *standing =
                matched[side]->standings[points_find(matched[side]->measured, pair->point)];
            pair->medians[side] = standing ? standing->median : NAN;
            pair->runs[side] = standing ? standing->runs : 0;
            pair->feasible[side] = standing && !standing->excess;
        }
    }
}

/* Values of either sign have no ratios, so their changes are shares of A's mean size. */
static double choose_unit(const Pairs *pairs)
{
    bool positive = true;
    double sum = 0, count = 0;
    for (const Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        positive &= !(pair->medians[SIDE_A] <= 0 || pair->medians[SIDE_B] <= 0);
        sum += pair->runs[SIDE_A] ? fabs(pair->medians[SIDE_A]) : 0;
        count += pair->runs[SIDE_A] > 0;
    }
    return positive ? 0 : sum > 0 ? sum / count : 1;
}

/* The variance of each median by the side's own repeats: NaN if it has none, and 0 if it is exact.
 */
static void take_results(Pairs *pairs, int side, const Space *space, const Ranking *ranking)
{
    bool exact = space->deterministic && !space->recorded;
    pairs->freedom[side] = exact ? INFINITY : 0;
    for (size_t i = 0; i < ranking->count; i++)
        pairs->freedom[side] += (double)ranking->standings[i].runs - 1;
    for (Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        double median = pair->medians[side], runs = (double)pair->runs[side];
        double deviation = exact ? 0 : ranking->noise * (ranking->relative ? median : 1);
        deviation /= pairs->unit ? pairs->unit : median;
        pair->results[side].cost = pairs_cost(pairs, median);
        pair->results[side].variance[side] = gsl_pow_2(deviation) * (runs > 2 ? M_PI_2 : 1) / runs;
    }
}

/* The variance of the changes about the mean of their problem or, unless WITHIN, of all. */
static double scatter(const Pairs *pairs, bool within, double *freedom)
{
    double squares = 0, mean = 0, count = 0;
    *freedom = 0;
    for (const Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        if (within && pair > pairs->pairs && pair->problem != pair[-1].problem)
            mean = count = 0;
        if (!pair_works(pair))
            continue;
        double step = pair->results[SIDE_B].cost - pair->results[SIDE_A].cost - mean;
        *freedom += count > 0;
        mean += step / ++count;
        squares += step * step * (count - 1) / count;
    }
    return squares / *freedom;
}

static bool is_single(const Pairs *pairs, const Pair *pair, int side)
{
    return pair->runs[side] == 1 && isfinite(pairs->freedom[side]);
}

/* A single run may be an outlier, of which the repeats of other points say nothing. So the scatter
 * of the changes is put down to such runs, wherever that makes them less certain. */
static void doubt_single_runs(Pairs *pairs)
{
    double *freedom = &pairs->freedom[SOURCE_SCATTER], variance = scatter(pairs, true, freedom);
    if (*freedom < LEAST_FREEDOM)
        variance = scatter(pairs, false, freedom);
    double working = 0, singles = 0;
    for (const Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        working += pair_works(pair);
        singles +=
            pair_works(pair) * (is_single(pairs, pair, SIDE_A) + is_single(pairs, pair, SIDE_B));
    }
    variance *= working / fmax(singles, working);
    for (Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++)
        for (int side = 0; side < SIDES; side++) {
            double *own = pair->results[side].variance;
            if (is_single(pairs, pair, side) && *freedom > 0 && !(own[side] >= variance)) {
                own[side] = 0;
                own[SOURCE_SCATTER] = variance;
            }
        }
}

Pairs *pairs_new(const Side sides[SIDES], const char *response, bool maximize, GError **error)
{
    const Side *a = &sides[SIDE_A], *b = &sides[SIDE_B];
    g_auto(Matched) first = {0};
    g_auto(Matched) second = {0};
    if (!check_parameters(a, b, error) || !check_parameters(b, a, error) ||
        !check_units(sides, response, error) || !match(a, a->space, response, &first, error) ||
        !match(b, a->space, response, &second, error))
        return NULL;
    g_autoptr(Pairs) pairs = g_new(Pairs, 1);
    *pairs = (Pairs){.space = a->space,
                     .maximize = maximize,
                     .points = points_new(a->space->n_parameters),
                     .problems = points_new(a->space->n_problem)};
    join(pairs, (const Matched *const[]){&first, &second});
    if (!pairs->count) {
        error_fail(error,
                   "%s and %s have no point in common with a value of %s; 'gpudse sample "
                   "--points' queues the points that 'gpudse export' lists",
                   a->name, b->name, response);
        return NULL;
    }
    pairs->unit = choose_unit(pairs);
    take_results(pairs, SIDE_A, a->space, first.ranking);
    take_results(pairs, SIDE_B, b->space, second.ranking);
    doubt_single_runs(pairs);
    return g_steal_pointer(&pairs);
}

void pairs_free(Pairs *pairs)
{
    if (!pairs)
        return;
    g_free(pairs->pairs);
    points_free(pairs->points);
    points_free(pairs->problems);
    g_free(pairs);
}
