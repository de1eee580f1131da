#include "optimise/table/table.h"

#include "models/priors.h"
#include "optimise/table/front.h"
#include "optimise/table/gain.h"

#include <math.h>

enum {
    MOST_ROWS = 10000000,
    MOST_REVIEWED = 5000, /* problems; in more, the networks offer a shortlist only under limits */
    MOST_AFTER_SEARCH = 2000 /* problems; a larger table is not made on the measuring machine */
};

/* Where one more run of a measured point should fall. While no point has run twice, the interval
 * is as wide as that of the model's GUESS. */
static Prediction measured_prediction(const Observations *observations, const Standing *standing,
                                      Prediction guess, bool exact)
{
    double cost = observations_cost(observations, standing->median);
    double reach =
        fabs(observations_cost(observations, standing->upper) - cost) * sqrt(standing->runs + 1);
    if (isnan(reach))
        reach = fabs(observations_cost(observations, guess.upper) -
                     observations_cost(observations, guess.predicted));
    if (exact || reach == 0)
        return (Prediction){standing->median, standing->median, standing->median};
    double good = observations_objective(observations, cost - reach);
    double bad = observations_objective(observations, cost + reach);
    return (Prediction){standing->median, fmin(good, bad), fmax(good, bad)};
}

/* Give each row its measurement, or else the prediction of SURROGATE, which may be NULL. */
static void set_figures(ParameterTable *table, const Observations *observations,
                        const Surrogate *surrogate)
{
    const Ranking *ranking = observations->ranking;
    size_t count = table->points->count;
    bool exact = observations->space->deterministic && !(ranking->noise > 0);
    table->predictions = g_renew(Prediction, table->predictions, count);
    table->measured = g_renew(bool, table->measured, count);
    if (surrogate)
        surrogate_predict(surrogate, table->points, table->predictions);
    for (size_t i = 0; i < count; i++) {
        size_t row = points_find(observations->points, points_row(table->points, i));
        Prediction guess = surrogate ? table->predictions[i] : (Prediction){NAN, NAN, NAN};
        table->measured[i] = row < ranking->count;
        if (table->measured[i])
            table->predictions[i] =
                measured_prediction(observations, &ranking->standings[row], guess, exact);
    }
}

/* Put each problem's rows in the order of their figures and penalties, and keep the first TOP. The
 * order stays where the figures are mere guesses, or the default leads. */
static void review(ParameterTable *table, const Ranker *ranker, size_t top)
{
    g_autoptr(Points) old = table->points;
    g_autofree Prediction *predictions = table->predictions;
    g_autofree bool *measured = table->measured;
    g_autofree double *cost = g_new0(double, old->count);
    ranker_penalise(ranker, old, cost);
    for (size_t i = 0; i < old->count; i++)
        cost[i] = (measured[i] ? 0 : cost[i]) +
                  observations_cost(ranker->observations, predictions[i].predicted);

    table->points = points_new(old->width);
    table->predictions = g_new(Prediction, old->count);
    table->measured = g_new(bool, old->count);
    for (size_t first = 0, end = 0; first < old->count; first = end) {
        while (end < old->count && !point_compare(points_row(old, first), points_row(old, end),
                                                  ranker->observations->space->n_problem))
            end++;
        const Prediction *lead = &predictions[first];
        double width = fabs(observations_cost(ranker->observations, lead->upper) -
                            observations_cost(ranker->observations, lead->lower));
        Value usual[old->width];
        bool stays = !(width < WIDEST_REVIEWED) ||
                     (rows_incumbent(ranker->observations, points_row(old, first), usual) &&
                      !point_compare(usual, points_row(old, first), old->width));
        for (size_t i = first; i < end; i++)
            cost[i] = ranker_rules_out(cost[i]) ? INFINITY : stays ? 0 : cost[i];
        g_autofree size_t *order = rows_in_order(cost + first, end - first);
        for (size_t i = 0; i < MIN(top, end - first) && cost[first + order[i]] < INFINITY; i++) {
            size_t row = points_append(table->points, points_row(old, first + order[i]));
            table->predictions[row] = predictions[first + order[i]];
            table->measured[row] = measured[first + order[i]];
        }
    }
}

