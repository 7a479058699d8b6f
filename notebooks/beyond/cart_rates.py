# ---
# jupyter:
#   replication:
#     needs: [analyses]
#     reads: []
#     quick: {people_used: 3000, draws: 2}
# ---

# %% [markdown]
# # A synthesiser that keeps rates
#
# Most findings from a census compare rates, and a tree that is pruned to classify has no reason to keep them (see {doc}`/notebooks/beyond/why_lost`).
# Leaving the trees unpruned can let them learn more about individuals as well.
# `cart-rates` is this book's attempt to have the rates without that risk, and is the default of `replication synthesise`.

# %%
import numpy as np
import pandas as pd

from replication import FATES, Chapter, Study

# %% tags=["parameters"]
people_used = 120000  # the smaller design; 0 takes everyone
draws = 3  # releases from each synthesiser

# %%
chapter = Chapter.open("cart_rates", globals())
page = chapter.page

# %% [markdown]
# ## What it does
#
# It makes five changes to `cart`, and none looks at the study's tables, models, keys or targets.
#
# 1. **No pruning.** A split stays if it changes a rate, whether or not it changes the commonest answer.
# 2. **Larger leaves**, of at least $2\sqrt[3]{n}$ of the $n$ records instead of 5, so that no value is drawn from a handful of people.
# 3. **Fewest categories first.** Variables such as sex are settled early, where every later tree can use them.
# 4. **Balanced draws.** A leaf hands out its values in nearly their own proportions, instead of by independent draws.
# 5. **Calibration.** Records in one leaf swap values whenever that brings the two-way tables closer to the original's.
#    This aims to restore what a tree has too few records to find, such as the rate in a small group.
#    It does not aim at cells of fewer than 10 people.
#
# {doc}`/book/methods/synthesis` gives the details.
# First, the example that defeats `cart`: two made-up groups with illness rates of 5% and 30%.

# %%
group = np.repeat([0, 1], 10_000)
ill = np.arange(20_000) % 100 < np.array([5, 30])[group]
example = pd.DataFrame({"group": group, "ill": ill.astype(int)}, dtype="category")
toy = chapter.population.of(example, Study("Two rates", variables=("group", "ill")))

rates = {}
for method in ("cart", "cart-rates"):
    release = toy.synthesise(method)[0].people
    rates[method] = (release.ill == 1).groupby(release.group).mean().to_numpy()
rates = pd.DataFrame(rates, ["5%", "30%"]).rename_axis("True rate")
page.table(rates, "example", "The rates in one release.", ".1%", source="A made-up example")

# %% [markdown]
# ## What each change buys, and what it costs
#
# Add the changes one by one, and score utility and risk at each step.
# Utility here is **table CIO**: the mean overlap of the original's and the release's 95% intervals, over the cells of the study's tables.
# The release's variance is doubled, as Raab's rule asks, so even an exact copy scores only 0.85.
# Resampled records (`bootstrap`) show what sampling noise alone would leave.

# %%
size = min(people_used or len(chapter.people), len(chapter.people))
sample = chapter.people.sample(size, random_state=chapter.seed).reset_index(drop=True)
original = chapter.population.of(sample)

changes = {
    "No pruning": {"prune": False},
    "Larger leaves": {"min_leaf": round(2 * size ** (1 / 3))},
    "Fewest categories first": {"fewest_first": True},
    "Balanced draws": {"balanced": True},
}
made, so_far = {"cart": original.synthesise("cart", draws)}, {}
for name, change in changes.items():
    so_far |= change
    made[name] = original.synthesise("cart", draws, **so_far)
made |= {method: original.synthesise(method, draws) for method in ("cart-rates", "bootstrap")}

scores = {}
for name, releases in made.items():
    score = original.score_risk if name in changes else original.score_as_in_2023
    scores[name] = pd.DataFrame(map(score, releases)).join(original.table_cio(releases))

# %% [markdown]
# A score is not a conclusion, so also rate the study's tables and models, and count the findings that hold in a single release.

# %%
MEASURES = {
    "table_cio": "Table CIO",
    "small_groups": "Table CIO, groups under 1% of the file",
    "large_groups": "Table CIO, other groups",
    "cio": "Regression CIO, as in 2023",
    "roc_two_way": "Two-way ratio of counts",
    "findings_hold": "Findings that hold",
    "findings_lost": "Findings lost",
    "tcap": "Risk: TCAP",
    "coverage": "Risk: coverage of TCAP",
    "replicated_uniques": "Risk: replicated uniques",
    "copied_uniques": "Risk: copied uniques",
}
by_step = pd.concat(scores).reindex(columns=list(MEASURES)).astype(float)
by_step = by_step.groupby(level=0, sort=False)
mean, error = by_step.mean(), by_step.sem()

