"""`prune`, `inspect` and `recommend`."""

import json
import os
from collections.abc import Iterable
from typing import Any, TypeVar, overload

import pyarrow as pa

from raisweep._datasets import Data, Dataset, Table, call, in_memory, rows
from raisweep._options import FilePath, Grid, Option, Value, materialized, refuse

SomeTable = TypeVar("SomeTable", bound=Table)


@overload
def prune(data: FilePath, rai: Value | None = None, **options: Option) -> dict[str, Any]: ...
@overload
def prune(data: SomeTable, rai: Value | None = None, **options: Option) -> SomeTable: ...
def prune(data: Data, rai: Value | None = None, **options: Option) -> Any:
    """Drop each user's rows from before their last long pause.

    Args:
        data: A table, or a path together with `out=`.
        rai: The longest pause that is allowed: `"60d"`, a number of days or a `timedelta`.
        **options: The flags of `raisweep prune`, such as `keep_last=50` in place of `rai`.

    Returns:
        For a table, its surviving rows as the same kind of table, with their order, other columns
        and index. Bad rows, and rows that `where=` leaves out, stay. For a path, the counts that
        `--json` prints.
    """
    options = materialized({**options, "rai": rai})
    if isinstance(data, str | os.PathLike):
        return json.loads(call("prune", [Dataset.of(data, options)], options).run())
    refuse(options, ["out", "dropped", "overwrite", "dry_run"], "a table, whose rows are returned")
    table = in_memory(data)
    mask = call("prune", [Dataset.of(table, options)], {**options, "dry_run": True}).mask()
    return rows(table, mask)


def inspect(data: Data, rai: Grid | None = None, **options: Option) -> dict[str, Any]:
    """Describe a dataset, its pauses, and what each interval would remove.

    Args:
        data: A path or a table.
        rai: The intervals, as for `sweep`.
        **options: The flags of `raisweep inspect`.

    Returns:
        What `--json` prints.
    """
    options = materialized({**options, "rai": rai})
    return dict(json.loads(call("inspect", [Dataset.of(data, options)], options).run()))


def recommend(
    data: Data, user: str | int | Iterable[str | int] | None = None, **options: Option
) -> pa.Table:
    """List the items that users are likeliest to want next.

    Args:
        data: A path or a table.
        user: One id, or several. The default is everybody.
        **options: The flags of `raisweep recommend`, such as `top=5`, `model="item-knn"`,
            `half_life="30d"` or `exclude=path`.

    Returns:
        An Arrow table of `user`, `rank`, `item`, `prediction` and `neighbours`. Ids are text.
    """
    # With --json the command keeps the rows, even if it writes them to a file too.
    options = materialized({"all": user is None, **options, "user": user, "json": True})
    return call("recommend", [Dataset.of(data, options)], options).lists()
