#pragma once

#include "base/value.h"

/* Append FORMAT, which is markup, with its arguments escaped as text. */
void html_append(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* NUMBER to four digits, but whole if it is in the thousands or millions; "" for NaN. */
const char *html_figure(double number, ValueBuffer *buffer);
#define FIGURE(number) html_figure((number), &(ValueBuffer){{0}})
