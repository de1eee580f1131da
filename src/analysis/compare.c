/* Every figure is a weighted sum of independent results, and gets a t-interval with Welch and
 * Satterthwaite's degrees of freedom. Bonferroni's correction allows for the number of problems,
 * and for the number of points from which a winner was picked. */
#include "analysis/compare.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>

#define TAIL 0.025

/* A point this many standard deviations behind the leader could not have been picked by luck. */
#define CONTENDING 3.0

static const PairResult no_result = {.cost = NAN};

static void add(PairResult *sum, const PairResult *term, double weight)
{
    sum->cost += weight * term->cost;
    for (int source = 0; source < SOURCES; source++)
        sum->variance[source] += weight * weight * term->variance[source];
}

static PairResult scaled(const PairResult *result, double factor)
{
    PairResult product = {0};
    add(&product, result, factor);
    return product;
}

static PairResult difference(const PairResult *from, const PairResult *to)
{
    PairResult gap = *to;
    add(&gap, from, -1);
    return gap;
}

static double deviation(const PairResult *result)
{
    return sqrt(result->variance[SIDE_A] + result->variance[SIDE_B] +
                result->variance[SOURCE_SCATTER]);
}

/* Half the width of RESULT's interval, as one of so many TESTS. */
static double half_width(const Pairs *pairs, const PairResult *result, double tests)
{
    double spread = deviation(result), inverse = 0;
    if (!(spread > 0))
        return spread;
    for (int source = 0; source < SOURCES; source++)
        if (result->variance[source] > 0)
            inverse +=
                gsl_pow_2(result->variance[source] / (spread * spread)) / pairs->freedom[source];
    return spread * gsl_cdf_tdist_Qinv(TAIL / tests, 1 / inverse);
}

/* A difference of costs as a change of the response. */
static double as_percent(const Pairs *pairs, double cost)
{
    cost *= pairs->maximize ? -1 : 1;
    return 100 * (pairs->unit ? cost : expm1(cost)) + 0.0;
}

/* The interval is one of so many TESTS, and allows for a BIAS either way. */
static Change change_of(const Comparison *comparison, const PairResult results[SIDES], double tests,
                        double bias)
{
    const Pairs *pairs = comparison->pairs;
    PairResult gap = difference(&results[SIDE_A], &results[SIDE_B]);
    double half = (pairs->maximize ? -1 : 1) * (half_width(pairs, &gap, tests) + bias);
    Change change = {.a = pairs_value(pairs, results[SIDE_A].cost),
                     .b = pairs_value(pairs, results[SIDE_B].cost),
                     .percent = as_percent(pairs, gap.cost),
                     .lower = as_percent(pairs, gap.cost - half),
                     .upper = as_percent(pairs, gap.cost + half)};
    double tolerance = comparison->tolerance;
    if (change.lower > tolerance)
        change.verdict = pairs->maximize ? VERDICT_BETTER : VERDICT_WORSE;
    else if (change.upper < -tolerance)
        change.verdict = pairs->maximize ? VERDICT_WORSE : VERDICT_BETTER;
    else if (change.lower >= -tolerance && change.upper <= tolerance)
        change.verdict = VERDICT_SAME;
    return change;
}

Change comparison_of_pair(const Comparison *comparison, const Pair *pair)
{
    Change change = change_of(comparison, pair->results, 1, 0);
    change.a = pair->medians[SIDE_A];
    change.b = pair->medians[SIDE_B];
    if (!pair_works(pair))
        change.verdict = pair->runs[SIDE_A] ? VERDICT_WORSE : VERDICT_BETTER;
    return change;
}

static const Pair *find_winner(const Pair *pairs, size_t count, int side)
{
    const Pair *winner = NULL;
    for (const Pair *pair = pairs; pair < pairs + count; pair++)
        if (pair->feasible[side] &&
            (!winner || pair->results[side].cost < winner->results[side].cost))
            winner = pair;
    return winner;
}

