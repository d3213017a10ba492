"""A ranked model of one's own gets the sweep's windows, cuts, lists and statistics."""

import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import raisweep
from conftest import command

ONE_WINDOW = {"rai": 60, "holdout": "after:80%"}


@pytest.fixture
def frame(frame):
    """Few users, some of whose rows come back later, with another rating."""
    few = frame[frame.user < 100]
    again = few.sample(frac=0.3, random_state=1)
    later = again.timestamp + np.random.default_rng(1).integers(0, 200, len(again)) * 86_400
    return pd.concat([few, again.assign(timestamp=later, rating=1)], ignore_index=True)


def popular(train, users):
    """A copy of the built-in model, which scores every item for everybody."""
    pairs = train.assign(weight=train.get("weight", 1)).groupby(["item", "user"]).weight.max()
    scores = pairs.groupby("item").sum().rename("score").reset_index()
    return users.to_frame().merge(scores, how="cross")


def numbers(result):
    return result.ranking.drop_columns("model"), result.ranking_cases.drop_columns("model")


class Spy:
    """`popular`, which records its calls, and raises `error` in place of call number `fails_at`."""

    def __init__(self, fails_at=None, error=None):
        self.calls, self.fails_at, self.error = [], fails_at, error

    def __call__(self, train, users):
        if len(self.calls) == self.fails_at:
            raise self.error
        self.calls.append((train, users))
        return popular(train, users)


@pytest.mark.parametrize(
    "options",
    [
        {"rai": [60, 7], "controls": True, "max_age": 90, "half_life": ["5%", 1]},
        {"keep_last": 3, "rai": 7, "keep_at_least": 2, "holdout": "last:2", "validate": True},
        {"window": 30, "repeats": True, "top": 3, "min_ratings": 4, "holdout": "after:70%"},
    ],
)
def test_a_copy_of_popular_gives_the_built_in_models_numbers(frame, options):
    expected = raisweep.sweep(frame, model="popular", ranking_cases=True, **options)
    result = raisweep.compare(frame, rank=popular, **options)
    assert result.ranking == expected.ranking
    assert result.ranking_cases == expected.ranking_cases
    assert result.ranking_verdicts == expected.ranking_verdicts
    assert result.ranking["ndcg"][0].as_py() > 0


def test_counts_are_enough_and_ties_go_by_popularity_then_id(frame):
    def just_enough(train, users, counts):
        sizes = train.groupby("item").user.nunique()
        order = sorted(sizes.index, key=lambda item: (-sizes[item], str(item)))
        items = [item for count in counts for item in order[:count]]
        return pd.DataFrame({"user": users.repeat(counts), "item": items, "score": 0}).iloc[::-1]

    options = {"keep_last": 1, "max_age": 60, "holdout": "after:80%"}
    result = raisweep.compare(frame, rank=just_enough, **options)
    assert numbers(result) == numbers(raisweep.sweep(frame, model="popular", **options))
    assert "too few" not in str(result)


