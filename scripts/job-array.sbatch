#!/usr/bin/env bash
# Sweeps as a Slurm job array, whose parts need no network and start wherever a node has room.
#
#   RAISWEEP_PARTS=8 sbatch --cpus-per-task=4 job-array.sbatch DATA OUT [SWEEP FLAGS...]
#
# This job imports DATA into OUT with the flags for reading, unless its name ends in .store or an
# earlier job has imported it. It then submits this script twice more: as an array of
# $RAISWEEP_PARTS parts (8 by default), and as a job that merges them.
#
# All nodes must see DATA, the folder OUT and the program, which is $RAISWEEP or else raisweep on
# your PATH. The results are OUT/results.csv and OUT/ranking.csv, and the merge's log ends with the
# tables. If the jobs are cut short, submit this again: it resumes. Options given to sbatch win over
# those below. This script sets the sweep's --out, --threads and --part.
#
# The import refuses a scale of ratings that is too fine for a store. To run the ranking test on
# such data, add --columns rating=none.
#
#SBATCH --job-name=raisweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

refuse() { echo "error: $*" >&2 && exit 2; }
fail() { echo "error: $*" >&2 && exit 1; }
[[ $# -ge 2 && $1 != -* && $2 != -* && -n ${SLURM_JOB_ID:-} ]] ||
    refuse "usage: sbatch [SBATCH OPTIONS...] job-array.sbatch DATA OUT [SWEEP FLAGS...]"
raisweep=$(command -v "${RAISWEEP:-raisweep}") ||
    refuse "cannot find ${RAISWEEP:-raisweep}; put it on your PATH, or set RAISWEEP to its path"
parts=${RAISWEEP_PARTS:-8}
[[ $parts =~ ^[1-9][0-9]*$ ]] || refuse "RAISWEEP_PARTS must be a number from 1, not '$parts'"
data=$1 out=$2
shift 2
flags=("$@")
own_flags=(--out "$out" --threads "$SLURM_CPUS_ON_NODE")

# A part or the merge, submitted at the end of this script, runs its sweep here and goes no further.
case ${RAISWEEP_STAGE:-} in
part) exec "$raisweep" sweep "$data" "${own_flags[@]}" "$@" --part "$SLURM_ARRAY_TASK_ID/$parts" ;;
merge) exec "$raisweep" sweep "$data" "${own_flags[@]}" "$@" ;;
esac
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || refuse "leave out --array, and set RAISWEEP_PARTS instead"

# Patterns of flag names. `reading` flags say how to read ratings, `side_reading` flags also apply to
# side files, and `side_files` flags name such files.
side_reading='time-unit|time-format|skip-bad-rows'
reading="columns|quote|where|$side_reading"
side_files='social|categories|interests'

