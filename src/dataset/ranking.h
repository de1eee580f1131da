/* Measured points in order of merit, and how sure that order is. */
#pragma once

#include "dataset/drift.h"
#include "dataset/transform.h"

/* One distinct point. Values are in the objective's own units, for the machine at its fastest. */
typedef struct {
    const Value *point;       /* a row of the runs */
    size_t runs;              /* that succeeded */
    size_t counted;           /* those of them that the median is of */
    size_t disturbed;         /* those that were far slower than it */
    double least_disturbance; /* the smallest excess of those, as a cost; infinite if none */
    bool agreed;              /* two or more agree */
    double best;              /* of one run */
    double drift_error;       /* as in Drift */
    double median;
    double lower; /* a 95% confidence interval of the median; NaN while the noise is unknown */
    double upper;
    bool tied; /* noise or drift could explain its distance from its problem's leader; true for the
                  leader */
    const double *objectives; /* the median of each; the first is the one above */
    const double *margins;    /* the median of each of the runs' margins */
    double excess;            /* of those over the limits; 0 if the point meets them */
} Standing;

typedef struct {
    size_t count;
    Standing *standings; /* problem after problem, each with its leader first, and last those that
                            break a limit, the nearest first */
    Points *problems;    /* those that have a standing */
    size_t *first;       /* problem p has the standings from first[p] up to first[p + 1] */
    /* The standard deviation between runs of one point, or NaN if none ran twice. It is a share of
     * the value if RELATIVE, as it is when every value is positive. */
    double noise;
    bool relative;
    bool varies;      /* some objective differs between runs of one point */
    double tolerance; /* two runs whose costs differ by more do not agree */
    size_t disturbed; /* runs */
    double least_disturbance;
    Drift drift;
    ResponseTransform scale;      /* of the noise and the drift */
    double *objectives, *margins; /* the standings', row after row */
} Ranking;

/* Rank the points of RUNS, which must outlive the ranking. A point has no standing if it never
 * succeeded, ever gave a wrong result, or has failed as often as not since it first succeeded. */
Ranking *ranking_new(const Space *space, const Runs *runs);
void ranking_free(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

static inline double ranking_cost(const Ranking *ranking, double objective)
{
    return transform_cost(&ranking->scale, objective);
}

/* How many points tie for the lead of row PROBLEM of the problems, the leader included. */
size_t ranking_ties(const Ranking *ranking, size_t problem);

/* How many standings of row PROBLEM meet the limits. They come first. */
size_t ranking_feasible(const Ranking *ranking, size_t problem);
