# ---
# jupyter:
#   replication:
#     reads: [data, audit, methods, summary, own_analyses, verdict, papers/*, experiments/*, beyond/*]
#     files: [book/exhibits.csv, book/recorded/*/manifest.json]
# ---

# %% [markdown]
# # Reproducing this book
#
# This page is written from the build's manifest, which is saved as `results/manifest.json`.
# It says what made these results, where each exhibit of the two papers is redone, and where we depart from them.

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
from replication.chapters.recorded import ABSOLUTE, RELATIVE, recording_of
from replication.chapters.store import SOURCES, manifest

chapter = Chapter("reproducibility", data, study, synthetic, seed, quick, build)
records = chapter.records()
made = manifest(chapter.run, records)

# %% [markdown]
# ## The data, and the steps

# %% tags=["narrative"]
about = made["data"]
rights = {
    "simulated": "Anyone may make and share it: `replication standin` writes it.",
    "open": "It is open data, which anyone may download. The project does not redistribute it.",
    "sar": "It is licensed by the UK Data Service, and may not be redistributed.",
}.get(about["kind"], "Its owner holds the rights. The book holds none of its records.")
digest = f"\n\nIts SHA-256 is `{about['sha256']}`." if about["sha256"] else ""
say(
    f"The data are {count(about['records'], 'record')}: **{text(about['name'])}**. "
    f"{text(about['credit'])} {rights} {{doc}}`/notebooks/data` says more.{digest}"
)

recorded = recording_of(made)
check = (
    "The last command compares every result table with those recorded in "
    f"`book/recorded/{recorded.folder.name}`, and exits non-zero if one has moved."
    if recorded
    else "No results are recorded for these data and settings; `replication verify --record NAME` "
    "records them, and `replication verify` then checks a later build."
)
steps = [
    "make test",
    f".venv/bin/{made['command']}",
    *[".venv/bin/replication verify"] * bool(recorded),
]
say(
    "In a checkout of the project:\n\n````console\n"
    + "".join(f"$ {step}\n" for step in steps)
    + f"````\n\n{check} A number agrees if it is within {ABSOLUTE} plus {RELATIVE:.1%} of the "
    "recorded value, and a rating or other word must match exactly."
)
chapter.verdict(
    f"**One command rebuilds this book:** `` {made['command']} ``\n\n"
    + (
        "`replication verify` then checks it against the recorded results. "
        if recorded
        else "There are no recorded results to check it against. "
    )
    + (
        "It ran on a file with the SAR's counts, so its figures can be set against the papers'."
        if about["kind"] == "sar"
        else "It did not run on the licensed SAR, so it cannot confirm any figure in either paper."
    ),
    title="The answer",
)

# %% [markdown]
# ## Seeds, software and time
#
# One seed, set by `--seed`, governs the stand-in, every release and every sample.
# Each draw derives its own random stream from it, so the results do not depend on the number of workers.
# `requirements.lock` fixes every library's version.

# %% tags=["narrative"]
versions = listing(f"{name} {version}" for name, version in made["versions"].items())
seconds = pd.Series(made["seconds"], dtype=float).sort_values(ascending=False)
slowest = listing(f"{name} ({time:.0f} s)" for name, time in seconds.head(3).items())
say(
    f"This build used seed {made['seed']}, with {versions}.\n\n"
    f"On {text(made['hardware'])}, its {count(len(seconds), 'analysis notebook')} took "
    f"{seconds.sum() / 60:.1f} minutes between them, some side by side. The slowest were "
    f"{text(slowest)}. {{doc}}`/notebooks/speed` gives whole builds' time, memory and disk space."
)

# %% [markdown]
# ## Where each exhibit is redone
#
# Paths are under `results/`.
# The chapters of the nine analyses number their figures from `exhibit-1`, in the original's order.
# {doc}`/notebooks/audit` checks the printed tables themselves.

# %% tags=["narrative"]
for paper, rows in pd.read_csv(SOURCES / "book/exhibits.csv").groupby("paper", sort=False):
    lines = ["| In the paper | What | Notebook | Result file |", "|---|---|---|---|"]
    for row in rows.itertuples():
        record = records.get(row.chapter)
        where = f"{{doc}}`{row.chapter} </{record.path}>`" if record else f"{row.chapter} (not run)"
        lines.append(f"| {row.item} | {row.what} | {where} | `{row.file}` |")
    say(f"### {{cite:t}}`{paper}`\n\n" + "\n".join(lines))

# %% [markdown]
# ## Where we depart from the papers
#
# | The papers | This book | Why |
# |---|---|---|
# | Rate severity by judgement | Rates it by a rule, on model-labelled findings | A judgement cannot be re-run. See {doc}`/notebooks/methods` |
# | Take conclusions from the nine originals | Takes them from the 2020 paper, one abstract, or its own reading | We do not have the originals |
# | Give few details of the nine analyses | Follows public R scripts of unconfirmed authorship, without their slips | Each chapter says where it differs |
# | Run R's synthpop and rpart | Runs its own trees, tested against both | Speed. See {doc}`/book/methods/synthesis` for the small differences |
# | Do not say how the many-valued area variable was split | Treats it as a category | Its codes are not quantities. {doc}`/notebooks/beyond/why_lost` tries both |
# | Give rpart's default as the 2020 complexity parameter | Uses the default of the synthpop version cited | That is what the software would have run |
# | Synthesise the 2020 paper's variables | Adds family type, last | The 2023 paper's risk measure needs it |
# | Make separate single and multiple imputations | Scores the same releases both ways | The synthesis is not proper, so they are alike |
# | Give no interval for a table's cell | Uses Wald intervals on the percentage's own base | CIO needs one |
# | Quote Purdam and Elliot's PRAM and suppression | Runs both, with settings of its own | Theirs are not known to us |
# | Describe utility as a mean of two scores | Takes the mean of three | The 2023 authors' own code does. See {doc}`/book/methods/measures` |
# | Score TCAP as 0 when nothing matches (in their code) | Reports it as undefined | A zero would read as safe |
# | Keep every regression term | Leaves out terms that the population itself cannot estimate | Their overlap depends only on when the software stops iterating |
#
# ## What only the licensed file can settle
#
# No part of this project has been run on the real SAR.
# So these remain open until a licence holder builds the book with `--data`:
#
# - whether any published rating, score or curve is obtained again;
# - whether our codebook is right, where it rests on assumption: {doc}`/notebooks/data` sets the file's counts beside the published ones;
# - whether the real download loads first time, as the look-alikes in our tests do;
# - which findings are true of Britain in 1991.
