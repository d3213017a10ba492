"""The manual's examples, and those in `python/examples`, run."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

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
