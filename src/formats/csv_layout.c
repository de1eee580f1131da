/* Finding the delimiter and the header of a table that a person or a spreadsheet saved. */
#include "formats/delimited.h"

#include "base/metric.h"

enum { RECORDS_SAMPLED = 100 };

typedef struct {
    char **cells;
    size_t count;
    size_t width; /* up to the last cell that is not empty */
    size_t line;
} Record;

typedef struct {
    Record records[RECORDS_SAMPLED];
    size_t count;
} Sample;

static bool sample_record(const CsvRecord *read, void *data)
{
    size_t count = read->count;
    Sample *sample = data;
    Record *record = &sample->records[sample->count++];
    *record = (Record){g_new0(char *, count + 1), count, 0, read->line};
    for (size_t i = 0; i < count; i++) {
        record->cells[i] = csv_clean(read->cells[i]);
        record->width = *record->cells[i] ? i + 1 : record->width;
    }
    return sample->count < RECORDS_SAMPLED;
}

static bool is_number(const char *cell)
{
    double number;
    return csv_number(cell, '.', &number) || csv_number(cell, ',', &number);
}

/* The cells of RECORD that could name a column; 0 if it holds a number. */
static size_t count_names(const Record *record)
{
    size_t names = 0;
    for (size_t i = 0; i < record->width; i++) {
        if (is_number(record->cells[i]))
            return 0;
        names += *record->cells[i] != '\0';
    }
    return names;
}

/* How many columns have a text in RECORD and a number in DATA. */
static size_t count_headed(const Record *record, const Record *data)
{
    size_t count = 0;
    for (size_t i = 0; i < MIN(record->width, data->width); i++)
        count += *record->cells[i] && is_number(data->cells[i]);
    return count;
}

static bool has_spaces(const Record *record)
{
    for (size_t i = 0; i < record->width; i++)
        if (strchr(record->cells[i], ' '))
            return true;
    return false;
}

/* Whether RECORD gives the units of the columns that HEADER names, as in "threads,ms". */
static bool gives_units(const Record *header, const Record *record)
{
    for (size_t i = 0; i < MIN(header->width, record->width); i++)
        if (metric_kind(header->cells[i], NULL) && cell_is_unit(value_from_text(record->cells[i])))
            return true;
    return false;
}

/* The header is the record above the data that has the most names. Of two with as many the second
 * may be a failed run of text levels, so it wins only over prose, and with numbers below it. */
static const Record *find_header(const Sample *sample)
{
    const Record *last = &sample->records[sample->count - 1], *header = NULL;
    size_t most = 0;
    for (const Record *record = sample->records; record <= last; record++) {
        size_t names = count_names(record);
        if (!names && header && record->width > 1 && record->width <= header->width &&
            record->count >= header->width)
            break;
        bool heads = header && record < last && count_headed(record, record + 1) > 1 &&
                     has_spaces(header) && !has_spaces(record) && !gives_units(header, record);
        bool after_comment = header && g_str_has_prefix(header->cells[0], "# ");
        if (names > most || (names == most && heads) || (names && after_comment)) {
            header = record;
            most = names;
        }
    }
    return header;
}

/* The records below HEADER that fit it, less those that do not. */
static int count_fitting(const Sample *sample, const Record *header)
{
    int score = 0;
    for (const Record *record = header + 1; record < sample->records + sample->count; record++)
        score += record->count >= header->width && record->width <= header->count ? 1 : -1;
    return score;
}

bool csv_find_layout(const char *text, const char *path, CsvLayout *layout, GError **error)
{
    *layout = (CsvLayout){0};
    int best = INT_MIN;
    bool empty = true;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        Sample sample = {0};
        csv_scan(text, *delimiter, sample_record, &sample);
        empty &= sample.count == 0;
        const Record *header = sample.count ? find_header(&sample) : NULL;
        /* Any text fits one column, so that is the last resort, and only for the first delimiter.
         */
        int score = !header              ? INT_MIN
                    : header->width == 1 ? (*delimiter == ',' ? -RECORDS_SAMPLED : INT_MIN)
                                         : count_fitting(&sample, header);
        if (score > best) {
            best = score;
            g_strfreev(layout->names);
            *layout = (CsvLayout){*delimiter, header->line, g_strdupv(header->cells)};
        }
        for (size_t i = 0; i < sample.count; i++)
            g_strfreev(sample.records[i].cells);
    }
    /* NumPy writes its header as a comment. */
    if (layout->names && g_str_has_prefix(layout->names[0], "# "))
        memmove(layout->names[0], layout->names[0] + 2, strlen(layout->names[0]) - 1);
    if (empty)
        return error_fail(error, "%s is empty", path);
    return layout->names ||
           error_fail(error, "%s has no header: a row that names the columns, without numbers",
                      path);
}
