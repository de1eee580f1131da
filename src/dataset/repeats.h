/* Repeated runs of one point: how much they vary, and which of them were disturbed. */
#pragma once

#include "dataset/runs.h"

/* The runs of each distinct point, in order of first appearance. */
typedef struct {
    size_t count;
    size_t *group; /* of each run */
    size_t *first; /* group g's ok runs are run[first[g]] up to run[first[g + 1]], in order */
    size_t *run;
} Groups;

Groups *groups_new(const Runs *runs);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

static inline size_t group_size(const Groups *groups, size_t group)
{
    return groups->first[group + 1] - groups->first[group];
}

typedef struct {
    double deviation; /* between runs of one point; NaN if none ran twice */
    size_t freedom;   /* the differences that it rests on */
    bool relative;    /* the costs are logarithms */
} Noise;

/* From the differences between successive runs of a point, without the outliers among them. COST
 * has a number for each run, or NaN to leave it out. Runs over REACH apart are not compared. */
Noise noise_estimate(const Groups *groups, const double *cost, size_t reach, bool relative);

/* The largest difference of two runs' costs that NOISE explains, and never less than the share
 * LEAST of a relative one. Infinite while the noise is unknown. */
double noise_tolerance(const Noise *noise, double least);

/* Of COUNT ascending COSTS of one point, how many come before those that were disturbed. A
 * disturbance only adds time and seldom the same twice, so the point's level is the lowest at which
 * two runs, and a third of all, agree. *AGREED says whether there is one; if not, only the lowest
 * run counts. */
size_t repeats_undisturbed(const double *costs, size_t count, double tolerance, bool *agreed);
