#!/usr/bin/env bats
load ../support/common
load tiles

@test "the table keeps away from where points fail, though they would be the fastest" {
    recording 'if (rows * columns > 16) t = ""' >all.csv
    tune s.db all.csv --budget=200 >table.csv
    holds "$(loss all.csv <table.csv) < 4"
    holds "$(gpudse export s.db | grep -c invalid) < 50"
}

@test "a response to maximise is tuned the right way round" {
    recording >all.csv
    recording 't = 1e6 / t' >speed.csv
    holds "$(tune s.db speed.csv --maximize --budget=120 | loss all.csv) < 4"
}

@test "the rows of a table meet its limit, the predicted ones too" {
    recording | awk -F, 'NR == 1 { print $0 ",bytes"; next } { print $0 "," $3 * $4 * ($1 + 20) }' >all.csv
    tune s.db all.csv --response=time --subject-to='bytes <= 600' --budget=160 >table.csv
    [ "$(wc -l <table.csv)" -eq 65 ]
    holds "$(grep -c ,predicted, table.csv) > 10"
    holds "$(column bytes <table.csv | sort -g | tail -n 1) <= 600"
    holds "$(awk -F, 'NR > 1 && $3 * $4 * ($1 + 20) > 600' table.csv | wc -l) <= 1"
    awk -F, 'NR == 1 || $6 <= 600' all.csv >allowed.csv
    holds "$(loss allowed.csv <table.csv) < 5"
}

@test "failures that follow no pattern put no other point at a disadvantage" {
    recording 'if ((x = (x + 1) * 48271 % 2147483647) % 10 == 0) t = ""' >all.csv
    awk 'NR % 7 == 1' all.csv >some.csv
    gpudse import s.db some.csv --problem=m,n
    recording >sound.csv
    holds "$(gpudse predict s.db | loss sound.csv) < 2"
}

@test "a count that must be zero leaves the unmeasured problems their rows" {
    recording | awk -F, 'NR == 1 { print $0 ",spills"; next }
        NR % 9 == 0 && $1 != 18 { print $0 "," ($3 * $4 > 20 ? $3 * $4 - 20 : 0) }' >some.csv
    gpudse import s.db some.csv --problem=m,n --response=time --subject-to='spills == 0'
    gpudse predict s.db --at=m=18 >table.csv
    [ "$(awk -F, 'NR > 1 && $3 * $4 <= 20' table.csv | wc -l)" -eq 8 ]
}
