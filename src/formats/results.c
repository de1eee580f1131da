/* Kernel Tuner's caches, T4 results and plain JSON records as tables. An entry may lack any metric,
 * so the columns are gathered as they turn up and put in order at the end. */
#include "base/metric.h"
#include "formats/file.h"
#include "formats/json.h"
#include "formats/t4.h"
#include "formats/table.h"

typedef struct {
    char *name;
    bool parameter;
    GArray *cells; /* Value; may stop before the last row */
} Column;

typedef struct {
    JsonCursor cursor;
    GPtrArray *columns;
    GHashTable *by_name;
    GPtrArray *order; /* the parameters' columns */
    GPtrArray *objectives;
    Value goal, device, time_unit; /* of the whole file, or NaN */
    bool own;          /* gpudse wrote it, so true and false are levels as they are spelt */
    bool records;      /* it has no layout of its own, only named cells */
    GArray *status;    /* RunStatus, for each complete entry */
    GPtrArray *starts; /* where those are in the text */
    bool interrupted;
} Results;

static void column_free(void *data)
{
    Column *column = data;
    g_free(column->name);
    g_array_unref(column->cells);
    g_free(column);
}

static void results_clear(Results *results)
{
    cursor_clear(&results->cursor);
    g_hash_table_unref(results->by_name);
    g_ptr_array_unref(results->columns);
    g_ptr_array_unref(results->order);
    g_ptr_array_unref(results->objectives);
    g_array_unref(results->status);
    g_ptr_array_unref(results->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

static Column *find_column(Results *results, const char *name, bool parameter)
{
    Column *column = g_hash_table_lookup(results->by_name, name);
    if (!column) {
        column = g_new(Column, 1);
        *column = (Column){g_strdup(name), false, g_array_new(false, false, sizeof(Value))};
        g_ptr_array_add(results->columns, column);
        g_hash_table_insert(results->by_name, column->name, column);
    }
    if (parameter && !column->parameter)
        g_ptr_array_add(results->order, column);
    column->parameter |= parameter;
    if (results->columns->len >= MOST_COLUMNS ||
        (size_t)results->columns->len * results->status->len > MOST_CELLS)
        results->cursor.fault = "fewer names, or fewer entries";
    return column;
}

/* Of the entry being read. */
static void set_cell(Results *results, Column *column, Value value)
{
    const Value none = NAN;
    while (column->cells->len <= results->status->len)
        g_array_append_val(column->cells, none);
    g_array_index(column->cells, Value, results->status->len) = value;
}

static bool key_is(const JsonCursor *cursor, const char *key)
{
    return g_str_equal(cursor->key->str, key);
}

static bool at_nested(JsonCursor *cursor)
{
    return cursor_peek(cursor) == '[' || cursor_peek(cursor) == '{';
}

/* A metric is one value; a list of samples is passed over. */
static Value read_metric(JsonCursor *cursor)
{
    if (!at_nested(cursor))
        return cursor_value(cursor);
    cursor_skip(cursor);
    return NAN;
}

/* Other tuners define true and false as 1 and 0. A whole number that no double holds is a text. */
static Value read_level(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    char first = cursor_peek(cursor);
    const char *start = cursor->at;
    Value value = cursor_value(cursor);
    bool word = (first == 't' || first == 'f') && (results->own || results->records);
    size_t length = (size_t)(cursor->at - start);
    if (!word && !(fabs(value) >= 0x1p53 && strspn(start, "-0123456789") >= length))
        return value;
    g_autofree char *text = g_strndup(start, length);
    return value_from_text(text);
}

/* Kernel Tuner puts the name of a failure in place of a result. */
static RunStatus failure_named(Value value)
{
    static const struct {
        const char *name;
        RunStatus status;
    } failures[] = {{"InvalidConfig", RUN_INVALID},
                    {"CompilationFailedConfig", RUN_BUILD_FAILED},
                    {"RuntimeFailedConfig", RUN_CRASHED},
                    {"ErrorConfig", RUN_NO_RESULT}};
    for (size_t i = 0; value_is_text(value) && i < G_N_ELEMENTS(failures); i++)
        if (g_str_equal(VALUE_STR(value), failures[i].name))
            return failures[i].status;
    return RUN_OK;
}

/* One name, or a list of them. */
static void read_objective(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    bool listed = cursor_peek(cursor) == '[';
    if (listed)
        cursor_enter(cursor, '[');
    for (bool more = !listed || cursor_item(cursor); more; more = listed && cursor_item(cursor)) {
        Value name = read_metric(cursor);
        Column *column = value_is_text(name) ? find_column(results, VALUE_STR(name), false) : NULL;
        if (column && !g_ptr_array_find(results->objectives, column, NULL))
            g_ptr_array_add(results->objectives, column);
    }
}

/* An entry's key is its parameters' values between commas, and in some caches their only record. */
static void read_key(Results *results)
{
    g_auto(GStrv) parts = g_strsplit(results->cursor.key->str, ",", -1);
    for (guint i = 0; g_strv_length(parts) == results->order->len && parts[i]; i++) {
        Value level = expr_text(g_strstrip(parts[i]));
        bool is_bool = g_str_equal(parts[i], "True") || g_str_equal(parts[i], "False");
        bool is_float = g_str_has_suffix(parts[i], ".0");
        set_cell(results, results->order->pdata[i],
                 is_bool    ? value_truth(level)
                 : is_float ? value_parse(parts[i])
                            : level);
    }
}

static RunStatus read_cache_entry(Results *results)
{
    static const char *const bookkeeping[] = {"timestamp",
                                              "compile_time",
                                              "verification_time",
                                              "benchmark_time",
                                              "strategy_time",
                                              "framework_time",
                                              NULL};
    JsonCursor *cursor = &results->cursor;
    RunStatus status = RUN_OK;
    read_key(results);
    for (cursor_enter(cursor, '{'); cursor_member(cursor);) {
        Column *column = find_column(results, cursor->key->str, false);
        if (!column->parameter && g_strv_contains(bookkeeping, column->name)) {
            cursor_skip(cursor);
            continue;
        }
        Value value = column->parameter ? read_level(results) : read_metric(cursor);
        RunStatus failure = failure_named(value);
        status = failure != RUN_OK ? failure : status;
        set_cell(results, column, failure != RUN_OK ? NAN : value);
    }
    return status;
}

static void read_measurement(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    Value name = NAN, value = NAN, unit = NAN;
    for (cursor_enter(cursor, '{'); cursor_member(cursor);)
        if (key_is(cursor, "name"))
            name = read_metric(cursor);
        else if (key_is(cursor, "value"))
            value = read_metric(cursor);
        else if (key_is(cursor, "unit"))
            unit = read_metric(cursor);
        else
            cursor_skip(cursor);
    Column *column = value_is_text(name) ? find_column(results, VALUE_STR(name), false) : NULL;
    if (!column || column->parameter || isnan(value))
        return;
    set_cell(results, column, value);
    if (value_is_text(unit) && *VALUE_STR(unit)) {
        g_autofree char *heading = g_strconcat(column->name, " unit", NULL);
        set_cell(results, find_column(results, heading, false), unit);
    }
}

static RunStatus read_invalidity(JsonCursor *cursor)
{
    Value word = read_metric(cursor);
    for (int status = 0; status < RUN_STATUS_COUNT; status++)
        if (g_ascii_strcasecmp(VALUE_STR(word), t4_invalidity(status)) == 0)
            return status;
    cursor->fault =
        "an invalidity of correct, constraints, compile, runtime, timeout or correctness";
    return RUN_OK;
}

static void read_named_level(Results *results, bool parameter)
{
    Column *column = find_column(results, results->cursor.key->str, parameter);
    set_cell(results, column, read_level(results));
}

static RunStatus read_t4_entry(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    RunStatus status = RUN_OK;
    bool wrong = false;
    int stated = -1;
    for (cursor_enter(cursor, '{'); cursor_member(cursor);) {
        if (key_is(cursor, "configuration")) {
            for (cursor_enter(cursor, '{'); cursor_member(cursor);)
                read_named_level(results, true);
        } else if (key_is(cursor, T4_STATUS)) {
            stated = run_status_parse(VALUE_STR(read_metric(cursor)));
        } else if (g_str_has_prefix(cursor->key->str, PROVENANCE_PREFIX)) {
            read_named_level(results, false);
        } else if (key_is(cursor, "measurements")) {
            for (cursor_enter(cursor, '['); cursor_item(cursor);)
                read_measurement(results);
        } else if (key_is(cursor, "objectives")) {
            read_objective(results);
        } else if (key_is(cursor, "invalidity")) {
            status = read_invalidity(cursor);
        } else if (key_is(cursor, "correctness")) {
            wrong = read_metric(cursor) == 0;
        } else {
            cursor_skip(cursor);
        }
    }
    return stated >= 0 ? (RunStatus)stated : status == RUN_OK && wrong ? RUN_WRONG_RESULT : status;
}

static void end_entry(Results *results, const char *start, RunStatus status)
{
    if (results->cursor.fault)
        return;
    g_array_append_val(results->status, status);
    g_ptr_array_add(results->starts, (char *)start);
}

/* An array of objects, or one object after another. */
static void read_records(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    bool listed = cursor_peek(cursor) == '[';
    if (listed)
        cursor_enter(cursor, '[');
    while (listed ? cursor_item(cursor) : cursor_peek(cursor)) {
        cursor_peek(cursor);
        const char *start = cursor->at;
        for (cursor_enter(cursor, '{'); cursor_member(cursor);)
            read_named_level(results, false);
        end_entry(results, start, RUN_OK);
    }
}

/* Whether TEXT starts with an object of plain values, in an array or not. */
static bool has_records(const char *text)
{
    g_auto(JsonCursor) cursor = cursor_new(text);
    if (cursor_peek(&cursor) == '[')
        cursor_enter(&cursor, '[');
    size_t members = 0;
    for (cursor_enter(&cursor, '{'); cursor_member(&cursor); cursor_skip(&cursor), members++)
        if (at_nested(&cursor))
            return false;
    return !cursor.fault && members > 1;
}

static void read_metadata(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    for (cursor_enter(cursor, '{'); cursor_member(cursor);)
        if (key_is(cursor, "timeunit"))
            results->time_unit = read_metric(cursor);
        else
            cursor_skip(cursor);
}

static void read_entries(Results *results, bool cache)
{
    JsonCursor *cursor = &results->cursor;
    cursor_enter(cursor, cache ? '{' : '[');
    while (cache ? cursor_member(cursor) : cursor_item(cursor)) {
        cursor_peek(cursor);
        const char *start = cursor->at;
        RunStatus status = cache ? read_cache_entry(results) : read_t4_entry(results);
        end_entry(results, start, status);
    }
    results->interrupted = cache;
}

static void read_document(Results *results)
{
    JsonCursor *cursor = &results->cursor;
    for (cursor_enter(cursor, '{'); cursor_member(cursor);) {
        if (key_is(cursor, "cache") || key_is(cursor, "results")) {
            read_entries(results, key_is(cursor, "cache"));
        } else if (key_is(cursor, "tune_params_keys")) {
            for (cursor_enter(cursor, '['); cursor_item(cursor);)
                find_column(results, VALUE_STR(cursor_value(cursor)), true);
        } else if (key_is(cursor, "objective")) {
            read_objective(results);
        } else if (key_is(cursor, T4_MAXIMIZE)) {
            results->goal = value_from_text(read_metric(cursor) == 1 ? "maximize" : "minimize");
            results->own = true;
        } else if (key_is(cursor, T4_GOAL)) {
            results->goal = read_metric(cursor);
        } else if (key_is(cursor, "device_name")) {
            results->device = read_metric(cursor);
        } else if (key_is(cursor, "metadata") && cursor_peek(cursor) == '{') {
            read_metadata(results);
        } else {
            cursor_skip(cursor);
        }
    }
}

/* Give every entry the same VALUE, if that is a text, in the provenance column WHICH. */
static void add_constant(Results *results, ProvenanceColumn which, Value value)
{
    if (!value_is_text(value))
        return;
    g_autofree char *name = g_strconcat(PROVENANCE_PREFIX, provenance_names[which], NULL);
    GArray *cells = find_column(results, name, false)->cells;
    while (cells->len < results->status->len)
        g_array_append_val(cells, value);
}

/* The columns in export's order, with NULL for the status; those of records in their own. */
static GPtrArray *arrange_columns(Results *results)
{
    GPtrArray *columns = g_ptr_array_copy(results->order, NULL, NULL);
    Column *time = g_hash_table_lookup(results->by_name, "time");
    if (!results->records)
        g_ptr_array_add(columns, NULL);
    if (!results->records && !results->objectives->len && time)
        g_ptr_array_add(results->objectives, time);
    for (guint i = 0; i < results->objectives->len; i++)
        if (!((Column *)results->objectives->pdata[i])->parameter)
            g_ptr_array_add(columns, results->objectives->pdata[i]);
    for (guint i = 0; i < results->columns->len; i++) {
        Column *column = results->columns->pdata[i];
        if (!g_ptr_array_find(results->objectives, column, NULL) && !column->parameter &&
            column->cells->len &&
            (results->records || g_ascii_strcasecmp(column->name, "status") != 0))
            g_ptr_array_add(columns, column);
    }
    return columns;
}

static Table *assemble(Results *results, const char *text, const char *path, GError **error)
{
    add_constant(results, PROVENANCE_GOAL, results->goal);
    add_constant(results, PROVENANCE_DEVICE, results->device);
    g_autoptr(GPtrArray) columns = arrange_columns(results);
    char **names = g_new0(char *, columns->len + 1);
    for (guint i = 0; i < columns->len; i++)
        names[i] = g_strdup(columns->pdata[i] ? ((Column *)columns->pdata[i])->name : "status");
    g_autoptr(Table) table = table_new(path, names);
    table->undirected = !results->records;
    table->arranged = !results->records || names_are_exported(names);
    for (guint i = results->order->len; cell_is_unit(results->time_unit) && names[i]; i++)
        if (table_column_is(table, (int)i, ".*(time|duration)"))
            table->units[i] = g_strdup(time_unit_symbol(VALUE_STR(results->time_unit)));

    Value words[RUN_STATUS_COUNT];
    for (int status = 0; status < RUN_STATUS_COUNT; status++)
        words[status] = value_from_text(run_status_name(status));
    g_autofree Value *cells = g_new(Value, columns->len);
    size_t line = 1;
    for (guint row = 0; row < results->status->len; row++) {
        for (guint i = 0; i < columns->len; i++) {
            const Column *column = columns->pdata[i];
            cells[i] = !column ? words[g_array_index(results->status, RunStatus, row)]
                       : row < column->cells->len ? g_array_index(column->cells, Value, row)
                                                  : NAN;
        }
        line += text_line(text, results->starts->pdata[row]) - 1;
        text = results->starts->pdata[row];
        if (!table_add_row(table, cells, line, error))
            return NULL;
    }
    return g_steal_pointer(&table);
}

static bool is_json(const char *text)
{
    g_auto(JsonCursor) cursor = cursor_new(text);
    bool nested = at_nested(&cursor);
    cursor_skip(&cursor);
    return nested && !cursor.fault;
}

Table *table_from_json(const char *text, const char *path, GError **error)
{
    g_auto(Results) results = {.cursor = cursor_new(text),
                               .columns = g_ptr_array_new_with_free_func(column_free),
                               .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                               .order = g_ptr_array_new(),
                               .objectives = g_ptr_array_new(),
                               .goal = NAN,
                               .device = NAN,
                               .time_unit = NAN,
                               .records = has_records(text),
                               .status = g_array_new(false, false, sizeof(RunStatus)),
                               .starts = g_ptr_array_new()};
    JsonCursor *cursor = &results.cursor;
    (results.records ? read_records : read_document)(&results);
    if (cursor_peek(cursor))
        cursor->fault = "the end of the file";
    results.interrupted &= !strchr(cursor->at, '}');
    bool foreign = !results.records && !results.order->len && (!cursor->fault || is_json(text));
    if (foreign)
        error_fail(
            error,
            "%s is JSON, but not in a layout that gpudse reads: a Kernel Tuner cache, T4 "
            "results, or records such as [{\"x\": 1, \"time\": 2.5}]; save the runs as one of "
            "those, or as CSV",
            path);
    else if (cursor->fault && !results.interrupted)
        error_fail(error, "%s:%zu: expected %s%s", path, text_line(text, cursor->at), cursor->fault,
                   *cursor->at ? "" : ", but the file is cut short");
    else
        return assemble(&results, text, path, error);
    return NULL;
}
