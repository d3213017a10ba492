"""Paths and tables as a command's datasets. It imports no library that the caller hasn't."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from raisweep import _native
from raisweep._errors import DataError
from raisweep._options import FilePath, Options, flags


class Table(Protocol):
    """A pandas, Polars or Arrow table, or any other with Arrow's C stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data: TypeAlias = FilePath | Table


@dataclass(frozen=True)
class Dataset:
    """One dataset, ready for the engine."""

    word: str
    """The word that stands for the dataset on the command line."""
    name: str | None = None
    table: pa.Table | None = None
    """The data, if it is in memory. Columns that are not read hold only nulls."""
    id_types: tuple[pa.DataType, ...] = ()
    """The types of the table's users and items."""
    is_imported: bool = False
    """Whether the dataset is a store that was imported with the command's reading options."""

    @staticmethod
    def of(data: Data, options: Options, name: str | None = None) -> "Dataset":
        """Take a path or a table. Columns that are Arrow's or NumPy's aren't copied."""
        if isinstance(data, str | os.PathLike):
            return Dataset(os.fspath(data), name)
        table = in_memory(data)
        choosing = {key: options.get(key) for key in ("columns", "where", "plan")}
        read = _native.find_columns(column_names(table), flags(choosing))
        arrow = to_arrow(table, read)
        id_types = tuple(getattr(t, "value_type", t) for t in (arrow[at].type for at in read[:2]))
        return Dataset(_native.TABLE, name or "table", arrow, id_types)


def named(data: Data | Mapping[str, Data]) -> list[tuple[str | None, Data]]:
    """Each dataset, with its name if it has one."""
    if isinstance(data, Mapping):
        return [(str(name), one) for name, one in data.items()]
    return [(None, data)]


def call(command: str, datasets: Sequence[Dataset], options: Options) -> _native.Call:
    """Parse a command, without running it yet."""
    words = [command, *flags(options), "--", *(dataset.word for dataset in datasets)]
    given = [(dataset.name, dataset.table, dataset.is_imported) for dataset in datasets]
    return _native.Call(words, given, bool(options.get("quiet")))


def is_frame(data: object, library: str) -> bool:
    """Whether `data` is a `DataFrame` of this library."""
    return isinstance(data, getattr(sys.modules.get(library), "DataFrame", ()))


def in_memory(data: object) -> Any:
    """Return a pandas, Polars or Arrow table as it is, and convert any other to Arrow."""
    if is_frame(data, "polars") and not hasattr(data, "__arrow_c_stream__"):
        raise TypeError("a Polars table needs Polars 1.3 or later; upgrade it")
    is_arrow = isinstance(data, pa.Table | pa.RecordBatch)
    if is_arrow or is_frame(data, "pandas") or is_frame(data, "polars"):
        return data
    if hasattr(data, "__arrow_c_stream__"):
        return pa.table(data)
    raise TypeError(
        f"data is a path, or a pandas, Polars or Arrow table, not {type(data).__name__}"
    )


def column_names(table: Any) -> list[str]:
    """The names of the columns of a pandas, Polars or Arrow table."""
    is_arrow = isinstance(table, pa.Table | pa.RecordBatch)
    return [str(label) for label in (table.column_names if is_arrow else table.columns)]


def to_arrow(table: Any, wanted: Iterable[int]) -> pa.Table:
    """Convert the columns at the places `wanted`, and fill the others with nulls.

    The others may be slow to convert, or impossible. Blanks keep their names and places.
    """
    names = column_names(table)
    columns = [pa.nulls(len(table))] * len(names)
    for at in wanted:
        columns[at] = _column(table, at, names[at])
    return pa.table(columns, names=names)


def rows(table: Any, kept: pa.BooleanArray) -> Any:
    """The rows of `table` that `kept` marks, as a table of the same kind."""
    if is_frame(table, "pandas"):
        return _pandas_rows(table, kept)
    if is_frame(table, "polars"):
        # Given PyArrow's own array, Polars would import `pyarrow.compute`, which is slow.
        plain = SimpleNamespace(__arrow_c_array__=kept.__arrow_c_array__)
        return table.filter(sys.modules["polars"].Series(plain))
    columns = [_filtered(column, kept) for column in table.columns]
    return type(table).from_arrays(columns, schema=table.schema)


def like(data: Data, table: pa.Table) -> Any:
    """An Arrow table as the same kind as `data`. For a path, that is pandas."""
    if is_frame(data, "polars"):
        return sys.modules["polars"].DataFrame(table)
    if is_frame(data, "pandas") or isinstance(data, str | os.PathLike):
        return table.to_pandas()
    return table


def _pandas_rows(frame: Any, kept: pa.BooleanArray) -> Any:
    mask = kept.to_numpy(zero_copy_only=False)
    try:
        return frame.loc[mask]
    except pa.ArrowNotImplementedError:
        pandas, plain = sys.modules["pandas"], frame.copy(deep=False)
    in_arrow = [at for at, of in enumerate(frame.dtypes) if isinstance(of, pandas.ArrowDtype)]
    for at in in_arrow:
        plain.isetitem(at, False)
    plain = plain.loc[mask].copy(deep=False)
    for at in in_arrow:
        column = _filtered(pa.array(frame.iloc[:, at]), kept)
        plain.isetitem(at, pandas.arrays.ArrowExtensionArray(column))
    return plain


def _filtered(column: pa.Array | pa.ChunkedArray, kept: pa.BooleanArray) -> Any:
    """Filter a column, natively where PyArrow can't: for views and run-end encoding."""
    try:
        return column.filter(kept)
    except pa.ArrowNotImplementedError:
        if isinstance(column, pa.Array):
            return _native.filter_column(pa.chunked_array([column]), kept).chunk(0)
        return _native.filter_column(column, kept)


def _column(table: Any, at: int, name: str) -> pa.Array | pa.ChunkedArray:
    try:
        if is_frame(table, "pandas"):
            return pa.array(table.iloc[:, at], from_pandas=True)
        if is_frame(table, "polars"):
            return _from_polars(table.to_series(at))
    except (pa.ArrowException, OverflowError) as error:
        problem = f'the column "{name}" must hold values of one type ({error})'
        raise DataError(f"{_native.TABLE}: {problem}") from error
    return table.column(at)


def _from_polars(series: Any) -> pa.ChunkedArray:
    """Export a series through a frame for each chunk, without a copy.

    Older Polars exports a bare series of times or categories with the wrong type, and one frame of
    several chunks would be copied.
    """
    frames = (chunk.to_frame() for chunk in series.get_chunks())
    tables = [pa.RecordBatchReader.from_stream(frame).read_all() for frame in frames]
    return pa.concat_tables(tables).column(0)
