"""Print, as JSON, a digest of each column and each key in a folder's files.

With a digest for each, a later version may add columns, keys and files and still be compared with
an earlier one. This runs as a process of its own, so that the measuring process stays small.
"""

import argparse
import hashlib
import json
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from benches.harness.measure import run

# The digests of one file, by column or key. The empty name stands for the file as a whole.
Digests = dict[str, str]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def of_table(path: Path) -> Digests:
    """A CSV file's cells are compared as text, and a Parquet file's by type and value."""
    import polars as pl  # The import takes longer than most folders' digests.

    is_csv = path.suffix == ".csv"
    table = pl.read_csv(path, infer_schema=False) if is_csv else pl.read_parquet(path)
    return {
        column.name: digest(f"{column.dtype}\n{column.to_frame().write_csv()}".encode())
        for column in table
    }


def of_store(path: Path, binary: Path) -> Digests:
    """A store is compared by its rows, since versions may store the same rows differently."""
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.csv")
        run([binary, "prune", path, "--rai", "1000y", "--out", rows])
        return of_table(rows)


def flattened(value: object, key: str, indices: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    """Every value in a document, under a key such as `.results[].mae` that all rows share."""
    if isinstance(value, dict):
        yield key, f"{indices} object"
        for name, member in value.items():
            yield from flattened(member, f"{key}.{name}", indices)
    elif isinstance(value, list):
        yield key, f"{indices} list of {len(value)}"
        for index, element in enumerate(value):
            yield from flattened(element, f"{key}[]", (*indices, index))
    else:
        yield key, f"{indices} {value!r}"


def of_document(document: object) -> Digests:
    values = defaultdict(list)
    for key, value in flattened(document, "", ()):
        values[key].append(value)
    return {key: digest("\n".join(lines).encode()) for key, lines in values.items()}


def of_file(path: Path, binary: Path) -> Digests:
    match path.suffix:
        case ".csv" | ".parquet":
            return of_table(path)
        case ".store":
            return of_store(path, binary)
        case ".json":
            return of_document(json.loads(path.read_bytes(), parse_float=Decimal))
        case ".toml":
            return of_document(tomllib.loads(path.read_text(), parse_float=Decimal))
        case _:
            return {"": digest(path.read_bytes())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("binary", type=Path, help="the raisweep that wrote the folder's stores")
    args = parser.parse_args()
    digests = {
        f"{path.relative_to(args.folder)} {name}".rstrip(): value
        for path in sorted(args.folder.rglob("*"))
        if path.is_file()
        for name, value in of_file(path, args.binary).items()
    }
    print(json.dumps(digests))


if __name__ == "__main__":
    main()
