# ---
# jupyter:
#   replication:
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

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
people_used = 40000  # the smaller design; 0 takes everyone
draws = 3  # releases under each setting
m = 10  # the most releases pooled
trials = 30  # samples in the check of coverage

# %% tags=["hide-input"]
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from replication.chapters import Chapter, count, listing, number, say
from replication.estimation.combining import combine
from replication.narration import style
from replication.rating.assessment import assess
from replication.rating.own import own_exhibits
from replication.rating.severity import CHANGES, FATES, HOLDS, LOST, fates
from replication.reading.coding import encode
from replication.reading.study import Study
from replication.scoring import score_risk
from replication.synthesis.cart import piece_count
from replication.synthesis.methods import METHODS, releases
from replication.workers import use_workers

chapter = Chapter("why_lost", data, study, synthetic, seed, quick, build)
design = chapter.study
EXAMPLE = "A made-up example, not census records"

# %% [markdown]
# ## A possible cause: pruning
#
# The paper's synthesiser, the R package synthpop, takes its trees from rpart, which was built to classify.
# It grows a tree by how well each split separates the classes, but then prunes it by how many records it *misclassifies*.
# A branch survives only if its leaves differ in their commonest class.
#
# Take two made-up groups of equal size, with illness rates of 5% and 30%.
# Most people in each are well, so telling the groups apart saves no errors.

# %%
toy = Study("Two rates", variables=("group", "ill"))
group = np.repeat([0, 1], 10_000)
ill = np.arange(20_000) % 100 < np.array([5, 30])[group]
example = pd.DataFrame({"group": group, "ill": ill.astype(int)}, dtype="category")


def rates(people):
    return (people.ill == 1).groupby(people.group).mean()


pruned = rates(next(releases(example, toy, "cart", seed=seed)))
unpruned = rates(next(releases(example, toy, "cart", seed=seed, prune=False)))

# %% tags=["narrative"]
say(
    f"With pruning, the synthetic rates are {pruned[0]:.1%} and {pruned[1]:.1%}. "
    f"Without it they are {unpruned[0]:.1%} and {unpruned[1]:.1%}. "
    "Lowering the complexity parameter, cp, cannot help: it sets how many errors a split must save, and this split saves none."
)

# %% [markdown]
# ## One change at a time
#
# The exhibits are the tables and models of the study file, not those of the nine papers, with the same findings under every setting.
# Unless the study states its findings, {doc}`a fixed rule </notebooks/methods>` chooses them from the original.
# One change is to a cp of 0.01, which the paper states, although its version of synthpop uses 0.0001.
# Three rows for reference follow the single changes: today's synthpop defaults (`cart`: one piece and a cp of 0.00000001) with and without pruning, and resampled records (`bootstrap`), which lose findings by chance alone.

# %%
size = min(people_used or len(chapter.people), len(chapter.people))
people = chapter.people.sample(size, random_state=seed).reset_index(drop=True)

# A subsample gets fewer pieces, so that each tree sees as many records as in the full file.
in_full = piece_count(len(chapter.people), METHODS["cart-2020"].maker.pieces)
pieces = max(round(in_full * size / len(chapter.people)), min(in_full, 2))

BASE, NO_PRUNING = "The 2020 protocol", "No pruning"
changes = {
    "One piece": {"pieces": 1},
    "Pieces a tenth the size": {"pieces": 10 * pieces},
    "cp of 0.01, not 0.0001": {"cp": 0.01},
    "cp of 0.00000001": {"cp": 1e-8},
    NO_PRUNING: {"prune": False},
    "Codes as numbers": {"codes_as_numbers": True},
    "Order reversed": {"order": design.variables[::-1]},
    "Fewest categories first": {"fewest_first": True},
}


def draw(method, m=draws, **settings):
    return list(releases(people, design, method, m=m, seed=seed, **settings))


base = {"pieces": pieces}
many = draw("cart-2020", max(m, draws), **base)
made = {
    BASE: many[:draws],
    **{name: draw("cart-2020", **base | change) for name, change in changes.items()},
    "Today's defaults": draw("cart"),
    "Today's defaults, no pruning": draw("cart", prune=False),
    "Resampled records": draw("bootstrap"),
}

