/* Guidance from other measurements: another study's, or an earlier revision's. */
#pragma once

#include "study/study.h"

/* The runs of the study FROM or, if that is NULL, of the earlier revision of STUDY in which most
 * succeeded, which may be none. It is an error if FROM cannot guide STUDY. */
Runs *transfer_read(Study *study, Study *from, GError **error);

/* A model of those runs, over the points of the space being tuned. Parameters match by name. */
typedef struct Source Source;

/* NULL, with a notice, if RUNS cannot be modelled. The arguments must outlive the source. */
Source *source_new(const Space *space, const Space *theirs, const Runs *runs, uint64_t seed);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* How good each of POINTS was there, in standard deviations above a random point. A point that
 * would have failed scores low. Free with g_free(). */
double *source_scores(const Source *source, const Points *points);

/* Up to COUNT valid points not in TAKEN: the best there, then good ones unlike each other. */
Points *source_favourites(const Source *source, size_t count, const Points *taken, gsl_rng *rng);
