#include "analysis/region.h"

#include "analysis/holes.h"
#include "space/level_order.h"
#include "surrogate/feasibility.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum { SAMPLE = 2048, FEWEST_DRAWN = 16, FILL_ROWS = 200, FEASIBILITY_POINTS = 256 };

/* Shares of a row's neighbours, or of the valid points, that a table must have to count as whole.
 */
static const double NEARLY_ALL = 0.9, MOST = 0.6;

struct Region {
    const Experiment *experiment;
    Points *tried;       /* the points that have a run, failed or not */
    const Points *table; /* all that is known of which points are valid, or NULL */
    bool whole;          /* what the table lacks is not valid */
    bool measured, listed;
    Points *sample; /* NULL if the runs stand for it */
    Points *runs;
    Points **levels; /* of each parameter, in order */
    Holes *holes;    /* of the table */
    Encoding *encoding;
    Classifier *feasibility; /* NULL if nothing failed */
};

static bool is_of_problem(const Experiment *experiment, const Value *point)
{
    return !experiment->problem ||
           !point_compare(point, experiment->problem, experiment->space->n_problem);
}

/* Whether the table lists a constrained space, rather than a sample of one: then it has most of
 * its rows' neighbours, or nearly all along a parameter that no constraint involves. */
static bool table_is_whole(Region *region, gsl_rng *rng)
{
    const Experiment *experiment = region->experiment;
    const Points *table = region->table;
    g_autofree Value *point = g_new(Value, table->width);
    double all_found = 0, all_tried = 0;
    for (size_t f = 0; f < experiment->n_factors; f++) {
        size_t p = experiment->factors[f];
        const Points *levels = region->levels[p];
        double found = 0, tried = 0;
        for (size_t i = 0; i < FILL_ROWS; i++) {
            memcpy(point, points_row(table, gsl_rng_uniform_int(rng, table->count)),
                   table->width * sizeof *point);
            Value own = point[p];
            point[p] = levels->values[gsl_rng_uniform_int(rng, levels->count)];
            if (value_equal(own, point[p]) || holes_contain(region->holes, point, p))
                continue;
            tried++;
            found += points_find(table, point) >= 0;
        }
        /* A sample that was repeated on each benchmark is full along that parameter too. */
        if (p < experiment->space->n_problem || !tried)
            continue;
        all_found += found / tried;
        all_tried++;
        region->whole |= found >= NEARLY_ALL * tried;
    }
    return all_tried && all_found >= (region->whole ? MOST * MOST : MOST) * all_tried;
}

/* An import's space has just the levels of its runs, and no constraint. */
static bool is_imported(const Experiment *experiment)
{
    const Space *space = experiment->space;
    const Points *points = experiment->runs->points;
    for (size_t p = 0; p < space->n_parameters && !space->backend; p++) {
        g_autoptr(Points) seen = points_new(1);
        size_t declared = space->parameters[p].levels->count;
        for (size_t i = 0; i < points->count && seen->count < declared; i++)
            points_add(seen, points_row(points, i) + p);
        if (seen->count < declared)
            return false;
    }
    return !space->backend;
}

/* Whether the points are a baseline and changes of one parameter at a time from it. */
static bool is_one_at_a_time(const Experiment *experiment)
{
    const Points *points = experiment->points;
    size_t changes = 0;
    for (size_t f = 0; f < experiment->n_factors; f++)
        changes += experiment_levels(experiment, f)->count - 1;
    bool found = false;
    for (size_t base = 0; points->count == changes + 1 && base < points->count && !found; base++) {
        found = true;
        for (size_t i = 0; i < points->count && found; i++) {
            size_t differences = 0;
            for (size_t p = 0; p < points->width; p++)
                differences += !value_equal(points_row(points, i)[p], points_row(points, base)[p]);
            found = differences <= 1;
        }
    }
    return found;
}

/* ---- The sample ---- */

static void sample_runs(Region *region, gsl_rng *rng)
{
    const Points *points = region->experiment->points;
    g_autofree size_t *order = g_new(size_t, points->count);
    for (size_t i = 0; i < points->count; i++)
        order[i] = i;
    gsl_ran_shuffle(rng, order, points->count, sizeof *order);
    region->runs = points_new(points->width);
    for (size_t i = 0; i < MIN(points->count, region->measured ? 8 * SAMPLE : SAMPLE); i++)
        points_append(region->runs, points_row(points, order[i]));
}

/* Move POINT to the levels that a screening design has used; false if it then leaves the region. */
static bool keep_to_design(Region *region, Value *point, gsl_rng *rng)
{
    const Experiment *experiment = region->experiment;
    bool inside = true;
    for (size_t p = 0; p < experiment->space->n_parameters; p++) {
        const Points *seen = experiment->seen[p];
        if (seen->count > DESIGN_LEVELS || points_find(seen, point + p) >= 0)
            continue;
        point[p] = seen->values[gsl_rng_uniform_int(rng, seen->count)];
        inside = false;
    }
    space_settle(experiment->space, point);
    return inside || (region->whole ? space_valid : space_allows)(experiment->space, point);
}

