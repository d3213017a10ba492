#!/usr/bin/env python3
"""Opens raisweep's reports, and fills in a survey, in headless Chromium: .ci/browser.py BINARY

A page fails if it logs an error, asks for anything but itself, is wider than the window, or has a
figure whose text is cut off. It needs Playwright, and chromium on the PATH or in $CHROMIUM.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, sync_playwright

DESKTOP, PHONE = 1280, 360
NAMES = ["<script>alert(1)</script>", "50%_a&b", '"><img src|\\{x}', "long" * 40]
DATA = "demo/synthetic.csv"
SWEEPS = {
    "large": [DATA, "--rai", "1d..1000d:1d", "--controls", "--validate"],
    "cuts": [DATA, "--rai", "0,1h,60d", "--keep-last", "20", "--keep-share", "0.5", "--k", "all,5"],
    "names": [*(f"{name}={DATA}" for name in NAMES), "--rai", "60d,30d"],
    "empty": [DATA, "--min-overlap", "1000"],
}
SOCIAL = ["tour/synthetic.csv", "--social", "tour/messages.csv", "--min-influence", "0"]
# The most variants, whose charts are the most crowded.
CUTS = ["--rai", "100,90,80,70,60", "--keep-last", "45,40,35,30,25,20"]
TITLES = [*NAMES, "=1+1", 'Amélie, "the" film', "</fieldset></script><img src=x>"]
# Each of these pages must fail, or the check has stopped checking.
FAULTY = {
    "logged": "<script>console.error('no')</script>",
    "threw": "<script>absent()</script>",
    "asked for": "<link rel=stylesheet href=other.css>",
    "is wider": "<div style='width:2000px'>wide</div>",
    "cuts off": "<svg width=20 height=20><text y=10>far too long</text></svg>",
    "is not well-formed": "<svg xmlns='http://www.w3.org/2000/svg'>a&b</svg>",
}
LAYOUT_FAULTS = """() => {
    const root = document.documentElement, faults = [];
    if (document.querySelector('parsererror')) faults.push('is not well-formed');
    if (document.body && root.scrollWidth > root.clientWidth)
        faults.push('is wider than the window');
    for (const text of document.querySelectorAll('svg text')) {
        const [inner, outer] = [text, text.ownerSVGElement].map(it => it.getBoundingClientRect());
        if (inner.left < outer.left - 1 || inner.right > outer.right + 1)
            faults.push('cuts off ' + text.textContent);
    }
    return faults;
}"""


def faults(
    browser: Browser, file: Path, width: int, use: Callable[[Page], list[str]] | None = None
) -> list[str]:
    """What goes wrong when the file is opened and used, offline, in a window so wide."""
    found: list[str] = []
    asked: list[str] = []

    def on_console(message: ConsoleMessage) -> None:
        if message.type in ("error", "warning"):
            found.append(f"logged {message.text}")

    with browser.new_context(offline=True, viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: found.append(f"threw {error}"))
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        found += use(page) if use else []
        found += page.evaluate(LAYOUT_FAULTS)
    return found + [f"asked for {url}" for url in asked if url != file.as_uri()]


def run(binary: Path, folder: Path, *command: str) -> bytes:
    return subprocess.check_output([binary, "-q", *command], cwd=folder)


def write_reports(binary: Path, folder: Path) -> None:
    commands = [["demo", "--out", "demo"], ["demo", "--social", "--out", "tour"]]
    commands += [["sweep", *flags, "--out", out] for out, flags in SWEEPS.items()]
    commands += [["report", "demo", *SWEEPS, "--out", "combined"]]
    for command in commands:
        run(binary, folder, *command)


def fill_in(page: Page, answers: Path) -> list[str]:
    """Scores each item by its place, but skips the last, and saves the answers."""
    questions = page.get_by_role("group").all()
    for place, question in enumerate(questions[:-1]):
        question.get_by_role("radio", name=str(place % 11), exact=True).check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save answers").click()
    download.value.save_as(answers / download.value.suggested_filename)
    shown = page.locator("legend > bdi").all_text_contents()
    found = [f"shows the title {title}" for title in shown if title not in TITLES]
    if not page.locator("output").inner_text().startswith(f"{len(shown) - 1} of {len(shown)} "):
        found.append("miscounts the answers")
    return found


def check_survey(browser: Browser, binary: Path, folder: Path) -> list[str]:
    """Fills in two forms with awkward titles, and analyses the saved files into `findings`."""
    with (folder / "titles.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(f"i{item}", TITLES[item % len(TITLES)]) for item in range(1, 121)]
        csv.writer(file).writerows([("item", "title"), *rows])
    flags = [*SOCIAL, *CUTS, "--items", "titles.csv", "--user", "u1", "u2", "--seed", "1"]
    run(binary, folder, "survey", "create", *flags, "--out", "study")
    study, problems = folder / "study", []
    for name, width in [("for-u1.html", DESKTOP), ("for-u2.html", PHONE)]:
        form = study / "forms" / name
        found = faults(browser, form, width, lambda page: fill_in(page, study / "answers"))
        problems += [f"{name} at {width} px {fault}" for fault in found]

    printed = run(binary, folder, "survey", "analyse", "study", "--out", "findings", "--json")
    analysis, key = json.loads(printed), json.loads((study / "key.json").read_bytes())["survey"]
    if [problem["problem"] for problem in analysis["problems"]] != ["missing"] * 2:
        problems.append(f"the saved answers have these problems: {analysis['problems']}")
    for asked, counted in zip(key["participants"], analysis["participants"], strict=True):
        for variant, mean in counted["satisfaction"].items():
            number, items = key["variants"].index(variant), enumerate(asked["items"][:-1])
            scores = [place % 11 for place, item in items if number in item["variants"]]
            if abs(mean - sum(scores) / len(scores)) > 1e-6:
                problems.append(f"{asked['id']} gave {variant} {scores}, but its mean is {mean}")
    print("Filled in and analysed 2 forms")
    return problems


def check(browser: Browser, folder: Path) -> list[str]:
    problems = []
    (folder / "other.css").touch()
    for fault, text in FAULTY.items():
        file = folder / ("faulty.svg" if "xmlns" in text else "faulty.html")
        file.write_text(text)
        if not any(found.startswith(fault) for found in faults(browser, file, PHONE)):
            problems.append(f"the check passed a page that {fault}: {text}")

    outs = ["demo", *SWEEPS, "combined", "tour", "tour/survey/analysis", "findings"]
    pages = [folder / out / "report.html" for out in outs]
    views = [(page, width) for page in pages for width in (DESKTOP, PHONE)]
    views += [(figure, DESKTOP) for figure in sorted(folder.glob("names/figures/*.svg"))]
    views += [(figure, DESKTOP) for figure in sorted(folder.glob("findings/figures/*.svg"))]
    for file, width in views:
        name = f"{file.relative_to(folder)} at {width} px"
        problems += [f"{name} {fault}" for fault in faults(browser, file, width)]
    print(f"Opened {len(views)} pages and figures")
    return problems


def main() -> None:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if len(sys.argv) != 2 or chromium is None:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        binary, folder = Path(sys.argv[1]).resolve(), Path(scratch).resolve()
        write_reports(binary, folder)
        with playwright.chromium.launch(executable_path=chromium) as browser:
            problems = check_survey(browser, binary, folder) + check(browser, folder)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
