#include "models/features.h"

#include "models/priors.h"

#include <math.h>
#include <string.h>

static double discovered(const Features *features, size_t index, const double *row)
{
    return index < features->n_terms
               ? quantity_value(&features->terms[index], row)
               : hinge_value(&features->hinges[index - features->n_terms], row);
}

void features_prepare(Features *features, const Sample *sample)
{
    features->n_inputs = sample->width;
    features->n_terms = 0;
    for (size_t b = 0; b < features->n_hinges; b++) {
        const Quantity *term = &features->hinges[b].term;
        bool known = term->size == 1;
        for (size_t t = 0; t < features->n_terms; t++)
            known |= quantity_equal(term, &features->terms[t]);
        if (!known)
            features->terms[features->n_terms++] = *term;
    }
    features->width = features->n_inputs + features->n_terms + features->n_hinges;
    for (size_t f = 0; f < features->n_terms + features->n_hinges; f++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < sample->count; i++) {
            double value = discovered(features, f, sample->x + i * sample->width);
            low = MIN(low, value);
            high = MAX(high, value);
        }
        features->lows[f] = low;
        features->spans[f] = high > low ? high - low : 1;
    }
}

bool reader_read(StateReader *reader, double low, double high, double *number)
{
    if (reader->next == reader->end)
        return false;
    *number = *reader->next++;
    return *number >= low && *number <= high;
}

static bool read_count(StateReader *reader, double limit, size_t *count)
{
    double number;
    if (!reader_read(reader, 0, limit, &number))
        return false;
    *count = (size_t)number;
    return true;
}

static bool read_number(StateReader *reader, double *number)
{
    return reader_read(reader, -1e12, 1e12, number);
}

void features_save(const Features *features, GArray *state)
{
    g_array_append_val(state, (double){features->n_hinges});
    for (const Hinge *hinge = features->hinges; hinge < features->hinges + features->n_hinges;
         hinge++) {
        const Quantity *term = &hinge->term;
        g_array_append_vals(
            state, (double[]){hinge->knot, hinge->share, hinge->surplus, hinge->step, term->size},
            5);
        for (size_t i = 0; i < term->size; i++)
            g_array_append_vals(state, (double[]){term->inputs[i], term->weights[i]}, 2);
    }
}

bool features_load(Features *features, const Sample *sample, StateReader *reader)
{
    if (!read_count(reader, MOST_HINGES, &features->n_hinges))
        return false;
    for (Hinge *hinge = features->hinges; hinge < features->hinges + features->n_hinges; hinge++) {
        Quantity *term = &hinge->term;
        if (!read_number(reader, &hinge->knot) || !read_number(reader, &hinge->share) ||
            !read_number(reader, &hinge->surplus) || !read_count(reader, 1, &hinge->step) ||
            !read_count(reader, MOST_FACTORS, &term->size))
            return false;
        for (size_t i = 0; i < term->size; i++)
            if (!read_count(reader, sample->width - 1.0, &term->inputs[i]) ||
                !read_number(reader, &term->weights[i]))
                return false;
    }
    features_prepare(features, sample);
    return true;
}

double *features_of(const Features *features, const double *x, const size_t *rows, size_t count)
{
    double *matrix = g_new(double, count * features->width + 1), *out = matrix;
    for (size_t i = 0; i < count; i++) {
        const double *row = x + rows[i] * features->n_inputs;
        memcpy(out, row, features->n_inputs * sizeof *row);
        out += features->n_inputs;
        for (size_t f = 0; f < features->n_terms + features->n_hinges; f++)
            *out++ = (discovered(features, f, row) - features->lows[f]) / features->spans[f];
    }
    return matrix;
}

Gp *features_process(const Features *features, const Sample *sample, GpKind kind, GpPrior prior)
{
    g_autofree GpInput *inputs = g_new(GpInput, features->width);
    GpInput *next = inputs;
    /* Distances add up: among very many inputs, each must count for less. */
    double stretch = INPUT_STRETCH * sqrt(fmax(1, features->n_inputs / MANY_INPUTS));
    for (size_t j = 0; j < features->n_inputs; j++)
        *next++ = (GpInput){sample->axes[j].size ? kind : sample->inputs[j].kind,
                            stretch * sample->inputs[j].length};
    for (size_t t = 0; t < features->n_terms; t++)
        *next++ = (GpInput){kind, TERM_LENGTH};
    for (size_t b = 0; b < features->n_hinges; b++)
        *next++ = (GpInput){GP_SMOOTH, HINGE_LENGTH};
    return gp_new(inputs, features->width, prior);
}
