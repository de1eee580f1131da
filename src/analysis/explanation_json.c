#include "analysis/explanation.h"
#include "analysis/verdict.h"

#include <math.h>

static void put_names(Json *json, const char *key, char **names)
{
    json_begin_array(json, key);
    for (char **name = names; *name; name++)
        json_text(json, NULL, *name);
    json_end_array(json);
}

static void put_regression(Json *json, const RegressionSummary *summary)
{
    json_text(json, "formula", summary->formula);
    json_value(json, "residual_df", (double)summary->residual_df);
    json_value(json, "residual_sd", summary->sigma);
    json_value(json, "r_squared", summary->r_squared);
    json_value(json, "adjusted_r_squared", summary->adjusted_r_squared);
    json_begin_array(json, "terms");
    for (const Coefficient *term = summary->terms; term < summary->terms + summary->n_terms;
         term++) {
        json_begin_object(json, NULL);
        json_text(json, "term", term->name);
        json_bool(json, "aliased", term->partners != NULL);
        if (term->partners)
            put_names(json, "aliased_with", term->partners);
        json_value(json, "estimate", term->estimate);
        json_value(json, "std_error", term->std_error);
        json_value(json, "t", term->t);
        json_value(json, "p_value", term->p_value);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_discoveries(Json *json, const GArray *discoveries)
{
    json_begin_array(json, "terms");
    for (size_t i = 0; discoveries && i < discoveries->len; i++) {
        const Discovery *term = &g_array_index(discoveries, Discovery, i);
        json_begin_object(json, NULL);
        json_text(json, "term", term->name);
        json_text(json, "change", term->step ? "step" : "bend");
        json_value(json, "above", term->knot);
        json_value(json, "share", term->share);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_limits(Json *json, const GArray *limits)
{
    json_begin_array(json, "terms");
    for (size_t i = 0; i < limits->len; i++) {
        const Limit *limit = &g_array_index(limits, Limit, i);
        json_begin_object(json, NULL);
        json_text(json, "term", limit->name);
        json_value(json, "exponent", limit->exponent);
        json_value(json, "share", limit->share);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_levels(Json *json, const Explanation *explanation, const Effects *effects,
                       const Effect *effect)
{
    bool clear = verdict_is_clear(effect);
    json_value(json, "total_share", effect->total_share);
    json_value(json, explanation->best, clear ? effect->levels[effect->best].level : NAN);
    json_value(json, explanation->worst, clear ? effect->levels[effect->worst].level : NAN);
    json_value(json, "factor", verdict_factor(effect));
    g_autofree char *words = effect->order == 1 ? verdict_size(effects, effect) : NULL;
    json_text(json, "difference", words);
    json_begin_array(json, "levels");
    for (const LevelMean *level = effect->levels; level < effect->levels + effect->n_levels;
         level++) {
        json_begin_object(json, NULL);
        json_value(json, "level", level->level);
        json_value(json, "mean", level->mean);
        json_value(json, "margin", level->margin);
        json_value(json, "runs", (double)level->runs);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_effect(Json *json, const Explanation *explanation, const Effects *effects,
                       const Effect *effect)
{
    json_begin_object(json, NULL);
    json_text(json, "term", effect->name);
    json_value(json, "effect", effect->effect);
    json_value(json, "std_error", effect->std_error);
    json_value(json, "margin", effect->margin);
    json_value(json, "p_value", effect->p_value);
    json_value(json, "half_normal", effect->half_normal);
    put_names(json, "aliased_with", effect->aliases);
    if (effects->method == EFFECTS_ANOVA) {
        json_value(json, "df", effect->freedom ? (double)effect->freedom : NAN);
        json_value(json, "sum_of_squares", effect->squares);
        json_value(json, "f", effect->f_ratio);
    }
    json_value(json, "share", effect->share);
    put_levels(json, explanation, effects, effect);
    json_end_object(json);
}

static void put_effects(Json *json, const Explanation *explanation, size_t problem)
{
    static const char *const methods[] = {[EFFECTS_ANOVA] = "anova",
                                          [EFFECTS_MEASURED] = "measured",
                                          [EFFECTS_MODELLED] = "modelled",
                                          [EFFECTS_AROUND_RUNS] = "around_runs"};
    g_autoptr(Effects) effects = explanation_effects(explanation, problem);
    json_text(json, "effects_method", effects->count ? methods[effects->method] : NULL);
    json_text(json, "effects_scale", effects->logarithmic ? "log" : "linear");
    json_begin_array(json, "effects");
    for (size_t i = 0; i < effects->count; i++)
        put_effect(json, explanation, effects, &effects->effect[i]);
    json_end_array(json);
    if (effects->count && effects->method == EFFECTS_ANOVA) {
        json_begin_object(json, "anova");
        json_value(json, "residual_df", (double)effects->residual_freedom);
        json_value(json, "residual_sum_of_squares", effects->residual_squares);
        json_value(json, "total_sum_of_squares", effects->total_squares);
        json_end_object(json);
    }
    json_begin_object(json, "lenth");
    json_value(json, "pse", effects->lenth.pse);
    json_value(json, "me", effects->lenth.me);
    json_value(json, "sme", effects->lenth.sme);
    json_end_object(json);
    json_value(json, "curvature", effects->curvature);
    json_value(json, "curvature_p_value", effects->curvature_p_value);
}

void explanation_print_json(const Explanation *explanation)
{
    Json *json = &(Json){.stream = stdout};
    json_begin_object(json, NULL);
    json_text(json, "model", explanation->model);
    json_text(json, "response", explanation->response);
    json_value(json, "runs", (double)explanation->runs);
    json_value(json, "runs_left_out", (double)explanation->left_out);
    json_value(json, "cv_percent_error", explanation->misses.percent);
    json_value(json, "cv_rms_error", explanation->misses.rms);
    if (explanation->regression) {
        put_regression(json, explanation->regression);
    } else if (explanation->limits) {
        json_value(json, "sharpness", explanation->sharpness);
        put_limits(json, explanation->limits->pdata[0]);
    } else {
        put_discoveries(json, explanation->discoveries);
    }
    put_effects(json, explanation, 0);
    json_begin_array(json, "problems");
    for (size_t p = 0; p < explanation->problems->count; p++) {
        json_begin_object(json, NULL);
        json_begin_object(json, "problem");
        for (size_t i = 0; i < explanation->problems->width; i++)
            json_value(json, explanation->space->names[i], points_row(explanation->problems, p)[i]);
        json_end_object(json);
        if (explanation->limits)
            put_limits(json, explanation->limits->pdata[p + 1]);
        put_effects(json, explanation, p + 1);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}
