#include "optimise/guided.h"

#include "optimise/search/transfer.h"
#include "optimise/strategy.h"

Points *guided_sample(Study *study, size_t count, uint64_t seed, GPtrArray *notes, GError **error)
{
    g_autoptr(Runs) earlier = transfer_read(study, NULL, error);
    g_autoptr(Runs) runs = earlier ? study_runs(study, RUNS_CURRENT, error) : NULL;
    g_autoptr(Points) taken = runs ? study_points(study, error) : NULL;
    if (!taken)
        return NULL;
    const Space *space = study_space(study);
    SearchContext context = {.space = space,
                             .runs = runs,
                             .taken = taken,
                             .prior_space = earlier->count ? space : NULL,
                             .prior_runs = earlier->count ? earlier : NULL,
                             .budget = taken->count + count,
                             .seed = seed,
                             .notes = notes};
    const Strategy *strategy = strategy_for_optimum(space);
    void *state = strategy->open();
    Points *chosen = points_new(space->n_parameters);
    for (bool more = true; more && chosen->count < count;) {
        context.width = count - chosen->count;
        g_autoptr(Points) batch = strategy->propose(state, &context, error);
        more = batch && batch->count;
        for (size_t i = 0; more && i < batch->count; i++) {
            points_append(taken, points_row(batch, i));
            points_append(chosen, points_row(batch, i));
        }
        if (!batch)
            g_clear_pointer(&chosen, points_free);
    }
    strategy->close(state);
    return chosen;
}
