# Runs gpudse on PoCL, which really compiles the kernels and runs them on the CPU.
# TEST_ICD may name the .icd file of another runtime.
load ../support/common
load ../gpu/results

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export POCL_CACHE_DIR=$BATS_RUN_TMPDIR/pocl OCL_ICD_VENDORS=${TEST_ICD:-pocl.icd}
    gpudse devices --backend=opencl >/dev/null 2>&1 || skip 'needs the OpenCL headers and PoCL'
}

# Put layer.c in front of PoCL.
use_layer() {
    export OPENCL_LAYERS=$BUILD_DIR/tests/opencl/.libs/layer.so TEST_CL_LOG=$PWD/calls
    [ -e "$OPENCL_LAYERS" ] || skip 'needs the header for OpenCL layers'
}

# modes_space MODES [LINE...]: write space.yaml for modes.cl, with more lines in its section.
modes_space() {
    cp "$SOURCE_DIR/tests/opencl/modes.cl" .
    echo '#define FACTOR 3' >factor.h
    cat >space.yaml <<END
parameters: {mode: [$1]}
opencl:
  source: modes.cl
  block: 64
  global: 128
  arguments: float values[128] = random, int count = 128
END
    shift
    printf '  %s\n' "$@" >>space.yaml
}
