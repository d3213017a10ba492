"""What Python writes is no more readable than what it read, and leaves no copies behind."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import raisweep

KILLED_BEFORE_THE_PARTS_RUN = """
import os, signal, sys, pandas, raisweep
class Killer:
    def submit(self, *_):
        os.kill(os.getpid(), signal.SIGKILL)
raisweep.sweep(pandas.read_csv(sys.argv[1]), 60, executor=Killer(), out=sys.argv[2])
"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    assert os.umask(before) == 0o022


def modes(folder):
    return {path.stat().st_mode & 0o777 for path in [folder, *folder.rglob("*")]}


def test_each_call_follows_its_own_input(path, tmp_path):
    data = tmp_path / "data.csv"
    shutil.copy(path, data)
    for mode, expected in [(0o600, {0o600, 0o700}), (0o644, {0o644, 0o755})]:
        data.chmod(mode)
        out = tmp_path / f"{mode:o}"
        with ThreadPoolExecutor(2) as executor:
            result = raisweep.sweep(
                data, 60, executor=executor, out=out / "run", ranking_cases=out / "cases.csv"
            )
        result.save(out / "saved")
        raisweep.compare(data, lambda _, test: [3.0] * len(test), 60).save(out / "compared")
        raisweep.prune(data, 60, out=out / "kept.csv")
        raisweep.recommend(data, "u1", out=out / "lists.csv")
        assert modes(out) == expected


def test_a_table_sets_no_limit(frame, tmp_path):
    with ThreadPoolExecutor(2) as executor:
        result = raisweep.sweep(frame, 60, executor=executor, out=tmp_path / "out" / "run")
    result.save(tmp_path / "out" / "saved")
    assert modes(tmp_path / "out") == {0o644, 0o755}


def test_a_result_whose_input_is_gone_is_saved_privately(file, tmp_path):
    result = raisweep.sweep(file, 60)
    file.unlink()
    result.save(tmp_path / "saved")
    assert modes(tmp_path / "saved") == {0o600, 0o700}


def test_the_copy_of_a_table_that_a_killed_sweep_left_is_removed(path, tmp_path):
    out = tmp_path / "run"
    line = [sys.executable, "-c", KILLED_BEFORE_THE_PARTS_RUN, path, out]
    killed = subprocess.run(line, env={**os.environ, "TMPDIR": str(tmp_path)}, timeout=120)
    assert killed.returncode == -signal.SIGKILL
    [copy] = out.glob("*/*.store")
    assert modes(copy.parent) == {0o600, 0o700}

    raisweep.sweep(path, 60, out=out)
    assert not list(out.glob(".*"))
