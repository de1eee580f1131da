#include "config.h"

#include "report/page.h"

#include "report/answer.h"
#include "report/html.h"
#include "report/listing.h"
#include "report/subject.h"

enum { DATA_LINES_SHOWN = 41 };

#define OPENING                                                                                    \
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta name=\"generator\" content=\"gpudse\"/>\n"

static const char head[] = OPENING
    "<meta charset=\"utf-8\"/>"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;\n"
    "  max-width: 900px; margin: 1.5em auto; padding: 0 0.8em; overflow-wrap: break-word }\n"
    "h1 { margin: 0 0 0.3em } h2 { margin: 1.5em 0 0.2em; font-size: 1.3em }\n"
    "img { max-width: 100% } code { font-size: 0.92em } .aside { color: #555; margin-top: 0 }\n"
    "dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0.1em 0.8em;\n"
    "  font-size: 14px } dt { color: #555 } dd { margin: 0 }\n"
    ".script { white-space: pre-wrap } .range { display: inline-block; margin-right: 1em }\n"
    ".range code { font-weight: bold }\n"
    ".answer { background: #eef5fa; border-left: 4px solid #0072b2; padding: 0.1em 0.9em }\n"
    ".answer p { margin: 0.6em 0 } .wide, pre { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 0.25em 0.6em; text-align: left; vertical-align: top;\n"
    "  border-bottom: 1px solid #ddd }\n"
    ".n { text-align: right } small { display: block; color: #555 }\n"
    "summary { margin-top: 1.5em; font-size: 1.1em; font-weight: bold; cursor: pointer }\n"
    "@media (min-width: 600px) { td.n { white-space: nowrap } }\n"
    "@media (max-width: 599px) { table { font-size: 12px } th, td { padding: 0.25em 0.3em } }\n"
    "</style>\n";

struct Page {
    GString *html;
    GString *omitted;
};

bool page_is_report(const char *text)
{
    return g_str_has_prefix(text, OPENING);
}

Page *page_new(Findings *findings)
{
    Page *page = g_new(Page, 1);
    *page = (Page){g_string_new(head), g_string_new(NULL)};
    g_autofree char *name = g_filename_display_basename(study_path(findings->study));
    html_append(page->html, "<title>%s</title></head><body>\n<h1>%s</h1>\n", name, name);
    subject_write(findings, page->html);
    answer_write(findings, page->html);
    if (!gnuplot_installed())
        g_string_append(page->html, "<p><b>The pictures are missing, because gnuplot is not "
                                    "installed.</b> Their data are shown in their place.</p>\n");
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    g_string_free(page->html, true);
    g_string_free(page->omitted, true);
    g_free(page);
}

static char *address_of(const Figure *figure)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(figure->picture, NULL), g_bytes_get_size(figure->picture));
    return g_strdup_printf("data:image/%s;base64,%s",
                           g_str_has_suffix(figure->image, ".png") ? "png" : "svg+xml", encoded);
}

static void add_image(Page *page, const Figure *figure, const Figure *narrow)
{
    g_autofree char *address = address_of(figure), *other = narrow ? address_of(narrow) : NULL;
    g_string_append(page->html, "<picture>");
    if (other)
        g_string_append_printf(page->html, "<source media=\"(max-width: 599px)\" srcset=\"%s\"/>",
                               other);
    g_string_append_printf(page->html, "<img alt=\"%s\" src=\"%s\"/></picture>\n",
                           figure->plot->title, address);
}

void page_add_effects(Page *page, Findings *findings)
{
    listing_effects(findings, page->html);
}

void page_begin_details(Page *page)
{
    g_string_append(page->html,
                    "<details><summary>More plots, and checks of the model</summary>\n");
}

void page_add(Page *page, const Figure *figure, const Figure *narrow)
{
    const Plot *plot = figure->plot;
    html_append(page->html, "<h2 id=\"%s\">%s</h2>\n<p class=\"aside\">%s (%s.csv)</p>\n",
                plot->name, plot->title, figure->caption, plot->name);
    if (figure->picture) {
        add_image(page, figure, narrow);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(figure->data, "\n", DATA_LINES_SHOWN + 1);
    g_string_append(page->html, "<pre>");
    for (size_t i = 0; lines[i] && *lines[i]; i++)
        html_append(page->html, "%s\n", i < DATA_LINES_SHOWN ? lines[i] : "...");
    g_string_append(page->html, "</pre>\n");
}

void page_omit(Page *page, const Plot *plot)
{
    html_append(page->omitted, "<li>%s: needs %s.</li>\n", plot->title, plot->needs);
}

bool page_save(Page *page, Folder *folder, GError **error)
{
    if (page->omitted->len)
        g_string_append_printf(page->html, "<h2>Not drawn</h2>\n<ul class=\"aside\">\n%s</ul>\n",
                               page->omitted->str);
    g_string_append(page->html,
                    "</details>\n<p class=\"aside\">" PACKAGE_STRING "</p>\n</body></html>\n");
    return folder_write(folder, PAGE_FILE, page->html->str, page->html->len, error);
}
