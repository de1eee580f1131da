# Put the test driver in the loader's way, and this folder's programs on PATH.
export LD_LIBRARY_PATH=$BUILD_DIR/tests/kernels/driver/.libs
export PATH=$BUILD_DIR/tests/kernels:$PATH
unset GPUSMM_CACHE GPUSMM_LOG GPUSMM_TABLE GPUSMM_VERBOSE

# configured NAME: the value that configure gave this variable.
configured() {
    sed -n "s/^$1 = //p" "$BUILD_DIR/Makefile"
}
