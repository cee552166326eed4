"""Reads an HTML report in Chromium, as a user with only a keyboard would.

Usage: browser.py REPORT.html TEXT, where TEXT looks like markup and must be shown as it is.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

report, markup = Path(sys.argv[1]).resolve(), sys.argv[2]
chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
assert chromium, "this test needs Chromium on PATH"

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium).new_page()
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("UNPROVEN")
    expect(page.locator("img, script")).to_have_count(0)
    expect(page.locator(".hunk").first).to_contain_text(markup)

    witness = page.locator(".statement.proven li", has_text=markup).first
    expect(witness).to_be_hidden()
    page.keyboard.press("Tab")
    for _ in range(20):
        if page.locator(".statement.proven > summary:focus").count():
            break
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(witness).to_be_visible()

    survivor = page.locator(".statement.unproven", has_text="mutant-survived").first
    survivor.locator("summary").click()
    expect(survivor.locator(".detail")).to_be_visible()

    colours = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colours) != light
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert requests == [report.as_uri()], requests
