"""What a sweep found."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypedDict

import pyarrow as pa
from pyarrow.json import ParseOptions, read_json

from raisweep import _native
from raisweep._datasets import Dataset, call
from raisweep._errors import RequestError
from raisweep._options import FilePath

# A column has the first of these that any of its values has.
TYPES = {str: pa.string(), bool: pa.bool_(), float: pa.float64(), int: pa.int64()}


class Verdict(TypedDict):
    """The rating test's answer for one dataset and `k`. Settings are spelled as in `rai=60d`."""

    dataset: str
    k: str
    recommended: str | None
    harmless: str | None
    chosen: str | None
    users_share: float
    ratings_share: float
    within_hour_share: float
    text: str


class RankingVerdict(TypedDict):
    """The ranking test's answer for one dataset and model. Settings are spelled as in `rai=60d`."""

    dataset: str
    model: str
    recommended: str | None
    harmless: str | None
    half_life: str | None
    chosen: str | None
    chosen_half_life: str | None
    text: str


class Window(TypedDict):
    """One window of a holdout by time. Its dates are ISO 8601 text, in UTC."""

    dataset: str
    window: str
    start: str
    end: str | None
    users: int
    tests: int


class RankingWindow(TypedDict):
    """One window of the ranking test. Its dates are as in `Window`."""

    dataset: str
    window: str
    start: str
    end: str | None
    cases: int


class Remark(TypedDict):
    """A sentence about one dataset."""

    dataset: str
    text: str


class Advice(TypedDict):
    """What to do about one dataset. The commands are for a shell, or for a table, Python calls."""

    dataset: str
    text: str
    commands: list[str]


class Result:
    """What `sweep` and `compare` return. It prints as on the command line.

    A test that wasn't run has an empty table, and no verdict.

    Attributes:
        results: The rating test's results: an Arrow table with the rows of `results.csv`.
        verdicts: The rating test's, one for each dataset and `k`.
        windows: The rating test's, one for each dataset and window of a holdout by time.
        ranking: The ranking test's results: an Arrow table with the rows of `ranking.csv`.
        ranking_verdicts: The ranking test's, one for each dataset and model.
        ranking_windows: The ranking test's, one for each dataset and window of a holdout by time.
        left_out: Why a dataset doesn't allow a test.
        disagreements: Where the two tests come to opposite answers.
        advice: What to do about each dataset, and the commands that do it.
    """

    results: pa.Table
    verdicts: list[Verdict]
    windows: list[Window]
    ranking: pa.Table
    ranking_verdicts: list[RankingVerdict]
    ranking_windows: list[RankingWindow]
    left_out: list[Remark]
    disagreements: list[Remark]
    advice: list[Advice]

    def __init__(
        self,
        stored: str,
        cases: Mapping[str, pa.Table | Callable[[], pa.Table]],
        command: _native.Call,
    ) -> None:
        """Take a `report.json`'s text, each table of cases or how to get it, and their sweep."""
        paths = [path for _, path in command.sources()]
        document, self._text, self._charts = _native.render(stored, paths)
        found = json.loads(document)
        self.results, self.verdicts = _table(found["results"]), found["verdicts"]
        self.windows = found.get("windows", [])
        self.ranking, self.ranking_verdicts = _table(found["ranking"]), found["ranking_verdicts"]
        self.ranking_windows = found.get("ranking_windows", [])
        self.left_out = found.get("left_out", [])
        self.disagreements = found.get("disagreements", [])
        self.advice = found["advice"]
        self._stored, self._cases, self._inputs = stored, dict(cases), command.inputs()

    @property
    def predictions(self) -> pa.Table:
        """An Arrow table with a row for each case of the rating test, `k` and setting.

        Unless the sweep had `predictions=True`, the first use runs it again, on this machine.
        """
        return self._cases_of("predictions", "rating", self.results)

    @property
    def ranking_cases(self) -> pa.Table:
        """An Arrow table with a row for each case of the ranking test, model and setting.

        Unless the sweep had `ranking_cases=True`, the first use runs it again, on this machine.
        """
        return self._cases_of("ranking_cases", "ranking", self.ranking)

    def _cases_of(self, key: str, test: str, results: pa.Table) -> pa.Table:
        if not results.num_rows:
            raise RequestError(f"there are no {key}, since the {test} test wasn't run")
        cases = self._cases[key]
        self._cases[key] = cases() if callable(cases) else cases
        return self._cases[key]

    def to_pandas(self) -> Any:
        """`results` as a pandas `DataFrame`."""
        return self.results.to_pandas()

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write `results.csv`, `ranking.csv`, `report.json`, and `report.html` with its figures.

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
        """The verdicts, the charts and the advice, for a notebook."""
        answers = [(f"{one['dataset']}, k={one['k']}", one["text"]) for one in self.verdicts]
        answers += [(f"{of['dataset']}, {of['model']}", of["text"]) for of in self.ranking_verdicts]
        answers += [(one["dataset"], one["text"]) for one in [*self.disagreements, *self.left_out]]
        verdicts = (f"<p><b>{escape(about)}.</b> {escape(text)}</p>" for about, text in answers)
        charts = (
            '<img alt="The scores and the size after pruning" style="max-width: 100%" '
            f'src="data:image/svg+xml;base64,{b64encode(chart.encode()).decode()}">'
            for chart in self._charts
        )
        return "\n".join([*verdicts, *charts, *map(_advice_html, self.advice)])


def _advice_html(advice: Advice) -> str:
    heading = f"<p><b>Advice for {escape(advice['dataset'])}</b></p>"
    paragraphs = (f"<p>{escape(text)}</p>" for text in advice["text"].split("\n\n"))
    commands = (f"<pre>{escape(command)}</pre>" for command in advice["commands"])
    return "\n".join([heading, *paragraphs, *commands])


def _table(rows: list[dict[str, Any]]) -> pa.Table:
    """Through JSON, since `Table.from_pylist` imports pandas, which outlasts a small sweep."""
    if not rows:
        return pa.Table.from_batches([], pa.schema([]))
    schema = pa.schema((name, _type(name, {type(row[name]) for row in rows})) for name in rows[0])
    lines = pa.BufferReader("\n".join(map(json.dumps, rows)).encode())
    return read_json(lines, parse_options=ParseOptions(explicit_schema=schema)).combine_chunks()


def _type(column: str, found: set[type]) -> pa.DataType:
    """A column without any value gets the type that it has in other sweeps, so that tables join."""
    for python, arrow in TYPES.items():
        if python in found:
            return arrow
    if column == "effect":
        return pa.string()
    return pa.int64() if column.endswith(("paired", "cases")) else pa.float64()
