"""Sweep generated data, one seed after another."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from benches.harness.measure import CommandError

Record = dict[str, Any]


@dataclass(frozen=True)
class Sweeper:
    binary: Path
    data: Path

    def each_seed(self, seeds: int, generate: partial[pl.DataFrame]) -> Iterator[int]:
        """Yields each seed after writing the rows that it generates to `self.data`."""
        shown = ", ".join(f"{name} {value}" for name, value in generate.keywords.items())
        print(f"{seeds} seeds: {shown}", file=sys.stderr)
        for seed in range(1, seeds + 1):
            generate(seed).write_csv(self.data)
            yield seed

    def sweep(self, *flags: str) -> Record:
        command = [str(self.binary), "sweep", str(self.data), "--json", "--threads=1", *flags]
        try:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        except OSError as error:
            raise CommandError(f"cannot run {self.binary}: {error.strerror}") from error
        if done.returncode != 0:
            shown = shlex.join(command)
            raise CommandError(f"{shown} ended with status {done.returncode}\n{done.stderr}")
        document: Record = json.loads(done.stdout)
        return document
