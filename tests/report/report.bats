#!/usr/bin/env bats
load ../support/common

# A made-up kernel: fastest at block=64, tile=4, and failing where block * tile passes 1000.
kernel_runs() {
    awk 'BEGIN {
        srand(1); print "block,tile,layout,time,energy,gflops,bandwidth"
        for (b = 16; b <= 256; b *= 2) for (t = 1; t <= 6; t++) for (l = 0; l < 2; l++) {
            time = (1 + log(b / 64) ^ 2) * (1 + (t - 4) ^ 2 / 4) * (1 + l * t / 4) * (1 + rand() / 100)
            if (b * t > 1000) print b "," t "," (l ? "column" : "row") ",,,,"
            else print b "," t "," (l ? "column" : "row") "," time "," time * b * t "," 900 / time "," 300 / time / t
        } }'
}

@test "the page opens with the answer, and each plot has a picture, data and a script" {
    kernel_runs >runs.csv
    gpudse import s.db runs.csv --response=time
    chmod a-w s.db
    [ "$(gpudse report s.db --output=out)" = out/index.html ]
    xmllint --noout out/index.html
    contains "$(xmllint --xpath 'string(//div[@class="answer"])' out/index.html)" 'block=64, tile=4, layout=row'
    for plot in effects half-normal main-effects interactions predicted residuals progress failures \
        roofline counters energy; do
        xmllint --noout "out/$plot.svg"
        [ "$(wc -l <"out/$plot.csv")" -gt 1 ]
    done
    [ "$(grep -c '<img[^>]* src="data:' out/index.html)" -eq 11 ]
    contains "$(cat out/index.html)" 'The table over the problems: needs'
    [ "$(tail -n 1 out/failures.csv)" = invalid,6 ]
    [ "$(column best <out/progress.csv | tail -n 1)" = "$(column time <runs.csv | grep . | sort -g | head -n 1)" ]

    mv out/effects.svg first.svg
    (cd out && gnuplot effects.gp)
    cmp first.svg out/effects.svg
}

@test "one plot goes to a file or to the terminal" {
    kernel_runs >runs.csv
    gpudse import s.db runs.csv --response=time
    gpudse report s.db --plot=effects --output=out --image=png
    [ "$(echo out/*)" = 'out/effects.csv out/effects.gp out/effects.png' ]
    contains "$(head -c 4 out/effects.png)" PNG
    contains "$(gpudse report s.db --plot=effects)" 'tile:layout'
    refused 2 "did you mean 'residuals'" report s.db --plot=residual
    refused 1 'needs two problem parameters' report s.db --plot=shapes
    refused 2 '--output' report s.db
}

@test "a study over problems gets its table and heat maps" {
    awk 'BEGIN { print "m,n,tile,time"
        for (m = 1; m <= 6; m++) for (n = 1; n <= 6; n++) for (t = 1; t <= 4; t++)
            print m "," n "," t "," n * int((m + t - 1) / t) * (t + 1.5) }' >runs.csv
    gpudse import s.db runs.csv --problem=m,n
    gpudse report s.db --output=out
    contains "$(cat out/index.html)" '<b>36 problems</b>: 36 measured'
    gain=$(awk -F, 'NR > 1 { t[$1, $2, $3] = $4; if (!b[$1, $2] || $4 < b[$1, $2]) b[$1, $2] = $4 }
        END { for (p in b) s += log(t[p, 3] / b[p]); printf "%.3g", exp(s / 36) }' runs.csv)
    contains "$(cat out/index.html)" "<b>$gain times better</b>"
    holds "$(grep '^m:n,4,2,' out/shapes.csv | cut -d, -f6) - 11 < 0.5"
    xmllint --noout out/shapes.svg
}

@test "with a constant response and 5% noise, the leaders cannot be told apart" {
    for repeats in 1 3; do
        awk -v repeats=$repeats 'BEGIN { srand(2); print "a,b,time"
            for (r = 0; r < repeats; r++) for (a = 1; a <= 6; a++) for (b = 1; b <= 6; b++)
                print a "," b "," 1 + 0.1 * (rand() + rand() + rand() - 1.5) }' >runs.csv
        gpudse import "$repeats.db" runs.csv
        gpudse report "$repeats.db" --output=out
        contains "$(cat out/index.html)" 'cannot be told apart'
    done
}

