#include "optimise/table/table.h"

#include "optimise/table/aggregate.h"
#include "optimise/table/gain.h"

#include <math.h>

enum {
    MOST_ROWS = 10000000,
    MOST_AFTER_SEARCH = 2000, /* problems; a larger table is not made on the measuring machine */
    MANY_PROBLEMS = 16, /* fewer are ranked by the study's surrogate, as a factor like the others */
    SPARE = 16,         /* contenders beyond those listed, which a second look may move up */
    CHUNK = 64,         /* problems that a thread takes at a time */
};

typedef struct {
    const Space *space; /* the study's, or the part of it that was asked for */
    const Observations *observations;
    const Judge *judge; /* NULL if only measured points are listed */
    const LocalSearch *local_search;
    const Points *shared; /* the problems of an aggregate, or NULL */
    const Points *panel;  /* those that stand for them in the search */
    bool exact;           /* a second run would repeat the first */
    size_t top;
} Builder;

typedef struct {
    Verdict verdict;
    bool measured;
} Entry;

/* Some rows of the table. */
typedef struct {
    Points *points;
    GArray *entries;
} Rows;

/* Where one more run of a measured point should fall. While no point has run twice, the interval
 * is as wide as that of the model's GUESS. */
static Prediction measured_prediction(const Builder *builder, const Standing *standing,
                                      Prediction guess)
{
    const Observations *observations = builder->observations;
    double cost = observations_cost(observations, standing->median);
    double reach =
        fabs(observations_cost(observations, standing->upper) - cost) * sqrt(standing->runs + 1);
    if (isnan(reach))
        reach = fabs(observations_cost(observations, guess.upper) -
                     observations_cost(observations, guess.predicted));
    if (builder->exact || reach == 0)
        return (Prediction){standing->median, standing->median, standing->median};
    double good = observations_objective(observations, cost - reach);
    double bad = observations_objective(observations, cost + reach);
    return (Prediction){standing->median, fmin(good, bad), fmax(good, bad)};
}

/* An entry for each of POINTS, which belong to one problem. */
static Entry *appraise(const Builder *builder, const Points *points)
{
    const Observations *observations = builder->observations;
    g_autofree Verdict *verdicts = g_new(Verdict, points->count);
    if (builder->judge)
        judge_points(builder->judge, points, verdicts);
    Entry *entries = g_new(Entry, points->count);
    for (size_t i = 0; i < points->count; i++) {
        Verdict verdict = builder->judge ? verdicts[i] : (Verdict){{NAN, NAN, NAN}, INFINITY, 0};
        size_t row = points_find(observations->points, points_row(points, i));
        bool measured = row < observations->ranking->count;
        if (measured) {
            const Standing *standing = &observations->ranking->standings[row];
            verdict = (Verdict){measured_prediction(builder, standing, verdict.prediction),
                                observations->cost[row], 0};
        }
        entries[i] = (Entry){verdict, measured};
    }
    return entries;
}

/* Add to KEYS what each of ENTRIES is ranked by. Every predicted point gets the same handicap, that
 * of the best, so that they keep the model's order. */
static void add_keys(const Entry *entries, size_t count, double *keys)
{
    const Verdict *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].measured && (!best || entries[i].verdict.cost < best->cost))
            best = &entries[i].verdict;
    for (size_t i = 0; i < count; i++)
        keys[i] += entries[i].verdict.cost + (entries[i].measured ? 0 : best->doubt);
}

static int compare_keys(const void *left, const void *right, void *data)
{
    const double *keys = data;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return keys[a] != keys[b] ? (keys[a] > keys[b]) - (keys[a] < keys[b]) : (a > b) - (a < b);
}

/* Append the best of POINTS by their KEYS, leaving out those that are ruled out. */
static void append_best(const Builder *builder, const Points *points, const Entry *entries,
                        double *keys, Rows *rows)
{
    g_autofree size_t *order = g_new(size_t, points->count + 1);
    for (size_t i = 0; i < points->count; i++)
        order[i] = i;
    qsort_r(order, points->count, sizeof *order, compare_keys, keys);
    for (size_t i = 0; i < MIN(points->count, builder->top) && keys[order[i]] < INFINITY; i++) {
        points_append(rows->points, points_row(points, order[i]));
        g_array_append_val(rows->entries, entries[order[i]]);
    }
}