findings = original.assess({name: made[name] for name in made if name not in changes}).findings
followed = findings[findings.release.notna() & findings.fate.isin(FATES)]
mean["findings_hold"] = (followed.fate == "holds").groupby(followed.method).mean()
mean["findings_lost"] = (followed.fate == "lost").groupby(followed.method).mean()
chapter.results.save("cart_rates", mean.rename_axis("step").assign(records=size, releases=draws))
page.table(
    mean.T.rename(MEASURES).rename_axis("Measure"),
    "comparison",
    "From `cart` to `cart-rates`, each column adding one change, with resampling last. "
    "Each figure is the mean of {{ draws | count('release') }} of {{ size | count('record') }}. "
    "Each table CIO is averaged separately, so the first need not lie between the next two.",
    draws=draws,
    size=size,
)

# %% [markdown]
# ## Against `cart` and resampling
#
# How far does `cart-rates` go from `cart` (0%) to resampling (100%), and does its risk rise?
# A share above 100% is possible because balancing and calibration remove noise that resampling keeps.
# It means that a release is closer to this original, not that it knows more about the population.


# %%
def gap_closed(cio):
    """Undefined unless resampling is at least 0.02 above `cart`."""
    gap = cio["bootstrap"] - cio["cart"]
    return (cio["cart-rates"] - cio["cart"]) / gap if gap >= 0.02 else np.nan


def riskier(mean, error):
    """The measures of risk on which `cart-rates` is over two standard errors above `cart`."""
    rise = mean.loc["cart-rates"] - mean.loc["cart"]
    chance = 2 * np.hypot(error.loc["cart"], error.loc["cart-rates"]).fillna(0)
    risks = {"tcap": "TCAP", "replicated_uniques": "replicated uniques"}
    return [title for name, title in risks.items() if rise[name] > chance[name]]


share, risen = gap_closed(mean.table_cio), riskier(mean, error)
chapter.results.conclude(
    "This book's synthesiser, cart-rates, closes at least three quarters of the gap in table accuracy between standard CART and resampled records, at no more disclosure risk than CART.",
    None if pd.isna(share) else bool(share >= 0.75 and not risen),
    "interval overlap goes from {{ cio.cart }} to {{ cio['cart-rates'] }} (resampling: {{ cio.bootstrap }}), "
    "and risk (TCAP) from {{ tcap.cart | number('.3f') }} to {{ tcap['cart-rates'] | number('.3f') }}",
    cio=mean.table_cio,
    tcap=mean.tcap,
)

# %% tags=["narrative"]
chapter.verdict(
    """
{% if share is known %}
**`cart-rates` closes {{ share | number(".0%") }} of the gap in table accuracy between `cart` and resampled records.**
{% else %}
**These data leave no gap in table accuracy between `cart` and resampled records to measure.**
{% endif %}
{% if risen %}
It is riskier than `cart` by {{ risen | listing }}.
{% else %}
No rise in risk over `cart` can be told from chance.
{% endif %}
It is calibrated to two-way tables, so tables like these show it at its best.
""",
    share=share,
    risen=risen,
)

# %% [markdown]
# ## Limits
#
# - The method was developed on the 2011 Census teaching file. The American Community Survey excerpts and the stand-in's study tables also informed the order of variables and the size of the leaves, so none of the three is an independent test of it. The nine papers' findings played no part.
# - Calibration aims at two-way tables, so table CIO and findings on such tables, the two-way ratio, and regressions with only main effects all favour it. What involves three or more variables still depends on the trees.
# - A release all but publishes the large cells of every two-way table, and with them any small cell that is the only one in its row. TCAP and replicated uniques measure two kinds of attack, and no figure here is a guarantee of privacy.
# - Its risk is not always below `cart`'s. Where `cart` flattens a strong link between keys and targets, keeping that link raises TCAP. In a file with very few variables, any faithful release is much like a resample.
# - Its releases vary less than the combining rules assume. Raab's intervals are then a little too wide, and Reiter's rule falls back on the ordinary variance.
# - These are raw releases. `replication synthesise` also smooths rare numbers and pools rare categories, which costs the rarest groups their findings.
