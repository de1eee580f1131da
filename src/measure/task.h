/* One task of a job array: it measures its point, and leaves the result in the spool. */
#pragma once

#include "base/error.h"

bool task_run(const char *folder, size_t task, GError **error);
