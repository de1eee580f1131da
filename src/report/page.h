/* A report's web page, index.html, which needs no other file. */
#pragma once

#include "report/figure.h"

typedef struct Page Page;

#define PAGE_FILE "index.html"

/* A page that opens with the subject and the answer. */
Page *page_new(Findings *findings);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* Show FIGURE's image, or the start of its data if it was not drawn. A phone shows NARROW, unless
 * that is NULL. */
void page_add(Page *page, const Figure *figure, const Figure *narrow);

/* The tables of effects. */
void page_add_effects(Page *page, Findings *findings);

/* Fold away all that follows. Call it once. */
void page_begin_details(Page *page);

/* Say at the foot of the page why PLOT is missing. */
void page_omit(Page *page, const Plot *plot);

bool page_save(Page *page, Folder *folder, GError **error);

/* Whether TEXT starts as a page does. */
bool page_is_report(const char *text);
