/* The source task of a transfer: a surrogate of other runs, asked about the space being tuned. */
#pragma once

#include "dataset/runs.h"

typedef struct Source Source;

/* Fails if the RUNS of THEIRS say nothing about SPACE. The arguments must outlive the source. */
Source *source_new(const Space *space, const Space *theirs, const Runs *runs, uint64_t seed,
                   GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* How good each of POINTS was there, in standard deviations above a random point. A point that
 * would have failed scores low. Free with g_free(). */
double *source_scores(const Source *source, const Points *points);

/* Up to COUNT valid points not in TAKEN: the best there, then good ones unlike each other. */
Points *source_favourites(const Source *source, size_t count, const Points *taken, gsl_rng *rng);
