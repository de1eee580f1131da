#include "surrogate/traits.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_ROWS = 4096,   /* that scales and choices rest on */
    MOST_LEVELS = 12,   /* beyond this, a number's levels get no trait of their own */
    MOST_TEXTS = 64,    /* likewise for texts */
    MOST_FACTORS = 24,  /* variables that are tried as tiles */
    MOST_SIZES = 8,     /* problem parameters that are tried as sizes */
    MOST_PADDINGS = 6,  /* that are chosen */
    MOST_ALIGNMENT = 16 /* the largest divisor of a size that gets a trait */
};
#define REACH 8.0F /* traits stay within this many standard deviations */

typedef enum {
    TRAIT_LOG,      /* of variable a */
    TRAIT_LINEAR,   /* a itself, where it is not always positive */
    TRAIT_LEVEL,    /* whether a is the value */
    TRAIT_MULTIPLE, /* whether a is a multiple of the value */
    TRAIT_PADDING   /* the log of how much a grows when rounded up to a multiple of b * c */
} TraitKind;

typedef struct {
    TraitKind kind;
    size_t a, b, c; /* c is the variable after the last, which is 1, if b is the tile alone */
    Value value;
    float centre, scale;
} Trait;

struct Traits {
    const Space *space;
    GArray *list;
};

/* The variables of the points that the traits are made for. */
typedef struct {
    size_t rows, width;
    Value *variables;
    double *cost;
    size_t *ends; /* the row after the last one of each row's problem */
} Sample;

static inline float trait_value(const Trait *trait, const Value *variables)
{
    Value a = variables[trait->a];
    switch (trait->kind) {
    case TRAIT_LOG:
        return a <= 0 ? -INFINITY : logf((float)a);
    case TRAIT_LINEAR:
        return (float)a;
    case TRAIT_LEVEL:
        return value_equal(a, trait->value);
    case TRAIT_MULTIPLE:
        return fabs(a) < 0x1p62 && ((int64_t)a & ((int64_t)trait->value - 1)) == 0;
    default:
        a /= variables[trait->b] * variables[trait->c];
        return logf((float)(ceil(a) / a));
    }
}

static void trait_column(const Trait *trait, const Sample *sample, double *column)
{
    for (size_t i = 0; i < sample->rows; i++) {
        float value = trait_value(trait, sample->variables + i * sample->width);
        column[i] = isfinite(value) ? value : 0;
    }
}

/* Add TRAIT unless it is the same throughout. Levels start out with less say than sizes. */
static void add_trait(Traits *traits, const Sample *sample, Trait trait)
{
    g_autofree double *column = g_new(double, sample->rows);
    trait_column(&trait, sample, column);
    double mean = gsl_stats_mean(column, 1, sample->rows);
    double spread = gsl_stats_sd_with_fixed_mean(column, 1, sample->rows, mean);
    if (!(spread > 1e-6 * fabs(mean)))
        return;
    trait.centre = (float)mean;
    bool indicator = trait.kind == TRAIT_LEVEL || trait.kind == TRAIT_MULTIPLE;
    double least = trait.kind == TRAIT_LINEAR ? 0 : 0.3; /* a few percent are not blown up */
    trait.scale = (float)(indicator ? 0.7 : 1 / fmax(spread, least));
    g_array_append_val(traits->list, trait);
}

/* Add the traits of variable V. True if it is a count that varies, so may be a size or a tile. */
static bool add_variable(Traits *traits, const Sample *sample, size_t v)
{
    g_autoptr(Points) levels = points_new(1);
    bool text = false, positive = true, whole = true;
    for (size_t i = 0; i < sample->rows; i++) {
        Value value = sample->variables[i * sample->width + v];
        if (isfinite(value) || value_is_text(value))
            points_add(levels, &value);
        text |= value_is_text(value);
        positive &= !(value <= 0);
        whole &= value == floor(value);
    }
    const Space *space = traits->space;
    bool chosen = v >= space->n_problem && v < space->n_parameters;
    if (text || (chosen && levels->count > 2 && levels->count <= MOST_LEVELS))
        for (size_t i = 0; i < MIN(levels->count, MOST_TEXTS); i++)
            add_trait(traits, sample,
                      (Trait){.kind = TRAIT_LEVEL, .a = v, .value = levels->values[i]});
    add_trait(traits, sample, (Trait){.kind = positive ? TRAIT_LOG : TRAIT_LINEAR, .a = v});
    if (whole && v < space->n_parameters && (!chosen || levels->count > MOST_LEVELS))
        for (int divisor = 2; divisor <= MOST_ALIGNMENT; divisor *= 2)
            add_trait(traits, sample, (Trait){.kind = TRAIT_MULTIPLE, .a = v, .value = divisor});
    return whole && positive && levels->count > 1;
}

/* Every way to cut a size into tiles, given which variables are COUNTS. */
static GArray *list_paddings(const Space *space, const bool *counts)
{
    GArray *paddings = g_array_new(false, false, sizeof(Trait));
    size_t end = MIN(space->n_variables, space->n_problem + MOST_FACTORS);
    for (size_t a = 0; a < MIN(space->n_problem, MOST_SIZES); a++)
        for (size_t b = space->n_problem; b < end && counts[a]; b++) {
            Trait trait = {.kind = TRAIT_PADDING, .a = a, .b = b, .c = space->n_variables};
            if (!counts[b])
                continue;
            g_array_append_val(paddings, trait);
            for (trait.c = b + 1; trait.c < MIN(space->n_parameters, end); trait.c++)
                if (counts[trait.c])
                    g_array_append_val(paddings, trait);
        }
    return paddings;
}

