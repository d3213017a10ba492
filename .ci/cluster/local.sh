#!/usr/bin/env bash
# Tests scripts/local-cluster.sh. This needs no root.
# shellcheck source=.ci/cluster/harness.sh
source "$(dirname "$0")/harness.sh"

# In a process group of its own, like a command typed at a terminal.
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

run_tests none "
    local_workers_share_the_sweep
    local_cluster_cleans_up_after_errors_and_ctrl_c
" "$@"
