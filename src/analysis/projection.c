#include "analysis/projection.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

static void remove_mean(double *values, size_t stride, size_t count)
{
    double mean = gsl_stats_mean(values, stride, count);
    for (size_t i = 0; i < count; i++)
        values[i * stride] -= mean;
}

Projector *projector_new(const Experiment *experiment, bool two_level, const size_t *points,
                         const double *responses, size_t rows)
{
    Projector *projector = g_new(Projector, 1);
    *projector = (Projector){experiment,
                             two_level,
                             rows,
                             points,
                             g_new0(uint32_t *, experiment->n_factors),
                             g_malloc0_n(rows, sizeof *projector->vector),
                             g_new(uint32_t, rows),
                             g_new(double, rows)};
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    for (size_t i = 0; i < rows; i++) {
        projector->vector[i][RESPONSE] = responses[i];
        projector->vector[i][PROBE] = gsl_ran_gaussian_ziggurat(rng, 1);
    }
    remove_mean(&projector->vector[0][RESPONSE], VECTORS, rows);
    remove_mean(&projector->vector[0][PROBE], VECTORS, rows);
    return projector;
}

void projector_free(Projector *projector)
{
    if (!projector)
        return;
    for (size_t f = 0; f < projector->experiment->n_factors; f++)
        g_free(projector->level[f]);
    g_free(projector->level);
    g_free(projector->vector);
    g_free(projector->cell);
    g_free(projector->weight);
    g_free(projector);
}

void projection_clear(Projection *projection)
{
    g_free(projection->coefficient);
    g_free(projection->size);
}

static const uint32_t *levels_by_row(Projector *projector, size_t f)
{
    const Experiment *experiment = projector->experiment;
    if (projector->level[f])
        return projector->level[f];
    uint32_t *level = projector->level[f] = g_new(uint32_t, projector->rows);
    for (size_t i = 0; i < projector->rows; i++)
        level[i] = (uint32_t)points_find(experiment_levels(experiment, f),
                                         points_row(experiment->points, projector->points[i]) +
                                             experiment->factors[f]);
    return level;
}

/* Onto the cells and weights that are set. */
static Projection project(const Projector *projector, size_t n_cells, size_t freedom)
{
    Projection p = {n_cells, freedom, g_malloc0_n(n_cells, sizeof *p.coefficient),
                    g_new0(double, n_cells)};
    for (size_t i = 0; i < projector->rows; i++) {
        p.size[projector->cell[i]] += gsl_pow_2(projector->weight[i]);
        for (size_t v = 0; v < VECTORS; v++)
            p.coefficient[projector->cell[i]][v] += projector->weight[i] * projector->vector[i][v];
    }
    for (size_t c = 0; c < n_cells; c++)
        for (size_t v = 0; v < VECTORS; v++)
            p.coefficient[c][v] /= p.size[c] > 0 ? p.size[c] : 1;
    return p;
}

/* Take from the cells the means along an axis of COUNT levels that lie STRIDE apart. */
static void centre_along(Projection *p, size_t count, size_t stride)
{
    for (size_t first = 0; first < p->n_cells; first++)
        for (size_t v = 0; v < VECTORS && first / stride % count == 0; v++) {
            double sum = 0, size = 0;
            for (size_t c = first; c < first + count * stride; c += stride) {
                sum += p->size[c] * p->coefficient[c][v];
                size += p->size[c];
            }
            for (size_t c = first; c < first + count * stride; c += stride)
                p->coefficient[c][v] -= sum / size;
        }
}

/* Multiply the weights by factor F, from -1 to 1 but about its mean. */
static void weigh_by(Projector *projector, size_t f)
{
    const uint32_t *level = levels_by_row(projector, f);
    double step = 2.0 / (double)(experiment_levels(projector->experiment, f)->count - 1), sum = 0;
    for (size_t i = 0; i < projector->rows; i++)
        sum += level[i];
    for (size_t i = 0; i < projector->rows; i++)
        projector->weight[i] *= step * (level[i] - sum / (double)projector->rows);
}

Projection project_term(Projector *projector, const AnovaTerm *term)
{
    for (size_t i = 0; i < projector->rows; i++) {
        projector->cell[i] = 0;
        projector->weight[i] = 1;
    }
    if (projector->two_level) {
        for (size_t a = 0; a < term->order; a++)
            weigh_by(projector, term->factor[a]);
        remove_mean(projector->weight, 1, projector->rows);
        return project(projector, 1, 1);
    }
    size_t n_cells = 1, freedom = 1, counts[MOST_ORDER];
    for (size_t a = 0; a < term->order; n_cells *= counts[a++]) {
        const uint32_t *level = levels_by_row(projector, term->factor[a]);
        for (size_t i = 0; i < projector->rows; i++)
            projector->cell[i] += (uint32_t)n_cells * level[i];
        counts[a] = experiment_levels(projector->experiment, term->factor[a])->count;
        freedom *= counts[a] - 1;
    }
    Projection p = project(projector, n_cells, freedom);
    for (size_t a = 0, stride = 1; a < term->order; stride *= counts[a++])
        centre_along(&p, counts[a], stride);
    return p;
}

double projection_squares(const Projection *p, size_t vector)
{
    double sum = 0;
    for (size_t c = 0; c < p->n_cells; c++)
        sum += p->size[c] * gsl_pow_2(p->coefficient[c][vector]);
    return sum;
}

void projector_admit(Projector *projector, const Projection *latest)
{
    for (size_t i = 0; i < projector->rows; i++)
        projector->vector[i][PROBE_FITTED] +=
            projector->weight[i] * latest->coefficient[projector->cell[i]][PROBE];
}

void projector_admit_centre(Projector *projector, const bool *centre)
{
    for (size_t i = 0; i < projector->rows; i++) {
        projector->cell[i] = 0;
        projector->weight[i] = centre[projector->points[i]];
    }
    remove_mean(projector->weight, 1, projector->rows);
    g_auto(Projection) p = project(projector, 1, 1);
    projector_admit(projector, &p);
}
