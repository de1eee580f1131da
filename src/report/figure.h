/* A plot's files: NAME.csv, NAME.gp, and the image that gnuplot makes of them. */
#pragma once

#include "report/folder.h"
#include "report/plot.h"
#include "report/report.h"

typedef struct {
    const Plot *plot;
    char *caption;
    char *data; /* as CSV */
    char *script;
    char *image;     /* the name of its file, or NULL if it is drawn as text */
    GBytes *picture; /* NULL until it is drawn */
} Figure;

/* NULL if the study lacks what PLOT needs. */
Figure *figure_new(const Plot *plot, Findings *findings, const ReportOptions *options, int width);
void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/* Run gnuplot in a scratch folder. Text goes to standard output. */
bool figure_draw(Figure *figure, GError **error);

/* Write the data, the picture and the script. Each that is in the way of a file of the user's is
 * left out, and so is a script that would then read the user's data. KEPT gets those files' names.
 */
bool figure_save(const Figure *figure, Folder *folder, GPtrArray *kept, GError **error);

/* Remove the files of PLOT that an earlier report wrote. */
void figure_remove(const Plot *plot, Folder *folder);

/* Whether TEXT starts as a script of PLOT does. */
bool figure_is_script(const Plot *plot, const char *text);

extern const char *const figure_endings[]; /* of a plot's files; NULL-terminated */

bool gnuplot_installed(void);
