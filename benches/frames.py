"""Time the Python package on a twin in a DataFrame, beside the command line and pandas.

Run it with `benches/run frames`. Loading the DataFrame counts for nobody.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import pandas as pd
import raisweep

from compare import cached_twin, figure, print_table
from measure import median_cost
from shapes import DAY, SHAPES

Seconds = tuple[float, float]  # CPU and wall


def timed(job: Callable[[], object], repeats: int) -> Seconds:
    runs = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        job()
        runs.append((time.process_time() - cpu, time.perf_counter() - wall))
    return statistics.median(cpu for cpu, _ in runs), statistics.median(wall for _, wall in runs)


def prune_in_pandas(table: pd.DataFrame, days: float, without_repeats: bool) -> pd.DataFrame:
    """Listing 1. Even `without_repeats`, it is spared the hash that orders tied times."""
    if without_repeats:
        table = table.sort_values(["timestamp", "rating"])
        table = table.drop_duplicates(["user", "item"], keep="last")
    table = table.sort_values(["user", "timestamp"])
    gap_to_next = (table.groupby("user").timestamp.shift(-1) - table.timestamp).fillna(0)
    return table[gap_to_next[::-1].groupby(table.user[::-1]).cummax()[::-1] <= days * DAY]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run frames", description=__doc__)
    parser.add_argument("--twin", choices=SHAPES, default="ml-20m")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the twin's users")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each job, for a median")
    args = parser.parse_args()
    path = cached_twin(args.twin, args.scale, seed=1)
    table = pd.read_csv(path, engine="pyarrow")

    command = median_cost([sys.executable, "-m", "raisweep", "sweep", path], args.repeats)
    costs = {"`raisweep sweep` of the CSV": (command.cpu_seconds, command.wall_seconds)}
    kept: list[pd.Index] = []
    jobs: dict[str, Callable[[], object]] = {
        "`sweep` of the DataFrame": lambda: raisweep.sweep(table, quiet=True),
        "`prune` of the DataFrame": lambda: kept.append(
            raisweep.prune(table, 60, quiet=True).index
        ),
        "pandas: drop repeated pairs, sort, prune": lambda: kept.append(
            prune_in_pandas(table, 60, without_repeats=True).index
        ),
        "pandas: sort, prune": lambda: prune_in_pandas(table, 60, without_repeats=False),
    }
    costs |= {name: timed(job, args.repeats) for name, job in jobs.items()}
    if not kept[0].equals(kept[-1].sort_values()):
        raise SystemExit("error: raisweep and pandas kept different rows")
    rows = [[name, *map(figure, seconds)] for name, seconds in costs.items()]
    print_table(args.twin, ["job", "CPU seconds", "wall seconds"], rows)


if __name__ == "__main__":
    main()
