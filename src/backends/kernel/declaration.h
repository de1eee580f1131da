/* Arguments that are declared as in C: "float out[n], float in[n] = random, int n". */
#pragma once

#include "space/node.h"

/* The list of maps that the declarations in the scalar NODE stand for, all at NODE's line. */
Node *declarations_expand(const Node *node, GError **error);
