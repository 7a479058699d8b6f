# ---
# jupyter:
#   replication:
#     needs: []
#     reads: []
# ---

# %% [markdown]
# # The data
#
# {cite:t}`taub2020` and {cite:t}`elliot2023` both use the 1991 Census Sample of Anonymised Records, the SAR {cite:p}`sar1991`.
# It is licensed, so it cannot come with this book.
# The same chapters run on the SAR, on a simulated stand-in for it, or, apart from the nine reanalysed papers, on any other file of people.
# This chapter says which data made the copy that you are reading, and how to get the others.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from replication.chapters import Chapter, count, listing, say, text
from replication.narration import style
from replication.reading import provenance
from replication.reading.published import published
from replication.reading.study import SMALLEST_SHOWN, experiment_population
from replication.simulation.parameters import variables as standin_variables

chapter = Chapter("data", data, study, synthetic, seed, quick, build)
people, design, source = chapter.people, chapter.study, chapter.source


def shown(counts):
    """On protected data, hide small counts, and round the rest so that no difference gives one back."""
    if not source.protected:
        return counts
    rounded = (counts / SMALLEST_SHOWN).round() * SMALLEST_SHOWN
    return rounded.mask(counts.between(1, SMALLEST_SHOWN - 1))


def percent_blank(frame):
    blank, answered = shown(frame.isna().sum()), shown(frame.count())
    return 100 * blank / (blank + answered)


# %% [markdown]
# ## This book's data

# %% tags=["narrative"]
RIGHTS = {
    "simulated": "You may copy and share it freely.",
    "sar": "Your licence governs the records, and what you may publish from them.",
    "open": "The file is open data, recognised by its hash. Keep its credit with anything that you reuse.",
}
say(
    f"The study is *{text(design.title)}*, and every result file labels the data "
    f"“{text(source.name)}”. {text(source.credit)} "
    + RIGHTS.get(
        source.kind,
        "The book does not know who owns these records, or on what terms you hold them.",
    )
)
if source.sha256:
    say(f"The SHA-256 hash of the data is `{source.sha256}`.")
if source.protected:
    say(
        f"The records are treated as confidential: anything that rests on fewer than {SMALLEST_SHOWN} of "
        f"them is scored but not shown. In this chapter the size of a subset is also rounded to the nearest "
        f"{SMALLEST_SHOWN}, unless it equals a published one, and a dash marks a hidden one. "
        "{doc}`/book/guide/safety` says what that does and does not protect."
    )
say(
    "The table lists the variables in the study's order of synthesis. "
    "A blank usually means that the question does not apply, and is kept as an answer in its own right."
)


# %% tags=["hide-input"]
def role(name):
    roles = {"Key": design.keys, "Target": design.targets, "Derived": design.derived}
    return ", ".join(word for word, members in roles.items() if name in members)


overview = pd.DataFrame(
    {
        "Meaning": {name: design.title_of(name) for name in people},
        "Kind": {name: "Numeric" if name in design.numeric else "Categorical" for name in people},
        "Values": people.nunique(),
        "Blank (%)": percent_blank(people),
        "Role": {name: role(name) for name in people},
    }
).rename_axis("Variable")
chapter.table(
    overview.drop(columns=["Meaning"] * (not design.titles) + ["Role"] * (not any(overview.Role))),
    "variables",
    "**Table 1.** The variables, with their numbers of distinct values."
    + " An intruder is assumed to know the keys and to want the targets." * chapter.has("risk"),
    formats=".1f",
)

