#!/usr/bin/env bash
# What the cluster tests share. Each is a script that takes the binary, and sources this file.
set -euo pipefail
shopt -s nullglob

[[ $# -ge 1 && -x $1 ]] || { echo "usage: $0 RAISWEEP [CASE...]" >&2 && exit 2; }
binary=$(realpath "$1")
scripts=$(realpath "$(dirname "$0")/../../scripts")
export RAISWEEP=$binary scripts

# Every case works in a folder of its own. The names have spaces, as a user's may.
# shellcheck disable=SC2034
data='../my films/ratings.csv'
out='the run'
predictions="$out/all predictions.csv"

fail() { echo "FAILED: $*" >&2 && exit 1; }
check() { "$@" || fail "$*"; }

# Repeats a command until it succeeds, for at most 90 seconds.
await() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.05
    done
}

says() { grep -qsE -- "$2" "$1"; }
has_ended() { ! kill -0 "$1" 2>/dev/null; }
blocks() { local files=("$out"/checkpoint/*.block) && echo "${#files[@]}"; }
has_blocks() { (($(blocks) >= $1)); }
run_json() { jq --exit-status "$1" "$out/run.json" >/dev/null || fail "run.json: $1"; }

# exits_with CODE PID: waits for a process to end, and expects this exit code.
exits_with() {
    local status=0
    await has_ended "$2"
    wait "$2" || status=$?
    ((status == $1)) || fail "process $2 exited with $status, not $1"
}

equals_local_run() {
    check cmp ../local/results.csv "$out/results.csv"
    check cmp ../local/ranking.csv "$out/ranking.csv"
    check cmp ../local/predictions.csv "$predictions"
}

# Writes the ratings, and the local results that each case must reproduce. Ratings with six decimals
# rule out the fast dense kernel, so the sweep takes a few CPU seconds, in about 20 blocks.
run_locally() {
    mkdir 'my films'
    awk 'BEGIN {
        srand(1)
        for (user = 1; user <= 8000; user++) {
            time = 1e9
            for (left = 1 + int(100 * rand()); left > 0; left--) {
                time += 1 + int(1e7 * rand() ^ 6)
                printf "%d,%d,%.6f,%d\n", user, 400 * rand() ^ 2, 1 + 4 * rand(), time
            }
        }
    }' >'my films/ratings.csv'
    "$binary" sweep 'my films/ratings.csv' --out local --predictions local/predictions.csv \
        --quiet >/dev/null
}

# run_case CASE FOLDER: runs the function CASE in FOLDER/CASE, and checks the results that it leaves.
run_case() {
    mkdir "$2/$1"
    cd "$2/$1"
    export TMPDIR=$PWD
    trap 'end_case $?' EXIT
    trap 'exit 130' INT TERM
    "$1"
    equals_local_run
}

end_case() {
    jobs -pr | xargs -r kill 2>/dev/null || true
    (($1 == 0)) || tail -v -n 20 ./*.log ./*.out ./"$out"/*.json </dev/null >&2
}

# run_tests ISOLATION CASES "$@": runs those of the cases that the command line names, or all.
#
# With the isolation `namespaces`, which needs root, a case is the first process of its own process,
# mount and network namespaces, and has its own /run. It has no link to any other network, and the
# names that it gives clash with no other run's. However it ends, even by SIGKILL, the kernel
# removes its processes, mounts and hosts. Such cases spend half their time waiting for timeouts, so
# two run at once.
run_tests() {
    local isolation=$1 cases=${*:4} name wrapper=() at_once=1 running=0 failures=0
    if [[ -n ${CASE_FOLDER:-} ]]; then
        [[ $isolation == none ]] || mount -t tmpfs -o mode=755 tmpfs /run
        run_case "$4" "$CASE_FOLDER"
        return
    fi
    if [[ $isolation == namespaces ]]; then
        ((EUID == 0)) || fail "$0 needs root"
        wrapper=(unshare --pid --kill-child --mount --mount-proc --net --uts)
        at_once=2
    fi
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    (cd "$folder" && run_locally)
    for name in ${cases:-$2}; do
        if ((at_once == 1)); then
            # In the background, a case would ignore the Ctrl-C that some of these send.
            time_case "$name"
            continue
        elif ((running++ >= at_once)); then
            wait -n || ((++failures))
            ((running--))
        fi
        time_case "$name" "${wrapper[@]}" &
    done
    while ((running-- > 0)); do wait -n || ((++failures)); done
    ((failures == 0))
}

# time_case CASE [WRAPPER...]: runs a case in a process of its own, and says how long it took.
time_case() {
    local start=$SECONDS
    CASE_FOLDER=$folder "${@:2}" bash "$0" "$binary" "$1" || fail "$1"
    echo "ok: $1 ($((SECONDS - start))s)"
}

# Makes this machine the host `hub`, on a bridge with the hosts n1 to nCOUNT.
make_hosts() {
    local n
    hostname hub
    ip link set lo up
    ip link add bridge0 up type bridge
    ip address add 192.0.2.100/24 dev bridge0
    printf '127.0.0.1 localhost\n192.0.2.100 hub\n' >/run/hosts
    for n in $(seq "$1"); do
        ip netns add "n$n"
        ip link add "to-n$n" up master bridge0 type veth peer name eth0 netns "n$n"
        ip -n "n$n" address add "192.0.2.$n/24" dev eth0
        ip -n "n$n" link set eth0 up
        ip -n "n$n" link set lo up
        echo "192.0.2.$n n$n" >>/run/hosts
    done
    printf '%s: files\n' passwd group hosts >/run/nsswitch.conf
    mount --bind /run/hosts /etc/hosts
    mount --bind /run/nsswitch.conf /etc/nsswitch.conf
}

# on HOST COMMAND...: runs a command with the network and the name of HOST.
on() {
    # shellcheck disable=SC2016
    nsenter --net="/run/netns/$1" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$@"
}
