"""A report, opened from a local file in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("FRESHNESS_TESTS_NEED_BROWSER")),
    reason="Chromium is not on PATH",
)


@contextmanager
def opened(path, **options):
    """Fails if the page makes a request, raises, or has anything refused by its policy.

    Playwright holds this thread's event loop, so run the commands first.
    """
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert not problems, problems


def written(project, line, day):
    """The path of a command's HTML report."""
    result = project.run(f"{line} --as-of {day} --format html --output report.html")
    assert result.exit_code != 2, result.stderr
    return project.root / "report.html"


def names(page):
    """Of the rows that are shown, in order."""
    return page.locator(".row:not([hidden]) .what > b").all_text_contents()


def tiles(page):
    return [" ".join(text.split()) for text in page.locator(".tile > span").all_text_contents()]


def choose(page, view):
    page.locator(".tile > span", has_text=view).click()
    settle(page)


def settle(page):
    # A row has no text until a frame has found it on screen, and the next has laid it out.
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def expanded(page, name):
    row = page.locator(f'.row[data-name="{name}"]')
    row.locator("summary").click()
    settle(page)
    return row


def attributes(locator, *names):
    script = "(all, names) => all.map(each => names.map(name => each.getAttribute(name)))"
    return [tuple(each) for each in locator.evaluate_all(script, names)]


def overflow(page):
    """How many pixels stick out of the window or of a row, with every row open."""
    return page.evaluate("""() => {
        const rows = [...document.querySelectorAll(".row")];
        for (const row of rows) [row.open, row.style.contentVisibility] = [true, "visible"];
        const boxes = [document.documentElement, ...rows];
        return Math.max(...boxes.map(box => box.scrollWidth - box.clientWidth));
    }""")
