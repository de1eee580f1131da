/* A table as a header for C and C++. Users' names become identifiers and their texts string
 * literals; neither is ever written into a comment. */
#include "optimise/table/table.h"

#include <math.h>
#include <stdlib.h>

enum { VERSION = 1 }; /* of the generated interface */

typedef enum { TYPE_FLAG, TYPE_INT, TYPE_LONG, TYPE_DOUBLE, TYPE_TEXT } Type;
static const char *const type_names[] = {"int ", "int ", "long long ", "double ", "const char *"};

/* Keywords of C and C++, and the names that compilers and the included headers define. */
static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t"
    " char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned"
    " using virtual void volatile wchar_t while xor xor_eq NULL size_t errno linux unix i386"
    " measured predicted ";

typedef struct {
    const ParameterTable *table;
    size_t n_problem;
    Type *types;
    GPtrArray *names;
    FILE *stream;
} Writer;

/* An identifier like NAME that is neither reserved nor among TAKEN. */
static char *identifier(const char *name, GPtrArray *taken)
{
    bool plain = g_ascii_isalpha(*name) && g_ascii_strncasecmp(name, "gpudse", 6) != 0;
    GString *word = g_string_append(g_string_new(plain ? "" : "p_"), name);
    g_strcanon(word->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *spaced = g_strconcat(" ", word->str, " ", NULL);
    if (strstr(reserved, spaced))
        g_string_append_c(word, '_');
    while (g_ptr_array_find_with_equal_func(taken, word->str, g_str_equal, NULL))
        g_string_append_c(word, '_');
    return g_string_free(word, false);
}

static Type type_of(Value value)
{
    return value_is_text(value)                             ? TYPE_TEXT
           : value != floor(value) || fabs(value) >= 0x1p53 ? TYPE_DOUBLE
           : fabs(value) > INT32_MAX                        ? TYPE_LONG
                                                            : TYPE_INT;
}

/* The type that holds every level, so that it does not depend on which of them won. */
static Type column_type(const ParameterTable *table, const Space *space, size_t column)
{
    Type type = TYPE_INT;
    const Points *levels = space->parameters[column].levels;
    if (values_are_flags(levels->values, levels->count))
        return TYPE_FLAG;
    for (size_t i = 0; i < levels->count; i++)
        type = MAX(type, type_of(levels->values[i]));
    for (size_t row = 0; row < table->points->count; row++)
        type = MAX(type, type_of(points_row(table->points, row)[column]));
    return type;
}

/* Question marks are escaped too, since they start trigraphs. */
static void write_text(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (; *text; text++)
        if (g_ascii_isprint(*text) && !strchr("\"\\?", *text))
            fputc(*text, stream);
        else
            fprintf(stream, "\\%03o", (unsigned char)*text);
    fputc('"', stream);
}

static void write_value(FILE *stream, Value value, Type type)
{
    if (type == TYPE_TEXT)
        write_text(stream, VALUE_STR(value));
    else if (type == TYPE_FLAG)
        fprintf(stream, "%d", value_truth(value));
    else if (type != TYPE_DOUBLE)
        fprintf(stream, "%lld", (long long)value);
    else
        fprintf(stream, "%s%s", VALUE_STR(value), strpbrk(VALUE_STR(value), ".e") ? "" : ".0");
}

/* The order that the generated comparison has, and then the table's own. */
static int compare_rows(const void *left, const void *right, void *data)
{
    const Writer *writer = data;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    for (size_t i = 0; i < writer->n_problem; i++) {
        Value x = points_row(writer->table->points, a)[i];
        Value y = points_row(writer->table->points, b)[i];
        int order = writer->types[i] == TYPE_TEXT   ? strcmp(VALUE_STR(x), VALUE_STR(y))
                    : writer->types[i] == TYPE_FLAG ? value_truth(x) - value_truth(y)
                                                    : value_compare(x, y);
        if (order)
            return order;
    }
    return (a > b) - (a < b);
}

static void write_rows(Writer *writer)
{
    const ParameterTable *table = writer->table;
    FILE *stream = writer->stream;
    fputs("typedef struct {\n", stream);
    for (size_t i = 0; i < writer->names->len; i++)
        fprintf(stream, "    %s%s;\n", type_names[writer->types[i]],
                (char *)writer->names->pdata[i]);
    fputs("    int measured;     /* 0 if the point was only predicted */\n"
          "    double predicted; /* the objective */\n"
          "} gpudse_row;\n\n"
          "/* Sorted by problem, each with its best point first. */\n"
          "static const gpudse_row gpudse_table[GPUDSE_TABLE_ROWS] = {\n",
          stream);
    g_autofree size_t *order = g_new(size_t, table->points->count);
    for (size_t row = 0; row < table->points->count; row++)
        order[row] = row;
    qsort_r(order, table->points->count, sizeof *order, compare_rows, writer);
    for (const size_t *row = order; row < order + table->points->count; row++) {
        fputs("    {", stream);
        for (size_t i = 0; i < writer->names->len; i++) {
            write_value(stream, points_row(table->points, *row)[i], writer->types[i]);
            fputs(", ", stream);
        }
        fprintf(stream, "%d, ", table->measured[*row]);
        write_value(stream, CLAMP(table->predictions[*row].predicted, -G_MAXDOUBLE, G_MAXDOUBLE),
                    TYPE_DOUBLE);
        fputs("},\n", stream);
    }
    fputs("};\n\n", stream);
}

/* The problem's parameters as a list of arguments, with their types if they are DECLARED. */
static void write_problem(const Writer *writer, bool declared)
{
    for (size_t i = 0; i < writer->n_problem; i++)
        fprintf(writer->stream, "%s%sp_%s", i ? ", " : "",
                declared ? type_names[writer->types[i]] : "", (char *)writer->names->pdata[i]);
}

/* A size is as near to its double as to its half. Other numbers differ by a share of their range,
 * and a category must match. */
static void write_distance(const Writer *writer, size_t column)
{
    const Points *points = writer->table->points;
    const char *name = writer->names->pdata[column];
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < points->count; row++) {
        low = fmin(low, points_row(points, row)[column] + 0.0);
        high = fmax(high, points_row(points, row)[column] + 0.0);
    }
    if (writer->types[column] == TYPE_TEXT)
        fprintf(writer->stream, "        if (strcmp(row->%s, p_%s) != 0)\n            continue;\n",
                name, name);
    else if (writer->types[column] == TYPE_FLAG)
        fprintf(writer->stream, "        if (!row->%s != !p_%s)\n            continue;\n", name,
                name);
    else
        fprintf(writer->stream,
                "        distance += gpudse_gap((double)row->%s, (double)p_%s, %s);\n", name, name,
                VALUE_STR(low > 0      ? 0
                          : high > low ? high - low
                                       : 1));
}

