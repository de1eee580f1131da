#include "cli/cli.h"

extern const Command command_space;
extern const Command command_try;
extern const Command command_sample;
extern const Command command_measure;
extern const Command command_fit;
extern const Command command_predict;
extern const Command command_tune;
extern const Command command_report;
extern const Command command_compare;
extern const Command command_import;
extern const Command command_export;
extern const Command command_drop;
extern const Command command_status;
extern const Command command_devices;
extern const Command command_worker;
extern const Command command_precompiler;

const Command *const commands[] = {
    &command_space,       &command_try,  &command_sample, &command_measure, &command_fit,
    &command_predict,     &command_tune, &command_report, &command_compare, &command_import,
    &command_export,      &command_drop, &command_status, &command_devices, &command_worker,
    &command_precompiler, NULL,
};
