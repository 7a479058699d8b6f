# ---
# jupyter:
#   replication:
#     on_request: true
#     reads: [data, audit, methods, summary, own_analyses, verdict, open/*, papers/*, experiments/*, beyond/*]
#     files: [book/exhibits.csv, book/recorded/*/manifest.json]
# ---

# %% [markdown]
# # Reproducing this book
#
# This page is written from the build's manifest, which is saved as `results/manifest.json`.
# It says what made these results, where each exhibit of the two papers is redone, and where we depart from them.

# %%
import pandas as pd

from replication import Chapter, recordings, say

chapter = Chapter.open("reproducibility", globals())
made = chapter.results.manifest()
recorded = next((each for each in recordings().values() if each.matches(made)), None)

# %% [markdown]
# ## The data, and the steps
#
# {doc}`/notebooks/data` names the data, with their credit, their terms and the hash of any file.
# To install the project, in a checkout on a Mac or Linux:
#
# ```shell
# python3 install.py
# source .venv/bin/activate
# ```
#
# On Windows, in PowerShell:
#
# ```powershell
# py install.py
# $env:Path = "$PWD\.venv\Scripts;$env:Path"
# ```
#
# `pytest` then runs the tests, and this repeats the build:

# %% tags=["narrative"]
say(
    """
````shell
{{ command | safe }}
{% if recorded %}
replication verify
{% endif %}
````

{% if recorded %}
`replication verify` compares every result table with those recorded in `book/recorded/{{ recorded.folder.name | safe }}`, and exits non-zero if one has moved.
A number agrees if it is within {{ recorded.ABSOLUTE | number("g") }} plus {{ recorded.RELATIVE | percent }} of the recorded value, and a rating or other word must match exactly.
{% else %}
No results are recorded for these data and settings; `replication verify --record NAME` records them, and `replication verify` then checks a later build.
{% endif %}
""",
    recorded=recorded,
    **made,
)
chapter.verdict(
    """
**One command rebuilds this book:** `` {{ command | safe }} ``

{{ "`replication verify` then checks it against the recorded results." | safe if recorded else "There are no recorded results to check it against." }}
{% if data.kind == "sar" %}It ran on a file with the SAR's counts, so its figures can be set against the papers'.
{% else %}It did not run on the licensed SAR, so it cannot confirm any figure in either paper.
{% endif %}
""",
    title="The answer",
    recorded=recorded,
    **made,
)

# %% [markdown]
# ## Seeds, software and time
#
# One seed, set by `--seed`, governs the stand-in, every release and every sample.
# Each draw derives its own random stream from it, so the results do not depend on the number of workers.
# `requirements.lock` fixes every library's version.

# %%
chapter.page.table(
    pd.Series(made["versions"]).rename_axis("Software").to_frame("Version"),
    "versions",
    "**The software of this build**, which used seed {{ seed | string }}.",
    fold=True,
    seed=made["seed"],
)
seconds = pd.Series(made["seconds"], dtype=float).sort_values(ascending=False)
chapter.page.table(
    seconds.rename_axis("Notebook").to_frame("Seconds"),
    "seconds",
    "**The time of each analysis notebook:** {{ minutes | number('.1f') }} minutes in all, some side by side, on {{ hardware }}.",
    ".0f",
    fold=True,
    minutes=seconds.sum() / 60,
    hardware=made["hardware"],
)

# %% [markdown]
# {doc}`/notebooks/speed` gives whole builds' time, memory and disk space.

# %% [markdown]
# ## Where each exhibit is redone
#
# Paths are under `results/`.
# The chapters of the nine analyses number their figures from `exhibit-1`, in the original's order.
# {doc}`/notebooks/audit` checks the printed tables themselves.

# %%
exhibits = pd.read_csv(chapter.checkout / "book/exhibits.csv")
pages = {name: stamp.path for name, stamp in chapter.results.chapters_read().items()}

# %% tags=["narrative"]
say(
    """
{% for paper, rows in exhibits.groupby("paper", sort=False) %}
### {cite:t}`{{ paper | safe }}`

| In the paper | What | Notebook | Result file |
|---|---|---|---|
{% for row in rows.itertuples() %}
| {{ row.item }} | {{ row.what }} | {% if row.chapter in pages %}{doc}`{{ row.chapter | safe }} </{{ pages[row.chapter] | safe }}>`{% else %}{{ row.chapter }} (not run){% endif %} | `{{ row.file | safe }}` |
{% endfor %}

{% endfor %}
""",
    exhibits=exhibits,
    pages=pages,
)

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
