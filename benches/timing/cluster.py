"""Time sweeps on a coordinator and workers, all on this machine, with one shard and with many.

Run it with `benches/run cluster`.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benches.generators.shapes import SHAPES
from benches.harness.flags import add_binary_flag
from benches.harness.inputs import Input
from benches.harness.measure import Command, CommandError, Cost, run
from benches.harness.tables import figure, print_table
from benches.harness.watchers import OwnMemory

JOBS = {
    "all": "--model pearson --k all",
    "global": "--model pearson --k 20 --neighbours global",
    "user-knn": "--model user-knn",
}


def run_cluster(
    binary: Path,
    words: Command,
    workers: int,
    folder: Path,
    memory: tuple[OwnMemory, OwnMemory] | tuple[None, None] = (None, None),
) -> tuple[Cost, list[Cost], str]:
    """Runs a command on one-thread workers. Returns its cost, each worker's, and its output.

    `memory` watches the coordinator and the workers.
    """
    with tempfile.TemporaryDirectory() as private, ThreadPoolExecutor(workers) as pool:
        join = Path(private, "join")
        worker: Command = [binary, "worker", "--join", join, "--threads", "1"]
        started = [pool.submit(run, worker, None, memory[1]) for _ in range(workers)]
        listening: Command = [binary, *words, "--listen", "127.0.0.1:0", "--join-file", join]
        cost, output = run(listening, folder, memory[0])
        return cost, [each.result()[0] for each in started], output


@dataclass(frozen=True)
class ClusterRun:
    report: str
    tasks: int
    coordinator_seconds: float
    workers_seconds: float
    traffic_bytes: int

    @property
    def cpu_seconds(self) -> float:
        return self.coordinator_seconds + self.workers_seconds


def time_sweep(
    binary: Path,
    sweep: Command,
    workers: int,
    memory: tuple[OwnMemory, OwnMemory] | tuple[None, None] = (None, None),
) -> ClusterRun:
    with tempfile.TemporaryDirectory() as folder:
        words: Command = [*sweep, "--json", "--out", "out"]
        ours, theirs, report = run_cluster(binary, words, workers, Path(folder), memory)
        record = json.loads(Path(folder, "out", "run.json").read_text())
    traffic = sum(each["bytes_in"] + each["bytes_out"] for each in record["workers"])
    seconds = sum(each.cpu_seconds for each in theirs)
    return ClusterRun(report, record["tasks"], ours.cpu_seconds, seconds, traffic)


def compare_shards(binary: Path, sweep: Command, shards: int) -> list[str]:
    """The cells of one job's row."""
    whole_memory, coordinator, worker = OwnMemory(), OwnMemory(), OwnMemory()
    whole = time_sweep(binary, sweep, 2, (OwnMemory(), whole_memory))
    sharded = time_sweep(binary, [*sweep, f"--shards={shards}"], 2, (coordinator, worker))
    if sharded.report != whole.report:
        raise CommandError(f"{shards} shards gave another answer")
    return [
        figure(whole.cpu_seconds),
        figure(sharded.cpu_seconds / whole.cpu_seconds),
        f"{sharded.coordinator_seconds / sharded.cpu_seconds:.1%}",
        figure(coordinator.peak_bytes / 1e6),
        f"{figure(whole_memory.peak_bytes / 1e6)}, {figure(worker.peak_bytes / 1e6)}",
        figure(sharded.traffic_bytes / 1e6),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run cluster", description=__doc__)
    add = parser.add_argument
    add("--twin", choices=SHAPES, default="ml-20m", help="default: ml-20m")
    add("--scale", type=float, default=1.0, help="multiplies the twin's users (default: 1)")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="default: all three")
    add("--shards", type=int, default=16, help="default: 16")
    add_binary_flag(parser)
    args = parser.parse_args()
    try:
        store = Input(args.twin, args.scale, seed=1).store(args.binary)
        sweeps: dict[str, Command] = {
            JOBS[job]: ["sweep", store, *JOBS[job].split()] for job in args.jobs
        }
        print_table(
            f"From a store, on two workers of one thread, with {args.shards} shards",
            [
                "job",
                "CPU s with one shard",
                "CPU time over that",
                "coordinator's share",
                "coordinator's MB",
                "a worker's MB, with one shard and with these",
                "traffic in MB",
            ],
            (
                [f"`{flags}`", *compare_shards(args.binary, sweep, args.shards)]
                for flags, sweep in sweeps.items()
            ),
        )
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
