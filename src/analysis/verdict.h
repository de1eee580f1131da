/* Effects in plain words, for the terminal and the report. Free each text with g_free(). */
#pragma once

#include "analysis/effects.h"

/* Whether a main effect's best and worst level can be named. Without an estimate of the noise they
 * are, with a warning. */
bool verdict_is_clear(const Effect *effect);

/* The ratio of its highest mean to its lowest; NaN unless that is clear and both are positive. */
double verdict_factor(const Effect *effect);

/* Such as "41%". */
char *verdict_share(double share);

/* A level that is not empty, nor longer than a continuous range calls for. */
char *verdict_level(const Space *space, const Effect *effect, size_t level);

/* Such as "1.62 times (1.45 to 1.81)", or "the runs cannot tell; at most 1.12 times". */
char *verdict_size(const Effects *effects, const Effect *effect);

/* A sentence on where the effects come from. */
char *verdict_method(const Effects *effects);

/* A sentence on the pairs that interact; NULL if none is known to. */
char *verdict_interactions(const Space *space, const Effects *effects);

/* The main effects: those that are clear first, and then by their shares. */
GPtrArray *verdict_ranking(const Effects *effects);
