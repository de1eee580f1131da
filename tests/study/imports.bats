#!/usr/bin/env bats
# What an import takes for a run, and how it knows one again.
# shellcheck disable=SC2016 # the scripts are for gpudse to run
load ../support/common

# table FILE LINE...
table() {
    printf '%s\n' "${@:2}" >"$1"
}

exported() {
    gpudse export "$1" "${@:3}" | column "$2" | xargs
}

best() {
    gpudse predict "$1" | column x | head -n 1
}

# tuned STUDY SCRIPT: measure x from 1 to 3.
tuned() {
    printf 'parameters: {x: 1..3}\ncommand:\n  run: %s\n  metrics: {time: "time=(.*)"}\n' "$2" >"$1.yaml"
    gpudse sample "$1" "$1.yaml" --design=full >/dev/null
    gpudse measure "$1"
}

@test "a marker in place of a time is a failure, in an import, a replay and a command" {
    table t.csv x,time 1,4.2 2,0 3,3.1 4,-1 5,1e20 6,1.7976931348623157e308 7,2147483647
    gpudse import s.db t.csv
    [ "$(exported s.db status)" = 'ok no_result ok no_result no_result no_result no_result' ]
    [ "$(gpudse tune r.db t.csv | column x)" = 3 ]
    run -0 tuned c.db 'echo time=$(({{x}} - 2))'
    contains "$output" '1 ok, 2 no_result'
    sed -i 's/time=$((.*/time=1e20/' c.db.yaml
    refused 1 'time is 1e+20, which marks a failure' try c.db.yaml
    sed -i 's/1e20/-1/; $a\  signed: true' c.db.yaml
    gpudse tune signed.db c.db.yaml
    [ "$(exported signed.db status | cut -c1-8)" = 'ok ok ok' ]
}

@test "a response that is no time keeps its sign, and a part of a time may be zero" {
    table t.csv x,y 1,2.5 2,0 3,-1
    gpudse import s.db t.csv
    [ "$(exported s.db status)" = 'ok ok ok' ]
    echo $'parameters: {x: 1..2}\nobjective: {minimize: run_time + copy_time}' >space.yaml
    gpudse sample sum.db space.yaml --design=full
    table t.csv x,run_time,copy_time 1,2,0 2,0,0
    gpudse import sum.db t.csv
    [ "$(exported sum.db status)" = 'ok no_result' ]
}

@test "import says what it took for what, maximises a rate and asks about a score" {
    table t.csv RunOrder,n,x,GFLOP/s,regs 1,8,32,300,9 2,8,64,900,7 3,8,128,700,9
    run -0 gpudse import s.db t.csv --problem=n --response=GFLOP/s
    contains "${lines[0]}" 't.csv: maximize GFLOP/s; parameters: x; problem: n; other metrics: regs'
    contains "$output" "date or comment: RunOrder; --parameters"
    table t.csv x,score 1,3 2,4
    refused 2 --maximize import score.db t.csv
    [ ! -e score.db ]
    gpudse import score.db t.csv --minimize
    [ "$(best score.db)" = 1 ]
}

@test "several responses and limits make a space, and an export keeps them" {
    table t.csv x,time,error,fps 1,4,0.1,10 2,3,0.2,30 3,1,0.9,20
    gpudse import s.db t.csv --response=time,fps --subject-to='error < 0.5'
    for format in csv json t4; do
        gpudse export s.db --format=$format >out.$format
        run -0 gpudse import $format.db out.$format
        contains "$output" 'minimize time and maximize fps, subject to error < 0.5; parameters: x'
    done
    table t.csv x,time,error 1,4,0.1 2,3,0.2 3,1,0.9
    [ "$(gpudse tune r.db t.csv --subject-to='error < 0.5' | column x)" = 2 ]
    refused 1 "no column 'eror'; did you mean 'error'" import bad.db t.csv --subject-to='eror < 1'
}

@test "a log that grew adds its new rows, under any name and in any order" {
    table t.csv x,time 1,5 1,5 2,4
    gpudse import s.db t.csv
    table copy.csv time,x 3,3 4,2 5,1 4,2 5,1
    run -0 gpudse import s.db copy.csv
    contains "$output" 'stored 2 runs'
    echo 7,4 >>copy.csv
    gpudse import s.db - <copy.csv
    [ "$(exported s.db time)" = '5 5 4 3 4 7' ]
}

@test "another day's run is a run, even where a coarse clock gives the same time" {
    table monday.csv x,time 1,5 2,4 3,3 4,2
    table tuesday.csv x,time 1,5 2,5 3,3 4,3
    gpudse import s.db monday.csv
    gpudse import s.db tuesday.csv
    [ "$(gpudse status s.db | column runs)" = 8 ]
    gpudse sample s.db --at=x=1
    printf 'x,time\n1,5\n' | gpudse import s.db -
    [ "$(gpudse status s.db | column runs) $(gpudse status s.db | column pending)" = '9 0' ]
}

