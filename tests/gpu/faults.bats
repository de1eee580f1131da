#!/usr/bin/env bats
# What goes wrong on a GPU.
load gpu

@test "each way of going wrong gets its status, and the other points still succeed" {
    modes_space 'mode: [right, overrun, fault, hang, typo, greedy], block: [64]' 'timeout: 2'
    measure_all
    same "$(results mode status)" \
        'fault:crashed greedy:invalid hang:timeout overrun:wrong_result right:ok typo:build_failed'
    run notes
    contains "$output" "the kernel writes past the end of 'values'"
    contains "$output" 'modes.cu(10): error: static assertion failed'
    contains "$output" 'a block declares 80000 bytes of shared memory'
}

@test "a default reference that faults costs only its own point" {
    modes_space 'mode: [fault, right], block: [64]'
    measure_all
    same "$(results mode status)" 'fault:crashed right:ok'
}

@test "points that cannot launch take no GPU time" {
    cat >big.cu <<'END'
extern "C" __global__ void big(double *a, int n)
{
    double r[60];
    for (int i = 0; i < 60; i++) r[i] = a[i];
    for (int j = 0; j < n; j++)
        for (int i = 0; i < 60; i++) r[i] = r[i] * r[(i + 1) % 60] + j;
    for (int i = 0; i < 60; i++) a[i] = r[i];
}
END
    cat >space.yaml <<'END'
parameters: {threads: [1024, 2048], bytes: [0, 300000]}
cuda:
  source: big.cu
  kernel: big
  block: threads
  grid: 1
  shared: bytes
  arguments: [{name: a, type: double, count: 60}, {name: n, type: int, value: 1}]
END
    TEST_GPU_LOG=$PWD/launches measure_all
    same "$(results status)" 'invalid invalid invalid invalid'
    run notes
    contains "$output" 'each of 1024 threads can have only 64'
    contains "$output" 'block.x must be a whole number from 1 to 1024, not 2048'
    contains "$output" 'a block needs 300000 bytes of shared memory'
    run -1 grep '^big' launches
}

@test "a device that is gone stops the study and loses no point" {
    modes_space 'mode: [right, rounded], block: [32, 64]'
    export TEST_GPU_LOST=$PWD/lost
    TEST_GPU_LIFETIME=15 run -1 measure_all
    contains "$output" 'CUDA error 999'
    same "$(results status)" ok
    rm lost
    gpudse measure study.db
    same "$(results status)" 'ok ok ok ok'
}

@test "an edited header, another timer or another device starts a new revision" {
    modes_space 'mode: [right], block: [64]' 'verify: false'
    measure_all
    printf '  timeout: 30\n  flops: 256\n' >>space.yaml
    run -0 measure_all
    [[ $output != *revision* ]]

    echo '#define FACTOR 4' >factor.h
    run -0 gpudse measure study.db
    contains "$output" 'included files'
    GPUDSE_TIMER=events run -0 gpudse measure study.db
    contains "$output" timer
    GPUDSE_TIMER=events TEST_DRIVER_CAPABILITY=80 run -0 gpudse measure study.db
    contains "$output" 'compute capability'
}

@test "a second study cannot measure on a GPU that is in use" {
    modes_space 'mode: [hang], block: [64]' 'verify: false' 'timeout: 60'
    gpudse sample study.db space.yaml --design=full >/dev/null
    cp study.db other.db
    TEST_GPU_LOG=$PWD/launches gpudse measure study.db 3>&- &
    first=$!
    # Only a worker that has claimed the GPU gets as far as the warm-up's launches.
    for _ in $(seq 300); do
        [ "$(grep -cs sweep launches)" -gt 8 ] 2>/dev/null && break
        sleep 0.1
    done
    run gpudse measure other.db
    kill "$first"
    wait "$first" || true
    same "$status" 1
    contains "$output" 'another gpudse is measuring'
}

@test "timings are kept when counters are not permitted" {
    needs_counters
    modes_space 'mode: [right], block: [64]' 'verify: false'
    TEST_GPU_COUNTERS=forbidden run -0 measure_all --counters
    contains "$output" 'measuring without counters'
    contains "$output" administrators
    same "$(results status time dram__bytes_read_sum)" 'ok:0.02:?'
}

@test "a misspelt counter is a usage error" {
    needs_counters
    modes_space 'mode: [right], block: [64]'
    run -2 measure_all --counters=dram__bytes_red.sum
    contains "$output" "did you mean 'dram__bytes_read.sum'?"
}

@test "an objective that reads a counter needs it to be measured" {
    modes_space 'mode: [right], block: [64]'
    echo 'objective: {minimize: dram__bytes_read_sum}' >>space.yaml
    run -1 measure_all
    contains "$output" 'name it in --counters'
}

@test "a part of the SMs gets timings without counters" {
    needs_counters
    modes_space 'mode: [right], block: [64], gpu_sms: [0, 2]' 'verify: false'
    measure_all --counters
    same "$(results gpu_sms time gpu__time_duration_sum)" '0:0.02:20000 2:0.04:'
    contains "$(notes)" 'no counters on a part of the SMs'
}

@test "CUDA events take over when CUPTI cannot trace" {
    needs_counters
    modes_space 'mode: [right], block: [64]' 'verify: false'
    for trouble in refused untimed spoilt; do
        rm -f study.db
        TEST_GPU_TRACE=$trouble run -0 measure_all --counters
        contains "$output" 'timing with CUDA events'
        holds "$(results time) > 0.0199 && $(results time) < 0.0201"
    done
}

@test "energy that the GPU cannot report is refused before any run" {
    modes_space 'mode: [right], block: [64]' 'energy: 1'
    TEST_GPU_WATTS=0 run -1 measure_all
    contains "$output" 'cannot measure energy'
}

@test "arguments that do not match the kernel are refused" {
    modes_space 'mode: [right], block: [64]' 'verify: false'
    sed 's/type: int,/type: int64,/' space.yaml >wide.yaml
    contains "$(gpudse try wide.yaml 2>&1)" "argument 2 has 4 bytes, but 'count' has 8"
    sed '/name: count/d' space.yaml >short.yaml
    contains "$(gpudse try short.yaml 2>&1)" 'takes more than the 1 arguments given'
    sed 's/count: 1,/count: 2,/' space.yaml >large.yaml
    contains "$(gpudse try large.yaml 2>&1)" "'offset' has room for 4 bytes, not 8"
}

@test "devices lists every GPU, and the counters of one" {
    needs_counters
    TEST_DRIVER_DEVICES=2 run -0 gpudse devices --backend=cuda
    same "$(column counters <<<"$output" | paste -s -d ' ')" 'yes yes'
    gpudse devices --counters | grep -q '^dram__bytes_read.sum,.*DRAM'
    TEST_DRIVER_DEVICES=0 gpudse devices --chip=GA100 | grep -q '^lts__t_sector_hit_rate'
    refused 1 "there is no GPU '1'" devices --backend=cuda --device=1
}
