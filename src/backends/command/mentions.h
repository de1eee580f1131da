/* Lexical analysis of scripts and sources in any language: which files does a text name? */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CODE_NONE,
    CODE_SCRIPT,  /* by its name's ending */
    CODE_COMPILED /* or a build tool's own file */
} CodeKind;

CodeKind code_kind(const char *path);

/* Whether TEXT runs a tool that leaves unread the sources that it finds up to date. */
bool mentions_build_tool(const char *text);

/* Whether TEXT makes its way to the folder above its own, in other ways than by "../". */
bool mentions_parent(const char *text);

typedef enum {
    MENTION_PATH,   /* it has a slash or a dot */
    MENTION_MODULE, /* a name on a line such as "import name" */
    MENTION_WORD,
    MENTION_FOLDER /* in a search path */
} Mention;

/* Call FOUND for what TEXT may name outside its comments; for plain words only if ALL_WORDS. */
void mentions_scan(const char *text, bool all_words,
                   void (*found)(void *data, const char *word, Mention kind), void *data);

/* The same for the search paths for libraries in the COUNT first BYTES of a compiled program. */
void mentions_scan_program(const char *bytes, size_t count,
                           void (*found)(void *data, const char *word, Mention kind), void *data);

/* Whether a program with the text CORPUS could have come by the name of the file at PATH: whole, by
 * parts, or by a wildcard. BY_FOLDER, also by listing its folder. */
bool mentions_suggest(const GString *corpus, const char *path, bool by_folder);

/* The ending of PATH from its last dot, or "". */
const char *path_extension(const char *path);
