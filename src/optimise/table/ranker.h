/* What points are ranked by: the cost that a surrogate predicts, and a penalty for the risk that
 * they fail or break a limit. */
#pragma once

#include "optimise/table/limits.h"
#include "optimise/table/local_search.h"
#include "surrogate/feasibility.h"

typedef struct {
    const Observations *observations;
    const Surrogate *surrogate;
    const LimitModel *limits; /* or NULL */
    double limit_penalty;     /* what the certainty of breaking one would cost */
    Encoding *encoding;
    Classifier *feasibility; /* NULL if failures follow no pattern */
    Scoring scoring;         /* for a local search */
} Ranker;

/* The arguments must outlive the ranker, which may be used from several threads. */
Ranker *ranker_new(const Observations *observations, const Surrogate *surrogate,
                   const LimitModel *limits);
void ranker_free(Ranker *ranker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranker, ranker_free)

/* Add to the COST of each of POINTS its penalty: infinity for one that did fail. */
Scorer ranker_penalise;

/* Whether a penalised COST is that of a point that failed, or is predicted to break a limit. The
 * cost of the second is finite, so that a search can climb away from it. */
bool ranker_rules_out(double cost);

/* The COUNT valid points of PROBLEM that SURROGATE likes best, the best first, keeping away from
 * the failures among RUNS. None is in EXCLUDE, which may be NULL. */
Points *best_predicted(const Space *space, const Runs *runs, const Surrogate *surrogate,
                       const Value *problem, size_t count, const Points *exclude, uint64_t seed);
