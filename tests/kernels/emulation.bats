#!/usr/bin/env bats
# The shipped kernels on the CPU, and proof that the emulation notices what it should.
load ../support/common
load driver

@test "every family is right on Hopper" {
    run -0 families-asan 2
    [ "$(grep -c '^right' <<<"$output")" -eq 26 ]
}

@test "every family is right on Ampere" {
    TEST_DRIVER_CAPABILITY=80 run -0 families-asan 1 1
    [ "$(grep -c '^right' <<<"$output")" -eq 7 ]
}

@test "C that is read before its team has gathered it is caught" {
    run -1 client 23 23 23 $'    await_team();\n\n' ''
    contains "$output" 'wrong result'
}

@test "a harmless edit goes unnoticed" {
    client 23 23 45 'look_ahead(' '__syncthreads(); look_ahead('
}

@test "a removed barrier is caught" {
    run -1 client 23 23 45 $'__syncthreads();\n        look_ahead(' 'look_ahead('
    contains "$output" 'wrong result'
}

@test "a copy that is not awaited is caught" {
    run -1 client 23 23 45 'await_copies<STAGES - 2>' 'await_copies<STAGES - 1>'
    contains "$output" 'wrong result'
}

@test "a copy past the end of shared memory is caught" {
    run -1 client 23 23 45 'y + line >= lines' 'y + line > lines'
    contains "$output" ILLEGAL_ADDRESS
}

@test "a read past the end of a buffer is caught, though it changes no result" {
    [ -n "$(configured ASAN_LDFLAGS)" ] || skip "no AddressSanitizer"
    run ! client 7 7 7 'within_k && S::exists' 'true || S::exists'
    contains "$output" heap-buffer-overflow
}
