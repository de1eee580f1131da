/* A space: parameters, derived values, constraints, an objective and how to measure a point.
 *
 * A point is one Value per parameter, problem parameters first. Its variables are those values
 * followed by the derived ones. */
#pragma once

#include "base/points.h"
#include "base/random.h"
#include "space/expr.h"
#include "space/node.h"

enum { MOST_SPACE_BYTES = 1 << 24 }; /* of a space file that a user wrote */
enum { MOST_OBJECTIVES = 4, MOST_LIMITS = 16 };

typedef struct {
    char *name;
    Points *levels;   /* width 1, in the declared order: levels->values[i], points_find() */
    bool categorical; /* some level is a text */
    bool continuous;  /* the levels are a fine grid that stands for every value within the span */
    bool logarithmic; /* that grid has equal ratios */
    bool whole;       /* and only whole numbers */
    Bounds span;
    size_t n_items;      /* if not 0, the levels are orders of that many words */
    Value default_level; /* the first, unless it has_default */
    bool has_default;
    bool conditional; /* where it does not apply, only its default_level is valid */
    double *weights;  /* of a problem parameter's levels, or NULL */
} Parameter;

/* One objective. */
typedef struct {
    char *text; /* a metric's name, or an expression over metrics and variables */
    bool maximize;
} Criterion;

/* How one point is judged over all problems, if one is to serve them all. */
typedef enum { AGGREGATE_NONE, AGGREGATE_GEOMEAN, AGGREGATE_MEAN, AGGREGATE_WORST } Aggregate;

/* Derived values and a rule of validity that are written in C, such as libgpusmm's. */
typedef struct SpaceRules {
    const char *const *names; /* of its derived values; NULL-terminated */
    /* False if POINT is not valid. Fills DERIVED unless that is NULL. Thread-safe. */
    bool (*evaluate)(const struct SpaceRules *rules, const Value *point, Value *derived);
    /* Give POINT, which has its problem, the configuration in use today. May be NULL. */
    void (*fill_default)(const struct SpaceRules *rules, Value *point);
    void (*free)(struct SpaceRules *rules);
} SpaceRules;

typedef struct {
    /* What a study stores, and all that space_parse() needs to make the space again. */
    char *text;     /* YAML; other kinds of file are translated to it */
    char *file;     /* its name in messages */
    char *folder;   /* absolute; what the space's relative paths start from */
    Points *listed; /* if not NULL, a valid point starts with one of these distinct rows: whole
                       points for a replayed table, problems for an imported one */

    size_t n_problem;    /* the first parameters */
    size_t n_parameters; /* the width of a point */
    size_t n_variables;  /* parameters, then derived values */
    Parameter *parameters;
    char **names; /* of the variables; NULL-terminated */

    size_t n_objectives;
    Criterion objectives[MOST_OBJECTIVES];
    char *objective;       /* the text of the first */
    bool maximize;         /* and its direction */
    bool objective_stated; /* by the space's text, rather than assumed */
    char **limits;         /* the conditions of "subject_to" that read a metric; NULL-terminated */
    size_t n_inequalities; /* that those come to: "1 < a < 2" is two */
    char **metrics; /* those that the objectives and limits read; NULL-terminated, never empty */
    Aggregate aggregate;

    const char *backend;  /* the key of its section, or NULL */
    bool recorded;        /* that back end looks results up in a file */
    bool deterministic;   /* a second run of a point would repeat the first */
    const Node *settings; /* that section, which the back end reads */
    struct SpaceInternals *internals;
} Space;

/* Takes LISTED, which may be NULL, even on failure. */
Space *space_parse(const char *text, const char *file, const char *folder, Points *listed,
                   GError **error);
void space_free(Space *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Space, space_free)

/* The part of WHOLE in which each HELD parameter has its value in POINT, which need not be a level.
 * Problem parameters are not held. */
Space *space_hold(const Space *whole, const Value *point, const bool *held, GError **error);

/* WHOLE with AIM as its only objective. The limits and the aggregate stay. */
Space *space_aim(const Space *whole, Criterion aim, GError **error);

/* Tell the user what is allowed in SPACE but may not be what they meant. */
void space_warn(const Space *space);

/* Refuse a NAME that a parameter or derived value cannot have. */
bool space_check_name(const char *name, GError **error);

