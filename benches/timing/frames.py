"""Print the CPU seconds of one call on a table in memory, and write its result to out.csv."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import raisweep

from benches.peers.polars_tables import prune


def ranking(model: str, table: pl.DataFrame) -> Any:
    return raisweep.sweep(table, model=model, rai="paper", quiet=True).ranking


CALLS: dict[str, Callable[[pl.DataFrame, list[str]], Any]] = {
    "sweep": lambda table, _: raisweep.sweep(table, model="pearson", quiet=True).results,
    "user-knn": lambda table, _: ranking("user-knn", table),
    "item-knn": lambda table, _: ranking("item-knn", table),
    "prune": lambda table, _: raisweep.prune(table, 60, quiet=True),
    "recommend": lambda table, users: raisweep.recommend(table, users, k=20, quiet=True),
    "polars-prune": lambda table, _: prune(table, days=60),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("call", choices=CALLS)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("users", nargs="*", help="for recommend")
    args = parser.parse_args()
    table = pl.read_csv(args.ratings)
    started = time.process_time()
    result = CALLS[args.call](table, args.users)
    print(time.process_time() - started)
    pl.DataFrame(result).write_csv("out.csv")


if __name__ == "__main__":
    main()
