"""The measures in plain pandas and statsmodels: slow, short, and sharing no code with ours.

Separation gets no special treatment here. The fit runs on, and its intervals widen by themselves.
"""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.linalg import null_space

from replication.study.analyses import select


class Plain:
    """The original's tables and fits are made once, as they are for the fast scorer."""

    def __init__(self, original, study):
        self.study, self.original = study, numbered(original, original)
        self.frame = original
        self.shares = {
            table: self.original.value_counts(list(table), normalize=True, sort=False)
            for ways in (1, 2)
            for table in combinations(study.columns, ways)
        }
        self.fits = [fit(original, original, model, study) for model in study.models]

    def score(self, release):
        scores = self.ratios(release) | self.tcap(release) | {"cio_2023": self.cio(release)}
        utility = np.nanmean([scores[name] for name in ("roc_one_way", "roc_two_way", "cio_2023")])
        return scores | {"utility": utility}

    def ratios(self, release):
        release = numbered(release, self.frame)
        levels = {
            name: len({*self.original[name].unique(), *release[name].unique()}) for name in release
        }
        ratios = {1: [], 2: []}
        for table, shares in self.shares.items():
            theirs = release.value_counts(list(table), normalize=True, sort=False)
            ours, theirs = shares.align(theirs, fill_value=0)
            grid = np.prod([levels[name] for name in table])
            total = (np.minimum(ours, theirs) / np.maximum(ours, theirs)).sum()
            ratios[len(table)].append((total + grid - len(ours)) / grid)
        return {"roc_one_way": np.mean(ratios[1]), "roc_two_way": np.mean(ratios[2])}

    def tcap(self, release):
        release, original, attacks = numbered(release, self.frame), self.original, []
        for target in self.study.targets:
            baseline = (original[target].value_counts(normalize=True) ** 2).sum()
            for keys in map(list, self.study.key_sets):
                values = release[[*keys, target]].drop_duplicates()
                guesses = values.drop_duplicates(keys, keep=False).rename(columns={target: "guess"})
                matched = original[[*keys, target]].merge(guesses, on=keys)
                if len(matched) and baseline < 1:
                    attacks.append([(matched[target] == matched.guess).mean(), baseline])
        if not attacks:
            return {"tcap": np.nan, "marginal_tcap": np.nan}
        tcap, baseline = np.mean(attacks, axis=0)
        return {"tcap": tcap, "marginal_tcap": (tcap - baseline) / (1 - baseline)}

    def cio(self, release):
        overlaps = []
        for model, ours in zip(self.study.models, self.fits, strict=True):
            finite = (ours.upper - ours.lower < 200) | (model.kind == "linear")
            ours = ours[finite].drop("intercept", errors="ignore")
            theirs = fit(release, self.frame, model, self.study).reindex(ours.index)
            shared = np.minimum(ours.upper, theirs.upper) - np.maximum(ours.lower, theirs.lower)
            overlap = (
                shared / (ours.upper - ours.lower) + shared / (theirs.upper - theirs.lower)
            ) / 2
            overlaps.append(overlap.clip(lower=0).fillna(0).mean())
        return np.mean(overlaps) if overlaps else np.nan


def numbered(people, original):
    """Plain numbers, with blank as a value of its own."""
    return pd.DataFrame(
        {
            name: people[name].fillna(-np.inf)
            if original[name].dtype == float
            else people[name].cat.codes
            for name in original
        }
    )


def fit(people, original, model, study):
    """The 95% interval of each term that these people identify."""
    people, original = (usable(frame, model, study) for frame in (people, original))
    terms = [pd.Series(1.0, people.index, name="intercept")]
    for name in model.predictors:
        if name in study.numeric:
            terms.append(people[name])
        else:
            reference = min(code for code in original[name].cat.codes.unique() if code >= 0)
            dummies = pd.get_dummies(people[name].cat.codes, dtype=float)
            terms.append(dummies.drop(columns=reference, errors="ignore").add_prefix(f"{name} "))
    design = pd.concat(terms, axis=1)
    outcome = people[model.outcome]
    outcome = outcome if model.kind == "linear" else outcome.isin(model.positive).astype(float)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        estimates, errors = estimate(outcome, design, model.kind)
    intervals = pd.DataFrame(
        {"lower": estimates - 1.96 * errors, "upper": estimates + 1.96 * errors}
    )
    return intervals[np.abs(null_space(design.T @ design, rcond=1e-13)).sum(axis=1) < 1e-4]


def estimate(outcome, design, kind):
    if kind == "linear":
        result = sm.OLS(outcome, design).fit()
    elif kind == "probit":
        result = sm.Probit(outcome, design).fit(disp=False)
    else:
        result = sm.GLM(outcome, design, sm.families.Binomial()).fit()
        if result.params.abs().max() > 1e6:
            # On the smallest samples IRLS can overshoot and never return. A trust region cannot.
            logit = sm.Logit(outcome, design)
            found = logit.fit(
                method="minimize", min_method="trust-exact", gtol=1e-11, maxiter=200,
                disp=False, skip_hessian=True,
            ).params  # fmt: skip
            information = 1e-10 * np.eye(len(found)) - logit.hessian(found)
            return found, np.sqrt(np.abs(np.diag(np.linalg.inv(information))))
    return result.params, result.bse


def usable(people, model, study):
    people = people[select(people, model.where)]
    for name in {*model.predictors, model.outcome} & {*study.numeric}:
        people = people[people[name].notna() & ~people[name].isin(study.missing.get(name, ()))]
    return people
