#!/usr/bin/env bash
# Sweeps with a coordinator and several workers on this machine, which share its cores.
#
#   local-cluster.sh WORKERS DATA OUT [SWEEP FLAGS...]
#
# It is a way to try the cluster without one: a plain `raisweep sweep` already uses every core. The
# program is $RAISWEEP, or else raisweep on your PATH. After Ctrl-C, the same command resumes.
set -euo pipefail

refuse() { echo "error: $*" >&2 && exit 2; }
[[ $# -ge 3 && $1 =~ ^[1-9][0-9]*$ && $2 != -* && $3 != -* ]] ||
    refuse "usage: local-cluster.sh WORKERS DATA OUT [SWEEP FLAGS...], with WORKERS from 1"
raisweep=$(command -v "${RAISWEEP:-raisweep}") ||
    refuse "cannot find ${RAISWEEP:-raisweep}; put it on your PATH, or set RAISWEEP to its path"
count=$1 data=$2 out=$3
shift 3
# macOS has no nproc.
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
threads=$(((cores + count - 1) / count))

# This private folder holds the join file, and the workers' copy of the data.
scratch=$(mktemp -d)
clean_up() {
    jobs -pr | xargs kill 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM HUP

# With -m, Ctrl-C reaches only this script, so each process gets one signal and can tidy up.
set -m
"$raisweep" sweep "$data" --out "$out" --listen 127.0.0.1:0 --join-file "$scratch/join" "$@" &
coordinator=$!
for ((worker = 0; worker < count; worker++)); do
    # Workers are quiet, since the coordinator reports progress. This script interrupts them on
    # purpose, so their message about the interruption is dropped.
    "$raisweep" worker --join "$scratch/join" --cache "$scratch" --threads "$threads" --quiet \
        2> >(grep -v '^error: interrupted' >&2) &
done
set +m
wait "$coordinator"
