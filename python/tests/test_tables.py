"""A table of any kind is read as its file would be."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import raisweep
from conftest import printed

IDS = ["user", "item"]


def dates(frame):
    return pd.to_datetime(frame.timestamp, unit="s")


VARIANTS = {
    "integers": lambda f: f,
    "narrow types": lambda f: f.astype({"user": "uint16", "item": "uint64", "rating": "float32"}),
    "strings": lambda f: f.astype(dict.fromkeys(IDS, str)),
    "objects": lambda f: f.astype(str).astype(object),
    "categories of text": lambda f: f.assign(**f[IDS].astype(str).astype("category")),
    "categories of numbers": lambda f: f.astype("category"),
    "nullable": lambda f: f.convert_dtypes(),
    "float seconds": lambda f: f.astype({"timestamp": float}),
    "nanoseconds": lambda f: f.assign(timestamp=f.timestamp * 10**9),
    "datetimes": lambda f: f.assign(timestamp=dates(f).astype("datetime64[ns]")),
    "a zone": lambda f: f.assign(
        timestamp=dates(f).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    ),
    "shuffled": lambda f: f.sample(frac=1, random_state=1),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_type_gives_what_the_file_gives(frame, file, kind, variant):
    ours, theirs = (
        raisweep.sweep(data, 60, model="pearson") for data in (kind(VARIANTS[variant](frame)), file)
    )
    assert ours.results == theirs.results


def test_the_numbers_are_the_command_lines(frame, file, kind):
    expected = printed("sweep", file, "--k", "all,20", "--controls", "--model", "pearson")
    for data in (file, kind(frame)):
        result = raisweep.sweep(data, k=["all", 20], controls=True, model="pearson")
        assert result.results.to_pylist() == expected["results"]
        assert result.verdicts == expected["verdicts"]


def test_batches_may_be_empty_sliced_or_streamed(frame, file):
    whole = pa.record_batch(frame.assign(timestamp=frame.timestamp * 1000))
    batches = [whole[:0], whole[:7], whole[7:]]
    expected = raisweep.sweep(file, 60).results
    stream = pa.RecordBatchReader.from_batches(whole.schema, batches)
    for data in (whole, pa.Table.from_batches(batches), stream):
        assert raisweep.sweep(data, 60).results == expected


def test_a_polars_table_may_have_several_chunks(frame, file):
    typed = frame.assign(timestamp=dates(frame), user=frame.user.astype(str))
    whole = pl.from_pandas(typed).with_columns(pl.col("user").cast(pl.Categorical))
    chunked = pl.concat([whole[:7], whole[7:]], rechunk=False)
    assert raisweep.sweep(chunked, 60).results == raisweep.sweep(file, 60).results
    assert chunked["timestamp"].n_chunks() == 2


def test_a_polars_without_arrows_stream_interface_is_named(frame, monkeypatch):
    monkeypatch.delattr(pl.DataFrame, "__arrow_c_stream__")
    with pytest.raises(TypeError, match=r"Polars 1\.3 or later"):
        raisweep.sweep(pl.from_pandas(frame))


@pytest.mark.parametrize("column", [*IDS, "rating", "timestamp"])
def test_a_missing_value_is_named(frame, kind, column):
    frame = frame.convert_dtypes()
    frame.loc[40_000, column] = None
    with pytest.raises(raisweep.DataError, match=f'row 40001, column "{column}" .* is empty'):
        raisweep.sweep(kind(frame))


def test_nan_is_no_id(frame):
    frame = frame.astype({"user": float})
    frame.loc[2, "user"] = np.nan
    with pytest.raises(raisweep.DataError, match='row 3, column "user"'):
        raisweep.sweep(pl.from_pandas(frame, nan_to_null=False))


@pytest.mark.parametrize(("column", "value"), [("rating", 1e300), ("timestamp", 5)])
def test_a_number_out_of_range_is_named(frame, column, value):
    frame = frame.astype({"rating": float})
    frame.loc[900, column] = value
    with pytest.raises(raisweep.DataError, match=f'row 901, column "{column}"'):
        raisweep.sweep(frame)


def test_a_wrong_column_is_named(frame, kind):
    renamed = kind(frame.rename(columns={"rating": "liking"}))
    with pytest.raises(raisweep.DataError, match=r"read as a log.* rating=NAME"):
        raisweep.sweep(renamed, model="pearson")
    with pytest.raises(raisweep.DataError, match='names "joy", but the columns are'):
        raisweep.sweep(renamed, columns={"rating": "joy"})
    assert raisweep.inspect(renamed, columns={"rating": "liking"})["ratings"] == len(frame)


def test_only_the_columns_that_are_read_must_suit_arrow(frame):
    mixed = pd.Series([1, "a"] * len(frame), dtype=object)[: len(frame)]
    assert raisweep.inspect(frame.assign(notes=mixed))["ratings"] == len(frame)
    with pytest.raises(raisweep.DataError, match='"item" must hold values of one type'):
        raisweep.inspect(frame.assign(item=mixed))


def test_what_is_no_table_is_refused(frame, kind):
    with pytest.raises(TypeError, match="not list"):
        raisweep.sweep([1, 2])
    with pytest.raises(raisweep.DataError, match="no ratings"):
        raisweep.sweep(kind(frame[:0]))


def test_importing_loads_no_table_library():
    code = "import raisweep, sys; print({'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
