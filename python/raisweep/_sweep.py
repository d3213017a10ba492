"""`sweep` and `compare`."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import pyarrow as pa

from raisweep._datasets import Data, Dataset, call, like
from raisweep._errors import DataError, RequestError
from raisweep._native import Scratch
from raisweep._options import FilePath, Grid, Option, Options, materialized, refuse
from raisweep._parts import run_parts
from raisweep._result import Result

COMMAND_LINE_ONLY = ["json", "dry_run", "part"]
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
        model: One or more models. `"pearson"` is the rating test; `"user-knn"`, `"item-knn"` and
            `"popular"` are the ranking test. The default is the first two, as far as the data
            allows. `"user-knn:50"` gives a number of neighbours.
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
    datasets = [Dataset.of(one, plan, name) for name, one in _named(data)]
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


def compare(
    data: Data | Mapping[str, Data],
    model: Callable[[Any, Any], Any],
    rai: Grid | None = None,
    *,
    name: str | None = None,
    **options: Option,
) -> Result:
    """Run the rating test with a model of your own in place of user-kNN.

    Args:
        data: A path or a table, or several of them by name.
        model: `model(train, test)` returns a prediction, or NaN, for each row of `test`, in order.
            `train` has the `user`, `item`, `rating` and `timestamp` of the surviving ratings, and
            `test` only `user` and `item`. They are the same kind of table as `data`, or pandas for
            a path. Integer ids in a table stay integers; all others are text. Predictions are
            ratings: they are clipped to the scale, and refused if most lie outside it.
        rai: The intervals, as for `sweep`.
        name: What the report calls the model. The default is the function's name.
        **options: The flags of `raisweep sweep` for cuts, for the rating test and for reading.

    Raises:
        RequestError: An option is wrong, or the model's answer is. Its own exceptions pass through.
        DataError: The data is wrong, or doesn't suit the options.
    """
    refuse(options, COMMAND_LINE_ONLY, "raisweep.compare")
    given, options = _named(data), materialized(options)
    datasets = [Dataset.of(one, options, label) for label, one in given]

    def predict(at: int, train: pa.Table, test: pa.Table) -> list[float]:
        tables = (_with_ids(table, datasets[at].id_types) for table in (train, test))
        return _numbers(model(*(like(given[at][1], table) for table in tables)))

    name = name or str(getattr(model, "__name__", type(model).__name__))
    command = call("sweep", datasets, {**options, "rai": rai})
    stored, predictions = command.compare(name, predict)
    return Result(stored, {"predictions": predictions}, command)


def _named(data: Data | Mapping[str, Data]) -> list[tuple[str | None, Data]]:
    if isinstance(data, Mapping):
        return [(str(name), one) for name, one in data.items()]
    return [(None, data)]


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


def _with_ids(table: pa.Table, types: Sequence[pa.DataType]) -> pa.Table:
    """Cast the engine's text ids back to integers, where the caller's table had integers."""
    for at, given in enumerate(types):
        if pa.types.is_integer(given):
            table = table.set_column(at, table.field(at).name, table[at].cast(given))
    return table


def _numbers(answer: Any) -> list[float]:
    """Convert a model's predictions to floats. Any library's missing value becomes NaN."""
    try:
        # PyArrow would take a dict's keys, or a set in any order.
        if isinstance(answer, Mapping | set):
            raise TypeError(f"in a list or an array, not a {type(answer).__name__}")
        is_arrow = isinstance(answer, pa.Array | pa.ChunkedArray)
        values = answer if is_arrow else pa.array(answer, from_pandas=True)
        return list(values.cast(pa.float64()).fill_null(float("nan")).to_pylist())
    except (TypeError, pa.ArrowException) as error:
        problem = f"the model must give a number, or NaN, for each test pair ({error})"
        raise RequestError(problem) from error
