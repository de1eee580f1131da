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
    bool choice;      /* it stands for a text, a part of one, or a number with two levels */
    /* A part of a text is a size too: whether it has this word or, in an order, the word's place.
     */
    char *word;
    bool is_place;
    double *by_level;
} Input;

typedef struct {
    const Space *space;
    size_t width; /* may be 0 */
    Input *inputs;
    GpInput *priors;  /* for gp_new(), one per input; the owner may change them */
    bool conditional; /* some parameter is */
    Points **levels;  /* of each variable; for derived ones, those seen in a sample of the space */
} Encoding;

/* SPACE must outlive the encoding. */
Encoding *encoding_new(const Space *space);
void encoding_free(Encoding *encoding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoding, encoding_free)

void encoding_add(Encoding *encoding, Input input, GpInput prior);

/* INPUT, which is a number's, at a point with these VARIABLES. It is finite. */
double input_value(const Input *input, const Value *variables);

/* Fill OUT with the finite inputs of POINT, whose values need not be levels. A parameter that does
 * not apply has inputs that are like none of its levels, whatever its value. Thread-safe. */
void encoding_point(const Encoding *encoding, const Value *point, double *out);

/* A new matrix with a row of inputs for each of POINTS. Free with g_free(). Thread-safe. */
double *encoding_points(const Encoding *encoding, const Points *points);
