/* The rule for plans; tuning.h declares the others. */
#pragma once

#include "tuning.h"

/* Valid for every planned PROBLEM. It uses tensor cores if INSTRUCTION does and they suit it,
 * though perhaps through a shallower instruction. */
SmmConfig smm_planned(const SmmProblem *problem, int instruction);
