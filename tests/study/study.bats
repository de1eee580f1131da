#!/usr/bin/env bats
load ../support/common

# space LEVELS [FACTOR]: a space whose time is x times FACTOR, and which crashes at x = 3.
space() {
    cat >space.yaml <<END
parameters:
  x: $1
objective: {minimize: time}
command:
  run: echo working; [ {{x}} != 3 ] || exit 9; echo time=\$(({{x}} * ${2:-10}))
  metrics:
    time: 'time=([0-9]+)'
END
}

measured() {
    space "$@"
    gpudse sample s.db space.yaml --design=full >/dev/null
    gpudse measure s.db
}

# The exported runs, without their identity, device and fingerprint.
runs() {
    gpudse export s.db "$@" | tail -n +2 | sed -E 's/,(r[0-9a-f]{16})?,("[^"]*"|[^,]*),x[0-9a-f]{12}//' | sort | tr '\n' ' '
}

@test "an import is exported as it was, and the export imports again" {
    printf 'layout,x,time,power\n"a, b",0.30,3e-07,5\n=1+1,2,,\n"a, b",0.3,4,6\n' >runs.csv
    gpudse import s.db runs.csv --response=time
    gpudse export s.db >out.csv
    diff out.csv - <<'END'
layout,x,status,time,power
"a, b",0.3,ok,3e-07,5
'=1+1,2,invalid,,
"a, b",0.3,ok,4,6
END
    gpudse import again.db out.csv
    gpudse export again.db | diff out.csv -
    [ "$(sqlite3 again.db 'SELECT layout FROM results WHERE x = 2')" = '=1+1' ]
}

@test "importing a file twice stores it once; another file adds its levels" {
    printf 'x,time\n1,5\n2,4\n' >a.csv
    printf 'x,time\n2,4.5\n7,1\n' >b.csv
    gpudse import s.db a.csv
    run -0 gpudse import s.db a.csv
    contains "$output" 'nothing was added'
    gpudse import s.db b.csv
    [ "$(runs)" = '1,ok,5 2,ok,4 2,ok,4.5 7,ok,1 ' ]
    [ "$(gpudse predict s.db | column x)" = 7 ]
}

@test "a second import cannot quietly mean something else" {
    printf 'n,x,time,energy\n1,1,5,1\n1,2,4,2\n' >runs.csv
    gpudse import s.db runs.csv --response=time
    refused 2 minimises import s.db runs.csv --maximize
    refused 2 'whose objective is time' import s.db runs.csv --response=energy
    refused 2 '--problem=n does not fit' import s.db runs.csv --problem=n
    refused 2 '--parameters=x does not fit' import s.db runs.csv --parameters=x
    gpudse import s.db runs.csv --parameters=x,n --response=time
    [ "$(gpudse status s.db | column runs)" = 2 ]

    gpudse import table.db runs.csv --problem=n --parameters=x --response=time
    gpudse import table.db runs.csv --problem=n --parameters=x
}

@test "importing the runs of several revisions keeps them apart" {
    measured 1..2
    measured 1..2 7
    gpudse export s.db --all >all.csv
    run -0 gpudse import all.db all.csv
    contains "$output" '2 of them are of another revision'
    [ "$(gpudse export all.db | column time | sort -n | xargs)" = '7 14' ]
    [ "$(gpudse export all.db --revision=2 | column time | sort -n | xargs)" = '10 20' ]
}

@test "results measured elsewhere answer the points that were sampled" {
    space 1..4
    gpudse sample s.db space.yaml --design=full >/dev/null
    printf 'x,seconds\n1,5\n' >other.csv
    refused 1 time import s.db other.csv
    printf 'x,time\n1,5\n2,6\n' >runs.csv
    refused 2 minimises import s.db runs.csv --maximize
    gpudse import s.db runs.csv
    [ "$(gpudse status s.db | column pending)" = 2 ]
    gpudse measure s.db
    [ "$(runs)" = '1,ok,5 2,ok,6 3,crashed, 4,ok,40 ' ]
}

