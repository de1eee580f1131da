#!/usr/bin/env bats
# Older CUDA toolkits, from NVIDIA's wheels on PyPI: configure finds them as pip lays them out, the
# code compiles against their headers, and the tests that need no device pass with their libraries.
load ../support/common

# A make of our own, not a part of the one that runs the tests.
unset MAKEFLAGS MAKELEVEL MFLAGS TESTS TEST_LOGS CUDA_HOME

setup_file() {
    export wheels=${XDG_CACHE_HOME:-$HOME/.cache}/gpudse-tests
    make -s -C "$BUILD_DIR" distdir distdir="$BATS_FILE_TMPDIR/source"
}

# fetch VERSION: the wheels are kept from one run to the next.
fetch() {
    local folder=$wheels/cuda-$1
    [ ! -d "$folder" ] || return 0
    rm -rf "$folder.part"
    python3 -m pip install --quiet --no-deps --only-binary=:all: --target="$folder.part" \
        nvidia-cuda-{runtime,nvcc,nvrtc,cupti,cccl}-cu12=="$1.*"
    mv "$folder.part" "$folder"
}

# Take over the objects of the main build that include neither a header of CUDA nor config.h.
borrow_objects() {
    local record object
    find src models doe -name .deps -exec touch {}/.dirstamp {}/../.dirstamp \;
    find src models doe -name '*.Po' | while read -r record; do
        object=${record/.deps\//} object=${object%.Po}.o
        if [ -e "$BUILD_DIR/$object" ] && ! grep -qE '/(config|cuda|nvrtc|cupti)\.h| config\.h' "$BUILD_DIR/$record"; then
            cp "$BUILD_DIR/$object" "$object"
        fi
    done
}

check_with() {
    fetch "$1"
    local toolkit=$wheels/cuda-$1/nvidia
    cp -Rp "$BATS_FILE_TMPDIR/source" .
    cd source || return
    ./configure --quiet --enable-werror --with-cuda="$toolkit" CFLAGS=-O0
    borrow_objects
    local units='tests/kernels/compile.test tests/gpu/compile.test tests/gpu/counters.test'
    make -s -j"$(nproc)" check VERBOSE=1 TESTS="$units" check_PROGRAMS="$units" check_LTLIBRARIES=
    ./gpudse devices --counters --chip=GH100 | grep -q '^dram__bytes_read'

    # The stand-in CUPTI has no real one beside it, so its companions must be on the loader's path.
    LD_LIBRARY_PATH=$toolkit/cuda_cupti/lib make -s -j"$(nproc)" check VERBOSE=1 TESTS=tests/gpu/backends.bats \
        check_PROGRAMS=tests/gpu/multiply check_LTLIBRARIES="$(echo tests/kernels/driver/lib{cuda,nvrtc,cupti,nvidia-ml}.la)"
}

@test "CUDA 12.6 builds and passes" {
    check_with 12.6
}

@test "CUDA 12.9 builds and passes" {
    check_with 12.9
}
