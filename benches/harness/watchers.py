"""Sample a running process through /proc, so on Linux only. Each class is a `watch` for `run`."""

import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class OwnMemory:
    """The most memory that a process held, without the files that it mapped."""

    peak_bytes: int = 0

    def __call__(self, pid: int) -> None:
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                self.peak_bytes = max(self.peak_bytes, 1024 * int(line.split()[1]))
        time.sleep(0.02)


@dataclass(frozen=True)
class Moment:
    cpu_seconds: float
    threads: float  # that could run


@dataclass
class Parallelism:
    """Models a process's time with a core for each of its threads.

    Each moment's CPU time is divided by the number of threads that could run in it. That finds
    serial steps and idle tails on a small machine, but not contention or the limits of memory.
    The process should run under `nice`, or its threads would crowd out the sampling.
    """

    moments: list[Moment] = field(default_factory=list)
    _runnable: int = 1
    _cpu_seconds: float = 0.0

    def __call__(self, pid: int) -> None:
        runnable = sum(map(is_runnable, Path(f"/proc/{pid}/task").iterdir()))
        cpu_clock = (~pid << 3) | 2  # Linux's id for another process's CPU clock
        cpu_seconds = time.clock_gettime(cpu_clock)
        threads = max((self._runnable + runnable) / 2, 1)
        self.moments.append(Moment(cpu_seconds - self._cpu_seconds, threads))
        self._runnable, self._cpu_seconds = runnable, cpu_seconds
        time.sleep(0.002)


def is_runnable(thread: Path) -> bool:
    try:
        return (thread / "stat").read_text().rpartition(") ")[2].startswith("R")
    except OSError:
        return False


def cpu_seconds(moments: list[Moment]) -> float:
    return sum(moment.cpu_seconds for moment in moments)


def modelled_seconds(moments: list[Moment]) -> float:
    return sum(moment.cpu_seconds / moment.threads for moment in moments)
