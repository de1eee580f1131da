#!/usr/bin/env bats
load ../support/common

# recording [SCALE]: a table of 1,000 points whose best is a=3, b=7, c=5.
recording() {
    awk -v scale="${1:-1}" 'BEGIN {
        print "a,b,c,time"
        for (a = 1; a <= 10; a++) for (b = 1; b <= 10; b++) for (c = 1; c <= 10; c++)
            print a "," b "," c "," scale * (1 + log(a / 3) ^ 2 + log(b / 7) ^ 2 + log(c / 5) ^ 2)
    }'
}

# space SCRIPT LINE...: write space.yaml, whose command is SCRIPT, followed by the LINEs.
space() {
    printf '%s\n' "$1" >run.sh
    shift
    printf '%s\n' 'command:' '  inputs: [run.sh]' '  run: sh {{space_dir}}/run.sh {{x}} {{space_dir}}' \
        "  metrics: {time: 't=([0-9.e-]+)'}" "$@" >space.yaml
}

runs() {
    gpudse export "${1:-study.db}" | tail -n +2 | sed -E 's/,x[0-9a-f]{12}$//' # less the fingerprint
}

points() {
    runs | cut -d, -f"$1" | sort -u | wc -l
}

@test "finds the optimum, prints it as predict does, and resumes" {
    recording >table.csv
    gpudse tune study.db table.csv --budget=12
    runs >first
    run -0 --separate-stderr gpudse tune study.db --budget=40
    [ "${lines[0]}" = a,b,c,source,predicted,lower,upper,time ]
    [ "${lines[1]}" = 3,7,5,measured,1,1,1,1 ]
    [ "$(runs | wc -l)" -eq 40 ]
    [ "$(points 1-3)" -eq 40 ]
    runs | head -n 12 | cmp - first
    gpudse tune study.db table.csv --budget=20
    [ "$(runs | wc -l)" -eq 40 ]
}

@test "the seed alone fixes the path, and unmeasured values do not touch it" {
    recording >table.csv
    OMP_NUM_THREADS=1 gpudse tune study.db table.csv --budget=25 --seed=3
    runs >path
    awk -F, -v OFS=, 'NR == FNR { seen[$1, $2, $3]; next }
        FNR > 1 && !(($1, $2, $3) in seen) { $4 = FNR % 9 ? 1 / FNR : "" } 1' path table.csv >blind.csv
    OMP_NUM_THREADS=3 gpudse tune blind.db blind.csv --budget=25 --seed=3
    runs blind.db | cmp - path
    gpudse tune other.db table.csv --budget=25 --seed=4
    [ "$(runs other.db)" != "$(cat path)" ]
}

@test "factors with 1, 2 and 3 levels stop after 6 points, by every method" {
    printf '%s\n' a,b,c,time 1,{1,2},{1,2,3},1 | awk -F, -v OFS=, 'NR > 1 { $4 = NR } 1' >table.csv
    for option in --goal=best --goal=model --method=two-tier; do
        rm -f study.db
        run -0 gpudse tune study.db table.csv --budget=50 "$option"
        contains "$output" "the space has no more"
        [ "$(runs | wc -l)" -eq 6 ]
    done
}

@test "pending points come first, and only as far as the budget" {
    recording >table.csv
    gpudse sample study.db table.csv --design=random --runs=20 | tail -n +2 >sampled
    run -0 gpudse tune study.db --budget=8
    contains "$output" "12 sampled points stay pending"
    [ "$(runs | cut -d, -f1-3 | sort)" = "$(head -n 8 sampled | sort)" ]
    gpudse tune study.db --budget=25
    [ "$(runs | head -n 20 | cut -d, -f1-3 | sort)" = "$(sort sampled)" ]
    [ "$(points 1-3)" -eq 25 ]
}

@test "a lucky first run does not win, and repeats cost no budget" {
    # shellcheck disable=SC2016
    space '[ "$1" = 5 ] && mkdir "$2/once" && echo t=0.1 || echo "t=$1"' 'parameters: {x: 1..6}'
    run -0 --separate-stderr gpudse tune study.db space.yaml --budget=6
    contains "${lines[1]}" 1,measured,1,
    [ "$(points 1)" -eq 6 ]
    [ "$(runs | grep -c ^1,)" -ge 3 ]
    runs >settled
    gpudse tune study.db --budget=6
    runs | cmp - settled
}

@test "a constant response with noise is called a tie" {
    awk 'BEGIN { print "x,time"; for (i = 0; i < 200; i++) print i % 20 "," 1 + 0.07 * sin(i * i) }' >table.csv
    run -0 gpudse tune study.db table.csv
    contains "$output" "tie for the lead"
}

@test "a fastest point that is wrong on its second run never wins" {
    # shellcheck disable=SC2016
    space '[ "$1" != 1 ] || mkdir "$2/once" || exit 3; echo "t=$1"' \
        '  statuses: {3: wrong_result}' 'parameters: {x: 1..3}'
    run -0 --separate-stderr gpudse tune study.db space.yaml
    contains "${lines[1]}" 2,measured
}

@test "a deterministic command never runs a point twice" {
    # shellcheck disable=SC2016
    space 'echo "t=$1"' '  deterministic: true' 'parameters: {x: 1..4}'
    gpudse tune study.db space.yaml
    [ "$(runs | wc -l)" -eq 4 ]
}