@test "ties for an aggregate are counted" {
    printf '%s\n' 'problem: {n: 1..3}' 'parameters: {x: 1..6}' 'objective: {minimize: time, aggregate: geomean}' >space.yaml
    awk 'BEGIN { print "n,x,time"
        for (r = -1; r <= 1; r++) for (n = 1; n <= 3; n++) for (x = 1; x <= 6; x++)
            print n "," x "," n * (x <= 3 ? 1 + x / 500 : 1.3) * (1 + r / 50) }' >runs.csv
    gpudse sample s.db space.yaml --design=full
    gpudse import s.db runs.csv
    gpudse report s.db --output=out
    contains "$(cat out/index.html)" '3 points tie'
}

@test "names and levels stay text in the page and the scripts" {
    cat >runs.csv <<'END'
"`touch ran`';system('touch ran');'",<script>@x 5%s,time
"`touch ran`",1,1
"`touch ran`",2,3
"a'b""</text>%n",1,4
"a'b""</text>%n",2,9
"'; !touch ran",1,2
"'; !touch ran",2,7
END
    gpudse import s.db runs.csv
    gpudse report s.db --output=out
    xmllint --noout out/index.html out/*.svg
    [ -z "$(find . -name ran)" ]
    run -1 grep '<script' out/index.html out/*.svg
    contains "$(xmllint --xpath 'string(/)' out/effects.svg)" '<script>@x 5%s'
}

@test "without gnuplot the tables are still written" {
    kernel_runs >runs.csv
    gpudse import s.db runs.csv --response=time
    run -0 env PATH=/nonexistent "$BUILD_DIR/gpudse" report s.db --output=out
    contains "$output" 'gnuplot is not installed'
    contains "$(cat out/index.html)" 'term,effect,p_value'
    [ -s out/effects.csv ] && [ -s out/effects.gp ] && [ ! -e out/effects.svg ]
}

@test "a plot that cannot be drawn does not cost the page" {
    awk 'BEGIN { print "a,b,time"; for (a = 1; a <= 6; a++) for (b = 1; b <= 6; b++)
        print a "," b "," (a * b > 24 ? "1.7976931348623157e308" : a + b / 3) }' >runs.csv
    gpudse import s.db runs.csv
    gpudse report s.db --output=out
    xmllint --noout out/index.html
    contains "$(cat out/index.html)" 'a=1, b=1'
}

@test "a report leaves alone the files that it did not write" {
    kernel_runs >runs.csv
    gpudse import s.db runs.csv --response=time
    mkdir a b
    echo mine | tee a/index.html b/{failures.csv,shapes.gp,shapes.csv,progress.gp,progress.svg} elsewhere
    ln -s ../elsewhere b/effects.csv
    refused 1 'a/index.html is in the way' report s.db --output=a
    [ "$(ls -A a)" = index.html ]
    for _ in 1 2; do
        refused 0 'progress.gp, progress.svg, effects.csv, failures.csv' report s.db --output=b
    done
    refused 1 'b/progress.gp is in the way' report s.db --output=b --plot=progress
    [ "$(cat a/index.html b/{failures.csv,shapes.gp,shapes.csv,progress.gp,progress.svg} elsewhere | uniq)" = mine ]
    [ -L b/effects.csv ]
    contains "$(cat b/index.html)" '<img alt="Best so far"'
}

@test "a report replaces an earlier one's files, unless they were edited" {
    printf 'x,time\n1,\n' >failed.csv
    printf 'x,time\n1,2\n2,3\n' >runs.csv
    gpudse import failed.db failed.csv
    gpudse import s.db runs.csv
    gpudse report failed.db --output=out
    contains "$(cat out/index.html)" 'No point has succeeded'
    echo '# mine' >>out/failures.gp
    gpudse report s.db --output=out
    [ "$(echo out/failures.*)" = out/failures.gp ]
    echo '<!-- mine -->' >>out/index.html
    refused 1 'has been edited' report s.db --output=out
    contains "$(cat out/index.html)" mine
}

@test "a report without a manifest is moved aside, but for the files that were changed after it" {
    printf 'x,time\n1,2\n2,3\n' >runs.csv
    gpudse import s.db runs.csv
    gpudse report s.db --output=out
    rm out/.gpudse-report
    echo '# mine' >>out/progress.gp
    touch -d tomorrow out/progress.gp
    refused 0 'kept in out/earlier-' report s.db --output=out
    cmp out/earlier-*/progress.csv out/progress.csv
    [ "$(tail -n 1 out/progress.gp)" = '# mine' ]
}

