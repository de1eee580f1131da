#include "backends/command/quoting.h"

#include <glib.h>
#include <stdbool.h>

enum { DEEPEST = 200 };

#define BLANKS " \t\n"
#define OPERATORS ";&|()<>"

typedef struct {
    const char *script, *at, *end;
    Quoting *quoting;
    char *code;
    int depth;
} Scanner;

typedef struct {
    GString *delimiter;
    bool quoted, indented;
} HereDocument;

static void scan_code(Scanner *scanner, char closer);

static bool more(const Scanner *scanner)
{
    return scanner->at < scanner->end;
}

static void step(Scanner *scanner, size_t count, Quoting quoting)
{
    for (; count && more(scanner); count--, scanner->at++) {
        scanner->quoting[scanner->at - scanner->script] = quoting;
        scanner->code[scanner->at - scanner->script] = quoting == QUOTING_NONE ? *scanner->at : '_';
    }
}

/* What lies between START and here is no part of any command. */
static void blank(Scanner *scanner, const char *start)
{
    memset(scanner->code + (start - scanner->script), ' ', scanner->at - start);
}

static bool accept(Scanner *scanner, const char *text)
{
    if (!more(scanner) || strncmp(scanner->at, text, strlen(text)) != 0)
        return false;
    step(scanner, strlen(text), QUOTING_NONE);
    return true;
}

static bool scan_expansion(Scanner *scanner);

static void scan_arithmetic(Scanner *scanner)
{
    step(scanner, strlen("$(("), QUOTING_ARITHMETIC);
    for (int open = 2; open && more(scanner);) {
        open += (*scanner->at == '(') - (*scanner->at == ')');
        if (!scan_expansion(scanner))
            step(scanner, 1, QUOTING_ARITHMETIC);
    }
}

/* Whatever means the same inside and outside double quotes. */
static bool scan_expansion(Scanner *scanner)
{
    if (scanner->depth == DEEPEST)
        return false;
    const char *start = scanner->at;
    scanner->depth++;
    if (*start == '\\')
        step(scanner, 2, QUOTING_INERT);
    else if (strncmp(start, "$((", strlen("$((")) == 0)
        scan_arithmetic(scanner);
    else if (accept(scanner, "$("))
        scan_code(scanner, ')');
    else if (accept(scanner, "`"))
        scan_code(scanner, '`');
    if (start[0] == '\\' && start[1] == '\n')
        blank(scanner, start);
    scanner->depth--;
    return scanner->at > start;
}

/* Up to CLOSER, or to the end if that is empty. */
static void scan_double_quoted(Scanner *scanner, const char *closer)
{
    while (more(scanner) && !(*closer && accept(scanner, closer)))
        if (!scan_expansion(scanner))
            step(scanner, 1, QUOTING_DOUBLE);
}

static HereDocument scan_delimiter(Scanner *scanner)
{
    HereDocument document = {g_string_new(NULL), false, accept(scanner, "-")};
    step(scanner, strspn(scanner->at, " \t"), QUOTING_NONE);
    for (; more(scanner) && !strchr(BLANKS OPERATORS, *scanner->at); step(scanner, 1, QUOTING_NONE))
        if (strchr("'\"\\", *scanner->at))
            document.quoted = true;
        else
            g_string_append_c(document.delimiter, *scanner->at);
    return document;
}

static void scan_here_document(Scanner *scanner, const HereDocument *document)
{
    const char *start = scanner->at, *line = start, *end = scanner->end;
    size_t length = 0;
    for (; line < end; line += length + (line[length] != '\0')) {
        length = strcspn(line, "\n");
        size_t indent = document->indented ? strspn(line, "\t") : 0;
        if (length - indent == document->delimiter->len &&
            g_str_has_prefix(line + indent, document->delimiter->str))
            break;
    }
    scanner->end = MIN(line, end);
    if (document->quoted)
        step(scanner, scanner->end - scanner->at, QUOTING_VERBATIM);
    else
        scan_double_quoted(scanner, "");
    scanner->end = end;
    step(scanner, length, QUOTING_INERT);
    blank(scanner, start);
}

static void clear_document(void *document)
{
    g_string_free(((HereDocument *)document)->delimiter, true);
}

static bool starts_word(const Scanner *scanner)
{
    return scanner->at == scanner->script || strchr(BLANKS OPERATORS, scanner->at[-1]);
}

static bool is_keyword(const Scanner *scanner, const char *word)
{
    return starts_word(scanner) && strncmp(scanner->at, word, strlen(word)) == 0 &&
           strchr(BLANKS OPERATORS, scanner->at[strlen(word)]);
}

static void scan_code(Scanner *scanner, char closer)
{
    g_autoptr(GArray) documents = g_array_new(false, false, sizeof(HereDocument));
    g_array_set_clear_func(documents, clear_document);
    int groups = 0, cases = 0; /* a parenthesis inside either does not close a substitution */
    while (more(scanner)) {
        char c = *scanner->at;
        if (c == closer && (c == '`' || (!groups && !cases))) {
            step(scanner, 1, QUOTING_NONE);
            return;
        }
        if (scan_expansion(scanner) || accept(scanner, "<<<"))
            continue;
        if (accept(scanner, "'")) {
            step(scanner, strcspn(scanner->at, "'") + 1, QUOTING_SINGLE);
        } else if (accept(scanner, "\"")) {
            scan_double_quoted(scanner, "\"");
        } else if (c == '#' && starts_word(scanner)) {
            const char *start = scanner->at;
            step(scanner, strcspn(start, "\n"), QUOTING_INERT);
            blank(scanner, start);
        } else if (accept(scanner, "<<")) {
            HereDocument document = scan_delimiter(scanner);
            g_array_append_val(documents, document);
        } else if (accept(scanner, "\n")) {
            for (size_t i = 0; i < documents->len; i++)
                scan_here_document(scanner, &g_array_index(documents, HereDocument, i));
            g_array_set_size(documents, 0);
        } else {
            groups += (c == '(') - (c == ')' && groups);
            cases += is_keyword(scanner, "case") - (cases && is_keyword(scanner, "esac"));
            step(scanner, 1, QUOTING_NONE);
        }
    }
}

static Scanner scan(const char *script)
{
    size_t length = strlen(script);
    Scanner scanner = {script,           script, script + length, g_new0(Quoting, length + 1),
                       g_strdup(script), 0};
    scan_code(&scanner, '\0');
    return scanner;
}

Quoting *quoting_of_script(const char *script)
{
    Scanner scanner = scan(script);
    g_free(scanner.code);
    return scanner.quoting;
}

char *quoting_mask(const char *script)
{
    Scanner scanner = scan(script);
    g_free(scanner.quoting);
    return scanner.code;
}