static void append_problem(const Builder *builder, const Value *problem, Rows *rows)
{
    const Observations *observations = builder->observations;
    size_t first, own = observations_of_problem(observations, problem, &first);
    g_autoptr(Points) points = points_new(builder->space->n_parameters);
    for (size_t i = 0; i < own && points->count < builder->top; i++)
        if (space_allows(builder->space, points_row(observations->points, first + i)))
            points_append(points, points_row(observations->points, first + i));
    if (builder->judge) {
        g_autoptr(Points) found =
            local_search_best(builder->local_search, problem, builder->top + (own ? SPARE : 0),
                              observations->points, NULL);
        for (size_t i = 0; i < found->count; i++)
            points_append(points, points_row(found, i));
    }
    g_autofree Entry *entries = appraise(builder, points);
    g_autofree double *keys = g_new0(double, points->count + 1);
    add_keys(entries, points->count, keys);
    append_best(builder, points, entries, keys, rows);
}

/* ---- One configuration for all problems ---- */

/* A finder's scorer: the sum of the costs over the panel. */
static void score_shared(const void *data, const Points *points, double *cost)
{
    const Builder *builder = data;
    g_autofree double *each = g_new(double, points->count);
    for (size_t i = 0; i < points->count; i++)
        cost[i] =
            aggregate_valid(builder->space, points_row(points, i), builder->panel) ? 0 : INFINITY;
    for (size_t p = 0; p < builder->panel->count; p++) {
        g_autoptr(Points) moved =
            aggregate_move(builder->space, points, points_row(builder->panel, p));
        judge_score(builder->judge, moved, each);
        for (size_t i = 0; i < points->count; i++)
            cost[i] += each[i];
    }
}

/* The configurations that may be the best for all problems, and the KEYS that rank them. */
static Points *rank_shared(const Builder *builder, uint64_t seed, double **keys)
{
    const Space *space = builder->space;
    const Value *problem = builder->panel->values;
    g_autoptr(Runs) totals = aggregate_runs(builder->observations, builder->panel);
    g_autoptr(Ranking) ranking = ranking_new(space, totals);
    Points *points = points_new(space->n_parameters);
    for (size_t i = 0; i < ranking->count && points->count < builder->top; i++)
        if (space_allows(space, ranking->standings[i].point))
            points_append(points, ranking->standings[i].point);
    if (builder->judge) {
        g_autoptr(LocalSearch) local_search = local_search_new(
            builder->space, builder->observations, score_shared, builder, NULL, seed);
        g_autoptr(Points) found =
            local_search_best(local_search, problem, builder->top + SPARE, NULL, NULL);
        for (size_t i = 0; i < found->count; i++)
            points_add(points, points_row(found, i));
    }
    *keys = g_new0(double, points->count + 1);
    for (size_t p = 0; p < builder->shared->count; p++) {
        g_autoptr(Points) moved = aggregate_move(space, points, points_row(builder->shared, p));
        g_autofree Entry *entries = appraise(builder, moved);
        add_keys(entries, moved->count, *keys);
        for (size_t i = 0; i < moved->count; i++)
            if (!space_valid(space, points_row(moved, i)))
                (*keys)[i] = INFINITY;
    }
    return points;
}

static void append_shared(const Builder *builder, const Points *problems, uint64_t seed, Rows *rows)
{
    g_autofree double *keys = NULL;
    g_autoptr(Points) points = rank_shared(builder, seed, &keys);
    g_autofree double *own_keys = g_new(double, points->count + 1);
    for (size_t p = 0; p < problems->count; p++) {
        g_autoptr(Points) moved = aggregate_move(builder->space, points, points_row(problems, p));
        g_autofree Entry *entries = appraise(builder, moved);
        for (size_t i = 0; i < moved->count; i++)
            own_keys[i] = space_allows(builder->space, points_row(moved, i)) ? keys[i] : INFINITY;
        append_best(builder, moved, entries, own_keys, rows);
    }
}

/* ---- The whole table ---- */

static Rows rows_new(const Space *space)
{
    return (Rows){points_new(space->n_parameters), g_array_new(false, false, sizeof(Entry))};
}

