# ---
# jupyter:
#   replication:
#     shows: published figures and toy examples
# ---

# %% [markdown]
# # How a conclusion is judged
#
# {cite:t}`taub2020` judge synthetic data in three ways: by the overlap of confidence intervals, by the ratio of estimates, and by a rating of how severely the conclusions change.
# This page defines all three, with the paper's equation, table and figure numbers, and runs each of their weaknesses as a small example.
# Other pages describe {doc}`the synthesisers </book/methods/synthesis>` and {doc}`the 2023 paper's measures </book/methods/measures>`.

# %%
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import ndtr

from replication import (
    SMALLEST_SHOWN,
    Chapter,
    ColumnGap,
    Exhibit,
    Group,
    Thresholds,
    defaults,
    fates,
    interval_overlap,
    percentages,
    plots,
    pool,
    published,
    rate_findings,
    ratio_of_estimates,
    say,
)

# %% tags=["parameters"]
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("methods", globals())
page, style = chapter.page, plots.style
rule, rng = Thresholds(*thresholds), np.random.default_rng(chapter.seed)
TOY = "Toy example, not computed from records"
PUBLISHED = "Published figures, not computed from records"

# %% [markdown]
# ## Combining releases
#
# Each of $m$ releases gives an estimate $q_i$ with a variance $v_i$.
# The pooled estimate is their mean:
#
# $$\bar q_m = \frac{1}{m}\sum_{i=1}^m q_i \tag{1}$$
#
# The paper cites three rules for its variance.
# Raghunathan, Reiter and Rubin's is
#
# $$T = \left(1 + \frac{1}{m}\right) b_m - \bar v_m \tag{2}$$
#
# where the variances within and between releases are
#
# $$\bar v_m = \frac{1}{m}\sum_{i=1}^m v_i \tag{3}$$
#
# $$b_m = \frac{1}{m-1}\sum_{i=1}^m (q_i - \bar q_m)^2 \tag{4}$$
#
# Equation 2 can be negative, and Reiter's rule then falls back on the variance within.
# With $k$ records in a release and $n$ in the original,
#
# $$T^* = \max(0, T) + \delta\,\frac{k}{n}\,\bar v_m \tag{5}$$
#
# where $\delta$ is 1 if $T$ is negative, and otherwise 0.
# Raab, Nowok and Dibben's rule needs no $b_m$, so it serves a single release too:
#
# $$T_{\text{Raab}} = \bar v_m \left(1 + \frac{1}{m}\right) \tag{6}$$
#
# To see them at work, take a share of 20% in 1,000 people, and a synthesiser with no bias at all.
# We repeat the whole exercise many times, with ten releases each time.

# %%
n, repeats = 1000, 4000
original = rng.binomial(n, 0.2, repeats) / n
q = rng.binomial(n, original, (10, repeats)) / n
pooled = pool(q, q * (1 - q) / n)

variances = pd.Series(
    {
        "Actual spread over the repeats": pooled.estimate.var(),
        "Reiter, when equation 2 is positive": pooled.reiter[~pooled.fell_back].mean(),
        "Reiter, when it falls back": pooled.reiter[pooled.fell_back].mean(),
        "Raab": pooled.raab.mean(),
    }
)
page.table(
    (100 * variances**0.5).rename_axis("Rule").to_frame("Standard error (points)"),
    "combining",
    "**The standard error of a pooled share**, as the root of each rule's mean variance. Equation 2 is negative in {{ negative | number('.0%') }} of the repeats.",
    ".2f",
    source=TOY,
    negative=pooled.fell_back.mean(),
)

# %% [markdown]
# Equation 2 was derived for *proper* synthesis, in which releases also vary because the synthesiser's own parameters are redrawn; the paper's releases, like these, are not proper.
# We report both rules, as the paper does, and rely on Raab's.
# {doc}`/notebooks/beyond/why_lost` measures the coverage of each.

