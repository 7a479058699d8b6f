# %% [markdown]
# # The data

# %% [markdown] tags=["papers"]
# {cite:t}`taub2020` and {cite:t}`elliot2023` both use the 1991 Census Sample of Anonymised Records, the SAR {cite:p}`sar1991`.
# It is licensed, so it cannot come with this book.
# The same chapters run on the SAR, on a simulated stand-in for it, or, apart from the nine reanalysed papers, on any other file of people.
# This chapter says which data made the copy that you are reading, and how to get the others.

# %%
import tomllib
from importlib.resources import files

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from replication import SMALLEST_SHOWN, Chapter, plots, published, say

chapter = Chapter.open("data", globals())
people, design, source = chapter.people, chapter.study, chapter.source
page, style = chapter.page, plots.style

# %% [markdown]
# ## This book's data

# %% tags=["narrative"]
say(
    """
The study is *{{ design.title }}*, and every result file labels the data “{{ source.name }}”.
{{ source.credit }}
{% if source.kind == "simulated" %}You may copy and share it freely.
{% elif source.kind == "sar" %}Your licence governs the records, which may not be redistributed, and what you may publish from them.
{% elif source.kind == "open" %}The file is open data, recognised by its hash. Keep its credit with anything that you reuse.
{% else %}The book does not know who owns these records, or on what terms you hold them.
{% endif %}

{% if source.sha256 %}The SHA-256 hash of the data is `{{ source.sha256 }}`.{% endif %}


{% if source.protected %}
The records are treated as confidential: anything that rests on fewer than {{ smallest }} of them is scored but not shown.
In this chapter the size of a subset is also rounded to the nearest {{ smallest }}, unless it equals a published one, and a dash marks a hidden one.
{doc}`/book/guide/safety` says what that does and does not protect.
{% endif %}
""",
    design=design,
    source=source,
    smallest=SMALLEST_SHOWN,
)

# %% [markdown]
# The table lists the variables in the study's order of synthesis.
# A blank usually means that the question does not apply, and is kept as an answer in its own right.


# %%
def percent_blank(frame):
    blank, answered = chapter.safe(frame.isna().sum()), chapter.safe(frame.count())
    return 100 * blank / (blank + answered)


roles = {"Key": design.keys, "Target": design.targets, "Derived": design.derived}
overview = pd.DataFrame(
    {
        "Meaning": [design.title_of(name) for name in people],
        "Kind": ["Numeric" if name in design.numeric else "Categorical" for name in people],
        "Values": people.nunique(),
        "Blank (%)": percent_blank(people),
        "Role": [", ".join(role for role in roles if name in roles[role]) for name in people],
    }
)
if not design.titles:
    del overview["Meaning"]
if not any(overview.Role):
    del overview["Role"]
page.table(
    overview.rename_axis("Variable"),
    "variables",
    "**Table 1.** The variables, with their numbers of distinct values. {% if risk %}An intruder is assumed to know the keys and to want the targets.{% endif %}",
    ".1f",
    risk=chapter.has("risk"),
)

# %% [markdown] tags=["papers"]
# ## Is this the papers' file?
#
# The papers, and public scripts that ran on the SAR, give the sizes of many of its subsets.
# A file is called the SAR only if it has the SAR's layout, and the identifying counts match exactly.
# The others are only displayed: the papers describe those subsets in words, so a mismatch may lie in our reading, or in a misprint (see {doc}`/notebooks/audit`).


# %% tags=["papers"]
def compare(counts, scale, safe):
    """A count that equals the published one is no secret, so it is neither rounded nor hidden."""
    exact = counts.found == counts.published
    found = safe(counts.found * scale).mask(exact, counts.found).astype(float)
    return counts.assign(found=found, gap=100 * (found / counts.published - 1), exact=exact)


counts, scale = chapter.population.published_counts().set_index("what"), 1
if chapter.simulated:  # a smaller stand-in is compared as if it were full size
    scale = counts.published.iloc[0] / len(people)
counts = compare(counts, scale, chapter.safe)
deciding, others = counts.exact[counts.identifies], counts.exact[~counts.identifies]
tally = {"deciding": deciding, "missed": (~deciding).sum(), "others": others}

