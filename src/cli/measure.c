#include "cli/cli.h"

static bool run(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = cli_open_study(invocation, error);
    if (!study)
        return false;
    g_autoptr(Coordinator) coordinator = coordinator_start(study, &invocation->measure, error);
    if (!coordinator || !study_carry_points(study, error))
        return false;
    g_autoptr(Points) pending = study_pending(study, invocation->measure.retry, error);
    if (!pending)
        return false;
    if (!pending->count)
        notice("nothing to measure in %s; 'gpudse sample' adds points", study_path(study));
    return coordinator_measure(coordinator, pending, error) &&
           coordinator_finish(coordinator, error);
}

const Command command_measure = {
    .name = "measure",
    .arguments = "STUDY [SPACE]",
    .summary = "Measure each sampled point in STUDY that has no result yet.",
    .example = "gpudse measure --jobs=8 study.db",
    .takes = TAKES_MEASURE | TAKES_SEED | TAKES_COLUMNS,
    .run = run,
};
