#!/usr/bin/env bats
load ../support/common

# study HEADER PROGRAM [OPTION...]: import the rows that the awk PROGRAM prints into s.db.
study() {
    awk -v OFS=, -v OFMT=%.17g "BEGIN { srand(1); print \"$1\"; $2 }" >s.csv
    rm -f s.db
    gpudse import s.db s.csv "${@:3}"
}

# space PARAMETERS EXPRESSION [MORE]: a space whose time is an awk expression.
space() {
    cat >space.yaml <<END
parameters: {$1}
${3-}
command:
  run: >
    awk 'BEGIN { print "time=" $2 }'
  metrics: {time: 'time=(.+)'}
  deterministic: true
END
}

effects() {
    gpudse fit s.db --effects "$@" >out
    gpudse fit s.db --effects --format=table "$@" | tr -s ' ' >words
}

# cell TERM COLUMN: from the CSV in "out".
cell() {
    awk -F, -v term="$1" 'NR == 1 || $1 == term' out | column "$2"
}

near() {
    holds "($1) - ($2) < ${3:-1e-9} && ($2) - ($1) < ${3:-1e-9}"
}

# means PARAMETER: lines of "level,mean".
means() {
    gpudse report s.db --plot=main-effects --output=plots
    grep "^$1," plots/main-effects.csv | cut -d, -f2,3
}

cube='for (a = -1; a < 2; a += 2) for (b = -1; b < 2; b += 2) for (c = -1; c < 2; c += 2)'

@test "a two-way design with replicates has the textbook's analysis of variance" {
    # The sums of squares are 12 * 2^2, 4 * (1 + 0 + 1) * 3^2, 8 * 1^2, and 12 * 1^2 on 6 degrees.
    study a,b,y 'for (a = -1; a < 2; a += 2) for (b = -1; b < 2; b++) for (e = -1; e < 2; e += 2)
        print a, "b" b + 1, 2 * a + 3 * b + a * b + e'
    effects
    contains "$(cat words)" 'b 6 2 72 18 0.002915'
    contains "$(cat words)" 'a 4 1 48 24 0.002714'
    contains "$(cat words)" 'Residual sum of squares 12 on 6 degrees of freedom; total 140.'
    near "$(cell b share)" 72/140
}

@test "a factor that alternates ranks first, with every level, also with a run missing" {
    for missing in 0 1; do
        study block,unroll,vector,time "for (b = 32; b <= 640; b += 32) for (u = 1; u < 3; u++)
            for (v = 1; v < 3; v++) if (n++ >= $missing) print b, u, v, (b % 64 ? 20 : 10) * 1.6 ^ u * 1.4 ^ v"
        effects
        [ "$(column term <out | head -n 3 | xargs)" = "block unroll vector" ]
        near "$(cell block factor)" 2
        near "$(cell unroll factor)" 1.6
        [ $(($(cell block best) % 64)) -eq 0 ]
        [ "$(means block | wc -l)" -eq 20 ]
    done
}

