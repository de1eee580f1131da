/* Ranges of levels: "1..8", "2..16 step 2", and the fine grids of "0.5..2.0" and "1..4096 log". */
#include "space/internals.h"

#include <math.h>
#include <stdio.h>

enum { GRID_INTERVALS = 1000 }; /* the fewest that stand for a continuous range */

static bool read_part(const char *start, const char *end, double *number)
{
    g_autofree char *text = g_strndup(start, end - start);
    return number_parse(g_strstrip(text), number);
}

bool range_split(const char *text, Range *range)
{
    const char *dots = strstr(text, "..");
    if (!dots || dots[2] == '.')
        return false;
    const char *end = text + strlen(text), *step = strcasestr(dots, "step");
    *range = (Range){.step = 1, .stepped = step != NULL};
    range->logarithmic = end - dots > 5 && g_ascii_strcasecmp(end - 3, "log") == 0;
    end -= range->logarithmic ? 3 : 0;
    range->continuous = !step && (strcspn(text, ".eE") < (size_t)(dots - text) ||
                                  strcspn(dots + 2, ".eE") < (size_t)(end - dots - 2));
    return read_part(text, dots, &range->from) && read_part(dots + 2, step ?: end, &range->to) &&
           (!step || read_part(step + strlen("step"), end, &range->step));
}

/* Count in units of the last decimal place, so that 0.1..0.7 step 0.1 has 0.3 and ends at 0.7. */
static bool append_steps(const Range *range, const Node *node, Points *levels, GError **error)
{
    const double limits[3] = {range->from, range->to, range->step};
    double scale = 1, units[3];
    for (int exact = 0;; scale *= 10) {
        exact = 0;
        for (int i = 0; i < 3; i++) {
            units[i] = nearbyint(limits[i] * scale);
            exact += units[i] / scale == limits[i];
            if (fabs(units[i]) > 1e15 || scale > 1e22)
                return node_fail(node, error, "'%s' needs more than 15 digits", node->text);
        }
        if (exact == 3)
            break;
    }
    double steps = floor((units[1] - units[0]) / units[2]);
    if (units[2] == 0 || steps < 0)
        return node_fail(node, error, "'%s' never reaches its end; change its step", node->text);
    if (steps >= MOST_LIST_ITEMS)
        return node_fail(node, error, "'%s' has more than %d levels", node->text, MOST_LIST_ITEMS);
    if (scale > 1 && steps == 0 && limits[0] != limits[1])
        return node_fail(node, error, "'%s' needs a smaller step, as in 0.1..0.7 step 0.1",
                         node->text);
    for (int i = 0; i <= (int)steps; i++)
        points_append(levels, &(Value){(units[0] + i * units[2]) / scale + 0.0});
    return true;
}

static double round_to_digits(double x, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*e", CLAMP(digits, 1, 15) - 1, x);
    return g_ascii_strtod(text, NULL) + 0.0;
}

/* Keep the levels ascending and between the ends, whatever rounding did. */
static void append_inner(const Range *range, double level, Points *levels)
{
    if (level > levels->values[levels->count - 1] && level < range->to)
        points_append(levels, &level);
}

/* The multiples of a round step: 1, 2 or 5 times a power of ten. */
static void append_linear(const Range *range, Points *levels)
{
    double widest = range->to / GRID_INTERVALS - range->from / GRID_INTERVALS;
    double step = pow(10, floor(log10(widest) + 1e-9));
    step *= widest > 4.999 * step ? 5 : widest > 1.999 * step ? 2 : 1;
    double first = floor(range->from / step);
    for (int i = 1; i <= 3 * GRID_INTERVALS; i++)
        append_inner(range, round_to_digits((first + i) * step, 15), levels);
}

/* Equal ratios that pass through the powers of ten, with no more digits than tell them apart. */
static void append_logarithmic(const Range *range, Points *levels)
{
    double low = log10(range->from), high = log10(range->to);
    double per_decade = fmin(ceil(GRID_INTERVALS / (high - low)), 1e15);
    int digits = 1 + (int)ceil(log10(per_decade));
    double first = floor(low * per_decade);
    for (int i = 1; i <= 2 * GRID_INTERVALS; i++) {
        double level = round_to_digits(pow(10, (first + i) / per_decade), digits);
        append_inner(range, range->continuous ? level : round(level), levels);
    }
    /* Whole numbers are mostly sizes, whose best values are often powers of two. */
    for (int power = 0; !range->continuous && ldexp(1, power) < range->to; power++) {
        double level = ldexp(1, power);
        bool absent = level > range->from;
        for (size_t i = 0; absent && i < levels->count; i++)
            absent = levels->values[i] != level;
        if (absent)
            points_append(levels, &level);
    }
    points_sort(levels, 0);
}

Points *range_levels(const Range *range, const Node *node, GError **error)
{
    g_autoptr(Points) levels = points_new(1);
    const char *fault = NULL;
    if (!range->continuous && !range->logarithmic)
        return append_steps(range, node, levels, error) ? g_steal_pointer(&levels) : NULL;
    if (range->stepped)
        fault = "cannot have both a step and 'log'; list its levels, as in "
                "\"[2**i for i in range(8)]\"";
    else if (range->from > range->to)
        fault = "runs downwards; put its smaller end first";
    else if (range->logarithmic && range->from <= 0)
        fault = "is logarithmic, so it must start above 0; to have 0 too, write [0, 1e-6..1 log]";
    if (fault) {
        node_fail(node, error, "'%s' %s", node->text, fault);
        return NULL;
    }
    points_append(levels, &range->from);
    if (range->from < range->to) {
        (range->logarithmic ? append_logarithmic : append_linear)(range, levels);
        points_append(levels, &range->to);
    }
    return g_steal_pointer(&levels);
}

static void find_continuous(const Node *node, GArray *ends)
{
    Range range;
    if (node->kind == NODE_SCALAR && !node->quoted && range_split(node->text, &range) &&
        range.continuous)
        g_array_append_val(ends, node->end);
    for (size_t i = 0; i < node->count; i++)
        find_continuous(node->items[i], ends);
}

char *space_text_with_unit_steps(const char *text)
{
    g_autoptr(Node) root = node_parse(text, "", NULL);
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(size_t));
    for (const char *const *key = (const char *[]){"problem", "parameters", NULL}; *key; key++)
        if (node_get(root, *key))
            find_continuous(node_get(root, *key), ends);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ends->len; i++)
        g_hash_table_add(wanted, GSIZE_TO_POINTER(g_array_index(ends, size_t, i)));
    GString *stepped = g_string_new(NULL);
    size_t characters = 0;
    for (const char *c = text; *c && ends->len; c = g_utf8_next_char(c)) {
        g_string_append_len(stepped, c, g_utf8_next_char(c) - c);
        if (g_hash_table_contains(wanted, GSIZE_TO_POINTER(++characters)))
            g_string_append(stepped, " step 1");
    }
    return g_string_free(ends->len ? stepped : g_string_assign(stepped, text), false);
}
