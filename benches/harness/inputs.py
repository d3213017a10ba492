"""The benchmarks' files. Each is made on first use, by a process of its own, and then kept."""

from dataclasses import dataclass
from pathlib import Path

from benches.generators.shapes import CLICK_USERS, SHAPES, long_id
from benches.harness.measure import ROOT, Command, python_module, run

TARGET = ROOT / "target"


@dataclass(frozen=True)
class Input:
    """A synthetic ratings file, named by the arguments that `generators/twins.py` takes."""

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
        """The ratings, or one of the other files that `generators/forms.py` derives."""
        if form != "csv":
            return self._made(form, [*python_module("generators.forms"), form, self.file()])
        flags = [f"--scale={self.scale}", f"--seed={self.seed}"]
        flags += [f"--twist={self.twist}"] if self.twist else []
        return self._made(form, [*self._generator(), *flags])

    def store(self, binary: Path) -> Path:
        return self._made("store", [binary, "import", self.file(), "--out"])

    def _generator(self) -> Command:
        return [*python_module("generators.twins"), self.shape]

    def _made(self, ending: str, command: Command) -> Path:
        """The cached file with this ending. If it is absent, `command` and a path make it."""
        twist = f"-{self.twist}" if self.twist else ""
        name = f"{self.shape}-scale-{self.scale}-seed-{self.seed}{twist}.{ending}"
        path = TARGET / "bench" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial-{name}")
            run([*command, partial])
            partial.replace(path)
        return path


class ClickLog(Input):
    """A synthetic log, named by the arguments that `generators/clicks.py` takes."""

    @property
    def users(self) -> int:
        return round(CLICK_USERS * self.scale)

    def _generator(self) -> Command:
        return python_module("generators.clicks")
