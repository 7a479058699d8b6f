# ---
# jupyter:
#   replication:
#     needs: [sar1991]
#     quick: {m: 3}
# ---

# %% [markdown]
# # Example (2030): illness and housing
#
# Are council tenants of working age more often ill than owners?

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
m = 10
methods = ["cart-2020", "cart-rates", "bootstrap", "independent"]
thresholds = []

# %%
from replication.chapters import Chapter
from replication.chapters.ratings import Rated
from replication.estimation.tables import percentages
from replication.rating.findings import Exhibit, Finding, Group, RowGap

chapter = Chapter("illness_example", data, study, synthetic, seed, quick, build)


def illness(people):
    adults = people.loc[people.AGE.between(30, 60), ["TENURE", "LTILL"]]
    counts = adults.groupby(["TENURE", "LTILL"]).size().unstack(fill_value=0)
    return percentages(counts, only=1)


ill = Group("ill people", [1])
tenants, owners = Group("council tenants", [7, 8]), Group("owners", [1, 2])
finding = Finding("Council tenants are ill more often.", RowGap(ill, tenants, owners))
table = Exhibit("Table 1", "Long-term illness, by tenure", illness, [finding])

rated = Rated(chapter, "Example (2030)", [table], methods, m, thresholds)
rated.verdict()

# %% tags=["narrative"]
rated.show("Table 1", "Per cent who are ill")
rated.narrate("Table 1")
rated.retention()
rated.scores()
