#!/usr/bin/env bats
# The command back end, and 'try'.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

@test "each point runs once, in an empty folder that is then removed" {
    study 1..4 <<<'ls -A >>$HERE/found; echo {{x}} >>$HERE/log; touch left; echo time={{x}}'
    gpudse measure study.db
    run gpudse measure study.db
    contains "$output" "nothing to measure"
    [ "$(results time)" = "1:1 2:2 3:3 4:4" ]
    [ "$(lines log)" -eq 4 ]
    [ ! -s found ]
    [ -z "$(ls -A tmp)" ]
}

@test "the order is shuffled, and the seed fixes it" {
    space 1..20 <<<'echo time=1'
    for name in a1 b1 c2; do
        gpudse sample $name.db space.yaml --design=full >sampled
        gpudse measure $name.db --seed=${name:1}
        gpudse export $name.db | column x >$name
    done
    cmp a1 b1
    run ! cmp -s a1 c2
    run ! cmp -s a1 <(column x <sampled)
}

@test "decimal levels and text reach the command as they were written" {
    study '0.1..0.3 step 0.1' <<<'echo {{x}} >>$HERE/log; echo time=1'
    gpudse measure study.db
    [ "$(sort log | xargs)" = "0.1 0.2 0.3" ]
    space '["007", "a; touch $HERE/ran"]' <<<'printf "%s\n" {{x}}'
    run gpudse try space.yaml --at=x=007
    contains "$output" $'\n007\n'
    run -1 gpudse try space.yaml --at='x=a; touch $HERE/ran'
    [ ! -e ran ]
}

@test "a parameter called PATH leaves the environment alone" {
    echo 'parameters: {PATH: [nowhere], order: [2]}
command: {run: "env echo time={{order}} {{PATH}}", metrics: {time: "time=(.)"}}' >space.yaml
    [ "$(gpudse try space.yaml | column time)" = 2 ]
}

@test "0, -1, nan, inf and 1,234 never win, and 3e-7 keeps its precision" {
    study 1..7 <<<'set -- 0 -1 nan inf 1,234 3.0000001e-7 ""; shift $(({{x}} - 1)); echo time=$1'
    run gpudse measure study.db
    contains "$output" "1 ok, 6 no_result"
    contains "$(results time)" " 6:3.0000001e-07 "
    [ "$(gpudse predict study.db | column x)" = 6 ]
}

@test "'signed' admits zero and negative objectives" {
    study -1..1 'signed: true' <<<'echo time={{x}}'
    gpudse measure study.db
    [ "$(results)" = "-1:ok 0:ok 1:ok" ]
}

@test "metrics come from the output or from files, and only the objective's must be there" {
    study 1..2 "metrics: {time: 't=(.*)', hits: {file: stats, pattern: 'hits (.*)'}}" <<'END'
echo t=9; echo t={{x}}; echo t=8 >&2
[ {{x}} = 1 ] || echo hits 0 >stats
END
    gpudse measure study.db
    [ "$(results time)" = "1:1 2:2" ]
    [ "$(results hits)" = "1: 2:0" ]
}

@test "without metrics the run's duration is the time" {
    echo 'parameters: {x: [0.05]}
command: {run: "sleep {{x}}"}' >space.yaml
    holds "$(gpudse try space.yaml | column time) >= 0.05"
}

@test "warm-ups are dropped and repeats give their median" {
    study 1 'warmup: 1' 'repeat: 3' <<'END'
echo >>$HERE/log; set -- 100 7 50 6; shift $(($(wc -l <$HERE/log) - 1)); echo time=$1
END
    gpudse measure study.db
    [ "$(results time)" = 1:7 ]
    [ "$(lines log)" -eq 4 ]
}

@test "the fastest point is not recommended if its results are wrong" {
    study 1..4 'verify: grep -x 42 answer' 'statuses: {3: wrong_result, 4: invalid}' <<'END'
echo time={{x}}
case {{x}} in 1) echo 41 >answer ;; 2) exit 3 ;; 3) exit 4 ;; 4) echo 42 >answer ;; esac
END
    gpudse measure study.db
    [ "$(results)" = "1:wrong_result 2:wrong_result 3:invalid 4:ok" ]
    [ "$(gpudse predict study.db | column x)" = 4 ]
}

