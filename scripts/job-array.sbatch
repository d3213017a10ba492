#!/usr/bin/env bash
# Sweeps as a Slurm job array, whose parts need no network and start wherever a node has room.
#
#   RAISWEEP_PARTS=8 sbatch --cpus-per-task=4 job-array.sbatch DATA OUT [SWEEP FLAGS...]
#
# This job imports DATA into OUT, unless its name ends in .store. It then submits this script twice
# more: as an array of $RAISWEEP_PARTS parts (8 by default), and as a job that merges them.
#
# All nodes must see DATA, the folder OUT and the program, which is $RAISWEEP or else raisweep on
# your PATH. The result is OUT/results.csv, and the merge's log ends with the table. If the jobs are
# cut short, submit this again: it resumes. Options given to sbatch win over those below.
#
#SBATCH --job-name=raisweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

refuse() { echo "error: $*" >&2 && exit 2; }
[[ $# -ge 2 && $1 != -* && $2 != -* && -n ${SLURM_JOB_ID:-} ]] ||
    refuse "usage: sbatch [SBATCH OPTIONS...] job-array.sbatch DATA OUT [SWEEP FLAGS...]"
raisweep=$(command -v "${RAISWEEP:-raisweep}") ||
    refuse "cannot find ${RAISWEEP:-raisweep}; put it on your PATH, or set RAISWEEP to its path"
parts=${RAISWEEP_PARTS:-8}
[[ $parts =~ ^[1-9][0-9]*$ ]] || refuse "RAISWEEP_PARTS must be a number from 1, not '$parts'"
data=$1 out=$2
shift 2
flags=(--out "$out" --threads "$SLURM_CPUS_ON_NODE" "$@")

# The later jobs start here.
case ${RAISWEEP_STAGE:-} in
part) exec "$raisweep" sweep "$data" "${flags[@]}" --part "$SLURM_ARRAY_TASK_ID/$parts" ;;
merge) exec "$raisweep" sweep "$data" "${flags[@]}" ;;
esac
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || refuse "leave out --array, and set RAISWEEP_PARTS instead"

if [[ $data != *.store ]]; then
    # A dataset is named by NAME=, or after its file or its folder. The store keeps all three.
    name='' path=$data
    if [[ ! -e $data && $data == ?*=?* ]]; then name=${data%%=*}= path=${data#*=}; fi
    file=$(basename "$path")
    folder=$(basename "$(realpath --no-symlinks "$(dirname "$path")")")
    store=$out/data/$folder/${file%.*}.store
    "$raisweep" import "$path" --out "$store" --threads "$SLURM_CPUS_ON_NODE"
    data=$name$store
fi

# This part is empty. It finds a wrong flag, or another run's results, before any job is queued.
said=$("$raisweep" sweep "$data" "${flags[@]}" --part 999999999/999999999 2>&1) || {
    status=$?
    echo "$said" >&2
    exit "$status"
}

# The later jobs ask for what this one got.
options=(--parsable --export=ALL --cpus-per-task="$SLURM_CPUS_ON_NODE")
carry() { [[ -z $2 || $2 == '(null)' ]] || options+=("$1=$2"); }
carry --partition "${SLURM_JOB_PARTITION:-}"
carry --account "${SLURM_JOB_ACCOUNT:-}"
carry --qos "${SLURM_JOB_QOS:-}"
carry --reservation "${SLURM_JOB_RESERVATION:-}"
carry --mem "${SLURM_MEM_PER_NODE:-}"
carry --mem-per-cpu "${SLURM_MEM_PER_CPU:-}"
carry --time "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%l)"
carry --constraint "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%f)"

array=$(RAISWEEP_STAGE=part sbatch "${options[@]}" --job-name="$SLURM_JOB_NAME-part" \
    --array="1-$parts" "$0" "$data" "$out" "$@")
array=${array%%;*}
# With afterany, the merge runs even if parts have failed. It computes what they left out.
merge=$(RAISWEEP_STAGE=merge sbatch "${options[@]}" --job-name="$SLURM_JOB_NAME-merge" \
    --dependency="afterany:$array" "$0" "$data" "$out" "$@")
echo "Submitted $parts parts as job $array, and their merge as job ${merge%%;*}"