def test_train_is_what_prune_keeps_and_equal_rows_share_a_fit(frame):
    spy, date = Spy(), int(frame.timestamp.quantile(0.8))
    options = {"rai": [9000, 60], "keep_last": 9000, "holdout": f"after:{date}"}
    result = raisweep.compare(frame, rank=spy, **options)
    (full, users), (pruned, same_users) = spy.calls
    earlier = frame[frame.timestamp <= date]
    for train, rows in [(full, earlier), (pruned, raisweep.prune(earlier, 60))]:
        assert list(train.columns) == ["user", "item", "rating", "timestamp"]
        assert train.groupby("user").timestamp.is_monotonic_increasing.all()
        in_seconds = train.assign(timestamp=train.timestamp.astype("int64") // 1000)
        assert sorted(in_seconds.to_numpy().tolist()) == sorted(rows.to_numpy().tolist())
    assert result.ranking["rows_kept"].to_pylist() == [len(full), len(full), len(pruned), len(full)]
    assert users.equals(same_users)
    assert len(users) == result.ranking["cases"][0].as_py()


@pytest.mark.parametrize("ids", ["int32", "uint64", "str", "category"])
def test_a_log_comes_as_the_kind_given_with_its_ids(frame, kind, ids):
    log = kind(frame.drop(columns="rating").astype({"user": ids, "item": ids}))

    def model(train, users, counts):
        assert type(train) is type(log)
        assert type(users) is type(counts) is type(train["user"])
        arrow = pa.table(train)
        assert arrow.column_names == ["user", "item", "timestamp"]
        if ids != "category":
            assert arrow["user"].type == pa.table(log)["user"].type
        asked = pa.table({"user": pa.chunked_array(users) if ids == "str" else np.asarray(users)})
        return kind(popular(arrow.to_pandas(), asked.to_pandas().user).astype({"item": ids}))

    expected = raisweep.sweep(frame, model="popular", **ONE_WINDOW)
    assert numbers(raisweep.compare(log, rank=model, **ONE_WINDOW)) == numbers(expected)


def test_rows_that_no_list_may_hold_are_left_out(frame):
    def noisy(train, users):
        scores = popular(train, users)
        uncut = frame[~frame.item.isin(train.item)].drop_duplicates("item")[["item"]]
        leaked = users.to_frame().merge(uncut, how="cross")
        unasked = frame[~frame.user.isin(users)].drop_duplicates("user")[["user", "item"]]
        blank = [scores.assign(score=np.nan), scores.assign(score=-np.inf)]
        rows = pd.concat([scores, leaked.assign(score=np.inf), unasked.assign(score=1), *blank])
        return rows.assign(note=object())

    options = {"keep_last": 1, "holdout": "after:80%"}
    expected = raisweep.sweep(frame, model="popular", **options)
    assert numbers(raisweep.compare(frame, rank=noisy, **options)) == numbers(expected)


def test_short_lists_are_not_filled_and_are_reported(frame, capsys, tmp_path):
    def forgetful(train, users):
        return popular(train, users[users % 2 == 0])

    result = raisweep.compare(frame, rank=forgetful, out=tmp_path, **ONE_WINDOW)
    cases = result.ranking_cases.to_pandas()
    odd = cases[cases.user.astype(int) % 2 == 1]
    assert odd.ndcg.sum() == 0 < cases.ndcg.sum()
    page = (tmp_path / "report.html").read_text()
    for text in (capsys.readouterr().err, result.ranking_verdicts[0]["text"], page):
        assert f"{len(odd)} of the model's {len(cases)} lists" in " ".join(text.split())
    empty = raisweep.compare(frame, rank=lambda *_: pd.DataFrame(), **ONE_WINDOW)
    assert empty.ranking["ndcg"].to_pylist() == [0, 0]


def test_half_lives_are_only_tested_on_request_and_must_be_used(frame, capsys):
    result = raisweep.compare(frame[frame.user < 20], rank=popular, holdout="after:80%")
    assert set(result.ranking["kind"].to_pylist()) == {"full", "rai"}
    options = {"half_life": "5%", "holdout": "after:80%"}
    raisweep.compare(frame, rank=popular, **options)
    assert "`weight`" not in capsys.readouterr().err
    raisweep.compare(
        frame, rank=lambda train, users: popular(train[["user", "item"]], users), **options
    )
    assert "must use the column `weight`" in " ".join(capsys.readouterr().err.split())


def test_several_models_are_reported_by_name(file, tmp_path):
    def rare(train, users):
        return popular(train, users).eval("score = -score")

    models = {'most, "liked"': popular, "<b>rare</b>": rare}
    out, cases = tmp_path / "run", tmp_path / "cases.csv"
    result = raisweep.compare(file, rank=models, out=out, ranking_cases=cases, **ONE_WINDOW)
    assert [verdict["model"] for verdict in result.ranking_verdicts] == list(models)
    for written in (out / "ranking.csv", cases):
        assert pd.read_csv(written).model.unique().tolist() == list(models)
    alone = raisweep.compare(file, rank=partial(rare), **ONE_WINDOW)
    assert result.ranking.slice(2).drop_columns("model") == alone.ranking.drop_columns("model")
    assert alone.ranking_verdicts[0]["model"] == "rare"
    assert "<b>rare</b>" in command("report", out).stdout
    page = (out / "report.html").read_text()
    assert "<b>rare" not in page
    assert "raisweep.compare" in page
    assert "raisweep recommend" not in page


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_out_resumes_after_the_last_finished_fit(frame, tmp_path, error):
    whole, rest, options = Spy(), Spy(), {"rai": 60, "holdout": ["70%", "80%"], "out": tmp_path}
    expected = raisweep.compare(frame, rank=whole, **{**options, "out": None})
    with pytest.raises(error):
        raisweep.compare(frame, rank=Spy(3, error), **options)
    assert numbers(raisweep.compare(frame, rank=rest, **options)) == numbers(expected)
    assert (len(whole.calls), len(rest.calls)) == (4, 1)
    assert numbers(raisweep.compare(frame, rank=Spy(0, error), **options)) == numbers(expected)


def test_out_resumes_after_a_kill_and_is_as_private_as_the_data(file, tmp_path):
    script = """
import os, sys, raisweep
calls = []
def rank(train, users):
    if calls: os.kill(os.getpid(), 9)
    calls.append(1)
    return {"user": [], "item": [], "score": []}
raisweep.compare(sys.argv[1], rank=rank, name="Spy", rai=60, holdout="after:80%", out=sys.argv[2])
"""
    out, spy = tmp_path / "run", Spy()
    file.chmod(0o600)
    assert subprocess.run([sys.executable, "-c", script, file, out]).returncode == -signal.SIGKILL
    result = raisweep.compare(file, rank=spy, out=out, **ONE_WINDOW)
    assert (len(spy.calls), result.ranking["ndcg"][0].as_py()) == (1, 0)
    assert not any(path.stat().st_mode & 0o077 for path in out.rglob("*"))


def test_only_the_same_data_plan_and_name_reuse_a_fit(frame, tmp_path):
    def fits(data=frame, names=("a",), **changes):
        spy, options = Spy(), {**ONE_WINDOW, "out": tmp_path, **changes}
        raisweep.compare(data, rank=dict.fromkeys(names, spy), **options)
        return len(spy.calls)

    assert (fits(), fits()) == (2, 0)
    for change in ({"data": frame[1:]}, {"top": 5}, {"names": ["b"]}):
        with pytest.raises(raisweep.RequestError, match="holds another run's results"):
            fits(**change)
    damaged = next((tmp_path / "checkpoint").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-8])
    assert (fits(), fits(names="ab"), fits(overwrite=True)) == (1, 2, 2)
    assert len(list((tmp_path / "checkpoint").iterdir())) == 2


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: pd.concat([rows, rows[:1]]), "m: at full, the model gave two scores for"),
        (lambda rows: rows.assign(item=rows.item + 10**6), "the item .* the data doesn't have"),
        (lambda rows: rows.assign(user="nobody"), 'the user "nobody", which'),
        (lambda rows: rows.assign(user=None), "no user in the row at index 0"),
        (lambda rows: rows.astype({"item": float}), "Float64; give integers or text"),
        (lambda rows: rows.assign(score="high"), "give numbers"),
        (lambda rows: rows.assign(item=[1] + ["a"] * (len(rows) - 1)), "values of one type"),
        (lambda rows: rows.rename(columns={"score": "rank"}), r'\["user", "item", "rank"\]; it'),
        (lambda rows: rows.to_numpy(), "table of user, item and score, not this ndarray"),
        (lambda _: {1: [2, 3]}, "table of user, item and score"),
        (lambda _: None, "not this NoneType"),
    ],
)
def test_a_wrong_answer_is_refused(frame, spoil, words):
    with pytest.raises(raisweep.RequestError, match=words):
        raisweep.compare(frame, rank={"m": lambda *both: spoil(popular(*both))}, **ONE_WINDOW)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rank": None}, "give either"),
        ({"model": popular}, "give either"),
        ({"rank": {}}, "no model"),
        ({"rank": "popular"}, "a function, not a str"),
        ({"rank": {"a": popular}, "name": "b"}, "name= doesn't apply"),
        ({"name": "two\nlines"}, "printable characters"),
        ({"applies_to": "training"}, "--applies-to doesn't apply"),
        ({"predictions": True}, "doesn't apply to rank="),
        ({"k": 20}, "only to the rating test"),
        ({"social": "x"}, "a model of your own"),
    ],
)
def test_a_wrong_request_is_refused(frame, options, words):
    with pytest.raises(raisweep.RequestError, match=words):
        raisweep.compare(frame, **{"rank": popular, **options})
