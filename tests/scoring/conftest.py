import numpy as np
import pandas as pd
import pytest

import replication
from replication.study import experiment_population


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("replication.scoring.user_cache_path", lambda name: tmp_path / name)


@pytest.fixture(scope="session")
def population(census):
    """A census by name, or "stand-in" for the West Midlands of a smaller simulation."""
    study = replication.load_study("sar1991")
    simulated = []

    def load(name):
        if name != "stand-in":
            return census(name)
        if not simulated:
            simulated.extend(experiment_population(replication.standin(rows=400_000), study))
        return tuple(simulated)

    return load


@pytest.fixture
def frames():
    """Frames of categories that share their levels, each from a mapping of columns."""

    def make(*tables):
        whole = pd.concat([pd.DataFrame({k: list(v) for k, v in t.items()}) for t in tables])
        types = whole.astype("category").dtypes.to_dict()
        return [pd.DataFrame({k: list(v) for k, v in t.items()}).astype(types) for t in tables]

    return make


@pytest.fixture
def town():
    """Invented people, with a continuous income and blanks in both kinds of variable."""

    def make(seed, rows=600):
        random = np.random.default_rng(seed)
        area, age = random.integers(0, 4, rows), random.integers(18, 40, rows).astype(float)
        job = random.choice([0, 1, 2, -1], rows, p=[0.4, 0.3, 0.2, 0.1])
        income = 900 * age + 4000 * job + random.normal(0, 9000, rows)
        income[random.random(rows) < 0.05] = np.nan
        income[random.random(rows) < 0.05] = -8
        owner = random.random(rows) < 1 / (1 + np.exp(3 - age / 10 - area / 3))
        return pd.DataFrame(
            {
                "area": pd.Categorical(area, range(4)),
                "age": age,
                "job": pd.Categorical.from_codes(job, range(3)),
                "income": income,
                "owner": pd.Categorical(owner.astype(int), range(2)),
            }
        )

    return make
