"""Model how raisweep would run on 64 cores, and on 16 nodes of those. Linux only.

Run it with `benches/run scaling`, on a quiet machine.
"""

import argparse
import heapq
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benches.harness.flags import add_binary_flag, require_positive
from benches.harness.inputs import Input
from benches.harness.measure import Command, CommandError, Cost, run
from benches.harness.tables import figure, print_machine, print_table
from benches.harness.watchers import Moment, Parallelism, cpu_seconds, modelled_seconds
from benches.timing.cluster import time_sweep

NODES, CORES = 16, 64
# What a thread waits for each of its batches: a call to fetch it, and one to deliver the result.
NETWORK_SECONDS = 2 * 0.0005

TWINS = ["ml-20m", "books"]
COMMANDS = [
    "sweep --model pearson",
    "sweep --model user-knn",
    "sweep --model pearson --drift",
    "import --out out.store",
    "prune --rai 60d --out out.csv",
]


def watch(command: Command, threads: int) -> tuple[list[Moment], Cost]:
    watcher = Parallelism()
    cost, _ = run(["nice", "-n", "19", *command, f"--threads={threads}"], None, watcher)
    return watcher.moments, cost


def one_node(command: Command, repeats: int) -> str:
    """The best modelled speed-up, and the peak memory over that with two threads."""
    runs = [watch(command, CORES) for _ in range(repeats)]
    speed_up = max(cpu_seconds(moments) / modelled_seconds(moments) for moments, _ in runs)
    usual, _ = run([*command, "--threads=2"])
    return f"{figure(speed_up)} ({figure(runs[0][1].peak_bytes / usual.peak_bytes)})"


def print_one_node(args: argparse.Namespace) -> None:
    def row(line: str) -> list[str]:
        name, *flags = line.split()
        files = [Input(twin, args.scale, args.seed).file() for twin in TWINS]
        cells = [one_node([args.binary, name, file, *flags], args.repeats) for file in files]
        return [f"`{line}`", *cells]

    title = f"Modelled speed-up with {CORES} threads, from CSV (peak memory over two threads')"
    print_table(title, ["command", *TWINS], map(row, COMMANDS))


@contextmanager
def batch_log() -> Iterator[Path]:
    """A file in which each raisweep started meanwhile logs its batches. The first creates it."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RAISWEEP_BATCH_LOG"] = path = f"{folder}/batches"
        try:
            yield Path(path)
        finally:
            del os.environ["RAISWEEP_BATCH_LOG"]


def batch_seconds(log: Path) -> list[float]:
    """Each batch's CPU time, in the order in which they were handed out."""
    lines = sorted(
        (int(first), cost) for first, cost in map(str.split, log.read_text().splitlines())
    )
    return [float(cost) for _, cost in lines]


def preparation(sweep: Command, threads: int) -> list[Moment]:
    """The moments of a sweep until it finishes its first batch, so a little more than its start."""
    watcher = Parallelism()
    with batch_log() as log:

        def until_first_batch(pid: int) -> None:
            if log.exists():
                time.sleep(0.05)
            else:
                watcher(pid)

        flags = [f"--threads={threads}", "--part=1/9999", "--out=out"]
        run(["nice", "-n", "19", *sweep, *flags], None, until_first_batch)
    return watcher.moments


def finishing_time(batches: list[float], threads: int) -> float:
    """When the last batch ends, if each goes to the thread that is free first."""
    free_at = [0.0] * threads
    for seconds in batches:
        heapq.heapreplace(free_at, free_at[0] + seconds + NETWORK_SECONDS)
    return max(free_at)


def print_many_nodes(args: argparse.Namespace) -> None:
    """Runs the rating test with as many threads as the cluster has cores, to get its batches."""
    store = Input("netflix", args.scale, args.seed).store(args.binary)
    sweep: Command = [args.binary, "sweep", store, "--model=pearson"]
    with batch_log() as log:
        run([*sweep, f"--threads={NODES * CORES}"])
        batches = batch_seconds(log)
    start = min((preparation(sweep, CORES) for _ in range(args.repeats)), key=modelled_seconds)
    # The coordinator serves on an eighth of its cores.
    serving = check_on_workers(args) * len(batches) / (CORES / 8)
    working = finishing_time(batches, NODES * CORES)
    seconds = modelled_seconds(start) + max(working, serving)
    busy = (NODES * cpu_seconds(start) + sum(batches)) / (NODES * CORES * seconds)
    rows = [
        ["each node prepares: CPU s", figure(cpu_seconds(start))],
        ["each node prepares: modelled s", figure(modelled_seconds(start))],
        ["batches", f"{len(batches):,}"],
        ["all batches: CPU s", figure(sum(batches))],
        ["the longest batch: CPU s", figure(max(batches))],
        ["all batches: modelled s", figure(working)],
        ["the coordinator serves meanwhile: modelled s", figure(serving)],
        ["the cores are busy", f"{busy:.0%}"],
        ["the cores are busy with batches", f"{sum(batches) / (NODES * CORES * seconds):.0%}"],
    ]
    print_table(f"The Netflix twin on {NODES} nodes of {CORES} cores", ["part", "figure"], rows)


def check_on_workers(args: argparse.Namespace) -> float:
    """Compares the model's CPU times with real workers'. Returns the coordinator's for a batch."""
    store = Input("ml-20m", args.scale, args.seed).store(args.binary)
    sweep: Command = ["sweep", store, "--model=pearson"]
    with batch_log() as log:
        local, _ = run([args.binary, *sweep, f"--threads={CORES}"])
        modelled = sum(batch_seconds(log))
    with batch_log() as log:
        real = time_sweep(args.binary, sweep, CORES)
        batches = batch_seconds(log)
    preparing = (real.workers_seconds - sum(batches)) / CORES
    per_batch = real.coordinator_seconds / len(batches)
    rows = [
        ["all batches: CPU s", figure(modelled), figure(sum(batches))],
        ["a process's other CPU s", figure(local.cpu_seconds - modelled), figure(preparing)],
        ["the coordinator's CPU ms for a batch, with its start", "", figure(1e3 * per_batch)],
        ["kB of traffic for a batch", "", figure(real.traffic_bytes / len(batches) / 1e3)],
    ]
    header = ["part", f"one process of {CORES} threads", f"{CORES} real workers"]
    print_table("The model's parts on the ML-20M twin", header, rows)
    return per_batch


PARTS = {"node": print_one_node, "cluster": print_many_nodes}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run scaling", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: both")
    add("--scale", type=float, default=1.0, help="multiplies the twins' users (default: 1)")
    add("--seed", type=int, default=1, help="of the twins (default: 1)")
    add("--repeats", type=int, default=3, help="runs on one node, for the best (default: 3)")
    add_binary_flag(parser)
    args = parser.parse_args()
    require_positive(parser, args, "scale", "repeats")
    print_machine()
    try:
        for part in args.parts:
            PARTS[part](args)
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
