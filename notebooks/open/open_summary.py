# ---
# jupyter:
#   replication:
#     open_data: the published analyses' own files
#     reads: [open/*]
#     files: [benchmarks/results/open_*.csv]
# ---

# %% [markdown]
# # Do real published findings survive?
#
# These chapters refit published analyses on their own records, and then on synthetic copies, as {cite:t}`rosenblatt2022` did for differentially private synthesisers.
# The findings are model-labelled, and were fixed before any of these releases was rated.
# `cart-rates` was frozen first, but an earlier design of it had been tried on five of these effects.

# %%
import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from replication import FATES, SEVERITY, Chapter, concordance, defaults, mean_severity, say

# %% tags=["parameters"]
resamples = 2000
thresholds = defaults.thresholds

# %% [markdown]
# ## Every paper under every method
#
# The rivals are recorded runs of `benchmarks/open_rivals.py`: default settings, one fit to each file, and releases rated as they came.
# The slower ones ran only on the smaller files, which is hard on a neural network.

# %%
chapter = Chapter.open("open_summary", globals())
page, reproduced = chapter.page, chapter.results.read("reproduced")
TABLES, FINDING = ["ratings", "releases", "findings"], ["paper", "exhibit", "finding"]
CONTROLS = ["bootstrap", "independent"]


def still_valid(recorded, built):
    """The papers whose findings, and their values in the original, are still as recorded."""
    both = [rows.groupby(FINDING).original.first() for rows in (recorded, built)]
    then, now = both[0].align(both[1])
    same = pd.Series(np.isclose(then, now, rtol=1e-3), then.index).groupby("paper").all()
    return list(same.index[same])


built = {name: chapter.results.read(name) for name in TABLES}
folder = chapter.checkout / "benchmarks/results"
rivals = {name: pd.read_csv(folder / f"open_{name}.csv") for name in TABLES}
valid = [] if thresholds else still_valid(rivals["findings"], built["findings"])
joined = [[built[name], rows[rows.paper.isin(valid)]] for name, rows in rivals.items()]
ratings, releases, findings = (pd.concat(rows, ignore_index=True) for rows in joined)
single, found = (rows[rows.imputation == "single"] for rows in (ratings, findings))
titles = single.groupby("paper", sort=False).paper_title.first()
methods = sorted(single.method.unique(), key=lambda name: name in CONTROLS)
grid = single.groupby(["paper", "method"]).severity.agg(mean_severity).unstack()
grid = grid.reindex(titles.index, columns=methods).rename(titles).rename_axis("Paper")

# %% tags=["hide-input"]
grid = grid.fillna("not run").astype(dict.fromkeys(grid.dropna(axis=1), SEVERITY))
links = {title: f"{paper}.html" for paper, title in titles.items()}
ours = built["ratings"].method.unique()
caption = "**Each paper's rating on real records**, by {doc}`the book's rule </notebooks/methods>`: a mean over exhibits and single releases."
page.table(grid[ours], "severity", caption, links=links)
if valid:
    beside = grid.drop(columns=[name for name in ours if name != "cart-rates"])
    page.table(beside, "rivals", "**The rivals' ratings.**", links=links)

# %% [markdown]
# ## The tallies
#
# A 95% interval here resamples each paper's releases, and needs ten of them.
# It covers the luck of the draw, not another fit, file or choice of findings: chosen papers are no sample of research.


