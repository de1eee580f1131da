/* One entry of the arguments: list of a kernel section. */
#pragma once

#include "backends/kernel/contents.h"

enum { MOST_LANES = 16 };

typedef enum {
    MEMORY_GLOBAL,
    MEMORY_CONSTANT, /* in CUDA, copied into the variable of its name and not passed */
    MEMORY_BOTH,     /* in CUDA, copied and passed */
    MEMORY_LOCAL     /* OpenCL's: a size, with no contents */
} ArgumentMemory;

typedef struct {
    const char *name;
    ElementType type;
    int lanes;   /* 4 for float4 */
    Expr *value; /* of a scalar; NULL for a buffer */
    Expr *count; /* of a buffer; NULL if its file decides */
    Contents fill;
    Contents expect;
    bool output;
    bool restore;
    ArgumentMemory memory;
} Argument;

/* Whether ARGUMENT needs memory on the device. */
static inline bool argument_is_buffer(const Argument *argument)
{
    return !argument->value && argument->memory != MEMORY_LOCAL;
}

/* An argument's value or size at one point. */
typedef struct {
    size_t elements; /* lanes included */
    size_t bytes;
    ElementBits scalar[MOST_LANES]; /* laid out as the kernel takes it */
} ArgumentValue;

/* ARGUMENT borrows from NODE, and must be cleared even on failure. Expressions may use NAMES. */
bool argument_read(const Node *node, const char *const *names, Argument *argument, GError **error);
void argument_clear(Argument *argument);

bool argument_evaluate(const Argument *argument, const Value *variables, ArgumentValue *value,
                       GError **error);

/* Compile the scalar NODE into *EXPR, which stays as it is if NODE is NULL. */
bool node_read_expr(const Node *node, const char *const *names, Expr **expr, GError **error);
