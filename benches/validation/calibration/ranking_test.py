"""How often the ranking test is right on generated logs."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import product

from benches.generators import choices
from benches.generators.choices import Change
from benches.harness.measure import CommandError
from benches.harness.tables import print_table
from benches.validation.calibration.rate import Rate
from benches.validation.calibration.rating_test import PLANTED
from benches.validation.calibration.sweeper import Record, Sweeper

KNN_MODELS = ("user-knn:200", "item-knn:100")
MODELS = (*KNN_MODELS, "popular")
ALL_MODELS = f"--model={','.join(MODELS)}"


def has_finding(document: Record, model: str, family: str) -> bool:
    """Whether a setting whose label starts with `family` is called better or harmful."""
    effects = {
        row["effect"]
        for row in document["ranking"]
        if (row["model"], row["window"]) == (model, "all") and row["setting"].startswith(family)
    }
    if not effects:
        raise CommandError(f"the sweep has no {family} setting for {model}")
    return not effects.isdisjoint({"better", "harmful"})


def null(sweeper: Sweeper, args: argparse.Namespace) -> Iterator[str]:
    """Prints the table of false findings, and yields a message for each implausible rate."""
    users, seeds, rows = args.control_users, args.control_seeds, []
    for holdout in ("rolling", "last"):
        log = partial(choices.log, users=users, change=Change.TASTE, size=1, uniform_tests=holdout)
        documents = [
            sweeper.sweep(ALL_MODELS, f"--holdout={holdout}") for _ in sweeper.each_seed(seeds, log)
        ]
        for model in MODELS:
            rows.append([f"`{model}`", f"`{holdout}`"])
            for family in ("rai", "half-life"):
                rate = Rate.of([has_finding(each, model, family) for each in documents])
                rows[-1].append(rate.with_interval())
                if rate.exceeds_chance():
                    yield f"{model}, {holdout}: some {family} has a finding in {rate} of the seeds"
    title = f"Uniform test items: called better or harmful, with {users:,} users and {seeds} seeds"
    print_table(title, ["model", "holdout", "some cut", "some half-life"], rows)


def verdicts(document: Record) -> dict[str, Record]:
    return {verdict["model"]: verdict for verdict in document["ranking_verdicts"]}


def power(sweeper: Sweeper, args: argparse.Namespace) -> Iterator[str]:
    """Prints the tables of the verdicts, and yields a message for each implausible rate."""
    for change in Change:
        rows = []
        # Without drift the two kinds of change are the same, so only the first has that row.
        sizes = [size for size in args.ranking_sizes if size or change is Change.TASTE]
        for size, users in product(sizes, args.ranking_users):
            log = partial(choices.log, users=users, change=change, size=size)
            runs = [verdicts(sweeper.sweep(ALL_MODELS)) for _ in sweeper.each_seed(args.seeds, log)]
            rows.append([f"{size:g}", f"{users:,}"])
            for model in MODELS:
                cut = Rate.of([run[model]["recommended"] is not None for run in runs])
                right = Rate.of([run[model]["recommended"] == PLANTED for run in runs])
                fading = Rate.of([run[model]["half_life"] is not None for run in runs])
                is_at_pause = size > 0 and change is Change.TASTE
                rows[-1] += [f"{cut} ({right})" if is_at_pause else str(cut), str(fading)]

                case = f"{model}, {users} users, size {size:g}"
                # `popular` cannot see tastes change, and gains from recent rows even without drift.
                if model not in KNN_MODELS:
                    continue
                if size == 0 and (cut.exceeds_chance() or fading.exceeds_chance()):
                    yield f"{case}: a cut is recommended in {cut}, and a half-life in {fading}"
                found = cut if is_at_pause else fading
                must_find = size == 1 and users == max(args.ranking_users)
                if must_find and not found.exceeds_chance():
                    yield f"{case}: a change of {change.value} is found in only {found}"
        header = [name for model in MODELS for name in (f"`{model}`: cut", "half-life")]
        title = f"A change of {change.value}: recommended, of {args.seeds} seeds"
        print_table(title, ["drift", "users", *header], rows)