# %% tags=["narrative", "papers"]
say(
    """
{% if counts.empty %}
This file is not in the SAR's layout, so there is nothing to compare.
{% elif source.kind == "simulated" %}
The stand-in is not the SAR.
{{ "It" if scale == 1 else "Scaled up to full size, it" }} is within {{ counts.gap.abs().max() | number(".1f") }}% of all {{ counts | length }} counts, but **that agreement is by construction**: it was fitted to them, or to figures close to them.
{% else %}
This file matches {{ deciding.sum() }} of the {{ deciding | length }} identifying counts exactly, and {{ others.sum() }} of the other {{ others | length }}.
{% endif %}
""",
    counts=counts,
    source=source,
    scale=scale,
    **tally,
)

# %% tags=["narrative"]
chapter.verdict(
    """
**Data: {{ source.name }}.**
The book uses {{ shape[0] | count("record") }} and {{ shape[1] | count("variable") }}.
{% if source.kind == "simulated" %}
Nobody in them is real.
The stand-in was fitted to published census figures, and its other associations were put in by assumption, so it can test a synthesiser but can tell you nothing about Britain.
{% elif source.kind == "sar" %}
All {{ deciding | length }} identifying counts match, so the book calls this file the SAR.
{% elif missed %}
The file misses {{ missed }} of the {{ deciding | length }} identifying counts, so the book does not call it the SAR, and its results may not be comparable with the papers'.
{% endif %}
""",
    title="The answer: the data behind this book",
    source=source,
    shape=people.shape,
    **tally,
)

# %% tags=["papers"]
if chapter.has("sar1991"):
    figure, axis = plt.subplots(figsize=(style.WIDTH, 6))
    rows, key = np.arange(len(counts)), counts.identifies
    axis.plot(counts.gap[key], rows[key], "D", color=style.ORANGE, label="Identifies the SAR")
    axis.plot(counts.gap[~key], rows[~key], "o", color=style.BLUE, label="Displayed only")
    axis.axvline(0, color=style.INK, linewidth=0.8)
    reach = 1.15 * max(3, counts.gap.abs().fillna(0).max())
    axis.set(xlabel="Difference from the published count (%)", xlim=(-reach, reach))
    axis.set_yticks(rows, counts.index, size=8.5)
    axis.set_ylim(len(rows), -1)
    axis.grid(axis="y")
    page.figure(
        style.with_legend(figure),
        "counts",
        "**Figure 1.** This file's subsets against their published sizes.",
        "A dot for each subset. {{ exact.sum() }} of the {{ exact | length }} match exactly.",
        exact=counts.exact,
    )

    here = "This file" if scale == 1 else "This file, scaled"
    shown = counts[["published", "found", "gap", "exact", "source"]].rename_axis("Subset")
    shown.columns = ["Published", here, "Difference (%)", "Exact", "Source"]
    page.table(
        shown.rename(index={name: f"{name} †" for name in deciding.index}),
        "counts",
        "**Table 2.** The counts behind Figure 1. A dagger marks those that identify the SAR.",
        {here: ",.0f", "Difference (%)": "+.1f"},
    )

# %% [markdown] tags=["papers"]
# The 2023 paper works on the West Midlands alone, and describes it in its Appendix A.
# A file in the SAR's layout is set beside that too, if it has enough people there.

# %% tags=["papers"]
region = chapter.population.for_experiments().people if chapter.has("sar1991") else people[:0]
if len(region) >= SMALLEST_SHOWN:
    printed = published("elliot-appendixA-variables").set_index("variable")
    comparison = pd.DataFrame(
        {
            "Values, published": printed.n_values,
            "Values, this file": region.nunique(),
            "Missing (%), published": printed.pct_missing.fillna(0),
            "Missing (%), this file": percent_blank(region),
        }
    ).loc[printed.index.intersection(region.columns)]
    page.table(
        comparison.rename(index=design.title_of).rename_axis("Variable"),
        "west-midlands",
        """**Table 3.** The population of the experiments, beside the 2023 paper's Appendix A.
        Here {{ same.sum() }} of the {{ same | length }} variables have the published number of values.
        {% if simulated %}The stand-in was built from that appendix too, so agreement confirms nothing.{% endif %}""",
        ".1f",
        same=comparison["Values, published"] == comparison["Values, this file"],
        simulated=chapter.simulated,
    )