static size_t count_contenders(const Pair *pairs, size_t count, int side, const Pair *winner)
{
    size_t contenders = 1;
    for (const Pair *pair = pairs; winner && pair < pairs + count; pair++) {
        PairResult gap = difference(&winner->results[side], &pair->results[side]);
        contenders +=
            pair != winner && pair->feasible[side] && gap.cost < CONTENDING * deviation(&gap);
    }
    return contenders;
}

/* Fill BEST, and what FINDING says of the winners among COUNT PAIRS. Returns how many points
 * contend for the lead. */
static size_t judge_winners(const Comparison *comparison, const Pair *pairs, size_t count,
                            double tests, Finding *finding, PairResult best[SIDES])
{
    const Pair *winners[SIDES];
    size_t contenders = 1;
    for (int side = 0; side < SIDES; side++) {
        const Pair *winner = winners[side] = find_winner(pairs, count, side);
        finding->winners[side] = winner ? winner->point : NULL;
        best[side] = winner ? winner->results[side] : no_result;
        contenders = MAX(contenders, count_contenders(pairs, count, side, winner));
    }
    const Pair *old = winners[SIDE_A], *new = winners[SIDE_B];
    finding->best = change_of(comparison, best, tests * (double)contenders, 0);
    finding->best.a = old ? old->medians[SIDE_A] : NAN;
    finding->best.b = new ? new->medians[SIDE_B] : NAN;
    if (!old != !new)
        finding->best.verdict = old ? VERDICT_WORSE : VERDICT_BETTER;

    finding->loss = NAN;
    finding->winner = old == new ? WINNER_STAYS : WINNER_CHANGES;
    if (old && new && old->feasible[SIDE_B]) {
        PairResult gap = difference(&new->results[SIDE_B], &old->results[SIDE_B]);
        finding->loss = fabs(as_percent(comparison->pairs, gap.cost));
        if (gap.cost == 0)
            finding->winner = WINNER_STAYS;
        else if (!(gap.cost > half_width(comparison->pairs, &gap, tests * (double)contenders)))
            finding->winner = WINNER_UNSURE;
    }
    return contenders;
}

/* The weighted means over the problems, as they are added up. */
typedef struct {
    PairResult mean[SIDES], best[SIDES];
    double mean_weight, best_weight;
    double bias; /* the most by which luck may favour the winners of one side */
} Totals;

static Finding judge_problem(const Comparison *comparison, const Pair *pairs, size_t count,
                             Totals *totals)
{
    const Points *problems = comparison->pairs->problems;
    Finding finding = {.problem = pairs->point};
    PairResult mean[SIDES] = {0}, best[SIDES];
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        finding.points += pair_works(pair);
        finding.broken += !pair->runs[SIDE_B];
        finding.mended += !pair->runs[SIDE_A];
        for (int side = 0; side < SIDES && pair_works(pair); side++)
            add(&mean[side], &pair->results[side], 1);
    }
    size_t contenders =
        judge_winners(comparison, pairs, count, (double)problems->count, &finding, best);
    double weight = space_weight(comparison->pairs->space, pairs->point);
    bool won = finding.winners[SIDE_A] && finding.winners[SIDE_B];
    for (int side = 0; side < SIDES; side++) {
        mean[side] = scaled(&mean[side], 1 / (double)finding.points);
        if (finding.points)
            add(&totals->mean[side], &mean[side], weight);
        if (won)
            add(&totals->best[side], &best[side], weight);
    }
    totals->mean_weight += finding.points ? weight : 0;
    totals->best_weight += won ? weight : 0;
    /* The best of n equals looks better than it is, by up to the root of 2 log n deviations. Unlike
     * noise, this does not average out over the problems. */
    if (won)
        totals->bias += weight * sqrt(2 * log((double)contenders)) *
                        fabs(deviation(&best[SIDE_A]) - deviation(&best[SIDE_B]));
    finding.mean = change_of(comparison, mean, (double)problems->count, 0);
    return finding;
}

/* One side's result for a configuration over all problems: its MEMBERS, one for each. The variance
 * is by the delta method. */
