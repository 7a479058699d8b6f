# ---
# jupyter:
#   replication:
#     on_request: true
#     needs: [risk]
#     files: [benchmarks/results/rivals.csv, benchmarks/results/nist.csv]
#     quick: {size: 2000, splits: 1}
# ---

# %% [markdown]
# # Accuracy against risk
#
# A tree that is pruned to classify {doc}`loses differences in rates </notebooks/beyond/why_lost>`, but an unpruned one can learn about individuals too.
# `cart-rates`, the default of `replication synthesise`, is this book's attempt at a better bargain.
# Each method sees an *original*, and never a *holdout* of as many other people from the same population.
# {doc}`/book/methods/measures` defines the scores.
#
# - **Accuracy.** *Hold* is the share of strong two-way or three-way associations that keep about their size. *Utility* is the 2023 paper's measure.
# - **Risk to the original's own people.** *TCAP excess* is how much more often an intruder infers a target rightly for them than for the holdout. Each *AUC* is the chance of telling them from the holdout, where 0.5 is guessing. *Exact cells* are small counts given away.
# - **Other measures of risk** need no holdout, so they also rise when a true association is kept.

# %%
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

from replication import METHODS, Chapter, load_study, plots, say

# %% tags=["parameters"]
size = 5000  # the most records in each original
splits = 3  # each with its own seed; cart and cart-rates get twice as many

# %%
chapter = Chapter.open("frontier", globals())
page, everyone = chapter.page, chapter.population
OURS = "cart-rates"
HOLD = {"two_way_hold": "Two-way hold", "three_way_hold": "Three-way hold"}
ACCURACY = HOLD | {"utility": "Utility"}
OWN_RISK = {"tcap_excess": "TCAP excess", "membership_auc_tables": "AUC by tables"}
OWN_RISK |= {"membership_auc_record": "AUC by record", "exact_cells": "Exact cells"}
OTHER_RISK = {"copied_uniques": "Copied uniques", "near_copies": "Near copies"}
OTHER_RISK |= {"repu": "repU", "disco": "DiSCO", "tcap": "TCAP"}

# %% [markdown]
# ## The rule
#
# One method is *clearly* better than another if the 95% interval of their difference, over the seeds that they share, excludes zero.
# A method with only one or two releases has no interval of its own, so it is assumed to vary as much as the other does.
# A score with a dash is undefined, which is not the same as safe.


# %%
def margin(values):
    """Half the 95% interval of a mean, which needs three values."""
    n = values.count()
    return values.sem() * np.where(n >= 3, stats.t.ppf(0.975, n - 1), np.nan)


def side(theirs, ours):
    """For each score, 1 if theirs is clearly above ours, -1 if clearly below, and otherwise 0."""
    gaps = theirs - ours
    gap, chance = gaps.mean(), margin(gaps)
    if len(theirs.index.intersection(ours.index)) < 3:
        gap = theirs.mean() - ours.mean()
        chance = margin(ours) * np.sqrt(1 + len(ours) / len(theirs))
    return 1 * (gap > chance) - 1 * (gap < -chance)


def standing(scores, base):
    """1 where a method is clearly better than `base`, and -1 where it is clearly worse."""
    each = scores.groupby("method", sort=False)
    sides = each.apply(lambda theirs: side(theirs.droplevel("method"), scores.loc[base]))
    return sides * np.where(sides.columns.isin(ACCURACY.values()), 1, -1)


def measured(rows, study):
    """The scores under their headings, by method and seed."""
    targets = {f"tcap_of_{name}": f"TCAP of {study.title_of(name)}" for name in study.targets}
    names = ACCURACY | OWN_RISK | OTHER_RISK | targets
    return rows.set_index(["method", "seed"])[list(names)].rename(columns=names)


# %% tags=["hide-input"]
def tables(scores, name, title, source="", parts=("main", "targets", "other")):
    each = scores.groupby("method", sort=False)
    cells = each.mean().map("{:z.3f}".format, na_action="ignore").astype("string")
    cells += standing(scores, OURS).replace({1: "*", 0: "", -1: "†"})
    cells += margin(each).map(lambda half: "" if pd.isna(half) else f" ±{half:.3f}")
    cells = cells.replace("-", "−", regex=True).set_index(each.size(), append=True)
    columns = {"main": (ACCURACY | OWN_RISK).values(), "other": OTHER_RISK.values()}
    columns["targets"] = cells.filter(like="TCAP of").columns
    for part in parts:
        shown = cells[[*columns[part]]].dropna(axis=1, how="all").rename_axis(["Method", "n"])
        about = {"targets": ": each target", "other": ": other measures of risk"}.get(part, "")
        caption = rf"**{title}{about}.** Means of n releases, with any 95% interval. \* is clearly better than `cart-rates`, † worse."
        fold = bool(source) or part == "other"
        page.table(shown, f"{name}-{part}", caption, fold=fold, source=source)


