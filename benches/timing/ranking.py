"""Time the ranking test on synthetic twins of public datasets; print Markdown tables.

Run it with `benches/run ranking`. `peer` times one model on the paper's grid beside
sparse_dot_topn. `default` times a plain sweep, which runs both tests, against the rating test
alone. `grid` times 1,000 intervals against the paper's grid. Each of raisweep's runs is a whole
process that reads a CSV file. The peer's reading, splitting and pruning are not counted.
"""

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benches.harness.flags import add_binary_flag, add_twin_flags, require_positive
from benches.harness.inputs import Input
from benches.harness.measure import CommandError, Cost, median_cost, python_module, run
from benches.harness.tables import figure, print_machine, print_table
from benches.timing.paper_grid import Timing

DEFAULT_SAMPLE = 4_000
LARGE_GRID = "1d..1000d:1d"


@dataclass(frozen=True)
class RankingJob:
    model: str
    k: int
    holdout: str

    @property
    def flags(self) -> str:
        return f"--model {self.model}:{self.k} --holdout {self.holdout}"

    def time_peer(self, events: Path, sample: int) -> Timing:
        flags = [f"--k={self.k}", f"--holdout={self.holdout}", f"--sample={sample}"]
        cost, output = run([*python_module("peers.ranking_sweep"), self.model, events, *flags])
        report = json.loads(output)
        tested = report["tested"] if report["tested"] < report["cases"] else None
        return Timing(replace(cost, cpu_seconds=report["cpu_seconds"]), tested)


JOBS = {
    "user-last": RankingJob("user-knn", 200, "last"),
    "user-rolling": RankingJob("user-knn", 200, "rolling"),
    "item-last": RankingJob("item-knn", 100, "last"),
}


@cache
def time_sweep(binary: Path, events: Path, flags: str, repeats: int) -> Cost:
    # A large grid's JSON would swell this process, and with it the later runs' peak memory.
    return median_cost([binary, "sweep", events, *flags.split()], repeats)


def megabytes(cost: Cost) -> str:
    return f"{cost.peak_bytes / 1e6:,.0f}"


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.files = {twin: Input(twin, args.scale, args.seed).file() for twin in args.twins}
        self.cells = [(JOBS[name], twin) for name in args.jobs for twin in args.twins]

    def sweep(self, twin: str, flags: str) -> Cost:
        return time_sweep(self.args.binary, self.files[twin], flags, self.args.repeats)

    def beside_peer(self, job: RankingJob, twin: str) -> list[str]:
        ours = self.sweep(twin, f"{job.flags} --rai paper")
        peer = job.time_peer(self.files[twin], self.args.sample)
        return [
            f"`{job.flags}` on {twin}",
            peer.mark + figure(peer.cost.cpu_seconds),
            figure(ours.cpu_seconds),
            peer.mark + figure(peer.cost.cpu_seconds / ours.cpu_seconds),
            peer.mark + megabytes(peer.cost),
            megabytes(ours),
        ]

    def pair(self, name: str, twin: str, first: str, second: str) -> list[str]:
        """The row that compares two sweeps, given their flags."""
        one, other = self.sweep(twin, first), self.sweep(twin, second)
        seconds = [one.cpu_seconds, other.cpu_seconds, other.cpu_seconds / one.cpu_seconds]
        return [name, *map(figure, seconds), megabytes(one), megabytes(other)]

    def peer(self) -> None:
        rows = (self.beside_peer(job, twin) for job, twin in self.cells)
        title = "The paper's grid: the CPU time of sparse_dot_topn over raisweep's"
        print_pairs(title, "peer", "raisweep", rows)
        print(f"\n`~` marks a sample of {self.args.sample:,} users in each window.", end=" ")
        print("Its CPU time is extrapolated; its memory is as measured.")

    def default(self) -> None:
        rows = (self.pair(twin, twin, "--model pearson", "") for twin in self.args.twins)
        print_pairs("Both tests over the rating test alone", "`pearson`", "both", rows)

    def grid(self) -> None:
        def row(job: RankingJob, twin: str) -> list[str]:
            grids = [f"{job.flags} --rai {grid}" for grid in ("paper", LARGE_GRID)]
            return self.pair(f"`{job.flags}` on {twin}", twin, *grids)

        rows = (row(job, twin) for job, twin in self.cells)
        print_pairs("1,000 intervals over the paper's grid", "paper", "1,000", rows)


def print_pairs(title: str, first: str, second: str, rows: Iterable[list[str]]) -> None:
    header = ["job", f"{first}, s", f"{second}, s", "ratio", f"{first}, MB", f"{second}, MB"]
    print_table(title, header, rows)


PARTS = {"peer": Benchmark.peer, "default": Benchmark.default, "grid": Benchmark.grid}


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run ranking", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="default: all")
    add(
        "--sample",
        type=int,
        default=DEFAULT_SAMPLE,
        metavar="N",
        help="the most users that the peer serves in a window (default: %(default)s)",
    )
    add_twin_flags(parser)
    add_binary_flag(parser)
    args = parser.parse_args()
    require_positive(parser, args, "scale", "repeats", "sample")
    return args


def main() -> None:
    args = parse_args()
    print_machine()
    print(f"Twins at scale {args.scale:g}, seed {args.seed}.")
    print(f"Runs: the median of {args.repeats} for raisweep, and one for the peer.")
    try:
        benchmark = Benchmark(args)
        for part in args.parts:
            PARTS[part](benchmark)
    except CommandError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
