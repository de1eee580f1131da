#!/usr/bin/env bats
# What the opencl back end measures.
load opencl

@test "devices lists PoCL, and says what is missing without it" {
    run -0 --separate-stderr gpudse devices
    contains "${lines[-1]}" 'Portable Computing Language'
    same "$(column backend <<<"$output" | tail -n 1)" opencl
    refused 1 "there is no OpenCL device '9'" devices --backend=opencl --device=9
    modes_space right
    mkdir none
    OCL_ICD_VENDORS=$PWD/none refused 1 'install your GPU' try space.yaml
}

@test "the matrix product example is tuned, and beats its plainest point" {
    cp "$SOURCE_DIR"/data/matmul/* .
    sed -i 's/\[512\]/[128]/; s/WIDTH: .*/WIDTH: {levels: [1, 8, 16], default: 1}/' space.yaml
    gpudse tune study.db space.yaml --budget=6 >best.csv 2>messages
    run -1 grep Sanitizer messages
    same "$(results status | tr ' ' '\n' | sort -u)" ok
    plainest=$(gpudse export study.db | column time | head -n 1) # the default is measured first
    holds "$(column predicted <best.csv) < $plainest"
    IFS=': ' read -r gflops time _ <<<"$(results gflops time)"
    holds "($gflops * $time * 1e6 / 128^3 - 2) ^ 2 < 1e-9"
}

@test "each way of going wrong gets its status, and the other points still succeed" {
    modes_space 'right, rounded, wrong, overrun, stray, typo, greedy'
    run -0 measure_all
    [[ $output != *lost* && $output != *generated* ]]
    same "$(results mode status)" \
        'greedy:invalid overrun:wrong_result right:ok rounded:ok stray:crashed typo:build_failed wrong:wrong_result'
    run notes
    contains "$output" "the kernel writes past the end of 'values'"
    contains "$output" 'unlike the reference mode=right: values[77] is'
    contains "$output" "modes.cl:19:13: use of undeclared identifier 'nothing'"
    contains "$output" 'bytes of local memory'
}

@test "a T1 file is measured, with generated data, local memory and a reference argument" {
    cat >add.cl <<'END'
kernel void add(global float *sums, constant float *ramp, global const int *small, local float *tile)
{
    int i = get_global_id(0), own = get_local_id(0);
    tile[own] = ramp[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[i] = tile[own] + ADDED + (small[i] < 0 || small[i] > 5);
}
END
    cat >t1.json <<'END'
{"ConfigurationSpace": {"TuningParameters": [
   {"Name": "group", "Type": "int", "Values": [16]},
   {"Name": "ADDED", "Type": "int", "Values": [2, 3], "Default": 3}]},
 "KernelSpecification": {"Language": "OpenCL", "KernelName": "add", "KernelFile": "add.cl",
   "CompilerOptions": [""], "GlobalSize": {"X": "64"}, "LocalSize": {"X": "group"},
   "Arguments": [
     {"Name": "sums", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 64,
      "FillType": "Random"},
     {"Type": "float", "MemoryType": "Vector", "Size": 64, "FillType": "Generator", "DataSource": "2 * i"},
     {"Type": "int32", "MemoryType": "Vector", "Size": 64, "FillType": "Random", "FillValue": 5},
     {"Type": "float", "MemoryType": "Local", "Size": "group"}],
   "ReferenceArguments": [
     {"Name": "r", "TargetName": "sums", "FillType": "Generator", "DataSource": "2 * i + 3"}]}}
END
    run -0 gpudse space t1.json --format=yaml
    contains "$output" 'fill: normal, output: true, restore: false'
    gpudse tune study.db t1.json >best.csv
    same "$(gpudse export study.db | column ADDED | head -n 1)" 3
    same "$(results ADDED status | tr ' ' '\n' | sort -u | paste -s)" $'2:wrong_result\t3:ok'
}

@test "slips in an opencl section are named" {
    modes_space right 'shared: 64'
    refused 1 "space.yaml:7: OpenCL has no 'shared'" space space.yaml
    modes_space right
    echo 'objective: {minimize: energy}' >>space.yaml
    refused 1 "reads 'energy', which is not measured" space space.yaml
}
