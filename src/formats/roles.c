/* Choosing a table's parameters, responses and directions: from the options, then the space, then
 * what the file says, and last from the columns' names and order. */
#include "formats/roles.h"

#define OPTUNA_PREFIX "params_"

Roles roles_new(const Table *table, const Space *space, GString *remarks)
{
    Roles roles = {.table = table,
                   .space = space,
                   .remarks = remarks,
                   .of = g_new0(Role, table->cells->width),
                   .verdicts = g_new0(const VerdictColumn *, table->cells->width),
                   .status = -1,
                   .parameters = g_array_new(false, false, sizeof(int)),
                   .metrics = g_array_new(false, false, sizeof(int))};
    for (int which = 0; which < PROVENANCE_COUNT; which++)
        roles.provenance[which] = -1;
    return roles;
}

void roles_clear(Roles *roles)
{
    g_free(roles->of);
    g_free(roles->verdicts);
    g_array_unref(roles->parameters);
    g_array_unref(roles->metrics);
    g_strfreev(roles->limits);
}

int column_position(const GArray *columns, int column)
{
    for (guint i = 0; i < columns->len; i++)
        if (column_at(columns, i) == column)
            return (int)i;
    return -1;
}

void roles_assign(Roles *roles, int column, Role role)
{
    if (roles->of[column] != role)
        g_array_append_val(role == ROLE_METRIC ? roles->metrics : roles->parameters, column);
    roles->of[column] = role;
}

static int find_named(const Table *table, const char *name, GError **error)
{
    int column = *name ? names_find(table->names, name) : -1;
    if (column < 0) {
        g_autofree char *hint = suggestion(name, (const char *const *)table->names);
        error_fail(error, "%s has no column '%s'%s", table->path, name, hint);
    }
    return column;
}

GArray *columns_listed(const Table *table, const char *list, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    bool alone = list && names_find(table->names, list) >= 0;
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", alone ? 1 : -1);
    for (size_t i = 0; names[i]; i++) {
        int column = find_named(table, g_strstrip(names[i]), error);
        if (column < 0)
            return NULL;
        if (column_position(columns, column) < 0)
            g_array_append_val(columns, column);
    }
    return g_steal_pointer(&columns);
}

static bool assign_listed(Roles *roles, const char *list, Role role, GError **error)
{
    g_autoptr(GArray) listed = columns_listed(roles->table, list, error);
    for (guint i = 0; listed && i < listed->len; i++) {
        int column = column_at(listed, i);
        const char *name = roles->table->names[column];
        if (role == ROLE_METRIC &&
            (roles->of[column] == ROLE_PARAMETER || g_ascii_strcasecmp(name, "status") == 0 ||
             (roles->space && space_find(roles->space, name) >= 0)))
            return error_usage(error, "the response cannot be '%s', which is no metric", name);
        roles_assign(roles, column, role);
    }
    return listed != NULL;
}

bool roles_of_space(Roles *roles, GError **error)
{
    const Space *space = roles->space;
    const Table *table = roles->table;
    size_t found = 0;
    for (size_t p = 0; p < space->n_parameters; p++)
        found += names_find(table->names, space->names[p]) >= 0;
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Parameter *parameter = &space->parameters[p];
        g_autofree char *prefixed = g_strconcat(OPTUNA_PREFIX, parameter->name, NULL);
        bool plain = names_find(table->names, parameter->name) >= 0;
        const char *name =
            plain || names_find(table->names, prefixed) < 0 ? parameter->name : prefixed;
        g_autofree char *hint = suggestion(name, (const char *const *)table->names);
        /* A file from before the parameter was added, unless it misspells the name. */
        if (names_find(table->names, name) < 0 && parameter->has_default && found &&
            !g_str_has_prefix(hint, "; did you mean")) {
            g_array_append_val(roles->parameters, (int){-1});
            g_string_append_printf(roles->remarks, "no column '%s', so it has its default, %s\n",
                                   name, VALUE_STR(parameter->default_level));
            continue;
        }
        int column = find_named(table, name, error);
        if (column < 0)
            return false;
        if (roles->of[column])
            return error_fail(error, "%s has no column of its own for '%s'", table->path, name);
        roles_assign(roles, column, ROLE_PARAMETER);
    }
    roles->n_problem = space->n_problem;
    return true;
}

