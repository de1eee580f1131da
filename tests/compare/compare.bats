#!/usr/bin/env bats
# gpudse compare. coverage.c tests its intervals.
# shellcheck disable=SC2154 # run sets stderr
load ../support/common

# study NAME SEED STATEMENT [IMPORT-OPTION...]: two sizes of six tiles, three runs each with 1% of
# noise. The awk STATEMENT may change the time t or the status s, or skip the run.
study() {
    awk -v r="$2" 'BEGIN {
        print "size,tile,status,time"
        for (size = 1; size <= 2; size++) for (tile = 1; tile <= 6; tile++) for (run = 1; run <= 3; run++) {
            r = r * 48271 % 2147483647; r = r * 48271 % 2147483647
            t = size * (10 + 2 * (tile - 3) ^ 2) * (0.983 + 0.034 * r / 2147483647); s = "ok"
            '"$3"'
            print size "," tile "," s "," (s == "ok" ? t : "")
        }
    }' >"$1.csv"
    gpudse import "$1.db" "$1.csv" --problem=size "${@:4}" 2>/dev/null
}

# cells COLUMN: of the output, on one line.
cells() {
    column "$1" <<<"$output" | paste -s -d ' '
}

@test "noise alone is no change, and a gain is found with its size" {
    study a 1 ''
    study b 2 ''
    run -0 --separate-stderr gpudse compare a.db b.db --tolerance=5%
    [ "$(cells verdict)" = 'same same same same same same' ]
    [ "$(cells winner)" = ' stays  stays  stays' ]

    study c 3 't *= 0.8'
    run -0 --separate-stderr gpudse compare a.db c.db
    [ "$(cells verdict)" = 'better better better better better better' ]
    holds "$(column lower <<<"$output" | head -n 1) < -20 && -20 < $(column upper <<<"$output" | head -n 1)"
    contains "$stderr" 'the mean time of 12 common points changes by -'
    run -1 gpudse compare c.db a.db
    contains "$output" 'regression: the mean time is 2'
    run -0 gpudse compare c.db a.db --tolerance=30
}

@test "where more is better, less is the regression" {
    study a 1 '' --maximize
    study b 2 't *= 0.8' --maximize
    run -1 gpudse compare a.db b.db
    run -0 gpudse compare b.db a.db
    contains "$output" 'tile=6,tile=6'
    study c 3 ''
    refused 1 'c.db minimizes time, but a.db does not' compare a.db c.db
    run -1 gpudse compare c.db b.db --response=time --maximize
}

@test "a winner that slows in one problem fails the job, although the mean gains" {
    study a 1 ''
    study b 2 'if (size == 2 && tile == 3) t *= 1.5; else if (tile != 3 && tile != 2 && tile != 4) t *= 0.7; if (tile == 4) t *= 1.1'
    run -1 --separate-stderr gpudse compare a.db b.db
    [[ $(cells verdict) == 'better worse better '*' better worse' ]]
    [ "$(cells winner)" = ' changes  stays  changes' ]
    [ "$(cells winner_b)" = '   tile=3  tile=2' ]
    contains "$stderr" 'the winner changes in 1 of 2 problems'
    holds "($(column loss <<<"$output" | tail -n 1) - 25) ^ 2 < 16"
}

@test "a point that now fails is a regression, and one that only one side ran is left out" {
    study a 1 'if (tile == 6) continue'
    study b 2 'if (tile == 1 && size == 1) s = "timeout"; if (tile == 6) t *= 9'
    run -1 --separate-stderr gpudse compare a.db b.db
    [ "$(cells points)/$(cells broken)" = '9  4  5 /1  1  0 ' ]
    contains "$stderr" 'fail in B (1), such as size=1,tile=1'
    contains "$stderr" '0 of A, 2 of B'
    run -0 --separate-stderr gpudse compare b.db a.db --each --tolerance=5
    [[ ${lines[1]} == 1,1,time,,*,,,,better,0,3 ]]
    [ "$(cells runs_a)" = '0 3 3 3 3 3 3 3 3 3' ]
}

@test "too few common points give no false certainty" {
    study a 1 'if (tile > 1 || size > 1 || run > 1) continue'
    study b 2 'if (run > 1) continue; t *= 1.5'
    run -1 --separate-stderr gpudse compare a.db b.db
    [ "$(cells verdict)/$(cells lower)" = 'unsure unsure/ ' ]
    contains "$stderr" 'perhaps a regression'
    run -0 gpudse compare b.db a.db
    study c 3 'if (tile == 1) continue'
    refused 1 'no point in common' compare a.db c.db
}

@test "parameters match by name, and values of either sign compare" {
    printf 'x,y,offset\n1,a,-4\n2,a,4\n1,b,-2\n2,b,2\n' >a.csv
    printf 'y,x,offset\nb,2,1.7\nb,1,-2.3\na,2,3.7\na,1,-4.3\n' >b.csv
    printf 'x,z,offset\n1,a,1\n2,b,2\n' >c.csv
    for name in a b c; do gpudse import $name.db $name.csv --response=offset --minimize; done
    run -0 --separate-stderr gpudse compare a.db b.db
    holds "($(column change <<<"$output" | head -n 1) + 10) ^ 2 < 1e-9"
    refused 1 "c.db has no parameter 'y'" compare a.db c.db
    refused 1 'a.db: ' compare a.db b.db --response=ofset
    refused 2 'a percentage' compare a.db b.db --tolerance=much
}

@test "two revisions are compared on every objective, and a deterministic command is exact" {
    cat >space.yaml <<'END'
parameters: {x: [1, 2]}
objective: {minimize: cycles, maximize: score}
command:
  run: echo cycles=$((100 * {{x}})) score={{x}}0
  metrics: {cycles: 'cycles=([0-9]+)', score: 'score=([0-9]+)'}
  deterministic: true
END
    gpudse sample s.db space.yaml --design=full >/dev/null
    gpudse measure s.db
    refused 2 'no other revision with runs' compare s.db
    # shellcheck disable=SC2016 # the command's shell expands it
    sed -i 's/100 \* {{x}}/50 * {{x}}/; s/score={{x}}0/score=$((9 * {{x}}))/' space.yaml
    gpudse sample s.db space.yaml --design=full >/dev/null
    gpudse measure s.db
    run -1 --separate-stderr gpudse compare s.db
    [ "$(cells verdict)" = 'better better worse worse' ]
    [ "$(cells lower)" = "$(cells upper)" ]
    contains "$stderr" 'from revision 1 of s.db to revision 2 of s.db'
    contains "$stderr" 'the mean score is 10.0% worse'
    run -0 gpudse compare s.db --revision=2,1 --response=score
    refused 2 'both revision 2' compare s.db --revision=2
}

@test "where one configuration serves all benchmarks, the winner is that of their aggregate" {
    cat >space.yaml <<'END'
problem: {benchmark: [short, long]}
parameters: {x: [1, 2]}
objective: {minimize: time, aggregate: mean}
END
    printf 'benchmark,x,time\nshort,1,1\nlong,1,99\nshort,2,4\nlong,2,106\n' >a.csv
    printf 'benchmark,x,time\nshort,1,1\nlong,1,99\nshort,2,4\nlong,2,76\n' >b.csv
    for name in a b; do
        gpudse sample $name.db space.yaml --design=full >/dev/null
        gpudse import $name.db $name.csv
    done
    run -0 --separate-stderr gpudse compare a.db b.db
    contains "${lines[2]}" ,x=1,x=2
    holds "($(column change <<<"$output" | sed -n 2p) + 20) ^ 2 < 1e-9"
}
