#include "surrogate/automatic.h"

#include "base/error.h"
#include "dataset/observed.h"
#include "surrogate/model.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

enum {
    MOST_ROWS = 150000, /* distinct points; a larger study is fitted from a random choice of them */
    CHUNK = 65536,      /* points encoded at a time */
    QUICK_MEMBERS = 4,
    DIGEST_BYTES = 32
};
#define NORMAL_95 1.96

/* How far a prediction may lean below the median, in the logarithm. Less is allowed where the rows
 * are too few to say how unsure it is. */
#define MOST_LEAN 0.15
#define LEAN_PER_ROW 0.002

static Part part_of(const Encoding *encoding, const Input *input)
{
    const Space *space = encoding->space;
    const Points *levels = encoding->levels[input->variable];
    bool size = input->role == INPUT_SIZE;
    if (input->variable >= space->n_parameters || (!size && input->role != INPUT_LEVEL))
        return PART_NONE;
    bool text = false, flag = size && input->shift > 0 && levels->count == 2;
    for (size_t i = 0; i < levels->count; i++)
        text |= value_is_text(levels->values[i]);
    if (input->variable < space->n_problem)
        return size || text ? PART_PROBLEM : PART_OPTION;
    if (size)
        return flag || isnan(input->shift) ? PART_OPTION : PART_RESOURCE;
    return text ? PART_OPTION : PART_NONE;
}

/* Number the distinct points in a shuffled order, and encode them. OBSERVED keeps the runs of those
 * that find room. */
static void set_inputs(Automatic *automatic, Observed *observed)
{
    const Encoding *encoding = automatic->encoding;
    size_t count;
    g_autofree size_t *groups = observed_groups(observed, &count);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    gsl_ran_shuffle(rng, order, count, sizeof *order);
    if (count > MOST_ROWS) {
        notice("the model uses %d of the %zu measured points, chosen at random", MOST_ROWS, count);
        count = MOST_ROWS;
    }

    double *x = g_new(double, count * encoding->width + 1);
    for (size_t run = 0; run < automatic->n_runs; run++)
        automatic->rows[run] = -1;
    size_t kept = 0;
    for (size_t i = 0; i < observed->count; i++) {
        size_t row = order[groups[i]];
        if (row >= count)
            continue;
        encoding_point(encoding, observed_point(observed, i), x + row * encoding->width);
        automatic->rows[observed->run[i]] = row;
        observed->run[kept++] = observed->run[i];
    }
    observed->count = kept;
    Axis *axes = g_new(Axis, encoding->width + 1);
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        bool size = input->role == INPUT_SIZE;
        axes[j] =
            (Axis){size, size && !isnan(input->shift) ? input->span : 0, part_of(encoding, input)};
    }
    automatic->sample = (Sample){count, encoding->width, x, NULL, encoding->priors, axes};
}

/* Each point's response is the median of its runs, so that one disturbed run does not move it. */
static void set_responses(Automatic *automatic, const Observed *observed)
{
    size_t count = automatic->sample.count;
    g_autofree size_t *ends = g_new0(size_t, count + 1);
    g_autofree double *values = g_new(double, observed->count);
    for (size_t i = 0; i < observed->count; i++)
        ends[automatic->rows[observed->run[i]] + 1]++;
    for (size_t row = 0; row < count; row++)
        ends[row + 1] += ends[row];
    for (size_t i = 0; i < observed->count; i++)
        values[ends[automatic->rows[observed->run[i]]]++] =
            transform_cost(&automatic->transform, observed_response(observed, i));

    double *y = g_new(double, count);
    for (size_t row = 0, first = 0; row < count; first = ends[row++]) {
        size_t runs = ends[row] - first;
        automatic->repeat += gsl_stats_tss(values + first, 1, runs) / runs / count;
        y[row] = gsl_stats_median(values + first, 1, runs);
    }
    automatic->sample.y = y;
}

/* What ties a saved FIT to the sample, and shows it to be whole. */
static void digest(const Sample *sample, GBytes *fit, guint8 out[DIGEST_BYTES])
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)sample->y, sample->count * sizeof(double));
    g_checksum_update(sum, (const guchar *)sample->x,
                      MIN(sample->count, 1000) * sample->width * sizeof(double));
    g_checksum_update(sum, g_bytes_get_data(fit, NULL), g_bytes_get_size(fit));
    g_checksum_get_digest(sum, out, &(gsize){DIGEST_BYTES});
}

