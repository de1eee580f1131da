#!/usr/bin/env bats
# Points, processes and machines that fail.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

@test "a point that ignores SIGTERM and leaves children times out, and none is left" {
    study 1..3 'timeout: 1' <<'END'
if [ {{x}} = 2 ]; then
    trap '' TERM
    sleep 100 & echo $! >>$HERE/pids
    timeout 100 sh -c 'trap "" TERM; echo $$ >>$HERE/pids; sleep 100' &
    echo time=0.1; echo $$ >>$HERE/pids; wait
fi
echo time=1
END
    gpudse measure study.db
    [ "$(results)" = "1:ok 2:timeout 3:ok" ]
    [ "$(results time)" = "1:1 2: 3:1" ]
    has_lines pids 3
    eventually ended pids
}

@test "a child left holding the output does not hold up a finished run" {
    study 1 <<<'sleep 100 & echo $! >$HERE/pids; echo time=1'
    gpudse measure study.db
    all_ok 1
    eventually ended pids
}

@test "a build that fails or never ends costs its points only" {
    study 1..3 'build_timeout: 1' \
        'build: "case {{x}} in 1) sleep 100 ;; 2) echo a.c: error: oops; echo x; false ;; esac"' \
        <<<'echo time=1'
    gpudse measure study.db
    [ "$(results)" = "1:build_failed 2:build_failed 3:ok" ]
    run gpudse status study.db --format=table
    contains "$output" "build passed its limit of 1 s"
    contains "$output" "a.c: error: oops"
}

@test "a killed measure keeps its runs and ends its command, and a rerun does the rest" {
    study 1..12 <<'END'
echo {{x}} >>$HERE/log
if [ $(wc -l <$HERE/log) = 5 ]; then sleep 100 & printf '%s\n' $! $$ $PPID >$HERE/pids; wait; fi
sleep 0.06; echo time=1
END
    in_background measure study.db
    eventually has_lines pids 3
    [ "$(gpudse status study.db | column pending)" = 8 ]
    gpudse report study.db --output=report
    contains "$(cat report/index.html)" '<dd>4, at 4 of the 12 valid points</dd>'
    refused 1 "study.db" measure study.db
    kill -KILL $!
    eventually ended pids
    [ -z "$(ls -A tmp)" ]
    gpudse measure study.db
    all_ok 12
    [ "$(lines log)" -eq 13 ]
}

@test "a killed worker takes its command with it, and its point is no result" {
    study 1..4 <<'END'
echo {{x}} >>$HERE/log
if [ $(wc -l <$HERE/log) = 2 ]; then
    sleep 100 & printf '%s\n' $! $$ >$HERE/pids; sleep 0.1; kill -KILL $PPID; wait
fi
echo time=1
END
    run -0 gpudse measure study.db
    contains "$output" "worker 0 was lost"
    all_ok 4
    eventually ended pids
    [ -z "$(ls -A tmp)" ]
}

@test "a command killed just before its worker is no result either" {
    study 1..2 <<'END'
if mkdir $HERE/once; then (sleep 0.02; kill -TERM $PPID) & kill -TERM $$; fi
echo time=1
END
    gpudse measure study.db
    all_ok 2
}

@test "a point that kills every worker stays pending, and the others are measured" {
    study 1..3 <<<'[ {{x}} != 2 ] || { sleep 0.02; kill -KILL $PPID; }; sleep 0.05; echo time=1'
    refused 1 "stay pending" measure study.db
    [ "$(results)" = "1:ok 3:ok" ]
}

@test "when the device is gone measure stops soon, and its failures are no results" {
    study 1..100 <<'END'
echo >>$HERE/log
[ $(wc -l <$HERE/log) -le 5 ] || [ -e $HERE/back ] || { echo no CUDA device; exit 1; }
echo time=1
END
    refused 1 "the device seems to be gone" measure study.db
    [ "$(lines log)" -le 12 ]
    [ "$(gpudse export study.db | column status | xargs)" = "ok ok ok ok ok" ]
    touch back
    gpudse measure study.db --retry
    all_ok 100
}

@test "a short outage costs nothing" {
    study 1..12 <<'END'
echo >>$HERE/log; count=$(wc -l <$HERE/log)
[ $count -le 3 ] || [ $count -gt 7 ] && echo time=1
END
    gpudse measure study.db
    all_ok 12
}

@test "points that merely fail do not stop a study, and --retry takes them again" {
    study 1..30 <<<'[ {{x}} -le 4 ] || [ -e $HERE/mended ] || kill -SEGV $$; echo time=1'
    run -0 gpudse measure study.db
    contains "$output" "4 ok, 26 crashed"
    touch mended
    run -0 gpudse measure study.db --retry
    contains "$output" "26 runs"
}

@test "a back end that faults, hangs or asks for a restart costs one point each" {
    echo 'parameters:
  x: [fine, fault, overflow, hang, restart, build_fault, build_hang, good]
command: {run: unused}' >space.yaml
    gpudse sample study.db space.yaml --design=full
    "$BUILD_DIR/tests/measure/faulty" study.db
    [ "$(results | tr ' ' '\n' | LC_ALL=C sort | xargs)" = "build_fault:build_failed \
build_hang:build_failed fault:crashed fine:ok good:ok hang:timeout overflow:crashed restart:crashed" ]
}

@test "no run starts after tune's time is up" {
    space 1..500 <<<'sleep 0.2; echo time={{x}}'
    gpudse tune study.db space.yaml --time=1s --budget=400
    [ "$(gpudse export study.db | column x | wc -l)" -le 5 ]
}

@test "a folder for runs that cannot be made is an error, not a result" {
    study 1..2 <<<'echo time=1'
    TMPDIR=$PWD/missing refused 1 "set TMPDIR" measure study.db
    [ -z "$(results)" ]
}

@test "a full disk is not held against a point" {
    study 1..2 <<<'if mkdir $HERE/once; then env echo >/dev/full || exit; fi; echo time=1'
    LC_ALL=C gpudse measure study.db
    all_ok 2
}

@test "a disk that has filled up leaves the points pending, wherever the compiler says so" {
    study 1..30 'build: "echo {{x}} >>$HERE/log; [ $(wc -l <$HERE/log) -le $ROOM ] ||
      { echo error: a; echo write: No space left on device; echo b; exit 1; }"' <<<'echo time=1'
    for room in 0 40; do
        ROOM=$room refused 1 "the disk is full" measure study.db --jobs=1
        [[ $(results) != *failed* ]]
    done
    ROOM=1000 gpudse measure study.db
    all_ok 30
}

@test "a point that always fills the disk fails, and the rest go on" {
    space 1..8 <<<'[ {{x}} -gt 5 ] || LC_ALL=C env echo >/dev/full; echo time={{x}}'
    gpudse sample study.db space.yaml --at=x=1
    [ "$(gpudse tune study.db | column x)" = 6 ]
    contains "$(results)" "$(seq -f %g:crashed 5 | xargs) 6:ok"
}

@test "a command in a process group of its own ends when every gpudse is killed" {
    study 1 <<<'echo $PPID >$HERE/worker; timeout 100 sh -c "echo \$\$ >$HERE/pids; sleep 100"; :'
    in_background measure study.db
    eventually has_lines pids 1
    kill -STOP "$(cat worker)"
    kill -KILL $! "$(cat worker)"
    eventually ended pids
}
