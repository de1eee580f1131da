#!/usr/bin/env bats
# The main paths of both GPU back ends. faults.bats and kernels.bats have the rest.
load gpu

@test "a table from predict loads into libgpusmm, whose chosen kernel gives the right product" {
    cat >space.yaml <<'END'
problem: {m: [5], n: [4], k: [3]}
parameters:
  family: [shared]
  instruction: [fma]
  tile_m: [1]
  tile_n: [2]
  slab: [8]
  stages: [1]
  entries: [1, 2]
  load: [normal]
  registers: [64]
smm: {operation: stack, precision: f64, count: 128}
END
    measure_all
    same "$(results entries status)" '1:ok 2:ok'
    gpudse predict study.db >table.csv
    same "$(column compute_capability <table.csv)" 9.0

    GPUSMM_TABLE=table.csv GPUSMM_VERBOSE=1 run -0 "$BUILD_DIR/tests/gpu/multiply" stack f64 5 4 3
    contains "$output" 'family=shared,instruction=fma,tile_m=1,tile_n=2,slab=8,stages=1,entries=2,'
    contains "$output" table.csv
}

@test "complex stacks and batches are checked against a reference" {
    for kind in 'stack, precision: cf64' 'batched, precision: cf32'; do
        gpudse space smm-stack-f64 --format=yaml | sed '/^smm:/,$d' >space.yaml
        echo "smm: {operation: $kind, count: 16}" >>space.yaml
        run -0 --separate-stderr gpudse try space.yaml \
            --at=m=2,n=3,k=4,family=shared,instruction=fma,tile_m=1,tile_n=1,slab=8,stages=1,entries=1,load=normal,registers=64
        holds "($(column gflops <<<"$output") * $(column time <<<"$output") * 1e6 - 16 * 8 * 24) ^ 2 < 1e-6"
    done
}

@test "a user's kernel is checked and timed, and the fastest wrong point never wins" {
    modes_space 'mode: [rounded, wrong], block: [64, 128]' 'verify: {reference: {mode: right}}' 'bytes: 1024'
    sed -i '1a constraints: [(mode == "wrong") == (block == 128)]' space.yaml
    measure_all
    same "$(results mode status time)" 'rounded:ok:0.02 wrong:wrong_result:'
    holds "($(results bandwidth) - 0.0512) ^ 2 < 1e-12"
    contains "$(notes)" 'unlike the reference mode=right,block=64: values[77] is'
    same "$(gpudse predict study.db | column mode)" rounded
}

@test "a kernel's fault costs one point, and the next runs in a new worker" {
    modes_space 'mode: [right, rounded], block: [64]' 'verify: false'
    touch fault
    TEST_GPU_FAULT=$PWD/fault measure_all
    same "$(gpudse export study.db | column status | paste -s -d ' ')" 'crashed ok'
    contains "$(notes)" 'the kernel faulted'
}

@test "counters are stored under names that an objective can read, for the kernel alone" {
    needs_counters
    modes_space 'mode: [right], block: [64]' 'verify: false'
    echo 'objective: {minimize: time * dram__bytes_read_sum}' >>space.yaml
    measure_all --counters=dram__bytes_read.sum,lts__t_sector_hit_rate.pct,gpu__time_duration.sum
    same "$(results gpu__time_duration_sum)" 20000
    same "$(results time dram__bytes_read_sum lts__t_sector_hit_rate_pct)" 0.02:1000:1001
}

@test "devices shows a GPU and why its counters cannot be read" {
    needs_counters
    TEST_GPU_COUNTERS=forbidden run -0 --separate-stderr gpudse devices --backend=cuda
    same "${lines[1]}" '0,Test driver (emulated on the CPU),GH100,9.0,4,32768,64,stand-in,no,yes,0,,cuda'
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" NVreg_RestrictProfilingToAdminUsers
}

@test "a driver without green contexts measures all but gpu_sms, and one of an earlier CUDA is named" {
    mkdir old
    LC_ALL=C sed 's/cuGreenCtxCreate/xxGreenCtxCreate/g; s/cuKernelGetParamInfo/xxKernelGetParamInfo/g' \
        "$BUILD_DIR/tests/kernels/driver/.libs/libcuda.so.1" >old/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/old:$LD_LIBRARY_PATH
    modes_space 'mode: [right], block: [64], gpu_sms: [4, 2]' 'verify: false'
    run -0 gpudse try space.yaml --at=gpu_sms=4
    run -1 gpudse try space.yaml --at=gpu_sms=2
    contains "$output" 'gpu_sms needs green contexts'
    TEST_DRIVER_VERSION=11080 refused 1 'the NVIDIA driver is for CUDA 11.8, but gpudse was built with CUDA' devices --backend=cuda
}