# Only totals over findings leave this chapter, so none needs to be hidden here.
exhibits = own_exhibits(people, design)
rated = assess(exhibits, people, made | {BASE: many}, design, protected=False)
followed = rated.findings[rated.findings.release.notna() & rated.findings.fate.isin(FATES)]

# %% tags=["hide-input"]
RISKS = ["tcap", "coverage", "copied_uniques"]


def risk_of(release):
    return pd.Series(score_risk(people, release, design))[RISKS].astype(float)


def shares_of(fate):
    return fate.value_counts(normalize=True).reindex(FATES, fill_value=0 if len(fate) else np.nan)


rows = {}
for name, frames in made.items():
    for place, release in enumerate(frames, start=1):
        fate = followed.fate[(followed.method == name) & (followed.release == place)]
        rows[name, place] = pd.concat([shares_of(fate), risk_of(release)])
by_release = pd.DataFrame(rows).T.groupby(level=0, sort=False)
settings, spread = by_release.mean(), by_release[HOLDS].sem()
findings = len(fate)
gain = (settings[HOLDS] - settings.loc[BASE, HOLDS])[list(changes)].dropna()
noise = 2 * np.hypot(spread, spread[BASE]).fillna(0)
matters = gain[gain.abs() > noise[gain.index].clip(lower=0.05)].sort_values(ascending=False)

figure, (left, right) = plt.subplots(
    1, 2, figsize=(style.WIDTH, 4), sharey=True, width_ratios=[3, 1]
)
start = 0
for fate, rating, hatch in zip(FATES, style.SEVERITY, ["", "..", "///"], strict=False):
    share = settings[fate].fillna(0)
    bars = left.barh(settings.index, share, left=start, label=fate.capitalize())
    plt.setp(bars, facecolor=style.SEVERITY[rating], hatch=hatch, edgecolor=style.GREY, lw=0.4)
    start = start + share
left.axvline(settings.loc[BASE, HOLDS], color=style.INK, lw=0.8, ls="--")
left.set(xlim=(0, 1), xlabel="Share of the findings")
left.xaxis.set_major_formatter(PercentFormatter(1))
left.invert_yaxis()
right.plot(settings.tcap, settings.index, "o", color=style.INK)
right.set_xlabel("Risk (TCAP)")
right.margins(x=0.15)
right.grid()
for axis in (left, right):
    axis.axhline(len(changes) + 0.5, color=style.GREY, lw=0.6)
figure.legend(loc="outside upper center", ncols=3)
chapter.figure(
    figure,
    "settings",
    "What happens to the findings in a single release, and the risk of that release. "
    "The dashed line marks the share that hold under the 2020 protocol. The other rows above the grey line each differ from it in one setting.",
    alt="For each setting, a bar split into the findings that hold, change in emphasis and are lost, and a dot for its risk.",
)
HEADINGS = {
    HOLDS: "Hold",
    CHANGES: "Change",
    LOST: "Lost",
    "tcap": "TCAP",
    "coverage": "Coverage",
    "copied_uniques": "Copied uniques",
}
chapter.table(
    settings.rename(columns=HEADINGS).rename_axis("Setting"),
    "settings",
    "The figure's values, with the share of the original's unique records that a release copies.",
    formats=dict.fromkeys(HEADINGS.values(), ".1%") | {"TCAP": ".3f"},
    fold=True,
)


# %% tags=["narrative"]
def lowered(name):
    return name[0].lower() + name[1:]


def moves(series):
    return listing(f"“{lowered(name)}” ({number(100 * by, '+.0f')})" for name, by in series.items())


