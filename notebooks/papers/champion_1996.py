# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Champion (1996): how far people move
#
# Do ethnic groups differ in how far they move house?
# {cite:t}`champion1996` answered with one table: the distance moved in the year before the census, for each of ten groups.
# It is the best-documented case in the book, because {cite:t}`taub2020` say which conclusions they checked and which one their synthetic data lost.

# %%
from replication import (
    Chapter,
    Exhibit,
    Finding,
    Group,
    Rated,
    RowGap,
    defaults,
    percentages,
    regroup,
    tally,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("champion_1996", globals())

# %% [markdown]
# ## The analysis
#
# The table covers everyone who moved within Britain and whose distance is known, and gives percentages within each ethnic group.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# `tally` first collapses the records to one row for each combination of codes, with its frequency in `n`.

# %%
BANDS = {  # DISTMOVE holds the lower bound of a finer band, in kilometres
    "0–4 km": [0],
    "5–9 km": [5],
    "10–49 km": [10, 15, 20, 30, 40],
    "50–199 km": [50, 60, 80, 100, 150],
    "200 km or more": [200],
}


def distance_moved(people):
    cells = tally(people[["ETHGROUP", "DISTMOVE"]])
    band = regroup(cells.DISTMOVE, BANDS)  # non-movers and unknown distances drop out
    counts = cells.groupby(["ETHGROUP", band], observed=False).n.sum().unstack()
    return percentages(counts)


# %% [markdown]
# The 2020 paper reports three conclusions.
# It rated the loss of the third alone as Moderate, so that one is supporting here and the other two are headline.
# It does not say where a long move starts; we take 50 km.
# These findings are model-labelled: a language model wrote them, before any release was seen.

# %%
long = Group("moves of 50 km or more", ["50–199 km", "200 km or more"])
longest = Group("moves of 200 km or more", ["200 km or more"])
white, minorities = Group("White movers", [1]), Group("minority movers", range(2, 11))
black = Group("Black movers", [2, 3, 4])
not_black = Group("other movers", black.codes, outside=True)
chinese = Group("Chinese movers", [8])
not_chinese = Group("other minority movers", [2, 3, 4, 5, 6, 7, 9, 10])

STATED = "stated in the 2020 paper"
findings = [
    Finding(
        "White movers go a long way more often than minority movers do.",
        RowGap(long, white, minorities),
        "headline",
        STATED,
    ),
    Finding(
        "The Black groups make the fewest moves of 200 km or more.",
        RowGap(longest, not_black, black),
        "headline",
        STATED,
    ),
    Finding(
        "Moves of 200 km or more are commoner for the Chinese than for other minorities.",
        RowGap(longest, chinese, not_chinese),
        "supporting",
        STATED,
    ),
]
table = Exhibit("Table 4.7", "Distance moved, by ethnic group", distance_moved, findings)

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Champion (1996)", [table], methods, m, thresholds, "champion")
rated.verdict()

# %% tags=["narrative"]
rated.show("Table 4.7", "Per cent of the group's movers")
rated.narrate("Table 4.7")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises distance moved before ethnic group, so any direct link between them has to come from the tree for ethnic group.
# It keeps a branch of that tree only if it changes which group is the most common.
# A branch that merely doubles the share of a small group is pruned away, and what is left of the link runs through other variables, such as birthplace.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - We have not seen Champion's chapter. Its conclusions come to us through the 2020 paper, and it may draw others.
# - The three Black groups are pooled and compared with everyone else, which is weaker than saying that each ranks last.
# - Like the script, we keep visitors as well as residents.
