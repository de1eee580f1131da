/* Where points fail, learned from those that did. */
#pragma once

#include "dataset/ranking.h"
#include "models/classifier.h"
#include "surrogate/encoding.h"

/* The distinct points that a search learns from: all that were run or, of more than MOST, the
 * leaders, the latest and an even sample of the rest. */
Points *feasibility_sample(const Runs *runs, const Ranking *ranking, size_t most);

/* The chance that a point works, from which of the measured points SAMPLE have a standing. It takes
 * the inputs of ENCODING. NULL if they all worked. */
Classifier *feasibility_fit(const Encoding *encoding, const Points *sample, const Ranking *ranking);

/* The same from any number of distinct POINTS, of which the first WORKED did. NULL also if it
 * cannot foresee failures that it has not seen, as when they follow no pattern. */
Classifier *feasibility_validated(const Encoding *encoding, const Points *points, size_t worked);
