#!/usr/bin/env bats
# The CMake package and libgpusmm_dbcsr, from an installation that was moved.
load ../support/common

unset MAKEFLAGS MAKELEVEL MFLAGS TESTS TEST_LOGS LD_LIBRARY_PATH

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make -s -C "$BUILD_DIR" install-libLTLIBRARIES install-includeHEADERS install-cmakeDATA DESTDIR="$PWD/staged"
    mv "staged$(sed -n 's/^prefix = //p' "$BUILD_DIR/Makefile")" 'moved here'
}

configure_client() {
    cmake -S "$SOURCE_DIR/tests/dbcsr/client" -B . -DCMAKE_PREFIX_PATH="$BATS_FILE_TMPDIR/moved here" "$@"
}

@test "a CMake project links libgpusmm, and replaces libsmm_acc in a static or a shared library" {
    configure_client -DWANTED=0.1 -DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed
    cmake --build .
    contains "$(./program)" no-such-table.csv
    [ "$(./replaced)" = 'threaded 0, mixed stack -1' ]
    [ "$(./threaded)" = 'threaded 1, mixed stack -1' ]

    [ "$(./unchanged)" = 'threaded 99, mixed stack 99' ]
    ln -s "$BATS_FILE_TMPDIR/moved here" prefix # LD_PRELOAD splits at spaces
    [ "$(LD_PRELOAD=$PWD/prefix/lib/libgpusmm_dbcsr.so ./unchanged)" = 'threaded 0, mixed stack -1' ]
}

@test "a request for a later version is refused" {
    run -1 configure_client -DWANTED=99
    contains "$output" 'gpusmmConfig.cmake, version:'
}
