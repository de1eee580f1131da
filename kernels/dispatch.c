#include "dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalogue.h"
#include "failure.h"
#include "guard.h"
#include "rules.h"

/* Load CONFIG, and say so if GPUSMM_VERBOSE is set. */
static gpusmm_status attempt(const SmmProblem *problem, SmmConfig config, const char *origin,
                             SmmKernel *kernel)
{
    gpusmm_status status = smm_invalid(problem, &config)
                               ? GPUSMM_OK
                               : smm_guard(config.instruction, problem->capability);
    if (!status)
        status = smm_kernel_obtain(problem, &config, kernel);
    const char *verbose = getenv("GPUSMM_VERBOSE");
    if (verbose && *verbose && strcmp(verbose, "0") != 0)
        fprintf(stderr, "gpusmm: %s %s %dx%dx%d: %s from %s%s%s\n",
                smm_operation_name(problem->operation), smm_precision_names[problem->precision],
                problem->m, problem->n, problem->k, smm_config_text(&config).text, origin,
                status ? " cannot be used: " : "", status ? gpusmm_last_error() : "");
    return status;
}

static gpusmm_status prepare(SmmProblem problem, CUdevice device, SmmKernel *kernel)
{
    gpusmm_status status = smm_device_capability(device, &problem.capability);
    if (status)
        return status;
    bool planned = problem.operation == SMM_PLANNED;
    SmmProblem tuned = problem;
    if (planned)
        tuned.operation = SMM_STACK;
    SmmConfig row;
    const char *origin;
    status = smm_catalogue_find(&tuned, &row, &origin);
    if (status)
        return status;
    if (origin && planned)
        row = smm_planned(&problem, smm_invalid(&tuned, &row) ? SMM_FMA : row.instruction);
    if (origin && attempt(&problem, row, origin, kernel) == GPUSMM_OK)
        return GPUSMM_OK;
    SmmConfig config = smm_default(&problem);
    if (config.instruction == SMM_FMA)
        return attempt(&problem, config, "the rule", kernel);
    if (!smm_device_limits_fp64(device) &&
        attempt(&problem, config, "the rule", kernel) == GPUSMM_OK)
        return GPUSMM_OK;
    return attempt(&problem, planned ? smm_planned(&problem, SMM_FMA) : smm_fallback(&problem),
                   "the rule", kernel);
}

/* In the relaxed mode, loading and testing code does not spoil a capture by this thread or another.
 */
static gpusmm_status fill(SmmSlot *slot, const SmmProblem *problem)
{
    gpusmm_status status = GPUSMM_OK;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    smm_driver()->cuThreadExchangeStreamCaptureMode(&mode);
    pthread_mutex_lock(&slot->preparing);
    if (!slot->ready && !(status = prepare(*problem, slot->device, &slot->kernel))) {
        smm_log_add(&slot->tally, problem);
        slot->ready = true;
    }
    pthread_mutex_unlock(&slot->preparing);
    smm_driver()->cuThreadExchangeStreamCaptureMode(&mode);
    return status;
}

gpusmm_status smm_dispatch(const SmmProblem *problem, SmmSlot **slot)
{
    CUdevice device;
    gpusmm_status status = smm_current_device(&device);
    if (status)
        return status;
    *slot = smm_slot(problem, device);
    if (!*slot)
        return smm_out_of_memory();
    return (*slot)->ready ? GPUSMM_OK : fill(*slot, problem);
}
