#!/usr/bin/env bats
# The replay back end.
load helpers

@test "a point's result is its row, and an empty response is invalid" {
    printf 'x,time\n1,5\n2,\n3,7\n' >table.csv
    gpudse sample study.db table.csv --design=full
    [ -z "$(results)" ]
    gpudse measure study.db
    [ "$(results)" = "1:ok 2:invalid 3:ok" ]
    [ "$(results time)" = "1:5 2: 3:7" ]
    [ "$(gpudse try table.csv --at=x=3 | column time)" = 7 ]
}

@test "repeated rows are successive runs, also from one session to the next" {
    printf 'x,time\n1,\n2,9\n1,4\n1,5\n' >table.csv
    gpudse sample study.db table.csv --design=full
    gpudse measure study.db
    gpudse measure study.db --retry
    [ "$(results time)" = "1: 1:4 2:9" ]
}

@test "changed values start a revision" {
    printf 'x,time\n1,5\n2,6\n' >table.csv
    gpudse sample study.db table.csv --design=full
    gpudse measure study.db
    sed -i s/6/3/ table.csv
    run gpudse measure study.db
    contains "$output" "changed: recording"
    [ "$(gpudse predict study.db | column x)" = 2 ]
}

@test "a space without a back end cannot be measured" {
    echo 'parameters: {x: 1..2}' >space.yaml
    gpudse sample study.db space.yaml --design=full
    refused 1 "does not say how to measure" measure study.db
}

@test "a row that is read again is no repeat" {
    printf 'x,time\n1,5\n2,6\n2,6.5\n' >table.csv
    for _ in 1 2 3; do
        gpudse sample study.db table.csv --at=x=1 --at=x=2
        gpudse measure study.db
    done
    [ "$(results time)" = "1:5 2:6 2:6.5" ]
    [ "$(gpudse status study.db | column pending)" = 0 ]
}

@test "a row that the file now disowns starts a revision" {
    printf 'x,time,valid\n1,5,yes\n2,6,yes\n' >table.csv
    gpudse tune study.db table.csv
    sed -i 2s/yes/no/ table.csv
    [ "$(gpudse tune study.db | column x)" = 2 ]
}

@test "tuning ends where only some points have further rows" {
    { echo x,time; seq 20 | awk '{ print $1 "," 10 + $1 / 9 } $1 > 10 { print $1 "," 11 + $1 / 7 }'; } >table.csv
    [ "$(timeout 300 gpudse tune study.db table.csv | column x)" = 1 ]
    [ -z "$(gpudse export study.db | sort | uniq -d)" ]
}
