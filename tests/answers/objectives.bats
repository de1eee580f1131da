#!/usr/bin/env bats
# What tune and predict say with several objectives, limits, aggregates and defaults.
load ../support/common

# space TIME BYTES LINE...: a deterministic command with those two metrics, as shell arithmetic.
space() {
    printf '%s\n' "${@:3}" 'command:' "  run: echo time=\$(($1)) bytes=\$(($2))" '  deterministic: true' \
        "  metrics: {time: 'time=([^ ]+)', bytes: 'bytes=([^ ]+)'}" >s.yaml
}

grid() {
    space '12 / {{x}} + {{y}}' '{{x}} + {{y}}' 'parameters: {x: 1..4, y: 1..3}' "$@"
}

# columns NAME...: those columns of the CSV in $output, as "a,b a,b".
columns() {
    local name joined=
    for name; do
        joined=$(paste -d, <(echo "$joined") <(column "$name" <<<"$output"))
    done
    cut -c2- <<<"$joined" | xargs
}

@test "several objectives give the Pareto front, in order, and --top thins it" {
    grid 'objective: {minimize: [time, bytes]}'
    run -0 --separate-stderr gpudse tune s.db s.yaml
    [ "$(columns time bytes)" = '4,5 5,4 7,3 13,2' ]
    run -0 --separate-stderr gpudse predict s.db --top=2
    [ "$(columns time bytes)" = '4,5 13,2' ]
    run -0 --separate-stderr gpudse predict s.db --at=y=2
    [ "$(columns x)" = '4 3 2 1' ]
}

@test "an objective may be maximised beside others, or read no metric" {
    grid 'derived: {area: x * x}' 'objective: {minimize: area, maximize: bytes, subject_to: time < 9}'
    run -0 --separate-stderr gpudse tune s.db s.yaml
    [ "$(columns x y area)" = '2,2,4 3,3,9 4,3,16' ]
}

@test "a point that breaks a limit never wins, and if all do the nearest is shown as a failure" {
    grid 'objective: {minimize: time, subject_to: [bytes < 4]}'
    run -0 --separate-stderr gpudse tune s.db s.yaml
    [ "$(columns x y bytes)" = 2,1,3 ]
    grid 'objective: {minimize: time, subject_to: [bytes <= 1]}'
    run -1 --separate-stderr gpudse tune s.db s.yaml
    [ "$(columns x y)" = 1,1 ]
    contains "${stderr:?}" 'no point meets the limit bytes <= 1, so the nearest is shown'
    run -1 --separate-stderr gpudse predict s.db --format=c
    [ -z "$output" ]
}

# The first benchmark likes a large x, and the second a small one.
benchmarks() {
    space '({{b}} == 1) * 1000 / {{x}} + ({{b}} == 2) * 10 * {{x}} * {{x}}' '{{b}} * {{x}}' "problem: {b: $1}" \
        'parameters: {x: [1, 2, 4, 5, 10]}' "objective: $2"
    run -0 --separate-stderr gpudse tune s.db s.yaml
}

@test "benchmarks count by their weights, in the mean that is asked for or the worst case" {
    benchmarks '[1, 2]' '{minimize: time, aggregate: geomean}'
    [ "$(columns x)" = '1 1' ] && holds "($(columns geomean_time | cut -d' ' -f1) - 100) ^ 2 < 1e-12"
    benchmarks '[1, 2]' '{minimize: time, aggregate: mean}'
    [ "$(columns x mean_time)" = '4,205 4,205' ]
    benchmarks '{levels: [1, 2], weights: [9, 1]}' '{minimize: time, aggregate: mean}'
    [ "$(columns x mean_time)" = '10,190 10,190' ]
    benchmarks '[1, 2]' '{minimize: time, aggregate: worst, subject_to: bytes < 8}'
    run -0 --separate-stderr gpudse predict s.db
    [ "$(columns x worst_time)" = '2,500 2,500' ]
    benchmarks '[1, 2]' '{minimize: [time, bytes], aggregate: mean}'
    [ "$(columns b x mean_bytes)" = '1,4,6 1,2,3 1,1,1.5 2,4,6 2,2,3 2,1,1.5' ]
}

@test "the default point is measured first, and the gain is stated against it" {
    space '100 / {{x}}' 1 'parameters: {x: {levels: [1, 2, 4, 5, 10], default: 4}}'
    run -0 gpudse tune s.db s.yaml
    contains "$output" 'time is 2.5 times lower than at the default point'
    [ "$(gpudse export s.db | column x | head -n 1)" = 4 ]
}

@test "without a default the gain is over a typical point, not over those that a search chose" {
    space '1 + ({{x}} - 1) * ({{x}} - 1) + 3 * {{y}}' 1 'parameters: {x: 1..21, y: 0..4}'
    gpudse tune s.db s.yaml --budget=30
    run -0 gpudse predict s.db
    [[ $output =~ estimated\ ([0-9.]+)\ times\ lower\ than\ at\ a\ typical ]]
    holds "${BASH_REMATCH[1]} > 80 && ${BASH_REMATCH[1]} < 135" # 107 over all points
}

@test "each metric has its own column, a terminal names the objective, and --response takes another" {
    grid 'units: {time: ms}'
    gpudse tune s.db s.yaml --budget=9
    run -0 gpudse predict s.db --format=table
    contains "$output" 'time (ms)'
    run -0 --separate-stderr gpudse predict s.db --top=12
    [ "$(columns source | grep -o predicted | wc -l)" = 3 ]
    columns x y bytes | tr ' ' '\n' | awk -F, '{ if (($3 / ($1 + $2) - 1) ^ 2 > 0.04) exit 1 }'
    gpudse tune s.db
    run -0 --separate-stderr gpudse predict s.db --response=bytes
    [ "$(columns x y predicted time)" = 1,1,2,13 ]
    run -0 --separate-stderr gpudse predict s.db --response='bytes * time' --maximize
    [ "$(columns x y)" = 1,3 ]
    refused 1 "did you mean 'bytes'" predict s.db --response=byte
    run -0 --separate-stderr gpudse predict s.db
    [ "$(columns x y)" = 4,1 ]
}
