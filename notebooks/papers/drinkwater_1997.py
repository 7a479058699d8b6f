# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Drinkwater and O'Leary (1997): Welsh and unemployment
#
# Are Welsh speakers less likely to be unemployed than other people in Wales?
# {cite:t}`drinkwater1997` found that they were, and that their other characteristics explain only part of the gap.
# Their Table 5 holds two probit models, one for each sex.
# The models test whether a synthesiser keeps an adjusted effect within one region.

# %%
import pandas as pd

from replication import Chapter, Exhibit, Finding, Rated, Terms, defaults, regression

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("drinkwater_1997", globals())

# %% [markdown]
# ## The analysis
#
# For an economically active resident of Wales with characteristics $x$, the model is
#
# $$
# \Pr(\text{unemployed} \mid x) = \Phi(\beta_0 + x^\top \beta),
# $$
#
# where $\Phi$ is the normal distribution function and $x$ holds 28 indicators.
# The reference person is aged 40 to 49, married, buying a home in West Glamorgan, and born in Wales, with no Welsh, dependent children, long-term illness or higher qualification.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.

# %%
INDICATORS = {
    "AGE": {
        "Aged 16–19": range(16, 20),
        "Aged 20–24": range(20, 25),
        "Aged 25–39": range(25, 40),
        "Aged 50 and over": range(50, 65),
    },
    "MSTATUS": {"Single": [1], "Divorced or widowed": [4, 5]},
    "DEPCHILD": {"Dependent children": [1]},
    "LTILL": {"Long-term illness": [1]},
    "QUALNUM": {"One higher qualification": [1], "Two or more qualifications": [2]},
    "TENURE": {
        "Owns outright": [1],
        "Rents privately, furnished": [3],
        "Rents privately, unfurnished": [4],
        "Rents with a job": [5],
        "Housing association": [6],
        "Council tenant": [7],
    },
    "DCOUNTY": {
        "Clwyd": [48],
        "Dyfed": [49],
        "Gwent": [50],
        "Gwynedd": [51],
        "Mid Glamorgan": [52],
        "Powys": [53],
        "South Glamorgan": [54],
    },
    "WELSHLAN": {
        "Welsh: speaks only": [1],
        "Welsh: speaks, and reads or writes": [2],
        "Welsh: reads or writes only": [3],
        "Welsh: speaks, reads and writes": [4],
    },
}

# %% [markdown]
# The 2020 paper's appendix describes the outcome as being employed, and mentions no filter on economic activity.
# We follow the script on both points, since the 1997 paper is about unemployment.
# We depart from it in one respect: people with no tenure, who live outside households, are left out rather than counted as home buyers.
# `regression` fits the model as R's `glm` does, and flags any term that a file cannot estimate.


# %%
def unemployment(people, sex, oldest):
    needed = [*INDICATORS, "COBIRTH", "ECONPRIM", "RESIDSTA", "SEX"]
    wales = people.loc[people.REGIONP == 11, needed].dropna(subset=["WELSHLAN", "TENURE"])
    active = wales[
        (sex == wales.SEX)
        & wales.AGE.between(16, oldest)
        & wales.ECONPRIM.isin(range(1, 7))
        & (wales.RESIDSTA != 3)  # not a visitor
    ]
    terms = {"Born outside Wales": active.COBIRTH != 3}
    for variable, indicators in INDICATORS.items():
        terms |= {name: active[variable].isin(codes) for name, codes in indicators.items()}
    unemployed = (active.ECONPRIM == 6).rename("Unemployed")
    return regression(unemployed, pd.DataFrame(terms), "probit")


# %% [markdown]
# The headline comes from the 1997 paper's abstract, and we measure it by the mean of the three coefficients for people who speak Welsh.
# The others are our reading of what a labour economist would take from such a model.
# These findings are model-labelled: a language model wrote them, before any release was seen.

# %%
SPEAKERS = [name for name in INDICATORS["WELSHLAN"] if "speaks" in name]
findings = [
    Finding(
        "Other things being equal, Welsh speakers are less often unemployed.",
        Terms("no Welsh against speakers", dict.fromkeys(SPEAKERS, -1 / 3)),
        "headline",
        "stated in the original's abstract",
    ),
    Finding(
        "Those who speak, read and write Welsh are less often unemployed.",
        Terms("no Welsh against fluency", {SPEAKERS[-1]: -1}),
        "supporting",
    ),
    Finding(
        "Long-term illness goes with unemployment.",
        Terms("ill against well", {"Long-term illness": 1}),
        "supporting",
    ),
    Finding(
        "Council tenants are more often unemployed than home buyers.",
        Terms("tenants against buyers", {"Council tenant": 1}),
        "supporting",
    ),
    Finding(
        "A higher qualification protects against unemployment.",
        Terms("none against one", {"One higher qualification": -1}),
        "supporting",
    ),
]
models = [
    Exhibit(
        "Table 5 for males",
        "Probit model of unemployment, men aged 16 to 64",
        lambda people: unemployment(people, sex=1, oldest=64),
        findings,
    ),
    Exhibit(
        "Table 5 for females",
        "Probit model of unemployment, women aged 16 to 59",
        lambda people: unemployment(people, sex=2, oldest=59),
        findings,
    ),
]

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(
    chapter,
    "Drinkwater and O'Leary (1997)",
    models,
    methods,
    m,
    thresholds,
    "drinkwater",
)
rated.verdict()

# %% [markdown]
# ### Men

# %% tags=["narrative"]
rated.show("Table 5 for males", "Probit coefficient")
rated.narrate("Table 5 for males")

# %% [markdown]
# ### Women

# %% tags=["narrative"]
rated.show("Table 5 for females", "Probit coefficient")
rated.narrate("Table 5 for females")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises Welsh after area and economic position, so any direct link with unemployment has to come from the tree for Welsh.
# It grows that tree on a hundredth of the file at a time, and keeps a branch only if it changes the most common answer.
# Where most people have no Welsh, a branch that separates the unemployed from the employed is unlikely to do so.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - We have seen only the paper's abstract. It also decomposes the gap, and singles out West Wales; neither is rated here.
# - The headline weights the three kinds of speaker equally, though they differ in number. That keeps the contrast the same in every file, at some cost in precision.
# - A probit coefficient describes an association. It does not show an effect of learning Welsh.
