/* Least-squares models of a study's response: a user's formula, or one that is made for the runs.
 */
#pragma once

#include "surrogate/surrogate.h"

typedef struct Regression Regression;

typedef struct {
    char *name;
    double estimate; /* this and the other numbers are NaN where there is none */
    double std_error;
    double t;
    double p_value;
    char **partners; /* NULL unless the runs cannot tell the term from these earlier ones */
} Coefficient;

typedef struct {
    char *formula; /* fits the same model again */
    size_t n_terms;
    Coefficient *terms; /* the intercept first, then in the formula's order */
    size_t runs;        /* that were used */
    size_t residual_df;
    double sigma; /* these three on the formula's scale */
    double r_squared;
    double adjusted_r_squared;
} RegressionSummary;

const RegressionSummary *regression_summary(const Regression *regression);
