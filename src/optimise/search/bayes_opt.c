/* The acquisition is the geometric mean of the expected (hypervolume) improvement under several
 * warps of the objectives, so a point must look good under each. It is multiplied by the chances of
 * meeting the limits and of working and, where time is short, divided by the expected duration. */
#include "optimise/search/bayes_opt.h"

#include "dataset/pareto.h"
#include "dataset/transform.h"
#include "optimise/search/hypervolume.h"
#include "optimise/search/warped_model.h"
#include "surrogate/feasibility.h"

#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_LEARNED = 256, /* points; the cost of a round stops growing here */
    LEAST_WORKED = 3,
    SHORTLIST_DIVISOR = 6,
    LEAST_SHORTLIST = 32,
    FIRST_EVALUATIONS = 16,
    LATER_EVALUATIONS = 8
};
#define REFIT_GROWTH 1.15 /* hyperparameters move again when the points have grown by this much */
#define LAST_RESORT 1e6   /* the cost of a point that will probably fail */

/* The objectives under one warp. */
typedef struct {
    WarpedModel *models[MOST_OBJECTIVES];
    Points *front;            /* scores of the points that meet the limits, fantasies included */
    Hypervolume *hypervolume; /* NULL while there is none */
    double margins[MOST_OBJECTIVES]; /* by which this turn's point must improve */
} Expert;

struct BayesOpt {
    const Space *space;
    const SearchPrior *prior;
    size_t n_experts;
    Expert experts[OBJECTIVE_WARPS];
    double gains[MOST_OBJECTIVES]; /* the least worth a run, as costs */
    WarpedModel *limits[MOST_LIMITS];
    WarpedModel *duration; /* of its logarithm; NULL unless the search is timed */
    bool durations_known;
    Classifier *feasibility; /* or NULL */
    bool polishing; /* any gain will do, and the last expert, the smoothest, judges alone */
    size_t learned;
    size_t fitted; /* the number of standings when the hyperparameters last moved */
};

/* The points that the models learn from. */
typedef struct {
    const Standing *standings[MOST_LEARNED];
    SearchInputs inputs;
    int evaluations;
} Lesson;

BayesOpt *bayes_opt_new(const SearchPrior *prior, bool timed)
{
    BayesOpt *bayes_opt = g_new0(BayesOpt, 1);
    const Space *space = bayes_opt->space = prior->encoding->space;
    bayes_opt->prior = prior;
    unsigned warps = prior->method.warps;
    if (space->n_objectives > 1 && warps != 1U << WARP_RANK)
        warps &= ~(1U << WARP_RANK); /* ranks hide the shape of a front */
    for (unsigned warp = 0; warp < OBJECTIVE_WARPS; warp++) {
        if (!(warps >> warp & 1))
            continue;
        Expert *expert = &bayes_opt->experts[bayes_opt->n_experts++];
        for (size_t j = 0; j < space->n_objectives; j++)
            expert->models[j] = warped_model_new(prior, warp, j == 0);
    }
    for (size_t k = 0; k < space->n_inequalities; k++)
        bayes_opt->limits[k] = warped_model_new(prior, WARP_NONE, false);
    /* The seconds of a replay are those of a look-up, and would make its path a matter of chance.
     */
    if (timed && !space->recorded)
        bayes_opt->duration = warped_model_new(prior, WARP_NONE, false);
    return bayes_opt;
}

void bayes_opt_free(BayesOpt *bayes_opt)
{
    if (!bayes_opt)
        return;
    for (Expert *expert = bayes_opt->experts; expert < bayes_opt->experts + bayes_opt->n_experts;
         expert++) {
        for (size_t j = 0; j < MOST_OBJECTIVES; j++)
            warped_model_free(expert->models[j]);
        points_free(expert->front);
        hypervolume_free(expert->hypervolume);
    }
    for (size_t k = 0; k < MOST_LIMITS; k++)
        warped_model_free(bayes_opt->limits[k]);
    warped_model_free(bayes_opt->duration);
    classifier_free(bayes_opt->feasibility);
    g_free(bayes_opt);
}

bool bayes_opt_informed(const BayesOpt *bayes_opt)
{
    return bayes_opt->learned >= LEAST_WORKED;
}

/* Fill COSTS from objective J, and return the least among the points that meet the limits or, if
 * there is none, among all. */
