# ---
# jupyter:
#   replication:
#     on_request: true
# ---

# %% [markdown]
# # Experiment B: a synthetic population grown from a small sample
#
# Most data owners hold a sample, not the population.
# The second experiment of {cite:t}`elliot2023` grows a full-sized synthetic population from such a sample, and asks whether *its* samples show the utility and risk that real ones would have.
# Figures, tables and appendices keep the paper's numbers and letters; the rest are added here.

# %%
import pandas as pd

from replication import Chapter, Experiment, defaults, plots, published, say

# %% tags=["parameters"]
samples = defaults.samples  # drawn at each fraction
fractions = defaults.fractions
sources = defaults.sources  # the fractions that the synthesiser sees
method = defaults.method  # the synthesiser
margin = defaults.margin  # the largest bias that still counts as similar

# %%
chapter = Chapter.open("b", globals())
page = chapter.page

# %% [markdown]
# ## The design
#
# The design is that of {doc}`Experiment A </notebooks/experiments/a>`, except that the synthesiser sees only a *source sample*.
# The original population is kept back, to show what the right answer would have been.

# %% tags=["narrative"]
page.figure(
    plots.design_diagram("Source\nsample"),
    "design",
    "**Figure 2.** The data in Experiment B.",
    "The original population gives a source sample, which gives a synthetic population. Both populations give samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The synthetic populations
#
# One source sample is drawn at each size, and each is grown to the size of the original.
# In the tables and figures, “From 1%” is the population grown from a 1% source sample.

# %%
original = chapter.population.for_experiments()
seen = original.source_samples(sources)
grown = {name: sample.synthesise(method, rows=len(original))[0] for name, sample in seen.items()}

sizes = pd.DataFrame({"records": map(len, seen.values())}, list(seen))
whole = pd.DataFrame(
    map(original.score_as_in_2023, grown.values()), list(grown), list(plots.MEASURES)
)


def beside(ours, name):
    """Our rows, after the paper's if the data are in the SAR's layout."""
    theirs = published(name)
    theirs.index = "from_" + theirs.pop("source_pct").astype(str) + "pct"
    here = "Here, on simulated data" if chapter.simulated else "Here"
    if chapter.has("sar1991"):
        ours = pd.concat({"As published, on the 1991 SAR": theirs, here: ours}, axis=1)
    headings = plots.MEASURES | {"records": "Records"}
    return ours.rename(index=plots.population_label, columns=headings).rename_axis("Population")


sizes, whole = beside(sizes, "elliot-table1"), beside(whole, "elliot-table2")

# %% tags=["narrative"]
say("{{ words.small_sources(sources, seen) }}", sources=sources, seen=seen)
if seen:
    page.table(sizes, "table-1", "**Table 1.** The size of each source sample.", ",.0f")
    page.table(whole, "table-2", "**Table 2.** Each synthetic population, against the original.")

# %% [markdown]
# ## Samples from each
#
# Each population's samples are scored against that population, since the owner has no other.

# %%
populations = {"original": original} | grown
scores = {name: each.score_samples(fractions, samples) for name, each in populations.items()}
experiment = Experiment(chapter, scores, method, appendices="CD")
chapter.results.save("experiment_b", experiment.results)
measures = ["utility", "marginal_tcap"]
experiment.describe()

# %%
page.figure(
    plots.against_fraction(experiment.panels, measures),
    "curves",
    "**Figure 5.** Utility and risk by sampling fraction, with bars of one standard deviation.",
    "Mean utility and mean marginal TCAP against the sampling fraction, with a line for the original and for each synthetic population.",
)
page.figure(
    plots.ru_map(experiment.panels),
    "ru-map",
    "**Figure 6.** The risk-utility (R-U) map. The labels give some of the sampling fractions.",
    "Marginal TCAP against utility, with a line for the original and for each synthetic population.",
)

# %% [markdown]
# ## How far apart are they?
#
# Curves can share a shape and still mislead an owner who reads a number from them.
# The signed bias shows the gap itself, and the margin of Experiment A says whether it is small.
# There is one comparison for each synthetic population at each fraction.


# %%
def overstated(risk):
    """The largest bias is upwards and outside the margin, and three in four biases are upwards."""
    if risk.similar is None:  # sampling noise could decide it
        return None
    return not risk.similar and risk.worst > 0 and risk.higher >= 0.75 * risk.cells


utility, risk = (experiment.gap(measure, margin) for measure in measures)
found = {"utility": utility, "risk": risk, "overstated": overstated(risk)}
chapter.results.conclude(
    "A synthetic population grown from a small sample overstates the disclosure risk of releasing a sample.",
    found["overstated"],
    'higher in {{ risk.higher }} of {{ risk.cells }} comparisons; largest bias {{ risk.worst | number("+.3f") }}',
    **found,
)

# %% tags=["narrative"]
page.figure(
    plots.against_fraction(experiment.panels, measures, "_bias", margin),
    "bias",
    "Signed bias: the mean of the synthetic samples minus that of the original's. The grey band is the margin.",
    "Bias against the sampling fraction, with a line for each synthetic population. {{ words.gap(utility) }} {{ words.gap(risk) }}",
    **found,
)
chapter.verdict(
    """
{% if not risk.cells %}
**These data give no risk to compare.** {{ words.small_sources(sources, seen) }}
{% elif overstated %}
**A population grown from a small sample overstates the risk of samples.**
{% elif risk.similar %}
**A population grown from a small sample gives the risk of samples to within the margin.**
{% elif risk.similar is none %}
**These samples cannot settle whether the risk is biased.**
{% else %}
**A population grown from a small sample misjudges the risk of samples.**
{% endif %}

- {{ words.gap(risk) }}
- {{ words.gap(utility) }}
""",
    sources=sources,
    seen=seen,
    **found,
)
say(
    """
{% if printed is not none %}
{% set biases = printed.query("population != 'original'").marginal_tcap_bias %}
In the paper's own tables, for the real SAR, risk is higher in {{ biases.gt(0).sum() }} of {{ biases | length | count("comparison") }}, by up to {{ biases.max() | number(".3f") }}.
{% endif %}
""",
    printed=experiment.printed,
)

# %% [markdown]
# ## Appendices C and D: the errors and the numbers
#
# The control compares each original sample with the mean of the others.
# It is the mean absolute error (MAE) that a perfect synthetic population would still have.

# %%
page.figure(
    plots.against_fraction(experiment.panels, measures, "_mae"),
    "mae",
    "**Appendices C and D.** Mean absolute error by sampling fraction, with bars of one standard deviation.",
    "Mean absolute error of utility and of marginal TCAP against the sampling fraction, for each synthetic population and for the control.",
)
experiment.tables("appendix-c", "**Appendix C.** Utility", ["utility"])
experiment.tables("appendix-d", "**Appendix D.** Marginal TCAP", ["marginal_tcap"])

# %% [markdown]
# ## Limits
#
# - There is one source sample of each size, as in the paper, so the order of the lines may be due to chance. {doc}`A later chapter </notebooks/beyond/trusting_b>` draws several, and tries to remove the bias.
# - The comparisons share their populations, so they are not independent tests.
# - The owner is assumed to know the population's size, and to hold a simple random sample of it.
