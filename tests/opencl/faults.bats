#!/usr/bin/env bats
# What goes wrong on an OpenCL device.
load opencl

# tried EDIT PART: the point of space.yaml, after the sed command EDIT, fails with PART.
tried() {
    sed "$1" space.yaml >edited.yaml
    run -1 gpudse try edited.yaml
    contains "$output" "$2"
}

@test "a kernel that hangs or overflows its stack costs one point" {
    modes_space 'right, hang, overflow, rounded' 'timeout: 3'
    measure_all
    same "$(results mode status)" 'hang:timeout overflow:crashed right:ok rounded:ok'
}

@test "a crash is one point's through a launcher too" {
    modes_space 'right, stray'
    measure_all --launcher=env
    same "$(results mode status)" 'right:ok stray:crashed'
}

@test "a default reference that fails makes way for another" {
    for mode in stray:crashed hang:timeout overrun:wrong_result typo:build_failed; do
        rm -f study.db
        modes_space "${mode%:*}, right" 'timeout: 3'
        measure_all
        contains "$(results mode status)" "$mode"
        contains "$(results mode status)" right:ok
    done
}

@test "a named reference that crashes stops the study, and no point is blamed" {
    modes_space 'right, rounded' 'verify: {reference: {mode: stray}}'
    run -1 measure_all
    contains "$output" 'the reference point crashed the worker'
    same "$(results status)" ''
}

@test "a kernel that does not match its section is refused" {
    modes_space right 'verify: false'
    tried 's/int count/float count/' "argument 2 has the type int, but 'count' has float"
    tried 's/int count/long count/' "argument 2 the 8 bytes of 'count'"
    tried 's/float values.*,/long values = 1,/' "argument 1 is a buffer, but 'values' is a scalar"
    tried 's/, int count.*//' 'the kernel takes 2 arguments, not 1'
    tried 's/block: 64/block: 2**20/' 'block.x must be a whole number from 1 to'
    tried 's/\[128\] = random/[10**12]/' 'allocating'
    tried 's/float values.*random/uchar values[512] = i/' "cannot fill 'values': at i=256"
    tried '/source:/a\  kernel: scael' "did you mean 'scale'?"
    tried '/source:/a\  options: [-cl-nonsense]' 'build_failed: Invalid build option: -cl-nonsense'
    echo 'kernel void other(void) {}' >>modes.cl
    tried '' 'several kernels (scale other)'
}

@test "headers are the source's own wherever gpudse runs, and an edit starts a revision" {
    mkdir -p 'my kernel/more headers'
    (cd 'my kernel' && modes_space right 'options: ["-Imore headers"]')
    echo '#include <inner.h>' >'my kernel/factor.h'
    echo '#define FACTOR 3' >'my kernel/more headers/inner.h'
    echo '#error not this one' >factor.h
    gpudse tune 'my kernel/study.db' 'my kernel/space.yaml'

    mv 'my kernel' moved
    run -0 gpudse measure moved/study.db
    [[ $output != *revision* ]]
    echo '#define FACTOR 4' >'moved/more headers/inner.h'
    run -0 gpudse measure moved/study.db
    contains "$output" 'included files'
    echo '/* edited */' >>moved/modes.cl
    run -0 gpudse measure moved/study.db
    contains "$output" source
}

@test "a cold cache, and PoCL without its cache of kernels, measure too" {
    modes_space 'right, typo' 'cache: cold'
    POCL_KERNEL_CACHE=0 measure_all
    same "$(results mode status)" 'right:ok typo:build_failed'
}

@test "on a CPU, builds run in several processes, and none overlaps a timed run" {
    use_layer
    modes_space 'right, rounded'
    sed -i 's/{mode:/{unused: 1..5, mode:/' space.yaml
    measure_all --jobs=2
    same "$(results status | tr ' ' '\n' | sort -u)" ok
    # Only the worker waits for its queue. Another process is busy from its build until the worker's.
    worker=$(awk '$2 == "finished" { n[$1]++; if (n[$1] == 2) { print $1; exit } }' calls)
    awk -v worker="$worker" '
        $1 != worker && $2 == "build" { pending++; builders[$1] }
        $1 == worker && $2 == "built" { pending-- }
        $1 == worker && $2 == "launch" { timing = 1; launches++ }
        $1 == worker && $2 == "finished" { timing = 0 }
        timing && pending { print "overlap at line " NR; exit 1 }
        END { for (pid in builders) count++; exit !(count == 2 && launches >= 40 && !(timing && pending)) }' calls
}

@test "on a GPU, the worker builds by itself and warms up, and a fault costs one point" {
    use_layer
    modes_space 'right, wrong, rounded'
    sed -i '1i #if mode == 2\n#define scale faulty\n#endif' modes.cl
    sed -i 's/\[right, wrong, rounded\]/[0, 2, 1]/' space.yaml
    TEST_CL_GPU=$$ TEST_CL_FAULT=faulty measure_all
    same "$(results mode status)" '0:ok 1:ok 2:crashed'
    contains "$(notes)" 'the kernel faulted: CL_INVALID_COMMAND_QUEUE'
    same "$(awk '$2 == "build" { print $1 }' calls | sort -u)" "$(awk '$2 == "finished" { print $1 }' calls | sort -u)"
    counted=$(results launches | tr ' ' '+' | sed 's/^+//')
    holds "$(grep -c launch calls) > $counted + 5" # more than the checks and the references
}

@test "a point that is run again is not built again" {
    use_layer
    modes_space right 'verify: false'
    gpudse tune study.db space.yaml --jobs=1
    contains "$(results status)" 'ok ok ok'
    same "$(grep -c built calls)" 2 # by the precompiler and the worker
}

@test "declarations take qualifiers, conditions, commas in brackets and a final comma" {
    echo 'kernel void copy(global uint *to, constant uint *from, int n) { to[0] = from[n]; }' >k.cl
    cat >space.yaml <<'END'
parameters: {size: [1]}
opencl:
  source: k.cl
  block: 1
  grid: 1
  arguments:
    - {name: to, type: uint, count: 1, expect: 9}
    - constant const uint32_t from[8 if size == 1 else 1] = 9 * (i == 3), int n = min(3, 4),
END
    same "$(gpudse try space.yaml | column status)" ok
}