/* Join the COUNT PARTS, and free them. */
static ParameterTable *join(const Space *space, Rows *parts, size_t count)
{
    size_t total = 0;
    for (size_t c = 0; c < count; c++)
        total += parts[c].points->count;
    ParameterTable *table = g_new(ParameterTable, 1);
    *table = (ParameterTable){.points = points_new(space->n_parameters),
                              .predictions = g_new(Prediction, total),
                              .measured = g_new(bool, total)};
    for (size_t c = 0; c < count; c++) {
        for (size_t i = 0; i < parts[c].points->count; i++) {
            size_t row = points_append(table->points, points_row(parts[c].points, i));
            const Entry *entry = &g_array_index(parts[c].entries, Entry, i);
            table->predictions[row] = entry->verdict.prediction;
            table->measured[row] = entry->measured;
        }
        points_free(parts[c].points);
        g_array_unref(parts[c].entries);
    }
    return table;
}

static ParameterTable *build(Builder *builder, const Points *problems, uint64_t seed)
{
    if (builder->shared) {
        Rows rows = rows_new(builder->space);
        append_shared(builder, problems, seed, &rows);
        return join(builder->space, &rows, 1);
    }
    g_autoptr(LocalSearch) local_search =
        builder->judge ? local_search_new(builder->space, builder->observations, judge_score,
                                          builder->judge, problems, seed)
                       : NULL;
    builder->local_search = local_search;
    size_t size = CLAMP(problems->count / CHUNK, 1, CHUNK);
    size_t chunks = (problems->count + size - 1) / size;
    g_autofree Rows *parts = g_new(Rows, chunks);
#pragma omp parallel for schedule(dynamic) if (chunks > 1)
    for (size_t c = 0; c < chunks; c++) {
        parts[c] = rows_new(builder->space);
        for (size_t p = c * size; p < MIN((c + 1) * size, problems->count); p++)
            append_problem(builder, points_row(problems, p), &parts[c]);
    }
    return join(builder->space, parts, chunks);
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

/* Say how many of PROBLEMS have no row. */
static void report_gaps(const ParameterTable *table, const Space *space, const Points *problems)
{
    g_autoptr(Points) covered = points_new(space->n_problem);
    for (size_t i = 0; i < table->points->count; i++)
        points_add(covered, points_row(table->points, i));
    if (covered->count < problems->count)
        notice(
            "%zu of the %zu problems have no row: none of their points is valid and has not failed",
            problems->count - covered->count, problems->count);
}

/* The measured problems in order, or NULL if the space has few enough to list them all. */
static Points *problems_searched(const Study *study, const Observations *observations)
{
    g_autoptr(Points) all = space_problems(observations->space, MOST_AFTER_SEARCH);
    if (all)
        return NULL;
    Points *problems = points_new(observations->problems->width);
    for (size_t p = 0; p < observations->problems->count; p++)
        points_append(problems, points_row(observations->problems, p));
    points_sort(problems, 0);
    notice("listing the %zu measured problems; 'gpudse predict %s' lists all", problems->count,
           study_path(study));
    return problems;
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
    g_autoptr(Points) searched =
        query->after_search ? problems_searched(study, observations) : NULL;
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

    g_autoptr(Points) few = space_problems(space, MANY_PROBLEMS - 1);
    bool modelled = !(query->after_search && few && few->count == 1);
    g_autoptr(Surrogate) surrogate = NULL;
    if (modelled && (few || surrogate_is_custom(study)) &&
        !(surrogate = surrogate_of_study(study, runs, query->seed, error)))
        return NULL;
    g_autoptr(Judge) judge = modelled ? judge_new(observations, surrogate, query->seed) : NULL;
    g_autoptr(Points) panel = space->aggregate ? aggregate_panel(all) : NULL;
    if (panel && !observations->ranking->relative)
        notice(
            "the objective is not always positive, so the problems count by their arithmetic mean");
    Builder builder = {query->part ? query->part : space,
                       observations,
                       judge,
                       NULL,
                       panel ? all : NULL,
                       panel,
                       space->deterministic && !(observations->ranking->noise > 0),
                       MAX(query->top, 1)};
    ParameterTable *table = build(&builder, problems, query->seed);
    if (table->points->count) {
        report_gaps(table, space, problems);
        if (query->with_gain)
            table->gain = table_gain(table, observations, judge);
        return table;
    }
    parameter_table_free(table);
    error_fail(error, "%s has no point %s that is valid and has not failed", study_path(study),
               panel ? "for all its problems" : "for what was asked");
    return NULL;
}

void parameter_table_free(ParameterTable *table)
{
    if (!table)
        return;
    points_free(table->points);
    g_free(table->predictions);
    g_free(table->measured);
    g_free(table);
}
