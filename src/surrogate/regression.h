/* Least-squares models of a study's response: a user's formula, or one that is made for the runs.
 */
#pragma once

#include "surrogate/surrogate.h"

/* Values of Recipe.model: "linear", "quadratic", "stepwise"; NULL-terminated. */
extern const char *const regression_models[];

/* Whether RECIPE has a formula or names one of those models. */
bool regression_accepts(const ModelSpec *spec);

typedef struct Regression Regression;

/* Fit to the runs that succeeded. SPACE must outlive the result; RUNS and RECIPE need not. */
Regression *regression_fit(const Space *space, const Runs *runs, const ModelSpec *spec,
                           GError **error);
void regression_free(Regression *regression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regression, regression_free)

/* As predictor_predict(), predictor_mean() and predictor_held_out(). An interval is NaN where the
 * model has as many terms as there are runs. */
void regression_predict(const Regression *regression, const Points *points, Prediction *out);
void regression_mean(const Regression *regression, const Points *points, double *out);
double *regression_held_out(const Regression *regression);

typedef struct {
    char *name;
    double estimate; /* this and the other numbers are NaN where there is none */
    double std_error;
    double t;
    double p_value;
    char **partners; /* NULL unless the runs cannot tell the term from these earlier ones */
} Coefficient;

typedef struct {
    char *formula;  /* fits the same model again */
    char *response; /* without the formula's transformation; NULL for the objective */
    size_t n_terms;
    Coefficient *terms; /* the intercept first, then in the formula's order */
    size_t runs;        /* that were used */
    size_t residual_df;
    double sigma; /* these three on the formula's scale */
    double r_squared;
    double adjusted_r_squared;
} RegressionSummary;

const RegressionSummary *regression_summary(const Regression *regression);
