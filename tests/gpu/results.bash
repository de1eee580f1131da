# Measuring all of a small space, and reading what became of its points.

# measure_all [OPTION...]: measure every point of space.yaml into study.db.
measure_all() {
    gpudse sample study.db space.yaml --design=full >/dev/null
    gpudse measure study.db "$@"
}

# results COLUMN...: those columns of the study's runs, sorted, on one line.
results() {
    gpudse export study.db | awk -F, -v names="$*" '
        NR == 1 { n = split(names, wanted, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
        { for (i = 1; i <= n; i++) printf "%s%s", (wanted[i] in at) ? $at[wanted[i]] : "?", i < n ? ":" : "\n" }' |
        LC_ALL=C sort | paste -s -d ' '
}

# same GOT WANTED
same() {
    [ "$1" = "$2" ] || {
        printf 'expected: %s\n     got: %s\n' "$2" "$1"
        return 1
    }
}

# notes: what 'status' says of each run.
notes() {
    local run
    for run in $(seq "$(gpudse export study.db | tail -n +2 | wc -l)"); do
        gpudse status study.db --run="$run" --format=json
    done
}