# %% [markdown]
# ## Two scores
#
# The **confidence interval overlap** (CIO) compares the 95% intervals of the original and the release.
# If their intersection runs from $L$ to $U$,
#
# $$\text{CIO} = \frac{1}{2}\left(\frac{U - L}{U_{\text{orig}} - L_{\text{orig}}} + \frac{U - L}{U_{\text{syn}} - L_{\text{syn}}}\right) \tag{7}$$
#
# The **ratio of estimates** (ROE) is for tables only, since a coefficient can be negative:
#
# $$\text{ROE} = \frac{\min(y_{\text{orig}},\, y_{\text{syn}})}{\max(y_{\text{orig}},\, y_{\text{syn}})} \tag{8}$$
#
# Each runs from 0 to 1, and is averaged over an exhibit's cells or coefficients.
#
# ## The severity rule
#
# The paper rates each exhibit by judgement, on a scale that it takes from Purdam and Elliot, and notes that such ratings cannot be replicated.
# This book keeps the scale and replaces the judgement with a rule, fixed before any release was seen.
#
# **Table 1.** The ratings.
#
# | Rating | What the paper means by it | The rule |
# |---|---|---|
# | No effect | The numbers move, but the conclusion does not | Every counted finding holds, and none is invented |
# | Moderate | The same finding, with another emphasis | Anything between |
# | Severe | A different result | A headline finding is lost or invented |
# | Not rated | Not used in the paper | No finding counts |
#
# ### Findings and their fates
#
# A **finding** is a sentence, with a signed contrast of the exhibit's estimates that must be positive for the sentence to be true.
# “White movers go further” might be the White share of long moves minus the minority share.
# In a table the contrast is a difference between two shares; in a model it is a weighted sum of coefficients.
# The finding's **role** is *headline* if the exhibit exists to make that point, and otherwise *supporting*.
# Its **retention** is the release's contrast divided by the original's, and that decides its fate.


# %% tags=["hide-input"]
def plainly(threshold):
    fraction = Fraction(threshold).limit_denominator(4)
    return str(fraction) if float(fraction) == threshold else f"{threshold:g}"


limits = {name: plainly(threshold) for name, threshold in vars(rule).items()}
say(
    """
| Retention | Fate |
|---|---|
| From {{ holds_from }} to {{ holds_to }} | It holds |
| From {{ lost_below }} up to {{ holds_from }}, or above {{ holds_to }} | It changes in emphasis |
| Under {{ lost_below }}, which includes a reversal, or not estimable | It is lost |

These thresholds are the parameter `thresholds`.
{doc}`The summary </notebooks/summary>` shows how the tally moves with them.
""",
    **limits,
)

# %% [markdown]
# A finding **counts** only if the original supports it at the 95% level, in its stated direction.
# Otherwise it is shown as too weak, or as not true of these data: a synthesiser should not be blamed for losing noise.
# Shares are compared by a score test, because a Wald test gives an empty cell no variance.
#
# ### Invented findings
#
# A release can also show what the original does not.
# A finding that does not count is **invented** in a release, or in the releases pooled, if two things are true there.
#
# 1. It is significant at the 95% level, in its stated direction, with Raab's variance.
# 2. Its contrast lies outside the original's own 95% interval.
#
# The second test spares a release that only nudges a borderline result, and holds noise alone to about 2.5% in each direction.
# A paper may also conclude that there is no clear effect.
# Such a **null** finding counts if the original agrees, and holds unless a release passes both tests in either direction: then an effect is invented, and the finding is lost.
# If the original disagrees, the null is itself invented by a release that is not significant and passes the second test.
#
# An invented headline makes a release Severe, and an invented supporting finding Moderate.
# An exhibit with no counted finding stays Not rated, unless its releases average Moderate or worse.
# A model's other unclear terms are tested as nulls too, and counted but not rated.
# This part of the rule was added after two exhibits had shown the need for it, but was fixed before it was applied to any release.
#
# ### The paper's own example
#
# The paper illustrates its scale with one table and three altered copies.
# The analyst has concluded that A is commoner than B in row C, and B commoner than A in row D.
# We treat both as headline findings, and apply the code that rates every chapter.


# %%
def rating(retentions, rule):
    """Of one release of an exhibit whose findings are all headline."""
    findings = pd.DataFrame({"fate": fates(retentions, thresholds=rule), "role": "headline"})
    return rate_findings(findings.assign(exhibit="example")).severity.item()


a, b = Group("A", ["A"]), Group("B", ["B"])
contrasts = [ColumnGap(Group("C", ["C"]), a, b), ColumnGap(Group("D", ["D"]), b, a)]