/* Refuse an OPTION whose LIST is not the parameters from FIRST up to END, with any before them. */
static bool check_listed(const Roles *roles, const char *option, const char *list, size_t first,
                         size_t end, GError **error)
{
    g_autoptr(GArray) listed = columns_listed(roles->table, list, error);
    if (!listed)
        return false;
    bool same = true;
    for (size_t p = first; p < end; p++)
        same &= column_position(listed, column_at(roles->parameters, p)) >= 0;
    for (guint i = 0; i < listed->len; i++)
        same &= (size_t)column_position(roles->parameters, column_at(listed, i)) < end;
    return !list || same ||
           error_usage(error, "%s=%s does not fit the study's space; import into a new study",
                       option, list);
}

static bool assign_named_parameters(Roles *roles, const Columns *columns, GError **error)
{
    if (roles->space) {
        size_t problem = roles->space->n_problem, all = roles->space->n_parameters;
        return roles_of_space(roles, error) &&
               check_listed(roles, "--problem", columns->problem, 0, problem, error) &&
               check_listed(roles, "--parameters", columns->parameters, problem, all, error);
    }
    if (!assign_listed(roles, columns->problem, ROLE_PARAMETER, error))
        return false;
    roles->n_problem = roles->parameters->len;
    return assign_listed(roles, columns->parameters, ROLE_PARAMETER, error);
}

/* Make metrics of the columns that LIMITS read, unless those are parameters already. */
static bool assign_limited(Roles *roles, char *const *limits, GError **error)
{
    for (size_t i = 0; limits && limits[i]; i++) {
        g_auto(GStrv) names = expr_names(limits[i], error);
        if (!names) {
            g_prefix_error(error, "in the limit '%.100s': ", limits[i]);
            return false;
        }
        for (char **name = names; *name; name++) {
            if (roles->space && space_find(roles->space, *name) >= 0)
                continue;
            int column = find_named(roles->table, *name, error);
            if (column < 0)
                return false;
            if (!g_str_equal(*name, roles->table->names[column]))
                return error_usage(error,
                                   "in the limit '%.100s', write '%s' as the file does: '%s'",
                                   limits[i], *name, roles->table->names[column]);
            if (roles->of[column] != ROLE_PARAMETER)
                roles_assign(roles, column, ROLE_METRIC);
        }
    }
    return true;
}

bool roles_is_free(const Roles *roles, int column)
{
    const char *name = roles->table->names[column];
    return name && *name && !roles->of[column] &&
           !(roles->space && space_find(roles->space, name) >= 0);
}

MetricKind column_kind(const Table *table, int column)
{
    return metric_kind(table->names[column], table->units[column]);
}

bool column_looks_measured(const Table *table, int column)
{
    return (table_is_google_benchmark(table) &&
            table_column_is(table, column, "iterations|(real|cpu) time")) ||
           ((column_kind(table, column) ||
             table_column_is(table, column, "mean|median|avg|average")) &&
            table_has_number(table, column) && column_is_varied(table, column));
}

bool table_is_optuna(const Table *table)
{
    for (char **name = table->names; *name; name++)
        if (g_str_has_prefix(*name, OPTUNA_PREFIX))
            return names_find(table->names, "state") >= 0;
    return false;
}

int roles_first_parameter(const Roles *roles)
{
    int column = 0;
    if (roles->parameters->len > roles->n_problem)
        return -1;
    while (roles->table->names[column] && !roles_is_free(roles, column))
        column++;
    return column;
}

/* What an export says of its objectives: their directions, then its limits. */
static char **read_goal(const Roles *roles)
{
    int column = roles->provenance[PROVENANCE_GOAL];
    Value goal = column < 0 ? NAN : table_first_cell(roles->table, column);
    return g_strsplit(value_is_text(goal) ? VALUE_STR(goal) : "", "; ", -1);
}

/* The columns left of the responses are parameters, but for measurements next to those. */
static void assign_parameters_by_place(Roles *roles)
{
    const Table *table = roles->table;
    int first = roles_first_parameter(roles), end = INT_MAX;
    for (size_t i = 0; i < roles->n_responses; i++)
        end = MIN(end, column_at(roles->metrics, i));
    end = roles->status < 0 ? end : MIN(end, roles->status);
    for (int column = end - 1; !table->arranged && column > first; column--) {
        if (roles_is_free(roles, column) && !column_looks_measured(table, column))
            break;
        if (roles_is_free(roles, column))
            g_string_append_printf(roles->remarks,
                                   "'%s' looks measured, so it is a metric; --parameters names the "
                                   "parameters\n",
                                   table->names[column]);
        end = column;
    }
    bool optuna = table_is_optuna(table);
    for (int column = 0; table->names[column]; column++)
        if (roles_is_free(roles, column) &&
            (optuna ? g_str_has_prefix(table->names[column], OPTUNA_PREFIX) : column < end))
            roles_assign(roles, column, ROLE_PARAMETER);
    /* A lone column such as "id" or "date" is what was varied. */
    for (int column = end - 1; column >= 0 && roles->parameters->len == roles->n_problem; column--)
        if (roles->of[column] == ROLE_BOOKKEEPING)
            roles_assign(roles, column, ROLE_PARAMETER);
}

