#!/usr/bin/env bats
load ../support/common

# study HEADER PROGRAM [OPTION...]: import the rows that the awk PROGRAM prints into s.db.
study() {
    awk -v OFS=, -v OFMT=%.17g "BEGIN { print \"$1\"; $2 }" >s.csv
    rm -f s.db
    gpudse import s.db s.csv "${@:3}"
}

cube='for (a = -1; a < 2; a += 2) for (b = -1; b < 2; b += 2) for (c = -1; c < 2; c += 2)'

# cell TERM COLUMN: from the CSV in "out".
cell() {
    awk -F, -v term="$1" 'NR == 1 || $1 == term' out | column "$2"
}

near() {
    holds "($1) - ($2) < ${3:-1e-9} && ($2) - ($1) < ${3:-1e-9}"
}

terms() {
    gpudse fit s.db --formula="$1" | column term | paste -sd ' '
}

@test "a straight line has the textbook's estimates, errors and interval" {
    # Sxx = 10, Sxy = 6, and the residual sum of squares is 2.4 on 3 degrees of freedom.
    study x,y 'split("2 4 5 4 5", y); for (x = 1; x <= 5; x++) print x, y[x]'
    gpudse fit s.db --formula='y ~ x' >out
    near "$(cell intercept estimate)" 2.2
    near "$(cell x estimate)" 0.6
    near "$(cell x std_error)" "sqrt(0.08)"
    near "$(cell x p_value)" 0.1240271 1e-6
    gpudse fit s.db --formula='y ~ x' --format=json | tr -d ' \n' >json
    contains "$(cat json)" '"r_squared":0.6'
    printf 'x\n3\n' >at.csv
    gpudse predict s.db --points=at.csv >out
    near "$(cell 3 upper)" "4 + 3.182446 * sqrt(0.8 * 1.2)" 1e-5
}

@test "C and A:B are named as aliased where C = AB" {
    study a,b,c,y "$cube print a, b, a * b, 9 + 4 * a * b + c / 10"
    gpudse fit s.db --formula='y ~ a + b + c + a:b' >out
    near "$(cell c estimate)" 4
    [ "$(cell a:b estimate)" = "" ]
    [ "$(cell a:b aliased_with)" = c ]
    gpudse fit s.db --formula='y ~ a + b + c + a:b' --format=json | tr -d ' \n' >json
    contains "$(cat json)" '"term":"a:b","aliased":true,"aliased_with":["c"],"estimate":null'
    gpudse fit s.db --model=linear --effects >out
    [ "$(cell c aliased_with)" = a:b ]
}

@test "an ill-conditioned polynomial of degree 10 is fitted whole" {
    study x,y 'for (x = -9; x < -3; x += 1 / 16) print x, (x + 6) ^ 10'
    gpudse fit s.db --formula="y ~ x$(seq -f ' + x^%g' 2 10)" >out
    [ "$(column estimate <out | grep -c .)" -eq 11 ]
    near "$(cell x^10 estimate)" 1
    near "$(cell intercept estimate) / 6 ^ 10" 1
}

@test "the notation expands in the formula's order" {
    study 'a,b,c d,y' "$cube print a + 2, b + 2, c, a + b"
    [ "$(terms 'y ~ b*a')" = "intercept b a b:a" ]
    # shellcheck disable=SC2016 # backquotes are part of the formula
    [ "$(terms 'y ~ .^2 - a:b - 1')" = 'a b `c d` a:`c d` b:`c d`' ]
    [ "$(terms '~ 0 + a^2:b + log2(a) + I(a / b)')" = "a^2:b log2(a) I(a / b)" ]
    [ "$(terms 'y ~ factor(a) + factor(a):b')" = "intercept factor(a)[3] factor(a)[1]:b factor(a)[3]:b" ]
    [ "$(terms 'y ~ 1')" = intercept ]
}

@test "categories are measured from their first level" {
    study kind,y 'for (e = -1; e < 2; e += 2) { print "a", 10 + e; print "b", 13 + e; print "c", 8 + e }'
    gpudse fit s.db --formula='y ~ kind' >out
    near "$(cell 'kind[b]' estimate)" 3
    near "$(cell 'kind[c]' estimate)" -2
    gpudse fit s.db --formula='y ~ kind - 1' >out
    near "$(cell 'kind[a]' estimate)" 10
}

