"""Time `import` beside Polars and `prune` beside pandas, at a tenth of a twin and at all of it.

Run it with `benches/run files`.
"""

import argparse
import filecmp
import sys
import tempfile
from pathlib import Path

from compare import BENCHES, TARGET, cached_twin, figure, print_table
from measure import Command, CommandError, Cost, median_cost
from shapes import SHAPES

PEERS = {"`import`": "Polars: `read_csv`, `sort`", "`prune`": "pandas: read, prune, write"}


def time_jobs(binary: Path, ratings: Path, repeats: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        store, ours, theirs = (Path(folder, name) for name in ("store", "ours.csv", "theirs.csv"))
        peer: Command = [sys.executable, BENCHES / "table_peer.py"]
        jobs: dict[str, Command] = {
            "`import`": [binary, "import", ratings, "--out", store],
            PEERS["`import`"]: [*peer, "polars", ratings],
            "`prune`": [binary, "prune", ratings, "--rai", "60d", "--out", ours],
            PEERS["`prune`"]: [*peer, "pandas", ratings, "--days", "60", "--out", theirs],
            "`inspect` of the store": [binary, "inspect", store],
        }
        costs = {name: median_cost(command, repeats) for name, command in jobs.items()}
        if not filecmp.cmp(ours, theirs, shallow=False):
            raise CommandError("raisweep and pandas kept different rows")
    return costs


def print_twin(twin: str, tenth: dict[str, Cost], whole: dict[str, Cost]) -> None:
    rows = [
        [
            name,
            figure(cost.cpu_seconds),
            f"{cost.peak_bytes / 1e6:,.0f}",
            figure(whole[PEERS[name]].cpu_seconds / cost.cpu_seconds) if name in PEERS else "",
            figure(cost.cpu_seconds / tenth[name].cpu_seconds),
            figure(cost.peak_bytes / tenth[name].peak_bytes),
        ]
        for name, cost in whole.items()
    ]
    header = ["job", "CPU seconds", "peak MB", "peer's CPU time over ours"]
    print_table(twin, [*header, "CPU time over a tenth's", "memory over a tenth's"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run files", description=__doc__)
    parser.add_argument("--twins", nargs="+", choices=SHAPES, default=["ml-20m", "books"])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the twins' users")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each job, for a median")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "raisweep")
    args = parser.parse_args()
    try:
        for twin in args.twins:
            tenth, whole = (
                time_jobs(args.binary.absolute(), cached_twin(twin, scale, seed=1), args.repeats)
                for scale in (args.scale / 10, args.scale)
            )
            print_twin(twin, tenth, whole)
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
