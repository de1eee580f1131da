#!/usr/bin/env bats
# Valid points that no bound leads to.
load ../support/common
load helpers

# checksum REMAINDER: of a modulus of ten million.
checksum() {
    write 'parameters: {a: 1..200, b: 1..200, c: 1..200, d: 1..200, e: 1..200}' 'constraints:' \
        "  - (7919*a + 104729*b + 1299709*c + 15485863*d + 32452843*e) % 10000019 == $1"
}

@test "one valid point in ten million is found" {
    checksum 7
    gpudse sample study.db space.yaml --design=random --runs=3 >points.csv
    awk -F, 'NR > 1 { n += (7919*$1 + 104729*$2 + 1299709*$3 + 15485863*$4 + 32452843*$5) % 10000019 == 7 }
        END { exit n != 3 }' points.csv
}

@test "where there is none, the message says how far the search went" {
    checksum 7.5
    run gpudse sample study.db space.yaml --design=random --runs=3
    contains "$output" 'e+08 combinations tried at random'
}
