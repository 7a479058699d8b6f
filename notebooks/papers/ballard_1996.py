# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Ballard (1996): a portrait of British Pakistanis
#
# Where were Britain's Pakistanis born, when do they marry, and where do they live?
# {cite:t}`ballard1996` drew four figures of a group that is under one per cent of the SAR.
# They test whether a synthesiser keeps the inner structure of a small population: its generations, marriages and geography.

# %%
import numpy as np
import pandas as pd

from replication import (
    Chapter,
    ColumnGap,
    Exhibit,
    Finding,
    Group,
    Rated,
    RowGap,
    defaults,
    frequencies,
    percentages,
    plots,
    regroup,
    tally,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("ballard_1996", globals())

# %% [markdown]
# ## The analysis
#
# The first two figures count Pakistanis in five-year age bands: males by birthplace, and females by marital status.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.

# %%
AGES = [f"{age}–{age + 4}" for age in range(0, 90, 5)] + ["90 and over"]
BIRTHPLACES = {"Britain": [1, 2, 3], "India": [17], "Pakistan": [18]}
STATUSES = {"Single": [1], "Married": [2, 3], "Divorced": [4], "Widowed": [5]}


def by_age(people, sex, variable, groups):
    group = people.loc[(people.ETHGROUP == 6) & (sex == people.SEX), ["AGE", variable]]
    age = pd.cut(group.AGE, [*range(0, 95, 5), np.inf], right=False, labels=AGES)
    category = regroup(group[variable], groups)
    counts = group.groupby([age, category], observed=False).size().unstack()
    return frequencies(counts, len(people))


def birthplace(people):
    return by_age(people, 1, "COBIRTH", BIRTHPLACES)


def marriage(people):
    return by_age(people, 2, "MSTATUS", STATUSES)


# %% [markdown]
# The other two divide Britain into thirteen zones: the regions, some of them merged, with three counties taken out.
# The script's plot of Figure 5.4 leaves out the rest of the North West; we keep all thirteen.

# %%
COUNTIES = {"West Yorkshire": [8], "Greater Manchester": [3], "Lancashire": [31]}
REGIONS = {
    "North": [1],
    "Rest of Yorkshire, and East Anglia": [2, 4],
    "East Midlands": [3],
    "Inner London": [5],
    "Outer London": [6],
    "Rest of South East": [7],
    "Wales and South West": [8, 11],
    "West Midlands": [9],
    "Rest of North West": [10],
    "Scotland": [12],
}


def zones(people, groups):
    cells = tally(people.loc[people.ETHGROUP.isin(groups), ["ETHGROUP", "REGIONP", "DCOUNTY"]])
    zone = regroup(cells.DCOUNTY, COUNTIES).cat.add_categories(list(REGIONS))
    zone = zone.fillna(regroup(cells.REGIONP, REGIONS).astype(zone.dtype))
    counts = cells.groupby(["ETHGROUP", zone], observed=False).n.sum().unstack()
    return counts[counts.index.isin(groups)]


def pakistani_zones(people):
    return percentages(zones(people, [6]))


def south_asian_zones(people):
    return frequencies(zones(people, [5, 6, 7]), len(people))


# %% [markdown]
# Ballard's own conclusions are not available to us, so each finding is our reading of what such a figure is drawn to show.
# These findings are model-labelled: a language model wrote them, before any release was seen.
# There are ten, on generations, marriage and geography; each is set out under its figure.

# %%
boys, men = Group("boys under 15", AGES[:3]), Group("men of 25 and over", AGES[5:])
older, younger = Group("men of 45 and over", AGES[9:]), Group("younger males", AGES[:9])
britain, india, pakistan = (Group(f"born in {place}", [place]) for place in BIRTHPLACES)
indian_born = Group("those born in India", india.codes)
generations = [
    Finding(
        "Pakistani boys were mostly born in Britain.",
        ColumnGap(boys, britain, pakistan),
    ),
    Finding("Pakistani men were mostly born in Pakistan.", ColumnGap(men, pakistan, britain)),
    Finding(
        "Birth in India is a mark of the older men.",
        RowGap(indian_born, older, younger),
        "supporting",
    ),
]

twenties = Group("women in their twenties", AGES[4:6])
middle_aged = Group("women of 30 to 59", AGES[6:12])
married, single = Group("married", ["Married"]), Group("single", ["Single"])
unmarried = Group("single, divorced or widowed", ["Married"], outside=True)
marriages = [
    Finding("Pakistani women marry early.", ColumnGap(twenties, married, single)),
    Finding(
        "From 30 to 59 nearly all Pakistani women are married.",
        ColumnGap(middle_aged, married, unmarried),
    ),
]

indians, pakistanis = Group("Indians", [5]), Group("Pakistanis", [6])
bangladeshis, both = (
    Group("Bangladeshis", [7]),
    Group("Indians and Bangladeshis", [5, 7]),
)
LONDON = ["Inner London", "Outer London"]
CLUSTERS = ["West Midlands", *COUNTIES, "Rest of North West"]
clusters = [
    Finding(
        "More Pakistanis live in the West Midlands, West Yorkshire and the North West than in London.",
        ColumnGap(pakistanis, Group("in those areas", CLUSTERS), Group("in London", LONDON)),
    ),
    Finding(
        "West Yorkshire has more Pakistanis than the rest of Yorkshire with East Anglia.",
        ColumnGap(
            pakistanis,
            Group("in West Yorkshire", ["West Yorkshire"]),
            Group("in the other zone", ["Rest of Yorkshire, and East Anglia"]),
        ),
        "supporting",
    ),
]
londoners = Group("Londoners", LONDON)
comparisons = [
    Finding(
        "Pakistanis are less centred on London than Indians are.",
        RowGap(londoners, indians, pakistanis),
    ),
    Finding(
        "Pakistanis are less centred on London than Bangladeshis are.",
        RowGap(londoners, bangladeshis, pakistanis),
    ),
    Finding(
        "The West Midlands, West Yorkshire and the North West draw Pakistanis most.",
        RowGap(Group("those living there", CLUSTERS), pakistanis, both),
        "supporting",
    ),
]

figures = [
    Exhibit("Figure 5.1", "Pakistani males, by age and birthplace", birthplace, generations),
    Exhibit(
        "Figure 5.2",
        "Pakistani females, by age and marital status",
        marriage,
        marriages,
    ),
    Exhibit("Figure 5.3", "Where Pakistanis live", pakistani_zones, clusters),
    Exhibit("Figure 5.4", "South Asian groups, by zone", south_asian_zones, comparisons),
]

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Ballard (1996)", figures, methods, m, thresholds, "ballard")
rated.verdict()

# %% [markdown]
# ### Generations

# %% tags=["narrative"]
rated.show("Figure 5.1", "Number of males", plots.stacks)
rated.narrate("Figure 5.1")

# %% [markdown]
# ### Marriage

# %% tags=["narrative"]
rated.show("Figure 5.2", "Number of females", plots.stacks)
rated.narrate("Figure 5.2")

# %% [markdown]
# ### Geography
#
# Ballard drew a pie chart.
# Thirteen slices are hard to compare by eye, so we draw bars.

# %% tags=["narrative"]
rated.show("Figure 5.3", "Per cent of Pakistanis", plots.bars, transpose=True)
rated.narrate("Figure 5.3")

# %% [markdown]
# ### Three South Asian groups

# %% tags=["narrative"]
rated.show("Figure 5.4", "Number of people", plots.stacks, transpose=True)
rated.narrate("Figure 5.4")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises area, age and birthplace before ethnic group.
# It keeps a branch of the tree for ethnic group only if it changes which group is the most common.
# A split on birth in Pakistan is likely to do that, but one that picks out British-born children in a mostly White town is not.
# Marital status comes later, and its tree must find the group again in each hundredth of the file.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - None of the findings is known to be Ballard's.
# - Figure 5.1 leaves out males born anywhere but Britain, India and Pakistan, as the script does, so it has fewer records than the 2020 paper lists.
# - Figure 5.3 has no comparison group. Its contrasts partly reflect where everyone lives, so even `independent` can keep some of each.
# - The oldest age bands hold very few people. They weigh as much as any other cell in ROE and CIO, but little in the findings. On protected data they are hidden, and so is any finding that would reveal them.
