# ---
# jupyter:
#   replication:
#     shows: recorded timings
#     files: [benchmarks/results/*.csv, book/recorded/standin/manifest.json]
# ---

# %% [markdown]
# # How fast it runs
#
# Re-running should be cheap enough to change a parameter just to see what happens.
# These timings were recorded by the scripts in `benchmarks/`, not by this build.
# Each peer was timed in the same run as our code, on the same machine.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"

# %% tags=["hide-input"]
import json

import pandas as pd

from replication.chapters import Chapter, listing, number, say, text
from replication.chapters.store import SOURCES

chapter = Chapter("speed", data, study, synthetic, seed, quick, build)
timings = {path.stem: pd.read_csv(path) for path in (SOURCES / "benchmarks/results").glob("*.csv")}
SOURCE = "Recorded benchmarks"


def show(frame, name, caption, formats, fold=None):
    headings = {"data": "Records from", "ours_seconds": "Ours (s)", "peer_seconds": "Peer (s)"}
    headings |= {"gigabytes": "Memory (GB)", "disk": "Disk (GB)"}
    frame = frame.rename(columns=lambda column: headings.get(column, column.capitalize()))
    chapter.table(frame, name, caption, formats, fold, source=SOURCE)


# %% tags=["narrative"]
machine = timings["machine"].iloc[0]
say(
    f"That machine had {machine.cores} cores ({text(machine.processor)}) and "
    f"{machine.gigabytes} GB of memory, and ran {text(machine.system)}."
)

# %% [markdown]
# ## Whole builds
#
# `benchmarks/builds.py` times the command from start to exit.
# A cold build starts with an empty output folder and no compiled kernels.
# Memory is the peak over the build and all its kernels, with shared pages counted once.

# %% tags=["narrative"]
builds = timings["builds"]
show(
    builds,
    "builds",
    "**Building the book.**",
    {"Seconds": ".0f", "Memory (GB)": ".1f", "Disk (GB)": ".1f"},
)
manifest = json.loads((SOURCES / "book/recorded/standin/manifest.json").read_text("utf-8"))
notebooks = pd.Series(manifest["seconds"]).sort_values(ascending=False)
show(
    notebooks.rename_axis("notebook").reset_index(name="seconds"),
    "notebooks",
    "**Each notebook of the default book.** Two run at once, and the first to need a set of "
    "releases or samples pays for it.",
    ".0f",
)

# %% [markdown]
# ## Synthesis beside synthpop-py
#
# `benchmarks/synthesis.py` goes from a frame of records to frames of releases, with kernels compiled.
# For ten releases, both programs fit their trees once.

# %% tags=["narrative"]
PEERS = {"Ours (s)": ".3g", "Peer (s)": ".3g", "Ratio": ",.0f"}
synthesis = timings["synthesis"]
show(
    synthesis,
    "synthesis",
    "**Seconds to synthesise.** The ratio is the peer's time over ours.",
    PEERS,
)

# %% [markdown]
# ## Scoring a sample
#
# `benchmarks/scoring.py` averages CPU time over the 2023 paper's sampling fractions.
# The plain version is the pandas and statsmodels code that the tests hold the fast scorer to.
# Another package is timed only on a measure that it defines as we do.

# %% tags=["narrative"]
scoring = timings["scoring"]
show(scoring, "scoring", "**Seconds of CPU to score one sample.**", PEERS)

# %% [markdown]
# ## Commands and Python calls
#
# `benchmarks/interfaces.py` times each command as a whole process, from files, and each Python call on frames in memory.
# The first `score` of a file also works out its sample curves, which later ones reuse.

# %% tags=["narrative"]
show(timings["interfaces"], "interfaces", "**Seconds for each command and call.**", ".2f")

# %% [markdown]
# ## Larger and more awkward data
#
# `benchmarks/scale.py` runs each step in a fresh process: reading a CSV, one `cart-rates` release, scoring it and rating it.
# Memory includes the step's inputs.

# %% tags=["narrative"]
scale = timings["scale"]
sizes = scale[scale.data == "stand-in"].groupby("step", sort=False)[
    ["records", "seconds", "gigabytes"]
]
growth = sizes.last() / sizes.first()
steps = [f"{row.seconds:.1f} and {row.gigabytes:.1f} for {step}" for step, row in growth.iterrows()]
say(
    f"With {growth.records.max():.0f} times the records, time and memory grow by factors of "
    f"{listing(steps)}."
)
show(scale, "scale", "**Time and memory of each step.** All these records are simulated.", ".2f")

seconds = builds.set_index("task").seconds
ratios = synthesis.ratio.dropna()
chapter.verdict(
    f"**The whole default book builds from cold in "
    f"{seconds['Default book, cold'] / 60:.1f} minutes on {machine.cores} cores.** "
    f"After an edit to one paper it takes {seconds['Default book, one paper edited']:.0f} seconds. "
    f"Synthesis runs at {number(ratios.min(), '.0f')} to {number(ratios.max(), '.0f')} times "
    "the speed of synthpop-py.",
    title="The answer, from recorded benchmarks",
)
