/* Columns that are neither parameters nor metrics. Each is known by its name and its cells. */
#include "formats/roles.h"

#include "base/metric.h"

#define NUMBERINGS                                                                                 \
    "(std|standard|run) ?order|center pt|pt type|rep|repeat|replicate|repetition|unnamed 0|"       \
    "(run|trial|row|job|sample|experiment|rep|task) (id|no|nr|num|number|index|idx)|run|trial"
#define TIME_UNIT "time ?units?"
#define COUNTERS "id|index|idx|row|number|no|nr|order|seq|line|sample|experiment|"
#define CLOCKS                                                                                     \
    "(time|date) ?stamp|date ?time( .*)?|epoch|unix time|(started|finished|created)( at)?"
#define CLOCK_TEXT                                                                                 \
    "^(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4})([T ]|$)|"                      \
    "(^| )\\d\\d?:\\d\\d:\\d\\d"

enum { ROWS_SAMPLED = 1000, FEWEST_COUNTED = 5 };

/* The share of distinct values among the first rows that have one; 0 for fewer than three. */
static double distinct_share(const Table *table, int column)
{
    g_autoptr(Points) seen = points_new(1);
    size_t count = 0;
    for (size_t row = 0; row < table->cells->count && count < ROWS_SAMPLED; row++) {
        Value cell = table_cell(table, row, column);
        if (!cell_is_empty(cell)) {
            points_add(seen, &cell);
            count++;
        }
    }
    return seen->count < MIN(3, table->cells->count) ? 0 : (double)seen->count / (double)count;
}

bool column_is_varied(const Table *table, int column)
{
    return distinct_share(table, column) > 0.7;
}

bool column_counts_rows(const Table *table, int column)
{
    double first = table_cell(table, 0, column);
    bool counts = table->cells->count >= FEWEST_COUNTED && (first == 0 || first == 1);
    for (size_t row = 1; counts && row < table->cells->count; row++)
        counts = table_cell(table, row, column) == first + (double)row;
    return counts;
}

/* Unix time in seconds, or in a thousandth of that and so on, that only advances, within a year. */
static bool is_unix_time(const Table *table, int column)
{
    double first = table_cell(table, 0, column), last = first;
    for (size_t row = 1; row < table->cells->count; row++) {
        if (!(table_cell(table, row, column) >= last))
            return false;
        last = table_cell(table, row, column);
    }
    double scale = first > 1e9 ? pow(1000, floor(log10(first) / 3) - 3) : 0;
    return table->cells->count > 2 && scale && first / scale > 1.4e9 && last / scale < 2.2e9 &&
           last > first && (last - first) / scale < 3.2e7;
}

static bool is_clock(const Table *table, int column)
{
    if (table_column_is(table, column, CLOCKS))
        return !table_column_is(table, column, "epoch") || is_unix_time(table, column);
    bool named = table_column_is(table, column, "(.* )?(time|date|clock|when|start|end|ts)");
    if (cell_matches(table_first_cell(table, column), CLOCK_TEXT))
        return !table->names[column + 1] || column_is_varied(table, column) ||
               (named && distinct_share(table, column) == 0 &&
                !table_column_is(table, column, "date"));
    return (named && is_unix_time(table, column)) ||
           (table_column_is(table, column, "date") && column_is_varied(table, column));
}

static bool is_bookkeeping(const Table *table, int column)
{
    bool minitab = names_find(table->names, "StdOrder") >= 0;
    if (table_column_is(table, column, NUMBERINGS) ||
        (minitab && table_column_is(table, column, "blocks")))
        return !value_is_text(table_first_cell(table, column)) || column_is_varied(table, column);
    if (table_column_is(table, column, COUNTERS))
        return g_str_is_ascii(table->names[column]) && distinct_share(table, column) == 1 &&
               !value_is_text(table_first_cell(table, column));
    if (table_column_is(table, column, "notes?|comments?|remarks?"))
        return !table_has_number(table, column);
    if (table_column_is(table, column, "label"))
        return cell_is_empty(table_first_cell(table, column)) || table_is_google_benchmark(table);
    return is_clock(table, column);
}

static bool is_unit_column(const Table *table, int column)
{
    if (!table_column_is(table, column, "(.* )?units?|timeunit"))
        return false;
    bool units =
        table_column_is(table, column, TIME_UNIT) && value_is_text(table_first_cell(table, column));
    g_autoptr(Points) seen = points_new(1);
    for (size_t row = 0; !units && row < table->cells->count; row++)
        units = points_add(seen, points_row(table->cells, row) + column) &&
                cell_is_unit(table_cell(table, row, column));
    return units;
}

