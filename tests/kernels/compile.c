/* The real NVRTC, with no driver. */
#include "tests/support/unit.h"

#include <elf.h>

#include "draw.h"
#include "kernel.h"
#include "rules.h"

static SmmResources compile(const SmmProblem *problem, SmmConfig config)
{
    SmmBinary binary;
    if (smm_kernel_compile(problem, &config, &binary))
        fail_msg("%s: %s", smm_config_text(&config).text, gpusmm_last_error());
    assert_memory_equal(binary.image, ELFMAG, SELFMAG);
    assert_null(strstr(binary.log, "warning"));
    SmmResources used = smm_binary_resources(&binary, SMM_KERNEL_SYMBOL);
    smm_binary_clear(&binary);
    assert_in_range(used.registers, 1, config.registers);
    assert_int_equal(used.static_shared_bytes, 0);
    return used;
}

TEST(every_kind_compiles_for_ampere_and_hopper)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int compiled = 0;
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        SmmProblem problem;
        SmmConfig config;
        if (draw_kernel(random, i / 2, i % 2 ? 80 : 90, &problem, &config)) {
            compile(&problem, config);
            compiled++;
        }
    }
    assert_int_equal(compiled, 2 * KIND_COUNT - 6); /* Ampere has none of the three m16 shapes */
}

TEST(the_rules_keep_common_shapes_in_registers)
{
    static const int sizes[] = {5, 13, 23, 32};
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(sizes); i++) {
        int size = sizes[i / 3];
        const SmmProblem problem = {
            .operation = i % 3, .m = size, .n = size, .k = size, .capability = 90};
        SmmConfig plain = problem.operation == SMM_PLANNED ? smm_planned(&problem, SMM_FMA)
                                                           : smm_fallback(&problem);
        assert_int_equal(compile(&problem, plain).stack_bytes, 0);
        assert_int_equal(compile(&problem, smm_default(&problem)).stack_bytes, 0);
    }
}

TEST(a_gpu_newer_than_the_compiler_gets_ptx)
{
    const SmmProblem problem = {.m = 13, .n = 13, .k = 13, .capability = 990};
    SmmConfig config = smm_fallback(&problem);
    SmmBinary binary;
    assert_int_equal(smm_kernel_compile(&problem, &config, &binary), GPUSMM_OK);
    assert_non_null(strstr(binary.image, ".entry " SMM_KERNEL_SYMBOL));
    smm_binary_clear(&binary);
}

TEST(ptx_refuses_the_options_that_only_the_assembler_reads)
{
    SmmSource source = {.name = "f.cu",
                        .text = "__global__ void f() {}",
                        .capability = 90,
                        .options = (const char *const[]){"-DX=1", "--maxrregcount=32", NULL}};
    SmmBinary binary;
    assert_int_equal(smm_compile_source(&source, &binary), GPUSMM_OK);
    smm_binary_clear(&binary);
    source.capability = 990;
    assert_int_equal(smm_compile_source(&source, &binary), GPUSMM_COMPILE_FAILED);
    assert_non_null(strstr(gpusmm_last_error(), "--maxrregcount=32 would have no effect"));
}

TEST(each_kernel_of_a_source_has_its_own_symbol_and_report)
{
    const SmmSource source = {
        .name = "two.cu",
        .text = "template <int N> __global__ void f(int *p) {"
                "  __shared__ int s[N]; s[threadIdx.x] = *p; __syncthreads(); *p = s[p[1]]; }",
        .capability = 80,
        .expressions = (const char *const[]){"f<10>", "f<100>", NULL}};
    SmmBinary binary;
    assert_int_equal(smm_compile_source(&source, &binary), GPUSMM_OK);
    assert_int_equal(smm_binary_resources(&binary, binary.symbols[0]).static_shared_bytes, 40);
    assert_int_equal(smm_binary_resources(&binary, binary.symbols[1]).static_shared_bytes, 400);
    smm_binary_clear(&binary);
}

TEST(a_failure_keeps_the_log)
{
    const SmmSource source = {.name = "bad.cu", .text = "\nint x = y;", .capability = 90};
    SmmBinary binary;
    assert_int_equal(smm_compile_source(&source, &binary), GPUSMM_COMPILE_FAILED);
    assert_non_null(strstr(binary.log, "bad.cu(2)"));
    assert_non_null(strstr(gpusmm_last_error(), "bad.cu(2)"));
    smm_binary_clear(&binary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_compiles_for_ampere_and_hopper),
        cmocka_unit_test(the_rules_keep_common_shapes_in_registers),
        cmocka_unit_test(a_gpu_newer_than_the_compiler_gets_ptx),
        cmocka_unit_test(ptx_refuses_the_options_that_only_the_assembler_reads),
        cmocka_unit_test(each_kernel_of_a_source_has_its_own_symbol_and_report),
        cmocka_unit_test(a_failure_keeps_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
