# ---
# jupyter:
#   replication:
#     on_request: true
#     shows: recorded results on real, open censuses
#     files: [book/recorded/*/*]
# ---

# %% [markdown]
# # What holds on real people
#
# A simulation can only show what its authors put into it.
# So the same notebooks were run in full on real census records that anyone may use, and their aggregate results are kept with the book.
# These censuses are not the 1991 SAR: they test the papers' conclusions on other people, and cannot check the papers' own figures.

# %%
import pandas as pd

from replication import Chapter, plots, recordings, say

# %% tags=["parameters"]
main_chapters = ["own_analyses", "a", "b"]  # whose claims open the page

# %%
chapter = Chapter.open("real_records", globals())
page = chapter.page
censuses = {name: it for name, it in recordings().items() if it.manifest["data"]["kind"] == "open"}
source = "Recorded results on real censuses: " + ", ".join(censuses)


def recorded(table):
    return {name: census.read(table) for name, census in censuses.items()}


# %% [markdown]
# ## The records
#
# Each command repeats its build, and `replication verify` then checks the result against this page.

# %% tags=["narrative"]
say(
    """
{% for name, census in censuses.items() %}
{% set about = census.manifest.data %}
`{{ name | safe }}`
: {{ about.name }}: {{ about.records | count("record") }}. {{ about.credit }}
: `{{ census.manifest.command | safe }}`
: SHA-256 `{{ about.sha256 }}`

{% endfor %}
""",
    censuses=censuses,
)

# %% [markdown]
# ## Each claim, on each census
#
# Each chapter that runs on any census judges a few fixed claims, by a rule that is the same on any data.
# The evidence beside each outcome is explained in the chapter that it comes from.

# %%
claims = pd.concat(recorded("conclusions"), names=["on"]).reset_index("on")
claims["cell"] = claims.outcome.str.capitalize() + ": " + claims.evidence
table = claims.pivot_table("cell", "claim", "on", aggfunc="first", sort=False).rename_axis("Claim")
page.table(table, "claims", "**The book's claims on real records.**", fold=False, source=source)

# %% [markdown]
# A claim holds or fails on real records only if every census agrees.


# %%
def overall(outcomes):
    return outcomes.iloc[0] if outcomes.nunique() == 1 else "undecided"


outcomes = claims.groupby("claim", sort=False).outcome.agg(overall)
main = outcomes[claims.claim[claims.chapter.isin(main_chapters)].unique()]

# %% tags=["narrative"]
chapter.verdict(
    """
**Of the book's {{ outcomes | length | count("claim") }}, {{ outcomes.eq("holds").sum() }} held on every real census tried, {{ outcomes.eq("fails").sum() }} failed on every one, and {{ outcomes.eq("undecided").sum() }} did neither.**
These are the main ones.
{% for outcome, heading in {"holds": "Holds on every census", "fails": "Fails on every census", "undecided": "Mixed or undecided"}.items() %}
{% for claim in main.index[main.eq(outcome)] %}
{% if loop.first %}

*{{ heading }}:*

{% endif %}
- {{ claim }}
{% endfor %}
{% endfor %}
""",
    title="The answer, on real records",
    outcomes=outcomes,
    main=main,
)

# %% [markdown]
# ## Do conclusions survive?
#
# The nine papers need the SAR's variables, so these ratings are of each study file's own tables and models.
# The shared rule in {doc}`/notebooks/methods` chose their findings from the original records.

# %%
for name, census in censuses.items():
    about = census.manifest["data"]["name"]
    page.figure(
        plots.severity_grid(census.read("ratings"), by="title"),
        f"severity-{name}",
        "**Severity on {{ census }}.** {{ about }}.",
        "A grid of the {{ census }} study's tables and models against methods, with a rating in each cell.",
        source=f"Real records: {about}",
        census=name,
        about=about,
    )

# %% [markdown]
# ## Do samples behave alike?
#
# In {doc}`Experiment A </notebooks/experiments/a>` the synthesiser sees the whole original, and in {doc}`Experiment B </notebooks/experiments/b>` only a small sample of it.

# %%
page.figure(
    plots.ru_map(recorded("experiment_a")),
    "ru-map",
    "**Experiment A.** Risk against utility for samples of the real and the synthetic population.",
    "For each census, marginal TCAP against utility, for real samples and for synthetic ones.",
    source=source,
)
margin = next(iter(censuses.values())).manifest["parameters"]["b"]["margin"]
page.figure(
    plots.against_fraction(recorded("experiment_b"), ["marginal_tcap"], "_bias", margin),
    "bias",
    "**Experiment B.** The risk of synthetic samples minus that of real ones, by the size of the "
    "source sample. The grey band is the margin that counts as similar.",
    "For each census, the bias in marginal TCAP against the sampling fraction, a line per source sample.",
    source=source,
)

# %% [markdown]
# ## Limits
#
# - Each census is itself a sample, far smaller than the SAR, and survey weights are ignored.
# - `cart-rates` was developed with both censuses in view, so neither is an independent test of it. The correction in {doc}`/notebooks/beyond/trusting_b` was tuned on `acs` alone.
# - The shared rule picks the largest and clearest effects, which are the easiest to keep. Published analyses often rest on finer ones.
# - Each build has one seed. The chapters show the spread between draws.
