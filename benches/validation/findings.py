"""Run both tests on real datasets, and print the tables of docs/findings.md as Markdown.

Every ranked model gets the same cuts and half-lives, in the default rolling windows. EASE and ALS
are those of python/examples. Their fits are kept in --out, so a run that is stopped resumes.
"""

import argparse
import runpy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import raisweep
from scipy.stats import ttest_rel
from threadpoolctl import threadpool_limits

from benches.harness.inputs import TARGET
from benches.harness.tables import print_table

EXAMPLES = Path(__file__).parents[2] / "python" / "examples"
BUILT_IN = ["user-knn", "item-knn", "popular"]
OWN = {"EASE": ("ease.py", "ease"), "ALS": ("implicit_als.py", "als")}
GRID: dict[str, Any] = {
    "rai": [365, 60, 7],
    "controls": True,
    "max_age": [365, 90, 30, 7],
    "half_life": ["2%", "10%"],
}
LEVEL = 0.05
OUTCOMES = {1: "wins", -1: "loses", 0: ""}
SHOWN_SETTINGS = ["full", "rai=365d", "rai=60d", "rai=3d", "drift", "drift-untimed"]
# The forms of the rating test that are tried beside the default one.
SIMILARITIES = ["paper", "corated", "centred-cosine"]
HOLDOUTS = ["last", "last:5", "rolling"]


@dataclass(frozen=True)
class Ranked:
    """The ranking test of one model on one dataset."""

    dataset: str
    model: str
    rows: pd.DataFrame  # of all windows together, by setting
    ndcg: pd.DataFrame  # a row for each case, and a column for each setting

    def best(self, *kinds: str) -> Any:
        """The row with the highest NDCG among these kinds of setting."""
        return self.rows.loc[self.rows[self.rows.kind.isin(kinds)].ndcg.idxmax()]

    def gain(self, row: Any) -> str:
        """A row's change in NDCG, in bold if it is significant after Holm's correction."""
        text = f"{row.delta_ndcg / self.rows.ndcg['full']:+.0%}"
        return f"**{text}**" if row.p_holm < LEVEL else text

    def cells(self, row: Any) -> list[str]:
        kept = f"{row.rows_kept / self.rows.rows_kept['full']:.1%}"
        control = OUTCOMES[against_control(row)]
        return [self.dataset, self.model, row.name, kept, self.gain(row), row.effect, control]

    def winner(self, first: Any, second: Any) -> int:
        """1 or -1 if the first or the second row is better in a paired t-test, and otherwise 0."""
        a, b = self.ndcg[first.name], self.ndcg[second.name]
        is_significant = not a.equals(b) and ttest_rel(a, b).pvalue < LEVEL
        return 0 if not is_significant else 1 if a.mean() > b.mean() else -1


def ranked(name: str, path: Path, out: Path) -> Iterator[Ranked]:
    results = [raisweep.sweep(path, model=BUILT_IN, ranking_cases=True, quiet=True, **GRID)]
    for model, (file, function) in OWN.items():
        rank = {model: runpy.run_path(str(EXAMPLES / file))[function]}
        with threadpool_limits(1):
            results.append(raisweep.compare(path, rank=rank, out=out / name / model, **GRID))
    for result in results:
        cases = result.ranking_cases.to_pandas()
        pooled = result.ranking.to_pandas().query("window == 'all'")
        for model, rows in pooled.groupby("model", sort=False):
            own = cases[cases.model == model]
            ndcg = own.pivot(index=["window", "user"], columns="setting", values="ndcg")
            yield Ranked(name, model.partition(":")[0], rows.set_index("setting"), ndcg)


