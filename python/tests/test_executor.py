"""A sweep in parts equals the local one."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import raisweep


def tasks_of_the_merge(folder):
    return json.loads((folder / "run.json").read_text())["tasks"]


def test_two_dask_workers_do_all_the_work(path, frame, tmp_path, monkeypatch):
    data, options = {"disk": path, "memory": frame}, {"k": ["all", 20]}
    options |= {"predictions": True, "ranking_cases": True}
    local = raisweep.sweep(data, **options)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        monkeypatch.chdir(tmp_path)
        result = raisweep.sweep(data, executor=client.get_executor(), out="run", **options)
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        with pytest.raises(raisweep.DataError, match="lower --min-ratings"):
            raisweep.sweep(path, executor=client.get_executor(), min_ratings=9999)

    assert (result.results, result.predictions) == (local.results, local.predictions)
    assert (result.ranking, result.ranking_cases) == (local.ranking, local.ranking_cases)
    assert len(counts) == 2
    assert min(counts.values()) > 0
    assert tasks_of_the_merge(tmp_path / "run") == 0
    assert not list((tmp_path / "run").glob(".*"))


@pytest.mark.parametrize("parts", [1, 20])
def test_any_executor_and_any_number_of_parts_serve(frame, tmp_path, parts):
    frame = frame.rename(columns={"rating": "joy"})
    options = {"rai": 60, "validate": True, "columns": {"rating": "joy"}}
    with ThreadPoolExecutor(2) as executor:
        result = raisweep.sweep(frame, executor=executor, parts=parts, out=tmp_path, **options)
    assert result.results == raisweep.sweep(frame, **options).results
    assert tasks_of_the_merge(tmp_path) == 0


@pytest.mark.parametrize("ratings", ["usual", "absent", "too fine"])
def test_a_tables_ranking_test_runs_in_parts_whatever_its_ratings(frame, tmp_path, ratings):
    if ratings == "absent":
        frame = frame.drop(columns="rating")
    elif ratings == "too fine":
        frame = frame.assign(rating=frame.rating * 1000.000001)
    options = {"rai": 60, "half_life": 30, "model": ["item-knn", "popular"]}
    with ThreadPoolExecutor(2) as executor:
        result = raisweep.sweep(frame, executor=executor, parts=3, out=tmp_path, **options)
    assert result.ranking == raisweep.sweep(frame, **options).ranking
    assert tasks_of_the_merge(tmp_path) == 0


def test_parts_meet_in_a_plan_files_folder(path, tmp_path):
    (tmp_path / "plan.toml").write_text('rai = "60d"\nout = "planned"\n')
    with ThreadPoolExecutor(2) as executor:
        raisweep.sweep(path, executor=executor, plan=tmp_path / "plan.toml")
    assert tasks_of_the_merge(tmp_path / "planned") == 0


def test_a_worker_without_the_shared_folder_says_so(path, tmp_path):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, job, _folder, *arguments):
            return super().submit(job, str(tmp_path / "absent"), *arguments)

    with Elsewhere() as executor, pytest.raises(raisweep.ClusterError, match="all of them share"):
        raisweep.sweep(path, executor=executor)
