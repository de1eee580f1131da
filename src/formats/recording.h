/* Measurements in other people's files: CSV, JSON records, Kernel Tuner caches and T4 results. */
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
    bool new_levels; /* the space that the file is read for will take any level */
} Columns;

static inline bool columns_given(const Columns *columns)
{
    return columns->response || columns->parameters || columns->problem || columns->maximize ||
           columns->minimize || columns->limits;
}

/* Where a run was measured: the columns of Recording.origins. NaN is unknown. */
enum { ORIGIN_DEVICE, ORIGIN_FINGERPRINT, ORIGIN_REVISION, ORIGIN_WIDTH };

typedef struct {
    char **parameters; /* NULL-terminated, problem parameters first */
    size_t n_problem;
    char **metrics; /* NULL-terminated, the responses first */
    size_t n_responses;
    bool maximize[MOST_OBJECTIVES]; /* set only if the space does not say */
    char *units[MOST_OBJECTIVES];   /* or NULL */
    char **limits;                  /* NULL-terminated */
    GString *remarks;               /* a line for each thing that was assumed or left out */
    Points *points;                 /* a row per run */
    Points *values;                 /* a row per run, a column per metric; NaN where empty */
    RunStatus *status;              /* per run, as the file has it */

    /* What an export, or a file that names its device, says besides. */
    Points *origins;  /* the distinct ones; at least one */
    uint32_t *origin; /* per run: its row in those */
    uint64_t *uid;    /* per run: its identity, or 0 */
    bool *dropped;    /* per run: whether it was set aside */
} Recording;

/* If SPACE is not NULL the file must have its parameters, and the points follow its order. */
Recording *recording_read(const char *path, const Columns *columns, const Space *space,
                          GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* Tell the user the remarks on RECORDING, which was read from PATH for SPACE, after a line that
 * says which columns are what. Unless ALWAYS, say nothing if there are none. */
void recording_explain(const Recording *recording, const Space *space, const char *path,
                       bool always);

/* The space of a new study that imports RECORDING: its problems, each with every combination of
 * the other parameters' levels, and no back end. */
Space *recording_space(const Recording *recording, const char *path, GError **error);

/* SPACE, which an import made, with the levels and problems of POINTS, and any new unit. */
Space *space_widen(const Space *space, const Points *points, const Recording *recording,
                   const char *path, GError **error);

/* Whether SPACE leaves its objective to the first table that is imported. */
static inline bool space_lacks_objective(const Space *space)
{
    return !space->objective_stated && !space->backend;
}

/* A copy of such a SPACE, with the objectives and limits of RECORDING, or of OTHER. */
Space *space_with_goal_of_recording(const Space *space, const Recording *recording, GError **error);
Space *space_with_goal_of(const Space *space, const Space *other, GError **error);

/* The recording that the section of SPACE names, whose back end is a recorded one. */
Recording *recording_of_space(const Space *space, GError **error);

/* The rows of a table that has a column for each parameter of SPACE. */
Points *points_read(const char *path, const Space *space, GError **error);

/* What the command line calls SPACE: a space file, a built-in name, a T1 file or a recording. */
Space *space_load(const char *name, const Columns *columns, GError **error);