# %%
def resample(releases, findings, rng, resamples):
    """One paper under one method. Row 0 is as rated, and the others resample its releases."""
    harm = releases.severity.map({"No effect": 0, "Moderate": 1, "Severe": 2}).astype(float)
    harm = harm.set_axis(releases.set_index(["release", "exhibit"]).index).unstack()
    harm, m = harm.dropna(axis=1, how="all").fillna(0), len(harm)
    effects = findings[findings.fate.isin(FATES) & ~findings.null]
    each = {
        "holds": (effects.fate == "holds").groupby(effects.release).mean(),
        "any_severe": (harm == 2).any(axis=1),
        "invented": findings.groupby("release").invented.sum(),
        "made_clear": releases.groupby("release").invented_terms.sum(),
    }
    times = np.vstack([np.ones(m), rng.multinomial(m, np.ones(m) / m, resamples)])
    rows = times @ pd.DataFrame(each, harm.index).astype(float) / m
    rows["severe"] = 1.0 * (np.floor(times @ harm / m + 0.5).mean(axis=1) >= 1.5)
    return rows.mask((rows.index > 0)[:, None] & np.full(rows.shape, m < 10))


def interval(draws):
    return draws.iloc[0], *np.quantile(draws.iloc[1:], [0.025, 0.975])


def over_papers(draws, method, papers):
    """Counts are summed, and each paper's share of findings weighs the same."""
    totals = sum(draws[method, paper] for paper in papers)
    return totals.assign(holds=totals.holds / len(papers))


rng, by_paper = np.random.default_rng(chapter.seed), found.groupby(["method", "paper"])
draws = {
    key: resample(rows, by_paper.get_group(key), rng, resamples)
    for key, rows in releases.groupby(["method", "paper"], sort=False)
}
ran = {name: {paper for method, paper in draws if method == name} for name in methods}
scopes = {"all": set(titles.index)}
for name in sorted(methods, key=lambda name: -len(ran[name])):
    scopes |= {} if ran[name] in scopes.values() else {name: ran[name]}
headlines = pd.DataFrame(
    [
        (scope, len(papers), method, figure, *interval(column))
        for scope, papers in scopes.items()
        for method in methods
        if papers <= ran[method]
        for figure, column in over_papers(draws, method, sorted(papers)).items()
    ],
    columns=["scope", "papers", "method", "figure", "value", "low", "high"],
)
chapter.results.save("open_headlines", headlines)


# %% tags=["hide-input"]
def shown(value, low, high, spec):
    bounds = "" if np.isnan(low) else f" ({low:{spec}}\xa0to\xa0{high:{spec}})"
    return "–" if np.isnan(value) else f"{value:{spec}}{bounds}".replace("-", "−")


FIGURES = {
    "holds": ("Findings that hold", ".0%"),
    "severe": ("Severe papers", ".0f"),
    "any_severe": ("Papers with a Severe exhibit", ".1f"),
    "invented": ("Findings invented", ".2f"),
    "made_clear": ("Other terms made clear", ".1f"),
}
cells = [shown(it.value, it.low, it.high, FIGURES[it.figure][1]) for it in headlines.itertuples()]
cells = headlines.assign(cell=cells).set_index(["scope", "figure", "method"]).cell.sort_index()
for scope, papers in scopes.items():
    table = cells[scope].unstack("figure").reindex(methods).dropna()[list(FIGURES)]
    chances = found[found.paper.isin(papers) & found.inventable].drop_duplicates(FINDING)
    terms = single[single.paper.isin(papers)].drop_duplicates(["paper", "exhibit"]).unclear_terms
    caption = """{% if scope == "all" %}**All {{ n | count("paper") }}.** The last three columns are means for one release of each, which could invent
    {{ chances | count("finding") }}, and make clear {{ terms | count("other unclear term") }}. `bootstrap` shows what noise alone does.
    {% else %}**The {{ n | count("paper") }} on which {{ scope | method }} was run.**{% endif %}"""
    facts = {"scope": scope, "n": len(papers), "chances": len(chances), "terms": terms.sum()}
    table.columns = [heading for heading, _ in FIGURES.values()]
    page.table(
        table.rename_axis("Method"), scope, caption, fold=len(papers) < len(titles) / 2, **facts
    )

unfitted = releases.method[~releases.estimated.astype(bool)].value_counts()
sentence = "A finding with no estimate is lost. The number of fits that lack one is "
say(sentence + "{{ words.by_method(n, ',') if n | length else 0 }}.", n=unfitted)

