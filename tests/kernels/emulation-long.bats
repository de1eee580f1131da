#!/usr/bin/env bats
load ../support/common
load driver

@test "every family is right on many more shapes" {
    families-asan 12 2
}

@test "a GPU with little memory skips the trials that need much" {
    TEST_DRIVER_MEMORY=4096 run -0 families 1
    contains "$output" 'too little memory is free'
    [ "$(grep -c '^right' <<<"$output")" -eq 13 ]
}

@test "the rule is right on a GPU without asynchronous copies" {
    TEST_DRIVER_CAPABILITY=75 client 200 180 70
}
