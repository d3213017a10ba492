"""Time the rating test beside its peers on synthetic twins of public datasets; print Markdown.

Every job is a whole process that reads a CSV file and sweeps the paper's 11 settings.
"""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benches.generators.shapes import SHAPES
from benches.harness.flags import add_binary_flag, add_twin_flags, require_positive
from benches.harness.inputs import Input
from benches.harness.measure import CommandError, Cost, median_cost, python_module, run
from benches.harness.tables import figure, print_machine, print_table
from benches.harness.versions import rating_test_flags

LONGEST_WHOLE_RUN_SECONDS = 300
SAMPLE_SECONDS = 60


@dataclass(frozen=True)
class Peer:
    flags: tuple[str, ...]
    job: str
    rough_seconds: dict[str, float]  # of a whole run on each full-size twin; only sizes the sample


PEERS = {
    "sparse_dot_topn": Peer(
        flags=("--k", "20"),
        job="f32 cosine, global top 20",
        rough_seconds={"ml-20m": 5_300, "books": 140, "ml-1m": 11},
    ),
    "scipy": Peer(
        flags=(),
        job="Eq. 3, all raters",
        rough_seconds={"ml-20m": 17_000, "books": 600, "ml-1m": 38},
    ),
}
JOBS = {
    "raisweep (default, `--k all`)": (),
    "raisweep `--k 20`": ("--k", "20"),
    "raisweep `--k 20 --neighbours global`": ("--k", "20", "--neighbours", "global"),
}


@dataclass(frozen=True)
class Timing:
    cost: Cost
    sample: int | None = None  # users tested, if the CPU time is extrapolated

    @property
    def mark(self) -> str:
        return "" if self.sample is None else "~"


@dataclass(frozen=True)
class Results:
    """Everything measured on one twin."""

    timings: dict[str, Timing]  # by name of job or peer
    one_thread: Cost
    two_threads: Cost


def default_sample(peer: str, twin: str, scale: float) -> int | None:
    """How many users to test, or None if a whole run is short enough."""
    # Each user is compared with every other.
    seconds = PEERS[peer].rough_seconds[twin] * scale**2
    if seconds <= LONGEST_WHOLE_RUN_SECONDS:
        return None
    return math.ceil(SHAPES[twin].users * scale * SAMPLE_SECONDS / seconds)


def time_peer(peer: str, ratings: Path, sample: int | None) -> Timing:
    sampling = [] if sample is None else ["--sample", str(sample)]
    cost, output = run(
        [*python_module("peers.knn_sweep"), peer, ratings, *PEERS[peer].flags, *sampling]
    )
    report = json.loads(output)
    if report["tested"] == report["users"]:
        return Timing(cost)
    whole_seconds = cost.cpu_seconds + report["skipped_cpu_seconds"]
    return Timing(replace(cost, cpu_seconds=whole_seconds), report["tested"])


def time_twin(twin: str, args: argparse.Namespace) -> Results:
    ratings = Input(twin, args.scale, args.seed).file()

    def sweep(*flags: str) -> Cost:
        words = ["--json", *rating_test_flags(args.binary), *flags]
        return median_cost([args.binary, "sweep", ratings, *words], args.repeats)

    timings = {job: Timing(sweep(*flags)) for job, flags in JOBS.items()}
    one_thread, two_threads = sweep("--threads", "1"), sweep("--threads", "2")
    for peer in args.peers:
        sample = args.sample or default_sample(peer, twin, args.scale)
        timings[peer] = time_peer(peer, ratings, sample)
    return Results(timings, one_thread, two_threads)


def label(name: str) -> str:
    return f"{name} ({PEERS[name].job})" if name in PEERS else name


def print_comparison(results: dict[str, Results], peers: Sequence[str]) -> None:
    header = ["job", *results]
    twins = [each.timings for each in results.values()]

    def seconds(timing: Timing) -> str:
        return timing.mark + figure(timing.cost.cpu_seconds)

    def ratio(peer: Timing, ours: Timing) -> str:
        return peer.mark + figure(peer.cost.cpu_seconds / ours.cost.cpu_seconds)

    def megabytes(timing: Timing) -> str:
        return f"{timing.mark}{timing.cost.peak_bytes / 1e6:,.0f}"

    names = [*JOBS, *peers]
    rows = [[label(name), *(seconds(twin[name]) for twin in twins)] for name in names]
    print_table("CPU seconds", header, rows)
    for peer in peers:
        rows = [[job, *(ratio(twin[peer], twin[job]) for twin in twins)] for job in JOBS]
        print_table(f"CPU time of {label(peer)} over raisweep's", header, rows)
    rows = [[label(name), *(megabytes(twin[name]) for twin in twins)] for name in names]
    print_table("Peak resident memory, MB", header, rows)


def print_samples(results: dict[str, Results]) -> None:
    samples = [
        f"- {name} on {twin}: {timing.sample:,} users"
        for twin, each in results.items()
        for name, timing in each.timings.items()
        if timing.sample is not None
    ]
    if samples:
        print("\n`~` marks a sample. Its CPU time is extrapolated; its memory is as measured.\n")
        print("\n".join(samples))


def print_scaling(results: dict[str, Results]) -> None:
    rows = []
    for twin, each in results.items():
        one, two = each.one_thread.wall_seconds, each.two_threads.wall_seconds
        rows.append([twin, figure(one), figure(two), figure(one / two)])
    header = ["twin", "`--threads 1`", "`--threads 2`", "speed-up"]
    print_table("Wall seconds of the default job", header, rows)


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    add = parser.add_argument
    add_twin_flags(parser)
    add(
        "--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: both; may be empty"
    )
    add(
        "--sample",
        type=int,
        metavar="N",
        help="users that every peer tests (default: all, unless that takes over five minutes)",
    )
    add_binary_flag(parser)
    args = parser.parse_args()
    require_positive(parser, args, "scale", "repeats", "sample")
    return args


def main() -> None:
    args = parse_args()
    try:
        results = {twin: time_twin(twin, args) for twin in args.twins}
    except CommandError as error:
        sys.exit(f"error: {error}")
    print_machine()
    print(f"Twins at scale {args.scale:g}, seed {args.seed}.")
    print(f"Runs: the median of {args.repeats} for raisweep, and one for each peer.")
    print_comparison(results, args.peers)
    print_samples(results)
    print_scaling(results)


if __name__ == "__main__":
    main()
