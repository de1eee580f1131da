/* What to measure next. */
#pragma once

#include "study/study.h"
#include "surrogate/surrogate.h"

/* What is known, and how much more may be spent. */
typedef struct {
    const Space *space;
    const Runs *runs;         /* of the current revision */
    const Points *taken;      /* measured or queued, so not to be proposed */
    const Points *focus;      /* problems to tune by measurement, or NULL */
    const double *weights;    /* their shares of the user's work, or NULL if they count alike */
    const Space *prior_space; /* with prior_runs: another study or earlier revisions, or NULL */
    const Runs *prior_runs;
    size_t budget; /* the number of distinct points at which tuning ends */
    size_t width;  /* propose at least this many at a time to keep the workers busy */
    bool timed;    /* time limits the search, so a point that is slow to measure costs more */
    uint64_t seed;
    GPtrArray *notes; /* NULL, or gets new texts that a strategy has for the user */
} SearchContext;

/* How much a gain is worth in the problem that POINT starts with. */
static inline double search_weight(const SearchContext *context, const Value *point)
{
    if (!context->weights)
        return space_weight(context->space, point);
    ssize_t row = points_find(context->focus, point);
    return row < 0 ? 0 : context->weights[row];
}

/* One const instance per file. A strategy learns all it knows from the context, so that a study
 * can be resumed; its state only saves work between rounds. */
typedef struct {
    const char *name; /* stored as the origin of its points */
    void *(*open)(void);
    /* New valid points, at most budget - taken->count. None means that it has finished. */
    Points *(*propose)(void *state, const SearchContext *context, GError **error);
    void (*close)(void *state);
} Strategy;

extern const Strategy strategy_best;      /* the optimum of a single problem */
extern const Strategy strategy_table;     /* the optimum of each of many problems */
extern const Strategy strategy_aggregate; /* one optimum for all problems together */
extern const Strategy strategy_each;      /* of each of a few problems, which the focus lists */
extern const Strategy strategy_model;     /* a surrogate of the whole space */
extern const Strategy strategy_two_tier;  /* screening, a fraction, then regression */

/* A row of the table of strategies: when one is used, and what follows from it. */
typedef struct {
    const char *goal;                  /* the value of --goal, or NULL for any */
    const char *method;                /* the value of --method */
    bool (*suits)(const Space *space); /* or NULL for any */
    const Strategy *strategy;
    bool searches; /* for an optimum: it takes a focus and a prior, and watches the machine */
    /* Fits the model that its points are meant for, and says which in SPEC. NULL for the automatic
     * one. */
    Surrogate *(*model)(const Space *space, const Runs *runs, ModelSpec *spec);
} StrategyRow;

/* The first row for GOAL and METHOD, each NULL for the default, that suits SPACE, or that suits
 * some space if that is NULL. */
const StrategyRow *strategy_find(const Space *space, const char *goal, const char *method);

/* The values of --goal and of --method, the default first. Free the array alone, with g_free(). */
const char **strategy_goals(void);
const char **strategy_methods(void);

/* That of the default goal and method. */
const Strategy *strategy_for_optimum(const Space *space);
