"""Headless Chromium, with no network."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

from harness.data import unavailable

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextlib.contextmanager
def running_chromium():
    if not (chromium := shutil.which("chromium")):
        unavailable("No chromium on PATH. Install it, on Debian with: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextlib.contextmanager
def opened(browser, file, loads=1):
    """Whatever a test does, the page logs nothing and asks for nothing but its own file."""
    with browser.new_context(offline=True) as context:
        page, seen = context.new_page(), []
        page.on("console", lambda message: seen.append(message.text))
        page.on("pageerror", seen.append)
        page.on("request", lambda request: seen.append(request.url))
        page.goto(file.as_uri())
        yield page
    assert seen == [file.as_uri()] * loads


def unfold(page):
    """Opens every fold of the view that is shown."""
    page.evaluate("""async () => {
        for (const fold of document.querySelectorAll("details")) fold.open = true;
        for (const button of document.querySelectorAll("button")) {
            if (button.textContent.startsWith("Show all") && button.offsetParent) button.click();
        }
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    }""")
