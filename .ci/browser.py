#!/usr/bin/env python3
"""Opens raisweep's reports in headless Chromium: .ci/browser.py BINARY

A page fails if it logs an error, asks for anything but itself, is wider than the window, or has a
figure whose text is cut off. It needs Playwright, and chromium on the PATH or in $CHROMIUM.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, sync_playwright

DESKTOP, PHONE = 1280, 360
NAMES = ["<script>alert(1)</script>", "50%_a&b", '"><img src|\\{x}', "long" * 40]
DATA = "demo/synthetic.csv"
SWEEPS = {
    "large": [DATA, "--rai", "1d..1000d:1d", "--controls", "--validate"],
    "cuts": [DATA, "--rai", "0,1h,60d", "--keep-last", "20", "--keep-share", "0.5", "--k", "all,5"],
    "names": [*(f"{name}={DATA}" for name in NAMES), "--rai", "60d,30d"],
    "empty": [DATA, "--min-overlap", "1000"],
}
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


def faults(browser: Browser, file: Path, width: int) -> list[str]:
    """What goes wrong when the file is opened, offline, in a window so wide."""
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
        found += page.evaluate(LAYOUT_FAULTS)
    return found + [f"asked for {url}" for url in asked if url != file.as_uri()]


def write_reports(binary: Path, folder: Path) -> None:
    commands = [["demo", "--out", "demo"]]
    commands += [["sweep", *flags, "--out", out] for out, flags in SWEEPS.items()]
    commands += [["report", "demo", *SWEEPS, "--out", "combined"]]
    for command in commands:
        subprocess.run([binary, "-q", *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def check(browser: Browser, folder: Path) -> list[str]:
    problems = []
    (folder / "other.css").touch()
    for fault, text in FAULTY.items():
        file = folder / ("faulty.svg" if "xmlns" in text else "faulty.html")
        file.write_text(text)
        if not any(found.startswith(fault) for found in faults(browser, file, PHONE)):
            problems.append(f"the check passed a page that {fault}: {text}")

    pages = [folder / out / "report.html" for out in ["demo", *SWEEPS, "combined"]]
    views = [(page, width) for page in pages for width in (DESKTOP, PHONE)]
    views += [(figure, DESKTOP) for figure in sorted(folder.glob("names/figures/*.svg"))]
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
        folder = Path(scratch).resolve()
        write_reports(Path(sys.argv[1]).resolve(), folder)
        with playwright.chromium.launch(executable_path=chromium) as browser:
            problems = check(browser, folder)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
