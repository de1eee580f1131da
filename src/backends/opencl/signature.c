#include "backends/opencl/signature.h"

static const char *kind_of(cl_kernel_arg_address_qualifier address)
{
    return address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? "a scalar"
           : address == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local memory"
                                                    : "a buffer";
}

/* A runtime checks sizes at most, and may take a 64-bit scalar for a buffer. Not all of them
 * describe the parameters, and a typedef hides a type. */
static bool check_parameter(cl_kernel kernel, cl_uint index, const Argument *argument,
                            GError **error)
{
    cl_kernel_arg_address_qualifier address;
    char type[256];
    if (opencl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address,
                                  &address, NULL) != CL_SUCCESS ||
        opencl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type,
                                  NULL) != CL_SUCCESS)
        return true;
    const char *given = kind_of(argument->value                    ? CL_KERNEL_ARG_ADDRESS_PRIVATE
                                : argument->memory == MEMORY_LOCAL ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                                                   : CL_KERNEL_ARG_ADDRESS_GLOBAL);
    if (!g_str_equal(given, kind_of(address)))
        return point_fail(error, RUN_INVALID, "the kernel's argument %u is %s, but '%s' is %s",
                          index + 1, kind_of(address), argument->name, given);
    const char *clashing = element_is_real(argument->type) ? "^u?(char|short|int|long)\\d*$"
                                                           : "^(half|float|double)\\d*$";
    if (g_str_has_prefix(type, "image") ||
        (argument->value && g_regex_match_simple(clashing, type, 0, 0)))
        return point_fail(error, RUN_INVALID,
                          "the kernel's argument %u has the type %s, but '%s' has %s", index + 1,
                          type, argument->name, element_type_names[argument->type]);
    return true;
}

static bool bind_values(cl_kernel kernel, const KernelSection *section, const Launch *launch,
                        cl_uint count, GError **error)
{
    for (cl_uint i = 0; i < count; i++) {
        const Argument *argument = &section->arguments[i];
        const ArgumentValue *value = &launch->values[i];
        if (!check_parameter(kernel, i, argument, error))
            return false;
        if (argument_is_buffer(argument))
            continue;
        g_autofree char *what =
            g_strdup_printf("giving the kernel's argument %u the %zu bytes of '%s'", i + 1,
                            value->bytes, argument->name);
        cl_int code = opencl.clSetKernelArg(kernel, i, MAX(value->bytes, 1),
                                            argument->value ? value->scalar : NULL);
        if (!opencl_check_request(code, what, error))
            return false;
    }
    return true;
}

bool signature_bind(const OpenclInfo *device, cl_kernel kernel, const KernelSection *section,
                    const Launch *launch, cl_uint *count, cl_ulong *local_bytes, GError **error)
{
    size_t threads, required[3];
    cl_ulong local;
#define QUERY(key, to)                                                                             \
    OPENCL(error, clGetKernelWorkGroupInfo, kernel, device->id, key, sizeof(to), &(to), NULL)
    if (!OPENCL(error, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof *count, count, NULL))
        return false;
    /* Kernel Tuner's files may have surplus arguments. */
    if (*count > section->n_arguments || (*count < section->n_arguments && !section->kernel_tuner))
        return point_fail(error, RUN_INVALID, "the kernel takes %u arguments, not %zu", *count,
                          section->n_arguments);
    if (!bind_values(kernel, section, launch, *count, error) ||
        !QUERY(CL_KERNEL_WORK_GROUP_SIZE, threads) ||
        !QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required) ||
        !QUERY(CL_KERNEL_LOCAL_MEM_SIZE, local))
        return false;
    *local_bytes = local;
    const unsigned *block = launch->block;
    if ((size_t)launch->threads > threads)
        return point_fail(error, RUN_INVALID,
                          "the kernel takes at most %zu threads a block, not %d", threads,
                          launch->threads);
    if (required[0] &&
        (required[0] != block[0] || required[1] != block[1] || required[2] != block[2]))
        return point_fail(error, RUN_INVALID, "the kernel requires a block of [%zu, %zu, %zu]",
                          required[0], required[1], required[2]);
    return local <= device->local_bytes || point_fail(error, RUN_INVALID,
                                                      "a block needs %" G_GUINT64_FORMAT
                                                      " bytes of local memory, but can have only "
                                                      "%" G_GUINT64_FORMAT,
                                                      local, device->local_bytes);
}
