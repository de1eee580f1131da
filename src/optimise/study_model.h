/* The model that a study keeps: how the user asked for it to be fitted, and the last fit. */
#pragma once

#include "study/study.h"
#include "surrogate/surrogate.h"

/* The study's model of its objective, fitted first if it is missing or older than RUNS. Works on a
 * study opened for reading, like the next. */
Surrogate *surrogate_of_study(Study *study, const Runs *runs, uint64_t seed, GError **error);

/* The same for RESPONSE, any metric or expression. Only the objective can have a model other than
 * the automatic one. */
Surrogate *surrogate_of_response(Study *study, const Runs *runs, const char *response,
                                 uint64_t seed, GError **error);

/* Make this the study's model, if it is one of the objective and the file can be written. */
void surrogate_store(const Surrogate *surrogate, Study *study);

/* Choose how the study's model of its objective is fitted from now on. */
bool surrogate_store_spec(Study *study, const ModelSpec *spec, GError **error);

/* Whether the user chose a model other than the automatic one. Fits nothing. */
bool surrogate_is_custom(Study *study);
