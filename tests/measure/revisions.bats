#!/usr/bin/env bats
# What starts a new revision of a study, and what does not.
load helpers

# Measure space.yaml into study.db, and print the revision that it is then at.
revision() {
    gpudse sample study.db space.yaml --design=full >/dev/null
    gpudse measure study.db 2>messages
    gpudse status study.db | column revision
}

@test "a changed command, input, template, pattern or derived value starts a revision" {
    mkdir include
    echo 1 | tee include/a.h kernel.c >sim.in
    space 1..2 'inputs: include' 'templates: sim.in' <<<'cat {{space_dir}}/kernel.c; echo time={{d}}'
    echo 'derived: {c: x + 1, d: c * 2}' >>space.yaml
    [ "$(revision)" = 1 ]
    count=1
    for change in 's/echo time/echo  time/ space.yaml command' 's/1/2/ include/a.h include' \
        's/1/2/ kernel.c kernel.c' 's/1/2/ sim.in sim.in' 's/\]+)/]*)/ space.yaml metric' \
        's/x.+.1/x+2/ space.yaml derived'; do
        files=${change##*/ }
        sed -i "${change% * *}" "${files% *}"
        [ "$(revision)" = $((++count)) ]
        contains "$(cat messages)" "changed: ${files#* }"
    done
    [ "$(gpudse predict study.db | column predicted | wc -l)" = 1 ]
    [ "$(gpudse status study.db | column runs)" = 2 ]
}

@test "added levels, metrics, derived values and a new time limit keep every run" {
    space 1..2 <<<'echo {{x}} >>{{space_dir}}/log; echo time=1 hits=2'
    [ "$(revision)" = 1 ]
    space 1..3 'timeout: 5' "metrics: {time: 'time=([^ ]+)', hits: 'hits=(.)'}" \
        <<<'echo {{x}} >>{{space_dir}}/log; echo time=1 hits=2'
    echo 'derived: {twice: 2 * x}' >>space.yaml
    [ "$(revision)" = 1 ]
    [ "$(results hits)" = "1:2 2:2 3:2" ]
    [ "$(lines log)" -eq 3 ]
}

@test "another compiler or simulator starts a revision" {
    mkdir bin
    printf '#!/bin/sh\necho Compiler 1\n' >bin/nvcc
    chmod +x bin/nvcc
    PATH=$PWD/bin:$PATH
    echo 4.2 >release
    space 1 'build: nvcc -o a.out' 'version: cat release' <<<'echo time=1'
    [ "$(revision)" = 1 ]
    sed -i s/1/2/ bin/nvcc
    [ "$(revision)" = 2 ]
    echo 4.3 >release
    [ "$(revision)" = 3 ]
    space 1 "build: nvcc \$NVCCFLAGS" <<<'echo time=1'
    [ "$(NVCCFLAGS=-O2 revision)" = 4 ]
    [ "$(NVCCFLAGS=-O3 revision)" = 5 ]
}

@test "an input edited during a measurement stops it" {
    mkdir src
    echo 1 >src/kernel.c
    study 1..5 'inputs: src' <<'END'
echo >>$HERE/log
[ $(wc -l <$HERE/log) != 3 ] || echo 22 >$HERE/src/kernel.c
echo time=$(cat $HERE/src/kernel.c)
END
    refused 1 "never mixed" measure study.db
    [ "$(gpudse export study.db | column time | xargs)" = "1 1" ]
}

@test "measure takes up a mended space and measures its points again" {
    study 1..2 <<<'false time=1'
    gpudse measure study.db
    sed -i s/false/echo/ space.yaml
    gpudse measure study.db space.yaml
    [ "$(gpudse status study.db | column ok)" = 2 ]
}
