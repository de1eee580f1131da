/* A known-answer test of each tensor-core instruction, before its first use on a kind of GPU. Which
 * lane holds which element is a convention that no compiler checks, and a mistake in it would give
 * wrong products without any error. */
#pragma once

#include "tuning.h"

/* GPUSMM_OK if INSTRUCTION may be used on the current context's device, whose capability this is.
 * After one wrong answer no instruction may, and standard error has been told once. A test that
 * could not run is tried again by the next call.
 *
 * The test has a stream of its own, so a graph may be being captured, provided that this thread's
 * capture mode is relaxed. */
gpusmm_status smm_guard(SmmInstruction instruction, int capability);
