#!/usr/bin/env bats
# tune --focus=FILE: an application's log decides where the runs go.
load ../support/common
load ../tables/tiles

# runs_of M,N
runs_of() {
    gpudse export s.db | grep -c "^$1,"
}

@test "heavier shapes get more runs, rows add up, and the negligible get none" {
    recording >all.csv
    cat >log.csv <<'END'
M,n,calls,flops
8,7,900,100
23,22,1,600
M,n,calls,flops
23,22,1,1000
3,2,9000,1
100,100,1,299
END
    run -0 tune s.db all.csv --focus=log.csv --budget=20
    [ "$(runs_of 23,22)/$(runs_of 8,7)" = 16/4 ]
    contains "$output" 'tuning 2 of the 4 problems in log.csv, with 85.0% of their work'
    contains "$output" 'such as m=100,n=100; it lacks the levels 100'
}

@test "among many shapes, the runs follow the work" {
    recording >all.csv
    awk -F, 'NR == 1 { print "m,n,weight" } NR % 64 == 2 { print $1 "," $2 "," ($1 == 23 && $2 == 22 ? 1000 : 1) }' all.csv >log.csv
    tune s.db all.csv --focus=log.csv --budget=64 >/dev/null
    [ "$(runs_of 23,22)" -ge 8 ]
}

@test "a built-in space is told how to take in the sizes that it lacks" {
    printf 'm,n,k,flops\n100,67,5,9\n300,1,1,1\n' >log.csv
    refused 2 'name the space smm-stack-f64-sm80+100+67' tune s.db smm-stack-f64-sm80 --focus=log.csv
    run gpudse tune s.db smm-stack-f64-sm80+100+67 --focus=log.csv --devices=99
    contains "$output" 'tuning 1 of the 2 problems in log.csv, with 90.0% of their work'
    contains "$output" 'it lacks the levels 300'
}

@test "a log that cannot be used is refused with its cause" {
    recording >all.csv
    printf 'm,k,flops\n3,2,1\n' >log.csv
    refused 1 "no column for the problem parameter 'n'" tune s.db all.csv --problem=m,n --focus=log.csv
    printf 'm,n,flops\n3,2,1\n8,7,-1\n' >log.csv
    refused 1 "log.csv:3: flops must be a number from 0 up, not '-1'" tune s.db --focus=log.csv
    refused 2 'no such file' tune s.db --focus=lost.csv
    printf 'operation,precision,m,n,k,flops\nbatched,f64,3,2,1,1\nstack,f32,3,2,1,1\n' >log.csv
    refused 1 'are for other spaces' tune smm.db smm-stack-f64 --focus=log.csv
}
