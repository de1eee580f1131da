#!/usr/bin/env bats
# libgpusmm from the outside: its environment, its cache and its users' languages.
load ../support/common
load driver

# table FILE ROW
table() {
    printf '%s\n' table_version,operation,precision,compute_capability,m,n,k,family,instruction,stages \
        "$2" >"$1"
}

# With this, whatever runs came from the cache.
without_compiler() {
    TEST_DRIVER_REFUSE=-std=c++17 "$@"
}

@test "a kernel is compiled once, and again if its cache entry is damaged" {
    run -3 without_compiler client 4 4 5
    contains "$output" 'cannot compile'
    client 4 4 5
    without_compiler client 4 4 5
    run -3 without_compiler client 4 4 6
    TEST_DRIVER_CAPABILITY=80 run -3 without_compiler client 4 4 5

    entry=$(echo cache/gpusmm/*)
    cp "$entry" whole
    head -c 1000 whole >"$entry"
    run -3 without_compiler client 4 4 5
    cp whole "$entry"
    printf damage | dd of="$entry" bs=1 seek=3000 conv=notrunc status=none
    run -3 without_compiler client 4 4 5
    client 4 4 5
    without_compiler client 4 4 5
}

@test "processes that start at once share one private cache entry" {
    export GPUSMM_CACHE=deep/shared/folder
    seq 5 | xargs -P 5 -I{} client 2 3 4
    entries=("$GPUSMM_CACHE"/*)
    [ ${#entries[@]} -eq 1 ]
    [ "$(stat -c %a "$GPUSMM_CACHE")" = 700 ]
    without_compiler client 2 3 4
}

@test "a cache that cannot be written costs only time" {
    touch file
    GPUSMM_CACHE=file/folder client 1 1 1
}

@test "GPUSMM_TABLE chooses the kernel, and the last table wins" {
    table old.csv 1,stack,f64,9.0,13,13,13,shared,fma,1
    table new.csv 1,stack,f64,9.0,13,13,13,staged,fma,3
    GPUSMM_VERBOSE=1 GPUSMM_TABLE=old.csv:new.csv run -0 client 13 13 13
    [[ $output == 'gpusmm: stack f64 13x13x13: family=staged,'*',stages=3,'*' from new.csv' ]]
}

@test "a row that is invalid or does not compile gives way to the rule" {
    export GPUSMM_VERBOSE=1 GPUSMM_TABLE=t.csv
    table t.csv 1,stack,f64,9.0,13,13,13,shared,m8n8k4,1
    run -0 client 13 13 13
    contains "$output" 'from t.csv cannot be used: this family does not use this instruction'
    contains "$output" 'from the rule'
    table t.csv 1,stack,f64,9.0,13,13,13,staged,fma,4
    TEST_DRIVER_REFUSE=-DSTAGES=4 run -0 client 13 13 13
    contains "$output" 'from t.csv cannot be used: cannot compile'
    contains "$output" 'from the rule'
}

@test "a GPUSMM_TABLE that cannot be read is an error" {
    GPUSMM_TABLE=missing.csv run -3 client 5 5 5
    contains "$output" 'missing.csv: No such file'
    printf 'SQLite format 3\0' >study.db
    GPUSMM_TABLE=study.db run -3 client 5 5 5
    contains "$output" 'save it as CSV'
}

@test "the shared library exports its header's functions and nothing else" {
    diff <(nm -D --defined-only --format=just-symbols "$BUILD_DIR/kernels/.libs/libgpusmm.so" | sort) \
        <(grep -o 'gpusmm_[a-z_]*(' "$SOURCE_DIR/kernels/gpusmm.h" | tr -d '(' | sort -u)
}

# build COMPILER ARGUMENT...: link ./user with the shared library, and with any sanitizer it has.
build() {
    local compiler sanitizers
    read -ra compiler <<<"$(configured "$1")"
    mapfile -t sanitizers < <(configured CFLAGS | grep -o -e '-fsanitize=[a-z,]*')
    shift
    "${compiler[@]}" "${sanitizers[@]}" -o user "$@" -L"$BUILD_DIR/kernels/.libs" -lgpusmm
    LD_LIBRARY_PATH+=:$BUILD_DIR/kernels/.libs
}

@test "a C++ program without a GPU gets a code and a message" {
    cat >user.cc <<'END'
#include <cstdio>
#include <gpusmm.h>
int main() {
    double x = 0;
    int32_t entry[3] = {0};
    int status = gpusmm_dstack(0, 1, 1, 1, entry, 1, 0, &x, &x, &x);
    std::puts(gpusmm_last_error());
    return status;
}
END
    build CXX -pedantic-errors -I"$SOURCE_DIR/kernels" user.cc
    TEST_DRIVER_DEVICES=0 run -2 ./user
    contains "$output" 'no usable NVIDIA GPU: cuInit'
}

@test "a Fortran program gets what matmul does" {
    [ -n "$(configured FORTRAN)" ] || skip "no Fortran compiler"
    build FORTRAN "$SOURCE_DIR/kernels/gpusmm.f90" "$BATS_TEST_DIRNAME/user.f90" \
        "$BUILD_DIR/tests/kernels/driver/.libs/libcuda.so"
    ./user
}
