/* One face for the two kinds of model that rank points: a surrogate, or the table's own. */
#pragma once

#include "surrogate/surrogate.h"
#include "surrogate/table_model.h"

typedef struct Judge Judge;

/* Rank by SURROGATE or, if that is NULL, by a table model fitted now. The arguments must outlive
 * the judge. */
Judge *judge_new(const Observations *observations, const Surrogate *surrogate, uint64_t seed);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* For a finder: the predicted cost, with the risk of failure. */
Scorer judge_score;

typedef struct {
    Prediction prediction;
    double cost;  /* with the risk of failure */
    double doubt; /* by how much that must undercut a measured cost to be preferred */
} Verdict;

/* The model's verdict on each of POINTS, which belong to one problem, as if it were unmeasured.
 * Thread-safe. */
void judge_points(const Judge *judge, const Points *points, Verdict *verdicts);

/* The COUNT valid points of PROBLEM that SURROGATE likes best, the best first, keeping away from
 * the failures among RUNS. None is in EXCLUDE, which may be NULL. */
Points *best_predicted(const Space *space, const Runs *runs, const Surrogate *surrogate,
                       const Value *problem, size_t count, const Points *exclude, uint64_t seed);
