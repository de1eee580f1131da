/* The public calls for plans. */
#include <stdlib.h>

#include "arguments.h"
#include "dispatch.h"
#include "failure.h"
#include "schedule.h"

/* All the entries of one shape. */
typedef struct {
    SmmSlot *slot;
    int entry_count, patch_count;
    CUdeviceptr patches, steps;
} Part;

struct gpusmm_plan {
    CUdevice device;
    gpusmm_precision precision;
    int part_count;
    Part parts[];
};

static bool is_empty(const gpusmm_stack *stack)
{
    return !stack->m || !stack->n || !stack->k || !stack->count;
}

static gpusmm_status check_stacks(const gpusmm_stack *stacks, int count, int base)
{
    if (smm_check_sizes(0, 0, 0, count) || smm_check_base(base))
        return GPUSMM_BAD_ARGUMENT;
    if (count && !stacks)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "stacks is NULL");
    for (int i = 0; i < count; i++) {
        if (smm_check_sizes(stacks[i].m, stacks[i].n, stacks[i].k, stacks[i].count))
            return GPUSMM_BAD_ARGUMENT;
        if (!is_empty(&stacks[i]) && !stacks[i].entries)
            return smm_fail(GPUSMM_BAD_ARGUMENT, "the entries of stack %d are NULL", i);
    }
    return GPUSMM_OK;
}

static int shape_of(const gpusmm_stack *stack)
{
    return (stack->m * (GPUSMM_MAX_SIZE + 1) + stack->n) * (GPUSMM_MAX_SIZE + 1) + stack->k;
}

/* Stacks of one shape keep their order, on which the order of the sums depends. */
static int by_shape(const void *left, const void *right)
{
    const gpusmm_stack *x = *(const gpusmm_stack *const *)left;
    const gpusmm_stack *y = *(const gpusmm_stack *const *)right;
    return shape_of(x) != shape_of(y) ? shape_of(x) - shape_of(y) : (x > y) - (x < y);
}

/* Copy the entries of COUNT stacks to TO, counting offsets from 0. */
static gpusmm_status gather(const gpusmm_stack *const *stacks, int count, int base, int32_t *to)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < 3 * stacks[i]->count; j++) {
            if (stacks[i]->entries[j] < base)
                return smm_fail(GPUSMM_BAD_ARGUMENT, "an offset is %d, but they start at %d",
                                stacks[i]->entries[j], base);
            *to++ = stacks[i]->entries[j] - base;
        }
    return GPUSMM_OK;
}

/* A copy from pageable memory may return before it has arrived, and streams need not wait for it.
 */
static gpusmm_status upload(const void *bytes, size_t size, CUdeviceptr *device)
{
    const SmmDriver *driver = smm_driver();
    CUresult result = driver->cuMemAlloc(device, size);
    if (result)
        *device = 0;
    else if (!(result = driver->cuMemcpyHtoD(*device, bytes, size)))
        result = driver->cuStreamSynchronize(NULL);
    return smm_driver_check(result, "copying a plan to the device");
}

static gpusmm_status make_part(gpusmm_precision precision, const gpusmm_stack *stack, Part *part)
{
    const SmmProblem problem = {.operation = SMM_PLANNED,
                                .precision = precision,
                                .m = stack->m,
                                .n = stack->n,
                                .k = stack->k};
    gpusmm_status status = smm_dispatch(&problem, &part->slot);
    if (status)
        return status;
    SmmSchedule schedule;
    const SmmKernel *kernel = &part->slot->kernel;
    status = smm_schedule(stack, kernel->geometry.patch, kernel->multiprocessors, &schedule);
    part->entry_count = stack->count;
    part->patch_count = schedule.patch_count;
    if (!status)
        status = upload(schedule.patches, schedule.patch_count * sizeof(SmmPatch), &part->patches);
    if (!status)
        status = upload(schedule.steps, schedule.step_count * sizeof(SmmStep), &part->steps);
    smm_schedule_clear(&schedule);
    return status;
}