@test "a run is stored once, by whichever way it comes back" {
    tuned a.db 'echo time={{x}}'
    gpudse export a.db >first.csv
    gpudse import b.db first.csv
    gpudse sample a.db --at=x=1
    gpudse measure a.db
    gpudse export a.db --format=t4 | gpudse import b.db -
    gpudse export b.db --format=json | gpudse import a.db -
    diff <(gpudse export a.db) <(gpudse export b.db)
    [ "$(gpudse status a.db | column runs)" = 4 ]
}

@test "two studies of one experiment merge, equal values and all, and measuring goes on" {
    tuned a.db 'echo time={{x}}'
    tuned b.db 'echo time={{x}}'
    gpudse export a.db | gpudse import all.db -
    gpudse export b.db | gpudse import all.db -
    run -0 gpudse measure all.db a.db.yaml
    [[ $output != *revision* ]]
    [ "$(gpudse status all.db | column runs)" = 6 ]
}

@test "another experiment or device is kept apart, unless that is declared harmless" {
    tuned a.db 'echo time=1{{x}}'
    tuned b.db 'echo time=$((9 - {{x}}))'
    gpudse export b.db >b.csv
    run -0 gpudse import a.db b.csv
    contains "$output" 'kept apart as revision 2'
    table gpus.csv x,time,gpu 2,1,Other
    run -0 gpudse import a.db gpus.csv
    contains "$output" 'from the device Other'
    [ "$(best a.db)" = 1 ]
    [ "$(gpudse status a.db --revisions | column runs | xargs)" = '3 3 1' ]
    gpudse import a.db b.csv --keep-runs
    [ "$(gpudse status a.db --revisions | column runs | xargs)" = '6 1' ]
    table gpus.csv x,time,gpu 2,1,One 2,3,Other
    refused 1 'several devices' tune r.db gpus.csv
}

@test "an export with odd levels and names reads back unchanged" {
    cat >space.yaml <<'END'
parameters: {x: ["", "# c", --fast, "007", "1.10", " a", "1,024", false], device: [1, 2]}
objective: {maximize: y}
command: {run: "test {{device}} = 1 && echo y=1; true", metrics: {y: "y=(.*)"}}
END
    gpudse sample s.db space.yaml --design=full
    gpudse measure s.db
    gpudse export s.db >first.csv
    for format in csv json t4; do
        gpudse export s.db --format=$format | gpudse import $format.db -
        gpudse export $format.db | diff - first.csv
    done
    gpudse export s.db --format=json | jq -e 'any(.x == false)'
}

@test "levels such as off and on are booleans in JSON, but not among other words" {
    echo 'parameters: {a: [off, on], b: [no, partly]}' >space.yaml
    gpudse sample s.db space.yaml --design=full --format=json | jq -e '.[0] == {a: false, b: "no"}'
}

@test "a row off a declared space's levels is kept, and used once the level is there" {
    tuned s.db 'echo time=1{{x}}'
    table t.csv x,time 48,1
    gpudse import s.db t.csv
    [ "$(best s.db)" = 1 ]
    sed -i 's/1\.\.3/[1..3, 48]/' s.db.yaml
    gpudse measure s.db s.db.yaml
    [ "$(best s.db)" = 48 ]
}

@test "--response maps another tool's column, and times take the study's unit" {
    table t.csv x,time,unit 1,2.5,ms
    gpudse import s.db t.csv
    echo '{"results": [{"configuration": {"x": 2}, "invalidity": "correct", "measurements":
        [{"name": "TotalDuration", "value": 640, "unit": "Microseconds"}]}]}' >t4.json
    refused 1 --response import s.db t4.json
    gpudse import s.db t4.json --response=TotalDuration
    [ "$(exported s.db time)" = '2.5 0.64' ]
}

@test "imports that race to create a study all count" {
    for i in 1 2 3 4; do
        table $i.csv x,time $i,$i
        gpudse import new/s.db $i.csv 3>&- &
    done
    wait
    [ "$(gpudse status new/s.db | column runs)" = 4 ]
}

@test "hundreds of metrics join a study that has runs" {
    table t.csv x,time 1,5
    gpudse import s.db t.csv
    table wide.csv "x,time,$(seq -s, -f m%g 300)" "2,4,$(seq -s, 300)"
    gpudse import s.db wide.csv
    [ "$(sqlite3 s.db 'SELECT x, time, m300 FROM results' | xargs)" = '1|5.0| 2|4.0|300.0' ]
}
