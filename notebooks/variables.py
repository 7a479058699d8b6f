# ---
# jupyter:
#   replication:
#     needs: [own]
# ---

# %% [markdown]
# # Each variable, original and synthetic
#
# A release should first of all have about the original's share of people in each category or range.
# That is the easiest test, which even shuffling each column passes; {doc}`the verdict </index>` has harder ones.

# %%
from textwrap import fill

import matplotlib.pyplot as plt
import pandas as pd

from replication import SMALLEST_SHOWN, Chapter, defaults, plots, say

# %% tags=["parameters"]
m = defaults.m  # releases of cart-rates, if you gave none of your own
most = 15  # about the most categories, or ranges, that are drawn for a variable

# %%
chapter = Chapter.open("variables", globals())
page, original, study, style = chapter.page, chapter.population, chapter.study, plots.style
yours = list(chapter.run.outside) or ["cart-rates"]
releases = [(name, original.of(each)) for name in yours for each in chapter.releases(name, m)]
methods, files = zip(*releases, strict=True)

# %% [markdown]
# ## How far apart are they?
#
# The share that is *misplaced* is the share of a method's records that would have to change their bin to match the original.
# A method's files are averaged first.


# %%
def percentages(bins):
    """A row for each bin and a column for each method. The last bin has no name, and is not shown."""
    counts = chapter.safe(pd.DataFrame(bins.counts().T)).fillna(0)
    shares = (100 * counts / counts.sum()).set_axis(["original", *methods], axis=1)
    return shares.T.groupby(level=0, sort=False).mean().T.set_axis([*bins.names, None])


shares = {name: percentages(original.bins(name, files, most)) for name in study.columns}
gaps = {name: abs(it[yours].sub(it.original, axis=0)).sum() / 200 for name, it in shares.items()}
misplaced = pd.DataFrame(gaps).T.rename(index=study.title_of).rename_axis("Variable")
misplaced = misplaced.iloc[(-misplaced.max(axis=1)).argsort(kind="stable")]
drawn = {name: it[:-1] for name, it in shares.items() if len(it[:-1]) > 1}
undrawn = [study.title_of(name) for name in shares if name not in drawn]
HEADINGS = {"original": "Original", "outside": "Yours"}
shown = misplaced.rename(columns=HEADINGS)

# %% tags=["narrative"]
page.table(shown, "misplaced", "**The share of records that is misplaced**, worst first.", ".1%")
chapter.verdict(
    """
{% for name, gaps in misplaced.items() %}
{% if gaps.max() %}
- With {{ name | method }}, the variable that differs most is **{{ gaps.idxmax() }}**, where {{ gaps.max() | number(".1%") }} of records are misplaced.
{% else %}
- With {{ name | method }}, no variable differs by enough to show.
{% endif %}
{% endfor %}
""",
    misplaced=misplaced,
)

# %% [markdown]
# ## The variables

# %% tags=["narrative"]
say(
    """
A bar is the original, and a mark is the mean of a method's files.
A variable's commonest categories are named, and the rest are drawn together as “All others”.
No bin has fewer than {{ smallest }} original records, and the first and last ranges of a number are open, so that no extreme value shows.
{% if protected %}Counts are rounded to the nearest {{ smallest }}, which blurs the shares in a small file.{% endif %}

{% if undrawn %}Too few records differ in {{ undrawn | listing }} for anything to be drawn.{% endif %}
""",
    smallest=SMALLEST_SHOWN,
    protected=chapter.source.protected,
    undrawn=undrawn,
)


# %% tags=["hide-input"]
def panel(axis, title, table):
    rows = pd.RangeIndex(len(table))
    axis.barh(rows, table.original, color=style.LIGHT, label="Original")
    for order, name in enumerate(yours):
        look = {"marker": style.MARKERS[order % 7], "color": style.PALETTE[order % 7], "ms": 3.5}
        y = rows + 0.7 * ((order + 0.5) / len(yours) - 0.5)
        axis.plot(
            table[name], y, ls="", clip_on=False, label=f" {HEADINGS.get(name, name)}", **look
        )
    axis.set_yticks(rows, [text if len(text) < 34 else f"{text[:32]}…" for text in table.index])
    axis.set(ylim=(len(table) - 0.5, -0.5), xlim=(0, None))
    axis.set_title(fill(title, 26, max_lines=3, placeholder="…"), size=9)
    axis.tick_params(labelsize=7.5, length=0)
    axis.locator_params(axis="x", nbins=4)
    axis.xaxis.set_major_formatter("{x:g}%")


for start in range(0, len(drawn), 6):
    names = list(drawn)[start : start + 6]
    heights = [max(len(drawn[n]) for n in names[i : i + 2]) + 1 for i in range(0, len(names), 2)]
    figure = plt.figure(figsize=(style.WIDTH, 0.6 + 0.6 * len(heights) + 0.17 * sum(heights)))
    grid = figure.add_gridspec(len(heights), 2, height_ratios=heights)
    for place, name in enumerate(names):
        panel(figure.add_subplot(grid[place]), study.title_of(name), drawn[name])
    page.figure(
        style.with_legend(figure),
        f"shares-{start // 6 + 1}",
        "**The share of records**, by {{ titles | listing }}.",
        "Bars for the original and marks for each method. The table below has the numbers.",
        titles=list(map(study.title_of, names)),
    )
if drawn:
    table = pd.concat(drawn, names=["Variable", "Bin"]).rename(index=study.title_of, level=0)
    table = table.rename(columns=HEADINGS).round(1)
    page.table(table, "shares", "**The numbers behind the figures**, in per cent.", ".1f", True)
