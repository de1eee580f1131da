#!/usr/bin/env bats
# One program that measures many points.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

# served LEVELS [LINE...] <BODY: a study of a shell loop that runs BODY with $x set. Each start of
# the program adds a line to "starts".
served() {
    export HERE=$PWD TMPDIR=$PWD/tmp
    mkdir -p "$TMPDIR"
    printf 'echo >>$HERE/starts\nwhile read -r line; do\nx=${line#*: }; x=${x%%%%[ ,]*}\n%s\ndone\n' \
        "$(cat)" >server.sh
    printf 'parameters: {x: %s}\ncommand:\n' "$1" >space.yaml
    printf '  %s\n' 'serve: sh {{space_dir}}/server.sh' "${@:2}" >>space.yaml
    gpudse sample study.db space.yaml --design=full >/dev/null
}

@test "one process measures every point, and its other lines are the run's output" {
    served 1..20 <<'END'
echo "working on $x"; echo '{"event": "compiled"}'; echo warning >&2
echo "{\"x\": $x, \"time\": $x.5, \"bytes\": 8, \"name\": \"k\"}"
END
    gpudse measure study.db
    all_ok 20
    contains "$(results time)" "1:1.5 2:2.5 "
    contains "$(results bytes)" "20:8"
    [ "$(lines starts)" -eq 1 ]
    [ "$(gpudse status study.db --run=7 | grep -o 'working on' | wc -l)" -eq 1 ]
    [ -z "$(ls -A tmp)" ]
}

@test "a request has the parameters and derived values, as JSON" {
    served 1 <<<'printf "%s\n" "$line" >$HERE/request; echo "{\"time\": 1}"'
    sed -i '1c parameters: {x: [2], flag: [false, true], name: ["a \\"b\\""]}\nderived: {y: x / 4}' space.yaml
    gpudse try space.yaml
    [ "$(tr -s ' ' <request)" = '{ "x": 2, "flag": false, "name": "a \"b\"", "y": 0.5 }' ]
}

@test "crashes, time-outs and nonsense cost their own point only" {
    served 1..12 'timeout: 2' 'statuses: {4: invalid}' <<'END'
case $x in
1) kill -SEGV $$ ;;
2) sleep 100 ;;
3) echo '{"status": "wrong_result", "note": "off by one"}' ;;
4) exit 4 ;;
5) echo '{"time": "fast"}' ;;
6) echo '{"time": NaN}' ;;
7) echo '{"time": 0}' ;;
8) echo '{"time": 0.1, "status": "pruned"}' ;;
9) echo '{"time": 0.1' ;;
10) exit ;;
*) echo "{\"time\": $x}" ;;
esac
END
    run -0 gpudse measure study.db
    contains "$output" "off by one"
    [ "$(results)" = "1:crashed 2:timeout 3:wrong_result 4:invalid $(seq -f %g:no_result 5 10 | xargs) 11:ok 12:ok" ]
}

@test "a point is over when the program waits for the next" {
    served 1..6 'timeout: 100' <<'END'
case $x in
1) echo '{"tmie": 1}' ;;
2) printf 'progress...'; echo '{"time": 2}' ;;
3) echo '{"time": 0.1}'; sleep 0.03; echo '{"time": 3}' ;;
4) echo '{"time": 0.1}'; kill -ABRT $$ ;;
*) echo "{\"time\": $x}" ;;
esac
END
    run -0 gpudse measure study.db
    contains "$output" "no line of JSON with 'time'"
    [ "$(results)" = "1:no_result 2:ok 3:ok 4:crashed 5:ok 6:ok" ]
    [ "$(results time)" = "1: 2:2 3:3 4: 5:5 6:6" ]
}

@test "a program that does not flush its answers, or ends after one, still works" {
    served 1..2 </dev/null
    for filter in "sed 's/\"x\"/\"time\"/'" "sed 's/\"x\"/\"time\"/; q'" \
        "while :; do sed 's/\"x\"/\"time\"/; q'; sleep 0.01; done"; do
        echo "$filter" >server.sh
        gpudse measure study.db
        [ "$(results time)" = "1:1 2:2" ]
    done
}

@test "a build, repeats, verify and several programs at once go with it" {
    served 1..8 'build: echo 5 >built' 'repeat: 3' 'parallel: 2' 'verify: test $(cat last) != 3' <<'END'
echo >>$HERE/log; echo $x >last; echo "{\"time\": $(cat built)}"
END
    gpudse measure study.db
    [ "$(results time)" = "1:5 2:5 3: 4:5 5:5 6:5 7:5 8:5" ]
    [ "$(lines log)" -eq 22 ]
    [ "$(lines starts)" -le 2 ]
}

@test "an edited program starts a revision, and a killed gpudse takes the program with it" {
    served 1..2 <<<'echo "{\"time\": 1}"'
    gpudse measure study.db
    sed -i 's/^echo "{/echo $$ >$HERE\/pids; sleep 100; &/' server.sh
    in_background measure study.db
    eventually has_lines pids 1
    kill -KILL $!
    eventually ended pids
    contains "$(cat messages)" "changed: server.sh"
}

@test "slips in the section are refused" {
    served 1 </dev/null
    cp space.yaml good.yaml
    echo '  run: true' >>space.yaml
    refused 1 "takes the place of 'run'" try space.yaml
    sed '$a\  metrics: {time: a}' good.yaml >space.yaml
    refused 1 "leave out 'metrics'" try space.yaml
    sed 's|{{space_dir}}/||' good.yaml >space.yaml
    refused 1 "write {{space_dir}}/server.sh" try space.yaml
}

@test "the Python example" {
    command -v python3 || skip "python3 is not installed"
    gpudse sample study.db "$SOURCE_DIR/data/serve/space.yaml" --design=full
    gpudse measure study.db
    [ "$(gpudse status study.db | column ok)" = 8 ]
}
