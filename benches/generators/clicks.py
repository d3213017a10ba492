"""Write a synthetic log of a year's clicks: a plain one, or an awkward one with as many rows.

For speed and memory only: what a user clicks depends on nothing but the items' popularity.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from benches.generators.shapes import CLICK_ITEMS, CLICK_ROWS, CLICK_USERS, DAY, Popularity
from benches.generators.twins import cumulative_weights

Ints = NDArray[np.int64]

START = 1_700_000_000
END = START + 365 * DAY
POPULARITY = Popularity(offset=20.0, power=0.9, tail=0.5)
CLICKS_PER_VISIT = 4
VISIT_SECONDS = 1_800


def draw(cumulative: NDArray[np.float64], count: int, rng: Generator) -> Ints:
    return np.asarray(np.searchsorted(cumulative, rng.random(count) * cumulative[-1]))


def draw_items(rows: int, items: int, rng: Generator) -> Ints:
    return draw(cumulative_weights(POPULARITY, items), rows, rng)


def table(user: Ints, item: Ints, timestamp: Ints) -> pl.DataFrame:
    return pl.DataFrame({"user": user, "item": item, "timestamp": timestamp})


def plain(rows: int, items: int, rng: Generator) -> pl.DataFrame:
    """Users of log-normal activity click in short visits, between two random days of the year."""
    users = max(1, rows * CLICK_USERS // CLICK_ROWS)
    user = np.sort(draw(rng.lognormal(0, 1.3, users).cumsum(), rows, rng))
    starts_visit = (np.diff(user, prepend=-1) > 0) | (rng.random(rows) < 1 / CLICKS_PER_VISIT)
    first, last = np.sort(rng.integers(START, END, (2, users)), axis=0)
    visitor = user[starts_visit]
    visit = rng.integers(first[visitor], last[visitor], endpoint=True)[starts_visit.cumsum() - 1]
    return table(user, draw_items(rows, items, rng), visit + rng.integers(VISIT_SECONDS, size=rows))


def hit(rows: int, items: int, rng: Generator) -> pl.DataFrame:
    """Every user's first click is on the same item, as on a home page."""
    is_first = pl.col("user").is_first_distinct()
    log = plain(rows, items, rng).sort("timestamp", maintain_order=True)
    return log.with_columns(item=pl.when(is_first).then(0).otherwise("item"))


def singles(rows: int, items: int, rng: Generator) -> pl.DataFrame:
    """Five rows in six belong to users who click only once."""
    count = rows * 5 // 6
    times = rng.integers(START, END, count)
    visitors = table(rows + np.arange(count), draw_items(count, items, rng), times)
    return pl.concat([plain(rows - count, items, rng), visitors])


def repeats(rows: int, items: int, rng: Generator) -> pl.DataFrame:
    """Nineteen rows in twenty repeat a pair at some later time, as in a log of music."""
    firsts = plain(rows // 20, items, rng)
    again = firsts[rng.integers(len(firsts), size=rows - len(firsts))]
    later = rng.integers(again["timestamp"].to_numpy(), END + VISIT_SECONDS)
    return pl.concat([firsts, again.with_columns(timestamp=later)])


def bot(rows: int, items: int, rng: Generator) -> pl.DataFrame:
    """One row in six belongs to a single user, who clicks all year on any item alike."""
    count = rows // 6
    times = rng.integers(START, END, count)
    crawl = table(np.full(count, rows), rng.integers(items, size=count), times)
    return pl.concat([plain(rows - count, items, rng), crawl])


TWISTS: dict[str, Callable[[int, int, Generator], pl.DataFrame]] = {
    "hit": hit,
    "singles": singles,
    "repeats": repeats,
    "bot": bot,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("out", type=Path, help="the CSV file to write")
    add("--scale", type=float, default=1.0, help=f"multiplies the {CLICK_ROWS:,} rows")
    add("--seed", type=int, default=1)
    add("--twist", choices=TWISTS, help="makes the log awkward in one way")
    args = parser.parse_args()
    if not CLICK_USERS * args.scale >= 2:
        parser.error(f"--scale {args.scale} leaves too few users")
    rng = np.random.default_rng(args.seed)
    rows, items = round(CLICK_ROWS * args.scale), round(CLICK_ITEMS * args.scale)
    log = TWISTS.get(args.twist, plain)(rows, items, rng)
    # Items are drawn by their rank in popularity, which their ids should not give away.
    log = log.with_columns(item=rng.permutation(items)[log["item"].to_numpy()])
    log.sort("timestamp", maintain_order=True).write_csv(args.out)


if __name__ == "__main__":
    main()
