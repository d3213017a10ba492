"""The demo's ratings as a file and as tables, and the command line to compare with."""

import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def command(*words):
    line = [sys.executable, "-m", "raisweep", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120)


def printed(*words):
    done = command(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    """It is called `table`, as a table in memory is."""
    folder = tmp_path_factory.mktemp("demo")
    printed("demo", "--out", folder)
    return (folder / "synthetic.csv").rename(folder / "table.csv")


@pytest.fixture
def frame(path):
    """Integer ids, and times in seconds."""
    frame = pd.read_csv(path)
    return frame.assign(**{key: pd.factorize(frame[key])[0] for key in ["user", "item"]})


@pytest.fixture
def file(frame, tmp_path):
    """The same rows as `frame`."""
    frame.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def to_polars(frame):
    """Polars has no categories of numbers, and its older releases don't unpack them either."""
    categories = {key: frame[key].cat.categories for key in frame.select_dtypes("category")}
    numbers = {key: of.dtype for key, of in categories.items() if of.dtype.kind in "iuf"}
    return pl.from_pandas(frame.astype(numbers))


@pytest.fixture(params=["pandas", "polars", "arrow"])
def kind(request):
    """Turns a pandas table into each kind."""
    return {
        "pandas": lambda frame: frame,
        "polars": to_polars,
        "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    }[request.param]
