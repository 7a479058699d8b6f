# ---
# jupyter:
#   replication:
#     on_request: true
#     needs: [analyses]
#     reads: []
#     quick: {people_used: 3000, draws: 2, m: 3, trials: 3}
# ---

# %% [markdown]
# # Why findings are lost
#
# {cite:t}`taub2020` found that CART synthesis can lose findings about small groups, and left the cause open.
# This chapter starts from their protocol, changes one setting at a time, and counts the findings that survive.
# It then asks whether more releases help, and whether the intervals made from them can be believed.

# %%
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from joblib import parallel_config
from matplotlib.ticker import PercentFormatter

from replication import FATES, Chapter, Study, fates, plots, pool, say

# %% tags=["parameters"]
people_used = 40000  # the smaller design; 0 takes everyone
draws = 3  # releases under each setting
m = 10  # the most releases pooled
trials = 30  # samples in the check of coverage

# %%
chapter = Chapter.open("why_lost", globals())
page, everyone = chapter.page, chapter.population

# %% [markdown]
# ## A possible cause: pruning
#
# The paper's synthesiser, the R package synthpop, takes its trees from rpart, which was built to classify.
# It grows a tree by how well each split separates the classes, but then prunes it by how many records it *misclassifies*.
# A branch survives only if its leaves differ in their commonest class.
#
# Take two made-up groups of equal size, with illness rates of 5% and 30%.
# Most people in each are well, so telling the groups apart saves no errors.
# Lowering the complexity parameter, cp, cannot help: it sets how many errors a split must save.

# %%
EXAMPLE = "A made-up example, not census records"


def made_up(group, ill):
    people = pd.DataFrame({"group": group, "ill": ill.astype(int)}, dtype="category")
    return everyone.of(people, Study("Two rates", variables=("group", "ill")))


def rates(people):
    """Each group's rate of illness, and its variance."""
    group, ill = people.group.to_numpy(int), people.ill.to_numpy(int)
    n = np.bincount(group)
    rate = np.bincount(group, ill) / n
    return rate, rate * (1 - rate) / n


group = np.repeat([0, 1], 10_000)
example = made_up(group, np.arange(20_000) % 100 < np.array([5, 30])[group])
versions = {
    "Original": example,
    "Pruned": example.synthesise("cart")[0],
    "Not pruned": example.synthesise("cart", prune=False)[0],
}
illness = pd.DataFrame({name: rates(each.people)[0] for name, each in versions.items()}, ["A", "B"])
caption = "Illness rates in the example, and in a release of it with and without pruning."
page.table(illness.rename_axis("Group"), "example", caption, ".1%", source=EXAMPLE)

# %% [markdown]
# ## One change at a time
#
# The paper cut its file into 100 pieces of 11,161 records, and synthesised each alone.
# A smaller file gets fewer pieces, none smaller than those, and may stay whole.


