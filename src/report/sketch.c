/* The pieces that plots are made of. */
#include "report/plot.h"

#include <math.h>

enum { CHARACTER_PIXELS = 8, LONGEST_LEVEL = 12, LOGARITHMIC_RATIO = 20, FEW_DECADES = 1000 };

void sketch_columns(Sketch *sketch, ...)
{
    va_list names;
    va_start(names, sketch);
    for (const char *name; (name = va_arg(names, const char *));)
        printer_column(sketch->data, name);
    va_end(names);
}

void sketch_line(Sketch *sketch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(sketch->script, format, arguments);
    va_end(arguments);
    g_string_append_c(sketch->script, '\n');
}

/* Between single quotes, gnuplot expands no backquotes, macros or escapes. */
const char *sketch_quote(Sketch *sketch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *quoted = g_string_new("'");
    for (const char *c = valid; *c; c++) {
        if (*c == '\'')
            g_string_append_c(quoted, '\'');
        g_string_append_c(quoted, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append_c(quoted, '\'');
    g_ptr_array_add(sketch->texts, quoted->str);
    return g_string_free(quoted, false);
}

const char *sketch_tic(Sketch *sketch, const char *text, int length)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) label = g_string_new(valid);
    if (g_utf8_strlen(valid, -1) > length) {
        g_string_truncate(label, g_utf8_offset_to_pointer(valid, length - 1) - valid);
        g_string_append(label, "~");
    }
    g_string_replace(label, "%", "%%", 0); /* a tic's label is a format */
    return sketch_quote(sketch, "%s", label->str);
}

/* Over a few decades, their powers of ten alone are too few to read a value by. */
static void set_tics(Sketch *sketch, const char *axis, bool logarithmic, double low, double high)
{
    if (!logarithmic || high > FEW_DECADES * low) {
        sketch_line(sketch, "set %stics autofreq", axis);
        return;
    }
    g_autoptr(GString) tics = g_string_new(NULL);
    for (int power = (int)floor(log10(low)); power <= (int)ceil(log10(high)); power++)
        g_string_append_printf(tics, "%s1e%d, 2e%d, 5e%d", tics->len ? ", " : "", power, power,
                               power);
    sketch_line(sketch, "set %stics (%s)", axis, tics->str);
}

void sketch_axis(Sketch *sketch, const char *axis, const char *label, const double *values,
                 size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
    sketch_line(sketch, "set %slabel %s", axis, sketch_quote(sketch, "%s", label));
    bool logarithmic = low > 0 && high > LOGARITHMIC_RATIO * low;
    sketch_line(sketch, "%s logscale %s", logarithmic ? "set" : "unset", axis);
    set_tics(sketch, axis, logarithmic, low, high);
    double margin = high - low > 1e-6 * fabs(low) ? (high - low) / 25
                                                  : fmax(fabs(low) / 25, 1e-300) + (low == 0);
    double factor = pow(high / low, 1.0 / 25);
    sketch_line(sketch, "set %srange [%.9g:%.9g]", axis, logarithmic ? low / factor : low - margin,
                logarithmic ? high * factor : high + margin);
}

void sketch_levels(Sketch *sketch, const char *axis, const Value *levels, size_t count, int pixels)
{
    size_t widest = 1;
    for (size_t i = 0; i < count; i++)
        widest = CLAMP(strlen(VALUE_STR(levels[i])), widest, LONGEST_LEVEL);
    size_t room = *axis == 'y' ? 3 : widest + 1;
    size_t fitting = MAX((size_t)pixels / (room * CHARACTER_PIXELS), 2);
    size_t step = (count + fitting - 1) / fitting;

    g_autoptr(GString) tics = g_string_new(NULL);
    for (size_t i = 0; i < count; i += step)
        g_string_append_printf(tics, "%s%s %zu", i ? ", " : "",
                               sketch_tic(sketch, VALUE_STR(levels[i]), LONGEST_LEVEL), i);
    sketch_line(sketch, "set %stics (%s)", axis, tics->str);
    sketch_line(sketch, "set %srange [-0.5:%zu.5]", axis, count - 1);
}

int sketch_panels(Sketch *sketch, size_t count, size_t columns, int height)
{
    if (sketch->as_text || sketch->width < PLOT_WIDTH)
        columns = sketch->as_text ? MIN(columns, 2) : (columns + 1) / 2;
    columns = MIN(columns, count);
    size_t rows = (count + columns - 1) / columns;
    sketch->height = (int)rows * height;
    sketch_line(sketch, "set multiplot layout %zu, %zu", rows, columns);
    return sketch->width / (int)columns;
}

GArray *sketch_rows(Sketch *sketch, const double *a, const double *b, size_t count)
{
    size_t usable = 0;
    for (size_t i = 0; i < count; i++)
        usable += isfinite(a[i]) && isfinite(b[i]);
    if (!usable)
        return NULL;
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0, seen = 0; i < count; i++)
        if (isfinite(a[i]) && isfinite(b[i]) && seen++ * MOST_MARKS >= rows->len * usable)
            g_array_append_val(rows, i);
    if (rows->len < usable && !sketch->caption->len)
        g_string_printf(sketch->caption, "%u of %zu runs are shown. ", rows->len, usable);
    return rows;
}
