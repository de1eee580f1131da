#!/usr/bin/env bats
load ../support/common
load tiles

@test "a twentieth of the runs give a table near the optimum, and tune prints it" {
    recording >all.csv
    tune s.db all.csv --budget=200 >table.csv
    [ "$(gpudse export s.db | sort -u | wc -l)" -eq 201 ]
    [ "$(wc -l <table.csv)" -eq 65 ]
    holds "$(loss all.csv <table.csv) < 1.5"
    gpudse predict s.db | cmp - table.csv
}

@test "results that were never measured, and the number of threads, change nothing" {
    recording >all.csv
    OMP_NUM_THREADS=1 tune a.db all.csv --budget=40 >a.csv
    gpudse export a.db | cut -d, -f1-6 >runs.csv
    awk -F, -v OFS=, 'NR == FNR { seen[$1, $2, $3, $4]; next }
        !(($1, $2, $3, $4) in seen) { $5 = FNR % 7 ? FNR % 97 + 1 : "" } 1' runs.csv all.csv >other.csv
    OMP_NUM_THREADS=3 tune b.db other.csv --budget=40 | cmp - a.csv
    gpudse export b.db | cut -d, -f1-6 | cmp - runs.csv
}

@test "the problems in focus are measured, and the others predicted" {
    recording >all.csv
    tune s.db all.csv --budget=48 --focus=13,23,12,32 >table.csv
    [ "$(gpudse export s.db | cut -d, -f1,2 | sort -u | xargs)" = "13,12 13,32 23,12 23,32 m,n" ]
    [ "$(grep -c measured table.csv)" -eq 4 ]
    [ "$(grep -c ,predicted, table.csv)" -eq 61 ]
}

@test "one measured problem gives no interval for the others" {
    recording >all.csv
    tune s.db all.csv --budget=6 --focus=13,12 >table.csv
    [ "$(grep -c ',predicted,[0-9.]*,,,' table.csv)" -eq 63 ]
}

@test "another study guides the first runs, whatever its unit" {
    recording 't /= 1000' | awk 'NR % 5 == 1' >old.csv
    gpudse import old.db old.csv --problem=m,n
    recording >all.csv
    tune s.db all.csv --budget=24 --from=old.db >/dev/null
    # The share of speed that the runs reached, against their shapes' optima.
    reached=$(gpudse export s.db | awk -F, 'FNR == 1 { next }
        NR == FNR { if (!best[$1, $2] || $5 < best[$1, $2]) best[$1, $2] = $5; next }
        { sum += best[$1, $2] / $6 } END { print sum / (FNR - 1) }' all.csv -)
    holds "$reached > 0.92"
}

@test "a budget beyond the space measures all of it, and stops" {
    recording | awk -F, 'NR == 1 || ($1 < 10 && $2 < 10 && $3 < 4 && $4 < 4)' >all.csv
    tune s.db all.csv --budget=100 >table.csv
    [ "$(gpudse export s.db | wc -l)" -eq 37 ]
    [ "$(loss all.csv <table.csv)" = 0 ]
    [ "$(column source <table.csv | sort -u)" = measured ]
}

@test "an aggregate is the one point with the best geometric mean that is valid everywhere" {
    cat >space.yaml <<'END'
problem: {load: [1, 2, 3]}
parameters: {x: 1..12}
constraints: [load != 3 or x != 6]
objective: {minimize: time, aggregate: geomean}
command:
  run: |
    echo time=$(( (10 + ({{x}} - 3 * {{load}}) * ({{x}} - 3 * {{load}})) * {{load}} * ({{x}} == 7 ? 9 : 10) ))
  metrics: {time: 'time=(.+)'}
  deterministic: true
END
    gpudse tune s.db space.yaml --budget=28 >table.csv
    [ "$(cut -d, -f1-4 table.csv | xargs)" = "load,x,source,predicted 1,7,measured,234 2,7,measured,198 3,7,measured,378" ]
    [ "$(gpudse export s.db | column x | sort | uniq -c | awk '{ print $1 }' | sort -u)" = 3 ]
    [ "$(gpudse predict s.db --at=load=1 | column x)" = 7 ]
    [ "$(gpudse predict s.db --at=x=5 | cut -d, -f1,2 | xargs)" = "load,x 1,5 2,5 3,5" ]
}

@test "a few problems share the budget equally, and one that runs out leaves its share" {
    recording | awk -F, 'NR == 1 || $1 == 23 && ($2 == 12 || $2 == 27 || $2 == 37 && $3 * $4 < 3)' >all.csv
    tune s.db all.csv --budget=43 >table.csv
    [ "$(gpudse export s.db | column n | sort | uniq -c | xargs)" = "20 12 20 27 3 37" ]
    holds "$(loss all.csv <table.csv) < 3"
}

@test "of thousands of problems, tune lists only those that it measured" {
    cat >space.yaml <<'END'
problem: {n: 1..3000}
parameters: {x: 1..4}
command:
  run: echo $(({{n}} * {{x}}))
  metrics: {time: '([0-9]+)'}
  deterministic: true
END
    gpudse tune s.db space.yaml --budget=12 2>log | column n >listed
    gpudse export s.db | column n | sort -nu | cmp - listed
    contains "$(cat log)" "gpudse predict s.db"
    [ "$(gpudse predict s.db | column x | sort | uniq -c | xargs)" = "3000 1" ]
}

@test "tune counts the ties of an aggregate" {
    cat >space.yaml <<'END'
problem: {n: 1..2}
parameters: {x: 1..4}
objective: {minimize: time, aggregate: geomean}
command:
  run: "echo $(({{n}} * ({{x}} < 4 ? 5 : 9)))"
  metrics: {time: '(.+)'}
END
    run -0 gpudse tune s.db space.yaml
    contains "$output" '3 points tie for the lead'
}