# %% [markdown]
# ## Where `cart-rates` loses
#
# A claim holds if its whole interval is above the threshold, fails if it is all below, and is otherwise undecided.


# %%
def decide(value, low, high, threshold=0):
    return True if low > threshold else False if high < threshold else None


def gap(draws, figure, first, second, papers):
    """How far one method is above another, on those of the papers that both have."""
    both = [paper for paper in papers if (first, paper) in draws and (second, paper) in draws]
    if not both:
        return np.nan, np.nan, np.nan
    return interval((over_papers(draws, first, both) - over_papers(draws, second, both))[figure])


synthesisers = [name for name in methods if name not in CONTROLS]
others = [name for name in synthesisers if name != "cart-rates"]
leads = {name: gap(draws, "holds", "cart-rates", name, titles.index) for name in others}
losses = pd.DataFrame(
    [
        (title, name, draws["cart-rates", paper].holds[0], draws[name, paper].holds[0])
        for paper, title in titles.items()
        for name in others
        if decide(*gap(draws, "holds", name, "cart-rates", [paper]))
    ],
    columns=["Paper", "Beaten by", "cart-rates", "The other"],
)

# %% tags=["hide-input"]
caption = "**Where another synthesiser keeps clearly more findings.** No allowance is made for the number of comparisons."
if len(losses):
    page.table(losses, "losses", caption, ".0%")
else:
    say("No synthesiser is shown to beat it on any paper.")

# %% [markdown]
# ## Does the 2020 paper's story hold?
#
# Of two findings with different fates, how often does the better one have the larger smallest group in its model, the larger file, or the larger z?
# Of two rated releases, how often has the milder the higher score?
# Chance gives 50%, and these intervals allow for the variation between papers.
#
# ROE is defined only for tables, so its place is taken by the ratio of the coefficients' sizes, which is 0 if the sign changes.
# Both scores include the coefficients that the rule rates, so some agreement is built in.

# %%
AS_RATINGS = dict(zip(FATES, ["No effect", "Moderate", "Severe"], strict=True))
SIZES = {"Small groups": "smallest_group", "Small files": "size", "Weak effects": "z"}
SCORES = {"CIO": "cio_raab", "The ratio of sizes": "size_ratio"}


def pooling_gain(effects):
    """The rise in the share of findings that hold, with Student's interval over papers."""
    held = (effects.fate == "holds").groupby([effects.paper, effects.imputation]).mean().unstack()
    gains = held.reindex(columns=["single", "multiple"]).diff(axis=1).multiple.dropna()
    bounds = ttest_1samp(gains, 0).confidence_interval() if gains.nunique() > 1 else [np.nan] * 2
    return gains.mean(), *bounds


def story(effects, releases):
    """Each claim's estimate, interval and threshold, for one method."""
    fates = effects[effects.imputation == "single"]
    fates = fates.assign(severity=fates.fate.map(AS_RATINGS))
    tests = [(f"{name} suffer most", fates, size) for name, size in SIZES.items()]
    tests += [(f"{name} predicts severity", releases, score) for name, score in SCORES.items()]
    claims = {c: (*concordance(rows, by, "paper", "method")[:3], 0.5) for c, rows, by in tests}
    return claims | {"Pooling keeps more findings": (*pooling_gain(effects), 0)}


sizes = single.groupby(["paper", "exhibit"])[["size", "smallest_group"]].first()
effects = findings[findings.fate.isin(FATES) & ~findings.null].join(sizes, ["paper", "exhibit"])
told = [name for name in ("cart-2020", "cart-rates", "bootstrap") if name in methods] or methods[:1]
stories = {n: story(effects[effects.method == n], releases[releases.method == n]) for n in told}
claims = {f"{claim}, under {told[0]}": (*it, ".0%") for claim, it in stories[told[0]].items()}
for name, it in leads.items():
    claims[f"cart-rates keeps more findings than {name}"] = *it, 0, ".0%"
