#!/usr/bin/env bash
# Sweeps on all nodes of one Slurm job: a coordinator on the first, and a worker on each.
#
#   sbatch --nodes=4 --cpus-per-task=16 multi-node.sbatch DATA OUT [SWEEP FLAGS...]
#
# All nodes must see the folder OUT and the program, which is $RAISWEEP or else raisweep on your
# PATH. The results are OUT/results.csv and OUT/ranking.csv, and the job's log ends with the tables.
# If the job is cut short, submit it again: it resumes. Options given to sbatch win over those below.
# With --exclusive in place of --cpus-per-task, it takes whole nodes. This script sets the sweep's
# --out, --listen and --join-file.
#
#SBATCH --job-name=raisweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=1:00:00
#SBATCH --no-kill
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

refuse() { echo "error: $*" >&2 && exit 2; }
[[ $# -ge 2 && $1 != -* && $2 != -* && -n ${SLURM_JOB_ID:-} ]] ||
    refuse "usage: sbatch [SBATCH OPTIONS...] multi-node.sbatch DATA OUT [SWEEP FLAGS...]"
raisweep=$(command -v "${RAISWEEP:-raisweep}") ||
    refuse "cannot find ${RAISWEEP:-raisweep}; put it on your PATH, or set RAISWEEP to its path"
data=$1 out=$2
shift 2

is_running() { kill -0 "$1" 2>/dev/null; }
# ends_within SECONDS PID: whether the process ends within that time.
ends_within() { timeout "$1" tail --pid="$2" -s 0.1 -f /dev/null; }
# Gives a process a few seconds to end by itself, then sends it SIGTERM.
stop_soon() { ends_within 3 "$1" || kill "$1" 2>/dev/null || true; }

# A requeued job keeps its number, so its join file may be left from the last try.
join=$out/join-$SLURM_JOB_ID
rm -f "$join"
trap 'rm -f "$join"' EXIT

"$raisweep" sweep "$data" --out "$out" --listen :0 --join-file "$join" "$@" &
coordinator=$! is_stopping=''
# Slurm often signals the coordinator too, and a second signal would interrupt its clean-up.
trap 'is_stopping=yes; stop_soon "$coordinator"' TERM INT

# The script that every node runs. With --no-kill, Slurm keeps the job running even after losing the
# first node, which has the coordinator. So a node whose worker has failed polls Slurm, and requeues
# the job if the first node is gone.
# shellcheck disable=SC2016
on_each_node='
    "$raisweep" worker --join "$join" --threads "$SLURM_CPUS_ON_NODE" --quiet && exit
    echo "worker failed"
    until nodes=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%N) &&
        nodes=$(scontrol show hostnames "$nodes") && ! grep -qxF "$first" <<<"$nodes"; do
        sleep 10
    done
    scontrol requeue "$SLURM_JOB_ID"'

# A job that is submitted from inside an allocation inherits that allocation's variables beside its
# own, and srun refuses the mixture. With these unset, the workers get all of the job's resources.
unset SLURM_MEM_PER_{NODE,CPU,GPU} SLURM_{CPUS,TRES}_PER_TASK

# A lost node or worker must not end the others.
exec {from_nodes}< <(
    exec srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
        --whole --cpu-bind=none --export=ALL --no-kill --kill-on-bad-exit=0 --wait=0 \
        env raisweep="$raisweep" join="$join" first="$SLURMD_NODENAME" bash -c "$on_each_node"
)
workers=$!

# Watches until the coordinator has ended, or srun has, or every node's worker has failed.
failures=0
while is_running "$coordinator" && ((failures < SLURM_JOB_NUM_NODES)); do
    if read -r -t 0.2 -u "$from_nodes" line; then
        if [[ $line == 'worker failed' ]]; then failures=$((failures + 1)); else echo "$line"; fi
    elif (($? <= 128)); then
        break # The end of srun's output, and not the time limit of `read`.
    fi
done

# Without workers, the coordinator would hold the nodes for all of its --wait. Once the join file
# says that the sweep has finished, the coordinator is writing the results, and needs no workers.
is_abandoned=''
if [[ -z $is_stopping ]] && ! ends_within 10 "$coordinator" && ! grep -qs '"finished"' "$join"; then
    echo "error: srun or every worker has failed, so the sweep stops; submit it again to resume" >&2
    kill "$coordinator" 2>/dev/null && is_abandoned=yes
fi

# A signal interrupts `wait`, so the exit code is read only once the coordinator has ended.
while is_running "$coordinator"; do wait "$coordinator" || true; done
status=0
wait "$coordinator" || status=$?
if [[ -n $is_abandoned ]] && ((status != 0)); then status=1; fi

# Only the coordinator knows how the sweep went, and srun may wait for ever for a lost node.
stop_soon "$workers"
exit "$status"