static double objective_costs(const Space *space, const Lesson *lesson, size_t j, double *costs)
{
    size_t count = lesson->inputs.count;
    for (size_t i = 0; i < count; i++)
        costs[i] = lesson->standings[i]->objectives[j];
    ResponseTransform transform = transform_new(costs, count, space->objectives[j].maximize);
    double best = INFINITY;
    for (size_t i = 0; i < count; i++) {
        costs[i] = transform_cost(&transform, costs[i]);
        if (!lesson->standings[i]->excess || lesson->standings[0]->excess)
            best = fmin(best, costs[i]);
    }
    return best;
}

static void learn_objectives(BayesOpt *bayes_opt, const Lesson *lesson)
{
    size_t width = bayes_opt->space->n_objectives, count = lesson->inputs.count;
    double costs[MOST_OBJECTIVES][MOST_LEARNED], best[MOST_OBJECTIVES], scores[MOST_LEARNED];
    for (size_t j = 0; j < width; j++) {
        best[j] = objective_costs(bayes_opt->space, lesson, j, costs[j]);
        bayes_opt->gains[j] = fmin(bayes_opt->prior->method.gain, gsl_stats_sd(costs[j], 1, count));
    }
    for (size_t e = 0; e < bayes_opt->n_experts; e++) {
        Expert *expert = &bayes_opt->experts[e];
        points_free(expert->front);
        expert->front = points_new(width);
        for (size_t i = 0; i < count && !lesson->standings[i]->excess; i++)
            points_append(expert->front, best);
        for (size_t j = 0; j < width; j++) {
            warped_model_learn(expert->models[j], &lesson->inputs, costs[j], best[j],
                               lesson->evaluations, scores);
            for (size_t i = 0; i < expert->front->count; i++)
                points_row(expert->front, i)[j] = scores[i];
        }
    }
}

static void learn_limits(const BayesOpt *bayes_opt, const Lesson *lesson)
{
    double margins[MOST_LEARNED], scores[MOST_LEARNED];
    for (size_t k = 0; k < bayes_opt->space->n_inequalities; k++) {
        for (size_t i = 0; i < lesson->inputs.count; i++)
            margins[i] = lesson->standings[i]->margins[k];
        warped_model_learn(bayes_opt->limits[k], &lesson->inputs, margins, 0, lesson->evaluations,
                           scores);
    }
}

/* From the first run of each point of SAMPLE, which includes its build; a failure takes time too.
 */
static void learn_durations(BayesOpt *bayes_opt, const Runs *runs, const Points *sample,
                            int evaluations)
{
    g_autoptr(Points) timed = points_new(sample->width);
    double logs[MOST_LEARNED], scores[MOST_LEARNED];
    for (size_t i = 0; runs->seconds && i < runs->count; i++) {
        const Value *point = points_row(runs->points, i);
        if (runs->seconds[i] > 0 && points_find(sample, point) >= 0 && points_add(timed, point))
            logs[timed->count - 1] = log(runs->seconds[i]);
    }
    if (!(bayes_opt->durations_known = timed->count >= LEAST_WORKED))
        return;
    g_auto(SearchInputs) inputs = search_inputs_new(bayes_opt->prior, timed);
    warped_model_learn(bayes_opt->duration, &inputs, logs, gsl_stats_mean(logs, 1, timed->count),
                       evaluations, scores);
}

/* The points to learn from. Where there are too many, the front comes before the other leaders. */
static Points *choose_sample(const Space *space, const Runs *runs, const Ranking *ranking)
{
    Points *usual = feasibility_sample(runs, ranking, MOST_LEARNED);
    if (space->n_objectives == 1 || usual->count < MOST_LEARNED)
        return usual;
    g_autofree bool *front = pareto_front(space, ranking, ALL_OBJECTIVES);
    size_t size = 0, seen = 0;
    for (size_t i = 0; i < ranking->count; i++)
        size += front[i];
    Points *sample = points_new(usual->width);
    for (size_t i = 0; i < ranking->count; i++)
        if (front[i] && seen++ * MOST_LEARNED / 2 >= sample->count * size)
            points_append(sample, ranking->standings[i].point);
    for (size_t i = usual->count; i-- && sample->count < MOST_LEARNED;)
        points_add(sample, points_row(usual, i));
    points_free(usual);
    return sample;
}

