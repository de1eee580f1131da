#include "optimise/search/neighbours.h"

#include <math.h>

enum {
    ALL_LEVELS = 32,   /* a parameter with more is tried at some of them */
    RANDOM_LEVELS = 4, /* beside those at doubling distances from the point and from the first */
    REPAIRS = 3,       /* second changes tried where one alone is not valid */
    NEAREST = 32,      /* rows of a sparse recording */
    MOST_SCANNED = 20000
};

typedef struct {
    const Space *space;
    const Points *taken;
    gsl_rng *rng;
    Points *out;
    Value *point;     /* changed and changed back */
    size_t valid;     /* neighbours seen, whether new or not */
    bool conditional; /* so that a change may switch another parameter off */
} Walk;

static bool offer(Walk *walk, const Value *changed)
{
    Value point[walk->space->n_parameters];
    memcpy(point, changed, sizeof point);
    if (walk->conditional)
        space_settle(walk->space, point);
    if (!space_valid(walk->space, point))
        return false;
    walk->valid++;
    if (points_find(walk->taken, point) < 0)
        points_add(walk->out, point);
    return true;
}

static void try_level(Walk *walk, size_t parameter, size_t level)
{
    const Space *space = walk->space;
    Value *point = walk->point, was = point[parameter];
    point[parameter] = space->parameters[parameter].levels->values[level];
    bool done = value_equal(point[parameter], was) || offer(walk, point);
    for (int repair = 0; !done && repair < REPAIRS; repair++) {
        size_t other = space->n_problem +
                       gsl_rng_uniform_int(walk->rng, space->n_parameters - space->n_problem);
        if (other == parameter)
            continue;
        const Points *levels = space->parameters[other].levels;
        Value other_was = point[other];
        point[other] = levels->values[gsl_rng_uniform_int(walk->rng, levels->count)];
        done = offer(walk, point);
        point[other] = other_was;
    }
    point[parameter] = was;
}

/* Every order that one swap makes. */
static void try_swaps(Walk *walk, size_t parameter)
{
    g_auto(GStrv) items = g_strsplit(VALUE_STR(walk->point[parameter]), " ", -1);
    for (char **a = items; *a; a++)
        for (char **b = a + 1; *b; b++) {
            char *first = *a, *second = *b;
            *a = second;
            *b = first;
            g_autofree char *order = g_strjoinv(" ", items);
            *a = first;
            *b = second;
            ssize_t level = points_find(walk->space->parameters[parameter].levels,
                                        &(Value){value_from_text(order)});
            if (level >= 0)
                try_level(walk, parameter, (size_t)level);
        }
}

/* The level that is VALUE, or else the nearest. */
static size_t nearest_level(const Points *levels, Value value)
{
    ssize_t row = points_find(levels, &value);
    size_t nearest = 0;
    for (size_t i = 1; row < 0 && i < levels->count; i++)
        if (fabs(levels->values[i] - value) < fabs(levels->values[nearest] - value))
            nearest = i;
    return row < 0 ? nearest : (size_t)row;
}

static void vary(Walk *walk, size_t parameter)
{
    const Points *levels = walk->space->parameters[parameter].levels;
    if (levels->count <= ALL_LEVELS) {
        for (size_t level = 0; level < levels->count; level++)
            try_level(walk, parameter, level);
        return;
    }
    bool order = walk->space->parameters[parameter].n_items;
    if (order)
        try_swaps(walk, parameter);
    size_t at = nearest_level(levels, walk->point[parameter]);
    for (size_t step = 1; !order && step < levels->count; step *= 2) {
        try_level(walk, parameter, step / 2 + gsl_rng_uniform_int(walk->rng, (step + 1) / 2));
        if (step <= at)
            try_level(walk, parameter, at - step);
        if (at + step < levels->count)
            try_level(walk, parameter, at + step);
    }
    for (int i = 0; i < RANDOM_LEVELS; i++)
        try_level(walk, parameter, gsl_rng_uniform_int(walk->rng, levels->count));
}

/* Offer the recorded rows that differ from the point in the fewest parameters. */
static void scan_recording(Walk *walk)
{
    const Points *listed = walk->space->listed;
    size_t width = listed->width, count = MIN(listed->count, MOST_SCANNED);
    size_t first = gsl_rng_uniform_int(walk->rng, listed->count);
    g_autofree size_t *distance = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++) {
        const Value *row = points_row(listed, (first + i) % listed->count);
        for (size_t p = 0; p < width; p++)
            distance[i] += !value_equal(row[p], walk->point[p]);
    }
    size_t enough = walk->valid + NEAREST;
    for (size_t apart = 2; apart <= width; apart++)
        for (size_t i = 0; i < count && walk->valid < enough; i++)
            if (distance[i] == apart)
                offer(walk, points_row(listed, (first + i) % listed->count));
}

void neighbours_add(const Space *space, const Value *point, const Points *taken, gsl_rng *rng,
                    Points *out)
{
    g_autofree Value *copy = g_memdup2(point, space->n_parameters * sizeof *point);
    /* POINT may be a row of OUT, which moves as it grows. */
    g_autofree Value *start = g_memdup2(point, space->n_parameters * sizeof *point);
    Walk walk = {space, taken, rng, out, copy, 0, false};
    for (size_t p = 0; p < space->n_parameters; p++)
        walk.conditional |= space->parameters[p].conditional;
    for (size_t p = space->n_problem; p < space->n_parameters; p++)
        if (space_applies(space, start, p))
            vary(&walk, p);
    bool recorded = space->listed && space->listed->width == space->n_parameters;
    if (recorded && walk.valid < (space->n_parameters - space->n_problem) / 2)
        scan_recording(&walk);
}