panels = {
    name: cells.pivot(index="row", columns="column", values="value")
    for name, cells in published("taub-figure1").groupby("panel", sort=False)
}
gaps = {
    name: np.array([c.measure(percentages(100 * table)).contrast for c in contrasts])
    for name, table in panels.items()
}
retentions = {name: gaps[name] / gaps["Original"] for name in list(panels)[1:]}
verdicts = {name: rating(kept, rule) for name, kept in retentions.items()}
agreed = sum(name.capitalize() == ours for name, ours in verdicts.items())
signs_kept = all((kept > 0).all() for kept in retentions.values())

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 4, figsize=(style.WIDTH, 2.6))
for axis, (name, table) in zip(axes, panels.items(), strict=True):
    axis.imshow(table, cmap="Greys", vmin=0, vmax=3, aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        axis.text(column, row, f"{value:.2f}", ha="center", va="center")
    axis.set(xticks=[0, 1], xticklabels=table.columns, yticks=[0, 1], yticklabels=table.index)
    axis.tick_params(length=0, labeltop=True, labelbottom=False)
    axis.set_frame_on(False)
    axis.set_title(f"Paper: {name.capitalize()}" if name in verdicts else name, loc="center")
    if name in verdicts:
        kept = " and ".join(f"{share:.2f}" for share in retentions[name])
        box = {"facecolor": style.SEVERITY[verdicts[name]], "edgecolor": "none"}
        axis.set_xlabel(f"Retains {kept}\nRule: {verdicts[name]}", bbox=box, labelpad=8, size=9)
page.figure(
    figure,
    "figure1",
    "**Figure 1.** The paper's example, with its own ratings above and the rule's below.",
    "Four two-by-two tables: the original, and three copies in which the pattern fades.",
    source=PUBLISHED,
)

# %% tags=["narrative"]
say(
    """
The rule agrees with {{ agreed }} of the paper's {{ verdicts | length }} ratings.
{% if signs_kept %}
Every copy keeps the sign of both contrasts, so a test of sign alone would pass them all.
{% endif %}
The example was known when the thresholds were set, so this is no independent test of them.
""",
    agreed=agreed,
    verdicts=verdicts,
    signs_kept=signs_kept,
)

# %% [markdown]
# ### Where findings come from
#
# We have not seen the nine original papers, apart from one abstract.
# Their analyses follow public R scripts that match the 2020 paper's tables, but whose authorship is not confirmed.
# So every finding carries its **provenance**: *stated in the 2020 paper*, *stated in the original's abstract* or *this project's reading*.
# None of our readings should be attributed to an original author.
# All these findings are **model-labelled**: a language model wrote the sentences, chose the contrasts and gave the roles.
# A finding in your own study file is marked *stated in the study file*.
#
# Where no conclusion is known, **the shared rule** chooses findings from the original alone.
# Large effects tend to belong to small groups, so it is a demanding test.

# %% tags=["narrative"]
say(
    r"""
1. In a table, each row offers the cell that differs most from the other rows. Levels that mean “not applicable”, cells at 0% or 100%, and cells under {{ smallest }} records are skipped.
2. In a model, every coefficient but the intercept is a candidate.
3. Of the candidates with $|z| \ge {{ rule.CLEAR_Z }}$, it keeps the {{ rule.MOST_FINDINGS }} largest effects, as log odds ratios or as coefficients scaled by their predictor's spread.
4. The top {{ rule.HEADLINES }} are headline, and the others supporting.
""",
    smallest=SMALLEST_SHOWN,
    rule=Exhibit,
)

# %% [markdown]
# ### Averaging
#
# Ratings are averaged as 0, 1 and 2, with halves rounded up and Not rated left out: first over single releases, then over a paper's exhibits.
# The paper states no rule, and {doc}`the audit </notebooks/audit>` checks this one against its Table 2.
# Averages hide losses, so each is shown with its worst exhibit and the number of releases that lost a headline.
#
# Two controls set the scale.
# `bootstrap` resamples the original, so it shows what noise alone does; where it gets as bad a rating as a method, that method is *no worse than resampling*.
# `independent` draws each variable on its own, so a finding that it keeps needs no association at all.
#
# ## What the paper leaves unsaid
#
# | Question | What this book does |
# |---|---|
# | What is single imputation, with ten files? | Score each file, then average. Multiple imputation pools the same ten files first, then scores |
# | What is the interval of a table's cell? | A Wald interval on the percentage's own base, or a binomial one for a count. Every interval uses 1.96 |
# | What if intervals do not meet? | CIO is 0, not negative |
# | What if both intervals have no width? | CIO is 1 if they are the same point, and otherwise 0 |
# | What is the ROE of 0 and 0? | 1, since they are equal |
# | Which coefficients enter a model's CIO? | All, with the intercept, but not the standard deviation between areas |
# | What if a release cannot give an estimate? | It scores 0 and its finding is lost. Pooling uses the other releases, and the chapter says how many |
# | What if a release has $k \ne n$ records? | Counts are rescaled by $n/k$, and equation 6 becomes $\bar v_m (k/n + 1/m)$ |
# | What if synthesis is proper? | Equation 6 becomes $\bar v_m (k/n + (1 + k/n)/m)$ |
# | What variance suits PRAM and suppression? | The ordinary one. They give one file, so nothing is pooled |
#
# ## Weaknesses of the measures
#
# Section 4.3 of the paper finds fault with all three measures.
#
# ### CIO cannot tell a near miss from a far one

# %%
Z = 1.96
misses = {"A: a near miss": 4.1, "B: a far miss": 14}  # in standard errors
overlaps = {name: float(interval_overlap(0, 1, at, 1)) for name, at in misses.items()}

figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 1.8), sharex=True, sharey=True)
for axis, (name, at) in zip(axes, misses.items(), strict=True):
    axis.errorbar(0, "Original", xerr=Z, fmt="o", color=style.INK, capsize=4)
    axis.errorbar(at, "Synthetic", xerr=Z, fmt="s", color=style.BLUE, capsize=4)
    axis.set(title=f"{name}, with CIO {overlaps[name]:g}", ylim=(1.6, -0.6))
    axis.set_xlabel("Distance from the original (standard errors)")