/* STACKS all have one shape. */
static gpusmm_status merge(gpusmm_precision precision, const gpusmm_stack *const *stacks, int count,
                           int base, Part *part)
{
    long long total = 0;
    for (int i = 0; i < count; i++)
        total += stacks[i]->count;
    if (total > SMM_MAX_PLANNED)
        return smm_fail(GPUSMM_BAD_ARGUMENT,
                        "a plan holds at most %d entries of one shape, not %lld", SMM_MAX_PLANNED,
                        total);
    int32_t *entries = malloc(3 * total * sizeof *entries);
    if (!entries)
        return smm_out_of_memory();
    const gpusmm_stack all = {stacks[0]->m, stacks[0]->n, stacks[0]->k, (int)total, entries};
    gpusmm_status status = gather(stacks, count, base, entries);
    if (!status)
        status = make_part(precision, &all, part);
    free(entries);
    return status;
}

static gpusmm_status add_parts(gpusmm_precision precision, const gpusmm_stack *stacks, int count,
                               int base, gpusmm_plan *plan)
{
    const gpusmm_stack **sorted = calloc(count + 1U, sizeof *sorted);
    if (!sorted)
        return smm_out_of_memory();
    int used = 0;
    for (int i = 0; i < count; i++)
        if (!is_empty(&stacks[i]))
            sorted[used++] = &stacks[i];
    qsort(sorted, used, sizeof *sorted, by_shape);
    gpusmm_status status = GPUSMM_OK;
    for (int start = 0, end = 0; start < used && !status; start = end) {
        while (end < used && shape_of(sorted[end]) == shape_of(sorted[start]))
            end++;
        status =
            merge(precision, sorted + start, end - start, base, &plan->parts[plan->part_count++]);
    }
    free(sorted);
    return status;
}

gpusmm_status gpusmm_plan_create(gpusmm_precision precision, const gpusmm_stack *stacks, int count,
                                 int base, gpusmm_plan **plan)
{
    if (!plan)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "plan is NULL");
    *plan = NULL;
    if (smm_check_precision(precision))
        return GPUSMM_BAD_ARGUMENT;
    gpusmm_status status = check_stacks(stacks, count, base);
    if (status)
        return status;
    gpusmm_plan *made = calloc(1, sizeof *made + count * sizeof *made->parts);
    if (!made)
        return smm_out_of_memory();
    made->precision = precision;
    status = smm_current_device(&made->device);
    if (!status)
        status = add_parts(precision, stacks, count, base, made);
    if (status)
        gpusmm_plan_free(made);
    else
        *plan = made;
    return status;
}

gpusmm_status gpusmm_plan_execute(const gpusmm_plan *plan, gpusmm_stream stream, const void *a,
                                  const void *b, void *c)
{
    if (!plan)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "plan is NULL");
    if (plan->part_count == 0)
        return GPUSMM_OK;
    CUdevice device;
    gpusmm_status status = smm_check_matrices(a, b, c, smm_element_bytes(plan->precision));
    if (status || (status = smm_current_device(&device)))
        return status;
    if (device != plan->device)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "the plan is for device %d, but device %d is current",
                        plan->device, device);
    CUresult result = CUDA_SUCCESS;
    for (const Part *part = plan->parts; part < plan->parts + plan->part_count && !result; part++) {
        const SmmCall call = {.a = a,
                              .b = b,
                              .c = c,
                              .count = part->patch_count,
                              .patches = (const SmmPatch *)part->patches,
                              .steps = (const SmmStep *)part->steps};
        result = smm_kernel_launch(&part->slot->kernel, &call, stream);
        if (!result)
            smm_log_count(&part->slot->tally, part->entry_count);
    }
    return smm_driver_check(result, "launching a plan");
}

void gpusmm_plan_free(gpusmm_plan *plan)
{
    for (int i = 0; plan && i < plan->part_count; i++) {
        if (plan->parts[i].patches)
            smm_driver()->cuMemFree(plan->parts[i].patches);
        if (plan->parts[i].steps)
            smm_driver()->cuMemFree(plan->parts[i].steps);
    }
    free(plan);
}
