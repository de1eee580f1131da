#!/usr/bin/env bats
load ../support/common

commands() {
    gpudse --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
}

@test "every command has --help and a man page that names each of its options" {
    [ "$(commands | wc -l)" -ge 12 ]
    for command in $(commands); do
        gpudse "$command" --help >help.txt
        contains "$(head -n 1 help.txt)" "Usage: gpudse $command"
        page=$(mandoc -Tascii "$SOURCE_DIR/man/gpudse-$command.1" "$SOURCE_DIR/man/gpudse.1" | sed 's/.\x08//g')
        while read -r option; do
            contains "$page" "$option"
        done < <(sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p' help.txt)
    done
}

@test "bad usage exits 2 and suggests the right word" {
    refused 2 "did you mean 'export'" exprot
    refused 2 "did you mean '--format'" export a.db --fromat=csv
    refused 2 "did you mean 'json'" export a.db --format=jsno
    refused 2 'STUDY is missing' export
    refused 2 "unexpected argument 'b'" export a.db b
    refused 2 '--all takes no value' export a.db --all=no
    refused 2 "not '-1'" status a.db --run=-1
}

@test "output that cannot be written fails the command" {
    printf 'x,y\n1,2\n' >runs.csv
    gpudse import s.db runs.csv
    run -1 sh -c 'gpudse export s.db >/dev/full'
    contains "$output" 'cannot write to standard output'
}

completions() {
    # shellcheck source=../../completion/gpudse
    . "$SOURCE_DIR/completion/gpudse"
    COMP_WORDS=(gpudse "$@")
    COMP_CWORD=$#
    _gpudse gpudse
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and choices" {
    [ "$(completions exp)" = export ]
    [ "$(completions export --fo)" = --format= ]
    [ "$(completions export --format = j)" = json ]
    [ -z "$(completions export '')" ]
}