# Sorts the flags into import_flags and store_flags, the latter for a sweep of the imported store.
# Fails if only the original files would give the same numbers: where a plan says how to read them,
# or where the reading flags must serve a second dataset too.
split_flags() {
    local help flag name given side_flags=() has_side_file=''
    local plan_key="^[^#]*\<(${reading//-/[-_]}|$side_files)\W*="
    help=$("$raisweep" sweep --help)
    import_flags=() store_flags=()
    while (($#)); do
        [[ $1 == -* && $1 != -- ]] || return 1
        flag=${1%%=*} given=("$1")
        name=${flag#--}
        # The help shows each flag that takes a value as `--flag <VALUE>`.
        if [[ $1 != *=* && $help == *" ${flag/neighbors/neighbours} <"* ]]; then given=("${@:1:2}"); fi
        shift "${#given[@]}"
        if [[ $name == plan ]] && grep -qsE "$plan_key" -- "${given[-1]#--plan=}"; then return 1; fi
        if [[ $name =~ ^($reading)$ ]]; then
            import_flags+=("${given[@]}")
        else
            store_flags+=("${given[@]}")
        fi
        if [[ $name =~ ^($side_reading)$ ]]; then side_flags+=("${given[@]}"); fi
        if [[ $name =~ ^($side_files)$ ]]; then has_side_file=yes; fi
    done
    [[ -z $has_side_file ]] || store_flags+=("${side_flags[@]}")
}

# fingerprint PATH: hashes all that decides a store: the input's bytes, the flags and the program.
fingerprint() {
    {
        printf '%s\0' "${import_flags[@]}"
        "$raisweep" --version
        b2sum <"$raisweep"
        if [[ -d $1 ]]; then
            find -L "$1/" -samefile "$out" -prune -o -type f ! -name 'slurm-*.out' -printf '%P\0' |
                LC_ALL=C sort -z | (cd "$1" && xargs -0r b2sum --)
        else
            b2sum <"$1"
        fi
    } | b2sum --length=96 | cut -d ' ' -f 1
}

# store_name PATH: prints FOLDER/STEM.store. raisweep names a dataset after its file or, for
# ratings.csv, after its folder, so keeping both gives the store's dataset the same name.
store_name() {
    local folder stem
    folder=$(basename "$(realpath --no-symlinks "$(dirname "$1")")")
    if [[ -d $1 ]]; then
        stem=$(basename "$(realpath "$1")")
    else
        stem=$(basename "$1" | sed -E 's/\.(gz|zstd?|bz2|xz)$//I; s/(.)\.[^.]*$/\1/')
    fi
    echo "$folder/$stem.store"
}

# import_once PATH: sets $store to the input's store, and imports it unless an earlier job has. A
# store is never replaced: on NFS, that would kill the parts that have it open.
import_once() {
    local hash name
    [[ -f $1 || -d $1 ]] || fail "there is no file or folder $1"
    mkdir -p "$out/data"
    hash=$(fingerprint "$1")
    name=$(store_name "$1")
    store=$out/data/$hash/$name
    if [[ -e $store ]]; then echo "Reusing $store" && return; fi

    draft=$out/data/draft-$SLURM_JOB_ID.store
    trap 'rm -f "$draft"' EXIT
    "$raisweep" import "$1" --out "$draft" --threads "$SLURM_CPUS_ON_NODE" "${import_flags[@]}"
    [[ $(fingerprint "$1") == "$hash" ]] || fail "$1 changed during its import"
    mkdir -p "$(dirname "$store")"
    # Another submission may have made the store meanwhile. A hard link never replaces a file, so it
    # is tried first. The rename is for file systems that have no hard links.
    ln "$draft" "$store" 2>/dev/null || [[ -e $store ]] || mv "$draft" "$store"
}

if [[ $data != *.store ]]; then
    if split_flags "$@"; then
        label='' path=$data
        if [[ ! -e $data && $data == ?*=?* ]]; then label=${data%%=*}= path=${data#*=}; fi
        import_once "$path"
        data=$label$store flags=("${store_flags[@]}")
    else
        echo "With this plan or several datasets, nothing is imported: each job reads the files"
    fi
fi

# Running a part that has no tasks finds a wrong flag, or another run's results in OUT, before any
# job is queued.
empty_part=(--part 999999999/999999999)
said=$("$raisweep" sweep "$data" "${own_flags[@]}" "${flags[@]}" "${empty_part[@]}" 2>&1) || {
    status=$?
    echo "$said" >&2
    exit "$status"
}

# The parts and the merge ask for the same resources as this job was given.
options=(--parsable --export=ALL --cpus-per-task="$SLURM_CPUS_ON_NODE")
carry() { [[ -z $2 || $2 == '(null)' ]] || options+=("$1=$2"); }
carry --partition "${SLURM_JOB_PARTITION:-}"
carry --account "${SLURM_JOB_ACCOUNT:-}"
carry --qos "${SLURM_JOB_QOS:-}"
carry --reservation "${SLURM_JOB_RESERVATION:-}"
# The SLURM_MEM_* variables may be those of the allocation that this job was submitted from.
about_job=$(scontrol --oneliner show job "$SLURM_JOB_ID")
carry --mem "$(sed -nE 's/.* MinMemoryNode=([^ ]+) .*/\1/p' <<<"$about_job")"
carry --mem-per-cpu "$(sed -nE 's/.* MinMemoryCPU=([^ ]+) .*/\1/p' <<<"$about_job")"
carry --time "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%l)"
carry --constraint "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%f)"

array=$(RAISWEEP_STAGE=part sbatch "${options[@]}" --job-name="$SLURM_JOB_NAME-part" \
    --array="1-$parts" "$0" "$data" "$out" "${flags[@]}")
array=${array%%;*}
# With afterany, the merge runs even if parts have failed. It computes what they left out.
merge=$(RAISWEEP_STAGE=merge sbatch "${options[@]}" --job-name="$SLURM_JOB_NAME-merge" \
    --dependency="afterany:$array" "$0" "$data" "$out" "${flags[@]}")
echo "Submitted $parts parts as job $array, and their merge as job ${merge%%;*}"
