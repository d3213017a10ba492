#!/usr/bin/env bash
# Tests scripts/local-cluster.sh, and a worker on NFS. This needs no root.
# shellcheck source=.ci/cluster/harness.sh
source "$(dirname "$0")/harness.sh"

# Starts the script in a process group of its own, like a command typed at a terminal.
launch() {
    set -m
    "$scripts/local-cluster.sh" "$@" &>launcher.log &
    set +m
}

left_nothing() {
    ! pgrep -f -- "$TMPDIR/tmp\..*/join" && [[ -z $(find . -name 'tmp.*' -o -name '.raisweep-*') ]]
}

local_workers_share_the_sweep() {
    launch 3 "$data" "$out" --predictions "$predictions"
    exits_with 0 $!
    run_json '[.workers[] | select(.tasks > 0)] | length == 3'
    check left_nothing
}

local_cluster_cleans_up_after_errors_and_ctrl_c() {
    launch none "$data" "$out"
    exits_with 2 $!
    check says launcher.log usage
    launch 2 absent.csv "$out"
    exits_with 1 $!
    check left_nothing

    launch 2 "$data" "$out" --predictions "$predictions"
    await has_blocks 1
    kill -INT -- -$!
    exits_with 130 $!
    check left_nothing
    check test ! -e "$out/results.csv"

    launch 2 "$data" "$out" --predictions "$predictions"
    exits_with 0 $!
    check says launcher.log Resuming
}

a_worker_finds_a_join_file_whose_absence_was_cached() {
    local worker
    cc -shared -fPIC -o nfs.so "$scripts/../.ci/cluster/cached-absence.c" -ldl
    mkdir "$out"
    LD_PRELOAD=$PWD/nfs.so CACHED_FOLDER=$out CACHED_FILE=$out/join \
        "$binary" worker --join "$out/join" --wait 60s &>worker.log &
    worker=$!
    await says worker.log 'no join file'
    "$binary" sweep "$data" --out "$out" --predictions "$predictions" \
        --listen 127.0.0.1:0 --join-file "$out/join" &>sweep.log &
    exits_with 0 "$worker"
    exits_with 0 $!
}

run_tests none "
    local_workers_share_the_sweep
    local_cluster_cleans_up_after_errors_and_ctrl_c
    a_worker_finds_a_join_file_whose_absence_was_cached
" "$@"