int roles_unit_column(const Roles *roles, int column)
{
    const Table *table = roles->table;
    MetricKind kind = metric_kind(table->names[column], NULL);
    bool is_response = column == column_at(roles->metrics, 0);
    size_t length = strlen(table->names[column]);
    int shared = -1;
    for (int other = 0; table->names[other]; other++) {
        if (roles->of[other] != ROLE_UNIT)
            continue;
        const char *name = table->names[other];
        if (g_ascii_strncasecmp(name, table->names[column], length) == 0 &&
            g_ascii_strncasecmp(name + length + !g_ascii_isalpha(name[length]), "unit", 4) == 0)
            return other;
        bool of_times = table_column_is(table, other, TIME_UNIT) ||
                        time_unit_nanoseconds(VALUE_STR(table_first_cell(table, other))) > 0;
        bool any = table_column_is(table, other, "(metric )?units?");
        if ((any && is_response) ||
            (!table->arranged && of_times && (kind == METRIC_TIME || (is_response && !kind))))
            shared = other;
    }
    return shared;
}

static bool fits_provenance(const Roles *roles, int column, ProvenanceColumn which)
{
    Value first = table_first_cell(roles->table, column);
    bool after_status = roles->status >= 0 && column > roles->status + 1;
    switch (which) {
    case PROVENANCE_GOAL:
        return cell_matches(first, "^m(in|ax)imize\\b");
    case PROVENANCE_RUN_ID:
        return uid_parse(first) || (cell_is_empty(first) && after_status);
    case PROVENANCE_DEVICE:
        return after_status && (cell_is_empty(first) || column_names_device(roles->table, column));
    case PROVENANCE_FINGERPRINT:
        return cell_matches(first, "^x[0-9a-f]{12}$") || (after_status && isnan(first));
    case PROVENANCE_DROPPED:
        return after_status && value_truth(first) >= 0;
    default:
        return after_status && !isnan(first);
    }
}

static void find_provenance(Roles *roles)
{
    const Table *table = roles->table;
    for (int column = 0; table->names[column]; column++) {
        g_autofree char *name = g_strdelimit(name_words(table->names[column]), " ", '_');
        bool own = g_str_has_prefix(name, PROVENANCE_PREFIX);
        for (int which = 0; which < PROVENANCE_COUNT && !roles->of[column]; which++)
            if (g_str_equal(name + (own ? strlen(PROVENANCE_PREFIX) : 0),
                            provenance_names[which]) &&
                (own || (roles->provenance[which] < 0 && fits_provenance(roles, column, which))))
                roles->provenance[which] = column;
    }
    for (int which = 0; which < PROVENANCE_COUNT; which++) {
        int column = roles->provenance[which];
        if (column < 0)
            continue;
        roles->of[column] = ROLE_PROVENANCE;
        if (column <= roles->status + 1)
            roles->status = -1; /* its columns are no longer in export's order */
    }
}

bool column_names_device(const Table *table, int column)
{
    Value first = table_first_cell(table, column);
    return table_column_is(table, column, "(device|gpu)( name| model)?") && value_is_text(first) &&
           !cell_matches(first, "^(cuda|gpu|hip)?[: ]?\\d+$") && value_truth(first) < 0;
}

/* The column "status", if it has only gpudse's words and a column after it. */
static int find_status(const Table *table)
{
    int column = names_find(table->names, "status");
    Value above = NAN;
    for (size_t row = 0; column >= 0 && !table->arranged && row < table->cells->count; row++) {
        Value cell = table_cell(table, row, column);
        if (!cell_is_empty(cell) && !value_equal(cell, above) &&
            run_status_parse(VALUE_STR(cell)) < 0)
            return -1;
        above = cell;
    }
    return column;
}

bool roles_find_side_columns(Roles *roles, GError **error)
{
    const Table *table = roles->table;
    roles->status = find_status(table);
    find_provenance(roles);
    for (int column = 0; table->names[column]; column++) {
        bool taken_as_it_is =
            table->arranged && g_ascii_strcasecmp(table->names[column], "status") != 0;
        if (roles->of[column] ||
            (roles->space && space_find(roles->space, table->names[column]) >= 0))
            continue;
        if (!taken_as_it_is && !verdict_column(table, column, &roles->verdicts[column], error))
            return false;
        if (roles->verdicts[column])
            roles->of[column] = ROLE_VERDICT;
        else if ((!table->arranged || column > roles->status) && is_unit_column(table, column))
            roles->of[column] = ROLE_UNIT;
        else if (!table->arranged && *table->names[column] && is_bookkeeping(table, column))
            roles->of[column] = ROLE_BOOKKEEPING;
    }
    return true;
}
