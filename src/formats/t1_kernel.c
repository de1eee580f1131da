/* A T1 file's kernel as a "cuda" or "opencl" section that launches it the way Kernel Tuner does. */
#include "formats/t1.h"

#include <math.h>

typedef struct {
    GString *yaml;
    const Node *kernel;
    const Space *space;
    char **problem_size; /* or NULL */
    bool opencl;
    GError **error;
} Translation;

static const char *const axes[] = {"X", "Y", "Z"};
static const char *const block_names[] = {"block_size_x", "block_size_y", "block_size_z"};

static const char *text_or(const Node *map, const char *key, const char *otherwise)
{
    const Node *node = node_get(map, key);
    return node && node->kind == NODE_SCALAR && (node->quoted || !g_str_equal(node->text, "null"))
               ? node->text
               : otherwise;
}

static bool says(const Node *map, const char *key, const char *word)
{
    return g_ascii_strcasecmp(text_or(map, key, ""), word) == 0;
}

static void append_entry(GString *yaml, const char *lead, const char *text)
{
    g_string_append(yaml, lead);
    yaml_append_text(yaml, text);
}

static gboolean spell_list(const GMatchInfo *match, GString *result, void *data)
{
    const Translation *translation = data;
    g_autofree char *name = g_match_info_fetch(match, 0);
    int p = space_find(translation->space, name);
    if (p >= 0) {
        const Points *levels = translation->space->parameters[p].levels;
        for (size_t i = 0; i < levels->count; i++)
            g_string_append_printf(result, "%c%s", i ? ',' : '[', VALUE_STR(levels->values[i]));
        g_string_append_c(result, ']');
    } else if (g_str_equal(name, "ProblemSize") && translation->problem_size) {
        g_autofree char *items = g_strjoinv(",", translation->problem_size);
        g_string_append_printf(result, "[%s]", items);
    } else {
        g_string_append(result, name);
    }
    return result->len > MOST_SPACE_BYTES;
}

/* Append the expression TEXT, found at NODE. In "ProblemSize[0]" and "max(tile)" a name stands for
 * a list. What reads no parameter is appended as its value. */
static bool append_expression(Translation *translation, const char *lead, const char *text,
                              const Node *node)
{
    g_autoptr(GRegex) lists =
        g_regex_new("\\b\\w+(?= *\\[)|\\b(?:max|min)\\( *\\K\\w+(?= *\\))", 0, 0, NULL);
    Node spelt = *node;
    g_autofree char *owned = spelt.text =
        g_regex_replace_eval(lists, text, -1, 0, 0, spell_list, translation, translation->error);
    spelt.kind = NODE_SCALAR;
    const Space *space = translation->space;
    g_autoptr(Expr) expr =
        owned ? node_compile(&spelt, (const char *const *)space->names, translation->error) : NULL;
    if (!expr)
        return false;
    bool constant = true;
    for (size_t p = 0; p < space->n_parameters; p++)
        constant &= !expr_uses(expr, p);
    Value value = constant ? expr_eval(expr, NULL) : NAN;
    append_entry(translation->yaml, lead, isfinite(value) ? VALUE_STR(value) : owned);
    return true;
}

static const char *block_size(const Translation *translation, int axis)
{
    if (translation->problem_size && space_find(translation->space, block_names[axis]) >= 0)
        return block_names[axis];
    return text_or(node_get(translation->kernel, "LocalSize"), axes[axis], "1");
}

/* Kernel Tuner divides ProblemSize by GridDiv's items, or else by the block's size, and ignores
 * GlobalSize. A file without ProblemSize has GlobalSize in blocks (CUDA) or threads (OpenCL),
 * as its GlobalSizeType or else its language says. */
static char *grid_size(const Translation *translation, int axis)
{
    const Node *kernel = translation->kernel;
    if (!translation->problem_size) {
        const char *size = text_or(node_get(kernel, "GlobalSize"), axes[axis], "1");
        return says(kernel, node_get(kernel, "GlobalSizeType") ? "GlobalSizeType" : "Language",
                    "OpenCL")
                   ? g_strdup_printf("ceil((%s) / (%s))", size, block_size(translation, axis))
                   : g_strdup(size);
    }
    g_autofree char *key = g_strconcat("GridDiv", axes[axis], NULL);
    g_auto(GStrv) divisors = NULL;
    if (!node_read_texts(kernel, key, &divisors, translation->error))
        return NULL;
    bool tuned = space_find(translation->space, block_names[axis]) >= 0;
    g_autofree char *product = divisors && *divisors ? g_strjoinv(") * int(", divisors)
                                                     : g_strdup(tuned ? block_names[axis] : "1");
    bool given = axis < (int)g_strv_length(translation->problem_size);
    return g_strdup_printf("ceil(int(%s) / (int(%s)))",
                           given ? translation->problem_size[axis] : "1", product);
}

