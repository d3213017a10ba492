"""Time a sweep on a coordinator and workers, all on this machine, against the local run.

Run it with `benches/run cluster`.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benches.harness.flags import add_binary_flag
from benches.harness.inputs import Input
from benches.harness.measure import Command, CommandError, Cost, run
from benches.harness.tables import figure, print_table
from benches.harness.versions import rating_test_flags

# Each layout is a number of workers and a number of shards.
LAYOUTS = [(2, 1), (2, 16), (64, 1)]


def run_cluster(
    binary: Path, words: Command, workers: int, folder: Path
) -> tuple[Cost, list[Cost], str]:
    """Runs a command on one-thread workers. Returns its cost, each worker's, and its output."""
    with tempfile.TemporaryDirectory() as private, ThreadPoolExecutor(workers) as pool:
        join = Path(private, "join")
        worker: Command = [binary, "worker", "--join", join, "--threads", "1"]
        started = [pool.submit(run, worker) for _ in range(workers)]
        cost, output = run([binary, *words, "--listen", "127.0.0.1:0", "--join-file", join], folder)
        return cost, [each.result()[0] for each in started], output


def time_layout(binary: Path, sweep: Command, workers: int, shards: int) -> tuple[list[float], str]:
    """The figures of one row, and the sweep's report."""
    words: Command = [*sweep, "--out", "out", "--shards", str(shards)]
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs, report = run_cluster(binary, words, workers, Path(folder))
        record = json.loads(Path(folder, "out", "run.json").read_text())
    traffic = sum(each["bytes_in"] + each["bytes_out"] for each in record["workers"])
    seconds = sum(each.cpu_seconds for each in theirs)
    return [record["tasks"], ours.cpu_seconds, seconds, traffic], report


def compare(binary: Path, sweep: Command) -> None:
    local, expected = run([binary, *sweep])
    # With every block in the checkpoint, only the coordinator's fixed cost is left.
    with tempfile.TemporaryDirectory() as out:
        run([binary, *sweep, "--out", out])
        fixed, _ = run([binary, *sweep, "--out", out])
    rows = []
    for workers, shards in LAYOUTS:
        (tasks, ours, theirs, traffic), report = time_layout(binary, sweep, workers, shards)
        if report != expected:
            raise CommandError(f"{workers} workers on {shards} shards gave another answer")
        total = ours + theirs
        rows.append(
            [
                f"{workers} workers, {shards} shard{'s' * (shards > 1)}",
                f"{tasks:,}",
                figure(total / local.cpu_seconds),
                f"{ours / total:.2%}",
                figure(1e3 * theirs / tasks),
                figure(1e3 * (ours - fixed.cpu_seconds) / tasks),
                figure(traffic / tasks / 1e3),
            ]
        )
    print(f"The local run takes {figure(local.cpu_seconds)} CPU seconds.")
    print(f"Running it again, finished, takes {figure(fixed.cpu_seconds)}.")
    header = ["layout", "tasks", "CPU time over local", "coordinator's share"]
    per_task = ["worker ms per task", "coordinator ms per task", "kB per task"]
    print_table("From a store, on single-threaded workers", header + per_task, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run cluster", description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the twin's users")
    parser.add_argument("--model", help="a ranked model to time, in place of the rating test")
    add_binary_flag(parser)
    args = parser.parse_args()
    try:
        store = Input("ml-20m", args.scale, seed=1).store(args.binary)
        model = [f"--model={args.model}"] if args.model else rating_test_flags(args.binary)
        compare(args.binary, ["sweep", store, "--json", *model])
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
