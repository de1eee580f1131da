#include "models/member.h"

#include "base/random.h"
#include "models/cells.h"
#include "models/features.h"
#include "models/priors.h"

#include <math.h>
#include <string.h>

enum {
    TRAINING_ROWS = 500, /* that terms and the first hyperparameters are found on */
    CELL_ROWS = 512,
    FIRST_EVALUATIONS = 24,
    KEPT_ROWS = 40000 /* an ensemble with more rows in all rebuilds a cell to get its variances */
};

struct Member {
    const Sample *sample;
    size_t index, count;
    Features features;
    Bottleneck *base; /* or NULL; the processes model what it leaves */
    size_t n_hyper;
    double *hyper; /* those of the whole space, then each cell's */
    Cells *cells;
    CellRows rows;  /* of the sample */
    Gp **processes; /* of each cell, built when first needed */
};

static Gp *new_process(const Member *member, const double *hyper)
{
    Gp *gp = features_process(&member->features, member->sample,
                              member->index % 2 ? GP_ROUGH : GP_SMOOTH, MEMBER_PRIOR);
    size_t n_hyper;
    double *own = gp_hyperparameters(gp, &n_hyper);
    if (hyper)
        memcpy(own, hyper, n_hyper * sizeof *hyper);
    return gp;
}

static double base_at(const Member *member, const double *x, size_t row)
{
    return member->base ? bottleneck_predict(member->base, x + row * member->sample->width) : 0;
}

static void fit_rows(const Member *member, Gp *gp, const size_t *rows, size_t count,
                     int evaluations)
{
    g_autofree double *x = features_of(&member->features, member->sample->x, rows, count);
    g_autofree double *y = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        y[i] = member->sample->y[rows[i]] - base_at(member, member->sample->x, rows[i]);
    gp_fit(gp, x, y, count, evaluations);
}

static size_t group_size(const CellRows *groups, size_t cell)
{
    return groups->first[cell + 1] - groups->first[cell];
}

/* Only rows that cannot be told apart overfill a cell, and a few hundred of those are enough. */
static size_t cell_size(const Member *member, size_t cell)
{
    return MIN(group_size(&member->rows, cell), CELL_ROWS);
}

static double *cell_hyper(const Member *member, size_t cell)
{
    return member->hyper + (cell + 1) * member->n_hyper;
}

static Gp *fit_cell(const Member *member, size_t cell, int evaluations)
{
    Gp *gp = new_process(member, cell_hyper(member, cell));
    fit_rows(member, gp, member->rows.rows + member->rows.first[cell], cell_size(member, cell),
             evaluations);
    return gp;
}

/* The process of CELL. One that is too large to keep is left in *TEMPORARY, for the caller to free.
 */
static const Gp *cell_process(const Member *member, size_t cell, bool variances, Gp **temporary)
{
    bool kept_whole = member->sample->count * member->count <= KEPT_ROWS;
    Gp **kept = &member->processes[cell];
    bool keep = kept_whole || !variances;
    if (keep && !g_once_init_enter(kept))
        return *kept;
    Gp *gp = fit_cell(member, cell, 0);
    gp_discount_outliers(gp);
    if (!keep)
        return *temporary = gp;
    if (!kept_whole)
        gp_keep_mean_only(gp);
    g_once_init_leave(kept, gp);
    return gp;
}

