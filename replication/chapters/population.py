"""People together with their study, which is what the chapters draw from, synthesise and score."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from replication import scoring
from replication.chapters.bins import Bins, bins
from replication.chapters.run import Run
from replication.rating.assessment import Assessment, assess
from replication.rating.findings import Exhibit
from replication.rating.from_study import study_exhibits
from replication.reading import provenance
from replication.scoring.accuracy import contrasts_kept
from replication.scoring.equivalence import RISK_FRACTIONS, Curves, fraction_at
from replication.scoring.rounding import in_bands
from replication.scoring.samples import source_samples, take
from replication.scoring.splits import Methods, compare
from replication.scoring.utility import as_in_2023
from replication.study import Study, experiment_population
from replication.synthesis.methods import releases


@dataclass(frozen=True, eq=False)
class Population:
    """Draws use the run's seed unless given another, and scores are cached for all chapters."""

    people: pd.DataFrame = field(repr=False)
    study: Study = field(repr=False)
    run: Run = field(repr=False)

    def __len__(self) -> int:
        return len(self.people)

    def of(self, people: pd.DataFrame, study: Study | None = None) -> Population:
        """Other people, under this study or another."""
        return replace(self, people=people, study=study or self.study)

    def for_experiments(self) -> Population:
        """The 2023 paper's "original population", as the study file defines it."""
        return self.of(*experiment_population(self.people, self.study))

    def published_counts(self) -> pd.DataFrame:
        """The published sizes of subsets, beside the exact sizes `found` among these people."""
        return provenance.counts(self.people, self.study)

    def sample(self, size: int, seed: int | None = None) -> Population:
        return self.of(take(self.people, size, self._seed(seed)))

    def source_samples(self, fractions: Sequence[float], repeat: int = 0) -> dict[str, Population]:
        """A sample to synthesise from at each fraction, named like `from_1pct`, if large enough."""
        drawn = source_samples(self.people, fractions, self.run.seed, repeat)
        return {name: self.of(people) for name, people in drawn.items()}

    def synthesise(
        self, method: str, m: int = 1, seed: int | None = None, **settings: Any
    ) -> list[Population]:
        """Raw releases, which may hold rare real values. `rows` is one of the settings."""
        made = releases(self.people, self.study, method, m=m, seed=self._seed(seed), **settings)
        return [self.of(people) for people in made]

    def score(self, release: Population) -> dict[str, Any]:
        """A release's utility and risk, against these people."""
        return self.run.cached(scoring.score_release, self.people, release.people, self.study)

    def score_in_full(self, release: Population) -> dict[str, Any]:
        """All that `replication.score` gives, with copying and the sample equivalence."""
        by_cart = self.run.cached(scoring.cart_copies, self.people, self.study, len(release))
        scorer = partial(self.run.cached, scoring.score_release)
        arguments = self.people, release.people, self.study, self.sample_curves(), by_cart
        return scoring.score_in_full(*arguments, scorer)

    def in_bands(self, release: Population, names: Sequence[str]) -> Population:
        """A release with these numeric variables cut into twentieths of these people."""
        cut = {n: in_bands(release.people[n], self.people[n], self.study, 20) for n in names}
        return self.of(release.people.assign(**cut))

    def bins(self, name: str, releases: Sequence[Population], most: int) -> Bins:
        """One variable of these people and then of each release, in bins that a page may name."""
        return bins([each.people[name] for each in (self, *releases)], self.study, most)

    def contrasts_kept(self, release: Population, ways: int, most: int) -> list[bool]:
        """Whether each table's clearest contrast among these people holds in a release."""
        return contrasts_kept(self.people, release.people, self.study, ways, most)

    def compare(self, methods: Methods, splits: range, size: int) -> pd.DataFrame:
        """Each method's accuracy and risk, on splits into an original, a holdout and the rest."""
        seeds = [self.run.seed + number for number in splits]
        return self.run.cached(compare, self.people, self.study, methods, seeds, size)

    def score_as_in_2023(self, release: Population) -> dict[str, Any]:
        """The same, with the 2023 authors' convention for models, as the samples are scored."""
        return as_in_2023(self.score(release))

    def score_risk(self, release: Population) -> dict[str, Any]:
        return scoring.score_risk(self.people, release.people, self.study)

    def score_samples(self, fractions: Sequence[float], samples: int) -> pd.DataFrame:
        """A row of scores for each of `samples` samples at each fraction, against these people."""
        arguments = self.people, self.study, fractions, samples, self.run.seed
        return self.run.cached(scoring.score_samples, *arguments)

    def risk_curve(self, fractions: Sequence[float] = RISK_FRACTIONS) -> pd.DataFrame:
        """The expected TCAP of a sample at each fraction, by the closed form."""
        return scoring.risk_curve(self.people, self.study, fractions)

    def sample_curves(self) -> Curves:
        return self.run.cached(scoring.sample_curves, self.people, self.study)

    def with_equivalence(self, scores: Mapping[str, Any] | pd.Series) -> dict[str, Any]:
        """The scores, and the fractions of these people that are as useful and as risky."""
        return scoring.with_equivalence(dict(scores), self.sample_curves())

    fraction_at = staticmethod(fraction_at)

    def exhibits(self) -> list[Exhibit]:
        """The study file's tables and models."""
        return study_exhibits(self.people, self.study)

    def assess(self, methods: Mapping[str, Sequence[Population]], **options: Any) -> Assessment:
        """Rate the study file's tables and models under each method's releases."""
        frames = {name: [each.people for each in made] for name, made in methods.items()}
        return assess(self.exhibits(), self.people, frames, self.study, **options)

    def _seed(self, seed: int | None) -> int:
        return self.run.seed if seed is None else seed
