from collections.abc import Callable, Sequence
from pathlib import Path
from typing import final

import pyarrow as pa

__all__ = ["TABLE", "VERSION", "Call", "find_columns", "main", "render"]

TABLE: str
VERSION: str

@final
class Call:
    def __new__(
        cls,
        words: Sequence[str],
        datasets: Sequence[tuple[str | None, pa.Table | None]],
        quiet: bool,
    ) -> Call: ...
    def sources(self) -> list[tuple[str, Path]]: ...
    def run(self) -> str: ...
    def mask(self) -> pa.BooleanArray: ...
    def lists(self) -> pa.Table: ...
    def compare(
        self, name: str, model: Callable[[int, pa.Table, pa.Table], Sequence[float]]
    ) -> tuple[str, pa.Table]: ...

def main(words: Sequence[str]) -> int: ...
def find_columns(names: Sequence[str], columns: str | None) -> list[int]: ...
def render(stored: str) -> tuple[str, str, list[str]]: ...
