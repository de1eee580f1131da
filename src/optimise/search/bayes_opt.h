/* Bayesian optimisation of a space with one problem: what the runs so far promise of the points
 * not yet measured. */
#pragma once

#include "dataset/ranking.h"
#include "optimise/search/search_prior.h"

typedef struct BayesOpt BayesOpt;

/* PRIOR must outlive the result. If the search is TIMED, slow runs cost more than quick ones. */
BayesOpt *bayes_opt_new(const SearchPrior *prior, bool timed);
void bayes_opt_free(BayesOpt *bayes_opt);

/* Learn from RUNS, of which there is at least one, and forget every fantasy. */
void bayes_opt_learn(BayesOpt *bayes_opt, const Runs *runs, const Ranking *ranking);

/* Whether enough points have worked to tell better from worse. Until then the acquisition is only
 * the chance of working. */
bool bayes_opt_informed(const BayesOpt *bayes_opt);

/* Prepare to choose a point that gains AMBITION times the least that is worth a run. PENDING, which
 * are about to be measured and may be NULL, join the fantasies: points taken to turn out as
 * predicted. That spreads a batch. */
void bayes_opt_prepare(BayesOpt *bayes_opt, const Points *pending, double ambition);

/* Minus the logarithm of the acquisition, as a Scorer of candidates.h whose model is a BayesOpt. */
void bayes_opt_score(const void *data, const Points *points, double *cost);

/* Whether the smoothest model finds it likely that POINT improves on the front at all. */
bool bayes_opt_expects_gain(const BayesOpt *bayes_opt, const Value *point);
