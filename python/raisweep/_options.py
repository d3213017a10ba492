"""Turns keyword arguments into command-line flags, which the Rust parser then interprets."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any, TypeAlias

from raisweep._errors import RequestError

FilePath: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = str | float | timedelta
Grid: TypeAlias = Value | Iterable[Value]
Option: TypeAlias = Grid | FilePath | date | Mapping[str, str | int] | None
Options: TypeAlias = Mapping[str, Option]

COMMAND_LINE_ONLY = ["json", "dry_run", "part"]
"""The flags of a sweep that have no keyword."""


def flags(options: Options) -> list[str]:
    """The command-line arguments for `options`. `None` and `False` leave an option out."""
    words = []
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        if type(value).__name__ in ("bool", "bool_"):  # Python's or NumPy's
            words += [flag] if value else []
        elif value is None:
            continue
        elif keyword in ("user", "where"):
            words += [f"{flag}={one}" for one in _each(value)]
        elif keyword == "holdout" and (isinstance(value, date) or _is_list(value)):
            words.append(f"{flag}={_holdout(spelled(value))}")
        else:
            words.append(f"{flag}={spelled(value, '..' if keyword == 'scale' else ',')}")
    return words


def spelled(value: Any, separator: str = ",") -> str:
    """A value as it would be typed after its flag on the command line."""
    if isinstance(value, Mapping):
        return ",".join(f"{role}={column}" for role, column in value.items())
    return separator.join(_each(value))


def materialized(options: Options) -> dict[str, Option]:
    """Turn each iterable into a list, so that the options can be reused and sent to a worker."""
    return {key: _each(value) if _is_list(value) else value for key, value in options.items()}


def refuse(options: Options, keywords: Iterable[str], where: str) -> None:
    """Raise `RequestError` if any of `keywords` is set, since none applies to `where`."""
    for keyword in keywords:
        if flags({keyword: options.get(keyword)}):
            raise RequestError(f"{keyword}= doesn't apply to {where}")


def _holdout(text: str) -> str:
    """A date, or a list of dates and percentages, stands for the windows that open there."""
    return text if text.startswith(("after:", "last", "rolling")) else f"after:{text}"


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _each(value: Any) -> list[str]:
    return [_one(one) for one in (value if _is_list(value) else [value])]


def _one(value: Any) -> str:
    if type(value).__name__ == "timedelta64":
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)