static bool append_geometry(Translation *translation)
{
    const Node *kernel = translation->kernel;
    for (int axis = 0; axis < 3; axis++)
        if (!append_expression(translation, axis ? ", " : "\n  block: [",
                               block_size(translation, axis), kernel))
            return false;
    for (int axis = 0; axis < 3; axis++) {
        g_autofree char *size = grid_size(translation, axis);
        if (!size || !append_expression(translation, axis ? ", " : "]\n  grid: [", size, kernel))
            return false;
    }
    g_string_append_c(translation->yaml, ']');
    return translation->opencl ||
           append_expression(translation, "\n  shared: ", text_or(kernel, "SharedMemory", "0"),
                             kernel);
}

static bool is_real(const Node *argument)
{
    return g_regex_match_simple("^(half|float|double)", text_or(argument, "Type", ""), 0, 0);
}

/* KTT draws from zero up to FillValue. Kernel Tuner has no bound, and draws normal numbers. */
static void append_random(GString *yaml, const Node *source, bool real)
{
    double bound;
    if (number_parse(text_or(source, "FillValue", ""), &bound) && bound != 0)
        g_string_append_printf(yaml, "fill: random, range: [%s, %s]", VALUE_STR(fmin(bound, 0)),
                               VALUE_STR(fmax(bound, 0)));
    else
        g_string_append(yaml, real ? "fill: normal" : "fill: random");
}

/* The keys that say what SOURCE fills the buffer ARGUMENT with. */
static bool append_contents(Translation *translation, const Node *source, const Node *argument)
{
    const char *fill = text_or(source, "FillType", "Constant");
    if (g_ascii_strcasecmp(fill, "Constant") == 0)
        return append_expression(translation, "fill: ", text_or(source, "FillValue", "0"), source);
    if (says(source, "FillType", "Random")) {
        append_random(translation->yaml, source, is_real(argument));
        return true;
    }
    bool generated = says(source, "FillType", "Generator");
    if (!generated && !says(source, "FillType", "BinaryRaw"))
        return node_fail(source, translation->error, "the FillType '%s' is not supported", fill);
    const Node *data = t1_require(source, "DataSource", NODE_SCALAR, translation->error);
    if (!data)
        return false;
    g_autoptr(Expr) formula =
        generated ? node_compile(data, (const char *const[]){"i", NULL}, translation->error) : NULL;
    append_entry(translation->yaml, generated ? "fill: " : "file: ", data->text);
    return formula || !generated;
}

/* The entry of ReferenceArguments for the argument NAME, or NULL. */
static const Node *find_reference(const Node *references, const char *name)
{
    for (size_t i = 0; references && i < references->count; i++)
        if (g_str_equal(text_or(references->items[i], "TargetName", ""), name))
            return references->items[i];
    return NULL;
}

static bool append_buffer(Translation *translation, const Node *argument, const char *name)
{
    GString *yaml = translation->yaml;
    const char *size = text_or(argument, "Size", NULL);
    bool local = says(argument, "MemoryType", "Local");
    if (local || says(argument, "MemoryType", "Symbol"))
        g_string_append(yaml, local ? ", memory: local" : ", memory: constant");
    else if (says(argument, "MemType", "Constant"))
        g_string_append(yaml, ", memory: both");
    if ((size || !says(argument, "FillType", "BinaryRaw")) &&
        !append_expression(translation, ", count: ", size ? size : "1", argument))
        return false;
    if (local)
        return true;
    g_string_append(yaml, ", ");
    if (!append_contents(translation, argument, argument))
        return false;

    const Node *references = node_get(translation->kernel, "ReferenceArguments");
    const Node *reference = find_reference(references, name);
    bool written = says(argument, "Output", "1") || says(argument, "AccessType", "WriteOnly") ||
                   says(argument, "AccessType", "ReadWrite");
    if (reference || (written && !(references && references->count)))
        g_string_append(yaml, ", output: true");
    /* A copy before each launch would push the inputs out of the cache. */
    if ((reference || written) && !says(argument, "AccessType", "ReadWrite"))
        g_string_append(yaml, ", restore: false");
    if (!reference)
        return true;
    g_string_append(yaml, ", expect: {");
    bool done = append_contents(translation, reference, argument);
    g_string_append_c(yaml, '}');
    return done;
}

