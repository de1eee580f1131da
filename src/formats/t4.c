#include "formats/t4.h"

#include "base/output.h"

#include <math.h>

const char *t4_invalidity(RunStatus status)
{
    static const char *const words[RUN_STATUS_COUNT] = {
        [RUN_OK] = "correct",           [RUN_INVALID] = "constraints",
        [RUN_BUILD_FAILED] = "compile", [RUN_CRASHED] = "runtime",
        [RUN_TIMEOUT] = "timeout",      [RUN_WRONG_RESULT] = "correctness",
        [RUN_NO_RESULT] = "runtime"};
    return words[status];
}

static void write_measurement(Json *json, const Space *space, const char *name, double value)
{
    if (!isfinite(value))
        return;
    json_begin_object(json, NULL);
    json_text(json, "name", name);
    json_value(json, "value", value);
    if (space_unit(space, name))
        json_text(json, "unit", space_unit(space, name));
    json_end_object(json);
}

static void write_extra(Json *json, const char *key, const char *text)
{
    if (text)
        json_text(json, key, text);
}

static void write_run(Json *json, const Space *space, const Runs *runs, size_t run,
                      const Provenance *provenance)
{
    json_begin_object(json, NULL);
    json_begin_object(json, "configuration");
    for (size_t p = 0; p < space->n_parameters; p++)
        json_value(json, space->names[p], points_row(runs->points, run)[p]);
    json_end_object(json);
    json_begin_object(json, "times"); /* required; a study keeps none of its parts */
    json_end_object(json);
    json_text(json, "invalidity", t4_invalidity(runs->status[run]));
    json_value(json, "correctness", runs->status[run] == RUN_OK);
    json_begin_array(json, "measurements");
    for (size_t i = 0; i < space->n_objectives; i++)
        if (runs_find_metric(runs, space->objectives[i].text) < 0)
            write_measurement(json, space, space->objectives[i].text, runs_objective(runs, run, i));
    for (size_t m = 0; runs->names[m]; m++)
        write_measurement(json, space, runs->names[m], points_row(runs->metrics, run)[m]);
    json_end_array(json);
    json_begin_array(json, "objectives");
    for (size_t i = 0; i < space->n_objectives; i++)
        json_text(json, NULL, space->objectives[i].text);
    json_end_array(json);
    write_extra(json, T4_STATUS,
                runs->status[run] == RUN_NO_RESULT ? run_status_name(RUN_NO_RESULT) : NULL);
    write_extra(json, PROVENANCE_PREFIX "run_id", uid_format(provenance->uid, &(ValueBuffer){{0}}));
    write_extra(json, PROVENANCE_PREFIX "device", provenance->device);
    write_extra(json, PROVENANCE_PREFIX "fingerprint", provenance->fingerprint);
    json_end_object(json);
}

void t4_write(FILE *stream, const Space *space, const Runs *runs, const Provenance *provenance)
{
    Json json = {.stream = stream};
    json_begin_object(&json, NULL);
    json_text(&json, "schema_version", "1.0.0");
    json_bool(&json, T4_MAXIMIZE, space->maximize);
    g_autofree char *goal = goal_format(space);
    json_text(&json, T4_GOAL, goal);
    json_begin_array(&json, "results");
    for (size_t run = 0; run < runs->count; run++)
        write_run(&json, space, runs, run, &provenance[run]);
    json_end_array(&json);
    json_end_object(&json);
}
