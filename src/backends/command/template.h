/* Text with {{name}} or {{*name}} in it, for the variables of a space and for space_dir. */
#pragma once

#include "space/space.h"

typedef enum {
    TEMPLATE_FILE,  /* values go in as they are */
    TEMPLATE_SCRIPT /* each value is one word, or its words after a star, and never shell code */
} TemplateKind;

typedef struct Template Template;

/* SPACE is borrowed. */
Template *template_parse(const char *text, TemplateKind kind, const Space *space, GError **error);
void template_free(Template *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Template, template_free)

const char *template_text(const Template *template);

/* Append the names that it uses to NAMES, each followed by a space. */
void template_names(const Template *template, GString *names);

/* Fails for a value that cannot be kept text at its place in a script. Free with g_free(). */
char *template_fill(const Template *template, const Value *variables, GError **error);
