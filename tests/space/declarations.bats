#!/usr/bin/env bats
# Continuous ranges, conditions, orders, defaults, weights, objectives and limits.
load ../support/common
load helpers

# levels DECLARATION: the levels of x, as JSON on one line.
levels() {
    write "parameters: {x: $1}"
    gpudse space space.yaml --format=json | jq -c '.parameters[0].levels'
}

@test "a range with a decimal point or an exponent is a fine grid with both its ends" {
    for range in 0.5..2.0 -1.0..1 1e3..1e6 0.123..0.124 1..2.5 1e-9..3e-9; do
        levels "$range" | jq -e --argjson low "${range%..*}" --argjson high "${range#*..}" '
            .[0] == $low and .[-1] == $high and length > 1000 and length < 2600 and . == unique'
    done
    levels 0.5..2.0 | jq -e 'index(1.37) != null'
    [ "$(levels '0.5..2.0 step 1')" = '[0.5,1.5]' ]
    [ "$(levels 1..3)" = '[1,2,3]' ]
}

@test "a logarithmic range has equal ratios, and whole ends give whole numbers" {
    levels '1e-6..1e-1 log' | jq -e '. as $x | [range(1; length) | $x[.] / $x[. - 1]] as $ratios |
        .[0] == 1e-6 and .[-1] == 0.1 and index(0.001) and ($ratios | min > 1.01 and max < 1.013)'
    levels '1..100000 log' | jq -e 'all(. == floor) and . == unique and index(65536) and index(7)'
    levels '[0, 1e-3..1 log]' | jq -e '.[0:2] == [0, 0.001]'
    run -0 gpudse space space.yaml
    contains "$output" '0, 0.001..1 log'
    refuses 'must start above 0' 'parameters: {x: 0..1 log}'
    refuses "both a step and 'log'" 'parameters: {x: 1..8 step 2 log}'
    refuses 'smaller end first' 'parameters: {x: 2.0..0.5}'
}

@test "a parameter that does not apply is held at its default, or at its first level" {
    write 'parameters:' '  tile: {levels: [8, 16, 32], if: tiling, default: 16}' \
        '  tiling: [off, on]' '  inner: {levels: [a, b], if: wide}' 'derived: {wide: tile > 16}'
    [ "$(gpudse sample study.db space.yaml --design=full | tail -n +2 | sort | xargs)" = \
        '16,off,a 16,on,a 32,on,a 32,on,b 8,on,a' ]
    refuses "space.yaml:2: in 'tilling'" 'parameters:' '  x: {levels: [1, 2], if: tilling}' '  tiling: 1'
    refuses 'cannot depend on itself' 'parameters: {x: {levels: [1, 2], if: x > 1}}'
}

@test "a permutation has every order, the given one first, up to a limit" {
    [ "$(levels '{permutations: [k, i, j]}')" = '["k i j","k j i","i k j","i j k","j k i","j i k"]' ]
    refuses 'the limit is 8' "parameters: {x: {permutations: [$(seq -s, 30)]}}"
    refuses "the item 'i' twice" 'parameters: {x: {permutations: [i, j, i]}}'
    refuses 'one word' 'parameters: {x: {permutations: [a b, c]}}'
}

@test "a default is a level, or any value of a continuous range" {
    levels '{levels: 0.5..2.0, default: 1.23456}' | jq -e 'index(1.23456) and . == unique'
    refuses 'add it to the levels' 'parameters: {x: {levels: [1, 2], default: 3}}'
    refuses "did you mean 'column'" 'parameters: {x: {levels: [row, column], default: colum}}'
    refuses "did you mean 'default'" 'parameters: {x: {levels: [1, 2], defualt: 1}}'
    refuses "either 'levels' or" 'parameters: {x: {default: 1}}'
}

@test "weights belong to a problem's levels" {
    refuses 'list of 2 numbers' 'problem: {b: {levels: [p, q], weights: [1]}}' 'parameters: {x: 1}'
    refuses 'positive' 'problem: {b: {levels: [p, q], weights: [1, -1]}}' 'parameters: {x: 1}'
    refuses "under 'problem'" 'parameters: {x: {levels: [1, 2], weights: [1, 2]}}'
}

@test "up to four objectives go with limits, and a limit on no metric is a constraint" {
    write 'parameters: {x: 1..9}' 'derived: {area: x * x}' \
        'objective: {maximize: speed, minimize: [area, watts], subject_to: [error < 1, area < 20]}'
    run -0 gpudse space space.yaml
    contains "$output" '4 of 9 combinations are valid; maximize speed and minimize area and watts, subject to error < 1;'
    refuses 'more than 4 objectives' 'parameters: {x: 1}' 'objective: {minimize: [a, b, c, d, e]}'
    refuses 'a limit is a comparison' 'parameters: {x: 1}' 'objective: {minimize: a, subject_to: b + 1}'
    refuses "needs 'minimize' or" 'parameters: {x: 1}' 'objective: {subject_to: b < 1}'
}
