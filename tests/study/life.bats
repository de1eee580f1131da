#!/usr/bin/env bats
# The life of a study: given points, runs set aside, edits, moves, and studies of schema 1.
# shellcheck disable=SC2016 # the scripts are for gpudse to run
load ../support/common

OLD=$BATS_TEST_DIRNAME/version-1

# space PARAMETERS SCRIPT [TOP]
space() {
    printf 'parameters: {%s}\n%s\ncommand:\n  run: |\n    %s\n  metrics: {time: "time=([^ ]+)"}\n' \
        "$1" "${3:-}" "$2" >space.yaml
}

measured() {
    space "$@"
    gpudse sample s.db space.yaml --design=full >/dev/null
    gpudse measure s.db
}

sorted() {
    gpudse export "${2:-s.db}" | column "$1" | sort -n | xargs
}

count() {
    gpudse status "${2:-s.db}" | column "$1"
}

@test "given points are queued once, and a measured one gets one more run" {
    space 'x: 1..9, y: {levels: 1..9, default: 4}' 'echo time={{x}}.{{y}}' 'constraints: [x != y]'
    gpudse sample s.db space.yaml --at=x=3
    gpudse sample s.db --at=x=3,y=4 --at=x=2
    [ "$(gpudse status s.db --pending | xargs)" = 'x,y 3,4 2,4' ]
    gpudse measure s.db -j2
    printf 'y,x\n4,3\n1,8\n1,8\n' | gpudse sample s.db --points=-
    gpudse measure s.db
    [ "$(sorted time)" = '2.4 3.4 3.4 8.1 8.1' ]
    refused 1 'breaks a constraint' sample s.db --at=x=4
    refused 2 "gives 'x' no value" sample s.db --at=y=1
    refused 2 'cannot go with --design' sample s.db --at=x=1 --design=pb
}

@test "dropped runs count for nothing, are measured again, and come back" {
    measured 'x: 1..4' 'echo time={{x}}'
    [ "$(gpudse drop s.db --where='time < 3 and status == "ok"' | column x | sort | xargs)" = '1 2' ]
    [ "$(sorted time) $(count pending) $(count dropped)" = '3 4 2 2' ]
    gpudse export s.db --all | gpudse import copy.db -
    [ "$(sorted time copy.db)" = '3 4' ]
    gpudse measure s.db
    gpudse drop s.db --run=5-6
    gpudse drop s.db --run=1..4 --undo
    [ "$(sorted time) $(count dropped)" = '1 2 3 4 2' ]
    gpudse drop s.db --undo
    [ "$(count runs)" = 6 ]
    refused 1 'has no run 9' drop s.db --run=1,9
    refused 2 "did you mean 'time'" drop s.db --where='tme < 1'
    refused 2 'say which runs' drop s.db
    [ "$(count runs)" = 6 ]
}

@test "a dropped row stays dropped when its file is imported again" {
    printf 'x,time\n1,9\n2,1\n' >t.csv
    gpudse import s.db t.csv
    gpudse drop s.db --run=2
    gpudse import s.db t.csv
    [ "$(sorted time)" = 9 ]
}

@test "a parameter with a default joins a study, and the script may then read it" {
    measured 'x: 1..2' 'echo time={{x}}2'
    space 'x: 1..2, y: [1, 2]' 'echo time={{x}}{{y}}'
    refused 1 'say which value the old runs had' measure s.db space.yaml
    run -0 measured 'y: {levels: [1, 2], default: 2}, x: 1..2' 'echo time={{x}}{{y}}'
    contains "$output" '2 runs in'
    [ "$(sorted time) $(count revision)" = '11 12 21 22 1' ]
    printf 'x,time\n1,13\n' | gpudse import s.db -
    [ "$(gpudse export s.db | column y | tail -n 1)" = 2 ]
    measured 'y: {levels: [1, 2], default: 2}, x: 1..2' 'echo time={{x}}'
    [ "$(count revision)" = 2 ]
}