EXCESS = {"invented": "invents more findings", "made_clear": "makes more unclear terms clear"}
excess = {(f, n): gap(draws, f, n, "bootstrap", titles.index) for f in EXCESS for n in synthesisers}
for (figure, name), it in excess.items():
    claims[f"{name} {EXCESS[figure]} than resampling"] = *it, 0, ".2f"
for claim, (*it, threshold, spec) in claims.items():
    holds, evidence = decide(*it, threshold), shown(*it, spec)
    chapter.results.conclude(f"In the open papers: {claim}", holds, "{{ x }}", x=evidence)

# %% tags=["hide-input"]
WORDS = {True: "Holds", False: "Fails", None: "Undecided"}
table = pd.DataFrame(stories).map(lambda it: f"{WORDS[decide(*it)]}: {shown(*it[:3], '.0%')}")
caption = "**The story on real records.** The last row is the rise in the share that holds, set against 0. What holds under `bootstrap` needs no synthesiser to explain it."
page.table(table.rename_axis("Claim"), "story", caption)
outcomes = pd.Series({claim: WORDS[decide(*it)] for claim, it in stories[told[0]].items()})
against = pd.Series({name: WORDS[decide(*it)] for name, it in leads.items()}, dtype=str)
inventing = {f: [n for n in synthesisers if decide(*excess[f, n])] for f in EXCESS}

# %% tags=["narrative"]
chapter.verdict(
    """
{% for name in told %}
{% if loop.first %}**{% endif %}Under {{ words.gloss(name) }}, {{ cells.holds[name] }} of findings hold, and the number of Severe papers is {{ cells.severe[name] }}{{ "" if loop.first else "." }}{% if loop.first %} out of {{ titles | length }}.**{% endif %}
{% endfor %}
Brackets give 95% intervals over releases.

- {{ reproduced.agrees.sum() }} of {{ reproduced | length | count("printed figure") }} are reproduced in every digit.
{% if "cart-rates" in told and against | length %}
{% for outcome, verb in {"Holds": "keeps more findings than", "Fails": "keeps fewer findings than", "Undecided": "cannot be told from"}.items() if against.eq(outcome).any() %}
{% if loop.first %}- On the same papers, `cart-rates`{% else %}  It{% endif %} {{ verb }} {{ against.index[against.eq(outcome)] | list | map("method") | listing }}.
{% endfor %}
{% if losses | length %}
  It is beaten on {{ losses.Paper.unique() | listing }}.
{% endif %}
{% endif %}
{% if "bootstrap" in told %}
- Shown to invent more findings than resampling: {{ inventing.invented | map("method") | listing }}. Shown to make more unclear terms clear: {{ inventing.made_clear | map("method") | listing }}.
{% endif %}
{% for outcome, mine in outcomes.groupby(outcomes) %}
- Under {{ told[0] | method }}, {{ {"Holds": "these claims hold", "Fails": "these claims fail", "Undecided": "these are undecided"}[outcome] }}: {% for claim in mine.index %}*{{ claim }}*{{ "." if loop.last else "; " }}{% endfor %}
{% endfor %}
""",
    told=told,
    cells=cells["all"],
    titles=titles,
    reproduced=reproduced,
    against=against,
    losses=losses,
    inventing=inventing,
    outcomes=outcomes,
)

# %% [markdown]
# ## Limits
#
# - The papers were chosen because their records are open and their figures can be matched.
# - The trees take the columns in each file's order, and another order can change what they keep.
# - The comparison of unclear terms with resampling was added after the results were seen.
# - No rival was tuned, and none had its numbers rounded or held in range. MST also pays for differential privacy, which no other method here gives.
# - A rating says nothing about disclosure risk: `bootstrap` publishes real records.