static PairResult aggregate_results(const Pairs *pairs, const GPtrArray *members, int side)
{
    Aggregate kind = pairs->space->aggregate;
    PairResult sum = {0}, worst = {.cost = -INFINITY};
    double weights = 0, values = 0;
    for (guint i = 0; i < members->len; i++) {
        const Pair *pair = members->pdata[i];
        double weight = space_weight(pairs->space, pair->point);
        bool by_value = kind == AGGREGATE_MEAN && !pairs->unit;
        add(&sum, &pair->results[side], weight * (by_value ? pair->medians[side] : 1));
        weights += weight;
        values += weight * (by_value ? pair->medians[side] : 1);
        if (pair->results[side].cost > worst.cost)
            worst = pair->results[side];
    }
    sum = scaled(&sum, 1 / values);
    if (kind == AGGREGATE_MEAN && !pairs->unit)
        sum.cost = pairs_cost(pairs, values / weights);
    return kind == AGGREGATE_WORST ? worst : sum;
}

/* Where one configuration serves all problems, the winners are among those measured on all. */
static void judge_shared_winners(const Comparison *comparison, Finding *all)
{
    const Pairs *pairs = comparison->pairs;
    size_t skipped = pairs->space->n_problem;
    g_autoptr(Points) configurations = points_new(pairs->points->width - skipped);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        size_t group = points_intern(configurations, pair->point + skipped);
        if (group == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[group], pair);
    }
    g_autofree Pair *wholes = g_new0(Pair, groups->len);
    size_t count = 0;
    for (guint group = 0; group < groups->len; group++) {
        const GPtrArray *members = groups->pdata[group];
        if (members->len < pairs->problems->count)
            continue;
        Pair *whole = &wholes[count++];
        *whole = *(const Pair *)members->pdata[0];
        for (int side = 0; side < SIDES; side++) {
            whole->results[side] = aggregate_results(pairs, members, side);
            whole->medians[side] = pairs_value(pairs, whole->results[side].cost);
            for (guint i = 0; i < members->len; i++)
                whole->feasible[side] &= ((const Pair *)members->pdata[i])->feasible[side];
        }
    }
    PairResult best[SIDES];
    judge_winners(comparison, wholes, count, 1, all, best);
    if (!count)
        all->winner = WINNER_UNSURE;
}

static Finding judge_all(const Comparison *comparison, const Finding *each, size_t count,
                         Totals *totals)
{
    Finding all = {.loss = NAN};
    for (size_t p = 0; p < count; p++) {
        all.points += each[p].points;
        all.broken += each[p].broken;
        all.mended += each[p].mended;
        all.winner = MAX(all.winner, each[p].winner);
    }
    for (int side = 0; side < SIDES; side++) {
        totals->mean[side] = scaled(&totals->mean[side], 1 / totals->mean_weight);
        totals->best[side] = scaled(&totals->best[side], 1 / totals->best_weight);
    }
    all.mean = change_of(comparison, totals->mean, 1, 0);
    all.best = change_of(comparison, totals->best, 1, totals->bias / totals->best_weight);
    if (comparison->pairs->space->aggregate)
        judge_shared_winners(comparison, &all);
    return all;
}

Comparison *comparison_new(Pairs *pairs, double tolerance)
{
    size_t problems = pairs->problems->count;
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){pairs, tolerance, problems > 1 ? problems + 1 : 1, NULL};
    comparison->findings = g_new0(Finding, comparison->count);
    Finding *each = comparison->findings + (problems > 1);
    Totals totals = {0};
    for (size_t first = 0, end = 0; first < pairs->count; first = end) {
        const Pair *head = &pairs->pairs[first];
        while (end < pairs->count && pairs->pairs[end].problem == head->problem)
            end++;
        each[head->problem] = judge_problem(comparison, head, end - first, &totals);
    }
    if (problems > 1)
        comparison->findings[0] = judge_all(comparison, each, problems, &totals);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    pairs_free(comparison->pairs);
    g_free(comparison->findings);
    g_free(comparison);
}
