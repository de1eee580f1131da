/* What the runs so far promise of the points not yet measured, for a space with one problem. */
#pragma once

#include "dataset/ranking.h"
#include "optimise/search/transfer.h"

typedef struct BayesOpt BayesOpt;

/* SPACE and SOURCE, which may be NULL, must outlive the outlook. */
BayesOpt *bayes_opt_new(const Space *space, const Source *source);
void bayes_opt_free(BayesOpt *bayes_opt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BayesOpt, bayes_opt_free)

/* Learn from RUNS, of which there is at least one, and forget every assumption. */
void bayes_opt_learn(BayesOpt *bayes_opt, const Runs *runs, const Ranking *ranking);

/* Take POINTS, which are about to be measured, to turn out as predicted. That leaves their
 * surroundings less to promise, and so spreads a batch. */
void bayes_opt_fantasise(BayesOpt *bayes_opt, const Points *points);

/* The worth of measuring each of POINTS: the expected
 * improvement on the leader, weighted by the chance of working, or a negative number if it will
 * probably fail. While too few points have worked to tell better from worse, it is that weight
 * alone. */
void bayes_opt_acquisition(const BayesOpt *bayes_opt, const Points *points, double *out);

/* Whether enough points have worked for promises to count on improvement. */
bool bayes_opt_informed(const BayesOpt *bayes_opt);