void bayes_opt_learn(BayesOpt *bayes_opt, const Runs *runs, const Ranking *ranking)
{
    g_autoptr(Points) sample = choose_sample(bayes_opt->space, runs, ranking);
    classifier_free(bayes_opt->feasibility);
    bayes_opt->feasibility = feasibility_fit(bayes_opt->prior->encoding, sample, ranking);

    Lesson lesson = {0};
    g_autoptr(Points) worked = points_new(sample->width);
    for (const Standing *at = ranking->standings; at < ranking->standings + ranking->count; at++)
        if (points_find(sample, at->point) >= 0)
            lesson.standings[points_append(worked, at->point)] = at;
    bayes_opt->learned = worked->count;
    if (!bayes_opt_informed(bayes_opt))
        return;
    if (ranking->count >= REFIT_GROWTH * bayes_opt->fitted) {
        lesson.evaluations = bayes_opt->fitted ? LATER_EVALUATIONS : FIRST_EVALUATIONS;
        bayes_opt->fitted = ranking->count;
    }
    lesson.inputs = search_inputs_new(bayes_opt->prior, worked);
    learn_objectives(bayes_opt, &lesson);
    learn_limits(bayes_opt, &lesson);
    if (bayes_opt->duration)
        learn_durations(bayes_opt, runs, sample, lesson.evaluations);
    search_inputs_clear(&lesson.inputs);
}

/* Those of POINTS that are predicted to meet the limits join the fronts. */
static void fantasise(BayesOpt *bayes_opt, const Points *points)
{
    size_t count = points->count, width = bayes_opt->space->n_objectives;
    g_auto(SearchInputs) inputs = search_inputs_new(bayes_opt->prior, points);
    g_autofree double *scores = g_new(double, width *count);
    g_autofree bool *broken = g_new0(bool, count);
    for (size_t k = 0; k < bayes_opt->space->n_inequalities; k++) {
        warped_model_fantasise(bayes_opt->limits[k], &inputs, scores);
        for (size_t i = 0; i < count; i++)
            broken[i] |= scores[i] > 0;
    }
    for (size_t e = 0; e < bayes_opt->n_experts; e++) {
        Expert *expert = &bayes_opt->experts[e];
        for (size_t j = 0; j < width; j++)
            warped_model_fantasise(expert->models[j], &inputs, scores + j * count);
        for (size_t i = 0; i < count; i++) {
            double row[MOST_OBJECTIVES];
            for (size_t j = 0; j < width; j++)
                row[j] = scores[j * count + i];
            if (!broken[i])
                points_append(expert->front, row);
        }
    }
}

/* The region in which a point would improve on SCORES. */
static Hypervolume *improving_region(const Points *scores)
{
    size_t width = scores->width;
    g_autofree bool *undominated = g_new(bool, scores->count);
    pareto_mark(&(Space){.n_objectives = width}, scores->values, scores->count, ALL_OBJECTIVES,
                undominated);
    g_autoptr(Points) front = points_new(width);
    for (size_t i = 0; i < scores->count; i++)
        if (undominated[i])
            points_append(front, points_row(scores, i));
    double reference[MOST_OBJECTIVES];
    for (size_t j = 0; j < width; j++) {
        double least, most;
        gsl_stats_minmax(&least, &most, front->values + j, width, front->count);
        reference[j] = most + REFERENCE_SHARE * (most - least) + REFERENCE_DEVIATIONS;
    }
    return hypervolume_new(front, reference);
}

void bayes_opt_prepare(BayesOpt *bayes_opt, const Points *pending, double ambition)
{
    if (!bayes_opt_informed(bayes_opt))
        return;
    if (pending && pending->count)
        fantasise(bayes_opt, pending);
    bayes_opt->polishing = ambition == 0;
    if (bayes_opt->space->n_objectives > 1)
        ambition *= FRONT_AMBITION;
    for (size_t e = 0; e < bayes_opt->n_experts; e++) {
        Expert *expert = &bayes_opt->experts[e];
        hypervolume_free(expert->hypervolume);
        expert->hypervolume = expert->front->count ? improving_region(expert->front) : NULL;
        for (size_t j = 0; j < expert->front->width; j++)
            expert->margins[j] =
                ambition * (MARGIN + bayes_opt->gains[j] * warped_model_slope(expert->models[j]));
    }
}

static void score_improvement(const Expert *expert, const SearchInputs *inputs, double *cost)
{
    size_t count = inputs->count, width = expert->front->width;
    g_autofree double *means = g_new(double, width *count + 1);
    g_autofree double *deviations = g_new(double, width *count + 1);
    for (size_t j = 0; j < width; j++)
        warped_model_predict(expert->models[j], inputs, means + j * count, deviations + j * count);
    for (size_t i = 0; i < count; i++) {
        double mean[MOST_OBJECTIVES], deviation[MOST_OBJECTIVES];
        for (size_t j = 0; j < width; j++) {
            mean[j] = means[j * count + i] + expert->margins[j];
            deviation[j] = deviations[j * count + i];
        }
        cost[i] -= hypervolume_log_improvement(expert->hypervolume, mean, deviation);
    }
}

