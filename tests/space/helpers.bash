# Shared by the tests of space files.

# write LINE...: space.yaml
write() {
    printf '%s\n' "$@" >space.yaml
}

valid() {
    gpudse space "${1:-space.yaml}" --format=json | sed -n 's/^ *"valid": \(.*\),$/\1/p'
}

# received LEVELS [LINE]: what a command is given for each level of x, sorted.
received() {
    rm -f study.db seen
    write "parameters: {x: $1}" "command: {run: 'echo {{x}} >>$PWD/seen'}" "${2:-}"
    gpudse sample study.db space.yaml --design=full >/dev/null && gpudse measure study.db >/dev/null
    LC_ALL=C sort seen | xargs
}

# refuses PART LINE...
refuses() {
    write "${@:2}"
    refused 1 "$1" space space.yaml
}
