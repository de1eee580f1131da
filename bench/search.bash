# shellcheck shell=bash
# Shared by the benchmarks of the search, which need `make bench/search-trial` beside GPUDSE. A
# recording is a CSV, gzipped or not, whose last column is a time, and empty where the point fails.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1
gpudse=$1
shift
seeds=${SEEDS:-20}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

quietly() {
    "$gpudse" "$@" 2>"$work/messages" || { cat "$work/messages" >&2 && return 1; }
}

# stencil DEVICE: write a made-up recording, and print its path.
stencil() {
    awk -v device="$1" -f "${BASH_SOURCE[0]%/*}/stencil.awk" >"$work/made_up_stencil_$1.csv"
    echo "$work/made_up_stencil_$1.csv"
}

name_of() {
    local name=${1##*/}
    echo "${name%%.*}"
}

# last_columns RECORDING COUNT: their names, separated by commas.
last_columns() {
    gzip -dcf "$1" | tr -d '\r' | awk -F, -v count="$2" '
        NR == 1 { for (i = NF - count + 1; i <= NF; i++) printf "%s%s", $i, i < NF ? "," : "\n" }'
}

# shares RECORDING RUNS [SETTING=VALUE]...: what search-trial.c reaches after 25, 50, ... RUNS, as a
# mean over the seeds. A search's path does not depend on its budget.
shares() {
    "$(dirname "$gpudse")/bench/search-trial" "$1" "${FIRST_SEED:-0}" "$seeds" "$2" \
        "response=$(last_columns "$1" "${objectives:-1}")" "${@:3}" |
        awk '{ for (i = 1; i <= NF; i++) sum[i] += $i; width = NF }
            END { for (i = 1; i <= width; i++) printf " %6.3f", sum[i] / NR }'
}

# with_means: the lines on standard input, then the mean of each column after the first.
with_means() {
    awk '{ print; fflush(); for (i = 2; i <= NF; i++) sum[i] += $i; width = NF }
        END { printf "%-28s", "mean"; for (i = 2; i <= width; i++) printf " %6.3f", sum[i] / NR; print "" }'
}

# against_random RECORDING...: a table of the search beside random points, which get 1,000 seeds.
against_random() {
    local recording ours random
    printf '%-28s %20s %27s\n' "" tune random
    printf '%-28s %6s %6s %6s %6s %6s %6s %6s\n' runs 25 50 100 25 50 100 200
    for recording; do
        ours=$(shares "$recording" 100)
        random=$(seeds=1000 shares "$recording" 200 random=1)
        printf '%-28s%s%s\n' "$(name_of "$recording")" "$ours" "$random"
    done | with_means
}