static GBytes *save(const void *model)
{
    const Automatic *automatic = model;
    g_autoptr(GBytes) fit = ensemble_save(automatic->ensemble);
    GByteArray *state = g_byte_array_set_size(g_byte_array_new(), DIGEST_BYTES);
    digest(&automatic->sample, fit, state->data);
    g_byte_array_append(state, g_bytes_get_data(fit, NULL), g_bytes_get_size(fit));
    return g_byte_array_free_to_bytes(state);
}

/* The ensemble's part of STATE, or NULL if it belongs to another sample. */
static GBytes *saved_fit(const Sample *sample, GBytes *state)
{
    size_t size = state ? g_bytes_get_size(state) : 0;
    if (size <= DIGEST_BYTES)
        return NULL;
    g_autoptr(GBytes) fit = g_bytes_new_from_bytes(state, DIGEST_BYTES, size - DIGEST_BYTES);
    guint8 expected[DIGEST_BYTES];
    digest(sample, fit, expected);
    return memcmp(expected, g_bytes_get_data(state, NULL), DIGEST_BYTES) == 0
               ? g_steal_pointer(&fit)
               : NULL;
}

Automatic *automatic_prepare(const Space *space, const Points *points, const double *response)
{
    g_autoptr(Observed) observed = observed_new(space, points, response, NULL);
    if (observed->count == 0)
        return NULL;
    Automatic *automatic = g_new0(Automatic, 1);
    automatic->encoding = encoding_new(space);
    automatic->transform = transform_of_metric(response, points->count);
    automatic->n_runs = points->count;
    automatic->rows = g_new(ssize_t, points->count);
    set_inputs(automatic, observed);
    set_responses(automatic, observed);
    return automatic;
}

Automatic *automatic_fit(const Space *space, const Points *points, const double *response,
                         size_t members, GBytes *state)
{
    Automatic *automatic = automatic_prepare(space, points, response);
    if (!automatic)
        return NULL;
    const Sample *sample = &automatic->sample;
    g_autoptr(GBytes) fit = saved_fit(sample, state);
    automatic->ensemble =
        ensemble_fit(sample, members ? members : ensemble_size(sample->count), fit);
    return automatic;
}

void automatic_free(Automatic *automatic)
{
    if (!automatic)
        return;
    ensemble_free(automatic->ensemble);
    g_free((double *)automatic->sample.x);
    g_free((double *)automatic->sample.y);
    g_free((Axis *)automatic->sample.axes);
    g_free(automatic->rows);
    encoding_free(automatic->encoding);
    g_free(automatic);
}

static double *encode_chunk(const Automatic *automatic, const Points *points, size_t first)
{
    Points chunk = {.width = points->width,
                    .count = MIN(points->count - first, CHUNK),
                    .values = points_row(points, first)};
    return encoding_points(automatic->encoding, &chunk);
}

static Estimate *estimate(const Automatic *automatic, const Points *points, bool intervals)
{
    Estimate *estimates = g_new(Estimate, points->count);
    for (size_t first = 0; first < points->count; first += CHUNK) {
        g_autofree double *x = encode_chunk(automatic, points, first);
        ensemble_predict(automatic->ensemble, x, MIN(points->count - first, CHUNK), intervals,
                         estimates + first);
    }
    return estimates;
}

static void predict(const void *model, const Points *points, Prediction *out)
{
    const Automatic *automatic = model;
    g_autofree Estimate *estimates = estimate(automatic, points, true);
    double repeat = NORMAL_95 * sqrt(automatic->repeat);
    double most = automatic->transform.shift == 0
                      ? fmin(MOST_LEAN, LEAN_PER_ROW * automatic->sample.count)
                      : 0;
    for (size_t i = 0; i < points->count; i++) {
        double centre = estimates[i].centre, below = hypot(centre - estimates[i].lower, repeat);
        double above = hypot(estimates[i].upper - centre, repeat);
        /* A log-normal's expected percentage error is least one variance below its median. Real
         * errors have heavier tails, so the interval overstates that variance about twice. */
        double lean = fmin(gsl_pow_2(below / NORMAL_95) / 2, most);
        out[i] = (Prediction){transform_value(&automatic->transform, centre - lean),
                              transform_value(&automatic->transform, centre - below),
                              transform_value(&automatic->transform, centre + above)};
    }
}

void automatic_mean(const void *model, const Points *points, double *out)
{
    const Automatic *automatic = model;
    g_autofree Estimate *estimates = estimate(automatic, points, false);
    for (size_t i = 0; i < points->count; i++)
        out[i] = transform_value(&automatic->transform, estimates[i].centre);
}