# %% tags=["narrative"]
answer = (
    f"**Data: {text(source.name)}.** "
    f"The book uses {count(len(people), 'record')} and {count(people.shape[1], 'variable')}. "
)
if chapter.has("sar1991"):
    counts = provenance.counts(people, design).set_index("what")
    exact = counts.found == counts.published
    deciding = exact[counts.identifies]
    # A smaller stand-in is compared as if it were full size. A real file is compared as it is.
    scale = counts.published.iloc[0] / len(people) if chapter.simulated else 1
    found = shown(counts.found * scale).mask(exact, counts.found)
    gap = 100 * (found / counts.published - 1)

    if chapter.simulated:
        answer += (
            "Nobody in them is real. The stand-in was fitted to published census figures, and its other "
            "associations were put in by assumption, so it can test a synthesiser but can tell you "
            "nothing about Britain."
        )
        reading = (
            f"The stand-in is not the SAR. {'Scaled up to full size, it' if scale != 1 else 'It'} is within "
            f"{gap.abs().max():.1f}% of all {len(counts)} counts, but **that agreement is by construction**: "
            "it was fitted to them, or to figures close to them."
        )
    elif source.kind == "sar":
        reading = (
            f"All {len(deciding)} identifying counts match, so the book calls this file the SAR. "
            f"{exact[~counts.identifies].sum()} of the other {(~counts.identifies).sum()} match exactly."
        )
        answer += reading
    else:
        reading = (
            f"The file misses {(~deciding).sum()} of the {len(deciding)} identifying counts, so the book does not "
            "call it the SAR, and its results may not be comparable with the papers'."
        )
        answer += reading
    say(
        "## Is this the papers' file?\n\n"
        "The papers, and public scripts that ran on the SAR, give the sizes of many of its subsets. "
        f"A file is called the SAR only if {len(deciding)} of them match exactly. "
        "The others are only displayed: the papers describe those subsets in words, so a mismatch may "
        "lie in our reading, or in a misprint (see {doc}`/notebooks/audit`).\n\n" + reading
    )

    figure, axis = plt.subplots(figsize=(style.WIDTH, 6))
    rows = np.arange(len(counts))
    for chosen, marker, colour, label in [
        (counts.identifies, "D", style.ORANGE, "Identifies the SAR"),
        (~counts.identifies, "o", style.BLUE, "Displayed only"),
    ]:
        axis.plot(gap[chosen], rows[chosen], marker, color=colour, label=label)
    reach = 1.15 * max(3, gap.abs().fillna(0).max())
    axis.axvline(0, color=style.INK, linewidth=0.8)
    axis.set(
        xlabel="Difference from the published count (%)", xlim=(-reach, reach), ylim=(len(rows), -1)
    )
    axis.set_yticks(rows, counts.index, size=8.5)
    axis.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=2)
    chapter.figure(
        figure,
        "counts",
        "**Figure 1.** This file's subsets against their published sizes.",
        alt=f"A dot for each subset. {exact.sum()} of the {len(counts)} match exactly.",
    )
    chapter.table(
        pd.DataFrame(
            {
                "Published": counts.published,
                "This file" if scale == 1 else "This file, scaled": found.astype(float),
                "Difference (%)": gap,
                "Exact": exact,
                "Source": counts.source,
            }
        )
        .rename(index={name: f"{name} †" for name in deciding.index})
        .rename_axis("Subset"),
        "counts",
        "**Table 2.** The counts behind Figure 1. A dagger marks those that identify the SAR.",
        formats={"This file": ",.0f", "This file, scaled": ",.0f", "Difference (%)": "+.1f"},
    )
chapter.verdict(answer, title="The data behind this book")

# %% tags=["narrative"]
population = experiment_population(people, design)[0] if chapter.has("sar1991") else people[:0]
if len(population) >= SMALLEST_SHOWN:
    printed = published("elliot-appendixA-variables").set_index("variable")
    comparison = pd.DataFrame(
        {
            "Values, published": printed.n_values,
            "Values, this file": population.nunique(),
            "Missing (%), published": printed.pct_missing.fillna(0),
            "Missing (%), this file": percent_blank(population),
        }
    ).loc[printed.index.intersection(population.columns)]
    same = comparison["Values, published"] == comparison["Values, this file"]
    say(
        "The 2023 paper works on the West Midlands alone, and describes it in its Appendix A. "
        f"Here {same.sum()} of the {len(same)} variables have the published number of values."
        + " The stand-in was built from that appendix too, so agreement confirms nothing."
        * chapter.simulated
    )
    chapter.table(
        comparison.rename(index=design.title_of).rename_axis("Variable"),
        "west-midlands",
        "**Table 3.** The population of the experiments, beside the 2023 paper's Appendix A.",
        formats=".1f",
    )

