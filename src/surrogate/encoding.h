/* Points as the inputs of a model. Only paddings.h makes it depend on results. */
#pragma once

#include "models/gp.h"
#include "space/space.h"

/* What an input says about its variable. Variables with one value have no inputs. */
typedef enum {
    INPUT_SIZE,         /* the number, on a log scale if none is negative, mapped to 0..1 */
    INPUT_LEVEL,        /* the level's index, as a category; -1 if the value is not a level */
    INPUT_POWER_OF_TWO, /* 1 if it is one, otherwise 0 */
    INPUT_ALIGNMENT,    /* how many times two divides it, mapped to 0..1 */
    INPUT_PADDING       /* the log of how much it grows when rounded up to whole tiles */
} InputRole;

typedef struct {
    size_t variable; /* in the space */
    InputRole role;
    double shift;     /* a size is log(value + shift), or the value itself if this is NaN */
    double low, span; /* what maps it to 0..1 */
    size_t tile[2];   /* a padding's tile is this variable, or the product of two different ones */
} Input;

typedef struct {
    const Space *space;
    size_t width; /* may be 0 */
    Input *inputs;
    GpInput *priors; /* for gp_new(), one per input; the owner may change them */
    Points **levels; /* of each variable; for derived ones, those seen in a sample of the space */
} Encoding;

/* SPACE must outlive the encoding. */
Encoding *encoding_new(const Space *space);
void encoding_free(Encoding *encoding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoding, encoding_free)

void encoding_add(Encoding *encoding, Input input, GpInput prior);

/* Whether INPUT stands for a text or for a number with two levels, and so for no size. */
bool input_is_choice(const Encoding *encoding, const Input *input);

/* INPUT, which is no category, at a point with these VARIABLES. It is finite. */
double input_value(const Input *input, const Value *variables);

/* Fill OUT with the finite inputs of POINT, whose values need not be levels. Thread-safe. */
void encoding_point(const Encoding *encoding, const Value *point, double *out);

/* A new matrix with a row of inputs for each of POINTS. Free with g_free(). Thread-safe. */
double *encoding_points(const Encoding *encoding, const Points *points);
