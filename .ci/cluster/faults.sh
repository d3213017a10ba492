#!/usr/bin/env bash
# Faults that only root can cause: a network partition, and a full disk.
# shellcheck source=.ci/cluster/harness.sh
source "$(dirname "$0")/harness.sh"

partition_outlasts_the_lease_and_heals() {
    make_hosts 1
    "$binary" sweep "$data" --out "$out" --predictions "$predictions" \
        --listen :0 --join-file join --lease 3s &>coordinator.log &
    local coordinator=$!
    on n1 "$binary" worker --join join --threads 1 &>worker.log &
    local worker=$!
    await has_blocks 1

    on n1 nft -f - <<<'table inet partition {
        chain in { type filter hook input priority 0; policy drop; }
        chain out { type filter hook output priority 0; policy drop; }
    }'
    await says coordinator.log 'Worker n1:[0-9]+ is lost'
    await says worker.log 'Waiting: no coordinator answers'
    check test ! -e "$out/results.csv"
    on n1 nft delete table inet partition

    await says coordinator.log 'Worker n1:[0-9]+ is back'
    exits_with 0 "$coordinator"
    exits_with 0 "$worker"
    run_json '(.workers | length) == 1 and .workers[0].tasks == .tasks'
}

# sweep_on_disk SIZE CODE: sweeps on a disk of this size, and expects this exit code.
sweep_on_disk() {
    mount -o "remount,size=$1" "$out"
    "$binary" sweep "$data" --out "$out" --predictions "$predictions" &>"$1.log" &
    exits_with "$2" $!
}

has_only_whole_files() {
    jq --exit-status .plan "$out/run.json" >/dev/null &&
        [[ -z $(find "$out" -type f ! -name run.json ! -name '*.block') ]]
}

full_disk_stops_the_sweep_which_then_resumes() {
    local saved
    mkdir "$out"
    mount -t tmpfs tmpfs "$out"

    # The disk has room for only some of the blocks.
    sweep_on_disk 300k 1
    check says 300k.log "^error: .*$out/checkpoint/.*No space left on device"
    check has_only_whole_files
    saved=$(blocks)

    # The disk has room for all the blocks, but not for the predictions.
    sweep_on_disk 2m 1
    check says 2m.log "the checkpoint has $saved of"
    check says 2m.log "^error: .*$predictions.*No space left on device"
    check has_only_whole_files
    check has_blocks $((saved + 1))

    # The disk has room for everything.
    sweep_on_disk 16m 0
    run_json '.tasks == 0'
}

run_tests namespaces "
    partition_outlasts_the_lease_and_heals
    full_disk_stops_the_sweep_which_then_resumes
" "$@"
