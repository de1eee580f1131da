/* What a search expects before it has measured anything: which inputs describe a point, how much
 * each may matter, and where fast kernels tend to lie. It never looks at a name. */
#pragma once

#include "optimise/search/transfer.h"
#include "surrogate/encoding.h"

/* A point's inputs are the encoding's, then its bulk, then the source's score. The bulk is the log
 * of the product of its sizes, which threads, registers and shared memory all grow with. */
typedef struct {
    Encoding *encoding;
    const Source *source; /* or NULL */
    size_t width;
    double *log_volume; /* its weight on each of the encoding's inputs */
    double trust;       /* the share of the source's score that is expected to hold here */
} SearchPrior;

/* SPACE and SOURCE must outlive the result. */
SearchPrior *search_prior_new(const Space *space, const Source *source);
void search_prior_free(SearchPrior *search_prior);

/* The inputs' priors for a response that is JAGGED, so that single levels and their alignment
 * matter, or else smooth in the sizes. Free with g_free(). */
GpInput *search_prior_priors(const SearchPrior *search_prior, bool jagged);

/* A row of inputs for each of POINTS, whose encoding is ENCODED. */
Points *search_prior_inputs(const SearchPrior *search_prior, const Points *points,
                            const double *encoded);

/* Set the trust from the standardised SCORES of the measured points with these INPUTS. */
void search_prior_weigh_source(SearchPrior *search_prior, const Points *inputs,
                               const double *scores);

/* The score expected of the point with these INPUTS, in standard deviations. Of a smooth
 * response, only what the source says is expected. */
double search_prior_score(const SearchPrior *search_prior, const double *inputs, bool jagged);
