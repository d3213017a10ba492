"""Print figures as Markdown."""

import os
import platform
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path


def figure(value: float) -> str:
    """Three significant digits or more from 1 upwards, and never an exponent."""
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:,.{decimals}f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] + ["---:"] * (len(header) - 1)], rows):
        print(f"| {' | '.join(row)} |", flush=True)


def cpu_model() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def print_machine() -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    print(f"CPU: {cpu_model()}. Cores: {cores}.")
