"""The ranking test's keywords and results."""

import pickle
from datetime import timedelta

import pyarrow.parquet as pq
import pytest

import raisweep
from conftest import printed


@pytest.fixture
def frame(frame):
    """A fifth of the users, which is enough here and far quicker."""
    return frame[frame.user < 600]


def test_a_plain_sweep_has_both_tests_as_on_the_command_line(frame, file, kind):
    result, expected = raisweep.sweep(kind(frame)), printed("sweep", file)
    assert result.results.to_pylist() == expected["results"]
    assert result.ranking.to_pylist() == expected["ranking"]
    assert result.ranking_verdicts == expected["ranking_verdicts"]
    assert set(result.ranking_verdicts[0]) == set(raisweep.RankingVerdict.__annotations__)
    assert set(result.ranking_windows[0]) == set(raisweep.RankingWindow.__annotations__)


def test_keywords_are_the_flags(frame, file):
    flags = "--model item-knn:20,popular --half-life 30,5% --top 5 --repeats --applies-to query"
    options = {"half_life": [timedelta(days=30), "5%"], "top": 5, "repeats": True}
    models = iter(["item-knn:20", "popular"])
    result = raisweep.sweep(frame, 60, model=models, applies_to="query", **options)
    expected = printed("sweep", file, "--rai", "60", *flags.split())
    assert result.ranking.to_pylist() == expected["ranking"]


def test_a_log_has_the_ranking_test_of_its_rows_and_no_other(frame, kind, capsys, tmp_path):
    result = raisweep.sweep(kind(frame.drop(columns="rating")), 60)
    [remark] = result.left_out
    assert "doesn't allow the rating test" in remark["text"]
    assert (capsys.readouterr().err + repr(result)).count("doesn't allow the rating test") == 1
    assert result.ranking == raisweep.sweep(frame, 60).ranking
    assert (result.results.num_rows, result.verdicts, len(result.to_pandas())) == (0, [], 0)
    assert "table, user-knn:200." in result._repr_html_()
    with pytest.raises(raisweep.RequestError, match="rating test wasn't run"):
        _ = result.predictions
    result.save(tmp_path)
    assert [file.name for file in tmp_path.glob("*.csv")] == ["ranking.csv"]


def test_the_rating_test_alone_has_no_ranking(path):
    result = raisweep.sweep(path, 60, model="pearson")
    assert (result.ranking.num_rows, result.ranking_verdicts) == (0, [])
    with pytest.raises(raisweep.RequestError, match="ranking test wasn't run"):
        _ = result.ranking_cases
    with pytest.raises(raisweep.RequestError, match="only to the ranking test"):
        raisweep.sweep(path, 60, model="pearson", ranking_cases=True)


def test_cases_are_the_command_lines_and_average_to_the_results(frame, file, tmp_path):
    printed("sweep", file, "--rai", "60", "--ranking-cases", tmp_path / "theirs.parquet")
    expected = pq.read_table(tmp_path / "theirs.parquet")
    assert raisweep.sweep(frame, 60, ranking_cases=True).ranking_cases == expected
    result = raisweep.sweep(frame, 60, ranking_cases=tmp_path / "ours.parquet")
    assert pq.read_table(tmp_path / "ours.parquet") == expected
    assert pickle.loads(pickle.dumps(result)).ranking_cases == expected

    means = expected.to_pandas().groupby("setting").ndcg.mean().to_dict()
    rows = result.ranking.to_pandas().query("window == 'all'")
    assert means == pytest.approx(dict(zip(rows.setting, rows.ndcg, strict=True)))


def test_cases_come_from_the_holdout_that_the_folder_gave(file, tmp_path):
    options = {"max_age": 200, "out": tmp_path}
    first = raisweep.sweep(file, model="pearson", holdout="last", predictions=True, **options)
    both = raisweep.sweep(file, **options)
    assert both.predictions == first.predictions
    assert both.ranking_cases == raisweep.sweep(file, max_age=200, ranking_cases=True).ranking_cases


def test_rankings_have_one_schema(path):
    plain = raisweep.sweep(path, model="popular", rai="full")
    full = raisweep.sweep(path, 60, model="popular", half_life=30, controls=True, validate=True)
    assert plain.ranking.schema == full.ranking.schema


@pytest.mark.parametrize(
    "option",
    [{"top": 5}, {"half_life": 30}, {"repeats": True}, {"ranking_cases": "cases.csv"}],
)
def test_a_model_of_your_own_has_no_ranking_options(path, option):
    flag = next(iter(option)).replace("_", "-")
    with pytest.raises(raisweep.RequestError, match=f"--{flag} do(es)?n't apply"):
        raisweep.compare(path, lambda _, test: [3.0] * len(test), 60, **option)
