/* Which columns of a table are what. */
#pragma once

#include "base/metric.h"
#include "formats/provenance.h"
#include "formats/verdicts.h"

typedef enum {
    ROLE_NONE, /* not decided, and in the end ignored */
    ROLE_PARAMETER,
    ROLE_METRIC,
    ROLE_VERDICT,
    ROLE_PROVENANCE,
    ROLE_UNIT,
    ROLE_BOOKKEEPING /* a row's number, its date or a comment */
} Role;

typedef struct {
    const Table *table;
    const Space *space; /* or NULL */
    GString *remarks;
    Role *of;                         /* per column */
    const VerdictColumn **verdicts;   /* per column, or NULL */
    int status;                       /* the column that ends the parameters as in export, or -1 */
    int provenance[PROVENANCE_COUNT]; /* columns, or -1 */
    GArray *parameters; /* int: columns, problem parameters first; -1 for one at its default */
    size_t n_problem;
    GArray *metrics; /* int: columns, the responses first */
    size_t n_responses;
    const char *alias; /* the space's name for the first response, if the file has another */
    bool maximize[MOST_OBJECTIVES];
    char **limits;
} Roles;

Roles roles_new(const Table *table, const Space *space, GString *remarks);
void roles_clear(Roles *roles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Roles, roles_clear)

static inline int column_at(const GArray *columns, size_t i)
{
    return g_array_index(columns, int, i);
}

/* Find the columns of the space's parameters, and no more. */
bool roles_of_space(Roles *roles, GError **error);

/* Give every column its role. Where a guess could reverse the answer, fail with the option that
 * decides. */
bool roles_choose(Roles *roles, const Columns *columns, GError **error);

/* The column that gives the unit of COLUMN row by row, or -1. */
int roles_unit_column(const Roles *roles, int column);

/* ---- What the files that choose roles share: roles.c ---- */

/* The place of COLUMN among COLUMNS, or -1. */
int column_position(const GArray *columns, int column);

void roles_assign(Roles *roles, int column, Role role);

/* The distinct columns that LIST names. A name that has commas in it may stand alone. */
GArray *columns_listed(const Table *table, const char *list, GError **error);

/* Whether COLUMN has a name, and could still be a parameter or a metric. */
bool roles_is_free(const Roles *roles, int column);

MetricKind column_kind(const Table *table, int column);

/* Whether COLUMN has the name and the values of something that was measured. */
bool column_looks_measured(const Table *table, int column);

bool table_is_optuna(const Table *table);

/* The first column that is, or could be, a parameter to choose. */
int roles_first_parameter(const Roles *roles);

/* ---- responses.c ---- */

/* Put COLUMN after the responses that there are, before any other metric. */
void roles_add_response(Roles *roles, int column);

/* Where no option names them. DIRECTIONS has a word for each that an export states. */
bool roles_choose_responses(Roles *roles, char *const *directions, GError **error);

/* Where the space has an objective, the responses are the metrics that it reads. If it reads one
 * that the file lacks, --response names the column that stands for it. */
bool roles_take_metrics_of_space(Roles *roles, GError **error);

bool roles_choose_directions(Roles *roles, const Columns *columns, char *const *stated,
                             GError **error);

/* ---- side_columns.c ---- */

/* Among the columns that have no role yet, find those that are neither parameter nor metric. */
bool roles_find_side_columns(Roles *roles, GError **error);

/* Whether COLUMN holds models of device, such as "NVIDIA A100". */
bool column_names_device(const Table *table, int column);

/* Whether COLUMN counts the rows, from 0 or 1. */
bool column_counts_rows(const Table *table, int column);

/* Whether most values of COLUMN differ, as measurements do and a parameter's levels do not. */
bool column_is_varied(const Table *table, int column);
