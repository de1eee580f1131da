# shellcheck shell=bash disable=SC2034,SC2154 # the variables are shared with campaign and campaign.conf
# The campaign's stages, in the order that matters most.

# expect FILE STATUSES: an exported study has just these statuses, or is to be made again.
expect() {
    [ -e "$1" ] || return 0
    [ "$(field status <"$1" | sort | paste -s -d ' ')" = "$2" ] || {
        mv "$1" "$1.part"
        failed "$1.part should have the statuses: $2"
    }
}

# What tuning and the benchmarks can do without, or check for themselves.
check_tools() {
    local check
    for check in timers counters energy partitions carveout; do
        brief_step "check/$check.csv" what,seen,expected,holds gpu-bench "$check"
    done
    brief_step check/devices.csv '' gpudse devices --backend=cuda
    [ -e check/faults.csv ] || rm -f check/faults.db
    # shellcheck disable=SC2016 # the inner shell expands it
    brief_step check/faults.csv '' sh -c 'gpudse sample check/faults.db "$0" --design=full >&2 &&
        gpudse measure check/faults.db && gpudse export check/faults.db' "$bundle/share/faults.yaml"
    expect check/faults.csv 'crashed ok ok ok timeout'
    brief_step check/factors.csv '' gpudse try "$bundle/share/factors.yaml"
    expect check/factors.csv ok
    command -v compute-sanitizer >/dev/null || return 0
    for check in memcheck racecheck; do
        brief_step "check/$check.txt" '' compute-sanitizer --tool "$check" --error-exitcode 1 families 1
    done
}

stage_check() {
    identify
    local earlier=$failures
    step check/mma.csv what,seen,expected,holds gpu-bench mma
    step check/self-test.csv what,seen,expected,holds gpu-bench self-test
    step check/families.txt '' families "$family_rounds"
    step check/plan.csv products,stacks_ms,planned_ms,planning_ms gpu-bench plan 6 2,5
    [ "$failures" -eq "$earlier" ] || kernels_wrong=true
    check_tools
}

stage_roofs() {
    identify
    step roofs.csv roof,value,unit gpu-bench roofs "$roof_rounds"
}

stage_demo() {
    identify
    step demo.txt '' sh "$bundle/share/demo" gpudse demo ${demo_space:+"$demo_space"}
}

