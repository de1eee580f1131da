#include "report/html.h"

#include <math.h>

void html_append(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, markup);
}

const char *html_figure(double number, ValueBuffer *buffer)
{
    bool whole = fabs(number) >= 1e3 && fabs(number) < 1e9;
    return isnan(number) ? ""
                         : g_ascii_formatd(buffer->text, sizeof buffer->text,
                                           whole ? "%.0f" : "%.4g", number);
}
