"""Provenance in the HTML paper, in Chromium."""

import hashlib
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pandas as pd
import pytest

import evenhand
from support.places import ROOT, SHIPPED_DATA

pytestmark = pytest.mark.browser

OFFLINE = ["--disable-quic", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    return evenhand.report(SHIPPED_DATA, tmp_path_factory.mktemp("page"), formats=["html"])[0]


@pytest.fixture(params=[1280, 360])
def page(document, request):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": request.param, "height": 740}, has_touch=True)
        page.goto(document.as_uri())
        yield page


@pytest.mark.parametrize("width", [1280, 360])
def test_each_page_of_the_site_fits_and_its_links_and_pictures_exist(width):
    from playwright.sync_api import sync_playwright

    site = ROOT / "docs/_site"
    paths = [
        *site.glob("*.html"),
        *(site / f"reference/{name}.html" for name in ("index", "commands", "amce", "analyze")),
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": width, "height": 740})
        for path in paths:
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
            targets = page.eval_on_selector_all("main a[href], img", "all => all.map(one => one.href || one.src)")
            files = [Path(unquote(urlparse(target).path)) for target in targets if target.startswith("file:")]
            assert not [file for file in files if not (file.is_file() and site in file.parents)], path.name


def test_placeholders_keep_their_braces_on_the_site():
    assert "<code>{{ person.first }}</code>" in (ROOT / "docs/_site/designs.html").read_text(encoding="utf-8")


def test_a_number_shows_its_source(page):
    number, tip = page.locator('[data-key="descriptives/credit/mean"]').first, page.locator("#provenance")
    mean = pd.read_csv(SHIPPED_DATA / "ratings.csv").query("setting == 'credit'")["score"].mean()
    for reach in (number.hover, number.focus, number.tap):
        assert not tip.is_visible()
        reach()
        key, value, function, dataset = tip.locator("dd").all_inner_texts()
        assert (key, function) == ("descriptives/credit/mean", "evenhand.estimation.descriptives.describe")
        assert float(value) == pytest.approx(mean, abs=1e-12)
        assert dataset == hashlib.sha256((SHIPPED_DATA / "manifest.json").read_bytes()).hexdigest()
        box = tip.bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= page.viewport_size["width"]
        assert 0 <= box["y"] <= box["y"] + box["height"] <= page.viewport_size["height"]
        page.keyboard.press("Escape")
        number.blur()
        page.mouse.move(0, 0)


def test_the_page_does_not_scroll_sideways(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
