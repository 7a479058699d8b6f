"""The book as a reader meets it, from file://."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

INSPECT = """async () => {
    await window.MathJax?.startup?.promise;
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        links: all("a[href]").map(link => link.href),
        ids: all("[id]").map(element => element.id),
        "too wide": document.documentElement.scrollWidth > window.innerWidth,
        "bad maths": all("[data-mjx-error], mjx-container [fill=red]").length,
        "raw maths": all(".math").filter(m => !m.querySelector("mjx-container")).length,
        "no alt text": all("article img").filter(image => image.alt.length < 30).length,
        "unloaded": all("article img").filter(image => !image.naturalWidth).length,
    };
}"""


@pytest.fixture
def visit(browser):
    """Opens pages with every outside request blocked, and fails on any such request or error."""
    faults, tabs = [], []

    def open_tab(**options):
        tab = browser.new_page(**options)
        tab.route("http*://**", lambda route: route.abort())
        tab.on("requestfailed", lambda request: faults.append(request.url))
        tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
        tabs.append(tab)
        return tab

    yield open_tab
    seen = list(faults)
    for tab in tabs:
        tab.close()
    assert seen == []


def test_every_page_fits_a_phone_with_its_maths_images_and_links_whole(visit, pages):
    tab = visit(viewport={"width": 390, "height": 800})
    ids, links, faults = {}, set(), []
    for page in pages:
        tab.goto(page.as_uri())
        found = tab.evaluate(INSPECT)
        ids[page] = {"", *found.pop("ids")}
        links |= set(found.pop("links"))
        faults += [(page.name, fault) for fault, present in found.items() if present]
    for link in map(urlsplit, links):
        target = Path(url2pathname(link.path))
        anchors = ids.get(target, {link.fragment})
        if link.scheme == "file" and not (target.exists() and link.fragment in anchors):
            faults.append(link.geturl())
    assert faults == []


def test_the_menu_opens_on_a_phone_and_leads_to_a_chapter(visit, book):
    tab = visit(viewport={"width": 390, "height": 800})
    tab.goto((book / "html/index.html").as_uri())
    tab.locator("button.primary-toggle:visible").first.click()
    tab.get_by_role("link", name="Glossary").locator("visible=true").first.click()
    tab.wait_for_url("**/glossary.html")
    assert "Glossary" in tab.inner_text("article h1")


def test_search_finds_the_glossary(visit, book):
    tab = visit()
    tab.goto((book / "html/search.html").as_uri() + "?q=retention")
    tab.wait_for_selector("text=Search finished")
    assert "Glossary" in tab.inner_text("#search-results")


def test_dark_mode_leaves_figures_in_their_true_colours(visit, book):
    tab = visit(color_scheme="dark")
    tab.goto((book / "html/notebooks/experiments/a.html").as_uri())
    assert tab.get_attribute("html", "data-theme") == "dark"
    look = "image => { const s = getComputedStyle(image); return [s.filter, s.backgroundColor] }"
    assert tab.locator("figure img").first.evaluate(look) == ["none", "rgb(255, 255, 255)"]
