"""The jobs of `import` and `prune`, as people do them with a dataframe library."""

import argparse
from pathlib import Path

from shapes import DAY


def read_and_sort(ratings: Path) -> None:
    import polars

    polars.read_csv(ratings).sort("user", "timestamp")


def prune(ratings: Path, days: float, out: Path) -> None:
    """Listing 1, keeping the rows' order. It doesn't look for repeated pairs, as raisweep does."""
    import pandas

    table = pandas.read_csv(ratings)
    newest_first = table.sort_values(["user", "timestamp"], ascending=False)
    gap = -newest_first.groupby("user").timestamp.diff().fillna(0)
    survives = gap.groupby(newest_first.user).cummax() <= days * DAY
    table[survives.sort_index()].to_csv(out, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["polars", "pandas"])
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--days", type=float, default=60)
    parser.add_argument("--out", type=Path, default=Path("pruned.csv"))
    args = parser.parse_args()
    if args.library == "polars":
        read_and_sort(args.ratings)
    else:
        prune(args.ratings, args.days, args.out)


if __name__ == "__main__":
    main()
