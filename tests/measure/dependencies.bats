#!/usr/bin/env bats
# The files that a command depends on are found without 'inputs', and no others.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

# program PATH: an executable with the text on standard input.
program() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    chmod +x "$1"
}

# notices FILE: the time is 7, and after FILE's 7 has become an 8 it is that.
notices() {
    rm -f study.db
    gpudse sample study.db space.yaml --design=full >/dev/null
    gpudse measure study.db
    [ "$(results time)" = 1:7 ]
    sed -i --follow-symlinks s/7/8/ "$1"
    touch -d '2 seconds' "$1"
    run -0 gpudse measure study.db
    contains "$output" "${1##*/}"
    [ "$(results time)" = 1:8 ]
    sed -i s/8/7/ "$1"
}

@test "a program is noticed however the script reaches it" {
    mkdir project && cd project
    program bench <<<$'#!/bin/sh\necho time=7'
    for script in 'cd {{space_dir}} && ./bench' 'A=1 nice "{{space_dir}}"/bench' 'sh <$HERE/bench' \
        'd={{space_dir}}; $d/bench' 'PATH={{space_dir}}:$PATH; bench'; do
        space 1 <<<"$script"
        notices bench
    done
    program ../tools/simulator <bench
    for script in '{{space_dir}}/../tools/simulator' "${PWD%/*}/tools/simulator" simulator \
        'cd {{space_dir}}; cd ..; tools/simulator'; do
        space 1 <<<"$script"
        PATH=${PWD%/*}/tools:$PATH notices ../tools/simulator
    done
}

@test "so are headers, near and far, and the sources of a make that has nothing to do" {
    mkdir -p project/include common && cd project
    echo '#include "../../common/far.h"' >include/near.h
    echo 'time=7' >../common/far.h
    echo '#include <near.h>' >k.c
    space 1 <<<'cc -E -I{{space_dir}}/include {{space_dir}}/k.c'
    notices ../common/far.h

    echo 'time=7' >part.c
    printf 'made: $(wildcard p*.c)\n\tcat $^ >$@\n' >Makefile
    make
    space 1 'build: make -s -C {{space_dir}}' <<<'cat {{space_dir}}/made'
    notices part.c
    run -0 gpudse measure study.db
    run -0 gpudse measure study.db
    contains "$output" "nothing to measure"
}

@test "so is a library that a program finds by its own search path" {
    mkdir lib project && cd project
    echo 'const char *text = "time=7";' >../lib/v.c
    echo 'extern const char *text; int puts(const char *); int main(void) { puts(text); }' >m.c
    cc -shared -fPIC -o ../lib/libv.so ../lib/v.c
    cc -o m m.c -L../lib -lv -Wl,-rpath,'$ORIGIN/../lib'
    study 1 <<<'{{space_dir}}/m'
    gpudse measure study.db
    sed s/7/8/ ../lib/v.c | cc -shared -fPIC -o ../lib/libv.so -xc -
    run -0 gpudse measure study.db
    contains "$output" "changed: file ../lib/libv.so"
}

@test "a script that copies the whole folder depends only on what it names" {
    program bench <<<$'#!/bin/sh\necho time=1'
    echo 1 >notes.txt
    study 1..4 <<<'cp {{space_dir}}/*.* {{space_dir}}/bench .; ./bench'
    gpudse measure study.db
    echo 2 >notes.txt
    run -0 gpudse measure study.db
    contains "$output" "nothing to measure"
}

@test "so are modules, even behind their cached bytecode" {
    command -v python3 || skip "python3 is not installed"
    unset PYTHONDONTWRITEBYTECODE
    program kernels/gemm.py <<<'TIME = 7'
    program bench.py <<<$'import importlib\nprint("time=%d" % importlib.import_module("kernels.gemm").TIME)'
    python3 bench.py
    space 1 <<<'python3 {{space_dir}}/bench.py'
    notices kernels/gemm.py
}

@test "so are data, by a computed name or through a link, and one more file in a folder" {
    mkdir traces elsewhere
    echo time=7 | tee input_1.csv traces/a elsewhere/target >/dev/null
    program bench <<<$'#!/bin/sh\ncat "${0%/*}/input_$1.csv"'
    space 1 <<<'{{space_dir}}/bench {{x}}'
    notices input_1.csv
    space 1 <<<'cat {{space_dir}}/traces/*'
    notices traces/a
    gpudse measure study.db
    echo time=9 >traces/b
    gpudse measure study.db
    [ "$(results time)" = 1:9 ]
    mkdir project && cd project
    ln -s ../elsewhere/target settings
    space 1 <<<'cat {{space_dir}}/settings'
    notices settings
}

@test "outputs, and files that someone else reads or edits meanwhile, start no revision" {
    program bench <<<$'#!/bin/sh\necho time=$1'
    program plot.py <<<'print(1)'
    study 1..4 <<'END'
cd {{space_dir}}
echo '#define X {{x}}' >config.h
cat config.h >>history; wc -l history
if [ {{x}} = 2 ]; then touch reading; until [ -e read ]; do sleep 0.02; done; fi
./bench {{x}}
END
    in_background measure study.db
    eventually test -e reading
    cat plot.py space.yaml
    gpudse status study.db
    touch read
    wait $!
    for _ in 1 2; do
        echo '# more' >>plot.py
        touch bench
        gpudse export study.db >runs.csv
        gpudse predict study.db --format=c >best.h
        gpudse report study.db --output=report
        gpudse sample study.db --at=x=1
        gpudse measure study.db 2>>measure.log
    done
    [ "$(gpudse status study.db | column revision)" = 1 ]
    [ "$(lines history)" -eq 6 ]
}

@test "an edit during a measurement stops it, unless the file is to be ignored" {
    echo 1 >factor
    script='echo >>$HERE/log; [ $(wc -l <$HERE/log) != 3 ] || echo 22 >$HERE/factor
echo time=$(cat $HERE/factor)'
    study 1..5 <<<"$script"
    refused 1 "factor changed while measuring" measure study.db
    [ "$(gpudse export study.db | column time | xargs)" = "1 1" ]
    rm study.db log
    echo 1 >factor
    study 1..5 'ignore: factor' <<<"$script"
    gpudse measure study.db
    all_ok 5
}

@test "an edit can be undone, or declared harmless before or after the fact" {
    program bench <<<$'#!/bin/sh\necho >>$HERE/log; echo time=1'
    study 1..2 <<<'nice {{space_dir}}/bench'
    gpudse measure study.db
    echo '# a comment' >>bench
    gpudse measure study.db --keep-runs
    [ "$(lines log)" -eq 2 ]
    echo '# another' >>bench
    run -0 gpudse measure study.db
    contains "$output" "--keep-runs=1"
    sed -i '$d' bench
    gpudse measure study.db
    [ "$(gpudse status study.db | column revision)" = 1 ]
    echo '# another' >>bench
    gpudse measure study.db --keep-runs=1
    [ "$(results)" = "1:ok 1:ok 2:ok 2:ok" ]
    [ "$(lines log)" -eq 4 ]
}

@test "a moved project keeps its runs, and a copy measures its own files" {
    mkdir -p old/project && cd old/project
    program ../bench <<<$'#!/bin/sh\necho time=7'
    study 1 <<<'nice {{space_dir}}/../bench'
    gpudse measure study.db
    cd ../..
    mv old new
    export TMPDIR=$PWD/new/project/tmp
    run -0 gpudse measure new/project/study.db
    contains "$output" "nothing to measure"
    cp -r new copy
    sed -i s/7/8/ copy/bench
    gpudse measure copy/project/study.db
    [ "$(gpudse export copy/project/study.db | column time)" = 8 ]
}

@test "a huge folder gets a message, if the script reaches into it" {
    seq -f many/%g 2100 | xargs mkdir -p
    study 1 <<<'echo time=1'
    run -0 gpudse measure study.db
    [[ $output != *folders* ]]
    space 1 <<<'cd {{space_dir}}; echo time=1'
    run -0 gpudse measure study.db space.yaml
    contains "$output" "more than 20000 files or 2000 folders"
}
