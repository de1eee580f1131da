#include "report/figure.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_HEIGHT = 440, USUAL_COLUMNS = 100 };

const char *const figure_endings[] = {".csv", ".gp", ".svg", ".png", NULL};

#define HOW_TO_DRAW "In this folder, run: gnuplot %s.gp\nset encoding utf8\n"

static const char style[] =
    "set datafile separator comma\n"
    "set border 3 lc 'gray30'; set tics nomirror out scale 0.5; set format '%g'\n"
    "set style fill solid noborder\n"
    "set linetype 1 lc '#0072b2'; set linetype 2 lc '#d55e00'\n"
    "set linetype 3 lc '#009e73'; set linetype 4 lc '#cc79a7'\n"
    "set linetype 5 lc '#e69f00'\n";

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1
                                                                       : USUAL_COLUMNS;
}

static char *whole_script(const Figure *figure, const Sketch *sketch, ImageKind image)
{
    const char *name = figure->plot->name;
    GString *script = g_string_new(NULL);
    g_string_printf(script, "# %s. " HOW_TO_DRAW, figure->plot->title, name);
    if (sketch->as_text)
        g_string_append_printf(script,
                               "set terminal dumb noenhanced nofeed size %d, %d\n"
                               "set style line 1 pt 'o'\n",
                               terminal_columns(), sketch->height / PIXELS_A_LINE);
    else
        g_string_append_printf(script,
                               "set terminal %s noenhanced background 'white' size %d, %d\n"
                               "set output '%s'\nset grid lt 1 lc 'gray90'\n"
                               "set style line 1 lc '#600072b2' pt 7 ps 0.45\n",
                               image == IMAGE_PNG ? "pngcairo font 'sans,10'"
                                                  : "svg font 'sans,13'",
                               sketch->width, sketch->height, figure->image);
    g_string_append_printf(script, "%sDATA = '%s.csv'\n\n%sunset multiplot\n", style, name,
                           sketch->script->str);
    return g_string_free(script, false);
}

Figure *figure_new(const Plot *plot, Findings *findings, const ReportOptions *options, int width)
{
    g_autoptr(Figure) figure = g_new0(Figure, 1);
    figure->plot = plot;
    size_t size;
    FILE *stream = open_memstream(&figure->data, &size);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) caption = g_string_new(NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    Sketch sketch = {printer_new(stream, FORMAT_CSV),
                     script,
                     caption,
                     width,
                     USUAL_HEIGHT,
                     !options->folder,
                     texts};
    bool sketched = plot->sketch(findings, &sketch);
    printer_finish(sketch.data);
    fclose(stream);
    if (!sketched)
        return NULL;
    if (!sketch.as_text)
        figure->image =
            g_strconcat(plot->name, options->image == IMAGE_PNG ? ".png" : ".svg", NULL);
    figure->caption = g_strdup(caption->str);
    figure->script = whole_script(figure, &sketch, options->image);
    return g_steal_pointer(&figure);
}

void figure_free(Figure *figure)
{
    if (!figure)
        return;
    g_free(figure->caption);
    free(figure->data);
    g_free(figure->script);
    g_free(figure->image);
    g_clear_pointer(&figure->picture, g_bytes_unref);
    g_free(figure);
}

static bool run_gnuplot(const Figure *figure, const char *folder, const char *script,
                        GError **error)
{
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(folder, (char *[]){"gnuplot", "--default-settings", (char *)script, NULL},
                      NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &complaint, &status, error))
        return false;
    return status == 0 || error_fail(error, "gnuplot could not draw %s: %s", figure->plot->name,
                                     g_strstrip(complaint));
}

bool figure_draw(Figure *figure, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("gpudse-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *data = g_strdup_printf("%s/%s.csv", folder, figure->plot->name);
    g_autofree char *script = g_strdup_printf("%s/%s.gp", folder, figure->plot->name);
    g_autofree char *image = figure->image ? g_build_filename(folder, figure->image, NULL) : NULL;
    char *bytes = NULL;
    size_t size;
    bool drawn = g_file_set_contents(data, figure->data, -1, error) &&
                 g_file_set_contents(script, figure->script, -1, error) &&
                 run_gnuplot(figure, folder, strrchr(script, '/') + 1, error) &&
                 (!image || g_file_get_contents(image, &bytes, &size, error));
    if (bytes)
        figure->picture = g_bytes_new_take(bytes, size);
    if (image)
        unlink(image);
    unlink(data);
    unlink(script);
    rmdir(folder);
    return drawn;
}

static bool is_free(const Folder *folder, const char *name, GPtrArray *kept)
{
    if (folder_check(folder, name, NULL))
        return true;
    g_ptr_array_add(kept, g_strdup(name));
    return false;
}

bool figure_save(const Figure *figure, Folder *folder, GPtrArray *kept, GError **error)
{
    g_autofree char *data = g_strconcat(figure->plot->name, ".csv", NULL);
    g_autofree char *script = g_strconcat(figure->plot->name, ".gp", NULL);
    if (is_free(folder, data, kept) &&
        (!folder_write(folder, data, figure->data, strlen(figure->data), error) ||
         (is_free(folder, script, kept) &&
          !folder_write(folder, script, figure->script, strlen(figure->script), error))))
        return false;
    return !figure->picture || !is_free(folder, figure->image, kept) ||
           folder_write(folder, figure->image, g_bytes_get_data(figure->picture, NULL),
                        g_bytes_get_size(figure->picture), error);
}

void figure_remove(const Plot *plot, Folder *folder)
{
    for (const char *const *ending = figure_endings; *ending; ending++) {
        g_autofree char *name = g_strconcat(plot->name, *ending, NULL);
        folder_discard(folder, name);
    }
}

bool figure_is_script(const Plot *plot, const char *text)
{
    g_autofree char *opening = g_strdup_printf(HOW_TO_DRAW, plot->name);
    return g_str_has_prefix(text, "# ") && strstr(text, opening);
}

bool gnuplot_installed(void)
{
    g_autofree char *program = g_find_program_in_path("gnuplot");
    return program != NULL;
}