static void remark_on_bookkeeping(const Roles *roles)
{
    const Table *table = roles->table;
    g_autoptr(GString) names = g_string_new(NULL);
    for (int column = 0; table->names[column]; column++) {
        if (roles->of[column] == ROLE_BOOKKEEPING &&
            !cell_is_empty(table_first_cell(table, column)))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", table->names[column]);
        else if (roles->of[column] == ROLE_PARAMETER && roles->parameters->len > 1 &&
                 !table->arranged &&
                 (column_counts_rows(table, column) || table_column_is(table, column, "date")))
            g_string_append_printf(roles->remarks,
                                   "'%s' may only count or date the rows; if so, leave it out of "
                                   "--parameters\n",
                                   table->names[column]);
    }
    if (names->len)
        g_string_append_printf(roles->remarks,
                               "left out as a row's number, date or comment: %s; --parameters and "
                               "--response name the columns to use\n",
                               names->str);
}

static void assign_the_rest(Roles *roles)
{
    for (int column = 0; roles->table->names[column]; column++) {
        if (!roles_is_free(roles, column))
            continue;
        if (table_has_number(roles->table, column)) {
            roles_assign(roles, column, ROLE_METRIC);
        } else if (roles->provenance[PROVENANCE_DEVICE] < 0 &&
                   column_names_device(roles->table, column)) {
            roles->provenance[PROVENANCE_DEVICE] = column;
            roles->of[column] = ROLE_PROVENANCE;
        }
    }
}

/* A device in the last columns would otherwise be taken for the response. */
static void find_trailing_device(Roles *roles)
{
    int column = (int)roles->table->cells->width - 1;
    while (column > 0 && roles->of[column] > ROLE_METRIC)
        column--;
    if (roles_is_free(roles, column) && roles->provenance[PROVENANCE_DEVICE] < 0 &&
        column_names_device(roles->table, column)) {
        roles->provenance[PROVENANCE_DEVICE] = column;
        roles->of[column] = ROLE_PROVENANCE;
    }
}

bool roles_choose(Roles *roles, const Columns *columns, GError **error)
{
    const Table *table = roles->table;
    const Space *space = roles->space;
    bool aimed = space && !space_lacks_objective(space);
    if (!assign_named_parameters(roles, columns, error) ||
        !assign_listed(roles, columns->response, ROLE_METRIC, error))
        return false;
    roles->n_responses = roles->metrics->len;
    if (aimed ? !roles_take_metrics_of_space(roles, error)
              : !assign_limited(roles, columns->limits, error))
        return false;
    if (!roles_find_side_columns(roles, error))
        return false;
    find_trailing_device(roles);

    g_auto(GStrv) goal = read_goal(roles);
    g_auto(GStrv) directions = g_strsplit(*goal ? *goal : "", " ", MOST_OBJECTIVES);
    bool inherits = !aimed && *goal && !columns->limits && !columns->response;
    roles->limits = inherits ? g_strdupv(goal + 1) : g_strdupv(columns->limits) ?: g_new0(char *, 1);
    int usual = space && !*goal ? names_find(table->names, space->metrics[0]) : -1;
    if (!roles->n_responses && usual >= 0 &&
        (roles_is_free(roles, usual) || roles->of[usual] == ROLE_METRIC))
        roles_add_response(roles, usual);
    if ((!roles->n_responses && !roles_choose_responses(roles, directions, error)))
        return false;
    if (roles->n_responses > MOST_OBJECTIVES)
        return error_usage(error,
                           "more than %d responses; make the others limits, with --subject-to",
                           MOST_OBJECTIVES);
    if (!space && !columns->parameters) {
        assign_parameters_by_place(roles);
        remark_on_bookkeeping(roles);
    }
    if (roles->parameters->len == roles->n_problem)
        return error_fail(error,
                          "%s has no parameters to choose left of the response '%s'; separate "
                          "columns with commas, semicolons or tabs, or name them with --parameters",
                          table->path, table->names[column_at(roles->metrics, 0)]);
    if (!aimed && (!assign_limited(roles, roles->limits, error) ||
                   !roles_choose_directions(roles, columns, directions, error)))
        return false;
    assign_the_rest(roles);
    return true;
}
