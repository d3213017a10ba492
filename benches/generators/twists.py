"""Changes that make a twin harder to process, each imitating a trait of some real data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from numpy.random import Generator

from benches.generators.shapes import DAY, long_id

GIANTS = 5
GIANT_RATINGS = 50_000


def long_ids(twin: pl.DataFrame, _: Generator) -> pl.DataFrame:
    def renamed(column: str) -> pl.Expr:
        return pl.col(column).replace_strict({n: long_id(n) for n in twin[column].unique()})

    return twin.with_columns(renamed("user"), renamed("item"))


def in_order_of_time(twin: pl.DataFrame, _: Generator) -> pl.DataFrame:
    return twin.sort("timestamp", maintain_order=True)


def hit(twin: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Half of all users rate the most popular item last, so that it is their test case."""
    item = twin["item"].mode().min()
    is_fan = pl.col("user") % 2 == 0
    last = twin.filter(is_fan).group_by("user", maintain_order=True).agg(pl.max("timestamp") + DAY)
    ratings = rng.choice(twin["rating"].to_numpy(), len(last))
    last = last.with_columns(item=pl.lit(item, pl.Int64), rating=ratings).select(twin.columns)
    others = twin.filter(~is_fan | (pl.col("item") != item))
    return pl.concat([others, last]).sort("user", "item")


def hub(twin: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Everybody starts by rating one new item."""
    first = twin.group_by("user", maintain_order=True).agg(pl.min("timestamp"))
    item = pl.lit(twin["item"].to_numpy().max() + 1, pl.Int64)
    first = first.with_columns(item=item, rating=rng.choice(twin["rating"].to_numpy(), len(first)))
    return pl.concat([twin, first.select(twin.columns)]).sort("user", "item")


def giants(twin: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Adds a few users with huge histories: the most popular items, then new items as needed."""
    popular = twin["item"].value_counts().sort("count", "item", descending=True)["item"].to_numpy()
    items = np.r_[popular, popular.max() + 1 + np.arange(GIANT_RATINGS)][:GIANT_RATINGS]
    rows = GIANTS * GIANT_RATINGS
    columns = {
        "user": twin["user"].to_numpy().max() + 1 + np.repeat(np.arange(GIANTS), GIANT_RATINGS),
        "item": np.tile(items, GIANTS),
        "rating": rng.choice(twin["rating"].to_numpy(), rows),
        "timestamp": rng.choice(twin["timestamp"].to_numpy(), rows),
    }
    return pl.concat([twin, pl.DataFrame(columns)])


def repeats(twin: pl.DataFrame, _: Generator) -> pl.DataFrame:
    """Each user cycles through the first twentieth of their items, so 95% of rows are repeats."""
    rounds = pl.int_range(pl.len()) % pl.max_horizontal(1, (pl.len() + 10) // 20)
    return twin.with_columns(pl.col("item").gather(rounds).over("user"))


def stray_rating(twin: pl.DataFrame, _: Generator) -> pl.DataFrame:
    """One rating is the mean of three, which makes a scale of millions of steps."""
    return twin.with_columns(twin["rating"].scatter(len(twin) // 2, 3.333333))


def finer_scale(steps: int, twin: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Moves the ratings to a scale of 1 to `steps`, spreading each old value over its share."""
    values, ranks = np.unique(twin["rating"].to_numpy(), return_inverse=True)
    return twin.with_columns(rating=1 + (ranks + rng.random(len(twin))) * steps // len(values))


TWISTS: dict[str, Callable[[pl.DataFrame, Generator], pl.DataFrame]] = {
    "long-ids": long_ids,
    "by-time": in_order_of_time,
    "hit": hit,
    "hub": hub,
    "giants": giants,
    "repeats": repeats,
    "one-third": stray_rating,
    "100-steps": partial(finer_scale, 100),
    "2000-steps": partial(finer_scale, 2_000),
}
