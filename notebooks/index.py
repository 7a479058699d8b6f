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

# %% tags=["narrative", "parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"

# %% tags=["narrative"]
import pandas as pd

from replication.chapters import Chapter, count, listing
from replication.chapters.recorded import real_censuses
from replication.rating.severity import NOT_RATED, SEVERE

chapter = Chapter("index", data, study, synthetic, seed, quick, build)
here = "The simulation" if chapter.simulated else "These data"
claims = {here: chapter.read("conclusions")}
claims |= {f"Real: {each.folder.name}": each.read("conclusions") for each in real_censuses()}
claims = pd.concat(claims, names=["on"]).reset_index("on")

MAIN = ["own_analyses", "a", "b"]
main = claims[claims.chapter.isin(MAIN)].sort_values(
    "chapter", key=lambda names: names.map(MAIN.index), kind="stable"
)
grid = main.pivot_table("outcome", "claim", "on", aggfunc="first", sort=False).rename_axis("Claim")

lines = []
papers = chapter.read("papers")
rated, method, who, nouns = (
    (papers, "cart-2020", "the 2020 paper's synthesiser", ("paper", "papers"))
    if len(papers)
    else (chapter.read("ratings"), "cart", "standard CART synthesis", ("analysis", "analyses"))
)
if len(rated) and method in set(rated.method):
    single = rated[rated.imputation == "single"]
    severe = (single.severity == SEVERE).groupby(single.method).sum()
    judged = (single.severity != NOT_RATED)[single.method == method].sum()
    ours = (
        f", and with this book's `cart-rates` for {severe['cart-rates'] or 'none'}"
        if "cart-rates" in severe
        else ""
    )
    words = f"With {who}, the rating is Severe for **{severe[method]} of {count(judged, *nouns)}**"
    lines += [f"{words}{ours}."] * bool(judged)
errors = []
for table, source in {
    "experiment_a": "the whole original",
    "experiment_b": "a small sample",
}.items():
    results = chapter.read(table)
    bias = results[results.population != "original"].marginal_tcap_bias.dropna()
    if len(bias):
        worst = bias.loc[bias.abs().idxmax()]
        errors.append(
            f"**{abs(worst):.2f} too {'high' if worst > 0 else 'low'}** if it is made from {source}"
        )
if errors:
    lines.append(
        f"On a scale of 0 to 1, the risk that a synthetic population shows is at worst {listing(errors)}."
    )
chapter.verdict(
    "\n".join(f"- {line}" for line in lines) or "These data are too few to answer either question."
)

# %% tags=["narrative"]
chapter.table(
    grid,
    "claims",
    "**What was found, and on which data.** The real censuses are open files from England and Wales "
    "and the United States; {doc}`/notebooks/real_records` has the evidence.",
    source=f"{chapter.source.name}, beside recorded results on real censuses",
)

# %% [markdown]
# ## Where to go next
#
# - **The answers:** {doc}`/notebooks/summary`, {doc}`Experiments A </notebooks/experiments/a>`, {doc}`B </notebooks/experiments/b>` and {doc}`B2 </notebooks/experiments/b2>`.
# - **Beyond the papers:** {doc}`why findings are lost </notebooks/beyond/why_lost>`, and {doc}`a synthesiser made to keep them </notebooks/beyond/cart_rates>`.
# - **With the licensed SAR:** {doc}`/notebooks/data` shows how to build this book on it.
# - **With your own census or releases:** {doc}`/book/guide/own-data`.
# - **To check our work:** {doc}`/notebooks/reproducibility`. The {doc}`glossary </book/glossary>` defines the terms.
