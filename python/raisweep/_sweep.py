"""`sweep`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from tempfile import gettempdir

import pyarrow as pa

from raisweep._datasets import Data, Dataset, call, named
from raisweep._errors import DataError
from raisweep._native import Scratch
from raisweep._options import (
    COMMAND_LINE_ONLY,
    FilePath,
    Grid,
    Option,
    Options,
    materialized,
    refuse,
)
from raisweep._parts import run_parts
from raisweep._result import Result

CLUSTER = ["listen", "join_file", "advertise", "local_threads", "lease", "wait"]


def sweep(
    data: Data | Mapping[str, Data],
    rai: Grid | None = None,
    k: str | int | Iterable[str | int] | None = None,
    *,
    model: str | Iterable[str] | None = None,
    half_life: Grid | None = None,
    predictions: bool | FilePath = False,
    ranking_cases: bool | FilePath = False,
    executor: Executor | None = None,
    parts: int = 8,
    **options: Option,
) -> Result:
    """Test predicted ratings and ranked lists after pruning at each interval.

    Args:
        data: A path or a table, or several of them by name.
        rai: The intervals: a grid such as `"log:1h..2y:50"`, or numbers of days and `timedelta`s.
            Without any cut, the paper's ten.
        k: How many neighbours predict a rating: `"all"`, which is the default, a number or a list.
        model: One or more models. `"pearson"` is the rating test; `"user-knn"`, `"trend-knn"`,
            `"item-knn"` and `"popular"` are the ranking test. The default is the first two, as far
            as the data allows. `"user-knn:50"` gives a number of neighbours.
        half_life: The half-lives with which ranked models fade old events: times as for `rai`, or
            percentages such as `"5%"`. Without any cut, 2%, 5%, 10% and 20%.
        predictions: `True` fills `Result.predictions` in the same pass. A path gets them as a file.
        ranking_cases: The same, for `Result.ranking_cases`.
        executor: Runs the parts. On several machines, `out=` must be a folder that they share.
        parts: The number of jobs for the executor.
        **options: The other flags of `raisweep sweep`, such as `keep_last=[20, 50]` or `out="run"`.

    Raises:
        RequestError: An option is wrong.
        DataError: The data is wrong, or doesn't suit the options.
        OSError: A file can't be read or written.
    """
    refuse(options, COMMAND_LINE_ONLY, "raisweep.sweep")
    plan = materialized({**options, "rai": rai, "k": k, "model": model, "half_life": half_life})
    datasets = [Dataset.of(one, plan, name) for name, one in named(data)]
    with Scratch(gettempdir()) as scratch:
        wanted = {"predictions": predictions, "ranking_cases": ranking_cases}
        kept = {key: Path(scratch, f"{key}.parquet") for key in wanted if wanted[key] is True}
        flags = {**plan, **wanted, **kept}
        if executor is not None:
            flags["out"] = call("sweep", datasets, flags).folder() or Path(scratch, "run")
            run_parts(executor, parts, datasets, flags)
        command = call("sweep", datasets, flags)
        stored = command.run()
        later = {key: partial(_sweep_again, key, datasets, plan, stored) for key in wanted}
        return Result(stored, {**later, **{key: _read(kept[key]) for key in kept}}, command)


def _sweep_again(key: str, datasets: Sequence[Dataset], plan: Options, stored: str) -> pa.Table:
    """Repeat the sweep whose report is `stored`, for the file that the option `key` names."""
    with Scratch(gettempdir()) as scratch:
        file = Path(scratch, "cases.parquet")
        flags = {**plan, **dict.fromkeys([*CLUSTER, "out"]), key: file}
        # A rating test with an age limit may have taken the holdout `last` from its output folder.
        swept = (dataset["plan"] for dataset in json.loads(stored)["datasets"])
        had_last = any("max-age" in options and options["holdout"] == "last" for options in swept)
        if had_last and key == "predictions":
            flags["holdout"] = "last"
        if _results_of(key, call("sweep", datasets, flags).run()) != _results_of(key, stored):
            raise DataError(f"the data has changed since the sweep; sweep it with {key}=True")
        return _read(file)


def _results_of(key: str, stored: str) -> list[object]:
    """Each dataset's hash, and its results in the test whose cases the option `key` names."""
    part = "tables" if key == "predictions" else "ranking"
    return [(dataset["hash"], dataset.get(part)) for dataset in json.loads(stored)["datasets"]]


def _read(file: Path) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as cases:
        return cases.read()