used = piece_count(size, pieces)
say(
    f"The design uses {size:,} of the {count(len(chapter.people), 'record')}, with {count(draws, 'release')} under each setting, "
    f"and follows {count(findings, 'finding')}. "
    f"The protocol cuts the full file into {count(in_full, 'piece')} of about {len(chapter.people) // in_full:,} records. "
    + (
        f"The subsample is cut into {count(used, 'piece')} of about {size // used:,}, to keep the pieces near that size. "
        "“One piece” is the whole subsample, so it does not show what the full file would gain."
        if size < len(chapter.people)
        else ""
    )
)
if findings:
    say(
        "A change counts if it moves the share of findings that hold by more than five percentage points, and by more than twice its standard error. "
        + (
            f"The share rises with {moves(matters[matters > 0])}. "
            if any(matters > 0)
            else "No change clearly helps. "
        )
        + (
            f"The share falls with {moves(matters[matters < 0])}. "
            if any(matters < 0)
            else "No change clearly harms. "
        )
        + (
            f"There is no clear difference with {moves(gain.drop(matters.index))}."
            if len(matters) < len(gain)
            else ""
        )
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
categorical = [name for name in design.variables if name not in design.numeric]
compared = ["Today's defaults", "Today's defaults, no pruning", "Resampled records"]
frames = [people, *(made[name][0] for name in compared)]
coded = {name: [encode(frame[name]).codes for frame in frames] for name in categorical}


def differences(earlier, later):
    """A row for each group whose answers clearly differ from everyone else's."""
    counts = np.zeros((4, coded[earlier][0].max() + 1, coded[later][0].max() + 1))
    for table, x, y in zip(counts, coded[earlier], coded[later], strict=True):
        table.flat = np.bincount(x * table.shape[1] + y, minlength=table.size)
    others = counts.sum(axis=1, keepdims=True) - counts
    inside, outside = (n.sum(axis=2, keepdims=True).clip(1) for n in (counts, others))
    gaps = counts / inside - others / outside
    overall = counts[0].sum(axis=0) / size
    error = np.sqrt(overall * (1 - overall) * (1 / inside[0] + 1 / outside[0]))
    for group, answer in enumerate(np.abs(gaps[0]).argmax(axis=1)):
        gap, *kept = gaps[:, group, answer]
        if abs(gap) > 4 * error[group, answer] and counts[0, group, answer] >= 10:
            same = counts[0, group].argmax() == others[0, group].argmax()
            yield same, inside[0, group, 0] < size / 100, *(kept / gap)


found = [row for pair in combinations(categorical, 2) for row in differences(*pair)]
TREATMENTS = ["pruned", "unpruned", "resampled"]
retention = pd.DataFrame(found, columns=["same", "small", *TREATMENTS], dtype=float)

# %% tags=["hide-input"]
KINDS = {1: "Same commonest answer", 0: "Different commonest answer"}
failed = pd.DataFrame(fates(retention[TREATMENTS]) != HOLDS, columns=TREATMENTS, dtype=float)
failing = failed.groupby(retention.same).mean().reindex(KINDS)
tested = retention.same.value_counts().reindex(KINDS, fill_value=0)

figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.9), sharey=True)
for axis, (same, kind) in zip(axes, KINDS.items(), strict=True):
    for column, label, colour, line in [
        ("pruned", "Pruned", style.BLUE, "-"),
        ("unpruned", "Not pruned", style.RED, "--"),
    ]:
        kept = retention.loc[retention.same == same, column].clip(-0.25, 1.5)
        weights = np.full(len(kept), 1 / max(len(kept), 1))
        shares, edges = np.histogram(kept, np.linspace(-0.25, 1.55, 19), weights=weights)
        axis.stairs(shares, edges, label=label, color=colour, ls=line, lw=1.5)
    axis.set(title=f"{kind} ({tested[same]:,})", xlabel="Retention (release ÷ original)")
axes[0].set_ylabel("Share of the differences")
axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
axes[1].legend(loc="upper left")
chapter.figure(
    figure,
    "mechanism",
    "How much of each clear difference one release retains: 1 is all of it, and 0 none. The titles give the number of differences, and values beyond the axis are counted at its ends.",
    alt="Two histograms of retention, with and without pruning: for groups that share the commonest answer of everyone else, and for groups that do not.",
)
SIZES = {1: "Under 1% of the file", 0: "Larger"}
grouped = failed.groupby(
    [retention.small.map(SIZES).rename("group"), retention.same.map(KINDS).rename("kind")]
)
breakdown = grouped.mean().assign(differences=grouped.size())
if found:
    chapter.table(
        breakdown.rename(columns=str.capitalize)
        .rename(columns={"Unpruned": "Not pruned"})
        .rename_axis(["Group", "Kind of difference"]),
        "mechanism",
        "The share of differences that fail to hold in one release, by the size of the group.",
        formats={"Pruned": ".0%", "Not pruned": ".0%", "Resampled": ".0%", "Differences": ",.0f"},
    )

