# ---
# jupyter:
#   replication:
#     on_request: true
#     shows: recorded timings
#     files: [benchmarks/results/*.csv, book/recorded/standin/manifest.json]
# ---

# %% [markdown]
# # How fast it runs
#
# Re-running should be cheap enough to change a parameter just to see what happens.
# These timings were recorded by the scripts in `benchmarks/`, not by this build.
# Each peer was timed in the same run as our code, on the same machine.

# %%
import pandas as pd

from replication import Chapter, recordings, say

chapter = Chapter.open("speed", globals())
folder = chapter.checkout / "benchmarks/results"
timings = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
machine = timings["machine"].iloc[0]
HEADINGS = {"data": "Records from", "ours_seconds": "Ours (s)", "peer_seconds": "Peer (s)"}
HEADINGS |= {"gigabytes": "Memory (GB)", "disk": "Disk (GB)"}


def show(name, caption, formats):
    frame = timings[name].rename(columns=lambda column: HEADINGS.get(column, column.capitalize()))
    chapter.page.table(frame, name, caption, formats, source="Recorded benchmarks")


# %% tags=["narrative"]
say(
    "That machine had {{ cores }} cores ({{ processor }}) and {{ gigabytes }} GB of memory, and ran {{ system }}.",
    **machine,
)

# %% [markdown]
# ## Whole builds
#
# `benchmarks/builds.py` times the command from start to exit.
# A cold build starts with an empty output folder and no compiled kernels.
# Memory is the peak over the build and all its kernels, with shared pages counted once.
# Other work ran beside these builds at the lowest priority, which can add a fifth to a time.

# %%
show(
    "builds", "**Building the book.**", {"Seconds": ".0f", "Memory (GB)": ".1f", "Disk (GB)": ".1f"}
)
seconds = timings["builds"].set_index("task").seconds
cold_minutes = seconds["Default book, cold"] / 60

each = pd.Series(recordings()["standin"].manifest["seconds"]).sort_values(ascending=False)
timings["notebooks"] = each.rename_axis("notebook").reset_index(name="seconds")
show(
    "notebooks",
    "**Each notebook of the default book.** Two run at once, and the first to need a set of releases or samples pays for it.",
    ".0f",
)

# %% [markdown]
# ## Synthesis beside synthpop-py
#
# `benchmarks/synthesis.py` goes from a frame of records to frames of releases, with kernels compiled.
# For ten releases, both programs fit their trees once.

# %%
PEERS = {"Ours (s)": ".3g", "Peer (s)": ".3g", "Ratio": ",.0f"}
show("synthesis", "**Seconds to synthesise.** The ratio is the peer's time over ours.", PEERS)

# %% [markdown]
# ## Scoring a sample
#
# `benchmarks/scoring.py` averages CPU time over the 2023 paper's sampling fractions.
# The plain version is the pandas and statsmodels code that the tests hold the fast scorer to.
# Another package is timed only on a measure that it defines as we do.

# %%
show("scoring", "**Seconds of CPU to score one sample.**", PEERS)

# %% [markdown]
# ## Commands and Python calls
#
# `benchmarks/interfaces.py` times each command as a whole process, from files, and each Python call on frames in memory.
# The first `score` of a file also works out its sample curves, which later ones reuse.

# %%
show("interfaces", "**Seconds for each command and call.**", ".2f")

# %% [markdown]
# ## Larger and more awkward data
#
# `benchmarks/scale.py` runs each step in a fresh process: reading a CSV, one `cart-rates` release, scoring it and rating it.
# Memory includes the step's inputs.

# %%
show("scale", "**Time and memory of each step.** All these records are simulated.", ".2f")
sizes = (
    timings["scale"].query("data == 'stand-in'").drop(columns="data").groupby("step", sort=False)
)
growth = (sizes.last() / sizes.first())[["records", "seconds", "gigabytes"]]
timings["growth"] = growth.set_axis(["records", "time", "memory"], axis=1).reset_index()
show("growth", "**Factors of growth**, from the smallest stand-in to the largest.", ".1f")

# %% tags=["narrative"]
chapter.verdict(
    """
**The whole default book builds from cold in {{ minutes | number(".1f") }} minutes on {{ cores }} cores.**
After an edit to one paper it takes {{ edited | count("second") }}.
Synthesis runs at {{ ratios.min() | number(".0f") }} to {{ ratios.max() | number(".0f") }} times the speed of synthpop-py.
""",
    title="The answer, from recorded benchmarks",
    minutes=cold_minutes,
    cores=machine.cores,
    edited=seconds["Default book, one paper edited"],
    ratios=timings["synthesis"].ratio,
)
