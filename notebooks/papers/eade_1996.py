# ---
# jupyter:
#   replication:
#     needs: [sar1991]
# ---

# %% [markdown]
# # Eade, Vamplew and Peach (1996): Bangladeshis and social class
#
# Where did Bangladeshis stand in Britain's class structure in 1991?
# {cite:t}`eade1996` set them beside every other ethnic group, in one table for men and one for women.
# The tables cover more than half the SAR, but the question is about one of their smallest rows.
# {cite:t}`taub2020` use this paper to show that a good average score can hide the loss of an author's main point.

# %%
import pandas as pd

from replication import (
    Chapter,
    Exhibit,
    Finding,
    Group,
    Rated,
    RowGap,
    defaults,
    percentages,
    tally,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("eade_1996", globals())

# %% [markdown]
# ## The analysis
#
# Each table gives the percentage of adults in each of six social classes, for ten ethnic groups, for everyone, and for the Irish-born.
# Adults with no class, and those in the armed forces, are left out.
# The definitions follow a public R script that uses the 2020 paper's table numbers and subsets, but whose authorship is not confirmed.
# The script appears to give Irish-born women the men's base, which would misstate their intervals; here every row has its own.


# %%
def social_class(people, sex):
    adults = (people.AGE >= 16) & (sex == people.SEX)
    cells = tally(people[["ETHGROUP", "COBIRTH", "SOCLASS"]].assign(adult=adults))
    cells = cells[cells.adult & cells.SOCLASS.isin(range(1, 7))]  # classes I to V
    counts = cells.groupby(["ETHGROUP", "SOCLASS"]).n.sum().unstack(fill_value=0)
    irish = cells.n.where(cells.COBIRTH.isin([4, 6]), 0).groupby(cells.SOCLASS).sum()
    extra = pd.DataFrame({"Everyone": counts.sum(), "Born in Ireland": irish}).T
    counts = pd.concat([counts, extra]).rename_axis("ETHGROUP")
    return percentages(counts, overlapping=extra.index)


# %% [markdown]
# The 2020 paper says that the Bangladeshis are the focus, but not what was concluded about them.
# The two headline findings are therefore our reading, and we put the same questions to both tables.
# Two supporting findings check whether larger groups fare better.
# These findings are model-labelled: a language model wrote them, before any release was seen.

# %%
manual = Group("skilled and partly skilled manual workers", [4, 5])
managers, professionals = Group("class II", [2]), Group("professionals", [1])


def findings(who):
    bangladeshi = Group(f"Bangladeshi {who}", [7])
    others = Group(f"other {who}", [1, 2, 3, 4, 5, 6, 8, 9, 10])
    white, caribbean = Group(f"White {who}", [1]), Group(f"Black Caribbean {who}", [2])
    indian_chinese = Group(f"Indian and Chinese {who}", [5, 8])
    return [
        Finding(
            f"Bangladeshi {who} are concentrated in manual classes IIIM and IV.",
            RowGap(manual, bangladeshi, others),
        ),
        Finding(
            f"Few Bangladeshi {who} hold managerial and technical jobs.",
            RowGap(managers, others, bangladeshi),
        ),
        Finding(
            f"Indian and Chinese {who} are professionals more often than White {who}.",
            RowGap(professionals, indian_chinese, white),
            "supporting",
        ),
        Finding(
            f"Black Caribbean {who} are professionals less often than White {who}.",
            RowGap(professionals, white, caribbean),
            "supporting",
        ),
    ]


tables = [
    Exhibit(
        "Table 6.3",
        "Social class of men, by ethnic group",
        lambda people: social_class(people, sex=1),
        findings("men"),
    ),
    Exhibit(
        "Table 6.4",
        "Social class of women, by ethnic group",
        lambda people: social_class(people, sex=2),
        findings("women"),
    ),
]

# %% [markdown]
# ## Original beside synthetic
#
# The same code now runs on the original and on every release.
# The {doc}`severity rule </notebooks/methods>` asks how much of each finding's contrast is left.

# %%
rated = Rated(chapter, "Eade et al. (1996)", tables, methods, m, thresholds, "eade")
rated.verdict()

# %% [markdown]
# ### Men

# %% tags=["narrative"]
rated.show("Table 6.3", "Per cent of the group")
rated.narrate("Table 6.3")

# %% [markdown]
# ### Women

# %% tags=["narrative"]
rated.show("Table 6.4", "Per cent of the group")
rated.narrate("Table 6.4")

# %% [markdown]
# ## Harm or noise?
#
# Social class follows closely from occupation, which `cart-2020` synthesises before ethnic group.
# So a group keeps its class profile only if the tree for occupation splits on its birthplace, or the tree for ethnic group splits on its occupations.
# Sex comes almost last, so one more tree must keep the differences between men and women.
# `cart-2020` grows each tree on a hundredth of the file, and needs fifteen records to split a node, so a group as small as the Bangladeshis gives it little to work with.

# %% tags=["narrative"]
rated.retention()

# %% [markdown]
# ## Our rating beside the published one

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - None of the findings is known to be the authors'. Those for women simply repeat those for men, so the original may not support them; they are then not counted.
# - ROE and CIO weigh all 72 cells alike, and the Bangladeshis have six of them.
# - The rows for everyone and for the Irish-born overlap the others. They are scored, but carry no finding.
