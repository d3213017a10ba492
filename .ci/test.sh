#!/usr/bin/env bash
# Runs the tests that need neither root nor outside data. Run it in a Python virtual environment.
set -euxo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# With --workspace, the Python module can use the same build.
cargo test --locked --workspace
.ci/python.sh
