import pandas as pd
import pytest

from replication.chapters import narrative
from replication.chapters.prose import render
from replication.estimation.regression import regression
from replication.estimation.tables import percentages
from replication.rating.assessment import assess
from replication.rating.findings import Exhibit, Finding, Group, RowGap
from replication.rating.severity import is_halfway
from replication.study import Study

METHODS = ["cart-2020"]


def people(ill_tenants, ill_owners=100):
    return pd.DataFrame(
        {"ill": [ill_tenants, ill_owners], "well": [1000 - ill_tenants, 1000 - ill_owners]},
        ["tenants", "owners"],
    )


def assessed(released, resampled=(300, 300), original=300, sentence="Tenants are ill more", **how):
    gap = RowGap(*(Group(name, [name]) for name in ("ill", "tenants", "owners")))
    exhibit = Exhibit("Table 1", "Illness", percentages, [Finding(sentence, gap, **how)])
    methods = {"cart-2020": map(people, released), "bootstrap": map(people, resampled)}
    return assess([exhibit], people(original), methods, Study("", ()))


def story(assessment, simulated=False):
    facts = narrative.exhibit_facts(assessment, "Table 1", METHODS)
    data = "simulated" if simulated else "own"
    return str(render("narrative.md", data=data, brief=False, **facts)).replace("\\", "")


def verdict(assessment, methods):
    facts = narrative.verdict_facts(assessment, methods)
    return str(render("verdict.md", data="own", published={}, **facts))


def harm_or_noise(findings, methods):
    kept = narrative.kept(findings)
    failing = kept[~kept[methods[0]]]
    return render("harm-or-noise.md", kept=kept, failing=failing, singles=findings, methods=methods)


@pytest.mark.parametrize(
    ("released", "phrases"),
    [
        ((290, 310), ["**No effect**", "would still conclude:", "30.0% and 10.0%", "100% of its"]),
        ((200, 200), ["**Moderate**", "different emphasis", "20.0% and 10.0%", "50% of its"]),
        ((500, 500), ["**Moderate**", "200% of its"]),
        (
            (50, 50),
            ["**Severe**", "under a third of the original gap", "reversed", "it is lost in 2."],
        ),
        ((150, 450), ["Severe from single releases, and No effect when they are pooled"]),
    ],
)
def test_the_words_follow_the_numbers(released, phrases):
    words = story(assessed(released))
    assert "30.0% among tenants and 10.0% among owners" in words
    assert [phrase for phrase in phrases if phrase not in words] == []


def test_no_worse_than_resampling_is_said_only_when_it_is_true():
    noisy, steady = assessed((200, 200), resampled=(200, 200)), assessed((200, 200))
    assert "no worse than resampling" in story(noisy)
    assert "no worse than resampling" in verdict(noisy, METHODS)
    assert "no worse" not in story(steady) + verdict(steady, METHODS)
    assert "noise alone could explain" in harm_or_noise(noisy.findings, METHODS)
    assert "more than sampling noise" in harm_or_noise(steady.findings, METHODS)


def test_the_verdict_counts_the_releases_that_an_average_hides():
    words = verdict(assessed((300, 300, 300, 300, 100)), METHODS)
    assert "the rating is No effect" in words
    assert "lost in 1 of the 5 releases" in words


def test_every_release_is_accounted_for():
    words = story(assessed((300, 200, 200, 100)))
    assert "it holds in 1, changes in emphasis in 2 and is lost in 1" in words


def test_an_exhibit_with_no_headline_says_that_it_cannot_be_severe():
    assert "no method can be rated Severe" in story(assessed((100,), role="supporting"))
    assert "no method can be" not in story(assessed((100,)))


def test_an_invented_finding_is_named_and_counted_beside_resampling():
    assessment = assessed((200, 210), resampled=(100, 105), original=100)
    words = story(assessment)
    assert "would find what the original does not show" in words
    assert "(z = 0.0). In the releases the figures are 20.5% and 10.0%." in words
    assert "invented in 2 of 2 releases with `cart-2020` and in 0 of 2 with `bootstrap`" in words
    assert "is Severe" in verdict(assessment, METHODS)
    assert "2 releases invent one" in verdict(assessment, METHODS)
    only_pooled = assessed((133,) * 10, original=100)
    for words in story(only_pooled), verdict(only_pooled, METHODS):
        assert "Not rated from single releases, and Severe when they are pooled" in words
    assert "No longer true: **" in story(assessed((200,), original=100, null=True))
    assert "would still conclude:" in story(assessed((105,), original=100, null=True))


def test_the_worst_served_group_is_named_unless_it_is_hidden():
    assert "“tenants” with `cart-2020` (ill: 30.0% becomes 25.0%)" in story(assessed((250,)))
    assert "worst-served" not in story(assessed((300,))) + story(assessed((250,), original=7))


def test_only_an_exact_half_is_called_is_halfway():
    assert is_halfway(pd.Series(["Severe", "Moderate", "Not rated"]))
    assert not is_halfway(pd.Series(["Severe", "Severe", "Moderate"]))
    assert not is_halfway(pd.Series(["Not rated"]))


def test_a_weak_finding_is_shown_but_not_rated():
    weak = assessed((110, 110), original=110)
    assert "too weak" in story(weak)
    assert verdict(weak, METHODS).startswith("**Not rated.**")


def test_simulated_numbers_say_so_and_a_users_sentence_stays_text():
    assessment = assessed((100,), sentence="<b>x</b> costs $5 {ref}`a`")
    assert "In the simulated original" in story(assessment, simulated=True)
    assert "In the simulation, an analyst" in story(assessment, simulated=True)
    assert "simulat" not in story(assessment)
    assert r"\<b\>x\<\/b\> costs \$5 \{ref\}" in verdict(assessment, METHODS)


def test_a_term_that_the_original_cannot_estimate_is_named():
    cells = pd.DataFrame({"y": [0, 1, 1], "b": [0, 0, 1]})
    exhibit = Exhibit("Table 1", "", lambda d: regression(d.y, d[["b"]]))
    assessment = assess([exhibit], cells, {"cart-2020": [cells]}, Study("", ()), protected=False)
    assert "no score, for b (separated)" in story(assessment)


def test_a_hidden_finding_has_a_fate_but_no_sentence_or_share():
    gap = RowGap(*(Group(name, [name]) for name in ("ill", "owners", "tenants")))
    exhibit = Exhibit("Table 1", "Illness", percentages, [Finding("Secret", gap)])
    assessment = assess([exhibit], people(7), {"cart-2020": [people(100)]}, Study("", ()))
    words = story(assessment) + verdict(assessment, METHODS)
    assert "under a third" in words
    assert "Secret" not in words
    assert "%" not in words
