#!/usr/bin/env bats
# Space files, through the command line.
load ../support/common
load helpers

@test "a decimal range has exact levels, and the command receives them so" {
    [ "$(received '0.1..0.7 step 0.1')" = '0.1 0.2 0.3 0.4 0.5 0.6 0.7' ]
}

@test "levels are ranges, lists of ranges, list expressions and aliases" {
    write 'parameters:' '  a: &sizes [1..3, 8, 20..10 step -10]' '  b: *sizes' \
        '  c: "[2**i for i in range(3)]"' '  d: range(2)' '  e: 5'
    run -0 gpudse space space.yaml
    contains "$output" 'b,parameter,6,"1, 2, 3, 8, 20, 10"'
    [ "$(valid)" = 216 ]
}

@test "quoted levels and booleans reach the command as written" {
    [ "$(received '["007", "1.10", "1.1", "1", true]')" = '007 1 1.1 1.10 true' ]
    [ "$(gpudse export study.db | column status | xargs)" = 'ok ok ok ok ok' ]
    [ "$(received '[true, false]' 'constraints: [not x]')" = false ]
    [ "$(received '["1", "2"]' 'constraints: [x == "1"]')" = 1 ]
}

@test "levels that would change on their way to the command are refused or pointed out" {
    refuses 'as "007"' 'parameters: {x: [007]}'
    refuses 'as "9007199254740993"' 'parameters: {x: [9007199254740993]}'
    refuses 'level 1.1 twice' 'parameters: {x: [1.1, 1.10]}'
    write 'parameters: {x: [1.9, 1.10]}'
    run -0 gpudse space space.yaml
    contains "$output" 'space.yaml:1: the level 1.10 is the number 1.1'
}

@test "mistyped levels do not become categories" {
    for levels in '1-8' '1...8' '1, 2, 4' '[1 2 4]' '[1; 2]' '[2**4]' '1..8 by 2' '1..' 8..1 \
        '1..8 step 0' '0.1..0.7 step 1' '[2**i for i in range(3)]' '[]' '' '[[1]]' '1 to 8' '[(1, 2)]'; do
        refuses space.yaml:2: 'parameters:' "  x: $levels"
    done
}

@test "a misspelt name or key gets its line and a suggestion" {
    refuses "space.yaml:4: in 'tlie < 4': unknown name 'tlie'; did you mean 'tile'?" \
        'parameters:' '  tile: 1..8' 'constraints:' '  - tlie < 4'
    refuses "space.yaml:2: unknown key 'constrains'; did you mean 'constraints'?" \
        'parameters: {x: 1}' 'constrains: []'
    refuses "did you mean 'minimize'" 'parameters: {x: 1}' 'objective: {minimise: time}'
    refuses "space.yaml:4: unknown key 'timout'" 'parameters: {x: 1}' 'command:' '  run: "true"' \
        '  timout: 1'
    refused 1 "no file or built-in space 'smm-stak-f64'" space smm-stak-f64
}

@test "a misspelt level in a constraint is pointed out" {
    write 'parameters: {layout: [row, column]}' 'constraints: [layout != "rwo"]'
    run -0 gpudse space space.yaml
    contains "$output" "space.yaml:2: 'rwo' is not a level"
}

@test "a point where a constraint divides by zero is not valid" {
    write 'parameters: {x: 0..3}' 'constraints: [not 6 % x]'
    [ "$(valid)" = 3 ]
    write 'parameters: {x: 0..3}' 'derived: {share: 6 / x}' 'constraints: [x == 0 or share > 2]'
    [ "$(valid)" = 3 ]
}

@test "awkward names work" {
    write 'parameters: {time: [1, 2], order: [3], PATH: [4], lambda: [5], block size: [6]}' \
        "constraints: ['time * order + PATH + lambda + \`block size\` == 21']" \
        'command: {run: "expr {{time}} + {{PATH}}", metrics: {GFLOP/s: "(.+)"}}' \
        'objective: {maximize: GFLOP/s}'
    gpudse sample study.db space.yaml --design=full
    gpudse measure study.db
    [ "$(gpudse export study.db | cut -d, -f1-7)" = $'time,order,PATH,lambda,block size,status,GFLOP/s\n2,3,4,5,6,ok,6' ]
}

@test "names that would be ambiguous are refused up front" {
    for name in status source predicted lower upper not; do
        refuses "'$name'" "parameters: {$name: [1, 2]}"
    done
    refuses 'reads no metric' 'parameters: {time: [1, 2]}'
    refuses "space.yaml:3: 'x' is given twice" 'parameters:' '  x: 1' '  x: 2'
    refuses "'x' is given twice" 'problem: {x: 1}' 'parameters: {x: 2}'
    refuses "'x' is given twice" 'parameters: {x: 2}' 'derived: {x: 1}'
}

@test "the objective may be an expression, and aggregated" {
    write 'problem: {n: [1, 2]}' 'parameters: {x: [1, 2]}' \
        'objective: {minimize: time * x, aggregate: geomean}'
    run -0 gpudse space space.yaml
    contains "$output" 'minimize the geometric mean of time * x'
    refuses "needs 'problem'" 'parameters: {x: 1}' 'objective: {minimize: t, aggregate: geomean}'
    refuses 'given twice' 'parameters: {x: 1}' 'objective: {minimize: t, maximize: t}'
}

@test "a space file as Windows saves it, in JSON or gzipped reads the same" {
    printf '\xef\xbb\xbf# sizes\r\n\r\nParameters:  \r\n  x: 1..4 \r\nCONSTRAINTS:\r\n- x > 1\r\n' >a.yaml
    echo '{"parameters": {"x": [1, 2, 3, 4]}, "constraints": ["x > 1"]}' >b.json
    gzip <a.yaml >c
    [ "$(valid a.yaml) $(valid b.json) $(valid c)" = '3 3 3' ]
}

@test "what YAML would misread is named" {
    refuses 'space.yaml:2: a tab' 'parameters:' $'\tx: 1'
    refuses 'space.yaml:2: this line has a no-break space' 'parameters:' $'  x:\xc2\xa01'
    refuses 'space.yaml:2: this is not UTF-8' 'parameters:' $'  x: [\xe9]'
    refuses "write 'not'" 'parameters: {x: 0..1}' 'constraints:' '  - ! x'
    refuses 'starts with a brace' 'parameters: {x: 1}' 'command:' '  run: {{x}}'
    refuses 'second document' 'parameters: {x: 1}' '---' 'constraints: [x > 1]'
    refuses 'is empty' ''
}

@test "input past a limit is refused" {
    refuses 'more than 2097152 levels' 'parameters: {x: 1..1e12 step 1}'
    refuses 'nested more than 32' "parameters: $(printf '[%.0s' {1..100})"
    lines=('a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]')
    for i in {1..12}; do
        lines+=("a$i: &a$i [$(printf "*a$((i - 1)), %.0s" {1..8})]")
    done
    refuses 'too many values' "${lines[@]}"
    refused 1 'not UTF-8' space /dev/zero
}

@test "options for a table's columns are not ignored on a space file" {
    write 'parameters: {x: 1}'
    refused 2 'is no table' space space.yaml --maximize
}
