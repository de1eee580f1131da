#include "backends/command/syntax.h"

#include "backends/command/quoting.h"

enum { DEEPEST = 200 };

#define BLANKS " \t"
#define WORD_ENDS " \t\n;&|()<>"

/* Commands that ask a question, so that "no" before && or inside $( ) is an answer. */
#define QUESTIONS "[ [[ test true false grep egrep fgrep pgrep command type which hash expr"
#define JUMPS "break continue exit return"
#define CLOSERS "then elif else fi do done esac }"

typedef struct {
    const char *script, *code; /* the second is masked */
    size_t at;
    size_t end; /* of the last token */
    GArray *sites;
    size_t last_pipeline; /* the first site of the one that ended last */
    GString *functions;   /* their names, each behind a space */
    int depth, in_function;
    bool in_backquotes;
    bool asked; /* the status of the list that ended last may be the answer to a question */
    bool lost;
} Parser;

static void parse_list(Parser *parser);

static char next(const Parser *parser)
{
    return parser->lost ? '\0' : parser->code[parser->at];
}

static void skip(Parser *parser, const char *characters)
{
    parser->at += strspn(parser->code + parser->at, characters);
}

static bool sees(const Parser *parser, const char *token)
{
    return !parser->lost && strncmp(parser->code + parser->at, token, strlen(token)) == 0;
}

static bool take(Parser *parser, const char *token)
{
    skip(parser, BLANKS);
    if (!sees(parser, token))
        return false;
    parser->end = parser->at += strlen(token);
    return true;
}

/* Whether the word that TEXT starts with is among the space-separated WORDS. */
static bool is_among(const char *text, const char *words)
{
    size_t length = strcspn(text, WORD_ENDS "`'");
    for (size_t size; *words; words += size + (words[size] == ' '))
        if ((size = strcspn(words, " ")) == length && length && !strncmp(words, text, length))
            return true;
    return false;
}

static bool sees_word(Parser *parser, const char *words)
{
    skip(parser, BLANKS);
    return !parser->lost && is_among(parser->code + parser->at, words);
}

static bool take_word(Parser *parser, const char *word)
{
    return sees_word(parser, word) && take(parser, word);
}

static void expect(Parser *parser, const char *token)
{
    skip(parser, BLANKS "\n;");
    parser->lost |= !take(parser, token);
}

/* Whether the command at START is one of NAMES, which a filled-in value puts in quotes. */
static bool calls(const Parser *parser, size_t start, const char *names)
{
    const char *text = parser->script + start;
    return is_among(text + strspn(text, "'"), names);
}

static bool mentions(const Parser *parser, size_t start, size_t end, const char *words)
{
    for (size_t i = start; i < end; i++)
        if ((i == start || strchr(WORD_ENDS, parser->code[i - 1])) && calls(parser, i, words))
            return true;
    return false;
}

static void add_site(Parser *parser, SiteKind kind, size_t start, size_t end, Counting counting)
{
    g_array_append_vals(parser->sites, &(Site){kind, counting, start, end}, 1);
}

/* The script deals with the status of the sites from FIRST to LAST. It cannot see that of a
 * pipeline's early stages, which then count as STAGES says. */
static void excuse(Parser *parser, size_t first, size_t last, Counting stages)
{
    for (size_t i = first; i < last; i++) {
        Site *site = &g_array_index(parser->sites, Site, i);
        site->counting = site->kind == SITE_STAGE ? MIN(site->counting, stages) : COUNTS_NEVER;
    }
}

static void skip_brackets(Parser *parser, char opener, char closer)
{
    for (int open = 0; next(parser);) {
        open += (next(parser) == opener) - (next(parser) == closer);
        parser->end = ++parser->at;
        if (!open)
            return;
    }
    parser->lost = true;
}

static void parse_substitution(Parser *parser, const char *closer)
{
    size_t start = parser->at, first = parser->sites->len;
    bool outer = parser->in_backquotes;
    parser->in_backquotes = *closer == '`';
    parse_list(parser);
    parser->in_backquotes = outer;
    if (parser->asked)
        excuse(parser, MAX(first, parser->last_pipeline), parser->sites->len, COUNTS_UNLESS_KILLED);
    else if (parser->code[start] != '<' && parser->end > start)
        add_site(parser, SITE_SUBSTITUTION, start, parser->end, COUNTS_ALWAYS);
    expect(parser, closer);
}

