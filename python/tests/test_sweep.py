"""Options, results, errors and long calls."""

import os
import pickle
import signal
import threading
import time
from base64 import b64decode
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import raisweep
from conftest import command, printed


@pytest.mark.parametrize(
    "rai",
    [
        "60d,12h",
        [60, 0.5],
        (timedelta(days=60), "12h"),
        np.array([60, 0.5]),
        np.array([1440, 12], "timedelta64[h]").astype("timedelta64[ns]"),
        pd.to_timedelta(["60D", "12h"]),
    ],
)
def test_intervals_are_text_days_or_timedeltas(path, rai):
    assert raisweep.sweep(path, rai, model="pearson").results["setting"].to_pylist() == [
        "full",
        "rai=60d",
        "rai=12h",
    ]


def test_keywords_are_the_flags(path):
    flags = "--keep-last 5,10 --holdout last:2 --scale 0..9 --validate --min-ratings 12"
    options = {"holdout": "last:2", "scale": (0, 9), "validate": np.True_, "min_ratings": 12}
    result = raisweep.sweep(path, keep_last=range(5, 11, 5), controls=False, **options)
    assert f"{result}\n" == command("sweep", path, *flags.split()).stdout


def test_datasets_have_names(path, frame):
    result = raisweep.sweep({"disk": path, "memory": frame}, 60)
    answers = [(verdict["dataset"], verdict["recommended"]) for verdict in result.verdicts]
    assert answers == [("disk", "rai=60d"), ("memory", "rai=60d")]


def test_predictions_are_the_command_lines(frame, file, tmp_path):
    printed("sweep", file, "--rai", "60", "--predictions", tmp_path / "p.parquet")
    expected = pq.read_table(tmp_path / "p.parquet")
    assert raisweep.sweep(frame, 60, predictions=True).predictions == expected
    later = raisweep.sweep(frame, iter([60]))
    assert pickle.loads(pickle.dumps(later)).predictions == expected


def test_predictions_of_changed_data_are_refused(frame, file):
    result = raisweep.sweep(file, 60)
    frame[1:].to_csv(file, index=False)
    with pytest.raises(raisweep.DataError, match="has changed"):
        _ = result.predictions


def test_saving_writes_what_out_does(path, tmp_path):
    printed("sweep", path, "--out", tmp_path / "theirs")
    raisweep.sweep(path).save(tmp_path / "ours")
    for name in ["results.csv", "ranking.csv", "report.json", "report.html"]:
        assert (tmp_path / "ours" / name).read_text() == (tmp_path / "theirs" / name).read_text()


def test_a_tables_plan_runs_on_its_file(frame, file, tmp_path):
    result = raisweep.sweep(frame, [90, 60], out=tmp_path / "run")
    again = printed("sweep", file, "--plan", tmp_path / "run/plan.toml")
    assert again["results"] == result.results.to_pylist()


def test_results_have_one_schema(path):
    plain, full = raisweep.sweep(path, 60), raisweep.sweep(path, 60, controls=True, validate=True)
    assert plain.results.schema == full.results.schema
    assert plain.to_pandas().delta_mae[1] < 0


def test_a_notebook_shows_the_verdict_and_the_chart(path):
    html = raisweep.sweep({"<i>": path})._repr_html_()
    assert "Pruning helps: use rai=60d" in html
    assert "<i>" not in html
    assert b"<svg" in b64decode(html.split("base64,")[1].split('"')[0])


@pytest.mark.parametrize(
    ("options", "flags", "kind"),
    [
        ({"rai": "soon"}, "--rai soon", raisweep.RequestError),
        ({"k": [5, 5]}, "--k 5,5", raisweep.RequestError),
        ({"threads": 0}, "--threads 0", raisweep.RequestError),
        ({"min_ratings": 9999}, "--min-ratings 9999", raisweep.DataError),
        ({"social": "absent.csv"}, "--social absent.csv", FileNotFoundError),
    ],
)
def test_errors_have_the_command_lines_words(path, options, flags, kind):
    with pytest.raises(kind) as raised:
        raisweep.sweep(path, **options)
    assert f"error: {raised.value}\n" in command("sweep", path, *flags.split()).stderr


def test_an_unknown_keyword_gets_a_hint(path):
    with pytest.raises(raisweep.RequestError, match=r"(?s)--min-rating'.*--min-ratings"):
        raisweep.sweep(path, min_rating=3)
    with pytest.raises(raisweep.RequestError, match="dry_run= doesn't apply"):
        raisweep.sweep(path, dry_run=True)


def test_notes_go_to_pythons_stderr_unless_quiet(frame, capsys):
    raisweep.sweep(frame, 60, quiet=True)
    assert capsys.readouterr().err == ""
    raisweep.sweep(frame, 60)
    assert capsys.readouterr().err.startswith("Read <table>, Arrow (user=user")


def test_python_runs_meanwhile_and_ctrl_c_stops_the_sweep(path, tmp_path):
    """The sweep waits for a worker who never comes. Only a Python thread can interrupt it."""
    join = tmp_path / "join"
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt():
        deadline = time.monotonic() + 30
        while not join.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        raisweep.sweep(path, listen="127.0.0.1:0", join_file=join, wait="60s")
    assert raised.value.__context__ is None, "the sweep gave up first"
    assert raisweep.sweep(path).verdicts[0]["recommended"] == "rai=60d"


def test_predictions_are_ordered_by_item_and_then_user(path):
    swept = raisweep.sweep(path, 60, holdout="last:3", predictions=True)
    compared = raisweep.compare(path, lambda _, test: [3.0] * len(test), 60, holdout="last:3")
    for result in [swept, compared]:
        cases = [(row["item"], row["user"]) for row in result.predictions.to_pylist()]
        assert len(cases) > 1_000
        assert cases == sorted(cases)
