"""Model how raisweep would run on 64 cores, and on 16 nodes of those. Linux only.

Run it with `benches/run scaling`, on a quiet machine.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from benches.harness.flags import add_binary_flag, require_positive
from benches.harness.inputs import Input
from benches.harness.measure import Command, CommandError, Cost, run
from benches.harness.tables import figure, print_machine, print_table
from benches.harness.watchers import Moment, Parallelism, cpu_seconds, modelled_seconds
from benches.timing.cluster import time_sweep

NODES, CORES = 16, 64
# raisweep reads and prepares on at most so many threads, so any more are running tasks.
LARGEST_POOL = 128
# What a thread waits for each of its tasks: a call to fetch it, and one to deliver the result.
NETWORK_SECONDS = 2 * 0.0005

TWINS = ["ml-20m", "books"]
COMMANDS = [
    "sweep --model pearson",
    "sweep --model user-knn",
    "sweep --model pearson --drift",
    "import --out out.store",
    "prune --rai 60d --out out.csv",
]


def watch(command: Command, threads: int, folder: Path | None = None) -> tuple[list[Moment], Cost]:
    watcher = Parallelism()
    cost, _ = run(["nice", "-n", "19", *command, f"--threads={threads}"], folder, watcher)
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


def split_phases(moments: list[Moment]) -> tuple[list[Moment], list[Moment]]:
    """A sweep's moments of preparation, and those of its tasks.

    What follows the last task is left out: it frees the index, which no other node waits for.
    """
    stretches = groupby(range(len(moments)), lambda at: moments[at].threads > LARGEST_POOL + 1)
    first = max((list(places) for is_wide, places in stretches if is_wide), key=len, default=[0])[0]
    # The pool's threads, the main one and the one for signals outlive those of the tasks.
    working = [at for at, moment in enumerate(moments) if moment.all_threads > LARGEST_POOL + 2]
    return moments[:first], moments[first : max(working, default=len(moments)) + 2]


def print_many_nodes(args: argparse.Namespace) -> None:
    """Runs the rating test with as many threads as the cluster has cores, and so its batches."""
    sweep: Command = ["sweep", Input("netflix", args.scale, args.seed).store(args.binary)]
    with tempfile.TemporaryDirectory() as folder:
        command: Command = [args.binary, *sweep, "--model=pearson", "--out=out"]
        moments, _ = watch(command, NODES * CORES, Path(folder))
        tasks = json.loads(Path(folder, "out", "run.json").read_text())["tasks"]
    before, during = split_phases(moments)
    on_node = [replace(moment, threads=min(moment.threads, CORES)) for moment in before]
    per_task = check_on_workers(args)

    preparing, working = modelled_seconds(on_node), modelled_seconds(during)
    waiting = NETWORK_SECONDS * tasks / (NODES * CORES)
    # The coordinator serves on an eighth of its cores.
    serving = per_task * tasks / (CORES / 8)
    seconds = preparing + max(working + waiting, serving)
    busy = (NODES * cpu_seconds(before) + cpu_seconds(during)) / (NODES * CORES * seconds)
    rows = [
        ["tasks", f"{tasks:,}"],
        ["each node prepares: CPU s", figure(cpu_seconds(before))],
        ["each node prepares: modelled s", figure(preparing)],
        ["the tasks: CPU s", figure(cpu_seconds(during))],
        ["the tasks: modelled s", figure(working)],
        ["a thread waits for the network: assumed s", figure(waiting)],
        ["the coordinator serves meanwhile: modelled s", figure(serving)],
        ["the cores are busy", f"{busy:.0%}"],
    ]
    print_table(f"The Netflix twin on {NODES} nodes of {CORES} cores", ["part", "figure"], rows)


def check_on_workers(args: argparse.Namespace) -> float:
    """Compares the model's CPU time with real workers'. Returns the coordinator's for a task."""
    store = Input("ml-20m", args.scale, args.seed).store(args.binary)
    sweep: Command = ["sweep", store, "--model=pearson"]
    local, _ = run([args.binary, *sweep, f"--threads={CORES}"])
    # One block of about 128 is nearly all preparation.
    prepared, _ = run([args.binary, *sweep, "--threads=1", "--part=1/9999", "--out=out"])
    preparing = prepared.cpu_seconds - local.cpu_seconds / 128
    real = time_sweep(args.binary, sweep, CORES)
    per_task = real.coordinator_seconds / real.tasks
    rows = [
        ["the workers' CPU s, modelled", figure(local.cpu_seconds + (CORES - 1) * preparing)],
        ["the workers' CPU s, measured", figure(real.workers_seconds)],
        ["the coordinator's CPU ms for a task, with its start", figure(1e3 * per_task)],
        ["kB of traffic for a task", figure(real.traffic_bytes / real.tasks / 1e3)],
    ]
    print_table(f"The ML-20M twin on {CORES} real workers", ["part", "figure"], rows)
    return per_task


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
