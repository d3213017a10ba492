"""The jobs of `import`, `prune` and `inspect`, as people do them with Polars.

Polars is spared some of raisweep's work: numbering ids, ordering tied times, finding repeated
pairs, and writing a store.
"""

import argparse
from pathlib import Path

import polars as pl

from benches.generators.shapes import DAY

COLUMNS = ["user", "item", "rating", "timestamp"]


def read(path: Path) -> pl.DataFrame:
    match path.suffix:
        case ".parquet":
            return pl.read_parquet(path)
        case ".jsonl":
            return pl.read_ndjson(path)
        case ".dat":
            table = pl.read_csv(path, has_header=False, separator=":", columns=[0, 2, 4, 6])
            return table.rename(dict(zip(table.columns, COLUMNS, strict=True)))
        case ".txt":
            schema = {"user": pl.String, "rating": pl.Float64, "timestamp": pl.Date}
            table = pl.read_csv(path, has_header=False, schema=schema, missing_columns="insert")
            item = pl.when(pl.col("rating").is_null()).then("user").forward_fill()
            return table.with_columns(item=item).drop_nulls()
        case _:
            return pl.read_csv(path, try_parse_dates=True)


def with_gaps(table: pl.DataFrame) -> pl.DataFrame:
    """The rows sorted by user and time, with the seconds since each user's previous rating."""
    is_same_user = pl.col("user") == pl.col("user").shift()
    gap = pl.when(is_same_user).then(pl.col("timestamp").diff())
    return table.sort("user", "timestamp").with_columns(gap=gap)


def prune(table: pl.DataFrame, days: float) -> pl.DataFrame:
    """Drops each user's rows before their last long pause, and keeps the order of the rest."""
    returns = with_gaps(table.select("user", "timestamp")).filter(pl.col("gap") > days * DAY)
    since = returns.group_by("user").agg(since=pl.max("timestamp"))
    table = table.join(since, on="user", how="left", maintain_order="left")
    return table.filter(pl.col("timestamp") >= pl.col("since").fill_null(0)).drop("since")


def inspect(table: pl.DataFrame) -> pl.DataFrame:
    counts = pl.exclude("timestamp", "gap").n_unique()
    return with_gaps(table).select(counts, pl.col("gap").quantile(0.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["import", "prune", "inspect"])
    parser.add_argument("ratings", type=Path)
    args = parser.parse_args()
    table = read(args.ratings)
    match args.job:
        case "import":
            table.sort("user", "timestamp")
        case "prune":
            prune(table, days=60).write_csv("out.csv")
        case "inspect":
            print(inspect(table))


if __name__ == "__main__":
    main()