# %% [markdown] tags=["papers"]
# ## How the stand-in is simulated
#
# Each person is first given an area and an ethnic group.
# Every other variable is then drawn in turn from a multinomial logit on those before it:
#
# $$\Pr(y = k \mid x) \propto \exp\big(\alpha_k + f_k(\text{age}, x) + x^\top \beta_k + u_{k,\text{area}}\big).$$
#
# The curves $f_k$ and the effects $\beta_k$ include interactions, such as an age pattern of birthplace for each ethnic group, and $u$ is each area's own effect.
# Impossible answers, such as a child's occupation, have probability zero.
# The intercepts $\alpha_k$, for the country and for some groups within it, are tuned until the margins meet set values, some published and some assumed.
# No tree is used, since data made by trees would flatter CART, and nothing is tuned to a synthesis or to the papers' scores.
#
# The aim is to have what makes a census hard to synthesise: small groups that cluster in a few places and differ from the rest, and rare outcomes that vary by area.
# A book that is built on the stand-in draws them here.

# %% tags=["papers"]
if chapter.simulated:
    minority = 100 * (people.ETHGROUP != 1).groupby(people.AREAP).mean()
    workers = people[people.TRANWORK.notna()]
    cycling = 100 * (workers.TRANWORK == 7).groupby(workers.AREAP).mean()
    ages = 100 * pd.crosstab(people.AGE // 10 * 10 + 5, people.ETHGROUP, normalize="columns")

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(style.WIDTH, 2.9))
    for axis, rates, title, unit in [
        (left, minority, "Minority groups", "% of people"),
        (right, cycling, "Cycling to work", "% of workers"),
    ]:
        axis.fill_between(np.arange(len(rates)), np.sort(rates), step="mid", linewidth=0)
        axis.set(title=title, xlabel="Areas, in rank order", ylabel=unit, ylim=(0, None))
    for group, marker in zip([1, 2, 7], style.MARKERS, strict=False):
        middle.plot(ages[group], marker=marker, label=design.label("ETHGROUP", group))
    middle.set(title="Age", xlabel="Age (ten-year bands)", ylabel="% of the group", ylim=(0, 42))
    middle.legend()
    page.figure(
        figure,
        "structure",
        "**Figure 2.** Three kinds of structure that were built into the stand-in.",
        "Minority shares of areas reach {{ minority | number('.0f') }}% and cycling {{ cycling | number('.0f') }}%, with most areas far lower. Three ethnic groups have different age profiles.",
        minority=minority.max(),
        cycling=cycling.max(),
    )

# %% [markdown] tags=["papers"]
# ### What is published, and what is assumed
#
# Every parameter is in `replication/data/standin`, marked as one or the other.
#
# - **Published:** the sizes of the ethnic groups and their spread over regions, from the SAR's sister file of households and a table by David Owen of the University of Warwick; and further figures, all of them margins or subset sizes.
# - **Assumed:** the size and character of every area; and further figures, which include every odds ratio and age curve. A language model wrote them from general knowledge, and they have not been checked against census tables. Do not cite them.
#
# A book that is built on the stand-in counts those further figures here.


# %% tags=["papers"]
def figures_in(entry):
    """How many numbers a part of the parameter file holds."""
    if isinstance(entry, dict):
        return sum(figures_in(part) for key, part in entry.items() if key not in ("source", "ages"))
    return np.size(entry)


UNRECORDED = {
    "communal": "In a communal establishment (unrecorded)",
    "role": "Place in the family (unrecorded)",
    "worked": "Worked in the last ten years (unrecorded)",
    "moved": "Moved in the last year (unrecorded)",
}
if chapter.simulated:
    written = (files("replication") / "data/standin/variables.toml").read_text(encoding="utf-8")
    models = pd.DataFrame(
        {
            "Variable": UNRECORDED.get(name) or design.title_of(name),
            "What was put in": entry["about"],
            "Assumed": figures_in(entry.get("assumed", {})),
            "Published": figures_in(entry.get("published", {})),
            "Source": entry.get("published", {}).get("source"),
        }
        for name, entry in tomllib.loads(written).items()
    )
    unanchored = models.Variable[(models.Published == 0) & (models.Assumed > 0)]
    page.table(
        models,
        "parameters",
        "**Table 4.** Each model of the stand-in, in the order drawn, with its numbers of assumed and published figures: {{ models.Assumed.sum() }} and {{ models.Published.sum() }} in all.",
        models=models,
    )
    say(
        "No published figure constrains {{ names | map('lower') | listing('or') }}.",
        names=list(unanchored),
    )