def frontier(panels, name, source=""):
    figure, axes = plt.subplots(1, len(panels), figsize=(7.5, 4.2), sharey=True, squeeze=False)
    order = dict.fromkeys([*METHODS, "cart, unpruned", *pd.concat(panels).method])
    markers = dict(zip(order, cycle("osD^vxP<>*")))
    for axis, (title, rows) in zip(axes[0], panels.items(), strict=True):
        for (kind, method), each in rows.groupby(["kind", "method"]):
            x, y = each.membership_auc, each.three_way_hold
            look = {"color": plots.style.SERIES.get(method, plots.style.INK), "elinewidth": 0.6}
            look |= {"color": plots.style.RED, "mfc": "none"} if kind == "rival" else {}
            point = x.mean(), y.mean(), margin(y), margin(x), markers[method]
            axis.errorbar(*point, label=method, ms=7, **look)
        stretch = lambda x: np.log(x.clip(0.43) - 0.42), lambda x: np.exp(x) + 0.42
        axis.set_xscale("function", functions=stretch)
        axis.set(title=title, xticks=[0.5, 0.55, 0.6, 0.7, 0.8, 1], xlim=(0.47, 1.03))
        axis.set(xlabel="Risk: the higher AUC (stretched near 0.5)", ylim=(-0.04, 1.04))
    axes[0, 0].set_ylabel("Accuracy: three-way hold")
    caption = "**Better is up and to the left.** Lines are 95% intervals, which need three releases. An undefined score has no mark."
    alt = "Three-way hold against membership AUC, with a mark for each method."
    page.figure(plots.style.with_legend(figure), name, caption, alt, source)


# %% [markdown]
# ## On this build's data
#
# Every built-in method makes one raw release of each split.
# So does each of {doc}`the steps </book/methods/synthesis>` from `cart` to `cart-rates`, of which the last is raking.

# %%
STEPS = {
    "cart, unpruned": ("cart", {"prune": False}),
    "and larger leaves": (OURS, {"raked": False, "fewest_first": False}),
    "and fewest first": (OURS, {"raked": False}),
}
methods, pair = {name: (name, {}) for name in METHODS} | STEPS, ["cart", OURS]
people = everyone.sample(min(5 * size, len(everyone)))
more = people.compare({name: methods[name] for name in pair}, range(splits, 2 * splits), size)
rows = pd.concat([people.compare(methods, range(splits), size), more], ignore_index=True)
chapter.results.save("frontier", rows)

here, whole = measured(rows, chapter.study), rows[~rows.method.isin(list(STEPS)[1:])]
frontier({f"Originals of {rows.records.max():,} records": whole}, "here")
tables(measured(whole, chapter.study), "here", "Every built-in method")
tables(here.loc[["cart", *STEPS, OURS]], "steps", "One change at a time", parts=["main"])

# %% [markdown]
# ## On two real censuses, with rivals
#
# **These results are recorded from real records, and do not come from this build.**
# `benchmarks/rivals.py` scored originals of 20,000 records.
# Our synthesisers' releases are those that `synthesise` gives a user, and each rival ran with its defaults.

# %%
RECORDED = "Recorded results on real censuses"
folder = chapter.checkout / "benchmarks/results"
recorded, nist = (pd.read_csv(folder / f"{name}.csv") for name in ("rivals", "nist"))
censuses = dict(list(recorded.groupby("data")))
real = {name: measured(each, load_study(name)) for name, each in censuses.items()}

frontier(censuses, "real", RECORDED)
for name, scores in real.items():
    tables(scores, name, f"Real records, {name}", RECORDED)

# %% [markdown]
# NIST's Collaborative Research Cycle collected releases that others made from the 2019 records of `acs`.
# Each is a single release, and the file has no holdout.

# %%
real["NIST"] = measured(nist, load_study("acs"))
tables(real["NIST"], "nist", "Real records, NIST's releases", RECORDED)

# %% [markdown]
# ## Where a rival wins


# %%
def leads(sides):
    """The measures on which a method is clearly more accurate, less so, safer and riskier."""
    accuracy = sides.index.isin(ACCURACY.values())
    kinds = {"more": accuracy & (sides > 0), "less": accuracy & (sides < 0)}
    kinds |= {"safer": ~accuracy & (sides > 0), "riskier": ~accuracy & (sides < 0)}
    return {kind: list(sides.index[chosen]) for kind, chosen in kinds.items()}


rivals, wins = pd.concat([recorded, nist]).query("kind == 'rival'").method, {}
for name, scores in real.items():
    by_cart, by_ours = standing(scores, "cart"), standing(scores, OURS)
    for rival in by_ours.index.intersection(rivals):
        cart, ours = leads(by_cart.loc[rival]), leads(by_ours.loc[rival])
        wins[name, rival] = [", ".join(it["more"]) or None for it in (cart, ours)]
        wins[name, rival] += [len(ours[kind]) for kind in ("less", "safer", "riskier")]
