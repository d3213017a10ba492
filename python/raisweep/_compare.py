"""`compare`: the tests of a sweep, on the caller's own models."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import pyarrow as pa

from raisweep._datasets import Data, Dataset, call, column_names, in_memory, like, named, to_arrow
from raisweep._errors import DataError, RequestError
from raisweep._options import COMMAND_LINE_ONLY, Grid, Option, materialized, refuse
from raisweep._result import Result

Ranker: TypeAlias = Callable[..., Any]


def compare(
    data: Data | Mapping[str, Data],
    model: Callable[[Any, Any], Any] | None = None,
    rai: Grid | None = None,
    *,
    rank: Ranker | Mapping[str, Ranker] | None = None,
    name: str | None = None,
    **options: Option,
) -> Result:
    """Run the rating test or the ranking test on a model of your own.

    A model gets the same kind of table as `data`, or pandas for a path. Integer ids in a table stay
    integers; all others are text.

    Args:
        data: A path or a table, or several of them by name.
        model: For the rating test. `model(train, test)` returns a prediction, or NaN, for each row
            of `test`, in order. `train` has the `user`, `item`, `rating` and `timestamp` of the
            surviving ratings, and `test` only `user` and `item`. Predictions are ratings: they are
            clipped to the scale, and refused if most lie outside it.
        rai: The intervals, as for `sweep`.
        rank: For the ranking test: a model, or several by name. `rank(train, users)` returns a
            table of `user`, `item` and `score`, from which each user's seen items are removed and
            the best `top` are listed. `train` has the `user`, `item`, any `rating`, and `timestamp`
            of the surviving rows, and with `half_life=`, their `weight`. `users` is a column of
            ids. A parameter called `counts` gets, for each user, how many items are sure to be
            enough. A list that comes out short isn't filled.
        name: What the report calls a single model. The default is the function's name.
        **options: The flags of `raisweep sweep` for cuts, for the test and for reading. With
            `rank`, `out=` keeps each finished fit, so that the same call resumes.

    Raises:
        RequestError: An option is wrong, or the model's answer is. Its own exceptions pass through.
        DataError: The data is wrong, or doesn't suit the options.
    """
    refuse(options, COMMAND_LINE_ONLY, "raisweep.compare")
    if (model is None) == (rank is None):
        raise RequestError("give either model=, which predicts ratings, or rank=, which ranks")
    models = _by_name(rank if model is None else model, name, may_be_several=model is None)
    given, options = named(data), materialized({**options, "rai": rai})
    if rank is not None:
        refuse(options, ["predictions"], "rank=")
        if options.get("ranking_cases") is True:
            del options["ranking_cases"]  # The result always has them.
    datasets = [Dataset.of(one, options, label) for label, one in given]
    command, functions = call("sweep", datasets, options), list(models.values())

    def as_given(dataset: int, table: pa.Table) -> Any:
        return like(given[dataset][1], _with_ids(table, datasets[dataset].id_types))

    def predict(dataset: int, train: pa.Table, test: pa.Table) -> list[float]:
        return _numbers(functions[0](as_given(dataset, train), as_given(dataset, test)))

    def score(dataset: int, place: int, train: pa.Table, users: pa.Table) -> pa.Table:
        function, asked = functions[place], as_given(dataset, users)
        counts = {"counts": asked["count"]} if _takes_counts(function) else {}
        answer = function(as_given(dataset, train), asked["user"], **counts)
        return _scores(answer, list(models)[place])

    if rank is None:
        stored, predictions = command.compare(next(iter(models)), predict)
        return Result(stored, {"predictions": predictions}, command)
    stored, cases = command.compare_ranking(list(models), score)
    return Result(stored, {"ranking_cases": cases}, command)


def _by_name(given: Any, name: str | None, *, may_be_several: bool) -> dict[str, Any]:
    """The caller's function, or their functions, by what the report calls them."""
    if may_be_several and isinstance(given, Mapping):
        if name is not None:
            raise RequestError("name= doesn't apply to a dict of models, whose keys name them")
        models = {str(key): function for key, function in given.items()}
        if len(models) < len(given):
            raise RequestError("two models have the same name")
    else:
        inner = given.func if isinstance(given, partial) else given
        models = {name or str(getattr(inner, "__name__", type(inner).__name__)): given}
    for function in models.values():
        if not callable(function):
            kind = type(function).__name__
            raise RequestError(
                f"a model is a function, not a {kind}; `sweep` has the built-in ones"
            )
    return models


def _takes_counts(function: Ranker) -> bool:
    try:
        return "counts" in inspect.signature(function).parameters
    except ValueError:  # Some compiled functions have no signature.
        return False


def _with_ids(table: pa.Table, types: tuple[pa.DataType, ...]) -> pa.Table:
    """Give the engine's text ids the types that they had in the caller's table, where they can."""
    for name, given in zip(("user", "item"), types or [pa.large_string()] * 2, strict=True):
        if name not in table.column_names:
            continue
        is_kept = pa.types.is_integer(given) or pa.types.is_string(given)
        ids, wanted = table[name].chunk(0), given if is_kept else pa.large_string()
        if pa.types.is_dictionary(ids.type):
            ids = ids.dictionary.cast(wanted).take(ids.indices)
        table = table.set_column(table.column_names.index(name), name, ids.cast(wanted))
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


def _scores(answer: Any, model: str) -> pa.Table:
    """Convert a ranked model's answer to Arrow. The engine checks its columns and rows."""
    wanted = f"the model {model} must give a pandas, Polars or Arrow table of user, item and score"
    try:
        table = pa.table(answer) if isinstance(answer, dict) else in_memory(answer)
        names = enumerate(column_names(table))
        return to_arrow(table, [at for at, name in names if name in ("user", "item", "score")])
    except TypeError as error:
        raise RequestError(f"{wanted}, not this {type(answer).__name__}") from error
    except (DataError, pa.ArrowException) as error:
        raise RequestError(f"{wanted} ({error})") from error
