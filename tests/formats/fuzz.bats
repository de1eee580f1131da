#!/usr/bin/env bats
# libFuzzer on the readers, under ASan and UBSan. FUZZ_SECONDS sets the time for each.
load ../support/common

compile() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs glib-2.0 yaml-0.1 zlib gsl)
    clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined \
        -fno-sanitize-recover=all -Qunused-arguments -I"$SOURCE_DIR/src" "$@" "${flags[@]}" -lcsv
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' >probe.c
    if compile probe.c -o probe 2>/dev/null; then
        compile -c "$SOURCE_DIR"/src/{space,formats}/*.c "$BATS_TEST_DIRNAME/fuzz/builtin.c" \
            "$SOURCE_DIR"/src/base/{error,metric,output,points,random,status,value}.c \
            "$SOURCE_DIR"/src/dataset/{objective,runs}.c
    fi
}

# fuzz TARGET: start from the files in the working folder.
fuzz() {
    [ -e "$BATS_FILE_TMPDIR/probe" ] || skip 'needs clang with libFuzzer'
    compile "$BATS_TEST_DIRNAME/fuzz/$1.c" "$BATS_FILE_TMPDIR"/*.o -o "$BATS_FILE_TMPDIR/$1"
    "$BATS_FILE_TMPDIR/$1" -seed=1 -max_total_time="${FUZZ_SECONDS:-15}" -max_len=2048 -timeout=60 \
        -close_fd_mask=2 -verbosity=0 -artifact_prefix="$BUILD_DIR/fuzz-" . >/dev/null
}

@test "expressions" {
    echo '2 <= x*y // 3 <= 0x40 and not z == "row" or min(x, -y) % 2 ** 1e1 in range(1, 9, 2)' >a
    echo "[1, 2.5][x] if y & 1 << ~x else math.ceil(abs(\`z\`) / gcd(x, y))" >b
    echo '[1] + list(i * j for i in range(4) for j in (2, 3) if i not in [j])' >c
    fuzz expr
}

@test "tables" {
    printf 'Title,,\nx,y,status,t\n1,"a, b",ok,0.5\n2,c,timeout,\n' >a
    printf 'x;t\r\n1.024;1 234,5\r\n' >b
    printf 'id,x,valid,real_time,time_unit\n,,,ms,\n1,a_mean,no,2 ms,us\n2,a_stddev,yes,1,s\nTotal,,,3,\n' >c
    printf 'x,status,t,e,goal,run_id,device,fingerprint\n007,ok,1,2,minimize maximize; e < 3,,G,x0123456789ab\n' >d
    printf '[{"x": true, "t": 1, "state": "PRUNED"}]' >e
    cp "$BATS_TEST_DIRNAME"/{cache,t4}.json .
    fuzz table
}

@test "space files and T1" {
    printf '%s\n' 'problem: {n: &a [1..3, 8]}' 'parameters: {x: *a, y: 0.1..0.5 step 0.2, z: [a, "1.10"]}' \
        'derived: {d: x * n}' 'constraints: [2 <= d <= 8 or z == "a"]' \
        'objective: {minimize: time * y, aggregate: geomean}' >a
    cp "$BATS_TEST_DIRNAME/t1.json" .
    fuzz space
}
