# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Leventhal (1994): finding a target market
#
# Where should a marketer look for working heads of household, aged 55 or over, who own their homes outright?
# {cite:t}`leventhal1994` profiled that group against seven characteristics, one at a time.
# The target is defined by four variables at once, but it is not tiny, and each chart asks only a broad question of it.

# %%
from functools import partial

from replication import (
    Chapter,
    Exhibit,
    Rated,
    Wording,
    defaults,
    index_numbers,
    plots,
    regroup,
    tally,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("leventhal_1994", globals())

# %% [markdown]
# ## The analysis
#
# Each bar is an index of how common the target is among the adults of one category:
#
# $$
# \text{index} = 100 \times \frac{\text{target's share of the category}}{\text{target's share of all adults}}.
# $$
#
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# The script has the denominators typed in, to be changed by hand for each file.
# We compute them in every file, over the adults who appear in the chart.


# %%
def profile(people, variable, groups=None):
    target = (
        (people.RELAT == 1)  # head of household
        & (people.AGE >= 55)
        & (people.ECPOSFHP == 1)  # the family's head is in work
        & (people.TENURE == 1)  # owned outright
    )
    cells = tally(people[[variable]].assign(adult=people.AGE >= 16, target=target))
    adults = cells[cells.adult]
    category = regroup(adults[variable], groups) if groups else adults[variable]
    counts = adults.groupby([category, "target"]).n.sum().unstack(fill_value=0)
    return index_numbers(counts, of=True)


# %% [markdown]
# Leventhal's conclusions are not available to us, so the book's shared rule chooses the findings from the original alone.
# It keeps up to five categories that differ most from the rest with $|z| \ge 4$, and the top two are headline.
# As in the 2020 paper, an index is scored by ROE only.

# %%
ETHNICITY = {"White": [1], "Minority": range(2, 11)}
CHARTS = [
    ("region", "REGIONP", None, "adults in the region “{}”"),
    ("marital status", "MSTATUS", None, "“{}” adults"),
    ("ethnic group", "ETHGROUP", ETHNICITY, "{} adults"),
    ("social class", "SOCLASS", None, "adults in the class “{}”"),
    ("socio-economic group", "SEGROUP", None, "adults in the group “{}”"),
    ("central heating", "CENHEAT", None, "adults whose heating is “{}”"),
    ("cars in the household", "CARS", None, "adults with “{}”"),
]
figures = [
    Exhibit(
        f"Figure {number}",
        f"The target market, by {topic}",
        partial(profile, variable=variable, groups=groups),
        wording=Wording("target customers", who, "other adults"),
    )
    for number, (topic, variable, groups, who) in enumerate(CHARTS, start=1)
]

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Leventhal (1994)", figures, methods, m, thresholds, "leventhal")
rated.verdict()

# %% [markdown]
# ### Region

# %% tags=["narrative"]
rated.show("Figure 1", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 1")

# %% [markdown]
# ### Marital status

# %% tags=["narrative"]
rated.show("Figure 2", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 2")

# %% [markdown]
# ### Ethnic group

# %% tags=["narrative"]
rated.show("Figure 3", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 3")

# %% [markdown]
# ### Social class

# %% tags=["narrative"]
rated.show("Figure 4", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 4")

# %% [markdown]
# ### Socio-economic group

# %% tags=["narrative"]
rated.show("Figure 5", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 5")

# %% [markdown]
# ### Central heating

# %% tags=["narrative"]
rated.show("Figure 6", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 6")

# %% [markdown]
# ### Cars

# %% tags=["narrative"]
rated.show("Figure 7", "Index (everyone = 100)", plots.bars, baseline=100)
rated.narrate("Figure 7")

# %% [markdown]
# ## Harm or noise?
#
# Part of each profile follows from the target's definition, since age, work and tenure are all related to marital status, class and cars.
# `cart-2020` keeps links that are strong enough to change the most common answer.
# A difference between regions, or kinds of heating, may be real and yet too slight for that.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - The findings are the largest contrasts in each chart, which need not be the ones that Leventhal discussed.
# - The 2020 paper says only that the target owns its home. We follow the script, which leaves out people with a mortgage.
# - The base for Figure 5 is adults with a socio-economic group. The 2020 paper's appendix can be read as using those who answered the question on cars.
# - An index hides the size of the market: a release could halve the target everywhere and still score perfectly.
