/* What a cuda: section has beyond any kernel section. */
#pragma once

#include "backends/kernel/section.h"

extern const KernelLanguage cuda_language;
