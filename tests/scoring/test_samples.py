import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from replication.errors import InputError
from replication.scoring import (
    risk_curve,
    sample_curves,
    score_release,
    score_samples,
    summarise,
    with_equivalence,
)
from replication.scoring.equivalence import fraction_at
from replication.scoring.samples import draw, prepare, sample_size, take
from replication.scoring.utility import as_in_2023
from replication.study import Study
from replication.study.analyses import ModelSpec
from tests.scoring.plain import Plain

TOWN = Study(
    "Town",
    ("area", "age", "job", "owner"),
    numeric=("age",),
    keys=("area", "age", "job"),
    targets=("owner",),
    models=(ModelSpec("Owning", "owner", ("age", "area", "job"), (1,)),),
)


@pytest.mark.parametrize("name", ["acs", "stand-in"])
def test_samples_match_the_plain_version_down_to_the_smallest(population, name):
    people, study = population(name)
    plain, scorer = Plain(people, study), prepare(people, study)
    for sample, fraction in enumerate([0.001, 0.001, 0.01, 0.1]):
        size = sample_size(len(people), fraction)
        expected = plain.score(take(people, size, 1, sample))
        scores = scorer.score(draw(len(people), size, 1, sample))
        for measure, value in expected.items():
            fitted = measure in {"cio_2023", "utility"}
            assert scores[measure] == pytest.approx(value, abs=1e-3 if fitted else 1e-9)


@pytest.mark.parametrize("size", [12, 60, 300, 301, 590, 600])
def test_a_sample_scores_as_it_would_as_a_release(town, size):
    people = town(size)
    sample = take(people, size, 1)
    expected = as_in_2023(score_release(people, sample, TOWN))
    scores = pickle.loads(pickle.dumps(prepare(people, TOWN))).score(draw(600, size, 1))
    assert len(sample) == size
    assert scores == pytest.approx({name: expected[name] for name in scores}, abs=1e-3)


def test_samples_depend_on_the_seed_but_not_on_the_workers_or_the_design(town):
    def run(jobs, fractions, seed):
        with joblib.parallel_config(n_jobs=jobs):
            return score_samples(town(1), TOWN, fractions, 40, seed)

    alone = run(1, [0.1, 0.9], 1)
    pd.testing.assert_frame_equal(alone, run(2, [0.1, 0.9], 1), check_exact=True)
    assert run(1, [0.9], 1).utility.tolist() == alone.utility[40:].tolist()
    assert alone.utility.is_unique
    assert not {*alone.utility} & {*run(1, [0.1], 2).utility}


def test_sizes_are_rounded_down_as_in_the_paper():
    assert [sample_size(104_267, share) for share in (0.01, 0.02, 0.05)] == [1042, 2085, 5213]
    assert sample_size(100, 0.29) == 29


def test_samples_too_small_to_score_keep_their_rows(town):
    scores = score_samples(town(1, 50), TOWN, [0.001, 0.1, 0.5], 3, 1)
    summary = summarise({"original": scores})
    assert summary.records.tolist() == [0, 5, 25]
    assert summary.samples.tolist() == [0, 0, 3]
    assert summary.utility.isna().tolist() == [True, True, False]


@pytest.mark.parametrize(("fractions", "samples"), [([5], 1), ([0], 1), ([], 1), ([0.5], 0)])
def test_an_impossible_design_is_refused(town, fractions, samples):
    with pytest.raises(InputError, match="at most 1"):
        score_samples(town(1), TOWN, fractions, samples, 1)


def test_errors_are_measured_from_the_mean_of_the_other_original_samples(town):
    original = score_samples(town(1), TOWN, [0.5], 3, 1).assign(utility=[0.1, 0.2, 0.6])
    shifted = original.assign(utility=[0.2, 0.4, 0.6])
    control, other = summarise({"original": original, "other": shifted}).itertuples()
    assert control.utility_mae == pytest.approx((0.3 + 0.15 + 0.45) / 3)
    assert control.utility_bias == 0
    assert (other.utility_mae, other.utility_bias) == pytest.approx((0.5 / 3, 0.1))


@pytest.mark.parametrize("name", ["acs", "stand-in"])
def test_the_closed_form_is_within_a_hundredth_of_simulation(population, name):
    people, study = population(name)
    fractions, measures = [0.01, 0.05, 0.2, 0.5, 0.9, 0.99], ["marginal_tcap", "coverage"]
    simulated = score_samples(people, study, fractions, 25, 1).groupby("fraction")[measures].mean()
    expected = risk_curve(people, study, fractions).set_index("fraction")[measures]
    assert (expected - simulated).abs().max(axis=None) < 0.01


def test_a_sample_is_equivalent_to_its_own_fraction(census):
    people, study = census("acs")
    scores = score_release(people, take(people, len(people) // 5, 1), study)
    scores = with_equivalence(scores, sample_curves(people, study))
    assert scores["utility_fraction"] == pytest.approx(0.2, abs=0.05)
    assert scores["risk_fraction"] == pytest.approx(0.2, abs=0.02)


def test_a_curve_is_read_at_its_first_crossing_and_never_beyond_its_ends():
    curve = pd.Series([0.2, 0.6, 0.5, 0.9], [0.2, 0.8, 0.9, 0.99])
    found = fraction_at(curve, [0.1, 0.2, 0.4, 0.6, 0.9, 0.95, np.nan])
    assert found == pytest.approx([-np.inf, 0.2, 0.5, 0.8, 0.99, np.inf, np.nan], nan_ok=True)


@pytest.mark.parametrize("sample", [71, 1473])
def test_a_small_samples_separated_terms_are_those_that_a_linear_program_finds(census, sample):
    """Fitted to the last digit, these two end in rounding error that looks like convergence."""
    scorer = prepare(*census("ons2011"))
    rows, separated = draw(scorer.records, 113, 1, sample), 0
    for design, *_, scored, _ in scorer.models:
        patterns = design.counted(*rows)
        x = np.eye(len(design.free))[design.columns[patterns.group]].sum(axis=1)
        x[:, x.shape[1] - len(patterns.numbers) :] = patterns.numbers.T
        no_worse = {"A_ub": -patterns.outcome[:, None] * x, "b_ub": np.zeros(len(x))}
        bounds = np.outer(design.free, [-1, 1])
        for term in np.eye(len(design.free))[scored]:
            reach = (linprog(sign * term, **no_worse, bounds=bounds).fun for sign in (1, -1))
            separated += min(reach) < -1e-6
    assert scorer.score(rows)["separated_terms"] == separated > 30
