"""Write a twin's rows in another format or as a log, or write messages between its users."""

import argparse
import gzip
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from benches.generators.shapes import DAY

MESSAGES_PER_USER = 72
FRIENDS = 60


def gzipped(twin: pl.DataFrame, out: Path) -> None:
    out.write_bytes(gzip.compress(twin.write_csv().encode(), compresslevel=3))


def with_dates(twin: pl.DataFrame, out: Path) -> None:
    twin.with_columns(pl.from_epoch("timestamp").dt.to_string("%F %T")).write_csv(out)


def as_log(twin: pl.DataFrame, out: Path) -> None:
    twin.drop("rating").write_csv(out)


def write_lines(lines: pl.DataFrame, out: Path) -> None:
    lines.write_csv(out, include_header=False, quote_style="never")


def as_movielens(twin: pl.DataFrame, out: Path) -> None:
    write_lines(twin.select(pl.concat_str(pl.all(), separator="::")), out)


def as_netflix(twin: pl.DataFrame, out: Path) -> None:
    title = pl.when(pl.col("item").is_first_distinct()).then(pl.format("{}:\n", "item"))
    date = pl.from_epoch("timestamp").dt.date()
    line = pl.format("{}{},{},{}", title.otherwise(pl.lit("")), "user", "rating", date)
    write_lines(twin.sort("item", "user").select(line), out)


def messages(twin: pl.DataFrame, out: Path) -> None:
    """Writes messages in order of time. Most of a sender's messages go to a few friends."""
    rng, users = np.random.default_rng(1), twin["user"].unique().sort()
    number = np.arange(MESSAGES_PER_USER * len(users))
    sender = rng.integers(len(users), size=len(number))
    friend = 1 + (FRIENDS * rng.random(len(number)) ** 3).astype(np.int64)
    columns = {
        "sender": users[sender],
        "receiver": users[(sender + 7_919 * friend) % len(users)],
        "timestamp": 1_500_000_000 + 90 * DAY * number // len(number),
        "message": number,
    }
    pl.DataFrame(columns).write_csv(out)


FORMS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "log.csv": as_log,
    "csv.gz": gzipped,
    "dates.csv": with_dates,
    "dat": as_movielens,
    "netflix.txt": as_netflix,
    "jsonl": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
    "messages.csv": messages,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=FORMS)
    parser.add_argument("twin", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    FORMS[args.form](pl.read_csv(args.twin), args.out)


if __name__ == "__main__":
    main()
