#!/usr/bin/env bats
# Job arrays, on a stand-in for Slurm whose tasks the tests run themselves. slurm.bats has the real one.
# shellcheck disable=SC2016 # the scripts under test expand these
load helpers

# The file "queue" has a line "TASK STATE SCRIPT" for each task, and takes no more than $ROOM.
fake_slurm() {
    mkdir bin
    touch queue
    cat >bin/sbatch <<'END'
#!/bin/sh
last=${1#--array=0-}; last=${last%\%*}
[ "$last" -lt 5 ] || { echo too large; exit 1; }
[ $(($(wc -l <"$HERE/queue") + last)) -lt "${ROOM:-99}" ] || { echo QOSMaxSubmitJobPerUserLimit; exit 1; }
for task in $(seq 0 "$last"); do echo "$task PENDING $2"; done >>"$HERE/queue"
END
    printf '#!/bin/sh\ncat "$HERE/queue"\n' >bin/squeue
    cat >bin/scontrol <<'END'
#!/bin/sh
echo "ClusterName = ${CLUSTER:-test}"
echo "MaxArraySize = 9"
echo "SchedulerParameters = a,max_array_tasks=5"
END
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

# run_tasks [LINES]: run those of the queue, as sed selects them, and leave them listed.
run_tasks() {
    sed -n "${1:-1,\$}p" queue | while read -r task _ script; do
        SLURM_ARRAY_TASK_ID=$task sh "$script" </dev/null 2>/dev/null || true
    done
}

@test "tasks never write the study, and nothing is submitted or stored twice" {
    fake_slurm
    mkdir 'a b' && cd 'a b' && ln -s ../queue .
    study 1..7 <<<'echo {{x}} >>"$HERE/log"; echo time={{x}}'
    gpudse measure study.db --submit=sbatch
    run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "7 points are with Slurm"
    [ "$(lines queue)" -eq 7 ]
    cp study.db before.db
    run_tasks 1,3
    cmp study.db before.db
    cp -r study.db.jobs uncollected
    [ "$(gpudse status study.db | column ok)" = 3 ]
    # As if that command had been killed just after its commit.
    rm -r study.db.jobs && mv uncollected study.db.jobs
    [ "$(gpudse status study.db | column ok)" = 3 ]
    run_tasks
    run_tasks
    all_ok 7
    [ "$(lines log)" -eq 7 ]
    [ ! -e study.db.jobs ]
}

@test "tasks that end without a whole result are submitted again" {
    fake_slurm
    study 1..4 <<<'echo time={{x}}'
    gpudse measure study.db --submit=sbatch
    run_tasks 1,2
    truncate -s -20 study.db.jobs/*/1.result
    sed -i '3s/PENDING/TIMEOUT/' queue
    run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "its file is incomplete"
    contains "$output" "(TIMEOUT)"
    contains "$output" "submitted 2 points"
    run_tasks
    all_ok 4
}

@test "tasks are not given up while Slurm cannot be asked" {
    fake_slurm
    study 1..2 <<<'echo time={{x}}'
    gpudse measure study.db --submit=sbatch
    echo 'exit 1' >bin/squeue
    run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "taken to be running"
    [ "$(lines queue)" -eq 2 ]
    echo 'exit 0' >bin/squeue
    CLUSTER=other run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "squeue does not list"
    [ "$(lines queue)" -eq 2 ]
}

@test "a limit on queued jobs leaves the rest pending, and a refusal all of them" {
    fake_slurm
    study 1..9 <<<'echo time={{x}}'
    refused 1 "'false' failed" measure study.db --submit=false
    [ ! -e study.db.jobs ]
    ROOM=7 run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "2 points stay pending"
    gpudse measure study.db --submit=sbatch
    run_tasks
    all_ok 9
    refused 2 "Slurm chooses" measure study.db --submit=sbatch --devices=0
}

@test "a result keeps its revision when the program is edited meanwhile" {
    fake_slurm
    echo time=7 >data
    study 1..3 <<<'cat {{space_dir}}/data'
    gpudse measure study.db --submit=sbatch
    run_tasks 1
    gpudse status study.db
    run_tasks 2
    echo time=8 >data
    mv study.db.jobs late
    gpudse measure study.db
    mv late study.db.jobs
    run_tasks 3
    [ "$(gpudse export study.db | column time | sort -u)" = 8 ]
    [ "$(gpudse export study.db --revision=1 | column time | xargs)" = "7 7" ]
}

@test "the study follows the nodes' device, and unlike nodes are not mixed" {
    fake_slurm
    printf '#!/bin/sh\n[ -n "$GPU" ] && echo "$GPU, 1.0, GPU-1"\n' >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    study 1..3 <<<'echo time=1'
    gpudse measure study.db --submit=sbatch
    GPU=A100 run_tasks 1,2
    GPU=H100 run_tasks 3
    run -0 gpudse measure study.db --submit=sbatch
    contains "$output" "--constraint"
    GPU=A100 run_tasks 4
    all_ok 3
    [ "$(gpudse export study.db | column device | grep -c A100)" -eq 3 ]
    [ "$(gpudse status study.db | column revision)" = 1 ]
}

@test "tune goes on in rounds, and prints its answer after the last" {
    fake_slurm
    space 1..30 'deterministic: true' <<<'echo time={{x}}'
    for _ in {1..6}; do
        gpudse tune study.db space.yaml --budget=12 --workers=4 --submit=sbatch >answer
        [ ! -s answer ] || break
        submitted=$(lines queue)
        gpudse tune study.db --budget=12 --submit=sbatch
        [ "$(lines queue)" -eq "$submitted" ]
        run_tasks
    done
    [ "$(lines queue)" -eq 12 ]
    [ "$(column x <answer)" = "$(gpudse export study.db | column x | sort -n | head -n 1)" ]
}
