/* Which columns of a table are optimised, and which way. */
#include "formats/roles.h"

void roles_add_response(Roles *roles, int column)
{
    if (roles->of[column] == ROLE_METRIC)
        g_array_remove_index(roles->metrics, column_position(roles->metrics, column));
    roles->of[column] = ROLE_METRIC;
    g_array_insert_val(roles->metrics, roles->n_responses++, column);
}

static bool has_fractions(const Table *table, int column)
{
    for (size_t row = 0; row < table->cells->count; row++)
        if (fmod(table_cell(table, row, column), 1) > 0)
            return true;
    return false;
}

/* The last column, unless it is only a limit or a spread, or another has as good a claim. */
static bool guess_response(Roles *roles, GError **error)
{
    const Table *table = roles->table;
    int last = (int)table->cells->width - 1, rival = -1, rivals = 0,
        first = roles_first_parameter(roles);
    while (last >= 0 && !roles_is_free(roles, last) && roles->of[last] != ROLE_METRIC)
        last--;
    if (last < 0)
        return error_fail(error, "%s has no column left for the response", table->path);
    MetricKind kind = column_kind(table, last);
    bool beside = true; /* only measurements lie between it and the last */
    for (int column = last - 1; column >= 0; column--) {
        if (!roles_is_free(roles, column))
            continue;
        bool measured = (column != first || !kind) &&
                        (column_looks_measured(table, column) ||
                         (roles->of[last] && metric_is_positive(column_kind(table, column)))) &&
                        (column != first || last - first > 1 ||
                         (has_fractions(table, column) && !has_fractions(table, last)));
        beside &= measured;
        if (measured && (beside || !kind) && column_kind(table, column) != METRIC_SPREAD &&
            !table_column_is(table, column, "iterations")) {
            rival = column;
            rivals++;
        }
    }
    bool limited = roles->of[last] == ROLE_METRIC, aside = limited || kind == METRIC_SPREAD;
    if (aside ? rivals == 1 : !rivals)
        roles_add_response(roles, aside ? rival : last);
    else if (!rivals && (metric_is_positive(kind) || (!limited && last - first < 2)))
        roles_add_response(roles, last);
    else
        return error_usage(error,
                           "%s: cannot tell whether to optimise '%s' or %s%s%s; name one or more "
                           "columns with --response",
                           table->path, table->names[last], rivals ? "'" : "",
                           rivals ? table->names[rival] : "another column", rivals ? "'" : "");
    if (!kind && !aside && last - first > 1 && column_counts_rows(table, last))
        g_string_append_printf(roles->remarks,
                               "the response '%s' counts the rows; --response names another\n",
                               table->names[last]);
    return true;
}

bool roles_choose_responses(Roles *roles, char *const *directions, GError **error)
{
    const Table *table = roles->table;
    if (roles->status >= 0) {
        for (size_t i = 0; i < MAX(g_strv_length((char **)directions), 1); i++) {
            int column = roles->status + 1 + (int)i;
            if (!table->names[column] ||
                (!roles_is_free(roles, column) && roles->of[column] != ROLE_METRIC))
                break;
            roles_add_response(roles, column);
        }
        if (roles->n_responses)
            return true;
    }
    if (roles->provenance[PROVENANCE_FINGERPRINT] >= 0)
        return error_usage(error,
                           "%s is an export whose columns are no longer in order; name them with "
                           "--response and --parameters",
                           table->path);
    if (!table_is_optuna(table) && !table_is_google_benchmark(table))
        return guess_response(roles, error);
    for (int column = 0; table->names[column]; column++)
        if (table_column_is(table, column, "value|values .*|real time"))
            roles_add_response(roles, column);
    return roles->n_responses || guess_response(roles, error);
}

bool roles_take_metrics_of_space(Roles *roles, GError **error)
{
    const Space *space = roles->space;
    const Table *table = roles->table;
    int named = roles->n_responses ? column_at(roles->metrics, 0) : -1;
    if (roles->n_responses == 1 && !space->metrics[1] &&
        names_find(table->names, space->metrics[0]) < 0) {
        MetricKind ours = metric_kind(space->metrics[0], NULL), theirs = column_kind(table, named);
        if (!g_str_equal(table->names[named], space->objective) &&
            (!ours || !theirs || ours == theirs)) {
            roles->alias = space->metrics[0];
            return true;
        }
    }
    for (size_t i = 0; i < roles->n_responses; i++) {
        const char *name = table->names[column_at(roles->metrics, i)];
        bool fits = names_find(space->metrics, name) >= 0;
        for (size_t k = 0; k < space->n_objectives; k++)
            fits |= g_str_equal(name, space->objectives[k].text);
        if (!fits)
            return error_usage(error,
                               "--response=%s does not fit the study, whose objective is %s; "
                               "import into a new study",
                               name, space->objective);
    }
    roles->n_responses = 0;
    for (char **metric = space->metrics; *metric; metric++) {
        int column = names_find(table->names, *metric);
        if (column < 0 || roles->of[column] == ROLE_PARAMETER)
            return error_fail(error, "%s has no column '%s', which the objective needs%s",
                              table->path, *metric,
                              space->metrics[1] ? "" : "; --response names one that stands for it");
        if (roles->n_responses < MOST_OBJECTIVES)
            roles_add_response(roles, column);
        else
            roles_assign(roles, column, ROLE_METRIC);
    }
    return true;
}

static bool ask_direction(const Table *table, int column, bool several, GError **error)
{
    const char *name = table->names[column];
    return error_usage(error,
                       "%s: cannot tell whether a larger or a smaller '%s' is better; give "
                       "--maximize%s%s or --minimize",
                       table->path, name, several ? "=" : "", several ? name : "");
}

bool roles_choose_directions(Roles *roles, const Columns *columns, char *const *stated,
                             GError **error)
{
    const Table *table = roles->table;
    g_autoptr(GArray) listed = columns_listed(table, columns->maximized, error);
    if (!listed)
        return false;
    for (guint i = 0; i < listed->len; i++)
        if ((size_t)column_position(roles->metrics, column_at(listed, i)) >= roles->n_responses)
            return error_usage(error, "--maximize names '%s', which is no response",
                               table->names[column_at(listed, i)]);
    if (columns->minimize && columns->maximize && !listed->len)
        return error_usage(error, "give --maximize or --minimize, not both");
    bool several = roles->n_responses > 1;
    for (size_t i = 0; i < roles->n_responses; i++) {
        int column = column_at(roles->metrics, i);
        MetricKind kind = column_kind(table, column);
        size_t place = roles->status >= 0                  ? (size_t)(column - roles->status - 1)
                       : several || (*stated && stated[1]) ? SIZE_MAX
                                                           : 0;
        bool *maximize = &roles->maximize[i];
        if (column_position(listed, column) >= 0 || columns->minimize)
            *maximize = column_position(listed, column) >= 0;
        else if (columns->maximize && !listed->len)
            *maximize = !several || !metric_is_loss(kind);
        else if (place < g_strv_length((char **)stated))
            *maximize = g_str_equal(stated[place], "maximize");
        else if (!listed->len &&
                 (kind == METRIC_SCORE || (!kind && (table->undirected || table_is_optuna(table)))))
            return ask_direction(table, column, several, error);
        else if ((*maximize = metric_is_gain(kind)))
            g_string_append_printf(roles->remarks,
                                   "by its name, more '%s' is better; --minimize says otherwise\n",
                                   table->names[column]);
    }
    return true;
}