# %% tags=["narrative"]
harm = failing.pruned - failing.unpruned
explains = None if tested.min() < 20 else bool(harm[1] >= 0.05 and harm[1] >= 2 * harm[0])
mechanism = {
    True: "Pruning mostly harms differences between groups that share their commonest answer.",
    False: "Pruning flattens differences, and not only between groups that share their commonest answer."
    if harm[1] >= 0.05
    else "Over all pairs of variables, pruning at today's default costs few differences, even between groups that share their commonest answer, so it is not the whole explanation.",
    None: "There are too few clear differences to test how pruning acts.",
}[explains]
if explains is not None:
    say(
        f"Where the commonest answer is the same, {failing.pruned[1]:.0%} of the differences fail to hold with pruning, and {failing.unpruned[1]:.0%} without. "
        f"Where it differs, the figures are {failing.pruned[0]:.0%} and {failing.unpruned[0]:.0%}. "
        "We count the prediction as met if pruning adds at least five points of failure to the first kind, and at least twice what it adds to the second."
    )
by_size = failed.groupby(retention.small).mean().reindex(SIZES)
beyond_noise = by_size.unpruned - by_size.resampled
if (retention.small == 1).sum() >= 20 and beyond_noise[1] - beyond_noise[0] >= 0.05:
    mechanism += (
        f" Groups under 1% of the file suffer even without pruning: {by_size.unpruned[1]:.0%} of their differences fail, "
        f"against {by_size.resampled[1]:.0%} under resampling and {by_size.unpruned[0]:.0%} for larger groups. "
        "A likely reason is that a tree splits on stronger predictors first, and has too few records left to single them out."
    )
say(mechanism)

# %% [markdown]
# ## Do more releases help?
#
# Pooling $m$ releases averages away their noise, but not a bias that they share.
# It also hands an intruder $m$ times as many records.

# %%
single = followed[followed.method == BASE]
by_finding = single.pivot(index=["exhibit", "finding"], columns="release", values="retention")
by_finding = by_finding.reindex(columns=range(1, m + 1)).astype(float)
pooling = {}
for k in range(1, m + 1):
    # Each release starts one pool of k, so that no single release's luck shapes the curve.
    pools = [by_finding.iloc[:, (start + np.arange(k)) % m].mean(axis=1) for start in range(m)]
    fate = pd.Series(fates(np.concatenate(pools)))
    together = pd.concat(many[:k], ignore_index=True)
    pooling[k] = pd.concat([shares_of(fate), risk_of(together)])
pooling = pd.DataFrame(pooling).T

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3), sharey=True)
for axis, title, columns in zip(axes, ["Findings", "Risk"], [FATES, RISKS], strict=True):
    colours = (
        [style.BLUE, style.ORANGE, style.RED]
        if columns is FATES
        else [style.INK, style.GREY, style.PURPLE]
    )
    for column, colour, marker in zip(columns, colours, style.MARKERS, strict=False):
        axis.plot(pooling[column], marker=marker, color=colour, label=HEADINGS[column])
    axis.set(title=title, xlabel="Releases pooled", xticks=pooling.index, ylim=(0, 1.15))
    axis.legend(ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.2)
    axis.grid(axis="y")
axes[0].set(ylabel="Share", yticks=np.linspace(0, 1, 5))
axes[0].yaxis.set_major_formatter(PercentFormatter(1))
chapter.figure(
    figure,
    "pooling",
    f"The 2020 protocol as more releases are pooled. The findings are averaged over pools drawn from {count(m, 'release')}; risk is that of one pool. TCAP counts only the keys on which all pooled records agree, so read it with its coverage.",
    alt="Two line charts against the number of releases pooled: the fates of the findings, and three measures of risk.",
)

