# ---
# jupyter:
#   replication:
#     shows: recorded results on real, open censuses
#     files: [book/recorded/*/*]
# ---

# %% [markdown]
# # What holds on real people
#
# A simulation can only show what its authors put into it.
# So the same notebooks were run in full on real census records that anyone may use, and their aggregate results are kept with the book.
# These censuses are not the 1991 SAR: they test the papers' conclusions on other people, and cannot check the papers' own figures.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"

# %% tags=["hide-input"]
import pandas as pd

from replication.chapters import Chapter, count, listing, say, text
from replication.chapters.recorded import real_censuses
from replication.narration import experiments as show
from replication.narration.grid import severity_grid

chapter = Chapter("real_records", data, study, synthetic, seed, quick, build)
censuses = {each.folder.name: each for each in real_censuses()}
SOURCE = f"Recorded results on real censuses: {listing(censuses)}"

# %% [markdown]
# ## The records
#
# Each command repeats its build, and `replication verify` then checks the result against this page.

# %% tags=["narrative"]
for name, census in censuses.items():
    about = census.manifest["data"]
    say(
        f"`{name}`\n: {text(census.data)}: {count(about['records'], 'record')}. "
        f"{text(about['credit'])}\n: `{census.manifest['command']}`\n: SHA-256 `{about['sha256']}`"
    )

# %% [markdown]
# ## Each claim, on each census
#
# Each chapter that runs on any census judges a few fixed claims, by a rule that is the same on any data.
# The evidence beside each outcome is explained in the chapter that it comes from.

# %% tags=["hide-input"]
claims = pd.concat(
    {name: each.read("conclusions") for name, each in censuses.items()}, names=["on"]
)
claims = claims.reset_index("on")
claims["cell"] = claims.outcome.str.capitalize() + ": " + claims.evidence
table = claims.pivot_table("cell", "claim", "on", aggfunc="first", sort=False).rename_axis("Claim")
chapter.table(table, "claims", "**The book's claims on real records.**", fold=False, source=SOURCE)

# %% tags=["narrative"]
outcomes = claims.groupby("claim", sort=False).outcome.agg(lambda each: "/".join(sorted(set(each))))
HEADINGS = {"holds": "Holds on every census", "fails": "Fails on every census"}
verdicts = outcomes.map(HEADINGS).fillna("Mixed or undecided")
tally = verdicts.value_counts().reindex([*HEADINGS.values(), "Mixed or undecided"], fill_value=0)
main = verdicts[claims.claim[claims.chapter.isin(["own_analyses", "a", "b"])].unique()]
lists = "".join(
    f"\n\n*{heading}:*\n" + "".join(f"\n- {text(claim)}" for claim in main.index[main == heading])
    for heading in tally.index
    if heading in set(main)
)
held, failed, mixed = tally
chapter.verdict(
    f"**Of the book's {count(len(outcomes), 'claim')}, {held} held on every real census tried, "
    f"{failed} failed on every one, and {mixed} did neither.** These are the main ones.{lists}",
    title="The answer, on real records",
)

# %% [markdown]
# ## Do conclusions survive?
#
# The nine papers need the SAR's variables, so these ratings are of each study file's own tables and models.
# The shared rule in {doc}`/notebooks/methods` chose their findings from the original records.

# %% tags=["hide-input"]
for name, census in censuses.items():
    chapter.figure(
        severity_grid(census.read("ratings"), by="title"),
        f"severity-{name}",
        f"**Severity on `{name}`.** {text(census.data)}.",
        alt=f"A grid of the {name} study's tables and models against methods, with a rating in each cell.",
        source=f"Real records: {census.data}",
    )

# %% [markdown]
# ## Do samples behave alike?
#
# In {doc}`Experiment A </notebooks/experiments/a>` the synthesiser sees the whole original, and in {doc}`Experiment B </notebooks/experiments/b>` only a small sample of it.

# %% tags=["hide-input"]
chapter.figure(
    show.ru_map({name: each.read("experiment_a") for name, each in censuses.items()}),
    "ru-map",
    "**Experiment A.** Risk against utility for samples of the real and the synthetic population.",
    alt="For each census, marginal TCAP against utility, for real samples and for synthetic ones.",
    source=SOURCE,
)
panels = {name: each.read("experiment_b") for name, each in censuses.items()}
margin = next(iter(censuses.values())).manifest["parameters"]["b"]["margin"]
chapter.figure(
    show.against_fraction(panels, ["marginal_tcap"], "_bias", margin),
    "bias",
    "**Experiment B.** The risk of synthetic samples minus that of real ones, by the size of the "
    "source sample. The grey band is the margin that counts as similar.",
    alt="For each census, the bias in marginal TCAP against the sampling fraction, a line per source sample.",
    source=SOURCE,
)

# %% [markdown]
# ## Limits
#
# - Each census is itself a sample, far smaller than the SAR, and survey weights are ignored.
# - `cart-rates` was developed with both censuses in view, so neither is an independent test of it. The correction in {doc}`/notebooks/beyond/trusting_b` was tuned on `acs` alone.
# - The shared rule picks the largest and clearest effects, which are the easiest to keep. Published analyses often rest on finer ones.
# - Each build has one seed. The chapters show the spread between draws.