# %% [markdown] tags=["papers"]
# ### Findings that were put in
#
# The nine reanalysed papers study associations that the stand-in holds **by assumption**.
# Some were chosen because a paper is known to report them, so finding them again proves nothing.
#
# | Chapter | Assumed in the stand-in |
# |---|---|
# | {doc}`/notebooks/papers/ballard_1996` | Pakistani children are mostly British-born and adults are not; women marry early and seldom divorce |
# | {doc}`/notebooks/papers/champion_1996` | Long moves are rarest in the Black groups, and commoner among Chinese movers than in other minority groups |
# | {doc}`/notebooks/papers/drinkwater_1997` | Welsh speakers are less often unemployed, other things being equal |
# | {doc}`/notebooks/papers/eade_1996` | The whole table of class by ethnic group and sex |
# | {doc}`/notebooks/papers/gardiner_1996` | Cars are fewer with age and illness, and among renters and women who live alone |
# | {doc}`/notebooks/papers/gardiner_1997` | Each city's rate of cycling; men cycle more, and minority groups less |
# | {doc}`/notebooks/papers/gould_1996` | Illness rises with age, and differs by sex, ethnic group and area |
# | {doc}`/notebooks/papers/green_1997` | Each ethnic group's industries, occupations and hours |
# | {doc}`/notebooks/papers/leventhal_1994` | The size of the target group, and the links of tenure with class, cars and region |
#
# Whether a synthesiser keeps them is not assumed.
# The stand-in can answer that question, though only for data like itself.

# %% [markdown] tags=["papers"]
# ## Getting the data
#
# **The stand-in** needs no download: `replication build` simulates it, and `replication standin --out standin.csv` writes it to a file.
#
# **The 1991 SAR** is a 2% sample of the census of Great Britain, held by the UK Data Service as [study 7210](https://doi.org/10.5255/UKDA-SN-7210-1) {cite:p}`sar1991`.
# Register there, accept the End User Licence, and download the tab, Stata or SPSS version.
# You may not pass the records on.
# Give the book the zip as it comes, its folder, or the `gb91ind` file inside it:
#
# ```shell
# replication build --data DOWNLOAD.zip --study sar1991
# ```
#
# **The 2011 Census teaching file** for England and Wales is [published by the Office for National Statistics](https://www.ons.gov.uk/census/2011census/2011censusdata/censusmicrodata/microdatateachingfile) under the Open Government Licence, which allows reuse with credit.
# A random fifth of it comes with the package, and made the recorded results.
# The whole file loads as it is downloaded, and will give different numbers.
#
# ```shell
# replication build --study ons2011
# replication build --data rft-teaching-file.zip --study ons2011
# ```
#
# **The American Community Survey excerpts** for 2018 and 2019 come from the [SDNist project](https://github.com/usnistgov/SDNist) of the National Institute of Standards and Technology, which allows reuse with its notice and an acknowledgement.
# Both years come with the package, in one file.
#
# ```shell
# replication build --study acs
# ```
#
# **Any other file** needs a short study file: see {doc}`/book/guide/own-data`.
#
# ## Limits
#
# - This project has never had the SAR or its official codebook. Its codes come from public scripts and from the codebook of a sister file, and `sar1991.toml` marks the labels that are assumed. A Stata or SPSS file's own labels replace them.
# - The stand-in simulates people one at a time, so its households and families add up only on average.
# - Real records hold irregularities that no smooth model has, so a synthesiser may do better or worse on them. {doc}`/notebooks/real_records` sets the main conclusions against two real data sets.
# - Survey weights are used only by a table or model that names them. Elsewhere, each file is treated as the population of interest.
