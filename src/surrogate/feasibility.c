#include "surrogate/feasibility.h"

/* Prior lengths by the role of an input: limits are on sizes, seldom on single levels. */
static const double lengths[] = {
    [INPUT_SIZE] = 1.5, [INPUT_LEVEL] = 8, [INPUT_POWER_OF_TWO] = 8, [INPUT_ALIGNMENT] = 8};
#define CHOICE_LENGTH 3.0

bool input_is_choice(const Encoding *encoding, const Input *input)
{
    const Points *levels = encoding->levels[input->variable];
    bool text = false;
    for (size_t i = 0; input->role == INPUT_LEVEL && i < levels->count; i++)
        text |= value_is_text(levels->values[i]);
    return text || levels->count == 2;
}

Points *feasibility_sample(const Runs *runs, const Ranking *ranking, size_t most)
{
    Points *sample = points_new(runs->points->width);
    for (size_t i = 0; i < MIN(ranking->count, most / 2); i++)
        points_add(sample, ranking->standings[i].point);
    for (size_t i = runs->count; i-- && sample->count < most * 3 / 4;)
        points_add(sample, points_row(runs->points, i));
    size_t step = 1;
    while (2 * step * most < runs->count)
        step *= 2;
    for (step *= 8; step; step /= 2)
        for (size_t i = 0; i < runs->count && sample->count < most; i += step)
            points_add(sample, points_row(runs->points, i));
    return sample;
}

Classifier *feasibility_fit(const Encoding *encoding, const Points *sample, const Ranking *ranking)
{
    g_autofree bool *worked = g_new0(bool, sample->count);
    size_t failed = sample->count;
    for (size_t i = 0; i < ranking->count; i++) {
        ssize_t row = points_find(sample, ranking->standings[i].point);
        if (row >= 0) {
            worked[row] = true;
            failed--;
        }
    }
    if (!failed)
        return NULL;

    g_autofree GpInput *inputs = g_new(GpInput, encoding->width + 1);
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        bool choice = input_is_choice(encoding, input);
        inputs[j] = (GpInput){.kind = input->role == INPUT_LEVEL ? GP_CATEGORY : GP_SMOOTH,
                              .length = choice ? CHOICE_LENGTH : lengths[input->role]};
    }
    g_autofree double *x = encoding_points(encoding, sample);
    return classifier_fit(inputs, encoding->width, x, worked, sample->count);
}
