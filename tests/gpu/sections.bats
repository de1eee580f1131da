#!/usr/bin/env bats
# The cuda: and smm: sections, which are checked without a GPU or a toolkit.
load gpu
export TEST_DRIVER_DEVICES=0

# refuses EDIT PART: space.yaml after the sed command EDIT is refused with PART.
refuses() {
    sed "$1" space.yaml >edited.yaml
    refused 1 "$2" space edited.yaml
}

@test "without a GPU, spaces are sampled and measuring says what is missing" {
    refused 1 'no usable NVIDIA GPU' devices --backend=cuda
    for space in smm-stack-f64 "$SOURCE_DIR/data/stencil/space.yaml"; do
        rm -f study.db
        gpudse sample study.db "$space" --design=random --runs=3 >points.csv
        same "$(wc -l <points.csv)" 4
        refused 1 'no usable NVIDIA GPU' measure study.db
    done
}

@test "slips in a cuda section are named, with their line" {
    modes_space 'mode: [right], block: [64]'
    refuses 's/  grid:/  gird:/' "did you mean 'grid'?"
    refuses '/  grid:/d' "needs 'grid'"
    refuses 's|128 // block|128 // blok|' 'edited.yaml:6'
    refuses 's/block: block/block: [1, 1, 1, 1]/' 'one to three dimensions'
    refuses 's/type: int,/type: flaot,/' "edited.yaml:9: unknown type 'flaot'; did you mean 'float'?"
    refuses 's/value: 128/value: 128, fill: 1/' 'is a scalar and takes no fill'
    refuses 's/count: 128, //' 'needs a value, or a count or a file'
    refuses 's/name: count/name: values/' "two arguments are called 'values'"
    refuses 's/fill: random/fill: randon/' "did you mean 'random'?"
    refuses 's/fill: random/fill: i + block/' 'an expression of the index i'
    refuses 's/fill: random/memory: local/; s/, output: true//' "give its bytes as 'shared'"
    refuses 's/- {name: count.*/- int[] count/' "edited.yaml:9: 'int[] count' declares no argument"
    refuses 's/- {name: count.*/- innt count = 3/' "edited.yaml:9: unknown type 'innt'"
    refuses 's/- {name: count.*/- float count = random/' "give 'count' a count"
    refuses '/kernel:/a\  global: 128' "either 'grid' or 'global'"
    refuses 's/fill: random/fill: random, range: [2, 1]/' 'range must be'
    refuses 's/type: float, count: 1, fill: 0.5/type: int8, count: 1, fill: 128/' 'from -128 to 127'
    refuses 's/memory: constant/memory: constant, output: true/' 'cannot be an output'
    refuses '/kernel:/a\  cache: hot' 'cold or warm'
    refuses '/kernel:/a\  verify: {reference: {blok: 1}}' "did you mean 'block'?"
    refuses 's/\[right\]/["a\\nb"]/' 'cannot be a macro'
}

@test "GPU parameters and metrics are checked before any GPU time is spent" {
    modes_space 'mode: [right], block: [64]'
    refuses 's/mode:/gpu_sm: [8], &/' "did you mean 'gpu_sms'?"
    refuses 's/mode:/gpu_carveout: [0, 101], &/' 'from -1 to 100, not 101'
    refuses 's/mode:/gpu_registers: [16], &/' 'from 24 to 255'
    refuses 's/mode:/gpu_load_cache: [l2], &/' 'default, ca, cg'
    refuses 's/mode:/power: [1], &/' "'power' is the name of a metric"
    refuses '1a objective: {minimize: enrgy * time}' "did you mean 'energy'?"
}

@test "a file that is missing or no raw array is named before the GPU is opened" {
    modes_space 'mode: [right], block: [64]'
    [[ $(gpudse devices --backend=cuda 2>&1) != *'built without'* ]] || skip 'built without the toolkit'
    sed -i 's/fill: random/file: values.bin/' space.yaml
    refused 1 'values.bin: No such file' try space.yaml
    printf 12345 >values.bin
    refused 1 'not a raw array of 4-byte elements' try space.yaml
    printf '\223NUMPY..' >values.bin
    refused 1 "NumPy's header" try space.yaml
    rm modes.cu
    refused 1 'modes.cu' try space.yaml
}

@test "slips in an smm space are named" {
    gpudse space smm-stack-f64 --format=yaml >space.yaml
    refuses 's/operation: stack/operation: stacks/' "'operation: stack', or another of: batched"
    refuses '/  slab:/d' "needs the parameter 'slab'"
    refuses 's/staged/stagged/' "did you mean 'staged'?"
    refuses 's/80\]/300]/' 'from 1 to 256, not 300'
    refuses '/^parameters:/a\  gpu_registers: [64]' "own parameter 'registers'"
}
