#include "models/hinges.h"

#include "models/priors.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdint.h>

enum {
    MOST_LINES = 32,
    BINS = 16,
    HINGE = 0,
    STEP = 1,
    FEWEST_ROWS = 3 /* on either side of a knot */
};

/* Products of 2, 3 and 4 factors are tried among this many of the strongest. */
static const size_t strongest[MOST_FACTORS + 1] = {[2] = 50, [3] = 20, [4] = 14};

/* A term, with a hinge and a step below each bin of its values. Of each it tracks the part that
 * the model cannot express, so a pass over the rows per column keeps every gain exact. */
typedef struct {
    Quantity term;
    float knots[BINS];
    float squares[2][BINS];  /* of that part; negative where there is no knot */
    float products[2][BINS]; /* of that part with the response */
} Candidate;

typedef struct {
    const Sample *sample;
    size_t n_factors;
    size_t *ranks; /* of the inputs: sizes first, by their correlation with the response */
    GArray *candidates;
    float *values; /* candidates x rows */
    uint8_t *bins; /* likewise */
    size_t n_columns;
    double *columns; /* of the model, orthonormal */
    double *residual;
} Selection;

double quantity_value(const Quantity *term, const double *row)
{
    double sum = 0;
    for (size_t i = 0; i < term->size; i++)
        sum += term->weights[i] * row[term->inputs[i]];
    return sum;
}

bool quantity_equal(const Quantity *a, const Quantity *b)
{
    for (size_t i = 0; i < a->size; i++)
        if (a->inputs[i] != b->inputs[i] || a->weights[i] != b->weights[i])
            return false;
    return a->size == b->size;
}

double hinge_value(const Hinge *hinge, const double *row)
{
    double above = quantity_value(&hinge->term, row) - hinge->knot;
    return hinge->step ? above > 0 : fmax(above, 0);
}

/* Add every product that extends TERM. WEAKEST is the last rank among its factors. */
static void add_products(Selection *selection, Quantity term, size_t weakest)
{
    const Sample *sample = selection->sample;
    if (term.size >= 2)
        g_array_append_val(selection->candidates, ((Candidate){.term = term}));
    if (term.size == MOST_FACTORS)
        return;
    for (size_t j = term.size ? term.inputs[term.size - 1] + 1 : 0; j < sample->width; j++) {
        size_t rank = MAX(weakest, selection->ranks[j]);
        if (sample->axes[j].log_span == 0 || rank >= strongest[MAX(term.size + 1, 2)])
            continue;
        Quantity longer = term;
        longer.inputs[longer.size++] = j;
        for (int power = 1; power >= (term.size ? -1 : 1); power -= 2) {
            longer.weights[term.size] = power * sample->axes[j].log_span;
            add_products(selection, longer, rank);
        }
    }
}

static void list_candidates(Selection *selection)
{
    const Sample *sample = selection->sample;
    g_autofree double *weakness = g_new(double, sample->width);
    for (size_t j = 0; j < sample->width; j++) {
        if (sample->inputs[j].kind != GP_CATEGORY)
            g_array_append_val(selection->candidates, ((Candidate){.term = {1, {j}, {1}}}));
        double r = gsl_stats_correlation(sample->x + j, sample->width, sample->y, 1, sample->count);
        weakness[j] = !sample->axes[j].size ? 1 : isfinite(r) ? -fabs(r) : 0;
        selection->n_factors += sample->axes[j].log_span > 0;
    }
    g_autofree size_t *order = g_new(size_t, sample->width);
    gsl_sort_index(order, weakness, 1, sample->width);
    for (size_t j = 0; j < sample->width; j++)
        selection->ranks[order[j]] = j;
    add_products(selection, (Quantity){0}, 0);
}

/* The product of COLUMN with each hinge and step of candidate C. */
static void multiply(const Selection *selection, size_t c, const float *column, float out[2][BINS])
{
    size_t n = selection->sample->count;
    const float *values = selection->values + c * n;
    const uint8_t *bins = selection->bins + c * n;
    float sums[BINS][2] = {0};
    for (size_t i = 0; i < n; i++) {
        sums[bins[i]][0] += column[i];
        sums[bins[i]][1] += column[i] * values[i];
    }
    const float *knots = g_array_index(selection->candidates, Candidate, c).knots;
    float above = 0, moment = 0;
    for (int k = BINS - 1; k >= 0; k--) {
        above += sums[k][0];
        moment += sums[k][1];
        out[STEP][k] = above;
        out[HINGE][k] = moment - above * knots[k];
    }
}

