/* The runs that a least-squares analysis uses. */
#pragma once

#include "dataset/runs.h"

typedef struct {
    const Points *points; /* of all the runs; borrowed, like the response */
    const double *response;
    size_t count;
    size_t *run; /* the numbers of those that are used */
} Observed;

/* The runs whose RESPONSE is finite and, unless it is NULL, whose point starts with PROBLEM. */
Observed *observed_new(const Space *space, const Points *points, const double *response,
                       const Value *problem);

/* At most MOST of the runs, always the same ones, from all over the study. */
Observed *observed_thin(const Observed *observed, size_t most);

void observed_free(Observed *observed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observed, observed_free)

static inline const Value *observed_point(const Observed *observed, size_t i)
{
    return points_row(observed->points, observed->run[i]);
}

static inline double observed_response(const Observed *observed, size_t i)
{
    return observed->response[observed->run[i]];
}

/* Whether every response has a logarithm. */
bool observed_positive(const Observed *observed);

/* For each variable of SPACE, a Points with its distinct values among the runs, or NULL if it is
 * undefined at some. */
GPtrArray *observed_levels(const Space *space, const Observed *observed);

/* For each run, the number of its point, from 0 in order of appearance. Free with g_free(). */
size_t *observed_groups(const Observed *observed, size_t *n_groups);
