/* The built-in spaces, which tune libgpusmm. None of this needs a GPU or the CUDA toolkit. */
#pragma once

#include "space/section.h"

/* A built-in name may end in a compute capability other than 9.0, and in more sizes, as in
 * "smm-stack-f64-sm80+67+78". */
extern const SectionHooks smm_hooks;