/* Bin the values of candidate C, and put a knot at the last value below each bin. */
static void prepare(Selection *selection, size_t c, const float *response)
{
    const Sample *sample = selection->sample;
    Candidate *candidate = &g_array_index(selection->candidates, Candidate, c);
    size_t n = sample->count;
    float *values = selection->values + c * n, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        values[i] = quantity_value(&candidate->term, sample->x + i * sample->width);
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    /* The odd offset keeps evenly spaced levels off the edges, where rounding would split them. */
    float scale = (BINS - 0.01f) / (high - low + HINGE_GAP), top[BINS], moments[BINS][3] = {0};
    for (int k = 0; k < BINS; k++)
        top[k] = low;
    for (size_t i = 0; i < n; i++) {
        int k = selection->bins[c * n + i] = (uint8_t)((values[i] - low) * scale + 0.0077f);
        top[k] = MAX(top[k], values[i]);
        moments[k][0] += 1;
        moments[k][1] += values[i];
        moments[k][2] += values[i] * values[i];
    }
    candidate->knots[0] = low;
    for (int k = 1; k < BINS; k++)
        candidate->knots[k] = MAX(candidate->knots[k - 1], top[k - 1]);
    double rows = 0, sum = 0, squares = 0;
    for (int k = BINS - 1; k >= 0; k--) {
        double knot = candidate->knots[k];
        rows += moments[k][0];
        sum += moments[k][1];
        squares += moments[k][2];
        bool usable = moments[k][0] > 0 && rows >= FEWEST_ROWS && n - rows >= FEWEST_ROWS;
        candidate->squares[STEP][k] = usable ? rows : -1;
        candidate->squares[HINGE][k] = usable ? squares - 2 * knot * sum + knot * knot * rows : -1;
    }
    multiply(selection, c, response, candidate->products);
}

static double *next_column(const Selection *selection)
{
    return selection->columns + selection->n_columns * selection->sample->count;
}

/* Leave in next_column() only what the model cannot express, and return its norm. */
static double orthogonalise(const Selection *selection)
{
    size_t n = selection->sample->count;
    double *column = next_column(selection);
    for (const double *other = selection->columns; other < column; other += n)
        cblas_daxpy(n, -cblas_ddot(n, column, 1, other, 1), other, 1, column, 1);
    return cblas_dnrm2(n, column, 1);
}

/* Take next_column() into the model. Returns the sum of squares that it explains. */
static double admit(Selection *selection)
{
    size_t n = selection->sample->count;
    double *column = next_column(selection);
    double norm = orthogonalise(selection);
    if (norm < 1e-4)
        return 0;
    cblas_dscal(n, 1 / norm, column, 1);
    selection->n_columns++;
    double coefficient = cblas_ddot(n, column, 1, selection->residual, 1);
    cblas_daxpy(n, -coefficient, column, 1, selection->residual, 1);

    g_autofree float *narrow = g_new(float, n);
    for (size_t i = 0; i < n; i++)
        narrow[i] = column[i];
    for (size_t c = 0; c < selection->candidates->len; c++) {
        Candidate *candidate = &g_array_index(selection->candidates, Candidate, c);
        float shared[2][BINS];
        multiply(selection, c, narrow, shared);
        for (int form = HINGE; form <= STEP; form++)
            for (int k = 0; k < BINS; k++) {
                candidate->squares[form][k] -= shared[form][k] * shared[form][k];
                candidate->products[form][k] -= (float)coefficient * shared[form][k];
            }
    }
    return coefficient * coefficient;
}

