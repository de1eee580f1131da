#!/usr/bin/env bats
# What the models make of conditions, orders, flags, real ranges, expressions and many parameters.
load ../support/common

# learn PARAMETERS TIME: fit s.db to 30 random points, and set error, in percent, on 60 others.
# TIME is an awk expression over the columns.
learn() {
    echo "parameters: {$1}" >space.yaml
    gpudse sample s.db space.yaml --design=random --runs=90 |
        awk -F, 'NR == 1 { print $0 ",time"; next } { print $0 "," ('"$2"') }' >all.csv
    awk 'NR == 1 || NR % 3 == 0' all.csv >runs.csv
    awk 'NR % 3 != 0' all.csv >fresh.csv
    gpudse import s.db runs.csv
    error=$(paste <(column time <fresh.csv) <(gpudse predict s.db --points=fresh.csv | column predicted) |
        awk '{ e += sqrt(($2 / $1 - 1) ^ 2) } END { print 100 * e / NR }')
}

# shellcheck disable=SC2016 # the dollars are awk's
@test "orders that differ by a swap are alike" {
    learn 'order: {permutations: [a, b, c, d, e]}' '1 + index($1, "a") + 9 / index($1, "d")'
    holds "$error < 5"
    [[ $(gpudse predict s.db | column order) == "a "*d ]]
}

# shellcheck disable=SC2016
@test "sets of flags that share words are alike" {
    flags=$(printf '"%s", ' {,-a}\ {,-b}\ {,-c}\ {,-d}\ {,-e} | tr -s ' ' | sed 's/" \([-"]\)/"\1/g; s/\([a-e]\) "/\1"/g')
    learn "flags: [${flags%, }], n: 1..4" '$2 * ($1 ~ /a/ ? 1 : 2) * ($1 ~ /c/ ? 3 : 2) * ($1 ~ /e/ ? 4 : 5)'
    holds "$error < 3"
}

# shellcheck disable=SC2016
@test "real ranges are smooth on the scale that they declare" {
    learn 'x: 0.0..1.0, tolerance: 1e-6..1e-1 log' '(2 + sin(7 * $1)) * (1 - log($2))'
    holds "$error < 5"
}

# shellcheck disable=SC2016
@test "the value of a parameter that does not apply means nothing" {
    learn 'tiling: [0, 1], tile: {levels: [4, 8, 16, 32], if: tiling}, n: 1..20' '$3 * ($1 ? 1 + 16 / $2 : 2)'
    holds "$error < 5"
    printf '%s\n' tiling,tile,n 0,4,7 0,32,7 >inactive.csv
    [ "$(gpudse predict s.db --points=inactive.csv | column predicted | uniq | wc -l)" -eq 1 ]
}

@test "an objective is evaluated from a model of its metric" {
    printf '%s\n' 'parameters: {width: 1..8, mhz: 500..2000 step 100}' 'objective: {minimize: cycles / mhz}' >space.yaml
    gpudse sample s.db space.yaml --design=random --runs=1 >/dev/null
    # The clock never varied, so only the expression knows what it does.
    (echo width,mhz,cycles && for w in 1 2 3 4 6 8; do echo "$w,500,$((1000 + 4800 / w))"; done) >runs.csv
    gpudse import s.db runs.csv
    gpudse predict s.db --at=width=4,mhz=2000 >point.csv
    holds "$(column lower <point.csv) < 1.1 && 1.1 < $(column upper <point.csv)"
    holds "$(column predicted <point.csv) > 1.05 && $(column predicted <point.csv) < 1.15"
}

@test "tuning for a model learns a product of two metrics, with intervals that hold" {
    awk 'BEGIN { print "a,b,c,time,power"; for (a = 1; a <= 8; a++) for (b = 1; b <= 8; b++) for (c = 1; c <= 4; c++)
        print a "," b "," c "," (2 + 9 / a) * (b % 3 + 2) "," 20 + a * c }' >all.csv
    printf '%s\n' 'parameters: {a: 1..8, b: 1..8, c: 1..4}' 'objective: {minimize: time * power}' 'command:' \
        '  run: grep ^{{a}},{{b}},{{c}}, {{space_dir}}/all.csv' '  deterministic: true' \
        '  metrics: {time: ",([^,]*),[^,]*$", power: ",([^,]*)$"}' >space.yaml
    gpudse tune s.db space.yaml --goal=model --budget=40
    gpudse predict s.db --points=all.csv >predicted.csv
    read -r error covered < <(paste -d, all.csv predicted.csv | awk -F, 'NR > 1 { v = $4 * $5
        e += sqrt(($9 / v - 1) ^ 2); c += $10 <= v && v <= $11 } END { print 100 * e / 256, 100 * c / 256 }')
    holds "$error < 3 && $covered > 85"
}

@test "a difference of two metrics that nearly cancel is modelled whole" {
    awk 'BEGIN { x = 1; print "a,b,begin,finish"; for (a = 1; a <= 6; a++) for (b = 1; b <= 5; b++) {
        x = x * 48271 % 2147483647; print a "," b "," 1000 + x % 9000 "," 1000 + x % 9000 + a * b } }' >runs.csv
    gpudse import s.db runs.csv --parameters=a,b --response=finish --minimize
    holds "$(gpudse fit s.db --response='finish - begin' --format=json | jq .cv_percent_error) < 3"
}

@test "the interval of a predicted best holds it, though it lies beyond every run" {
    echo 'parameters: {a: 1..20, b: 1..20}' >space.yaml
    for seed in 1 2 3 4; do
        gpudse sample $seed.db space.yaml --design=random --runs=30 --seed=$seed |
            awk -F, 'NR == 1 { print $0 ",time"; next } $1 + $2 > 2 { print $0 "," $1 + $2 }' >runs.csv
        gpudse import $seed.db runs.csv
        gpudse predict $seed.db >best.csv
        time=$(($(column a <best.csv) + $(column b <best.csv)))
        holds "$(column lower <best.csv) <= $time && $time <= $(column upper <best.csv)"
    done
}

@test "the best of 60 parameters is found from few runs" {
    awk 'BEGIN { x = 1; for (p = 1; p <= 60; p++) printf "p%d,", p; print "time"
        for (run = 0; run < 20; run++) {
            for (p = 1; p <= 60; p++) printf "%d,", v[p] = 1 + (x = x * 48271 % 2147483647) % 3
            print (1 + v[1]) * (9 - v[60]) } }' >runs.csv
    gpudse import s.db runs.csv
    gpudse predict s.db --top=20 >best.csv
    [ "$(column p1 <best.csv | head -n 1),$(column p60 <best.csv | head -n 1)" = 1,3 ]
    contains "$(column source <best.csv)" predicted
}

@test "a stored formula, beside a fit that cannot be read, still gives its predictions" {
    printf '%s\n' x,time 1,3 2,5 3,7 4,9 >runs.csv
    gpudse import s.db runs.csv
    gpudse predict s.db --at=x=2.5 >automatic.csv
    sqlite3 s.db "UPDATE model SET state = x'00ff10a5c3000000000000000109'"
    gpudse predict s.db --at=x=2.5 | cmp - automatic.csv
    sqlite3 s.db "UPDATE model SET recipe = '[recipe]' || char(10) || 'formula=time ~ x' || char(10) || 'seed=0'"
    holds "($(gpudse predict s.db --at=x=10 | column predicted) - 21) ^ 2 < 1e-12"
}
