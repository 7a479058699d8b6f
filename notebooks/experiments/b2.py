# ---
# jupyter:
#   replication:
#     on_request: true
# ---

# %% [markdown]
# # Experiment B2: keeping the source sample in the population
#
# An owner who grows a population from a sample need not throw the sample away: those people really are in the population.
# {cite:t}`elliot2023` name this variant B2, but give no results for it.
# This chapter runs it, with the exhibits of {doc}`Experiment B </notebooks/experiments/b>`, and asks whether keeping them changes the answer.

# %%
import pandas as pd

from replication import Chapter, Experiment, defaults, plots, say

# %% tags=["parameters"]
samples = defaults.samples  # drawn at each fraction
fractions = defaults.fractions
sources = defaults.sources  # the fractions that the synthesiser sees
method = defaults.method  # the synthesiser
margin = defaults.margin  # the largest bias that still counts as similar

# %%
chapter = Chapter.open("b2", globals())
page = chapter.page

# %% [markdown]
# ## The design
#
# The source sample is kept, and topped up with synthetic records to the size of the original.

# %% tags=["narrative"]
page.figure(
    plots.design_diagram("Source\nsample", "keep, and top up"),
    "design",
    "The data in Experiment B2.",
    "The original population gives a source sample, which is topped up with synthetic records to make a population. Both populations give samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The populations
#
# The source samples and the synthetic records are those of Experiment B.
# Each source sample takes the place of as many synthetic records, so the two experiments differ in nothing else.


# %%
def top_up(sample, synthetic):
    return pd.concat([sample, synthetic.iloc[len(sample) :]], ignore_index=True)


original = chapter.population.for_experiments()
seen = original.source_samples(sources)
grown = {name: sample.synthesise(method, rows=len(original))[0] for name, sample in seen.items()}
topped_up = {name: original.of(top_up(seen[name].people, grown[name].people)) for name in seen}

names = pd.Index(map(plots.population_label, seen), name="Population")
whole = pd.DataFrame(
    map(original.score_as_in_2023, topped_up.values()), names, list(plots.MEASURES)
)
whole = whole.rename(columns=plots.MEASURES)
whole.insert(0, "Records kept", [len(sample) for sample in seen.values()])

# %% tags=["narrative"]
say("{{ words.small_sources(sources, seen) }}", sources=sources, seen=seen)
if seen:
    page.table(whole, "populations", "Each population, as in Tables 1 and 2 of Experiment B.")

# %% [markdown]
# ## Samples from each
#
# The samples are scored as in Experiment B, whose own scores are reused for comparison.


# %%
def sample_from(populations):
    populations = {"original": original} | populations
    scores = {name: each.score_samples(fractions, samples) for name, each in populations.items()}
    return Experiment(chapter, scores, method)


b2, b = sample_from(topped_up), sample_from(grown)
chapter.results.save("experiment_b2", b2.results)
both = {"B2: with the source sample": b2.results, "B: without it": b.results}
measures = ["utility", "marginal_tcap"]
b2.describe()

# %%
page.figure(
    plots.against_fraction(b2.panels, measures),
    "curves",
    "Utility and risk by sampling fraction, with bars of one standard deviation.",
    "Mean utility and mean marginal TCAP against the sampling fraction, with a line for the original and for each topped-up population.",
)
page.figure(
    plots.ru_map(both),
    "ru-map",
    "The risk-utility (R-U) map, with and without the source sample.",
    "Marginal TCAP against utility for each population, in Experiment B2 on the left and Experiment B on the right.",
)

# %% [markdown]
# ## Does the source sample help?
#
# The two experiments are compared population by population and fraction by fraction.
# The records kept are only a part of a population, and the rest were made from them.


# %%
def effect_on_bias(kept, dropped, margin):
    """What keeping the sample does to the largest bias. A change within the margin is little."""
    gain = abs(dropped) - abs(kept)
    if pd.isna(gain):
        return None
    if abs(gain) <= margin:
        return "makes little difference to"
    return "reduces" if gain > 0 else "increases"


kept, dropped = (each.gap("marginal_tcap", margin).worst for each in (b2, b))
effect = effect_on_bias(kept, dropped, margin)
moved = (b2.results.marginal_tcap - b.results.marginal_tcap).abs().max()
found = {"kept": kept, "dropped": dropped, "effect": effect, "moved": moved}
chapter.results.conclude(
    "When a population is grown from a sample, keeping that sample in it makes little difference to its error about disclosure risk.",
    effect and effect == "makes little difference to",
    'largest bias {{ kept | number("+.3f") }} with it, {{ dropped | number("+.3f") }} without',
    **found,
)

# %% tags=["narrative"]
page.figure(
    plots.against_fraction(both, measures, "_bias", margin),
    "bias",
    "Signed bias, with and without the source sample. The grey band is the margin.",
    "Bias in utility and in marginal TCAP against the sampling fraction, in Experiment B2 on the left and Experiment B on the right.",
)
chapter.verdict(
    """
{% if effect %}
**Keeping the source sample {{ effect }} the bias in risk.**

- The largest bias in marginal TCAP is {{ kept | number("+.3f") }} with it and {{ dropped | number("+.3f") }} without.
- The most that it moves marginal TCAP, in any population at any fraction, is {{ moved | number(".3f") }}.
{% else %}
**These data give no risk to compare.** {{ words.small_sources(sources, seen) }}

{% endif %}
- {{ words.gap(utility) }}
""",
    utility=b2.gap("utility", margin),
    sources=sources,
    seen=seen,
    **found,
)

# %% [markdown]
# ## The errors and the numbers

# %%
page.figure(
    plots.against_fraction(b2.panels, measures, "_mae"),
    "mae",
    "Mean absolute error (MAE) by sampling fraction, with bars of one standard deviation. The control compares each original sample with the mean of the others.",
    "Mean absolute error of utility and of marginal TCAP against the sampling fraction, for each topped-up population and for the control.",
)
b2.tables("utility", "Utility", ["utility"])
b2.tables("marginal_tcap", "Marginal TCAP", ["marginal_tcap"])

# %% [markdown]
# ## Limits
#
# - The paper describes B2 in one sentence. Topping the sample up to the original's size is this book's reading, and there is no published figure to set beside it.
# - A B2 population holds original records, so it is for the owner's own use and must never be released.
# - The limits of {doc}`Experiment B </notebooks/experiments/b>` apply here too.
