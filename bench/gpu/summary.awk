# The campaign's figures beside their targets, from whichever of its files exist.
BEGIN { FS = "," }

FNR == 1 {
    file = FILENAME
    sub(/.*\//, "", file)
    split("", at)
    for (i = 1; i <= NF; i++) at[$i] = i
}
file ~ /\.seconds$/ { split($0, word, " "); seconds += word[2] - word[1]; cores = word[3]; passes++; next }
file ~ /\.json$/ { if ($0 ~ /"valid"/ && !factor_points) { sub(/.*: /, ""); factor_points = $1 }; next }
file == "peer.csv" { peer[$1, $2, $3] = $4; next }
FNR == 1 { next }

file == "devices.csv" && FNR == 2 { card = $at["name"] ", driver " $at["driver"] }
file == "roofs.csv" { roof[$1] = $2; roofs = roofs sprintf("%s%s %g %s", roofs ? "; " : "", $1, $2, $3) }
file == "tuned.csv" { tuned[$1, $2, $3] }
"holds" in at && $NF != "noted" { checks++; if ($NF == "yes") holding++; else failing = failing "; not " $1 }
file ~ /^(stack|batched)-c?f[0-9]+-rule/ && FNR == 2 { names[++name_count] = substr(file, 1, index(file, "-rule") - 1) }
file ~ /-plan-/ { plans[++plan_count] = file "," $0 }
"ms" in at { ms[file, $1, $2, $3] = $4; gflops[file, $1, $2, $3] = $5; gbs[file, $1, $2, $3] = $6; shapes[$1, $2, $3] }
file == "factors-measured.csv" && $at["status"] == "ok" { measured[FNR] = $at["time"] }
file == "factors-predicted.csv" { predicted[FNR] = $at["predicted"] }
file == "first.csv" || file == "second.csv" {
    points++
    point = ""
    for (i = 1; i < at["status"]; i++) point = point $i ","
    if ($at["status"] != "ok") next
    if (point in earlier) { repeat_gap += abs($at["time"] / earlier[point] - 1); repeats++ }
    earlier[point] = $at["time"]
}

function abs(x) { return x < 0 ? -x : x }

function label(way) { return way == "rule" ? "untuned" : "tuned" }

function batched(name, way,    s, ours, theirs, n, share, least, paired, slower, roomy, logs) {
    if (!("copy" in roof)) return
    for (s in shapes) {
        ours = name "-" way ".csv" SUBSEP s; theirs = name "-cublas.csv" SUBSEP s
        if (!(ours in ms)) continue
        if (!n++ || gbs[ours] < least) least = gbs[ours]
        share += log(gbs[ours] / roof["copy"])
        if (!(theirs in ms)) continue
        paired++; slower += ms[ours] > ms[theirs]
        if (2 * gbs[theirs] < roof["copy"]) { roomy++; logs += log(ms[theirs] / ms[ours]) }
    }
    if (!n) return
    printf "%s, %s, %d shapes: %.0f%% of copy bandwidth (target 85%%), at the least %.0f%%", \
        name, label(way), n, 100 * exp(share / n), 100 * least / roof["copy"]
    if (paired) printf "; %d slower than cuBLAS (target 0)", slower
    if (roomy) printf "; %.2fx cuBLAS on the %d where 2x is under the roof (target 2x)", exp(logs / roomy), roomy
    print ""
}

function stacks(name, way,    s, ours, n, logs, paired, ratios, i, size) {
    for (s in shapes) {
        if (!((ours = name "-" way ".csv" SUBSEP s) in ms)) continue
        n++; logs += log(gflops[ours])
        if (name == "stack-f64" && s in peer) { paired++; ratios += log(gflops[ours] / peer[s]) }
    }
    if (!n) return
    printf "%s, %s, %d shapes: geometric mean %.4g GFLOP/s", name, label(way), n, exp(logs / n)
    if (paired) printf "; %.2fx the peer's recorded figures on %d, which come from another card (target %s)", \
        exp(ratios / paired), paired, way == "rule" ? "1.1x" : "1.3x"
    for (i = 1; paired && i <= split("5 13 23 32", size, " "); i++) {
        s = size[i] SUBSEP size[i] SUBSEP size[i]
        if ((ours = name "-" way ".csv" SUBSEP s) in ms && s in peer) printf "; %d cubed %.2fx", size[i], gflops[ours] / peer[s]
    }
    print ""
}

function library(name,    s, rule, table, n, logs, slower) {
    if (name ~ /^stack/) { stacks(name, "rule"); stacks(name, "table") }
    else { batched(name, "rule"); batched(name, "table") }
    for (s in shapes) {
        if (!((rule = name "-rule.csv" SUBSEP s) in ms && (table = name "-table.csv" SUBSEP s) in ms)) continue
        n++; logs += log(ms[rule] / ms[table]); slower += ms[table] > 1.02 * ms[rule]
    }
    if (n) printf "%s, table against rule: %.2fx; over 2%% slower on %d of %d shapes\n", name, exp(logs / n), slower, n
}

function plan(row,    cell, n, name, way, gain) {
    n = split(row, cell, ",")
    name = row; sub(/.*plan-/, "", name); sub(/\.csv.*/, "", name)
    way = name; sub(/.*-/, "", way); sub(/-.*/, "", name)
    gain = cell[n - 2] - cell[n - 1]
    printf "plan, blocks of %s, %s: %.2fx the stacks (target 1.5x); planning takes %.3g ms, %s\n", name, label(way), \
        cell[n - 2] / cell[n - 1], cell[n], (gain > 0 ? "repaid after " int(cell[n] / gain + 1) " executions" : "never repaid")
}

function unseen(    s, ours, other, n, loss, m, logs) {
    for (s in shapes) {
        if (!((ours = "stack-f64-unseen-table.csv" SUBSEP s) in ms) || s in tuned) continue
        if ((other = "unseen-dense.csv" SUBSEP s) in ms) { n++; if (ms[other] < ms[ours]) loss += 1 - ms[other] / ms[ours] }
        if ((other = "unseen-baseline.csv" SUBSEP s) in ms) { m++; logs += log(ms[other] / ms[ours]) }
    }
    if (n) printf "against a dense search of %d unseen shapes: mean loss %.2f%% (target 1.5%%)\n", n, 100 * loss / n
    if (m) printf "against the baseline on %d unseen shapes: %.0f%% faster (target 40%%)\n", m, 100 * (exp(logs / m) - 1)
}

END {
    print "card: " card
    if (roofs) print "roofs: " roofs
    if (checks) printf "checks: %d of %d hold%s\n", holding, checks, failing
    for (i = 1; i <= name_count; i++) library(names[i])
    for (i = 1; i <= plan_count; i++) plan(plans[i])
    unseen()
    if (passes) printf "measuring on %d cores: %.1f points a second (target 50 on 16)\n", cores, points / seconds
    if (repeats) printf "repeat runs of %d points differ by %.2f%% on average (target 2%%)\n", repeats, 100 * repeat_gap / repeats
    for (i in measured) if (i in predicted) { tests++; miss += abs(predicted[i] / measured[i] - 1) }
    if (tests) printf "GPU parameters, two-tier, %s points: %.1f%% error on %d fresh ones (target 5%% on 8 million)\n", factor_points, 100 * miss / tests, tests
}
