#!/usr/bin/env bash
# Checks other platforms from Linux on x86-64. It builds with the dev profile, and is too slow for
# .ci/run.
#   .ci/cross.sh [arm|macos]...    default: both
#
#   arm     builds the command for Linux on ARM, and compares it under QEMU with the native one.
#           It needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
#   macos   compiles and links the command and the Python module for Apple silicon, but can't run
#           them. It needs `pip install ziglang cargo-zigbuild`.
#
# Set RAISWEEP to a native binary of the same source, to save building one.
set -euo pipefail
[[ -z ${RAISWEEP-} ]] || RAISWEEP=$(realpath "$RAISWEEP")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
scratch=$(mktemp -d)
clean_up() {
    jobs -pr | xargs -r kill 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() { echo "error: $*" >&2 && exit 1; }
need() { command -v "$1" >/dev/null || fail "cannot find $1; run: $2"; }
need_target() { [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1"; }

sweep=(--quiet --json --rai "30d,60d,1y" --model "pearson,user-knn,item-knn" --k "all,20")

# Runs every command that is compared, with the program in the arguments, in the folder `out`.
# Both programs use that name, because a plan holds absolute paths.
write_outputs() (
    mkdir out && cd out
    local data=../data.csv model
    "$@" demo --quiet --out demo >demo.txt
    "$@" demo --quiet --social >social.txt
    "$@" import $data --quiet --out data.store
    "$@" sweep $data "${sweep[@]}" --controls --out sweep \
        --predictions sweep.csv --ranking-cases cases.csv >sweep.json
    "$@" sweep $data --quiet --json --model pearson --rai log:1d..1y:40 --k 20 --neighbours global \
        --predictions global.csv >global.json
    "$@" sweep $data --quiet --json --model pearson --rai 60d --drift \
        --predictions drift.parquet >drift.json
    "$@" sweep $data --quiet --json --model trend-knn,user-knn,item-knn,popular \
        --half-life 5%,90d --ranking-cases faded.csv >faded.json
    for model in trend-knn user-knn item-knn popular pearson; do
        "$@" recommend $data --quiet --all --model $model --out $model.csv
    done
    "$@" prune $data --quiet --json --rai 60d --out kept.parquet --dropped dropped.csv.zst >prune.json
    "$@" prune kept.parquet --quiet --keep-last 5 --out - >last.parquet 2>last.txt
)

# hand_over FIRST SECOND: shares a store, a checkpoint and a sweep between the programs in the arrays
# of these names.
hand_over() {
    local -n first=$1 second=$2
    local store=$1/data.store
    "${x86[@]}" sweep "$store" "${sweep[@]}" >whole.json
    "${second[@]}" sweep "$store" "${sweep[@]}" | cmp - whole.json
    echo "ok: $2 reads a store from $1"

    "${first[@]}" sweep "$store" "${sweep[@]}" --out "$1-parts" --part 1/2 >/dev/null
    "${first[@]}" sweep "$store" "${sweep[@]}" --out "$1-parts" --part 2/2 >/dev/null
    "${second[@]}" sweep "$store" "${sweep[@]}" --out "$1-parts" | cmp - whole.json
    grep -q '"tasks": 0,' "$1-parts/run.json" || fail "$2 did not use the checkpoint from $1"
    echo "ok: $2 merges a checkpoint from $1"

    # Given a text file, the coordinator sends the data to the worker.
    "${x86[@]}" sweep data.csv "${sweep[@]}" >whole.json
    "${first[@]}" sweep data.csv "${sweep[@]}" --shards 2 --wait 1min \
        --listen 127.0.0.1:0 --join-file "$1.join" >joined.json &
    "${second[@]}" worker --quiet --join "$1.join" --cache "$1-cache" --wait 1min
    wait $!
    cmp joined.json whole.json
    echo "ok: a worker on $2 serves a coordinator on $1"
}

check_arm() {
    local target=aarch64-unknown-linux-gnu tool
    for tool in aarch64-linux-gnu-gcc qemu-aarch64; do
        need $tool "apt-get install gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user"
    done
    need_target $target
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
        cargo build --locked --package raisweep --target $target
    [[ -n ${RAISWEEP-} ]] || cargo build --locked --package raisweep
    local x86=("${RAISWEEP:-$CARGO_TARGET_DIR/debug/raisweep}")
    local arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/$target/debug/raisweep")

    pushd "$(mktemp -d -p "$scratch")" >/dev/null
    "${x86[@]}" demo --quiet --out demo >/dev/null
    # QEMU is slow, so most commands get only a part of the demo's users.
    head -n 40000 demo/synthetic.csv >data.csv
    write_outputs "${x86[@]}"
    mv out x86
    write_outputs "${arm[@]}"
    mv out arm
    # run.json holds times and host names.
    diff --recursive --brief --exclude run.json x86 arm
    echo "ok: $(find arm -type f ! -name run.json | wc -l) files have the same bytes"
    hand_over x86 arm
    hand_over arm x86
    popd >/dev/null
}

check_macos() {
    local target=aarch64-apple-darwin
    need cargo-zigbuild "pip install ziglang cargo-zigbuild"
    need_target $target
    # Zig lacks Apple's frameworks, so this stub lists what chrono takes from CoreFoundation.
    mkdir -p "$scratch/CoreFoundation.framework"
    cat >"$scratch/CoreFoundation.framework/CoreFoundation.tbd" <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation
exports:
  - targets: [ arm64-macos ]
    symbols: [ _CFRelease, _CFStringGetBytes, _CFStringGetCStringPtr, _CFStringGetLength,
               _CFTimeZoneCopySystem, _CFTimeZoneGetName, _CFTimeZoneResetSystem ]
...
END
    # Only the module may leave symbols undefined, for Python to supply. RUSTFLAGS would let the
    # command do so too.
    cat >"$scratch/rustc" <<'END'
#!/bin/sh
case $* in
    *"--crate-name raisweep_python "*) set -- "$@" -Clink-arg=-Wl,-undefined,dynamic_lookup ;;
esac
case $* in
    *"--crate-name raisweep"*) set -- "$@" -L "framework=${0%/*}" ;;
esac
exec "$@"
END
    chmod +x "$scratch/rustc"

    # Nothing is run, so nothing is optimised.
    local package unoptimised=(--config profile.dev.opt-level=0)
    for package in raisweep{,-common,-formats,-worker}; do
        unoptimised+=(--config "profile.dev.package.$package.opt-level=0")
    done
    RUSTC_WRAPPER=$scratch/rustc PYO3_BUILD_EXTENSION_MODULE=1 \
        cargo zigbuild --locked --workspace --target $target "${unoptimised[@]}"
}

(($#)) || set -- arm macos
for name; do
    printf '\n== %s\n' "$name"
    case $name in
        arm) check_arm ;;
        macos) check_macos ;;
        *) echo "error: there is no check called $name" >&2 && exit 2 ;;
    esac
    echo "ok: $name"
done
