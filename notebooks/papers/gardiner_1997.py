# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Gardiner and Hill (1997): cycling to work
#
# Who cycles to work, and where?
# {cite:t}`gardiner1997` compared eleven areas, then men with women and White workers with minorities, and finally the ethnic groups of Leicester.
# Cycling is a rare outcome, and each table cuts it finer than the last.
# {cite:t}`taub2020` point out that one published rate rests on two cyclists, and argue that losing such a finding would not matter.

# %%
from replication import (
    Chapter,
    Exhibit,
    Finding,
    Group,
    Rated,
    RowGap,
    Wording,
    defaults,
    percentages,
    regroup,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("gardiner_1997", globals())

# %% [markdown]
# ## The analysis
#
# Each table gives the percentage of workers who cycle, among those who stated how they travel.
# People who work at home count as not cycling.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# We score only the cycling cells: their complements are large shares that barely move, and would flatter ROE.

# %%
AREAS = [51, 53, 64, 70, 83, 85, 181, 182, 184, 201, 207]
LEICESTER = 184
TRAVEL = {"Cycles": [7], "Does not cycle": [0, 1, 2, 3, 4, 5, 6, 8, 9]}
TWO_GROUPS = {"White": [1], "minorities": range(2, 11)}
FOUR_GROUPS = {"White": [1], "Black": [2, 3, 4], "Asian": range(5, 10), "Other": [10]}


def cycling(people, by, areas=AREAS, groups=TWO_GROUPS):
    local = people.loc[people.AREAP.isin(areas), ["AREAP", "SEX", "ETHGROUP", "TRANWORK"]]
    local["group"] = regroup(local.ETHGROUP, groups)
    local["travel"] = regroup(local.TRANWORK, TRAVEL)
    counts = local.groupby([*by, "travel"]).size().unstack(fill_value=0)
    return percentages(counts, only="Cycles")


# %% [markdown]
# The authors' conclusions are not available to us.
# Table 1 is there to show that places differ, and the book's shared rule picks out which, from the original alone.
# The other findings are our reading; the last is the one that the 2020 paper warns about, and it counts only if the original can support it.
# Those readings are model-labelled: a language model wrote them, before any release was seen.

# %%
cyclists = Group("cyclists", ["Cycles"])


def everywhere(name, code):
    return Group(name, [(area, code) for area in AREAS])


by_sex = Finding(
    "Men cycle to work more than women do.",
    RowGap(cyclists, everywhere("men", 1), everywhere("women", 2)),
)
by_group = Finding(
    "Minority workers cycle less than White workers do.",
    RowGap(
        cyclists,
        everywhere("White workers", "White"),
        everywhere("minority workers", "minorities"),
    ),
)
white, black, asian = (Group(f"{name} workers", [name]) for name in ("White", "Black", "Asian"))
in_leicester = [
    Finding(
        "In Leicester, Asian workers cycle less than White workers do.",
        RowGap(cyclists, white, asian),
    ),
    Finding(
        "In Leicester, Black workers cycle more than other workers do.",
        RowGap(cyclists, black, Group("other workers", ["Black"], outside=True)),
        "supporting",
    ),
]
tables = [
    Exhibit(
        "Table 1",
        "Cycling to work, by area",
        lambda people: cycling(people, ["AREAP"]),
        wording=Wording("cyclists", "workers in {}", "workers in the other areas"),
    ),
    Exhibit(
        "Table 2",
        "Cycling to work, by area and sex",
        lambda people: cycling(people, ["AREAP", "SEX"]),
        [by_sex],
    ),
    Exhibit(
        "Table 3",
        "Cycling to work, by area and ethnic group",
        lambda people: cycling(people, ["AREAP", "group"]),
        [by_group],
    ),
    Exhibit(
        "Table 4",
        "Cycling to work in Leicester, by ethnic group",
        lambda people: cycling(people, ["group"], [LEICESTER], FOUR_GROUPS),
        in_leicester,
    ),
]

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Gardiner and Hill (1997)", tables, methods, m, thresholds, "gardiner1997")
rated.verdict()

# %% [markdown]
# ### Areas

# %% tags=["narrative"]
rated.show("Table 1", "Per cent who cycle")
rated.narrate("Table 1")

# %% [markdown]
# ### Men and women

# %% tags=["narrative"]
rated.show("Table 2", "Per cent who cycle")
rated.narrate("Table 2")

# %% [markdown]
# ### White and minority workers

# %% tags=["narrative"]
rated.show("Table 3", "Per cent who cycle")
rated.narrate("Table 3")

# %% [markdown]
# ### Leicester

# %% tags=["narrative"]
rated.show("Table 4", "Per cent who cycle")
rated.narrate("Table 4")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` keeps a branch of the tree for travel to work only if it changes the most common way of travelling.
# A town where one worker in five cycles may still have more drivers than cyclists, and then nothing in that rule protects its cyclists.
# {doc}`/notebooks/beyond/why_lost` tests this explanation.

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
# - The script gives the areas by number. Sheffield, Newcastle, Bradford, Bristol and Leicester are confirmed; unless the data file has its own labels, the other names are assumed or missing.
# - The 2020 paper does not say whether it scored the non-cycling cells too. If it did, its ROE is not comparable with ours.
# - A method that scatters Leicester's minorities across the country leaves very few of them in Table 4, so a single release can keep a finding there by luck.
# - A group with no cyclists has a Wald interval of no width, which overstates what is known about it. CIO uses that interval; the test of a finding does not.
# - The findings for Tables 2 and 3 pool the areas, so they mix differences between people with differences in where those people live.
