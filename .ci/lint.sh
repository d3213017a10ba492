#!/usr/bin/env bash
# Runs every formatter's check and every linter. Needs shellcheck, and .ci/requirements.txt installed.
set -euxo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cargo fmt --all --check
cargo fmt --check --manifest-path fuzz/Cargo.toml
cargo clippy --locked --workspace --all-targets -- -D warnings
ruff check .
ruff format --check .
mypy benches .ci/*.py
git grep -lzE '^#!.*(bash|/sh)' | xargs -0 shellcheck
python .ci/import_cycles.py
