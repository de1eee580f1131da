#include "backends/command/mentions.h"

enum { LONGEST_WORD = 1024, DYNAMIC_STRINGS_WITHIN = 1 << 18 };

static const char *const scripts[] = {".sh",  ".bash", ".zsh", ".py",  ".pyx", ".jl", ".pl",
                                      ".pm",  ".awk",  ".rb",  ".lua", ".r",   ".m",  ".js",
                                      ".mjs", ".ts",   ".tcl", ".php", NULL};
static const char *const compiled[] = {
    ".c",   ".cc",  ".cpp", ".cxx",  ".c++",  ".cu",   ".cuh", ".cl",    ".h",     ".hh",  ".hpp",
    ".hxx", ".inc", ".inl", ".tpp",  ".hip",  ".f",    ".for", ".f90",   ".f95",   ".f03", ".f08",
    ".cuf", ".rs",  ".go",  ".zig",  ".s",    ".asm",  ".ptx", ".java",  ".scala", ".hs",  ".ml",
    ".v",   ".sv",  ".vhd", ".ispc", ".glsl", ".comp", ".mk",  ".cmake", NULL};
static const char *const build_files[] = {"Makefile",       "makefile",    "GNUmakefile",
                                          "CMakeLists.txt", "meson.build", "Cargo.toml",
                                          "go.mod",         NULL};
static const char *const importers[] = {"import", "from", "use", "using", "mod", "require", NULL};

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *name = last_part(path), *dot = strrchr(name, '.');
    return dot && dot > name ? dot : "";
}

CodeKind code_kind(const char *path)
{
    g_autofree char *extension = g_ascii_strdown(path_extension(path), -1);
    if (g_strv_contains(compiled, extension) || g_strv_contains(build_files, last_part(path)))
        return CODE_COMPILED;
    return g_strv_contains(scripts, extension) ? CODE_SCRIPT : CODE_NONE;
}

bool mentions_build_tool(const char *text)
{
    return g_regex_match_simple("(?m)^[^#\\n]*?(?<![\\w.-])(g?make|cmake|ninja|meson|scons|bazel|"
                                "cargo|gradle|mvn|(go|zig) (build|run|test))(?![\\w./-])",
                                text, G_REGEX_RAW, 0);
}

bool mentions_parent(const char *text)
{
    const char *const ways[] = {"cd ..",
                                "\"..\"",
                                "'..'",
                                "pardir",
                                "parent.parent",
                                "parents[",
                                "dirname(os.path.dirname",
                                "dirname(dirname",
                                "dirname $space_dir",
                                "dirname \"$space_dir"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (strstr(text, ways[i]))
            return true;
    return false;
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

static bool is_path_character(char c)
{
    return is_name_character(c) || c == '.' || c == '/' || c == '-' || c == '+' || c == '~' ||
           c == '$' || c == '@';
}

static bool is_comment(const char *line)
{
    if (*line == '#')
        return !g_str_has_prefix(line + 1 + strspn(line + 1, " "), "include");
    return (line[0] == '/' && (line[1] == '/' || line[1] == '*')) ||
           (line[0] == '*' && line[1] == ' ');
}

static bool is_import(const char *line)
{
    for (const char *const *word = importers; *word; word++)
        if (*line == **word && g_str_has_prefix(line, *word) &&
            !is_name_character(line[strlen(*word)]))
            return true;
    return false;
}

void mentions_scan(const char *text, bool all_words,
                   void (*found)(void *data, const char *word, Mention kind), void *data)
{
    for (const char *at = text; *(at += strspn(at, " \t\r\n"));) {
        const char *end = strchrnul(at, '\n');
        bool imports = is_import(at);
        for (at = is_comment(at) ? end : at; at < end; at += at < end) {
            const char *start = at;
            bool path = false;
            for (; is_path_character(*at); at++)
                path |= (*at == '/' && at > start) || (*at == '.' && g_ascii_isalpha(at[1]));
            if (at == start || at - start >= LONGEST_WORD || !(path || imports || all_words))
                continue;
            char word[LONGEST_WORD];
            g_snprintf(word, sizeof word, "%.*s", (int)(at - start), start);
            if (path || all_words)
                found(data, word, path ? MENTION_PATH : MENTION_WORD);
            char *rest = word;
            for (const char *name; imports && (name = strsep(&rest, "./"));)
                found(data, name, MENTION_MODULE);
        }
    }
}

void mentions_scan_program(const char *bytes, size_t count,
                           void (*found)(void *data, const char *word, Mention kind), void *data)
{
    for (const char *at = bytes; at < bytes + MIN(count, DYNAMIC_STRINGS_WITHIN);
         at += strlen(at) + 1) {
        if (!(*at == '/' && g_ascii_isalpha(at[1])) && !g_str_has_prefix(at, "$ORIGIN/"))
            continue;
        g_auto(GStrv) entries = g_strsplit(at, ":", -1);
        for (char **entry = entries; *entry; entry++)
            found(data, *entry, MENTION_FOLDER);
    }
}

/* Whether CORPUS has the LENGTH bytes of WORD, not as the end of a longer word, and then one of the
 * characters NEXT; or, if that is NULL, no part of a name. */
static bool has_part(const GString *corpus, const char *word, size_t length, const char *next)
{
    const char *end = corpus->str + corpus->len;
    for (const char *at = corpus->str; length && (at = memmem(at, end - at, word, length)); at++)
        if ((next ? at[length] && strchr(next, at[length]) : !is_name_character(at[length])) &&
            (at == corpus->str || !g_ascii_isalpha(*word) || !g_ascii_isalpha(at[-1])))
            return true;
    return false;
}

static bool has_word(const GString *corpus, const char *word)
{
    return has_part(corpus, word, strlen(word), NULL);
}

/* As "input_%d" or "input_" + size would make it. */
static bool has_pattern_of(const GString *corpus, const char *stem)
{
    for (size_t length = 1; length < strlen(stem); length++)
        if ((strchr("_-.", stem[length - 1]) ||
             (g_ascii_isdigit(stem[length]) && !g_ascii_isdigit(stem[length - 1]))) &&
            has_part(corpus, stem, length, "%{$*\"'"))
            return true;
    return g_ascii_isdigit(*stem);
}

bool mentions_suggest(const GString *corpus, const char *path, bool by_folder)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const char *name = last_part(path), *extension = path_extension(path);
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(extension));
    g_autofree char *wildcard = g_strconcat("*", extension, NULL);
    if ((by_folder && has_word(corpus, last_part(folder))) || has_word(corpus, name) ||
        (*extension && has_word(corpus, wildcard)))
        return true;
    if (g_str_has_prefix(name, "lib") && (strstr(name, ".so") || g_str_equal(extension, ".a")))
        return true;                   /* by -l or a search path */
    if (g_str_has_suffix(name, ".so")) /* a compiled module, such as fast.cpython-312.so */
        return has_part(corpus, name, strcspn(name, "."), NULL);
    bool is_module = code_kind(path) == CODE_SCRIPT && !g_str_has_suffix(name, "sh");
    return (has_word(corpus, stem) || has_pattern_of(corpus, stem)) &&
           (is_module || !*extension || has_word(corpus, extension));
}
