#include "report/findings.h"

#include "optimise/table/aggregate.h"

#include <math.h>

char *findings_label(const Space *space, const char *name)
{
    const char *unit = space_unit(space, name);
    return unit ? g_strdup_printf("%s (%s)", name, unit) : g_strdup(name);
}

Findings *findings_new(Study *study, uint64_t seed, GError **error)
{
    Runs *runs = study_runs(study, RUNS_CURRENT, error);
    if (!runs)
        return NULL;
    Findings *findings = g_new(Findings, 1);
    const Space *space = study_space(study);
    *findings = (Findings){.study = study,
                           .space = space,
                           .seed = seed,
                           .runs = runs,
                           .objective = space->objective,
                           .label = findings_label(space, space->objective),
                           .tried = points_new(space->n_parameters),
                           .valid = space_count(space, NULL),
                           .ranking = ranking_new(space, runs)};
    for (size_t i = 0; i < runs->count; i++) {
        findings->by_status[runs->status[i]]++;
        points_add(findings->tried, points_row(runs->points, i));
    }
    g_autoptr(Points) only_problem = space_problems(space, 1);
    findings->one_problem = only_problem;
    findings->contest = findings->ranking;
    if (space->aggregate && findings->ranking->count) {
        g_autoptr(Observations) observations = observations_new(space, runs);
        g_autoptr(Points) panel = aggregate_panel(observations->problems);
        findings->aggregates = aggregate_runs(observations, panel);
        findings->contest = ranking_new(space, findings->aggregates);
    }
    return findings;
}

void findings_free(Findings *findings)
{
    if (!findings)
        return;
    parameter_table_free(findings->table);
    g_clear_error(&findings->no_table);
    surrogate_free(findings->surrogate);
    g_clear_error(&findings->no_surrogate);
    g_free(findings->held_out);
    effects_free(findings->effects);
    if (findings->aggregates)
        ranking_free(findings->contest);
    runs_free(findings->aggregates);
    ranking_free(findings->ranking);
    points_free(findings->tried);
    g_free(findings->label);
    runs_free(findings->runs);
    g_free(findings);
}

const Effects *findings_effects(Findings *findings)
{
    if (!findings->effects) {
        const Space *space = findings->space;
        g_autoptr(EffectsEstimator) estimator =
            effects_estimator_new(space, findings->runs, findings->runs->objective, space->maximize,
                                  findings_surrogate(findings));
        findings->effects = effects_to_plot(estimator);
    }
    return findings->effects->count ? findings->effects : NULL;
}

const Surrogate *findings_surrogate(Findings *findings)
{
    if (!findings->surrogate && !findings->no_surrogate)
        findings->surrogate = surrogate_of_study(findings->study, findings->runs, findings->seed,
                                                 &findings->no_surrogate);
    return findings->surrogate;
}

const double *findings_held_out(Findings *findings)
{
    if (!findings->held_out && findings_surrogate(findings))
        findings->held_out = surrogate_held_out(findings->surrogate);
    return findings->held_out;
}

const ParameterTable *findings_table(Findings *findings)
{
    if (!findings->table && !findings->no_table)
        findings->table = table_of_study(findings->study,
                                         &(TableQuery){.with_gain = true, .seed = findings->seed},
                                         &findings->no_table);
    return findings->table && findings->table->points->count ? findings->table : NULL;
}

double *findings_values(const Findings *findings, const char *expression)
{
    g_autofree double *values = runs_response(findings->runs, findings->space, expression, NULL);
    for (size_t i = 0; values && i < findings->runs->count; i++)
        if (isfinite(values[i]))
            return g_steal_pointer(&values);
    return NULL;
}
