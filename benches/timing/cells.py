"""Measure one cell of the matrix, which is one job on one input, and compare two builds' cells."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from benches.harness.inputs import Input
from benches.harness.measure import CommandError, python_module, run
from benches.timing.jobs import Job, Setup


@dataclass(frozen=True)
class Repeats:
    """A cell is run `most` times, or until its runs have taken `budget` seconds of wall time."""

    most: int
    budget: float


@dataclass
class Cell:
    """What one binary cost in each run, and the digests of its first run's output."""

    seconds: list[float]
    megabytes: list[float]
    digests: dict[str, str]

    @property
    def best_seconds(self) -> float:
        return min(self.seconds)

    @property
    def peak_megabytes(self) -> float:
        return median(self.megabytes)


@dataclass(frozen=True)
class Comparison:
    before: Cell
    after: Cell
    is_interleaved: bool  # whether each run of `before` was made next to one of `after`

    @property
    def time_ratio(self) -> float:
        if not self.is_interleaved:
            return self.after.best_seconds / self.before.best_seconds
        pairs = zip(self.before.seconds, self.after.seconds, strict=True)
        return median(after / before for before, after in pairs)

    @property
    def memory_ratio(self) -> float:
        return self.after.peak_megabytes / self.before.peak_megabytes

    def differences(self) -> list[str]:
        """The columns, keys and files that have changed or gone. Added ones are no difference."""
        return [
            f"{name} {'has changed' if name in self.after.digests else 'is missing'}"
            for name, digest in self.before.digests.items()
            if self.after.digests.get(name) != digest
        ]


def digests(printed: str, setup: Setup) -> dict[str, str]:
    """The digests of what a job printed, and of the files that it left in its folder."""
    name = "stdout.json" if printed.startswith("{") else "stdout.txt"
    (setup.folder / name).write_text(printed)
    _, output = run([*python_module("harness.digests"), setup.folder, setup.binary])
    return dict(json.loads(output))


def measure(
    job: Job, data: Input, binaries: Sequence[Path], repeats: Repeats, *, with_digests: bool
) -> list[Cell]:
    """A cell for each binary. The binaries take turns, and their order reverses each round."""
    cells = [Cell([], [], {}) for _ in binaries]
    turns, spent = list(zip(binaries, cells, strict=True)), 0.0
    for _ in range(repeats.most):
        for binary, cell in turns:
            with tempfile.TemporaryDirectory() as folder:
                setup = Setup(binary, data, Path(folder))
                cost, printed = job.run(setup)
                if with_digests and not cell.seconds:
                    cell.digests = digests(printed, setup)
            spent += cost.wall_seconds
            cell.seconds.append(cost.cpu_seconds)
            cell.megabytes.append(cost.peak_bytes / 1e6)
        if spent >= repeats.budget:
            break
        turns.reverse()
    return cells


def save(cells: dict[str, Cell], path: Path) -> None:
    try:
        path.write_text(json.dumps({key: asdict(cell) for key, cell in cells.items()}))
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from error


def load(path: Path) -> dict[str, Cell]:
    try:
        return {key: Cell(**cell) for key, cell in json.loads(path.read_bytes()).items()}
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise CommandError(f"{path} was not written by this version's --save") from error