# %% tags=["narrative"]
one, last = pooling.iloc[0], pooling.iloc[-1]
pooled_answer = (
    f"Pooling {count(m, 'release')} takes the share of findings that hold from {number(one[HOLDS], '.0%')} to {number(last[HOLDS], '.0%')}, "
    f"and the share lost from {number(one[LOST], '.0%')} to {number(last[LOST], '.0%')}. "
    if findings
    else ""
)
if pd.notna(one.copied_uniques):
    pooled_answer += (
        f"The share of the original's unique records that are copied goes from {one.copied_uniques:.1%} in one release "
        f"to {last.copied_uniques:.1%} in {m}."
    )
say(pooled_answer)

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
truth = np.tile([0.05, 0.30], 10)
group = np.repeat(np.arange(20), 500)
ways = {
    "Not pruned, not proper": ("cart", {"prune": False}),
    "Not pruned, proper": ("cart", {"prune": False, "proper": True}),
    "Pruned, not proper": ("cart", {}),
    "Pruned, proper": ("cart", {"proper": True}),
    "cart-rates": ("cart-rates", {}),
}


def estimate(people):
    group, ill = people.group.to_numpy(int), people.ill.to_numpy(int)
    n = np.bincount(group)
    rate = np.bincount(group, ill) / n
    return rate, rate * (1 - rate) / n


def covers(rate, variance):
    return np.mean(np.abs(rate - truth) <= 1.96 * np.sqrt(variance))


rng, checks = np.random.default_rng(seed), []
with use_workers(1):  # these syntheses are too small to be worth sharing out
    for trial in range(trials):
        ill = rng.binomial(1, truth[group])
        sample = pd.DataFrame({"group": group, "ill": ill}, dtype="category")
        for way, (method, options) in ways.items():
            drawn = releases(sample, toy, method, m=m, seed=seed + trial, **options)
            q, v = np.stack([estimate(release) for release in drawn], axis=1)
            pooled = combine(q, v, proper=options.get("proper", False))
            checks.append(
                {
                    "synthesis": way,
                    "reiter": covers(pooled.estimate, pooled.reiter),
                    "raab": covers(pooled.estimate, pooled.raab),
                    "fell_back": pooled.fell_back.mean(),
                    "sample": covers(*estimate(sample)),
                }
            )
coverage = pd.DataFrame(checks).groupby("synthesis", sort=False).mean()

# %% tags=["hide-input"]
intervals = trials * len(truth)
margin = 1.96 * np.sqrt(0.95 * 0.05 / intervals)
chapter.table(
    coverage.drop(columns="sample")
    .rename(
        columns={"reiter": "Reiter covers", "raab": "Raab covers", "fell_back": "Reiter falls back"}
    )
    .rename_axis("Synthesis"),
    "coverage",
    f"How often {intervals:,} intervals, each from {count(m, 'release')}, hold the true rate. "
    f"The samples' own intervals do so {coverage['sample'].iloc[0]:.1%} of the time, and chance moves a figure near 95% by up to {100 * margin:.1f} points. "
    "Reiter's rule falls back on the ordinary variance when its own estimate is negative.",
    formats=".1%",
    source=EXAMPLE,
)
chapter.save("coverage", coverage.assign(m=m, intervals=intervals).reset_index(), source=EXAMPLE)
chapter.save(
    "why_lost",
    pd.concat(
        [
            settings.rename_axis("setting").reset_index().assign(pooled=1, releases=draws),
            pooling.rename_axis("pooled")
            .reset_index()
            .assign(setting=f"{BASE}, pooled", releases=pooling.index),
        ]
    )
    .rename(columns={CHANGES: "changes"})
    .assign(records=size, findings=findings),
)
chapter.save("why_lost_mechanism", breakdown.reset_index())