@test "templates are filled in as they are, for the build and for the run" {
    echo 'size N:{{x}}:128 {{1, 2}}' >sim.config.in
    echo 'made for {{ x }}' >made.h
    study '["a b"]' 'templates: sim.config.in' 'build_templates: made.h' 'build: cp made.h made' \
        <<<'cat sim.config made >$HERE/seen; echo time=1'
    gpudse measure study.db
    [ "$(cat seen)" = $'size N:a b:128 {{1, 2}}\nmade for a b' ]
}

@test "points share a build across tune's rounds, but not each other's changes to it" {
    space 1..40 'build: echo {{half}} >>$HERE/builds; echo {{half}} >data' \
        <<<'echo more >>data; cat data >>$HERE/seen; echo time={{x}}'
    echo 'derived: {half: x // 21}' >>space.yaml
    gpudse tune study.db space.yaml --budget=20 --jobs=2
    [ "$(sort builds | xargs)" = "0 1" ]
    [ "$(grep -c more seen)" -eq "$(grep -vc more seen)" ]
}

@test "builds run side by side, but never while a command is being timed" {
    study 1..12 'build: echo b{{x}} >>$HERE/log; sleep 0.05; echo B >>$HERE/log' \
        <<<'echo r >>$HERE/log; sleep 0.01; echo R >>$HERE/log; echo time=1'
    gpudse measure study.db --jobs=2
    all_ok 12
    awk '/b/ { if (++builds > most) most = builds } /B/ { builds-- } /r/ { runs++ } /R/ { runs-- }
        runs && builds || runs > 1 { bad = 1 } END { exit bad || most != 2 }' log
}

@test "a parallel command runs several points at once" {
    study 1..3 'parallel: 3' 'timeout: 20' <<'END'
echo >>$HERE/log; until [ $(wc -l <$HERE/log) = 3 ]; do sleep 0.02; done; echo time=1
END
    gpudse measure study.db
    all_ok 3
}

@test "a deterministic command runs no point twice" {
    space 1..3 'deterministic: true' <<<'echo {{x}} >>$HERE/log; echo time={{x}}'
    gpudse sample study.db space.yaml --design=pb --center=3
    gpudse measure study.db
    gpudse tune study.db --budget=3
    [ "$(sort log | xargs)" = "1 2 3" ]
    contains "$(results time)" "2:2 2:2 2:2"
}

@test "a metric is found in output of any length" {
    study 1 <<<'echo time=1; seq 100000; echo time=2; head -c 2000000 /dev/zero; echo; echo end'
    gpudse measure study.db
    [ "$(results time)" = 1:2 ]
    contains "$(gpudse status study.db --run=1)" end
    [ "$(wc -c <study.db)" -lt 200000 ]
}

@test "try shows every step of a valid point and stores nothing" {
    space 1..5 'build: echo built{{x}} >&2' <<<'echo ran{{x}}; exit 7'
    echo 'constraints: [x == 4]' >>space.yaml
    run -1 gpudse try space.yaml
    contains "$output" $'built4\n'
    contains "$output" $'ran4\n'
    contains "$output" "exit status 7"
    contains "$output" "4,crashed"
    refused 1 "no valid point with x=2" try space.yaml --at=x=2
    [ "$(ls)" = $'space.yaml\ntmp' ]
}

