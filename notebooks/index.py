# ---
# jupyter:
#   replication:
#     reads: [summary, own_analyses, experiments/a, experiments/b]
#     files: [book/recorded/*/*]
# ---

# %% [markdown]
# # What is synthetic census data good for?
#
# A synthetic census is a file of invented people, drawn from a model of the real ones.
# Two papers tested one, made by decision trees (CART), on Britain's 1991 Sample of Anonymised Records (SAR).
# {cite:t}`taub2020` asked **whether published analyses reach the same conclusions** on it.
# {cite:t}`elliot2023` asked **whether its samples have the risk and utility of real samples**.
# This book runs both studies again in open code, and goes on to ask why findings are lost and how to keep them.

# %% [markdown]
# ## Where to go next
#
# - **The answers:** {doc}`/notebooks/summary`, {doc}`Experiments A </notebooks/experiments/a>`, {doc}`B </notebooks/experiments/b>` and {doc}`B2 </notebooks/experiments/b2>`.
# - **Beyond the papers:** {doc}`why findings are lost </notebooks/beyond/why_lost>`, and {doc}`what keeping them costs in risk </notebooks/beyond/frontier>`.
# - **With the licensed SAR:** {doc}`/notebooks/data` shows how to build this book on it.
# - **With your own census or releases:** {doc}`/book/guide/own-data`.
# - **To check our work:** {doc}`/notebooks/reproducibility`. The {doc}`glossary </book/glossary>` defines the terms.

# %% [markdown]
# ## What was found
#
# The answer at the top of the page is gathered from the chapters' results.
# It counts the Severe ratings of single releases, and takes the largest bias in risk from each sampling experiment.

# %%
import pandas as pd

from replication import Chapter, recordings

# %% tags=["parameters"]
main_chapters = ["own_analyses", "a", "b"]  # whose claims are listed

# %%
chapter = Chapter.open("index", globals())
read = chapter.results.read


def severe_counts(ratings):
    """For each method that rated anything, how many ratings are Severe and out of how many."""
    if ratings.empty:
        return {}
    rated = ratings[(ratings.imputation == "single") & (ratings.severity != "Not rated")]
    severe = (rated.severity == "Severe").groupby(rated.method)
    return {method: (each.sum(), len(each)) for method, each in severe}


def worst_bias(results):
    bias = results[results.population != "original"].marginal_tcap_bias.dropna()
    return max(bias, key=abs, default=None)


papers = read("papers")
severe = severe_counts(papers if len(papers) else read("ratings"))
lead = "cart-2020" if len(papers) else "cart"
biases = {"the whole original": worst_bias(read("experiment_a"))}
biases["a small sample"] = worst_bias(read("experiment_b"))

# %% tags=["narrative"]
chapter.verdict(
    """
{% if lead in severe %}
{% set who, noun, nouns = ["standard CART synthesis", "analysis", "analyses"] if papers.empty else ["the 2020 paper's synthesiser", "paper", "papers"] %}
- With {{ who }}, the rating is Severe for **{{ severe[lead][0] }} of {{ severe[lead][1] | count(noun, nouns) }}**
{%- if "cart-rates" in severe %}, and with this book's `cart-rates` for {{ severe["cart-rates"][0] or "none" }}{% endif %}.
{% endif %}
{% if biases.values() | select("known") | list %}
- On a scale of 0 to 1, the risk that a synthetic population shows is at worst {% filter listing %}
{% for source, bias in biases.items() if bias is known %}
**{{ bias | abs }} too {{ "high" if bias > 0 else "low" }}** if it is made from {{ source }}
{% endfor %}
{% endfilter %}.
{% elif lead not in severe %}
These data are too few to answer either question.
{% endif %}
""",
    papers=papers,
    severe=severe,
    lead=lead,
    biases=biases,
)

# %% [markdown]
# The main claims are judged by the same rules on each data set.

# %%
claims = {"The simulation" if chapter.simulated else "These data": read("conclusions")}
for name, recording in recordings().items():
    if recording.manifest["data"]["kind"] == "open":
        claims[f"Real: {name}"] = recording.read("conclusions")
claims = pd.concat(claims, names=["on"]).reset_index("on")
main = pd.concat(claims[claims.chapter == name] for name in main_chapters)
grid = main.pivot_table("outcome", "claim", "on", aggfunc="first", sort=False).rename_axis("Claim")
chapter.page.table(
    grid,
    "claims",
    "**What was found, and on which data.** The real censuses are open files from England and Wales "
    "and the United States; {doc}`/notebooks/real_records` has the evidence.",
    source=f"{chapter.source.name}, beside recorded results on real censuses",
)