COLUMNS = ["More accurate than cart by", "More accurate than cart-rates by"]
COLUMNS += ["Less accurate", "Safer", "Riskier"]
wins = pd.DataFrame(wins.values(), pd.MultiIndex.from_tuples(wins), COLUMNS)
wins = wins.rename_axis(["Data", "Rival"])
caption = "**Clear differences.** The last three columns count measures, against `cart-rates`."
page.table(wins, "wins", caption, fold=False, source=RECORDED)

# %% [markdown]
# The book's claims are judged on this build's data.
# Each holds only if every comparison is clearly its way, and fails if any is clearly against it.


# %%
def throughout(sides):
    return False if (sides < 0).any(axis=None) else bool((sides > 0).all(axis=None)) or None


against_cart, kind = standing(here, "cart").loc[OURS], rows.groupby("method").kind.first()
auc, masking = here[["AUC by record"]], kind.index[kind == "comparator"]
synthesisers = kind.index[kind == "synthesiser"]
means = here.groupby("method").mean()
for claim, measures in {
    "keeps more of the original's strong associations than standard CART": HOLD,
    "tells less about the original's own people than standard CART, by every measure": OWN_RISK,
}.items():
    chapter.results.conclude(
        f"This book's synthesiser, cart-rates, {claim}.",
        throughout(against_cart[[*measures.values()]]),
        """{% for name, it in means.items() %}{{ name }} {{ it["cart-rates"] | number(".3f") }} against {{ it.cart | number(".3f") }}{{ "" if loop.last else "; " }}{% endfor %}""",
        means=means.loc[pair, [*measures.values()]],
    )
chapter.results.conclude(
    "Masking the original records, by changing or blanking some values (PRAM and suppression), shows who was in the original more clearly than any synthesiser tried.",
    throughout(-pd.concat(standing(auc, name).loc[masking] for name in synthesisers)),
    'AUC by record {{ words.span(auc[masking], ".2f") }} against {{ words.span(auc[others], ".2f") }}',
    auc=means["AUC by record"],
    masking=masking,
    others=synthesisers,
)

TUNED_ON = 4  # the first seeds' splits
fresh = set(recorded.seed) - set(range(TUNED_ON))
hold = recorded[recorded.method == OURS].assign(fresh=lambda it: it.seed.isin(fresh))
hold = hold.pivot_table("three_way_hold", "data", "fresh")
scope = "the simulation, not Britain" if chapter.simulated else "these data"
found = {scope: leads(against_cart)}
found |= {f"real {name}": leads(standing(real[name], "cart").loc[OURS]) for name in censuses}
beaten = {"cart": wins[COLUMNS[0]].dropna().index, OURS: wins[COLUMNS[1]].dropna().index}
safer = wins.Safer.gt(0)

# %% tags=["narrative"]
chapter.verdict(
    """
**How `cart-rates` clearly differs from `cart`, the standard CART:**

{% for name, it in found.items() %}
- *On {{ name }}:* {% filter listing %}
{% for kind, word in {"more": "more accurate", "less": "less accurate", "safer": "safer", "riskier": "riskier"}.items() if it[kind] %}
**{{ word }}** ({{ it[kind] | join(", ") }})
{% else %}
{{ "no difference is clear, which does not show that there is none" if judged else "too few splits to say" }}
{% endfor %}
{% endfilter %}.
{% endfor %}

On real records, a rival is safer than `cart-rates` by some measure in {{ safer.sum() }} of {{ safer | length | count("comparison") }}.
{% for name, who in beaten.items() %}
By some measure of accuracy, {{ name | method }} is clearly beaten by {{ who.unique("Rival") | listing if who | length else "no rival" }}.
{% endfor %}
""",
    title="The answer, on this build's data and on real records",
    found=found,
    judged=margin(here.loc[OURS]).count(),
    safer=safer,
    beaten=beaten,
)
say(
    """
## Limits

- `cart-rates` was tuned on these two censuses, and the rivals that we ran were not. Its last two constants were set after seeing the first {{ tuned }} splits of each. From those splits to the {{ fresh }} fresh ones, its three-way hold goes {% filter listing %}
{% for name, it in hold.iterrows() %}
from {{ it[false] | number(".3f") }} to {{ it[true] | number(".3f") }} on {{ name }}
{% endfor %}
{% endfilter %}.
- Raking aims at two-way and three-way associations, so the two holds favour it.
- The intervals are not adjusted for the number of comparisons, and the splits of one file overlap.
- Each method has one setting, so they are not compared at equal risk. No score guarantees privacy, and a rival that does guarantee it gets no credit for that.
- Counting copies understates the risk of masking, since a record with one blanked key still holds that person's other answers. We changed that claim's measure to AUC by record after seeing this.
- Each release is scored alone, and several tell an intruder more.
""",
    tuned=TUNED_ON,
    fresh=len(fresh),
    hold=hold,
)
