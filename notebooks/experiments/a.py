# ---
# jupyter:
#   replication:
#     on_request: true
# ---

# %% [markdown]
# # Experiment A: a synthetic population made from the whole original
#
# A data owner who releases a sample wants to know how useful and how risky it is, and both depend on a population that is seldom at hand.
# {cite:t}`elliot2023` ask whether a synthetic population can take its place.
# Their first experiment gives the synthesiser every advantage, by letting it see the whole original.
# Figures and appendices keep the paper's numbers and letters; the rest are added here.

# %%
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from replication import Chapter, Experiment, defaults, plots, published, say

# %% tags=["parameters"]
samples = defaults.samples  # drawn at each fraction
fractions = defaults.fractions
method = defaults.method  # the synthesiser
margin = defaults.margin  # the largest bias that still counts as similar

# %%
chapter = Chapter.open("a", globals())
page = chapter.page

# %% [markdown]
# ## The design
#
# Samples of each size are drawn from the original population and scored against it.
# The same is done with the synthetic population, whose samples are scored against *it*, never against the original.
# So the experiment compares two relationships, not two data sets.
# Utility is the mean of two ratios of counts and an interval overlap; risk is the targeted correct attribution probability (TCAP), rescaled so that guessing scores 0.
# The {doc}`page on measures </book/methods/measures>` defines them.