# %%
def cut(records, pieces=0):
    """The number of pieces that CART makes: the protocol's, or as asked if each has 100 records."""
    return max(1, min(pieces or min(100, records // 11_161), records // 100))


size = min(people_used or len(everyone), len(everyone))
original = everyone.of(everyone.people.sample(size, random_state=chapter.seed, ignore_index=True))
pieces = cut(size)
cuts = pd.DataFrame(
    {
        "The protocol, on the full file": (len(everyone), cut(len(everyone))),
        "The protocol, here": (size, pieces),
        "Smaller pieces": (size, cut(size, 10 * pieces)),
    },
    ["Records", "Pieces"],
).T
cuts["Records in each"] = cuts.Records // cuts.Pieces
page.table(cuts.rename_axis("Design"), "pieces", "How the records are cut.")

# %% [markdown]
# One change is to a cp of 0.01, which the paper states, although its version of synthpop uses 0.0001.
# Three rows for reference follow the single changes: today's synthpop defaults (`cart`: one piece and a cp of 0.00000001) with and without pruning, and resampled records (`bootstrap`), which lose findings by chance alone.

# %%
BASE, NO_PRUNING = "The 2020 protocol", "No pruning"
changes = {
    "One piece": {"pieces": 1},
    "Smaller pieces": {"pieces": 10 * pieces},
    "cp of 0.01, not 0.0001": {"cp": 0.01},
    "cp of 0.00000001": {"cp": 1e-8},
    NO_PRUNING: {"prune": False},
    "Codes as numbers": {"codes_as_numbers": True},
    "Order reversed": {"order": chapter.study.variables[::-1]},
    "Fewest categories first": {"fewest_first": True},
}
many = original.synthesise("cart-2020", max(m, draws))
made = {BASE: many[:draws]}
for name, change in changes.items():
    made[name] = original.synthesise("cart-2020", draws, **change)
references = {
    "Today's defaults": original.synthesise("cart", draws),
    "Today's defaults, no pruning": original.synthesise("cart", draws, prune=False),
    "Resampled records": original.synthesise("bootstrap", draws),
}
made |= references

# %% [markdown]
# The exhibits are the tables and models of the study file, not those of the nine papers, with the same findings under every setting.
# Unless the study states its findings, {doc}`a fixed rule </notebooks/methods>` chooses them from the original.
# Each release is scored by the share of findings with each fate, and by its risk.

# %%
SHARES = {"holds": "Hold", "changes": "Change", "lost": "Lost"}
RISKS = {"tcap": "TCAP", "coverage": "Coverage", "copied_uniques": "Copied uniques"}


def outcome(fate, release):
    shares = pd.Series(fate).value_counts().reindex(FATES, fill_value=0) / len(fate)
    risk = pd.Series(original.score_risk(release))[list(RISKS)].astype(float)
    return pd.concat([shares.set_axis(list(SHARES)), risk])


# Only totals over findings leave this chapter, so none needs to be hidden here.
followed = original.assess(made | {BASE: many}, protected=False).findings
followed = followed[followed.release.notna() & followed.fate.isin(FATES)]
findings = len(followed[["exhibit", "finding"]].drop_duplicates())
scores = {}
for name, releases in made.items():
    for number, release in enumerate(releases, start=1):
        fate = followed.fate[(followed.method == name) & (followed.release == number)]
        scores[name, number] = outcome(fate, release)
scores = pd.DataFrame(scores).T.droplevel(1).rename_axis("setting")
settings = scores.groupby("setting", sort=False).mean()

# %% tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 4), sharey=True, width_ratios=[3, 1])
plots.stacked_bars(left, settings[list(SHARES)].rename(columns=SHARES), numbers=False)
left.axvline(settings.holds[BASE], color=plots.style.INK, linewidth=0.8, linestyle="--")
left.set(xlim=(0, 1), xlabel="Share of the findings")
left.xaxis.set_major_formatter(PercentFormatter(1))
right.plot(settings.tcap, range(len(settings)), "o", color=plots.style.INK)
right.set(xlabel="Risk (TCAP)", xmargin=0.15)
right.grid()
for axis in (left, right):
    axis.axhline(len(changes) + 0.5, color=plots.style.GREY, linewidth=0.6)
page.figure(
    plots.style.with_legend(figure),
    "settings",
    "What happens to {{ findings | count('finding') }} in a single release, and that release's risk, as means over {{ draws | count('release') }}. "
    "The dashed line marks the share that hold under the 2020 protocol. The other rows above the grey line each differ from it in one setting.",
    "For each setting, a bar split into the findings that hold, change in emphasis and are lost, and a dot for its risk.",
    findings=findings,
    draws=draws,
)
page.table(
    settings.rename(columns=SHARES | RISKS).rename_axis("Setting"),
    "settings",
    "The figure's values, with the share of the original's unique records that a release copies.",
    dict.fromkeys((SHARES | RISKS).values(), ".1%") | {"TCAP": ".3f"},
    fold=True,
)

# %% [markdown]
# A change counts if it moves the share of findings that hold by more than five percentage points, and by more than twice its standard error.
# Two changes are ranked only if their gains differ by more than twice the standard error of that difference.


# %%
def effects_of(holds):
    """Each change's gain on the protocol, best first, from the share that hold in each release."""
    mean, error = (holds.groupby(level=0, sort=False).agg(how) for how in ("mean", "sem"))
    gain, error = mean - mean[BASE], np.hypot(error, error[BASE])
    least = np.fmax(2 * error, 0.05)
    effect = np.select([gain > least, gain < -least], ["helps", "harms"], "unclear")
    effects = pd.DataFrame({"gain": gain, "standard error": error, "effect": effect})
    return effects.drop(BASE).sort_values("gain", ascending=False, kind="stable")


def leaders(effects):
    """If any change helps, the best one and all that it does not clearly beat."""
    if "helps" not in effects.effect.values:
        return []
    gain, error = effects.gain, effects["standard error"]
    return list(effects.index[~(gain.iloc[0] - gain > 2 * np.hypot(error, error.iloc[0]))])


def no_pruning_is_best(effects):
    best = leaders(effects)
    return best == [NO_PRUNING] if len(best) == 1 or (best and NO_PRUNING not in best) else None


effects = effects_of(scores.holds.drop(list(references)))
helpful, harmful = (list(effects.index[effects.effect == way]) for way in ("helps", "harms"))
if findings:
    shown = effects.rename(columns=str.capitalize).rename_axis("Change")
    caption = "What each change adds to the share of findings that hold."
    page.table(shown, "effects", caption, {"Gain": "+.1%", "Standard error": ".1%"})
chapter.results.conclude(
    "Of the single changes tried on the 2020 paper's synthesiser, leaving its trees unpruned brings back the most findings.",
    no_pruning_is_best(effects),
    """{% if findings %}{{ holds[0] | number(".0%") }} of {{ findings }} findings hold with pruning, {{ holds[1] | number(".0%") }} without
    {%- if best %}; in the lead: {{ best | map("lower") | listing }}{% endif %}{% else %}no finding to follow{% endif %}""",
    findings=findings,
    holds=settings.holds[[BASE, NO_PRUNING]].tolist(),
    best=leaders(effects),
)

# %% [markdown]
# ## Does the example explain the losses?
#
# The example makes a prediction.
# Pruning should flatten a difference between two groups when they share their commonest answer, and spare it when they do not.
# Without pruning, both kinds should survive.
#
# The study's findings are too few to test that, so take every pair of categorical variables.
# For each category of the variable that is synthesised first, find the answer to the other in which that group differs most from everyone else.
# Keep the difference if it exceeds four standard errors and at least 10 of the group give that answer, and see how much of it one release retains.
# The releases use today's defaults, so that pieces play no part and pruning is at its mildest.

# %%
SAME, DIFFERENT = "Same commonest answer", "Different commonest answer"
SMALL, LARGER = "Under 1% of the file", "Larger"
TREATMENTS = {"pruned": "Pruned", "unpruned": "Not pruned", "resampled": "Resampled"}


def cross(people, pair):
    """A two-way table of counts, with a last row and column for blanks."""
    shape = [len(people[name].cat.categories) + 1 for name in pair]
    cells = np.ravel_multi_index([people[name].cat.codes for name in pair], shape, mode="wrap")
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


def differences(counts):
    """A row for each group that clearly differs, from the original's table and each release's."""
    others = counts.sum(axis=1, keepdims=True) - counts
    inside, outside = (n.sum(axis=2, keepdims=True).clip(1) for n in (counts, others))
    gaps, total = counts / inside - others / outside, counts[0].sum()
    overall = counts[0].sum(axis=0) / total
    error = np.sqrt(overall * (1 - overall) * (1 / inside[0] + 1 / outside[0]))
    for group, answer in enumerate(np.abs(gaps[0]).argmax(axis=1)):
        gap, *kept = gaps[:, group, answer]
        if abs(gap) > 4 * error[group, answer] and counts[0, group, answer] >= 10:
            small = inside[0, group, 0] < total / 100
            same = counts[0, group].argmax() == others[0, group].argmax()
            yield SMALL if small else LARGER, SAME if same else DIFFERENT, *(kept / gap)


def failing(failed, by):
    """The share of differences that fail under each treatment, and their number."""
    return failed.groupby(by).mean().assign(differences=failed.groupby(by).size())


# %%
categorical = [name for name in chapter.study.variables if name not in chapter.study.numeric]
frames = [original.people, *(releases[0].people for releases in references.values())]
found = []
for pair in combinations(categorical, 2):
    found += differences(np.stack([cross(frame, pair) for frame in frames]))
retention = pd.DataFrame(found, columns=["group", "kind", *TREATMENTS]).set_index(["group", "kind"])
failed = pd.DataFrame(fates(retention) != "holds", retention.index, retention.columns)
breakdown = failing(failed, ["group", "kind"])
chapter.results.save("why_lost_mechanism", breakdown.reset_index())

# %% tags=["hide-input"]
if found:
    figure, axes = plt.subplots(1, 2, figsize=(7.5, 2.9), sharex=True, sharey=True)
    look = {"stat": "probability", "element": "step", "fill": False}
    for axis, kind in zip(axes, [SAME, DIFFERENT], strict=True):
        kept = retention.query("kind == @kind").clip(-0.25, 1.5)
        for column, line in {"pruned": "-", "unpruned": "--"}.items():
            bins, label = np.linspace(-0.25, 1.55, 19), TREATMENTS[column]
            sns.histplot(kept[column].to_numpy(), bins=bins, label=label, ls=line, ax=axis, **look)
        axis.set(title=f"{kind} ({len(kept):,})", xlabel="Retention (release ÷ original)")
    axes[0].set_ylabel("Share of the differences")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    page.figure(
        plots.style.with_legend(figure),
        "mechanism",
        "How much of each clear difference one release retains: 1 is all of it, and 0 none. The titles give the number of differences, and values beyond the axis are counted at its ends.",
        "Two histograms of retention, with and without pruning: for groups that share the commonest answer of everyone else, and for groups that do not.",
    )
    shown = breakdown.rename(columns=TREATMENTS | {"differences": "Differences"})
    caption = "The share of differences that fail to hold in one release, by the size of the group."
    page.table(shown.rename_axis(["Group", "Kind of difference"]), "mechanism", caption, ".0%")

# %% [markdown]
# We count the prediction as met if pruning adds at least five points of failure where the commonest answer is the same, and at least twice what it adds elsewhere.
# That needs 20 differences of each kind.
# Small groups suffer if, over at least 20 differences, unpruned trees add five points more to the failures of resampling than they do for larger groups.


# %%
def harm_of_pruning(by_kind):
    harm = by_kind.pruned - by_kind.unpruned
    if not (by_kind.differences >= 20).all():
        return None
    if harm[SAME] < 0.05:
        return "slight"
    return "as predicted" if harm[SAME] >= 2 * harm[DIFFERENT] else "general"


def small_groups_suffer(by_size):
    harm = by_size.unpruned - by_size.resampled
    return bool(by_size.differences[SMALL] >= 20 and harm[SMALL] - harm[LARGER] >= 0.05)


by_kind = failing(failed, "kind").reindex([SAME, DIFFERENT])
by_size = failing(failed, "group").reindex([SMALL, LARGER])
harm, small_suffer = harm_of_pruning(by_kind), small_groups_suffer(by_size)
if harm:
    shown = by_kind[list(TREATMENTS)].rename(columns=TREATMENTS).rename_axis("Kind of difference")
    page.table(shown, "kinds", "The share that fail to hold, over groups of every size.", ".1%")
chapter.results.conclude(
    "Pruning a synthesiser's trees mainly erases differences between groups that share their commonest answer, such as illness rates of 5% and 30%.",
    harm and harm == "as predicted",
    """{% if harm %}the share of such differences that fail changes by {{ points[0] | number("+.0f") }} points,
    and of others by {{ points[1] | number("+.0f") }}{% else %}too few clear differences{% endif %}""",
    harm=harm,
    points=list(100 * (by_kind.pruned - by_kind.unpruned)),
)

# %% [markdown]
# ## Do more releases help?
#
# Pooling $m$ releases averages away their noise, but not a bias that they share.
# It also hands an intruder $m$ times as many records.


# %%
def pooled_fates(retention, k):
    """Each release, a column, starts one pool of k, so that no one's luck shapes the curve."""
    pools = [np.roll(retention.columns, -start)[:k] for start in range(retention.shape[1])]
    return fates(np.concatenate([retention[members].mean(axis=1) for members in pools]))


single = followed[followed.method == BASE]
by_finding = single.pivot(index=["exhibit", "finding"], columns="release", values="retention")
by_finding = by_finding.reindex(columns=range(1, m + 1)).astype(float)
pooling = {}
for k in range(1, m + 1):
    together = pd.concat([release.people for release in many[:k]], ignore_index=True)
    pooling[k] = outcome(pooled_fates(by_finding, k), original.of(together))
pooling = pd.DataFrame(pooling).T
rows = [
    settings.reset_index().assign(pooled=1, releases=draws),
    pooling.assign(setting=f"{BASE}, pooled", pooled=pooling.index, releases=pooling.index),
]
saved = pd.concat(rows, ignore_index=True).assign(records=size, findings=findings)
chapter.results.save("why_lost", saved)

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(7.5, 3), sharey=True)
colours = [plots.style.BLUE, plots.style.ORANGE, plots.style.RED]
for axis, title, names in zip(axes, ["Findings", "Risk"], [SHARES, RISKS], strict=True):
    lines = pooling[list(names)].rename(columns=names)
    lines.plot(ax=axis, style=["o-", "s-", "^-"], color=colours, grid=True)
    axis.set(title=title, xlabel="Releases pooled", xticks=pooling.index, ylim=(0, 1.15))
    axis.legend(ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.2)
axes[0].set_ylabel("Share")
axes[0].yaxis.set_major_formatter(PercentFormatter(1))
page.figure(
    figure,
    "pooling",
    "The 2020 protocol as more releases are pooled. The findings are averaged over pools drawn from {{ m | count('release') }}; risk is that of one pool. TCAP counts only the keys on which all pooled records agree, so read it with its coverage.",
    "Two line charts against the number of releases pooled: the fates of the findings, and three measures of risk.",
    m=m,
)

# %% [markdown]
# ## Can the intervals be believed?
#
# The 2020 paper makes intervals by two rules, Reiter's and Raab's (see {doc}`/notebooks/methods`).
# Reiter's assumes *proper* synthesis, in which each release's trees are fitted to a fresh resample of the original.
# The paper's synthesis is not proper.
#
# Coverage can be checked only where the truth is known, so return to the example, now with twenty groups.
# Draw a sample, synthesise it $m$ times, and ask how often a 95% interval holds a group's true rate.

# %%
TRUTH = np.tile([0.05, 0.30], 10)
WAYS = {
    "Not pruned, not proper": ("cart", {"prune": False}),
    "Not pruned, proper": ("cart", {"prune": False, "proper": True}),
    "Pruned, not proper": ("cart", {}),
    "Pruned, proper": ("cart", {"proper": True}),
    "cart-rates": ("cart-rates", {}),
}


def covers(rate, variance):
    return np.mean(np.abs(rate - TRUTH) <= 1.96 * np.sqrt(variance))


def check(sample, seed, method, options):
    drawn = sample.synthesise(method, m, seed, **options)
    q, v = np.stack([rates(release.people) for release in drawn], axis=1)
    pooled = pool(q, v, proper=options.get("proper", False))
    return {
        "reiter": covers(pooled.estimate, pooled.reiter),
        "raab": covers(pooled.estimate, pooled.raab),
        "fell_back": pooled.fell_back.mean(),
        "sample": covers(*rates(sample.people)),
    }


rng, group, checks = np.random.default_rng(chapter.seed), np.repeat(np.arange(20), 500), []
with parallel_config("threading", n_jobs=1):  # these syntheses are too small to share out
    for trial in range(trials):
        sample = made_up(group, rng.binomial(1, TRUTH[group]))
        for name, way in WAYS.items():
            checks.append({"synthesis": name} | check(sample, chapter.seed + trial, *way))
coverage = pd.DataFrame(checks).groupby("synthesis", sort=False).mean()
intervals = trials * len(TRUTH)
chapter.results.save("coverage", coverage.assign(m=m, intervals=intervals).reset_index(), EXAMPLE)

# %% [markdown]
# Coverage is off if it misses 95% by more than two points, and by more than chance would.


# %%
def how_often(share, chance):
    slack = max(chance, 0.02)
    if share < 0.95 - slack:
        return "too seldom"
    return "too often" if share > 0.95 + slack else "about as often as they should"


chance = 1.96 * np.sqrt(0.95 * 0.05 / intervals)
judged = coverage[["reiter", "raab"]].map(how_often, chance=chance)
best_pruned = coverage.loc[["Pruned, not proper", "Pruned, proper"], judged.columns].max(axis=None)
headings = {"reiter": "Reiter covers", "raab": "Raab covers", "fell_back": "Reiter falls back"}
shown = coverage[list(headings)].rename(columns=headings).rename_axis("Synthesis")

# %% tags=["narrative"]
page.table(
    shown,
    "coverage",
    """How often {{ intervals }} intervals, each from {{ m | count("release") }}, hold the true rate.
    The samples' own intervals do so {{ own | number(".1%") }} of the time, and chance moves a figure near 95% by up to ±{{ chance | number(".1%") }}.
    Reiter's rule falls back on the ordinary variance when its own estimate is negative.""",
    ".1%",
    source=EXAMPLE,
    intervals=intervals,
    m=m,
    own=coverage["sample"].iloc[0],
    chance=chance,
)
say(
    """
With unpruned trees and synthesis that is not proper, Raab's intervals cover {{ usual.raab }}, and Reiter's {{ usual.reiter }}.
Under proper synthesis Raab's cover {{ proper.raab }}, and Reiter's {{ proper.reiter }}.
With pruning, the best of the four figures is {{ best | number(".0%") }}: both rules allow for noise, and neither for bias.
""",
    usual=judged.loc["Not pruned, not proper"],
    proper=judged.loc["Not pruned, proper"],
    best=best_pruned,
)
chapter.verdict(
    """
{% macro hold(setting) %}{{ settings.holds[setting] | number(".0%") }}{% endmacro %}
{% macro each(names) %}{% filter listing %}
{% for name in names %}
“{{ name | lower }}” ({{ hold(name) }})
{% endfor %}
{% endfilter %}{% endmacro %}
{% if helpful %}
{% if best | length == 1 %}
**Of the single changes to the 2020 protocol, “{{ best[0] | lower }}” brings back the most findings.**
{% else %}
**Findings can be brought back, but no single change to the 2020 protocol is clearly the best.**
{% endif %}
Of {{ findings | count("finding") }}, {{ hold(base) }} hold under the protocol, and {{ hold("Resampled records") }} under resampling.
The share clearly rises with {{ each(helpful) }}.
{% elif findings %}
**No single setting clearly brings findings back.**
Under the 2020 protocol {{ hold(base) }} of them hold, and under resampling {{ hold("Resampled records") }}.
{% else %}
**These data support no finding clearly enough to follow.**
{% endif %}
{% if findings %}
With the records in one piece and no pruning, {{ hold("Today's defaults, no pruning") }} hold.
{% endif %}
{% if harmful %}
The protocol's share clearly falls with {{ each(harmful) }}.
{% endif %}

{% if harm == "as predicted" %}
Pruning mostly harms differences between groups that share their commonest answer.
{% elif harm == "general" %}
Pruning flattens differences, and not only between groups that share their commonest answer.
{% elif harm == "slight" %}
Over all pairs of variables, pruning at today's default costs few differences between groups that share their commonest answer, so it is not the whole explanation.
{% else %}
There are too few clear differences to test how pruning acts.
{% endif %}
{% if small_suffer %}
Groups under 1% of the file suffer even without pruning: {{ small.unpruned | number(".0%") }} of their differences fail, against {{ small.resampled | number(".0%") }} under resampling and {{ larger.unpruned | number(".0%") }} for larger groups.
A likely reason is that a tree splits on stronger predictors first, and has too few records left to single them out.
{% endif %}

{% if findings %}
Over the {{ m | count("release") }} that the protocol makes for pooling, {{ pooling.holds[1] | number(".0%") }} of the findings hold in a single release and {{ pooling.lost[1] | number(".0%") }} are lost.
With all of them pooled, {{ pooling.holds[m] | number(".0%") }} hold and {{ pooling.lost[m] | number(".0%") }} are lost.
{% endif %}
{% if pooling.copied_uniques[1] is known %}
The share of the original's unique records that are copied is {{ pooling.copied_uniques[1] | number(".1%") }} in one release, and {{ pooling.copied_uniques[m] | number(".1%") }} in {{ m }}.
{% endif %}
""",
    settings=settings,
    base=BASE,
    findings=findings,
    helpful=helpful,
    best=leaders(effects),
    harmful=harmful,
    harm=harm,
    small_suffer=small_suffer,
    small=by_size.loc[SMALL],
    larger=by_size.loc[LARGER],
    pooling=pooling,
    m=m,
)

# %% [markdown]
# ## Limits
#
# - The trees here follow rpart's rules, but are not the 2020 authors' own. Their paper does not say how its area variable entered the trees, which is why codes as numbers is among the changes.
# - Settings interact, and one change at a time shows only the neighbourhood of the 2020 protocol. In particular, cp is a share of a tree's errors, so at a given cp a larger piece must save more records to keep a split.
# - On a subsample, “one piece” is the whole subsample, so it does not show what the full file would gain.
# - The findings are the largest effects in a few exhibits, and are not independent of one another. The standard errors cover only the noise between a few releases of one subsample, so a change near the threshold may count under one seed and not another.
# - The check of coverage uses a made-up population with two variables, where an unpruned tree is the right model. On a census no tree is exactly right, and coverage can be lower.
# - Every interval uses 1.96, as in the rest of the book. That allows nothing for the noise in Reiter's variance, which is estimated from only $m$ releases.
# - Turning pruning off can let the trees learn more about individuals too. {doc}`/notebooks/beyond/frontier` looks for the gain without that cost.
