"""A table without ratings is a log, which has only the ranking test."""

import pandas as pd
import pytest

import raisweep

DAY = 86_400


def events():
    """Ann pauses for 150 days after her first event, and then repeats an item."""
    days = [0, 150, 150, 151, 152]
    return pd.DataFrame(
        {
            "visitorid": ["ann", "bob", "ann", "ann", "ann"],
            "itemid": [1, 2, 2, 1, 1],
            "quantity": [9, 8, 7, 6, 5],
            "timestamp": [1_600_000_000 + DAY * day for day in days],
        }
    )


def test_a_log_is_inspected_and_its_unused_columns_are_named(kind, capsys):
    found = raisweep.inspect(kind(events()))
    assert (found["users"], found["items"]) == (2, 2)
    assert 'as a log without ratings (unused: "quantity")' in capsys.readouterr().err


@pytest.mark.parametrize("rows", [5, 3])
def test_a_log_is_pruned_with_and_without_repeats(kind, rows):
    log = events().head(rows)
    assert (
        raisweep.prune(kind(log), rai=60)["quantity"].to_numpy().tolist()
        == [8, 7, 6, 5][: rows - 1]
    )


def test_any_table_is_a_log_on_request():
    log = events().assign(rating="unrated")
    assert raisweep.prune(log, rai=60, columns={"rating": "none"}).equals(log.tail(4))


def test_the_rating_test_refuses_a_log():
    with pytest.raises(raisweep.DataError, match="no ratings to predict"):
        raisweep.sweep(events(), rai=60, model="pearson")
