# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Gould and Jones (1996): illness, people and places
#
# Is long-term illness a matter of who people are, or also of where they live?
# {cite:t}`gould1996` fitted a multilevel model, with people nested in the 278 areas of the SAR.
# It is the only one of the nine analyses to estimate a variance: how much areas still differ once age, sex and ethnicity are allowed for.
# The 2020 paper's tables date this work 2000, and its references 1996.

# %%
import itertools

import numpy as np
import pandas as pd

from replication import Chapter, Exhibit, Finding, Rated, Terms, defaults, regression, say, tally

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("gould_1996", globals())

# %% [markdown]
# ## The analysis
#
# For resident $i$ of area $j$, aged 30 to 60, with probability $p_{ij}$ of a limiting long-term illness,
#
# $$
# \log \frac{p_{ij}}{1 - p_{ij}} = \beta_0 + x_{ij}^\top \beta + u_j, \qquad u_j \sim N(0, \sigma^2).
# $$
#
# The terms in $x$ are age band, sex, belonging to a minority, and the interaction of each pair; the reference is a White man in his thirties.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# The script fits the model with lme4.
# statsmodels has no maximum-likelihood fit for it, so `regression` uses the same Laplace approximation as lme4, and is tested against it.


# %%
def illness(people):
    residents = people.AGE.between(30, 60) & people.RESIDSTA.isin([1, 2])
    cells = tally(people.loc[residents, ["AREAP", "AGE", "SEX", "ETHGROUP", "LTILL"]]).dropna()
    terms = pd.DataFrame(
        {
            "Aged 40–49": cells.AGE.between(40, 49),
            "Aged 50–60": cells.AGE >= 50,
            "Female": cells.SEX == 2,
            "Minority": cells.ETHGROUP != 1,
        }
    )
    for first, second in itertools.combinations(terms, 2):
        if second in ("Female", "Minority"):  # the two age bands cannot interact
            terms[f"{first} × {second}"] = terms[first] & terms[second]
    ill = (cells.LTILL == 1).rename("Ill")
    return regression(ill, terms, "logit", weights=cells.n, groups=cells.AREAP)


# %% [markdown]
# The authors' conclusions are not available to us, so the findings are our reading of why one would fit this model.
# The standard deviation $\sigma$ carries a headline finding, though it is not one of the ten coefficients that CIO averages.
# These findings are model-labelled: a language model wrote them, before any release was seen.

# %%
GROUP_SD = "SD of the random intercepts"  # as `regression` names it
findings = [
    Finding(
        "Illness rises steeply with age.",
        Terms("log odds, White men of 50–60 against 30–39", {"Aged 50–60": 1}),
    ),
    Finding(
        "Areas still differ after age, sex and ethnicity are allowed for.",
        Terms("SD of the areas' log odds", {GROUP_SD: 1}),
    ),
    Finding(
        "The rise has begun by the forties.",
        Terms("log odds, White men of 40–49 against 30–39", {"Aged 40–49": 1}),
        "supporting",
    ),
    Finding(
        "At 50 to 60, minority men are ill more often than White men in the same area.",
        Terms(
            "log odds, minority against White",
            {"Minority": 1, "Aged 50–60 × Minority": 1},
        ),
        "supporting",
    ),
]
model = Exhibit(
    "Table 4 Model A",
    "Multilevel logit model of long-term illness, ages 30 to 60",
    illness,
    findings,
)

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Gould and Jones (1996)", [model], methods, m, thresholds, "gould")
rated.verdict()

# %% tags=["narrative"]
rated.show("Table 4 Model A", "Coefficient, in log odds")

# %%
sd = rated.estimates[rated.estimates.row == GROUP_SD].set_index("method").value
odds = np.exp(2 * sd[["original", rated.featured[0]]])

# %% tags=["narrative"]
say(
    """
{% if odds.notna().all() %}
Take two people who differ only in area: one area is a standard deviation above the average, and the other as far below.
In the {{ "simulated " if simulated else "" }}original, the first person has {{ odds.original }} times the second's odds of illness; with {{ odds.index[1] | method }}, {{ odds.iloc[1] }} times.
{% endif %}
""",
    odds=odds,
    simulated=chapter.simulated,
)
rated.narrate("Table 4 Model A")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises illness after all the other variables of the 2020 paper, so its tree may use any of them.
# It keeps a branch only if it changes the most common answer, and most people of working age are well, even in the least healthy areas.
# The effects of age and area may then have to arrive indirectly, through variables such as being permanently sick.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - None of the findings is known to be the authors'.
# - Only Model A is rated, as in the 2020 paper. The script notes that a fuller Model B could not be fitted.
# - The script calls everyone who is not White "black". We keep its grouping and call it "minority".
# - The test of $\sigma$ uses a Wald statistic, which is rough near zero.
