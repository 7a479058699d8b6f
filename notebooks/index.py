# ---
# jupyter:
#   replication:
#     on_request: true
#     reads: [open/open_summary, summary, own_analyses, experiments/a, experiments/b]
#     files: [book/recorded/*/*]
# ---

# %% [markdown]
# # What is synthetic census data good for?
#
# A synthetic census is a file of invented people, drawn from a model of the real ones.
# Two papers tested one, made by decision trees (CART), on Britain's 1991 Sample of Anonymised Records (SAR).
# {cite:t}`taub2020` asked **whether published analyses reach the same conclusions** on it.
# {cite:t}`elliot2023` asked **whether its samples have the risk and utility of real samples**.
# The SAR is licensed, so this book asks both questions of open records, and also redoes both papers in code that a licence holder can run.
#
# A *release* is one synthetic file.
# A finding *holds* in it if the effect keeps about its size, and a paper is rated *Severe* if its main conclusions are mostly lost, by {doc}`a fixed rule </notebooks/methods>`.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from replication import Chapter, plots, recordings

chapter = Chapter.open("index", globals())
read = chapter.results.read


def severe_counts(ratings):
    """For each method that rated anything, how many ratings are Severe and out of how many."""
    if ratings.empty:
        return {}
    rated = ratings[(ratings.imputation == "single") & (ratings.severity != "Not rated")]
    severe = (rated.severity == "Severe").groupby(rated.method)
    return {method: (each.sum(), len(each)) for method, each in severe}


def worst_biases(read):
    """The largest bias in the risk of samples, in each experiment."""
    worst = {}
    for source, name in {"the whole file": "a", "a small sample": "b"}.items():
        results = read(f"experiment_{name}")
        bias = results[results.population != "original"].marginal_tcap_bias.dropna()
        worst |= {source: max(bias, key=abs)} if len(bias) else {}
    return worst


papers, headlines = read("papers"), read("open_headlines")
severe = severe_counts(papers if len(papers) else read("ratings"))
censuses = {
    name: worst_biases(recording.read)
    for name, recording in recordings().items()
    if recording.manifest["data"]["kind"] == "open"
}
holds = pd.DataFrame()
if len(headlines):
    holds = headlines.query("scope == 'all' and figure == 'holds'").set_index("method")
    holds = holds.sort_values("value")

# %% tags=["narrative"]
chapter.verdict(
    """
{% macro risk(biases) %}{% filter listing %}
{% for source, bias in biases.items() %}
{{ bias | abs }} too {{ "high" if bias > 0 else "low" }} if it is made from {{ source }}
{% endfor %}
{% endfilter %}{% endmacro %}
{% macro here() %}
**{{ "In the simulation, which says nothing about Britain" if simulated else "On this build's data" }}.**
{% set lead, noun, nouns = ["cart", "analysis", "analyses"] if papers.empty else ["cart-2020", "paper", "papers"] %}
{% if lead in severe %}
With {{ "standard CART" if papers.empty else "the 2020 paper's synthesiser" }}, the rating is Severe for {{ severe[lead][0] }} of {{ severe[lead][1] | count(noun, nouns) }}
{%- if "cart-rates" in severe %}, and with `cart-rates` for {{ severe["cart-rates"][0] or "none" }}{% endif %}.
{% endif %}
{% if biases %}
The risk that a synthetic population shows is at worst {{ risk(biases) }}.
{% elif lead not in severe %}
These data are too few to answer either question.
{% endif %}
{% endmacro %}
{{ "" if simulated else here() }}

{% if holds | length %}
**Real published findings, on their real records.**
We refitted {{ holds.papers.max() | count("analysis", "analyses") }}.
{% for name, it in holds.iterrows() if name in meanings %}
With {{ meanings[name] }}, **{{ it.value | number(".0%") }}** of their findings hold in a release{% if it.low is known %} (95% interval {{ it.low | number(".0%") }} to {{ it.high | number(".0%") }}){% endif %}.
{% endfor %}
{% endif %}

**Samples of real censuses.**
Risk here is how often an intruder infers an answer rightly, from 0 for guessing to 1 for certainty.
{% for name, worst in censuses.items() %}
On `{{ name | safe }}`, a synthetic population shows a risk that is at worst {{ risk(worst) }}.
{% endfor %}

{{ here() if simulated else "" }}
""",
    title="The answers",
    simulated=chapter.simulated,
    holds=holds,
    meanings={
        "cart-2020": "the 2020 paper's synthesiser",
        "cart-rates": "this book's synthesiser, cart-rates",
        "bootstrap": "the real records merely resampled",
    },
    censuses=censuses,
    papers=papers,
    severe=severe,
    biases=worst_biases(read),
)

# %% tags=["hide-input"]
if len(holds):
    figure, axis = plt.subplots(figsize=(6, 0.9 + 0.3 * len(holds)))
    colours = [plots.style.SERIES.get(name, plots.style.RED) for name in holds.index]
    axis.barh(holds.index, holds.value, color=colours)
    axis.hlines(holds.index, holds.low, holds.high, color=plots.style.INK)
    axis.set(xlim=(0, 1), xlabel="Published findings that hold in one release")
    axis.xaxis.set_major_formatter("{x:.0%}")
    chapter.page.figure(
        figure,
        "holds",
        "**Real findings under each method**, with any 95% interval over releases. `bootstrap` only resamples the real records, and `independent` destroys every association.",
        "The share of findings that hold: {{ words.by_method(holds.value, '.0%') }}.",
        "Data: real records of the published analyses",
        holds=holds,
    )

# %% [markdown]
# ## Where to go next
#
# - **On real records:** {doc}`the published analyses </notebooks/open/open_summary>`, and {doc}`every claim of the book on two censuses </notebooks/real_records>`.
# - **The two papers, redone:** {doc}`the 2020 paper's nine analyses </notebooks/summary>`, and {doc}`Experiments A </notebooks/experiments/a>`, {doc}`B </notebooks/experiments/b>` and {doc}`B2 </notebooks/experiments/b2>`.
# - **Beyond the papers:** {doc}`why findings are lost </notebooks/beyond/why_lost>`, and {doc}`what keeping them costs in risk </notebooks/beyond/frontier>`.
# - **With the licensed SAR:** {doc}`/notebooks/data` shows how to build this book on it.
# - **With your own data or analysis:** {doc}`/book/guide/own-data`.
# - **To check our work:** {doc}`/notebooks/reproducibility`. The {doc}`glossary </book/glossary>` defines the terms.