# text FOLDER XPATH: those words of its page.
text() {
    xmllint --xpath "normalize-space($2)" "$1/index.html"
}

# space MORE: a faster tile takes more bytes, and a wider vector errs more.
space() {
    cat >space.yaml <<END
parameters:
  tile: {levels: 1..8, default: 1}
  vector: {levels: [1, 2, 4], default: 1}
units: {time: ms}
$1
command:
  run: echo time=\$((960 / {{tile}} / {{vector}})) bytes=\$(({{tile}} + {{vector}})) error={{vector}}
  metrics: {time: 'time=([^ ]+)', bytes: 'bytes=([^ ]+)', error: 'error=([^ ]+)'}
  deterministic: true
END
}

@test "the page says what was tuned and when, then the answer within the limits, its gain and its prospects" {
    space 'objective: {minimize: time, subject_to: [error < 3]}'
    gpudse sample s.db space.yaml --design=full
    gpudse measure s.db
    gpudse report s.db --output=out
    for part in 'echo time=' 'minimize time, subject to error < 3' "When$(date -u +%Y-)" '1, 2, 4 (default 1)'; do
        contains "$(text out //dl)" "$part"
    done
    for part in 'tile=8, vector=2' '60 ms' '16 times lower than at the default' 'Every point has been measured'; do
        contains "$(text out '//div[@class="answer"]')" "$part"
    done
    [ "$(column best <out/progress.csv | tail -n 1)" = 60 ]
    contains "$(cat out/main-effects.gp)" 'time (ms)'

    space 'objective: {minimize: time, subject_to: [error < 1]}'
    gpudse sample s.db space.yaml --design=full
    gpudse report s.db --output=out
    contains "$(text out '//div[@class="answer"]')" 'No point meets the limit error < 1'
}

@test "more runs may help while the later ones still gain" {
    space 'objective: {minimize: time}'
    printf '%s\n' tile,vector {1..4},{1,2} >slow.csv
    printf '%s\n' tile,vector {5..8},{2,4} >fast.csv
    for order in 'up slow fast' 'down fast slow'; do
        read -r name first second <<<"$order"
        for points in "$first" "$second"; do
            gpudse sample "$name.db" space.yaml --points="$points.csv"
            gpudse measure "$name.db"
        done
        gpudse report "$name.db" --output="$name"
    done
    contains "$(text up /)" 'may help: the later half of the points improved on the earlier half by 75.0%'
    contains "$(text down /)" 'More runs are unlikely to help much'
}

@test "several objectives get their front for each pair" {
    space 'objective: {minimize: [time, bytes, error]}'
    gpudse sample s.db space.yaml --design=full
    gpudse measure s.db
    gpudse report s.db --output=out
    xmllint --noout out/front.svg
    [ "$(column pair <out/front.csv | uniq | xargs)" = "time:bytes time:error bytes:error" ]
    [ "$(grep '^time:error.*,front,' out/front.csv | cut -d, -f2,3 | xargs)" = "30,4 60,2 120,1" ]
    contains "$(text out /)" "The Pareto front has $(gpudse predict s.db | tail -n +2 | wc -l) points"
    contains "$(text out /)" 'What changes bytes'
}

@test "fit and report read an earlier revision" {
    space 'objective: {minimize: time}'
    gpudse tune s.db space.yaml
    sed -i 's|960 / {{tile}}|960 * {{tile}}|' space.yaml
    gpudse tune s.db space.yaml
    [ "$(gpudse fit s.db | grep ^tile, | cut -d, -f8)" = 1 ]
    [ "$(gpudse fit s.db --revision=1 | grep ^tile, | cut -d, -f8)" = 8 ]
    gpudse report s.db --revision=1 --output=out
    contains "$(text out '//div[@class="answer"]')" 'tile=8, vector=4'
}