@test "--retry measures failed points again" {
    # shellcheck disable=SC2016
    space '[ "$1" != 1 ] || [ -e "$2/mended" ] || exit 1; echo "t=$1"' 'parameters: {x: 1..3}'
    [ "$(gpudse tune study.db space.yaml | column x)" = 2 ]
    touch mended
    [ "$(gpudse tune study.db --retry | column x)" = 1 ]
}

@test "says so when there is nothing to recommend" {
    space 'exit 1' 'parameters: {x: 1..3}'
    refused 1 "'gpudse status study.db' shows why" tune study.db space.yaml
    [ "$(runs | grep -c crashed)" -eq 3 ]
    space 'echo t=1' 'parameters: {x: 1..3}' 'constraints: [x > 3]'
    refused 1 "no valid point" tune empty.db space.yaml
}

@test "--time ends a search that has no budget, and a budget still binds" {
    # shellcheck disable=SC2016
    space 'sleep 0.02; echo "t=$1"' 'parameters: {x: 1..100000}'
    run gpudse tune study.db space.yaml --time=0.5s # a busy machine may not get to a first run
    contains "$output" "the time is up"
    recording >table.csv
    gpudse tune bound.db table.csv --time=1h30m --budget=15
    [ "$(runs bound.db | wc -l)" -eq 15 ]
}

@test "--from guides, and neither writes its study nor counts its runs" {
    recording 30 >old.csv
    recording >table.csv
    gpudse tune old.db old.csv --budget=40
    cp old.db before.db
    run -0 --separate-stderr gpudse tune study.db table.csv --budget=3 --from=old.db
    contains "${lines[1]}" 3,7,5,measured,1,
    [ "$(runs | wc -l)" -eq 3 ]
    cmp old.db before.db
}

@test "an earlier revision guides but does not win" {
    recording >table.csv
    gpudse tune study.db table.csv --budget=40
    recording 2 >table.csv
    run -0 --separate-stderr gpudse tune study.db table.csv --budget=3
    contains "${lines[1]}" 3,7,5,measured,2,
}

@test "--from refuses a study that cannot guide" {
    recording >table.csv
    refused 1 missing.db tune study.db table.csv --from=missing.db
    [ ! -e study.db ]
    gpudse sample empty.db table.csv --design=random --runs=3
    refused 1 "no successful run" tune study.db table.csv --from=empty.db
    printf 'z,time\n1,1\n2,2\n' >alien.csv
    gpudse tune alien.db alien.csv
    refused 1 "none of the parameters a, b, c" tune study.db --from=alien.db
    refused 2 itself tune study.db --from=./study.db
}

@test "--focus measures every combination of its sizes and predicts the rest" {
    recording >table.csv
    gpudse tune study.db table.csv --problem=a,b --focus=2,9 --budget=40 >best.csv
    [ "$(wc -l <best.csv)" -eq 101 ]
    [ "$(grep -c '^[29],[29],5,measured' best.csv)" -eq 4 ]
    refused 2 "level '11'" tune study.db --focus=2,11
    refused 2 "problem sizes" tune study.db --focus=
    refused 2 "needs problem parameters" tune plain.db table.csv --focus=2
}

@test "one configuration for all problems is confirmed in each" {
    # shellcheck disable=SC2016
    space 'echo "t=$1"' 'problem: {n: 1..2}' 'parameters: {x: 1..4}' \
        'objective: {minimize: time, aggregate: geomean}'
    gpudse tune study.db space.yaml
    [ "$(runs | grep -c '^[12],1,ok')" -eq 6 ]
}

@test "guided samples are new batches that include the optimum" {
    recording >table.csv
    gpudse tune study.db table.csv --budget=15
    gpudse sample study.db --design=guided --runs=10
    gpudse sample study.db --design=guided --runs=10
    gpudse measure study.db
    [ "$(points 1-3)" -eq 35 ]
    holds "$(runs | tail -n 20 | cut -d, -f5 | sort -g | sed -n 3p) < 1.2" # a random point takes 2.5
    runs | grep -q '^3,7,5,'
}

@test "with nothing left to gain, a batch still avoids what will fail" {
    awk 'BEGIN { print "a,b,c,time"
        for (a = 1; a <= 16; a++) for (b = 1; b <= 8; b++) for (c = 1; c <= 8; c++)
            print a "," b "," c "," (a * b > 32 ? "" : 8 / (a * b) + b / 8 + 1 / c + c / 16) }' >table.csv
    gpudse tune study.db table.csv --budget=50
    gpudse sample study.db --design=guided --runs=16
    gpudse measure study.db
    [ "$(runs | tail -n 16 | grep -c invalid)" -le 5 ] # half of all points fail
}

@test "bad options are usage errors that create nothing" {
    recording >table.csv
    for option in --budget={0,-1,ten} --time={5,0s,1x,h,-1s,999d} --goal=fast --method=magic; do
        refused 2 "${option%=*}" tune study.db table.csv "$option"
    done
    refused 2 "cannot go with" tune study.db table.csv --goal=model --focus=1
    [ ! -e study.db ]
}