Points *table_problems(const Space *space, GError **error)
{
    Points *problems = space_problems(space, MOST_ROWS);
    if (!problems)
        error_fail(error,
                   "%s has more than %d problems, too many for a table; name one with "
                   "'gpudse predict --at'",
                   space->file, MOST_ROWS);
    return problems;
}

static const char *usable(const Space *space)
{
    return space->n_inequalities ? "is valid, has not failed and is likely to meet the limits"
                                 : "is valid and has not failed";
}

/* Note how many of PROBLEMS have no row. */
static void note_gaps(ParameterTable *table, const Space *space, const Ranking *ranking,
                      const Points *problems)
{
    size_t covered = 1;
    for (size_t i = 1; i < table->points->count; i++)
        covered += point_compare(points_row(table->points, i - 1), points_row(table->points, i),
                                 space->n_problem) != 0;
    bool feasible = false;
    for (size_t p = 0; p < ranking->problems->count; p++)
        feasible |= !ranking->standings[ranking->first[p]].excess;
    if (!table->unmet && space->n_inequalities && !feasible)
        g_ptr_array_add(
            table->notes,
            g_strdup("no measured point meets the limits; those listed are only predicted to"));
    if (covered < problems->count && !table->unmet)
        g_ptr_array_add(
            table->notes,
            g_strdup_printf("%zu of the %zu problems have no row: none of their points %s",
                            problems->count - covered, problems->count, usable(space)));
}

/* The measured problems in order, or NULL if the space has few enough to list them all. */
static Points *problems_searched(const Study *study, const Observations *observations,
                                 GPtrArray *notes)
{
    g_autoptr(Points) all = space_problems(observations->space, MOST_AFTER_SEARCH);
    if (all)
        return NULL;
    Points *problems = points_new(observations->problems->width);
    for (size_t p = 0; p < observations->problems->count; p++)
        points_append(problems, points_row(observations->problems, p));
    points_sort(problems, 0);
    g_ptr_array_add(
        notes, g_strdup_printf("listing the %zu measured problems; 'gpudse predict %s' lists all",
                               problems->count, study_path(study)));
    return problems;
}

static Points *choose_front(Study *study, const Runs *runs, const RowChoice *choice,
                            const Points *all, const Points *problems)
{
    if (choice->space->aggregate)
        return front_for_all(choice, all, problems);
    Surrogate *models[MOST_OBJECTIVES] = {NULL};
    RowChoice own = *choice;
    for (size_t j = 0; own.ranker && j < own.space->n_objectives; j++) {
        models[j] =
            surrogate_of_response(study, runs, own.space->objectives[j].text, own.seed, NULL);
        own.ranker = models[j] ? own.ranker : NULL;
    }
    Points *rows = front_for_each(&own, models, problems);
    for (size_t j = 0; j < MOST_OBJECTIVES; j++)
        surrogate_free(models[j]);
    return rows;
}

/* Fill TABLE for PROBLEMS, out of ALL if the objective is an aggregate. With many problems the
 * networks, which are far quicker, make a shortlist; the study's model gives it figures and order.
 */
