"""Measure how `recommend --min-neighbours` changes the lists; print Markdown tables.

Each user's last ratings are hidden, and the lists are made from the rest. A hit is a listed item
that its user went on to rate at or above their training mean. Users with too few ratings to test
hide nothing, but count in every other column. docs/recommend.md has the conclusion.
"""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path

import pandas as pd

from benches.harness.flags import add_binary_flag
from benches.harness.measure import CommandError, run
from benches.harness.tables import print_table

TOP = 10
PAIR = ["user", "item"]
VALUES = (1, 2, 3, 5, 10, 20, 50)
PREDICTORS = ("all", "raters", "global", "drift")
HEADER = (
    "`--min-neighbours`",
    "hits",
    "hit rate",
    "any list",
    "full list",
    "on one neighbour",
    "distinct items",
)


@dataclass(frozen=True)
class Split:
    training: Path
    users: int
    liked: pd.DataFrame  # the hidden pairs that count as hits
    popular_hits: int


def read(path: Path) -> pd.DataFrame:
    """A CSV file that raisweep wrote. Ids are text, even `NA`."""
    ids = dict.fromkeys(PAIR, str)
    return pd.read_csv(path, dtype=ids, keep_default_na=False, na_values={"prediction": ""})


def hold_out(
    binary: Path, data: Path, folder: Path, last: int, min_ratings: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every user's training ratings, and the ratings that a sweep hides."""
    store, rows, cases = (folder / name for name in ("store", "rows.csv", "cases.csv"))
    run([binary, "import", data.absolute(), "--out", store])
    run([binary, "prune", store, "--rai", "1000y", "--out", rows])
    clean = read(rows).sort_values(["timestamp", "rating"]).drop_duplicates(PAIR, keep="last")
    rating_test = ("--model=pearson", f"--holdout=last:{last}", f"--min-ratings={min_ratings}")
    run([binary, "sweep", store, "--keep-last=1", *rating_test, "--predictions", cases])
    hidden = read(cases).query("setting == 'full'")[[*PAIR, "rating"]]
    marked = clean.sort_index().merge(hidden[PAIR], how="left", indicator="source")
    return marked[marked.source == "left_only"].drop(columns="source"), hidden


def popular_hits(training: pd.DataFrame, liked: pd.DataFrame) -> int:
    """The hits of a baseline that lists the most rated items that are new to the user."""
    ranking = training.groupby("item").size().sort_values(ascending=False, kind="stable")
    items = ranking.index.tolist()
    rated = training[training.user.isin(liked.user)].groupby("user").item.agg(set)
    lists = {
        user: set(islice(filterfalse(seen.__contains__, items), TOP))
        for user, seen in rated.items()
    }
    return sum(item in lists[user] for user, item in zip(liked.user, liked.item, strict=True))


def split(data: Path, folder: Path, args: argparse.Namespace) -> Split:
    training, hidden = hold_out(args.binary, data, folder, args.last, args.min_ratings)
    path = folder / "training.csv"
    training.to_csv(path, index=False)
    means = training.groupby("user").rating.mean()
    liked = hidden[hidden.rating >= hidden.user.map(means)][PAIR]
    return Split(path, len(means), liked, popular_hits(training, liked))


def percent(part: int, whole: int, decimals: int = 1) -> str:
    return f"{part / whole:.{decimals}%}" if whole else ""


def score(binary: Path, data: Split, flags: Sequence[str], value: int) -> list[str]:
    path = data.training.with_name("lists.csv")
    listing = ("--all", f"--top={TOP}", f"--min-neighbours={value}")
    run([binary, "recommend", data.training, *listing, *flags, "--out", path])
    lists = read(path)
    hits = len(lists.merge(data.liked, on=PAIR))
    lengths = lists.user.value_counts()
    return [
        str(value),
        f"{hits:,}",
        percent(hits, len(data.liked), decimals=2),
        percent(len(lengths), data.users),
        percent((lengths == TOP).sum(), data.users),
        percent((lists.neighbours == 1).sum(), len(lists)),
        f"{lists.item.nunique():,}",
    ]


def predictor(name: str, k: int) -> tuple[tuple[str, ...], int]:
    """A predictor's flags, and the most neighbours that one of its predictions can use."""
    if name in ("raters", "global"):
        return ("--k", str(k), "--neighbours", name), k
    return ("--drift",) if name == "drift" else ("--k", "all"), sys.maxsize


def print_dataset(path: Path, args: argparse.Namespace) -> None:
    predictors = [predictor(name, args.k) for name in args.predictors]
    if args.social:
        social = ("--social", str(args.social.absolute()), "--min-influence", "0")
        predictors.append((social, sys.maxsize))
    with tempfile.TemporaryDirectory() as folder:
        data = split(path, Path(folder), args)
        print(f"\n## {path}\n")
        print(f"{data.users:,} users, and {len(data.liked):,} hidden ratings that can be hits.")
        popular = percent(data.popular_hits, len(data.liked), decimals=2)
        print(f"Listing the most rated items has a hit rate of {popular}.")
        for flags, most in predictors:
            values = [value for value in args.values if value <= most]
            rows = [score(args.binary, data, flags, value) for value in values]
            print_table(f"`{shlex.join(flags)}`", HEADER, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run usefulness", description=__doc__)
    add = parser.add_argument
    add("data", nargs="+", type=Path, help="ratings files or stores, each a dataset")
    add("--values", nargs="+", type=int, default=VALUES, help="of --min-neighbours")
    add("--predictors", nargs="*", choices=PREDICTORS, default=PREDICTORS, help="may be none")
    add("--k", type=int, default=20, help="of raters and global (default: 20)")
    add("--social", type=Path, help="also try this graph, with --min-influence 0")
    add("--last", type=int, default=5, help="ratings that each user hides (default: 5)")
    add("--min-ratings", type=int, default=10, help="that a tested user has (default: 10)")
    add_binary_flag(parser)
    args = parser.parse_args()
    try:
        for path in args.data:
            print_dataset(path, args)
    except CommandError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
