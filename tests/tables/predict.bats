#!/usr/bin/env bats
load ../support/common
load tiles

# A seventh of the points are measured, none of them with m = 18.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    recording >all.csv
    awk -F, 'BEGIN { x = 1 } { x = x * 48271 % 2147483647 } NR == 1 || x % 7 == 0 && $1 != 18' all.csv >some.csv
    gpudse import shapes.db some.csv --problem=m,n
}

shapes() {
    gpudse predict "$BATS_FILE_TMPDIR/shapes.db" "$@"
}

@test "the table has a good point for each problem, inside its interval" {
    shapes >table.csv
    [ "$(head -n 1 table.csv)" = m,n,rows,columns,source,predicted,lower,upper,time ]
    awk -F, '$1 != 18' "$BATS_FILE_TMPDIR/all.csv" >all.csv
    holds "$(loss all.csv <table.csv) < 2"
    covered=$(awk -F, 'NR == FNR { time[$1, $2, $3, $4] = $5; next }
        FNR > 1 { t = time[$1, $2, $3, $4]; n += $7 <= t && t <= $8 && $8 < 2 * $7 } END { print n }' all.csv table.csv)
    holds "$covered >= 50"
}

@test "--at takes a problem that is not among the levels, and --top lists distinct points in order" {
    shapes --at=m=18,n=15 --top=5 >top.csv
    [ "$(cut -d, -f1,2,5 top.csv | sort -u | xargs)" = "18,15,predicted m,n,source" ]
    [ "$(cut -d, -f3,4 top.csv | sort -u | wc -l)" -eq 6 ]
    column predicted <top.csv | sort -gc
    [ "$(sed -n 2p top.csv | cut -d, -f3,4)" = 6,5 ]
}

@test "--at with part of a problem gives every problem that fits" {
    [ "$(shapes --at=m=13 | column n | sort -n | xargs)" = "2 7 12 17 22 27 32 37" ]
}

@test "--at holds some parameters and finds the best of the others" {
    shapes --at=m=13,rows=2 --top=2 >held.csv
    [ "$(tail -n +2 held.csv | cut -d, -f1,3 | uniq -c | xargs)" = "16 13,2" ]

    printf '%s\n' n,x,y,time 1,1,a,1 1,1,b,2 1,2,a,5 1,2,b,4 1,4,a,9 1,4,b,8 2,1,a,3 2,1,b,4 2,2,a,6 >runs.csv
    gpudse import imported.db runs.csv --problem=n
    gpudse tune replayed.db runs.csv --problem=n
    for study in imported.db replayed.db; do
        [ "$(gpudse predict $study --at=n=1,x=2 --top=9 | cut -d, -f2-5 | xargs)" = \
            "x,y,source,predicted 2,b,measured,4 2,a,measured,5" ]
    done
    [ "$(gpudse predict imported.db --at=x=3 | cut -d, -f1,2,4 | xargs)" = "n,x,source 1,3,predicted 2,3,predicted" ]
    [ "$(gpudse predict replayed.db --at=x=4 | cut -d, -f1-3 | xargs)" = "n,x,y 1,4,b" ]
    refused 1 "no point for what was asked" predict replayed.db --at=x=3
}

@test "a whole point, and a file of them, are predicted alike" {
    printf 'x,y,time\n' >runs.csv
    for x in 1 2 3 4 5 6; do for y in 1 2 4; do echo "$x,$y,$((10 * x * y))"; done; done >>runs.csv
    gpudse import s.db runs.csv
    printf 'y,note,x\n3,a,2\n' >points.csv
    gpudse predict s.db --points=points.csv >file.csv
    gpudse predict s.db --at=x=2,y=3 | cmp - file.csv
    [ "$(head -n 1 file.csv)" = x,y,predicted,lower,upper,time ]
    holds "$(column predicted <file.csv) > 55 && $(column predicted <file.csv) < 65"
}

@test "the best measured point is reported as measured, with its own value" {
    printf 'x,time\n1,9\n2,5\n3,2.5\n4,6\n5,8\n' >runs.csv
    gpudse import s.db runs.csv
    [ "$(gpudse predict s.db --top=9 | cut -d, -f1-3 | xargs)" = \
        "x,source,predicted 3,measured,2.5 2,measured,5 4,measured,6 5,measured,8 1,measured,9" ]
    contains "$(gpudse predict s.db --format=json | tr -d ' \n')" '"x":3,"source":"measured"'
}

@test "a point that failed or gave a wrong result is never recommended" {
    printf '%s\n' x,status,time 1,ok,1 1,wrong_result, 2,crashed, 3,ok,3 4,ok,4 5,ok,5 >runs.csv
    gpudse import s.db runs.csv
    [ "$(gpudse predict s.db --top=5 | column x | xargs)" = "3 4 5" ]
}

@test "a problem whose every point failed has no row, and the user is told" {
    printf '%s\n' n,x,time 1,1,4 1,2,3 2,1, 2,2, >runs.csv
    gpudse import s.db runs.csv --problem=n
    run -0 --separate-stderr gpudse predict s.db
    [ "$(cut -d, -f1,2 <<<"$output" | xargs)" = "n,x 1,2" ]
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "1 of the 2 problems"
    refused 1 "has not failed" predict s.db --at=n=2
}

@test "negative responses are ranked, in both directions" {
    printf '%s\n' x,gain 1,-4 2,0 3,2 4,-1 >runs.csv
    gpudse import low.db runs.csv --minimize
    gpudse import high.db runs.csv --maximize
    [ "$(gpudse predict low.db | cut -d, -f1-3 | tail -n 1)" = 1,measured,-4 ]
    [ "$(gpudse predict high.db | cut -d, -f1-3 | tail -n 1)" = 3,measured,2 ]
}

@test "an aggregate of negative values says that its mean is arithmetic" {
    printf '%s\n' 'problem: {n: 1..2}' 'parameters: {x: 1..2}' 'objective: {maximize: gain, aggregate: geomean}' >space.yaml
    printf '%s\n' n,x,gain 1,1,-1 2,1,9 1,2,3 2,2,4 >runs.csv
    gpudse sample s.db space.yaml --design=full
    gpudse import s.db runs.csv
    [ "$(gpudse predict s.db 2>notes | column x | xargs)" = "1 1" ]
    contains "$(cat notes)" 'arithmetic mean'
}

@test "a replayed point whose runs differ has an interval" {
    printf '%s\n' x,time 1,2 1,2.1 1,1.9 >runs.csv
    gpudse tune s.db runs.csv >best.csv
    holds "$(column lower <best.csv) < 1.9 && $(column upper <best.csv) > 2.1"
}

@test "a stored formula is what ranks the points" {
    printf '%s\n' a,b,c,time 0,0,0,10 1,0,0,8 0,1,0,13 0,0,1,7 0,0,0,10 >runs.csv
    gpudse import s.db runs.csv
    gpudse fit s.db --formula='time ~ a + b + c' >/dev/null
    gpudse predict s.db >best.csv
    [ "$(tail -n 1 best.csv | cut -d, -f1-4)" = 1,0,1,predicted ]
    holds "($(column predicted <best.csv) - 5) ^ 2 < 1e-12"
}

@test "a study that cannot be written is predicted all the same" {
    printf 'x,time\n1,2\n2,1\n' >runs.csv
    gpudse import s.db runs.csv
    chmod a-w s.db
    [ "$(gpudse predict s.db | column x)" = 2 ]
}

@test "bad requests are refused with their cause" {
    study=$BATS_FILE_TMPDIR/shapes.db
    refused 2 "--top" predict "$study" --top=0
    refused 2 "rows" predict "$study" --at=m=3,n=2,rowz=1
    refused 2 "not both" predict "$study" --at=m=3 --points=p.csv
    refused 2 "whole points" predict "$study" --at=m=3,n=2,rows=1,columns=1 --format=c
    refused 1 missing.db predict missing.db
    echo 'parameters: {x: 1..3}' >space.yaml
    gpudse sample empty.db space.yaml --design=full >/dev/null
    refused 1 "no successful run" predict empty.db
}

@test "a predicted row has the figures that its point has alone" {
    shapes --top=2 | awk -F, 'NR == 1 || $5 == "predicted"' >rows.csv
    [ "$(wc -l <rows.csv)" -gt 40 ]
    shapes --points=rows.csv >alone.csv
    for name in predicted lower upper; do
        paste <(column $name <rows.csv) <(column $name <alone.csv) |
            awk '($1 / $2 - 1) ^ 2 > 1e-12 { exit 1 }'
    done
}

@test "an unmeasured problem keeps its default, unless another point is clearly better" {
    printf '%s\n' 'problem: {n: 1..40}' 'parameters: {x: {levels: [1, 2, 4], default: 2}}' >space.yaml
    for best in 99 30; do
        gpudse sample $best.db space.yaml --at=n=1,x=2 >/dev/null
        printf '%s\n' n,x,time 1,1,120 1,2,100 1,4,$best 2,1,480 2,2,400 2,4,$((4 * best)) >runs.csv
        gpudse import $best.db runs.csv
    done
    [ "$(gpudse predict 99.db | column x | uniq -c | xargs)" = "2 4 38 2" ]
    [ "$(gpudse predict 30.db --at=n=3 | column x)" = 4 ]
}
