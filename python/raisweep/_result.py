"""What a sweep found."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypedDict

import pyarrow as pa
from pyarrow.json import ParseOptions, read_json

from raisweep import _native
from raisweep._datasets import Dataset, call
from raisweep._options import FilePath

# A column has the first of these that any of its values has.
TYPES = {str: pa.string(), bool: pa.bool_(), float: pa.float64(), int: pa.int64()}


class Verdict(TypedDict):
    """The answer for one dataset and `k`. Settings are spelled as in `rai=60d`."""

    dataset: str
    k: str
    recommended: str | None
    harmless: str | None
    chosen: str | None
    users_share: float
    ratings_share: float
    within_hour_share: float
    text: str


class Window(TypedDict):
    """One window of a holdout by time. Its dates are ISO 8601 text, in UTC."""

    dataset: str
    window: str
    start: str
    end: str | None
    users: int
    tests: int


class Result:
    """What `sweep` and `compare` return. It prints as on the command line.

    Attributes:
        results: An Arrow table with the rows of `results.csv`.
        verdicts: One for each dataset and `k`.
        windows: One for each dataset and window of a holdout by time.
    """

    results: pa.Table
    verdicts: list[Verdict]
    windows: list[Window]

    def __init__(
        self, stored: str, predictions: pa.Table | Callable[[], pa.Table], inputs: Sequence[Path]
    ) -> None:
        """Take a `report.json`'s text, the predictions or a way to get them, and the files read."""
        document, self._text, self._charts = _native.render(stored)
        found = json.loads(document)
        self.results, self.verdicts = _table(found["results"]), found["verdicts"]
        self.windows = found.get("windows", [])
        self._stored, self._predictions, self._inputs = stored, predictions, inputs

    @property
    def predictions(self) -> pa.Table:
        """An Arrow table with a row for each test case, `k` and setting. Ids are text.

        Unless the sweep had `predictions=True`, the first use runs it again, on this machine.
        """
        if callable(self._predictions):
            self._predictions = self._predictions()
        return self._predictions

    def to_pandas(self) -> Any:
        """`results` as a pandas `DataFrame`."""
        return self.results.to_pandas()

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write `results.csv`, `report.json` and `report.html`, with its figures and tables.

        It replaces a result that was saved there before, and files of those names that raisweep
        didn't write only with `overwrite`. The files are no more readable than the sweep's inputs.
        """
        with _native.Scratch(gettempdir()) as run:
            Path(run, "report.json").write_text(self._stored, encoding="utf-8")
            options = {"overwrite": overwrite, "quiet": True}
            call("report", [Dataset(str(run))], {"out": folder, **options}).save(self._inputs)

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        """The verdicts and the charts, for a notebook."""
        verdicts = (
            f"<p><b>{escape(one['dataset'])}, k={one['k']}.</b> {escape(one['text'])}</p>"
            for one in self.verdicts
        )
        charts = (
            '<img alt="Error, coverage and size after pruning" style="max-width: 100%" '
            f'src="data:image/svg+xml;base64,{b64encode(chart.encode()).decode()}">'
            for chart in self._charts
        )
        return "\n".join([*verdicts, *charts])


def _table(rows: list[dict[str, Any]]) -> pa.Table:
    """Through JSON, since `Table.from_pylist` imports pandas, which outlasts a small sweep."""
    schema = pa.schema((name, _type(name, {type(row[name]) for row in rows})) for name in rows[0])
    lines = pa.BufferReader("\n".join(map(json.dumps, rows)).encode())
    return read_json(lines, parse_options=ParseOptions(explicit_schema=schema)).combine_chunks()


def _type(column: str, found: set[type]) -> pa.DataType:
    """A column without any value gets the type that it has in other sweeps, so that tables join."""
    for python, arrow in TYPES.items():
        if python in found:
            return arrow
    return pa.int64() if column.endswith("paired") else pa.float64()
