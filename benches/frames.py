"""Print the CPU seconds of one call on a table in memory, without those of loading it."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import raisweep

from table_peer import prune

CALLS: dict[str, Callable[[pl.DataFrame, list[str]], object]] = {
    "sweep": lambda table, _: raisweep.sweep(table, quiet=True),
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
    CALLS[args.call](table, args.users)
    print(time.process_time() - started)


if __name__ == "__main__":
    main()