static void score_limits_and_duration(const BayesOpt *bayes_opt, const SearchInputs *inputs,
                                      double *cost)
{
    g_autofree double *mean = g_new(double, inputs->count + 1);
    g_autofree double *deviation = g_new(double, inputs->count + 1);
    for (size_t k = 0; k < bayes_opt->space->n_inequalities; k++) {
        warped_model_predict(bayes_opt->limits[k], inputs, mean, deviation);
        for (size_t i = 0; i < inputs->count; i++)
            cost[i] += M_LN2 - gsl_sf_log_erfc(CLAMP(mean[i] / deviation[i], -10, 100) / M_SQRT2);
    }
    if (!bayes_opt->durations_known)
        return;
    warped_model_predict(bayes_opt->duration, inputs, mean, NULL);
    for (size_t i = 0; i < inputs->count; i++)
        cost[i] += DURATION_POWER * mean[i];
}

/* All experts are asked only about the share of POINTS that the first of them likes best; the rest
 * are ruled out. FIRST has that one's costs, and COST what does not depend on the experts. */
static void score_shortlist(const BayesOpt *bayes_opt, const Points *points, const double *first,
                            double *cost)
{
    size_t all = points->count, count = MIN(all, MAX(all / SHORTLIST_DIVISOR, LEAST_SHORTLIST));
    g_autofree double *sums = g_new(double, all + 1), *others = g_new0(double, count + 1);
    g_autofree size_t *order = g_new(size_t, all + 1);
    for (size_t i = 0; i < all; i++)
        sums[i] = cost[i] + first[i];
    gsl_sort_index(order, sums, 1, all);
    g_autoptr(Points) shortlist = points_new(points->width);
    for (size_t i = 0; i < count; i++)
        points_append(shortlist, points_row(points, order[i]));
    g_auto(SearchInputs) inputs = search_inputs_new(bayes_opt->prior, shortlist);
    for (size_t e = 1; e < bayes_opt->n_experts; e++)
        score_improvement(&bayes_opt->experts[e], &inputs, others);
    for (size_t i = 0; i < all; i++)
        cost[order[i]] +=
            i < count ? (first[order[i]] + others[i]) / bayes_opt->n_experts : INFINITY;
}

void bayes_opt_score(const void *data, const Points *points, double *cost)
{
    const BayesOpt *bayes_opt = data;
    g_auto(SearchInputs) inputs = search_inputs_new(bayes_opt->prior, points);
    if (bayes_opt->feasibility)
        classifier_predict(bayes_opt->feasibility, inputs.encoded, inputs.count, cost);
    for (size_t i = 0; i < inputs.count; i++) {
        double chance = bayes_opt->feasibility ? cost[i] : 1;
        cost[i] =
            chance < LEAST_CHANCE ? LAST_RESORT * (2 - chance) : -FEASIBILITY_POWER * log(chance);
    }
    if (!bayes_opt_informed(bayes_opt))
        return;
    score_limits_and_duration(bayes_opt, &inputs, cost);
    if (!bayes_opt->experts[0].hypervolume)
        return;
    if (bayes_opt->polishing || bayes_opt->n_experts == 1) {
        score_improvement(&bayes_opt->experts[bayes_opt->n_experts - 1], &inputs, cost);
        return;
    }
    g_autofree double *first = g_new0(double, inputs.count + 1);
    score_improvement(&bayes_opt->experts[0], &inputs, first);
    score_shortlist(bayes_opt, points, first, cost);
}

bool bayes_opt_expects_gain(const BayesOpt *bayes_opt, const Value *point)
{
    const Expert *expert = &bayes_opt->experts[bayes_opt->n_experts - 1];
    g_autoptr(Points) one = points_new(bayes_opt->space->n_parameters);
    points_append(one, point);
    g_auto(SearchInputs) inputs = search_inputs_new(bayes_opt->prior, one);
    double hoped[MOST_OBJECTIVES], deviation;
    for (size_t j = 0; j < expert->front->width; j++) {
        warped_model_predict(expert->models[j], &inputs, &hoped[j], &deviation);
        hoped[j] -= POLISH_DEVIATIONS * deviation;
    }
    Space minimised = {.n_objectives = expert->front->width};
    for (size_t i = 0; i < expert->front->count; i++)
        if (pareto_dominates(&minimised, points_row(expert->front, i), hoped))
            return false;
    return true;
}