static bool fill(ParameterTable *table, Study *study, const Runs *runs, RowChoice choice,
                 const Points *all, const Points *problems, const TableQuery *query, GError **error)
{
    const Space *space = study_space(study);
    g_autoptr(Points) few = space_problems(space, MANY_PROBLEMS - 1);
    bool front = space->n_objectives > 1;
    bool modelled = !(query->after_search && few && few->count == 1);
    g_autoptr(Surrogate) surrogate =
        modelled ? surrogate_of_study(study, runs, query->seed, error) : NULL;
    if (modelled && !surrogate)
        return false;
    choice.many_problems = !few && !front && !surrogate_is_custom(study);
    g_autoptr(Surrogate) networks =
        choice.many_problems && !surrogate_is_network(surrogate)
            ? surrogate_fit(space, runs, &(ModelSpec){NETWORK_MODEL, .seed = query->seed}, NULL)
            : NULL;
    bool reviewed = networks && !space->aggregate;
    g_autoptr(LimitModel) limits =
        modelled ? limit_model_new(space, runs, reviewed ? NULL : study, query->seed) : NULL;
    g_autoptr(Ranker) ranker =
        modelled ? ranker_new(choice.observations, networks ? networks : surrogate, limits) : NULL;
    choice.ranker = ranker;
    size_t top = choice.top;
    if (reviewed && (limits || problems->count <= MOST_REVIEWED))
        choice.top = MAX(top, limits ? LIMITED_SHORTLIST : SHORTLIST);
    table->points = front              ? choose_front(study, runs, &choice, all, problems)
                    : space->aggregate ? rows_for_all(&choice, all, problems)
                                       : rows_for_each(&choice, problems);
    set_figures(table, choice.observations, surrogate);
    g_autoptr(LimitModel) shown_limits =
        reviewed ? limit_model_new(space, runs, study, query->seed) : NULL;
    if (reviewed && choice.top > 1) {
        ranker->limits = shown_limits;
        review(table, ranker, top);
    }
    if (!table->points->count && space->n_inequalities) {
        choice.top = top;
        points_free(table->points);
        table->points = rows_nearest(&choice, space->aggregate ? all : NULL, problems);
        table->unmet = true;
        set_figures(table, choice.observations, surrogate);
    }
    if (!table->points->count)
        return error_fail(error, "%s has no point %s that %s", study_path(study),
                          space->aggregate ? "for all its problems" : "for what was asked",
                          usable(space));
    table->gain = table_gain(table, choice.observations, surrogate, query->with_gain);
    return true;
}

ParameterTable *table_of_study(Study *study, const TableQuery *query, GError **error)
{
    const Space *space = study_space(study);
    g_autoptr(Runs) runs = study_runs(study, RUNS_CURRENT, error);
    if (!runs)
        return NULL;
    g_autoptr(Observations) observations = observations_new(space, runs);
    if (!observations->ranking->count) {
        error_fail(error,
                   "%s has no successful run%s; add some with 'gpudse tune' or 'gpudse measure'",
                   study_path(study), runs->left_out ? " in its current revision" : "");
        return NULL;
    }
    g_autoptr(ParameterTable) table = g_new0(ParameterTable, 1);
    table->notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Points) searched =
        query->after_search ? problems_searched(study, observations, table->notes) : NULL;
    const Points *asked = searched ? searched : query->problems;
    bool needs_all = !asked || space->aggregate;
    g_autoptr(Points) all = needs_all ? table_problems(space, error) : NULL;
    if (needs_all && !all)
        return NULL;
    const Points *problems = asked ? asked : all;
    if (query->top > 1 && problems->count > MOST_ROWS / query->top) {
        error_fail(error,
                   "the best %zu of %zu problems are more than %d rows; name fewer with --at",
                   query->top, problems->count, MOST_ROWS);
        return NULL;
    }

    if (space->aggregate == AGGREGATE_GEOMEAN && !observations->ranking->relative)
        g_ptr_array_add(table->notes, g_strdup("the objective is not always positive, so the "
                                               "problems count by their arithmetic mean"));
    RowChoice choice = {query->part ? query->part : space, observations,
                        .top = query->top
                                   ?: space->n_objectives > 1 ? SIZE_MAX
                                                              : 1,
                        .seed = query->seed};
    if (!fill(table, study, runs, choice, all, problems, query, error))
        return NULL;
    table->whole = !asked || (all && asked->count == all->count);
    note_gaps(table, space, observations->ranking, problems);
    return g_steal_pointer(&table);
}

void parameter_table_free(ParameterTable *table)
{
    if (!table)
        return;
    points_free(table->points);
    g_free(table->predictions);
    g_free(table->measured);
    g_ptr_array_unref(table->notes);
    g_free(table);
}
