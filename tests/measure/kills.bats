#!/usr/bin/env bats
# Random kills.
load helpers

@test "200 kills of the coordinator or a worker lose no stored run and duplicate none" {
    space 1..10000 'build: echo {{group}}' <<<'sleep 0.01; echo time={{x}}'
    echo 'derived: {group: x % 7}' >>space.yaml
    touch sampled before
    RANDOM=1
    coordinator='' coordinators=0 workers=0
    while ((coordinators + workers < 200)); do
        if (($(lines sampled) - $(lines before) < 100)); then
            gpudse sample study.db space.yaml --design=random --runs=300 | column x >>sampled
        fi
        if ! kill -0 "$coordinator" 2>/dev/null; then
            in_background measure study.db --workers=2
            coordinator=$!
        fi
        sleep "$(printf '0.%03d' $((RANDOM % 120)))"
        mapfile -t victims < <(echo "$coordinator" && pgrep -P "$coordinator")
        victim=${victims[RANDOM % ${#victims[@]}]}
        kill -KILL "$victim" 2>/dev/null || continue
        if [ "$victim" = "$coordinator" ]; then
            wait "$coordinator" 2>/dev/null || coordinators=$((coordinators + 1))
        else
            workers=$((workers + 1))
        fi
        gpudse export study.db | tail -n +2 >after
        cmp before <(head -n "$(lines before)" after)
        mv after before
    done
    holds "$coordinators >= 20 && $workers >= 20 && $(lines before) >= 50"
    kill -KILL "$coordinator" || true
    wait "$coordinator" || true
    gpudse measure study.db --workers=4
    gpudse export study.db | tail -n +2 | cut -d, -f1-3 | sort >after
    diff after <(sed 's/.*/&,ok,&/' sampled | sort)
    [ -z "$(ls -A tmp)" ]
}
