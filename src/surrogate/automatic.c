/* The automatic model: the ensemble of models/ensemble.h over the encoded points. It makes no
 * random choice. */
#include "base/meter.h"
#include "models/ensemble.h"
#include "models/priors.h"
#include "surrogate/paddings.h"
#include "surrogate/training_set.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_sort_double.h>

enum {
    CHUNK_INPUTS = 1 << 20, /* are encoded at a time */
    QUICK_MEMBERS = 4,
    FEWEST_IN_TAILS = 8, /* rows; a problem with fewer takes the tails of all */
    DIGEST_BYTES = 32
};
#define NORMAL_95 1.96

/* The least and the greatest of some responses, and where a tenth lie beyond. */
typedef struct {
    double least, low, high, greatest;
} Tails;

typedef struct {
    TrainingSet *set;
    Encoding *encoding;
    Ensemble *ensemble;
    int sign;
    size_t n_tails;
    Tails tails[MANY_PROBLEMS]; /* of each of a few problems, and then of all */
} Automatic;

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
    digest(&automatic->set->sample, fit, state->data);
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

/* Those of PROBLEM; of all if it has too few rows. */
static Tails tails_of(const TrainingSet *set, size_t problem)
{
    g_autofree double *y = g_new(double, set->count);
    size_t n = 0;
    for (size_t i = 0; i < set->count; i++)
        if (set->problem[i] == problem)
            y[n++] = set->y[i];
    if (n < FEWEST_IN_TAILS)
        memcpy(y, set->y, (n = set->count) * sizeof *y);
    gsl_sort(y, 1, n);
    return (Tails){y[0], y[n / 10], y[n - 1 - n / 10], y[n - 1]};
}

static void *fit(const TrainingData *data, GError **error G_GNUC_UNUSED)
{
    Automatic *automatic = g_new(Automatic, 1);
    TrainingSet *set = automatic->set = training_set_new(data);
    automatic->encoding = encoding_new(data->space);
    paddings_add(automatic->encoding, set->points, set->problem, set->y, set->count);
    training_set_encode(set, automatic->encoding);
    g_autoptr(GBytes) saved = saved_fit(&set->sample, data->spec->state);
    size_t members = MIN(ensemble_size(set->count), data->spec->quick ? QUICK_MEMBERS : SIZE_MAX);
    automatic->ensemble = ensemble_fit(&set->sample, members, saved);
    automatic->sign = data->sign;
    automatic->n_tails = set->problems->count < MANY_PROBLEMS ? set->problems->count : 0;
    for (size_t p = 0; p <= automatic->n_tails; p++)
        automatic->tails[p] = tails_of(set, p < automatic->n_tails ? p : SIZE_MAX);
    return automatic;
}

static void destroy(void *model)
{
    Automatic *automatic = model;
    ensemble_free(automatic->ensemble);
    training_set_free(automatic->set);
    encoding_free(automatic->encoding);
    g_free(automatic);
}

static size_t chunk_size(const Automatic *automatic)
{
    return CHUNK_INPUTS / (automatic->encoding->width + 1) + 1;
}

static Estimate *estimate(const Automatic *automatic, const Points *points, bool intervals)
{
    Estimate *estimates = g_new(Estimate, points->count);
    g_auto(Meter) meter = meter_start("predicting", points->count);
    for (size_t first = 0; first < points->count; first += chunk_size(automatic)) {
        Points chunk = points_part(points, first, chunk_size(automatic));
        g_autofree double *x = encoding_points(automatic->encoding, &chunk);
        ensemble_predict(automatic->ensemble, x, chunk.count, intervals, estimates + first);
        meter_advance(&meter, chunk.count);
    }
    return estimates;
}

/* How far CENTRE has gone from INNER to OUTER, from 0 to 1; OUTER is the lesser. */
static double into_tail(double centre, double inner, double outer)
{
    return centre <= outer ? 1 : centre >= inner ? 0 : (inner - centre) / (inner - outer);
}

/* Widen a MARGIN around a CENTRE that rivals the best run. Such a point is asked about because it
 * came out best of many, and so has more than its share of error: the winner's curse. Beyond every
 * run the response is extrapolated too. It depends on the point alone, so as to be the same in a
 * table and anywhere else. */
static double allow_for_selection(const Automatic *automatic, const Tails *tails, double centre,
                                  double margin)
{
    double rival =
        fmax(automatic->sign >= 0 ? into_tail(centre, tails->low, tails->least) : 0,
             automatic->sign <= 0 ? into_tail(-centre, -tails->high, -tails->greatest) : 0);
    double beyond = fmax(0, fmax(tails->least - centre, centre - tails->greatest));
    return hypot(margin * (1 + (SELECTION_WIDENING - 1) * rival), RECORD_ERROR * beyond);
}

