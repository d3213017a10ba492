"""Write a synthetic ratings file with the size and skew of a public dataset.

For speed and memory only: accuracy measured on a twin says nothing about real users.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benches.generators.shapes import DAY, SHAPES, Popularity, Shape
from benches.generators.twists import TWISTS

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# Each round replaces the draws that repeated an item. The longest histories may end a little short.
DRAWING_ROUNDS = 12
TASTE_FACTORS = 4


def cumulative_weights(popularity: Popularity, items: int) -> Floats:
    """The running sum of the items' weights, from the most popular item down."""
    rank = np.arange(items)
    decay = np.exp(-rank / (popularity.tail * items))
    return np.cumsum((rank + popularity.offset) ** -popularity.power * decay)


def draw_pairs(shape: Shape, users: int, items: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Distinct (user, item) pairs, grouped by user, in the order in which they are rated."""
    histories = shape.histories
    excess = rng.lognormal(np.log(histories.median_excess), histories.sigma, users)
    longest = min(histories.longest, items // 3) if shape.catalogue_scales else histories.longest
    wanted = np.minimum(histories.shortest + excess.astype(np.int64), longest)
    cdf = cumulative_weights(shape.popularity, items)
    keys = np.empty(0, np.int64)
    for _ in range(DRAWING_ROUNDS):
        missing = wanted - np.bincount(keys // items, minlength=users)
        user = np.repeat(np.arange(users), missing)
        item = np.searchsorted(cdf, rng.random(len(user)) * cdf[-1])
        keys = np.sort(np.concatenate([keys, user * items + item]), kind="stable")
        keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    # As in the real data, the best-known items tend to come early in a history.
    lateness = rng.random(len(keys)) + 0.0035 * np.log1p(keys % items)
    keys = keys[np.argsort(keys // items + lateness / 2)]
    return keys // items, rng.permutation(items)[keys % items]


def draw_times(shape: Shape, user: Ints, rng: np.random.Generator) -> Ints:
    """Bursts of ratings seconds apart, separated by log-normal abstentions."""
    length = np.bincount(user)
    odds = shape.returning / (1 - shape.returning) * (length / np.median(length)) ** 0.9
    returning = rng.random(len(length)) < odds / (1 + odds)
    pause = returning[user] & (rng.random(len(user)) < shape.pauses_per_rating)
    pace = (6 * DAY * rng.lognormal(0, 0.8, len(length)) * np.minimum(1, 300 / length))[user]
    abstention = np.minimum(pace * rng.lognormal(0, 1.8, len(user)), 1500 * DAY)
    within_burst = rng.exponential(20, len(user)) * (rng.random(len(user)) < 0.6)
    clock = np.cumsum(np.where(pause, abstention, within_burst).astype(np.int64))
    before_end = clock[np.cumsum(length) - 1][user] - clock
    time: Ints = rng.integers(1_100_000_000, 1_420_000_000, len(length))[user] - before_end
    time = np.maximum(time, 800_000_000)
    return time - time % shape.tick


def draw_ratings(shape: Shape, user: Ints, item: Ints, rng: np.random.Generator) -> Floats:
    """Biases, taste factors and noise, cut into the dataset's rating histogram."""
    users, items = int(user.max()) + 1, int(item.max()) + 1
    score = rng.normal(0, 0.75, len(user))
    score += rng.normal(0, 0.45, users)[user] + rng.normal(0, 0.45, items)[item]
    for _ in range(TASTE_FACTORS):
        score += rng.normal(0, 0.45, users)[user] * rng.normal(0, 0.45, items)[item]
    share = np.cumsum(list(shape.shares.values()))
    edges = np.quantile(score[::7], share[:-1] / share[-1])
    return np.array(list(shape.shares), np.float64)[np.searchsorted(edges, score)]


def draw_twin(shape: Shape, scale: float, rng: np.random.Generator) -> pl.DataFrame:
    items = round(shape.items * scale) if shape.catalogue_scales else shape.items
    user, item = draw_pairs(shape, round(shape.users * scale), items, rng)
    rating = draw_ratings(shape, user, item, rng)
    timestamp = draw_times(shape, user, rng)
    columns = {"user": user + 1, "item": item + 1, "rating": rating, "timestamp": timestamp}
    return pl.DataFrame(columns).sort("user", "item")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("out", type=Path, help="the CSV file to write")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="multiplies the users and, for books, the items"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--twist", choices=TWISTS, help="makes the twin awkward in one way")
    args = parser.parse_args()
    shape = SHAPES[args.shape]
    if not shape.users * args.scale >= 1:
        parser.error(f"--scale {args.scale} leaves no users")
    rng = np.random.default_rng(args.seed)
    twin = draw_twin(shape, args.scale, rng)
    (TWISTS[args.twist](twin, rng) if args.twist else twin).write_csv(args.out)


if __name__ == "__main__":
    main()
