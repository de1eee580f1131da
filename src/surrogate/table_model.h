/* The model behind a table over many problems. It is fitted to the differences between points of
 * one problem, and a problem's own measurements correct what it predicts for that problem. */
#pragma once

#include "optimise/table/local_search.h"

typedef struct TableModel TableModel;

/* OBSERVATIONS must outlive the model. PRIOR is NULL, or what another device or revision measured
 * in the same space: the model then learns from both, and how they differ. One of the two needs a
 * point that succeeded. */
TableModel *table_model_fit(const Observations *observations, const Observations *prior,
                            uint64_t seed);
void table_model_free(TableModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableModel, table_model_free)

/* For a finder: the predicted cost, with the risk of failure but without the correction. */
Scorer table_model_score;

/* What is believed about some unmeasured points of one problem: a normal distribution of costs. */
typedef struct {
    size_t count;
    double *mean;
    double *spread;  /* standard deviations */
    double *penalty; /* for the risk of failure, on top of the mean */
    double *root; /* if JOINT: count x count and lower triangular; its square is the covariance */
} Posterior;

/* POINTS needs a row or more. Thread-safe. */
Posterior *table_model_posterior(const TableModel *model, const Points *points, bool joint);
void posterior_free(Posterior *posterior);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Posterior, posterior_free)

/* Half the width of a 95% interval around a mean that is believed with SPREAD, in a problem that
 * was MEASURED or not. NaN if nothing tells. */
double table_model_reach(const TableModel *model, double spread, bool measured);
