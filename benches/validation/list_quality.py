"""Compare the lists of `recommend` with those of EASE; print a Markdown table.

Each dataset is split at a point in time. The lists are made from the earlier rows, and judged by
their NDCG@10 on the later ones, as in the ranking test. Each figure is divided by that of EASE on
the full history, with the better of two penalties. The two rivals get their best setting in
hindsight. docs/recommend.md has the results.
"""

import argparse
import json
import math
import runpy
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benches.harness.flags import absolute_path, add_binary_flag
from benches.harness.measure import ROOT, CommandError, run
from benches.harness.tables import print_table

TOP = 10
PAIR = ["user", "item"]
PENALTIES = (100, 500)
# The rivals' ages and half-lives are the times that these percentages of the newest rows span.
PERCENTAGES = (1, 2, 5, 10, 20, 50)
GAINS = 1 / np.log2(np.arange(2, TOP + 2))

ease = runpy.run_path(str(ROOT / "python/examples/ease.py"))["ease"]


def read(path: Path) -> pd.DataFrame:
    """A CSV file that raisweep wrote. Ids are text, even `NA`."""
    return pd.read_csv(path, dtype=dict.fromkeys(PAIR, str), keep_default_na=False)


def point(rows: pd.DataFrame, percent: float) -> float:
    return float(np.sort(rows.timestamp)[math.ceil(percent * len(rows) / 100) - 1])


class Window:
    """One dataset's training rows, in a folder of their own, and its users' relevant items."""

    def __init__(self, binary: Path, data: Path, folder: Path, points: tuple[float, float]) -> None:
        self.binary, self.folder = binary, folder
        run([binary, "import", data, "--out", "all.store"], folder)
        run([binary, "prune", "all.store", "--rai", "1000y", "--out", "all.csv"], folder)
        rows = read(folder / "all.csv")
        start, end = (point(rows, percent) for percent in points)
        self.training = rows[rows.timestamp <= start]
        self.training.to_csv(folder / "training.csv", index=False)
        self.seen = self.training[PAIR].drop_duplicates()
        later = rows[(rows.timestamp > start) & (rows.timestamp <= end)][PAIR].drop_duplicates()
        self.relevant = self.unseen(later[later.user.isin(self.seen.user)])

    def unseen(self, pairs: pd.DataFrame) -> pd.DataFrame:
        marked = pairs.merge(self.seen, how="left", indicator="source")
        return marked[marked.source == "left_only"].drop(columns="source")

    def ndcg(self, lists: pd.DataFrame) -> float:
        counts = self.relevant.user.value_counts()
        hits = lists.merge(self.relevant, on=PAIR)
        ideal = GAINS.cumsum()[np.minimum(hits.user.map(counts), TOP) - 1]
        return float((GAINS[hits["rank"] - 1] / ideal).sum() / len(counts))

    def recommend(self, flags: str) -> float:
        command = ["recommend", "training.csv", "--all", *flags.split(), "--out", "lists.csv"]
        run([self.binary, *command], self.folder)
        return self.ndcg(read(self.folder / "lists.csv"))

    def advised(self) -> float:
        """Runs the `recommend` that a plain sweep of the training rows advises, as printed."""
        _, report = run([self.binary, "sweep", "training.csv", "--json"], self.folder)
        commands = json.loads(report)["advice"][0]["commands"]
        (command,) = (line for line in commands if line.startswith("raisweep recommend "))
        before = set(self.folder.iterdir())
        run(["sh", "-c", f'raisweep() {{ "$0" "$@"; }}; {command}', self.binary], self.folder)
        (lists,) = set(self.folder.iterdir()) - before
        return self.ndcg(read(lists))

    def ease(self, rows: pd.DataFrame) -> float:
        """The NDCG of EASE on some of the training rows, with its better penalty."""
        users = pd.Series(self.relevant.user.unique())
        counts = TOP + users.map(self.seen.user.value_counts())

        def with_penalty(penalty: int) -> float:
            lists = self.unseen(ease(rows, users, counts, penalty=penalty))
            lists = lists.sort_values("score", ascending=False).groupby("user").head(TOP)
            return self.ndcg(lists.assign(rank=lists.groupby("user").cumcount() + 1))

        return max(map(with_penalty, PENALTIES))

    def newest(self, percent: float) -> pd.DataFrame:
        return self.training[self.training.timestamp >= point(self.training, 100 - percent)]


def ratios(window: Window, more_flags: list[str]) -> list[float]:
    baseline = window.ease(window.training)
    figures = [
        window.advised(),
        window.recommend(""),
        *map(window.recommend, more_flags),
        max(baseline, *(window.ease(window.newest(percent)) for percent in PERCENTAGES)),
        max(window.recommend(f"--model popular --half-life {of}%") for of in PERCENTAGES),
    ]
    return [baseline, *(figure / baseline for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run list-quality", description=__doc__)
    add = parser.add_argument
    add("data", nargs="+", type=absolute_path, help="files or stores, each a dataset")
    add("--start", type=float, default=85, help="the last training row's percentage (default: 85)")
    add("--end", type=float, default=100, help="the last test row's percentage (default: 100)")
    add("--flags", action="append", default=[], help="of one more `recommend`; may be repeated")
    add_binary_flag(parser)
    args = parser.parse_args()
    rows = {}
    try:
        for data in args.data:
            with tempfile.TemporaryDirectory() as folder:
                window = Window(args.binary, data, Path(folder), (args.start, args.end))
                rows[data.stem] = ratios(window, args.flags)
    except CommandError as error:
        sys.exit(f"error: {error}")
    means = [statistics.geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    rows["geometric mean"] = means
    header = ["dataset", "EASE's NDCG", "advised", "no flags", *(f"`{of}`" for of in args.flags)]
    print_table(
        "NDCG@10 over that of EASE",
        [*header, "EASE, best age", "`popular`, best half-life"],
        ([name, f"{row[0]:.4f}", *(f"{of:.2f}" for of in row[1:])] for name, row in rows.items()),
    )


if __name__ == "__main__":
    main()