/* The index of a variable, or -1. */
int space_find(const Space *space, const char *name);

/* TEXT as a value of PARAMETER: unlike value_parse(), it finds a text level such as "007". */
Value parameter_parse(const Parameter *parameter, const char *text);

/* Refuse a VALUE that is neither a level of PARAMETER nor a number beside its numeric levels. */
bool parameter_check(const Parameter *parameter, Value value, GError **error);

/* Whether VALUE is a level of PARAMETER, or within its continuous range. */
bool parameter_contains(const Parameter *parameter, Value value);

/* For a parameter whose levels are orders: the place in VALUE of each word of the first level.
 * False if VALUE is no order of those words. */
bool parameter_positions(const Parameter *parameter, Value value, size_t *positions);

/* Whether the condition of PARAMETER, if it has one, holds at POINT. Thread-safe. */
bool space_applies(const Space *space, const Value *point, size_t parameter);

/* Give each parameter that does not apply at POINT its default. Thread-safe. */
void space_settle(const Space *space, Value *point);

/* Whether any parameter declares a default, or the back end has one. */
bool space_has_default(const Space *space);

/* Fill POINT with the configuration in use today for PROBLEM; false if there is none that is valid.
 * A parameter that declares no default has its first level that goes with the others. */
bool space_default(const Space *space, const Value *problem, Value *point);

/* The objectives and, unless that is NULL, the limits' INEQUALITIES, at POINT with these values of
 * the space's METRICS. What is undefined is NaN. Thread-safe. */
void space_evaluate(const Space *space, const Value *point, const double *metrics,
                    double *objectives, Inequality *inequalities);

/* "minimize time and bytes, subject to error < 1". Free with g_free(). */
char *space_describe_goal(const Space *space);

/* Such as "geometric mean". */
const char *aggregate_name(Aggregate aggregate);

/* How much PROBLEM counts: the product of its levels' weights. */
double space_weight(const Space *space, const Value *problem);

/* The unit of a metric, an objective or a variable, or NULL. */
const char *space_unit(const Space *space, const char *name);

/* A space's TEXT with "step 1" after each range that would otherwise be continuous, which is what
 * such a range means in a study of schema 1. Free with g_free(). */
char *space_text_with_unit_steps(const char *text);

/* Fill VARIABLES from POINT, whose values need not be levels. A derived value may be a text, or NaN
 * where it is undefined. Thread-safe. */
void space_variables(const Space *space, const Value *point, Value *variables);

/* Whether POINT meets the constraints, listed or not. Thread-safe. */
bool space_allows(const Space *space, const Value *point);

/* Whether POINT meets the constraints and is listed. Its values need not be levels. Thread-safe. */
bool space_valid(const Space *space, const Value *point);

/* The number of valid points; an estimate, with *EXACT false, if counting would be slow. */
double space_count(const Space *space, bool *exact);

/* How many combinations the counts and draws so far tried one by one, because valid points are too
 * rare to be found otherwise; 0 if they are not. */
double space_blind_tries(const Space *space);

/* Below, PROBLEM holds the values of the problem parameters, or is NULL for any problem. A problem
 * that a replayed table lacks gets the configurations of the table's other problems. */

/* Every valid point in a fixed order, or NULL if there are more than LIMIT or a second of searching
 * finds next to none. Thread-safe. */
Points *space_enumerate(const Space *space, const Value *problem, size_t limit);

/* COUNT distinct valid points drawn uniformly and not in EXCLUDE, which may be NULL; fewer only if
 * no more can be found. Works however large the space is. */
Points *space_draw(const Space *space, const Value *problem, size_t count, const Points *exclude,
                   gsl_rng *rng);

/* The problems (width n_problem), or NULL if there are more than LIMIT. Some may have no valid
 * point. A space without problem parameters has one, of width 0. */
Points *space_problems(const Space *space, size_t limit);

/* Read "name=value,..." into POINT, and set GIVEN[i] for each parameter named. */
bool space_parse_point(const Space *space, const char *text, Value *point, bool *given,
                       GError **error);

/* "name=value,..." for the first COUNT parameters. Free with g_free(). */
char *space_format_point(const Space *space, const Value *point, size_t count);
