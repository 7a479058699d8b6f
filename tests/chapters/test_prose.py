import html

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from replication.chapters.prose import number, plain, render, text


@settings(derandomize=True, max_examples=200)
@given(st.text("ab 1<>|$*_`{}[]()#=+-.&;\\!~", min_size=1).filter(str.strip))
def test_any_label_comes_through_markdown_unchanged(label):
    rendered = (
        MarkdownIt()
        .render(render("{{ label }}", label=label))
        .removeprefix("<p>")
        .removesuffix("</p>\n")
    )
    assert "<" not in rendered
    assert render("{{ label }}", label=label) == text(label).strip()
    assert plain("{{ label }}", label=label) == " ".join(label.split())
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


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{ 1 | count('cell') }}, {{ 1200 | count('cell') }}", "1 cell, 1,200 cells"),
        (
            "{{ [] | listing }}; {{ ['a'] | listing }}; {{ 'abc' | list | listing }}",
            "none; a; a, b and c",
        ),
        (
            "{% filter listing %}\n{% for n in [1, 2] %}{{ n }} of 3\n{% endfor %}{% endfilter %}.",
            "1 of 3 and 2 of 3.",
        ),
        (
            "{{ 1234 }} {{ -0.5 }} {{ none }} {{ 'very ' if true else '' }}few",
            "1,234 −0.50 undefined very few",
        ),
        ("{{ words.tally({'Severe': 3, 'No effect': 1}) }}", "3 Severe and 1 No effect"),
        ("{{ words.tally({'Severe': 0, 'No effect': 6}) }}", "No effect throughout"),
    ],
)
def test_words_agree_with_their_values(template, words):
    assert plain(template) == words


def test_a_line_of_tags_does_not_break_its_paragraph():
    assert render("One.\n{% if true %}\nTwo.\n{% endif %}\nThree.") == "One.\nTwo.\nThree."


def test_labels_stay_text_inside_a_listing_and_are_never_run_as_templates():
    assert render("{{ labels | listing }}", labels=["<b>", "{{ 1 }}"]) == r"\<b\> and \{\{ 1 \}\}"


def test_a_misspelt_name_is_an_error():
    with pytest.raises(jinja2.UndefinedError):
        render("{{ wrose }}", worse=1)
