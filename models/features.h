/* A sample's inputs, followed by the terms and hinges that were discovered in it. */
#pragma once

#include "models/hinges.h"

typedef struct {
    size_t n_inputs, n_terms, n_hinges;
    size_t width; /* their sum */
    Hinge hinges[MOST_HINGES];
    Quantity terms[MOST_HINGES];   /* the different products among the hinges */
    double spans[2 * MOST_HINGES]; /* of the terms, then the hinges, over the sample */
    double lows[2 * MOST_HINGES];
} Features;

/* Complete FEATURES, whose hinges are set. */
void features_prepare(Features *features, const Sample *sample);

/* A saved fit: doubles, read from the front. */
typedef struct {
    const double *next, *end;
} StateReader;

/* False unless the reader has another number, from LOW to HIGH. */
bool reader_read(StateReader *reader, double low, double high, double *number);

/* Append the hinges to STATE, an array of doubles; or read them back and prepare the features. */
void features_save(const Features *features, GArray *state);
bool features_load(Features *features, const Sample *sample, StateReader *reader);

/* A new matrix with the features of the COUNT ROWS of X. Free with g_free(). */
double *features_of(const Features *features, const double *x, const size_t *rows, size_t count);

/* A new process over the features. KIND replaces that of the sizes and their terms. */
Gp *features_process(const Features *features, const Sample *sample, GpKind kind, GpPrior prior);
