/* Guarding a search against a busy machine: when to read the reference point, and which slow runs
 * to make again because they may have been disturbed. */
#pragma once

#include "dataset/ranking.h"

/* How many more runs may be made before the reference is read again. */
size_t reference_due(const Runs *runs, const Ranking *ranking);

/* Append to AGAIN the readings of the reference that are due. FINAL says that no new points follow,
 * so that the runs since the last reading need one. */
void reference_add(const Runs *runs, const Ranking *ranking, bool final, Points *again);

/* Add to AGAIN up to MOST points whose runs so far are much slower than their neighbours' and may
 * hide a winner, the likeliest first. Until some run has proved disturbed, only a few are tried. */
void suspects_add(const Space *space, const Ranking *ranking, bool final, size_t most,
                  Points *again);
