/* Measurements in other people's files: CSV, Kernel Tuner caches and T4 results, gzipped or not. */
#pragma once

#include "base/status.h"
#include "space/space.h"

/* Which columns are what. All zero means the defaults. */
typedef struct {
    char *response;   /* comma-separated */
    char *parameters; /* comma-separated */
    char *problem;    /* comma-separated */
    gboolean maximize, minimize;
    char *maximized; /* comma-separated, if MAXIMIZE holds for only some of the responses */
    char **limits;   /* NULL-terminated expressions */
} Columns;

static inline bool columns_given(const Columns *columns)
{
    return columns->response || columns->parameters || columns->problem || columns->maximize ||
           columns->minimize || columns->limits;
}

typedef struct {
    char **parameters; /* NULL-terminated, problem parameters first */
    size_t n_problem;
    char **metrics; /* NULL-terminated, the response first */
    bool maximize;
    Points *points;    /* a row per run */
    Points *values;    /* a row per run, a column per metric; NaN where empty */
    RunStatus *status; /* per run */
} Recording;

/* If SPACE is not NULL the file must have its parameters, and the points follow its order. */
Recording *recording_read(const char *path, const Columns *columns, const Space *space,
                          GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* The space of a new study that imports RECORDING: its problems, each with every combination of
 * the other parameters' levels, and no back end. */
Space *recording_space(const Recording *recording, const char *path, GError **error);

/* The recording that the "replay" section of SPACE names. */
Recording *recording_of_space(const Space *space, GError **error);

/* The rows of a CSV file that has a column for each parameter of SPACE. */
Points *points_read(const char *path, const Space *space, GError **error);

/* What the command line calls SPACE: a space file, a built-in name, a T1 file or a recording. */
Space *space_load(const char *name, const Columns *columns, GError **error);