static bool append_argument(Translation *translation, const Node *argument, size_t index)
{
    const Node *type = t1_require(argument, "Type", NODE_SCALAR, translation->error);
    if (!type)
        return false;
    if (says(argument, "Type", "custom"))
        return node_fail(argument, translation->error, "custom arguments are not supported");
    if (says(argument, "MemoryType", "Local") && !translation->opencl)
        return node_fail(argument, translation->error, "a CUDA kernel has no Local arguments");
    g_autofree char *unnamed = g_strdup_printf("argument%zu", index + 1);
    const char *name = text_or(argument, "Name", unnamed);
    append_entry(translation->yaml,
                 index ? "\n    - {name: " : "\n  arguments:\n    - {name: ", name);
    append_entry(translation->yaml, ", type: ", type->text);
    bool done = says(argument, "MemoryType", "Scalar")
                    ? append_expression(translation,
                                        ", value: ", text_or(argument, "FillValue", "0"), argument)
                    : append_buffer(translation, argument, name);
    g_string_append_c(translation->yaml, '}');
    return done;
}

/* Only ReferenceArguments are verified: configurations of a T1 kernel need not agree with each
 * other, as when a parameter sets the number of time steps. */
static void append_verify(const Translation *translation)
{
    const Node *references = node_get(translation->kernel, "ReferenceArguments");
    const Node *first = references && references->count ? references->items[0] : NULL;
    const char *threshold = text_or(first, "ValidationThreshold", NULL);
    if (!first)
        g_string_append(translation->yaml, "\n  verify: false");
    if (!threshold)
        return;
    bool relative = says(first, "ValidationMethod", "SideBySideRelativeComparison");
    append_entry(
        translation->yaml,
        relative ? "\n  verify: {tolerance: " : "\n  verify: {tolerance: 0, absolute: ", threshold);
    g_string_append_c(translation->yaml, '}');
}

/* Like Kernel Tuner, also look in the folder above the T1 file's and in the working one. The path
 * starts from FOLDER where it can, so that it survives a move. */
static char *find_source(const char *file, const char *folder)
{
    g_autofree char *above = g_build_filename("..", file, NULL);
    g_autofree char *working = g_canonicalize_filename(file, NULL);
    const char *const paths[] = {file, above, working};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *path = g_canonicalize_filename(paths[i], folder);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_strdup(paths[i]);
    }
    return g_strdup(file);
}

bool t1_append_kernel(GString *yaml, const Node *kernel, const Space *space, GError **error)
{
    bool opencl = says(kernel, "Language", "OpenCL");
    if (!opencl && !says(kernel, "Language", "CUDA"))
        return node_fail(kernel, error, "the kernel's language is %s, not CUDA or OpenCL",
                         text_or(kernel, "Language", "unknown"));
    const Node *file = t1_require(kernel, "KernelFile", NODE_SCALAR, error);
    const Node *name = file ? t1_require(kernel, "KernelName", NODE_SCALAR, error) : NULL;
    g_auto(GStrv) options = NULL;
    g_auto(GStrv) problem_size = NULL;
    if (!name || !node_read_texts(kernel, "CompilerOptions", &options, error) ||
        !node_read_texts(kernel, "ProblemSize", &problem_size, error))
        return false;

    g_autofree char *source = find_source(file->text, space->folder);
    g_string_append(yaml, opencl ? "opencl:" : "cuda:");
    append_entry(yaml, "\n  dialect: kernel_tuner\n  source: ", source);
    append_entry(yaml, "\n  kernel: ", name->text);
    g_string_append(yaml, "\n  options: [");
    for (size_t i = 0; options && options[i]; i++)
        append_entry(yaml, i ? ", " : "", options[i]);
    g_string_append_c(yaml, ']');

    Translation translation = {yaml, kernel, space, problem_size, opencl, error};
    if (!append_geometry(&translation))
        return false;
    const Node *arguments = node_get(kernel, "Arguments");
    for (size_t i = 0; arguments && i < arguments->count; i++)
        if (!append_argument(&translation, arguments->items[i], i))
            return false;
    append_verify(&translation);
    g_string_append_c(yaml, '\n');
    return true;
}