static void centre_by_problem(const Sample *sample, double *column)
{
    for (size_t first = 0; first < sample->rows; first = sample->ends[first]) {
        double mean = gsl_stats_mean(column + first, 1, sample->ends[first] - first);
        for (size_t i = first; i < sample->ends[first]; i++)
            column[i] -= mean;
    }
}

/* Take from each of the COUNT COLUMNS what column INDEX explains of it. */
static void sweep(double *columns, size_t count, size_t rows, size_t index)
{
    g_autofree double *pivot = g_memdup2(columns + index * rows, rows * sizeof(double));
    double norm = cblas_ddot(rows, pivot, 1, pivot, 1);
    for (double *column = columns; norm > 1e-9 && column < columns + count * rows; column += rows)
        cblas_daxpy(rows, -cblas_ddot(rows, pivot, 1, column, 1) / norm, pivot, 1, column, 1);
}

/* Forward selection, by least squares on the differences within problems. */
static void add_paddings(Traits *traits, const Sample *sample, const bool *counts)
{
    g_autoptr(GArray) list = list_paddings(traits->space, counts);
    size_t candidates = list->len, rows = sample->rows;
    for (size_t j = 0; candidates && j < traits->list->len; j++) {
        const Trait *trait = &g_array_index(traits->list, Trait, j);
        if (trait->kind == TRAIT_LOG && trait->a < traits->space->n_parameters)
            g_array_append_vals(list, trait, 1);
    }
    size_t count = list->len + 1;
    g_autofree double *columns = g_new(double, (count * rows));
    double *residual = memcpy(columns + list->len * rows, sample->cost, rows * sizeof(double));
    for (size_t j = 0; j < list->len; j++)
        trait_column(&g_array_index(list, Trait, j), sample, columns + j * rows);
    for (size_t j = 0; j < count; j++)
        centre_by_problem(sample, columns + j * rows);
    for (size_t j = candidates; j < list->len; j++)
        sweep(columns, count, rows, j);

    for (size_t added = 0; added < MOST_PADDINGS; added++) {
        /* Chance alone explains about 2 log(candidates) rows' worth of the variance. */
        double best = cblas_ddot(rows, residual, 1, residual, 1) / rows * 2 * log(count);
        size_t chosen = SIZE_MAX;
        for (size_t j = 0; j < candidates; j++) {
            const double *column = columns + j * rows;
            double along = cblas_ddot(rows, column, 1, residual, 1);
            double norm = cblas_ddot(rows, column, 1, column, 1);
            if (norm > 1e-6 && along > 0 && along * along / norm > best * (1 + 1e-6)) {
                best = along * along / norm;
                chosen = j;
            }
        }
        if (chosen == SIZE_MAX)
            break;
        add_trait(traits, sample, g_array_index(list, Trait, chosen));
        sweep(columns, count, rows, chosen);
    }
}

/* Take runs of neighbouring rows, spread evenly, so that problems keep several points each. */
static void fill_sample(Sample *sample, const Space *space, const Points *points,
                        const double *cost)
{
    const size_t run = 16;
    g_autoptr(Points) problems = points_new(space->n_problem);
    for (size_t i = 0; i < sample->rows; i++) {
        size_t row = i / run * run * points->count / sample->rows + i % run;
        Value *variables = sample->variables + i * sample->width;
        space_variables(space, points_row(points, row), variables);
        variables[space->n_variables] = 1;
        sample->cost[i] = cost ? cost[row] : 0;
        sample->ends[i] = points_intern(problems, variables);
    }
    for (size_t i = sample->rows, end = i, problem = SIZE_MAX; i--;) {
        if (sample->ends[i] != problem)
            end = i + 1;
        problem = sample->ends[i];
        sample->ends[i] = end;
    }
}

Traits *traits_new(const Space *space, const Points *points, const double *cost)
{
    Traits *traits = g_new(Traits, 1);
    *traits = (Traits){space, g_array_new(false, false, sizeof(Trait))};
    size_t rows = MIN(points->count, MOST_ROWS), width = space->n_variables + 1;
    g_autofree Value *variables = g_new(Value, rows * width);
    g_autofree double *costs = g_new(double, rows);
    g_autofree size_t *ends = g_new(size_t, rows);
    Sample sample = {rows, width, variables, costs, ends};
    fill_sample(&sample, space, points, cost);

    g_autofree bool *counts = g_new0(bool, width);
    for (size_t v = 0; v < space->n_variables; v++)
        counts[v] = add_variable(traits, &sample, v);
    if (cost)
        add_paddings(traits, &sample, counts);
    return traits;
}

void traits_free(Traits *traits)
{
    if (traits)
        g_array_unref(traits->list);
    g_free(traits);
}

size_t traits_width(const Traits *traits)
{
    return traits->list->len;
}

static void traits_of_point(const Traits *traits, const Value *point, float *out)
{
    Value variables[traits->space->n_variables + 1];
    space_variables(traits->space, point, variables);
    variables[traits->space->n_variables] = 1;
    for (size_t j = 0; j < traits->list->len; j++) {
        const Trait *trait = &g_array_index(traits->list, Trait, j);
        float value = (trait_value(trait, variables) - trait->centre) * trait->scale;
        out[j] = isnan(value) ? 0 : CLAMP(value, -REACH, REACH);
    }
}

float *traits_of_points(const Traits *traits, const Points *points)
{
    float *x = g_new(float, points->count * traits->list->len + 1);
    for (size_t i = 0; i < points->count; i++)
        traits_of_point(traits, points_row(points, i), x + i * traits->list->len);
    return x;
}
