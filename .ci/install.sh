#!/usr/bin/env bash
# Installs raisweep in each way that we offer, outside the checkout, and runs it. Needs Rust, Python
# and binutils. The checks through git see only what is committed.
#   .ci/install.sh [wheel|binary|sdist|pip-git|crates|cargo-path|cargo-git]...    default: all
# The wheel and the binary are built as for a release. The others are not optimised, and all share
# one target folder, so that dependencies aren't compiled for each.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
export CARGO_PROFILE_QUICK_INHERITS=release CARGO_PROFILE_QUICK_OPT_LEVEL=0 CARGO_PROFILE_QUICK_LTO=off
export MATURIN_PEP517_ARGS="--profile quick"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! command -v maturin >/dev/null; then
    python3 -m venv "$scratch/tools"
    export PATH=$scratch/tools/bin:$PATH
    pip install --quiet maturin ziglang cargo-zigbuild
fi

# Runs the command in PREFIX/bin, and leaves the demo's ratings in PREFIX/demo.
try_command() (
    cd "$1"
    bin/raisweep demo --quiet --out demo | grep 'Pruning helps: use rai=60d'
    bin/raisweep sweep demo/synthetic.csv --quiet --rai 60d | grep 'Pruning helps: use rai=60d'
)

# Installs a requirement into a new virtual environment at PREFIX, and runs both interfaces.
try_package() (
    python3 -m venv "$1"
    cd "$1"
    bin/pip install --quiet --no-cache-dir "$2"
    try_command "$1"
    bin/python -c '
import pyarrow.csv, raisweep
result = raisweep.sweep(pyarrow.csv.read_csv("demo/synthetic.csv"))
assert result.verdicts[0]["recommended"] == "rai=60d", result'
)

check() {
    local prefix=$scratch/$1 crate patches=()
    case $1 in
        wheel)
            maturin build --locked --release --zig --compatibility manylinux2014 --out "$scratch"
            try_package "$prefix" "$scratch"/raisweep-*manylinux2014*.whl
            .ci/glibc.sh "$prefix"/lib/python*/site-packages/raisweep/_native*.so
            ;;
        binary)
            local target
            target=$(uname -m)-unknown-linux-gnu
            cargo zigbuild --locked --release --package raisweep --target "$target.2.17"
            install -D "$CARGO_TARGET_DIR/$target/release/raisweep" "$prefix/bin/raisweep"
            try_command "$prefix"
            .ci/glibc.sh "$prefix/bin/raisweep"
            ;;
        sdist)
            # The sdist's files all have one old date, so cargo would wrongly reuse earlier builds.
            cargo clean --workspace --profile quick
            maturin sdist --out "$scratch"
            try_package "$prefix" "$scratch"/raisweep-*.tar.gz
            ;;
        pip-git) try_package "$prefix" "git+file://$root" ;;
        crates)
            # --no-verify loses nothing, since the build below uses only the unpacked crates.
            cargo package --locked --workspace --no-verify --allow-dirty --target-dir "$prefix"
            for crate in "$prefix"/package/*.crate; do
                tar -xmzf "$crate" -C "$prefix"
                crate=$(basename "$crate" .crate)
                [[ $crate == raisweep-python-* || $crate == raisweep-[0-9]* ]] ||
                    patches+=(--config "patch.crates-io.${crate%-*}.path='$prefix/$crate'")
            done
            (cd "$prefix"/raisweep-[0-9]* &&
                cargo install --profile quick --path . --root "$prefix" "${patches[@]}")
            try_command "$prefix"
            ;;
        cargo-path)
            cargo install --locked --profile quick --path cli --root "$prefix"
            try_command "$prefix"
            ;;
        cargo-git)
            cargo install --locked --profile quick --git "file://$root" --root "$prefix" raisweep
            try_command "$prefix"
            ;;
        *) echo "error: there is no check called $1" >&2 && exit 2 ;;
    esac
}

(($#)) || set -- wheel binary sdist pip-git crates cargo-path cargo-git
for name; do
    printf '\n== %s\n' "$name"
    check "$name"
    echo "ok: $name"
done
