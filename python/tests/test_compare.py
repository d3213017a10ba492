"""A model of one's own gets the sweep's holdout, cuts and statistics."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import raisweep
from conftest import command


def item_mean(train, test):
    return test.item.map(train.groupby("item").rating.mean())


@pytest.mark.parametrize(
    "options",
    [
        {"rai": [60, 20], "controls": True},
        {"keep_last": 4, "max_age": "200d", "holdout": "last:3"},
    ],
)
def test_a_model_that_repeats_a_sweeps_predictions_gets_its_results(frame, options):
    expected = raisweep.sweep(frame, model="pearson", predictions=True, **options)
    known = expected.predictions.to_pandas().astype({"user": int, "item": int})
    rows = expected.results.to_pylist()
    remaining = iter(rows)

    def replay(train, test):
        row = next(remaining)
        assert len(train) == row["ratings_kept"]
        return test.merge(known[known.setting == row["setting"]], how="left").prediction

    result = raisweep.compare(frame, replay, **options)
    assert result.results.drop_columns("scope") == expected.results.drop_columns("scope")
    assert result.verdicts == expected.verdicts


def test_a_model_is_fitted_in_each_window(frame):
    options = {"rai": 30, "holdout": ["60%", "80%"], "min_ratings": 2}
    expected = raisweep.sweep(frame, model="pearson", predictions=True, **options)
    known = expected.predictions.to_pandas().astype({"user": int, "item": int})
    remaining = iter(row for row in expected.results.to_pylist() if row["window"] != "all")

    def replay(train, test):
        row = next(remaining)
        assert (len(train), len(test)) == (row["ratings_kept"], row["tests"])
        return test.merge(known[known.setting == row["setting"]], how="left").prediction

    result = raisweep.compare(frame, replay, **options)
    assert result.results.drop_columns("scope") == expected.results.drop_columns("scope")
    assert result.predictions["window"] == expected.predictions["window"]


def test_the_model_gets_pruned_ratings_and_nothing_hidden(frame):
    calls = []

    def spy(train, test):
        calls.append((train, test))
        return item_mean(train, test)

    result = raisweep.compare(frame, spy, [9000, 60], min_ratings=1)
    (full, test), (pruned, _) = calls  # 9,000 days cut nothing, so need no call.
    assert list(test.columns) == ["user", "item"]
    assert test.merge(full).empty
    assert (
        len(full) + len(test) == len(frame) == len(frame.merge(pd.concat([full, test])[list(test)]))
    )
    pd.testing.assert_frame_equal(pruned, raisweep.prune(full, 60).reset_index(drop=True))

    errors = (test.merge(frame).rating - item_mean(full, test)).abs()
    assert result.results["mae"][0].as_py() == pytest.approx(errors.mean())


def test_a_split_at_a_date_hides_all_that_is_later(frame):
    date, newest = int(frame.timestamp.quantile(0.8)), []

    def spy(train, test):
        newest.append(train.timestamp.max().timestamp())
        return item_mean(train, test)

    result = raisweep.compare(frame, spy, 60, holdout=f"after:{date}", validate=True)
    assert date >= newest[0] > newest[-1]
    assert result.results["validation_delta_mae"][1].is_valid


def test_tables_are_of_the_kind_given_and_predictions_are_clipped(frame, kind):
    def too_high(train, test):
        assert type(train) is type(test) is type(kind(frame))
        assert pa.table(test).schema.types == [pa.int64(), pa.int64()]
        return [None, np.nan, 99] + [3] * (len(test) - 3)

    predictions = raisweep.compare(kind(frame), too_high, 60).predictions["prediction"]
    assert predictions.null_count == 4
    assert set(predictions.drop_null().to_pylist()) == {3, frame.rating.max()}


def test_clipping_is_counted_in_a_warning_and_in_the_report(path, tmp_path, capsys):
    def overshoot(_, test):
        just_rounded = [5 + 1e-7, 1 - 1e-7]
        return [np.nan, 0.5, 5.5, 7, *just_rounded] + [3] * (len(test) - 6)

    result = raisweep.compare(path, overshoot, 60)
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    for text in (capsys.readouterr().err, str(result), result.verdicts[0]["text"], page):
        assert "6 of the model's 5,998 scores (0.1%) lay outside" in " ".join(text.split())
    assert "clipped" not in str(raisweep.compare(path, item_mean, 60))


@pytest.mark.parametrize(
    "model",
    [
        lambda train, test: test.item.map(train.item.value_counts()),
        lambda train, test: item_mean(train, test) / 5,
        lambda _, test: [99] * 10 + [np.nan] * (len(test) - 10),
    ],
    ids=["popularity", "probability", "mostly missing"],
)
def test_scores_that_are_no_ratings_are_refused(path, model):
    with pytest.raises(raisweep.RequestError, match=r"at full, .* lie outside the scale 1\.\.5"):
        raisweep.compare(path, model, 60)


def test_a_wider_scale_or_a_few_stray_scores_after_a_harsh_cut_are_accepted(path):
    wide = raisweep.compare(path, lambda *both: item_mean(*both) + 5, 60, scale=(1, 10))
    assert "clipped" not in str(wide)
    answers = iter([[3] * 3000, [9] + [np.nan] * 2999])
    harsh = raisweep.compare(path, lambda *_: next(answers), keep_last=1)
    assert harsh.results["predicted"].to_pylist() == [3000, 1]


def test_the_report_names_the_model(path, tmp_path):
    raisweep.compare(path, item_mean, 60).save(tmp_path)
    assert "(predicted by item_mean)" in command("report", tmp_path).stdout
    assert "raisweep.compare" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda _, test: [3.0] * (len(test) - 1), r"at full, the model gave \d+ predictions for"),
        (lambda _, test: np.full(len(test), np.inf), "gave inf"),
        (lambda _, test: np.ones((len(test), 2)), "must give a number"),
        (lambda _, test: dict.fromkeys(test.index, 3.0), "not a dict"),
        (lambda *_: None, "must give a number"),
    ],
)
def test_a_wrong_answer_is_refused(path, model, words):
    with pytest.raises(raisweep.RequestError, match=words):
        raisweep.compare(path, model)


def test_the_models_exception_passes_through(path):
    with pytest.raises(ZeroDivisionError):
        raisweep.compare(path, lambda *_: 1 / 0)


@pytest.mark.parametrize("options", [{"k": 20}, {"drift": True}, {"social": "x"}, {"out": "x"}])
def test_options_that_would_do_nothing_are_refused(path, options):
    with pytest.raises(raisweep.RequestError, match="a model of your own"):
        raisweep.compare(path, item_mean, **options)