# %% tags=["narrative"]
page.figure(
    plots.design_diagram(),
    "design",
    "**Figure 1.** The data in Experiment A.",
    "The original population gives a synthetic one. Each gives samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The two populations
#
# The study file says which people and variables make up the original population.
# One synthetic population of the same size is made from it, and scored once against it.

# %%
original = chapter.population.for_experiments()
(synthetic,) = original.synthesise(method)
whole = original.score_as_in_2023(synthetic)

# %% tags=["narrative"]
say(
    """
The original has {{ original | length | count("record") }} and {{ original.people.columns | length | count("variable") }}.
Against it, the population made by {{ method | method }} has a utility of {{ whole.utility | number(".3f") }}, and its marginal TCAP is {{ whole.marginal_tcap | number(".3f") }}.
{{ whole.undefined.get("marginal_tcap", "") }} {{ whole.undefined.get("cio", "") }}
""",
    original=original,
    method=method,
    whole=whole,
)

# %%
rows = {  # each with its name among the figures that the paper quotes
    "Utility": (whole["utility"], "expA_utility"),
    "TCAP": (whole["tcap"], None),
    "Marginal TCAP": (whole["marginal_tcap"], "expA_marginal_tcap"),
    "Coverage (people matched)": (whole["coverage"], None),
    "Mean baseline": (whole["baseline"], "baseline_original"),
}
for row in whole["targets"]:
    title = original.study.title_of(row["target"])
    rows[f"Baseline: {title}"] = row["baseline"], f"baseline_{row['target']}"
here = "Here, on simulated data" if chapter.simulated else "Here"
table = pd.DataFrame(rows.values(), pd.Index(rows, name="Score"), [here, "name"])
quoted = table.pop("name").map(published("elliot-text-figures").set_index("name").value)

# %%
variables = pd.DataFrame(index=original.people.columns.rename("Variable"))
variables["Description"] = variables.index.map(original.study.title_of)
variables["Values"] = original.people.nunique()
variables["Missing"] = chapter.safe(original.people.isna().sum())

if chapter.has("sar1991"):
    table.insert(0, "As published, on the 1991 SAR", quoted)
    listed = published("elliot-appendixA-variables").set_index("variable")
    variables["Values, as published"] = listed.n_values
    variables["Missing, as published"] = listed.n_missing

# %% tags=["narrative"]
page.table(
    table,
    "whole",
    """The synthetic population, scored against the original.
    A baseline is the chance of guessing a target from its distribution alone.
    {% if simulated %}The stand-in is fitted to the published baselines, so those agree by construction. It is not fitted to the published utility or risk.{% endif %}""",
    simulated=chapter.simulated,
)
page.table(
    variables,
    "appendix-a",
    """**Appendix A.** The original population's variables, in the order of synthesis.
    {% if protected %}Counts are rounded, and a dash hides one that would describe very few people.{% endif %}""",
    ",.0f",
    fold=True,
    protected=chapter.source.protected,
)

# %% [markdown]
# ## Samples from each
#
# Every sample is drawn without replacement.
# The same samples of the original serve all three experiments.
# `Experiment` takes the mean at each fraction, and each sample's error from the mean of the original's samples of that size.

# %%
scores = {
    "original": original.score_samples(fractions, samples),
    "synthetic": synthetic.score_samples(fractions, samples),
}
experiment = Experiment(chapter, scores, method, appendices="B")
chapter.results.save("experiment_a", experiment.results)
measures = ["utility", "marginal_tcap"]
experiment.describe()

# %%
page.figure(
    plots.ru_map(experiment.panels),
    "ru-map",
    "**Figure 3.** The risk-utility (R-U) map. Each point is the mean of the samples at one fraction, and the labels give some of the fractions.",
    "Marginal TCAP against utility, with one line for the original's samples and one for the synthetic population's.",
)

# %% [markdown]
# ## How far apart are they?
#
# The paper reports the mean absolute error (MAE), which mixes two things: a real difference between the populations, and the scatter of one sample about its own mean.
# The control shows the scatter alone, by comparing each original sample with the mean of the others.
# Only where the synthetic line rises above the control does the MAE say anything about synthesis.

# %%
page.figure(
    plots.against_fraction(experiment.panels, measures, "_mae"),
    "mae",
    "**Figure 4.** Mean absolute error by sampling fraction, with bars of one standard deviation.",
    "Mean absolute error of utility and of marginal TCAP against the sampling fraction, for synthetic samples and for the control.",
)

# %% [markdown]
# The signed bias removes the scatter and keeps the direction, which matters to a data owner: overstated risk wastes data, and understated risk exposes people.
# The paper sets no threshold for similarity.
# Here two populations are *similar* if no bias exceeds the parameter `margin`.
# Its default is a round number just wide enough to admit the paper's own result, so *similar* means about as close as the authors found.


# %%
def alike(gaps):
    """False if any measure differs, and None if any other is undefined or too close to call."""
    judged = [gap.similar for gap in gaps]
    return False if False in judged else all(judged) or None


utility, risk = (experiment.gap(measure, margin) for measure in measures)
similar = alike([utility, risk])
found = {"utility": utility, "risk": risk, "similar": similar}
chapter.results.conclude(
    "Samples of a synthetic population made from all the records are as useful and as risky as samples of the original.",
    similar,
    'largest bias {{ utility.worst | number("+.4f") }} in utility and {{ risk.worst | number("+.4f") }} in risk, against a margin of {{ risk.margin | number("g") }}',
    **found,
)

# %% tags=["narrative"]
page.figure(
    plots.against_fraction(experiment.panels, measures, "_bias", margin),
    "bias",
    """Signed bias: the mean of the synthetic samples minus that of the original's. The grey band is the margin.
    {% if printed is not none %}In the paper's own tables, for the real SAR, the largest biases are {{ printed.utility_bias.abs().max() | number(".3f") }} in utility and {{ printed.marginal_tcap_bias.abs().max() | number(".3f") }} in marginal TCAP.{% endif %}""",
    "Bias against the sampling fraction, over a band that marks the margin. {{ words.gap(utility) }} {{ words.gap(risk) }}",
    printed=experiment.printed,
    **found,
)
chapter.verdict(
    """
{% if similar %}
**Samples of the synthetic population score like the original's, {{ "narrowly " if utility.close or risk.close else "" }}within the margin.**
{% elif similar is not none %}
**Samples of the synthetic population differ from the original's by more than the margin.**
{% elif risk.cells %}
**Whether samples of the synthetic population score like the original's is too close to call.**
{% else %}
**These data give no risk to compare, so the question stays open.**
{% endif %}

- {{ words.gap(utility) }}
- {{ words.gap(risk) }}
""",
    **found,
)

# %% [markdown]
# ## What the scores of small samples are made of
#
# Two conventions can flatter the utility of a small sample.
# A two-way cell that is empty in both files counts as perfect agreement.
# A coefficient is *separated* when everyone in a category has the same outcome: it has no finite estimate, yet its unbounded interval scores one half.
# (An *absent* coefficient, whose category is not in the sample, scores 0.)
# The risk of a small sample needs care too, since TCAP is a rate among the people whom the intruder can match.

# %%
own = experiment.results.query("population == 'original' and samples > 0").set_index("fraction")
parts = {
    "Two-way ratio of counts": {
        "All cells": own.roc_two_way,
        "Without cells empty in both": own.roc_two_way_occupied,
    },
    "Share of regression terms": {
        "Separated": own.separated_terms / own.terms,
        "Absent": own.absent_terms / own.terms,
    },
    "The intruder's success": {"TCAP": own.tcap, "Coverage (people matched)": own.coverage},
}

# %%
figure, axes = plt.subplots(1, 3, figsize=(plots.style.WIDTH, 3.2), sharey=True)
for axis, (title, lines) in zip(axes, parts.items(), strict=True):
    if len(drawn := pd.DataFrame(lines).dropna(how="all")):
        sns.lineplot(drawn, markers=["o", "s"], markersize=4, dashes=False, ax=axis)
        sns.move_legend(axis, "upper left", borderaxespad=0.1, fontsize=8)
    plots.fraction_axis(axis, "Sampling fraction")
    axis.tick_params(axis="x", labelsize=7.5)
    axis.set(title=title, ylim=(-0.03, 1.25), yticks=[0, 0.25, 0.5, 0.75, 1])
page.figure(
    figure,
    "parts",
    "Parts of the scores of the original's samples, by sampling fraction (logit scale). Each runs from 0 to 1.",
    "Three panels: the two-way ratio with and without jointly empty cells; the shares of separated and absent terms; and TCAP beside its coverage.",
)

# %% tags=["narrative"]
say(
    """
{% for fraction, least in own.head(1).iterrows() %}
In samples of {{ fraction | percent }}, dropping the jointly empty cells takes the two-way ratio from {{ least.roc_two_way }} to {{ least.roc_two_way_occupied }}.
{% if least.terms %}
Of {{ least.terms | count("regression term") }}, on average {{ least.separated_terms | number(".1f") }} are separated and {{ least.absent_terms | number(".1f") }} absent.
{% endif %}
{% if least.unscored_terms %}
The population itself cannot estimate {{ least.unscored_terms | count("further term") }}, which no sample is scored on.
{% endif %}
{% if least.tcap is known %}
A TCAP of {{ least.tcap }} applies to the {{ least.coverage | number(".1%") }} of people who are matched.
{% endif %}
{% endfor %}
""",
    own=own,
)

# %% [markdown]
# ## Appendix B: the numbers

# %% tags=["narrative"]
experiment.tables("appendix-b", "**Appendix B.** Utility and risk", list(plots.MEASURES))

# %% [markdown]
# ## Limits
#
# - There is one synthetic population, as in the paper, so the bias includes the luck of that draw. *Sampling noise* here covers only the drawing of samples, and a close call can go the other way with another seed.
# - Similar scores do not make the synthetic population a good copy. Each is scored only against itself.
# - An owner who can synthesise from the whole population could score real samples instead. {doc}`Experiment B </notebooks/experiments/b>` takes the harder and more useful case.
# - The answer is about one synthesiser, and this study's keys, targets and models. {doc}`A later chapter </notebooks/beyond/risk_curve>` tries other synthesisers.
