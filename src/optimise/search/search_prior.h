/* What a search expects before it has measured anything: which inputs describe a point, how much
 * each may matter, and where fast programs tend to lie. It never looks at a name. */
#pragma once

#include "optimise/search/constants.h"
#include "optimise/search/source.h"
#include "surrogate/encoding.h"

/* A point's inputs are the encoding's; then the logarithms of some products of its sizes, such as
 * threads, registers and shared memory grow with; then that of a ridge (ridge.h), which each model
 * finds for itself; and last the source's score, if there is one. */
typedef struct {
    SearchMethod method;
    Encoding *encoding;
    const Source *source; /* or NULL */
    size_t width;
    GArray *sizes;      /* the encoding's inputs that are parameters with three levels or more */
    GArray *products;   /* of one or two of those */
    double *log_volume; /* the weight of each size in the product of them all */
} SearchPrior;

/* Some points as the search's models see them. */
typedef struct {
    size_t count;
    double *encoded;  /* rows of the encoding's width */
    double *x;        /* rows of the prior's width; each model overwrites the ridge */
    double *expected; /* the prior mean, in standard deviations; less is better */
    double *source;   /* the same according to the source, or 0 */
} SearchInputs;

/* SPACE and SOURCE must outlive the result. */
SearchPrior *search_prior_new(const Space *space, const Source *source, SearchMethod method);
void search_prior_free(SearchPrior *prior);

/* The inputs' priors for a response under WARP. Under none, single levels and their alignment are
 * expected to matter little. Free with g_free(). */
GpInput *search_prior_lengths(const SearchPrior *prior, WarpKind warp);

/* Improve the POWERS, one for each size, of the ridge of SCORES at INPUTS. */
void search_prior_find_ridge(const SearchPrior *prior, const SearchInputs *inputs,
                             const double *scores, double *powers);

/* Overwrite the ridge in COUNT rows X with the one that has these POWERS. */
void search_prior_set_ridge(const SearchPrior *prior, const double *powers, double *x,
                            size_t count);

SearchInputs search_inputs_new(const SearchPrior *prior, const Points *points);
void search_inputs_clear(SearchInputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchInputs, search_inputs_clear)