/* Cut the space by the lengths of GP, and start each cell from its hyperparameters. */
static void make_cells(Member *member, Gp *gp)
{
    const Sample *sample = member->sample;
    g_autofree double *weights = g_new(double, sample->width);
    for (size_t j = 0; j < sample->width; j++)
        weights[j] = pow(gp_length(gp, j), -2);
    /* A term's weight is shared out among its factors. */
    const Features *features = &member->features;
    for (size_t f = 0; f < features->n_terms + features->n_hinges; f++) {
        const Quantity *term = f < features->n_terms
                                   ? &features->terms[f]
                                   : &features->hinges[f - features->n_terms].term;
        for (size_t i = 0; i < term->size; i++)
            weights[term->inputs[i]] += pow(gp_length(gp, sample->width + f), -2) / term->size;
    }
    g_autoptr(gsl_rng) rng = random_new(0, member->index);
    member->cells = cells_new(sample->x, sample->count, sample->width, weights, CELL_ROWS, rng);
    member->rows = cells_group(member->cells, sample->x, sample->count);
    member->processes = g_new0(Gp *, member->rows.count);

    const double *hyper = gp_hyperparameters(gp, &member->n_hyper);
    member->hyper = g_new(double, (member->rows.count + 1) * member->n_hyper);
    for (size_t c = 0; c <= member->rows.count; c++)
        memcpy(member->hyper + c * member->n_hyper, hyper, member->n_hyper * sizeof *hyper);
}

/* Rows outside the member's fold; other members take others, if there are enough. */
static size_t training_rows(const Member *member, size_t rows[TRAINING_ROWS])
{
    size_t n = member->sample->count, taken = 0;
    for (size_t i = 0; i < n && taken < TRAINING_ROWS; i++) {
        size_t row = (i + member->index * TRAINING_ROWS) % n;
        if (row % member->count != member->index || n == 1)
            rows[taken++] = row;
    }
    return taken;
}

static void discover(Member *member, const size_t *rows, size_t count)
{
    Sample training = *member->sample;
    g_autofree double *x = g_new(double, count *training.width + 1), *y = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        memcpy(x + i * training.width, training.x + rows[i] * training.width,
               training.width * sizeof *x);
        y[i] = training.y[rows[i]];
    }
    training.count = count;
    training.x = x;
    training.y = y;
    member->features.n_hinges = hinges_discover(&training, member->features.hinges);
    features_prepare(&member->features, member->sample);
}

static Member *member_new(const Sample *sample, size_t index, size_t count)
{
    return g_memdup2(&(Member){.sample = sample, .index = index, .count = count}, sizeof(Member));
}

/* GP is fitted to CELL. */
static void hold_out(const Member *member, size_t cell, const Gp *gp, HeldOut *held_out)
{
    double mean[CELL_ROWS], variance[CELL_ROWS];
    gp_leave_one_out(gp, mean, variance);
    for (size_t i = 0; i < cell_size(member, cell); i++) {
        size_t row = member->rows.rows[member->rows.first[cell] + i];
        double base = base_at(member, member->sample->x, row);
        double error = gp_warp(gp, member->sample->y[row] - base) - mean[i];
        if (row % member->count == member->index && cell_size(member, cell) > 1)
            held_out[row] = (HeldOut){base + gp_unwarp(gp, mean[i]), error / sqrt(variance[i])};
    }
}

/* Of the likelihood, in each cell: enough to settle while that is cheap. */
static int cell_evaluations(size_t rows)
{
    return CLAMP(50000 / rows, 10, 35);
}

Member *member_fit(const Sample *sample, size_t index, size_t count, Bottleneck *base,
                   HeldOut *held_out, Meter *meter)
{
    Member *member = member_new(sample, index, count);
    member->base = base;
    size_t rows[TRAINING_ROWS], n_rows = training_rows(member, rows);
    discover(member, rows, n_rows);
    g_autoptr(Gp) gp = new_process(member, NULL);
    fit_rows(member, gp, rows, n_rows, FIRST_EVALUATIONS);
    make_cells(member, gp);
    for (size_t c = 0; c < member->rows.count; c++) {
        g_autoptr(Gp) local = fit_cell(member, c, cell_evaluations(sample->count));
        memcpy(cell_hyper(member, c), gp_hyperparameters(local, &member->n_hyper),
               member->n_hyper * sizeof(double));
        hold_out(member, c, local, held_out);
        meter_advance(meter, group_size(&member->rows, c));
    }
    return member;
}

void member_free(Member *member)
{
    if (!member)
        return;
    for (size_t c = 0; c < member->rows.count; c++)
        gp_free(member->processes[c]);
    g_free(member->processes);
    cell_rows_clear(&member->rows);
    cells_free(member->cells);
    g_free(member->hyper);
    bottleneck_free(member->base);
    g_free(member);
}

