#!/usr/bin/env bats
# Recordings and other tools' files, through the command line.
load ../support/common

HERE=$BATS_TEST_DIRNAME

# imported FILE [OPTION]...: its export from a new study.
imported() {
    rm -f new.db
    gpudse import new.db "$@" && gpudse export new.db
}

replayed() {
    rm -f new.db
    gpudse sample new.db "$@" --design=full >/dev/null && gpudse measure new.db >/dev/null &&
        gpudse export new.db
}

CACHE_RUNS='block_size_x,type,status,time,GB/s
32,float,build_failed,,
32,float4,ok,2.5,4
64,float,crashed,,
64,float4,ok,1.25,8
128,float,invalid,,'

@test "a cache imports and replays, whole, interrupted or gzipped" {
    head -n -1 "$HERE/cache.json" | sed '$s/}$/,/' | gzip >open.json.gz
    for file in "$HERE/cache.json" open.json.gz; do
        [ "$(imported "$file" | cut -d, -f1-5)" = "$CACHE_RUNS" ]
        [ "$(replayed "$file" | cut -d, -f1-5 | sort)" = "$(sort <<<"$CACHE_RUNS")" ]
    done
}

@test "T4 results import with their failures and their objective" {
    [ "$(imported "$HERE/t4.json")" = $'x,fast,status,GFLOP/s,time\n1,1,timeout,,\n2,0,ok,40,1.5\n3,1,wrong_result,90,' ]
    run -0 gpudse space "$HERE/t4.json"
    contains "$output" 'maximize GFLOP/s'
}

@test "exported CSV and T4 read back as the same runs" {
    printf '%s\n' 'x,status,Score (pts),e' '=a,ok,2,0.1' '"b, ""c""",ok,3,' 'd,timeout,,' \
        'e,crashed,,' 'f,invalid,,' 'g,build_failed,,' 'h,wrong_result,9,' >runs.csv
    imported runs.csv --maximize >first.csv
    gpudse export new.db --format=t4 >first.json
    imported first.csv | diff - first.csv
    imported first.json | diff - first.csv
    run -0 gpudse space first.json
    contains "$output" 'maximize Score (pts)'
    [ "$(grep -c '"configuration"\|"times"\|"invalidity"\|"correctness":' first.json)" = 28 ]
}

@test "0.3 and 0.30 are one level, with a byte-order mark too" {
    printf '\xef\xbb\xbfx,t\n0.3,1\n0.30,2\n' >runs.csv
    run -0 gpudse space runs.csv
    contains "$output" $'\nx,parameter,1,0.3'
}

@test "a replayed space holds nothing of the results, not even their order" {
    printf 'x,y,t\n2,b,1\n1,b,2\n1,a,\n' >runs.csv
    gpudse sample a.db runs.csv --design=random --runs=3 >a.points
    gpudse space runs.csv --format=yaml >a.yaml
    printf 'x,y,t\n1,a,5\n1,b,\n2,b,7\n' >runs.csv
    gpudse sample b.db runs.csv --design=random --runs=3 | diff - a.points
    gpudse space runs.csv --format=yaml | diff - a.yaml
}

@test "a space file narrows a recording with constraints" {
    printf 'x,y,t\n1,1,1\n1,2,2\n2,2,3\n3,1,4\n' >runs.csv
    printf '%s\n' 'parameters: {x: 1..2, y: 1..2}' 'constraints: [x * y < 4]' \
        'objective: {minimize: t}' 'replay: {file: runs.csv}' >space.yaml
    [ "$(replayed space.yaml | column t | sort | xargs)" = '1 2' ]
}

@test "a file joins a study in any column order and letter case" {
    echo 'parameters: {v: ["007", "7"], layout: [row], flag: [true, false]}' >space.yaml
    echo 'objective: {minimize: time}' >>space.yaml
    gpudse sample study.db space.yaml --design=full
    printf 'TIME,Flag,LAYOUT,V\n1,TRUE,Row,007\n2,0,row,7\n' >runs.csv
    gpudse import study.db runs.csv
    [ "$(gpudse export study.db)" = $'v,layout,flag,status,time\n007,row,true,ok,1\n7,row,false,ok,2' ]
}

@test "slips that make a level of their own are pointed out" {
    printf 'x,y,t\n1,row,1\n1O,Row,2\n' >runs.csv
    run -0 gpudse space runs.csv
    contains "$output" "'1O' among its numbers"
    contains "$output" 'other letter case'
}

@test "files that cannot be read are named with the cause" {
    seq -f '%g,1' 5000 | sed '1i x,t' | gzip | head -c 2000 >cut.csv.gz
    refused 1 'cut.csv.gz: its gzip data is damaged' space cut.csv.gz
    refused 1 'none.csv: No such file' space none.csv
    refused 1 'Is a directory' space .
    refused 1 'must be a file' space <(printf 'x,t\n1,1\n')
    printf 'source,t\n1,1\n' >runs.csv
    refused 1 "runs.csv: a column cannot be a parameter: 'source'" space runs.csv
}

@test "a T1 file is counted, and launched as Kernel Tuner does" {
    run -0 gpudse space "$HERE/t1.json"
    contains "$output" '32 of 48 combinations are valid; minimize time; cuda back end'
    run -0 gpudse space "$HERE/t1.json" --format=yaml
    contains "$output" 'grid: ["ceil(int(1000) / (int(block_size_x) * int(tile)))", "ceil(int(30) / (int(block_size_y)))", "1"]'
    contains "$output" '{name: "out", type: "float", count: "30000", fill: "0", output: true, restore: false}'
    contains "$output" 'memory: both, count: "25", fill: normal}'
    contains "$output" 'type: "int32", value: "1000"}'
}

@test "a T1 file without ProblemSize is launched by its GlobalSize" {
    sed '/"ProblemSize":/d; s/ProblemSize\[.\]/4/g' "$HERE/t1.json" >t1.json
    run -0 gpudse space t1.json --format=yaml
    contains "$output" 'grid: ["ceil((2000) / (block_size_x))", "ceil((7) / (block_size_y))", "1"]'
}

@test "a T1 file's reference arguments are verified" {
    sed 's/"Arguments"/"ReferenceArguments": [{"Name": "r", "TargetName": "out", "FillType": "BinaryRaw", "DataSource": "out.bin", "ValidationThreshold": 0.5}], &/' \
        "$HERE/t1.json" >t1.json
    run -0 gpudse space t1.json --format=yaml
    contains "$output" 'restore: false, expect: {file: "out.bin"}}'
    contains "$output" 'verify: {tolerance: 0, absolute: "0.5"}'
}

@test "a Vulkan T1 file is sampled, and says that it cannot be measured" {
    sed 's/"CUDA"/"Vulkan"/' "$HERE/t1.json" >t1.json
    run -0 gpudse sample study.db t1.json --design=full
    contains "$output" 'Vulkan, not CUDA or OpenCL'
    [ "$(grep -c '^[0-9]' <<<"$output")" = 32 ]
}

@test "T1 values are parsed, never executed, and errors have the file's own lines" {
    sed "s/\[1, 2\]/__import__('os').system('touch ran')/" "$HERE/t1.json" >t1.json
    refused 1 "t1.json:6: in the values of 'tile'" space t1.json
    [ ! -e ran ]
    sed 's/32 <= block_size_x/32 <= blok_size_x/' "$HERE/t1.json" >t1.json
    refused 1 't1.json:10: ' space t1.json
}
