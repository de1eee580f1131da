/* How the shell would read each place in a script. */
#pragma once

typedef enum {
    QUOTING_NONE,
    QUOTING_SINGLE,
    QUOTING_DOUBLE, /* or a here-document that expands variables */
    QUOTING_ARITHMETIC,
    QUOTING_VERBATIM, /* a here-document that does not */
    QUOTING_INERT     /* a comment, or a character behind a backslash */
} Quoting;

/* The quoting in force at each byte of SCRIPT. Free with g_free(). */
Quoting *quoting_of_script(const char *script);

/* SCRIPT with only its syntax left, byte for byte: quoted text becomes underscores, and comments,
 * here-documents and continued line ends become spaces. Free with g_free(). */
char *quoting_mask(const char *script);
