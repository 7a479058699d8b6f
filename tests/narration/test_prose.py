import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from replication.narration.prose import count, listing, number, text


@settings(derandomize=True, max_examples=200)
@given(st.text("ab 1<>|$*_`{}[]()#=+-.&;\\!~", min_size=1).filter(str.strip))
def test_any_label_comes_through_markdown_unchanged(label):
    rendered = MarkdownIt().render(text(label)).removeprefix("<p>").removesuffix("</p>\n")
    assert "<" not in rendered
    assert html.unescape(rendered) == " ".join(label.split())


@pytest.mark.parametrize(
    ("value", "spec", "shown"),
    [
        (-0.25, ".2f", "−0.25"),
        (-0.0001, "+.2f", "+0.00"),
        (-0.0001, ".0%", "0%"),
        (float("nan"), ".2f", "undefined"),
        (None, ".2f", "undefined"),
    ],
)
def test_numbers(value, spec, shown):
    assert number(value, spec) == shown


def test_words_agree_with_their_counts():
    assert [count(1, "cell"), count(1200, "cell")] == ["1 cell", "1,200 cells"]
    assert [listing("abc"[:n]) for n in range(4)] == ["none", "a", "a and b", "a, b and c"]