/* The hinge that gains most over its penalty; false if none does. */
static bool best_hinge(const Selection *selection, Hinge *hinge)
{
    size_t n = selection->sample->count;
    double variance = 1e-6 + cblas_ddot(n, selection->residual, 1, selection->residual, 1) /
                                 (n - selection->n_columns);
    double per_factor = HINGE_FACTOR_PENALTY * log(MAX(selection->n_factors, 1)), best = 0;
    for (size_t c = 0; c < selection->candidates->len; c++) {
        const Candidate *candidate = &g_array_index(selection->candidates, Candidate, c);
        double penalty = variance * (HINGE_PENALTY + per_factor * (candidate->term.size - 1));
        for (int form = HINGE; form <= STEP; form++)
            for (int k = 1; k < BINS; k++) {
                double squares = candidate->squares[form][k],
                       product = candidate->products[form][k];
                if (product * product > (best + penalty) * (squares + HINGE_RIDGE) &&
                    squares > HINGE_RIDGE / 4) {
                    best = product * product / (squares + HINGE_RIDGE) - penalty;
                    *hinge = (Hinge){candidate->term, candidate->knots[k] + HINGE_GAP, 0,
                                     best / variance, form};
                }
            }
    }
    return best > 0;
}

static void set_column(const Selection *selection, const Hinge *hinge)
{
    const Sample *sample = selection->sample;
    for (size_t i = 0; i < sample->count; i++)
        next_column(selection)[i] = hinge_value(hinge, sample->x + i * sample->width);
}

/* Bins are coarse, so try the knot at every value within a bin's width of where it is. */
static void refine(const Selection *selection, Hinge *hinge)
{
    const Sample *sample = selection->sample;
    size_t n = sample->count;
    g_autofree double *values = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        values[i] = quantity_value(&hinge->term, sample->x + i * sample->width);
    gsl_sort(values, 1, n);
    double reach = (values[n - 1] - values[0]) / BINS, centre = hinge->knot, best = 0;
    for (size_t i = FEWEST_ROWS - 1; i + FEWEST_ROWS < n; i++) {
        Hinge trial = *hinge;
        trial.knot = values[i] + HINGE_GAP;
        if (values[i + 1] <= trial.knot || fabs(trial.knot - centre) > reach)
            continue;
        set_column(selection, &trial);
        double norm = orthogonalise(selection);
        double product = cblas_ddot(n, next_column(selection), 1, selection->residual, 1);
        if (product * product > best * (norm * norm + HINGE_RIDGE)) {
            best = product * product / (norm * norm + HINGE_RIDGE);
            *hinge = trial;
        }
    }
}

/* Fit the constant and a line for each size, or for the strongest if rows are few. */
static void start(Selection *selection, double deviation)
{
    const Sample *sample = selection->sample;
    size_t n = sample->count;
    double mean = gsl_stats_mean(sample->y, 1, n);
    g_autofree float *response = g_new(float, n);
    for (size_t i = 0; i < n; i++)
        response[i] = selection->residual[i] = (sample->y[i] - mean) / deviation;
    for (size_t c = 0; c < selection->candidates->len; c++)
        prepare(selection, c, response);
    for (size_t i = 0; i < n; i++)
        next_column(selection)[i] = 1;
    admit(selection);
    for (size_t j = 0; j < sample->width; j++)
        if (sample->axes[j].size && selection->ranks[j] < MIN(n / 3, MOST_LINES)) {
            cblas_dcopy(n, sample->x + j, sample->width, next_column(selection), 1);
            admit(selection);
        }
}

size_t hinges_discover(const Sample *sample, Hinge hinges[MOST_HINGES])
{
    size_t n = sample->count, found = 0;
    double deviation = n > 1 ? gsl_stats_sd(sample->y, 1, n) : 0;
    if (!(deviation > 0) || sample->width == 0)
        return 0;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    Selection selection = {.sample = sample, .candidates = candidates};
    g_autofree size_t *ranks = selection.ranks = g_new(size_t, sample->width);
    list_candidates(&selection);
    g_autofree float *values = selection.values = g_new(float, candidates->len *n);
    g_autofree uint8_t *bins = selection.bins = g_new(uint8_t, candidates->len * n);
    g_autofree double *columns = selection.columns =
        g_new(double, (MOST_LINES + MOST_HINGES + 2) * n);
    g_autofree double *residual = selection.residual = g_new(double, n);
    start(&selection, deviation);

    /* With few rows to a column, some candidate always fits by chance. */
    while (found < MOST_HINGES && 2 * selection.n_columns < n &&
           best_hinge(&selection, &hinges[found])) {
        refine(&selection, &hinges[found]);
        set_column(&selection, &hinges[found]);
        hinges[found].share = admit(&selection) / (n - 1);
        if (hinges[found].share == 0)
            break;
        found++;
    }
    return found;
}
