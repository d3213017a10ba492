#!/usr/bin/env bash
# Builds the Python module in place, and checks the package. Run it from the root, in a virtual
# environment. After `cargo test --workspace`, only the module itself is left to compile.
set -euo pipefail

pip install --quiet duckdb pandas polars pyarrow pytest distributed implicit scikit-surprise 'mypy==2.5.*'

# With --lib --tests, the dependencies get the same features as in `cargo test`, and aren't rebuilt.
PYO3_BUILD_EXTENSION_MODULE=1 cargo build --locked --workspace --lib --tests
install "${CARGO_TARGET_DIR:-target}/debug/libraisweep_python.so" python/raisweep/_native.abi3.so

export PYTHONPATH=$PWD/python
mypy python/raisweep python/examples
python -m mypy.stubtest --mypy-config-file mypy.ini raisweep._native
pytest --quiet -rs

# Runs the Polars tests again, with the oldest release that pyproject.toml allows.
oldest=$(sed -nE 's/.*"polars>=([0-9.]+)".*/\1/p' pyproject.toml)
old_polars=${CARGO_TARGET_DIR:-$PWD/target}/ci/polars-$oldest
[[ -d $old_polars ]] || pip install --quiet --no-deps --target "$old_polars" "polars==$oldest"
export PYTHONPATH=$old_polars:$PYTHONPATH
[[ $(python -c 'import polars; print(polars.__version__)') == "$oldest" ]]
pytest --quiet -k polars