@test "added levels keep every run; removed levels keep theirs out of the way" {
    measured 1..2
    measured '[2, 4]'
    [ "$(runs)" = '2,ok,20 4,ok,40 ' ]
    [ "$(gpudse predict s.db | column x)" = 2 ]
    measured '[1, 2, 4]'
    [ "$(runs --all)" = '1,ok,10,1 2,ok,20,1 4,ok,40,1 ' ]
}

@test "a changed command starts a revision, and changing it back returns to the first" {
    measured 1..2
    run -0 measured 1..2 7
    contains "$output" 'revision 2'
    [ "$(runs)" = '1,ok,7 2,ok,14 ' ]
    run -0 gpudse export s.db
    contains "$output" '2 runs of other revisions'
    measured 1..2
    [ "$(runs --all)" = '1,ok,10,1 1,ok,7,2 2,ok,14,2 2,ok,20,1 ' ]
    [ "$(runs)" = '1,ok,10 2,ok,20 ' ]
}

@test "an edited space file is pointed out until it is named again" {
    measured 1..2
    space 1..3
    run -0 gpudse measure s.db
    contains "$output" 'space.yaml has changed since s.db read it'
    gpudse measure s.db space.yaml
    run -0 gpudse measure s.db
    [[ $output != *changed* ]]
}

@test "a space with other parameters is refused, and one in another order is not" {
    printf 'parameters:\n  a: [1, 2]\n  b: [5]\n' >ab.yaml
    printf 'parameters:\n  b: [5]\n  a: [1, 2]\n' >ba.yaml
    printf 'parameters:\n  a: [1, 2]\n  c: [5]\n' >ac.yaml
    gpudse sample s.db ab.yaml --design=full
    printf 'a,b,y\n1,5,3\n' >runs.csv
    gpudse import s.db runs.csv
    refused 1 'has the parameters a, b' sample s.db ac.yaml --design=full
    gpudse sample s.db ba.yaml --design=full
    [ "$(runs)" = '5,1,ok,3 ' ]
}

@test "status counts the runs, lists the failures and shows one run's output" {
    measured 1..4
    gpudse status s.db --format=json >status.json
    jq -e '.points == 4 and .pending == 0 and .ok == 3 and .crashed == 1' status.json
    id=$(jq '.latest_failures[0].run' status.json)
    contains "$(gpudse status s.db --format=table)" "run $id, x=3: crashed"
    gpudse status s.db --run="$id" --format=json |
        jq -e '.point == "x=3" and (.output | contains("working")) and (.finished | endswith("Z"))'
    refused 1 'has no run 99' status s.db --run=99
}

@test "files that are no sound study are named and left alone" {
    measured 1..2
    head -c 9000 s.db >truncated.db
    echo >short.db
    seq 1000 >text.db
    sqlite3 other.db 'CREATE TABLE notes (text)'
    cp s.db newer.db
    sqlite3 newer.db 'PRAGMA user_version = 99'
    cksum ./*.db >before
    for case in 'truncated.db is damaged' 'short.db is not a gpudse study' 'text.db is not a gpudse study' \
        'other.db is an SQLite database, but not' 'newer.db has schema version 99'; do
        refused 1 "$case" sample "${case%% *}" space.yaml --design=full
        refused 1 "$case" export "${case%% *}"
    done
    refused 1 'cannot make the folder of text.db/s.db' sample text.db/s.db space.yaml --design=full
    refused 1 'absent.db: No such file' status absent.db
    cksum ./*.db | diff before -
}

@test "a full disk fails the import and loses nothing" {
    printf 'x,time\n1,5\n' >small.csv
    gpudse import s.db small.csv
    { echo x,time; seq -f '%g,1' 2 20000; } >large.csv
    run -1 bash -c 'trap "" XFSZ; ulimit -f 200; gpudse import s.db large.csv'
    contains "$output" s.db
    [ "$(runs)" = '1,ok,5 ' ]
    [ "$(sqlite3 s.db 'PRAGMA integrity_check')" = ok ]
}

@test "names are only names to SQL" {
    printf '%s\n' "order,x,\"y\"\"); DROP TABLE runs; --\"" "a'b,1,2" >runs.csv
    gpudse import ":memory:" runs.csv
    [ "$(sqlite3 ./:memory: 'SELECT "order", x, "y""); DROP TABLE runs; --" FROM results')" = "a'b|1|2.0" ]
}
