"""The whole book: the build named by REPLICATION_BUILD, or else a quick one made here."""

import json
import os
import shutil
from pathlib import Path

import pytest

import replication


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    if named := os.environ.get("REPLICATION_BUILD"):
        return Path(named).resolve()
    return replication.build(quick=True, out=tmp_path_factory.mktemp("book")).parents[1]


@pytest.fixture(scope="session")
def manifest(book):
    return json.loads((book / "results" / "manifest.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def pages(book):
    html = book / "html"
    found = [html / "index.html", *html.glob("book/**/*.html"), *html.glob("notebooks/**/*.html")]
    assert len(found) > 30
    return found


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    # On Windows and a Mac, Chrome is not on PATH, and Playwright knows where to look.
    chromium = shutil.which("chromium")
    where = {"executable_path": chromium} if chromium else {"channel": "chrome"}
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(**where, args=quiet)
        except Error as error:
            if "is not found" not in error.message:
                raise
            pytest.skip("needs Chromium on PATH, or Chrome")
        yield launched
