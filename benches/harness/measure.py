"""Run a command and read what it cost from the kernel.

On Linux a child's peak memory is never reported below its parent's. So the process that imports
this module must stay small: no numpy, and no ratings.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

ROOT = Path(__file__).resolve().parents[2]

Command = Sequence[str | Path]


class CommandError(Exception):
    """A benchmark cannot go on, most often because a command did not start or succeed."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float  # user and system, over all threads
    wall_seconds: float
    peak_bytes: float


def python_module(name: str) -> Command:
    """The command that runs a module of `benches`, such as `generators.twins`."""
    return [sys.executable, "-m", f"benches.{name}"]


def run(
    command: Command, folder: Path | None = None, watch: Callable[[int], None] | None = None
) -> tuple[Cost, str]:
    """The cost and standard output of one run in a folder, by default an empty one.

    `watch` is called with the process's id again and again, until the process ends.
    """
    shown = shlex.join(map(str, command))
    print(f"$ {shown:.200}", file=sys.stderr)
    # A child finds `benches` through PYTHONPATH, since it doesn't run in the repository's root.
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": paths}
    with (
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+", errors="replace") as messages,
    ):
        started = time.perf_counter()
        try:
            child = subprocess.Popen(
                command, cwd=folder or empty, env=environment, stdout=output, stderr=messages
            )
        except OSError as error:
            raise CommandError(f"cannot run {shown}: {error.strerror}") from error
        while watch and not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            watch(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            messages.seek(0)
            raise CommandError(
                f"{shown} ended with status {child.returncode}\n{messages.read()}".rstrip()
            )
        output.seek(0)
        cost = Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * MAXRSS_BYTES)
        return cost, output.read()


def best_seconds(once: Callable[[], float]) -> float:
    """The seconds of one run, or of the quickest of three if the first takes under three."""
    first = once()
    return min(first, once(), once()) if first < 3 else first


def median_cost(command: Command, repeats: int) -> Cost:
    costs = [run(command)[0] for _ in range(repeats)]
    return Cost(
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        wall_seconds=statistics.median(cost.wall_seconds for cost in costs),
        peak_bytes=statistics.median(cost.peak_bytes for cost in costs),
    )
