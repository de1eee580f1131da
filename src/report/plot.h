/* A plot is a table of data and a gnuplot script that draws it. */
#pragma once

#include "base/output.h"
#include "report/findings.h"

enum { PLOT_WIDTH = 900, NARROW_WIDTH = 420, PIXELS_A_LINE = 16, MOST_MARKS = 4000 };

/* A plot in the making. Its script calls the data DATA, which has one header row. */
typedef struct {
    Printer *data;
    GString *script;
    GString *caption;  /* how to read it */
    int width, height; /* in pixels */
    bool as_text;      /* it will be drawn with characters */
    GPtrArray *texts;  /* what sketch_quote() returned */
} Sketch;

typedef struct {
    const char *name;
    const char *title;
    const char *needs; /* what a study must have for it */
    /* False, with nothing sketched, if the study does not have that. */
    bool (*sketch)(Findings *findings, Sketch *sketch);
} Plot;

extern const Plot plot_effects, plot_half_normal, plot_main_effects, plot_interactions;
extern const Plot plot_predicted, plot_residuals, plot_progress, plot_failures;
extern const Plot plot_roofline, plot_counters, plot_energy, plot_shapes, plot_front;

/* Name the data's columns, up to a NULL. */
void sketch_columns(Sketch *sketch, ...) G_GNUC_NULL_TERMINATED;

/* Add a line to the script. Users' text goes in only through sketch_quote(). */
void sketch_line(Sketch *sketch, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A gnuplot string that shows the formatted text and does nothing else. The sketch owns it. */
const char *sketch_quote(Sketch *sketch, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same as the label of a tic, shortened to at most LENGTH characters. */
const char *sketch_tic(Sketch *sketch, const char *text, int length);

/* Label the axis "x", "y" or "cb", and make it logarithmic if that suits the finite VALUES. */
void sketch_axis(Sketch *sketch, const char *axis, const char *label, const double *values,
                 size_t count);

/* Label the positions 0, 1, ... of an axis with as many of LEVELS as fit in PIXELS. */
void sketch_levels(Sketch *sketch, const char *axis, const Value *levels, size_t count, int pixels);

/* Start COUNT panels, in rows of at most COLUMNS, each HEIGHT pixels high. Returns their width. */
int sketch_panels(Sketch *sketch, size_t count, size_t columns, int height);

/* At most MOST_MARKS of the COUNT rows in which A and B are both finite, evenly spread; the caption
 * says if that is not all. NULL if there is none. */
GArray *sketch_rows(Sketch *sketch, const double *a, const double *b, size_t count);
#define SKETCH_ROW(rows, i) g_array_index(rows, size_t, i)
