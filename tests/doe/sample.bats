#!/usr/bin/env bats
load ../support/common

# factors COUNT [LEVELS]: write space.yaml with the parameters f1, f2 and so on.
factors() {
    {
        echo parameters:
        seq -f "  f%g: ${2:-[-1, 1]}" "$1"
    } >space.yaml
}

# design OPTION...: the rows of a design for space.yaml, in a new study. Messages go to "notes".
design() {
    rm -f study.db
    gpudse sample study.db space.yaml "$@" 2>notes >design.csv
    tail -n +2 design.csv
}

# The largest sum of a column, or of the product of two, in the rows on standard input.
imbalance() {
    awk -F, '{ $(NF + 1) = 1; for (a = 1; a < NF; a++) for (b = a + 1; b <= NF; b++) sum[a, b] += $a * $b }
        END { for (i in sum) if (sum[i] ^ 2 > most ^ 2) most = sum[i]; print most + 0 }'
}

distinct() {
    sort -u | wc -l
}

@test "Plackett-Burman takes the next multiple of 4, balanced and orthogonal" {
    for case in 24:28 27:28 88:92 91:92; do
        factors "${case%:*}"
        design --design=pb >rows
        [ "$(wc -l <rows)" -eq "${case#*:}" ]
        [ "$(imbalance <rows)" -eq 0 ]
    done
}

@test "a resolution gets the fewest runs, and the one reached is printed" {
    for case in 8:5:64:V 11:V:128:V 17:5:256:V 11:3:16:III 11:iv:32:IV 6:5:32:VI; do
        IFS=: read -r count asked runs printed <<<"$case"
        factors "$count"
        [ "$(design --design=ff --resolution="$asked" | distinct)" -eq "$runs" ]
        grep -q "resolution $printed\$" notes
    done
}

@test "a fraction prints its generators and aliases" {
    factors 4
    design --design=ff --runs=8 | awk -F, '$4 != $1 * $2 * $3 { exit 1 }'
    contains "$(cat notes)" "f4 = f1:f2:f3"
    contains "$(cat notes)" "f1:f2 = f3:f4"
}

@test "8 runs take 7 factors but not 8, and 3 factors at resolution V are the full 8" {
    factors 7
    [ "$(design --design=ff --runs=8 | distinct)" -eq 8 ]
    factors 3
    [ "$(design --design=ff --resolution=5 | distinct)" -eq 8 ]
    contains "$(cat notes)" "full factorial"
    factors 8
    refused 2 "8 runs cannot tell 8 factors apart" sample a.db space.yaml --design=ff --runs=8
    refused 2 "use --runs=12" sample a.db --design=pb --runs=8
    refused 2 "reach resolution 4, not 5" sample a.db --design=ff --runs=16 --resolution=5
}

@test "1000 runs of a 12-point space are all 12 and a message" {
    printf 'parameters:\n  a: 1..4\n  b: [x, y, z]\n' >space.yaml
    for name in optimal random lhs; do
        design --design=$name --runs=1000 >rows
        [ "$(wc -l <rows)" -eq 12 ]
        [ "$(distinct <rows)" -eq 12 ]
        contains "$(cat notes)" "only 12"
    done
}

@test "bad options are refused before a study is made" {
    factors 3
    refused 2 --runs sample s.db space.yaml --runs=0
    refused 2 --runs sample s.db space.yaml --runs=-1
    refused 2 "multiple of 4" sample s.db space.yaml --design=pb --runs=10
    refused 2 "power of 2" sample s.db space.yaml --design=ff --runs=12
    refused 2 "does not apply" sample s.db space.yaml --design=random --foldover
    refused 2 "did you mean 'optimal'" sample s.db space.yaml --design=optimel
    [ ! -e s.db ]
}

@test "a corner that breaks a constraint is replaced, and the loss is reported" {
    factors 4 1..5
    printf 'constraints:\n  - f1 * f2 <= 20\n' >>space.yaml
    design --design=ff --runs=8 >rows
    [ "$(distinct <rows)" -eq 8 ]
    [ "$(awk -F, '$1 * $2 > 20' rows | wc -l)" -eq 0 ]
    [ "$(awk -F, '$1 * $2 == 20' rows | wc -l)" -eq 2 ]
    contains "$(cat notes)" "2 of the 8 runs"
    contains "$(cat notes)" "no longer orthogonal"
}

@test "two-level designs use the first and last level, and centre points are replicates" {
    printf 'parameters:\n  a: [8, 4, 2]\n  b: 1..5\n  c: 7..7\n' >space.yaml
    printf 'command:\n  run: echo t=1\n  metrics: {time: "t=(.*)"}\n' >>space.yaml
    [ "$(design --design=ff --center=3 | xargs)" = "8,1,7 2,1,7 8,5,7 2,5,7 4,3,7 4,3,7 4,3,7" ]
    gpudse measure study.db
    [ "$(gpudse export study.db | grep -c '^4,3,7,ok')" -eq 3 ]
    factors 3
    refused 2 "three levels" sample other.db space.yaml --design=pb --center=1
}

