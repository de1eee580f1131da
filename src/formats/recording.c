/* Reading a table's rows as runs. */
#include "formats/recording.h"

#include "base/metric.h"
#include "formats/delimited.h"
#include "formats/file.h"
#include "formats/roles.h"

enum { NAMES_LISTED = 16 };

/* The level that CELL spells in other letter case, or as another word for true or false. A label
 * that the parameter lacks is a number after all, unless it is to become a NEW_LEVEL. */
static Value match_level(const Table *table, const Parameter *parameter, Value cell, bool new_level)
{
    if ((!parameter->categorical && !value_is_text(cell)) ||
        points_find(parameter->levels, &cell) >= 0)
        return cell;
    double number = table_number(table, cell);
    if (value_is_text(cell) && !isnan(number))
        return new_level ? cell : number;
    for (size_t i = 0; i < parameter->levels->count; i++) {
        Value level = parameter->levels->values[i];
        if (expr_number(level) == expr_number(cell) ||
            (value_is_text(level) && !g_ascii_strcasecmp(VALUE_STR(level), VALUE_STR(cell))))
            return level;
    }
    return cell;
}

/* Whether an empty cell of COLUMN is the empty text, as among compiler flags. It is not among
 * numbers, nor where each text stands once above a gap, as when a sheet's cells are merged. */
static bool has_empty_level(const Roles *roles, int column)
{
    const Table *table = roles->table;
    if (table->arranged)
        return true;
    g_autoptr(Points) seen = points_new(1);
    bool merged = !cell_is_empty(table_cell(table, 0, column)) && roles->parameters->len > 1 &&
                  roles->status < column;
    for (size_t row = 0; row < table->cells->count; row++) {
        Value cell = table_cell(table, row, column);
        if (!isnan(cell))
            return false;
        if (value_is_text(cell))
            merged &= points_add(seen, &cell) && *VALUE_STR(cell) != '-';
    }
    return !merged && seen->count;
}

/* What an empty cell of the parameter P stands for, or NaN if it is an error. */
static Value empty_level(const Roles *roles, size_t p, bool new_levels)
{
    const Parameter *parameter = roles->space ? &roles->space->parameters[p] : NULL;
    int column = column_at(roles->parameters, p);
    Value empty = value_from_text("");
    if (column >= 0 && parameter && points_find(parameter->levels, &empty) >= 0)
        return empty;
    if (column < 0 || (parameter && parameter->conditional))
        return roles->space->parameters[p].default_level;
    if ((parameter && !new_levels) || !has_empty_level(roles, column))
        return NAN;
    if (roles->provenance[PROVENANCE_FINGERPRINT] < 0)
        g_string_append_printf(roles->remarks, "an empty '%s' is a level of its own\n",
                               roles->table->names[column]);
    return empty;
}

static Points *read_points(const Roles *roles, bool new_levels, GError **error)
{
    const Table *table = roles->table;
    const Space *space = roles->space;
    size_t width = roles->parameters->len;
    g_autoptr(Points) points = points_new(width);
    points->capacity = MAX(table->cells->count, points->capacity);
    points->values = g_renew(Value, points->values, points->capacity * width);
    g_autofree Value *empties = g_new0(Value, width);
    g_autofree bool *decided = g_new0(bool, width);
    for (size_t row = 0; row < table->cells->count; row++) {
        Value *point = points_row(points, points->count++);
        for (size_t p = 0; p < width; p++) {
            int column = column_at(roles->parameters, p);
            point[p] = column < 0 ? NAN : table_cell(table, row, column);
            if (!cell_is_empty(point[p])) {
                if (space)
                    point[p] = match_level(table, &space->parameters[p], point[p], new_levels);
                continue;
            }
            if (!decided[p])
                empties[p] = empty_level(roles, p, new_levels);
            decided[p] = true;
            if (cell_is_empty(point[p] = empties[p])) {
                table_fail(table, row, error, "the parameter '%s' has no value",
                           table->names[column]);
                return NULL;
            }
        }
        if (space)
            space_settle(space, point);
    }
    return g_steal_pointer(&points);
}

