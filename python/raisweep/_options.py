"""Keywords as the command line's flags. What they mean is decided there alone."""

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


def flags(options: Options) -> list[str]:
    """The words for these keywords. `None` and `False` leave an option out."""
    words = []
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        if type(value).__name__ in ("bool", "bool_"):  # Python's or NumPy's
            words += [flag] if value else []
        elif value is None:
            continue
        elif keyword in ("user", "where"):
            words += [f"{flag}={one}" for one in _each(value)]
        else:
            words.append(f"{flag}={spelled(value, '..' if keyword == 'scale' else ',')}")
    return words


def spelled(value: Any, separator: str = ",") -> str:
    """A value as it would be typed."""
    if isinstance(value, Mapping):
        return ",".join(f"{role}={column}" for role, column in value.items())
    return separator.join(_each(value))


def settled(options: Options) -> dict[str, Option]:
    """The same options, with a copy of each list. They can be used again, and sent to a worker."""
    return {key: _each(value) if _is_list(value) else value for key, value in options.items()}


def refuse(options: Options, keywords: Iterable[str], where: str) -> None:
    """Raise if any of these flags, which mean nothing here, is among the options."""
    for keyword in keywords:
        if flags({keyword: options.get(keyword)}):
            raise RequestError(f"{keyword}= doesn't apply to {where}")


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