@test "foldover of a design that is there adds only the mirror image" {
    factors 11
    design --design=pb | sed 's/-1/x/g; s/1/-1/g; s/x/1/g' >mirror
    gpudse sample study.db --design=pb --foldover | tail -n +2 | diff - mirror
}

@test "a Latin hypercube uses each level equally often" {
    factors 5 1..10
    design --design=lhs --runs=30 >rows
    [ "$(cut -d, -f3 rows | sort | uniq -c | awk '$1 == 3' | wc -l)" -eq 10 ]
}

@test "an optimal design is orthogonal where one exists, and completes the runs there" {
    factors 7
    [ "$(design --runs=8 | imbalance)" -eq 0 ]
    gpudse sample part.db space.yaml --design=ff --runs=8 2>/dev/null | tail -n +2 >rows
    gpudse sample part.db --runs=8 | tail -n +2 >>rows
    [ "$(distinct <rows)" -eq 16 ]
    [ "$(imbalance <rows)" -eq 0 ]
}

@test "an optimal design for a parabola takes the ends and the middle" {
    factors 1 0..100
    [ "$(design --runs=3 | sort -n | xargs)" = "0 50 100" ]
}

@test "an optimal design over 10^20 constrained points is distinct, valid and seeded" {
    factors 20 1..10
    printf 'constraints:\n  - f1 * f2 * f3 <= 12\n' >>space.yaml
    design --runs=48 --seed=4 >rows
    [ "$(awk -F, '$1 * $2 * $3 <= 12' rows | distinct)" -eq 48 ]
    OMP_NUM_THREADS=1 design --runs=48 --seed=4 | diff - rows
}

@test "top factors vary while the others are held at their best levels" {
    factors 5
    design --design=full | awk -F, 'BEGIN { print "f1,f2,f3,f4,f5,time" }
        { print $0 "," 50 + $1 + 9 * $2 - 2 * $3 - 8 * $4 + $5 / 2 }' >table.csv
    gpudse sample s.db table.csv --design=pb
    refused 1 "no results" sample s.db --design=full --factors=top:2
    gpudse measure s.db
    gpudse sample s.db --design=full --factors=top:2 2>notes
    contains "$(cat notes)" "holding f1=-1 f3=1 f5=-1"
    refused 2 "did you mean 'f1'" sample s.db --factors=F1
}

@test "named factors hold the others at valid levels" {
    factors 3 1..4
    printf 'constraints:\n  - f3 > 2\n' >>space.yaml
    design --design=full --factors=f1,f2 >rows
    [ "$(distinct <rows)" -eq 16 ]
    [ "$(cut -d, -f3 rows | distinct)" -eq 1 ]
}

@test "a design is crossed with the benchmarks" {
    factors 6 1..3
    printf 'problem:\n  benchmark: [fft, sort, gemm]\n' >>space.yaml
    for name in pb optimal lhs; do
        design --design=$name --runs=8 >rows
        [ "$(distinct <rows)" -eq 24 ]
        [ "$(cut -d, -f2- rows | distinct)" -eq 8 ]
    done
}

@test "a space of one point gives that point" {
    factors 2 '[3]'
    for name in optimal pb ff full lhs random; do
        [ "$(design --design=$name)" = 3,3 ]
    done
}

@test "valid points that are too rare to list are not called too many" {
    printf '%s\n' 'parameters: {a: 1..60, b: 1..60, c: 1..60, d: 1..60, e: 1..60}' \
        'constraints: (a * b * 104729 + c * d * 1299709 + e * 15485863) % 10000019 == 5' >rare.yaml
    refused 1 "too rare" sample rare.db rare.yaml --design=full
}

@test "a design's invalid runs are repaired in the same way for every benchmark" {
    printf '%s\n' 'problem: {benchmark: [fft, sort, scan]}' 'constraints: [a * b + c * d + e * f <= 40]' \
        'parameters: {a: 1..6, b: 1..6, c: 1..6, d: 1..6, e: 1..6, f: 1..6}' >space.yaml
    gpudse sample s.db space.yaml --design=pb --runs=16 2>notes | tail -n +2 >design
    contains "$(cat notes)" 'are replaced'
    [ "$(cut -d, -f2- design | sort | uniq -c | awk '$1 % 3' | wc -l)" -eq 0 ]
}

@test "designs cover both sides of a condition" {
    printf '%s\n' 'parameters:' '  tiling: [0, 1]' '  tile: {levels: 1..200, if: tiling}' '  relax: 0.5..2.0' \
        '  order: {permutations: [i, j, k]}' >space.yaml
    for design in pb optimal lhs; do
        gpudse sample $design.db space.yaml --design=$design --runs=24 >design.csv
        holds "$(grep -c '^0,1,' design.csv) >= 5 && $(grep -c '^1,' design.csv) >= 8"
        [ "$(wc -l <design.csv)" -eq 25 ]
    done
}
