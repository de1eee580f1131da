#include "report/figure.h"
#include "report/page.h"

#include <errno.h>
#include <glib/gstdio.h>

/* In the page's order. Those from DETAILS on are folded away there. */
static const Plot *const plots[] = {
    &plot_front,    &plot_shapes,      &plot_main_effects, &plot_interactions, &plot_progress,
    &plot_effects,  &plot_half_normal, &plot_predicted,    &plot_residuals,    &plot_failures,
    &plot_roofline, &plot_counters,    &plot_energy,
};
enum { DETAILS = 5 };

static const Plot *find_plot(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(plots) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        if (g_str_equal(names[i] = plots[i]->name, name))
            return plots[i];
    g_autofree char *hint = suggestion(name, names);
    error_usage(error, "there is no plot '%s'%s", name, hint);
    return NULL;
}

static bool draw_in_terminal(Figure *figure, GError **error)
{
    if (!gnuplot_installed())
        return error_fail(
            error, "drawing needs gnuplot; with --output=DIR the data are written without it");
    printf("%s. %s\n", figure->plot->title, figure->caption);
    fflush(stdout);
    bool drawn = figure_draw(figure, error);
    putchar('\n');
    return drawn;
}

/* ---- A report that has lost its manifest, or never had one ---- */

/* When the file was last changed, in nanoseconds; INT64_MAX if it is not a plain file. */
static int64_t modified(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec
               : INT64_MAX;
}

static char *text_of(const char *path)
{
    char *text = NULL;
    return modified(path) < INT64_MAX && g_file_get_contents(path, &text, NULL, NULL)
               ? text
               : g_strdup("");
}

/* The paths of the files that look like a report's. The page is written last, so a plot's file that
 * is newer is the user's. */
static GPtrArray *unlisted_files(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *page = g_build_filename(folder, PAGE_FILE, NULL), *html = text_of(page);
    if (page_is_report(html))
        g_ptr_array_add(paths, g_strdup(page));
    else if (*html)
        return paths;
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.gp", folder, plots[i]->name);
        g_autofree char *script = text_of(path);
        for (size_t e = 0; figure_endings[e] && figure_is_script(plots[i], script); e++) {
            g_autofree char *file =
                g_strdup_printf("%s/%s%s", folder, plots[i]->name, figure_endings[e]);
            if (modified(file) < INT64_MAX && modified(file) <= modified(page))
                g_ptr_array_add(paths, g_steal_pointer(&file));
        }
    }
    return paths;
}

/* Nothing shows that such files are unedited, so they are moved rather than replaced. */
static bool set_aside_unlisted(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = unlisted_files(folder);
    if (!paths->len)
        return true;
    g_autofree char *aside = g_build_filename(folder, "earlier-XXXXXX", NULL);
    bool moved = g_mkdtemp_full(aside, 0777);
    for (size_t i = 0; moved && i < paths->len; i++) {
        g_autofree char *path = g_strconcat(aside, strrchr(paths->pdata[i], '/'), NULL);
        moved = g_rename(paths->pdata[i], path) == 0;
    }
    if (!moved)
        return error_fail(error, "cannot move the earlier report to %s: %s", aside,
                          g_strerror(errno));
    notice("the earlier report's files may have been edited, so they are kept in %s", aside);
    return true;
}

/* ---- Writing ---- */

static Folder *open_folder(const char *path, GError **error)
{
    g_autoptr(Folder) folder = folder_open(path, error);
    if (!folder || (folder_is_new(folder) && !set_aside_unlisted(path, error)))
        return NULL;
    if (!gnuplot_installed())
        notice("gnuplot is not installed: writing the tables and scripts, but no pictures");
    return g_steal_pointer(&folder);
}

static char *list_of(GPtrArray *names)
{
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

static bool write_one(Findings *findings, const Plot *plot, const ReportOptions *options,
                      GError **error)
{
    g_autoptr(Figure) figure = figure_new(plot, findings, options, PLOT_WIDTH);
    if (!figure)
        return error_fail(error, "the plot %s needs %s, which %s does not have", plot->name,
                          plot->needs, study_path(findings->study));
    if (!options->folder)
        return draw_in_terminal(figure, error);
    g_autoptr(Folder) folder = open_folder(options->folder, error);
    if (!folder)
        return false;
    figure_remove(plot, folder);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    bool drawn = !gnuplot_installed() || figure_draw(figure, error);
    if (!figure_save(figure, folder, kept, drawn ? error : NULL) || !drawn)
        return false;
    return !kept->len || folder_check(folder, kept->pdata[0], error);
}

static bool add_plot(Page *page, Findings *findings, size_t index, const ReportOptions *options,
                     Folder *folder, GPtrArray *kept, GError **error)
{
    const Plot *plot = plots[index];
    g_autoptr(Figure) figure = figure_new(plot, findings, options, PLOT_WIDTH);
    figure_remove(plot, folder);
    if (plot == &plot_main_effects)
        page_add_effects(page, findings);
    if (index == DETAILS)
        page_begin_details(page);
    if (!figure) {
        page_omit(page, plot);
        return true;
    }
    /* A plot that gnuplot refuses must not cost the page, which then shows its data. */
    g_autoptr(GError) why = NULL;
    if (gnuplot_installed() && !figure_draw(figure, &why))
        notice("%s", why->message);
    g_autoptr(Figure) narrow = figure->picture && index < DETAILS
                                   ? figure_new(plot, findings, options, NARROW_WIDTH)
                                   : NULL;
    page_add(page, figure, narrow && figure_draw(narrow, NULL) ? narrow : NULL);
    return figure_save(figure, folder, kept, error);
}

static bool write_all(Findings *findings, const ReportOptions *options, GError **error)
{
    g_autoptr(Folder) folder = open_folder(options->folder, error);
    if (!folder)
        return false;
    g_autoptr(GError) why = NULL;
    if (!folder_check(folder, PAGE_FILE, &why))
        return error_fail(error, "%s; move it, or choose another --output", why->message);
    g_autoptr(Page) page = page_new(findings);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        if (!add_plot(page, findings, i, options, folder, kept, error))
            return false;
    if (!page_save(page, folder, error))
        return false;
    g_autofree char *names = list_of(kept);
    if (*names)
        notice("left as they are, since they are not from a report or have been edited: %s", names);
    g_autofree char *path = g_build_filename(options->folder, PAGE_FILE, NULL);
    puts(path);
    return true;
}

bool report_write(Study *study, const ReportOptions *options, GError **error)
{
    const Plot *plot = options->plot ? find_plot(options->plot, error) : NULL;
    if (options->plot && !plot)
        return false;
    g_autoptr(Findings) findings = findings_new(study, options->seed, error);
    if (!findings)
        return false;
    if (!findings->runs->count)
        return error_fail(error, "%s has no runs yet; 'gpudse measure' makes them",
                          study_path(study));
    return plot ? write_one(findings, plot, options, error) : write_all(findings, options, error);
}