# %% tags=["narrative"]
def judged(way, rule):
    share = coverage.loc[way, rule]
    slack = max(margin, 0.02)
    word = (
        "too seldom"
        if share < 0.95 - slack
        else "too often"
        if share > 0.95 + slack
        else "about as often as they should"
    )
    return f"{word} ({share:.1%})"


say(
    f"With unpruned trees and synthesis that is not proper, Raab's intervals cover {judged('Not pruned, not proper', 'raab')} "
    f"and Reiter's {judged('Not pruned, not proper', 'reiter')}. "
    f"Under proper synthesis Raab's cover {judged('Not pruned, proper', 'raab')} and Reiter's {judged('Not pruned, proper', 'reiter')}. "
    f"With pruning, the best of the four figures is {coverage.loc[coverage.index.str.startswith('Pruned'), ['reiter', 'raab']].max(axis=None):.0%}: "
    "both rules allow for noise, and neither for bias."
)

helpful = matters[matters > 0]
if not findings:
    answer = "**These data support no finding clearly enough to follow.**"
elif helpful.empty:
    answer = (
        f"**No single setting clearly brings findings back.** Under the 2020 protocol {settings.loc[BASE, HOLDS]:.0%} of them hold, "
        f"and under resampling {settings.loc['Resampled records', HOLDS]:.0%}."
    )
else:
    best = helpful.index[0]
    answer = (
        f"**The single change to the 2020 protocol that brings back most findings is “{lowered(best)}”.** "
        f"Of {count(findings, 'finding')}, it takes the share that hold from {settings.loc[BASE, HOLDS]:.0%} to {settings.loc[best, HOLDS]:.0%}, "
        f"where resampling keeps {settings.loc['Resampled records', HOLDS]:.0%}."
    )
    if pd.notna(settings.tcap[[BASE, best]]).all():
        answer += f" TCAP goes from {settings.tcap[BASE]:.3f} to {settings.tcap[best]:.3f}."
if findings:
    answer += f" With the records in one piece and no pruning, {settings.loc[compared[1], HOLDS]:.0%} hold."
if any(matters < 0):
    answer += f" The most harmful change is “{lowered(matters.index[-1])}”, under which {settings.loc[matters.index[-1], HOLDS]:.0%} hold."
chapter.verdict(f"{answer}\n\n{mechanism}\n\n{pooled_answer}")
chapter.conclude(
    "Of the single changes tried on the 2020 paper's synthesiser, leaving its trees unpruned brings back the most findings.",
    None if helpful.empty else bool(gain[NO_PRUNING] >= gain.max()),
    f"{number(settings.loc[BASE, HOLDS], '.0%')} of {findings} findings hold with pruning, {number(settings.loc[NO_PRUNING, HOLDS], '.0%')} without; "
    f"the best single change is “{lowered(gain.idxmax())}”"
    if findings
    else "no finding to follow",
)
chapter.conclude(
    "Pruning a synthesiser's trees mainly erases differences between groups that share their commonest answer, such as illness rates of 5% and 30%.",
    explains,
    f"the share of such differences that fail changes by {number(100 * harm[1], '+.0f')} points, and of others by {number(100 * harm[0], '+.0f')}"
    if explains is not None
    else "too few clear differences",
)

# %% [markdown]
# ## Limits
#
# - The trees here follow rpart's rules, but are not the 2020 authors' own. Their paper does not say how its area variable entered the trees, which is why codes as numbers is among the changes.
# - Settings interact, and one change at a time shows only the neighbourhood of the 2020 protocol. In particular, cp is a share of a tree's errors, so at a given cp a larger piece must save more records to keep a split.
# - The findings are the largest effects in a few exhibits, and are not independent of one another. The standard errors cover only the noise between a few releases, so a change near the threshold may count under one seed and not another.
# - The check of coverage uses a made-up population with two variables, where an unpruned tree is the right model. On a census no tree is exactly right, and coverage can be lower.
# - Every interval uses 1.96, as in the rest of the book. That allows nothing for the noise in Reiter's variance, which is estimated from only $m$ releases.
# - Turning pruning off can let the trees learn more about individuals too. {doc}`/notebooks/beyond/cart_rates` looks for the gain without that cost.