/* One word or redirection. False if there is none. */
static bool parse_word(Parser *parser)
{
    skip(parser, BLANKS);
    size_t start = parser->at;
    for (char c; (c = next(parser)) && !(c == '`' && parser->in_backquotes);) {
        char before = parser->at > start ? parser->code[parser->at - 1] : ' ';
        if (sees(parser, "$(") || c == '`') {
            parser->at += c == '`' ? 1 : 2;
            parse_substitution(parser, c == '`' ? "`" : ")");
        } else if (c == '{' && before == '$') {
            skip_brackets(parser, '{', '}');
        } else if (c == '(' && strchr("=<>?*+@!", before)) { /* as bash has them */
            skip_brackets(parser, '(', ')');
        } else if (!strchr(" \t\n;&|()", c) || (strchr("&|", c) && strchr("<>", before)) ||
                   sees(parser, "&>")) {
            parser->at++;
        } else {
            break;
        }
        parser->end = parser->at;
    }
    return parser->at > start;
}

static void parse_words(Parser *parser)
{
    while (parse_word(parser))
        continue;
}

static void parse_condition(Parser *parser)
{
    size_t first = parser->sites->len;
    parse_list(parser);
    excuse(parser, first, parser->sites->len, COUNTS_IF_CRASHED);
}

static void parse_block(Parser *parser, const char *opener, const char *closer)
{
    expect(parser, opener);
    parse_list(parser);
    expect(parser, closer);
}

static void parse_if(Parser *parser)
{
    do {
        parse_condition(parser);
        expect(parser, "then");
        parse_list(parser);
    } while (take_word(parser, "elif"));
    if (take_word(parser, "else"))
        parse_list(parser);
    expect(parser, "fi");
}

static void parse_for(Parser *parser)
{
    skip(parser, BLANKS);
    if (sees(parser, "(("))
        skip_brackets(parser, '(', ')');
    else
        parse_word(parser);
    skip(parser, BLANKS "\n");
    if (take_word(parser, "in"))
        parse_words(parser);
    parse_block(parser, "do", "done");
}

static void parse_case(Parser *parser)
{
    parse_word(parser);
    expect(parser, "in");
    for (skip(parser, BLANKS "\n"); next(parser) && !sees_word(parser, "esac");
         skip(parser, BLANKS "\n;&")) {
        take(parser, "(");
        do
            parse_word(parser);
        while (take(parser, "|"));
        expect(parser, ")");
        parse_list(parser);
    }
    expect(parser, "esac");
}

static bool parse_compound(Parser *parser)
{
    if (sees_word(parser, "[[")) {
        skip_brackets(parser, '[', ']');
    } else if (sees(parser, "((")) {
        skip_brackets(parser, '(', ')');
    } else if (sees(parser, "(")) {
        parse_block(parser, "(", ")");
    } else if (sees_word(parser, "{")) {
        parse_block(parser, "{", "}");
    } else if (take_word(parser, "if")) {
        parse_if(parser);
    } else if (take_word(parser, "while") || take_word(parser, "until")) {
        parse_condition(parser);
        parse_block(parser, "do", "done");
    } else if (take_word(parser, "for")) {
        parse_for(parser);
    } else if (take_word(parser, "case")) {
        parse_case(parser);
    } else {
        return false;
    }
    parse_words(parser);
    return true;
}

/* Returns whether it is a simple command that runs no code of the script's own. */
static bool parse_command(Parser *parser)
{
    if (parse_compound(parser))
        return false;
    bool defines = take_word(parser, "function");
    skip(parser, BLANKS);
    size_t start = parser->at;
    parser->lost |= !parse_word(parser);
    size_t length = parser->at - start;
    if (take(parser, "(")) {
        expect(parser, ")");
    } else if (!defines) {
        parse_words(parser);
        parser->asked = false;
        if (calls(parser, start, ". source"))
            add_site(parser, SITE_SOURCED, start, parser->end, COUNTS_NEVER);
        return !calls(parser, start, parser->functions->str);
    }
    g_string_append_printf(parser->functions, " %.*s", (int)length, parser->code + start);
    skip(parser, BLANKS "\n");
    parser->in_function++;
    parser->lost |= !parse_compound(parser);
    parser->in_function--;
    return false;
}