static void write_nearest(const Writer *writer)
{
    FILE *stream = writer->stream;
    fputs("\nstatic inline double gpudse_gap(double a, double b, double range)\n{\n"
          "    return (a - b) * (a - b) / (range > 0 ? range * range : b > 0 ? a * b : 1);\n}\n\n"
          "/* The best point of the nearest problem, or NULL if none has the same categories.\n"
          " * *exact, unless that is NULL, becomes 1 if it is the problem itself and 0 if not. */\n"
          "static inline const gpudse_row *gpudse_nearest(",
          stream);
    write_problem(writer, true);
    fputs(", int *exact)\n{\n    const gpudse_row *found = gpudse_lookup(", stream);
    write_problem(writer, false);
    fputs(");\n    double least = 0;\n"
          "    if (exact)\n        *exact = found != NULL;\n"
          "    if (found)\n        return found;\n"
          "    for (const gpudse_row *row = gpudse_table; row < gpudse_table + GPUDSE_TABLE_ROWS; "
          "row++) {\n"
          "        double distance = 0;\n",
          stream);
    for (size_t i = 0; i < writer->n_problem; i++)
        write_distance(writer, i);
    fputs("        if (!found || distance < least) {\n"
          "            found = row;\n            least = distance;\n        }\n"
          "    }\n    return found;\n}\n",
          stream);
}

static void write_lookup(const Writer *writer)
{
    FILE *stream = writer->stream;
    fputs("static inline int gpudse_compare(const gpudse_row *a, const gpudse_row *b)\n{\n",
          stream);
    for (size_t i = 0; i < writer->n_problem; i++) {
        const char *name = writer->names->pdata[i];
        if (writer->types[i] == TYPE_TEXT)
            fprintf(stream,
                    "    if (strcmp(a->%s, b->%s) != 0)\n        return strcmp(a->%s, b->%s);\n",
                    name, name, name, name);
        else
            fprintf(stream, "    if (a->%s != b->%s)\n        return a->%s < b->%s ? -1 : 1;\n",
                    name, name, name, name);
    }
    fputs("    return 0;\n}\n\n"
          "/* The best point for a problem, or NULL if the table lacks that problem. */\n"
          "static inline const gpudse_row *gpudse_lookup(",
          stream);
    write_problem(writer, true);
    fputs(")\n{\n    gpudse_row key = gpudse_table[0];\n", stream);
    for (size_t i = 0; i < writer->n_problem; i++)
        fprintf(stream, "    key.%s = p_%s;\n", (char *)writer->names->pdata[i],
                (char *)writer->names->pdata[i]);
    fputs("    size_t low = 0, high = GPUDSE_TABLE_ROWS - 1;\n"
          "    while (low < high) {\n"
          "        size_t middle = low + (high - low) / 2;\n"
          "        if (gpudse_compare(&gpudse_table[middle], &key) < 0)\n"
          "            low = middle + 1;\n"
          "        else\n"
          "            high = middle;\n"
          "    }\n"
          "    return gpudse_compare(&gpudse_table[low], &key) == 0 ? &gpudse_table[low] : NULL;\n"
          "}\n",
          stream);
    write_nearest(writer);
}

void table_print_c(const ParameterTable *table, const Space *space, char **labels, FILE *stream)
{
    g_autofree Type *types = g_new0(Type, space->n_parameters);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < space->n_parameters; i++) {
        types[i] = column_type(table, space, i);
        g_ptr_array_add(names, identifier(space->names[i], names));
    }
    fprintf(stream,
            "/* A parameter table, written by gpudse predict. */\n"
            "#ifndef GPUDSE_TABLE_H\n#define GPUDSE_TABLE_H\n\n"
            "#include <stddef.h>\n#include <string.h>\n\n"
            "#define GPUDSE_TABLE_VERSION %d\n#define GPUDSE_TABLE_ROWS %zu\n",
            VERSION, table->points->count);
    for (char **label = labels; *label; label += 2) {
        g_autofree char *name = g_ascii_strup(label[0], -1);
        fprintf(stream, "#define GPUDSE_LABEL_%s ", name);
        write_text(stream, label[1]);
        fputc('\n', stream);
    }
    fputc('\n', stream);

    Writer writer = {table, space->n_problem, types, names, stream};
    write_rows(&writer);
    if (space->n_problem)
        write_lookup(&writer);
    else
        fputs("static inline const gpudse_row *gpudse_lookup(void)\n"
              "{\n    return gpudse_table;\n}\n",
              stream);
    fputs("\n#endif\n", stream);
}