static bool has_digit(const char *text)
{
    while (*text && !g_unichar_isdigit(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return *text != '\0';
}

/* A word in place of a number, such as "nan", "FAILED" or "#DIV/0!", is no value. Any other text
 * with digits in it was meant as one. */
static bool check_text(const Table *table, size_t row, int column, bool is_response, GError **error)
{
    const char *text = VALUE_STR(table_cell(table, row, column));
    double number;
    if (!table->mark && csv_number(text, '.', &number))
        return table_fail(table, row, error, DOUBTFUL_COMMA);
    return !is_response || !has_digit(text) || *text == '#' ||
           table_fail(table, row, error, "'%.100s' in the column '%s' is not a number%s", text,
                      table->names[column], strchr(text, ',') ? " with a decimal point" : "");
}

/* Each distinct cell is read once, since that takes a while. */
static void read_verdicts(const Roles *roles, int column, int *verdicts)
{
    g_autoptr(Points) cells = points_new(1);
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(int));
    for (size_t row = 0; row < roles->table->cells->count; row++) {
        Value cell = table_cell(roles->table, row, column);
        size_t index = points_intern(cells, &cell);
        if (index == known->len)
            g_array_append_val(known, (int){verdict_of(roles->verdicts[column], cell)});
        int verdict = g_array_index(known, int, index);
        if (verdict != VERDICT_NONE && (verdicts[row] == VERDICT_NONE || verdicts[row] == RUN_OK))
            verdicts[row] = verdict;
    }
}

/* A new array of what the file says about each row. Rows that have not ended are taken out. */
static int *take_verdicts(Table *table, const Roles *roles)
{
    size_t count = table->cells->count, kept = 0;
    int *verdicts = g_new(int, count);
    for (size_t row = 0; row < count; row++)
        verdicts[row] = VERDICT_NONE;
    for (int column = 0; table->names[column]; column++)
        if (roles->of[column] == ROLE_VERDICT)
            read_verdicts(roles, column, verdicts);
    g_autofree bool *gone = g_new(bool, count);
    for (size_t row = 0; row < count; row++)
        if (!(gone[row] = verdicts[row] == VERDICT_UNFINISHED))
            verdicts[kept++] = verdicts[row];
    if (table_remove_rows(table, gone))
        g_string_append_printf(roles->remarks, "left out %zu rows that are waiting or running\n",
                               count - kept);
    return verdicts;
}

static bool read_runs(const Roles *roles, const int *verdicts, Recording *recording, GError **error)
{
    const Table *table = roles->table;
    int response = column_at(roles->metrics, 0);
    recording->values = points_new(roles->metrics->len);
    recording->status = g_new(RunStatus, table->cells->count);
    bool expected = false, found = false;
    Value values[MOST_COLUMNS];
    for (size_t row = 0; row < table->cells->count; row++) {
        for (size_t m = 0; m < roles->metrics->len; m++) {
            int column = column_at(roles->metrics, m);
            Value cell = table_cell(table, row, column);
            values[m] = value_is_text(cell) ? table_number(table, cell) : cell;
            bool counts = m < roles->n_responses && verdicts[row] <= RUN_OK;
            if (isnan(values[m]) && value_is_text(cell) &&
                !(m < roles->n_responses && table_number_with_unit(table, cell, &values[m])) &&
                !check_text(table, row, column, counts, error))
                return false;
        }
        points_append(recording->values, values);
        bool empty = cell_is_empty(table_cell(table, row, response));
        expected |= empty ? verdicts[row] == RUN_OK : verdicts[row] <= RUN_OK;
        found |= !isnan(values[0]);
        /* An exported run may be from before the response was measured. */
        bool earlier =
            empty && verdicts[row] == RUN_OK && roles->provenance[PROVENANCE_RUN_ID] >= 0;
        recording->status[row] = verdicts[row] > RUN_OK                   ? (RunStatus)verdicts[row]
                                 : !isnan(values[0]) || earlier           ? RUN_OK
                                 : empty && verdicts[row] == VERDICT_NONE ? RUN_INVALID
                                                                          : RUN_NO_RESULT;
    }
    return !expected || found ||
           error_fail(error, "%s: the response '%s' holds no numbers; name another with --response",
                      table->path, table->names[response]);
}

/* The unit of time that NAME ends in, as "time_ms" does; or NULL. */
static const char *unit_in_name(const char *name)
{
    g_autofree char *words = name_words(name);
    const char *last = strrchr(words, ' ');
    return last && metric_kind(name, NULL) == METRIC_TIME && time_unit_nanoseconds(last + 1)
               ? time_unit_symbol(last + 1)
               : NULL;
}

/* Bring the metric M to one unit: the space's, or else that of its first row. */
static bool unify_unit(const Roles *roles, size_t m, Recording *recording, GError **error)
{
    const Table *table = roles->table;
    int column = column_at(roles->metrics, m), by_row = roles_unit_column(roles, column);
    const char *name = recording->metrics[m], *last = NULL;
    const char *unit = (roles->space ? space_unit(roles->space, name) : NULL) ?: unit_in_name(name);
    const char *usual = table->units[column] ?: unit_in_name(table->names[column]);
    double from = 1, to = 1, number;
    ssize_t bare = -1, suffixed = -1;
    for (size_t row = 0; row < table->cells->count; row++) {
        double *value = points_row(recording->values, row) + m;
        if (isnan(*value) || *value == 0 || metric_marks_failure(METRIC_UNKNOWN, *value))
            continue;
        Value cell = table_cell(table, row, column),
              beside = by_row < 0 ? NAN : table_cell(table, row, by_row);
        const char *own = value_is_text(cell) ? table_number_with_unit(table, cell, &number) : NULL;
        suffixed = own ? (ssize_t)row : suffixed;
        if (!own && !(own = value_is_text(beside) ? VALUE_STR(beside) : usual)) {
            bare = *value > 0 ? (ssize_t)row : bare;
            continue;
        }
        unit = unit ? unit : own;
        if (own != last) {
            bool same = g_str_equal(own, unit);
            from = same ? 1 : time_unit_nanoseconds(own);
            to = same ? 1 : time_unit_nanoseconds(unit);
            last = own;
        }
        if (!from || !to)
            return table_fail(table, row, error,
                              "the unit of '%s' is %s here, but %s before; use one", name, own,
                              unit);
        *value = from > to ? *value * (from / to) : *value / (to / from);
    }
    if (bare >= 0 && suffixed >= 0)
        return table_fail(table, bare, error, "'%s' has no unit here, but has one in other rows",
                          name);
    if (m < recording->n_responses && last && !unit_in_name(name))
        recording->units[m] = g_strdup(time_unit_symbol(unit));
    return true;
}

static bool unify_units(const Roles *roles, Recording *recording, GError **error)
{
    bool any = false;
    for (int column = 0; roles->table->names[column]; column++)
        any |= roles->of[column] == ROLE_UNIT || roles->table->units[column];
    for (size_t m = 0; m < (any ? roles->metrics->len : roles->n_responses); m++)
        if (!unify_unit(roles, m, recording, error))
            return false;
    return true;
}

static Value provenance_cell(const Roles *roles, size_t row, ProvenanceColumn which)
{
    int column = roles->provenance[which];
    return column < 0 ? NAN : table_cell(roles->table, row, column);
}

static void read_provenance(const Roles *roles, Recording *recording)
{
    size_t count = roles->table->cells->count;
    recording->origins = points_new(ORIGIN_WIDTH);
    recording->origin = g_new(uint32_t, count);
    recording->uid = g_new(uint64_t, count);
    recording->dropped = g_new(bool, count);
    for (size_t row = 0; row < count; row++) {
        Value origin[] = {provenance_cell(roles, row, PROVENANCE_DEVICE),
                          provenance_cell(roles, row, PROVENANCE_FINGERPRINT),
                          provenance_cell(roles, row, PROVENANCE_REVISION)};
        recording->origin[row] = (uint32_t)points_intern(recording->origins, origin);
        recording->uid[row] = uid_parse(provenance_cell(roles, row, PROVENANCE_RUN_ID));
        Value dropped = provenance_cell(roles, row, PROVENANCE_DROPPED);
        recording->dropped[row] = value_is_text(dropped) && value_truth(dropped) == 1;
    }
}

/* The names of COLUMNS, spelt as in the NULL-terminated KNOWN where they are among those. */
static char **column_names(const Table *table, const GArray *columns, char *const *known)
{
    char **names = g_new0(char *, columns->len + 1);
    for (guint i = 0; i < columns->len; i++) {
        const char *name = table->names[column_at(columns, i)];
        int k = known ? names_find(known, name) : -1;
        bool same = k >= 0 && names_find(table->names, known[k]) == column_at(columns, i);
        names[i] = g_strdup(same ? known[k] : name);
    }
    return names;
}

static void name_columns(const Roles *roles, Recording *recording)
{
    const Space *space = roles->space;
    recording->parameters = space ? g_new0(char *, space->n_parameters + 1)
                                  : column_names(roles->table, roles->parameters, NULL);
    for (size_t p = 0; space && p < space->n_parameters; p++)
        recording->parameters[p] = g_strdup(space->names[p]);
    recording->n_problem = roles->n_problem;
    recording->metrics = column_names(roles->table, roles->metrics, space ? space->metrics : NULL);
    if (roles->alias) {
        g_string_append_printf(roles->remarks, "'%s' stands for '%s'\n", recording->metrics[0],
                               roles->alias);
        g_free(recording->metrics[0]);
        recording->metrics[0] = g_strdup(roles->alias);
    }
    recording->n_responses = roles->n_responses;
    memcpy(recording->maximize, roles->maximize, sizeof roles->maximize);
    recording->limits = g_strdupv(roles->limits);
    for (int column = 0; roles->table->names[column]; column++)
        if (roles->of[column] == ROLE_VERDICT && column != roles->status &&
            !cell_is_empty(table_first_cell(roles->table, column)))
            g_string_append_printf(roles->remarks, "'%s' says which runs failed\n",
                                   roles->table->names[column]);
}

/* Such a value wins, and only the user knows whether it was measured. */
static void remark_on_lone_negative(const Recording *recording)
{
    const Points *values = recording->values;
    size_t markers = 0, positive = 0;
    for (size_t row = 0; row < values->count; row++) {
        double value = recording->status[row] == RUN_OK ? points_row(values, row)[0] : NAN;
        if (value < 0 && value != -1)
            return;
        markers += value == -1;
        positive += value > 0;
    }
    const char *name = recording->metrics[0];
    if (markers && positive > 1 && !metric_is_positive(metric_kind(name, recording->units[0])))
        g_string_append_printf(
            recording->remarks,
            "-1 counts as a result, since '%s' is no time or rate; if it marks a "
            "failure, leave those cells empty\n",
            name);
}

static bool has_rows(const Table *table, GError **error)
{
    return table->cells->count || error_fail(error, "%s has no runs in it", table->path);
}

Recording *recording_of_table(Table *table, const Columns *columns, const Space *space,
                              GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->remarks = g_string_new(NULL);
    table_keep_runs(table, space, recording->remarks);
    g_auto(Roles) roles = roles_new(table, space, recording->remarks);
    if (!has_rows(table, error) || !roles_choose(&roles, columns, error))
        return NULL;
    name_columns(&roles, recording);
    g_autofree int *verdicts = take_verdicts(table, &roles);
    if (!has_rows(table, error) || !read_runs(&roles, verdicts, recording, error) ||
        !unify_units(&roles, recording, error))
        return NULL;
    remark_on_lone_negative(recording);
    read_provenance(&roles, recording);
    recording->points = read_points(&roles, columns->new_levels, error);
    return recording->points ? g_steal_pointer(&recording) : NULL;
}

static Table *table_read(const char *path, const Space *space, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    return text ? table_parse(text, file_name(path), space, error) : NULL;
}

Recording *recording_read(const char *path, const Columns *columns, const Space *space,
                          GError **error)
{
    g_autoptr(Table) table = table_read(path, space, error);
    return table ? recording_of_table(table, columns, space, error) : NULL;
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    g_strfreev(recording->parameters);
    g_strfreev(recording->metrics);
    for (size_t i = 0; i < MOST_OBJECTIVES; i++)
        g_free(recording->units[i]);
    g_strfreev(recording->limits);
    g_string_free(recording->remarks, true);
    points_free(recording->points);
    points_free(recording->values);
    g_free(recording->status);
    points_free(recording->origins);
    g_free(recording->origin);
    g_free(recording->uid);
    g_free(recording->dropped);
    g_free(recording);
}

static void append_names(GString *line, const char *title, char *const *names, size_t count)
{
    for (size_t i = 0; i < MIN(count, NAMES_LISTED); i++)
        g_string_append_printf(line, "%s%s", i ? ", " : title, names[i]);
    if (count > NAMES_LISTED)
        g_string_append_printf(line, " and %zu more", count - NAMES_LISTED);
}

void recording_explain(const Recording *recording, const Space *space, const char *path,
                       bool always)
{
    if (!always && !recording->remarks->len)
        return;
    g_autofree char *goal = space_describe_goal(space);
    g_autoptr(GString) line = g_string_new(goal);
    if (space->n_objectives == 1 && !*space->limits && recording->units[0])
        g_string_append_printf(line, " (%s)", recording->units[0]);
    append_names(line, "; parameters: ", space->names + space->n_problem,
                 space->n_parameters - space->n_problem);
    append_names(line, "; problem: ", space->names, space->n_problem);
    append_names(line, "; other metrics: ", recording->metrics + recording->n_responses,
                 recording->values->width - recording->n_responses);
    notice("%s: %s", path, line->str);
    g_auto(GStrv) remarks = g_strsplit(recording->remarks->str, "\n", -1);
    for (char **remark = remarks; *remark && **remark; remark++)
        notice("%s: %s", path, *remark);
}

Points *points_read(const char *path, const Space *space, GError **error)
{
    g_autoptr(Table) table = table_read(path, space, error);
    if (!table)
        return NULL;
    g_autoptr(GString) remarks = g_string_new(NULL);
    table_keep_runs(table, space, remarks);
    g_auto(Roles) roles = roles_new(table, space, remarks);
    g_autoptr(Points) points =
        roles_of_space(&roles, error) ? read_points(&roles, false, error) : NULL;
    for (size_t row = 0; points && row < points->count; row++)
        for (size_t p = 0; p < points->width; p++) {
            g_autoptr(GError) cause = NULL;
            if (!parameter_check(&space->parameters[p], points_row(points, row)[p], &cause)) {
                table_fail(table, row, error, "%s", cause->message);
                return NULL;
            }
        }
    return g_steal_pointer(&points);
}
