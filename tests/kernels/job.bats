#!/usr/bin/env bats
# libgpusmm in a job of many threads and ranks: the tensor cores' self-test, and the log of shapes.
load ../support/common
load driver

# These tests share their compiled kernels.
job() {
    GPUSMM_CACHE=$BATS_FILE_TMPDIR/cache "$@"
}

# totals FILE: each shape of a log once, with its sums.
totals() {
    awk -F, 'NR > 1 { key = $1 " " $2 " " $3 "x" $4 "x" $5; c[key] += $6; p[key] += $7; f[key] += $8 }
        END { for (key in c) print key, c[key], p[key], f[key] }' "$1" | sort
}

@test "sound tensor cores are used, in silence" {
    run -0 job rank 4 1
    [ -z "$output" ]
    GPUSMM_VERBOSE=1 run -0 job rank 4 1
    [ "$(grep -c 'instruction=m.* from the rule$' <<<"$output")" -eq 2 ]
    [ ${#lines[@]} -eq 2 ]
}

@test "each fault in the lanes' layout gives right products and one message" {
    for fault in 1 2 3; do
        TEST_DRIVER_MMA_FAULT=$fault run -0 job rank 4 1
        [ ${#lines[@]} -eq 1 ]
        contains "$output" 'm16n8k8 gave a wrong answer in a self-test at compute capability 9.0'
    done
}

@test "without the self-test, that fault gives wrong products" {
    TEST_DRIVER_MMA_FAULT=1 run -1 client 13 9 5 '#pragma once' '#pragma once'
    contains "$output" 'wrong result'
}

@test "a table's tensor cores are tested too" {
    printf '%s\n' table_version,operation,precision,compute_capability,m,n,k,family,instruction,tile_m,tile_n \
        1,stack,f64,9.0,13,9,5,staged,m8n8k4,1,1 >t.csv
    GPUSMM_TABLE=t.csv GPUSMM_VERBOSE=1 TEST_DRIVER_MMA_FAULT=3 run -0 job rank 1 1
    contains "$output" 'from t.csv cannot be used: the tensor cores failed their self-test'
    [ "$(grep -c 'instruction=fma.* from the rule$' <<<"$output")" -eq 2 ]
}

@test "a Hopper with slow FP64 gets plain multiply-adds" {
    GPUSMM_VERBOSE=1 TEST_DRIVER_NAME='NVIDIA H20' run -0 job rank 1 1
    [ "$(grep -c instruction=fma <<<"$output")" -eq 2 ]
    GPUSMM_VERBOSE=1 TEST_DRIVER_NAME='NVIDIA GH200 480GB' run -0 job rank 1 1
    [[ $output != *instruction=fma* ]]
}

@test "all threads of all ranks add up in one log" {
    job rank 1 1
    seq 20 | GPUSMM_LOG=log.csv job xargs -P 20 -I{} rank 3 5
    [ "$(head -n 1 log.csv)" = operation,precision,m,n,k,calls,products,flops ]
    [ "$(totals log.csv)" = $'batched cf64 5x5x5 300 3000 3000000\nstack f64 13x9x5 60 600 702000' ]
}

@test "a job that is killed leaves a log" {
    job rank 1 1
    GPUSMM_LOG=log.csv job rank 1 2 kill
    [ "$(totals log.csv)" = $'batched cf64 5x5x5 3 30 30000\nstack f64 13x9x5 1 10 11700' ]
}

@test "a log that cannot be written costs one message" {
    GPUSMM_LOG=missing/log.csv run -0 job rank 3 1
    [ "$output" = 'gpusmm: cannot write the file that GPUSMM_LOG names: No such file or directory' ]
    GPUSMM_LOG=/dev/full run -0 job rank 3 1
    [ "$output" = 'gpusmm: cannot write the file that GPUSMM_LOG names: No space left on device' ]
}