# Each space gets its share of the time that is left, less a little to end in.
stage_tune() {
    identify
    local entry name seconds shares=0 options=("${tune_options[@]}")
    if $counters && grep -qs '^counters allowed,1,' check/counters.csv; then options+=(--counters); fi
    for entry in "${spaces[@]}"; do
        shares=$((shares + ${entry#*:}))
    done
    for entry in "${spaces[@]}"; do
        name=${entry%:*}
        seconds=$(($(seconds_left) * ${entry#*:} * 9 / (10 * shares)))
        shares=$((shares - ${entry#*:}))
        space "$name" >"studies/$name.yaml"
        echo "studies/$name.db" >&2
        limited gpudse tune "studies/$name.db" "studies/$name.yaml" --budget="$budget" \
            --time=$((seconds > 0 ? seconds : 1))s "${options[@]}" >/dev/null || failed "studies/$name.db"
    done
}

# A table is made again when its study has new runs, and takes its benchmarks with it.
stage_tables() {
    local entry name
    for entry in "${spaces[@]}"; do
        name=${entry%:*}
        [ -e "studies/$name.db" ] || continue
        gpudse status "studies/$name.db" >"tables/$name.now"
        cmp -s "tables/$name.now" "tables/$name.made" || rm -f "tables/$name.csv" bench/"$name"-*table.csv
        mv "tables/$name.now" "tables/$name.made"
        step "tables/$name.csv" '' gpudse predict "studies/$name.db"
        [ -e "tables/$name.csv" ] || rm "tables/$name.made"
    done
}

cubes() {
    local size
    for size in $1; do
        echo "$size,$size,$size"
    done
}

draw_shapes() {
    { cubes "$batched_cubes" && all_shapes | shuffled 1 | first "$random_shapes"; } | awk '!seen[$0]++' >bench/batched.txt
    {
        cubes "$stack_cubes"
        if [ -e peer.csv ]; then cut -d, -f1-3 peer.csv; else all_shapes; fi | shuffled 2 | first "$random_shapes"
    } | awk '!seen[$0]++' >bench/stack.txt
}

draw_unseen() {
    if [ -e studies/stack-f64.db ]; then gpudse export studies/stack-f64.db; fi >bench/tuned.csv
    [ -e bench/unseen.txt ] || all_shapes | shuffled 3 | without bench/tuned.csv | first "$unseen_shapes" >bench/unseen.txt

    space stack-f64 >studies/unseen.yaml
    awk -F, '{ list = list (NR > 1 ? ", " : "") $1 * 1000000 + $2 * 1000 + $3 }
        END { print "constraints:\n  - m * 1000000 + n * 1000 + k in [" list "]" }' bench/unseen.txt >>studies/unseen.yaml
}

# The same random points twice, each time from a cold start.
bench_throughput() {
    local pass start
    for pass in first second; do
        [ ! -e "bench/$pass.csv" ] || continue
        rm -f "studies/$pass.db"
        gpudse sample "studies/$pass.db" studies/unseen.yaml --design=random --runs="$throughput_points" >/dev/null 2>>log.txt
        start=$EPOCHREALTIME
        limited gpudse measure "studies/$pass.db" || {
            failed "studies/$pass.db"
            return
        }
        echo "$start $EPOCHREALTIME $(nproc)" >"bench/$pass.seconds"
        step "bench/$pass.csv" '' gpudse export "studies/$pass.db"
    done
}

# The search's winners are timed afresh, as the table's choices are, so that luck favours neither.
bench_dense() {
    local points=$((dense_points * unseen_shapes))
    step studies/dense.txt '' gpudse sample studies/dense.db studies/unseen.yaml --design=random --runs=$((points / 2))
    step tables/dense.csv '' gpudse tune studies/dense.db --budget=$points
    [ ! -e tables/dense.csv ] || time_shapes unseen-dense unseen stack-f64 table tables/dense.csv
}

bench_factors() {
    space stack-f64 | factors=$factors awk -v size="$factors_shape" '
        /^  [mnk]:/ { $0 = "  " $1 " [" size "]" } /^parameters:/ { $0 = $0 ENVIRON["factors"] } 1' >studies/factors.yaml
    step bench/factors-space.json '' gpudse space studies/factors.yaml --format=json
    step studies/factors.txt '' gpudse tune studies/factors.db studies/factors.yaml --method=two-tier --budget="$factors_runs"
    step studies/fresh.txt '' gpudse sample studies/fresh.db studies/factors.yaml --design=random --runs="$factors_tests" --seed=1
    step bench/factors-measured.csv '' sh -c 'gpudse measure studies/fresh.db && gpudse export studies/fresh.db'
    step bench/factors-predicted.csv '' gpudse predict studies/factors.db --points=bench/factors-measured.csv
}

# bench_libraries RESULT: each space's benchmark without a table, if RESULT is "rule", or with its own.
bench_libraries() {
    local name table=''
    for name in "${spaces[@]%:*}"; do
        [ "$1" = rule ] || table=tables/$name.csv
        [ "$1" = rule ] || [ -e "$table" ] || continue
        time_shapes "$name-$1" "${name%-*}" "$name" table "$table"
        [[ $name != batched-f* ]] || time_shapes "$name-cublas" batched "$name" cublas
    done
}

# bench_plans RESULT [TABLE]
bench_plans() {
    local plan
    for plan in "${plans[@]}"; do
        step "bench/stack-f64-plan-${plan#*:}-$1.csv" products,stacks_ms,planned_ms,planning_ms \
            env GPUSMM_TABLE="${2:-}" gpu-bench plan "${plan%:*}" "${plan#*:}"
    done
}

bench_untuned() {
    stage_roofs
    draw_shapes
    bench_libraries rule
    bench_plans rule
}

stage_untuned() {
    bench_untuned
    stage_summary
}

stage_bench() {
    bench_untuned
    stage_tables
    draw_unseen
    bench_libraries table
    [ ! -e tables/stack-f64.csv ] || bench_plans table tables/stack-f64.csv
    time_shapes stack-f64-unseen-table unseen stack-f64 table tables/stack-f64.csv
    time_shapes unseen-baseline unseen stack-f64 baseline
    bench_throughput
    bench_factors
    bench_dense
    stage_summary
}

stage_summary() {
    local files=(devices.cs[v] roofs.cs[v] peer.cs[v] check/*.csv{,.part} bench/*.{csv,seconds,json})
    awk -f "$bundle/share/summary.awk" /dev/null "${files[@]}" | tee summary.txt
}

# A table overrides the rule for everyone, so it must have been timed, and be the faster.
beats_rule() {
    [ -e "bench/$1-rule.csv" ] && [ -e "bench/$1-table.csv" ] &&
        awk -F, 'FNR == 1 { next } NR == FNR { rule[$1, $2, $3] = $4; next }
            ($1, $2, $3) in rule { logs += log(rule[$1, $2, $3] / $4) } END { exit !(logs > 0) }' \
            "bench/$1-rule.csv" "bench/$1-table.csv"
}

# library_columns TABLE: those that the library reads: the point, which ends before "source", and the labels.
library_columns() {
    cut -d, -f"$(head -n 1 "$1" | tr , '\n' | awk '$0 == "source" { past = 1 }
        !past || /^(table_version|operation|precision|compute_capability)$/ { print NR }' | paste -s -d,)" "$1"
}

stage_ship() {
    stage_tables
    local name card
    card=$(field name <devices.csv | tr '[:upper:]' '[:lower:]' | sed -E 's/[^a-z0-9]+/-/g; s/^nvidia-//; s/-$//')
    rm -rf ship
    mkdir -p ship/{tables,recordings}
    for name in "${spaces[@]%:*}"; do
        [ -e "tables/$name.csv" ] || continue
        gpudse export "studies/$name.db" | gzip -9n >"ship/recordings/$card-$name.csv.gz"
        if beats_rule "$name"; then
            library_columns "tables/$name.csv" >"ship/tables/$card-$name.csv"
        else
            echo "campaign: $name is not shipped: bench has not shown that its table beats the rule" >&2
        fi
    done
    stage_summary >ship/summary.txt
    find ship -type f | sort
}
