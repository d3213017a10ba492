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
from typing import TypeVar

MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

Command = Sequence[str | Path]
T = TypeVar("T")


class CommandError(Exception):
    """A command did not start, or did not succeed."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float  # user and system, over all threads
    wall_seconds: float
    peak_bytes: float


def run(command: Command, folder: Path | None = None) -> tuple[Cost, str]:
    """The cost and standard output of one run in a folder, by default an empty one."""
    shown = shlex.join(map(str, command))
    print(f"$ {shown:.200}", file=sys.stderr)
    with (
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+", errors="replace") as messages,
    ):
        started = time.perf_counter()
        try:
            child = subprocess.Popen(command, cwd=folder or empty, stdout=output, stderr=messages)
        except OSError as error:
            raise CommandError(f"cannot run {shown}: {error.strerror}") from error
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


def best_of(once: Callable[[], T], seconds: Callable[[T], float]) -> T:
    """One run, or the quickest of three if it takes under three seconds."""
    first = once()
    return min(first, once(), once(), key=seconds) if seconds(first) < 3 else first


def median_cost(command: Command, repeats: int) -> Cost:
    costs = [run(command)[0] for _ in range(repeats)]
    return Cost(
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        wall_seconds=statistics.median(cost.wall_seconds for cost in costs),
        peak_bytes=statistics.median(cost.peak_bytes for cost in costs),
    )