def print_ranking(datasets: list[list[Ranked]]) -> None:
    """Prints the tables of the ranking test, given each dataset's models."""

    def print_by_model(title: str, cell: Callable[[Ranked], str]) -> None:
        header = ["dataset", "cases", *(test.model for test in datasets[0])]
        rows = ([of[0].dataset, f"{len(of[0].ndcg):,}", *map(cell, of)] for of in datasets)
        print_table(title, header, rows)

    def print_comparison(title: str, winner: Callable[[Ranked], int]) -> None:
        outcomes = [winner(test) for test in tests]
        counts = f"{outcomes.count(1)} wins and {outcomes.count(-1)} losses of {len(outcomes)}"
        print_by_model(f"{title}: {counts}", lambda test: OUTCOMES[winner(test)])

    tests = [test for models in datasets for test in models]
    print_by_model("NDCG at 10 on the full history", lambda test: f"{test.rows.ndcg['full']:.2%}")
    print_by_model(
        "The change in NDCG from the best pause / age limit / half-life",
        lambda test: " / ".join(test.gain(test.best(kind)) for kind in ("rai", "age", "half-life")),
    )
    print_comparison("The best pause against its control", lambda t: against_control(t.best("rai")))
    print_comparison(
        "The best pause against the best age limit",
        lambda t: t.winner(t.best("rai"), t.best("age")),
    )
    print_comparison(
        "The best half-life against the best cut",
        lambda t: t.winner(t.best("half-life"), t.best("rai", "age")),
    )
    print_table(
        "Every setting",
        ["dataset", "model", "setting", "rows kept", "change", "effect", "against its control"],
        (test.cells(row) for test in tests for _, row in test.rows[1:].iterrows()),
    )


def against_control(row: Any) -> int:
    """1 or -1 if an interval is better or worse than its control after Holm's correction, or 0."""
    return 0 if not row.control_p_holm < LEVEL else 1 if row.control_delta_ndcg > 0 else -1


def print_rating(data: Mapping[str, Path]) -> None:
    def sweep(**options: Any) -> raisweep.Result:
        return raisweep.sweep(data, model="pearson", quiet=True, **options)

    rows = sweep(controls=True, drift=True).to_pandas()
    full = rows[rows.setting == "full"].set_index("dataset")
    is_shown = rows.setting.isin(SHOWN_SETTINGS)
    print_table(
        "The rating test",
        ["dataset", "setting", "tests", "removed", "coverage", "MAE", "change"],
        (rating_cells(row, full.loc[row.dataset]) for row in rows[is_shown].itertuples()),
    )
    controls = rows.control_p_holm.dropna()
    print(f"\n{(controls < LEVEL).sum()} of {len(controls)} intervals differ from their controls.")
    verdicts = [
        {**verdict, "similarity": similarity, "holdout": holdout}
        for similarity, holdout in product(SIMILARITIES, HOLDOUTS)
        for verdict in sweep(
            rai="paper",
            max_age=GRID["max_age"],
            k=["all", 20],
            similarity=similarity,
            holdout=holdout,
        ).verdicts
    ]
    keys = ["dataset", "similarity", "holdout", "k", "recommended"]
    print_table(
        f"Those of {len(verdicts)} verdicts of the rating test that recommend a cut",
        keys,
        ([str(verdict[key]) for key in keys] for verdict in verdicts if verdict["recommended"]),
    )


def rating_cells(row: Any, full: Any) -> list[str]:
    change = "" if pd.isna(row.delta_mae) else f"{row.delta_mae / full.mae:+.1%}"
    if pd.notna(row.ci_low):
        change += f", or {row.delta_mae:+.3f} ({row.ci_low:+.3f} to {row.ci_high:+.3f})"
    shares = f"{1 - row.ratings_kept / full.ratings_kept:.1%}", f"{row.coverage:.1%}"
    return [row.dataset, row.setting, f"{row.tests:,}", *shares, f"{row.mae:.3f}", change]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run findings", description=__doc__)
    parser.add_argument("data", nargs="+", metavar="NAME=PATH", help="ratings, logs or stores")
    parser.add_argument("--out", type=Path, default=TARGET / "findings", help="keeps the fits")
    args = parser.parse_args()
    if not all("=" in word for word in args.data):
        parser.error("name each dataset, as in NAME=PATH")
    data = {name: Path(path) for name, path in (word.split("=", 1) for word in args.data)}
    print_ranking([list(ranked(name, path, args.out)) for name, path in data.items()])
    rated = {name: of for name, of in data.items() if raisweep.inspect(of, quiet=True)["scale"]}
    if rated:
        print_rating(rated)


if __name__ == "__main__":
    main()