# %% tags=["narrative"]
if chapter.simulated:
    say(r"""
## How the stand-in is simulated

Each person is first given an area and an ethnic group.
Every other variable is then drawn in turn from a multinomial logit on those before it:

$$\Pr(y = k \mid x) \propto \exp\big(\alpha_k + f_k(\text{age}, x) + x^\top \beta_k + u_{k,\text{area}}\big).$$

The curves $f_k$ and the effects $\beta_k$ include interactions, such as an age pattern of birthplace for each ethnic group, and $u$ is each area's own effect.
Impossible answers, such as a child's occupation, have probability zero.
The intercepts $\alpha_k$, for the country and for some groups within it, are tuned until the margins meet set values, some published and some assumed.
No tree is used, since data made by trees would flatter CART, and nothing is tuned to a synthesis or to the papers' scores.

The aim is to have what makes a census hard to synthesise: small groups that cluster in a few places and differ from the rest, and rare outcomes that vary by area.
""")
    minority = 100 * (people.ETHGROUP != 1).groupby(people.AREAP).mean()
    workers = people[people.TRANWORK.notna()]
    cycling = 100 * (workers.TRANWORK == 7).groupby(workers.AREAP).mean()
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(style.WIDTH, 2.9))
    for axis, rates, title, unit in [
        (left, minority, "Minority groups", "% of people"),
        (right, cycling, "Cycling to work", "% of workers"),
    ]:
        axis.fill_between(np.arange(len(rates)), np.sort(rates), step="mid", linewidth=0)
        axis.set(title=title, xlabel="Areas, in rank order", ylabel=unit, ylim=(0, None))
    for group, marker in zip([1, 2, 7], style.MARKERS, strict=False):
        decades = (
            (people.AGE[people.ETHGROUP.eq(group)] // 10).value_counts(normalize=True).sort_index()
        )
        middle.plot(
            10 * decades.index + 5,
            100 * decades,
            marker=marker,
            label=design.label("ETHGROUP", group),
        )
    middle.set(title="Age", xlabel="Age (ten-year bands)", ylabel="% of the group", ylim=(0, 42))
    middle.legend()
    chapter.figure(
        figure,
        "structure",
        "**Figure 2.** Three kinds of structure that were built into the stand-in.",
        alt=f"Minority shares of areas reach {minority.max():.0f}% and cycling {cycling.max():.0f}%, "
        "with most areas far lower. Three ethnic groups have different age profiles.",
    )


# %% tags=["narrative"]
def figures_in(entry):
    """How many numbers a part of the parameter file holds."""
    if isinstance(entry, dict):
        return sum(figures_in(part) for key, part in entry.items() if key not in ("source", "ages"))
    return np.size(entry)


if chapter.simulated:
    HELPERS = {
        "communal": "In a communal establishment (unrecorded)",
        "role": "Place in the family (unrecorded)",
        "worked": "Worked in the last ten years (unrecorded)",
        "moved": "Moved in the last year (unrecorded)",
    }
    parameters = pd.DataFrame(
        {
            "Variable": HELPERS.get(name) or design.title_of(name),
            "What was put in": entry["about"]
            + (f" Published: {entry['published']['source']}." if "published" in entry else ""),
            "Assumed": figures_in(entry.get("assumed", {})),
            "Published": figures_in(entry.get("published", {})),
        }
        for name, entry in standin_variables().items()
    )
    unanchored = parameters.Variable[(parameters.Published == 0) & (parameters.Assumed > 0)]
    say(f"""
### What is published, and what is assumed

Every parameter is in `replication/data/standin`, marked as one or the other.

- **Published:** the sizes of the ethnic groups and their spread over regions, from the SAR's sister file of households and a table by David Owen of the University of Warwick; and {parameters.Published.sum():,} further figures, all of them margins or subset sizes.
- **Assumed:** the size and character of every area; and {parameters.Assumed.sum():,} further figures, which include every odds ratio and age curve. A language model wrote them from general knowledge, and they have not been checked against census tables. Do not cite them.

No published figure constrains {listing(unanchored.str.lower().str.replace(" (unrecorded)", ""), "or")}.

### Findings that were put in

The nine reanalysed papers study associations that the stand-in holds **by assumption**.
Some were chosen because a paper is known to report them, so finding them again proves nothing.

| Chapter | Assumed in the stand-in |
|---|---|
| {{doc}}`/notebooks/papers/ballard_1996` | Pakistani children are mostly British-born and adults are not; women marry early and seldom divorce |
| {{doc}}`/notebooks/papers/champion_1996` | Long moves are rarest in the Black groups, and commoner among Chinese movers than in other minority groups |
| {{doc}}`/notebooks/papers/drinkwater_1997` | Welsh speakers are less often unemployed, other things being equal |
| {{doc}}`/notebooks/papers/eade_1996` | The whole table of class by ethnic group and sex |
| {{doc}}`/notebooks/papers/gardiner_1996` | Cars are fewer with age and illness, and among renters and women who live alone |
| {{doc}}`/notebooks/papers/gardiner_1997` | Each city's rate of cycling; men cycle more, and minority groups less |
| {{doc}}`/notebooks/papers/gould_1996` | Illness rises with age, and differs by sex, ethnic group and area |
| {{doc}}`/notebooks/papers/green_1997` | Each ethnic group's industries, occupations and hours |
| {{doc}}`/notebooks/papers/leventhal_1994` | The size of the target group, and the links of tenure with class, cars and region |

Whether a synthesiser keeps them is not assumed.
The stand-in can answer that question, though only for data like itself.
""")
    chapter.table(
        parameters,
        "parameters",
        "**Table 4.** Each model of the stand-in, in the order drawn, with its numbers of assumed and published figures.",
    )

# %% [markdown]
# ## Getting the data
#
# **The stand-in** needs no download: `replication build` simulates it, and `replication standin --out standin.csv` writes it to a file.
#
# **The 1991 SAR** is a 2% sample of the census of Great Britain, held by the UK Data Service as [study 7210](https://doi.org/10.5255/UKDA-SN-7210-1) {cite:p}`sar1991`.
# Register there, accept the End User Licence, and download the tab, Stata or SPSS version.
# You may not pass the records on.
# Give the book the zip as it comes, its folder, or the `gb91ind` file inside it:
#
# ```bash
# replication build --data DOWNLOAD.zip --study sar1991
# ```
#
# **The 2011 Census teaching file** for England and Wales is [published by the Office for National Statistics](https://www.ons.gov.uk/census/2011census/2011censusdata/censusmicrodata/microdatateachingfile) under the Open Government Licence, which allows reuse with credit.
# The results recorded with this book use a random fifth of it, so the whole file will give different numbers.
#
# ```bash
# replication build --data rft-teaching-file.zip --study ons2011
# ```
#
# **The American Community Survey excerpts** for 2018 and 2019 come from the [SDNist project](https://github.com/usnistgov/SDNist) of the National Institute of Standards and Technology, which allows reuse with its notice and an acknowledgement.
# Put the records of both years in one CSV file, under one header.
#
# ```bash
# replication build --data acs.csv --study acs
# ```
#
# **Any other file** needs a short study file: see {doc}`/book/guide/own-data`.
#
# ## Limits
#
# - This project has never had the SAR or its official codebook. Its codes come from public scripts and from the codebook of a sister file, and `sar1991.toml` marks the labels that are assumed. A Stata or SPSS file's own labels replace them.
# - The stand-in simulates people one at a time, so its households and families add up only on average.
# - Real records hold irregularities that no smooth model has, so a synthesiser may do better or worse on them. {doc}`/notebooks/real_records` sets the main conclusions against two real data sets.
# - Survey weights are not used: each file is treated as the population of interest.
