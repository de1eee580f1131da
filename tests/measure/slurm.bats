#!/usr/bin/env bats
# Workers and job arrays under a real one-node Slurm. It runs in a network namespace that has only loopback.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

on_cluster() {
    nsenter --target "$CLUSTER" --net --uts "$@"
}

# daemon COMMAND...: start it on the cluster, and list it for teardown_file.
daemon() {
    nsenter --target "$CLUSTER" --net --uts "$@" >>"$BATS_FILE_TMPDIR/log" 2>&1 3>&- &
    echo $! >>"$BATS_FILE_TMPDIR/daemons"
}

node_is_idle() {
    [ "$(on_cluster sinfo -h -o %t 2>/dev/null)" = idle ]
}

setup_file() {
    PATH=$PATH:/usr/sbin
    hash slurmctld slurmd srun munged ip || skip "needs slurm-wlm, munge and iproute2"
    unshare --net --uts true || skip "needs root, for a network namespace"
    cd "$BATS_FILE_TMPDIR" || return
    unshare --net --uts sh -c 'hostname localhost && ip link set lo up &&
        ip address add 127.0.0.2/8 dev lo && touch ready && exec sleep infinity' >>log 2>&1 3>&- &
    export CLUSTER=$! SLURM_CONF=$PWD/slurm.conf
    echo "$CLUSTER" >daemons
    eventually test -e ready

    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MaxArraySize=300
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
PartitionName=many Nodes=localhost OverSubscribe=FORCE:16 State=UP
END
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    daemon munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munged.pid" --seed-file="$PWD/munge.seed"
    eventually test -S munge.socket
    daemon slurmctld -D
    daemon slurmd -D
    eventually node_is_idle || { cat log && return 1; }
}

teardown_file() {
    cd "$BATS_FILE_TMPDIR" || return
    [ -e daemons ] || return 0
    for pid in $(tac daemons); do
        kill "$pid" || continue
        echo "$pid" >stopping
        eventually ended stopping
    done
}

# measure_in_background OPTION...: as in_background, on the cluster.
measure_in_background() {
    nsenter --target "$CLUSTER" --net --uts gpudse measure study.db "$@" 2>messages 3>&- &
}

@test "two job steps share the points" {
    study 1..10 <<'END'
echo $SLURM_JOB_ID >>$HERE/jobs
until [ $(sort -u $HERE/jobs | wc -l) = 2 ]; do sleep 0.1; done
echo time=1
END
    on_cluster gpudse measure study.db --launcher='srun -n1 --label' --workers=2
    all_ok 10
    eventually node_is_idle
}

@test "the point of a cancelled job step is measured by another" {
    study 1..6 <<'END'
if mkdir $HERE/once; then echo $SLURM_JOB_ID.$SLURM_STEP_ID >$HERE/step; sleep 100; fi
echo time=1
END
    for how in "" --signal=TERM; do
        rm -rf once step
        measure_in_background --launcher='srun -n1' --workers=2
        eventually has_lines step 1
        on_cluster scancel ${how:+"$how"} "$(cat step)"
        wait $!
        contains "$(cat messages)" "was lost"
        all_ok 6
        rm study.db
        gpudse sample study.db space.yaml --design=full
    done
}

@test "workers in one allocation, more of them than it has room for" {
    study 1..6 <<<'sleep 0.1; echo time=1'
    on_cluster salloc -n2 gpudse measure study.db --launcher='srun -n1 --exact' --workers=3
    all_ok 6
    eventually node_is_idle
}

@test "a launcher that starts two tasks is refused" {
    study 1..2 <<<'sleep 10; echo time=1'
    run -1 on_cluster gpudse measure study.db --launcher='srun -n2'
    contains "$output" "srun -n1"
}

@test "a killed coordinator leaves no job behind" {
    study 1..2 <<<'echo $$ >>$HERE/pids; sleep 100'
    measure_in_background --launcher='srun -n1'
    eventually has_lines pids 1
    kill -KILL $!
    eventually ended pids
    eventually node_is_idle
}

queue_is_empty() {
    [ -z "$(on_cluster squeue -h)" ]
}

drained() {
    until queue_is_empty; do sleep 0.5; done
}

@test "--submit returns at once, submits nothing twice, and any later command collects" {
    study 1..4 <<<'until [ -e $HERE/go ]; do sleep 0.1; done; echo {{x}} >>$HERE/log; echo time={{x}}'
    run -0 on_cluster gpudse measure study.db --submit=sbatch
    contains "$output" "submitted 4 points"
    for how in --submit=sbatch --jobs=1; do
        run -0 on_cluster gpudse measure study.db $how
        contains "$output" "4 points are with Slurm"
    done
    touch go
    drained
    all_ok 4
    [ "$(lines log)" -eq 4 ]
    [ ! -e study.db.jobs ]
}

@test "a requeued task runs again, and a cancelled one is submitted again" {
    study 1..2 <<'END'
if [ ! -e $HERE/go ]; then echo $SLURM_JOB_ID >>$HERE/jobs; sleep 100; fi
echo time=1
END
    on_cluster gpudse measure study.db --submit=sbatch
    eventually has_lines jobs 2
    touch go
    array=$(sort -n jobs | head -n 1)
    on_cluster scontrol requeue "${array}_0"
    on_cluster scancel "${array}_1"
    drained
    run -0 on_cluster gpudse measure study.db --submit='sbatch --wait'
    contains "$output" "1 task ended without a result, which leaves a point pending (CANCELLED"
    all_ok 2
}

@test "tune proceeds in rounds" {
    space 1..40 'deterministic: true' <<<'echo time=$((({{x}} - 27) * ({{x}} - 27) + 1))'
    rounds=0
    until [ -s answer ]; do
        on_cluster gpudse tune study.db space.yaml --budget=20 --workers=5 --submit='sbatch -p many' >answer
        drained
        ((++rounds <= 6))
    done
    [ "$rounds" -ge 3 ]
    [ "$(gpudse export study.db | column x | sort -u | wc -l)" -eq 20 ]
    [ "$(gpudse export study.db | column x | wc -l)" -eq 20 ]
    [ "$(column x <answer)" = 27 ]
}

@test "1,000 points in arrays of 300, under random kills, are each stored once" {
    study 1..1000 'deterministic: true' <<<'sleep 0.1; echo time={{x}}'
    RANDOM=1
    kills=0 ways=(scancel 'scancel --full --signal=KILL' 'scontrol requeue')
    until [ "$(gpudse status study.db | column pending)" = 0 ]; do
        # Submitting and collecting are killed too.
        on_cluster timeout -s KILL "$((RANDOM % 3)).$((RANDOM % 9 + 1))" \
            gpudse measure study.db --submit='sbatch -p many' 2>>messages || true
        timeout -s KILL "0.0$((RANDOM % 9 + 1))" gpudse status study.db >/dev/null || true
        mapfile -t running < <(on_cluster squeue -h -t RUNNING -o %i)
        for _ in 1 2 3 4; do
            ((${#running[@]} && kills < 100)) || break
            # shellcheck disable=SC2086 # a command and its options
            on_cluster ${ways[RANDOM % 3]} "${running[RANDOM % ${#running[@]}]}" || continue
            kills=$((kills + 1))
        done
        sleep 0.3
    done
    echo "# $kills kills, $(grep -c 'ended without' messages) rounds with losses" >&3
    holds "$kills >= 20"
    contains "$(cat messages)" "ended without a result"
    all_ok 1000
    [ "$(results time)" = "$(seq 1000 | sed 's/.*/&:&/' | xargs)" ]
    drained
}
