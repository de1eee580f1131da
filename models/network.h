/* An ensemble of small neural networks, each with two hidden layers. Given logarithms as inputs,
 * a unit is a hinge on a product of powers, which is how the costs of a kernel combine; and a
 * prediction takes a fraction of a microsecond. The result depends on the seed alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { NETWORK_MEMBERS = 8 };

typedef struct {
    size_t rows;
    size_t width;
    const float *x; /* rows x width, by rows; finite, and spread about 1 around 0 */
    const double *y;
    const double *weight; /* positive and about 1, or NULL */
    /* NULL, or each row's group, numbered below the number of rows. Differences within a group
     * then count for much more than the group's level. */
    const size_t *group;
    const size_t *fold; /* each row's; member i never sees fold i */
} NetworkData;

typedef struct Network Network;

/* DATA is only borrowed, and needs a row or more. Errors beyond a few hundredths count by their
 * size rather than their square, so y should be a logarithm or on a like scale. */
Network *network_fit(const NetworkData *data, uint64_t seed);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* Each member's prediction for each row of X: OUT is ROWS x NETWORK_MEMBERS. Thread-safe. */
void network_predict(const Network *network, const float *x, size_t rows, double *out);

static inline double network_mean(const double *members)
{
    double sum = 0;
    for (size_t m = 0; m < NETWORK_MEMBERS; m++)
        sum += members[m];
    return sum / NETWORK_MEMBERS;
}