@test "a level that wins wherever it is valid is the best, and no mean is beyond the runs" {
    rows='for (u = 0; u < 17; u = u ? 2 * u : 1) for (d = 1; d < 33; d *= 2) for (w = 1; w < 11; w++)
        if (u < d && rand() < share) { t = (u ? 200 * (d / 4 / u > 1 ? d / 4 / u : 1) : 100 + 200 / d) * (1 + w % 5 / 500)'
    for share in 1 0.4; do
        study unroll,depth,warps,time "share = $share; $rows; print u, d, w, t }"
        effects
        [ "$(cell unroll best)" = 0 ]
        holds "$(means unroll | cut -d, -f2 | sort -g | head -n 1) > 106"
    done
    study unroll,depth,warps,gflops "share = 1; $rows; print u, d, w, 1000 / t }" --maximize
    effects
    [ "$(cell unroll best)" = 0 ]
}

@test "a parameter that only shares a constraint with a strong one has no effect" {
    space 'a: 1..12, idle: 1..6, b: 1..5' '(1 + 20 / {{a}}) * (1 + {{b}} / 10)' 'constraints: [a * idle <= 14]'
    gpudse tune s.db space.yaml --goal=model --budget=40
    effects
    holds "$(cell a p_value) < 0.001 && $(cell idle p_value) > 0.05 && $(cell idle share) < 0.001"
    [ "$(cell idle best)" = "" ]
    near "$(cell b factor)" 1.5/1.1 0.03
    contains "$(cat words)" 'parameter share of variance best worst difference'
}

@test "after a search, noise is seldom taken for an effect" {
    study a,b,idle1,idle2,idle3,time 'for (a = 1; a < 9; a++) for (b = 1; b < 9; b++) for (i = 0; i < 27; i++)
        print a, b, i % 3, int(i / 3) % 3, int(i / 9), (9 + (a - 3) ^ 2 * 2 + 8 / b) * (1 + rand() / 10)'
    for seed in 1 2 3 4; do
        gpudse tune $seed.db s.csv --budget=40 --seed=$seed >/dev/null
        gpudse fit $seed.db --effects | awk -F, '$1 !~ /:/ && $5 < 0.01 { print $1 }'
    done >sure
    holds "$(grep -cx a sure) == 4 && $(grep -c idle sure) <= 1"
}

@test "words for low and high give the textbook's signs" {
    for pair in -,+ Low,High lo,hi L,H −,+ min,max without,with; do
        study A,B,y "split(\"$pair\", w, \",\"); print w[2], w[1], 30; print w[1], w[1], 10; print w[1], w[2], 14; print w[2], w[2], 36"
        effects
        [ "$(column effect <out | xargs)" = "21 5 1" ]
    done
    study A,B,C,y "split(\"- 0 +\", w, \" \"); $cube print w[a + 2], w[b + 2], w[c + 2], 9 + a; print 0, 0, 0, 5"
    effects
    near "$(cell A effect)" 2
    contains "$(cat words)" 'the corners less the centre, is 4'
}

@test "a few repeats of the leaders leave a factorial's effects the textbook's" {
    study a,b,c,y "$cube print a, b, c, 20 + 3 * a + b * c; for (e = -1; e < 2; e += 2) print -1, -1, 1, 16 + e / 10"
    effects
    near "$(cell a effect)" 6
    near "$(cell b:c effect)" 2
    contains "$(cat words)" 'The design is orthogonal'
}

@test "a large interaction is found in a Plackett-Burman design, and no other is claimed" {
    printf 'parameters: {a: [-1, 1], b: [-1, 1], c: [-1, 1], d: [-1, 1], e: [-1, 1]}\n' >space.yaml
    gpudse sample design.db space.yaml --design=pb --runs=12 >design.csv
    for size in 0 3; do
        study a,b,c,d,e,y "FS = \",\"; getline <\"design.csv\"
            while (getline <\"design.csv\") print \$1, \$2, \$3, \$4, \$5, 20 + 2 * \$1 + $size * \$1 * \$2 + rand() / 5"
        effects
        [ "$(column term <out | grep : | xargs)" = "$([ $size = 0 ] || echo a:b)" ]
    done
    near "$(cell a:b effect)" 6 0.2
}

@test "where the runs cannot tell, no level is called the best" {
    study a,b,c,d,time 'for (i = 0; i < 25; i++) print int(4 * rand()), int(4 * rand()), int(4 * rand()), int(4 * rand()), 1 + rand()'
    effects
    holds "$(grep -c -- '- - the runs cannot tell; at most' words) >= 3"
}

@test "a parameter that never changes alone is said to" {
    study x,y,threads,time 'for (x = 1; x < 9; x *= 2) for (y = 1; y < 9; y *= 2) for (r = 0; r < 2; r++) print x, y, x * y, 64 / x / y'
    effects
    [ "$(cell threads best),$(cell threads worst)" = 64,1 ]
    contains "$(grep -m 1 ^threads words)" 'never changes alone'
}

@test "continuous ranges, conditions and orders have effects" {
    space 'relax: 0.5..2.0, tiling: [0, 1], tile: {levels: [8, 16, 32], if: tiling}, order: {permutations: [i, j, k]}' \
        '(1 + ({{relax}} - 1.2) ^ 2) * ({{tiling}} ? 1 + 8 / {{tile}} : 3)'
    gpudse sample s.db space.yaml --design=lhs --runs=60
    gpudse measure s.db
    effects
    near "$(cell relax best)" 1.2 0.1
    [ "$(cell tiling best),$(cell tile best),$(cell order best)" = 1,32, ]
    near "$(cell tile factor)" 2/1.25 0.08
}

@test "a response that is no objective has a lowest and a highest level, not a best" {
    study a,b,c,time,rate "$cube print a, b, c, 9 + a, 9 + 2 * b" --response=time
    effects --response=rate
    [ "$(cell b lowest),$(cell b highest)" = -1,1 ]
}

@test "a fraction without noise does not take an alias for a sure effect" {
    space 'a: [8, 24], b: [1, 4], c: [4, 8], d: [1, 3], e: [2, 3], idle1: [0, 1], idle2: [0, 1], idle3: [0, 1], idle4: [0, 1]' \
        'sqrt((96 / {{a}} / {{b}}) ^ 2 + (70 / {{c}} / {{d}}) ^ 2) / {{e}}'
    gpudse sample s.db space.yaml --design=ff --runs=64
    gpudse measure s.db
    effects
    holds "$(cell d p_value) < 0.01"
    [ "$(grep ^idle out | grep -v : | cut -d, -f8 | grep -c .)" -eq 0 ]
}

@test "after a search, the effects are those around its runs" {
    space 'a: 1..6, b: 1..6, c: 1..4, d: 1..4, e: 1..4, f: 1..4, g: 1..4' '(1 + 4 / {{a}}) * (1 + {{b}} / 5)'
    gpudse tune s.db space.yaml --budget=40
    effects
    [ "$(cell a best),$(cell b best)" = 6,1 ]
    near "$(cell a factor)" "(1 + 4 / $(cell a worst)) / (1 + 4 / 6)" 0.5
}

@test "columns of real numbers are told apart" {
    study a,idle,time 'for (i = 0; i < 60; i++) { a = rand(); print a, rand(), 1 + a }' --parameters=a,idle
    effects
    holds "$(cell a share) > 0.9 && $(cell idle share) < 0.01 && $(cell idle p_value) > 0.01"
}

@test "changes of one parameter at a time are compared with their baseline" {
    changes='print 1, 1, 1, 10; print 2, 1, 1, 20; print 3, 1, 1, 30; print 1, 2, 1, 10.1; print 1, 1, 2, 5'
    study a,b,c,time "$changes"
    effects
    contains "$(cat words)" '1 3 3 times; could be noise'
    study a,b,c,time "$changes; for (e = -2; e < 3; e++) print 1, 1, 1, 10 + e / 10"
    effects
    [ "$(cell a best),$(cell b best),$(cell c best)" = 1,,2 ]
}