static void sample_space(Region *region, gsl_rng *rng)
{
    const Experiment *experiment = region->experiment;
    g_autoptr(Points) drawn = space_draw(experiment->space, experiment->problem, SAMPLE, NULL, rng);
    if (drawn->count)
        gsl_ran_shuffle(rng, drawn->values, drawn->count, drawn->width * sizeof(Value));
    g_autofree double *kept = g_new(double, drawn->count + 1);
    for (size_t i = 0; i < drawn->count; i++)
        kept[i] = keep_to_design(region, points_row(drawn, i), rng) ? 0 : NAN;
    size_t valid = 0, tried = 0;
    for (size_t i = 0; i < drawn->count; i++) {
        valid += kept[i] == 0;
        tried += kept[i] == 0 && points_find(region->tried, points_row(drawn, i)) >= 0;
    }
    region->measured =
        valid && (double)tried >= NEARLY_ALL * (double)valid && (!region->table || region->whole);
    region->listed = drawn->count < SAMPLE;
    region_drop_failures(region, drawn, kept);
    region->sample = points_new(drawn->width);
    for (size_t i = 0; i < drawn->count; i++)
        if (kept[i] == 0)
            points_add(region->sample, points_row(drawn, i));
}

Region *region_new(const Experiment *experiment)
{
    const Space *space = experiment->space;
    const Runs *runs = experiment->runs;
    Region *region = g_new(Region, 1);
    *region = (Region){.experiment = experiment,
                       .tried = points_new(space->n_parameters),
                       .levels = g_new(Points *, space->n_parameters)};
    for (size_t p = 0; p < space->n_parameters; p++)
        region->levels[p] = levels_in_order(space, p, space->parameters[p].levels);
    bool failures = false, imported = is_imported(experiment);
    for (size_t i = 0; i < runs->count; i++)
        if (is_of_problem(experiment, points_row(runs->points, i))) {
            points_add(region->tried, points_row(runs->points, i));
            failures |= runs->status[i] != RUN_OK;
        }
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    if (imported || (space->listed && space->listed->width == space->n_parameters)) {
        region->table = imported ? region->tried : space->listed;
        region->holes = holes_new(space, region->table, region->levels);
        region->whole = table_is_whole(region, rng);
        region->measured = imported && region->whole;
    }
    region->measured |= is_one_at_a_time(experiment);
    if (failures && !region->measured) {
        g_autoptr(Ranking) ranking = ranking_new(space, runs);
        g_autoptr(Points) known = feasibility_sample(runs, ranking, FEASIBILITY_POINTS);
        region->encoding = encoding_new(space);
        region->feasibility = feasibility_fit(region->encoding, known, ranking);
    }
    if (!imported && !region->measured)
        sample_space(region, rng);
    if (imported || region->measured ||
        region->sample->count < MIN(FEWEST_DRAWN, experiment->points->count))
        points_free(g_steal_pointer(&region->sample));
    sample_runs(region, rng);
    return region;
}

void region_free(Region *region)
{
    if (!region)
        return;
    holes_free(region->holes);
    for (size_t p = 0; p < region->experiment->space->n_parameters; p++)
        points_free(region->levels[p]);
    g_free(region->levels);
    points_free(region->tried);
    points_free(region->sample);
    points_free(region->runs);
    classifier_free(region->feasibility);
    encoding_free(region->encoding);
    g_free(region);
}

bool region_is_measured(const Region *region)
{
    return region->measured;
}

const Points *region_sample(const Region *region)
{
    return region->sample ? region->sample : region->runs;
}

const Points *region_runs(const Region *region)
{
    return region->runs;
}

void region_keep_to_runs(Region *region)
{
    points_free(g_steal_pointer(&region->sample));
}

bool region_is_listed(const Region *region)
{
    /* Lines of noisy runs are a sample, however many they are. */
    const Experiment *experiment = region->experiment;
    return region->sample ? region->listed
                          : region->measured && experiment_is_exact(experiment) &&
                                region->runs->count == experiment->points->count;
}

bool region_allows(Region *region, const Value *point, size_t changed)
{
    if (points_find(region->experiment->points, point) >= 0)
        return true;
    if (region->measured || points_find(region->tried, point) >= 0 ||
        !space_allows(region->experiment->space, point))
        return false;
    return !region->table || points_find(region->table, point) >= 0 ||
           (!region->whole && !holes_contain(region->holes, point, changed));
}

void region_drop_failures(const Region *region, const Points *points, double *values)
{
    if (!region->feasibility || region->measured)
        return;
    g_autofree double *x = encoding_points(region->encoding, points);
    g_autofree double *chance = g_new(double, points->count + 1);
    classifier_predict(region->feasibility, x, points->count, chance);
    for (size_t i = 0; i < points->count; i++)
        if (chance[i] < 0.5 && points_find(region->experiment->points, points_row(points, i)) < 0)
            values[i] = NAN;
}
