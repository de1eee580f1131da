/* A Gaussian process of one warped response, around the search's prior mean. Its scores are
 * standardised, or without a warp are the cost less the best. Less is better. */
#pragma once

#include "optimise/search/search_prior.h"

typedef struct WarpedModel WarpedModel;

/* PRIOR must outlive the model. Its mean and its source speak only of the FIRST objective. */
WarpedModel *warped_model_new(const SearchPrior *prior, WarpKind warp, bool first);
void warped_model_free(WarpedModel *model);

/* Replace the data, fantasies too, with the COSTS at INPUTS, and fill SCORES from them. The warp is
 * centred on the cost BEST. The hyperparameters move for at most so many EVALUATIONS. */
void warped_model_learn(WarpedModel *model, const SearchInputs *inputs, const double *costs,
                        double best, int evaluations, double *scores);

/* Take INPUTS to turn out as predicted, and fill SCORES with those predictions. */
void warped_model_fantasise(WarpedModel *model, const SearchInputs *inputs, double *scores);

/* DEVIATION may be NULL. */
void warped_model_predict(const WarpedModel *model, const SearchInputs *inputs, double *mean,
                          double *deviation);

/* How much the score changes with the cost, at the best. */
double warped_model_slope(const WarpedModel *model);
