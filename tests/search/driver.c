#include "tests/search/driver.h"

#include "dataset/narrow.h"

Runs *drive_search(SearchContext context, Measure *measure, const void *data)
{
    Runs *runs = narrow_runs_new(context.space);
    context.runs = runs;
    context.taken = runs->points;
    void *state = strategy_best.open();
    while (runs->count < context.budget) {
        size_t room = context.budget - runs->count;
        g_autoptr(Points) batch = strategy_best.propose(state, &context, NULL);
        assert_in_range(batch->count, MIN(MAX(context.width, 1), room), room);
        for (size_t i = 0; i < batch->count; i++) {
            assert_true(space_valid(context.space, points_row(batch, i)));
            assert_int_equal(points_find(runs->points, points_row(batch, i)), -1);
            measure(runs, points_row(batch, i), data);
        }
    }
    strategy_best.close(state);
    return runs;
}