@test "slips in the section are refused with their line" {
    slip() {
        space 1..2 "${@:2}" <<<'echo time=1'
        refused 1 "$1" sample study.db space.yaml --design=full
    }
    slip "space.yaml:6: unknown key 'timout'; did you mean 'timeout'?" 'timout: 1'
    slip "space.yaml:6: build: unknown name {{y}}" 'build: echo {{y}}'
    slip "under 'derived'" 'build: echo {{x * 2}}'
    slip "not a POSIX extended" "metrics: {time: '('}"
    slip "write [0-9]" "metrics: {time: '(\\d+)'}"
    slip "objective: {minimize: cycles}" "metrics: {cycles: a, ipc: b}"
    slip "cannot be called 'x'" "metrics: {time: a, x: b}"
    slip "runs once" 'deterministic: true' 'repeat: 2'
    slip "'statuses' maps" 'statuses: {0: ok}'
    space 1 <<<'echo time=1'
    echo 'objective: {minimize: tmie * x}' >>space.yaml
    refused 1 "did you mean 'time'?" sample study.db space.yaml --design=full
    [ ! -e study.db ]
    study 1 'inputs: missing.c' <<<'echo time=1'
    refused 1 "missing.c: No such file" measure study.db
}

@test "the first failure is shown at once, with a hint if it names a file beside the space" {
    touch hist.c bench.sh
    space 1..9 'build: cat hist.c' <<<'echo time=1'
    run gpudse tune study.db space.yaml --budget=5
    [ "$(grep -c 'build_failed at x=.*write {{space_dir}}/hist.c' <<<"$output")" -eq 1 ]
    space 1 <<<'./bench.sh'
    run gpudse try space.yaml
    contains "$output" "write {{space_dir}}/bench.sh"
}

@test "any failed step fails the point, and is named; a reader that stops early does not" {
    study 1..4 'verify: "grep -qvx 4 out\necho checked"' <<'END'
sh -c 'echo time=1; [ {{x}} != 2 ] || kill -SEGV $$' | tee log
yes {{x}} | head -n 1 >out
test {{x}} != 3
echo done
END
    run -0 gpudse measure study.db
    contains "$output" 'verify: exit status 1 from `grep -qvx 4 out`'
    [ "$(results)" = "1:ok 2:crashed 3:crashed 4:wrong_result" ]
}

@test "{{*name}} is the value's words, and never shell code" {
    study '["", -a, " -a  -b", "$(exit) ; * it'\''s"]' 'deterministic: true' \
        <<<'set -- {{*x}}; printf "<%s>" "$@" "{{*x}}" >>$HERE/log; echo $# >>$HERE/log; echo time=1'
    gpudse measure study.db
    diff <(LC_ALL=C sort log) - <<'END'
<$(exit)><;><*><it's><$(exit) ; * it's>4
<-a><-a>1
<-a><-b>< -a  -b>2
<>0
END
}

@test "a metric that is added later is read from the kept output" {
    script='echo {{x}} >>$HERE/log; echo hits={{x}}0; seq 3000; echo hits=9 >&2; echo "c=1 m={{x}}" >stats'
    time="time: {file: stats, pattern: 'c=(.)'}"
    study 1..3 'deterministic: true' "metrics: {$time}" <<<"$script"
    gpudse measure study.db
    space 1..3 'deterministic: true' "metrics: {$time, hits: 'a slip'}" <<<"$script"
    run -0 gpudse measure study.db space.yaml
    contains "$output" "in the kept output of 0 of 3 runs"
    space 1..3 'deterministic: true' \
        "metrics: {$time, hits: 'hits=(.*)', misses: {file: stats, pattern: 'm=(.)'}}" <<<"$script"
    echo 'objective: {maximize: hits}' >>space.yaml
    [ "$(gpudse tune study.db space.yaml | column x)" = 3 ]
    [ "$(results hits) $(results misses)" = "1:10 2:20 3:30 1:1 2:2 3:3" ]
    [ "$(lines log)" -eq 3 ]
}

@test "repeats stop once the median is sure to be far behind the best" {
    study 1..3 'repeat: 5' <<'END'
echo >>$HERE/log; sleep 0.07
set -- 2 2 2 2 2  9 9 9  9 9 1 1 1; shift $(($(wc -l <$HERE/log) - 1)); echo time=$1
END
    gpudse measure study.db
    [ "$(gpudse export study.db | column time | xargs)" = "2 9 1" ]
    [ "$(lines log)" -eq 13 ]
}
