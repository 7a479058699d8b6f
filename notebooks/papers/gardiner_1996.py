# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Gardiner and Hill (1996): older people's access to cars
#
# Which older people in Sheffield had a car in their household?
# {cite:t}`gardiner1996` answered with a small logistic regression on one city.
# The relationships in it are unlikely to be peculiar to Sheffield, so a synthesiser may learn them from the whole country.
# That makes it a useful contrast with the chapters about small groups.

# %%
import numpy as np
import pandas as pd
import statsmodels.api as sm

from replication import Chapter, Exhibit, Finding, Rated, Terms, defaults, regression, say

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("gardiner_1996", globals())

# %% [markdown]
# ## The analysis
#
# For a person in Sheffield aged 50 or over, with probability $p$ of having a car,
#
# $$
# \log \frac{p}{1 - p} = \beta_0 + \beta_1\,\text{age} + \beta_2\,\text{male} + \beta_3\,\text{owner} + \beta_4\,\text{White} + \beta_5\,\text{ill}.
# $$
#
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# The script counts a missing number of cars as no car.
# The question does not apply to people outside households, so we leave them out.


# %%
def older_residents(people):
    needed = ["AGE", "SEX", "TENURE", "ETHGROUP", "LTILL", "CARS"]
    sheffield = people.loc[people.AREAP == 51, needed].dropna()
    older = sheffield[sheffield.AGE >= 50]
    terms = pd.DataFrame(
        {
            "Age, per year": older.AGE,
            "Male": older.SEX == 1,
            "Owner-occupier": older.TENURE.isin([1, 2]),
            "White": older.ETHGROUP == 1,
            "Long-term illness": older.LTILL == 1,
        }
    )
    return older.CARS.isin([1, 2, 3]).rename("Has a car"), terms


def car_access(people):
    return regression(*older_residents(people), "logit")


# %% [markdown]
# `regression` fits the logit on collapsed records, which also flags any term that a file cannot estimate.
# Where none is flagged it equals statsmodels' plain fit, and the build stops here if the two ever disagree.

# %%
fitted = car_access(chapter.people)
if not fitted.reasons:
    has_car, terms = older_residents(chapter.people)
    plain = sm.Logit(has_car, sm.add_constant(terms.astype(float))).fit(disp=False)
    assert np.allclose(plain.params, fitted.values["Has a car"], atol=1e-4)

# %% [markdown]
# The authors' conclusions are not available to us, so the findings are our reading of the model.
# Each rests on one coefficient, so it holds the other terms fixed.
# These findings are model-labelled: a language model wrote them, before any release was seen.

# %%
findings = [
    Finding(
        "Access to a car falls with age.",
        Terms("log odds lost in ten years", {"Age, per year": -10}),
    ),
    Finding(
        "Owner-occupiers have a car more often than tenants.",
        Terms("log odds, owners against tenants", {"Owner-occupier": 1}),
    ),
    Finding(
        "Men have a car more often than women.",
        Terms("log odds, men against women", {"Male": 1}),
        "supporting",
    ),
    Finding(
        "People with a long-term illness have a car less often.",
        Terms("log odds, well against ill", {"Long-term illness": -1}),
        "supporting",
    ),
]
model = Exhibit(
    "Table 4",
    "Logit model of having a car, Sheffield, ages 50 and over",
    car_access,
    findings,
)

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Gardiner and Hill (1996)", [model], methods, m, thresholds, "gardiner1996")
rated.verdict()

# %% tags=["narrative"]
rated.show("Table 4", "Coefficient, in log odds")

# %%
owners = rated.estimates.query("row == 'Owner-occupier'").set_index("method").value
odds = np.exp(owners[["original", rated.featured[0]]])

# %% tags=["narrative"]
say(
    """
{% if odds.notna().all() %}
Take two people who differ only in tenure.
In the {{ "simulated " if simulated else "" }}original, the owner's odds of having a car are {{ odds.original | number(".1f") }} times the tenant's; with {{ odds.index[1] | method }} they are {{ odds.iloc[1] | number(".1f") }} times.
{% endif %}
""",
    odds=odds,
    simulated=chapter.simulated,
)
rated.narrate("Table 4")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises the number of cars after age and tenure, so its tree can use both directly.
# Sex and illness come later still, and their links with cars must be carried by their own trees.
# Those trees keep a split on cars only where it changes the most common answer, so a modest link with either can fade.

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
# - The script also fits a longer model, with every tenure and ethnic group. We rate the short one, which is the one that the 2020 paper describes.
# - Age is not centred, so the intercept is an extrapolation to age 0. It still counts as one of the six coefficients in CIO.
# - The coefficient for being White rests on the city's few older minority residents, and carries no finding.
