#!/usr/bin/env python3
"""Opens raisweep's reports, and fills in a survey, in headless Chromium: .ci/browser.py BINARY

A page fails if it logs an error, asks for anything but itself, is wider than the window, or has a
fault that layout_faults.js finds on a desktop, on a phone or on paper. It needs Playwright,
pypdfium2, and chromium on the PATH or in $CHROMIUM.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright
from pypdfium2 import PdfDocument

# Widths in pixels. PAPER is A4 less the page's margins, and Letter is wider.
DESKTOP, PHONE, PAPER = 1280, 360, 695
NAMES = ["<script>alert(1)</script>", "50%_a&b", '"><img src|\\{x}', "long" * 40]
DATA, SMALL_DATA = "demo/synthetic.csv", "tour/synthetic.csv"
SWEEPS = {
    "large": [DATA, "--rai", "1d..1000d:1d", "--controls", "--validate"],
    "cuts": [DATA, "--rai", "0,1h,60d", "--keep-last", "20", "--keep-share", "0.5", "--k", "all,5"],
    "names": [*(f"{name}={SMALL_DATA}" for name in NAMES), "--rai", "60d,30d"],
    "empty": [SMALL_DATA, "--min-overlap", "1000"],
    "log": [DATA, "--columns", "rating=none", "--model", "user-knn,item-knn,popular"],
}
SOCIAL = [SMALL_DATA, "--social", "tour/messages.csv", "--min-influence", "0"]
# These cuts give a survey the most variants that it allows, and so its most crowded charts.
CUTS = ["--rai", "100,90,80,70,60", "--keep-last", "45,40,35,30,25,20"]
TITLES = [*NAMES, "=1+1", 'Amélie, "the" film', "</fieldset></script><img src=x>"]
# Markup with one known fault each, by the message that it must give. It tests the check itself.
FAULTY = {
    "logged": "<script>console.error('no')</script>",
    "threw": "<script>absent()</script>",
    "asked for": "<link rel=stylesheet href=other.css>",
    "is wider": "<div style='width:2000px'>wide</div>",
    "cuts off": "<svg width=20 height=20><text y=10>far too long</text></svg>",
    "links nowhere": "<a href=#absent>link</a>",
    "omits its dataset": "<section id=dataset-1><h2>a</h2><figcaption><b>b</b></section>",
    "leaves something out": "<details><summary>more</summary><figure>hidden</figure></details>",
    "prints only": "<div style='height:9px'><table><td>tall</table></div>",
    "hides the setting": "<div class=scroll><table width=900><thead><th>a<th>effect<tbody>"
    "<td>a<td>b</table></div>",
}
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")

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
        found += use(page) if use else []
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        found += page.evaluate(LAYOUT_FAULTS)
    return found + [f"asked for {url}" for url in asked if url != file.as_uri()]


def run(binary: Path, folder: Path, *command: str) -> bytes:
    return subprocess.check_output([binary, "-q", *command], cwd=folder)


def write_reports(binary: Path, folder: Path) -> None:
    commands = [["demo", "--out", "demo"], ["demo", "--social", "--out", "tour"]]
    commands += [["sweep", *flags, "--out", out] for out, flags in SWEEPS.items()]
    small = [out for out in SWEEPS if out != "large"]
    commands += [["report", "demo", *small, "--out", "combined"]]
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


def on_phone_and_paper(page: Page) -> list[str]:
    """Returns the faults of the page's layout on a phone and on paper, and restores the desktop."""
    found = []
    for name, width in [("on a phone", PHONE), ("on paper", PAPER), ("", DESKTOP)]:
        page.emulate_media(media="print" if width == PAPER else "null")
        page.set_viewport_size({"width": width, "height": 800})
        if name:
            found += [f"{fault} ({name})" for fault in page.evaluate(LAYOUT_FAULTS)]
    return found


def look_up(page: Page) -> list[str]:
    """Checks that each table of every setting has the whole grid, and that its links scroll it."""
    page.get_by_role("link", name="Every setting").first.click()
    tables = page.locator("#settings figure").all()
    found = [] if len(tables) == 4 else ["lacks each test's results or controls for look-up"]
    for table in tables:
        lines = table.locator("tbody").inner_text().splitlines()
        if not {f"rai={days}d" for days in range(1, 1001)} <= {line.split()[0] for line in lines}:
            found.append("has a look-up table without some setting")
    link = page.locator("#settings nav a").last
    link.click()
    expect(page.locator("tr:target td").first).to_have_text(link.inner_text())
    expect(page.locator("tr:target")).to_be_in_viewport()
    page.locator("#settings").get_by_role("link", name="Contents").click()
    expect(page.locator("#contents")).to_be_in_viewport()
    return found


def print_on(paper: str, page: Page) -> list[str]:
    """Checks that a PDF has every caption's number, every panel and every line of each table."""
    sheets = PdfDocument(page.pdf(format=paper))
    printed = "".join("".join(sheet.get_textpage().get_text_range() for sheet in sheets).split())
    texts = page.locator(".panels > svg > text:first-of-type, tbody tr").all_text_contents()
    texts += [title.split(".")[0] + "." for title in page.locator("figcaption").all_text_contents()]
    wanted = Counter("".join(text.split()) for text in texts)
    lacking = [text for text, count in wanted.items() if printed.count(text) < count]
    return [f"doesn't print {text} on {paper}" for text in lacking]


def check_the_check(browser: Browser, folder: Path) -> list[str]:
    (folder / "other.css").touch()
    (folder / "faulty.html").write_text("<!DOCTYPE html>" + "".join(FAULTY.values()))
    found = faults(browser, folder / "faulty.html", DESKTOP, on_phone_and_paper)
    missed = [fault for fault in FAULTY if not any(text.startswith(fault) for text in found)]
    return [f"the check passed a page that {fault}: {FAULTY[fault]}" for fault in missed]


def check_reports(browser: Browser, folder: Path) -> list[str]:
    """Opens each page, and then the exported figures of two, all on one page."""
    further: dict[str, Callable[[Page], list[str]]] = {
        "large": look_up,
        "cuts": partial(print_on, "A4"),
        "log": partial(print_on, "Letter"),
    }

    def use(out: str, page: Page) -> list[str]:
        return on_phone_and_paper(page) + (further[out](page) if out in further else [])

    problems = []
    outs = [*SWEEPS, "combined", "tour", "tour/survey/analysis", "findings"]
    for out in outs:
        found = faults(browser, folder / out / "report.html", DESKTOP, partial(use, out))
        problems += [f"{out}/report.html {fault}" for fault in found]

    figures = [file for out in ("names", "findings") for file in folder.glob(f"{out}/figures/*")]
    for figure in figures:
        ElementTree.parse(figure)
    gallery = folder / "figures.html"
    gallery.write_bytes(b"<meta charset=utf-8>" + b"".join(map(Path.read_bytes, figures)))
    problems += [f"an exported figure {fault}" for fault in faults(browser, gallery, DESKTOP)]
    print(f"Opened {len(outs)} pages and {len(figures)} figures")
    return problems


def main() -> None:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if len(sys.argv) != 2 or chromium is None:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        binary, folder = Path(sys.argv[1]).resolve(), Path(scratch).resolve()
        write_reports(binary, folder)
        with playwright.chromium.launch(executable_path=chromium) as browser:
            problems = check_the_check(browser, folder) + check_survey(browser, binary, folder)
            problems += check_reports(browser, folder)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