/* Returns whether it asks a question. */
static bool parse_pipeline(Parser *parser)
{
    skip(parser, BLANKS "\n");
    size_t whole = parser->at, first = parser->sites->len;
    bool negated = take_word(parser, "!"), question = false, simple = false;
    for (bool piped = true; piped && !parser->lost;) {
        skip(parser, BLANKS "\n");
        size_t start = parser->at;
        simple = parse_command(parser);
        size_t end = parser->end;
        question = calls(parser, start, QUESTIONS) || !strncmp(parser->code + start, "((", 2);
        skip(parser, BLANKS);
        piped = !sees(parser, "||") && (take(parser, "|&") || take(parser, "|"));
        bool answers = parser->asked || (question && sees_word(parser, "wc"));
        if (piped)
            add_site(parser, SITE_STAGE, start, end, answers ? COUNTS_IF_CRASHED : COUNTS_ALWAYS);
    }
    if (negated)
        excuse(parser, first, parser->sites->len, COUNTS_IF_CRASHED);
    /* "set -e" sees to the rest, and knows whether a function was called as a condition. */
    bool chained = sees(parser, "&&");
    if (!parser->in_function && (chained || negated || simple))
        add_site(parser, SITE_COMMAND, whole, parser->end, COUNTS_ALWAYS);
    parser->last_pipeline = first;
    return question || (negated && chained);
}

static bool sees_assignment(const Parser *parser)
{
    const char *code = parser->code + parser->at;
    return code[strspn(code, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '=' &&
           strchr("\n;&|", code[strcspn(code, WORD_ENDS)]);
}

/* Pipelines joined by && and ||. */
static void parse_chain(Parser *parser)
{
    size_t first = parser->sites->len, latest = first;
    bool question = parse_pipeline(parser), asked = question || parser->asked;
    for (bool both; (both = take(parser, "&&")) || take(parser, "||");) {
        skip(parser, BLANKS "\n");
        size_t start = parser->at, last = parser->sites->len;
        bool guards = question || sees_word(parser, JUMPS) || sees_assignment(parser);
        question = parse_pipeline(parser);
        if (!both)
            excuse(parser, first, last,
                   calls(parser, start, "true :")                              ? COUNTS_NEVER
                   : mentions(parser, start, parser->end, "exit return false") ? COUNTS_ALWAYS
                                                                               : COUNTS_IF_CRASHED);
        else if (guards)
            excuse(parser, latest, last, COUNTS_IF_CRASHED);
        asked = (both && (asked || guards)) || question || parser->asked;
        latest = last;
    }
    parser->asked = asked;
}

static bool ends_list(Parser *parser)
{
    skip(parser, BLANKS "\n");
    return !next(parser) || strchr(");", next(parser)) || sees_word(parser, CLOSERS) ||
           (next(parser) == '`' && parser->in_backquotes);
}

/* Whether the coming command reads VARIABLE, and does more than print it. */
static bool reads(Parser *parser, const char *variable)
{
    return !ends_list(parser) && !sees_word(parser, "echo printf") &&
           g_strstr_len(parser->script + parser->at,
                        (gssize)strcspn(parser->code + parser->at, ";\n"), variable);
}

static void parse_list(Parser *parser)
{
    parser->lost |= ++parser->depth > DEEPEST;
    while (!ends_list(parser)) {
        size_t start = parser->at, first = parser->sites->len;
        parse_chain(parser);
        size_t end = parser->end;
        if (take(parser, "&")) {
            excuse(parser, first, parser->sites->len, COUNTS_UNLESS_KILLED);
            add_site(parser, SITE_BACKGROUND, start, parser->end, COUNTS_NEVER);
            continue;
        }
        if (!sees(parser, ";;") && !sees(parser, ";&"))
            take(parser, ";");
        bool stages = reads(parser, "PIPESTATUS");
        if (stages || reads(parser, "$?")) {
            excuse(parser, first, parser->sites->len, stages ? COUNTS_NEVER : COUNTS_ALWAYS);
            add_site(parser, SITE_INSPECTED, start, end, COUNTS_NEVER);
        }
    }
    parser->depth--;
}

GArray *syntax_find_sites(const char *script)
{
    g_autofree char *code = quoting_mask(script);
    g_autoptr(GString) functions = g_string_new("eval");
    Parser parser = {script, code, .sites = g_array_new(false, false, sizeof(Site)),
                     .functions = functions};
    parse_list(&parser);
    if (parser.lost || code[parser.at])
        g_array_set_size(parser.sites, 0);
    return parser.sites;
}
