"""The manual's examples, and those in `python/examples`, run."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run_and_print_what_it_says(path, tmp_path):
    page = (ROOT / "docs/python.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    shutil.copy(path, tmp_path / "ratings.csv")
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    promised = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert promised
    assert output.splitlines() == promised


@pytest.mark.parametrize(
    ("example", "library"), [("lenskit_mf", "lenskit.als"), ("surprise_svd", "surprise")]
)
def test_an_example_finds_the_planted_pause(path, example, library, monkeypatch, capsys):
    pytest.importorskip(library)
    monkeypatch.setattr(sys, "argv", [example, str(path)])
    runpy.run_path(str(ROOT / f"python/examples/{example}.py"), run_name="__main__")
    assert "Pruning helps: use rai=60d" in capsys.readouterr().out


@pytest.mark.parametrize(("example", "library"), [("ease", "numpy"), ("implicit_als", "implicit")])
def test_a_ranked_example_fills_every_list(frame, example, library, tmp_path, monkeypatch, capsys):
    pytest.importorskip(library)
    frame[frame.user < 40].to_csv(tmp_path / "few.csv", index=False)
    monkeypatch.setattr(sys, "argv", [example, str(tmp_path / "few.csv")])
    runpy.run_path(str(ROOT / f"python/examples/{example}.py"), run_name="__main__")
    printed = capsys.readouterr()
    assert "half-life=10%" in printed.out
    assert "too few items" not in printed.err
    assert "must use the column" not in printed.err


def test_the_ease_example_gives_the_closed_form():
    ease = runpy.run_path(str(ROOT / "python/examples/ease.py"))["ease"]
    has = np.random.default_rng(1).random((50, 600)) < 0.2
    train = pd.DataFrame(np.argwhere(has), columns=["user", "item"])
    inverse = np.linalg.inv(has.T @ has.astype(float) + 20 * np.eye(600))
    expected = has[7] @ (np.eye(600) - inverse / inverse.diagonal())
    scored = ease(train, pd.Series([7]), pd.Series([30]), penalty=20).sort_values("score")
    assert scored.item.tolist() == expected.argsort()[-30:].tolist()
    assert scored.score.tolist() == pytest.approx(expected[scored.item], abs=1e-4)
