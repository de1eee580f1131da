#include "surrogate/risk.h"

#include "models/network.h"
#include "surrogate/traits.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A failure is as bad as this much more cost: for a time, e^3 times as long. */
#define PENALTY 3.0
/* A smaller chance is taken for none, lest its ripples reorder points that are safe. */
#define NEGLIGIBLE 0.02

struct Risk {
    const Observations *observations;
    Traits *traits;
    Network *network; /* NULL if it would tell nothing */
};

static double chance(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

/* Whether the network gave failures that it never saw clearly more of a chance than successes. */
static bool tells_apart(const Network *network, const NetworkData *data)
{
    g_autofree double *odds = g_new(double, data->rows *NETWORK_MEMBERS);
    network_predict(network, data->x, data->rows, odds);
    g_autofree double *held_out = g_new(double, data->rows);
    for (size_t i = 0; i < data->rows; i++)
        held_out[i] = chance(odds[i * NETWORK_MEMBERS + data->fold[i]]);
    double correlation = gsl_stats_correlation(held_out, 1, data->y, 1, data->rows);
    return correlation > fmax(0.15, 2 / sqrt(data->rows));
}

Risk *risk_fit(const Observations *observations, uint64_t seed)
{
    Risk *risk = g_new0(Risk, 1);
    risk->observations = observations;
    size_t rows = observations->points->count, successes = observations->ranking->count;
    if (successes == 0 || successes == rows)
        return risk;

    risk->traits = traits_new(observations->space, observations->points, NULL);
    g_autofree float *x = traits_of_points(risk->traits, observations->points);
    g_autofree double *failed = g_new(double, rows);
    g_autofree size_t *fold = g_new(size_t, rows);
    for (size_t i = 0; i < rows; i++) {
        failed[i] = i >= successes;
        fold[i] = i % NETWORK_MEMBERS;
    }
    NetworkData data = {
        rows, traits_width(risk->traits), x, failed, .fold = fold, .classify = true};
    risk->network = network_fit(&data, seed);
    if (!tells_apart(risk->network, &data))
        g_clear_pointer(&risk->network, network_free);
    return risk;
}

void risk_free(Risk *risk)
{
    if (!risk)
        return;
    traits_free(risk->traits);
    network_free(risk->network);
    g_free(risk);
}

void risk_penalise(const Risk *risk, const Points *points, double *cost)
{
    for (size_t i = 0; i < points->count; i++)
        if (observations_failed(risk->observations, points_row(points, i)))
            cost[i] = INFINITY;
    if (!risk->network)
        return;
    g_autofree float *x = traits_of_points(risk->traits, points);
    g_autofree double *odds = g_new(double, points->count *NETWORK_MEMBERS);
    network_predict(risk->network, x, points->count, odds);
    for (size_t i = 0; i < points->count; i++) {
        for (size_t m = 0; m < NETWORK_MEMBERS; m++)
            odds[i * NETWORK_MEMBERS + m] = chance(odds[i * NETWORK_MEMBERS + m]);
        cost[i] += PENALTY * fmax(0, network_mean(odds + i * NETWORK_MEMBERS) - NEGLIGIBLE);
    }
}
