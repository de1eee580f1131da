/* Storing a table of measurements in a study. */
#pragma once

#include "formats/recording.h"

/* Store the rows of FILE ("-" for standard input) as runs of the study PATH, which is created if
 * need be: all of them or, on failure, none. Runs that the study has already are not stored again,
 * and those of another device or revision are kept apart. If KEPT is not NULL, the rows are
 * declared to be of that revision, as by study_keep_runs(). */
bool study_import(const char *path, const char *file, const Columns *columns, const int *kept,
                  GError **error);
