#!/usr/bin/env bash
# Tests the two sbatch scripts on a real three-node Slurm. This needs root.
# shellcheck source=.ci/cluster/harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=.ci/cluster/slurm-cluster.sh
source "$(dirname "$0")/slurm-cluster.sh"

# Starts Slurm, and makes the jobs run the binary through a wrapper script. The wrapper logs each call
# in calls.log, and delays a node's workers and parts while the file hold-NODE exists. A case can
# thus choose which nodes have work when it causes a fault.
start() {
    start_slurm
    export RAISWEEP="$PWD/the wrapper" binary
    cat >"$RAISWEEP" <<'WRAPPER'
#!/usr/bin/env bash
echo "$SLURMD_NODENAME $$ $*" >>calls.log
if [[ $1 == worker || -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    while [[ -e hold-$SLURMD_NODENAME ]]; do sleep 0.05; done
fi
[[ $1 != worker ]] || set -- "$@" --wait "${WORKER_WAIT:-5min}"
exec "$binary" "$@"
WRAPPER
    chmod +x "$RAISWEEP"
}

# multi_node SBATCH_OPTION [SWEEP FLAGS...]: submits multi-node.sbatch, and sets $job and $log.
multi_node() {
    job=$(sbatch --parsable --nodes=3 "$1" "$scripts/multi-node.sbatch" \
        "$data" "$out" --predictions "$predictions" "${@:2}")
    log=slurm-$job.out
}

nodes_with_tasks() {
    run_json "[.workers[] | select(.tasks > 0) | .name[:2]] | unique == $1"
}

multi_node_uses_every_node() {
    start
    multi_node --cpus-per-task=2
    job_exits_with 0 "$job"
    nodes_with_tasks '["n1", "n2", "n3"]'
    run_json '[.workers[].threads] == [2, 2, 2]'
    check says "$log" '^Verdict'
    check test ! -e "$out/join-$job"

    multi_node --cpus-per-task=2 --k 5
    job_exits_with 2 "$job"
    check says "$log" "another run's results"
}

multi_node_survives_a_lost_node() {
    start
    touch hold-n1 hold-n2
    multi_node --cpus-per-task=1 --lease 3s
    await has_blocks 2
    lose_node n3
    await says "$log" 'Worker n3:[0-9]+ is lost'
    await node_is n3 down
    rm hold-n1 hold-n2
    job_exits_with 0 "$job"
    check job_has "$job" Restarts=0
    nodes_with_tasks '["n1", "n2", "n3"]'
}

multi_node_requeues_itself_without_its_first_node() {
    start
    touch hold-n2
    job=$(WORKER_WAIT=5s sbatch --parsable --nodes=2 "$scripts/multi-node.sbatch" \
        "$data" "$out" --predictions "$predictions")
    await has_blocks 2
    lose_node n1
    rm hold-n2
    job_exits_with 0 "$job"
    check job_has "$job" Restarts=1
    check says "slurm-$job.out" Resuming
    nodes_with_tasks '["n2", "n3"]'
}

multi_node_passes_on_sigterm_and_resumes_when_requeued() {
    start
    touch hold-n1 hold-n2
    multi_node --cpus-per-task=1
    await has_blocks 2
    kill -STOP "$(awk '$1 == "n3" { print $2 }' calls.log)"
    scancel --batch --signal=TERM "$job"
    job_exits_with 130 "$job"
    check test ! -e "$out/results.csv"

    rm hold-n1 hold-n2
    scontrol requeue "$job"
    await says "$log" Resuming
    job_exits_with 0 "$job"
}

multi_node_stops_when_srun_or_every_worker_fails() {
    start
    mkdir broken
    printf '%s\n' '#!/bin/sh' 'echo "srun: error: no step for you" >&2' 'exit 1' >broken/srun
    chmod +x broken/srun
    PATH=$PWD/broken:$PATH multi_node --cpus-per-task=1
    job_exits_with 1 "$job"
    check says "$log" 'srun or every worker has failed'

    WORKER_WAIT=malformed multi_node --cpus-per-task=1
    job_exits_with 1 "$job"
    check says "$log" 'srun or every worker has failed'

    multi_node --cpus-per-task=1
    job_exits_with 0 "$job"
}

# The outer job has SLURM_MEM_PER_NODE, and the inner ones get SLURM_MEM_PER_CPU from the cluster.
both_scripts_run_from_inside_an_allocation() {
    local outer
    start
    submit_from_inside() {
        outer=$(sbatch --parsable --mem=100 --cpus-per-task=2 --wrap "$(printf '%q ' sbatch "$@")")
        job_exits_with 0 "$outer"
        job=$((outer + 1))
        job_exits_with 0 "$job"
    }
    submit_from_inside --nodes=3 "$scripts/multi-node.sbatch" "$data" "$out" \
        --predictions "$predictions"
    equals_local_run
    rm -r "$out"

    RAISWEEP_PARTS=2 submit_from_inside "$scripts/job-array.sbatch" "$data" "$out" \
        --predictions "$predictions"
    find_later_jobs
    job_exits_with 0 "$merge"
    check job_has "$merge" MinMemoryCPU=500M
}

# job_array DATA: submits job-array.sbatch, and sets $array and $merge to its jobs' numbers. Each of
# the three parts asks for so much memory that it needs a node of its own.
job_array() {
    job=$(RAISWEEP_PARTS=3 sbatch --parsable --mem=1500 \
        --partition=other --account=lab --time=7 --constraint=fast \
        "$scripts/job-array.sbatch" "$1" "$out" --predictions "$predictions")
    job_exits_with 0 "$job"
    find_later_jobs
}

find_later_jobs() {
    read -r array merge < <(sed -nE 's/^Submitted .* job ([0-9]+), .* job /\1 /p' "slurm-$job.out")
}

# part_on NODE: prints the number of the first part that the node starts.
part_on() {
    await says calls.log "^$1 .* --part [1-3]/3"
    sed -nE "s|^$1 .* --part ([1-3])/3|\1|p" calls.log | head -n 1
}

job_array_imports_once_and_uses_every_node() {
    local later
    start
    touch hold-n{1,2,3}
    job_array "$data"
    check test "$({ part_on n1 && part_on n2 && part_on n3; } | sort | xargs)" = '1 2 3'
    rm hold-n{1,2,3}
    job_exits_with 0 "$merge"
    run_json '.tasks == 0'
    check test "$(grep -cF "$data" calls.log)" = 1
    for later in "${array}_1" "$merge"; do
        check job_has "$later" Partition=other Account=lab TimeLimit=00:07:00 \
            MinMemoryNode=1500M Features=fast
    done

    job=$(sbatch --parsable "$scripts/job-array.sbatch" "$data" "$out" --no-such-flag)
    job_exits_with 2 "$job"
    check says "slurm-$job.out" no-such-flag
    check test "$(grep -cF "$data" calls.log)" = 1
}

job_array_survives_a_lost_node_and_a_cancelled_part() {
    local lost cancelled
    start
    "$binary" import "$data" --out films.store --quiet
    touch hold-n{1,2,3}
    job_array 'my films=films.store'
    lost=$(part_on n3)
    cancelled=$(part_on n2)
    rm hold-n3
    await has_blocks 1
    lose_node n3
    scancel "${array}_$cancelled"
    await job_has_ended "${array}_$cancelled"
    rm hold-n1 hold-n2

    job_exits_with 0 "$merge"
    # Slurm reran the lost part, which resumed from n3's blocks. The merge ran the cancelled part.
    check job_has "${array}_$lost" Restarts=1 ExitCode=0:0
    check says "slurm-${array}_$lost.out" Resuming
    run_json ".tasks > 0 and .tasks < $(blocks) / 2"
    check test ! -e "$out/data"
}

run_tests namespaces "
    multi_node_uses_every_node
    multi_node_survives_a_lost_node
    multi_node_requeues_itself_without_its_first_node
    multi_node_passes_on_sigterm_and_resumes_when_requeued
    multi_node_stops_when_srun_or_every_worker_fails
    both_scripts_run_from_inside_an_allocation
    job_array_imports_once_and_uses_every_node
    job_array_survives_a_lost_node_and_a_cancelled_part
" "$@"