@test "a bad formula or model is refused with its cause" {
    study tile,kind,y 'print 0, "a", 1; print 1, "b", 0; print 2, "c", 3'
    refused 2 "did you mean 'tile'" fit s.db --formula='y ~ tiel'
    refused 2 "no '~'" fit s.db --formula='tile'
    refused 2 "expected a term at its end" fit s.db --formula='y ~ tile +'
    refused 2 "expected ')'" fit s.db --formula='y ~ log(tile'
    refused 2 "before 'kind'" fit s.db --formula='y ~ tile kind'
    refused 2 "whole power" fit s.db --formula='y ~ tile^0.5'
    refused 2 "no powers" fit s.db --formula='y ~ kind^2'
    refused 2 "levels of parentheses" fit s.db --formula="y ~ $(printf '(%.0s' {1..99})"
    refused 2 "not both" fit s.db --formula='y ~ tile' --model=linear
    refused 1 "log(tile) is not a finite number at tile=0" fit s.db --formula='y ~ log(tile)'
    refused 1 "cannot take log of the response 0" fit s.db --formula='log(y) ~ tile'
    refused 1 "3 usable runs, but the linear model has 4 terms" fit s.db --model=linear
}

@test "a formula in logarithms predicts in the response's units, and failed runs are left out" {
    study x,time 'for (x = 1; x <= 6; x++) print x, x == 4 ? "" : 3 * x * x'
    gpudse fit s.db --formula='log(time) ~ log(x)' 2>notes
    contains "$(cat notes)" "from 5 runs (1 more"
    printf 'x\n10\n' >at.csv
    near "$(gpudse predict s.db --points=at.csv | column predicted)" 300
}

@test "a point where a term is undefined gets no prediction, and does not win" {
    study x,time 'print 0, ""; for (x = 1; x <= 6; x++) print x, 3 * x + x % 2'
    gpudse fit s.db --formula='log(time) ~ log(x)'
    printf 'x\n0\n' >at.csv
    [ "$(gpudse predict s.db --points=at.csv | column predicted)" = "" ]
    printf 'parameters:\n  x: 0..9\n' >wider.yaml
    grep -v ^0 s.csv >some.csv
    gpudse sample wider.db wider.yaml --design=full
    gpudse import wider.db some.csv
    gpudse fit wider.db --formula='log(time) ~ log(x)'
    [ "$(gpudse predict wider.db | column x)" = 1 ]
}

@test "cross-validation leaves a point out with its replicates" {
    # Each point is predicted by the other's mean, so every run is off by 100% or 50%.
    study x,y 'print 1, 1; print 1, 1; print 2, 2; print 2, 2'
    gpudse fit s.db --formula='y ~ 1' 2>notes
    contains "$(cat notes)" "error 75%"
}

@test "stepwise finds the terms, and its formula fits the same model" {
    study a,b,c,time 'for (a = 1; a < 20; a *= 2) for (b = 1; b < 6; b++) for (c = 1; c < 4; c++)
        print a, b, c, a ^ (b / 4) * exp(b * b / 10)'
    gpudse fit s.db --model=stepwise >out
    [ "$(column term <out | xargs)" = "intercept log2(a) b b^2 log2(a):b" ]
    formula=$(gpudse fit s.db --model=stepwise --format=table | grep '~')
    gpudse fit s.db --formula="$formula" | diff - out
}

@test "stepwise does not take noise for a good fit" {
    study a,b,c,d,e,f,y 'srand(1); for (i = 0; i < 30; i++) print rand(), rand(), rand(), rand(), rand(), rand(), rand() - 0.5'
    gpudse fit s.db --model=stepwise 2>notes >out
    holds "$(wc -l <out) < 8 && $(sed 's/.*RMS error //' notes) > 0.2"
}

@test "stepwise takes replicates for no more evidence of terms than one run" {
    study a,b,y 'srand(2); for (a = 1; a < 5; a++) for (b = 1; b < 4; b++) { y = 9 * a + rand(); for (r = 0; r < 9; r++) print a, b, y }'
    holds "$(gpudse fit s.db --model=stepwise | wc -l) < 7"
}

@test "a saturated design gets ranked effects and Lenth's margins" {
    study a,b,c,y "$cube print a, b, c, 50 + 10 * a - 2.5 * b + 0.5 * c + a * b - 1.5 * a * c + 2 * b * c + 3 * a * b * c"
    gpudse fit s.db --formula='y ~ a*b*c' --effects >out
    [ "$(column term <out | xargs)" = "a a:b:c b b:c a:c a:b c" ]
    near "$(cell a effect)" 20
    near "$(cell b effect)" -5
    holds "$(cell a p_value) < 0.05 && $(cell b p_value) > 0.05"
    # The median effect is 4, which trims 20; the median of the others is 3.5.
    contains "$(gpudse fit s.db --model=linear --format=table)" "pseudo standard error 5.25,"
}

