#include "analysis/hidden_pair.h"

#include "models/sweep.h"

#include <math.h>

enum { MOST_FACTORS = 40, MOST_ROWS = 1000, FEWEST_DEGREES_OF_FREEDOM = 3 };

/* Its columns are the factors and then their pairs. */
static Sweep *sweep_of(Projector *projector, GArray *terms)
{
    size_t factors = projector->experiment->n_factors;
    for (size_t a = 0; a < factors; a++)
        g_array_append_vals(terms, &(AnovaTerm){1, {a}}, 1);
    for (size_t a = 0; a < factors; a++)
        for (size_t b = a + 1; b < factors; b++)
            g_array_append_vals(terms, &(AnovaTerm){2, {a, b}}, 1);
    g_autoptr(Points) data = points_new(terms->len + 1);
    g_autofree double *row = g_new0(double, data->width);
    for (size_t i = 0; i < projector->rows; i++) {
        row[terms->len] = projector->vector[i][RESPONSE];
        points_append(data, row);
    }
    for (size_t t = 0; t < terms->len; t++) {
        Projection projection = project_term(projector, &g_array_index(terms, AnovaTerm, t));
        projection_clear(&projection);
        for (size_t i = 0; i < projector->rows; i++)
            points_row(data, i)[t] = projector->weight[i];
    }
    return sweep_new(data);
}

void add_hidden_pair(Projector *projector, Effects *effects)
{
    const Experiment *experiment = projector->experiment;
    size_t factors = experiment->n_factors;
    if (factors > MOST_FACTORS || projector->rows > MOST_ROWS || effects->count != factors ||
        projector->rows < factors + 2 + FEWEST_DEGREES_OF_FREEDOM)
        return;
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(AnovaTerm));
    g_autoptr(Sweep) sweep = sweep_of(projector, terms);
    for (size_t f = 0; f < factors; f++)
        sweep_add(sweep, f);
    size_t best = 0;
    double most = ROUNDING * effects->total_squares, size = 0;
    for (size_t t = factors; t < terms->len; t++) {
        double estimate, squares = sweep_contribution(sweep, &t, 1, false, &estimate).squares;
        if (squares > most * (1 + ROUNDING)) {
            most = squares;
            best = t;
            size = 2 * estimate;
        } else if (squares > most * (1 - ROUNDING)) {
            best = 0; /* the runs cannot tell the two apart */
        }
    }
    if (!best)
        return;
    double freedom = (double)(projector->rows - factors - 2),
           pairs = (double)(terms->len - factors);
    double variance = fmax(sweep_residual_squares(sweep) - most, 0) / freedom;
    double std_error = 2 * sqrt(variance * sweep_variance(sweep, best));
    double p_value = largest_t_p_value(size / std_error, pairs, freedom);
    if (!(p_value < EFFECT_SIGNIFICANT))
        return;
    const size_t *pair = g_array_index(terms, AnovaTerm, best).factor;
    Effect *effect =
        effects_append(effects, experiment->space,
                       (size_t[]){experiment->factors[pair[0]], experiment->factors[pair[1]]}, 2);
    effect->effect = size;
    effect->std_error = std_error;
    effect->p_value = p_value;
    effect_set_margin(effect, std_error * largest_t_quantile(pairs, freedom));
}
