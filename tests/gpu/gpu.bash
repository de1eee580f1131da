# Runs gpudse on the test driver, whose kernels run on the CPU and whose times are scripted.
load ../support/common
load ../gpu/results

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache TEST_GPU_HOST=$PWD
    export LD_LIBRARY_PATH=$BUILD_DIR/tests/kernels/driver/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# CUPTI opens its metrics with RTLD_DEEPBIND, which AddressSanitizer refuses.
needs_counters() {
    if grep -q __asan_init "$BUILD_DIR/gpudse"; then
        skip 'CUPTI cannot load its metrics under AddressSanitizer'
    fi
}

# modes_space PARAMETERS [LINE...]: write space.yaml for modes.cu, with more lines in its section.
modes_space() {
    cp "$SOURCE_DIR/tests/gpu/modes.cu" .
    echo '#define FACTOR 3' >factor.h
    cat >space.yaml <<END
parameters: {$1}
cuda:
  source: modes.cu
  kernel: scale<float>
  block: block
  grid: 128 // block
  arguments:
    - {name: values, type: float, count: 128, fill: random, output: true}
    - {name: count, type: int, value: 128}
    - {name: offset, type: float, count: 1, fill: 0.5, memory: constant}
END
    shift
    printf '  %s\n' "$@" >>space.yaml
}
