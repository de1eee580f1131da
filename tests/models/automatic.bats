#!/usr/bin/env bats
# The automatic model and the sampling for it, through the command line.
load ../support/common

# kernel EXPRESSION: a table over a, b, c and layout, whose response is that awk expression.
kernel() {
    awk 'BEGIN {
        print "a,b,c,layout,time"
        for (a = 1; a <= 8; a++) for (b = 1; b <= 8; b++) for (c = 1; c <= 16; c *= 2)
            for (row = 0; row < 2; row++) print a "," b "," c "," (row ? "row" : "column") "," ('"$1"')
    }'
}
CLIFF='(a * b / c > 12 ? 3 : 1) * (10 + 20 / a + row * c)'

some() {
    awk -v step="$1" 'NR == 1 || NR * 7919 % 101 < 101 / step'
}

# score STUDY TABLE: set error and covered, in percent, over the rows that have a time.
score() {
    grep -v ',$' "$2" >scored.csv
    gpudse predict "$1" --points=scored.csv >predicted.csv
    read -r error covered < <(paste <(column time <scored.csv) <(column predicted <predicted.csv) \
        <(column lower <predicted.csv) <(column upper <predicted.csv) |
        awk '{ e += sqrt(($2 / $1 - 1) ^ 2); c += $3 <= $1 && $1 <= $4 } END { print 100 * e / NR, 100 * c / NR }')
}

# at STUDY POINT: set predicted, lower and upper.
at() {
    printf 'a,b,c,layout\n%s\n' "$2" >point.csv
    gpudse predict "$1" --points=point.csv >predicted.csv
    predicted=$(column predicted <predicted.csv)
    lower=$(column lower <predicted.csv)
    upper=$(column upper <predicted.csv)
}

@test "tuning for a model learns a cliff, and fit names it" {
    kernel "$CLIFF" >all.csv
    gpudse tune study.db all.csv --goal=model --budget=90
    score study.db all.csv
    holds "$error < 5 && $covered > 85"
    contains "$(gpudse fit study.db --format=json)" '"a*b/c"'
}

@test "sampling keeps away from where runs fail" {
    kernel "a * b > 16 ? \"\" : $CLIFF" >all.csv
    gpudse tune study.db all.csv --goal=model --budget=80
    # Half the space fails.
    holds "$(gpudse export study.db | tail -n 40 | grep -c invalid) <= 8"
    score study.db all.csv
    holds "$error < 10"
}

@test "a space where every run fails uses its budget and gives no model" {
    kernel 'a == 3 && b == 6 && c == 2 && row ? 1 : ""' >all.csv
    run gpudse tune study.db all.csv --goal=model --budget=30
    [ "$(gpudse export study.db | grep -c invalid)" -eq 30 ]
    refused 1 "no run" fit study.db
}

@test "a small space is used up" {
    printf 'x,time\n1,5\n2,4\n3,6\n' >all.csv
    gpudse tune study.db all.csv --goal=model --budget=50
    [ "$(gpudse export study.db | column x | sort -u | wc -l)" -eq 3 ]
}

@test "negative, extreme, zero and constant responses" {
    kernel 'a - b' | some 10 | sed 1s/time/level/ >negative.csv
    gpudse import negative.db negative.csv
    at negative.db 2,7,4,row
    holds "$predicted > -5.2 && $predicted < -4.8"

    for unit in 1e290 1e-290; do
        kernel "(a - b) * $unit" | some 10 | sed 1s/time/level/ >scaled.csv
        gpudse import $unit.db scaled.csv
        at $unit.db 2,7,4,row
        holds "$predicted / $unit > -5.2 && $predicted / $unit < -4.8"
    done

    kernel 'a > 4 ? 1000 * a * b : 0' | some 6 | sed 1s/time/level/ >zeros.csv
    gpudse import zeros.db zeros.csv
    at zeros.db 2,7,4,row
    holds "$lower >= 0 && $predicted < 300"
    at zeros.db 7,7,4,row
    holds "$predicted > 45000 && $predicted < 53000"

    for constant in 0 2.5 -3; do
        kernel $constant | some 30 | sed 1s/time/level/ >constant.csv
        gpudse import "constant$constant.db" constant.csv
        at "constant$constant.db" 2,7,4,row
        holds "($predicted - $constant) ^ 2 < 1e-12 && $upper - $lower < 1e-6"
    done
}

@test "one, two and three runs give a prediction" {
    for runs in 1 2 3; do
        kernel "$CLIFF" | some 5 | head -n $((runs + 1)) >few.csv
        gpudse import $runs.db few.csv
        score $runs.db few.csv
        holds "$error < 50 && $covered == 100"
    done
}

@test "a disturbed replicate does not move the prediction" {
    kernel "$CLIFF" | some 10 >all.csv
    printf '3,3,4,row,%s\n' 20.6 206 20.7 >>all.csv
    gpudse import study.db all.csv
    at study.db 3,3,4,row
    holds "$predicted > 19.5 && $predicted < 22"
}

@test "beyond the measured levels the interval widens and stays positive" {
    kernel "$CLIFF" | some 10 >all.csv
    gpudse import study.db all.csv
    at study.db 3,3,4,row
    inside=$upper/$lower
    at study.db 3,3,1e9,row
    holds "$lower > 0 && $upper < 1e30 && $upper / $lower > $inside"
}

@test "a power law carries on beyond the measured sizes" {
    kernel '(1 + a * a * b) * (2 + row)' | some 10 >all.csv
    gpudse import study.db all.csv
    at study.db 24,16,4,row
    holds "$predicted > 0.7 * 27651 && $predicted < 1.3 * 27651 && $lower < 27651 && $upper > 27651"
}

@test "a derived value is an input" {
    cat >space.yaml <<'EOF'
parameters: {a: 1..40, b: 1..40}
derived:
  waste: (a + 3 * b) % 7
  undefined: 1 / (a - a)
objective: {minimize: time}
EOF
    table() { gpudse sample "$1" space.yaml --design=random --runs=60 --seed="$2" |
        awk -F, 'NR == 1 { print "a,b,time"; next } { print $1 "," $2 "," 10 + ($1 + 3 * $2) % 7 }'; }
    table study.db 1 >measured.csv
    table other.db 2 >fresh.csv
    gpudse import study.db measured.csv
    score study.db fresh.csv
    holds "$error < 1"
}

@test "a fit of another metric never changes what predict says" {
    kernel "$CLIFF" | some 10 | awk '{ print $0 "," (NR == 1 ? "energy" : 1000 - NR) }' >all.csv
    gpudse import study.db all.csv --response=time
    gpudse predict study.db --top=5 >before.csv
    gpudse fit study.db --response=energy
    gpudse fit study.db --formula='energy ~ a'
    gpudse predict study.db --top=5 | diff before.csv -
}

@test "a stored regression is used until the automatic model is fitted again" {
    kernel "$CLIFF" | some 6 >all.csv
    gpudse import study.db all.csv
    gpudse fit study.db --formula='time ~ a'
    score study.db all.csv
    holds "$error > 20"
    gpudse fit study.db
    score study.db all.csv
    holds "$error < 3"
}

@test "new runs replace the stored fit" {
    kernel 10 | some 30 >old.csv
    gpudse import study.db old.csv
    at study.db 8,8,16,row
    kernel 40 | grep '^[a8],' >new.csv
    gpudse import study.db new.csv
    at study.db 8,8,16,row
    holds "$predicted > 30"
}
