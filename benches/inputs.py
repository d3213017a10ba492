"""The benchmarks' files. Each is made on first use, by a process of its own, and then kept."""

import argparse
import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Command, run
from shapes import SHAPES

BENCHES = Path(__file__).resolve().parent
TARGET = BENCHES.parent / "target"


def add_binary_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--binary",
        type=lambda text: Path(text).absolute(),
        default=TARGET / "release" / "raisweep",
        help="default: target/release/raisweep",
    )


def long_id(number: int) -> str:
    """28 bytes, as Amazon's are."""
    return hashlib.blake2b(str(number).encode(), digest_size=14).hexdigest().upper()


@dataclass(frozen=True)
class Input:
    """A twin, as `twins.py` writes it."""

    shape: str
    scale: float
    seed: int
    twist: str | None = None

    @property
    def users(self) -> int:
        return round(SHAPES[self.shape].users * self.scale)

    def some_users(self, count: int) -> list[str]:
        numbers = range(1, min(count, self.users) + 1)
        return [long_id(number) if self.twist == "long-ids" else str(number) for number in numbers]

    def file(self, form: str = "csv") -> Path:
        """The ratings, or one of the other files that `forms.py` makes of them."""
        if form != "csv":
            return self._made(form, [sys.executable, BENCHES / "forms.py", form, self.file()])
        flags = [f"--scale={self.scale}", f"--seed={self.seed}"]
        flags += [f"--twist={self.twist}"] if self.twist else []
        return self._made(form, [sys.executable, BENCHES / "twins.py", *flags, self.shape])

    def store(self, binary: Path) -> Path:
        return self._made("store", [binary, "import", self.file(), "--out"])

    def _made(self, ending: str, command: Command) -> Path:
        """The command takes the path to write as its last word."""
        twist = f"-{self.twist}" if self.twist else ""
        name = f"{self.shape}-scale-{self.scale}-seed-{self.seed}{twist}.{ending}"
        path = TARGET / "bench" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial-{name}")
            run([*command, partial])
            partial.replace(path)
        return path