@test "centre points show curvature and leave the effects alone" {
    study a,b,c,y "$cube print a, b, c, 20 + 3 * a; for (e = -2; e <= 2; e++) print 0, 0, 0, 15 + e / 10"
    gpudse fit s.db --model=linear --effects >out
    near "$(cell a effect)" 6
    contains "$(gpudse fit s.db --model=linear --format=table)" "the corners less the centre, is 5 (p = "
}

@test "a many-level effect is its range, even if its ends are equal" {
    study a,b,c,time 'for (a = 0; a < 5; a++) for (b = 0; b < 5; b++) for (c = 0; c < 4; c++)
        print a, b, c, 2 ^ (a == 2) * 1.5 ^ (-b / 4)'
    gpudse fit s.db --model=linear --effects >out
    near "$(cell a effect) ^ 2" "log(2) ^ 2"
    near "$(cell b percent)" -100/3
    near "$(cell c effect)" 0
}

@test "effects are ranked for each benchmark and overall" {
    study benchmark,a,b,c,time "$cube { print \"fft\", a, b, c, 100 * 4 ^ a; print \"sort\", a, b, c, 2 ^ b }" --problem=benchmark
    gpudse fit s.db --model=linear --effects >out
    [ "$(cell benchmark=fft term | head -n 1)" = a ]
    [ "$(cell benchmark=sort term | head -n 1)" = b ]
    near "$(grep ^overall,a, out | cut -d, -f4)" 300
}

@test "benchmarks do not pass for replicates that would tell interactions from main effects" {
    study benchmark,a,b,c,d,e,f,g,time "$cube for (k = 1; k < 4; k++) print \"w\" k, a, b, c,
        a * b * (a + b + c == 3 ? 0.9 : 1), a * c, b * c, a * b * c, k * 2 ^ a * (1 + k * rand() / 50)" --problem=benchmark
    gpudse fit s.db --model=linear --effects | grep ^overall >out
    [ "$(head -n 1 out | cut -d, -f2)" = a ]
    [ "$(grep -c ',[a-g]:[a-g],' out)" -eq 0 ]
}

@test "another metric can be modelled, and leaves the study's model alone" {
    study a,b,c,time,misses "$cube print a, b, c, 9 + a, 9 + 2 * b" --response=time
    gpudse fit s.db --formula='time ~ a'
    gpudse fit s.db --response=misses >out
    [ "$(column term <out | head -n 1)" = b ]
    gpudse fit s.db --formula='misses ~ b'
    printf 'a,b,c\n5,1,1\n' >at.csv
    near "$(gpudse predict s.db --points=at.csv | column predicted)" 14
    refused 1 "misses" fit s.db --response=mises
}

@test "a model that is made for a positive response never predicts less than nothing" {
    study a,b,time 'for (a = 1; a <= 6; a++) for (b = 1; b <= 3; b++) print a, b, 65 - 10 * a + b'
    printf 'a,b\n6,1\n7,1\n9,1\n' >at.csv
    for model in linear stepwise; do
        gpudse fit s.db --model=$model
        read -r inside next far < <(gpudse predict s.db --points=at.csv | column predicted | xargs)
        near "$inside" 6
        holds "$inside > $next && $next > $far && $far > 0"
    done
}

@test "one run or a constant response is no trouble" {
    for runs in 1 2 9; do
        study a,b,y "for (i = 0; i < $runs; i++) print i, i % 3, 7"
        gpudse fit s.db --model=stepwise >out
        [ "$(column term <out)" = intercept ]
    done
}

@test "stepwise finds where a product of two resources stops helping" {
    study a,b,c,time 'for (a = 1; a <= 10; a++) for (b = 1; b <= 10; b++) print a, b, (a + b) % 3, 1000 / (a * b < 32 ? a * b : 32)'
    formula=$(gpudse fit s.db --model=stepwise --format=table | grep '~')
    contains "$formula" 'log2(min(a*b,'
    gpudse fit s.db --formula="$formula" 2>notes
    holds "$(sed 's/.*error //; s/%//' notes) < 5"
}
