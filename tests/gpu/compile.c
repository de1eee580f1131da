/* Users' kernels through the real NVRTC, which needs no GPU. */
#include "../support/unit.h"

#include "backends/cuda/language.h"
#include "backends/cuda/program.h"
#include "formats/file.h"

/* The stencil example at POINT, with PREFIX in front of its source. */
static CudaProgram *build(int capability, const char *standard, const char *at, const char *prefix,
                          GError **error)
{
    g_autofree char *folder = g_build_filename(g_getenv("SOURCE_DIR"), "data", "stencil", NULL);
    g_autofree char *path = g_build_filename(folder, "space.yaml", NULL);
    g_autofree char *text = file_read_text(path, NULL);
    assert_non_null(text);
    g_autoptr(Space) space = space_parse(text, path, folder, NULL, NULL);
    g_autoptr(KernelSection) section = kernel_section_read(space, &cuda_language, NULL);
    assert_true(kernel_section_load(section, NULL));
    g_ptr_array_add(section->compiler_options, g_strconcat("-std=", standard, NULL));
    g_autofree char *source = section->source;
    section->source = g_strconcat(prefix, source, NULL);

    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autofree bool *given = g_new0(bool, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        point[i] = space->parameters[i].levels->values[0];
    assert_true(space_parse_point(space, at, point, given, NULL));
    GpuInfo gpu = {.capability = capability, .sms = 100, .shared_per_block = 48 * 1024};
    g_autoptr(GString) log = g_string_new(NULL);
    return cuda_program_build(section, &gpu, point, log, error);
}

TEST(the_example_compiles_for_ampere_and_hopper_within_its_register_cap)
{
    for (int capability = 80; capability <= 90; capability += 10) {
        g_autoptr(CudaProgram) program =
            build(capability, "c++17", "block_y=4,radius=4,tile=8,gpu_registers=32", "", NULL);
        assert_non_null(program);
        assert_in_range(program->variant.resources.registers, 8, 32);
        assert_int_equal(program->variant.threads, 128);
        assert_string_equal(program->binary.symbols[1], "weights");
    }
}

TEST(the_usual_headers_can_be_included)
{
    static const char prefix[] =
        "#include <assert.h>\n#include <float.h>\n#include <limits.h>\n#include <math.h>\n"
        "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
        "#include <cassert>\n#include <cfloat>\n#include <climits>\n#include <cstdint>\n"
        "#include <cstdio>\n#include <cuda_fp16.h>\n#include <cuda_runtime.h>\n"
        "__global__ void uses(uint8_t a, std::int64_t b, size_t c, half *d) {\n"
        "    assert(a < INT_MAX && b < INT64_MAX); printf(\"%f\", sqrt(FLT_MAX * DBL_EPSILON * "
        "M_PI) + NAN - (INFINITY)); "
        "}\n";
    static const char *const standards[] = {"c++11", "c++17"};
    for (size_t i = 0; i < G_N_ELEMENTS(standards); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(CudaProgram) program = build(90, standards[i], "block_y=2", prefix, &error);
        if (!program)
            fail_msg("%s: %s", standards[i], error->message);
    }
}

TEST(a_failed_build_gives_its_first_error_with_the_sources_own_line)
{
    g_autoptr(GError) error = NULL;
    assert_null(build(90, "c++17", "block_y=2", "\n__device__ int x = nothing;\n", &error));
    assert_true(g_error_matches(error, POINT_ERROR, RUN_BUILD_FAILED));
    assert_true(g_str_has_suffix(error->message,
                                 "stencil.cu(2): error: identifier \"nothing\" is undefined"));
}

TEST(too_much_shared_memory_is_invalid_before_compiling)
{
    g_autoptr(GError) error = NULL;
    assert_null(
        build(90, "c++17", "block_x=256,block_y=4,tile=16,staged=1", "no C at all", &error));
    assert_true(g_error_matches(error, POINT_ERROR, RUN_INVALID));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_compiles_for_ampere_and_hopper_within_its_register_cap),
        cmocka_unit_test(the_usual_headers_can_be_included),
        cmocka_unit_test(a_failed_build_gives_its_first_error_with_the_sources_own_line),
        cmocka_unit_test(too_much_shared_memory_is_invalid_before_compiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