static void draws(const void *model, const Points *points, size_t count, uint64_t seed, double *out)
{
    const Automatic *automatic = model;
    for (size_t first = 0; first < points->count; first += CHUNK) {
        g_autofree double *x = encode_chunk(automatic, points, first);
        ensemble_draw(automatic->ensemble, x, MIN(points->count - first, CHUNK), count, seed,
                      out + first, points->count);
    }
    for (size_t i = 0; i < count * points->count; i++)
        out[i] = transform_value(&automatic->transform, out[i]);
}

static double *covariance(const void *model, const Points *points, double *noise)
{
    const Automatic *automatic = model;
    g_autofree double *x = encoding_points(automatic->encoding, points);
    return ensemble_covariance(automatic->ensemble, x, points->count, noise);
}

double *automatic_by_run(const Automatic *automatic, const double *by_row)
{
    double *by_run = g_new(double, automatic->n_runs);
    for (size_t run = 0; run < automatic->n_runs; run++)
        by_run[run] = automatic->rows[run] < 0
                          ? NAN
                          : transform_value(&automatic->transform, by_row[automatic->rows[run]]);
    return by_run;
}

static double *held_out(const void *model)
{
    const Automatic *automatic = model;
    return automatic_by_run(automatic, ensemble_held_out(automatic->ensemble));
}

static void append_factor(GString *name, const Encoding *encoding, const Input *input, bool alone)
{
    const char *variable = encoding->space->names[input->variable];
    if (input->role == INPUT_POWER_OF_TWO)
        g_string_append_printf(name, "%s is a power of two", variable);
    else if (input->role == INPUT_ALIGNMENT)
        g_string_append_printf(name, "power of two in %s", variable);
    else if (input->shift > 0 && !alone)
        g_string_append_printf(name, "(%s+%s)", variable, VALUE_STR(input->shift));
    else
        g_string_append(name, variable);
}

/* The value, in the space's units, at which a bend of one input lies. */
static double input_knot(const Input *input, double knot)
{
    double raw = input->low + knot * input->span;
    if (input->role == INPUT_SIZE)
        return isnan(input->shift) ? raw : exp(raw) - input->shift;
    return input->role == INPUT_ALIGNMENT ? exp2(raw) : NAN;
}

static Discovery describe(const Encoding *encoding, const Hinge *hinge)
{
    const Quantity *term = &hinge->term;
    GString *name = g_string_new(NULL);
    double logarithm = hinge->knot - HINGE_GAP;
    for (int sign = 1; sign >= -1; sign -= 2)
        for (size_t i = 0; i < term->size; i++) {
            const Input *input = &encoding->inputs[term->inputs[i]];
            if (term->weights[i] * sign < 0)
                continue;
            g_string_append(name, name->len == 0 ? "" : sign > 0 ? "*" : "/");
            append_factor(name, encoding, input, term->size == 1);
            logarithm += sign * input->low;
        }
    double knot = term->size > 1
                      ? exp(logarithm)
                      : input_knot(&encoding->inputs[term->inputs[0]], hinge->knot - HINGE_GAP);
    char digits[G_ASCII_DTOSTR_BUF_SIZE]; /* knots are found in single precision */
    knot = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.5g", knot), NULL);
    return (Discovery){g_string_free(name, false), hinge->step, knot, hinge->share};
}

static void add_terms(const void *model, GArray *terms)
{
    const Automatic *automatic = model;
    const Encoding *encoding = automatic->encoding;
    g_autoptr(GArray) hinges = ensemble_hinges(automatic->ensemble);
    for (size_t b = 0; b < hinges->len; b++) {
        const Hinge *hinge = &g_array_index(hinges, Hinge, b);
        const Input *first = &encoding->inputs[hinge->term.inputs[0]];
        if (hinge->term.size == 1 && encoding->levels[first->variable]->count == 2)
            continue; /* a plain main effect */
        Discovery discovery = describe(encoding, hinge);
        g_array_append_val(terms, discovery);
    }
}

static void *fit(const TrainingData *data, GError **error G_GNUC_UNUSED)
{
    return automatic_fit(data->space, data->runs->points, data->values,
                         data->spec->quick ? QUICK_MEMBERS : 0, data->spec->state);
}

const ModelType model_automatic = {.name = "auto",
                                   .per_metric = true,
                                   .fit = fit,
                                   .free = (GDestroyNotify)automatic_free,
                                   .predict = predict,
                                   .mean = automatic_mean,
                                   .held_out = held_out,
                                   .draws = draws,
                                   .covariance = covariance,
                                   .save = save,
                                   .add_terms = add_terms};