static void predict(const void *model, const Points *points, Prediction *out)
{
    const Automatic *automatic = model;
    const TrainingSet *set = automatic->set;
    g_autofree Estimate *estimates = estimate(automatic, points, true);
    double repeat = NORMAL_95 * sqrt(set->repeat);
    double most = set->scale.shift == 0 ? fmin(MOST_LEAN, LEAN_PER_ROW * set->count) : 0;
    for (size_t i = 0; i < points->count; i++) {
        double centre = estimates[i].centre, below = hypot(centre - estimates[i].lower, repeat);
        double above = hypot(estimates[i].upper - centre, repeat);
        /* A log-normal's expected percentage error is least one variance below its median. Real
         * errors have heavier tails, so the interval overstates that variance about twice. */
        double lean = fmin(gsl_pow_2(below / NORMAL_95) / 2, most);
        size_t problem = points_find(set->problems, points_row(points, i));
        const Tails *tails = &automatic->tails[MIN(problem, automatic->n_tails)];
        /* One problem says nothing of how far others differ. */
        if (set->problems->count == 1 && problem != 0)
            below = above = NAN;
        below = allow_for_selection(automatic, tails, centre, below);
        above = allow_for_selection(automatic, tails, centre, above);
        out[i] = (Prediction){transform_value(&set->scale, centre - lean),
                              transform_value(&set->scale, centre - below),
                              transform_value(&set->scale, centre + above)};
    }
}

static void mean(const void *model, const Points *points, double *out)
{
    const Automatic *automatic = model;
    g_autofree Estimate *estimates = estimate(automatic, points, false);
    for (size_t i = 0; i < points->count; i++)
        out[i] = transform_value(&automatic->set->scale, estimates[i].centre);
}

static double *covariance(const void *model, const Points *points, double *noise)
{
    const Automatic *automatic = model;
    g_autofree double *x = encoding_points(automatic->encoding, points);
    return ensemble_covariance(automatic->ensemble, x, points->count, noise);
}

static double *held_out(const void *model)
{
    const Automatic *automatic = model;
    return training_set_by_run(automatic->set, ensemble_held_out(automatic->ensemble));
}

static void append_factor(GString *name, const Encoding *encoding, const Input *input, bool alone)
{
    char *const *names = encoding->space->names;
    const char *variable = names[input->variable];
    if (input->word)
        g_string_append_printf(name, input->is_place ? "place of %s in %s" : "%s in %s",
                               input->word, variable);
    else if (input->role == INPUT_POWER_OF_TWO)
        g_string_append_printf(name, "%s is a power of two", variable);
    else if (input->role == INPUT_ALIGNMENT)
        g_string_append_printf(name, "power of two in %s", variable);
    else if (input->role == INPUT_PADDING)
        g_string_append_printf(name, "padding of %s to %s%s%s", variable, names[input->tile[0]],
                               input->tile[1] == input->tile[0] ? "" : "*",
                               input->tile[1] == input->tile[0] ? "" : names[input->tile[1]]);
    else if (input->shift > 0 && !alone)
        g_string_append_printf(name, "(%s+%s)", variable, VALUE_STR(input->shift));
    else
        g_string_append(name, variable);
}

/* The value, in the space's units, at which a hinge of one input lies. */
static double input_knot(const Input *input, double knot)
{
    double raw = input->low + knot * input->span;
    if (input->role == INPUT_SIZE)
        return isnan(input->shift) ? raw : exp(raw) - input->shift;
    return input->role == INPUT_ALIGNMENT ? exp2(raw)
           : input->role == INPUT_PADDING ? exp(raw)
                                          : NAN;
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

static void clear_discovery(void *discovery)
{
    g_free(((Discovery *)discovery)->name);
}

static GArray *list_terms(const void *model)
{
    GArray *terms = g_array_new(false, false, sizeof(Discovery));
    g_array_set_clear_func(terms, clear_discovery);
    const Automatic *automatic = model;
    const Encoding *encoding = automatic->encoding;
    g_autoptr(GArray) hinges = ensemble_hinges(automatic->ensemble);
    for (size_t b = 0; b < hinges->len; b++) {
        const Hinge *hinge = &g_array_index(hinges, Hinge, b);
        const Input *first = &encoding->inputs[hinge->term.inputs[0]];
        if (hinge->term.size == 1 && first->choice && !first->is_place)
            continue; /* a plain main effect */
        Discovery discovery = describe(encoding, hinge);
        g_array_append_val(terms, discovery);
    }
    return terms;
}

const ModelType model_automatic = {.name = "auto",
                                   .per_metric = true,
                                   .fit = fit,
                                   .free = destroy,
                                   .predict = predict,
                                   .mean = mean,
                                   .held_out = held_out,
                                   .covariance = covariance,
                                   .save = save,
                                   .terms = list_terms};