page.figure(
    figure,
    "figure2",
    "**Figure 2.** Two pairs of 95% intervals that do not meet, with numbers of our choosing.",
    "Two intervals that almost touch, and two that are far apart. Both pairs score zero.",
    source=TOY,
)

# %% [markdown]
# ### CIO falls as the data grow
#
# Intervals narrow as records are added, but a synthesiser's bias need not.
# We return to the share of 20%, and give the synthesiser a fixed bias.


# %%
def mean_overlap(n, bias):
    original = rng.binomial(n, 0.2, repeats) / n
    release = rng.binomial(n, original + bias) / n
    raab = pool([release], [release * (1 - release) / n]).raab
    se = np.sqrt(original * (1 - original) / n)
    return interval_overlap(original, se, release, np.sqrt(raab)).mean()


sizes = np.geomspace(100, 1_000_000, 17).round().astype(int)
curves = pd.DataFrame(
    {bias: [mean_overlap(n, bias) for n in sizes] for bias in (0, 0.005, 0.02)}, sizes
)
ideal, slight = curves[0].mean(), curves[0.005]

# %%
figure, axis = plt.subplots(figsize=(style.WIDTH, 3))
for marker, (bias, curve) in zip(style.MARKERS, curves.items(), strict=False):
    axis.plot(curve, marker=marker, label=f"Bias of {100 * bias:g} points" if bias else "No bias")
axis.set(xscale="log", ylim=(-0.02, 1), xlabel="Records (log scale)", ylabel="Mean CIO")
axis.set_xticks(sizes[::4], [f"{n:,}" for n in sizes[::4]])
axis.grid()
figure.legend(loc="outside upper right", ncols=3)
page.figure(
    figure,
    "cio-by-size",
    "**The same error scores worse in a larger file.** One release, with Raab's variance.",
    "Mean CIO against the number of records: level with no bias, and falling to zero with any.",
    source=TOY,
)

# %% tags=["narrative"]
say(
    """
With no bias, sampling noise holds a single release's CIO to about {{ ideal }} at any size, so that is a fairer benchmark than 1.
Reporting 20.5% for 20% scores {{ slight[1000] }} with a thousand records and {{ slight[1000000] }} with a million, although few analysts would mind it in either.
CIO should not be compared across analyses of very different sizes.
""",
    ideal=ideal,
    slight=slight,
)

# %% [markdown]
# ### ROE ignores scale, context and uncertainty
#
# The paper's Figure 3 moves five people between cells in a table of 25, and ten in a table of 500.