@test "an edit is declared harmless beforehand or afterwards, and may be undone" {
    measured 'x: 1..2' 'echo time={{x}}'
    space 'x: 1..2' 'echo time={{x}} # one'
    gpudse measure s.db space.yaml --keep-runs
    [ "$(count revision) $(count runs)" = '1 2' ]
    run -0 measured 'x: 1..2' 'echo time={{x}} # two'
    contains "$output" '--keep-runs=1'
    [ "$(gpudse status s.db --revision=1 | column runs)" = 2 ]
    gpudse measure s.db --keep-runs=1
    measured 'x: 1..2' 'echo time={{x}}'
    [ "$(count revision) $(count runs)" = '1 4' ]
    refused 1 'has no revision 2' export s.db --revision=2
}

@test "runs that lack a new objective's metric are unmeasured, not failed" {
    echo $'parameters: {x: 1..2}\nobjective: {minimize: time}' >space.yaml
    gpudse sample s.db space.yaml --design=full
    printf 'x,time\n1,5\n2,6\n' | gpudse import s.db -
    sed -i s/time/size/ space.yaml
    gpudse sample s.db space.yaml --design=full
    [ "$(count pending) $(count no_result) $(sorted time)" = '2 0 5 6' ]
}

@test "a study follows its folder, but not when it leaves alone" {
    mkdir -p old/results elsewhere
    echo 'echo time=$1' >old/bench
    space 'x: 1..2' 'sh {{space_dir}}/bench {{x}}'
    mv space.yaml old
    printf 'x,time\n1,5\n2,6\n' >old/t.csv
    gpudse sample old/results/s.db old/space.yaml --design=full
    gpudse sample old/r.db old/t.csv --design=full
    cp -r old new
    cp old/results/s.db elsewhere
    echo 'echo time=7$1' >new/bench
    sed -i s/6/4/ new/t.csv
    for study in new/results/s.db elsewhere/s.db new/r.db; do gpudse measure $study; done
    [ "$(sorted time new/results/s.db) $(sorted time elsewhere/s.db)" = '71 72 1 2' ]
    [ "$(sorted time new/r.db)" = '4 5' ]
}

@test "a damaged study gets one message" {
    printf 'x,time\n1,5\n' | gpudse import s.db -
    for damage in 'parameters SET name' 'metrics SET name' 'space SET text' 'runs SET status' \
        'points SET p1'; do
        cp s.db bad.db
        sqlite3 bad.db '.dbconfig defensive off' "PRAGMA writable_schema = ON;
            UPDATE sqlite_schema SET sql = replace(sql, ' NOT NULL', '') WHERE type = 'table'"
        sqlite3 bad.db "UPDATE $damage = NULL"
        refused 1 'bad.db is damaged' export bad.db
    done
}

# The export of an old study, without the columns that its release did not print.
as_then() {
    gpudse export "$1.db" --all | sed -E 's/,run_id,device,fingerprint|,,[a-z ]*,x[0-9a-f]{12}//'
}

@test "studies of schema 1 are read whole and left as they are" {
    for study in measured replayed imported; do
        gzip -dc "$OLD/$study.db.gz" >$study.db
        as_then $study | diff - "$OLD/$study.csv"
        gzip -dc "$OLD/$study.db.gz" | cmp - $study.db
        chmod a-w $study.db
        gpudse predict $study.db >$study.best
        [ "$(sqlite3 $study.db 'PRAGMA user_version')" = 1 ]
    done
    [ "$(column relax <measured.best),$(column tile <measured.best)" = 0.5,2 ]
    [ "$(column layout <replayed.best | xargs)" = 'row column' ]
}

@test "studies of schema 1 go on in their new folder, with their levels and revisions" {
    cp "$OLD"/{space.yaml,bench,recorded.csv} .
    for study in measured replayed imported; do gzip -dc "$OLD/$study.db.gz" >$study.db; done
    gpudse sample measured.db --design=full
    gpudse measure measured.db
    gpudse measure replayed.db
    gpudse import imported.db recorded.csv --keep-runs
    gpudse import measured.db "$OLD/measured.csv"
    for study in measured replayed imported; do
        as_then $study | diff - "$OLD/$study.csv"
        [ "$(sqlite3 $study.db 'PRAGMA user_version; PRAGMA integrity_check' | xargs)" = '2 ok' ]
    done
    [ "$(count revision measured.db) $(count revision replayed.db)" = '2 1' ]
    echo '# edited' >>bench
    gpudse measure measured.db
    [ "$(count revision measured.db) $(count runs measured.db)" = '3 16' ]
}
