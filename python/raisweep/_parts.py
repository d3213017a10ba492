"""Runs a sweep's parts on an executor. Each part adds to the checkpoint in the output folder."""

import sys
from collections.abc import Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path

from raisweep._datasets import Dataset, call
from raisweep._errors import ClusterError
from raisweep._native import Scratch
from raisweep._options import Options, spelled

PATHS = ["out", "predictions", "ranking_cases", "plan", "social", "categories", "interests"]


def run_parts(
    executor: Executor, count: int, datasets: Sequence[Dataset], options: Options
) -> None:
    """Fill the checkpoint in `out`, so that the same sweep then has only to merge."""
    # Paths are made absolute, because a worker may have another working directory.
    paths = {key: Path(spelled(options[key])).absolute() for key in PATHS if options.get(key)}
    # Wrong flags are refused here, and not once by each part.
    sweep = call("sweep", datasets, {**options, "part": f"1/{count}"})
    sources = sweep.sources()
    sweep.make_folder(paths["out"])
    with Scratch(paths["out"]) as scratch:
        shared = []
        for at, (dataset, (name, path)) in enumerate(zip(datasets, sources, strict=False)):
            if dataset.table is not None:
                path = scratch / f"{at}.store"
                path.touch(0o600)  # The store keeps the mode of the file that it replaces.
                sweep.import_table(at, path)
            is_imported = dataset.table is not None
            shared.append(Dataset(str(path.absolute()), name, is_imported=is_imported))
        futures = []
        try:
            for number in range(1, count + 1):
                part = {**options, **paths, "part": f"{number}/{count}", "quiet": True}
                futures.append(executor.submit(_run_part, str(scratch), shared, part))
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if not options.get("quiet"):
                    print(f"Sweeping: {done}/{count} parts", file=sys.stderr)
        finally:
            for future in futures:
                future.cancel()


def _run_part(scratch: str, datasets: Sequence[Dataset], options: Options) -> None:
    if not Path(scratch).is_dir():
        folder = Path(scratch).parent
        raise ClusterError(
            f"a worker can't see {folder}; give out= a folder that all of them share"
        )
    call("sweep", datasets, options).run()