# %%
cells = published("taub-figure3").dropna()
counts = cells.pivot(index=["units", "row", "column"], columns="panel", values="value")
counts = counts[["Original", "Perturbed"]].rename_axis(columns=None)
counts["ROE"] = ratio_of_estimates(counts.Original, counts.Perturbed)
mean_roe = counts.ROE.groupby("units").mean()
misplaced = (counts.Original - counts.Perturbed).abs().groupby("units").sum() / 2 / mean_roe.index

figure3 = pd.concat({f"{units} people": counts.loc[units] for units in mean_roe.index}, axis=1)
figure3.index = [f"Row {row}, column {column}" for row, column in figure3.index]
figure3.loc["Mean", (slice(None), "ROE")] = mean_roe.to_numpy()
page.table(
    figure3,
    "figure3",
    "**Figure 3.** The paper's two tables, with each ROE recomputed. The small one misplaces {{ misplaced[25] | percent }} of its people, and the large one {{ misplaced[500] | percent }}.",
    {column: ".0f" for column in figure3 if column[1] != "ROE"},
    source=PUBLISHED,
    misplaced=misplaced,
)

# %% [markdown]
# Every cell has the same weight, so a table can misplace a smaller share of its people and still score worse.
# There are other oddities.
# Half a percentage point is judged by where it falls, and a zero is all or nothing.
# Noise counts as error, so pooling raises ROE without making the synthesiser any better.

# %%
unbiased = rng.poisson(5, (10, repeats))
pairs = {
    "1% against 1.5%": (1, 1.5),
    "91% against 91.5%": (91, 91.5),
    "0 against 1": (0, 1),
    "0 against 1,000": (0, 1000),
    "Five people, against an unbiased release": (5, unbiased),
    "Five people, against ten such releases pooled": (5, unbiased.mean(axis=0)),
}
roe = pd.Series({name: ratio_of_estimates(*pair).mean() for name, pair in pairs.items()})
page.table(roe.rename_axis("Cell").to_frame("ROE"), "oddities", "**ROE in six cases.**", source=TOY)

# %% [markdown]
# ### A rating depends on its findings, and on noise
#
# The paper's complaint about severity is that it is subjective.
# A rule makes it repeatable, but moves the judgement to the choice of findings and roles, which each chapter therefore shows as code.
# It is also noisy for weak findings.
# If a contrast is $z$ standard errors from zero in the original, its retention in a resample is roughly normal, with mean 1 and standard deviation $1/z$.
# The table's first row is a finding that only just counts, and shows why every rating has `bootstrap` beside it.

# %%
z = np.array([Z, 3, 4, 6, 10])
chances = pd.DataFrame(
    {
        "Holds": ndtr((rule.holds_to - 1) * z) - ndtr((rule.holds_from - 1) * z),
        "Is lost": ndtr((rule.lost_below - 1) * z),
    },
    pd.Index([f"{value:g}" for value in z], name="z in the original"),
)
page.table(chances, "noise", "**A finding's chances under resampling alone.**", ".0%", source=TOY)

# %% tags=["narrative"]
chapter.verdict(
    """
**A finding holds if a release keeps from {{ holds_from }} to {{ holds_to }} of its contrast, and is lost if it keeps under {{ lost_below }}.**
An exhibit is Severe if a headline finding is lost.
This rule gives {{ agreed }} of the {{ verdicts | length }} ratings in the paper's own example.

The two numerical scores answer other questions.
A single release with no bias has a CIO of about {{ ideal }}, and one that is out by half a percentage point has {{ slight[1000000] }} on a million records.
ROE weighs a tiny cell as heavily as a large one.
""",
    title="The answer, from published figures and toy examples",
    agreed=agreed,
    verdicts=verdicts,
    ideal=ideal,
    slight=slight,
    **limits,
)

# %% [markdown]
# ## Limits
#
# - The rule asks whether the original's findings survive. It does not look for new ones that a release might falsely suggest.
# - An exhibit cannot be Severe unless one of its headline findings counts, so weak evidence in the original makes for a mild rating.
# - Retention compares point estimates. A finding can hold although its interval in the release includes zero.
# - The shared rule picks the largest effects in the original, which chance has probably enlarged. It measures fidelity to the file, not to the population.
# - Every variance treats the original as a simple random sample, as the paper does.
