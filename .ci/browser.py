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
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

DESKTOP, PHONE = 1280, 360
NAMES = ["<script>alert(1)</script>", "50%_a&b", '"><img src|\\{x}', "long" * 40]
DATA = "demo/synthetic.csv"
SWEEPS = {
    "large": [DATA, "--rai", "1d..1000d:1d", "--controls", "--validate"],
    "cuts": [DATA, "--rai", "0,1h,60d", "--keep-last", "20", "--keep-share", "0.5", "--k", "all,5"],
    "names": [*(f"{name}={DATA}" for name in NAMES), "--rai", "60d,30d"],
    "empty": [DATA, "--min-overlap", "1000"],
    "log": [DATA, "--columns", "rating=none", "--model", "user-knn,item-knn,popular"],
}
SOCIAL = ["tour/synthetic.csv", "--social", "tour/messages.csv", "--min-influence", "0"]
# These cuts give a survey the most variants that it allows, and so its most crowded charts.
CUTS = ["--rai", "100,90,80,70,60", "--keep-last", "45,40,35,30,25,20"]
TITLES = [*NAMES, "=1+1", 'Amélie, "the" film', "</fieldset></script><img src=x>"]
# Pages with one known fault each, by the message that it must give. They test the check itself.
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

SCORES = """() => [...document.querySelectorAll('fieldset')]
    .map(question => question.querySelector(':checked')?.value ?? '')"""
# Scripts that make local storage fail, as in a browser that forbids it and in one where it is full.
BROKEN_STORAGE = [
    "Object.defineProperty(window, 'localStorage', { get() { throw Error('forbidden') } })",
    "Storage.prototype.setItem = () => { throw Error('full') }",
]


def faults(
    browser: Browser, file: Path, width: int, use: Callable[[Page], list[str]] | None = None
) -> list[str]:
    """Opens the file offline, `width` pixels wide, calls `use`, and returns the faults found."""
    found: list[str] = []
    asked: list[str] = []

    def on_console(message: ConsoleMessage) -> None:
        if message.type in ("error", "warning"):
            found.append(f"logged {message.text}")

    with browser.new_context(offline=True, viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: found.append(f"threw {error}"))
        page.on("dialog", lambda dialog: dialog.accept())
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
    """Scores each item but the last by its position, reloads the form, and saves the answers."""
    questions = page.locator("fieldset").all()
    for place, question in enumerate(questions[:-1]):
        question.get_by_role("radio", name=str(place % 11), exact=True).check()
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save answers").click()
    saved = answers / download.value.suggested_filename
    download.value.save_as(saved)
    shown = page.locator("legend > bdi").all_text_contents()
    found = [f"shows the title {title}" for title in shown if title not in TITLES]
    if not page.locator("output").inner_text().startswith(f"{len(shown) - 1} of {len(shown)} "):
        found.append("miscounts the answers")
    if f"Check that {saved.name} " not in page.locator("output").inner_text():
        found.append("doesn't ask for a check of the download")
    if page.locator("textarea").input_value() != saved.read_text(encoding="utf-8-sig"):
        found.append("offers other text to copy than it saves")
    return found


def use_keys(page: Page) -> list[str]:
    """Types, clears and scrolls, and checks the first two scores after each step."""
    found = []
    page.locator("fieldset").first.get_by_role("radio", name="3", exact=True).check()
    for keys, expected in [
        ("7", ["7", ""]),
        ("1 0", ["10", ""]),
        ("0", ["0", ""]),
        ("1 Backspace 0", ["0", ""]),
        ("ArrowRight", ["1", ""]),
        ("ArrowDown ArrowDown ArrowUp Space Shift+Space PageDown End", ["1", ""]),
        ("1 Tab Space ArrowDown ArrowUp", ["1", ""]),
        ("0", ["1", "0"]),
        ("Delete", ["1", ""]),
        ("7 . 5", ["1", "7"]),
        ("Control+5 x 4", ["1", "4"]),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        if (scores := page.evaluate(SCORES)[:2]) != expected:
            found.append(f"has the scores {scores} after {keys}, not {expected}")

    page.locator("fieldset :checked").last.hover()
    for scroll in (partial(page.mouse.wheel, 0, 100), partial(page.keyboard.press, "ArrowDown")):
        start = page.evaluate("scrollY")
        scroll()
        page.wait_for_function("start => scrollY > start", arg=start)
    page.get_by_role("button", name="Clear", exact=True).first.click()
    page.reload()
    if (scores := page.evaluate(SCORES)[:2]) != ["", "4"]:
        found.append(f"has the scores {scores} after scrolling, Clear and a reload")
    return found


def use_tabs(page: Page, other_forms: list[Path]) -> list[str]:
    """Checks that a score reaches only the same form in another tab, and Clear all erases it."""
    found = []
    page.get_by_role("radio", name="6", exact=True).first.check()
    tab = page.context.new_page()
    for form in other_forms:
        tab.goto(form.as_uri())
        if any(tab.evaluate(SCORES)):
            found.append(f"shares its scores with {form}")
    tab.goto(page.url)
    expect(tab.locator("output")).to_contain_text("1 of ")
    page.get_by_role("button", name="Clear all").click()
    expect(tab.locator("output")).to_contain_text("0 of ")
    if any(page.evaluate(SCORES)) or page.evaluate("localStorage.length"):
        found.append("keeps scores after Clear all")
    return found


def use_without_storage(page: Page, breakage: str) -> list[str]:
    """Checks that a form without local storage warns of it, and still saves its answers."""
    page.add_init_script(breakage)
    page.reload()
    page.get_by_role("radio", name="6", exact=True).first.check()
    has_warned = "can't keep your scores" in page.locator("output").inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save answers").click()
    has_saved = ",6\n" in download.value.path().read_text(encoding="utf-8")
    return [] if has_warned and has_saved else [f"fails after {breakage}"]


def check_survey(browser: Browser, binary: Path, folder: Path) -> list[str]:
    """Fills in two forms with awkward titles, and analyses the saved files into `findings`."""
    with (folder / "titles.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(f"i{item}", TITLES[item % len(TITLES)]) for item in range(1, 121)]
        csv.writer(file).writerows([("item", "title"), *rows])
    flags = [*SOCIAL, *CUTS, "--items", "titles.csv", "--user", "u1", "u2"]
    for seed, out in [("1", "study"), ("2", "second-study")]:
        run(binary, folder, "survey", "create", *flags, "--seed", seed, "--out", out)
    study, problems = folder / "study", []
    for name, width in [("for-u1.html", DESKTOP), ("for-u2.html", PHONE)]:
        form = study / "forms" / name
        found = faults(browser, form, width, lambda page: fill_in(page, study / "answers"))
        problems += [f"{name} at {width} px {fault}" for fault in found]

    other_forms = [study / "forms/for-u2.html", folder / "second-study/forms/for-u1.html"]
    uses: list[Callable[[Page], list[str]]] = [use_keys, partial(use_tabs, other_forms=other_forms)]
    uses += [partial(use_without_storage, breakage=breakage) for breakage in BROKEN_STORAGE]
    for use in uses:
        found = faults(browser, study / "forms/for-u1.html", DESKTOP, use)
        problems += [f"for-u1.html {fault}" for fault in found]

    printed = run(binary, folder, "survey", "analyse", "study", "--out", "findings", "--json")
    analysis, key = json.loads(printed), json.loads((study / "key.json").read_bytes())["survey"]
    for answers in (study / "answers").iterdir():
        if key["id"] not in answers.read_text(encoding="utf-8"):
            problems.append(f"{answers.name} lacks the survey's id")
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
