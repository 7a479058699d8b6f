# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Green (1997): minorities in growing and declining jobs
#
# Did ethnic minorities work in the parts of the economy that were growing, or in those that were shrinking?
# {cite:t}`green1997` tabulated industry, occupation and hours of work by ethnic group, for men and for women.
# The six tables draw on much of the SAR, so the larger groups have narrow intervals, and even a slight bias lowers CIO.
# The question here is whether such bias also changes what a reader would conclude.

# %%
from functools import partial

from replication import Chapter, Exhibit, Rated, Wording, defaults, percentages, regroup, tally

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("green_1997", globals())

# %% [markdown]
# ## The analysis
#
# Industries and occupations are grouped by how fast their employment was changing.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.

# %%
INDUSTRIES = {
    "fast-decline": [1, 2],  # energy and water; minerals and chemicals
    "medium-decline": [3],  # metal goods, engineering and vehicles
    "slow-decline": [0, 7],  # agriculture; transport and communication
    "slow-growth": [4, 5],  # other manufacturing; construction
    "medium-growth": [6, 8],  # distribution and catering; banking and finance
    "fast-growth": [9],  # other services
}
OCCUPATIONS = {
    "medium-decline": [13, 21, 22],
    "slow-decline": [10, 11, 14, 17, 19, 20],
    "slow-growth": [8, 18],
    "medium-growth": [1, 2, 3, 4, 5, 7, 12, 15],
    "fast-growth": [6, 9, 16],
}
HOURS = {
    "up to 15 hours": range(16),
    "16–30 hours": range(16, 31),
    "31–40 hours": range(31, 41),
    "41–60 hours": range(41, 61),
    "over 60 hours": range(61, 169),
}

# %% [markdown]
# Each table gives percentages within an ethnic group, among those with an answer.
# The script saves everyone of that sex and group as the base, children included, which would make its intervals too narrow.
# We use the base of the percentage itself.


# %%
def employment(people, variable, groups, sex):
    cells = tally(people[["SEX", "ETHGROUP", variable]])
    cells = cells[sex == cells.SEX]
    category = regroup(cells[variable], groups)
    counts = cells.groupby(["ETHGROUP", category], observed=False).n.sum().unstack()
    return percentages(counts)


# %% [markdown]
# Green's conclusions are not available to us, and we do not guess at them.
# The book's shared rule chooses the findings from the original alone.
# Each ethnic group offers the cell in which it differs most from the rest; of those with $|z| \ge 4$, the five largest odds ratios are kept, and the top two are headline.

# %%
TOPICS = [
    ("Industry", "INDUSDIV", INDUSTRIES, "jobs in {} industries"),
    ("Occupation", "OCCSUBMJ", OCCUPATIONS, "jobs in {} occupations"),
    ("Weekly hours", "HOURS", HOURS, "jobs of {}"),
]
tables = []
for topic, variable, groups, jobs in TOPICS:
    for sex, who in (1, "men"), (2, "women"):
        table = Exhibit(
            f"Table 4.{len(tables) + 1}",
            f"{topic} of {who}, by ethnic group",
            partial(employment, variable=variable, groups=groups, sex=sex),
            wording=Wording(jobs, f"{{}} {who}", f"{who} of other groups"),
        )
        tables.append(table)

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Green (1997)", tables, methods, m, thresholds, "green")
rated.verdict()

# %% [markdown]
# ### Men's industries

# %% tags=["narrative"]
rated.show("Table 4.1", "Per cent of the group")
rated.narrate("Table 4.1")

# %% [markdown]
# ### Women's industries

# %% tags=["narrative"]
rated.show("Table 4.2", "Per cent of the group")
rated.narrate("Table 4.2")

# %% [markdown]
# ### Men's occupations

# %% tags=["narrative"]
rated.show("Table 4.3", "Per cent of the group")
rated.narrate("Table 4.3")

# %% [markdown]
# ### Women's occupations

# %% tags=["narrative"]
rated.show("Table 4.4", "Per cent of the group")
rated.narrate("Table 4.4")

# %% [markdown]
# ### Men's hours

# %% tags=["narrative"]
rated.show("Table 4.5", "Per cent of the group")
rated.narrate("Table 4.5")

# %% [markdown]
# ### Women's hours

# %% tags=["narrative"]
rated.show("Table 4.6", "Per cent of the group")
rated.narrate("Table 4.6")

# %% [markdown]
# ## Harm or noise?
#
# `cart-2020` synthesises hours, occupation and industry before ethnic group, and sex long after it.
# Each finding is thus a three-way association that has to survive more than one tree.
# Birthplace can carry part of it, but only for groups that one country of birth picks out.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - The findings are the largest contrasts in each table, which need not be the ones that Green discussed.
# - A contrast chosen for being large is partly large by luck. Requiring $|z| \ge 4$ limits that bias, but does not remove it.
# - The script's comments show doubt over where two industrial divisions belong, minerals and metal goods. We keep its choice.
# - There is no filter on being in work, so the tables include people's last jobs as well as their current ones.
