"""Time the ranking test on synthetic twins of public datasets; print Markdown tables.

Run it with `benches/run ranking`. `peer` times one model on the paper's grid beside
sparse_dot_topn. `default` times a plain sweep, which runs both tests, against the rating test
alone. `grid` times 1,000 intervals against the paper's grid. `lists` times `recommend --all` beside
the peer, and `one-list` times one user's list from a store against importing that store. Each of
raisweep's runs is a whole process. The peer's reading, splitting and pruning are not counted.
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
LIST_MODELS = (("user-knn", 500), ("user-knn", 200), ("item-knn", 100))


def time_peer(module: str, *arguments: str | Path) -> Timing:
    cost, output = run([*python_module(f"peers.{module}"), *arguments])
    report = json.loads(output)
    tested = report["tested"] if report["tested"] < report["cases"] else None
    return Timing(replace(cost, cpu_seconds=report["cpu_seconds"]), tested)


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
        return time_peer("ranking_sweep", self.model, events, *flags)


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


def peer_row(name: str, peer: Timing, ours: Cost) -> list[str]:
    return [
        name,
        peer.mark + figure(peer.cost.cpu_seconds),
        figure(ours.cpu_seconds),
        peer.mark + figure(peer.cost.cpu_seconds / ours.cpu_seconds),
        peer.mark + megabytes(peer.cost),
        megabytes(ours),
    ]


def pair_row(name: str, one: Cost, other: Cost) -> list[str]:
    seconds = [one.cpu_seconds, other.cpu_seconds, other.cpu_seconds / one.cpu_seconds]
    return [name, *map(figure, seconds), megabytes(one), megabytes(other)]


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
        return peer_row(f"`{job.flags}` on {twin}", peer, ours)

    def pair(self, name: str, twin: str, first: str, second: str) -> list[str]:
        """The row that compares two sweeps, given their flags."""
        return pair_row(name, self.sweep(twin, first), self.sweep(twin, second))

    def cost(self, *arguments: str | Path) -> Cost:
        return median_cost([self.args.binary, *arguments], self.args.repeats)

    def lists(self) -> None:
        def row(model: str, k: int, twin: str) -> list[str]:
            events, sample = self.files[twin], f"--sample={self.args.sample}"
            ours = self.cost("recommend", events, "--all", f"--model={model}:{k}", "--out=out.csv")
            peer = time_peer("ranked_lists", model, events, f"--k={k}", sample)
            return peer_row(f"`{model}:{k}` on {twin}", peer, ours)

        rows = (row(*model, twin) for model in LIST_MODELS for twin in self.args.twins)
        title = "`recommend --all`: the CPU time of sparse_dot_topn over raisweep's"
        print_pairs(title, "peer", "raisweep", rows)

    def one_list(self) -> None:
        def row(twin: str) -> list[str]:
            data = Input(twin, self.args.scale, self.args.seed)
            store, user = data.store(self.args.binary), data.some_users(1)[0]
            importing = self.cost("import", data.file(), "--out=out.store")
            return pair_row(twin, importing, self.cost("recommend", store, "--user", user))

        rows = map(row, self.args.twins)
        print_pairs("One user's list from a store, over `import`", "`import`", "list", rows)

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


PARTS = {
    "peer": Benchmark.peer,
    "default": Benchmark.default,
    "grid": Benchmark.grid,
    "lists": Benchmark.lists,
    "one-list": Benchmark.one_list,
}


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
