/* What the files of this folder share about a space. */
#pragma once

#include "space/section.h"

enum { MOST_VARIABLES = 1024, MOST_CONSTRAINTS = 1024 };

/* One thing to evaluate: a derived value, a constraint, or the space's rules. */
typedef struct {
    Expr *expr;       /* NULL for the rules */
    int target;       /* the variable that a derived value is stored in, or -1 */
    const Node *node; /* where it is written */
    GArray *reads;    /* guint: the parameters it depends on, directly or not */
    GPtrArray *needs; /* the steps whose values it reads directly */
    double strength;  /* of a constraint: 1, less the log of the share of points it keeps */
} Step;

/* What is known of a subtree too large to count. */
typedef struct {
    Points *rows; /* of variables, spread over its valid combinations; empty if none was found */
    double count; /* an estimate of those */
    double
        tried; /* if they are too rare to be found by their bounds, how many were tried blindly */
} Survey;

/* A parameter in the search tree. Once it and its ancestors are bound, its children share no
 * constraint, so their counts multiply and they are drawn independently. */
typedef struct Branch {
    size_t id; /* its place in Plan.order */
    size_t parameter;
    GPtrArray *steps;   /* those that binding it completes */
    GPtrArray *bounded; /* its subtree's steps, if it pays to narrow its levels by their bounds */
    int cost;           /* of binding it, against a search's budget */
    int bounds_cost;
    GArray *context;        /* guint: the ancestors that its subtree depends on */
    size_t size;            /* branches in its subtree; the next sibling has id + size */
    double points;          /* combinations of levels in its subtree */
    Survey *_Atomic survey; /* of a root, once it has been made */
} Branch;

typedef struct {
    GPtrArray *steps; /* those that depend on no branch */
    GPtrArray *order; /* Branch, parents first */
    double points;    /* combinations of levels */
} Plan;

struct SpaceInternals {
    Node *root;
    SectionHooks hooks;
    Criterion aim; /* if it has a text, it stands for the objectives that the file has */
    SpaceRules *rules;
    Expr *conditions[MOST_VARIABLES];              /* of the parameters that have one */
    Expr *criteria[MOST_OBJECTIVES + MOST_LIMITS]; /* the objectives, then the limits */
    GPtrArray *steps;  /* owned: the rules, the derived values, then the constraints */
    GPtrArray *checks; /* the steps that validity depends on, each after those it needs */
    Plan *plans[2];    /* for any problem, and for a given one */
    GMutex surveying;
    GString *warnings;
    bool holds; /* a parameter with one level allows no other value: see space_hold() */
    Bounds ranges[MOST_VARIABLES]; /* of each parameter's levels */

    /* Where whole points are listed: */
    Points *problems;       /* distinct */
    Points *configurations; /* distinct, without the problem */
    GPtrArray *rows;        /* for each problem, a GArray of its guint rows */
};

/* Read the declaration in NODE, which is keyed by the parameter's name. */
bool parameter_read(Parameter *parameter, const Node *node, bool of_problem, GString *warnings,
                    GError **error);
bool levels_read(Parameter *parameter, const Node *node, GString *warnings, GError **error);

typedef struct {
    double from, to, step;
    bool stepped, continuous, logarithmic;
} Range;

/* False if TEXT is not spelled like a range. */
bool range_split(const char *text, Range *range);
Points *range_levels(const Range *range, const Node *node, GError **error);

bool space_read_constraint(Space *space, const Node *node, GError **error);

/* Read the objective section MAP, which may be NULL. */
bool criteria_read(Space *space, const Node *map, GError **error);

/* Evaluate STEPS in order over VARIABLES; false as soon as a constraint does not hold. */
bool steps_run(const Space *space, const GPtrArray *steps, Value *variables);

/* Prepare the searches of a space whose steps are complete. */
void space_prepare(Space *space);

Plan *plan_new(const Space *space, bool problem_given);
void plan_free(Plan *plan);

static inline bool space_lists_points(const Space *space)
{
    return space->listed && space->listed->width == space->n_parameters;
}

/* ---- A search of the tree ---- */

typedef struct {
    const Space *space;
    const Plan *plan;
    Branch *const *order;
    Value *variables;
    Bounds *ranges;    /* room for search_span() */
    bool general;      /* no problem was given */
    bool possible;     /* the steps that depend on no branch hold */
    int64_t budget;    /* work left; negative once the search has given up */
    struct Memo *memo; /* of counts, by branch; made when first needed */
} Search;

/* PROBLEM may be NULL. */
void search_init(Search *search, const Space *space, const Value *problem);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static inline const Points *search_levels(const Search *search, const Branch *branch)
{
    return search->space->parameters[branch->parameter].levels;
}

/* Give BRANCH's parameter a level; false if no valid point can follow. */
static inline bool search_bind(Search *search, const Branch *branch, size_t level)
{
    search->budget -= branch->cost;
    search->variables[branch->parameter] = search_levels(search, branch)->values[level];
    return !branch->steps->len || steps_run(search->space, branch->steps, search->variables);
}

typedef struct {
    size_t first, end;
} Span;

/* The levels of BRANCH outside which no valid point can follow, given its ancestors' values. */
Span search_span(Search *search, const Branch *branch);

/* The valid combinations of the subtrees from FIRST up to END, given their ancestors' values.
 * Meaningless if the budget runs out. */
double search_count(Search *search, size_t first, size_t end);

/* The survey of ROOT's subtree, which is always the same. It is the caller's to free with
 * survey_free() if *OWNED; otherwise the space keeps it for the next search. Thread-safe. */
Survey *search_survey(Search *search, const Branch *root, bool *owned);
void survey_free(Survey *survey);

/* Whether an earlier search found the subtree too large to count. */
static inline bool branch_is_surveyed(const Branch *root)
{
    return root->survey != NULL;
}
