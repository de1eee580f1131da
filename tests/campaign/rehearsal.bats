#!/usr/bin/env bats
# The whole campaign on the test driver, from a copy of the bundle. The driver's times are scripted,
# so this shows that every step runs and is added up, and nothing about speed.
load ../support/common

setup_file() {
    make -s -C "$BUILD_DIR" bundle
    cp -R "$BUILD_DIR/bundle" "$BATS_FILE_TMPDIR/moved here"
}

script=() # more variables for the test driver

campaign() {
    env -i PATH=/usr/bin:/bin HOME="$PWD" TEST_GPU_HOST="$PWD" TEST_GPU_COUNTERS="${counters-forbidden}" "${script[@]}" \
        LD_LIBRARY_PATH="$BUILD_DIR/tests/kernels/driver/.libs" "$BATS_FILE_TMPDIR/moved here/campaign" \
        --settings="$SOURCE_DIR/tests/campaign/rehearsal.conf" --output=out "$@"
}

@test "the bundle is under 40 MB and needs only the C library from the node" {
    cd "$BATS_FILE_TMPDIR/moved here"
    [ "$(du -sb | cut -f1)" -lt 40000000 ]
    ldd bin/* | grep '=>' | grep -v 'moved here' | awk '{ print $1 }' | sort -u >"$BATS_TEST_TMPDIR/foreign"
    run -1 grep -Ev '^lib(c|m|mvec)\.so' "$BATS_TEST_TMPDIR/foreign"
}

@test "the checks catch made-up counters, lost energy and an inflated duration, and do without forbidden counters" {
    script=(TEST_GPU_ENERGY=0.25)
    counters='' run -1 campaign --time=900 check roofs summary
    contains "$output" '2 steps failed'
    contains "$output" 'hold; not dram__bytes_read.sum; not dram__bytes_write.sum; not watts by the energy count'
    [ "$(grep -c 'duration counter.*,yes' out/check/counters.csv.part)" -eq 2 ]
    grep -x copy,2,GB/s out/roofs.csv

    script=()
    counters=gaps run -1 campaign --time=600 check
    grep -x 'ms of 1 blocks by the duration counter against the trace,0.03,0.01,no' out/check/counters.csv.part
    grep '^watts.*,200,yes' out/check/energy.csv

    run -0 campaign --time=600 check
    [ "$output" = check/counters.csv ]
    [ "$(grep -c '^self-test.*,1,1,yes' out/check/self-test.csv)" -eq 4 ]
    [ "$(grep -c '^wrong elements.*,0,0,yes' out/check/mma.csv)" -eq 4 ]
    [ "$(grep -c ^right out/check/families.txt)" -ge 4 ]
}

@test "a kernel that fails stops the later stages, and a CUPTI that fails does not" {
    script=(TEST_GPU_TRACE=refused)
    run -0 campaign --time=600 roofs
    contains "$(cat out/log.txt)" 'timing with CUDA events'

    rm out/roofs.csv
    script=(TEST_DRIVER_REFUSE=-minimal)
    run -1 campaign --time=600 check roofs
    contains "$output" 'FAILED: check/families.txt'
    [ ! -e out/roofs.csv ]
}

@test "tuning stops at its time limit, resumes, and leads to tables and every benchmark" {
    run -3 campaign --time=1 roofs tune tables bench
    printf 'm,n,k,gflops\n2,2,2,1\n3,1,2,1\n' >peer.csv
    run -0 campaign --time=900 --peer=peer.csv untuned
    contains "$output" 'stack-f64, untuned, 1 shapes'
    contains "$output" '(target 1.1x)'
    echo 'counters allowed,1,1,noted' >out/check/counters.csv
    counters='' campaign --time=900 tune tables bench
    [ "$(wc -l <out/tables/stack-f64.csv)" -eq 28 ]
    summary=$(cat out/summary.txt)
    for part in 'card: Test driver' 'roofs: copy' 'm16n8k16' 'batched-f64, untuned, 2 shapes' \
        'batched-f64, tuned, 2 shapes' 'slower than cuBLAS' '(target 1.3x)' 'stack-f64, table against rule' \
        'plan, blocks of 2,3, untuned:' 'plan, blocks of 2,3, tuned:' \
        'dense search of 2 unseen shapes' 'baseline on 2 unseen shapes' 'points a second' \
        'repeat runs of 3 points differ by 0.00%' 'error on 2 fresh ones'; do
        contains "$summary" "$part"
    done

    run -0 --separate-stderr campaign --time=900 tables bench
    [ "$output" = "$summary" ]
    # shellcheck disable=SC2154 # run sets it
    [ -z "$stderr" ]

    rm out/tables/*.csv
    run -0 --separate-stderr campaign --time=900 bench
    [ "$output" = "$summary" ]
    [ "$(wc -l <out/tables/stack-f64.csv)" -eq 28 ]

    # Only a table that was faster than the rule is shipped. It loads, and its runs replay.
    printf 'm,n,k,ms\n2,2,2,2\n' | tee out/bench/{stack-f64-rule,batched-f64-table}.csv
    printf 'm,n,k,ms\n2,2,2,1\n' | tee out/bench/{stack-f64-table,batched-f64-rule}.csv
    sed -i '2s/$/,1,1/' out/bench/{stack,batched}-f64-{rule,table}.csv
    run -0 campaign --time=900 ship
    contains "$output" 'batched-f64 is not shipped'
    shipped=test-driver-emulated-on-the-cpu-stack-f64.csv
    [ "$(ls out/ship/tables)" = $shipped ]
    GPUSMM_TABLE=out/ship/tables/$shipped GPUSMM_VERBOSE=1 LD_LIBRARY_PATH=$BUILD_DIR/tests/kernels/driver/.libs \
        run -0 "$BUILD_DIR/tests/gpu/multiply" stack f64 3 2 1
    [[ $output == *"from out/ship/tables/$shipped" ]]
    [ "$(zcat out/ship/recordings/$shipped.gz | column gpu__time_duration_sum | wc -l)" -ge 6 ]
    gpudse tune replay.db out/ship/recordings/$shipped.gz --problem=m,n,k --budget=3
}

@test "with a GPU, the demo tunes libgpusmm and times the table against a fixed configuration" {
    cat >space.yaml <<'END'
problem: {m: [4], n: [4], k: [4]}
parameters: {family: [shared], instruction: [fma], tile_m: [2], tile_n: [2], slab: [8], stages: [1],
  entries: [16, 32], load: [normal], registers: [64]}
smm: {operation: stack, precision: f64, count: 4096}
END
    echo "demo_space=$PWD/space.yaml" >demo.conf
    campaign --time=600 --settings=demo.conf demo
    run cat out/demo.txt
    contains "$output" "Tuning libgpusmm's FP64 stacks on: Test driver"
    contains "$output" 'registers=64: 2.00x (geometric mean of these 1 shapes)'
}