void member_save(const Member *member, GArray *state)
{
    g_array_append_val(state, (double){member->base != NULL});
    if (member->base)
        bottleneck_save(member->base, state);
    features_save(&member->features, state);
    g_array_append_vals(state, member->hyper, (member->rows.count + 1) * member->n_hyper);
}

static bool load_hyper(StateReader *reader, double *hyper, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!reader_read(reader, -100, 100, &hyper[i]))
            return false;
    return true;
}

static bool load_base(Member *member, StateReader *reader)
{
    double present;
    return reader_read(reader, 0, 1, &present) &&
           (!present || (member->base = bottleneck_load(member->sample, reader)));
}

Member *member_load(const Sample *sample, size_t index, size_t count, StateReader *reader)
{
    Member *member = member_new(sample, index, count);
    if (load_base(member, reader) && features_load(&member->features, sample, reader)) {
        g_autoptr(Gp) gp = new_process(member, NULL);
        double *hyper = gp_hyperparameters(gp, &member->n_hyper);
        if (load_hyper(reader, hyper, member->n_hyper)) {
            make_cells(member, gp);
            if (load_hyper(reader, cell_hyper(member, 0), member->rows.count * member->n_hyper))
                return member;
        }
    }
    member_free(member);
    return NULL;
}

void member_predict(const Member *member, const double *x, size_t count, double reach,
                    Estimate *out)
{
    g_auto(CellRows) groups = cells_group(member->cells, x, count);
    for (size_t c = 0; c < groups.count; c++) {
        const size_t *rows = groups.rows + groups.first[c], n = group_size(&groups, c);
        if (n == 0)
            continue;
        g_autoptr(Gp) temporary = NULL;
        const Gp *gp = cell_process(member, c, reach > 0, &temporary);
        g_autofree double *features = features_of(&member->features, x, rows, n);
        g_autofree double *mean = g_new0(double, 2 * n);
        double *variance = mean + n, noise = gp_noise(gp);
        gp_predict(gp, features, n, mean, reach > 0 ? variance : NULL);
        for (size_t i = 0; i < n; i++) {
            double margin = reach * sqrt(variance[i] + noise), base = base_at(member, x, rows[i]);
            out[rows[i]] =
                (Estimate){base + gp_unwarp(gp, mean[i]), base + gp_unwarp(gp, mean[i] - margin),
                           base + gp_unwarp(gp, mean[i] + margin)};
        }
    }
}

void member_add_covariance(const Member *member, const double *x, size_t count, double *out,
                           double *noise)
{
    g_auto(CellRows) groups = cells_group(member->cells, x, count);
    for (size_t c = 0; c < groups.count; c++) {
        const size_t *rows = groups.rows + groups.first[c], n = group_size(&groups, c);
        if (n == 0)
            continue;
        g_autoptr(Gp) temporary = NULL;
        const Gp *gp = cell_process(member, c, true, &temporary);
        g_autofree double *features = features_of(&member->features, x, rows, n);
        g_autofree double *covariance = g_new(double, n *n), *slopes = g_new(double, n);
        gp_predict(gp, features, n, slopes, NULL);
        gp_covariance(gp, features, n, features, n, covariance);
        /* Undo the warp by its slope over a standard deviation either way. */
        for (size_t i = 0; i < n; i++) {
            double mean = slopes[i], margin = sqrt(fmax(covariance[i * n + i], 0) + gp_noise(gp));
            slopes[i] = (gp_unwarp(gp, mean + margin) - gp_unwarp(gp, mean - margin)) / 2 / margin;
            noise[rows[i]] += gp_noise(gp) * slopes[i] * slopes[i];
        }
        for (size_t i = 0; i < n; i++)
            for (size_t k = 0; k < n; k++)
                out[rows[i] * count + rows[k]] += covariance[i * n + k] * slopes[i] * slopes[k];
    }
}

const Hinge *member_hinges(const Member *member, size_t *count)
{
    *count = member->features.n_hinges;
    return member->features.hinges;
}
